"""Forks that share the work on a whole library give what one process gives."""

import os
import random
import shutil
import signal
import subprocess
import sys

import pytest

import ppl_rdf
from benchmarks.libraries import generate
from ppl_rdf._util.processes import CAN_FORK
from ppl_rdf.bulk import forked
from tests.behaviour.data.random_models import Generator
from tests.behaviour.rules.test_messages import process
from tests.bulk.test_corpus import tangle
from tests.command import MODELS, ppl
from tests.external import ROOT
from tests.graph.shacl.test_engines import TASKS, written

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="only here is it safe to fork")

SEEDS = range(int(os.environ.get("PPL_SEEDS", "4")))
EXAMPLES = ROOT / "examples"
SENTENCES = (
    "every {} is preceded by {}",
    "every {} is followed by {}",
    "{} occurs at most once",
    "{} must occur",
    "no {} occurs",
    "{} and {} never occur together",
    "{} and {} are done by different agents",
)
SPARQL = 'sh:select """PREFIX ppl: <https://w3id.org/ppl-rdf/ontology#> SELECT {} """'
CALLED = "{ ?task ppl:calls $this ; ppl:inProcedure/ppl:source ?other . $this ppl:source ?own "
SHAPES = (
    f"{TASKS} sh:property [ sh:path ( ppl:calls ppl:possibleTask ) ; sh:maxCount 1 ]",
    f"{TASKS} sh:property [ sh:path [ sh:inversePath ppl:precedes ] ; sh:maxCount 1 ]",
    f"{TASKS} sh:property [ sh:path ppl:mayPrecede ; sh:maxCount 1 ]",
    ":S sh:targetClass ppl:Procedure ; sh:sparql [ "
    + SPARQL.format(f"$this {CALLED} FILTER(?own != ?other) }}")
    + " ]",
    f":S sh:target [ {SPARQL.format('?this { [] ppl:calls ?this }')} ] ; sh:class :None",
    "[] sh:targetObjectsOf ppl:eventType ; sh:property"
    " [ sh:path [ sh:inversePath ppl:eventType ] ; sh:maxCount 1 ]",
    ":L sh:targetObjectsOf ppl:arity ; sh:maxInclusive 0 . :S sh:targetSubjectsOf ppl:calls ;"
    " sh:targetClass ppl:Task ; sh:targetNode :nowhere ; sh:class ppl:Gateway",
    ":Kind rdfs:subClassOf owl:Class . ppl:Task a :Kind, sh:NodeShape ; sh:class :None",
    f"{TASKS} sh:class :None ; sh:deactivated true . :T sh:targetClass ppl:End ; sh:not :S",
    f"{TASKS} sh:property [ sh:path ppl:calls ; sh:not :S ] . :U sh:targetClass :None",
    f"{TASKS} sh:property :misspelt",
)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(forked, "PIECE", 1)


def alike(*command, jobs=3):
    one, several = ppl(*command), ppl(*command, f"--jobs={jobs}")
    assert several == one
    return one


def random_rules(folder, rng):
    tasks = (task for view in ppl_rdf.load(folder) for task in view.model.chart.tasks)
    labels = sorted({f'"{task.label}"' for task in tasks if task.label})
    text = "\n".join(each.format(*rng.choices(labels, k=2)) for each in SENTENCES)
    (folder / "random.rules").write_text(text)
    return "--rules", folder / "random.rules"


def correspondents(folder, rng):
    """Processes, each in its file, that call each other and exchange messages by name."""
    names = "ABCDEF"
    for name in names:
        words = ["Approve", "Pay", "Note", *(f"{mark}m{n}" for mark in "?!" for n in range(3))]
        words += [f"@{other}" for other in rng.sample([*names, "Lost"], 2)]
        first, *middle = rng.sample(words, 3)
        start, end = (rng.choice([mark, f"{mark}m{rng.randrange(3)}"]) for mark in "^$")
        paths = f"{start} {first} +x {' '.join(middle)} {end}" + rng.choice(["", f", +x {end}"])
        (folder / f"{name}.bpmn").write_text(process(name, paths))


@pytest.mark.parametrize("seed", SEEDS)
def test_rules_through_calls_and_messages_across_files(tmp_path, seed):
    rng = random.Random(seed)
    correspondents(tmp_path, rng)
    assert alike("check", tmp_path, *random_rules(tmp_path, rng), "--json").status == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_rules_through_packages(tmp_path, seed):
    tangle(tmp_path, seed)
    alike("check", tmp_path, *random_rules(tmp_path, random.Random(seed)))


@pytest.mark.parametrize("seed", SEEDS)
def test_rules_with_values_fixed_variables_and_named_procedures(tmp_path, seed):
    rng = random.Random(seed)
    for folder in "ab":
        while not 2 <= len((model := Generator(rng)).processes) <= 3:
            pass
        (tmp_path / folder).mkdir()
        for name, text in model.files().items():
            (tmp_path / folder / name).write_text(text, encoding="utf-8")
    more = [[], ["--fixed=x"], ["--procedure=b/main.bpmn/main"], ["--budget=20"]][seed % 4]
    assert alike("check", tmp_path, *random_rules(tmp_path, rng), *more, "--json").status == 1


