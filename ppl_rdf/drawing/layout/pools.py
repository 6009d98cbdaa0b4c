"""Stacking the pools of a collaboration, and routing the messages between them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise, permutations
from typing import NamedTuple

from ppl_rdf.drawing.layout.figures import GATEWAY_SIZE
from ppl_rdf.drawing.layout.geometry import Box, Point, Text, wrap
from ppl_rdf.drawing.layout.placement import Layout
from ppl_rdf.model.sources import MessageEnd, MessageFlow

_CLEARANCE = 6
_JOG = 10  # how far a message leaves its step before it may turn
_FARTHEST_JOG = 600
_POOL_GAP = 30
_MOST_REORDERED = 6


class MessageRoute(NamedTuple):
    """The polyline of a message flow, and its label."""

    message: MessageFlow
    points: list[Point]
    label: Text


class _End(NamedTuple):
    """Where a message meets a pool, and its way from there to the channel next to that pool."""

    pool: str
    points: list[Point]
    gap: int  # 0 is below the first pool


class _Plan(NamedTuple):
    """A message's way, but for how high it runs in each gap that it goes along."""

    message: MessageFlow
    ends: tuple[_End, _End]
    crossings: list[tuple[int, tuple[int, int]]]  # a gap, and from where to where
    label: Text

    def precedence(self) -> int:
        """Two messages that slant the same way do not cross if the one ahead runs higher."""
        upper, lower = (end.points[-1] for end in sorted(self.ends, key=lambda e: -e.points[-1].y))
        return -upper.x if upper.x < lower.x else upper.x


def leaves_downward(order: Mapping[str, int], end: MessageEnd, other: MessageEnd) -> bool:
    """Whether a message flow leaves this end downward, towards the pool of the other."""
    return order[end.procedure] <= order[other.procedure]


def pool_order(pools: Sequence[str], messages: Sequence[MessageFlow]) -> Sequence[str]:
    """The pools from top to bottom: where they are few, so that messages pass the fewest."""
    pairs = Counter((each.sender.procedure, each.receiver.procedure) for each in messages)

    def passed(order: Sequence[str]) -> int:
        return sum(n * abs(order.index(a) - order.index(b)) for (a, b), n in pairs.items())

    return min(permutations(pools), key=passed) if len(pools) <= _MOST_REORDERED else pools


def stack(
    pools: Mapping[str, Layout], messages: Sequence[MessageFlow], left: int, top: int
) -> tuple[dict[str, int], list[MessageRoute]]:
    """How far down each pool goes, if all were laid out at height 0, and each message's way.

    A message that passes other pools goes round them, to the left of `left`.
    """
    plans = list(_plans(pools, messages, left))
    channels: defaultdict[int, list[list[range]]] = defaultdict(list)
    levels = {}
    for plan in sorted(plans, key=_Plan.precedence):
        for gap, pair in plan.crossings:
            stretch = range(min(pair), max(pair) + plan.label.box.width + _JOG)
            levels[plan.message, gap] = _level(channels[gap], stretch)
    pitch = 2 * _CLEARANCE + max((plan.label.box.height for plan in plans), default=0)
    tops, floors = {}, []
    for index, (pool, layout) in enumerate(pools.items()):
        tops[pool] = top
        floors.append(top + layout.box.height)
        top = floors[-1] + _POOL_GAP + pitch * len(channels[index])
    routes = []
    for message, ends, crossings, label in plans:
        middle = [
            Point(x, floors[gap] + _CLEARANCE + pitch * (levels[message, gap] + 1))
            for gap, pair in crossings
            for x in pair
        ]
        way, back = ([Point(x, y + tops[end.pool]) for x, y in end.points] for end in ends)
        points = _straightened(way + middle + back[::-1])
        corner = Point(max(middle[:2]).x + _CLEARANCE, middle[0].y - label.box.height - 2)
        routes.append(MessageRoute(message, points, label.moved(corner)))
    return tops, routes


def _plans(
    pools: Mapping[str, Layout], messages: Sequence[MessageFlow], left: int
) -> Iterator[_Plan]:
    order = {pool: index for index, pool in enumerate(pools)}
    obstacles = {pool: list(_obstacles(layout)) for pool, layout in pools.items() if messages}

    def end(own: MessageEnd, other: MessageEnd, x: int) -> _End:
        layout, downward = pools[own.procedure], leaves_downward(order, own, other)
        border = layout.box.bottom if downward else layout.box.y
        points = [Point(x, border)]
        if own.step in layout.shapes:
            points = _way_out(layout.shapes[own.step], border, obstacles[own.procedure])
        return _End(own.procedure, points, order[own.procedure] - (not downward))

    detours = count(left - 2 * _CLEARANCE, -2 * _CLEARANCE)
    for index, message in enumerate(messages):
        sender, receiver = message.sender, message.receiver
        first = end(sender, receiver, left + 80 + 40 * index)
        last = end(receiver, sender, first.points[-1].x)
        if not sender.step and receiver.step:
            first = end(sender, receiver, last.points[-1].x)
        xs = [first.points[-1].x, last.points[-1].x]
        if first.gap != last.gap:
            xs.insert(1, next(detours))
        crossings = list(zip((first.gap, last.gap), pairwise(xs), strict=False))
        yield _Plan(message, (first, last), crossings, wrap(message.label, 90))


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
        yield from (_upright(a, b) for a, b in pairwise(route.points) if a.x == b.x)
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
    obstacles.append(_upright(points[2], points[3]))
    return points


def _upright(one: Point, other: Point) -> Box:
    """A line with the room that its arrow needs."""
    return Box.between(Point(one.x - _JOG, one.y), Point(other.x + _JOG, other.y))


def _holds(outer: Box, inner: Box) -> bool:
    return outer.x <= inner.x and outer.y <= inner.y and outer.overlaps(inner)


def _straightened(points: list[Point]) -> list[Point]:
    """A line without the points at which it does not turn."""
    kept = points[:1]
    for point, after in pairwise(points[1:]):
        if not (kept[-1].x == point.x == after.x or kept[-1].y == point.y == after.y):
            kept.append(point)
    return [*kept, points[-1]]
