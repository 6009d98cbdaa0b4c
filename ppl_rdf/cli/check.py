"""Find deadlocks and their kin, slips in conditions and diagrams, and broken rules."""

import argparse

from ppl_rdf.cli import options, output
from ppl_rdf.gate.judge import refusal
from ppl_rdf.gate.report import GateReport
from ppl_rdf.model.diagnostics import InputError, SaveError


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
        "--baseline", metavar="FILE", help="known findings, which pass (default: as in ppl.toml)"
    )
    parser.add_argument(
        "--update-baseline", action="store_true", help="write what is found now to the baseline"
    )
    parser.add_argument(
        "--format",
        choices=("text", "json", "turtle", "junit", "sarif"),
        help="text by default; turtle is a SHACL report graph, and junit and sarif are for CI",
    )
    options.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.json and arguments.format not in (None, "json"):
        raise InputError.at(f"give either --json or --format {arguments.format}")
    form = "json" if arguments.json else arguments.format or "text"
    try:
        with options.dispatcher(arguments) as models:
            report = models.gate(
                *arguments.procedure,
                rules=() if arguments.no_rules else arguments.rules,
                baseline=arguments.baseline,
                update_baseline=arguments.update_baseline,
                budget=arguments.budget,
            )
    except InputError as fault:
        if form != "text" and not isinstance(fault, SaveError) and fault.diagnostics[0].file:
            _print(refusal(map(output.with_flags, fault.diagnostics)), form)  # which CI shows
        raise
    output.report(() if form == "text" and report.is_tuned else report.remarks)
    _print(report, form)
    return 0 if report.passed else 1


def _print(report: GateReport, form: str) -> None:
    match form:
        case "text":
            print(report)
        case "json":
            print(output.json_text(report.to_json()))
        case "sarif":
            print(output.json_text(report.to_sarif()))
        case "turtle":
            print(report.to_shacl(), end="")
        case _:
            print(report.to_junit(), end="")
