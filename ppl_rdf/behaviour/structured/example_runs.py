"""A game cut down to what it takes to show some tasks of a nested chart in a run.

Branches that hold none of the tasks differ only in how they can end. So it is enough to keep
one way for each of them to come to its join, and one of them for each handler that they reach.
"""

from collections.abc import Collection, Iterator, Sequence

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.structured.regions import Fork, Node
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis
from ppl_rdf.model.steps import End


class ExampleMoves:
    """Tells the moves that are enough to give every answer about some tasks, by id, its run."""

    def __init__(self, structure: StructuralAnalysis, tasks: Collection[str]) -> None:
        self._live = live = structure.live
        self._cause = {target: node for node in reversed(live) for target in node.onward}
        self._steps = steps = {
            node: step.id for step, node in structure.tree.arrivals if node in live
        }
        homes = (node.region for node in live if steps.get(node) in tasks)
        self._holding = reachable(homes, lambda region: [region.outer] if region.outer else [])
        whole = {structure.tree.top}  # the regions that are kept as they are
        for region in structure.regions:
            if region.outer in whole and (region in self._holding or not region.fork):
                whole.add(region)
        forks = {
            region.fork for region in structure.regions if region.fork and region.outer in whole
        }
        kept = set(reachable((n for fork in forks for n in self._samples(fork)), self._causes))
        throws = (node for region in structure.regions for node in region.throws if node in kept)
        self._failing = set(map(self._last_step, throws))
        kept.update(node for node in live if node.region in whole)
        self._reached = {step for node, step in steps.items() if node in kept}
        self._failing.update(step for node, step in steps.items() if node.region in whole)
        # A branch that is taken gets its token, even if that has nowhere to go from there.
        begun = (
            region.start for region in structure.regions if region.fork and region.start in kept
        )
        kept.update([first for start in begun for first in start.onward])
        self._dropped = {
            (self._last_step(self._cause[node]), step)
            for node, step in steps.items()
            if node not in kept
        }

    def keeps(self, move: Move) -> bool:
        if move.phase is Phase.TRIGGER:
            return move.step.id in self._reached
        if move.phase is Phase.FAIL and not isinstance(move.step, End):
            return move.step.id in self._failing
        return self._dropped.isdisjoint((arc.source, arc.target) for arc in move.arcs)

    def _samples(self, fork: Fork) -> Iterator[Node]:
        """Enough of the ways in which a fork's branches can be taken, and can end."""
        live, holding = self._live, self._holding
        throws = {
            node.onward[0]: (node, branch)
            for branch in reversed(fork.taken)
            for node in branch.throws
            if node in live and branch not in holding
        }
        yield from (node for node, _ in throws.values())
        wanted = holding | {branch for _, branch in throws.values()}
        ways = {(frozenset(wanted.intersection(w.awaits)), w in live): w for w in fork.ways}
        for way in ways.values():
            yield from (b.end if way in live else b.start for b in way.awaits)

    def _causes(self, node: Node) -> Sequence[Node]:
        if node.awaits:
            return [branch.end for branch in node.awaits]
        causes = [self._cause[node]] if node in self._cause else []
        if node.region.fork and node is node.region.start:
            causes += [branch.start for branch in node.region.end.onward[0].awaits]
        return causes

    def _last_step(self, node: Node) -> str:
        """The id of the step at which a token last was, if it came the first way that it can."""
        while node not in self._steps and node in self._cause:
            node = self._cause[node]
        return self._steps.get(node, "")
