"""Which steps are stuck in their own right, and why: the branch that a join waits for in vain."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.digraph import components, reachable
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Move, PlaceKind, State
from ppl_rdf.behaviour.game.step_kinds import synchronises
from ppl_rdf.behaviour.witnesses import described
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Handler, Mode, Scope, Step, written


class StuckSteps:
    """Tells the steps of a game at which tokens wait for good."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._originals = {
            place: original
            for threads in game.threads
            for copy in threads.copies[1:]
            for place, original in zip(copy, threads.copies[0], strict=True)
        }
        self._upstream: dict[int, Mapping[int, frozenset[int]]] = {}

    def _waiting(self, state: State, circling: Sequence[Move]) -> dict[int, int]:
        """A place for each step, by identity, whose token none of the moves left ever takes."""
        places = self._game.places
        moving = {place for move in circling for place in (*move.takes, *move.puts)}
        working = [p for p in (*state, *moving) if p < self._game.first_idle]
        busy = {
            (procedure.id, step.scope)
            for kind, procedure, step in map(places.__getitem__, working)
            if step and kind is not PlaceKind.ARMED
        }
        repeating = {id(places[p].step) for p in moving if places[p].kind is PlaceKind.ROUND}
        found: dict[int, int] = {}
        for place in working:
            kind, procedure, step = places[place]
            if step and kind in (PlaceKind.BEFORE, PlaceKind.ACTIVE) and place not in moving:
                holds_work = isinstance(step, Scope) and (procedure.id, step.id) in busy
                if not holds_work and id(step) not in repeating:
                    found.setdefault(id(step), place)
        return found

    def at(self, state: State, circling: Sequence[Move]) -> Iterator[tuple[str, str]]:
        """The ids of the pool and the step of each token that waits, with just these moves left.

        A join is left out if it only waits for tokens that are stuck or circle elsewhere.
        """
        places = self._game.places
        waiting = self._waiting(state, circling)
        held = {*state, *(place for move in circling for place in move.puts)}
        holders = {id(places[place].step) for place in held}

        def awaited(step: int) -> list[int]:
            if step not in waiting or len(holders) < 2:
                return []
            return [id(places[place].step) for place in self._awaited(waiting[step], held)]

        found = set()
        for group in components(waiting, awaited):
            if all(other in group for step in group for other in awaited(step)):
                found.update(group)
        shown = [place for step, place in waiting.items() if step in found]
        for _, procedure, step in map(places.__getitem__, shown or (() if circling else state[:1])):
            if step:
                yield procedure.id, step.id

    def _awaited(self, place: int, held: set[int]) -> list[int]:
        """The places of the tokens that a join waits for: none, if it lacks one that is nowhere.

        As at an inclusive join, a token counts if arcs lead from it to no arc that is full.
        """
        _, procedure, join = self._game.places[place]
        if not (join and synchronises(procedure.chart, join)):
            return []
        layout = self._game.pools[procedure.id].layout
        if id(join) not in self._upstream:
            self._upstream[id(join)] = layout.upstream(join)
        upstream, tokens = self._upstream[id(join)], set(map(self._original, held))
        coming = [p for p in tokens if p in upstream and tokens.isdisjoint(upstream[p])]
        supplied = tokens.union(*map(upstream.__getitem__, coming))
        inputs = map(layout.after, procedure.chart.incoming[join.id])
        is_parallel = procedure.chart.split(join) is Mode.PARALLEL
        return [] if is_parallel and not supplied.issuperset(inputs) else coming

    def _original(self, place: int) -> int:
        while place in self._originals:
            place = self._originals[place]
        return place


class Starved(NamedTuple):
    """An arc into a stuck join on which no token comes.

    The run left the way to it at `choice`, by the arcs that were `taken`; or a token on its way is
    `held` at a step; or neither, if the run never came near it.
    """

    join: Step
    branch: Step  # the last step before the join on that arc
    choice: Step | None = None
    taken: tuple[Arc, ...] = ()
    held: Step | None = None


def starved(
    procedure: Procedure, join: Step, waiting: Sequence[Step], moves: Sequence[Move]
) -> Iterator[Starved]:
    """What a step lacks if it is a parallel join, given all at which a run leaves tokens."""
    chart = procedure.chart
    own = [move for move in moves if move.procedure is procedure]
    if synchronises(chart, join) and chart.split(join) is Mode.PARALLEL:
        taken = Counter(id(arc) for move in own for arc in move.arcs)
        counts = [taken[id(arc)] for arc in chart.incoming[join.id]]
        least, most = min(counts), max(counts)
        for arc, count in zip(chart.incoming[join.id], counts, strict=True):
            if count == least < most:
                yield _cause(chart, arc, waiting, own)


def _cause(chart: Chart, empty: Arc, waiting: Sequence[Step], moves: Sequence[Move]) -> Starved:
    def earlier(step: str) -> list[str]:
        before = [arc.source for arc in chart.incoming[step]]
        before += [each.host] if isinstance(each := chart[step], Handler) else []
        return [each for each in before if each != empty.target]

    leading = reachable([empty.source], earlier)
    found = Starved(chart[empty.target], chart[empty.source])
    if held := next((s for s in waiting if s.id in leading and s is not found.join), None):
        return found._replace(held=held)

    def leads(arc: Arc) -> bool:
        return arc is empty or arc.target in leading

    for move in reversed(moves):
        step = move.step
        if isinstance(step, Handler) and step.interrupting and step.host in leading:
            return found._replace(choice=step)
        for source in dict.fromkeys(arc.source for arc in move.arcs if arc.source in leading):
            taken = tuple(arc for arc in move.arcs if arc.source == source)
            if not any(map(leads, taken)):
                return found._replace(choice=chart[source], taken=taken)
    return found


def explanation(chart: Chart, each: Starved) -> str:
    """A sentence on what a join waits for, and why that does not come."""
    join, branch = described(chart, each.join), described(chart, each.branch)
    waits = f"{join} waits for the branch from {branch}"
    if each.held:
        return f"{waits}, which is held up at {described(chart, each.held)}"
    if each.choice is None:
        return f"{waits}, which this run never enters"
    choice = described(chart, each.choice)
    if isinstance(each.choice, Handler) and not each.taken:
        return f"{waits}, which {choice} interrupted"
    if not each.taken or not written(each.choice):
        return f"{waits}, which was skipped"
    ways = " and ".join(_way(chart, arc) for arc in each.taken)
    return f"{waits}, which was skipped when {choice} went {ways}"


def _way(chart: Chart, arc: Arc) -> str:
    words = arc.label or (arc.condition and arc.condition.text)
    return f"by {words!r}" if words else f"to {described(chart, chart[arc.target])}"
