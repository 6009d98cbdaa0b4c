"""`ppl query --list`."""

from ppl_rdf.graph.sparql.named import named_queries
from tests.command import ppl


def test_each_name_stands_apart_from_its_question():
    lines = ppl("query", "--list").out.splitlines()
    assert {line.split()[0] for line in lines if line[0] != " "} == set(named_queries())
