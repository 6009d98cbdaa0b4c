"""Finding a state's successors without trying every action."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.planning.ground_task import GroundAction, Number, fixed
from ppl_rdf.planning.instances import Fact

_MAX_REMEMBERED = 4096


class Transition(NamedTuple):
    """An action's number and, for a plain task, all that it does."""

    action: int
    keep: int
    add: int
    cost: Number


class _Shelf(NamedTuple):
    """Actions that need one atom, the atoms that they test, and answers for values of those."""

    tested: int
    entries: list[tuple[int, int, Transition]]
    remembered: dict[int, list[Transition]]


class SuccessorGenerator:
    """An index that finds the actions that may apply in a state.

    Files each action under the atom of its precondition that is least likely to be true.

    Of actions that are the same but for their names, only the first is kept.
    """

    def __init__(
        self, actions: Sequence[GroundAction], bits: Mapping[Fact, int], sample: Collection[Fact]
    ) -> None:
        atoms = list(bits)
        possible = Counter(atom.symbol for atom in atoms)
        true = Counter(fact.symbol for fact in sample)
        distinct: dict[object, int] = {}
        for number, action in enumerate(actions):
            distinct.setdefault(action[1:], number)
        needs = {n: list(members(actions[n].precondition.true)) for n in distinct.values()}
        demand = Counter(place for places in needs.values() for place in places)
        likelihood = [
            (true[a.symbol] / possible[a.symbol], -demand[n]) for n, a in enumerate(atoms)
        ]
        entries: dict[int, list[tuple[int, int, Transition]]] = {0: []}
        for number, places in needs.items():
            test, effect = actions[number].precondition, actions[number].effects[0]
            move = Transition(number, ~effect.delete, effect.add, fixed(effect.cost) or 0)
            key = 1 << min(places, key=likelihood.__getitem__) if places else 0
            entries.setdefault(key, []).append((test.true | test.false, test.true, move))
        self._keys = sum(entries)
        self._shelves = {key: _Shelf(_tested(each), each, {}) for key, each in entries.items()}

    def moves(self, atoms: int) -> list[Transition]:
        """In order, the actions whose preconditions hold as far as single atoms go."""
        found: list[Transition] = []
        keys, key = atoms & self._keys, 0
        while True:
            tested, entries, remembered = self._shelves[key]
            if entries:
                moves = remembered.get(atoms & tested)
                if moves is None:
                    moves = [move for mask, true, move in entries if atoms & mask == true]
                    if len(remembered) < _MAX_REMEMBERED:
                        remembered[atoms & tested] = moves
                found += moves
            if not keys:
                found.sort()
                return found
            key = keys & -keys
            keys ^= key


def _tested(entries: Sequence[tuple[int, int, Transition]]) -> int:
    tested = 0
    for mask, _, _ in entries:
        tested |= mask
    return tested
