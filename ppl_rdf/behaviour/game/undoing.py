"""The moves of compensation: an activity that is done leaves a token, which a throw uses up."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from ppl_rdf.behaviour.game.moves import Move, Phase, PlaceKind, State, Use
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.steps import Handler, Scope, Start, Step

MAX_OPEN_SCOPES = 8
"""A throw waits for any further scopes that run beside it and hold something to compensate."""


class Undoing:
    """Adds the places that remember what is done, and makes the moves that use them.

    A search remembers of an activity that repeats whether it was done once or more than once.
    """

    def __init__(self, layout: PlaceTable) -> None:
        self.layout, self.compensation = layout, layout.compensation
        self.done: dict[str, State] = {}
        self.unfinished: dict[str, int] = {}
        """For some scopes, the place with a token while one is active, and once it is cancelled."""
        self.awaited: dict[tuple[str, str], int] = {}
        """Where several events compensate an activity, the token of the one that set that off."""
        if self.compensation.targets:
            self._add_places()

    def _add_places(self) -> None:
        layout = self.layout
        targets = {step.id: step for each in self.compensation.targets.values() for step in each}
        again: set[str] = set()
        if layout.environment.use is Use.SEARCH:
            copied = (p for threads in layout.threads for p in threads.copies[0])
            again.update(self._looping, map(layout.step_at, copied))
        self.done = {
            name: tuple(layout.place(PlaceKind.DONE, step) for _ in range(1 + (name in again)))
            for name, step in targets.items()
        }
        events = map(layout.chart.__getitem__, self.compensation.targets)
        scopes = sorted({scope for event in events for scope in self._open_scopes(event)})
        self.unfinished = {s: layout.place(PlaceKind.DONE, layout.chart[s]) for s in scopes}
        pairs = [(e, step.id) for e, steps in self.compensation.targets.items() for step in steps]
        throws = Counter(activity for _, activity in pairs)
        self.awaited = {
            (event, activity): layout.place(PlaceKind.DONE, targets[activity])
            for event, activity in pairs
            if throws[activity] > 1 and layout.environment.use is not Use.RUN
        }

    @cached_property
    def _looping(self) -> Collection[str]:
        from ppl_rdf.flow.control_flow import loops

        return loops(self.layout.chart)

    def done_inside(self, scope: str) -> set[int]:
        """The places that remember activities inside a scope."""
        chart = self.layout.chart
        inner = (name for name in self.done if scope in chart.enclosing(chart[name]))
        return {place for name in inner for place in self.done[name]}

    def forgotten(self, scope: str) -> set[int]:
        """The places that remember what nothing can compensate once a scope, or its round, ends."""
        chart, compensation = self.layout.chart, self.compensation
        wanted: set[int] = set()
        for event, targets in compensation.targets.items():
            around = list(chart.enclosing(chart[event]))
            # A scope's own compensation handler runs after the scope, though it is inside.
            handlers = (compensation.handlers.get(host) for host in around)
            if scope not in around or any(
                each and each.scope in around and isinstance(each, Start) for each in handlers
            ):
                wanted.update(place for each in targets for place in self.done[each.id])
        return self.done_inside(scope) - wanted

    def remembering(self, move: Move) -> Iterator[Move]:
        """The variants of a move that also remember an activity, or a round, that it completes."""
        step = move.step
        if step.id in self.unfinished and move.phase in (Phase.BEGIN, Phase.FINISH):
            place = self.unfinished[step.id]
            move = move.with_places(clears=move.clears | {place})
            move = _adding(move, (), (place,)) if move.phase is Phase.BEGIN else move
        in_rounds = isinstance(step, Scope) and step.repeat
        completes = move.phase is Phase.ROUND_END if in_rounds else move.completes
        done = self.done.get(step.id, ()) if completes else ()
        if len(done) < 2:
            yield _adding(move, (), done) if done else move
            return
        yield _adding(move, (), done[:1]).with_places(forbids=move.forbids.union(done))
        for place in done:
            yield _adding(move, (place,), done[1:])

    def undoing(self, event: Step, firing: Callable[[Handler | Start], State]) -> Iterator[Move]:
        """The moves by which a throw sets off the handler of each activity that is done."""
        layout, compensation = self.layout, self.compensation
        waiting, targets = layout.undoing[event.id], compensation.targets[event.id]
        for activity in targets:
            earlier = [other for other in targets if compensation.goes_first(other, activity)]
            unfinished = compensation.open_scopes(event, activity)
            forbids = self._pending(event, earlier).union(
                *(self._running(event, each) for each in (activity, *earlier)),
                map(self.unfinished.__getitem__, unfinished),
            )
            handler, done = compensation.handlers[activity.id], self.done[activity.id]
            own = self._awaited(event, activity)
            for place in own:
                over = (layout.procedure, event, Phase.BRANCH, (waiting, place), (waiting,))
                yield Move(*over, occurs=False, forbids=frozenset(self._running(event, activity)))
            for count, place in enumerate(done):
                puts = tuple(sorted((waiting, *firing(handler), *done[:count], *own)))
                facts = (layout.procedure, handler, Phase.UNDO, (waiting, place), puts)
                yield Move(*facts, occurs=False, clears=frozenset(own), forbids=forbids)

    def afterwards(self, event: Step, move: Move) -> Iterator[Move]:
        """The variants of a throw's last move, which waits until nothing is left to compensate."""
        targets = self.compensation.targets[event.id]
        scopes = {each.id: self.compensation.open_scopes(event, each) for each in targets}
        beside = self._open_scopes(event)[:MAX_OPEN_SCOPES]
        for size in range(len(beside) + 1):
            for active in map(set, combinations(beside, size)):
                due = [each for each in targets if active.isdisjoint(scopes[each.id])]
                held = tuple(self.unfinished[scope] for scope in active)
                idle = (self.unfinished[scope] for scope in beside if scope not in active)
                forbids = self._pending(event, due).union(idle)
                yield _adding(move, held, held).with_places(forbids=forbids)

    def simplifications(self, event: Step) -> Iterator[Simplification]:
        """Where what an event compensates may differ from what its source would."""
        if event.id not in self.compensation.targets:
            return
        if len(self._open_scopes(event)) > MAX_OPEN_SCOPES:
            yield Simplification("compensation is taken to wait for the sub-processes beside it")
        if self.compensation.is_overtaken(event):
            reason = "compensation is taken to undo what finishes beside it, too"
            yield Simplification(reason, Bias.ADDS)
        chart = self.layout.chart
        done = {
            place for each in self.compensation.targets[event.id] for place in self.done[each.id]
        }
        overlapping = {
            self.layout.step_at(p) for each in self.layout.threads for p in each.copies[0]
        }
        again = {*self._looping, *self.layout.rounds}
        if any(
            done
            & self.done_inside(scope) - (set() if scope in overlapping else self.forgotten(scope))
            for scope in chart.enclosing(event)
            if scope in again or scope in overlapping
        ):
            yield Simplification("compensation is taken to undo other instances of its scope too")

    def _open_scopes(self, event: Step) -> list[str]:
        """The scopes that can be unfinished at a throw, and hold something to compensate."""
        targets = self.compensation.targets[event.id]
        return sorted({s for each in targets for s in self.compensation.open_scopes(event, each)})

    def _pending(self, event: Step, activities: Sequence[Step]) -> frozenset[int]:
        """The places with a token while some of these activities are not yet compensated."""
        return frozenset().union(
            *(self._awaited(event, each) or self._running(event, each) for each in activities),
            *(self.done[each.id] for each in activities),
        )

    def _awaited(self, event: Step, activity: Step) -> State:
        place = self.awaited.get((event.id, activity.id))
        return () if place is None else (place,)

    def _running(self, event: Step, activity: Step) -> set[int]:
        places = self.layout.of_steps(self.compensation.work(activity))
        return {place for place in places if place != self.layout.undoing[event.id]}


def _adding(move: Move, takes: State, puts: State) -> Move:
    takes, puts = (*move.takes, *takes), (*move.puts, *puts)
    return move.with_places(takes=tuple(sorted(takes)), puts=tuple(sorted(puts)))
