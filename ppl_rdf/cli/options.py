"""The options that commands share, and loading the sources that they name."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.cli.output import progress, report
from ppl_rdf.languages.files import is_large, is_pipe
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.languages.registry import READABLE
from ppl_rdf.library import Library, read_library
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Severity, warning

if TYPE_CHECKING:
    from ppl_rdf.bulk.corpus import Corpus
    from ppl_rdf.bulk.store import Store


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
    return resolve_project(
        Project(named, arguments.root, arguments.base, arguments.ontology, arguments.map)
    )


def reading(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(arguments.language, arguments.extensions, arguments.keep_going)


def inputs(arguments: argparse.Namespace) -> list[str]:
    """Every file and folder that `load` reads."""
    return project(arguments).inputs


def add_search(parser: argparse.ArgumentParser) -> None:
    """Adds the options of every command that searches the token game."""
    parser.add_argument(
        "--procedure", action="append", default=[], metavar="P", help="only this procedure"
    )
    parser.add_argument(
        "--budget",
        type=_states,
        default=BUDGET,
        metavar="STATES",
        help=f"how many states a search may visit (default {BUDGET})",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def _states(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of states")
    return int(text)


def add_workers(parser: argparse.ArgumentParser, purpose: str = "large libraries") -> None:
    group = parser.add_argument_group(purpose)
    group.add_argument(
        "--jobs", type=count, metavar="N", help="processes to use (default: all cores)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster")


def corpus(arguments: argparse.Namespace) -> Corpus | None:
    """The sources as a corpus, if they are large or workers were asked for, and it can be done."""
    settled = project(arguments)
    asked = arguments.jobs or arguments.scheduler
    if any(map(is_pipe, settled.sources)) or not (asked or is_large(settled.sources)):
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


def setting(text: str) -> tuple[str, str]:
    """The argparse type of `NAME=VALUE`."""
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name.strip().lstrip("?$"), value
