"""Replaying one sequence of activities, which many cases may share."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.game import Ending
from ppl_rdf.behaviour.game.marks import Mark
from ppl_rdf.behaviour.game.moves import Environment, Move, Phase, State, Use
from ppl_rdf.behaviour.replay_states import Segment, StateSet
from ppl_rdf.behaviour.unfolding import Unfolded
from ppl_rdf.behaviour.verdicts import UNMET, BudgetError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Scope, Step, Task
from ppl_rdf.runs.replay.occurrences import occurrences
from ppl_rdf.runs.step_names import key, step_names
from ppl_rdf.runs.trace import Departure, Occurrence, Status

_RECURSIONS = (0, 2, 6, 20)
_THREADS = (2, 4, 8, 16, 32, 64)

_LIMIT = "the search reached a limit"
_CUT = f"{_LIMIT} on the calls that it follows"
_FEW_THREADS = f"{_LIMIT} on the threads of one step"


class Replayer:
    """Takes only as much recursion and as many threads as each sequence of activities needs."""

    def __init__(self, analysis: Analysis, procedure: Procedure, budget: int) -> None:
        called = analysis.call_graph.below([procedure.ref])
        charts = (analysis.catalog.procedures[ref].chart for ref in called)
        self._names = {
            name for chart in charts for step in chart.steps for name in step_names(step)
        }
        self._at = cache(
            lambda depth, threads: LogGame(
                analysis, analysis.unfolded(procedure, depth), budget, self.knows, threads
            )
        )

    def knows(self, activity: str) -> bool:
        """Whether it names a step of the procedure or of any that it calls, unfolded or not."""
        return key(activity) in self._names

    def replay(self, activities: Sequence[str], running: Sequence[str] | None = None) -> "Variant":
        """The verdict on a case. An open one gives its `running` tasks, and need not end."""
        for depth in _RECURSIONS:
            for threads in _THREADS:
                variant = self._at(depth, threads).replay(activities, running)
                if variant.reason != _FEW_THREADS:
                    break
            if variant.reason != _CUT:
                break
        return variant


class LogGame:
    """An unfolded procedure, for logs. An activity is a step's label, action or id.

    A task with a label must be in the log each time that it is done. Any other step may be.
    """

    def __init__(
        self,
        analysis: Analysis,
        unfolded: Unfolded,
        budget: int,
        knows: Callable[[str], bool],
        threads: int = 2,
    ) -> None:
        self.unfolded, self._knows = unfolded, knows
        self.game = analysis.replay_game(unfolded, Environment(use=Use.REPLAY, threads=threads))
        by_label: defaultdict[str, list[Move]] = defaultdict(list)
        by_other_name: defaultdict[str, list[Move]] = defaultdict(list)
        self.required: defaultdict[str, list[Move]] = defaultdict(list)
        silent = []
        for move in self.game.moves:
            step = self._logged_as(move)
            for name in step_names(step) if step else ():
                (by_label if step and name == key(step.label) else by_other_name)[name].append(move)
            if step and step.label and isinstance(move.step, Task) and move.phase is not Phase.FAIL:
                self.required[step.label].append(move)
            else:
                silent.append(move)
        self.search = Analysis.replay_search(self.game, by_other_name | by_label, silent, budget)
        self._atoms_allow = analysis.atoms_allow(unfolded)
        self._keys: dict[str, str] = {}
        self._cut = [move for move in self.game.moves if move.step.id in unfolded.cut]
        self._adding = [mark for mark in self.game.marks if mark.simplification.adds]
        removing = {mark.step.id: mark for mark in self.game.marks if mark.simplification.removes}
        self._removing: defaultdict[str, list[Move]] = defaultdict(list)  # by the mark's words
        for move in self.game.moves:
            if move.step.id in removing:
                self._removing[str(removing[move.step.id])].append(move)
        self._expected, self._meets_cut = cache(self._find_expected), cache(self._find_cut)
        self._is_full, self._meets_mark = cache(self._find_full), cache(self._find_mark)

    def _logged_as(self, move: Move) -> Step | None:
        """The source's step that an event names, if this move can be an event."""
        origin = self.unfolded.origins.get(move.step.id)
        if origin is None or origin.step is None:
            return None
        if isinstance(move.step, Scope):
            own = isinstance(origin.step, Scope)
            return origin.step if own and move.phase is Phase.FINISH else None
        return origin.step if move.occurs else None

    def replay(self, activities: Sequence[str], running: Sequence[str] | None = None) -> "Variant":
        search, keys = self.search, self._keys
        state_set = search.start
        state_sets = [state_set]
        passed: list[Mapping[State, Segment]] = []
        try:
            for activity in activities:
                name = keys.get(activity) or keys.setdefault(activity, key(activity))
                reached, segments = state_set.onward.get(name) or search.after(state_set, name)
                if reached is None:
                    return self._departed(state_sets, passed, activity)
                state_set = reached
                state_sets.append(state_set)
                passed.append(segments)
            if running is not None:
                for activity in running:
                    if search.after(state_set, key(activity))[0] is None:
                        return self._departed(state_sets, passed, activity)
                return self._if_sure(Status.ACTIVE, passed, Segment(state_set.states[0], ()))
            if not (end := search.ending(state_set)):
                return self._departed(state_sets, passed, "")
        except BudgetError:
            last = Segment(state_set.states[0], ())
            return Variant(self, Status.UNKNOWN, passed, last, reason=_LIMIT)
        status = Status.SUCCEEDED if end[0] is Ending.SUCCESS else Status.FAILED
        return self._if_sure(status, passed, end[1])

    def _if_sure(
        self, status: Status, passed: Sequence[Mapping[State, Segment]], last: Segment
    ) -> "Variant":
        """A case that fits, unless the run that shows it rests on a simplification."""
        variant = Variant(self, status, passed, last)
        for move, _ in variant.moves_backwards() if self._adding else ():
            if mark := self._doubt(move):
                return Variant(self, Status.UNKNOWN, passed, last, reason=str(mark))
        moves = (move for move, _ in variant.moves_backwards())
        if self._atoms_allow and not self._atoms_allow(reversed(list(moves))):
            return Variant(self, Status.UNKNOWN, passed, last, reason=UNMET)
        return variant

    def _doubt(self, move: Move) -> Mark | None:
        """A mark by which the source may not allow a move."""
        own = (mark for mark in self._adding if mark.step is move.step)
        return next((m for m in own if not m.arcs or any(a in m.arcs for a in move.arcs)), None)

    def _find_expected(self, state_set: StateSet) -> tuple[str, ...]:
        reach = self.search.reach
        return tuple(
            sorted(label for label, moves in self.required.items() if reach(state_set, moves))
        )

    def _find_cut(self, state_set: StateSet) -> bool:
        """Whether a call that is not unfolded could begin here, and take the events that follow."""
        return bool(self._cut and self.search.reach(state_set, self._cut))

    def _find_mark(self, state_set: StateSet) -> str:
        """The mark of a step that could come next, and has runs which the game leaves out."""
        marked = self._removing.items()
        return next((mark for mark, moves in marked if self.search.reach(state_set, moves)), "")

    def _find_full(self, state_set: StateSet) -> bool:
        """Whether the threads of some step that have events to come leave hardly a copy free."""
        ahead = self._before_events
        return any(
            sum(not held.isdisjoint(copy) for copy in threads.copies) >= len(threads.copies) - 1
            for held in map(ahead.intersection, state_set.states)
            for threads in self.game.threads
        )

    @cached_property
    def _before_events(self) -> set[int]:
        """The places from which a thread can come to a step that has a label."""
        copied = {p for threads in self.game.threads for copy in threads.copies for p in copy}
        feeders: defaultdict[int, list[int]] = defaultdict(list)
        for move in self.game.moves:
            for place in copied.intersection(move.puts):
                feeders[place] += copied.intersection(move.takes)
        logged = (m for m in self.game.moves if (step := self._logged_as(m)) and step.label)
        takes = (place for move in logged for place in copied.intersection(move.takes))
        return set(reachable(takes, feeders.__getitem__))

    def _departed(
        self,
        state_sets: Sequence[StateSet],
        passed: Sequence[Mapping[State, Segment]],
        activity: str,
    ) -> "Variant":
        state_set = state_sets[-1]
        last = Segment(state_set.states[0], ())
        if (not activity or self._knows(activity)) and any(map(self._meets_cut, state_sets)):
            return Variant(self, Status.UNKNOWN, passed, last, reason=_CUT)
        if not activity or self._knows(activity):
            # More threads than events are of no use.
            few = self.game.threads and self.game.environment.threads < len(state_sets)
            if few and any(map(self._is_full, state_sets)):
                return Variant(self, Status.UNKNOWN, passed, last, reason=_FEW_THREADS)
            if mark := next(filter(None, map(self._meets_mark, state_sets)), ""):
                return Variant(self, Status.UNKNOWN, passed, last, reason=mark)
        could_end = self.search.ending(state_set) is not None
        departure = Departure(len(passed) + 1, activity, self._expected(state_set), could_end)
        return Variant(self, Status.DEPARTED, passed, last, departure)


