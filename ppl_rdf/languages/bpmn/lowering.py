"""Rewriting a chart so that it behaves the same with only what BPMN has.

BPMN has no updates, no failure patterns, no order among tests and no arcs out of an end.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from ppl_rdf.drawing.captions import step_caption, step_detail
from ppl_rdf.languages.bpmn.vocabulary import GATEWAYS
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import And, Atom, Condition, Not, OpaqueCondition, truth
from ppl_rdf.model.names import shared_by_label, unused
from ppl_rdf.model.steps import (
    Annotation,
    End,
    Gateway,
    Handler,
    Mode,
    OpaqueStep,
    Operation,
    Outcome,
    Send,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Update,
    Wait,
)
from ppl_rdf.model.terms import Variable

_S = TypeVar("_S", bound=Step)


def lower(chart: Chart) -> Chart:
    """A chart of BPMN's own constructs. One that was read from BPMN comes back as it is."""
    for rewrite in (_end_at_ends, _spell_out_updates, _merge_catches, _order_tests):
        draft = _Draft(chart)
        rewrite(chart, draft)
        chart = draft.chart() if draft.changed else chart
    return chart


class _Draft:
    """A chart that is being edited."""

    def __init__(self, chart: Chart) -> None:
        self.steps = dict(chart.by_id)
        self.exits = defaultdict(list, {step: [*arcs] for step, arcs in chart.outgoing.items()})
        self.changed = False

    def chart(self) -> Chart:
        arcs = (arc for step in self.steps for arc in self.exits[step])
        return Chart(tuple(self.steps.values()), tuple(arcs))

    def put(self, step: _S, exits: Iterable[Arc] | None = None) -> _S:
        self.changed = True
        self.steps[step.id] = step
        if exits is not None:
            self.exits[step.id] = [replace(arc, source=step.id) for arc in exits]
        return step

    def add(self, step: _S, beside: Step, suffix: str, exits: Iterable[Arc] = ()) -> _S:
        step_id = unused(f"{beside.id}-{suffix}", self.steps)
        return self.put(replace(step, id=step_id, scope=beside.scope, lane=beside.lane), exits)

    def remove(self, step: Step) -> None:
        self.changed = True
        del self.steps[step.id]

    def guarded(self, step: Step, exits: Sequence[Arc], test: Condition | None) -> Arc:
        """An arc that, if the test holds, does what all of `exits` did."""
        if len(exits) == 1 and exits[0].condition is None:
            return replace(exits[0], condition=test, rank=None, otherwise=False)
        return Arc("", self.add(Send() if exits else End(), step, "passed", exits).id, test)

    def or_fail(self, step: Step) -> Arc:
        return Arc("", self.add(End(outcome=Outcome.FAILURE), step, "failed").id, otherwise=True)


def _end_at_ends(chart: Chart, draft: _Draft) -> None:
    """Removes what follows only an end: in BPMN an activity with no way in starts by itself."""
    cut = [arc for arc in chart.arcs if isinstance(chart[arc.source], End) and not arc.id]
    doubtful = _reached(chart, [arc.target for arc in cut])
    live = {step.id for step in chart.steps} - doubtful
    pending = list(live) if cut else []
    while pending:
        for successor in _successors(chart, pending.pop()):
            step, arcs = chart[successor], chart.incoming[successor]
            waits = isinstance(step, Gateway) and step.mode is Mode.PARALLEL
            if successor not in live and not (
                waits
                and any(a.source not in live or isinstance(chart[a.source], End) for a in arcs)
            ):
                live.add(successor)
                pending.append(successor)
    for step in chart.steps if cut else ():
        if step.id not in live:
            draft.remove(step)
            continue
        exits = [
            arc if arc.target in live else replace(arc, target=draft.add(End(), step, "done").id)
            for arc in chart.exits(step)
        ]
        draft.put(step, exits)


def _successors(chart: Chart, step: str) -> list[str]:
    inside = [child for child in chart.children.get(step, ()) if not chart.incoming[child.id]]
    return [
        *(arc.target for arc in chart.exits(chart[step])),
        *(handler.id for handler in chart.handlers.get(step, ()) if isinstance(handler, Handler)),
        *(child.id for child in inside if not isinstance(child, Handler)),
    ]


def _reached(chart: Chart, pending: list[str]) -> set[str]:
    reached = set()
    while pending:
        if (step := pending.pop()) not in reached:
            reached.add(step)
            pending += _successors(chart, step)
    return reached


