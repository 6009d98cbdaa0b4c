"""The shapes that the fast engine would pass too easily or cannot run, which pyshacl runs."""

import pyoxigraph as ox

from ppl_rdf._util.digraph import cycles
from ppl_rdf.graph.shacl.engines import validator
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import RDF, SH
from ppl_rdf.model.diagnostics import InputError

_NESTING = (
    *(SH + name for name in ("node", "property", "not", "and", "or", "xone")),
    *(f"{SH}qualifiedValueShape", f"{RDF}first", f"{RDF}rest"),
)


def engine_for(turtle: str) -> str | None:
    """`pyshacl` if some shapes need it, or None for the default engine."""
    shapes = Triples(ox.parse(turtle, ox.RdfFormat.TURTLE, lenient=True))
    is_doubtful = any(_is_doubtful(shapes, node) for node in shapes.about)
    return "pyshacl" if is_doubtful or _is_recursive(shapes) or _has_odd_pattern(turtle) else None


def _is_doubtful(shapes: Triples, node: Node) -> bool:
    """Whether a shape has a constraint that the fast engine leaves out without a word."""

    def values(name: str, subject: Node = node) -> list[Node]:
        return shapes.objects(subject, SH + name)

    has_count = values("qualifiedMinCount") or values("qualifiedMaxCount")
    lacks_path = any(not values("path", each) for each in values("property"))
    return lacks_path or bool(values("qualifiedValueShape")) != bool(has_count)


def _is_recursive(shapes: Triples) -> bool:
    """SHACL leaves the meaning of recursion to each engine (section 3.4.3)."""

    def nested(node: Node) -> list[Node]:
        return [each for predicate in _NESTING for each in shapes.objects(node, predicate)]

    return any(cycles(list(shapes.about), nested))


def _has_odd_pattern(turtle: str) -> bool:
    """The fast engine's regular expressions have no look-around and no back-references."""
    try:
        validator(turtle)
    except InputError as fault:
        return "sh:pattern" in str(fault)
    return False
