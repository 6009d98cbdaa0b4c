"""Offer the models to an assistant as read-only MCP tools, on standard input and output."""

import argparse

from ppl_rdf.agents.mcp import server
from ppl_rdf.cli import options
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


def run(arguments: argparse.Namespace) -> int:
    if "-" in arguments.sources:
        raise InputError.at("the protocol needs standard input, so the models cannot come from it")
    library = options.load(arguments)
    catalog = library.catalog
    server(library, [t for file in arguments.traces for t in read_traces(file, catalog)]).run()
    return 1 if library.skipped else 0
