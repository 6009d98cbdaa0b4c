"""Where in a game a value that one test has seen can still come to another.

A variable that any task may write is followed with its token: each stretch of places that a value
can pass unchanged has an instance of its own, and a fork copies that to its branches. A variable
that is kept has one instance, which all tokens share. So no two tokens write what the other
knows, and the order of their moves matters no more than it did without data.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.data.procedure import ProcedureData
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Move, Phase, PlaceKind
from ppl_rdf.behaviour.game.step_kinds import is_deferred
from ppl_rdf.model.steps import Mode, Scope, Task

Variables = frozenset[str]

_NONE: Variables = frozenset()
_IDLE = (PlaceKind.QUEUE, PlaceKind.FAILED)


class Passage(NamedTuple):
    """How values go through one move. A node is a place, or the moment that a step is left."""

    source: int  # the place that it takes from
    node: int
    kept: Variables  # those that have the same value at the node as at the source
    targets: Sequence[tuple[int, Variables]]  # each place, with the variables that come to it
    copies: bool  # whether each target has instances of its own


class Lifetimes:
    """The instances of one procedure's tracked variables, and the nodes at which each is live.

    `reads` gives the variables that a move tests at its source, and those at its node.
    """

    def __init__(
        self, game: Game, data: ProcedureData, reads: Callable[[Move], tuple[Variables, Variables]]
    ) -> None:
        self._game, self._data = game, data
        self.shared = frozenset(filter(data.writes.keeps, data.tracked))
        self.carried = data.tracked - self.shared
        self._nodes: dict[Hashable, int] = {}
        self._changed: dict[str, Variables] = {}
        self.passages = {move: found for move in game.moves if (found := self._passage(move))}
        self.start = len(game.places) + len(self._nodes)
        """The node at which the procedure begins."""
        firsts = [(place, self._into(place)) for place in game.start if self._is_own(place)]
        self.opening = Passage(self.start, self.start, _NONE, firsts, len(firsts) > 1)
        self.live: defaultdict[int, Variables] = defaultdict(frozenset)
        for move, passage in self.passages.items():
            before, after = reads(move)
            self.live[passage.source] |= before
            self.live[passage.node] |= after
        edges = list(self._edges())
        self._spread(edges)
        self._instances = {name: self._webs(name, edges) for name in self.carried}

    def instance(self, variable: str, node: int) -> int:
        """A number that two nodes share just if a variable has one instance at both."""
        return -1 if variable in self.shared else self._instances[variable].get(node, node)

    def _edges(self) -> Iterator[tuple[int, int, Variables, bool]]:
        """Each way for values from node to node, and whether they are copied on it."""
        for move, passage in self.passages.items():
            for place in filter(self._is_own, move.takes):
                yield place, passage.node, passage.kept, False
        for passage in (*self.passages.values(), self.opening):
            yield from ((passage.node, *target, passage.copies) for target in passage.targets)

    def _spread(self, edges: Sequence[tuple[int, int, Variables, bool]]) -> None:
        live = self.live
        earlier = defaultdict(list)
        for source, target, passing, _ in edges:
            earlier[target].append((source, passing))
        pending = dict.fromkeys(sorted(live))
        while pending:
            node, _ = pending.popitem()
            for source, passing in earlier[node]:
                if new := (live[node] & passing) - live[source]:
                    live[source] |= new
                    pending[source] = None

    def _webs(
        self, name: str, edges: Sequence[tuple[int, int, Variables, bool]]
    ) -> Mapping[int, int]:
        beside = defaultdict(list)
        for source, target, passing, copies in edges:
            if name in passing and name in self.live[target] and not copies:
                beside[source].append(target)
                beside[target].append(source)
        webs: dict[int, int] = {}
        for node in beside:
            if node not in webs:
                webs.update(dict.fromkeys(reachable([node], beside.__getitem__), node))
        return webs

    def _passage(self, move: Move) -> Passage | None:
        takes = [place for place in move.takes if self._is_own(place)]
        if not takes:
            return None
        key = (id(move.step), move.phase, move.takes)
        node = self._nodes.setdefault(key, len(self._game.places) + len(self._nodes))
        step, chart = move.step, self._data.procedure.chart
        puts = [place for place in move.puts if self._is_own(place)]
        if move.procedure is not self._data.procedure:
            return Passage(takes[0], node, self.shared, [(p, self.shared) for p in puts], False)
        kept = self._data.tracked if len(takes) == 1 and self._carries(takes[0]) else self.shared
        if not (move.phase is Phase.BEGIN and isinstance(step, Task)):
            kept -= self._changes(move)
        if step.has_listener:  # it may run after the test
            return Passage(takes[0], node, kept, [(place, self.shared) for place in puts], False)
        targets = [(place, self._into(place)) for place in puts]
        forks = len(chart.exits(step)) > 1 and chart.split(step) is not Mode.EXCLUSIVE
        copies = (
            forks
            or isinstance(step, Scope)
            or sum(passing != self.shared for _, passing in targets) > 1
        )
        if not puts and step.scope and step.id not in self._data.writes.concurrent:
            layout = self._game.pools[move.procedure.id].layout
            targets, copies = [(layout.active[step.scope], self.carried)], True
        return Passage(takes[0], node, kept, targets, copies)

    def _changes(self, move: Move) -> Variables:
        if (step := move.step).id not in self._changed:
            writes = self._data.writes
            changed = (name for name in self._data.tracked if writes.changes(step, name))
            self._changed[step.id] = frozenset(changed)
        return self._changed[step.id]

    def _into(self, place: int) -> Variables:
        """The variables that a token brings to a place. A scope has them from its last step."""
        kind, _, step = self._game.places[place]
        is_scope = kind is PlaceKind.ACTIVE and isinstance(step, Scope)
        return self._data.tracked if self._carries(place) and not is_scope else self.shared

    def _carries(self, place: int) -> bool:
        kind, _, step = self._game.places[place]
        return kind in (PlaceKind.BEFORE, PlaceKind.ACTIVE) and not is_deferred(step)

    def _is_own(self, place: int) -> bool:
        kind, procedure, _ = self._game.places[place]
        return procedure is self._data.procedure and kind not in _IDLE
