"""Ontologies in several files: folders, catalogs, imports and OWL/XML."""

import pytest
import rdflib
from rdflib.compare import isomorphic

import ppl_rdf
from ppl_rdf.loading.ontologies import read_knowledge
from tests.command import MODELS, ppl
from tests.external import module

EX = "https://company.example/ns#"
PREFIXES = f"""@prefix ex: <{EX}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
CATALOG = '<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">{}</catalog>'
FILES = {
    "own/top.ttl": f"""{PREFIXES}<urn:x:top> a owl:Ontology ;
        owl:imports <urn:x:core:2>, <https://w3id.org/ppl-rdf/ontology> .
        ex:Wire rdfs:subClassOf ex:Payment .""",
    "own/my parts/core.ttl": f"""{PREFIXES}<urn:x:core> a owl:Ontology ;
        owl:versionIRI <urn:x:core:2> ; owl:imports <urn:x:top> .
        ex:Payment rdfs:subClassOf ex:Action .""",
    "own/notes.txt": "no ontology",
    "map.tsv": "subject_label\tobject_id\nPay invoice\tex:Wire\n",
}
ENTRY = '<group xml:base="my%20parts/"><uri name="urn:x:core:2" uri="core.ttl"/></group>'
QUERY = ("query", MODELS / "invoice.bpmn", "--map", "map.tsv", "--name", "tasks-of-kind")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "own"


def test_a_folder_meets_its_own_imports(folder):
    ran = ppl(*QUERY, "--ontology", "own")
    assert ("Action" in ran.out, ran.err) == (True, "")


@pytest.mark.parametrize("entry", ["", '<uri name="urn:x:core:2" uri="urn:x:elsewhere"/>'])
def test_an_import_with_no_local_file_draws_a_warning(folder, entry):
    (folder / "catalog-v001.xml").write_text(CATALOG.format(entry))
    ran = ppl(*QUERY, "--ontology", "own/top.ttl")
    assert "Action" not in ran.out
    assert ran.err.startswith("own/top.ttl: warning: the import <urn:x:core:2> is not loaded")


def test_a_catalog_finds_an_import_and_a_store_sees_it_change(folder):
    (folder / "catalog-v001.xml").write_text(CATALOG.format(ENTRY))
    command = (*QUERY, "--ontology", "own/top.ttl", "--store", "store")
    ran = ppl(*command)
    assert ("Action" in ran.out, ran.err) == (True, "")
    core = folder / "my parts" / "core.ttl"
    core.write_text(core.read_text().replace("Action", "Deed"))
    ran = ppl(*command)
    assert ("Deed" in ran.out, "Action" in ran.out, ran.err) == (True, False, "")
    with pytest.raises(ppl_rdf.PplError):
        ppl_rdf.load(MODELS / "invoice.bpmn", ontology="own/top.ttl").save(core)


def test_a_broken_catalog_or_an_empty_folder_is_an_error(folder):
    (folder / "catalog-v001.xml").write_text("<catalog>\n<uri")
    assert "catalog-v001.xml:2" in ppl(*QUERY, "--ontology", "own/top.ttl").err
    (folder / "empty").mkdir()
    assert "no ontology in this folder" in ppl(*QUERY, "--ontology", "own/empty").err


def test_owl_xml_gives_the_triples_that_the_specification_maps_it_to(tmp_path):
    module("pyhornedowl")
    (tmp_path / "a.owx").write_text(
        f"""<?xml version="1.0"?>
<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="{EX[:-1]}" ontologyIRI="{EX[:-1]}">
  <Prefix name="" IRI="urn:other:"/><Prefix name="co" IRI="{EX}"/>
  <DisjointClasses><Class IRI="#A"/><Class IRI="#B"/>
    <Class abbreviatedIRI="co:C"/></DisjointClasses>
  <SubClassOf><Class IRI="#A"/><Class IRI="/D"/></SubClassOf>
  <ClassAssertion><Class IRI="#A"/><AnonymousIndividual nodeID="_:genid1"/></ClassAssertion>
</Ontology>"""
    )
    knowledge = read_knowledge([str(tmp_path)], [])
    expected = f"""{PREFIXES}<{EX[:-1]}> a owl:Ontology . [] a ex:A .
        [] a owl:AllDisjointClasses ; owl:members (ex:A ex:B ex:C) .
        ex:A rdfs:subClassOf <{EX[:-1]}/D> ."""
    assert isomorphic(*(rdflib.Graph().parse(data=text) for text in (expected, *knowledge.texts)))
    assert knowledge.prefixes["co"] == EX
    (file := tmp_path / "a.owx").write_text(file.read_text().replace("co:C", "no:C"))
    with pytest.raises(ppl_rdf.InputError, match=r"a\.owx:5.*no Prefix declares no:"):
        read_knowledge([str(file)], [])
