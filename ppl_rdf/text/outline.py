"""A procedure in words, as a nested list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf.drawing.captions import step_caption, step_detail
from ppl_rdf.flow.structure import recover
from ppl_rdf.model.blocks import (
    Block,
    Branch,
    Choice,
    Loop,
    Nested,
    Parallel,
    Series,
    Try,
    Unstructured,
)
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import (
    COMPARISONS,
    And,
    Answer,
    Atom,
    Condition,
    Not,
    Or,
    condition_text,
    truth,
)
from ppl_rdf.model.names import collapse
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import (
    CueKind,
    End,
    Gateway,
    Handler,
    Mode,
    OpaqueStep,
    Operation,
    Outcome,
    Repetition,
    Scope,
    Send,
    Start,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Update,
    Wait,
)
from ppl_rdf.model.terms import term_text


class Line(NamedTuple):
    """One item. A text that ends in a colon introduces the deeper lines after it."""

    depth: int
    text: str
    step: str = ""  # the id of the step that it tells of, if there is one
    number: int = 0  # where lines refer to each other, the number by which they do

    def __str__(self) -> str:
        return f"{'  ' * self.depth}{f'{self.number}.' if self.number else '-'} {self.text}"


_SPLITS = {
    Mode.EXCLUSIVE: "Take one of these",
    Mode.INCLUSIVE: "Take each of these that applies",
    Mode.DEFERRED: "Go on with whichever comes first",
    Mode.PARALLEL: "Do all of these, in any order or at once",
}
_REPEATS = {
    Repetition.WHILE: ("repeating while {}", "repeating as needed"),
    Repetition.DO_WHILE: ("once, and again while {}", "at least once"),
    Repetition.EACH: ("for each {}", "for each item"),
    Repetition.EACH_AT_ONCE: ("at once for each {}", "at once for each item"),
}
_UPDATES = {
    Operation.CONTEXT: "Make sure that",
    Operation.CONCLUDE: "Record that",
    Operation.RETRACT: "Forget that",
    Operation.RETRACT_ALL: "Forget every case of",
}
_ENDINGS = {Outcome.SUCCESS: "Finish", Outcome.FAILURE: "Fail", Outcome.TERMINATE: "Stop here"}

_Part = Line | tuple[int, Block]


def outline(procedure: Procedure) -> Sequence[Line]:
    """What a procedure does, in order. Each task is told once.

    A chart with no block structure is told step by step, with where each step leads.
    """
    body = recover(procedure.chart)
    if isinstance(body, Unstructured):
        return list(_step_by_step(procedure.chart))
    lines: list[Line] = []
    pending: list[_Part] = [(0, body)]
    while pending:
        part = pending.pop()
        if isinstance(part, Line):
            lines.append(part)
        else:
            pending += reversed(list(_parts(procedure.chart, *part)))
    return lines


def _parts(chart: Chart, depth: int, block: Block) -> Iterator[_Part]:
    match block:
        case Series(items):
            yield from ((depth, item) for item in items)
        case Choice():
            yield from _choice(depth, block)
        case Parallel(gateway, branches):
            yield Line(depth, f"{_SPLITS[Mode.PARALLEL]}:", gateway.id)
            for branch in branches:
                yield from _alternative(depth + 1, branch)
        case Loop():
            yield from _loop(depth, block)
        case Nested(scope, body):
            yield from _headed(depth, sentence(scope), body, scope.id)
        case Try(guard, then, catches):
            yield depth, guard
            name = _quoted(guard.scope if isinstance(guard, Nested) else guard, "that")
            for catch in catches:
                yield from _headed(depth, _handling(catch.handler, name), catch.body)
            if then != Series():
                cut_short = any(catch.handler.interrupting for catch in catches)
                yield from _headed(depth, "Otherwise", then) if cut_short else [(depth, then)]
        case _:
            # Recovery has a start stand as a wait, and an end as a send.
            step = chart.by_id.get(block.id, block) if isinstance(block, Wait | Send) else block
            yield Line(depth, sentence(step), block.id)


def _headed(depth: int, heading: str, body: Block, step: str = "") -> Iterator[_Part]:
    if body == Series():
        yield Line(depth, f"{heading}, do nothing", step)
    else:
        yield Line(depth, f"{heading}:", step)
        yield depth + 1, body


def _alternative(depth: int, body: Block) -> Iterator[_Part]:
    """One of several blocks, kept together if it is more than one line."""
    if isinstance(body, Series | Try | Choice):
        yield from _headed(depth, "In turn" if body != Series() else "On one path", body)
    else:
        yield depth, body


def _choice(depth: int, choice: Choice) -> Iterator[_Part]:
    gateway, branches = choice.gateway, choice.branches
    in_order = choice.ranked and gateway.mode is Mode.EXCLUSIVE
    if in_order and not gateway.label and branches and not _is_untested(branches[0]):
        tested = [b for b in branches if not (_is_default(b) and b.body == Series())]
        for index, branch in enumerate(tested):
            test = "Otherwise" if _is_untested(branch) else _test(branch.condition, index > 0)
            yield from _headed(depth, test, branch.body, "" if index else gateway.id)
        return
    yield Line(depth, f"{sentence(gateway)}:", gateway.id)
    for index, branch in enumerate(branches):
        if branch.otherwise:
            heading = "Otherwise"
        elif _is_untested(branch):
            heading = "Or" if index else "Either"
        else:
            heading = _test(branch.condition, in_order and index > 0)
        yield from _headed(depth + 1, heading, branch.body)


def _is_default(branch: Branch) -> bool:
    return branch.otherwise or (branch.condition is not None and bool(truth(branch.condition)))


def _is_untested(branch: Branch) -> bool:
    return branch.condition is None or _is_default(branch)


def _test(condition: Condition | None, later: bool = False) -> str:
    words = f"“{condition.answer}”" if isinstance(condition, Answer) else wording(condition)
    return f"{'Otherwise, if' if later else 'If'} {words}"


def wording(condition: Condition | None, *, nested: bool = False) -> str:
    """A condition as people say it: `$price > 2000 and not (Open $shop)`. Infix stays as it is."""
    if condition is None:
        return ""
    if isinstance(condition, Answer) and condition.question:
        return f"the answer to “{condition.question}” is “{condition.answer}”"
    text = collapse(condition_text(condition))
    match condition if text.startswith("(") else None:
        case And(parts) | Or(parts) if parts:
            word = " and " if isinstance(condition, And) else " or "
            text = word.join(wording(part, nested=True) for part in parts)
        case Not(operand):
            return f"not {wording(operand, nested=True)}"
        case Atom(sign, (left, right)) if sign in COMPARISONS:
            text = f"{term_text(left)} {sign} {term_text(right)}"
        case None:
            text = text.removeprefix("= ")  # with which FEEL may begin
        case _:
            return text
    return f"({text})" if nested else text


def _loop(depth: int, loop: Loop) -> Iterator[_Part]:
    test, step = wording(loop.condition), loop.gateway.id
    if loop.before == Series():
        heading = f"While {test}" if test else "As often as needed"
        yield from _headed(depth, heading, loop.body, step)
        return
    yield from _headed(depth, "Repeat", loop.before)
    again = f"If {test}" if test else "If needed"
    if loop.body == Series():
        yield Line(depth + 1, f"{again}, go round again", step)
    else:
        yield from _headed(depth + 1, again, loop.body, step)
        yield Line(depth + 2, "Go round again")


def sentence(step: Step) -> str:
    """One step in words, without what is inside it or after it."""
    match step:
        case Task():
            arguments = step_detail(replace(step, performers=()))
            words = f"{step_caption(step) or 'An unnamed task'} {arguments}".rstrip()
            achieving = "Achieve " if step.goal is CueKind.ACHIEVE else ""
            return f"{achieving}{words}{_manner(step)}"
        case Scope():
            plain = "Whenever this is triggered" if step.triggered else "Do the following"
            return f"{step.label or plain}{_manner(step)}"
        case Update(operation=Operation.SET):
            return f"Set {' to '.join(term_text(each.value) for each in step.arguments)}"
        case Update():
            return f"{_UPDATES[step.operation]} {wording(step.condition)}"
        case Gateway():
            return f"Decide “{step.label}”" if _asks(step) else _SPLITS[step.mode]
        case OpaqueStep():
            return step_caption(step)
        case _:
            return _event(step)


def _asks(gateway: Gateway) -> bool:
    return bool(gateway.label) and gateway.mode is Mode.EXCLUSIVE


def _manner(step: Task | Scope) -> str:
    manner = ", only to undo other work" if step.compensates else ""
    if step.repeat:
        tested, plain = _REPEATS[step.repeat.repetition]
        test = wording(step.repeat.condition)
        manner += f", {tested.format(test) if test else plain}"
    return manner


def _event(event: Start | End | Wait | Send | Handler) -> str:
    triggers = " or ".join(map(trigger_text, event.triggers))
    label = f" (“{event.label}”)" if event.label and f"“{event.label}”" not in triggers else ""
    match event:
        case Start():
            return f"Begin{' on ' if triggers else ''}{triggers}{label}"
        case End():
            reason = " ".join(term_text(argument.value) for argument in event.arguments)
            thrown = (trigger_text(t) for t in event.triggers if t.name or not _is_failure(t))
            cause = " and ".join(filter(None, (reason, *thrown)))
            return f"{_ENDINGS[event.outcome]}{' with ' if cause else ''}{cause}{label}"
        case Wait(triggers=[Trigger(TriggerKind.CONDITION, condition=test)]) if test is not None:
            return f"Wait until {wording(test)}{label}"
        case Wait():
            return f"Wait{' for ' if triggers else ''}{triggers}{label}"
        case Send():
            sent = " and ".join(map(trigger_text, event.triggers))
            return f"Send {sent}{label}" if sent else f"Reach a milestone{label}"
        case Handler():
            return f"On {triggers or 'an event'}{label}"


def _is_failure(trigger: Trigger) -> bool:
    return trigger.kind is TriggerKind.FAILURE


def trigger_text(trigger: Trigger) -> str:
    """What an event waits for, in words."""
    if trigger.condition is not None:
        return f"the condition {wording(trigger.condition)}"
    name = trigger.name or (term_text(trigger.pattern) if trigger.pattern is not None else "")
    kind = "cancellation" if trigger.kind is TriggerKind.CANCEL else trigger.kind
    return f"the {kind} “{name}”" if name else f"{'an' if kind[0] == 'e' else 'a'} {kind}"


def _handling(handler: Handler, host: str) -> str:
    meanwhile = "" if handler.interrupting else " (which goes on)"
    return f"{sentence(handler)} during {host}{meanwhile}"


def _quoted(step: Step, otherwise: str) -> str:
    caption = step_caption(step) if isinstance(step, Task) else step.label
    return f"“{caption}”" if caption else otherwise


def _step_by_step(chart: Chart) -> Iterator[Line]:
    """Numbers the steps in the order of the flow, and says where each leads unless to the next."""
    order = _flow_order(chart)
    numbers = {step.id: number for number, (_, step) in enumerate(order, 1)}
    for depth, step in order:
        exits, words = chart.exits(step), sentence(step)
        if isinstance(step, Handler):
            words = _handling(step, f"step {numbers[step.host]}")
        elif isinstance(step, Gateway) and len(exits) < 2:
            words = "Go on" if step.mode is Mode.EXCLUSIVE else "Wait for the paths that lead here"
        elif len(exits) > 1 and not isinstance(step, Gateway):
            words += f". {_SPLITS[chart.split(step)]}"
        if len(exits) == 1 and exits[0].condition is None:
            target, exits = numbers[exits[0].target], ()
            words += "" if target == numbers[step.id] + 1 else f", then go to step {target}"
        elif not exits and not isinstance(step, End):
            words += ", and end this path"
        colon = ":" if exits or (isinstance(step, Scope) and chart.children[step.id]) else ""
        yield Line(depth, words + colon, step.id, numbers[step.id])
        yield from (Line(depth + 1, f"{_going(arc)} step {numbers[arc.target]}") for arc in exits)


def _going(arc: Arc) -> str:
    if arc.otherwise:
        return "Otherwise go to"
    return "Go to" if arc.condition is None else f"{_test(arc.condition)}, go to"


def _flow_order(chart: Chart) -> list[tuple[int, Step]]:
    """Every step with its depth, following each path as far as it goes."""

    def roots(depth: int, scope: str) -> list[tuple[int, Step]]:
        return [(depth, step) for step in (*chart.entries(scope), *chart.children[scope])][::-1]

    order: dict[str, tuple[int, Step]] = {}
    pending = roots(0, "")
    while pending:
        depth, step = pending.pop()
        if step.id not in order:
            order[step.id] = depth, step
            pending += [(depth, chart[arc.target]) for arc in reversed(chart.exits(step))]
            pending += roots(depth + 1, step.id) if isinstance(step, Scope) else []
    return list(order.values())
