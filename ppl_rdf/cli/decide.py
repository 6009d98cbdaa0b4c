"""Evaluate a DMN decision on some inputs, and say which rows gave the result."""

import argparse
import json
from decimal import Decimal

from ppl_rdf.cli import options, output
from ppl_rdf.decisions.decide import decide


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("--decision", required=True, metavar="NAME", help="its name or id")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=options.setting,
        metavar="VAR=VALUE",
        help="an input: JSON, or else text",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    inputs = {name: _value(text) for name, text in arguments.set}
    output.show(decide(library.catalog, arguments.decision, inputs), as_json=arguments.json)
    return 1 if library.skipped else 0


def _value(text: str) -> object:
    try:
        return json.loads(text, parse_float=Decimal, parse_constant=str)
    except (ValueError, ArithmeticError, RecursionError):
        return text
