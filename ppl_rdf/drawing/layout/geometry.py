"""Points, boxes, and text measured without a font."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from ppl_rdf.model.names import collapse

LINE_HEIGHT = 15
ELLIPSIS = "…"


class _Widths(dict[str, float]):
    def __missing__(self, letter: str) -> float:
        return 12 if unicodedata.east_asian_width(letter) in "WF" else 6.8


# The widths of Helvetica and Arial at 12 pixels, rounded up to a few classes.
_WIDTHS = _Widths(
    {
        **dict.fromkeys(map(chr, range(128)), 6.8),
        **dict.fromkeys("ijl'|", 2.8),
        **dict.fromkeys(" ftI.,:;!/\\[]", 3.4),
        **dict.fromkeys('r()-"`{}*', 4.2),
        **dict.fromkeys("cksvxyzJ", 6.1),
        **dict.fromkeys("ABEFKPSTVXYZ&", 8.1),
        **dict.fromkeys("CDGHNOQRUw", 9.1),
        **dict.fromkeys("mM%", 10.3),
        **dict.fromkeys("W@…", 12.0),
    }
)
_PARTS = re.compile(r"[^_]*_+|.+")


class Point(NamedTuple):
    """A position or an offset, in pixels."""

    x: int
    y: int


class Box(NamedTuple):
    """A rectangle, by its upper left corner and its size in pixels."""

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return Point(self.x + self.width // 2, self.y + self.height // 2)

    def moved(self, by: Point) -> "Box":
        x, y, width, height = self
        return Box(x + by.x, y + by.y, width, height)

    def around(self, others: Iterable["Box"]) -> "Box":
        """The least box that holds this one and the others."""
        left, top, right, bottom = self.x, self.y, self.right, self.bottom
        for x, y, width, height in others:
            left, right = min(left, x), max(right, x + width)
            top, bottom = min(top, y), max(bottom, y + height)
        return Box(left, top, right - left, bottom - top)

    def overlaps(self, other: "Box") -> bool:
        """Whether the two share more than an edge."""
        return (
            self.x < other.right
            and other.x < self.right
            and self.y < other.bottom
            and other.y < self.bottom
        )

    @classmethod
    def between(cls, one: Point, other: Point) -> "Box":
        x, y = min(one.x, other.x), min(one.y, other.y)
        return cls(x, y, abs(one.x - other.x), abs(one.y - other.y))


class Text(NamedTuple):
    """Lines of text, and the box that they fill."""

    lines: tuple[str, ...]
    box: Box

    def moved(self, by: Point) -> "Text":
        return Text(self.lines, self.box.moved(by))


NO_TEXT = Text((), Box(0, 0, 0, 0))


def text_width(text: str) -> int:
    """The estimated width of a line of text, in pixels."""
    return round(_length(text))


def _length(text: str) -> float:
    return sum(map(_WIDTHS.__getitem__, text))


def wrap(text: str, width: int, most_lines: int = 8) -> Text:
    """Text broken at spaces. A word that is too wide breaks at underscores, else anywhere."""
    if not text:
        return NO_TEXT
    text = collapse(text[: most_lines * width])
    if (widest := text_width(text)) <= width:
        lines = [text] if text else []
    else:
        lines = _broken(text, width)
        if len(lines) > most_lines:
            lines[most_lines - 1 :] = [lines[most_lines - 1][:-2] + ELLIPSIS]
        widest = max(map(text_width, lines))
    return Text(tuple(lines), Box(0, 0, widest + widest % 2, LINE_HEIGHT * len(lines)))


def _broken(text: str, width: int) -> list[str]:
    lines = []
    line, filled = "", 0.0
    for word in text.split():
        for piece, length in _pieces(word, width):
            if line and round(filled + length) > width:
                lines.append(line.rstrip())
                line, filled = "", 0.0
            line, filled = line + piece, filled + length
        line, filled = f"{line} ", filled + _WIDTHS[" "]
    return [*lines, line.rstrip()]


def _pieces(word: str, width: int) -> list[tuple[str, float]]:
    """The parts of a word between which a line may break, each with its width."""
    if round(length := _length(word)) <= width:
        return [(word, length)]
    parts = _PARTS.findall(word)
    pieces = (piece for part in parts for piece in (part if text_width(part) > width else [part]))
    return [(piece, _length(piece)) for piece in pieces]
