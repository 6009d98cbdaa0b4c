"""Write a static linked-data site: pages, RDF beside each, downloads and a dump."""

import argparse

from ppl_rdf.cli import options, output
from ppl_rdf.web import DOWNLOADS, Presentation


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    options.add_align(parser)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the site's folder")
    add_presentation(parser)


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    done = library.publish(arguments.output, presentation(arguments))
    output.report(done.warnings)
    print(f"{done.pages} pages: {done.written} files written, {done.removed} removed")
    return 1 if library.skipped else 0


def add_presentation(parser: argparse.ArgumentParser) -> None:
    """Adds the options that say what a site is called, and what it offers."""
    group = parser.add_argument_group("pages")
    group.add_argument("--title", default=Presentation().title, help="the name of the site")
    group.add_argument("--license", default="", metavar="IRI", help="the licence of the models")
    group.add_argument(
        "--with-sources", action="store_true", help="offer the source files, comments and all"
    )
    group.add_argument(
        "--downloads",
        default=",".join(DOWNLOADS),
        metavar="LANGUAGES",
        help="offer each procedure only in these, or in none (default: %(default)s)",
    )


def presentation(arguments: argparse.Namespace) -> Presentation:
    languages = tuple(n for n in arguments.downloads.replace(",", " ").split() if n != "none")
    return Presentation(arguments.title, arguments.license, arguments.with_sources, languages)
