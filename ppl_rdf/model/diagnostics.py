"""Positions in a source, what we tell its author, and the errors that callers can catch."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from enum import StrEnum
from typing import Any, NamedTuple, Self

from ppl_rdf._util.frozen import replace, value


class Position(NamedTuple):
    """A place in a file. Both numbers start at 1; 0 means unknown."""

    line: int = 0
    column: int = 0


NOWHERE = Position()


class Severity(StrEnum):
    """How grave a diagnostic is."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@value()
class Diagnostic:
    """One remark on a source. A reader leaves `file` empty; loading fills it in.

    `options` are the Python parameters that the message names, in backticks, as a remedy.
    """

    severity: Severity
    message: str
    position: Position = NOWHERE
    file: str = ""
    options: tuple[str, ...] = ()
    code: str = ""  # of its finding in `ppl check`, if that is more than a remark on reading
    subject: tuple[str, ...] = ()  # the ids of its procedure and step, and what that step names

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, *self.position) if part)
        return f"{place or 'ppl'}: {self.severity}: {self.message}"

    def with_flags(self, flags: Mapping[str, str] | None = None) -> "Diagnostic":
        """This as the command words it: each option is `--NAME`, unless `flags` has another."""
        message = self.message
        for option in self.options:
            message = message.replace(f"`{option}`", (flags or {}).get(option, f"--{option}"))
        return replace(self, message=message, options=())


def warning(message: str, position: Position = NOWHERE, file: str = "") -> Diagnostic:
    """A diagnostic on something that was read, but perhaps not as meant."""
    return Diagnostic(Severity.WARNING, message, position, file)


def error(message: str, position: Position = NOWHERE, file: str = "") -> Diagnostic:
    """A diagnostic on something that cannot be used."""
    return Diagnostic(Severity.ERROR, message, position, file)


class PplError(Exception):
    """Base of every error that this package raises on purpose."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Lets it cross to another process with its data, whatever its constructor takes."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class InputError(PplError):
    """Input that cannot be used, with one diagnostic for each cause.

    Its subclasses are for a job that failed though the models may be fine.
    """

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    @staticmethod
    def at(message: str, position: Position = NOWHERE, file: str = "") -> "InputError":
        """An error with one cause."""
        return InputError(error(message, position, file))

    def in_file(self, file: str) -> Self:
        """This error, with the file on each diagnostic that names none."""
        placed = copy(self)
        placed.args = placed.diagnostics = in_file(self.diagnostics, file)
        return placed

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class OptionError(InputError):
    """Input that needs an option, or another value for one. `options` names the parameters."""

    def __init__(
        self, message: str, *options: str, position: Position = NOWHERE, file: str = ""
    ) -> None:
        super().__init__(Diagnostic(Severity.ERROR, message, position, file, options))
        self.options = options


class SaveError(InputError):
    """A result that cannot or may not be written at `path`. `errno` is the system's."""

    def __init__(self, message: str, path: str, errno: int | None = None) -> None:
        super().__init__(error(message, file=path))
        self.path, self.errno = path, errno


class ListenError(InputError):
    """An address at which a server cannot listen, such as a busy port."""

    def __init__(self, host: str, port: int, cause: str, errno: int | None = None) -> None:
        super().__init__(error(f"cannot listen on {host}, port {port}: {cause}"))
        self.host, self.port, self.errno = host, port, errno


class RemoteError(InputError):
    """A store, endpoint or scheduler at `url` that failed. `status` is HTTP's, if it refused."""

    def __init__(self, message: str, url: str, status: int | None = None) -> None:
        super().__init__(error(message, file=url))
        self.url, self.status = url, status


class WorkerError(InputError):
    """A worker process that died before its work was done."""

    def __init__(
        self, message: str = "a worker process was killed, perhaps for lack of memory"
    ) -> None:
        super().__init__(error(message))


def in_file(diagnostics: Iterable[Diagnostic], file: str) -> tuple[Diagnostic, ...]:
    """The diagnostics, with this file on those that name none."""
    return tuple(each if each.file else replace(each, file=file) for each in diagnostics)


@contextmanager
def errors_in(file: str) -> Iterator[None]:
    """Puts this file on any input error that names none."""
    try:
        yield
    except InputError as fault:
        raise fault.in_file(file) from None


class UnknownNameError(PplError, LookupError):
    """A name that fits nothing. `suggestions` holds the nearest names that exist."""

    def __init__(self, what: str, name: str, known: Iterable[str]) -> None:
        from ppl_rdf._util.spelling import did_you_mean, nearest

        self.name = name
        self.suggestions = tuple(nearest(name, known))
        hint = did_you_mean(map(repr, self.suggestions))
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
