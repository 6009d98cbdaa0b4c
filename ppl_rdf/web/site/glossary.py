"""The ontologies, as their pages list them: in the sections and the order of their files."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.ontology import SKOS, parse_fresh_bnodes
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import OWL, PPL, RDF, RDFS, resource_text

_KINDS = {"Class": "class", "ObjectProperty": "property", "DatatypeProperty": "data property"}
_AXIOMS = {
    "subClassOf": "Kind of",
    "subPropertyOf": "Kind of",
    "domain": "Said of",
    "range": "Value",
}


class Term(NamedTuple):
    name: str
    kind: str
    definition: str
    example: str
    query: str  # finds its uses in a library, whose graph has no runs
    axioms: Sequence[tuple[str, Sequence[str]]]  # a heading, and IRIs


class Ontology(NamedTuple):
    """One of our ontologies, and what its page says of it."""

    file: str
    prefix: str
    namespace: str
    heading: str
    lede: str

    def turtle(self) -> str:
        return resource_text("ontology", self.file)


ONTOLOGIES = {  # by the folder of its page
    "ontology": Ontology(
        "ppl.ttl",
        "ppl",
        PPL,
        "The PPL ontology",
        "The terms in which every procedure here is described: steps, parameters, order and "
        "conditions.",
    ),
    "ontology/runs": Ontology(
        "runs.ttl",
        "run",
        f"{PPL.rstrip('#')}/runs#",
        "The ontology of runs",
        "The terms for what happened when a procedure was executed or logged, and why.",
    ),
}


def glossary(ontology: Ontology) -> list[tuple[str, list[Term]]]:
    turtle, defined = ontology.turtle(), re.compile(rf"^{ontology.prefix}:(\w+) a ", re.MULTILINE)
    triples = Triples(parse_fresh_bnodes(turtle))
    _, *parts = re.split(r"^#\n# (.+)\n(?:#.*\n)+", turtle, flags=re.MULTILINE)
    sections = [
        (title, [_term(triples, ontology.namespace, name) for name in defined.findall(text)])
        for title, text in zip(parts[::2], parts[1::2], strict=True)
    ]
    return [section for section in sections if section[1]]


def _term(triples: Triples, namespace: str, name: str) -> Term:
    node = ox.NamedNode(namespace + name)
    axioms = [
        (heading, [n.value for n in triples.objects(node, RDFS + p) if isinstance(n, ox.NamedNode)])
        for p, heading in _AXIOMS.items()
    ]
    declared = triples.text(node, f"{RDF}type").removeprefix(OWL)
    use = "class" if declared == "Class" else "property" if "Property" in declared else "value"
    query = resource_text("graph.sparql", f"queries/examples/{use}.rq").replace("TERM", name)
    return Term(
        name,
        _KINDS.get(declared, "term"),
        triples.text(node, f"{SKOS}definition"),
        triples.text(node, f"{SKOS}example"),
        query if namespace == PPL else "",
        [axiom for axiom in axioms if axiom[1]],
    )
