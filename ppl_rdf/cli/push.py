"""Load the graph into a store that speaks the Graph Store Protocol, a graph for each source.

Credentials come from PPL_STORE_TOKEN, or from PPL_STORE_USER and PPL_STORE_PASSWORD.
"""

import argparse

from ppl_rdf.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.set_defaults(for_others=True)
    options.add_align(parser)
    parser.add_argument(
        "--store",
        "--endpoint",
        required=True,
        metavar="URL",
        help="the address of its graph store, such as http://localhost:7878/store",
    )
    parser.add_argument(
        "--prune",
        action="store_true",
        help="remove graphs that were pushed under this base, and whose sources are not here",
    )
    parser.add_argument(
        "--pairs",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="include the relations between pairs of tasks, which some named queries need",
    )
    parser.add_argument(
        "--entail", action="store_true", help="include the ontologies, and what they entail"
    )


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    pushed = library.push(
        arguments.store, prune=arguments.prune, pairs=arguments.pairs, entail=arguments.entail
    )
    for graph in pushed.pruned:
        print(f"removed {graph}")
    left = f"; {len(pushed.left)} more from earlier pushes, see --prune" if pushed.left else ""
    print(f"{len(pushed.written)} graphs pushed{left}")
    return 1 if library.skipped else 0
