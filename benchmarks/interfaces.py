"""Every feature as a command, in Python and over HTTP, on a small library and a large one."""

import json
import re
import shlex
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import ppl_rdf
from benchmarks.libraries import generate
from benchmarks.timing import PPL, ROOT, in_fork, options, processes, table
from ppl_rdf.planning import plan
from ppl_rdf.web.publishing import publish
from tests.web.serving import serving

BASE = "https://example.org/"
TASKS = "SELECT ?task ?name { ?task a ppl:Task ; rdfs:label ?name } ORDER BY ?name LIMIT 20"
PLANNING = ROOT / "examples/planning"


class Sample(NamedTuple):
    """A generated library, and what the features are asked about it."""

    models: Path
    edited: Path
    out: Path
    procedure: str
    path: str  # of that procedure's IRI
    task: str
    agent: str
    rules: Path
    log: Path
    ontology: Path
    scenario: Path
    decisions: Path
    baseline: Path
    domain: Path
    problem: Path

    @property
    def question(self):
        return f"What comes after {self.task} in {self.procedure}?"

    @property
    def message(self):
        return f'(ask-all :content (possibleTask "{self.procedure}" ?task))'


class Feature(NamedTuple):
    name: str
    command: str | None  # with the fields of a sample in braces
    call: Callable  # of the library and the sample
    request: Callable | None = None  # gives a path, and perhaps a body


def converting(to):
    command = f"convert {{s.models}} --to {to} -o {{s.out}}"
    return Feature(f"convert to {to}", command, lambda library, s: library.save(s.out, to))


def kqml(library, sample):
    from ppl_rdf.agents.kqml.answering import Agent

    return Agent(library).answer(sample.message.encode(), time.monotonic() + 3600)


def planned(sample):
    texts = {part: getattr(sample, part).read_text() for part in ("domain", "problem")}
    return "/plan", json.dumps(texts).encode()


FEATURES = [
    Feature("load", None, lambda _, s: ppl_rdf.load(s.models)),
    converting("turtle")._replace(request=lambda s: ["/dump.ttl"]),
    *map(converting, ("nt", "jsonld", "kif", "bpmn", "owl-s")),
    Feature("validate", "validate {s.models}", lambda library, _: str(library.validate())),
    Feature(
        "query",
        "query {s.models} -q '{tasks}'",
        lambda library, _: library.query(TASKS),
        lambda s: [f"/sparql?query={quote(TASKS)}"],
    ),
    Feature(
        "named query",
        "query {s.models} --name after --set 'task={s.task}'",
        lambda library, s: library.named_query("after", task=s.task),
    ),
    Feature("check", "check {s.models}", lambda library, _: library.check()),
    Feature(
        "check with a baseline",
        "check {s.models} --baseline {s.baseline}",
        lambda library, s: str(library.gate(baseline=s.baseline)),
    ),
    Feature(
        "check to SARIF",
        "check {s.models} --format sarif",
        lambda library, _: json.dumps(library.gate().to_sarif()),
    ),
    Feature(
        "rules",
        "check {s.models} --rules {s.rules}",
        lambda library, s: library.check_rules(s.rules),
    ),
    Feature(
        "relations",
        "relations {s.models} --procedure '{s.procedure}'",
        lambda library, s: str(library.relations(s.procedure)),
    ),
    Feature(
        "diff",
        "diff {s.models} {s.edited}",
        lambda library, s: library.review(ppl_rdf.load(s.edited)),
    ),
    Feature(
        "uses", "uses {s.models} --name {s.agent}", lambda library, s: str(library.uses(s.agent))
    ),
    Feature(
        "decide",
        "decide {s.decisions} --decision Rate --set amount=55",
        lambda _, s: ppl_rdf.load(s.decisions).decide("Rate", {"amount": 55}),
    ),
    Feature(
        "map",
        "map {s.models} --ontology {s.ontology}",
        lambda _, s: ppl_rdf.load(s.models, ontology=s.ontology).starter_map(),
    ),
    Feature(
        "draw",
        "draw {s.models} --procedure '{s.procedure}' --to svg -o {s.out}",
        lambda library, s: library.draw(s.procedure),
        lambda s: [f"/{s.path}/index.html"],
    ),
    Feature(
        "publish",
        f"publish {{s.models}} --base {BASE} -o {{s.out}}",
        lambda library, s: publish(library, s.out),
    ),
    Feature(
        "ask",
        "ask {s.models} -q '{s.question}'",
        lambda library, s: library.ask(s.question),
        lambda s: [f"/ask?q={quote(s.question)}"],
    ),
    Feature(
        "find",
        "find {s.models} -q '{s.task}'",
        lambda library, s: library.find(s.task),
        lambda s: [f"/find?q={quote(s.task)}"],
    ),
    Feature("KQML", None, kqml, lambda s: ["/kqml", s.message.encode()]),
    Feature(
        "run",
        "run {s.models} --scenario {s.scenario}",
        lambda library, s: library.run(s.scenario),
    ),
    Feature(
        "replay",
        "replay {s.models} --log {s.log} --procedure '{s.procedure}'",
        lambda library, s: library.replay(s.log, s.procedure),
    ),
    Feature(
        "replay with rules",
        "replay {s.models} --log {s.log} --procedure '{s.procedure}' --rules {s.rules}",
        lambda library, s: library.replay(s.log, s.procedure, rules=s.rules),
    ),
    Feature("plan", "plan {s.domain} {s.problem}", lambda _, s: plan(s.domain, s.problem), planned),
]


