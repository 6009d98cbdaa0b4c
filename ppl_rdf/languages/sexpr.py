"""One reader of bracketed forms, with positions, for all the Lisp-like languages."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from ppl_rdf.model.diagnostics import InputError, Position
from ppl_rdf.model.io import MAX_NESTING

CLOSING = {"(": ")", "[": "]", "{": "}"}

_SHOWN_CHARACTERS = 40

# The position of an offset. Few forms are ever asked for theirs, so none is worked out before.
_Locate = Callable[[int], Position]


class Lexeme(NamedTuple):
    """A word, number or string, with its position.

    `kind` is the name of the group that matched it in the language's pattern.
    """

    kind: str
    text: str
    start: int
    locate: _Locate

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def position(self) -> Position:
        return self.locate(self.start)


class Group(NamedTuple):
    """Forms in brackets, or one form with a prefix operator as its `bracket`.

    `start` and `end` are offsets into the text, the brackets included.
    """

    bracket: str
    items: list["Form"]
    start: int
    end: int
    locate: _Locate

    @property
    def position(self) -> Position:
        return self.locate(self.start)


Form = Lexeme | Group


def read_forms(text: str, tokens: re.Pattern[str]) -> list[Form]:
    """The forms of a text, split by a pattern that has a named group for each kind of token.

    The groups `open`, `close`, `prefix` and `skip` are brackets, operators that take the next
    form, and white space or comments. Text that no group matches is an error. A pattern that
    also takes the white space after its group needs half as many matches.
    """
    locate = locator(text)
    items: list[Form] = []
    bracket, opened, prefixed, offset = "", 0, False, 0
    around: list[tuple[str, list[Form], int, bool]] = []
    make = tuple.__new__  # a NamedTuple's constructor without its slow handling of arguments
    for match in iter(tokens.scanner(text).match, None):  # type: ignore[attr-defined]
        kind, start, offset = match.lastgroup, offset, match.end()
        if kind == "open" or kind == "prefix":
            if len(around) == MAX_NESTING:
                raise InputError.at(f"brackets nest more than {MAX_NESTING} deep", locate(start))
            around.append((bracket, items, opened, prefixed))
            bracket, items, opened, prefixed = match[kind], [], start, kind == "prefix"
            continue
        if kind == "close":
            if match[kind] != CLOSING.get(bracket):
                raise _unmatched(bracket, locate(opened), match[kind], locate(start))
            form: Form = make(Group, (bracket, items, opened, start + 1, locate))
            bracket, items, opened, prefixed = around.pop()
        elif kind == "skip":
            continue
        else:
            form = make(Lexeme, (kind, match[kind], start, locate))
        while prefixed:
            form = Group(bracket, [form], opened, form.end, locate)
            bracket, items, opened, prefixed = around.pop()
        items.append(form)
    if offset < len(text):
        rest = text[offset : offset + 20].partition("\n")[0]
        message = "this string is never closed" if rest[:1] == '"' else f"cannot read {rest!r}"
        raise InputError.at(message, locate(offset))
    if around:
        raise _unmatched(bracket, locate(opened), "", locate(offset))
    return items


def locator(text: str) -> _Locate:
    """Gives the line and column of each offset into a text."""
    line_ends: list[int] = []

    def locate(offset: int) -> Position:
        if not line_ends:
            line_ends.extend([-1, *(match.start() for match in re.finditer("\n", text))])
        line = bisect_left(line_ends, offset)
        return Position(line, offset - line_ends[line - 1])

    return locate


def _unmatched(bracket: str, opened: Position, closing: str, closed: Position) -> InputError:
    if not bracket:
        return InputError.at(f"this '{closing}' closes nothing", closed)
    if bracket not in CLOSING:
        return InputError.at(f"'{bracket}' needs a term after it", opened)
    if not closing:
        return InputError.at(f"this '{bracket}' is never closed", opened)
    message = f"this '{closing}' does not match the '{bracket}' on line {opened.line}"
    return InputError.at(message, closed)


def form_text(form: Form) -> str:
    """A form as its author spelled it, without comments and with one space between its parts."""
    if isinstance(form, Lexeme):
        return form.text
    parts = [item.text if isinstance(item, Lexeme) else form_text(item) for item in form.items]
    return f"{form.bracket}{' '.join(parts)}{CLOSING.get(form.bracket, '')}"


def expected(what: str, form: Form) -> InputError:
    """The error for a form that stands where something else must."""
    found = form_text(form)
    shown = found[:_SHOWN_CHARACTERS].partition("\n")[0]
    if shown != found:
        shown += "..."
    return InputError.at(f"expected {what}, found {shown}", form.position)
