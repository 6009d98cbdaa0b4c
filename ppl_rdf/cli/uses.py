"""Say what uses a topic, process, class, form, decision, message, variable or agent."""

import argparse

from ppl_rdf.cli import options, output
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.search.uses import KINDS


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("--name", help="the name of a thing, or a text in the value of an input")
    asked.add_argument(
        "--agents", action="store_true", help="who does each task, and which tasks have nobody"
    )
    parser.add_argument("--kind", choices=KINDS, help="only uses of this kind")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    if arguments.agents and arguments.kind:
        raise InputError.at("--kind goes with --name, and not with --agents")
    library = options.load(arguments)
    if arguments.agents:
        output.show(library.assignments(), as_json=arguments.json)
    else:
        output.show(library.uses(arguments.name, arguments.kind), as_json=arguments.json)
    return 1 if library.skipped else 0
