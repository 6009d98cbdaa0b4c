"""The default engine never passes what pyshacl fails, and both see what the ontologies entail."""

import pytest

import ppl_rdf
from tests.command import PURCHASE, ppl

PREFIXES = """@prefix : <urn:co:> . @prefix ppl: <https://w3id.org/ppl-rdf/ontology#> .
@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> ."""
TASKS = ":S a sh:NodeShape ; sh:targetClass ppl:Task ;"


def written(folder, text, name="shapes.ttl"):
    (folder / name).write_text(f"{PREFIXES} {text} .")
    return folder / name


@pytest.mark.parametrize(
    ("shapes", "status"),
    [
        ("ppl:Task a owl:Class, sh:NodeShape ; sh:class :None", 1),
        (":Kind rdfs:subClassOf owl:Class . ppl:Task a :Kind, sh:NodeShape ; sh:class :None", 1),
        (f'{TASKS} sh:closed "1"^^xsd:boolean', 0),
        (f"{TASKS} sh:closed true", 1),
        (f'{TASKS} sh:class :None ; sh:deactivated "1"^^xsd:boolean', 1),
        (f'{TASKS} sh:property [ sh:path rdfs:label ; sh:pattern "^(?!choose)" ]', 1),
        (f"{TASKS} sh:property [ sh:path ppl:inProcedure ; sh:not :S ]", 1),
        (f"{TASKS} sh:property :misspelt", 2),
        (f"{TASKS} sh:property [ sh:minCount 1 ]", 2),
        (f"{TASKS} sh:property [ sh:path ppl:agent ; sh:qualifiedValueShape [ sh:class :A ] ]", 2),
        (f'{TASKS} sh:property [ sh:path rdfs:label ; sh:pattern "(" ]', 2),
        (f"{TASKS} sh:property [ sh:path ppl:folowedBy ; sh:maxCount 0 ]", 2),
        (f"{TASKS} sh:property [ sh:path [ sh:inversePath ppl:precedes ] ; sh:maxCount 1 ]", 1),
        (f"{TASKS} sh:property [ sh:path ppl:mayPrecede ; sh:maxCount 1 ]", 1),
        (":S sh:targetClass ppl:Block ; sh:class :None", 1),
        (":S sh:targetClass ppl:Series ; sh:class ppl:Block", 0),
    ],
)
def test_both_engines_end_alike(tmp_path, shapes, status):
    command = ["validate", PURCHASE, "--shapes", written(tmp_path, shapes)]
    assert ppl(*command).status == ppl(*command, "--engine", "pyshacl").status == status


def test_a_range_does_not_make_true_what_a_shape_checks(tmp_path):
    ontology = written(tmp_path, "ppl:eventType rdfs:range :Approved", "co.ttl")
    shapes = written(
        tmp_path, f"{TASKS} sh:property [ sh:path ppl:eventType ; sh:class :Approved ]"
    )
    library = ppl_rdf.load(PURCHASE, ontology=ontology)
    assert library.query("ASK { ?type a <urn:co:Approved> }")
    assert not library.validate(shapes).conforms


@pytest.mark.parametrize("engine", [None, "pyshacl"])
@pytest.mark.parametrize(("switch", "conforms"), [("true", False), ('"1"^^xsd:boolean', True)])
def test_only_the_term_true_turns_a_switch_on(tmp_path, engine, switch, conforms):
    """As in W3C's test property/uniqueLang-002."""
    data = written(tmp_path, ':thing :says "a"@en, "b"@en', "data.ttl")
    shape = f":S sh:targetNode :thing ; sh:property [ sh:path :says ; sh:uniqueLang {switch} ]"
    report = ppl_rdf.load([PURCHASE, data]).validate(written(tmp_path, shape), engine=engine)
    assert report.conforms == conforms
    assert ('has sh:uniqueLang "1", which SHACL ignores' in str(report)) == conforms
