"""RDF literals as the constants of the model."""

import pyoxigraph as ox

from ppl_rdf.graph.vocabulary import XSD
from ppl_rdf.graph.writer.turtle import literal, literal_value
from ppl_rdf.model.terms import Constant

_DATATYPES = {str: "string", int: "integer", float: "double", bool: "boolean"}


def constant_of(node: ox.Literal) -> Constant:
    """A constant that is written as the same literal. Raises `ValueError` if that is ill-formed."""
    value = literal_value(node.value, node.datatype.value)
    is_implied = node.datatype.value == XSD + _DATATYPES[type(value)] and (
        isinstance(value, str) or literal(value) in (node.value, f'"{node.value}"^^xsd:double')
    )
    return Constant(value, "" if is_implied else str(node))
