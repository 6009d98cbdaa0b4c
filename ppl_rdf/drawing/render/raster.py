"""Turning our SVG into PNG."""

import re

from ppl_rdf.model.diagnostics import InputError, MissingExtraError

_MOST_PIXELS = 64_000_000
_LONGEST_SIDE = 32_000


def png(svg: str) -> bytes:
    """A picture in its light colours, at twice its size, or less if that would be huge."""
    try:
        import resvg_py
    except ImportError:
        raise MissingExtraError("writing PNG", "draw") from None

    width, height = map(int, re.findall(r'(?:width|height)="(\d+)"', svg[: svg.index(">")]))
    zoom = min(2, _LONGEST_SIDE / max(width, height), (_MOST_PIXELS / (width * height)) ** 0.5)
    if zoom < 0.5:
        raise InputError.at(f"a picture of {width} by {height} is too large for PNG; use SVG")
    return bytes(
        resvg_py.svg_to_bytes(
            re.sub(r"<style>.*?</style>", _light, svg, flags=re.DOTALL), zoom=zoom
        )
    )


def _light(style: re.Match[str]) -> str:
    """A style element with each variable's default in its place: resvg knows no variables."""
    return re.sub(r"var\([\w-]+, (#\w+)\)", r"\1", style[0].partition("@media")[0]) + "</style>"
