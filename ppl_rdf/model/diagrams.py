"""Where the author of a source drew each thing, and the compact text that stores it.

The text is a list of records with `;` between them. `plane ID` opens a sheet. Any other is a kind
of figure, an id, its coordinates, and settings: `node Pay 10,20,100,80 fill=#ffe0b2`.
"""

from collections.abc import Callable, Collection
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.diagnostics import InputError

MAX_COORDINATE = 10_000_000
MAX_STORED_BYTES = 8_000_000  # of one literal; escaped, any RDF syntax still reads it

_PLAIN = lazy_pattern(r"[A-Za-z0-9_.:-]*+[\w.:-]*")  # the first class is only the faster
_COLOUR = lazy_pattern(r"#[0-9a-f]{6}")


class FigureKind(StrEnum):
    """What a figure stands for. Only nodes, flows and messages are parts of the model."""

    NODE = "node"
    POOL = "pool"
    LANE = "lane"
    NOTE = "note"
    GROUP = "group"
    DATA = "data"
    INPUT = "input"
    OUTPUT = "output"
    STORE = "store"
    ENVELOPE = "envelope"
    OTHER = "other"  # a conversation, or a part of a choreography
    FLOW = "flow"
    MESSAGE = "message"
    ASSOCIATION = "association"


LINES = frozenset({FigureKind.FLOW, FigureKind.MESSAGE, FigureKind.ASSOCIATION})


class Bounds(NamedTuple):
    """A rectangle, by its upper left corner and its size."""

    x: int
    y: int
    width: int
    height: int

    def holds_centre(self, other: "Bounds") -> bool:
        """Whether the middle of another lies in this one."""
        x, y = other.x + other.width / 2, other.y + other.height / 2
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


class Figure(NamedTuple):
    """A shape, which has `bounds`, or a line, which has `points`."""

    kind: FigureKind
    id: str  # of what it stands for, in the source
    bounds: Bounds | None = None
    points: tuple[tuple[int, int], ...] = ()
    label: Bounds | None = None
    text: str = ""  # where the model does not hold it
    refers: tuple[str, ...] = ()  # an association's ends, a pool's process, or data's name
    expanded: bool = False  # a sub-process or call that shows its steps
    vertical: bool = False  # a pool or lane
    unmarked: bool = False  # an exclusive gateway with no cross
    several: bool = False  # a collection, or a pool of many participants
    envelope: bool = False  # a message flow that names its message
    arrows: int = 0  # of an association
    fill: str = ""  # each colour is `#rrggbb`
    stroke: str = ""
    ink: str = ""  # of the label


class Plane(NamedTuple):
    """One sheet: the collaboration, process or sub-process that it shows, and its figures."""

    subject: str
    figures: tuple[Figure, ...]


class Diagram:
    """The sheets of a source, from their text or from what makes it. Nothing is done till asked."""

    __match_args__ = ("text",)

    def __init__(self, text: str | Callable[[], str]) -> None:
        self._text = text

    @property
    def text(self) -> str:
        if not isinstance(self._text, str):
            self._text = self._text()
        return self._text

    @cached_property
    def planes(self) -> tuple[Plane, ...]:
        """Raises `InputError` for a text that is not a diagram's."""
        planes: list[tuple[str, list[Figure]]] = []
        for record in filter(str.strip, self.text.split(";")):
            kind, *words = record.split()
            if kind == "plane":
                planes.append((_text("".join(words)), []))
                continue
            try:
                planes[-1][1].append(_figure(FigureKind(kind), *words))
            except (ValueError, TypeError, IndexError):
                message = f"{record.strip()[:60]!r} in a ppl:diagram is no figure on a plane"
                raise InputError.at(f"{message}; mend it, or remove the ppl:diagram") from None
        return tuple(Plane(subject, tuple(figures)) for subject, figures in planes)

    def __reduce__(self) -> tuple[type["Diagram"], tuple[str]]:
        return Diagram, (self.text,)  # what makes the text holds the file, and so its secrets


def in_parts(text: str) -> list[str]:
    """A text that is too long for one literal as `1/N ...`, `2/N ...`. One that fits has none."""
    if len(text.encode()) <= MAX_STORED_BYTES:
        return []
    size = MAX_STORED_BYTES // 4  # characters, of up to four bytes each
    starts = range(0, len(text), size)
    return [f"{n}/{len(starts)} {text[at : at + size]}" for n, at in enumerate(starts, 1)]


def joined(parts: Collection[str]) -> str | None:
    """The text that `in_parts` cut up, or None unless each part is there once."""
    pieces = {place: piece for place, _, piece in (part.partition(" ") for part in parts)}
    places = [f"{n}/{len(parts)}" for n in range(1, len(parts) + 1)]
    return "".join([pieces[place] for place in places]) if pieces.keys() == set(places) else None


def word(text: str) -> str:
    """A text as one word of a record."""
    if _PLAIN.fullmatch(text):
        return text
    from urllib.parse import quote_plus

    return quote_plus(text, safe=":")


def _text(word: str) -> str:
    if "%" not in word:
        return word.replace("+", " ")
    from urllib.parse import unquote_plus

    return unquote_plus(word)


@lru_cache(maxsize=4096)  # shapes have few sizes, and lie in rows and columns
def coordinate(number: str) -> str:
    """A number as a record has it, rounded. It is "" if it is no number, or past the limit."""
    if len(number) < 8 and number.isdecimal() and number.isascii():
        return number  # as most modellers write them
    try:
        whole = round(float(number))
    except (ValueError, OverflowError):
        return ""
    return str(whole) if abs(whole) <= MAX_COORDINATE else ""


def _are_in_range(numbers: list[int]) -> bool:
    return min(numbers) >= -MAX_COORDINATE and max(numbers) <= MAX_COORDINATE


def _numbers(text: str) -> list[int]:
    if not _are_in_range(numbers := list(map(int, text.split(",")))):
        raise ValueError(text)
    return numbers


def _bounds(text: str) -> Bounds:
    if min((bounds := Bounds(*_numbers(text)))[2:]) < 0:
        raise ValueError(text)
    return bounds


def _figure(kind: FigureKind, name: str, place: str, *words: str) -> Figure:
    settings = {key: held for key, _, held in (each.partition("=") for each in words)}
    numbers = _numbers(place) if kind in LINES else []
    points = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    fill, stroke, ink = colours = [settings.get(key, "") for key in ("fill", "stroke", "ink")]
    if len(points) == 1 or not all(map(_COLOUR.fullmatch, filter(None, colours))):
        raise ValueError(place)
    return Figure(
        kind,
        _text(name),
        bounds=None if points else _bounds(place),
        points=points,
        label=_bounds(settings["label"]) if "label" in settings else None,
        text=_text(settings.get("text", "")),
        refers=tuple(map(_text, settings["of"].split(","))) if "of" in settings else (),
        expanded="expanded" in settings,
        vertical="vertical" in settings,
        unmarked="unmarked" in settings,
        several="several" in settings,
        envelope="envelope" in settings,
        arrows=int(settings.get("arrows", 0)),
        fill=fill,
        stroke=stroke,
        ink=ink,
    )
