"""Which steps can change which variables."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.data.variables import covers, steady_variables, touches
from ppl_rdf.behaviour.game.step_kinds import (
    SYNCHRONISING,
    is_deferred,
    next_in_scope,
    synchronises,
)
from ppl_rdf.behaviour.satisfiability import leaves
from ppl_rdf.model.bindings import Alternative
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import condition_variables
from ppl_rdf.model.mentions import step_conditions, step_variables
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    Outcome,
    Scope,
    Send,
    Start,
    Step,
    Task,
    TriggerKind,
    Update,
    Wait,
)
from ppl_rdf.model.terms import Direction, term_variables


def alternatives(step: Step) -> tuple[Alternative, ...]:
    """The ways in which a step's decision can go, if they tell all that the step does."""
    if not isinstance(step, Task) or step.decision is None or step.has_listener or step.repeat:
        return ()
    written = decided(step.decision.alternatives)
    read = (
        name for row in step.decision.alternatives for name in condition_variables(row.condition)
    )
    return () if any(touches(written, name) for name in set(read)) else step.decision.alternatives


def untold_results(task: Task) -> set[str]:
    """The variables that a task's decision settles, and of which its `alternatives` say nothing."""
    if task.decision is None or task.decision.ref is None:
        return set()
    if not (rows := alternatives(task)):
        return {*task.decision.writes, *task.writes}
    written = [pair for row in rows for pair in row.writes]
    wholes = {name.rpartition(".")[0] for name, _ in written}  # a context is told by its parts
    return {name for name, term in written if term is None} - wholes


def decided(rows: Iterable[Alternative]) -> frozenset[str]:
    """The variables that a decision writes."""
    return frozenset(name for row in rows for name, _ in row.writes)


