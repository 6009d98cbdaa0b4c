"""Lines between shapes that someone else has placed."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import dist

from ppl_rdf.drawing.layout.geometry import Box, Point

_SLACK = 30  # how far from its shape a line may end
_DETOUR = 20


def distance(point: Point, box: Box) -> float:
    """How far a point is from a box: 0 inside it."""
    nearest = (min(max(point.x, box.x), box.right), min(max(point.y, box.y), box.bottom))
    return dist(point, nearest)


def reaches(point: Point, box: Box) -> bool:
    """Whether a line that ends at this point belongs to the box."""
    return distance(point, box) <= _SLACK


def route(start: Box, end: Box) -> list[Point]:
    """A line of level and upright pieces from one box to another, which avoids only those two."""
    (x1, y1), (x2, y2) = start.centre, end.centre
    left, right = max(start.x, end.x), min(start.right, end.right)
    if left < right and (start.bottom <= end.y or end.bottom <= start.y):
        x = (left + right) // 2
        ends = (start.bottom, end.y) if y1 < y2 else (start.y, end.bottom)
        return [Point(x, y) for y in ends]
    if start.right <= end.x:
        x = (start.right + end.x) // 2
        bends = [Point(x, y1), Point(x, y2)] if y1 != y2 else []
        return [Point(start.right, y1), *bends, Point(end.x, y2)]
    below = max(start.bottom, end.bottom) + _DETOUR
    x1, x2 = (x1 + _DETOUR, x2 - _DETOUR) if x1 == x2 else (x1, x2)
    return [Point(x1, start.bottom), Point(x1, below), Point(x2, below), Point(x2, end.bottom)]


def cropped(points: Sequence[Point], inside: Callable[[float, float], bool]) -> list[Point]:
    """A line that stops at the outline of the shape that it ends in. Some tools aim at centres."""
    kept = list(points)
    while len(kept) > 2 and inside(*kept[-2]):
        kept.pop()
    if inside(*kept[-1]) and not inside(*kept[-2]):
        outer, inner = complex(*kept[-2]), complex(*kept[-1])
        while abs(outer - inner) > 0.25:
            half = (outer + inner) / 2
            outer, inner = (outer, half) if inside(half.real, half.imag) else (half, inner)
        kept[-1] = Point(round(outer.real), round(outer.imag))
    return kept


def middle(points: Sequence[Point]) -> tuple[Point, bool]:
    """The point half way along a line, and whether the line is nearer level than upright there."""
    left = sum(dist(*piece) for piece in pairwise(points)) / 2
    for (x1, y1), (x2, y2) in pairwise(points):
        length = dist((x1, y1), (x2, y2))
        if length and left <= length:
            share = left / length
            point = Point(round(x1 + share * (x2 - x1)), round(y1 + share * (y2 - y1)))
            return point, abs(x2 - x1) >= abs(y2 - y1)
        left -= length
    return points[0], True
