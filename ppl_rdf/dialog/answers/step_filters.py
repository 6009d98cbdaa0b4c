"""The traits that can be read off a step, with no search: its type, performers, timers and mail."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppl_rdf.dialog.answer import Evidence, StepRef, listing
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import correspondents, told
from ppl_rdf.dialog.answers.findings import known, then_text
from ppl_rdf.dialog.answers.performers import agents_of
from ppl_rdf.dialog.questions import Survey, Trait
from ppl_rdf.model.steps import (
    End,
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
from ppl_rdf.model.terms import Direction, Variable
from ppl_rdf.text.timers import is_cycle, period, timers
from ppl_rdf.text.words import tokens, word_set

_HUMAN = word_set("userTask manualTask")
_AUTOMATIC = word_set("serviceTask scriptTask businessRuleTask sendTask receiveTask")


class Listed(NamedTuple):
    """One entry in the answer to a survey."""

    name: str
    evidence: Evidence


def listed(spot: StepRef, remark: str = "") -> Listed:
    return Listed(str(spot), Evidence(f"{spot.label}, {remark}" if remark else spot.label, spot))


def is_typed(task: StepRef) -> bool:
    """Whether its type says if a person does it."""
    return task.step.kind in _HUMAN | _AUTOMATIC


def is_limit(timer: StepRef) -> bool:
    """Whether a timer races some work or event, as a pause or a schedule does not."""
    step, chart = timer.step, timer.procedure.chart
    modes = (getattr(chart[arc.source], "mode", None) for arc in chart.incoming[step.id])
    return (
        isinstance(step, Handler)
        or bool(isinstance(step, Start) and step.scope)
        or Mode.DEFERRED in modes
    )


def matches(atlas: Atlas, asked: Survey, spot: StepRef) -> Iterable[Listed]:
    match asked.trait:
        case Trait.TASKS:
            return [listed(spot)] if isinstance(spot.step, Task) else ()
        case Trait.HUMAN | Trait.AUTOMATIC | Trait.TYPES | Trait.OF_TYPE:
            return _typed(asked, spot)
        case Trait.COMPOUND | Trait.PRIMITIVE:
            return _nested(atlas, spot, compound=asked.trait is Trait.COMPOUND)
        case Trait.AGENTS | Trait.LANES | Trait.POOLS:
            return _performers(asked.trait, spot)
        case Trait.DATA:
            return _data(spot)
        case Trait.DECISIONS:
            return _decisions(atlas, spot)
        case Trait.TIMERS | Trait.CYCLES:
            return _timers(atlas, spot, cycles_only=asked.trait is Trait.CYCLES)
        case Trait.SENT | Trait.RECEIVED:
            return _mail(asked, spot, sending=asked.trait is Trait.SENT)
        case Trait.MESSAGES:
            return (*_mail(asked, spot, sending=True), *_mail(asked, spot, sending=False))
    return _events(atlas, asked.trait, spot)


def _nested(atlas: Atlas, spot: StepRef, *, compound: bool) -> Iterator[Listed]:
    match spot.step:
        case Scope() as scope if scope.source_id and compound:
            yield listed(spot)
        case Task() as task if bool(task.called_element or atlas.callees(spot)) == compound:
            yield listed(spot)


def _performers(trait: Trait, spot: StepRef) -> Iterator[Listed]:
    pool = spot.procedure.pool
    if trait is Trait.AGENTS:
        names = agents_of(spot) if isinstance(spot.step, Task) else []
    else:
        names = [str(name) for name in [spot.step.lane if trait is Trait.LANES else pool] if name]
    for name in names:
        within = f", of {pool}" if pool and str(pool) != name else ""
        yield Listed(name, Evidence(f"{name}{within}", spot.whole))


def _decisions(atlas: Atlas, spot: StepRef) -> Iterator[Listed]:
    step, exits = spot.step, spot.procedure.chart.exits(spot.step)
    if isinstance(step, Gateway) and step.mode is not Mode.PARALLEL and len(exits) > 1:
        labels = listing((f"“{arc.label}”" for arc in exits if arc.label), "or")
        yield listed(spot, f"{labels}, {_then(atlas, spot)}" if labels else _then(atlas, spot))


def _timers(atlas: Atlas, spot: StepRef, *, cycles_only: bool) -> Iterator[Listed]:
    for timer in timers(spot.step):
        if is_cycle(timer.name) or not cycles_only:
            name = period(timer.name) if not spot.step.label else ""
            host = f" on {spot.sibling(spot.step.host)}" if isinstance(spot.step, Handler) else ""
            cited = Evidence(f"{told(spot)}, {_then(atlas, spot)}", spot)
            yield Listed(f"{name or spot}{host}", cited)


def _events(atlas: Atlas, trait: Trait, spot: StepRef) -> Iterator[Listed]:
    match trait, (step := spot.step):
        case (
            (Trait.STARTS, Start(scope=""))
            | (Trait.WAITS, Wait() | Task(kind="receiveTask"))
            | (Trait.ERRORS, End(outcome=Outcome.FAILURE))
        ):
            yield Listed(str(spot), Evidence(told(spot), spot))
        case Trait.ENDS, End() if _ends_all(atlas, spot):
            yield Listed(str(spot), Evidence(told(spot), spot))
        case Trait.ERRORS, Handler() | Start() if _has_trigger(step, TriggerKind.FAILURE):
            yield Listed(str(spot), Evidence(f"{told(spot)}, {_then(atlas, spot)}", spot))
        case Trait.UNDOING, Handler(host=host) if _has_trigger(step, TriggerKind.COMPENSATION):
            for arc in spot.procedure.chart.outgoing[step.id]:
                yield listed(spot.sibling(arc.target), f"which undoes {spot.sibling(host)}")


def _then(atlas: Atlas, spot: StepRef) -> str:
    return f"then {then_text(spot.whole, atlas.runs(spot).next(spot.id))}"


def _has_trigger(step: Step, *kinds: TriggerKind) -> bool:
    return any(trigger.kind in kinds for trigger in getattr(step, "triggers", ()))


def _ends_all(atlas: Atlas, end: StepRef) -> bool:
    """Whether nothing comes after an end, as something may after that of a sub-process."""
    if not end.step.scope:
        return True
    found = known(atlas.runs(end).next(end.id))
    return found.occurs and not any(link.after for link in found.links)


def _typed(asked: Survey, spot: StepRef) -> Iterator[Listed]:
    kind = spot.step.kind
    fitting = {
        Trait.HUMAN: kind in _HUMAN,
        Trait.AUTOMATIC: kind in _AUTOMATIC,
        Trait.TYPES: is_typed(spot),
        Trait.OF_TYPE: tokens(kind)[:-1] == tokens(asked.cue)[:-1],
    }
    if isinstance(spot.step, Task) and fitting[asked.trait]:
        manner = "done by a person" if kind in _HUMAN else "automatic"
        found = listed(spot, f"a {' '.join(tokens(kind))}, {manner}")
        yield found._replace(name=f"{spot} ({manner})") if asked.trait is Trait.TYPES else found


def _data(spot: StepRef) -> Iterator[Listed]:
    drawn = {parameter.name for parameter in spot.procedure.parameters if parameter.kind}
    for argument in spot.step.arguments:
        if isinstance(argument.value, Variable) and argument.value.name in drawn:
            name = f"“{argument.value.name}”"
            verb = "gives" if argument.direction is Direction.OUT else "takes"
            yield Listed(name, Evidence(f"{spot.label} {verb} {name}", spot))


def mail_kind(asked: Survey) -> TriggerKind:
    return TriggerKind.SIGNAL if "signal" in asked.cue.lower() else TriggerKind.MESSAGE


def _mail(asked: Survey, spot: StepRef, *, sending: bool) -> Iterator[Listed]:
    step, kind = spot.step, mail_kind(asked)
    is_event = _has_trigger(step, kind) and isinstance(step, Send | End) == sending
    lines = [told(spot)] if is_event else []
    if kind is TriggerKind.MESSAGE:
        if step.kind == ("sendTask" if sending else "receiveTask"):
            lines.append(told(spot))
        lines = [each.text for each in correspondents(spot, sending=sending)] or lines
    yield from (Listed(str(spot), Evidence(line, spot)) for line in lines)
