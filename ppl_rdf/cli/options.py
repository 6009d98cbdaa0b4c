"""What the commands share: the options that name sources, and talking to the terminal."""

import argparse
import sys
import time
from collections.abc import Iterable, Sequence

from ppl_rdf import library as libraries
from ppl_rdf.languages.project import Project, settle
from ppl_rdf.languages.table import READABLE
from ppl_rdf.library import Library
from ppl_rdf.model.diagnostics import Severity
from ppl_rdf.model.exchange import Progress, unwatched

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
    library = libraries.load(
        sources or arguments.sources,
        base=arguments.base,
        root=arguments.root,
        ontology=arguments.ontology,
        map=arguments.map,
        language=arguments.language,
        extensions=arguments.extensions,
        keep_going=arguments.keep_going,
        progress=progress(),
    )
    report(library.skipped)
    report(each for each in library.diagnostics if each.severity is not Severity.ERROR)
    return library


def inputs(arguments: argparse.Namespace) -> list[str]:
    """Every file and folder that `load` reads."""
    given = Project(arguments.sources, ontology=arguments.ontology, map=arguments.map)
    return settle(given).inputs


def report(diagnostics: Iterable[object]) -> None:
    for diagnostic in diagnostics:
        print(diagnostic, file=sys.stderr)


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
