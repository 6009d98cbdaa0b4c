"""RDF literals as the constants of the model."""

from decimal import Decimal

import pyoxigraph as ox

from ppl_rdf.graph.vocabulary import XSD
from ppl_rdf.graph.writer.turtle import literal, literal_value
from ppl_rdf.model.terms import Constant

_DATATYPES = {str: "string", int: "integer", float: "double", bool: "boolean"}


def constant_of(node: ox.Literal) -> Constant:
    """A constant that is written as the same literal. Raises `ValueError` if that is ill-formed."""
    value = literal_value(node.value, node.datatype.value)
    is_implied = node.datatype.value == XSD + _DATATYPES[type(value)] and _is_usual(node, value)
    return Constant(value, "" if is_implied else str(node))


def _is_usual(node: ox.Literal, value: str | int | float | bool) -> bool:
    """Whether a value is spelt as we write it, or a double as the store gives it back."""
    if isinstance(value, float):
        return node.value in (repr(value), f"{Decimal(repr(value)).normalize():f}")
    return isinstance(value, str) or node.value == literal(value)
