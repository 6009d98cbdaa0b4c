"""All that some things lead to."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_N = TypeVar("_N", bound=Hashable)


def reachable(roots: Iterable[_N], successors: Callable[[_N], Iterable[_N]]) -> set[_N]:
    """The roots, and all that they lead to."""
    found = set(roots)
    pending = list(found)
    for node in pending:
        for target in successors(node):
            if target not in found:
                found.add(target)
                pending.append(target)
    return found
