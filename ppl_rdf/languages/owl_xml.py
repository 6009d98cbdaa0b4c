"""OWL/XML, the syntax that Protégé offers first, as triples. Horned-OWL does the mapping."""

import re
from collections.abc import Container
from typing import Any

from lxml import etree

from ppl_rdf.graph.vocabulary import OWL, RDF
from ppl_rdf.model.diagnostics import InputError, MissingExtraError, Position

_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:")
_MARK = "urn:ppl-rdf:disjoint:"
_MARKED = re.compile(rf"^<{_MARK}(\d+)> <{OWL}disjointUnionOf>", re.MULTILINE)
_ALL_DISJOINT = rf"_:all\1 <{RDF}type> <{OWL}AllDisjointClasses> .\n_:all\1 <{OWL}members>"


def owl_xml_triples(root: etree._Element) -> str:
    """The N-Triples of an `Ontology` element, which is changed on the way."""
    try:
        import pyhornedowl
    except ImportError:
        raise MissingExtraError("reading OWL/XML", "owl") from None
    _resolve_iris(root)
    _mark_disjoint_classes(root)
    try:
        text = etree.tostring(root, encoding="unicode")
        ontology: Any = pyhornedowl.open_ontology_from_string(text, "owx")
        return _MARKED.sub(_ALL_DISJOINT, ontology.save_to_string("nt"))
    except ValueError as fault:
        cause = re.search(r'"(.*)"', str(fault))
        raise InputError.at(f"not valid OWL/XML: {cause[1] if cause else fault}") from None


def _resolve_iris(root: etree._Element) -> None:
    """Protégé cuts the base off the front of an IRI, whatever is left. Horned-OWL ignores it."""
    base = root.base or root.get("ontologyIRI", "")
    prefixes = {each.get("name") for each in root.findall(f"{{{OWL}}}Prefix")}

    def absolute(iri: str) -> str:
        return iri if _ABSOLUTE.match(iri) else (base.rstrip("#") if iri[:1] == "#" else base) + iri

    for element in root.iter(f"{{{OWL}}}*"):
        if (iri := element.get("IRI")) is not None:
            element.set("IRI", absolute(iri))
        elif element.tag == f"{{{OWL}}}IRI":
            element.text = absolute((element.text or "").strip())
        elif prefix := _undeclared(element, prefixes):
            position = Position(element.sourceline or 0)  # type: ignore[arg-type]
            raise InputError.at(f"not valid OWL/XML: no Prefix declares {prefix}:", position)
        elif node := element.get("nodeID"):  # Horned-OWL would write a second `_:` before it
            element.set("nodeID", f"n{node.encode().hex()}")


def _undeclared(element: etree._Element, prefixes: Container[str | None]) -> str:
    """The prefix of an abbreviated IRI, if Horned-OWL would pass it on unexpanded."""
    is_text = element.tag == f"{{{OWL}}}AbbreviatedIRI"
    name = (element.text if is_text else element.get("abbreviatedIRI")) or ""
    prefix, colon, _ = name.strip().partition(":")
    return prefix if colon and prefix not in prefixes else ""


def _mark_disjoint_classes(root: etree._Element) -> None:
    """Of three or more, Horned-OWL writes only that the first is disjoint with the others.

    So they go through it as the parts of a marked union, which gives the list that is needed.
    """
    for number, axiom in enumerate(root.findall(f"{{{OWL}}}DisjointClasses")):
        members = [each for each in axiom if each.tag != f"{{{OWL}}}Annotation"]
        if len(members) > 2:
            axiom.clear()
            axiom.tag = f"{{{OWL}}}DisjointUnion"
            etree.SubElement(axiom, f"{{{OWL}}}Class", IRI=f"{_MARK}{number}")
            axiom.extend(members)
