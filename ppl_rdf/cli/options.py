"""What the commands share: the options that name sources, and talking to the terminal."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ppl_rdf.languages.files import STANDARD_INPUT, is_large
from ppl_rdf.languages.loading import Reading
from ppl_rdf.languages.project import Project, settle
from ppl_rdf.languages.table import READABLE
from ppl_rdf.library import Library, read_library
from ppl_rdf.model.diagnostics import Severity, warning
from ppl_rdf.model.exchange import Progress, unwatched

if TYPE_CHECKING:
    from ppl_rdf.bulk.corpus import Corpus
    from ppl_rdf.bulk.store import Store

_CLEAR_LINE = "\r\x1b[K"


def add_sources(parser: argparse.ArgumentParser) -> None:
    """Adds `SRC...`, and the options that say how to read it."""
    parser.add_argument(
        "sources", nargs="*", metavar="SRC", help="files, folders, or - (default: as in ppl.toml)"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--from",
        dest="language",
        metavar="FORMAT",
        help=f"the language, where a file's name does not tell: {', '.join(READABLE)}",
    )
    group.add_argument("--base", metavar="IRI", help="what every minted IRI begins with")
    group.add_argument("--root", metavar="DIR", help="IRIs hold each file's path below this")
    group.add_argument(
        "--ontology", action="append", default=[], metavar="FILE", help="your own classes, in RDF"
    )
    group.add_argument(
        "--map", action="append", default=[], metavar="FILE", help="a table that ties names to them"
    )
    group.add_argument("--keep-going", action="store_true", help="leave out unreadable files")
    group.add_argument(
        "--extensions", action="store_true", help="keep vendors' extensions, credentials and all"
    )


def load(arguments: argparse.Namespace, sources: Sequence[str] | None = None) -> Library:
    """Loads the sources, and reports what the readers said. See `Library.skipped` for exit 1."""
    library = read_library(project(arguments, sources), reading(arguments), progress=progress())
    report_reading(library)
    return library


def project(arguments: argparse.Namespace, sources: Sequence[str] | None = None) -> Project:
    named = sources or arguments.sources
    return settle(Project(named, arguments.root, arguments.base, arguments.ontology, arguments.map))


def reading(arguments: argparse.Namespace) -> Reading:
    return Reading(arguments.language, arguments.extensions, arguments.keep_going)


def inputs(arguments: argparse.Namespace) -> list[str]:
    """Every file and folder that `load` reads."""
    return project(arguments).inputs


def add_workers(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("large libraries")
    group.add_argument(
        "--jobs", type=count, metavar="N", help="processes to use (default: all cores)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster")


def corpus(arguments: argparse.Namespace) -> Corpus | None:
    """The sources as a corpus, if they are large or workers were asked for, and it can be done."""
    settled = project(arguments)
    asked = arguments.jobs or arguments.scheduler
    if STANDARD_INPUT in settled.sources or not (asked or is_large(settled.sources)):
        return None
    from ppl_rdf.bulk.corpus import Corpus
    from ppl_rdf.bulk.tasks import NeedsWholeLibraryError

    try:
        opened = Corpus(
            settled, reading(arguments), arguments.jobs, arguments.scheduler, progress=progress()
        )
    except NeedsWholeLibraryError as cause:
        report(
            [warning(f"{cause} bears on all files, so one process holds them all")] * bool(asked)
        )
        return None
    report_reading(opened)
    return opened


def report_reading(read: Library | Corpus | Store) -> None:
    report(read.skipped)
    report(each for each in read.diagnostics if each.severity is not Severity.ERROR)


def count(text: str) -> int:
    """The argparse type of a whole number from 1."""
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def report(diagnostics: Iterable[object]) -> None:
    for diagnostic in diagnostics:
        print(diagnostic, file=sys.stderr)


def emit(pieces: Iterable[bytes]) -> None:
    """Writes UTF-8 to standard output, which a caller in Python may have made a stream of text."""
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.writelines(pieces)
    else:
        sys.stdout.writelines(map(bytes.decode, pieces))


def setting(text: str) -> tuple[str, str]:
    """The argparse type of `NAME=VALUE`."""
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip().lstrip("?$"), value


def progress() -> Progress:
    """On a terminal, a line that appears once a job has taken half a second."""
    if not sys.stderr.isatty():
        return unwatched
    due = time.monotonic() + 0.5

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due
        if done + 1 >= total:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
        elif time.monotonic() >= due:
            due = time.monotonic() + 0.1
            print(f"{_CLEAR_LINE}{stage} {done} of {total}", end="", file=sys.stderr, flush=True)

    return show
