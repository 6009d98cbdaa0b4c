"""Texts as literals and as names, against a Turtle parser."""

from itertools import product
from urllib.parse import unquote, unquote_plus

import pyoxigraph as ox

from ppl_rdf.graph.writer.turtle import literal
from ppl_rdf.model.iris import Namespace, escape, name_iri
from ppl_rdf.model.names import Name

TEXTS = ["".join(each) for n in (1, 2, 3) for each in product('a1_-. +"\\\n\0é\u2028', repeat=n)]


def test_any_text_reads_back_from_a_local_name_and_a_literal():
    lines = [f":{escape(text)} :says {literal(text)} ." for text in TEXTS]
    assert all(line.isprintable() for line in lines)
    read = ox.parse("@prefix : <urn:x:> .\n" + "\n".join(lines), ox.RdfFormat.TURTLE)
    found = [(unquote(each.subject.value[6:]), each.object.value) for each in read]
    assert found == [(text, text) for text in TEXTS]


def test_a_shared_name_reads_back_from_its_iri():
    for text in TEXTS:
        iri = ox.NamedNode(name_iri("urn:x:", Namespace.AGENT, Name(text)))
        assert unquote_plus(iri.value.removeprefix("urn:x:agent/")) == text
