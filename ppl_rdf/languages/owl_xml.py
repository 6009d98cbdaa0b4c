"""OWL/XML, the syntax that Protégé offers first, as triples. Horned-OWL does the mapping."""

import re
from copy import deepcopy
from itertools import combinations
from typing import Any

from lxml import etree

from ppl_rdf.graph.vocabulary import OWL
from ppl_rdf.model.diagnostics import InputError, MissingExtraError

_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:")


def owl_xml_triples(root: etree._Element) -> str:
    """The N-Triples of an `Ontology` element, which is changed on the way."""
    try:
        import pyhornedowl
    except ImportError:
        raise MissingExtraError("reading OWL/XML", "owl") from None
    _resolve_iris(root)
    _pair_disjoint_classes(root)
    try:
        text = etree.tostring(root, encoding="unicode")
        ontology: Any = pyhornedowl.open_ontology_from_string(text, "owx")
        return str(ontology.save_to_string("nt"))
    except ValueError as fault:
        cause = re.search(r'"(.*)"', str(fault))
        raise InputError.at(f"not valid OWL/XML: {cause[1] if cause else fault}") from None


def _resolve_iris(root: etree._Element) -> None:
    """Protégé cuts the base off the front of an IRI, whatever is left. Horned-OWL ignores it."""
    base = root.base or root.get("ontologyIRI", "")

    def absolute(iri: str) -> str:
        return iri if _ABSOLUTE.match(iri) else (base.rstrip("#") if iri[:1] == "#" else base) + iri

    for element in root.iter(f"{{{OWL}}}*"):
        if (iri := element.get("IRI")) is not None:
            element.set("IRI", absolute(iri))
        elif element.tag == f"{{{OWL}}}IRI":
            element.text = absolute((element.text or "").strip())
        elif node := element.get("nodeID"):  # Horned-OWL would write a second `_:` before it
            element.set("nodeID", f"n{node.encode().hex()}")


def _pair_disjoint_classes(root: etree._Element) -> None:
    """Of three or more, Horned-OWL writes only that the first is disjoint with the others."""
    for axiom in root.findall(f"{{{OWL}}}DisjointClasses"):
        members = [each for each in axiom if each.tag != f"{{{OWL}}}Annotation"]
        for pair in combinations(members[1:], 2):
            etree.SubElement(root, axiom.tag).extend(map(deepcopy, pair))
