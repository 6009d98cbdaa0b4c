"""Algorithms on directed graphs: reachability, depth-first order, strongly connected components.

A graph is a function that gives a node's successors. Nothing recurses, and the order of each
result follows from that of the roots and the successors.
"""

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


def depth_first(
    roots: Iterable[_N], successors: Callable[[_N], Iterable[_N]]
) -> tuple[list[_N], list[tuple[_N, _N]]]:
    """The reachable nodes in postorder, and the back edges: those that close a cycle.

    Without the back edges, each node comes after all that it leads to.
    """
    finished: dict[_N, None] = {}
    entered: set[_N] = set()
    back_edges = []
    for root in roots:
        if root in entered:
            continue
        entered.add(root)
        stack = [(root, iter(successors(root)))]
        while stack:
            node, remaining = stack[-1]
            for target in remaining:
                if target not in entered:
                    entered.add(target)
                    stack.append((target, iter(successors(target))))
                    break
                if target not in finished:
                    back_edges.append((node, target))
            else:
                finished[stack.pop()[0]] = None
    return list(finished), back_edges


def postorder(roots: Iterable[_N], successors: Callable[[_N], Iterable[_N]]) -> list[_N]:
    """The reachable nodes, each after all that it leads to, where no cycle prevents that."""
    return depth_first(roots, successors)[0]


def cycles(nodes: Iterable[_N], successors: Callable[[_N], Iterable[_N]]) -> Iterator[list[_N]]:
    """The strongly connected components that hold a cycle, be it an edge from a node to itself."""
    for component in components(nodes, successors):
        if len(component) > 1 or component[0] in successors(component[0]):
            yield component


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
