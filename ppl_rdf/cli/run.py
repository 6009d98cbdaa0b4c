"""Execute a procedure under a scenario, or go on with a saved run."""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Sequence

from ppl_rdf.cli import options, output
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.executor import MAX_STEPS
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import ExternalInput, Scenario, dotted, names_from, read_scenario
from ppl_rdf.runs.step_names import key
from ppl_rdf.runs.trace import Status, Trace
from ppl_rdf.runs.trace_text import tell, to_json
from ppl_rdf.saving import refuse_overwrite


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
    refuse_overwrite([arguments.output], [*library.inputs, arguments.scenario])
    scenario = read_scenario(arguments.scenario) if arguments.scenario else Scenario()
    scenario = scenario.plus(_scenario_of(arguments))
    name = arguments.name or os.path.splitext(os.path.basename(arguments.output or "run"))[0]
    how = _run_together if scenario.actors or arguments.in_rounds else _run_alone
    with names_from(arguments.scenario):
        status = how(library.catalog, scenario, name, arguments)
    return 0 if status in (Status.SUCCEEDED, Status.WAITING) and not library.skipped else 1


def _run_alone(
    catalog: Catalog, scenario: Scenario, name: str, arguments: argparse.Namespace
) -> Status:
    resume = None
    if arguments.resume:
        from ppl_rdf.runs.reading import read_trace

        if arguments.do or arguments.procedure:
            raise InputError.at("a resumed run starts nothing new; leave out --do and --procedure")
        resume = read_trace(arguments.resume, catalog)
    trace = play(catalog, scenario, name=name, resume=resume, limit=arguments.max_steps)
    _save([trace._replace(name=arguments.name or trace.name)], catalog, arguments.output)
    print(
        output.json_text(to_json(trace, catalog))
        if arguments.json
        else "\n".join(tell(trace, catalog))
    )
    return trace.status


def _run_together(
    catalog: Catalog, scenario: Scenario, name: str, arguments: argparse.Namespace
) -> Status:
    from ppl_rdf.agents.joint.rounds import play_together

    if arguments.resume:
        raise InputError.at("a run with several actors cannot be resumed; give them `later` news")
    joint = play_together(catalog, scenario, name=name, limit=arguments.max_steps)
    _save(joint.traces, catalog, arguments.output)
    print(output.json_text(joint.to_json()) if arguments.json else joint)
    return joint.status


def _save(traces: Sequence[Trace], catalog: Catalog, target: str | None) -> None:
    if target:
        from ppl_rdf.runs.writing import save_traces

        save_traces(traces, catalog, target)


def _scenario_of(arguments: argparse.Namespace) -> Scenario:
    """What the options say. A step that is named several times has its choices in turn."""
    variables = dict(dotted({name: _value(text) for name, text in arguments.set}))
    branches = defaultdict(list)
    for step, branch in arguments.choose:
        branches[key(step)].append(branch)
    named = ((step, branches[key(step)]) for step, _ in arguments.choose)
    return Scenario(
        arguments.do,
        arguments.procedure,
        ExternalInput(arguments.fact, (), variables, arguments.event),
        choices={step: each if len(each) > 1 else each[0] for step, each in named},
    )


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