def _spell_out_updates(chart: Chart, draft: _Draft) -> None:
    """A test becomes a gateway with a way to an error end, and any other update a script."""
    for step in chart.steps:
        if not isinstance(step, Update | OpaqueStep):
            continue
        exits, words = chart.outgoing[step.id], f"{step_caption(step)} {step_detail(step)}".strip()
        operation = step.operation if isinstance(step, Update) else None
        if isinstance(step, Update) and operation is Operation.CONTEXT:
            passed = draft.guarded(step, exits, step.condition or OpaqueCondition(words))
            gateway = Gateway(id=step.id, label=step.label, scope=step.scope, lane=step.lane)
            draft.put(replace(gateway, comment=step.comment), [passed, draft.or_fail(step)])
            continue
        if operation is Operation.SET:
            matches = Atom("=", tuple(argument.value for argument in step.arguments))
            ways = [
                replace(draft.guarded(step, exits, matches), label="matches"),
                draft.or_fail(step),
            ]
            exits = [Arc("", draft.add(Gateway(), step, "test", ways).id)]
        script = Task(
            id=step.id,
            label=step.label,
            kind="scriptTask",
            event_type=shared_by_label(words),
            scope=step.scope,
            lane=step.lane,
            performers=step.performers,
            comment=step.comment,
            annotations=(Annotation("script", words),),
        )
        draft.put(script, exits)


def _merge_catches(chart: Chart, draft: _Draft) -> None:
    """Catches every failure of a host once, and tests the handlers' patterns in turn."""
    for host, handlers in chart.handlers.items():
        catches = [
            (handler, trigger.pattern)
            for handler in handlers
            for trigger in handler.triggers[:1]
            if isinstance(handler, Handler)
            and trigger.kind is TriggerKind.FAILURE
            and not trigger.name
        ]
        if all(pattern is None for _, pattern in catches):
            continue
        first, ways = catches[0][0], []
        for rank, (handler, pattern) in enumerate(catches):
            certain = pattern is None or isinstance(pattern, Variable)
            test = None if pattern is None or certain else Atom("=", (Variable("failure"), pattern))
            way = draft.guarded(handler, chart.outgoing[handler.id], test)
            ways.append(replace(way, rank=rank, otherwise=certain and rank > 0))
            if certain:
                break
        else:
            ways.append(draft.or_fail(first))
        if len(ways) > 1:
            ways = [Arc("", draft.add(Gateway(), chart[host], "caught", ways).id)]
        for handler, _ in catches[1:]:
            draft.remove(handler)
        draft.put(replace(first, triggers=(Trigger(TriggerKind.FAILURE),)), ways)
        _remove_orphans(chart, draft, [handler for handler, _ in catches[rank + 1 :]])


def _remove_orphans(chart: Chart, draft: _Draft, handlers: Sequence[Step]) -> None:
    """Removes the bodies of handlers that come after one which catches everything."""
    if handlers:
        orphans = _reached(chart, [handler.id for handler in handlers])
        entries = [a.target for a in chart.arcs if a.source not in orphans and a.target in orphans]
        for orphan in (orphans - _reached(chart, entries)) & draft.steps.keys():
            draft.remove(chart[orphan])


def _order_tests(chart: Chart, draft: _Draft) -> None:
    """Tests in order become a gateway each, whose default flow leads to the next test."""
    for step in chart.steps:
        arcs = chart.outgoing[step.id]
        if (
            not isinstance(step, Gateway)
            or step.kind in GATEWAYS
            or all(a.rank is None for a in arcs)
        ):
            continue
        if step.mode is Mode.DEFERRED:
            _order_waits([chart[arc.target] for arc in arcs], draft)
        elif step.mode is Mode.EXCLUSIVE and any(arc.condition is not None for arc in arcs):
            *earlier, last = arcs
            if earlier and last.condition is not None and truth(last.condition):
                last = replace(last, condition=None, otherwise=True)
            exits = [earlier.pop(), last] if earlier and last.otherwise else [last]
            for index, arc in reversed(list(enumerate(earlier))):
                later = draft.add(Gateway(), step, f"test-{index + 2}", exits)
                exits = [arc, Arc("", later.id, otherwise=True)]
            draft.put(step, exits)


def _order_waits(waits: Sequence[Step], draft: _Draft) -> None:
    """Of conditions that come to hold together the first wins, so each excludes those before."""
    excluded: list[Condition] = []
    for wait in waits:
        match wait:
            case Wait(triggers=(Trigger(condition=test) as trigger,)) if test is not None:
                if excluded:
                    narrowed = replace(trigger, condition=And((test, *excluded)))
                    draft.put(replace(wait, label=step_caption(wait), triggers=(narrowed,)))
                excluded.append(Not(test))
