"""What a reader is given and a writer returns."""

from collections.abc import Callable
from typing import NamedTuple

from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position

MAX_FILE_BYTES = 1 << 30
MAX_NESTING = 100

# Told what a long job is doing, how many of its parts are done, and how many there are.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """The progress of a job that nobody is watching."""


class Input(NamedTuple):
    """One file to read, with its path below the root."""

    path: str
    data: bytes
    extensions: bool = False  # keep vendors' extensions, which can hold credentials
    language: str = ""  # for a reader of several syntaxes, the name of this one
    lang: str = ""  # the natural language whose labels become names
    synonyms: tuple[tuple[str, str, bool], ...] = ()  # what the user's ontologies define by ours
    wants_diagram: bool = False  # if not, a diagram is read only when it is asked for
    jobs: int = 1  # how many forks a reader may share its work among

    def text(self) -> str:
        """The file as UTF-8, without its byte order mark, and with `\\n` for each line end."""
        try:
            text = self.data.decode("utf-8-sig")
        except UnicodeDecodeError as fault:
            before = fault.object[: fault.start]
            position = Position(before.count(b"\n") + 1, fault.start - before.rfind(b"\n"))
            message = f"byte 0x{fault.object[fault.start]:02X} is not valid UTF-8; save as UTF-8"
            raise InputError.at(message, position) from None
        return text.replace("\r\n", "\n").replace("\r", "\n")


class Output(NamedTuple):
    """The text of each written file, by relative path, and what could not be carried over."""

    files: dict[str, str]
    diagnostics: tuple[Diagnostic, ...] = ()
