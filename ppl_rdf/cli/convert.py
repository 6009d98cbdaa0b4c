"""Write process models as one validated RDF graph, or in another language."""

import argparse
import sys

from ppl_rdf.cli import options
from ppl_rdf.languages.table import WRITABLE
from ppl_rdf.languages.writing import output_language


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="its extension implies the format")
    parser.add_argument("--to", metavar="FORMAT", help=f"one of: {', '.join(WRITABLE)}")
    parser.add_argument("--pairs", action="store_true", help="add relations between all tasks")
    parser.add_argument("--strict", action="store_true", help="write nothing if there is a warning")


def run(arguments: argparse.Namespace) -> int:
    target = None if arguments.output == "-" else arguments.output
    language = output_language(arguments.to, target)
    library = options.load(arguments)
    if language.is_rdf or arguments.strict:
        report = library.validate(None if arguments.strict else ())
        warned = arguments.strict and (report.warnings or library.diagnostics)
        if warned or not report.conforms:
            options.report((*report.violations, *(report.warnings if warned else ())))
            return 1
    if arguments.pairs:
        library = library.with_pairs()
    if target:
        options.report(library.save(target, language.name))
    else:
        pieces, losses = library.convert(language.name)
        options.report(losses)
        sys.stdout.writelines(pieces)
    return 1 if library.skipped else 0
