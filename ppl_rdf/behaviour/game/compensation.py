"""What a throw or a cancellation compensates, and in what order (BPMN 2.0.2, 13.5.5)."""

from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, partial
from itertools import takewhile

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.step_kinds import (
    CALLEE,
    SYNCHRONISING,
    compensates,
    is_triggered,
    next_in_scope,
)
from ppl_rdf.behaviour.game.triggers import thrown, undoes
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.sources import Procedure, ProcessEngine
from ppl_rdf.model.steps import End, Handler, Outcome, Scope, Start, Step, Task, TriggerKind


class Compensation:
    """What compensation does in one procedure."""

    def __init__(self, procedure: Procedure) -> None:
        self.chart = procedure.chart
        self._ordered = procedure.engine is ProcessEngine.NONE  # engines run handlers side by side
        self._ahead: dict[str, AbstractSet[str]] = {}

    @cached_property
    def handlers(self) -> Mapping[str, Handler | Start]:
        """For each activity that can be compensated, by its id, the handler that does it."""
        hosts = self.chart.handlers.items()
        return {host: each for host, handlers in hosts for each in handlers if undoes(each)}

    @cached_property
    def targets(self) -> Mapping[str, Sequence[Step]]:
        """For each event that has any, by its id, the activities that it compensates."""
        if not (self.chart.handlers and self.handlers):
            return {}
        events = filter(thrown, self.chart.steps)
        return {step.id: found for step in events if (found := list(self._targets(step)))}

    def _targets(self, event: Step) -> Iterator[Step]:
        chart = self.chart
        for trigger in thrown(event):
            if trigger.kind is TriggerKind.COMPENSATION and trigger.name:
                named = (step for step in chart.steps if trigger.name in (step.id, step.source_id))
                steps = [step for step in named if step.scope in chart.enclosing(event)]
            elif trigger.kind in (TriggerKind.COMPENSATION, TriggerKind.CANCEL):
                steps = list(chart.children[event.scope])
                if is_triggered(chart, event.scope):
                    steps += chart.children[chart[event.scope].scope]
            else:
                continue
            around = set(chart.enclosing(event))
            for step in steps:  # a scope with no handler of its own stands for what it holds
                if step.id in around or not isinstance(step, Task | Scope) or compensates(step):
                    continue
                if step.id in self.handlers:
                    yield step
                elif isinstance(step, Scope) and not (step.triggered or step.kind == CALLEE):
                    steps += chart.children[step.id]

    def work(self, activity: Step) -> set[str]:
        """The ids of the steps that compensate an activity, without those inside them."""
        handler = self.handlers[activity.id]
        return (
            {handler.scope} if isinstance(handler, Start) else {handler.id, *self._after(handler)}
        )

    @cached_property
    def entered_again(self) -> AbstractSet[str]:
        """The scopes in which compensation can run after they have finished."""
        chart = self.chart
        return {
            scope
            for event, targets in self.targets.items()
            for activity in targets
            for scope in {*chart.enclosing(self.handlers[activity.id])}.difference(
                chart.enclosing(chart[event]), self.work(activity)
            )
        }

    def scopes_around_work(self, step: Step) -> list[str]:
        """The scopes around the compensation that a step is part of, if any, innermost first."""
        chain = [step.id, *self.chart.enclosing(step)] if self.targets else []
        return next((chain[n:] for n, each in enumerate(chain, 1) if each in self._all_work), [])

    @cached_property
    def _all_work(self) -> AbstractSet[str]:
        return {s for targets in self.targets.values() for each in targets for s in self.work(each)}

    def goes_first(self, activity: Step, other: Step) -> bool:
        """Whether an activity is compensated before another, since it can only come after it."""
        one, two = _side_by_side(self.chart, activity, other)
        return self._ordered and one.id in self._after(two) and two.id not in self._after(one)

    def open_scopes(self, event: Step, activity: Step) -> list[str]:
        """The scopes around an activity that may not have finished when an event throws.

        What an active or cancelled scope has done is not compensated from outside it. An activity
        that repeats is such a scope for its own rounds.
        """
        chart = self.chart
        one, two = _side_by_side(chart, event, activity)
        in_line = one.id in self._after(two) or two.id in self._after(one)
        around = takewhile(lambda scope: scope != two.scope, chart.enclosing(activity))
        repeats = isinstance(activity, Task | Scope) and activity.repeat
        return [
            scope
            for scope in (*([activity.id] if repeats else []), *around)
            if (scope == two.id and not in_line) or self._is_left_early(chart[scope])
        ]

    def is_overtaken(self, event: Step) -> bool:
        """Whether an activity can finish while an event compensates one that comes before it."""
        if any(trigger.kind is TriggerKind.CANCEL for trigger in thrown(event)):
            return False
        targets = self.targets[event.id]
        later = (each for each in targets if any(self.goes_first(each, one) for one in targets))
        return any(self._are_beside(*_side_by_side(self.chart, event, each)) for each in later)

    def _are_beside(self, one: Step, other: Step) -> bool:
        """Whether two steps of a scope are on different threads, rather than in line."""
        chart = self.chart
        if one.id in self._after(other):
            return False
        if is_triggered(chart, one.id):
            starts = (step for step in chart.children[one.id] if isinstance(step, Start))
            return not all(start.interrupting for start in starts)
        return any(
            {one.id, other.id} <= {step.id, *self._after(step)}
            for step in chart.children[one.scope]
            if (len(chart.exits(step)) > 1 and chart.split(step) in SYNCHRONISING)
            or not all(each.interrupting or undoes(each) for each in chart.attached(step.id))
        )

    def _is_left_early(self, step: Step) -> bool:
        """Whether a handler or an end beside a step can lead on while it is unfinished."""
        return not all(map(undoes, self.chart.attached(step.id))) or any(
            each.outcome is not Outcome.SUCCESS
            if isinstance(each, End)
            else is_triggered(self.chart, each.id)
            for each in self.chart.children[step.scope]
        )

    def _after(self, step: Step) -> AbstractSet[str]:
        if step.id not in self._ahead:
            onward = partial(next_in_scope, self.chart)
            self._ahead[step.id] = reachable(onward(step.id), onward)
        return self._ahead[step.id]


def _side_by_side(chart: Chart, one: Step, other: Step) -> tuple[Step, Step]:
    """Two steps, or the scopes around them, in the innermost scope that holds both."""
    shared = set(chart.enclosing(one)).intersection(chart.enclosing(other))
    while one.scope not in shared:
        one = chart[one.scope]
    while other.scope not in shared:
        other = chart[other.scope]
    return one, other
