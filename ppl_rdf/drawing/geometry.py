"""Points, boxes, and text measured without a font."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

LINE_HEIGHT = 15
ELLIPSIS = "…"

# The widths of Helvetica and Arial at 12 pixels, rounded up to a few classes.
_WIDTHS = {
    **dict.fromkeys("ijl'|", 2.8),
    **dict.fromkeys(" ftI.,:;!/\\[]", 3.4),
    **dict.fromkeys('r()-"`{}*', 4.2),
    **dict.fromkeys("cksvxyzJ", 6.1),
    **dict.fromkeys("ABEFKPSTVXYZ&", 8.1),
    **dict.fromkeys("CDGHNOQRUw", 9.1),
    **dict.fromkeys("mM%", 10.3),
    **dict.fromkeys("W@…", 12.0),
}
_PARTS = re.compile(r"[^ _]*_+ ?|[^ ]+ ?")


class Point(NamedTuple):
    x: int
    y: int


class Box(NamedTuple):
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
        return Box(self.x + by.x, self.y + by.y, self.width, self.height)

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


@lru_cache(maxsize=4096)
def text_width(text: str) -> int:
    return round(sum([_WIDTHS.get(letter) or _other_width(letter) for letter in text]))


def _other_width(letter: str) -> float:
    return 12 if unicodedata.east_asian_width(letter) in "WF" else 6.8


@lru_cache(maxsize=4096)
def wrap(text: str, width: int, most_lines: int = 8) -> Text:
    """Text broken at spaces. A word that is too wide breaks at underscores, else anywhere."""
    lines: list[str] = []
    line = ""
    for word in text[: most_lines * width].split():
        for piece in _pieces(f"{word} ", width):
            if line and text_width((line + piece).rstrip()) > width:
                lines.append(line.rstrip())
                line = ""
            line += piece
    lines += filter(None, [line.rstrip()])
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [lines[most_lines - 1][:-2] + ELLIPSIS]
    widest = max(map(text_width, lines), default=0)
    return Text(tuple(lines), Box(0, 0, widest + widest % 2, LINE_HEIGHT * len(lines)))


def _pieces(word: str, width: int) -> list[str]:
    if text_width(word.rstrip()) <= width:
        return [word]
    parts = _PARTS.findall(word)
    return [p for part in parts for p in (part if text_width(part.rstrip()) > width else [part])]
