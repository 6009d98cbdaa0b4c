"""The lints on the steps and flows of one process."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from ppl_rdf.gate.lints.diagram import unnamed_pools_and_lanes
from ppl_rdf.gate.lints.process import Hits, Process
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import (
    End,
    Event,
    Gateway,
    Handler,
    Mode,
    Outcome,
    Scope,
    Send,
    Start,
    Step,
    Task,
    TriggerKind,
    Wait,
)


def _is_on(step: Step, kind: TriggerKind) -> bool:
    return isinstance(step, Event) and {each.kind for each in step.triggers} == {kind}


def _ad_hoc_events(process: Process) -> Hits:
    for scope, steps in process.scopes[1:]:
        for step in steps if isinstance(scope, Scope) and scope.ad_hoc else ():
            if isinstance(step, Start | End):
                said = f"an ad-hoc sub-process may have no start or end event: {process.name(step)}"
                yield step, said


def _sub_process_starts(triggered: bool, process: Process) -> Hits:
    fault = (
        "an event sub-process on no trigger" if triggered else "a plain sub-process on a trigger"
    )
    for scope, steps in process.scopes[1:]:
        for step in steps if isinstance(scope, Scope) and scope.triggered is triggered else ():
            if isinstance(step, Start) and bool(step.triggers) is not triggered:
                yield step, f"{process.name(step)} starts {fault}"


def _required(event: type[Start | End], process: Process) -> Hits:
    for scope, steps in process.scopes:
        is_ad_hoc = isinstance(scope, Scope) and scope.ad_hoc
        if not is_ad_hoc and not any(isinstance(step, event) for step in steps):
            yield scope, f"{process.name(scope)} has no {event.__name__.lower()} event"


def _blank_starts(process: Process) -> Hits:
    for scope, steps in process.scopes:
        if (count := sum(isinstance(s, Start) and not s.triggers for s in steps)) > 1:
            yield scope, f"{process.name(scope)} has {count} start events with no trigger"


def _several_triggers(process: Process) -> Hits:
    for step in process.steps:
        if isinstance(step, Event) and len(step.triggers) + _terminates(step) > 1:
            yield step, f"{process.name(step)} has several triggers"


def _terminates(step: Step) -> bool:
    return isinstance(step, End) and step.outcome is Outcome.TERMINATE


def _needless_terminations(process: Process) -> Hits:
    def interrupts(step: Step) -> bool:
        is_handler = isinstance(step, Scope) and step.triggered
        inside = process.chart.children[step.id] if is_handler else ()
        return any(isinstance(each, Start) and each.interrupting for each in inside)

    for _, steps in process.scopes:
        ends = [step for step in steps if not process.out_of[step.id] and not interrupts(step)]
        if len(ends) == 1 and _terminates(ends[0]):
            yield ends[0], f"{process.name(ends[0])} terminates, but is the only end of its scope"


def _links(process: Process) -> Hits:
    ends = defaultdict(list)
    for step in process.steps:
        for trigger in step.triggers if isinstance(step, (Wait, Send)) else ():
            if trigger.kind is TriggerKind.LINK:
                ends[step.scope, fold(trigger.name)].append(step)
    for (_, name), steps in ends.items():
        catches = [step for step in steps if isinstance(step, Wait)]
        if not name:
            yield from ((step, f"the link at {process.name(step)} has no name") for step in steps)
        elif len(catches) == len(steps) or len(catches) > 1:
            fault = "another event catches too" if len(catches) > 1 else "nothing throws"
            yield from ((s, f"{process.name(s)} catches a link that {fault}") for s in catches)
        elif not catches:
            yield from ((s, f"{process.name(s)} throws a link that nothing catches") for s in steps)


def _disconnected(process: Process) -> Hits:
    for step in process.steps:
        if process.into[step.id] or process.out_of[step.id] or process.needs_no_flow(step):
            continue
        if not (isinstance(step, Handler) and _is_on(step, TriggerKind.COMPENSATION)):
            yield step, f"no flow leads to or from {process.name(step)}"


def _implicit_starts(process: Process) -> Hits:
    for step in process.steps:
        if (
            process.into[step.id]
            or isinstance(step, Start | Handler)
            or process.needs_no_flow(step)
        ):
            continue
        if not (isinstance(step, Wait) and _is_on(step, TriggerKind.LINK)):
            yield step, f"no flow leads to {process.name(step)}, which is no start event"


def _implicit_ends(process: Process) -> Hits:
    for step in process.steps:
        if process.chart.outgoing[step.id] or isinstance(step, End) or process.needs_no_flow(step):
            continue
        if not (isinstance(step, Send) and _is_on(step, TriggerKind.LINK)):
            yield step, f"no flow leaves {process.name(step)}, which is no end event"


def _implicit_splits(process: Process) -> Hits:
    for step in process.steps:
        bare = sum(f.condition is None and not f.otherwise for f in process.out_of[step.id])
        if bare > 1 and not isinstance(step, Gateway):
            yield step, f"{bare} flows leave {process.name(step)} in parallel, with no gateway"


def _fake_joins(process: Process) -> Hits:
    for step in process.steps:
        if (count := len(process.into[step.id])) > 1 and not isinstance(step, Gateway):
            yield step, f"{count} flows meet at {process.name(step)}, with no gateway"


def _gateways(test: Callable[[Gateway, int, int], bool], fault: str, process: Process) -> Hits:
    """The gateways that a test picks, by themselves and their numbers of flows in and out."""
    for step in (each for each in process.steps if isinstance(each, Gateway)):
        if test(step, len(process.into[step.id]), len(process.out_of[step.id])):
            yield step, f"{process.name(step)} {fault}"


def _duplicate_flows(process: Process) -> Hits:
    if len({(flow.source, flow.target) for flow in process.flows}) == len(process.flows):
        return
    seen = set()
    for flow in process.flows:
        key = flow.source, flow.target, flow.condition, flow.otherwise
        if key in seen:
            yield flow, f"{process.name(flow)} is there twice"
        seen.add(key)


def _unconditional_flows(process: Process) -> Hits:
    for flows in process.out_of.values():
        bare = [flow for flow in flows if not (flow.otherwise or process.is_conditional(flow))]
        for flow in bare if len(bare) < len(flows) else ():
            yield flow, f"{process.name(flow)} has no condition, and is no default"


def _chooses(process: Process, step: Step) -> bool:
    is_choice = isinstance(step, Gateway) and step.mode in (Mode.EXCLUSIVE, Mode.INCLUSIVE)
    return is_choice and len(process.out_of[step.id]) > 1


def _missing_labels(process: Process) -> Hits:
    for step in process.steps:
        is_sub_process = isinstance(step, Scope) or (isinstance(step, Task) and step.collapsed)
        is_wanted = _chooses(process, step) if isinstance(step, Gateway) else not is_sub_process
        if is_wanted and not step.label:
            yield step, f"{process.name(step)} has no label"
    for flow in process.flows:
        if not flow.label and process.is_conditional(flow):
            yield flow, f"{process.name(flow)} has a condition, but no label"
    yield from unnamed_pools_and_lanes(process)


def _needless_labels(process: Process) -> Hits:
    for flow in process.flows:
        if not flow.label or flow.otherwise or process.is_conditional(flow):
            continue
        if not _chooses(process, process.chart[flow.source]):
            yield flow, f"{process.name(flow)} is no choice, but is labelled {flow.label!r}"


LINTS: Mapping[str, Callable[[Process], Hits]] = {
    "ad-hoc-sub-process": _ad_hoc_events,
    "conditional-flows": _unconditional_flows,
    "end-event-required": partial(_required, End),
    "event-based-gateway": partial(
        _gateways,
        lambda gateway, _, out: gateway.mode is Mode.DEFERRED and out < 2,
        "is event-based, but has fewer than two flows out",
    ),
    "event-sub-process-typed-start-event": partial(_sub_process_starts, True),
    "fake-join": _fake_joins,
    "label-required": _missing_labels,
    "link-event": _links,
    "no-complex-gateway": partial(
        _gateways, lambda gateway, *_: gateway.kind == "complexGateway", "is a complex gateway"
    ),
    "no-disconnected": _disconnected,
    "no-duplicate-sequence-flows": _duplicate_flows,
    "no-gateway-join-fork": partial(
        _gateways, lambda _, into, out: into > 1 and out > 1, "both joins and splits"
    ),
    "no-implicit-end": _implicit_ends,
    "no-implicit-split": _implicit_splits,
    "no-implicit-start": _implicit_starts,
    "no-inclusive-gateway": partial(
        _gateways, lambda gateway, *_: gateway.kind == "inclusiveGateway", "is an inclusive gateway"
    ),
    "single-blank-start-event": _blank_starts,
    "single-event-definition": _several_triggers,
    "start-event-required": partial(_required, Start),
    "sub-process-blank-start-event": partial(_sub_process_starts, False),
    "superfluous-gateway": partial(
        _gateways, lambda _, into, out: into == out == 1, "neither joins nor splits"
    ),
    "superfluous-label": _needless_labels,
    "superfluous-termination": _needless_terminations,
}
