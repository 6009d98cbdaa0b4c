"""The conditions of one procedure as Boolean functions, with a bit for each comparison."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import reduce

from ppl_rdf.behaviour.data.bdd import ALWAYS, NEVER
from ppl_rdf.behaviour.data.knowledge import Memory, Stage
from ppl_rdf.behaviour.data.lifetimes import Lifetimes, Passage, Variables
from ppl_rdf.behaviour.data.procedure import Cell, ProcedureData
from ppl_rdf.behaviour.data.variables import connected, steady_variables, subjects
from ppl_rdf.behaviour.satisfiability import leaves
from ppl_rdf.model.conditions import And, Condition, Not, Or


class Encoding:
    """A comparison of tracked variables has a bit for each of their instances.

    Any other has one bit, which is local: it is forgotten as soon as it has been tested.
    """

    def __init__(self, memory: Memory, data: ProcedureData, lifetimes: Lifetimes) -> None:
        self._memory, self._data, self._lifetimes = memory, data, lifetimes
        self.diagrams = memory.diagrams
        self.local = 0  # the set of local bits
        self._group = {leaf: group for group in data.groups for leaf in group}
        self._variables = {leaf: steady_variables(leaf) for leaf in self._group}
        self._bits: dict[Hashable, int] = {}
        self._theories: dict[tuple[int, ...], int] = {}
        self._live: dict[int, dict[Condition, int]] = {node: {} for node in lifetimes.live}
        for leaf, names in self._variables.items():  # so that a copy is next to its original
            for node, live in lifetimes.live.items():
                if live.issuperset(names):
                    self._live[node][leaf] = self._bit(leaf, node)
        for node, bits in self._live.items():
            if node < len(memory.needed):
                memory.needed[node] = sum(1 << bit for bit in bits.values())

    def function(self, condition: Condition, node: int) -> int:
        """The function that is true where a condition is, whether or not any values make it so."""
        diagrams = self.diagrams
        match condition:
            case And(parts):
                return self.all_of(self.function(part, node) for part in parts)
            case Or(parts):
                return self.any_of(self.function(part, node) for part in parts)
            case Not(operand):
                return diagrams.negation(self.function(operand, node))
            case _:
                return diagrams.bit(self._bit(condition, node))

    def all_of(self, functions: Iterable[int]) -> int:
        return reduce(self.diagrams.both, functions, ALWAYS)

    def any_of(self, functions: Iterable[int]) -> int:
        return reduce(self.diagrams.either, functions, NEVER)

    def groups(self, conditions: Iterable[Condition]) -> Sequence[Cell]:
        """The comparisons in some conditions, and all that are tracked with them, in groups."""
        found = dict.fromkeys(leaf for condition in conditions for leaf in leaves(condition))
        tracked = {id(group): group for leaf in found if (group := self._group.get(leaf))}
        local = connected((leaf for leaf in found if leaf not in self._group), subjects)
        return [*tracked.values(), *map(tuple, local)]

    def theory(self, conditions: Iterable[Condition], node: int) -> int:
        """The function that is true where some values give the comparisons those outcomes."""
        return self.all_of(self._theory(group, node) for group in self.groups(conditions))

    def among(self, group: Cell, node: int, wanted: Callable[[Cell], bool] = bool) -> int:
        """The function that is true of the wanted ways in which some comparisons can come out."""
        cells = self._data.cells(group)
        if cells is None:
            return ALWAYS
        return self.any_of(self.function(And(cell[::-1]), node) for cell in filter(wanted, cells))

    def learnt(self, function: int) -> int:
        """What a function says of the bits that last."""
        return self.diagrams.exists(self.local, function)

    def bits(self, variables: Variables, node: int) -> int:
        """The set of the bits that are live at a node and turn on any of some variables."""
        live = self._live.get(node, {}) if variables else {}
        changed = (leaf for leaf in live if not variables.isdisjoint(self._variables[leaf]))
        return sum(1 << live[leaf] for leaf in changed)

    def arrivals(self, passage: Passage) -> Iterator[Stage]:
        """What becomes of knowledge as a move puts its tokens."""
        diagrams, carried = self.diagrams, self._lifetimes.carried
        own = self._live.get(passage.node, {})
        for place, passing in passage.targets:
            forgets = self.bits(carried - passing, place)
            copied = ALWAYS
            for leaf, bit in self._live.get(place, {}).items() if passage.copies else ():
                if own.get(leaf, bit) != bit and not forgets >> bit & 1:
                    forgets |= 1 << bit
                    same = diagrams.same(diagrams.bit(bit), diagrams.bit(own[leaf]))
                    copied = diagrams.both(copied, same)
            yield Stage(forgets, copied)

    def _theory(self, group: Cell, node: int) -> int:
        key = tuple(self._bit(leaf, node) for leaf in group)
        if key not in self._theories:
            self._theories[key] = self.among(group, node)
        return self._theories[key]

    def _bit(self, leaf: Condition, node: int) -> int:
        instances = (self._lifetimes.instance(name, node) for name in self._variables.get(leaf, ()))
        if (bit := self._bits.get(key := (leaf, *instances))) is None:
            bit = self._bits[key] = self._memory.bits
            self._memory.bits += 1
            self.local |= (leaf not in self._group) << bit
        return bit
