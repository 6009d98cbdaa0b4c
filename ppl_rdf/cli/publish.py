"""Write a static linked-data site: pages, RDF beside each, downloads and a dump."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from ppl_rdf._util.gc import paused_gc
from ppl_rdf.cli import options, output
from ppl_rdf.languages.files import is_pipe
from ppl_rdf.library import Library
from ppl_rdf.loader import library_of
from ppl_rdf.model.diagnostics import Diagnostic
from ppl_rdf.web import DOWNLOADS, Presentation, needs_extra

if TYPE_CHECKING:
    from ppl_rdf.web.site.records import Records


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.set_defaults(for_others=True)
    options.add_align(parser)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the site's folder")
    add_presentation(parser)


@paused_gc()  # it would take a quarter of publishing again, and find nothing
def run(arguments: argparse.Namespace) -> int:
    project, skipped = options.project(arguments), list[Diagnostic]()
    if arguments.align is not None or any(map(is_pipe, project.inputs)):  # these need it whole
        library = options.load(arguments)
        done = library.publish(arguments.output, presentation(arguments))
        skipped += library.skipped
    else:
        with needs_extra("Publishing"):
            from ppl_rdf.web.publishing import publish_files

        def report(read: Records) -> None:
            skipped.extend(read.skipped)
            output.report([*read.skipped, *read.passed_over, *read.diagnostics])

        what = project, options.reading(arguments), library_of, Library, arguments.output
        done = publish_files(*what, presentation(arguments), output.progress(), report)
    output.report(done.warnings)
    print(f"{done.pages} pages: {done.written} files written, {done.removed} removed")
    return 1 if skipped else 0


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
