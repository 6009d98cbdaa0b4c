"""Conditions as text in a graph: parsing those that have no tree, and checking those that do."""

import re
from contextlib import suppress

from ppl_rdf._util.frozen import replace
from ppl_rdf.graph.reader import Notation
from ppl_rdf.graph.reader.sources import HANDWRITTEN
from ppl_rdf.languages.expressions import parse_expression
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
    if language not in (SPARK.name, BPMN.name, HANDWRITTEN) or parse_expression(text) == tree:
        return False
    with suppress(InputError):
        if parse_condition(text) == tree:
            return False
    return text != _plain(tree)


def _plain(tree: Condition) -> str:
    """The tree in the paper's notation, with its operands as they are worded."""
    return condition_text(replace(tree, text=""))


def _words(text: str) -> list[str]:
    """What is left of a formula in either Lisp notation without comments, types and brackets."""
    bare = re.sub(r";.*|\s-\s+(?:\(either[^)]*\)|[^\s()]+)(?=\s*[?)])", " ", text.lower())
    words = re.findall(r"[^\s()\[\]?$]+", bare)
    return [word for word in words if word not in ("and", "true")]


NOTATION = Notation(parse, contradicts)
