"""Write a table that ties labels to your ontology's classes, and list what is still unmapped."""

import argparse
import os
import sys

from ppl_rdf.cli import options, output
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.saving import save_file


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="a new file, for the rows to add")
    parser.add_argument("--strict", action="store_true", help="exit 1 if anything is unmapped")


def run(arguments: argparse.Namespace) -> int:
    target = arguments.output
    if target and os.path.isfile(target):
        message = "this exists, and may hold someone's work; write the new rows to another file"
        raise InputError.at(message, file=target)
    library = options.load(arguments)
    table = library.starter_map()
    if target:
        save_file(target, [table.text])
    else:
        output.emit([str(table)])
    print(table.summary(), file=sys.stderr)
    return 1 if library.skipped or (arguments.strict and table.unmapped) else 0
