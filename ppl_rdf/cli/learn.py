"""Propose revised procedures from the traces of several actors. The sources are left alone."""

import argparse
import os

from ppl_rdf.agents.joint.learning import learn
from ppl_rdf.cli import options, output
from ppl_rdf.languages.project import Project
from ppl_rdf.languages.registry import SPARK
from ppl_rdf.library import Library
from ppl_rdf.loading.parse import Loaded
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.runs.reading import read_traces
from ppl_rdf.runs.scenario import names_from, read_scenario
from ppl_rdf.saving import refuse_overwrite


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument(
        "--run", dest="traces", action="append", required=True, metavar="TRACE", help="may repeat"
    )
    parser.add_argument(
        "--scenario", metavar="FILE", help="keep only what does not make this job go worse"
    )
    parser.add_argument("-o", "--output", metavar="TARGET", help="write the revised library there")
    parser.add_argument(
        "--to", metavar="FORMAT", help="its format (default: as its name says, or spark)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    refuse_overwrite([arguments.output], [*library.inputs, *arguments.traces, arguments.scenario])
    traces = [trace for file in arguments.traces for trace in read_traces(file, library.catalog)]
    job = read_scenario(arguments.scenario) if arguments.scenario else None
    with names_from(arguments.scenario):
        proposal = learn(library.catalog, traces, job)
    if arguments.output:
        _save(proposal.catalog, arguments)
    output.show(proposal, as_json=arguments.json)
    return 0 if proposal.check.sound and not library.skipped else 1


def _save(catalog: Catalog, arguments: argparse.Namespace) -> None:
    target = arguments.output
    to = arguments.to or (None if os.path.splitext(target)[1] else SPARK.name)
    output.report(Library(Loaded(catalog, ()), Project()).save(target, to))
