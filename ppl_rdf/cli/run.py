"""Execute a procedure under a scenario, or go on with a saved run."""

import argparse
import json
import os
from dataclasses import replace

from ppl_rdf.cli import options
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.runs.executor import MAX_STEPS
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import Scenario, misnamed, read_scenario
from ppl_rdf.runs.telling import tell, to_json
from ppl_rdf.runs.trace import Status


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("--scenario", metavar="FILE", help="what to run and what happens, in TOML")
    parser.add_argument("--resume", metavar="TRACE", help="go on with this saved run")
    parser.add_argument("-o", "--output", metavar="TRACE", help="save the trace, as RDF")
    parser.add_argument("--name", help="the run's name in its IRIs; by default that of the output")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--max-steps", type=int, default=MAX_STEPS, metavar="N", help=f"default {MAX_STEPS}"
    )
    group = parser.add_argument_group("in place of a scenario, or on top of one; each may repeat")
    for option, metavar, kind, purpose in (
        ("--do", "GOAL", str, """an action to do, such as '(purchase "Ann" $order)'"""),
        ("--procedure", "P", str, "a procedure to start"),
        ("--fact", "FACT", str, """a fact to add, such as '(Online "Web")'"""),
        ("--event", "NAME", str, "a message, timer or signal that has come"),
        ("--set", "VAR=VALUE", options.setting, "a variable's value: JSON, or else a string"),
        ("--choose", "STEP=BRANCH", options.setting, "the branch to take where no test decides"),
    ):
        group.add_argument(
            option, action="append", default=[], type=kind, metavar=metavar, help=purpose
        )


def run(arguments: argparse.Namespace) -> int:
    library = options.load(arguments)
    catalog, resume = library.catalog, None
    if arguments.resume:
        from ppl_rdf.runs.reading import read_trace

        if arguments.do or arguments.procedure:
            raise InputError.at("a resumed run starts nothing new; leave out --do and --procedure")
        resume = read_trace(arguments.resume, catalog)
    name = arguments.name or os.path.splitext(os.path.basename(arguments.output or "run"))[0]
    try:
        trace = play(
            catalog, _scenario(arguments), name=name, resume=resume, limit=arguments.max_steps
        )
    except UnknownNameError as fault:
        raise misnamed(fault, arguments.scenario) from None
    if arguments.output:
        from ppl_rdf.runs.writing import save_traces

        save_traces([trace._replace(name=arguments.name or trace.name)], catalog, arguments.output)
    if arguments.json:
        print(json.dumps(to_json(trace, catalog), indent=2, ensure_ascii=False))
    else:
        print("\n".join(tell(trace, catalog)))
    return 0 if trace.status in (Status.SUCCEEDED, Status.WAITING) and not library.skipped else 1


def _scenario(arguments: argparse.Namespace) -> Scenario:
    given = read_scenario(arguments.scenario) if arguments.scenario else Scenario()
    if arguments.do or arguments.procedure:
        given = replace(given, goals=arguments.do, procedures=arguments.procedure)
    now = replace(
        given.now,
        facts=[*given.now.facts, *arguments.fact],
        events=[*given.now.events, *arguments.event],
        variables={**given.now.variables, **{name: _value(text) for name, text in arguments.set}},
    )
    return replace(given, now=now, choices={**given.choices, **dict(arguments.choose)})


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
