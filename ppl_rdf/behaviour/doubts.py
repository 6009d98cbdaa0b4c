"""`Doubts`: which claims about a game's runs are also true of its source.

The source's runs lie between two bounds. Those of the `sure` game, which never uses a step that
was given too many runs, are all the source's, so they are the only witnesses. A run that the game
lacks is one of the game's until a token comes to a step that was given too few. From there it may
do anything with the steps that this one leads to: those are `affected`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game import Game, possibly_enabled
from ppl_rdf.behaviour.game.marks import OPEN_ENDING, Mark, adds_only_overlap
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.game.step_kinds import compensates, is_deferred
from ppl_rdf.behaviour.game.triggers import signals_awaited, thrown
from ppl_rdf.model.steps import Handler, Start, Step, TriggerKind

StepKey = tuple[str, str]
"""A step of a game: the id of its procedure, and its own."""

_UNDOING = (TriggerKind.COMPENSATION, TriggerKind.CANCEL)


class Doubts:
    """What the marks of a game put in doubt. A mark that no token can come to puts nothing."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.marks = _reached(game, game.marks)
        self.removing = [mark for mark in self.marks if mark.simplification.removes]
        self._adding: defaultdict[int, list[Mark]] = defaultdict(list)
        self.overlapping = False
        """Whether steps that are side by side in a run of the `sure` game may be so only there."""
        for mark in self.marks:
            if adds_only_overlap(mark):
                self.overlapping = True
            elif mark.simplification.adds:
                self._adding[id(mark.step)].append(mark)

    def used_by(self, moves: Iterable[Move]) -> list[Mark]:
        """The marks because of which the source may not allow a run."""
        if not self._adding:
            return []
        used = {id(mark): mark for move in moves for mark in self._spoiling(move)}
        return list(used.values())

    def _spoiling(self, move: Move) -> Iterator[Mark]:
        step = move.step
        # A deferred choice has no move of its own.
        choices = (move.procedure.chart[arc.source] for arc in move.arcs)
        for each in (step, *choices):
            for mark in self._adding.get(id(each), ()):
                if move.phase is Phase.BEGIN and mark.simplification.reason == OPEN_ENDING:
                    continue
                if not mark.arcs or any(arc is own for arc in move.arcs for own in mark.arcs):
                    yield mark

    def is_sure(self, move: Move) -> bool:
        """Whether the source allows a move wherever the game does."""
        return not self.used_by((move,))

    @cached_property
    def sure(self) -> Game:
        """The game with just the moves that the source is sure to allow."""
        return self.game.only(self.is_sure) if self._adding else self.game

    @cached_property
    def affected(self) -> frozenset[StepKey]:
        """The steps that may occur in ways that the game does not have."""
        marked = [(mark.procedure.id, mark.step.id) for mark in self.removing]
        return self.beyond(marked).union(marked)

    def beyond(self, steps: Iterable[StepKey]) -> frozenset[StepKey]:
        """All that some steps lead to, by arcs, scopes, handlers, messages and signals."""
        nearest = [each for step in steps for each in self._onward(step)]
        return frozenset(reachable(nearest, self._onward))

    def comes_first(self, wanted: Callable[[Move], object]) -> bool:
        """Whether every run makes a wanted move before it comes to a step with too few runs."""
        return not (
            self.removing and _reached(self.game.only(lambda m: not wanted(m)), self.removing)
        )

    def _onward(self, key: StepKey) -> Iterator[StepKey]:
        pool = self.game.pools[key[0]]
        chart, step = pool.chart, pool.chart[key[1]]
        around = list(chart.enclosing(step))
        hosts = (step.id, *around)
        ahead = [arc.target for arc in chart.exits(step)]
        ahead += (arc.target for scope in around[:-1] for arc in chart.exits(chart[scope]))
        ahead += (inner.id for inner in chart.children.get(step.id, ()))
        ahead += (handler.id for host in hosts for handler in chart.handlers.get(host, ()))
        ahead += (scope for scope in around[:-1] if scope in pool.layout.rounds)
        if any(trigger.kind in _UNDOING for trigger in thrown(step)):
            ahead += (each.id for each in chart.steps if compensates(each))
        yield from ((key[0], each) for each in ahead)
        yield from pool.layout.messaging.sends.get(step.id, ())
        if signals := {t.name for t in thrown(step) if t.kind is TriggerKind.SIGNAL}:
            for other in self.game.procedures:
                heard = (each for each in other.chart.steps if signals & signals_awaited(each))
                yield from ((other.id, each.id) for each in heard)


def _reached(game: Game, marks: Sequence[Mark]) -> list[Mark]:
    """Those of some marks that a token might come to. It comes to a handler with its host."""
    if not marks:
        return []
    moves = possibly_enabled(game)
    places = {*game.start, *(place for move in moves for place in move.puts)}
    held = {id(game.places[place].step) for place in places}
    held.update(id(move.step) for move in moves)

    def is_reached(mark: Mark, step: Step) -> bool:
        chart = mark.procedure.chart
        if id(step) in held:
            return True
        if isinstance(step, Handler):
            return is_reached(mark, chart[step.host])
        if isinstance(step, Start) or getattr(step, "triggered", False):
            return not step.scope or is_reached(mark, chart[step.scope])
        sources = (chart[arc.source] for arc in chart.incoming[step.id])
        return any(is_deferred(source) and id(source) in held for source in sources)

    return [mark for mark in marks if is_reached(mark, mark.step)]
