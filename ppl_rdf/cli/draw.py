"""Draw a procedure's chart, or the call graph of many, as SVG, PNG or DOT."""

import argparse
import os
import sys

from ppl_rdf.cli import options, output
from ppl_rdf.cli.replay import add_log, load_log
from ppl_rdf.drawing.marks import Marks
from ppl_rdf.drawing.pictures import FORMATS, LAYOUTS, draw, step_ids, witness
from ppl_rdf.drawing.sheets import Sheets
from ppl_rdf.library import Library
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Severity
from ppl_rdf.model.sources import Procedure
from ppl_rdf.runs.playing import uncalled
from ppl_rdf.runs.reading import read_trace
from ppl_rdf.runs.replay import replay
from ppl_rdf.saving import refuse_overwrite, save_file


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="its extension implies the format")
    parser.add_argument("--to", choices=FORMATS, help="the format; svg if nothing implies one")
    parser.add_argument(
        "--layout",
        choices=LAYOUTS,
        default="author",
        help="author (the default) follows a BPMN file's diagram; auto lays the steps out anew",
    )
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--procedure", metavar="P", help="which to draw, of several")
    subject.add_argument("--calls", action="store_true", help="draw which procedure calls which")
    marks = parser.add_mutually_exclusive_group()
    marks.add_argument(
        "--highlight",
        action="append",
        default=[],
        metavar="STEP",
        help="a step's label or id; repeat it for each step of a run, in order",
    )
    marks.add_argument(
        "--witness", action="store_true", help="highlight the run to the first problem"
    )
    marks.add_argument("--run", dest="trace", metavar="TRACE", help="highlight a saved run")
    parser.add_argument("--case", metavar="ID", help="just this case of the log or the traces")
    add_log(parser)


def run(arguments: argparse.Namespace) -> int:
    target = None if arguments.output == "-" else arguments.output
    to = arguments.to or _implied_format(target)
    _refuse_idle_options(arguments)
    library = options.load(arguments)
    refuse_overwrite([target], [*library.inputs, arguments.log, arguments.trace])
    procedure, marks = _marked(library, arguments, to)
    picture = draw(library.catalog, procedure, to, marks, arguments.layout)
    if target:
        save_file(target, [picture])
    elif to == "png" and sys.stdout.isatty():
        raise InputError.at("a terminal cannot show PNG; give -o FILE")
    else:
        output.emit([picture])
    return 1 if library.skipped else 0


def _refuse_idle_options(arguments: argparse.Namespace) -> None:
    """Refuses an option that the others would leave with no effect."""
    highlights = arguments.highlight or arguments.witness or arguments.trace
    if arguments.calls and (highlights or arguments.log):
        raise InputError.at("only a chart can be marked; give --procedure in place of --calls")
    if arguments.log and highlights:
        raise InputError.at("--log cannot be combined with --highlight, --witness or --run")
    if arguments.case and not (arguments.log or arguments.trace):
        raise InputError.at("--case chooses from a log or from traces; give --log or --run")


def _marked(
    library: Library, arguments: argparse.Namespace, to: str
) -> tuple[Procedure | None, Marks]:
    """What to draw, and what to mark on it."""
    catalog = library.catalog
    named = catalog.find(arguments.procedure) if arguments.procedure else None
    if arguments.log:
        log = load_log(arguments).only([arguments.case] if arguments.case else [])
        replayed = replay(catalog, log, named if named in uncalled(catalog) else None)
        drawn = named or replayed.procedure
        return drawn, Marks(counts=replayed.counts(drawn))
    if arguments.trace:
        trace = read_trace(arguments.trace, catalog, arguments.case)
        if not (named or trace.occurrences):
            raise InputError.at("nothing happened in this run", file=arguments.trace)
        ran = named or catalog.procedures[trace.occurrences[0].procedure]
        return ran, Marks(trace.steps(ran.ref))
    procedure = None if arguments.calls else named or _only_chart(catalog, arguments, to)
    if procedure and arguments.witness:
        if not (highlight := witness(library.analysis, procedure)):
            _note(f"no problem was found in {procedure.name!r}, so nothing is highlighted")
        return procedure, Marks(highlight)
    return procedure, Marks(step_ids(procedure, arguments.highlight) if procedure else ())


def _implied_format(target: str | None) -> str:
    extension = os.path.splitext(target or "")[1][1:].lower() or "svg"
    if extension not in (*FORMATS, "gv"):
        message = f"cannot tell the format from this name; give --to one of: {', '.join(FORMATS)}"
        raise InputError.at(message, file=target or "")
    return "dot" if extension == "gv" else extension


def _only_chart(catalog: Catalog, arguments: argparse.Namespace, to: str) -> Procedure | None:
    """The one procedure that has steps, or one whose diagram shows them all. Else None."""
    charted = [procedure for procedure in catalog.procedures.values() if procedure.chart.steps]
    if len(charted) == 1:
        return charted[0]
    if arguments.highlight or arguments.witness:
        raise InputError.at("give --procedure to say whose steps to highlight")
    if charted and to != "dot" and arguments.layout == "author":
        sheets = Sheets(catalog.by_path[charted[0].source])
        if len({each.source for each in charted}) == 1 and sheets.show_together(charted):
            return charted[0]
    _note(f"drawing the call graph of {len(catalog.procedures)} procedures; --procedure draws one")
    return None


def _note(message: str) -> None:
    output.report([Diagnostic(Severity.NOTE, message)])
