"""Input past each reader's limit is refused with a message, in little memory and time."""

import json
import re
import subprocess
import sys

import pytest

from ppl_rdf.graph.writer.declarations import MAX_SUPERTYPES
from ppl_rdf.model.io import MAX_FILE_BYTES, MAX_NESTING
from tests.command import ppl
from tests.external import ROOT, shared
from tests.written import bpmn, spark

DEEP = 100_000
PAST = MAX_NESTING + 20
TURTLE = "@prefix ppl: <https://w3id.org/ppl-rdf/ontology#> . @prefix : <http://a.example/> .\n"
OWL_S = "@prefix p: <http://www.daml.org/services/owl-s/1.1/Process.owl#> ."
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://a.example/"'
ENTITIES = '<!DOCTYPE a [<!ENTITY e0 "0123456789">{}]>'.format(
    "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
)
# The caps make a blow-up end the process, and are far above what a refusal needs.
CAPPED = """
import json, resource, sys
from tests.command import ppl
resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for file in sys.argv[1:]:
    print(json.dumps([file, *ppl("convert", file, "--to", "kif")]), flush=True)
"""


def nested(opening, closing, depth):
    return opening * depth + closing * depth


def chain(pattern, length):
    return " ".join(pattern.format(n, n + 1) for n in range(length))


def inputs():
    """The text of each file, and what its error says."""
    brackets, elements = f"more than {MAX_NESTING} deep", "nested more than 256 deep"
    expansion = "entities expand"
    terms = {f"t{n}": f"t{n + 1}:x" for n in range(30_000)}
    return {
        "brackets.spark": ("[" * DEEP, brackets),
        "quotes.spark": (spark(f"[do: (a {'`' * DEEP}x)]"), brackets),
        "guards.spark": (spark(f"[try: {'[do: (a)] [] ' * 5000}]"), brackets),
        "brackets.hddl": ("(" * DEEP, brackets),
        "brackets.pddl": ("(" * DEEP, brackets),
        "types.hddl": (
            f"(define (domain d) (:types {chain('t{} - t{}', 10 * MAX_SUPERTYPES)}))",
            f"over {MAX_SUPERTYPES} types above it",
        ),
        "brackets.kif": ("(" * DEEP, brackets),
        "elements.bpmn": (bpmn(nested("<subProcess>", "</subProcess>", DEEP)), elements),
        "scopes.bpmn": (bpmn(nested("<subProcess>", "</subProcess>", PAST)), brackets),
        "entities.bpmn": (ENTITIES + bpmn("<documentation>&e9;</documentation>"), expansion),
        "text.bpmn": (bpmn(f"<documentation>{'x' * 11_000_000}</documentation>"), "too long"),
        "elements.pnml": (f"<pnml><net>{nested('<page>', '</page>', DEEP)}</net></pnml>", elements),
        "entities.pnml": (f"{ENTITIES}<pnml>&e9;</pnml>", expansion),
        "elements.rdf": (
            f'<?xml version="1.0"?>\n{RDF}>{nested("<e:a><e:b>", "</e:b></e:a>", DEEP)}</rdf:RDF>',
            elements,
        ),
        "entities.rdf": (f"{ENTITIES}{RDF}><e:a><e:b>&e9;</e:b></e:a></rdf:RDF>", expansion),
        "entities.owls": (f"{ENTITIES}{RDF}><e:a><e:b>&e9;</e:b></e:a></rdf:RDF>", expansion),
        "constructs.owls": (
            f"{TURTLE}{OWL_S} :p a p:CompositeProcess ; p:composedOf :c0 . "
            + chain(":c{} a p:Repeat-While ; p:whileCondition :t ; p:whileProcess :c{} .", 1000),
            f"{2 * MAX_NESTING} deep",
        ),
        "formulas.ttl": (
            f"{TURTLE}:p a ppl:Procedure ; ppl:precondition :c0 . "
            + chain(":c{} a ppl:Negation ; ppl:operand :c{} .", PAST)
            + f' :c{PAST} ppl:text "(A)" .',
            brackets,
        ),
        "text.ttl": (f'{TURTLE}:a :b "{"x" * 17_000_000}" .', "16 MiB"),
        "terms.ttl": (TURTLE + ":a :b " + "<<( :a :b " * DEEP, brackets),
        "terms.trig": (TURTLE + ":a :b " + "<<( :a :b " * DEEP, brackets),
        "terms.nt": ("<a:a> <a:b> " + "<<( <a:a> <a:b> " * DEEP, brackets),
        "terms.nq": ("<a:a> <a:b> " + "<<( <a:a> <a:b> " * DEEP, brackets),
        "objects.jsonld": ('{"a:b":' * DEEP, brackets),
        "context.jsonld": (json.dumps({"@context": terms, "t0": 1}), brackets),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path):
    expected = {}
    for name, (text, message) in inputs().items():
        (tmp_path / name).write_text(text)
        expected[str(tmp_path / name)] = message
    with open(tmp_path / "large.spark", "wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    expected[sparse.name] = f"limit of {MAX_FILE_BYTES >> 20} MiB"
    ran = subprocess.run(
        [sys.executable, "-c", CAPPED, *expected], cwd=ROOT, capture_output=True, text=True
    )
    results = [json.loads(line) for line in ran.stdout.splitlines()]
    assert len(results) == len(expected), (list(expected)[len(results)], ran.stderr)
    wrong = [
        (file, status, err[:300])
        for file, status, out, err in results
        if status != 2 or out or expected[file] not in err
    ]
    assert wrong == []


def test_the_page_has_the_figures_of_the_code():
    """Each row names its constant in a comment."""
    rows = re.findall(
        r"^\|[^|]*\|([^|]*)\|.*<!-- ([\w/.]+) (\w+) -->",
        (ROOT / "docs/limits.md").read_text(),
        re.M,
    )
    assert len(rows) > 25
    for words, file, name in rows:
        source = (ROOT / "ppl_rdf" / file).read_text()
        value = eval(re.search(rf"^{name} = ([\d_ <*]+)", source, re.M)[1])
        figure, unit = re.match(r" ([\d,]+) ?(KiB|MiB|GiB)?", words).groups()
        shift = {"KiB": 10, "MiB": 20, "GiB": 30, None: 0}[unit]
        assert int(figure.replace(",", "")) << shift == value, name


@pytest.mark.parametrize("to", ["spark", "bpmn", "owl-s", "kif", "pnml", "psl"])
def test_what_nests_up_to_the_limit_is_written_or_refused_for_its_meaning(tmp_path, to):
    file = shared("cases/faults/growth/nest99.bpmn")
    ran = ppl("convert", file, "--to", to, "-o", tmp_path / "out")
    assert "only a failure can interrupt" in ran.err if to == "spark" else ran.status == 0
