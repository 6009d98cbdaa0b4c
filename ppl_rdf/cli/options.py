"""The options that commands share, and loading the sources that they name."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.bulk.dispatch import Dispatcher, reading_remarks
from ppl_rdf.cli.output import progress, report
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.languages.registry import READABLE
from ppl_rdf.library import Library
from ppl_rdf.loader import read_library
from ppl_rdf.loading.parse import ReadOptions


def add_sources(parser: argparse.ArgumentParser) -> None:
    """Adds `SRC...`, and the options that say how to read it."""
    parser.add_argument(
        "sources", nargs="*", metavar="SRC", help="files, folders, or - (default: as in ppl.toml)"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Adds the options that say how to read sources."""
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--from",
        dest="language",
        metavar="FORMAT",
        help="the language, where a file's name does not tell; in a folder, read only this one: "
        + ", ".join(READABLE),
    )
    group.add_argument("--base", metavar="IRI", help="what every minted IRI begins with")
    group.add_argument("--root", metavar="DIR", help="IRIs hold each file's path below this")
    group.add_argument(
        "--ontology",
        action="append",
        default=[],
        metavar="PATH",
        help="your own classes or SKOS concepts: an RDF file, or a folder of them",
    )
    group.add_argument(
        "--map", action="append", default=[], metavar="FILE", help="a table that ties names to them"
    )
    group.add_argument("--lang", metavar="TAG", help="show labels in this language, such as de")
    group.add_argument("--keep-going", action="store_true", help="leave out unreadable files")
    group.add_argument(
        "--extensions", action="store_true", help="keep scripts, inputs and other values too"
    )


def add_align(parser: argparse.ArgumentParser) -> None:
    """Adds the option that puts the graph in the terms of other vocabularies too."""
    parser.add_argument(
        "--align",
        nargs="?",
        const=[],
        type=lambda names: names.replace(",", " ").split(),
        metavar="NAMES",
        help="add the triples of owl-s, p-plan, pko, prov-o, schema-org (default: all)",
    )


def load(arguments: argparse.Namespace, sources: Sequence[str] | None = None) -> Library:
    """Loads the sources, and reports what the readers said. See `Library.skipped` for exit 1."""
    library = read_library(project(arguments, sources), reading(arguments), progress=progress())
    return finish(arguments, library)


def finish(arguments: argparse.Namespace, library: Library) -> Library:
    """The library as the arguments want it, after reporting what the readers said."""
    report(reading_remarks(library))
    align = getattr(arguments, "align", None)
    return library if align is None else library.aligned(*align)


def project(arguments: argparse.Namespace, sources: Sequence[str] | None = None) -> Project:
    """The project that the arguments name, completed by its `ppl.toml`."""
    named = sources or arguments.sources
    given = Project(named, arguments.root, arguments.base, arguments.ontology, arguments.map)
    given = given._replace(lang=arguments.lang)
    return resolve_project(given._replace(fixed=getattr(arguments, "fixed", ())))


def reading(arguments: argparse.Namespace) -> ReadOptions:
    """How the arguments say that files are to be read."""
    how = arguments.language, arguments.extensions, arguments.keep_going
    return ReadOptions(*how, for_others="for_others" in arguments)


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


def add_fixed(parser: argparse.ArgumentParser) -> None:
    """Adds the option by which the user says that no step changes a variable."""
    parser.add_argument(
        "--fixed",
        action="append",
        default=[],
        type=lambda name: name.strip().lstrip("?$"),
        metavar="VAR",
        help="a variable that keeps its value throughout a run (adds to those of ppl.toml)",
    )


def _states(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of states")
    return int(text)


def add_workers(parser: argparse.ArgumentParser, purpose: str = "large libraries") -> None:
    """Adds the options that say where work on many files runs."""
    group = parser.add_argument_group(purpose)
    group.add_argument(
        "--jobs", type=count, metavar="N", help="processes to use (default: all cores)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask cluster")


def dispatcher(arguments: argparse.Namespace) -> Dispatcher:
    """What does a command's job on the sources, and reports on standard error."""
    what = project(arguments), reading(arguments), arguments.jobs, arguments.scheduler
    return Dispatcher(*what, progress=progress(), report=report)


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
