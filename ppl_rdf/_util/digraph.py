"""Algorithms on directed graphs."""

from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView
from typing import TypeVar

_N = TypeVar("_N", bound=Hashable)


def reachable(roots: Iterable[_N], successors: Callable[[_N], Iterable[_N]]) -> KeysView[_N]:
    """The roots and all that they lead to, nearest first."""
    found = dict.fromkeys(roots)
    pending = list(found)
    for node in pending:
        for target in successors(node):
            if target not in found:
                found[target] = None
                pending.append(target)
    return found.keys()


def components(nodes: Iterable[_N], successors: Callable[[_N], Iterable[_N]]) -> Iterator[list[_N]]:
    """Tarjan's strongly connected components, each after all those that it leads to.

    A component begins with the node by which it was entered.
    """
    low: dict[_N, float] = {}
    unassigned: list[_N] = []
    for root in nodes:
        if root in low:
            continue
        low[root] = 0
        unassigned.append(root)
        stack = [(root, 0, iter(successors(root)))]
        while stack:
            node, place, remaining = stack[-1]
            for target in remaining:
                if target not in low:
                    low[target] = len(unassigned)
                    stack.append((target, len(unassigned), iter(successors(target))))
                    unassigned.append(target)
                    break
                low[node] = min(low[node], low[target])
            else:
                stack.pop()
                if low[node] < place:
                    low[stack[-1][0]] = min(low[stack[-1][0]], low[node])
                    continue
                component = unassigned[place:]
                del unassigned[place:]
                low.update(dict.fromkeys(component, float("inf")))
                yield component
