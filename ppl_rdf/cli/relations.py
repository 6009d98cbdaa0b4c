"""Say which tasks occur always, sometimes or never, and how each pair of them is related."""

import argparse

from ppl_rdf.cli import options, output
from ppl_rdf.languages.assumptions import parse_assumptions
from ppl_rdf.library import Library
from ppl_rdf.model.diagnostics import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    options.add_fixed(parser)
    options.add_search(parser)
    parser.add_argument(
        "--assume",
        action="append",
        default=[],
        metavar="CONDITION",
        help="such as '(> $price 2000)', 'amount > 2000' or 'Invoice approved? = yes'",
    )
    one = parser.add_mutually_exclusive_group()
    one.add_argument("--task", nargs=1, metavar="A", help="the answers on a task, with runs")
    one.add_argument("--pair", nargs=2, metavar=("A", "B"), help="those on two tasks, with runs")
    one.add_argument("--action", metavar="NAME", help="what every way of doing an action involves")


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    output.show(_answer(library, arguments), as_json=arguments.json)
    return 1 if library.skipped else 0


def _answer(library: Library, arguments: argparse.Namespace) -> output.Printable:
    if arguments.action is not None:
        if arguments.procedure:
            raise InputError.at("--action covers all of an action's procedures; drop --procedure")
        assumptions = parse_assumptions(arguments.assume, library.catalog)
        analysis = library.analysis.within(arguments.budget)
        return analysis.action_involvement(arguments.action, assumptions)
    report = library.relations(
        *arguments.procedure, assume=arguments.assume, budget=arguments.budget
    )
    tasks = arguments.task or arguments.pair
    return report.explain(*tasks) if tasks else report
