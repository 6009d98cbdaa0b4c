"""Following the arcs of one scope, to make its net."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import cache
from typing import TypeVar

from ppl_rdf._util.frozen import replace
from ppl_rdf.flow.structure.junctions import (
    UNCONDITIONAL,
    Junction,
    JunctionGraph,
    Merge,
    NoStructureError,
    Path,
    PathCondition,
    Split,
    too_deep,
)
from ppl_rdf.model.blocks import Nested
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import TRUE
from ppl_rdf.model.diagnostics import Position
from ppl_rdf.model.io import MAX_NESTING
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
    Wait,
)

_StandIn = TypeVar("_StandIn", Wait, Send)
_NO_GATEWAY = Gateway()


def junction_graph(
    chart: Chart, scope: str, bodies: Mapping[str, Path], leave_early: bool
) -> JunctionGraph:
    """The net of a scope, given the bodies of the scopes inside it.

    With `leave_early`, any end may come anywhere in a block, as a failure may. A successful one
    then stands as a terminating one, which is the same as long as nothing runs beside it.
    """
    return _JunctionTracer(chart, scope, bodies, leave_early).trace()


class _JunctionTracer:
    def __init__(
        self, chart: Chart, scope: str, bodies: Mapping[str, Path], leave_early: bool
    ) -> None:
        self.chart, self.bodies, self.leave_early = chart, bodies, leave_early
        self.steps, self.incoming = chart.children[scope], chart.incoming
        self.entries = chart.entries(scope)
        self.net = JunctionGraph()
        self.merges: dict[str, Merge] = {}
        self.reached: set[str] = set()
        self.pending: list[tuple[Path, Step]] = []  # paths that go on with a step

    def trace(self) -> JunctionGraph:
        self.begin()
        while self.pending:
            path, step = self.pending.pop()
            following: Step | None = step
            while following:
                following = self.visit(path, following)
        if len(self.reached) < len(self.steps):
            missed = [step for step in self.steps if step.id not in self.reached]
            if triggered := [step for step in missed if isinstance(step, Scope) and step.triggered]:
                raise NoStructureError("no block has a scope that an event starts", triggered)
            raise NoStructureError("no arc leads from the start to these steps", missed)
        return self.net

    def begin(self) -> None:
        if len(self.entries) == 1:
            self.branch(self.net.entry, UNCONDITIONAL, self.entries[0])
        elif not self.entries:
            self.net.connect(self.net.entry, self.net.exit)
        else:
            path = Path(self.net.entry, self.net.exit)
            entries = sorted(self.entries, key=_source_order)
            starts = [step for step in entries if isinstance(step, Start)]
            triggered = all(start.triggers for start in starts)
            mode = (Mode.DEFERRED if triggered else Mode.EXCLUSIVE) if starts else Mode.PARALLEL
            split = self.split(path, Split(Gateway(mode=mode), entries[0]))
            for order, step in enumerate(entries):
                self.branch(split, PathCondition(order), step)

    def branch(self, source: Junction, test: PathCondition, step: Step) -> None:
        path = Path(source, self.net.exit, test)
        if self.arrive(path, step):
            self.pending.append((path, step))

    def finish(self, path: Path, target: Junction) -> None:
        self.net.attach(path, path.source, target)

    def split(self, path: Path, split: Split) -> Split:
        self.net.junctions[split] = None
        self.finish(path, split)
        return split

    def arrive(self, path: Path, step: Step) -> Step | None:
        """The step if the path runs on through it, or None if the path stops at its merge."""
        ways_in = len(self.incoming[step.id]) + (type(step) is Start)
        if (ways_in < 2 and step.id not in self.merges) or self.only_stops(step):
            return step
        self.finish(path, self.merge(step))
        return None

    def only_stops(self, step: Step) -> bool:
        """Whether each path to a step can have its own copy of it."""
        if not isinstance(step, End):
            return False
        if step.outcome is Outcome.SUCCESS:
            return not step.triggers
        return not self.chart.outgoing[step.id]

    def merge(self, step: Step) -> Merge:
        if step.id not in self.merges:
            if isinstance(step, Gateway) and step.simplifications:
                raise NoStructureError(step.simplifications[0].reason, [step])
            mode = step.mode if isinstance(step, Gateway) else Mode.EXCLUSIVE
            merge = Merge(Mode.EXCLUSIVE if mode is Mode.DEFERRED else mode, step)
            self.merges[step.id] = merge
            self.net.junctions[merge] = None
            self.pending.append((Path(merge, self.net.exit), step))
        return self.merges[step.id]

    def visit(self, path: Path, step: Step) -> Step | None:
        """Adds a step to a path, and gives the next step on that path, if there is one."""
        self.reached.add(step.id)
        match step:
            case Task() if step.id not in self.chart.handlers:
                path.items.append(step)
            case Task() | Scope():
                return self.perform(path, step)
            case Gateway():
                pass
            case End():
                return self.end(path, step)
            case Start():
                if step.triggers:
                    path.items.append(_stand_in(Wait, step))
            case Handler():
                raise NoStructureError("an arc leads into a handler", [step])
            case _:
                path.items.append(step)
        return self.leave(path, step)

    def perform(self, path: Path, step: Task | Scope) -> Step | None:
        activity: Task | Nested
        if isinstance(step, Task):
            activity = step
        else:
            body = self.bodies[step.id]
            if body.depth >= MAX_NESTING:
                raise too_deep(step)
            activity = Nested(step, body.block())
            path.depth = max(path.depth, body.depth + 1)
        handlers = self.chart.attached(step.id)
        if not handlers:
            path.items.append(activity)
            return self.leave(path, step)
        split = self.split(path, Split(_NO_GATEWAY, step, guard=activity))
        self.go_on(Path(split, self.net.exit), step)
        for order, handler in enumerate(sorted(handlers, key=_source_order), 1):
            compensates = any(t.kind is TriggerKind.COMPENSATION for t in handler.triggers)
            if compensates or not handler.interrupting:
                raise NoStructureError("no block has a handler that does not interrupt", [handler])
            self.reached.add(handler.id)
            self.go_on(Path(split, self.net.exit, PathCondition(order, handler=handler)), handler)
        return None

    def go_on(self, path: Path, step: Step) -> None:
        if following := self.leave(path, step):
            self.pending.append((path, following))

    def end(self, path: Path, end: End) -> Step | None:
        if end.outcome is Outcome.SUCCESS:
            if end.triggers:
                path.items.append(_stand_in(Send, end))
            if self.leave_early:
                path.items.append(replace(end, outcome=Outcome.TERMINATE, triggers=()))
                path.terminates = True
            self.finish(path, self.net.nowhere if self.leave_early else self.net.exit)
            return None
        path.items.append(end)
        if self.chart.outgoing[end.id]:  # never taken, but it shows where the block goes on
            return self.leave(path, end)
        anywhere = self.leave_early or end.outcome is Outcome.FAILURE
        self.finish(path, self.net.nowhere if anywhere else self.net.exit)
        return None

    def leave(self, path: Path, step: Step) -> Step | None:
        arcs = self.chart.outgoing[step.id]
        if not arcs:
            self.finish(path, self.net.exit)
            return None
        closer = None
        if len(arcs) == 1:
            [arc] = arcs
            closer = self.closer(step) if type(step) is Gateway else None
            if arc.condition is None and closer is None:
                return self.arrive(path, self.chart.by_id[arc.target])
        self.divide(path, step, arcs, closer)
        return None

    def closer(self, gateway: Gateway) -> Merge | None:
        """What `build_chart` put at the end of a gateway's single branch."""
        closer = self.chart.by_id.get(f"{gateway.id}-end")
        if not isinstance(closer, Gateway) or closer.source_id or closer.id in self.reached:
            return None
        merge = self.merge(closer)
        merge.awaited = True
        return merge

    def divide(self, path: Path, step: Step, arcs: Sequence[Arc], closer: Merge | None) -> None:
        gateway = (
            step if isinstance(step, Gateway) else Gateway(mode=self.implicit_mode(step, arcs))
        )
        ranked = any(arc.rank is not None for arc in arcs)
        split = self.split(path, Split(gateway, step, ranked=ranked, closer=closer))
        targets = self.chart.by_id
        if not ranked:
            arcs = sorted(arcs, key=lambda arc: (arc.otherwise, _source_order(targets[arc.target])))
        always = TRUE if gateway is not step and gateway.mode is Mode.INCLUSIVE else None
        for order, arc in enumerate(arcs):
            condition = arc.condition or (None if arc.otherwise else always)
            self.branch(split, PathCondition(order, condition, arc.otherwise), targets[arc.target])

    def implicit_mode(self, step: Step, arcs: Sequence[Arc]) -> Mode:
        """How a step that is no gateway splits. One test and a default exclude each other."""
        if any(arc.otherwise for arc in arcs):
            if any(arc.condition is None and not arc.otherwise for arc in arcs):
                raise NoStructureError("a default flow leaves beside one with no test", [step])
            if len(arcs) == 2:
                return Mode.EXCLUSIVE
        return self.chart.split(step)


def _source_order(step: Step) -> tuple[Position, int, str]:
    """An order that a graph keeps, in which `catch-9` comes before `catch-10`."""
    return step.position, len(step.id), step.id


def _stand_in(kind: type[_StandIn], event: Start | End) -> _StandIn:
    return kind(**{name: getattr(event, name) for name in _event_fields()})


@cache
def _event_fields() -> Sequence[str]:
    return [field.name for field in fields(Wait)]
