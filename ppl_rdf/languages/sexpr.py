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

_CLOSING = {"(": ")", "[": "]", "{": "}"}


def read_forms(text: str, tokens: re.Pattern[str]) -> list[Form]:
    """The forms of a text, split by a pattern that has a named group for each kind of token.

    The groups `open`, `close` and `skip` are brackets, and white space or comments. Text that
    no group matches is an error.
    """
    items: list[Form] = []
    unclosed: list[tuple[str, list[Form], Position, int]] = []
    line, line_start, offset = 1, -1, 0
    while match := tokens.match(text, offset):
        kind, word, start, offset = match.lastgroup or "", match[0], offset, match.end()
        if kind != "skip":
            position = Position(line, start - line_start)
            if kind == "open":
                if len(unclosed) == MAX_NESTING:
                    raise InputError.at(f"brackets nest more than {MAX_NESTING} deep", position)
                unclosed.append((word, items, position, start))
                items = []
            elif kind == "close":
                if not unclosed:
                    raise InputError.at(f"this '{word}' closes nothing", position)
                bracket, outer, opened, opened_at = unclosed.pop()
                if word != _CLOSING[bracket]:
                    message = f"this '{word}' does not match the '{bracket}' on line {opened.line}"
                    raise InputError.at(message, position)
                outer.append(Group(bracket, items, opened, opened_at, offset))
                items = outer
            else:
                items.append(Token(kind, word, position, start, offset))
        if "\n" in word:
            line, line_start = line + word.count("\n"), start + word.rindex("\n")
    if offset < len(text):
        rest = text[offset : offset + 20].partition("\n")[0]
        message = "this string is never closed" if rest[:1] == '"' else f"cannot read {rest!r}"
        raise InputError.at(message, Position(line, offset - line_start))
    if unclosed:
        bracket, _, opened, _ = unclosed[-1]
        raise InputError.at(f"this '{bracket}' is never closed", opened)
    return items
