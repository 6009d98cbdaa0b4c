"""The places of one procedure, numbered so that tokens mostly move to higher numbers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, partial

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.compensation import Compensation
from ppl_rdf.behaviour.game.messages import Messaging
from ppl_rdf.behaviour.game.moves import Environment, Place, PlaceKind, State, Use
from ppl_rdf.behaviour.game.repeats import Rounds, firings, rounds
from ppl_rdf.behaviour.game.splits import too_wide
from ppl_rdf.behaviour.game.step_kinds import (
    event_starts,
    is_deferred,
    is_triggered,
    next_in_scope,
    synchronises,
)
from ppl_rdf.behaviour.game.threads import (
    MAX_CONVERSING,
    MAX_PLACES,
    Threads,
    own_steps,
    with_insides,
)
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

_BEFORE = PlaceKind.BEFORE
_UNOWNED = (PlaceKind.DONE, PlaceKind.QUEUE)
_NEVER_ARMED = (TriggerKind.FAILURE, TriggerKind.COMPENSATION)
_FROM_OUTSIDE = (TriggerKind.TIMER, TriggerKind.MESSAGE, TriggerKind.CONDITION)


class PlaceTable:
    """Adds a procedure's places to `places`, and finds them again by the id of their step.

    All arcs into a step lead to one place, unless it is a join. So do a scope's starts, which
    makes them alternatives. The arcs out of a deferred choice have no place: their targets take
    the token from the choice itself.
    """

    def __init__(
        self,
        procedure: Procedure,
        messaging: Messaging,
        places: list[Place],
        environment: Environment,
    ) -> None:
        self.environment = environment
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
        self.rounds: dict[str, Rounds] = {}
        self.counts: dict[str, Sequence[int]] = {}  # so many rounds have begun, from none
        self.over: dict[str, int] = {}  # a round has cancelled the others
        self.armed: dict[str, int] = {}
        self.rearmed: dict[str, Sequence[int]] = {}  # it has fired so many times, from once
        self.lingering: set[str] = set()  # handlers that stay armed until their scope ends
        self.undecided: dict[int, int] = {}  # a wide split may yet take the arc with this identity
        self.all_threads: list[Threads] = []  # with their likes in the copies of outer ones
        self.compensation = Compensation(procedure)
        self.undoing: dict[str, int] = {}  # the event's compensation is under way
        self.threads: list[Threads] = []  # inner ones first
        self.inside: dict[str, frozenset[int]] = {}  # of a scope, at any depth
        self.whole: dict[str, frozenset[int]] = {}  # of an active step: inside it, and its own
        self.deferred: set[str] = set()
        self._of_arc: dict[int, int] = {}  # by identity, since two arcs can be equal
        self._passed_by = event_starts(self.chart) if environment.entry.plain_start else []
        self._owned: defaultdict[str, list[int]] = defaultdict(list)
        starts = self.chart.entries() if messaging.receivers else ()
        self.summons = {step.id: takers for step in starts if (takers := self._takers(step))}
        """For each start that only a message in the game can fire, the steps that take those."""
        self._lay_out("")
        self.first_copy = len(places)
        self._copy_threads()

    @cached_property
    def own_steps(self) -> Mapping[str, set[str]]:
        """For each boundary event that does not interrupt, the steps that only it leads to."""
        handlers = (step for step in self.chart.steps if isinstance(step, Handler))
        return {each.id: own_steps(self.chart, each) for each in handlers if not each.interrupting}

    def place(self, kind: PlaceKind, step: Step | None, owner: str = "") -> int:
        """A new place. It is in the same thread as its `owner`, which is mostly its step."""
        number = len(self._places)
        if kind not in _UNOWNED:
            self._owned[owner or (step.id if step else "")].append(number)
        self._places.append(Place(kind, self.procedure, step))
        return number

    def step_at(self, place: int) -> str:
        """The id of the step that a place belongs to."""
        step = self._places[place].step
        return step.id if step else ""

    def of_steps(self, steps: set[str]) -> list[int]:
        """The places of some steps and of all that they hold, but for those of further threads."""
        owned = (p for step in with_insides(self.chart, steps) for p in self._owned[step])
        return sorted(place for place in owned if place < self.first_copy)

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
        entries = (step for step in self.chart.entries(scope) if step not in self._passed_by)
        return tuple({self.before[step.id] for step in entries if step.id not in self.summons})

    def summoned(self, step: Step) -> bool:
        """Whether a step is a start that only a message in the game can fire."""
        return step.id in self.summons

    def _takers(self, step: Step) -> Sequence[str]:
        if not self.chart.starts_at(step):
            return ()
        takers = [arc.target for arc in self.chart.exits(step)] if is_deferred(step) else [step.id]
        receivers, served = self.messaging.receivers, self.messaging.served
        return takers if receivers.issuperset(takers) and served.isdisjoint(takers) else ()

    def arms(
        self, host: str, kind: type[Step] | tuple[type[Step], ...] = (Handler, Start)
    ) -> State:
        """The places that arm a host's handlers: those beside it, its triggered scopes, or both."""
        handlers = self.chart.handlers.get(host, ())
        return tuple(
            self.armed[h.id] for h in handlers if isinstance(h, kind) and h.id in self.armed
        )

    def stages(self, handler: str) -> State:
        """The places that arm a handler: for its first firing, and each later one that counts."""
        return (self.armed[handler], *self.rearmed[handler]) if handler in self.armed else ()

    def standing_by(self, scope: str) -> frozenset[int]:
        """The places inside a scope that only arm handlers, and so do not keep it from ending."""
        starts = (h.id for h in self.chart.handlers.get(scope, ()) if isinstance(h, Start))
        late = (h for h in self.lingering if self.chart[h].scope == scope)
        return frozenset(place for handler in (*starts, *late) for place in self.stages(handler))

    def upstream(self, join: Step) -> Mapping[int, frozenset[int]]:
        """For each place, the inputs of a join that arcs lead to from there, not past the join.

        A token at a task does not count as on its way through the task's handlers (table 13.3).
        """
        reaches: defaultdict[int, set[int]] = defaultdict(set)
        for last in self.chart.incoming[join.id]:
            end = self.after(last)
            for place in self._leading_to(last):
                reaches[place].add(end)
        return {place: frozenset(inputs) for place, inputs in reaches.items()}

    def _leading_to(self, last: Arc) -> Iterator[int]:
        seen = {last.target}
        pending = [last]
        while pending:
            if id(last := pending.pop()) in self.undecided:
                yield self.undecided[id(last)]
            step = self.chart[last.source]
            if step.id in seen or isinstance(step, End):
                continue
            seen.add(step.id)
            for table in (self.before, self.heard, self.active, self.undoing):
                if step.id in table:
                    yield table[step.id]
            for arc in self.chart.incoming[step.id]:
                if id(arc) in self._of_arc:
                    yield self._of_arc[id(arc)]
                pending.append(arc)

    def _keeps_arcs_apart(self, step: Step) -> bool:
        """Whether each arc into the step has a place of its own.

        That is so for an end, since BPMN lets it take any number of tokens (section 10.4.3).
        """
        several = len(self.chart.incoming[step.id]) > 1
        return several and (isinstance(step, End) or synchronises(self.chart, step))

    def _lay_out(self, scope: str) -> None:
        first = len(self._places)
        chart = self.chart
        starts = () if is_triggered(chart, scope) else filter(chart.starts_at, chart.entries(scope))
        sharing = {s.id for s in starts if s.id not in self.summons and s not in self._passed_by}
        shared_start = None
        for step in self._in_order(scope):
            if step.id in sharing:
                if shared_start is None:
                    shared_start = self.place(_BEFORE, step)
                self.before[step.id] = shared_start
            self._lay_out_step(step)
            if step.id in self.compensation.targets:
                self.undoing[step.id] = self.place(PlaceKind.ACTIVE, step)
            if too_wide(chart, step) and self.environment.use is not Use.RUN:
                for arc in chart.exits(step):
                    self.undecided[id(arc)] = self.place(_BEFORE, step)
        self._arm(scope, Start if scope else (Handler, Start))
        self.inside[scope] = frozenset(range(first, len(self._places)))

    def _lay_out_step(self, step: Step) -> None:
        if self._keeps_arcs_apart(step):
            for arc in self.chart.incoming[step.id]:
                owner = arc.source if isinstance(step, End) else step.id
                self._of_arc[id(arc)] = self.place(_BEFORE, step, owner)
            return
        if step.id not in self.before:
            self.before[step.id] = self.place(_BEFORE, step)
        if isinstance(step, (Task, Scope)):
            self._lay_out_activity(step)
        elif is_deferred(step) and self.chart.outgoing[step.id]:
            self.deferred.add(step.id)
        elif isinstance(step, Wait) and self.messaging.hears(step):
            self.heard[step.id] = self.place(_BEFORE, step)

    def _lay_out_activity(self, step: Task | Scope) -> None:
        first = len(self._places)
        if repeats := rounds(self.chart, step, self.environment):
            self.rounds[step.id] = repeats
            self.due[step.id] = self.place(PlaceKind.ROUND, step)
            self.between[step.id] = self.place(PlaceKind.ROUND, step)
            if repeats.most is not None:
                counts = range(repeats.most + 1)
                self.counts[step.id] = [self.place(PlaceKind.ROUND, step) for _ in counts]
        if isinstance(step, Scope):
            self._lay_out(step.id)
            if repeats:
                self.in_round[step.id] = self.place(PlaceKind.ROUND, step)
                if repeats.cut_short:
                    self.over[step.id] = self.place(PlaceKind.ROUND, step)
        self.active[step.id] = self.place(PlaceKind.ACTIVE, step)
        if step.id in self.chart.handlers:
            self._arm(step.id, Handler)
            late = [h.id for h in self.chart.attached(step.id) if self._lingers(h)]
            self.lingering.update(late)
            whole = frozenset(range(first, len(self._places)))
            self.whole[step.id] = whole.difference(*map(self.stages, late))

    def _arm(self, host: str, kind: type[Step] | tuple[type[Step], ...]) -> None:
        for handler in self.chart.handlers.get(host, ()):
            kinds = [trigger.kind for trigger in handler.triggers]
            if isinstance(handler, kind) and not (kinds and all(k in _NEVER_ARMED for k in kinds)):
                stages = [
                    self.place(PlaceKind.ARMED, handler) for _ in range(firings(handler) or 1)
                ]
                self.armed[handler.id], *self.rearmed[handler.id] = stages

    def _lingers(self, handler: Handler) -> bool:
        """Whether a replay can leave it open until later that a handler has fired.

        A token that waits at the handler is the same, unless an inclusive join would wait for it.
        """
        if self.environment.use is not Use.REPLAY or handler.interrupting:
            return False
        ahead = map(self.chart.__getitem__, self._ahead(handler))
        return (
            all(trigger.kind in _FROM_OUTSIDE for trigger in handler.triggers)
            and not any(handler.host in own for own in self.own_steps.values())
            and not any(
                synchronises(self.chart, step) and self.chart.split(step) is Mode.INCLUSIVE
                for step in ahead
            )
        )

    def _ahead(self, step: Step) -> AbstractSet[str]:
        """The steps of its scope that can come after a step."""
        onward = partial(next_in_scope, self.chart)
        return reachable(onward(step.id), onward)

    def _copy_threads(self) -> None:
        for step, steps, apart in sorted(self._threaded(), key=lambda each: len(each[1])):
            own = [self.in_round[step.id]] if step.id in self.in_round else []
            places = (p for each in steps for p in self._owned[each] if p not in apart)
            copies = [sorted({*own, *places})]
            owners = {place: each for each in steps for place in self._owned[each]}
            converses = not any(
                map(steps.isdisjoint, (self.messaging.sends, self.messaging.receivers))
            )
            count = self.environment.threads
            if converses and step.id in self.rounds:  # a partner may wait to hear from them all
                count = max(count, min(self.rounds[step.id].most or 0, MAX_CONVERSING))
            room = len(self._places) + (count - 1) * len(copies[0]) <= MAX_PLACES
            for _ in range(count - 1 if room else 0):
                originals = ((self._places[p], owners.get(p, step.id)) for p in copies[0])
                copies.append([self.place(p.kind, p.step, owner) for p, owner in originals])
            for inner in [each for each in self.all_threads if each.copies[0][0] in owners]:
                for copy in copies[1:]:
                    number = dict(zip(copies[0], copy, strict=True))
                    moved = [[number[place] for place in each] for each in inner.copies]
                    self.all_threads.append(inner._replace(copies=moved))
            self.threads.append(Threads(step, copies, converses))
            self.all_threads.append(self.threads[-1])

    def _threaded(self) -> Iterator[tuple[Step, set[str], State]]:
        """What can begin a thread beside an earlier one, with its steps, and the places apart."""
        chart = self.chart
        for step in chart.steps if chart.handlers or self.rounds else ():
            if step.id in self.rounds and self.rounds[step.id].overlap:
                yield step, with_insides(chart, {step.id}) - {step.id}, ()
            elif isinstance(step, Scope) and step.triggered:
                starts = [each for each in chart.children[step.id] if isinstance(each, Start)]
                if sum(firings(start) or 2 for start in starts if not start.interrupting) > 1:
                    arms = tuple(place for start in starts for place in self.stages(start.id))
                    yield step, with_insides(chart, {step.id}), arms
            elif isinstance(step, Handler) and not step.interrupting:
                again = firings(step) != 1 or (
                    step.host and step.host in self._ahead(chart[step.host])
                )
                if again and self.environment.use is not Use.RUN:
                    yield step, with_insides(chart, self.own_steps[step.id]), self.stages(step.id)

    def _in_order(self, scope: str) -> Sequence[Step]:
        """The steps of a scope in reverse postorder: each before those that it leads to."""
        chart = self.chart
        finished: list[Step] = []
        seen: set[str] = set()
        by_id, outgoing, handlers = chart.by_id, chart.outgoing, chart.handlers
        pending = [(step, False) for step in (*chart.children[scope], *chart.entries(scope))]
        while pending:
            step, expanded = pending.pop()
            if expanded:
                finished.append(step)
            elif step.id not in seen:
                seen.add(step.id)
                pending.append((step, True))
                for arc in outgoing[step.id]:
                    pending.append((by_id[arc.target], False))
                if step.id in handlers:
                    pending += ((each, False) for each in handlers[step.id] if each.scope == scope)
        return finished[::-1]
