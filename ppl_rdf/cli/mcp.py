"""Offer the models to an assistant as read-only MCP tools, on standard input and output."""

import argparse

from ppl_rdf.agents.mcp import server
from ppl_rdf.cli import options
from ppl_rdf.cli.serve import add_limits, job_limits
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.reading import read_traces


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument(
        "--run",
        dest="traces",
        action="append",
        default=[],
        metavar="TRACE",
        help="saved runs that can be asked about; may repeat",
    )
    parser.add_argument(
        "--rules", action="append", metavar="FILE", help="a file of rules (default: as in ppl.toml)"
    )
    add_limits(parser, "query")


def run(arguments: argparse.Namespace) -> int:
    if "-" in (*arguments.sources, *arguments.traces, *(arguments.rules or ())):
        raise InputError.at("the protocol needs standard input, so no file can come from it")
    library = options.load(arguments)
    catalog = library.catalog
    runs = [run for file in arguments.traces for run in read_traces(file, catalog)]
    server(library, runs, rules=arguments.rules, limits=job_limits(arguments)).run()
    return 1 if library.skipped else 0
