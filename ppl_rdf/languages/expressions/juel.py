"""JUEL, the Jakarta Expression Language of Camunda 7 and Flowable: `${amount gt 5 && !late}`."""

import re
from collections.abc import Mapping, Sequence

from ppl_rdf.languages.expressions import truths
from ppl_rdf.languages.expressions.java import JavaParser
from ppl_rdf.languages.expressions.syntax import DECIMAL, DOUBLE_QUOTED, SINGLE_QUOTED, WORD
from ppl_rdf.model.conditions import Coercion, Condition
from ppl_rdf.model.terms import Term


def parse(text: str) -> Term:
    """The term of an expression, with or without its `${}` or `#{}`. Raises `ValueError`."""
    wrapped = re.fullmatch(r"[$#]\{(.*)\}", text, re.DOTALL)
    return _JuelParser(wrapped[1] if wrapped else text).parse()


def condition(term: Term) -> Condition:
    """The condition that a term, coerced to a truth value, is true."""
    return truths.condition(term, Coercion.TEXT, Coercion.TEXT)


class _JuelParser(JavaParser):
    """The precedence is that of Jakarta EL 4.0, 1.16."""

    pattern = re.compile(
        rf"{DECIMAL}|{WORD}(?::{WORD}(?=\())?|{DOUBLE_QUOTED}|{SINGLE_QUOTED}|[=!<>]=|&&|\|\||\S"
    )
    levels: Sequence[Mapping[str, str]] = (
        {"||": "or", "or": "or"},
        {"&&": "and", "and": "and"},
        {"==": "=", "eq": "=", "!=": "!=", "ne": "!="},
        {"<": "<", "lt": "<", "<=": "<=", "le": "<=", ">": ">", "gt": ">", ">=": ">=", "ge": ">="},
        {"+": "+", "-": "-"},
        {"*": "*", "/": "/", "div": "/", "%": "remainder", "mod": "remainder"},
    )
    prefixes: Mapping[str, str] = {"!": "not", "not": "not", "-": "-", "empty": "empty"}
    reserved = frozenset({"instanceof", *prefixes, *(word for row in levels for word in row)})
    escapes = "\"'\\"
