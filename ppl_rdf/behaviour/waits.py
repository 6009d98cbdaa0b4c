"""Telling the three kinds of wait apart, from what is declared and from a chart's shape."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.sources import Declaration, MessageEnd, Procedure, Source
from ppl_rdf.model.steps import Scope, Start, Step, Task, Wait, WaitKind

# Where several flows reach a step, the first of these that one of them gives it is its kind.
_PRECEDENCE = (WaitKind.AGREED, WaitKind.FOR_REQUEST, WaitKind.IMPLICIT)


def has_property(declaration: Declaration, tag: str) -> bool:
    """Whether a declaration has `"ppl:TAG"` among its `properties:`."""
    return any(
        key == "properties" and f'"ppl:{tag}"' in text for key, text in declaration.annotations
    )


def action_kind(declaration: Declaration) -> WaitKind | None:
    """The kind of wait that each task of this action is, if it is one."""
    return next((kind for kind in WaitKind if has_property(declaration, kind)), None)


def declared_kind(catalog: Catalog, step: Step) -> WaitKind | None:
    """The kind of wait that the source gives a step, or the action that it asks for."""
    if step.wait_kind or not (isinstance(step, Task) and step.goal):
        return step.wait_kind
    declaration = catalog.signatures.get(step.event_type)
    return action_kind(declaration) if declaration and declaration.annotations else None


def wait_kinds(catalog: Catalog, procedure: Procedure) -> dict[str, WaitKind]:
    """The kind of each wait in a procedure, by step id. What is declared overrides the flows."""
    source = catalog.by_path[procedure.source]
    kinds = _kinds_by_flows(source, procedure) if source.messages else {}
    for step in procedure.chart.steps:
        if kind := declared_kind(catalog, step):
            kinds[step.id] = kind
    return kinds


def can_wait(step: Step | None) -> bool:
    """Whether a missing message holds this step up. A handler is only ready for one."""
    return isinstance(step, Wait | Task | Scope) or (isinstance(step, Start) and not step.scope)


def onward(chart: Chart, step: Step) -> list[str]:
    """The steps that can come next: along arcs, into and out of scopes, and by handlers."""
    following = [handler.id for handler in chart.handlers.get(step.id, ())]
    if isinstance(step, Scope):
        following += [entry.id for entry in chart.entries(step.id)]
    return following + past(chart, step)


def past(chart: Chart, step: Step) -> list[str]:
    """The steps that can come next once a step is over."""
    while not (arcs := chart.exits(step)) and step.scope:
        step = chart[step.scope]
    return [arc.target for arc in arcs]


def _kinds_by_flows(source: Source, procedure: Procedure) -> dict[str, WaitKind]:
    """A wait is agreed if its pool has asked before, and for a request if it answers afterwards.

    A pool has asked if it has written to the sender's pool, or if the sender has heard from it
    or from one that it has written to.
    """
    chart, own = procedure.chart, procedure.id
    senders: defaultdict[str, list[MessageEnd]] = defaultdict(list)
    for flow in source.messages:
        if flow.receiver.procedure == own and can_wait(chart.by_id.get(flow.receiver.step)):
            senders[flow.receiver.step].append(flow.sender)
    if not senders:
        return {}
    bits = {pool.id: 1 << number for number, pool in enumerate(source.procedures)}
    order = _forward(chart)
    writes = _partners(own, ((f.sender, f.receiver) for f in source.messages), bits)
    written, will_write = _so_far(order, writes), _still_to_come(order, writes)
    heard: dict[str, Mapping[str, int]] = {}

    def heard_by(sender: MessageEnd) -> int:
        if sender.step and sender.procedure not in heard:
            pool = next(each for each in source.procedures if each.id == sender.procedure)
            hears = _partners(pool.id, ((f.receiver, f.sender) for f in source.messages), bits)
            heard[pool.id] = _so_far(_forward(pool.chart), hears)
        return heard[sender.procedure].get(sender.step, 0) if sender.step else 0

    def kind(step: str, sender: MessageEnd) -> WaitKind:
        if isinstance(chart[step], Start):
            return WaitKind.FOR_REQUEST
        partner, told = bits[sender.procedure], written.get(step, 0)
        if told & partner or (told | bits[own]) & heard_by(sender):
            return WaitKind.AGREED
        return WaitKind.FOR_REQUEST if will_write.get(step, 0) & partner else WaitKind.IMPLICIT

    return {
        step: min((kind(step, sender) for sender in some), key=_PRECEDENCE.index)
        for step, some in senders.items()
    }


def _partners(
    pool: str, ends: Iterable[tuple[MessageEnd, MessageEnd]], bits: Mapping[str, int]
) -> Mapping[str, int]:
    """For each step of a pool at the near end of some flows, the pools at their far ends."""
    found: defaultdict[str, int] = defaultdict(int)
    for near, far in ends:
        if near.procedure == pool:
            found[near.step] |= bits[far.procedure]
    return found


def _forward(chart: Chart) -> Mapping[str, Sequence[str]]:
    """What follows each reachable step, but for the ways back round loops. Later steps first."""
    finished: dict[str, Sequence[str]] = {}
    opened: dict[str, list[str]] = {}
    pending = [step.id for step in (*chart.handlers.get("", ()), *chart.entries())]
    while pending:
        step = pending[-1]
        if step not in opened:
            opened[step] = following = onward(chart, chart.by_id[step])
            pending += [each for each in following if each not in opened]
        elif pending.pop() not in finished:
            finished[step] = [each for each in opened[step] if each in finished]
    return finished


def _so_far(order: Mapping[str, Sequence[str]], marks: Mapping[str, int]) -> Mapping[str, int]:
    found = defaultdict(int, marks)
    for step in reversed(list(order)):
        for following in order[step] if found[step] else ():
            found[following] |= found[step]
    return found


def _still_to_come(
    order: Mapping[str, Sequence[str]], marks: Mapping[str, int]
) -> Mapping[str, int]:
    found = defaultdict(int, marks)
    for step, following in order.items():
        for each in following:
            found[step] |= found[each]
    return found