class Writes:
    """What the steps of one procedure can write, when the `fixed` variables keep their values.

    `takes_one` tells the steps whose conditions let a token take just one of their arcs.
    """

    def __init__(
        self,
        procedure: Procedure,
        fixed: Collection[str] = (),
        takes_one: Callable[[Step], bool] = lambda _: False,
    ) -> None:
        self._takes_one = takes_one
        self.procedure, self.chart = procedure, procedure.chart
        self._fixed = fixed
        self._declared: dict[str, frozenset[str]] = {}

    def keeps(self, variable: str) -> bool:
        """Whether a variable changes only where it is `declared` to, so that tokens share it."""
        return self.procedure.binds_once or any(covers(name, variable) for name in self._fixed)

    def changes(self, step: Step, variable: str) -> bool:
        """Whether a variable can differ between a token's coming to a step and its leaving."""
        if self.procedure.binds_once:
            return touches(self.declared(step), variable)
        if self.keeps(variable):
            return bool(alternatives(step)) and touches(self.declared(step), variable)
        return self.writes_anything(step) or touches(self.declared(step), variable)

    def declared(self, step: Step) -> frozenset[str]:
        """The variables that the source says a step gives a new value."""
        if step.id not in self._declared:
            outputs = (each.value for each in step.arguments if each.direction is Direction.OUT)
            names = {name for term in outputs for name in term_variables(term)}
            if self.procedure.binds_once:
                names.update(self._rebound(step))
            else:
                names.update(decided(alternatives(step)), step.writes)
            self._declared[step.id] = frozenset(names)
        return self._declared[step.id]

    def writes_anything(self, step: Step) -> bool:
        """Whether a step runs code or takes time, during which any variable can be written."""
        if step.has_listener:
            return True
        match step:
            case Gateway():
                return is_deferred(step) or synchronises(self.chart, step)
            case Task():
                listed = step.writes_listed or alternatives(step)
                return not listed or bool(step.repeat) or step.id in self.concurrent
            case Scope():
                return bool(step.repeat)
            case Start():
                return bool(step.triggers)
            case Wait():
                return not step.triggers or any(
                    t.kind is not TriggerKind.LINK for t in step.triggers
                )
            case Send() | End():
                return any(trigger.kind is TriggerKind.MESSAGE for trigger in step.triggers)
            case _:
                return True

    @cached_property
    def concurrent(self) -> frozenset[str]:
        """The ids of the steps beside which another token may run, and maybe of more."""
        chart = self.chart
        found: set[str] = set()
        for scope in chart.children:
            entries = chart.entries(scope)
            if len(entries) > 1 and not isinstance(entries[0], Start):
                found.update(step.id for step in chart.children[scope])
        for step in chart.steps:
            if isinstance(step, Handler | Start) and not step.interrupting:
                return frozenset(chart.by_id)
            forks = len(chart.exits(step)) > 1 and chart.split(step) in SYNCHRONISING
            if forks and not self._takes_one(step):
                found.update(_branches(chart, step))
            if isinstance(step, Scope) and step.repeat and step.repeat.repetition == "each-at-once":
                found.update(child.id for child in chart.children[step.id])
        return frozenset(
            reachable(found, lambda each: (s.id for s in chart.children.get(each, ())))
        )

    def _rebound(self, step: Step) -> Iterator[str]:
        """The variables that a step may bind anew, where each is otherwise bound once."""
        yield from step.fresh
        if isinstance(step, Update) and step.overwrites:
            yield from (name for each in step.arguments[:1] for name in term_variables(each.value))
        repeats = isinstance(step, Task | Scope) and step.repeat
        if repeats or isinstance(step, Handler) or (isinstance(step, Gateway) and step.tests_loop):
            yield from self._bound_within(step)
        tests = [*step_conditions(step), *(arc.condition for arc in self.chart.exits(step))]
        for test in filter(None, tests):
            # A belief seeks values for its variables, and the comparisons beside it are of those.
            parts = list(leaves(test))
            compared = {name for part in parts for name in steady_variables(part)}
            sought = (n for p in parts if not steady_variables(p) for n in condition_variables(p))
            yield from compared.intersection(sought) - self._given

    @cached_property
    def _given(self) -> frozenset[str]:
        cue = self.procedure.cue
        inputs = (
            a.value for a in (cue.arguments if cue else ()) if a.direction is not Direction.OUT
        )
        return frozenset(name for term in inputs for name in term_variables(term))

    def _bound_within(self, step: Step) -> set[str]:
        """The variables that are first bound in a loop, or in what a handler undoes."""
        chart = self.chart
        first = step.host if isinstance(step, Handler) and step.host else step.id
        later = reachable([first], partial(_following, chart))
        earlier, inside = set(self._given), set[str]()
        if self.procedure.precondition is not None:
            earlier.update(condition_variables(self.procedure.precondition))
        for each in chart.steps:
            tests = filter(None, (arc.condition for arc in chart.exits(each)))
            if each.id in later:
                inside.update(step_variables(each), *map(condition_variables, tests))
            elif isinstance(each, Task | Update):
                earlier.update(step_variables(each))
        return inside - earlier


def fewest_writes(procedure: Procedure, fixed: Collection[str]) -> Writes:
    """The `Writes` if conditions let no split take two arcs, so that values get furthest."""
    return Writes(procedure, fixed, lambda step: procedure.chart.split(step) is Mode.INCLUSIVE)


def _following(chart: Chart, step: str) -> list[str]:
    return [*next_in_scope(chart, step), *(each.id for each in chart.children.get(step, ()))]


def _branches(chart: Chart, fork: Step) -> Iterable[str]:
    """The steps that a fork's tokens reach before a join that is sure to take them all."""

    def reach(firsts: Iterable[str], stops: Collection[str]) -> set[str]:
        return set(reachable(firsts, lambda s: () if s in stops else next_in_scope(chart, s)))

    firsts = [arc.target for arc in chart.exits(fork)]
    common = set.intersection(*(reach([first], {fork.id}) for first in firsts))
    joins = {step for step in common if synchronises(chart, chart[step])}
    inside = reach(firsts, joins) - joins
    # A token that can end by itself may still be running after the join.
    last = (chart[step] for step in inside if not chart.exits(chart[step]))
    loose = any(not isinstance(step, End) or step.outcome is Outcome.SUCCESS for step in last)
    return reach(firsts, ()) if loose else inside
