import json
import os
import shutil
import subprocess
import sys

import pytest
import rdflib

import ppl_rdf
from tests.command import MODELS, PURCHASE, load_text

RDFLIB_NAMES = {"turtle": "turtle", "nt": "nt", "rdfxml": "xml", "jsonld": "json-ld"}
AWKWARD = (
    r"""{defaction (|a <b> & "c" / ü 語| $ok? $%) roles: [(|1st| $ok?)] argtypes: [|x y| ../z]}
{defprocedure "Über / 100% {sure}." cue: [do: (|.| $x)] doc: "line\none \\ \r \t \" """
    + """\u2028"
  body: [seq: [do: (|a <b> & "c" / ü 語| $x 1.50)] [do: (|-| -7 1e30 "")]]}"""
)


@pytest.fixture(params=["examples", "awkward"])
def library(request, tmp_path):
    return (
        ppl_rdf.load(MODELS)
        if request.param == "examples"
        else load_text(tmp_path, AWKWARD, "a b#.spark")
    )


def triples(graph):
    return {
        tuple(t.normalize() if isinstance(t, rdflib.Literal) else t for t in each) for each in graph
    }


@pytest.mark.parametrize("syntax", RDFLIB_NAMES)
def test_rdflib_reads_the_same_triples_from_every_syntax(library, syntax):
    graph = rdflib.Graph().parse(data=library.serialize(syntax), format=RDFLIB_NAMES[syntax])
    assert triples(graph) == triples(library.to_rdflib())
    assert not [term for triple in graph for term in triple if isinstance(term, rdflib.BNode)]


@pytest.mark.parametrize("syntax", ["trig", "nquads"])
def test_a_dataset_has_a_graph_for_each_source_and_one_for_types(syntax):
    library = ppl_rdf.load(MODELS)
    quads = list(rdflib.Dataset().parse(data=library.serialize(syntax), format=syntax).quads())
    names = {str(quad[3]).removeprefix("http://example.org/ppl/") for quad in quads}
    assert names == {"types", *(path.name for path in MODELS.iterdir())}
    assert len(quads) == len(library.to_rdflib())


def test_json_ld_is_compact_with_its_context_inline():
    document = json.loads(ppl_rdf.load(PURCHASE).serialize("jsonld"))
    assert "ppl" in document["@context"]
    assert any(node.get("rdfs:label") == "Purchase_Laptop" for node in document["@graph"])


@pytest.mark.parametrize(
    ("base", "start"),
    [
        ("https://x.example/a", "https://x.example/a/"),
        ("urn:x:", "urn:x:"),
        ("http://x.example/a#",) * 2,
    ],
)
def test_any_base_gives_the_same_graph_under_it(base, start):
    expected = ppl_rdf.load(PURCHASE).to_rdflib()
    graph = rdflib.Graph().parse(data=ppl_rdf.load(PURCHASE, base=base).serialize())
    assert len(graph) == len(expected)
    assert all(subject.startswith(start) for subject in map(str, graph.subjects()))


def test_xml_refuses_a_character_that_it_cannot_hold(tmp_path):
    library = load_text(tmp_path, '{defprocedure P cue: [do: (p)] doc: "\x01" body: []}')
    with pytest.raises(ppl_rdf.InputError, match="control character"):
        library.serialize("rdfxml")


@pytest.mark.parametrize("syntax", ["turtle", "jsonld", "rdfxml", "nquads", "kif"])
def test_the_bytes_depend_on_neither_hash_seed_nor_folder(tmp_path, syntax):
    shutil.copytree(MODELS, tmp_path / "elsewhere")

    def convert(seed, folder, source):
        command = [sys.executable, "-m", "ppl_rdf", "convert", source, "--to", syntax]
        command += ["--pairs"] * (syntax != "kif")
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)

    assert convert("1", MODELS, ".").stdout == convert("2", tmp_path, "elsewhere").stdout != b""


def test_editing_one_procedure_changes_no_triple_of_another(tmp_path):
    text = PURCHASE.read_text()
    edited = text.replace(
        "[do: (email_quotes", "[do: (search_vendors $criteria $x)] [do: (email_quotes"
    )
    before, after = (
        {
            line
            for line in load_text(tmp_path, each).serialize("nt").splitlines()
            if "/Find_Quotes_Online" in line.split()[0]
        }
        for each in (text, edited)
    )
    assert before == after != set()


def test_xml_holds_any_class_and_refuses_a_property_that_it_cannot_name(tmp_path):
    library = load_text(tmp_path, "<urn:a> a <urn:x/Done%3F> . <urn:b> a <urn:x/1> .", "a.ttl")
    assert set(rdflib.Graph().parse(data=library.serialize("rdfxml"), format="xml")) == set(
        library.to_rdflib()
    )
    with pytest.raises(ppl_rdf.InputError, match="no name for the property"):
        load_text(tmp_path, "<urn:a> <urn:x/1> 2 .", "a.ttl").serialize("rdfxml")
