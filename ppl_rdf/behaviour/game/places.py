"""The places of one procedure, numbered so that tokens mostly move to higher numbers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ppl_rdf.behaviour.game.messages import Messaging
from ppl_rdf.behaviour.game.moves import Place, PlaceKind, State
from ppl_rdf.behaviour.game.step_kinds import is_deferred, is_triggered, synchronises
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.sources import Procedure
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

_NEVER_ARMED = (TriggerKind.FAILURE, TriggerKind.COMPENSATION)


class PlaceTable:
    """Adds a procedure's places to `places`, and finds them again by the id of their step.

    All arcs into a step lead to one place, unless it is a join. So do a scope's starts, which
    makes them alternatives. The arcs out of a deferred choice have no place: their targets take
    the token from the choice itself.
    """

    def __init__(self, procedure: Procedure, messaging: Messaging, places: list[Place]) -> None:
        self.procedure = procedure
        self.chart = procedure.chart
        self.messaging = messaging
        self._places = places
        self.before: dict[str, int] = {}
        self.heard: dict[str, int] = {}  # a wait has caught its signal
        self.active: dict[str, int] = {}
        self.due: dict[str, int] = {}  # a round must follow
        self.between: dict[str, int] = {}  # a round may follow
        self.in_round: dict[str, int] = {}
        self.armed: dict[str, int] = {}
        self.inside: dict[str, frozenset[int]] = {}  # of a scope, at any depth
        self.whole: dict[str, frozenset[int]] = {}  # of an active step: inside it, and its own
        self.deferred: set[str] = set()
        self._of_arc: dict[int, int] = {}  # by identity, since two arcs can be equal
        self._lay_out("")

    def place(self, kind: PlaceKind, step: Step | None) -> int:
        self._places.append(Place(kind, self.procedure, step))
        return len(self._places) - 1

    def after(self, arc: Arc) -> int:
        """Where a token lands that takes this arc."""
        place = self._of_arc.get(id(arc))
        return self.before[arc.target] if place is None else place

    def competes(self, arc: Arc) -> bool:
        """Whether the arc's target takes its token straight from a deferred choice."""
        if arc.source not in self.deferred or arc.target in self.deferred:
            return False
        target = self.chart[arc.target]
        if not self._keeps_arcs_apart(target):
            return True
        if not isinstance(target, Gateway) or target.mode is Mode.INCLUSIVE:
            return False
        return sum(other.target == arc.target for other in self.chart.outgoing[arc.source]) == 1

    def opening(self, scope: str) -> State:
        """The tokens with which a scope begins, apart from those that arm its handlers."""
        entries = self.chart.entries(scope)
        return tuple({self.before[step.id] for step in entries if not self.summoned(step)})

    def summoned(self, step: Step) -> bool:
        """Whether this is a start of the procedure that only a message in the game can fire."""
        waits = step.id in self.messaging.receivers and step.id not in self.messaging.served
        return waits and isinstance(step, Start) and not step.scope

    def arms(
        self, host: str, kind: type[Step] | tuple[type[Step], ...] = (Handler, Start)
    ) -> State:
        """The places that arm a host's handlers: those beside it, its triggered scopes, or both."""
        handlers = self.chart.handlers.get(host, ())
        return tuple(
            self.armed[h.id] for h in handlers if isinstance(h, kind) and h.id in self.armed
        )

    def upstream(self, join: Step) -> Mapping[int, frozenset[int]]:
        """For each place, the inputs of a join that it leads to without passing the join."""
        reaches: defaultdict[int, set[int]] = defaultdict(set)
        for last in self.chart.incoming[join.id]:
            for place in self._leading_to(last):
                reaches[place].add(self.after(last))
        return {place: frozenset(inputs) for place, inputs in reaches.items()}

    def _leading_to(self, last: Arc) -> Iterator[int]:
        seen = {last.target}
        pending = [last.source]
        while pending:
            step = self.chart[pending.pop()]
            if step.id in seen or isinstance(step, End):
                continue
            seen.add(step.id)
            for table in (self.before, self.heard, self.active):
                if step.id in table:
                    yield table[step.id]
            for arc in self.chart.incoming[step.id]:
                if id(arc) in self._of_arc:
                    yield self._of_arc[id(arc)]
                pending.append(arc.source)
            if isinstance(step, Handler) and step.host:
                pending.append(step.host)

    def _keeps_arcs_apart(self, step: Step) -> bool:
        """Whether each arc into the step has a place of its own.

        That is so for an end, since BPMN lets it take any number of tokens (section 10.4.3).
        """
        several = len(self.chart.incoming[step.id]) > 1
        return several and (isinstance(step, End) or synchronises(self.chart, step))

    def _lay_out(self, scope: str) -> None:
        first = len(self._places)
        shared_start = None
        triggered = is_triggered(self.chart, scope)
        for step in self._in_order(scope):
            if isinstance(step, Start) and not triggered and not self.summoned(step):
                if shared_start is None:
                    shared_start = self.place(PlaceKind.BEFORE, step)
                self.before[step.id] = shared_start
            else:
                self._lay_out_step(step)
        self._arm(scope, Start if scope else (Handler, Start))
        self.inside[scope] = frozenset(range(first, len(self._places)))

    def _lay_out_step(self, step: Step) -> None:
        if self._keeps_arcs_apart(step):
            for arc in self.chart.incoming[step.id]:
                self._of_arc[id(arc)] = self.place(PlaceKind.BEFORE, step)
            return
        self.before[step.id] = self.place(PlaceKind.BEFORE, step)
        if is_deferred(step) and self.chart.outgoing[step.id]:
            self.deferred.add(step.id)
        elif isinstance(step, Task | Scope):
            self._lay_out_activity(step)
        elif isinstance(step, Wait) and self.messaging.hears(step):
            self.heard[step.id] = self.place(PlaceKind.BEFORE, step)

    def _lay_out_activity(self, step: Task | Scope) -> None:
        first = len(self._places)
        if step.repeat:
            self.due[step.id] = self.place(PlaceKind.ROUND, step)
            self.between[step.id] = self.place(PlaceKind.ROUND, step)
        if isinstance(step, Scope):
            self._lay_out(step.id)
            if step.repeat:
                self.in_round[step.id] = self.place(PlaceKind.ROUND, step)
        self.active[step.id] = self.place(PlaceKind.ACTIVE, step)
        if step.id in self.chart.handlers:
            self._arm(step.id, Handler)
            self.whole[step.id] = frozenset(range(first, len(self._places)))

    def _arm(self, host: str, kind: type[Step] | tuple[type[Step], ...]) -> None:
        for handler in self.chart.handlers.get(host, ()):
            kinds = [trigger.kind for trigger in handler.triggers]
            if isinstance(handler, kind) and not (kinds and all(k in _NEVER_ARMED for k in kinds)):
                self.armed[handler.id] = self.place(PlaceKind.ARMED, handler)

    def _in_order(self, scope: str) -> Sequence[Step]:
        """The steps of a scope in reverse postorder: each before those that it leads to."""
        chart = self.chart
        finished: list[Step] = []
        seen: set[str] = set()
        pending = [(step, False) for step in (*chart.children[scope], *chart.entries(scope))]
        while pending:
            step, expanded = pending.pop()
            if expanded:
                finished.append(step)
            elif step.id not in seen:
                seen.add(step.id)
                pending.append((step, True))
                for arc in chart.outgoing[step.id]:
                    pending.append((chart.by_id[arc.target], False))
                for handler in chart.handlers.get(step.id, ()):
                    if handler.scope == scope:
                        pending.append((handler, False))
        return finished[::-1]
