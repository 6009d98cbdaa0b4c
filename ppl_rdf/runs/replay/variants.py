"""Replaying one sequence of activities, which many cases may share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from ppl_rdf.behaviour.game import Ending, Game
from ppl_rdf.behaviour.moves import Move, Phase, State
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Scope, Step, Task
from ppl_rdf.runs.outside import key, step_names
from ppl_rdf.runs.replay.following import BudgetError, Follower, Point, Stride
from ppl_rdf.runs.replay.tracing import occurrences
from ppl_rdf.runs.replay.unfolding import unfold
from ppl_rdf.runs.trace import Departure, Occurrence, Status


class Replayer:
    """A procedure, ready for logs. An activity is a step's label, action or id.

    A task with a label must be in the log each time that it is done. Any other step may be.
    """

    def __init__(self, catalog: Catalog, procedure: Procedure, budget: int) -> None:
        self.unfolded = unfold(catalog, procedure)
        self.game = Game([self.unfolded.procedure])
        by_label: defaultdict[str, list[Move]] = defaultdict(list)
        by_other_name: defaultdict[str, list[Move]] = defaultdict(list)
        self.required: dict[Move, str] = {}
        silent = []
        for move in self.game.moves:
            step = self._logged_as(move)
            for name in step_names(step) if step else ():
                (by_label if step and name == key(step.label) else by_other_name)[name].append(move)
            if step and step.label and isinstance(move.step, Task) and move.phase is not Phase.FAIL:
                self.required[move] = step.label
            else:
                silent.append(move)
        self.follower = Follower(self.game, by_other_name | by_label, silent, budget)
        self._keys: dict[str, str] = {}
        self._possible: dict[Point, Sequence[Move]] = {}

    def _logged_as(self, move: Move) -> Step | None:
        """The source's step that an event names, if this move can be an event."""
        origin = self.unfolded.origins.get(move.step.id)
        if origin is None or origin.step is None:
            return None
        if isinstance(move.step, Scope):
            own = isinstance(origin.step, Scope)
            return origin.step if own and move.phase is Phase.FINISH else None
        return origin.step if move.occurs else None

    def knows(self, activity: str) -> bool:
        return key(activity) in self.follower.recorded

    def replay(self, activities: Sequence[str]) -> "Variant":
        follower, keys = self.follower, self._keys
        point = follower.start
        points = [point]
        passed: list[Mapping[State, Stride]] = []
        try:
            for activity in activities:
                name = keys.get(activity) or keys.setdefault(activity, key(activity))
                reached, strides = point.onward.get(name) or follower.after(point, name)
                if reached is None:
                    return self._departed(points, passed, activity)
                point = reached
                points.append(point)
                passed.append(strides)
            if not (end := follower.ending(point)):
                return self._departed(points, passed, "")
        except BudgetError:
            return Variant(self, Status.UNKNOWN, passed, Stride(point.states[0], ()))
        status = Status.SUCCEEDED if end[0] is Ending.SUCCESS else Status.FAILED
        return Variant(self, status, passed, end[1])

    def _expected(self, point: Point) -> Sequence[Move]:
        if point not in self._possible:
            self._possible[point] = [m for m in self.required if self.follower.reach(point, [m])]
        return self._possible[point]

    def _departed(
        self, points: Sequence[Point], passed: Sequence[Mapping[State, Stride]], activity: str
    ) -> "Variant":
        point = points[-1]
        last = Stride(point.states[0], ())
        cut = self.unfolded.cut
        # A call that is not unfolded could have taken some events, at any point so far.
        if (
            cut
            and (not activity or self.knows(activity))
            and any(move.step.id in cut for each in points for move in self._expected(each))
        ):
            return Variant(self, Status.UNKNOWN, passed, last)
        labels = tuple(sorted({self.required[move] for move in self._expected(point)}))
        could_end = self.follower.ending(point) is not None
        departure = Departure(len(passed) + 1, activity, labels, could_end)
        return Variant(self, Status.DEPARTED, passed, last, departure)


class Variant:
    """What replay found. The occurrences are worked out only if they are asked for."""

    def __init__(
        self,
        replayer: Replayer,
        status: Status,
        passed: Sequence[Mapping[State, Stride]],
        last: Stride,
        departure: Departure | None = None,
    ) -> None:
        self.status, self.departure = status, departure
        self._replayer, self._passed, self._last = replayer, passed, last

    @property
    def fits(self) -> bool:
        return self.status in (Status.SUCCEEDED, Status.FAILED)

    @cached_property
    def occurrences(self) -> Sequence[Occurrence]:
        """A run with these events, as far as they fit; where several have them, a short one."""
        replayer, status = self._replayer, self.status if self.fits else Status.ACTIVE
        moves = reversed(list(self._moves_backwards()))
        return occurrences(replayer.unfolded, replayer.game, moves, status)

    def _moves_backwards(self) -> Iterator[tuple[Move, int | None]]:
        state, moves = self._last
        yield from ((move, None) for move in reversed(moves))
        for event in range(len(self._passed), 0, -1):
            state, moves = self._passed[event - 1][state]
            yield moves[-1], event
            yield from ((move, None) for move in reversed(moves[:-1]))
