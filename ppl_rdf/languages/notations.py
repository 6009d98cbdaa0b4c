"""Conditions as text in a graph: parsing those that have no tree, and checking those that do."""

import re
from contextlib import suppress

from ppl_rdf._util.frozen import replace
from ppl_rdf.graph.reader import Notation
from ppl_rdf.graph.reader.sources import HANDWRITTEN
from ppl_rdf.languages.expressions import dialect_of, parse_expression, plain
from ppl_rdf.languages.expressions.dialects import marked_dialect
from ppl_rdf.languages.registry import BPMN, HDDL, PDDL, SPARK
from ppl_rdf.languages.spark import parse_condition
from ppl_rdf.model.conditions import (
    Answer,
    Atom,
    Condition,
    OpaqueCondition,
    condition_text,
)
from ppl_rdf.model.diagnostics import InputError

# `(Ready)` and `(not (Ready))` are also infix, for a variable in brackets that nobody would write.
_BARE_ATOM = re.compile(r"\s*(?:\((?:not|once)\s*)*\([^\W\d][\w-]*\)[\s)]*")
_WRAPPED = re.compile(r"[$#]\{(.*)\}|=(.*)", re.DOTALL)
_HYPHENATED = re.compile(r"\$\w+-\w")


def parse(text: str) -> Condition:
    """The condition that a text states, as an infix expression or in the paper's notation."""
    infix = parse_expression(text)
    if isinstance(infix, OpaqueCondition) or _BARE_ATOM.fullmatch(text):
        with suppress(InputError):
            return parse_condition(text)
    return infix


def contradicts(text: str, tree: Condition, language: str) -> bool:
    """Whether the wording of a condition, in a source of this language, says something else."""
    if isinstance(tree, OpaqueCondition):
        return False
    if isinstance(tree, Answer):
        return tree.answer not in text
    if isinstance(tree, Atom) and text == _plain(tree):
        return False
    if language in (HDDL.name, PDDL.name):
        return "imply" not in text.lower() and _words(text) != _words(_plain(tree))
    if language not in (SPARK.name, BPMN.name, HANDWRITTEN) or text == _plain(tree):
        return False
    with suppress(InputError):
        if parse_condition(text) == tree:
            return False
    return dialect_of(replace(tree, text=text)) is None and _without_language(text) != tree


def current(text: str, tree: Condition, language: str) -> Condition:
    """A stored condition, read again if it was stored without the rules of its text's language."""
    is_marked = language == BPMN.name and (marked_dialect(text) or _HYPHENATED.search(text))
    return parse_expression(text) if is_marked and _without_language(text) == tree else tree


def _without_language(text: str) -> Condition | None:
    """A text in the plain notation, as format version 1 first stored those of every language."""
    wrapped = _WRAPPED.fullmatch(text)
    with suppress(ValueError):
        return plain.parse((wrapped[1] or wrapped[2] or "") if wrapped else text)
    return None


def _plain(tree: Condition) -> str:
    """The tree in the paper's notation, with its operands as they are worded."""
    return condition_text(replace(tree, text=""))


def _words(text: str) -> list[str]:
    """What is left of a formula in either Lisp notation without comments, types and brackets."""
    bare = re.sub(r";.*|\s-\s+(?:\(either[^)]*\)|[^\s()]+)(?=\s*[?)])", " ", text.lower())
    words = re.findall(r"[^\s()\[\]?$]+", bare)
    return [word for word in words if word not in ("and", "true")]


NOTATION = Notation(parse, contradicts, current)
