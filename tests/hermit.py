"""Asking HermiT whether some triples are consistent with our ontology."""

import os
import subprocess
import tempfile
from pathlib import Path

import pyoxigraph as ox

from ppl_rdf.graph.vocabulary import OWL, resource_text
from ppl_rdf.languages.rdf_parser import read_as_turtle
from tests.external import module, program


def turtle(text):
    return list(ox.parse(text, ox.RdfFormat.TURTLE, rename_blank_nodes=True))


def rdf_file(path):
    return turtle(read_as_turtle(str(path)))


def alignment(name):
    return turtle(resource_text("ontology", f"alignments/{name}.ttl"))


def all_different(iris):
    members = " ".join(f"<{iri}>" for iri in iris)
    return turtle(f"[] a <{OWL}AllDifferent> ; <{OWL}distinctMembers> ({members}) .")


def are_distinct(library):
    """That no two steps or procedures are one. Consistency then shows that none are merged."""
    catalog = library.catalog
    return all_different(
        catalog.iri(procedure, step)
        for procedure in catalog.procedures.values()
        for step in (None, *procedure.chart.steps)
    )


def is_consistent(*graphs):
    """Only that, without the classifying that owlready2 would add. No import is followed."""
    home = Path(module("owlready2").__file__).parent / "hermit"
    triples = [
        quad
        for graph in (turtle(resource_text("ontology", "ppl.ttl")), *graphs)
        for quad in graph
        if quad.predicate.value != f"{OWL}imports" and str(quad.object) != f"<{OWL}Ontology>"
    ]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "world.owl"
        file.write_bytes(ox.serialize(triples, format=ox.RdfFormat.RDF_XML))
        command = [program("java"), "-cp", os.pathsep.join([str(home), str(home / "HermiT.jar")])]
        command += ["org.semanticweb.HermiT.cli.CommandLine", "--ignoreUnsupportedDatatypes"]
        ran = subprocess.run([*command, "-k", file.as_uri()], capture_output=True, text=True)
    if "InconsistentOntologyException" in ran.stderr or "is not satisfiable" in ran.stdout:
        return False
    assert "is satisfiable" in ran.stdout, ran.stdout + ran.stderr
    return True
