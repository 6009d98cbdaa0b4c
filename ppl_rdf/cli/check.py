"""Find deadlocks, loops with no way out and their kin, and enforce your own rules."""

import argparse

from ppl_rdf.cli import options, output
from ppl_rdf.model.diagnostics import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    options.add_fixed(parser)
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
    files = () if arguments.no_rules else arguments.rules
    with options.dispatcher(arguments) as models:
        soundness, rules = models.check(*arguments.procedure, rules=files, budget=arguments.budget)
    match form:
        case "text":
            print(*filter(None, (soundness, rules)), sep="\n\n")
        case "json":
            print(output.json_text(soundness.to_json() | (rules.to_json() if rules else {})))
        case "turtle":
            from ppl_rdf.languages.rules.reports import shacl

            print(shacl(models.base, rules, soundness), end="")
        case _:
            from ppl_rdf.languages.rules.reports import junit

            print(junit(rules, soundness), end="")
    passed = soundness.sound and (rules is None or rules.holds)
    return 0 if passed and not models.skipped else 1
