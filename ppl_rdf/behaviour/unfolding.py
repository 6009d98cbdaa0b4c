"""A procedure as a log sees it: one chart, with what it calls unfolded into scopes.

A log may record a call as one event, as the events of its callee, or as both. It records a task
with handlers at any time while they can fire. So each of these tasks becomes a scope that holds
the task itself, and beside it each callee.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from ppl_rdf.behaviour.game.step_kinds import CALLEE, event_starts
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import (
    CueKind,
    End,
    Gateway,
    Handler,
    Scope,
    Send,
    Start,
    Step,
    Task,
    TriggerKind,
)

MAX_DEPTH = 24
MAX_STEPS = 3_000
_WITHIN = "\0"  # joins the id of a call to those of the steps in it


class OriginKind(Enum):
    """What a step of an unfolded chart stands for."""

    STEP = auto()  # it stands for the source's step
    CALLEE = auto()  # it holds the source's procedure
    EVENT = auto()  # it is where a log records the source's step, which is a scope here


class StepOrigin(NamedTuple):
    """What a step of the unfolded chart stands for.

    `owner` is the step here that stands for its procedure ("" at the top); for a callee or an
    event, that for its task.
    """

    part: OriginKind
    procedure: Procedure
    step: Step | None
    owner: str


class Unfolded(NamedTuple):
    """A procedure with its calls inside it, and where each of its steps came from."""

    procedure: Procedure
    origins: Mapping[str, StepOrigin]  # gateways that only hold alternatives together have none
    cut: frozenset[str]  # the tasks whose callees are past the limits

    def arcs_of(self, procedure: Procedure, arcs: Iterable[Arc]) -> set[tuple[str, str]]:
        """The ends, in a procedure of the source, of those of the arcs that stand for its own."""
        origins = ((self.origins.get(arc.source), arc) for arc in arcs)
        return {
            (source_id(arc.source), source_id(arc.target))
            for origin, arc in origins
            if origin and origin.part is OriginKind.STEP and origin.procedure.ref == procedure.ref
        }


def source_id(step: str) -> str:
    """The id that a step of an unfolded chart has in its own procedure."""
    return step.rpartition(_WITHIN)[2]


def unfold(catalog: Catalog, root: Procedure, recursion: int) -> Unfolded:
    """No procedure is unfolded inside more than `recursion` copies of itself."""
    steps: list[Step] = []
    arcs: list[Arc] = []
    origins: dict[str, StepOrigin] = {}
    cut = set()
    pending = deque([(root, "", [root.ref])])
    room = MAX_STEPS
    while pending:
        procedure, owner, callers = pending.popleft()
        chart, prefix = procedure.chart, f"{owner}{_WITHIN}" if owner else ""
        arcs += [replace(a, source=prefix + a.source, target=prefix + a.target) for a in chart.arcs]
        passed_by = [s for s in event_starts(chart) if owner and isinstance(s, Start)]
        for step in chart.steps:
            moved = _moved(step, prefix, owner)
            if step in passed_by:  # as a step with no way in, which never gets a token
                moved = Send(id=moved.id, scope=moved.scope)
            origins[moved.id] = StepOrigin(OriginKind.STEP, procedure, step, owner)
            callees = catalog.callees(step) if isinstance(step, Task) else ()
            if not isinstance(moved, Task) or not (callees or step.id in chart.handlers):
                steps.append(moved)
                continue
            size = sum(len(callee.chart.steps) + 4 for callee in callees)
            deep = len(callers) > MAX_DEPTH or any(
                callers.count(c.ref) > recursion for c in callees
            )
            if callees and (deep or size > room):
                cut.add(f"{moved.id}{_WITHIN}itself")
                callees, size = (), 0
            room -= size
            parts = _opened(_throwing(moved, chart.handlers.get(step.id, ())), len(callees))
            steps += parts.steps
            arcs += parts.arcs
            for name in ("itself", "over"):
                origins[f"{moved.id}{_WITHIN}{name}"] = StepOrigin(
                    OriginKind.EVENT, procedure, step, moved.id
                )
            for index, callee in enumerate(callees):
                origins[f"{moved.id}{_WITHIN}{index}"] = StepOrigin(
                    OriginKind.CALLEE, callee, None, moved.id
                )
                pending.append((callee, f"{moved.id}{_WITHIN}{index}", [*callers, callee.ref]))
    return Unfolded(replace(root, chart=Chart(tuple(steps), tuple(arcs))), origins, frozenset(cut))


def _moved(step: Step, prefix: str, owner: str) -> Step:
    if not prefix:
        return step
    if isinstance(step, Handler):
        step = replace(step, host=prefix + step.host if step.host else owner)
    return replace(step, id=prefix + step.id, scope=prefix + step.scope if step.scope else owner)


def _throwing(task: Task, handlers: Sequence[Handler | Start]) -> Task:
    """The game lets only a call escalate out of a scope, so a task that may do so becomes one."""
    kinds = {trigger.kind for handler in handlers for trigger in handler.triggers}
    if kinds.isdisjoint((TriggerKind.ESCALATION, TriggerKind.CANCEL)):
        return task
    return replace(task, called_element=task.id)


def _opened(task: Task, callees: int) -> Chart:
    """The scope that stands for a task, and what is directly inside it."""
    host, inner = task.id, f"{task.id}{_WITHIN}"
    steps: list[Step] = [
        Scope(
            id=host,
            scope=task.scope,
            repeat=task.repeat,
            compensates=task.compensates,
            annotations=task.annotations,
        ),
        Gateway(id=f"{inner}how", scope=host),
        replace(
            task, id=f"{inner}itself", scope=host, repeat=None, compensates=False, annotations=()
        ),
    ]
    ways: list[tuple[str, str]] = [("how", "itself")]
    for index in map(str, range(callees)):
        steps.append(Scope(id=inner + index, scope=host, kind=CALLEE))
        ways += [("how", index), (index, "over")]
    if callees:
        # Any variable may come back, as a listener may write any.
        steps.append(Send(id=f"{inner}over", scope=host, has_listener=True))
    if task.goal is CueKind.ACHIEVE:
        steps.append(End(id=f"{inner}needless", scope=host))
        ways.append(("how", "needless"))
    return Chart(tuple(steps), tuple(Arc(inner + one, inner + other) for one, other in ways))
