"""Procedures as schema.org's HowTo and Recipe, under either spelling of its namespace."""

from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from ppl_rdf.graph.reader.descriptions import TYPE
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import RDF, SCHEMA
from ppl_rdf.languages.vocabularies.outlines import Link, Outline, literals, number, pairs

NAMESPACES = ("http://schema.org/", SCHEMA)


def terms(*names: str) -> tuple[str, ...]:
    """The IRIs of some of schema.org's terms, in both spellings."""
    return tuple(namespace + name for name in names for namespace in NAMESPACES)


_STEPS, _ELEMENTS = terms("step", "recipeInstructions", "steps"), terms("itemListElement")
_WORDS = terms("text", "name", "description")


def with_step_nodes(statements: Iterable[ox.Quad]) -> Iterator[ox.Quad]:
    """The statements, with a HowToStep for each line of a step that is given as mere text.

    As texts, a second "Stir." would be the same triple as the first.
    """
    for quad in statements:
        predicate, text = quad.predicate, quad.object
        if predicate.value not in _STEPS or not isinstance(text, ox.Literal):
            yield quad
            continue
        namespace = predicate.value.rpartition("/")[0]
        for line in filter(str.strip, text.value.splitlines()):
            words, step = ox.Literal(line.strip(), language=text.language), ox.BlankNode()
            yield ox.Quad(quad.subject, predicate, step)
            yield ox.Quad(step, ox.NamedNode(TYPE), ox.NamedNode(f"{namespace}/HowToStep"))
            yield ox.Quad(step, ox.NamedNode(f"{namespace}/text"), words)


def add_how_tos(triples: Triples, outline: Outline) -> None:
    """Adds each HowTo or Recipe that has steps."""
    found = [
        (node, kind)
        for node in dict.fromkeys(node for node, _ in pairs(triples, *_STEPS))
        for kind in sorted(_classes(triples, node) & {"HowTo", "Recipe"})[-1:]
        if node not in outline.kinds
    ]
    outline.kinds |= found
    pending = [node for node, _ in found]
    for whole in pending:
        if whole in outline.listed:
            continue
        outline.listed.add(whole)
        outline.parts[whole] = steps = _steps(triples, whole, outline)
        for step in steps:
            if _is_section(triples, step):
                pending.append(step)
            elif texts := _directions(triples, step):
                outline.texts[step] = texts
    order = (*terms("nextItem"), *(f"^{each}" for each in terms("previousItem")))
    for before, after in dict.fromkeys(pairs(triples, *order)) if found else ():
        outline.links[before].append(Link(after))


def _classes(triples: Triples, node: Node) -> set[str]:
    iris = (str(getattr(kind, "value", "")) for kind in triples.objects(node, TYPE))
    return {iri.rpartition("/")[2] for iri in iris if iri.startswith(NAMESPACES)}


def _is_section(triples: Triples, node: Node) -> bool:
    """Whether a node holds steps. The directions of one step are its text, and no steps."""
    elements = _elements(triples, node)
    if "HowToStep" not in _classes(triples, node):
        return bool(elements) and _classes(triples, node).isdisjoint(("HowTo", "Recipe"))
    return any(_classes(triples, each) & {"HowToStep", "HowToSection"} for each in elements)


def _elements(triples: Triples, whole: Node) -> list[Node]:
    """What a node lists, in the file's order, with the members of any `rdf:List` in its place."""
    about = triples.about.get(whole, {})
    found = []
    for node in (n for p, nodes in about.items() if p in _STEPS + _ELEMENTS for n in nodes):
        cell: Node | None = node
        seen: set[Node | None] = set()
        while cell not in seen and (member := triples.object(cell, f"{RDF}first")):
            seen.add(cell)
            found.append(member)
            cell = triples.object(cell, f"{RDF}rest")
        if not seen and node != ox.NamedNode(f"{RDF}nil"):
            found.append(node)
    return found


def _steps(triples: Triples, whole: Node, outline: Outline, unwrap: bool = True) -> list[Node]:
    steps: list[Node] = []
    for element in _elements(triples, whole):
        items = (item for each in terms("item") for item in triples.objects(element, each))
        step, classes = next(items, element), _classes(triples, element)
        if isinstance(step, ox.Literal):
            text, step = step, ox.BlankNode()
            outline.texts[step] = [text]
        if place := _position(triples, element):
            outline.numbers[step] = place
        if classes == {"ItemList"} and not literals(triples, step, _WORDS) and unwrap:
            steps += _steps(triples, step, outline, unwrap=False)
        elif "HowToTip" not in classes:
            steps.append(step)
    return list(dict.fromkeys(steps))


def _position(triples: Triples, node: Node) -> tuple[int, ...]:
    return next((number(each.value) for each in literals(triples, node, terms("position"))), ())


def _directions(triples: Triples, step: Node) -> list[ox.Literal]:
    """The directions of a step and then its tips, as one text for each language."""
    parts = _elements(triples, step) if "HowToStep" in _classes(triples, step) else []
    parts.sort(key=lambda part: ("HowToTip" in _classes(triples, part), _position(triples, part)))
    texts: dict[str | None, list[str]] = {}
    for part in parts:
        for text in [part] if isinstance(part, ox.Literal) else literals(triples, part, _WORDS):
            texts.setdefault(text.language, []).append(text.value.strip())
    return [ox.Literal("\n".join(lines), language=tag) for tag, lines in texts.items()]
