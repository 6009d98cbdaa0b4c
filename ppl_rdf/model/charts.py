"""Flow charts: steps, the arcs between them, and the rules for where a token may go."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from functools import cached_property

from ppl_rdf._util.frozen import value
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import NOWHERE, Position
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    Scope,
    Start,
    Step,
    Task,
    TriggerKind,
    Wait,
)


@value()
class Arc:
    """A way from one step to another in the same scope.

    Arcs with a `rank` are tested in that order, and the first whose condition holds is taken.
    An `otherwise` arc is taken when no sibling's condition holds. An arc that leaves an end is
    never taken: it records where the source goes on after a failure.
    """

    source: str
    target: str
    condition: Condition | None = None
    rank: int | None = None
    otherwise: bool = False
    id: str = ""  # the source's id, unique among the procedure's arcs, if it gives one
    label: str = ""
    kind: str = ""  # the source's word, where this is not a plain flow: "link", "association"
    iri: str = ""
    position: Position = field(default=NOWHERE, compare=False)

    @property
    def is_link(self) -> bool:
        """Whether the arc joins two link events, with no line between them in the source."""
        return self.kind == "link"

    @property
    def is_association(self) -> bool:
        """Whether the arc leads from a compensation handler to the step that compensates."""
        return self.kind == "association"


@value()
class Chart:
    """All the steps of a procedure, those in scopes too, and all its arcs."""

    steps: tuple[Step, ...] = ()
    arcs: tuple[Arc, ...] = ()

    def __getitem__(self, step_id: str) -> Step:
        return self.by_id[step_id]

    @cached_property
    def by_id(self) -> Mapping[str, Step]:
        return {step.id: step for step in self.steps}

    @cached_property
    def tasks(self) -> Sequence[Task]:
        return [step for step in self.steps if isinstance(step, Task)]

    @cached_property
    def outgoing(self) -> Mapping[str, Sequence[Arc]]:
        """For each step, the arcs that leave it, ranked ones in their order."""
        arcs: dict[str, list[Arc]] = {step.id: [] for step in self.steps}
        for arc in sorted(self.arcs, key=lambda arc: (arc.otherwise, arc.rank or 0)):
            arcs[arc.source].append(arc)
        return arcs

    @cached_property
    def incoming(self) -> Mapping[str, Sequence[Arc]]:
        arcs: dict[str, list[Arc]] = {step.id: [] for step in self.steps}
        for arc in self.arcs:
            arcs[arc.target].append(arc)
        return arcs

    @cached_property
    def children(self) -> Mapping[str, Sequence[Step]]:
        """For each scope, and for "" (the top), the steps directly inside it."""
        steps: dict[str, list[Step]] = {s.id: [] for s in self.steps if isinstance(s, Scope)}
        steps[""] = []
        for step in self.steps:
            steps[step.scope].append(step)
        return steps

    @cached_property
    def handlers(self) -> Mapping[str, Sequence[Handler | Start]]:
        """For each host that has any ("" is the procedure), what can fire while it is active.

        The starts of its triggered scopes come first, because they are nearer.
        """
        found: defaultdict[str, list[Handler | Start]] = defaultdict(list)
        for step in self.steps:
            if isinstance(step, Start) and step.scope:
                scope = self.by_id[step.scope]
                if isinstance(scope, Scope) and scope.triggered:
                    found[scope.scope].append(step)
        for step in self.steps:
            if isinstance(step, Handler):
                found[step.host].append(step)
        return dict(found)

    def attached(self, step_id: str) -> list[Handler]:
        """The handlers on a step itself, without the triggered scopes inside it."""
        return [each for each in self.handlers.get(step_id, ()) if isinstance(each, Handler)]

    def entries(self, scope: str = "") -> Sequence[Step]:
        """Where a scope begins: at any one of its starts, else at all steps with no way in."""
        return self._entries[scope]

    @cached_property
    def _entries(self) -> Mapping[str, Sequence[Step]]:
        incoming = self.incoming
        return {
            scope: list(filter(self.starts_at, steps))
            or [s for s in steps if not incoming[s.id] and not _stands_by(s)]
            for scope, steps in self.children.items()
        }

    def starts_at(self, step: Step) -> bool:
        """Whether a step is a start event, or an instantiating step that stands in for one."""
        if isinstance(step, Start):
            return True
        return not (self.incoming[step.id] or step.scope) and step.instantiating

    def exits(self, step: Step) -> Sequence[Arc]:
        """The arcs that a token can take from a step."""
        return () if isinstance(step, End) else self.outgoing[step.id]

    def split(self, step: Step) -> Mode:
        """How a step divides a token among its exits (BPMN 2.0, section 13.2.1)."""
        if isinstance(step, Gateway):
            return step.mode
        tested = any(arc.condition is not None for arc in self.outgoing[step.id])
        return Mode.INCLUSIVE if tested else Mode.PARALLEL

    def enclosing(self, step: Step) -> Iterator[str]:
        """The ids of the scopes around a step, innermost first, ending with ""."""
        while step.scope:
            yield step.scope
            step = self.by_id[step.scope]
        yield ""


def _stands_by(step: Step) -> bool:
    """Whether something other than an arc starts this step."""
    match step:
        case Handler() | Task(compensates=True) | Scope(compensates=True) | Scope(triggered=True):
            return True
        case Wait(triggers=triggers):
            return any(trigger.kind is TriggerKind.LINK for trigger in triggers)
        case _:
            return False
