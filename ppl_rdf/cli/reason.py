"""Check the models against your ontology with HermiT, and say which classes each step is in."""

import argparse
import json

from ppl_rdf.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write the inferred classes as RDF, if consistent"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    found = library.reason(arguments.output)
    print(json.dumps(found.to_json(), ensure_ascii=False) if arguments.json else found)
    return 0 if found.consistent and not library.skipped else 1
