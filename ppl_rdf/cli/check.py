"""Find deadlocks, loops with no way out, lack of synchronisation and dead steps."""

import argparse
import json
from typing import Protocol

from ppl_rdf.behaviour.soundness import check
from ppl_rdf.behaviour.space import BUDGET
from ppl_rdf.cli import options


class Printable(Protocol):
    def to_json(self) -> dict[str, object]: ...


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    add_search(parser)


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    catalog = library.catalog
    procedures = [catalog.find(name) for name in arguments.procedure] or None
    report = check(catalog, procedures, arguments.budget)
    show(report, arguments)
    return 0 if report.sound and not library.skipped else 1


def add_search(parser: argparse.ArgumentParser) -> None:
    """Adds the options of every command that searches the token game."""
    parser.add_argument(
        "--procedure", action="append", default=[], metavar="P", help="only this procedure"
    )
    parser.add_argument(
        "--budget",
        type=_count,
        default=BUDGET,
        metavar="STATES",
        help=f"how many states a search may visit (default {BUDGET})",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def show(report: Printable, arguments: argparse.Namespace) -> None:
    print(json.dumps(report.to_json(), indent=2, ensure_ascii=False) if arguments.json else report)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of states")
    return int(text)
