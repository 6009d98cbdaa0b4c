"""Breaking SPARK-L text into lines, as its authors do: the parts of a bracket under each other."""

import sys
from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from ppl_rdf.languages.sexpr import CLOSING, Form, Lexeme
from ppl_rdf.languages.spark.syntax import parse, split_clauses

WIDTH = 100
_DEEPEST_ALIGNMENT = 44  # past this column, parts start on a new line, indented by two
_NEVER_FITS = sys.maxsize // 2


class LayoutBox(NamedTuple):
    """Parts between two texts. `width` is that of the whole on one line."""

    opening: str
    parts: Sequence["Layout"]
    closing: str
    width: int
    aligned: bool


class Commented(NamedTuple):
    """A comment, and what it is about."""

    text: str
    subject: "Layout"


Layout = str | LayoutBox | Commented


def box(opening: str, *parts: Layout, closing: str = "", stacked: bool = False) -> Layout:
    """Parts that follow the opening on its line if they fit, and else line up after it.

    `stacked` parts have a line each even where they would fit on one.
    """
    if not parts:
        return opening + closing
    width = len(opening) + len(closing) + sum(_width(part) + 1 for part in parts)
    return LayoutBox(opening, parts, closing, _NEVER_FITS if stacked and parts[1:] else width, True)


def hanging(*parts: Layout, closing: str = "", stacked: bool = False) -> Layout:
    """Parts on one line if they fit; else the later ones below the first, indented by two."""
    width = len(closing) + sum(_width(part) + 1 for part in parts) - 1
    return LayoutBox("", parts, closing, _NEVER_FITS if stacked else width, False)


def with_comments(subject: Layout, *remarks: str) -> Layout:
    """A layout with comments attached, if there are any."""
    text = "\n".join(remark.strip() for remark in remarks if remark.strip())
    return Commented(text, subject) if text else subject


def text_layout(text: str) -> list[Layout]:
    """The layout of each form in some SPARK-L text. Raises `InputError` if it is not that."""
    return _forms(parse(text))


def _forms(forms: Sequence[Form]) -> list[Layout]:
    leading, clauses = split_clauses(forms)
    tagged = (box(f"{clause.tag}:", *map(_form, clause.terms)) for clause in clauses)
    return [*map(_form, leading), *tagged]


def _form(form: Form) -> Layout:
    if isinstance(form, Lexeme):
        return form.text
    parts, closing = _forms(form.items), CLOSING.get(form.bracket, "")
    if form.bracket in "({" and parts and isinstance(parts[0], str):
        return box(form.bracket + parts[0], *parts[1:], closing=closing)
    return box(form.bracket, *parts, closing=closing)


def _width(layout: Layout) -> int:
    if isinstance(layout, str):
        return _NEVER_FITS if "\n" in layout else len(layout)
    return layout.width if isinstance(layout, LayoutBox) else _NEVER_FITS


def _lead(layout: LayoutBox) -> str:
    """A bracket or a prefix operator touches what follows it, and a word or a tag does not."""
    return f"{layout.opening} " if layout.opening[1:] else layout.opening


def one_line(layout: Layout) -> str:
    """The text of a layout with no line breaks of ours, and no comments."""
    if isinstance(layout, str):
        return layout
    if isinstance(layout, Commented):
        return one_line(layout.subject)
    return f"{_lead(layout)}{' '.join(map(one_line, layout.parts))}{layout.closing}"


def render(layout: Layout, column: int = 0, after: int = 0) -> str:
    """The text of a layout that starts at `column`, and has `after` characters behind it."""
    if isinstance(layout, Commented):
        room = max(WIDTH - column - 2, _DEEPEST_ALIGNMENT)
        paragraphs = layout.text.splitlines()
        comments = [f"# {line}" for paragraph in paragraphs for line in wrap(paragraph, room)]
        return _line_break(column).join([*comments, render(layout.subject, column, after)])
    if isinstance(layout, str) or column + layout.width + after <= WIDTH:
        return one_line(layout)
    lead = _lead(layout)
    first = indent = column + len(lead)
    if not layout.aligned:
        indent += 2
    elif len(lead) > 2 and indent > _DEEPEST_ALIGNMENT and len(layout.parts) > 1:
        first = indent = column + 2
        lead = layout.opening + _line_break(indent)
    words = [part for part in layout.parts if isinstance(part, str) and part[:1] != "["]
    if layout.aligned and len(words) == len(layout.parts):
        return lead + _fill(words, indent) + layout.closing
    last = len(layout.parts) - 1
    lines = [
        render(part, indent if n else first, after + len(layout.closing) if n == last else 0)
        for n, part in enumerate(layout.parts)
    ]
    return lead + _line_break(indent).join(lines) + layout.closing


def _fill(words: Sequence[str], indent: int) -> str:
    lines = [words[0]]
    for word in words[1:]:
        if indent + len(lines[-1]) + len(word) < WIDTH - 2:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return _line_break(indent).join(lines)


def _line_break(indent: int) -> str:
    return "\n" + " " * indent
