"""Say which tasks occur always, sometimes or never, and how each pair of them is related."""

import argparse

from ppl_rdf.behaviour.tables import action_involvement, relations
from ppl_rdf.cli import options
from ppl_rdf.cli.check import Printable, add_search, show
from ppl_rdf.languages.assumptions import parse_assumptions
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    add_search(parser)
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
    show(_answer(library.catalog, arguments), arguments)
    return 1 if library.skipped else 0


def _answer(catalog: Catalog, arguments: argparse.Namespace) -> Printable:
    assumptions = parse_assumptions(arguments.assume, catalog)
    if arguments.action:
        if arguments.procedure:
            raise InputError.at("--action covers all of an action's procedures; drop --procedure")
        return action_involvement(catalog, arguments.action, assumptions, arguments.budget)
    procedures = [catalog.find(name) for name in arguments.procedure] or None
    report = relations(catalog, procedures, assumptions, arguments.budget)
    tasks = arguments.task or arguments.pair
    return report.explain(*tasks) if tasks else report
