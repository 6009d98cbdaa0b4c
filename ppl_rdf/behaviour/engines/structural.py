"""The engine for charts whose forks are properly nested, which needs no search.

Every conversion comes here, so relations are imported only when they are asked for.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from ppl_rdf.behaviour.engines import Need, StepMarks
from ppl_rdf.behaviour.game.marks import has_stated_marks
from ppl_rdf.behaviour.structured.region_tree import RegionTree
from ppl_rdf.behaviour.structured.regions import NotStructuredError
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis
from ppl_rdf.behaviour.verdicts import Verdict

if TYPE_CHECKING:
    from ppl_rdf.behaviour.game import Game
    from ppl_rdf.behaviour.game.moves import Environment, Gap
    from ppl_rdf.behaviour.order.adjacency import Adjacency
    from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
    from ppl_rdf.behaviour.relations.relation_sets import RelationSets
    from ppl_rdf.model.sources import Procedure
    from ppl_rdf.model.steps import Step


def structural_engine(
    procedure: Procedure, environment: Environment, budget: int
) -> StructuralEngine | None:
    """The engine for a procedure, or None if it takes the token game to tell what it does."""
    if procedure.chart.handlers:
        from ppl_rdf.behaviour.game.compensation import Compensation

        if Compensation(procedure).targets:
            return None
    try:
        return StructuralEngine(procedure, environment, budget)
    except NotStructuredError:
        return None


class StructuralEngine:
    """An `Engine` that tells how any nested chart can end, and all else of a sound one."""

    verdict = Verdict.SOUND
    limits = approximations = ()
    doubts = None

    def __init__(self, procedure: Procedure, environment: Environment, budget: int) -> None:
        self.procedures = (procedure,)
        self.structure = StructuralAnalysis(RegionTree(procedure.chart, environment))
        self.endings = self.structure.endings
        self._unmarked = not any(map(has_stated_marks, procedure.chart.steps))
        self._environment, self._budget = environment, budget
        self._examples: dict[frozenset[str], StateSpaceRelations] = {}  # only the latest

    def meets(self, need: Need) -> bool:
        structure = self.structure
        if not (structure.tree.exact and self._unmarked):
            return False
        match need:
            case Need.ENDINGS:
                return True
            case Need.VERDICT | Need.OCCURRENCE:
                return structure.sound
            case Need.FAULTS:  # it takes a search to show how two branches come to one end
                return structure.sound and not structure.tree.shares_ends
            case Need.ORDER:
                return structure.sound and not structure.tree.escapes_join
            case Need.ADJACENCY:  # no branch of a fork may cancel another
                cancels = any(r.throws and (r.fork or r.many) for r in structure.regions)
                return self.meets(Need.ORDER) and not cancels

    def faults(self) -> tuple[()]:
        return ()

    def gaps(self, step: Step) -> set[Gap]:
        return set()

    def repeated_ends(self, procedure: Procedure) -> tuple[()]:
        return ()

    def dead_steps(self, procedure: Procedure) -> Sequence[Step]:
        return self.structure.dead

    def occurring(self) -> tuple[Sequence[Step], Sequence[Step]]:
        steps = [node.step for node in self.structure.live if node.step]
        return steps, steps

    def unavoidable(self, marks: StepMarks) -> tuple[int, bool]:
        return self.structure.unavoidable(lambda node: marks(node.step, node.finished)), True

    @cached_property
    def relation_sets(self) -> RelationSets:
        from ppl_rdf.behaviour.relations.from_regions import StructuralRelations

        return StructuralRelations(self.structure)

    @cached_property
    def adjacency(self) -> Adjacency:
        from ppl_rdf.behaviour.order.from_regions import RegionAdjacency

        return RegionAdjacency(self.structure)

    def examples(self, tasks: frozenset[str]) -> StateSpaceRelations:
        from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
        from ppl_rdf.behaviour.structured.example_runs import ExampleMoves

        if (found := self._examples.get(tasks)) is None:
            game = self._game.only(ExampleMoves(self.structure, tasks).keeps)
            found = StateSpaceRelations(game, self._budget, safe=True)
            self._examples = {tasks: found}
        return found

    @cached_property
    def _game(self) -> Game:
        from ppl_rdf.behaviour.game import Game

        return Game(self.procedures, (), self._environment)
