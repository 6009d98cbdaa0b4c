"""Rewriting a chart so that it behaves the same with only what BPMN has.

BPMN has no updates, no failure patterns, no order among tests and no arcs out of an end.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import partial
from itertools import dropwhile
from typing import TypeVar

from ppl_rdf._util.digraph import components
from ppl_rdf._util.frozen import replace
from ppl_rdf.drawing.captions import step_caption, step_detail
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
    for rewrite in (_drop_unreachable, _spell_out_updates, _merge_catches, _order_tests):
        draft = _ChartDraft(chart)
        rewrite(chart, draft)
        chart = draft.chart() if draft.changed else chart
    return chart


class _ChartDraft:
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


def _drop_unreachable(chart: Chart, draft: _ChartDraft) -> None:
    """Removes what follows only an end, or a handler that an earlier one always beats.

    In BPMN an activity with no way in would start by itself.
    """
    cut = [arc.target for arc in chart.arcs if isinstance(chart[arc.source], End) and not arc.id]
    beaten = {
        handler.id
        for catches in map(_catches, chart.handlers.values())
        for handler, _ in list(dropwhile(lambda catch: catch[1] is not None, catches))[1:]
        if not handler.source_id
    }
    if not (cut or beaten):
        return
    doubtful = components([*cut, *beaten], partial(_successors, chart))
    live = set(chart.by_id).difference(*doubtful)
    pending = list(live)
    while pending:
        for step in _successors(chart, pending.pop()):
            if step not in live and step not in beaten and not _starves(chart, step, live):
                live.add(step)
                pending.append(step)
    for each in chart.steps:
        if each.id not in live:
            draft.remove(each)
            continue
        exits = [
            arc if arc.target in live else replace(arc, target=draft.add(End(), each, "done").id)
            for arc in chart.exits(each)
        ]
        draft.put(each, exits)


def _starves(chart: Chart, step: str, live: Container[str]) -> bool:
    """Whether a step is a parallel join that one of its branches does not reach."""
    join, sources = chart[step], (chart[arc.source] for arc in chart.incoming[step])
    waits = isinstance(join, Gateway) and join.mode is Mode.PARALLEL
    return waits and any(source.id not in live or isinstance(source, End) for source in sources)


def _successors(chart: Chart, step: str) -> list[str]:
    inside = [child for child in chart.children.get(step, ()) if not chart.incoming[child.id]]
    return [
        *(arc.target for arc in chart.exits(chart[step])),
        *(handler.id for handler in chart.attached(step)),
        *(child.id for child in inside if not isinstance(child, Handler)),
    ]


def _spell_out_updates(chart: Chart, draft: _ChartDraft) -> None:
    """What can fail gets a gateway with a way to an error end. What cannot is a milestone."""
    for step in chart.steps:
        if not isinstance(step, Update | OpaqueStep):
            continue
        exits, words = chart.outgoing[step.id], f"{step_caption(step)} {step_detail(step)}".strip()
        stand_in: Step = Task(
            kind="scriptTask",
            event_type=shared_by_label(words),
            annotations=(Annotation("script", words),),
        )
        match step:
            case Update(operation=Operation.CONTEXT, condition=test):
                stand_in = Gateway()
                passed = draft.guarded(step, exits, test or OpaqueCondition(words))
                exits = [passed, draft.or_fail(step)]
            case Update(operation=Operation.SET):
                matches = Atom("=", tuple(argument.value for argument in step.arguments))
                passed = replace(draft.guarded(step, exits, matches), label="matches")
                exits = [
                    Arc("", draft.add(Gateway(), step, "test", [passed, draft.or_fail(step)]).id)
                ]
            case Update():
                stand_in = Send(label=words)
        stand_in = replace(stand_in, id=step.id, scope=step.scope, lane=step.lane)
        draft.put(
            replace(stand_in, label=step.label or stand_in.label, comment=step.comment), exits
        )


def _catches(handlers: Sequence[Step]) -> list[tuple[Handler, Condition | None]]:
    """The handlers of failures with no name, each with the test that its pattern makes."""
    found: list[tuple[Handler, Condition | None]] = []
    for handler in handlers:
        match handler:
            case Handler(triggers=(Trigger(TriggerKind.FAILURE, "", _, None | Variable()),)):
                found.append((handler, None))
            case Handler(triggers=(Trigger(TriggerKind.FAILURE, "", _, pattern),)) if pattern:
                found.append((handler, Atom("=", (Variable("failure"), pattern))))
    return found


def _merge_catches(chart: Chart, draft: _ChartDraft) -> None:
    """Catches every failure of a host once, and tests the handlers' patterns in turn."""
    for host, handlers in chart.handlers.items():
        catches = _catches(handlers)
        if all(test is None for _, test in catches):
            continue
        first = catches[0][0]
        ways = [
            replace(
                draft.guarded(handler, chart.outgoing[handler.id], test),
                rank=rank,
                otherwise=test is None,
            )
            for rank, (handler, test) in enumerate(catches)
        ]
        if not ways[-1].otherwise:
            ways.append(draft.or_fail(first))
        for handler, _ in catches[1:]:
            draft.remove(handler)
        caught = Arc("", draft.add(Gateway(), chart[host], "caught", ways).id)
        draft.put(replace(first, triggers=(Trigger(TriggerKind.FAILURE),)), [caught])


def _order_tests(chart: Chart, draft: _ChartDraft) -> None:
    """Tests in order become a gateway each, whose default flow leads to the next test."""
    for step in chart.steps:
        arcs = chart.outgoing[step.id]
        if not isinstance(step, Gateway) or all(a.rank is None for a in arcs):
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


def _order_waits(waits: Sequence[Step], draft: _ChartDraft) -> None:
    """Of conditions that come to hold together the first wins, so each excludes those before."""
    excluded: list[Condition] = []
    for wait in waits:
        match wait:
            case Wait(triggers=(Trigger(condition=test) as trigger,)) if test is not None:
                if excluded:
                    narrowed = replace(trigger, condition=And((test, *excluded)))
                    draft.put(replace(wait, label=step_caption(wait), triggers=(narrowed,)))
                excluded.append(Not(test))
