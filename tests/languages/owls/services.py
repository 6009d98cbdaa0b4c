"""OWL-S written in a few lines of Turtle, and what tests ask of an export."""

import re
from xml.parsers import expat

import pyoxigraph as ox
import rdflib

from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.languages.owls import queries
from tests.round_trips import read

HOME = "http://www.daml.org/services/owl-s"
BASE = "http://example.com/shop#"


def turtle(text, version="1.1", home=HOME):
    """A list is written as RDF's, which the reader takes as well as OWL-S's own."""
    return f"""
        @prefix : <{BASE}> .
        @prefix p: <{home}/{version}/Process.owl#> .
        @prefix list: <{home}/{version}/generic/ObjectList.owl#> .
        @prefix expr: <{home}/{version}/generic/Expression.owl#> .
        @prefix service: <{home}/{version}/Service.owl#> .
        @prefix profile: <{home}/{version}/Profile.owl#> .
        @prefix swrl: <http://www.w3.org/2003/11/swrl#> .
        @prefix swrlb: <http://www.w3.org/2003/11/swrlb#> .
        @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
        @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        {text}"""


def composite(construct, beside="", **options):
    """The process `Main`, with the Performs `:a` to `:d` of the atomic processes `A` to `D`."""
    used = re.findall(r" ?:([a-d])\b", construct + beside)
    steps = "".join(
        f":{name.upper()} a p:AtomicProcess . "
        + f":{name} a p:Perform ; p:process :{name.upper()} . " * (name in used)
        for name in "abcd"
    )
    text = f":Main a p:CompositeProcess ; p:composedOf {construct} . {steps} {beside}"
    return read(turtle(text, **options), "owl-s", "shop.owls")


def n_triples(library):
    quads = ox.parse(library.serialize("owl-s"), ox.RdfFormat.RDF_XML)
    return ox.serialize(quads, format=ox.RdfFormat.N_TRIPLES).decode()


def assert_reads_back(library):
    """No note says that a procedure was edited, so the constructs gave its very blocks."""
    text = library.serialize("owl-s")
    expat.ParserCreate(namespace_separator=" ").Parse(text, True)  # stricter than our RDF parser
    back = read(text, "owl-s")
    assert {each.message for each in back.diagnostics} <= {d.message for d in library.diagnostics}
    assert set(back.serialize("nt").split("\n")) == set(library.serialize("nt").split("\n"))


def unmarked(library):
    """The export as someone sees it who knows only OWL-S."""
    lines = n_triples(library).split("\n")
    kept = (line for line in lines if "~owl-s" in line.partition(" ")[0])
    return read("\n".join(line for line in kept if "/ontology#" not in line), "owl-s")


def by_rdflib(library):
    graph = rdflib.Graph().parse(data=library.serialize(), format="turtle")
    return {triple for query in queries().values() for triple in graph.query(query)}


def written(library):
    return set(rdflib.Graph().parse(data=library.serialize("owl-s"), format="xml"))


def order(library, name=lambda task: task.label):
    """For each procedure, which tasks may come before which."""
    return {
        each.procedure.name: {
            (name(task), name(later))
            for task in each.tasks
            for later in each.related(task, Relation.MAY_PRECEDE)
        }
        for each in library.relations()
    }
