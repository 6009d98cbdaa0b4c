"""The RDF syntaxes, as people's tools save them."""

import pytest
import rdflib
from rdflib.compare import isomorphic

import ppl_rdf
from ppl_rdf.languages.rdf_parser import read_as_turtle
from ppl_rdf.model.diagnostics import InputError
from tests.command import PURCHASE
from tests.round_trips import FORMATS, read, sources

RDF_XML = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE rdf:RDF [ {entities} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e.example/">
  <rdf:Description rdf:about="http://e.example/a"><e:says>&word;</e:says></rdf:Description>
</rdf:RDF>"""


@pytest.fixture(scope="module")
def purchase():
    return ppl_rdf.load(PURCHASE)


@pytest.mark.parametrize("language", FORMATS)
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(purchase, language):
    text = "\ufeff" + purchase.serialize(language).replace("\n", "\r\n")
    assert sources(read(text, language)) == sources(purchase)


@pytest.mark.parametrize("syntax", ["turtle", "xml", "json-ld", "nt"])
def test_what_rdflib_saves_as_owl_reads_back(purchase, syntax):
    assert sources(read(purchase.to_rdflib().serialize(format=syntax), "rdfxml")) == sources(
        purchase
    )


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_single_quoted_entities_in_any_encoding(encoding):
    text = RDF_XML.format(encoding=encoding, entities="<!ENTITY word 'café'>")
    assert '"café"' in read(text.encode(encoding), "rdfxml").catalog.sources[0].triples


def test_entities_neither_explode_nor_open_files(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    bomb = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities, complaint in [
        (f'<!ENTITY e0 "ha">{bomb}<!ENTITY word "&e9;">', "too much text"),
        (f'<!ENTITY word SYSTEM "{secret.as_uri()}">', "never loaded"),
    ]:
        with pytest.raises(InputError, match=complaint):
            read(RDF_XML.format(encoding="UTF-8", entities=entities), "rdfxml")


@pytest.mark.parametrize(
    ("text", "language", "complaint"),
    [
        ('<Ontology xmlns="http://www.w3.org/2002/07/owl#"><A/></Ontology>', "rdfxml", "OWL/XML"),
        ("Prefix(:=<a:>)\nOntology(<a:b>)", "rdfxml", "functional syntax"),
        ("Prefix: : <a:>\nOntology: <a:b>", "rdfxml", "Manchester syntax"),
        ("<html><body/></html>", "rdfxml", "root <html>"),
        ('{"@context": "https://context.invalid/", "a": 1}', "jsonld", "nothing is fetched"),
        ('{"@context": [{}, "https://context.invalid/"], "a": 1}', "jsonld", "nothing is fetched"),
        ('{"a:b":' * 5000, "jsonld", "nest more than"),
        ("<a:a> <a:b> " + "<<( <a:a> <a:b> " * 50_000, "turtle", "nest more than"),
        ("<a:a> <a:b> <a:c> .\n<a:a> nowhere:b 1 .", "turtle", "2:7: error: not valid Turtle"),
        (b'<a:a> <a:b> "\xe9" .', "nt", "not valid UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_named(text, language, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text, language)


def test_truncated_xml_is_refused(purchase):
    text = purchase.serialize("rdfxml")
    with pytest.raises(InputError):
        read(text[: text.rindex("<rdf:Description")], "rdfxml")


def test_shapes_in_any_syntax_become_turtle(tmp_path):
    graph = rdflib.Graph().parse(data='<a:s> <a:p> [ <a:q> ( 1 "two"@en ) ] .', format="turtle")
    graph.serialize(tmp_path / "shapes.jsonld", format="json-ld")
    text = read_as_turtle(str(tmp_path / "shapes.jsonld"))
    assert isomorphic(rdflib.Graph().parse(data=text, format="turtle"), graph)
