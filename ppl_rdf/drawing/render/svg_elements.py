"""The pieces of SVG that charts and call graphs share."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files

from ppl_rdf._util.xml_text import xml_text
from ppl_rdf.drawing.layout.geometry import LINE_HEIGHT, Box, Point, Text

_BASELINE = 12  # below the top of a line


@cache
def stylesheet() -> str:
    """The CSS of every picture, light and dark."""
    return files(__package__).joinpath("chart.css").read_text(encoding="utf-8")


def picture(parts: Iterable[str], size: Point, name: str, *, styled: bool, title: str = "") -> str:
    """An `<svg>` element with these parts on its paper. `name` is for screen readers."""
    sides = f'width="{size.x}" height="{size.y}"'
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" class="ppl-chart" {sides}'
        f' viewBox="0 0 {size.x} {size.y}" role="group" aria-label="{xml_text(name)}">'
    ]
    if title:
        head.append(tooltip(title))
    if styled:
        head.append(f"<style>{stylesheet()}</style>")
    return "\n".join([*head, f'<rect class="paper" {sides}/>', *parts, "</svg>\n"])


def tooltip(text: str) -> str:
    """A `<title>` element, or "" for no text."""
    return f"<title>{xml_text(text)}</title>" if text else ""


def lines(text: Text | None, kind: str = "", *, centred: bool = True) -> str:
    """A `<text>` element of class `kind` for each line."""
    if text is None:
        return ""
    left, top, width, _ = text.box
    opening = f'<text class="{kind}"' if kind else "<text"
    x, y, elements = left + width // 2 if centred else left, top + _BASELINE, []
    for line in text.lines:
        elements.append(f'{opening} x="{x}" y="{y}">{xml_text(line)}</text>')
        y += LINE_HEIGHT
    return "\n".join(elements)


def rectangle(box: Box, radius: int = 10, kind: str = "shape") -> str:
    """A `<rect>` element of class `kind`, with rounded corners."""
    x, y, width, height = box
    return f'<rect class="{kind}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>'


def sign(path: str, at: Point, kind: str = "sign", scale: float = 1) -> str:
    """A `<path>` element of class `kind`, for a symbol whose origin is put at a point."""
    scaled = f" scale({scale:.3g})" if scale != 1 else ""
    return f'<path class="{kind}" transform="translate({at.x} {at.y}){scaled}" d="{path}"/>'


def arrow_head(before: Point, tip: Point) -> str:
    """The head of an arrow that comes from `before` to `tip`."""
    way = complex(tip.x - before.x, tip.y - before.y)
    return f'<path class="head" d="M{tip.x} {tip.y}{_barbs(way / max(1, abs(way)))}Z"/>'


@lru_cache(maxsize=16)  # nearly all arrows point one of four ways
def _barbs(direction: complex) -> str:
    """The sides of an arrow's head, from its tip."""
    sides = (direction * (-9 + 4j), direction * -8j)
    return "".join(f"l{side.real:z.1f} {side.imag:z.1f}" for side in sides)
