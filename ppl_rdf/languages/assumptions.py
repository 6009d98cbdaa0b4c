"""Assumptions as people type them, in the notation of whichever language their models use."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ppl_rdf.behaviour.assuming import bears, tested
from ppl_rdf.languages.expressions import parse_expression
from ppl_rdf.languages.spark import parse_condition
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Answer, Condition, Not, OpaqueCondition
from ppl_rdf.model.diagnostics import InputError


def parse_assumptions(texts: Iterable[str | Condition] | str, catalog: Catalog) -> list[Condition]:
    """The conditions that texts state. Of several readings, the one that the models speak of.

    `(> $price 2000)` is SPARK-L, and `(at ?truck depot)` PDDL. `amount > 2000` is an expression.
    `Invoice approved? = yes` is the label of a flow, under that of its gateway. A text may also
    be, word for word, a condition that no reader could parse.
    """
    given = [texts] if isinstance(texts, str) else list(texts)
    procedures = catalog.procedures.values() if given else ()
    tests = [test for procedure in procedures for test in tested(procedure)]

    def likeliest(text: str) -> Condition:
        if not text:
            raise InputError.at("an assumption is empty")
        readings = list(_readings(text))
        return next((each for each in readings if bears(each, tests)), readings[0])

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
