"""Stacking the pools of a collaboration, and routing the messages between them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from ppl_rdf.drawing.figures import GATEWAY_SIZE
from ppl_rdf.drawing.geometry import Box, Point, Text, wrap
from ppl_rdf.drawing.layout import Layout
from ppl_rdf.model.sources import Endpoint, MessageFlow

_CLEARANCE = 6
_JOG = 10  # how far a message leaves its step before it may turn
_FARTHEST_JOG = 600
_POOL_GAP = 30


class MessageRoute(NamedTuple):
    message: MessageFlow
    points: list[Point]
    label: Text


class _End(NamedTuple):
    """Where a message meets a pool, and its way from there to the channel next to that pool."""

    pool: str
    points: list[Point]
    gap: int  # 0 is below the first pool


def leaves_downward(order: Mapping[str, int], end: Endpoint, other: Endpoint) -> bool:
    return order[end.procedure] <= order[other.procedure]


def stack(
    pools: Mapping[str, Layout], messages: Sequence[MessageFlow], left: int, top: int
) -> tuple[dict[str, int], list[MessageRoute]]:
    """How far down each pool goes, if all were laid out at height 0, and each message's way.

    A message that passes other pools goes round them, to the left of `left`.
    """
    order = {pool: index for index, pool in enumerate(pools)}
    obstacles = {pool: list(_obstacles(layout)) for pool, layout in pools.items() if messages}

    def end(own: Endpoint, other: Endpoint, x: int) -> _End:
        layout, downward = pools[own.procedure], leaves_downward(order, own, other)
        border = layout.box.bottom if downward else layout.box.y
        points = [Point(x, border)]
        if own.step in layout.shapes:
            points = _way_out(layout.shapes[own.step], border, obstacles[own.procedure])
        return _End(own.procedure, points, order[own.procedure] - (not downward))

    levels: defaultdict[int, list[list[range]]] = defaultdict(list)
    planned, detours = [], count(1)
    for index, message in enumerate(messages):
        sender, receiver = message.sender, message.receiver
        first = end(sender, receiver, left + 80 + 40 * index)
        last = end(receiver, sender, first.points[-1].x)
        if not sender.step and receiver.step:
            first = end(sender, receiver, last.points[-1].x)
        xs = [first.points[-1].x, last.points[-1].x]
        if first.gap != last.gap:
            xs.insert(1, left - 2 * _CLEARANCE * next(detours))
        label = wrap(message.label, 90)
        channels = [
            (gap, _level(levels[gap], range(min(pair), max(pair) + label.box.width + _JOG)))
            for gap, pair in zip((first.gap, last.gap), pairwise(xs), strict=False)
        ]
        planned.append((message, first, last, xs, channels, label))

    pitch = _JOG + max((label.box.height for *_, label in planned), default=0)
    tops, floors = {}, []
    for index, (pool, layout) in enumerate(pools.items()):
        tops[pool] = top
        floors.append(top + layout.box.height)
        top = floors[-1] + _POOL_GAP + pitch * len(levels[index])
    routes = []
    for message, first, last, xs, channels, label in planned:
        ys = [floors[gap] + _CLEARANCE + pitch * (level + 1) for gap, level in channels]
        middle = [Point(x, y) for pair, y in zip(pairwise(xs), ys, strict=True) for x in pair]
        way, back = ([Point(x, y + tops[e.pool]) for x, y in e.points] for e in (first, last))
        corner = Point(max(xs[:2]) + _CLEARANCE, ys[0] - label.box.height - 2)
        routes.append(
            MessageRoute(message, _straightened(way + middle + back[::-1]), label.moved(corner))
        )
    return tops, routes


def _level(levels: list[list[range]], wanted: range) -> int:
    """The first level of a channel that has room for a stretch."""
    for index, taken in enumerate(levels):
        if all(other.stop < wanted.start or wanted.stop < other.start for other in taken):
            taken.append(wanted)
            return index
    levels.append([wanted])
    return len(levels) - 1


def _obstacles(layout: Layout) -> Iterator[Box]:
    yield from layout.shapes.values()
    yield from (text.box for text in layout.labels.values())
    yield from (box for datum in layout.data for box in (datum.box, datum.label.box))
    for route in layout.routes:
        yield from (Box.between(a, b) for a, b in pairwise(route.points) if a.x == b.x)
        if route.label:
            yield route.label.box


def _way_out(box: Box, border: int, obstacles: list[Box]) -> list[Point]:
    """From a shape to the border: straight if that is clear, else by the nearest clear line."""
    downward = border > box.y
    y = box.bottom if downward else box.y
    turn = y + (_JOG if downward else -_JOG)
    corridor = Box.between(
        Point(box.x - _FARTHEST_JOG, turn), Point(box.right + _FARTHEST_JOG, border)
    )
    near = [other for other in obstacles if other.overlaps(corridor) and not _holds(other, box)]
    reach = box.width // 2 - 2 * _CLEARANCE if box.width > GATEWAY_SIZE else 0
    offsets = (side * n for n in range(0, _FARTHEST_JOG, _CLEARANCE) for side in (1, -1))
    clear = (
        offset
        for offset in offsets
        for line in [
            Box(box.centre.x + offset - _CLEARANCE, corridor.y, 2 * _CLEARANCE, corridor.height)
        ]
        if not any(map(line.overlaps, near))
    )
    offset = next(clear, 0)
    x, start = box.centre.x + offset, box.centre.x + max(-reach, min(reach, offset))
    points = [Point(start, y), Point(start, turn), Point(x, turn), Point(x, border)]
    obstacles.append(Box.between(*points[2:]))
    return points


def _holds(outer: Box, inner: Box) -> bool:
    return outer.x <= inner.x and outer.y <= inner.y and outer.overlaps(inner)


def _straightened(points: list[Point]) -> list[Point]:
    """A line without the points at which it does not turn."""
    kept = points[:1]
    for point, after in pairwise(points[1:]):
        if not (kept[-1].x == point.x == after.x or kept[-1].y == point.y == after.y):
            kept.append(point)
    return [*kept, points[-1]]
