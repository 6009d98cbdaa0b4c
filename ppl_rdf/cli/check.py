"""Find deadlocks, loops with no way out and their kin, and enforce your own rules."""

import argparse

from ppl_rdf.cli import options, output
from ppl_rdf.model.diagnostics import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    options.add_search(parser)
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
        output.show(checked, as_json=form == "json")
        return 0 if checked.sound and not corpus.skipped else 1
    library = options.load(arguments)
    procedures, budget = arguments.procedure, arguments.budget
    rules = library.check_rules(arguments.rules, *procedures, budget=budget) if ruled else None
    soundness = library.check(*procedures, budget=budget)
    match form:
        case "text":
            print(*filter(None, (soundness, rules)), sep="\n\n")
        case "json":
            print(output.json_text(soundness.to_json() | (rules.to_json() if rules else {})))
        case "turtle":
            from ppl_rdf.languages.rules.reports import shacl

            print(shacl(library.catalog.base, rules, soundness), end="")
        case _:
            from ppl_rdf.languages.rules.reports import junit

            print(junit(rules, soundness), end="")
    passed = soundness.sound and (rules is None or rules.holds)
    return 0 if passed and not library.skipped else 1
