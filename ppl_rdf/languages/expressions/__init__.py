"""Conditions as process engines write them."""

from ppl_rdf.languages.expressions.plain import expression_text, parse_expression

__all__ = ["expression_text", "parse_expression"]
