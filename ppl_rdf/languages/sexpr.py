"""One reader of bracketed forms, with positions, for all the Lisp-like languages."""

import re
from typing import NamedTuple

from ppl_rdf.model.diagnostics import InputError, Position
from ppl_rdf.model.exchange import MAX_NESTING


class Token(NamedTuple):
    """`kind` is the name of the group that matched it in the language's pattern."""

    kind: str
    text: str
    position: Position
    start: int
    end: int


class Group(NamedTuple):
    """Forms in brackets. `start` and `end` are offsets into the text, the brackets included."""

    bracket: str
    items: list["Form"]
    position: Position
    start: int
    end: int


Form = Token | Group

_Opening = tuple[str, list[Form], Position, int]  # a bracket, what is around it, and where
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def read_forms(text: str, tokens: re.Pattern[str]) -> list[Form]:
    """The forms of a text, split by a pattern that has a named group for each kind of token.

    The groups `open`, `close` and `skip` are brackets, and white space or comments. Text that
    no group matches is an error.
    """
    items: list[Form] = []
    unclosed: list[_Opening] = []
    line, line_start, offset = 1, -1, 0
    # `make` is a NamedTuple's constructor without its argument handling, a third of all the time.
    make, line_end = tuple.__new__, _line_end(text, 0)
    for match in iter(tokens.scanner(text).match, None):  # type: ignore[attr-defined]
        kind, start, offset = match.lastgroup, offset, match.end()
        if kind == "skip":
            continue
        while line_end < start:
            line, line_start, line_end = line + 1, line_end, _line_end(text, line_end + 1)
        if kind == "close":
            if not unclosed or match[0] != _CLOSING[unclosed[-1][0]]:
                raise _mismatch(match[0], Position(line, start - line_start), unclosed)
            bracket, outer, opened, opened_at = unclosed.pop()
            outer.append(make(Group, (bracket, items, opened, opened_at, offset)))
            items = outer
            continue
        position = make(Position, (line, start - line_start))
        if kind != "open":
            items.append(make(Token, (kind, match[0], position, start, offset)))
        elif len(unclosed) < MAX_NESTING:
            unclosed.append((match[0], items, position, start))
            items = []
        else:
            raise InputError.at(f"brackets nest more than {MAX_NESTING} deep", position)
    if offset < len(text):
        position = Position(text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))
        rest = text[offset : offset + 20].partition("\n")[0]
        message = "this string is never closed" if rest[:1] == '"' else f"cannot read {rest!r}"
        raise InputError.at(message, position)
    if unclosed:
        bracket, _, opened, _ = unclosed[-1]
        raise InputError.at(f"this '{bracket}' is never closed", opened)
    return items


def _line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def _mismatch(closing: str, position: Position, unclosed: list[_Opening]) -> InputError:
    if not unclosed:
        return InputError.at(f"this '{closing}' closes nothing", position)
    bracket, _, opened, _ = unclosed[-1]
    message = f"this '{closing}' does not match the '{bracket}' on line {opened.line}"
    return InputError.at(message, position)
