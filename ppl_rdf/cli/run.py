"""Execute a procedure under a scenario, or go on with a saved run."""

import argparse
import json
import os
from collections.abc import Sequence
from dataclasses import replace

from ppl_rdf.cli import options
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.runs.executor import MAX_STEPS
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import Scenario, misnamed, read_scenario
from ppl_rdf.runs.telling import tell, to_json
from ppl_rdf.runs.trace import Status, Trace
from ppl_rdf.saving import spare


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("--scenario", metavar="FILE", help="what to run and what happens, in TOML")
    parser.add_argument("--resume", metavar="TRACE", help="go on with this saved run")
    parser.add_argument("-o", "--output", metavar="TRACE", help="save the trace, as RDF")
    parser.add_argument("--name", help="the run's name in its IRIs; by default that of the output")
    parser.add_argument(
        "--in-rounds", action="store_true", help="make each pool an actor; they take turns"
    )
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
    spare([arguments.output], [*library.inputs, arguments.scenario])
    catalog, resume = library.catalog, None
    if arguments.resume:
        from ppl_rdf.runs.reading import read_trace

        if arguments.do or arguments.procedure:
            raise InputError.at("a resumed run starts nothing new; leave out --do and --procedure")
        resume = read_trace(arguments.resume, catalog)
    scenario = _scenario(arguments)
    together = scenario.actors or arguments.in_rounds
    if resume and (together or resume.actor):
        raise InputError.at("a run with several actors cannot be resumed; give them `later` news")
    name = arguments.name or os.path.splitext(os.path.basename(arguments.output or "run"))[0]
    try:
        if together:
            status = _run_together(catalog, scenario, name, arguments)
        else:
            trace = play(catalog, scenario, name=name, resume=resume, limit=arguments.max_steps)
            _save([trace._replace(name=arguments.name or trace.name)], catalog, arguments.output)
            told = [_json_text(to_json(trace, catalog))] if arguments.json else tell(trace, catalog)
            print("\n".join(told))
            status = trace.status
    except UnknownNameError as fault:
        raise misnamed(fault, arguments.scenario) from None
    return 0 if status in (Status.SUCCEEDED, Status.WAITING) and not library.skipped else 1


def _run_together(
    catalog: Catalog, scenario: Scenario, name: str, arguments: argparse.Namespace
) -> Status:
    from ppl_rdf.agents.joint.rounds import play_together

    joint = play_together(catalog, scenario, name=name, limit=arguments.max_steps)
    _save(joint.traces, catalog, arguments.output)
    print(_json_text(joint.to_json()) if arguments.json else joint)
    return joint.status


def _save(traces: Sequence[Trace], catalog: Catalog, target: str | None) -> None:
    if target:
        from ppl_rdf.runs.writing import save_traces

        save_traces(traces, catalog, target)


def _json_text(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False)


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
