"""Positions in a source, what we tell its author, and the errors that callers can catch."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from ppl_rdf._util.frozen import value


class Position(NamedTuple):
    """A place in a file. Both numbers start at 1; 0 means unknown."""

    line: int = 0
    column: int = 0


NOWHERE = Position()


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@value()
class Diagnostic:
    """One remark on a source. A reader leaves `file` empty; loading fills it in."""

    severity: Severity
    message: str
    position: Position = NOWHERE
    file: str = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, *self.position) if part)
        return f"{place or 'ppl'}: {self.severity}: {self.message}"


def warning(message: str, position: Position = NOWHERE, file: str = "") -> Diagnostic:
    return Diagnostic(Severity.WARNING, message, position, file)


def error(message: str, position: Position = NOWHERE, file: str = "") -> Diagnostic:
    return Diagnostic(Severity.ERROR, message, position, file)


class PplError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(PplError):
    """Input that cannot be used, with one diagnostic for each cause."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    @classmethod
    def at(cls, message: str, position: Position = NOWHERE, file: str = "") -> "InputError":
        return cls(error(message, position, file))

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def in_file(diagnostics: Iterable[Diagnostic], file: str) -> tuple[Diagnostic, ...]:
    """The diagnostics, with this file on those that name none."""
    return tuple(each if each.file else replace(each, file=file) for each in diagnostics)


@contextmanager
def errors_in(file: str) -> Iterator[None]:
    """Puts this file on any input error that names none."""
    try:
        yield
    except InputError as fault:
        raise InputError(*in_file(fault.diagnostics, file)) from None


class UnknownNameError(PplError, LookupError):
    """A name that fits nothing. `suggestions` holds the nearest names that exist."""

    def __init__(self, what: str, name: str, known: Iterable[str]) -> None:
        import difflib

        spellings = {candidate.casefold(): candidate for candidate in sorted(known)}
        wanted = name.casefold()
        near = difflib.get_close_matches(wanted, spellings, n=5)
        near += [spelling for spelling in spellings if wanted in spelling and spelling not in near]
        self.name = name
        self.suggestions = tuple(spellings[spelling] for spelling in near[:5])
        hint = f"; did you mean {' or '.join(map(repr, self.suggestions))}?" if near else ""
        super().__init__(f"no {what} is named {name!r}{hint}")


class AmbiguousNameError(PplError, LookupError):
    """A name that fits several things. Each of `candidates` names just one of them."""

    def __init__(self, what: str, name: str, candidates: Iterable[str]) -> None:
        self.name = name
        self.candidates = tuple(candidates)
        listing = "".join(f"\n  {candidate}" for candidate in self.candidates)
        super().__init__(f"{name!r} fits more than one {what}; use one of:{listing}")


class MissingExtraError(PplError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        self.extra = extra
        super().__init__(f"{feature} needs an extra. In a clone, run: pip install '.[{extra}]'")
