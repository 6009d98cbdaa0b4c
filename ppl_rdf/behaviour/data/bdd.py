"""Reduced ordered binary decision diagrams (Bryant, 1986): Boolean functions in normal form.

A function is the number of its root, so two are equal just if their numbers are.
"""

from sys import maxsize
from threading import Lock

NEVER, ALWAYS = 0, 1


class Diagrams:
    """The nodes of some functions of numbered bits. Lower bits are nearer the root."""

    def __init__(self) -> None:
        self._nodes = [(maxsize, NEVER, NEVER), (maxsize, ALWAYS, ALWAYS)]
        self._supports = [0, 0]  # for each node, the set of bits that it depends on
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._combined: tuple[dict[tuple[int, int], int], ...] = ({}, {})
        self._negated = {NEVER: ALWAYS, ALWAYS: NEVER}
        self._projected: dict[tuple[int, int], int] = {}
        self._lock = Lock()

    def bit(self, bit: int) -> int:
        """The function that is true where a bit is."""
        return self._node(bit, NEVER, ALWAYS)

    def support(self, function: int) -> int:
        """The set of bits on which a function depends."""
        return self._supports[function]

    def both(self, first: int, second: int) -> int:
        return self._combine(NEVER, first, second)

    def either(self, first: int, second: int) -> int:
        return self._combine(ALWAYS, first, second)

    def negation(self, function: int) -> int:
        if (found := self._negated.get(function)) is None:
            bit, low, high = self._nodes[function]
            found = self._node(bit, self.negation(low), self.negation(high))
            self._negated[function] = found
        return found

    def same(self, first: int, second: int) -> int:
        """The function that is true where two agree."""
        neither = self.negation(self.either(first, second))
        return self.either(self.both(first, second), neither)

    def exists(self, bits: int, function: int) -> int:
        """The function that is true where some values of a set of bits make another so."""
        if not (bits := bits & self._supports[function]):
            return function
        if (found := self._projected.get((bits, function))) is None:
            bit, low, high = self._nodes[function]
            low, high = self.exists(bits, low), self.exists(bits, high)
            found = self.either(low, high) if bits >> bit & 1 else self._node(bit, low, high)
            self._projected[bits, function] = found
        return found

    def _combine(self, deciding: int, first: int, second: int) -> int:
        if first > second:
            first, second = second, first
        if first <= ALWAYS or first == second:
            return deciding if first == deciding else second
        known = self._combined[deciding]
        if (found := known.get((first, second))) is None:
            bit, low, high = self._nodes[first]
            other, other_low, other_high = self._nodes[second]
            if bit < other:
                other_low = other_high = second
            elif other < bit:
                bit, low, high = other, first, first
            low = self._combine(deciding, low, other_low)
            high = self._combine(deciding, high, other_high)
            found = known[first, second] = self._node(bit, low, high)
        return found

    def _node(self, bit: int, low: int, high: int) -> int:
        if low == high:
            return low
        node = (bit, low, high)
        if node not in self._numbers:
            with self._lock:  # threads may share a game
                self._supports.append(1 << bit | self._supports[low] | self._supports[high])
                self._nodes.append(node)
                self._numbers.setdefault(node, len(self._nodes) - 1)
        return self._numbers[node]
