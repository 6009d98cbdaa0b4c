"""`Engine`: what works out the behaviour of one game. `CallSummaries.engine` chooses one.

`structural` is the linear-time shortcut for properly nested charts, and `search` does for any.
`independent` gives a search its relations where tokens are too many, and never meet at a join.
`marked` is the search of a game with simplifications.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ppl_rdf.behaviour.doubts import Doubts
    from ppl_rdf.behaviour.game.moves import Endings, Gap
    from ppl_rdf.behaviour.order.adjacency import Adjacency
    from ppl_rdf.behaviour.relations.from_state_space import StateSpaceRelations
    from ppl_rdf.behaviour.relations.relation_sets import RelationSets
    from ppl_rdf.behaviour.soundness.faults import Fault
    from ppl_rdf.behaviour.verdicts import Verdict
    from ppl_rdf.model.sources import Procedure
    from ppl_rdf.model.steps import Step

StepMarks = Callable[["Step | None", "Step | None"], int]
"""The bits that a run gains as one step occurs, and as one is seen through. Either may be None."""


class Need(Enum):
    """What an engine is wanted for."""

    ENDINGS = auto()
    VERDICT = auto()  # with the dead steps and the mandatory tasks
    FAULTS = auto()  # each with a witness
    OCCURRENCE = auto()  # what may and must occur, even after two tokens have met
    ORDER = auto()
    ADJACENCY = auto()  # what comes directly before and after


Outlook = tuple[bool, Sequence[str]]
"""Whether a search has found a successful run, and why it left any runs out."""


class Engine(Protocol):
    """The behaviour of a procedure, or of pools. Ask only for what it `meets`."""

    @property
    def procedures(self) -> Sequence[Procedure]: ...

    def meets(self, need: Need) -> bool: ...

    @property
    def endings(self) -> Endings: ...

    @property
    def verdict(self) -> Verdict: ...

    @property
    def limits(self) -> Sequence[str]:
        """A sentence on why some runs were not followed, if any were not."""

    @property
    def approximations(self) -> Sequence[str]:
        """A sentence for each step that the token rules only approximate."""

    @property
    def doubts(self) -> Doubts | None:
        """What the simplifications that a run can come to put in doubt, if there are any."""

    def faults(self) -> Iterable[Fault]:
        """What makes it unsound, and the faults between its pools."""

    def gaps(self, step: Step) -> set[Gap]:
        """The ways in which a run may find no arc to take out of a step."""

    def repeated_ends(self, procedure: Procedure) -> Iterable[Fault]:
        """The ends that two tokens can reach."""

    def dead_steps(self, procedure: Procedure) -> Sequence[Step]:
        """The steps that are known to occur in no run."""

    def occurring(self) -> tuple[Sequence[Step], Sequence[Step]]:
        """The steps of the runs that were found, and all that some run might have."""

    def unavoidable(self, marks: StepMarks) -> tuple[int, bool]:
        """The marks on every successful run, if there is one, and whether those are all."""

    @property
    def relation_sets(self) -> RelationSets: ...

    @property
    def adjacency(self) -> Adjacency: ...

    def examples(self, tasks: frozenset[str]) -> StateSpaceRelations:
        """A search that has a run for each answer about the tasks with these ids."""
