"""SHACL's switches, which only the term `true` turns on: `"1"^^xsd:boolean` does not."""

import pyoxigraph as ox

from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.vocabulary import SH, XSD

_SWITCHES = {
    SH + name for name in ("closed", "uniqueLang", "qualifiedValueShapesDisjoint", "deactivated")
}
_ONE = ox.Literal("1", datatype=ox.NamedNode(f"{XSD}boolean"))


def idle_switches(turtle: str) -> list[ox.Quad]:
    """The statements of some shapes that look as if they turned a switch on, and do not."""
    return list(filter(_is_idle, ox.parse(turtle, ox.RdfFormat.TURTLE, lenient=True)))


def switched_off(turtle: str) -> str:
    """The shapes with `false` in those statements, for a parser that would make them `true`."""
    quads, off = ox.parse(turtle, ox.RdfFormat.TURTLE, lenient=True), ox.Literal(value=False)
    return lines(ox.Triple(q.subject, q.predicate, off) if _is_idle(q) else q.triple for q in quads)


def _is_idle(quad: ox.Quad) -> bool:
    return quad.object == _ONE and quad.predicate.value in _SWITCHES
