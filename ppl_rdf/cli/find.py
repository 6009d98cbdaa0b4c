"""Search for procedures, by topic, keyword, task, agent, object type, language or annotation."""

import argparse
import math
import os
import sys
import time
from functools import partial

from ppl_rdf._util.gc import paused_gc
from ppl_rdf.bulk.dispatch import reading_remarks
from ppl_rdf.cli import options, output
from ppl_rdf.library import Library
from ppl_rdf.loader import read_library
from ppl_rdf.search.deadlines import Deadline
from ppl_rdf.search.finder import read_until
from ppl_rdf.search.query import (
    FORMATS,
    SETTINGS,
    USUAL_HITS,
    Detail,
    Field,
    Profile,
    Search,
    criterion,
    read_profile,
)
from ppl_rdf.search.results import SearchResult

PROFILE_VARIABLE = "PPL_PROFILE"
_CRITERIA = (
    (Field.TOPIC, "WORDS", "what it is about: each word, in any form, anywhere in it"),
    (Field.KEYWORD, "WORDS", "these very words, together in one step or in the procedure"),
    (Field.TASK, "NAME", "the name or kind of the procedure, or of one of its steps"),
    (Field.AGENT, "NAME", "a pool, lane or performer, or a class of them"),
    (Field.OBJECT_TYPE, "NAME", "the type of a parameter or data object, or one above it"),
    (Field.LANGUAGE, "NAME", "the language of the source; with several, any of them"),
    (Field.ANNOTATION, "TEST", "such as owner=finance or 'created>=2024-03'"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    what = parser.add_argument_group("what to find (each may be repeated, and all must hold)")
    for field, metavar, purpose in _CRITERIA:
        flags = ["-q", "--topic"] if field is Field.TOPIC else [f"--{field}"]
        tagged = partial(_tagged, field)
        what.add_argument(
            *flags, dest="sought", action="append", type=tagged, metavar=metavar, help=purpose
        )
    how = parser.add_argument_group("how to search")
    for option, metavar, purpose in (
        ("--min-hits", "N", "widen the search until it finds this many"),
        ("--max-hits", "N", f"keep the best N, or all (default {USUAL_HITS})"),
        ("--max-delay", "SECONDS", "stop then, with a result that is marked as partial"),
        ("--detail", "LEVEL", ", ".join(Detail)),
        ("--format", "FORMAT", ", ".join(FORMATS)),
        ("--profile", "FILE", f"your defaults for these, in TOML (default: ${PROFILE_VARIABLE})"),
    ):
        how.add_argument(option, metavar=metavar, help=purpose)
    how.add_argument("--json", dest="format", action="store_const", const="json", help="print JSON")
    parser.set_defaults(sought=[], profile=os.environ.get(PROFILE_VARIABLE))


def _tagged(field: Field, text: str) -> tuple[Field, str]:
    return field, text


def _search(arguments: argparse.Namespace) -> Search:
    profile = read_profile(arguments.profile) if arguments.profile else Profile()
    for setting in SETTINGS:
        if (given := getattr(arguments, setting.replace("-", "_"))) is not None:
            profile = profile.but(setting, given)
    return Search([criterion(field, text) for field, text in arguments.sought], profile)


@paused_gc()
def _run(library: Library, search: Search, started: float) -> SearchResult:
    return library.finder.run(search, started)


def run(arguments: argparse.Namespace) -> int:
    started = time.monotonic()
    search = _search(arguments)
    if math.isinf(search.profile.max_delay):
        library = options.load(arguments)
        found = _run(library, search, started)
    else:
        project, reading = options.project(arguments), options.reading(arguments)
        read = read_until(project, reading, Deadline(started, search.profile.max_delay))
        library = read_library(project._replace(sources=()), reading, read.parsed)
        if read.partial:  # the readers would complain of whatever is in the other files
            output.report(library.skipped)
        else:
            output.report(reading_remarks(library))
        found = read.marking(_run(library, search, started))
    _show(found, search.profile.format)
    return 0 if found.hits and found.enough and not (found.partial or library.skipped) else 1


def _show(found: SearchResult, chosen: str) -> None:
    match chosen:
        case "text":
            print(found)
        case "json":
            print(output.json_text(found.to_json()))
        case _:
            print(found, file=sys.stderr)
            output.emit(["\n".join(hit.text for hit in found if hit.text)])
