"""What a state knows of its variables, and the guards by which moves add to that.

Knowledge is a Boolean function of comparisons: true of each way in which they can still come
out. It starts as "any", so no value is chosen before a test needs it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ppl_rdf.behaviour.data.bdd import ALWAYS, NEVER, Diagrams
from ppl_rdf.behaviour.game.moves import State
from ppl_rdf.model.conditions import Condition


class InformedState(tuple[int, ...]):
    """A state that knows something. It is equal only to one that knows the same."""

    known: int

    def __eq__(self, other: object) -> bool:
        return self.known == getattr(other, "known", ALWAYS) and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return tuple.__hash__(self) ^ self.known


class Stage(NamedTuple):
    """One change to knowledge: it forgets some bits, and then learns that a function is true."""

    forgets: int = 0
    learns: int = ALWAYS


class Memory:
    """The functions of one game, and for each place the bits that a token there still needs."""

    def __init__(self, places: int) -> None:
        self.diagrams = Diagrams()
        self.needed = [0] * places
        self.bits = 0  # how many there are

    def state(self, tokens: State, known: int) -> State:
        """A state with these tokens, which knows as much as can still matter to them."""
        if known != ALWAYS:
            needed = 0
            for place in tokens:
                needed |= self.needed[place]
            known = self.diagrams.exists(~needed, known)
        if known == ALWAYS:
            return tuple(tokens)
        state = InformedState(tokens)
        state.known = known
        return state


class StagedGuard:
    """A `Guard` that takes a state's knowledge through some stages."""

    def __init__(
        self,
        memory: Memory,
        stages: Sequence[Stage] = (),
        restricts: bool = False,
        outcomes: frozenset[Condition] = frozenset(),
    ) -> None:
        self.restricts, self.outcomes = restricts, outcomes
        self._memory = memory
        self._stages = [stage for stage in stages if stage != Stage()]
        self._after: dict[int, int] = {}

    def permits(self, state: State) -> bool:
        return not self.restricts or self.learnt(getattr(state, "known", ALWAYS)) != NEVER

    def after(self, state: State, tokens: State) -> State:
        return self._memory.state(tokens, self.learnt(getattr(state, "known", ALWAYS)))

    def learnt(self, known: int) -> int:
        """What is known after the move. That is `NEVER` if it cannot be made."""
        if not self._stages:
            return known
        if (found := self._after.get(known)) is None:
            diagrams, found = self._memory.diagrams, known
            for forgets, learns in self._stages:
                found = diagrams.both(diagrams.exists(forgets, found), learns)
            self._after[known] = found
        return found