@pytest.mark.parametrize("form", ["text", "junit", "sarif", "turtle"])
def test_rules_over_a_map_beside_pools_and_tables(form):
    others = (EXAMPLES / each for each in ("behaviour", "movers", "data"))
    rules = EXAMPLES / "compliance"
    knowledge = ("--ontology", rules / "company.ttl", "--map", rules / "map.tsv")
    given = (rules / "models", *others, *knowledge, "--rules", rules / "policy.rules")
    assert alike("check", *given, "--format", form, jobs=2).status == 1


def test_a_rule_that_names_nothing_is_the_same_error(tmp_path):
    (tmp_path / "r.rules").write_text("no Teleport occurs")
    assert "r.rules:1:" in alike("check", MODELS, "--rules", tmp_path / "r.rules").err


@pytest.mark.parametrize("seed", range(len(SHAPES)))
def test_shapes_that_look_across_files(tmp_path, seed):
    tangle(models := tmp_path / "models", seed)
    correspondents(models, random.Random(seed))
    shapes = written(tmp_path, SHAPES[seed])
    assert alike("validate", models, "--shapes", shapes, "--format=turtle", "--strict").status


@pytest.mark.parametrize("more", [["validate"], ["convert", "--strict"]])
def test_shapes_over_a_map_and_ontologies(tmp_path, more):
    project = shutil.copytree(EXAMPLES / "purchasing", tmp_path / "project")
    with open(project / "shapes.ttl", "a") as shapes:
        shapes.write("[] sh:targetClass audit:AuditedProcess, ppl:Task ; sh:class audit:None .")
    assert alike(*more, project).status == 1


@pytest.mark.parametrize("syntax", ["turtle", "jsonld", "kif", "owl-s"])
def test_graphs_among_the_sources(tmp_path, syntax):
    correspondents(tmp_path, random.Random(0))
    for file in [*tmp_path.iterdir()][:4]:
        suffix = {"turtle": ".ttl", "owl-s": ".owls"}.get(syntax, f".{syntax}")
        file.with_suffix(suffix).write_text(ppl_rdf.load(file).serialize(syntax))
    for file in sorted(tmp_path.glob("*.bpmn"))[::2]:
        file.unlink()
    named = sorted(tmp_path.iterdir())
    for command in (["check", *named], ["validate", tmp_path], ["convert", *named, "--pairs"]):
        assert alike(*command, jobs=2).out


@pytest.mark.parametrize("more", [["--to=nq", "--entail"], ["--to=jsonld"], ["--align"]])
def test_what_is_written_in_one_piece(more):
    one, two = (ppl("convert", MODELS, *more, *jobs) for jobs in ([], ["--jobs=2"]))
    assert (two.status, sorted(two.out.splitlines())) == (0, sorted(one.out.splitlines()))


@pytest.mark.parametrize(
    ("command", "victim"),
    [(["check", "--fixed=x"], "lint"), (["convert", "--strict"], "source_sections")],
)
def test_a_fork_that_is_killed_is_an_error(monkeypatch, command, victim):
    main = os.getpid()
    monkeypatch.setattr(
        forked, victim, lambda *_: os.getpid() == main or os.kill(os.getpid(), signal.SIGKILL)
    )
    ran = ppl(*command, MODELS, "--jobs=2")
    assert (ran.status, ran.out) == (2, "")
    assert "a worker process was killed" in ran.err


def test_rules_from_a_pipe_reach_every_fork():
    reading, writing = os.pipe()
    os.write(writing, b"a task must occur")
    os.close(writing)
    assert "1 rule" in ppl("check", MODELS, "--rules", f"/dev/fd/{reading}", "--jobs=2").out
    os.close(reading)


def test_a_library_of_which_nothing_can_be_read(tmp_path):
    (tmp_path / "a.spark").write_text("{")
    for command in (["check", "--fixed=x"], ["convert", "--strict"], ["convert", "--to=jsonld"]):
        alike(*command, tmp_path, "--keep-going")


@pytest.mark.parametrize("has_rules", [False, True])
def test_a_baseline_has_the_same_digests_however_the_work_is_shared(tmp_path, has_rules):
    (rules := tmp_path / "r.rules").write_text('no "Pack goods" occurs', encoding="utf-8")
    command = ["check", ROOT / "examples" / "behaviour", *["--rules", rules] * has_rules]
    one, several = tmp_path / "one.json", tmp_path / "several.json"
    ppl(*command, "--baseline", one, "--update-baseline")
    ppl(*command, "--baseline", several, "--update-baseline", "--jobs=2")
    assert one.read_bytes() == several.read_bytes()


def test_no_fork_waits_for_the_threads_of_an_engine_that_ran_before_it(tmp_path):
    generate(tmp_path, 260, languages=("bpmn",))
    script = """if True:
        import sys, ppl_rdf, ppl_rdf.cli, ppl_rdf._util.gc
        from ppl_rdf.graph.shacl.engines import works_in_forks
        ppl_rdf._util.gc.relax_gc()
        command = ["validate", sys.argv[1], "--jobs=2"]
        assert ppl_rdf.cli.main(command) == 0 and works_in_forks()
        ppl_rdf.load(sys.argv[1]).validate().warnings
        assert ppl_rdf.cli.main(command) == ppl_rdf.cli.main([*command, "--shapes", sys.argv[2]])
    """
    shapes = written(tmp_path, f"{TASKS} sh:class ppl:Step", ".shapes.ttl")
    subprocess.run([sys.executable, "-c", script, tmp_path, shapes], check=True, timeout=120)
