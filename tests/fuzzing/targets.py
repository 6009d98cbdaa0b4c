"""Each of our parsers, with the examples that it starts from and the ways that users reach it."""

import functools
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import ppl_rdf
from ppl_rdf.behaviour.satisfiability import Solver
from ppl_rdf.languages.expressions import Dialect, parse_expression
from tests.command import MODELS, PURCHASE, ppl
from tests.decisions import tables
from tests.external import ROOT
from tests.random_spark import random_program

EXAMPLES = MODELS.parent
INVOICE, SHIPPING = MODELS / "invoice.bpmn", EXAMPLES / "behaviour/shipping.bpmn"
PLANNING, COMPLIANCE, RUNS = EXAMPLES / "planning", EXAMPLES / "compliance", EXAMPLES / "runs"
DRAWN = ROOT / "tests/drawing/drawn.bpmn"
SAVED = ROOT / "tests/runs/saved"
FILE = object()  # stands for the mutated file in a command


class Target(NamedTuple):
    file: str
    examples: Callable[[], list[str]]
    uses: list[Callable]
    """Each takes the mutated file, and returns the message of a refusal, or None."""


def command(*words):
    def use(file):
        ran = ppl(*(file if word is FILE else word for word in words))
        return ran.err if ran.status == 2 else None

    return use


def converting(*languages):
    converted = [command("convert", FILE, "--to", each) for each in ("turtle", *languages)]
    return [*converted, command("check", FILE), command("relations", FILE)]


def calling(function):
    """For short texts, which a loaded library takes thousands of times faster than a command."""

    def use(file):
        try:
            function(file.read_bytes().decode())
        except ppl_rdf.PplError as refusal:
            return str(refusal)

    return use


def texts(*patterns):
    return [file.read_text("utf-8") for each in patterns for file in sorted(ROOT.glob(each))]


def decisions():
    rows = [
        ["[1..5)", 'not("a", "b")', "x * 2"],
        [">= 3, < -1", "-", "7"],
        ["? > y", '"a"', "null"],
    ]
    first = tables.decision(tables.literal('if x > 2 and s = "a" then x / 3 else -1'), "y")
    logics = (tables.table(["x", "s"], rows, each) for each in ("ANY", "PRIORITY", "COLLECT/SUM"))
    return [tables.definitions(first, tables.decision(each, requires=["y"])) for each in logics]


def baselines():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "known.json")
        ppl("check", SHIPPING.parent, "--baseline", file, "--update-baseline")
        return [file.read_text("utf-8")]


def exported(language, *sources):
    return [ppl_rdf.load(source).serialize(language) for source in sources]


def found(pattern, *files):
    return [each for text in texts(*files) for each in re.findall(pattern, text)]


@functools.cache
def library():
    return ppl_rdf.load(MODELS)


@functools.cache
def agent():
    from ppl_rdf.agents.kqml.answering import Agent

    return Agent(library())


@functools.cache
def bought():
    return library().run(RUNS / "laptop-bought.toml")


def questions():
    asked = found(r"-q (?:'([^']*)'|\"([^\"]*)\")", "docs/asking.md", "docs/tutorial.md")
    return [*map("".join, asked), *found(r"(?m)^([A-Z][^|\n]*\?) \|", "benchmarks/questions.txt")]


def messages():
    sent = found(r'(?s)>>> send\("+(\(.*?\))"+\)\n', "docs/kqml.md")
    return [each.replace("\n...", "\n") for each in sent]


def conditions():
    return [
        "price > 3000",
        "${amount >= 100 && !approved || (total - 3) * 2 != limit}",
        "#{order.items[0].name == 'a b' and not empty order}",
        'some item in items satisfies item.price in [1..20] or kind = "x"',
        "bpmn:getDataObject('approved') = true()",
        "(and (> $price 2000) (not (Available $manager)))",
        "Invoice approved? = no",
        '= not(x between 1 and 5) or (if is defined(y) then list contains(y, "a") else z in <1)',
        "${empty xs ? x mod 2 == '1' : execution.getVariable('y').equals(xs[0])}",
        "0 < x <= y * 2 and s not in ('a', None) or not len(xs) if p is True else q['k']",
        'return ((Integer) kcontext.getVariable("x")) > 5 && KieFunctions.isTrue(p);',
        "$order-total div 2 > '5' and not($p = true())",
    ]


def parse_and_solve(text):
    for dialect in Dialect:
        Solver().solve([parse_expression(text, dialect)])


def xes():
    rows = [line.split(",") for line in texts("examples/runs/invoices.csv")[0].splitlines()[1:]]
    events = "".join(
        f'<event><string key="concept:name" value="{row[1]}"/>\n'
        f'<date key="time:timestamp" value="2024-03-01T10:{minute:02}:00+01:00"/>\n'
        '<string key="lifecycle:transition" value="complete"/></event>\n'
        for minute, row in enumerate(rows[:6])
    )
    trace = f'<trace><string key="concept:name" value="1"/>\n{events}</trace>\n'
    return [f'<?xml version="1.0"?>\n<log xmlns="http://www.xes-standard.org/">\n{trace * 2}</log>']