def decision_table(rows):
    """A DMN file that gives a rate to each of so many bands of an amount."""
    rules = "".join(
        f"<rule><inputEntry><text>[{10 * n}..{10 * n + 10})</text></inputEntry>"
        f"<outputEntry><text>{n}</text></outputEntry></rule>"
        for n in range(rows)
    )
    return (
        '<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" namespace="rates">'
        '<decision id="rate" name="Rate"><decisionTable>'
        '<input><inputExpression typeRef="number"><text>amount</text></inputExpression></input>'
        f'<output name="rate"/>{rules}</decisionTable></decision></definitions>'
    )


def make_sample(folder, size, problem):
    made = generate(folder / "models", size, seed=size)
    chosen = next(each for each in reversed(made) if each.language == "bpmn")
    first, *_, last = tasks = [" ".join(task.words).capitalize() for task in chosen.tasks]
    path = chosen.path.relative_to(folder / "models")
    edited = shutil.copytree(folder / "models", folder / "edited")
    (edited / path).write_text(chosen.path.read_text().replace(f'"{last}"', '"Something else"'))
    rows = (f"{case},{task}\n" for case in range(size * 10) for task in tasks[case % 2 :])
    texts = {
        "policy.rules": f'every "{last}" is preceded by "{first}"\n',
        "log.csv": "".join(["case,activity\n", *rows]),
        "company.ttl": (ROOT / "examples/compliance/company.ttl").read_text(),
        "job.toml": f'procedure = "{chosen.name}"\n',
        "rates.dmn": decision_table(size),
        "baseline.json": "",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    ppl_rdf.load(folder / "models").gate(baseline=folder / "baseline.json", update_baseline=True)
    return Sample(
        *(folder / name for name in ("models", "edited", "out")),
        *(
            chosen.name.capitalize(),
            f"{path}/{'_'.join(chosen.words)}",
            first,
            chosen.tasks[0].agent,
        ),
        *(folder / name for name in texts),
        *(PLANNING / "puzzle-domain.pddl", PLANNING / problem),
    )


def as_command(feature, sample):
    if not feature.command:
        return "", ""
    words = shlex.split(feature.command.format(s=sample, tasks=TASKS))
    (run,) = processes([PPL, *words], rounds=1, allowed=(0, 1))
    return run.wall * 1000, round(run.peak_mb)


def in_python(feature, library, sample):
    run = in_fork(lambda: feature.call(library, sample))
    return run.wall * 1000, round(run.peak_mb)


def over_http(feature, server, sample):
    if not feature.request:
        return "", ""
    times = []
    for _ in range(7):
        started = time.perf_counter()
        response = server.request(*feature.request(sample))
        times.append(time.perf_counter() - started)
        assert response.status == 200, response.text
    statuses = (Path(f"/proc/{worker}/status").read_text() for worker in server.workers())
    peak = max(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) for status in statuses)
    return statistics.median(times) * 1000, peak >> 10


def measure(sample, features):
    def tidily(cells):
        shutil.rmtree(sample.out) if sample.out.is_dir() else sample.out.unlink(missing_ok=True)
        return cells

    library = ppl_rdf.load(sample.models, base=BASE)
    with serving(sample.models, "--plan", "--no-reload", "--timeout=600") as server:
        for feature in features:
            yield [
                feature.name,
                *tidily(as_command(feature, sample)),
                *tidily(in_python(feature, library, sample)),
                *over_http(feature, server, sample),
            ]


def main():
    parser = options(__doc__)
    parser.add_argument("--size", type=int, default=1000, help="of the large library")
    parser.add_argument("features", nargs="*", metavar="FEATURE")
    arguments = parser.parse_args()
    features = [each for each in FEATURES if each.name in (arguments.features or [each.name])]
    header = ["Feature", "Command, ms", "MB", "Python, loaded, ms", "MB", "HTTP, ms", "MB"]
    for size, problem in ((10, "puzzle-rand1.pddl"), (arguments.size, "puzzle-hard1.pddl")):
        with tempfile.TemporaryDirectory() as folder:
            rows = measure(make_sample(Path(folder), size, problem), features)
            table(f"{size:,} procedures: wall time and peak memory", header, rows)


if __name__ == "__main__":
    main()
