"""Partial orders of tasks, and the chart that allows just their linearisations."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ppl_rdf._util.bitsets import members
from ppl_rdf._util.frozen import replace
from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.model.blocks import Block, Parallel, Series
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.diagnostics import NOWHERE, InputError, Position
from ppl_rdf.model.names import unused
from ppl_rdf.model.steps import Gateway, Mode, Step, Task

# Blocks are walked by recursion, so an order that nests deeper becomes a plain graph.
_MAX_BLOCK_DEPTH = 30


def order_chart(
    tasks: Sequence[Task], pairs: Sequence[tuple[int, int]], position: Position = NOWHERE
) -> Chart:
    """The chart of tasks of which each pair of indices puts the first before the second.

    Its arcs are the order's transitive reduction. A series-parallel order gets gateways that
    nest as blocks do, and any other a parallel gateway wherever arcs fork or join.
    """
    if pairs == list(pairwise(range(len(tasks)))):  # as nearly all are
        return build_chart(Series(tuple(tasks)), position)
    tasks, later = _closure(tasks, pairs, position)
    block = _blocks(tasks, later, range(len(tasks)), position, _MAX_BLOCK_DEPTH)
    return _graph(tasks, later, position) if block is None else build_chart(block, position)


def _closure(
    tasks: Sequence[Task], pairs: Iterable[tuple[int, int]], position: Position
) -> tuple[list[Task], list[int]]:
    """The tasks in an order that fits the pairs, and for each the set of those after it."""
    successors: list[list[int]] = [[] for _ in tasks]
    waiting: Counter[int] = Counter()
    for first, second in pairs:
        successors[first].append(second)
        waiting[second] += 1
    ready = [index for index in range(len(tasks)) if not waiting[index]]
    places: dict[int, int] = {}
    while ready:
        index = heapq.heappop(ready)
        places[index] = len(places)
        for successor in successors[index]:
            waiting[successor] -= 1
            if not waiting[successor]:
                heapq.heappush(ready, successor)
    if len(places) < len(tasks):
        stuck = ", ".join(tasks[index].source_id or str(tasks[index]) for index in sorted(+waiting))
        raise InputError.at(f"the ordering has a cycle, so these never start: {stuck}", position)
    later = [0] * len(tasks)
    for index, place in reversed(places.items()):
        for successor in successors[index]:
            later[place] |= 1 << places[successor] | later[places[successor]]
    return [tasks[index] for index in places], later


def _blocks(
    tasks: Sequence[Task], later: Sequence[int], part: Sequence[int], at: Position, depth: int
) -> Block | None:
    """A part of the order as nested series and parallels, or None if it is not made of them."""
    if len(part) <= 1:
        return Series(tuple(tasks[index] for index in part))
    stages = _stages(later, part)
    pieces = stages if len(stages) > 1 else _strands(later, part)
    if len(pieces) == 1 or not depth:
        return None
    blocks = []
    for piece in pieces:
        if (block := _blocks(tasks, later, piece, at, depth - 1)) is None:
            return None
        blocks.append(block)
    if len(stages) > 1:
        return Series(tuple(blocks))
    return Parallel(Gateway(kind="parallel", mode=Mode.PARALLEL, position=at), tuple(blocks))


def _stages(later: Sequence[int], part: Sequence[int]) -> list[list[int]]:
    """The part, cut wherever all before the cut come before all after it."""
    rest, after_all = sum(1 << index for index in part), -1
    stages: list[list[int]] = [[]]
    for index in part:
        stages[-1].append(index)
        rest ^= 1 << index
        after_all &= later[index]
        if rest and after_all & rest == rest:
            stages.append([])
    return stages


def _strands(later: Sequence[int], part: Sequence[int]) -> list[list[int]]:
    """The part, split into the most pieces that have no order between them."""
    whole, covered = sum(1 << index for index in part), 0
    strands: list[int] = []
    for index in part:
        if not covered >> index & 1:
            strand = 1 << index | later[index] & whole
            if strand & covered:
                met = sum(other for other in strands if other & strand)
                strands = [other for other in strands if not other & strand]
                strand |= met
            strands.append(strand)
            covered |= strand
    return sorted(list(members(strand)) for strand in strands)


def _graph(tasks: Sequence[Task], later: Sequence[int], position: Position) -> Chart:
    steps = build_chart(Series(tuple(tasks)), position).steps
    end = 1 << len(steps) - 1
    after = [2 * end - 2, *(bits << 1 | end for bits in later), 0]
    pairs = []
    for index, rest in enumerate(after):
        while rest:
            nearest = next(members(rest))
            pairs.append((index, nearest))
            rest &= ~(1 << nearest | after[nearest])
    taken = {step.id for step in steps}
    gateway = Gateway(kind="parallel", mode=Mode.PARALLEL, position=position)

    def gateways(ends: Iterable[int], suffix: str) -> dict[int, Gateway]:
        busy = (index for index, count in Counter(ends).items() if count > 1)
        return {n: replace(gateway, id=unused(f"{steps[n].id}-{suffix}", taken)) for n in busy}

    forks = gateways((first for first, _ in pairs), "fork")
    joins = gateways((second for _, second in pairs), "join")
    placed: list[Step] = []
    arcs = []
    for index, step in enumerate(steps):
        chain = [part for part in (joins.get(index), step, forks.get(index)) if part]
        arcs += [Arc(first.id, second.id) for first, second in pairwise(chain)]
        placed += chain
    arcs += [Arc(forks.get(a, steps[a]).id, joins.get(b, steps[b]).id) for a, b in pairs]
    return Chart(tuple(placed), tuple(arcs))
