"""Assumptions: checking that they bear on something, and following them into calls."""

from collections.abc import Iterable, Iterator, Sequence

from ppl_rdf._util.spelling import nearest
from ppl_rdf.behaviour.data.calls import Passing
from ppl_rdf.behaviour.data.sites import results
from ppl_rdf.behaviour.data.variables import steady_variables
from ppl_rdf.behaviour.data.writes import alternatives
from ppl_rdf.behaviour.game.splits import arc_tests
from ppl_rdf.behaviour.satisfiability import claims, leaves, satisfiable
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import (
    And,
    Condition,
    condition_text,
)
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.mentions import procedure_variables, step_conditions
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Operation, Task, Update

Assumed = frozenset[Condition]
"""Conditions on a procedure's variables that hold whenever they are tested."""


def assume(conditions: Iterable[Condition]) -> Assumed:
    """The conjuncts of some conditions. Raises `InputError` if they cannot all hold."""
    given = list(conditions)
    if not satisfiable(given):
        listing = ", ".join(map(condition_text, given))
        raise InputError.at(f"the assumptions cannot all hold: {listing}")
    return frozenset(part for condition in given for part in _conjuncts(condition))


def _conjuncts(condition: Condition) -> Iterator[Condition]:
    if isinstance(condition, And):
        for part in condition.operands:
            yield from _conjuncts(part)
    else:
        yield condition


def pieces(assumed: Assumed) -> Iterable[Condition]:
    """What must each bear on something: every term of the assumptions, then every conjunct."""
    conjuncts = sorted(assumed, key=repr)
    return dict.fromkeys([*(term for each in conjuncts for term in leaves(each)), *conjuncts])


def follow(assumed: Assumed, caller: Procedure, task: Task, callee: Procedure) -> Assumed:
    """What a caller's assumptions say about a callee.

    A variable of the caller becomes each one of the callee's that it is passed to; what is said
    of one that is not passed is dropped. Other variables keep their names.
    """
    named = (name for step in caller.chart.steps for name in (*step.reads, *step.writes))
    own = frozenset((*procedure_variables(caller), *named))
    passing = Passing(caller, task, callee)
    return frozenset(each for condition in assumed for each in passing.inward(condition, own))


def tested(procedure: Procedure) -> Iterator[Condition]:
    """The conditions of a procedure that an assumption could settle."""
    if procedure.precondition is not None:
        yield procedure.precondition
    chart = procedure.chart
    for step in chart.steps:
        for row in alternatives(step):
            yield from (row.condition, results(row))
        if not isinstance(step, Update) or step.operation is Operation.CONTEXT:
            yield from step_conditions(step)
        for arc in chart.exits(step):
            yield from arc_tests(chart, step, arc)


def is_relevant(assumption: Condition, tests: Iterable[Condition]) -> bool:
    """Whether an assumption speaks of something that one of the tests does.

    The text "900" is neither over 2000 nor under it, so it bears on no such test.
    """
    asked = [each for test in tests for each in claims(test)]
    subjects = {each.subject for each in asked}
    equated = {each.subject for each in asked if each.comparison in ("=", "!=")}
    return any(
        each.subject in (subjects if isinstance(each.value, int | float) else equated)
        for each in claims(assumption)
    )


def unfit_outcome(outcome: Condition, catalog: Catalog) -> str:
    """Why a rule cannot ask whether a condition is true after a task, or "" if it can."""
    tests = [test for procedure in catalog.procedures.values() for test in tested(procedure)]
    for term in leaves(outcome):
        if not is_relevant(term, tests):
            return (
                idle_assumption(term, tests)
                .diagnostics[0]
                .message.replace("assumption", "outcome", 1)
            )
        if not steady_variables(term):
            return f"`with` needs a condition on variables, and {condition_text(term)!r} is none"
    return ""


def idle_assumption(assumption: Condition, tests: Sequence[Condition]) -> InputError:
    """The error for an assumption that bears on none of the tests, naming the nearest."""
    text = condition_text(assumption)
    known = sorted({condition_text(test) for test in tests if any(claims(test))})
    near = nearest(text, known, cutoff=0.5) or nearest(text, known, cutoff=0)
    hint = "".join(f"\n  {each}" for each in near)
    hint = f"; the nearest are:{hint}" if near else "; there are none"
    return InputError.at(f"the assumption {text!r} bears on no condition{hint}")
