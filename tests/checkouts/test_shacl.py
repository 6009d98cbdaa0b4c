"""The W3C SHACL test suite, through each engine."""

from collections import Counter
from urllib.request import url2pathname

import pytest
import rdflib

from ppl_rdf.graph.shacl.engines import ENGINES, validator
from ppl_rdf.graph.syntaxes import from_turtle

SH = rdflib.SH
TEST = rdflib.Namespace("http://www.w3.org/ns/shacl-test#")
MANIFEST = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")


def n_triples(iri):
    with open(url2pathname(iri.removeprefix("file://")), encoding="utf-8") as file:
        return from_turtle(f"@base <{iri}> .\n{file.read()}", "nt")


def results(graph, report=None):
    """Each result's focus node, value and component. Blank nodes cannot be told apart."""
    parts = (SH.focusNode, SH.value, SH.sourceConstraintComponent)
    rows = ([graph.value(each, p) for p in parts] for each in graph.objects(report, SH.result))
    return Counter(tuple("[]" if isinstance(n, rdflib.BNode) else n for n in row) for row in rows)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("engine", ENGINES)
def test_the_core_suite(checkout, engine):
    passed = {}
    for path in (checkout("data-shapes") / "data-shapes-test-suite/tests/core").glob("*/*.ttl"):
        test = rdflib.Graph().parse(path)
        for entry in test.subjects(rdflib.RDF.type, TEST.Validate):
            action, report = test.value(entry, MANIFEST.action), test.value(entry, MANIFEST.result)
            shapes = n_triples(test.value(action, TEST.shapesGraph))
            data = n_triples(test.value(action, TEST.dataGraph))
            found = rdflib.Graph().parse(data=validator(shapes, engine)(data), format="turtle")
            passed[f"{path.parent.name}/{path.stem}"] = results(found) == results(test, report)
    assert len(passed) == 98
    assert not {name for name, is_right in passed.items() if not is_right}
