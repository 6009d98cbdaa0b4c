"""Replay an event log against a model, and say where each case departs from it."""

import argparse

from ppl_rdf.behaviour.verdicts import REPLAY_BUDGET
from ppl_rdf.cli import options, output
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.logs import Columns, Log, read_log
from ppl_rdf.runs.logs.times import ORDERS
from ppl_rdf.runs.replay.report import report, to_json
from ppl_rdf.saving import refuse_overwrite

_LOG_ENDINGS = (".csv", ".tsv", ".xes", ".gz")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    options.add_fixed(parser)
    parser.add_argument("--procedure", metavar="P", help="by default, the one that the log suits")
    parser.add_argument("-o", "--output", metavar="TRACES", help="save each case's trace, as RDF")
    parser.add_argument("--case", action="append", default=[], metavar="ID", help="only this case")
    parser.add_argument(
        "--rules", action="append", default=[], metavar="FILE", help="rules for each case to keep"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with a count for each arc")
    parser.add_argument(
        "--budget",
        type=int,
        default=REPLAY_BUDGET,
        metavar="MOVES",
        help=f"how many moves the search for one event may consider (default {REPLAY_BUDGET})",
    )
    add_log(parser)


def add_log(parser: argparse.ArgumentParser) -> None:
    """Adds `--log`, and the options that say how to read it."""
    group = parser.add_argument_group("the log")
    group.add_argument("--log", metavar="FILE", help="CSV or XES, gzipped or not")
    group.add_argument("--case-column", metavar="NAME", help="where its name does not tell")
    group.add_argument("--activity-column", metavar="NAME", help="likewise")
    group.add_argument(
        "--time-column", metavar="NAME", help="likewise; none keeps the file's order"
    )
    group.add_argument("--dates", choices=ORDERS, help="the order of day, month and year")


def load_log(arguments: argparse.Namespace) -> Log:
    named = (arguments.case_column, arguments.activity_column, arguments.time_column)
    log = read_log(arguments.log, Columns(*named, dates=arguments.dates))
    output.report(log.diagnostics)
    return log


def run(arguments: argparse.Namespace) -> int:
    sources = arguments.sources
    if not arguments.log:
        logs = [name for name in sources if name.lower().endswith(_LOG_ENDINGS)]
        if len(logs) != 1:
            raise InputError.at("name one event log, with --log FILE")
        arguments.log = logs[0]
        sources.remove(logs[0])
    library = options.load(arguments)
    refuse_overwrite([arguments.output], [*library.inputs, arguments.log, *arguments.rules])
    log = load_log(arguments).only(arguments.case)
    result = library.replay(
        log, arguments.procedure, rules=arguments.rules, budget=arguments.budget
    )
    if arguments.output:
        from ppl_rdf.runs.writing import save_traces

        save_traces(result.traces(), library.catalog, arguments.output, result.log.name)
    if arguments.json:
        print(output.json_text(to_json(result)))
    else:
        print("\n".join(report(result)))
    return 0 if result.fits and result.holds and not library.skipped else 1