class Variant:
    """What replay found. The occurrences are worked out only if they are asked for."""

    def __init__(
        self,
        played: LogGame,
        status: Status,
        passed: Sequence[Mapping[State, Segment]],
        last: Segment,
        departure: Departure | None = None,
        reason: str = "",  # why the status is unknown
    ) -> None:
        self.status, self.departure, self.reason = status, departure, reason
        self.played, self._passed, self._last = played, passed, last

    @property
    def fits(self) -> bool:
        return self.status in (Status.SUCCEEDED, Status.FAILED, Status.ACTIVE)

    @cached_property
    def occurrences(self) -> Sequence[Occurrence]:
        """A run with these events, as far as they fit; where several have them, a short one."""
        status = self.status if self.fits else Status.ACTIVE
        moves = reversed(list(self.moves_backwards()))
        return occurrences(self.played.unfolded, self.played.game, moves, status)

    def moves_backwards(self) -> Iterator[tuple[Move, int | None]]:
        """The moves of that run, last first, each with the number of its event if it has one."""
        state, moves = self._last
        yield from ((move, None) for move in reversed(moves))
        for event in range(len(self._passed), 0, -1):
            state, moves = self._passed[event - 1][state]
            yield moves[-1], event
            yield from ((move, None) for move in reversed(moves[:-1]))