TARGETS = {
    "spark": Target(
        "a.spark",
        lambda: [*texts("examples/*/*.spark"), *(random_program(seed) for seed in range(6))],
        converting("spark", "bpmn", "psl", "kif"),
    ),
    "bpmn": Target(
        "a.bpmn",
        lambda: texts("examples/models/*.bpmn", "examples/behaviour/*.bpmn"),
        converting("bpmn", "pnml", "owl-s", "spark"),
    ),
    "engine": Target(
        "a.bpmn",
        lambda: texts("examples/shop/*.bpmn", "examples/data/*.bpmn"),
        [*converting("bpmn"), command("uses", FILE, "--name", "amount")],
    ),
    "diagram": Target(
        "a.bpmn",
        lambda: texts("tests/drawing/drawn.bpmn"),
        [
            command("draw", FILE),
            command("convert", FILE, "--to", "bpmn"),
            command("convert", FILE, "--to", "bpmn", "--extensions"),
        ],
    ),
    "stored-diagram": Target(
        "a.ttl",
        lambda: [ppl("convert", DRAWN, *flags).out for flags in ([], ["--extensions"])],
        [command("draw", FILE), command("convert", FILE, "--to", "bpmn")],
    ),
    "hddl": Target("a.hddl", lambda: texts("examples/models/*.hddl"), converting("spark")),
    "pddl": Target(
        "a.pddl",
        lambda: texts("examples/planning/bridge-seed-[4d]*.pddl"),
        [
            command("plan", FILE, PLANNING / "bridge-seed-4.pddl", "--budget=2000"),
            command("plan", PLANNING / "bridge-seed-domain.pddl", FILE, "--budget=2000"),
        ],
    ),
    "pnml": Target("a.pnml", lambda: exported("pnml", SHIPPING), converting("bpmn")),
    "kif": Target("a.kif", lambda: exported("kif", PURCHASE, SHIPPING), converting("spark")),
    "rdf": Target(
        "a.ttl",
        lambda: [*exported("turtle", INVOICE, PURCHASE), *texts("examples/starter.ttl") * 2],
        [*converting("bpmn", "spark", "owl-s"), command("validate", FILE)],
    ),
    "pko": Target("a.ttl", lambda: texts("examples/*/lockout.ttl"), converting("bpmn")),
    "p-plan": Target("a.ttl", lambda: texts("examples/*/analysis.ttl"), converting("bpmn")),
    "how-to": Target("a.jsonld", lambda: texts("examples/*/*.jsonld"), converting("bpmn")),
    "owl-s": Target("a.owls", lambda: exported("owl-s", PURCHASE), converting("spark")),
    "map": Target(
        "a.tsv",
        lambda: texts("examples/compliance/map.tsv"),
        [command("map", COMPLIANCE, "--map", FILE)],
    ),
    "dmn": Target(
        "a.dmn",
        decisions,
        [
            command("convert", FILE),
            command("check", FILE),
            command("decide", FILE, "--decision", "d", "--set", "x=3", "--set", "s=a"),
        ],
    ),
    "rules": Target(
        "a.txt",
        lambda: texts("examples/compliance/policy.rules"),
        [command("check", COMPLIANCE, "--rules", FILE)],
    ),
    "baseline": Target(
        "a.json",
        baselines,
        [
            command("check", SHIPPING, "--baseline", FILE),
            command("check", SHIPPING, "--baseline", FILE, "--update-baseline"),
        ],
    ),
    "settings": Target(
        "ppl.toml",
        lambda: found(r"(?s)```toml\n(.*?)```", "docs/gate.md"),
        [lambda file: command("check", shutil.copy(SHIPPING, file.parent))(file)],
    ),
    "log": Target(
        "a.csv",
        lambda: texts("examples/runs/invoices.csv"),
        [command("replay", INVOICE, "--log", FILE)],
    ),
    "xes": Target("a.xes", xes, [command("replay", INVOICE, "--log", FILE)]),
    "scenario": Target(
        "a.toml",
        lambda: texts("examples/runs/laptop-*.toml"),
        [command("run", PURCHASE, "--scenario", FILE)],
    ),
    "trace": Target(
        "a.ttl",
        lambda: texts("tests/runs/saved/errands-1.ttl"),
        [
            command("ask", SAVED / "errands.spark", "--run", FILE, "-q", "What did you do?"),
            command("run", SAVED / "errands.spark", "--resume", FILE),
        ],
    ),
    "kqml": Target(
        "a.txt",
        messages,
        [lambda file: agent().answer(file.read_bytes(), time.monotonic()) and None],
    ),
    "question": Target(
        "a.txt",
        questions,
        [
            calling(lambda text: library().ask(text)),
            calling(lambda text: library().ask(text, bought())),
            calling(lambda text: library().find(text)),
        ],
    ),
    "condition": Target(
        "a.txt",
        conditions,
        [
            calling(parse_and_solve),
            calling(lambda text: library().relations("Purchase_Laptop", assume=text)),
            calling(lambda text: library().relations("Handle invoice", assume=text)),
        ],
    ),
}
