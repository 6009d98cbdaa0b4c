"""Proving that a plain task has no plan, by what no action changes, without visiting its states.

Two atoms may never be true together. Or some count of true atoms and pairs of atoms may always
stay odd or even, and be otherwise in the goal, as on a sliding board with two tiles swapped.
Whether any such count exists is linear algebra, in which a set is a vector and `^` adds.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.planning.ground_task import GroundCondition, GroundTask

MAX_ATOMS = 256  # memory grows as the fourth power, to 200 MB


class _Known(NamedTuple):
    """The atoms whose values are known, and those of them that are true."""

    atoms: int
    true: int


class _Flat(NamedTuple):
    """One state, and all that differ from it by a sum of `free` vectors."""

    state: int
    free: Sequence[int]


class _Span:
    """All sums of some vectors, kept as a basis in which no two have the same highest bit."""

    def __init__(self, vectors: Iterable[int]) -> None:
        self.basis: dict[int, int] = {}
        for vector in vectors:
            if rest := self.remainder(vector):
                self.basis[rest.bit_length()] = rest

    def remainder(self, vector: int) -> int:
        """What is left once its highest bit cannot be cancelled: 0 if it is such a sum."""
        while other := self.basis.get(vector.bit_length()):
            vector ^= other
        return vector


def is_refuted(task: GroundTask) -> bool:
    """Whether invariants prove that the task has no plan. False says nothing."""
    size, start = len(task.atoms), task.start.atoms
    companions = _companions(task)
    if (goal := _known(task.goal, companions)) is None:
        return True
    steps: dict[tuple[_Known, int], None] = {}
    for _, precondition, (effect,) in task.actions:
        if known := _known(precondition, companions):
            if (effect.add | effect.delete) & ~known.atoms:
                return False  # what this action changes depends on the state
            after = known.true & ~effect.delete | effect.add
            # An action and its reverse change every count alike.
            steps[_Known(known.atoms, min(known.true, after)), known.true ^ after] = None
    flips = list(_Span(flipped for _, flipped in steps).basis.values())

    def states(known: _Known) -> _Flat | None:
        """The states that agree with what is known, of those that any flips could lead to."""
        span = _Span((flipped & known.atoms) << size | flipped for flipped in flips)
        way = span.remainder(((start ^ known.true) & known.atoms) << size)
        free = [each for each in span.basis.values() if not each >> size]
        return None if way >> size else _Flat(start ^ way, free)

    if (goals := states(goal)) is None or goals.free:
        return goals is None
    changes = _Span(
        change
        for known, flipped in steps
        if (before := states(known))
        for change in _changes(before, flipped, size)
    )
    return bool(changes.remainder(_change(start, goals.state, size)))


def _pairs(firsts: int, seconds: int, size: int) -> int:
    """The set of pairs with one atom from each. An atom paired with itself stands for it alone."""
    return sum(seconds << size * atom for atom in members(firsts))


def _change(before: int, after: int, size: int) -> int:
    """The pairs that are true in just one of two states."""
    return _pairs(before, before, size) ^ _pairs(after, after, size)


def _changes(states: _Flat, flipped: int, size: int) -> Iterator[int]:
    """Vectors that span the changes that a flip makes to any of these states."""
    yield _change(states.state, states.state ^ flipped, size)
    for free in states.free:
        yield _pairs(flipped, free, size) ^ _pairs(free, flipped, size)


def _companions(task: GroundTask) -> list[int]:
    """For each atom, those that might be true at the same time. It has none if it never is."""
    reached = task.start.atoms
    companions = [reached if reached >> atom & 1 else 0 for atom in range(len(task.atoms))]
    before = None
    while before != companions:
        before = companions.copy()
        for _, precondition, (effect,) in task.actions:
            if known := _known(precondition, companions):
                after = (known.true | reached & ~known.atoms) & ~effect.delete | effect.add
                reached |= effect.add
                for atom in members(effect.add):
                    for other in members(after & ~companions[atom]):
                        companions[other] |= 1 << atom
                    companions[atom] |= after
    return companions


def _known(test: GroundCondition, companions: Sequence[int]) -> _Known | None:
    """What is certain wherever a test holds, or None if it never does."""
    possible = everything = (1 << len(companions)) - 1
    for atom in members(test.true):
        possible &= companions[atom]
    if test.true & ~possible:
        return None
    return _Known(test.true | test.false | everything & ~possible, test.true)
