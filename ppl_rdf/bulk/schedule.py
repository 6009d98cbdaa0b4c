"""An order of work in which callees come first, and workers seldom have to wait for them."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple, TypeVar

from ppl_rdf._util.digraph import components

_T = TypeVar("_T")

Group = list[str]  # the paths of files that call each other


class Wave(NamedTuple):
    """Groups that call only into what earlier waves have as `called`."""

    called: list[Group]
    uncalled: list[Group]  # work for while the next wave waits


def waves(paths: Iterable[str], callees: Callable[[str], Iterable[str]]) -> Iterator[Wave]:
    """Long chains of calls make many thin waves, so what nothing calls is shared out among them."""
    depths: dict[str, int] = {}
    called: set[str] = set()
    levels = defaultdict(list)
    for group in components(paths, callees):
        below = {callee for path in group for callee in callees(path)}.difference(group)
        called |= below
        depth = 1 + max((depths[callee] for callee in below), default=-1)
        depths.update(dict.fromkeys(group, depth))
        levels[depth].append(group)
    unplaced = sum(map(called.isdisjoint, (group for each in levels.values() for group in each)))
    ready: deque[Group] = deque()
    for depth in range(len(levels)):
        ready.extend(filter(called.isdisjoint, levels[depth]))
        share = min(len(ready), ceil(unplaced / (len(levels) - depth)))
        unplaced -= share
        awaited = [group for group in levels[depth] if not called.isdisjoint(group)]
        yield Wave(awaited, [ready.popleft() for _ in range(share)])


def shares(items: Sequence[_T], size: Callable[[_T], int], count: int) -> list[Sequence[_T]]:
    """The items in order, cut into at most `count` runs of about one size. Each size is over 0."""
    before = [0, *accumulate(map(size, items))]
    cuts = sorted({bisect_left(before, before[-1] * n / count) for n in range(count + 1)})
    return [items[start:stop] for start, stop in pairwise(cuts)]
