"""Validate process models, or exported RDF, against the SHACL shapes."""

import argparse

from ppl_rdf.cli import options, output
from ppl_rdf.graph.shacl.engines import ENGINES


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("--shapes", action="append", metavar="FILE", help="your own shapes as well")
    parser.add_argument("--engine", choices=ENGINES, help="the SHACL engine")
    parser.add_argument("--strict", action="store_true", help="count warnings as failures")
    parser.add_argument(
        "--format", choices=("text", "turtle"), default="text", help="turtle is the report graph"
    )
    options.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    with options.dispatcher(arguments) as models:
        report = models.validate(arguments.shapes, arguments.engine)
    if arguments.format == "turtle":
        output.report(() if arguments.strict else report.warnings)
        print(report.turtle(strict=arguments.strict), end="")
    else:
        print(report)
    warned = arguments.strict and (report.warnings or models.diagnostics)
    return 1 if warned or models.skipped or not report.conforms else 0
