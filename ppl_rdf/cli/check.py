"""Find deadlocks, loops with no way out and their kin, and enforce your own rules."""

import argparse
import json
from typing import Protocol

from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.cli import options
from ppl_rdf.model.diagnostics import InputError


class Printable(Protocol):
    def to_json(self) -> dict[str, object]: ...


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    add_search(parser)
    rules = parser.add_mutually_exclusive_group()
    rules.add_argument(
        "--rules", action="append", metavar="FILE", help="a file of rules (default: as in ppl.toml)"
    )
    rules.add_argument("--no-rules", action="store_true", help="leave out those of ppl.toml")
    parser.add_argument(
        "--format",
        choices=("text", "json", "turtle", "junit"),
        help="text by default; turtle is a SHACL report graph, and junit is XML for CI",
    )
    options.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.json and arguments.format not in (None, "json"):
        raise InputError.at(f"give either --json or --format {arguments.format}")
    form = "json" if arguments.json else arguments.format or "text"
    ruled = not arguments.no_rules and (arguments.rules or options.project(arguments).rules)
    is_plain = form in ("text", "json") and not ruled and not arguments.procedure
    if is_plain and (corpus := options.corpus(arguments)):
        with corpus:
            checked = corpus.check(arguments.budget)
        print(_json_text(checked.to_json()) if form == "json" else checked)
        return 0 if checked.sound and not corpus.skipped else 1
    library = options.load(arguments)
    procedures, budget = arguments.procedure, arguments.budget
    rules = library.check_rules(arguments.rules, *procedures, budget=budget) if ruled else None
    soundness = library.check(*procedures, budget=budget)
    match form:
        case "text":
            print(*filter(None, (soundness, rules)), sep="\n\n")
        case "json":
            print(_json_text(soundness.to_json() | (rules.to_json() if rules else {})))
        case "turtle":
            from ppl_rdf.languages.rules.reports import shacl

            print(shacl(library.catalog.base, rules, soundness), end="")
        case _:
            from ppl_rdf.languages.rules.reports import junit

            print(junit(rules, soundness), end="")
    passed = soundness.sound and (rules is None or rules.holds)
    return 0 if passed and not library.skipped else 1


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
    print(_json_text(report.to_json()) if arguments.json else report)


def _json_text(data: dict[str, object]) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of states")
    return int(text)
