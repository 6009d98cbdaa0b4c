"""How KIF spells what RDF gives an IRI."""

import re
from collections.abc import Callable

from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, RDF, RDFS

# The relations that the paper, or KIF by custom, names otherwise than the ontology does.
RELATIONS = {
    "instance-of": f"{RDF}type",
    "subclass-of": f"{RDFS}subClassOf",
    "subrelation-of": f"{RDFS}subPropertyOf",
    "event-type-for": f"{PPL}eventTypeFor",
    "object-type-for": f"{PPL}objectTypeFor",
    "label": f"{RDFS}label",
    "comment": f"{RDFS}comment",
}
CONDITIONAL = f"{PPL}conditionalFollowedBy"

BASE = "base"  # (base "http://example.org/ppl/")
IRI = "iri"  # (iri enter1 "work.spark/Go#enter-1"), after the base unless it has a scheme
SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
TERM = "rdf"  # (rdf "\"hello\"@en"): any other term, as N-Triples has it
# What the relation `agent` is called where it is spoken of, since a type may be `agent` too.
RELATION_SUFFIX = "-relation"


def link_finder(triples: Triples) -> Callable[[Node, Node], list[str] | None]:
    """Gives the quoted conditions between two tasks, or None if no link joins them."""
    before, after = f"{PPL}before", f"{PPL}after"
    links = {
        (triples.object(node, before), triples.object(node, after)): node
        for node, about in triples.about.items()
        if after in about
    }

    def conditions(first: Node, second: Node) -> list[str] | None:
        if (first, second) not in links:
            return None
        condition = triples.object(links[first, second], f"{PPL}condition")
        kinds = map(str, triples.objects(condition, f"{RDF}type"))
        is_joined = f"<{PPL}Conjunction>" in kinds and "when:" in str(condition)
        parts = triples.objects(condition, f"{PPL}operand") if is_joined else []
        texts = [triples.text(part, f"{PPL}text") for part in parts]
        return texts or [triples.text(condition, f"{PPL}text")]

    return conditions
