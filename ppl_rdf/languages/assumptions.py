"""Assumptions as people type them, in the notation of whichever language their models use."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.assumptions import is_relevant, tested
from ppl_rdf.behaviour.satisfiability import leaves
from ppl_rdf.languages.expressions import Dialect, dialect_of, parse_expression
from ppl_rdf.languages.spark import parse_condition
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import And, Answer, Condition, Not, OpaqueCondition, Or
from ppl_rdf.model.diagnostics import InputError

_CONNECTIVE = re.compile(r"\s*(\b(?:and|or|not|AND|OR|NOT)\b|&&|\|\||[!()])\s*")
_TERM_END = re.compile(r"\s(?:and|or|AND|OR)\b|&&|\|\||\)|$")


def parse_assumptions(texts: Iterable[str | Condition] | str, catalog: Catalog) -> list[Condition]:
    """The conditions that texts state. Of several readings, the one that the models speak of.

    `(> $price 2000)` is SPARK-L, and `(at ?truck depot)` PDDL. `amount > 2000` is an expression.
    `Invoice approved? = yes` is the label of a flow, under that of its gateway. A text may also
    be, word for word, a condition that no reader could parse. `and`, `or`, `not` and brackets
    join any of these.
    """
    given = [texts] if isinstance(texts, str) else list(texts)
    procedures = catalog.procedures.values() if given else ()
    tests = [test for procedure in procedures for test in tested(procedure)]

    def is_tested(condition: Condition) -> bool:
        return all(is_relevant(term, tests) for term in leaves(condition))

    def likeliest(text: str) -> Condition:
        if not text:
            raise InputError.at("an assumption is empty")
        readings = list(_readings(text))
        if whole := next(filter(is_tested, readings), None):
            return whole
        if joined := _joined(text, is_tested):
            return replace(joined, text=text)
        return next((each for each in readings if is_relevant(each, tests)), readings[0])

    return [likeliest(each.strip()) if isinstance(each, str) else each for each in given]


def _readings(text: str) -> Iterator[Condition]:
    if text.startswith("("):
        with suppress(InputError):
            spelled = text.replace(" ?", " $")
            yield from (parse_condition(spelled), parse_condition(spelled.lower()))
    yield parse_expression(text)
    question, _, answer = text.rpartition("=")
    if question.endswith("!"):
        yield Not(Answer(question[:-1].strip(), answer.strip()), text=text)
    else:
        yield Answer(question.strip(), answer.strip(), text=text)
    yield Answer("", text, text=text)
    yield OpaqueCondition(text, text=text)
    for dialect in (Dialect.JUEL, Dialect.FEEL, Dialect.PYTHON):  # typed without its mark
        if (reading := parse_expression(text, dialect)) != parse_expression(text):
            yield reading


def _joined(text: str, is_tested: Callable[[Condition], bool]) -> Condition | None:
    """A text as terms of any notation and connectives, if some term of it is tested.

    A tested term is as long as it can be, since a label may have an "and" of its own. Any other
    is as short, so that the error for it names just the slip. Each is replaced by a name, which
    leaves an expression.
    """
    terms: dict[Condition, Condition] = {}
    skeleton = []
    while text := text.lstrip():
        beginnings = list(_beginnings(text))
        found = next((each for each in beginnings if is_tested(each[0])), None)
        if not found and (connective := _CONNECTIVE.match(text)):
            skeleton.append(connective[1])
            text = text[connective.end() :]
        else:
            skeleton.append(f"term{len(terms)}")
            found = found or max(beginnings, key=lambda each: len(each[1]))
            terms[parse_expression(skeleton[-1])], text = found
    joined = parse_expression(" ".join(skeleton))
    fits = terms.keys() == set(leaves(joined)) and any(map(is_tested, terms.values()))
    return _filled(joined, terms) if fits else None


def _beginnings(text: str) -> Iterator[tuple[Condition, str]]:
    """Each single term that a text may begin with, longest first, and the rest of the text."""
    for end in reversed([found.start() for found in _TERM_END.finditer(text)]):
        for reading in _readings(text[:end].rstrip()):
            if not isinstance(reading, And | Or) or dialect_of(reading) is None:
                yield reading, text[end:]


def _filled(skeleton: Condition, terms: Mapping[Condition, Condition]) -> Condition:
    match skeleton:
        case And(parts) | Or(parts):
            return type(skeleton)(tuple(_filled(part, terms) for part in parts))
        case Not(operand):
            return Not(_filled(operand, terms))
        case _:
            return terms[skeleton]
