"""Write process models as one validated RDF graph, or in another language."""

import argparse

from ppl_rdf.bulk.dispatch import ConvertOptions
from ppl_rdf.cli import options, output
from ppl_rdf.languages.registry import WRITABLE


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="its extension implies the format")
    parser.add_argument("--to", metavar="FORMAT", help=f"one of: {', '.join(WRITABLE)}")
    parser.add_argument("--pairs", action="store_true", help="add relations between all tasks")
    options.add_align(parser)
    parser.add_argument("--entail", action="store_true", help="add what the ontologies entail")
    parser.add_argument("--editor", action="store_true", help="write a folder for Protégé")
    parser.add_argument("--strict", action="store_true", help="write nothing if there is a warning")
    options.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    target = None if arguments.output == "-" else arguments.output
    align = arguments.align
    how = ConvertOptions(arguments.to, arguments.pairs, align, arguments.editor, arguments.strict)
    with options.dispatcher(arguments) as models:
        pieces = models.convert(target, how._replace(entail=arguments.entail))
        output.emit(pieces or ())
    return 1 if pieces is None or models.skipped else 0
