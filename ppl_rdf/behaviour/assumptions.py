"""Assumptions: checking that they bear on something, and following them into calls."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from ppl_rdf._util.spelling import nearest
from ppl_rdf.behaviour.game.splits import arc_tests
from ppl_rdf.behaviour.satisfiability import claims, leaves, satisfiable
from ppl_rdf.model.conditions import (
    And,
    Atom,
    Condition,
    Exists,
    ForAll,
    Not,
    Or,
    condition_text,
    condition_variables,
)
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.mentions import procedure_variables, step_conditions
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Operation, Task, Update
from ppl_rdf.model.terms import Compound, Term, Variable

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

    A variable of the caller becomes each one of the cue that it is passed to; what is said of
    one that is not passed is dropped. Other variables keep their names, and so do all where the
    callee has no cue, since such a procedure works on its caller's data.
    """
    if callee.cue is None:
        return assumed
    passed: dict[str, list[str]] = {name: [] for name in procedure_variables(caller)}
    for actual, formal in zip(task.arguments, callee.cue.arguments, strict=False):
        if isinstance(actual.value, Variable) and isinstance(formal.value, Variable):
            passed[actual.value.name].append(formal.value.name)
    followed = set()
    for condition in assumed:
        names = [name for name in dict.fromkeys(condition_variables(condition)) if name in passed]
        for renamed in product(*(passed[name] for name in names)):
            followed.add(_rename(condition, dict(zip(names, renamed, strict=True))))
    return frozenset(followed)


def _rename(condition: Condition, names: Mapping[str, str]) -> Condition:
    match condition:
        case Atom(_, arguments):
            renamed = tuple(_rename_term(term, names) for term in arguments)
            return replace(condition, arguments=renamed, text="")
        case And(parts) | Or(parts):
            return type(condition)(tuple(_rename(part, names) for part in parts))
        case Not(operand):
            return Not(_rename(operand, names))
        case Exists(bound, operand) | ForAll(bound, operand):
            local = {variable.name: variable.name for variable in bound}
            return replace(condition, operand=_rename(operand, {**names, **local}), text="")
        case _:
            return condition


def _rename_term(term: Term, names: Mapping[str, str]) -> Term:
    match term:
        case Variable(name):
            return Variable(names.get(name, name))
        case Compound(functor, arguments):
            return Compound(functor, tuple(_rename_term(each, names) for each in arguments))
        case _:
            return term


def tested(procedure: Procedure) -> Iterator[Condition]:
    """The conditions of a procedure that an assumption could settle."""
    if procedure.precondition is not None:
        yield procedure.precondition
    chart = procedure.chart
    for step in chart.steps:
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


def idle_assumption(assumption: Condition, tests: Sequence[Condition]) -> InputError:
    """The error for an assumption that bears on none of the tests, naming the nearest."""
    text = condition_text(assumption)
    known = sorted({condition_text(test) for test in tests if any(claims(test))})
    near = nearest(text, known, cutoff=0.5) or nearest(text, known, cutoff=0)
    hint = "".join(f"\n  {each}" for each in near)
    hint = f"; the nearest are:{hint}" if near else "; there are none"
    return InputError.at(f"the assumption {text!r} bears on no condition{hint}")
