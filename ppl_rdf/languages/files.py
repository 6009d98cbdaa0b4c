"""Finding the files that some arguments stand for, and the path that names each."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from io import BufferedReader
from typing import NamedTuple

from ppl_rdf.languages.registry import BPMN, READABLE, by_extension
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Severity, error, errors_in
from ppl_rdf.model.io import MAX_FILE_BYTES, Input
from ppl_rdf.model.iris import INFERRED

STANDARD_INPUT = "-"
SITE_MANIFEST = ".ppl-site.json"
STORE_LOCK = ".ppl-store"

_LARGE = 2_000_000  # bytes of SPARK-L
_VERBOSITY = {suffix: each.verbosity for each in READABLE.values() for suffix in each.extensions}
_SUFFIXES = (".xml", *_VERBOSITY)
_OTHER_NOTATIONS = {
    **dict.fromkeys((".cmmn", ".cmmn.xml", ".cmmn10.xml", ".cmmn11.xml"), "CMMN"),
    **dict.fromkeys((".drawio", ".drawio.xml", ".dio"), "draw.io"),
    **dict.fromkeys((".vsd", ".vsdx", ".vdx"), "Visio"),
    **dict.fromkeys((".epml", ".epc"), "EPC"),
    ".xpdl": "XPDL",
    ".bpel": "BPEL",
    ".jpdl.xml": "jPDL",
    ".yawl": "YAWL",
    ".aml": "ARIS",
    ".bpm": "Bizagi",
    ".sgx": "Signavio",
    ".archimate": "ArchiMate",
}


class File(NamedTuple):
    """A file to read, with its name for messages and its path for IRIs."""

    name: str  # as the user would write it
    path: str  # below the root
    folder: str = ""  # the argument in which it was found, if it was not named

    @property
    def in_folder(self) -> bool:
        """Whether it was found by looking, so that it may be passed over."""
        return bool(self.folder)

    def read(self) -> bytes:
        try:
            if self.name == STANDARD_INPUT:
                data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
            else:
                with open(self.name, "rb", buffering=0) as file:
                    size = os.fstat(file.fileno()).st_size  # 0 for a pipe, which can be endless
                    if size > MAX_FILE_BYTES:
                        raise _too_large()
                    data = file.read() if size else BufferedReader(file).read(MAX_FILE_BYTES + 1)
        except OSError as fault:
            raise InputError.at(f"cannot read this file: {fault.strerror}") from None
        if len(data) > MAX_FILE_BYTES:
            raise _too_large()
        return data


def read_text(name: str) -> str:
    """The text of a file that is not a model, such as a query or a rule file."""
    with errors_in(name):
        return Input(name, File(name, name).read()).text()


def _too_large() -> InputError:
    return InputError.at(f"this file is over the limit of {MAX_FILE_BYTES >> 20} MiB; split it")


def find_files(arguments: Sequence[str], root: str | None = None) -> list[File]:
    """The files in the order of their paths, each once.

    The root is by default the nearest folder that is or holds each of the arguments, but for
    those that are `inferences`.
    """
    named = [argument for argument in arguments if argument != STANDARD_INPUT]
    if missing := [name for name in named if not os.path.exists(name)]:
        raise InputError(*(error("no such file or folder", file=name) for name in missing))
    has_input, aside = len(named) < len(arguments), inferences(named)
    named = [name for name in named if name not in aside]
    folders = [os.path.abspath(n if os.path.isdir(n) else os.path.dirname(n)) for n in named]
    top = os.path.abspath(root) if root else os.path.commonpath(folders or [os.getcwd()])
    files = {"": File(STANDARD_INPUT, "stdin")} if has_input else {}

    @cache
    def below_top(folder: str) -> str:
        path = os.path.relpath(folder or os.curdir, top).replace(os.sep, "/")
        return "" if path == os.curdir else f"{path}/"

    for argument in sorted(named, key=os.path.isfile):  # a file that is named outright wins
        in_folder = os.path.isdir(argument)
        for name in _walk(argument) if in_folder else [argument]:
            parent, leaf = os.path.split(name)
            path = below_top(parent) + leaf
            if path.startswith("../"):
                raise InputError.at(f"this is not below the root {root}", file=name)
            printable = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
            files[path] = File(name, printable, argument if in_folder else "")
    for number, name in enumerate(aside, 1):
        path = f"{INFERRED}-{number}{os.path.splitext(name)[1]}"
        files[path] = File(name, path)
    return sorted(_composed(files.values()), key=lambda file: file.path)


def inferences(arguments: Sequence[str]) -> list[str]:
    """Those of several files that `ppl reason` wrote, as their first lines say.

    They hold the IRIs of the others, so where they lie must not move the root or the project.
    """

    def is_inferred(name: str) -> bool:
        language = by_extension(name, READABLE)
        if language and language.is_rdf and os.path.isfile(name):
            with suppress(OSError), open(name, "rb") as file:  # reading it reports any fault
                return INFERRED.encode() in file.read(2048)
        return False

    found = [*dict.fromkeys(filter(is_inferred, arguments))] if arguments[1:] else []
    return found if set(arguments).difference(found) else []


def _composed(files: Collection[File]) -> Iterator[File]:
    """Accents are spelt alike on every system, except where only that tells two files apart."""
    paths = [unicodedata.normalize("NFC", file.path) for file in files]
    counts = Counter(paths)
    for file, path in zip(files, paths, strict=True):
        yield file if path == file.path or counts[path] > 1 else file._replace(path=path)


def is_pipe(name: str) -> bool:
    """Whether it can be read only once."""
    exists = os.path.exists(name)
    return name == STANDARD_INPUT or (exists and not (os.path.isfile(name) or os.path.isdir(name)))


def is_large(arguments: Sequence[str]) -> bool:
    """Whether there are seconds of work in these files and folders, enough to be worth sharing."""
    work = 0
    for argument in arguments:
        for name in _walk(argument) if os.path.isdir(argument) else [argument]:
            size = os.path.getsize(name) if os.path.isfile(name) else 0
            work += 500 + size // _VERBOSITY.get(os.path.splitext(name)[1].lower(), BPMN.verbosity)
            if work > _LARGE:
                return True
    return False


def passed_over(arguments: Sequence[str]) -> tuple[Diagnostic, ...]:
    """A note on each model file of another notation in these folders, and on each linked folder."""
    tops = [each for each in arguments if os.path.isdir(each)]
    read = tuple(os.path.join(os.path.realpath(each), "") for each in tops)
    endings = tuple(_OTHER_NOTATIONS)
    notes = {}
    for parent, folders, names in (listing for top in tops for listing in _listings(top)):
        for link in filter(os.path.islink, (os.path.join(parent, name) for name in folders)):
            if not os.path.join(os.path.realpath(link), "").startswith(read):
                notes[link] = "passed over this link to a folder; name it as a source to read it"
        for name in (name for name in names if name.lower().endswith(endings)):
            notation = next(v for k, v in _OTHER_NOTATIONS.items() if name.lower().endswith(k))
            notes[os.path.join(parent, name)] = f"passed over: {notation} models are not read"
    return tuple(
        Diagnostic(Severity.NOTE, note, file=os.path.normpath(name), code="passed-over")
        for name, note in sorted(notes.items())
    )


def _walk(folder: str) -> Iterator[str]:
    """The files that may be models."""
    for parent, _, names in _listings(folder):
        for name in names:
            if name.lower().endswith(_SUFFIXES):
                yield os.path.normpath(os.path.join(parent, name))


def _listings(folder: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each folder with its folders and files, but for hidden ones. Links are not followed."""
    from ppl_rdf.saving.drafts import UNFINISHED, WHY_UNFINISHED

    def refuse(fault: OSError) -> None:
        raise InputError.at(f"cannot list this folder: {fault.strerror}", file=fault.filename)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        if parent != folder and {SITE_MANIFEST, STORE_LOCK}.intersection(names):  # our own output
            folders.clear()
            continue
        if UNFINISHED in names:
            raise InputError.at(f"{WHY_UNFINISHED}; write them again", file=parent)
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield parent, folders, [name for name in names if not name.startswith(".")]
