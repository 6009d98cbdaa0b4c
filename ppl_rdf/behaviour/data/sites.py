"""Where a procedure tests its variables, and which of those tests can see the same value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.data.branches import stated_condition, testing_steps
from ppl_rdf.behaviour.data.writes import Writes, alternatives, untold_results
from ppl_rdf.model.bindings import FORMULA, Alternative, Usage
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import And, Atom, Coercion, Condition, Not
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import (
    End,
    Handler,
    Mode,
    Operation,
    Outcome,
    Repetition,
    Scope,
    Start,
    Step,
    Task,
    Update,
    Wait,
)
from ppl_rdf.model.terms import Constant, Variable


class Site(NamedTuple):
    """The moment at which a token comes to a step, or with `leaving` has done its work there."""

    step: str
    leaving: bool


Tests = Sequence[tuple[Site, Condition]]


def results(row: Alternative) -> Condition:
    """What is true once a decision has gone one way."""
    known = ((Variable(name), term) for name, term in row.writes if term is not None)
    return And(tuple(Atom("=", pair, coercion=Coercion.STRICT) for pair in known))


def update_test(step: Step) -> Condition | None:
    """What is true once an update has succeeded: its context, or the constant that it sets."""
    if not isinstance(step, Update):
        return None
    if step.operation is Operation.CONTEXT:
        return step.condition
    match [argument.value for argument in step.arguments]:
        case [Variable() as variable, Constant() as value] if step.operation is Operation.SET:
            return Atom("=", (variable, value))
    return None


def awaited_test(step: Step) -> Condition | None:
    """What a step has waited for when it is left: its event's condition, or the end of its loop."""
    if isinstance(step, Wait | Handler | Start) and len(step.triggers) == 1:
        return step.triggers[0].condition
    repeat = step.repeat if isinstance(step, Task | Scope) else None
    if repeat and repeat.repetition in (Repetition.WHILE, Repetition.DO_WHILE):
        return Not(repeat.condition) if repeat.condition and not step.has_maximum else None
    return None


def waiting_tests(step: Step) -> list[Condition]:
    """The conditions of a step's events, or of its loop."""
    if isinstance(step, Wait | Handler | Start):
        return [trigger.condition for trigger in step.triggers if trigger.condition]
    repeat = step.repeat if isinstance(step, Task | Scope) else None
    is_tested = repeat and repeat.repetition in (Repetition.WHILE, Repetition.DO_WHILE)
    return [repeat.condition] if is_tested and repeat and repeat.condition else []


def own_tests(procedure: Procedure) -> Iterator[tuple[Site, Condition]]:
    """The conditions that the steps of a procedure test or make true, each with its site."""
    testing = testing_steps(procedure.chart)
    for step in procedure.chart.steps:
        is_deciding = isinstance(step, Task) and step.decision
        if not (step.id in testing or is_deciding or isinstance(step, Update)):
            continue
        leaving = Site(step.id, True)
        if step.id in testing:
            stated = (stated_condition(arc) for arc in procedure.chart.exits(step))
            yield from ((leaving, test) for test in stated if test is not None)
        if (test := update_test(step)) is not None:
            yield leaving, test
        for row in alternatives(step):
            yield Site(step.id, False), row.condition
            yield leaving, results(row)


def presets(procedure: Procedure) -> Iterator[tuple[Site, str]]:
    """Each site at which a variable has just been given one of some values that are not held."""
    chart = procedure.chart
    for binding in (each for each in procedure.bindings if each.usage is Usage.PRESETS):
        yield from ((Site(each.id, False), binding.name) for each in chart.entries())
    for task in (each for each in chart.tasks if each.decision and not each.simplifications):
        yield from ((Site(task.id, True), name) for name in sorted(untold_results(task)))
    for step in (each for each in chart.steps if each.bindings or each.assignments):
        limited = (a.target for a in step.assignments if (a.source, a.kind) == ("", FORMULA))
        for name in (*constants(step), *limited):
            yield Site(step.id, True), name
            inside = chart.entries(step.id) if isinstance(step, Scope) else ()
            yield from ((Site(each.id, False), name) for each in inside)


def constants(step: Step) -> list[str]:
    """The variables to which a step gives a constant."""
    return [each.name for each in step.bindings if each.usage is Usage.PRESETS]


def last_steps(chart: Chart) -> Sequence[Step]:
    """The steps with which a procedure can succeed."""
    lasts = (step for step in chart.children.get("", ()) if not chart.exits(step))
    return [s for s in lasts if not (isinstance(s, End) and s.outcome is Outcome.FAILURE)]


class Reach:
    """How far a value gets through a chart before something can change it, or maybe further."""

    def __init__(self, writes: Writes) -> None:
        self._writes, self._chart = writes, writes.chart

    @cached_property
    def start(self) -> Sequence[Site]:
        return [Site(step.id, False) for step in self._chart.entries()]

    def unchanged(self, variable: str, sites: Iterable[Site]) -> Iterable[Site]:
        """Some sites, and those that a variable can come to from there with the same value."""
        return reachable(sites, partial(self._next, variable))

    def shared(self, tested: Mapping[Site, Iterable[str]], known: Iterable[str]) -> set[str]:
        """The variables of which two tests can see one value, or one a value `known` at first."""
        sites: defaultdict[str, set[Site]] = defaultdict(set)
        for site, variables in tested.items():
            for variable in variables:
                sites[variable].add(site)
        found = {v for v in known if not sites[v].isdisjoint(self.unchanged(v, self.start))}
        return found.union(v for v, own in sites.items() if own and self._meet(v, own))

    def _meet(self, variable: str, sites: set[Site]) -> bool:
        onward = (later for site in sites for later in self._next(variable, site))
        if not sites.isdisjoint(self.unchanged(variable, onward)):
            return True
        if len(sites) < 2:
            return False
        if self._writes.keeps(variable):
            beside = self._writes.concurrent
            return bool(self._chart.handlers) or any(site.step in beside for site in sites)
        return len(sites.intersection(self.unchanged(variable, self._forks))) > 1

    @cached_property
    def _forks(self) -> Sequence[Site]:
        chart = self._chart
        splitting = (step for step in chart.steps if len(chart.exits(step)) > 1)
        forking = (Mode.PARALLEL, Mode.INCLUSIVE)
        return [Site(step.id, True) for step in splitting if chart.split(step) in forking]

    def _next(self, variable: str, site: Site) -> Iterator[Site]:
        chart, step = self._chart, self._chart[site.step]
        if not site.leaving:
            yield from (Site(handler.id, False) for handler in chart.handlers.get(step.id, ()))
            if self._writes.changes(step, variable):
                return
            entries = chart.entries(step.id) if isinstance(step, Scope) else ()
            yield from [Site(each.id, False) for each in entries] or [Site(step.id, True)]
            return
        arcs = chart.exits(step)
        yield from (Site(arc.target, False) for arc in arcs)
        if not arcs and step.scope:
            yield Site(step.scope, True)
        if getattr(step, "repeat", None):
            yield Site(step.id, False)
