"""Playing a scenario: feeding it to an executor, once its names are known to fit the library."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ppl_rdf.behaviour.call_graph import CallGraph
from ppl_rdf.languages.expressions import parse_expression
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import condition_variables
from ppl_rdf.model.diagnostics import InputError, OptionError, UnknownNameError
from ppl_rdf.model.mentions import procedure_atoms
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task
from ppl_rdf.runs.executor import MAX_STEPS, Executor
from ppl_rdf.runs.outside import Action, Result
from ppl_rdf.runs.scenario import ExternalInput, Scenario, scripted
from ppl_rdf.runs.step_names import event_names, key, step_names
from ppl_rdf.runs.trace import Trace

__all__ = ["play"]


def play(
    catalog: Catalog,
    scenario: Scenario,
    actions: Mapping[str, Action] | None = None,
    *,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    name: str = "run",
    resume: Trace | None = None,
    limit: int = MAX_STEPS,
) -> Trace:
    """Runs a scenario as far as it goes. A run that is resumed starts nothing new.

    Raises `UnknownNameError` for a name that fits nothing, which would else be lost unseen.
    """
    if scenario.actors:
        raise InputError.at("this scenario has several actors; `play_together` runs those")
    if not (resume or scenario.goals or scenario.procedures):
        _check_names(catalog, scenario, actions or {})  # a misspelling is the more useful error
        scenario = replace(
            scenario, procedures=["/".join(each.ref) for each in default_procedures(catalog)]
        )
    executor = prepared_executor(
        catalog, scenario, actions, functions=functions, name=name, resume=resume
    )
    later = iter(scenario.later)
    for _ in range(limit):
        if not executor.step():
            if (inputs := next(later, None)) is None:
                break
            feed_input(executor, inputs)
    return executor.trace


def prepared_executor(
    catalog: Catalog,
    scenario: Scenario,
    actions: Mapping[str, Action] | None = None,
    *,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    name: str = "run",
    resume: Trace | None = None,
) -> Executor:
    """An executor that knows all of a scenario but what comes later, and has taken no step."""
    _check_names(catalog, scenario, actions or {})
    executor = Executor(catalog, functions=functions, name=name, resume=resume)
    for action, results in scenario.actions.items():
        executor.register(action, partial(scripted, results))
    for action, function in (actions or {}).items():
        executor.register(action, function)
    for step, choice in scenario.choices.items():
        executor.choose(step, choice)
    for step, rounds in scenario.rounds.items():
        executor.repeat(step, rounds)
    procedures = [] if resume else [catalog.find(each) for each in scenario.procedures]
    goals = () if resume else scenario.goals
    for procedure in procedures:
        executor.prepare(procedure)
    feed_input(executor, scenario.now)
    for procedure in procedures:
        executor.start(procedure)
    for goal in goals:
        executor.do(goal)
    return executor


def feed_input(executor: Executor, inputs: ExternalInput) -> None:
    """Gives an executor the facts, values and events that come from outside at one moment."""
    executor.retract(*inputs.retracts)
    executor.tell(*inputs.facts)
    executor.assign(inputs.variables)
    for event in inputs.events:
        executor.deliver(event)


def uncalled(catalog: Catalog) -> list[Procedure]:
    """The procedures with steps that no other procedure calls."""
    callers = CallGraph(catalog).callers
    return [
        procedure
        for ref, procedure in catalog.procedures.items()
        if procedure.chart.steps and all(site.procedure == ref for site in callers(ref))
    ]


def default_procedures(catalog: Catalog) -> list[Procedure]:
    """What to run when nothing says: the pools of one diagram, or a problem's network."""
    roots = uncalled(catalog)
    plain = [procedure for procedure in roots if procedure.cue is None]
    if len({procedure.source for procedure in plain}) == 1:
        return plain
    listing = "".join(f"\n  {'/'.join(each.ref)}" for each in (plain or roots)[:10])
    message = (
        f"say what to run: a goal with `Scenario.goals`, or `Scenario.procedures` such as:{listing}"
    )
    raise OptionError(message, "Scenario.goals", "Scenario.procedures")


def _check_names(catalog: Catalog, scenario: Scenario, actions: Iterable[str]) -> None:
    procedures = catalog.procedures.values()
    steps = [step for procedure in procedures for step in procedure.chart.steps]
    inputs = (scenario.now, *scenario.later)
    named = [*scenario.actions, *actions, *scenario.choices, *scenario.rounds]
    if named:
        _require("step", named, {name for step in steps for name in step_names(step)}, key)
    if events := [event for each in inputs for event in each.events]:
        known = {name for step in steps for name in event_names(step)}
        known |= {key(flow.label) for source in catalog.sources for flow in source.messages}
        _require("event", events, known, key)
    variables = {parameter.name for each in procedures for parameter in each.parameters}
    for call in (step.decision for step in steps if isinstance(step, Task) and step.decision):
        variables.update(call.reads, (path.partition(".")[0] for path in call.reads))
    for skip in (parse_expression(step.skip_condition) for step in steps if step.skip_condition):
        variables.update(path.partition(".")[0] for path in condition_variables(skip))
    _require("variable", (name for each in inputs for name in each.variables), variables)
    results = (
        r for rs in scenario.actions.values() for r in ([rs] if isinstance(rs, Result) else rs)
    )
    telling: list[ExternalInput | Result] = [*inputs, *results]
    facts = [fact for each in telling for fact in (*each.facts, *each.retracts)]
    heads = [head for f in facts if isinstance(f, str) for head in re.findall(r"[^\s()]+", f)[:1]]
    if heads := [*heads, *scenario.shared]:
        known = set(_predicates(catalog))
        planned = any(source.problem for source in catalog.sources)
        _require("predicate", (h for h in heads if not (planned and h.lower() in known)), known)


def _require(
    what: str, names: Iterable[str], known: set[str], spell: Callable[[str], str] = str
) -> None:
    for name in names:
        if spell(name) not in known:
            raise UnknownNameError(what, name, known)


def _predicates(catalog: Catalog) -> Iterator[str]:
    yield "="
    yield from (name.key for name in catalog.signatures)
    yield from (f"{name.space}.{name.key}" for name in catalog.signatures)
    yield from (name.key for _, name in catalog.cued)
    yield from (fact.predicate for source in catalog.sources for fact in source.facts)
    for procedure in catalog.procedures.values():
        yield from (task.event_type.key for task in procedure.chart.tasks)
        yield from (atom.predicate for atom in procedure_atoms(procedure))
