"""Write a static linked-data site: pages, RDF beside each, downloads and a dump."""

import argparse

from ppl_rdf.web import Presentation


def add_presentation(parser: argparse.ArgumentParser) -> None:
    """Adds the options that say what a site is called, and what it offers."""
    group = parser.add_argument_group("pages")
    group.add_argument("--title", default=Presentation().title, help="the name of the site")
    group.add_argument("--license", default="", metavar="IRI", help="the licence of the models")
    group.add_argument(
        "--with-sources", action="store_true", help="offer the source files, comments and all"
    )


def presentation(arguments: argparse.Namespace) -> Presentation:
    return Presentation(arguments.title, arguments.license, arguments.with_sources)
