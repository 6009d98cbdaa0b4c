"""The one search loop, under the state space, the product with a rule, and replay.

Each of those is a strategy: it says what a node is, which moves to follow, and when to stop.

    search = Search([start])
    for number, node in search:
        for label, target in successors(node):
            if target not in search.numbers:
                search.add(target, number, label)
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from sys import maxsize
from typing import Generic, TypeVar

from ppl_rdf.behaviour.game.moves import State

MAX_TOKENS = 4
"""A run is not followed further once it has more tokens on one place, or messages in one queue."""

TOO_MANY_TOKENS = f"runs with over {MAX_TOKENS} tokens or messages at one step were not followed"

_TURNS = 4

_Node = TypeVar("_Node", bound=Hashable)
_Label = TypeVar("_Label")


class Search(Generic[_Node, _Label]):
    """The nodes found so far, numbered from 0, each with the edge by which it was first reached.

    It goes breadth first, for short paths, until it has `depth_first_from` nodes. With a
    `size`, it then mostly takes the smallest node, and the newest once in `_TURNS`.
    """

    def __init__(
        self,
        roots: Iterable[_Node],
        depth_first_from: int = maxsize,
        size: Callable[[_Node], int] | None = None,
    ) -> None:
        self.nodes = list(dict.fromkeys(roots))
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self._roots = len(self.nodes)
        self._parents: list[int] = []  # of the nodes after the roots
        self._labels: list[_Label] = []
        self._pending = deque(range(self._roots))
        self._depth_first_from, self._size = depth_first_from, size

    def __iter__(self) -> Iterator[tuple[int, _Node]]:
        """Each node that is still to be expanded, with its number, as long as more are added."""
        nodes, pending, broad = self.nodes, self._pending, self._depth_first_from
        while pending and len(nodes) < broad:
            number = pending.popleft()
            yield number, nodes[number]
        for number in self._smallest_and_newest(self._size) if self._size else self._newest():
            yield number, nodes[number]

    def _newest(self) -> Iterator[int]:
        while self._pending:
            yield self._pending.pop()

    def _smallest_and_newest(self, size: Callable[[_Node], int]) -> Iterator[int]:
        """Small states lead to an ending, and new ones past a fork: neither always pays."""
        heap: list[tuple[int, int]] = []
        stack: list[int] = []
        waiting: set[int] = set()
        for turn in count():
            while self._pending:
                stack.append(number := self._pending.popleft())
                waiting.add(number)
                heappush(heap, (size(self.nodes[number]), -number))
            if not waiting:
                return
            number = -1
            while number not in waiting:
                number = -heappop(heap)[1] if turn % _TURNS else stack.pop()
            waiting.remove(number)
            yield number

    def add(self, node: _Node, parent: int, label: _Label) -> int:
        """Takes in a node that is new, and returns its number."""
        number = self.numbers[node] = len(self.nodes)
        self.nodes.append(node)
        self._parents.append(parent)
        self._labels.append(label)
        self._pending.append(number)
        return number

    def path(self, number: int) -> tuple[_Node, tuple[_Label, ...]]:
        """The root from which a node was reached, and the labels on the way from there."""
        labels = []
        while (index := number - self._roots) >= 0:
            labels.append(self._labels[index])
            number = self._parents[index]
        return self.nodes[number], tuple(reversed(labels))

    def path_from(self, ancestor: int, number: int) -> tuple[_Label, ...] | None:
        """The labels on the way to a node from another, if it was first reached through that."""
        labels = []
        while number > ancestor and (index := number - self._roots) >= 0:
            labels.append(self._labels[index])
            number = self._parents[index]
        return tuple(reversed(labels)) if number == ancestor else None


def overflows(state: State) -> bool:
    """Whether some place has more than `MAX_TOKENS` tokens."""
    return len(state) > MAX_TOKENS and any(map(int.__eq__, state, state[MAX_TOKENS:]))


def stopped_after(states: int) -> str:
    """The sentence for a search whose budget ran out."""
    return f"the search stopped after {states:,} states"
