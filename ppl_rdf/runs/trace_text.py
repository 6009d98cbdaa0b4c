"""A trace as people read it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ppl_rdf.behaviour.report_format import Json, place
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.steps import Gateway, Handler, Start, Task, Update, written
from ppl_rdf.model.terms import Constant, Term, term_text
from ppl_rdf.runs.trace import (
    Binding,
    ConditionResult,
    Occurrence,
    Status,
    Trace,
    Waiting,
    WaitReason,
)

_DEEPEST = 20  # calls below this depth are indented no further
_WANTED = {
    WaitReason.CONDITION: "{} to hold",
    WaitReason.PRECONDITION: "{} to hold",
    WaitReason.EVENT: "the event {!r}",
    WaitReason.CHOICE: "a choice at {!r}",
    WaitReason.RESULT: "the result of {!r}",
    WaitReason.VALUE: "what it cannot work out: {}",
}


def tell(trace: Trace, catalog: Catalog) -> Iterator[str]:
    """A line for each occurrence that the source shows, under its caller; then how things stand."""
    children = defaultdict(list)
    for occurrence in trace.occurrences:
        children[occurrence.parent].append(occurrence)
    pending = [(each, 0) for each in reversed(children[None])]
    while pending:
        occurrence, depth = pending.pop()
        for line in _lines(occurrence, catalog):
            yield "  " * min(depth, _DEEPEST) + line
        pending += [(each, depth + 1) for each in reversed(children[occurrence.number])]
    if trace.inbox:
        yield f"No step has taken {', '.join(repr(message.name) for message in trace.inbox)}."
    for wait in trace.waiting:
        yield wait_text(wait, catalog)
    yield status_text(trace, catalog)


def to_json(trace: Trace, catalog: Catalog) -> Json:
    """The status, the tasks in the order that they began, and what the run waits for and sent."""
    tasks = []
    for each in trace.occurrences:
        procedure = catalog.procedures[each.procedure]
        if isinstance(step := procedure.chart.by_id.get(each.step), Task):
            roles = {argument.role: term_text(argument.value) for argument in each.arguments}
            named = {"iri": catalog.iri(procedure, step), "label": str(step)}
            tasks.append(named | {"status": each.status, "arguments": roles})
    waiting = [
        {"need": w.need, "what": w.what, "options": w.options, "text": wait_text(w, catalog)}
        for w in trace.waiting
    ]
    return {
        "status": trace.status,
        "text": status_text(trace, catalog),
        "tasks": tasks,
        "waiting": waiting,
        "sent": [message.name for message in trace.sent],
    }


def _lines(occurrence: Occurrence, catalog: Catalog) -> Iterator[str]:
    procedure = catalog.procedures[occurrence.procedure]
    step = procedure.chart[occurrence.step] if occurrence.step else None
    if step and not (written(step) or occurrence.reason):
        return
    title = (step.label or step.kind or step.id) if step else procedure.name
    details = []
    if isinstance(step, Task) and step.goal:
        title = " ".join([title, *(term_text(each.value) for each in occurrence.arguments)])
    elif occurrence.bindings and (step is None or isinstance(step, Task | Update)):
        details.append(_values(occurrence.bindings))
    if step and not (isinstance(step, Task) and step.goal):
        details += [test_text(test) for test in occurrence.tests if test.holds is not None]
    exits = procedure.chart.exits(step) if step else ()
    taken = [arc for arc in exits if arc.target in occurrence.took]
    if len(taken) < len(exits) and not any(test.holds for test in occurrence.tests):
        ways = [arc.label or (arc.condition and arc.condition.text) or "" for arc in taken]
        details += [f"takes {way!r}" for way in ways if way]
    if isinstance(step, Gateway) and not (details or step.label):
        return
    if occurrence.reason:
        details.append(f"failed: {reason_text(occurrence.reason)}")
    elif occurrence.status is not Status.SUCCEEDED:
        details.append("not over" if occurrence.status is Status.ACTIVE else occurrence.status)
    yield f"{title}: {'; '.join(details)}" if details else title
    for passed in occurrence.passed_over:
        why = test_text(passed.test) if passed.test else passed.reason
        yield f"  not {catalog.procedures[passed.procedure].name}: {why}"


def _values(bindings: Iterable[Binding]) -> str:
    return ", ".join(f"{each.variable} = {term_text(each.value)}" for each in bindings)


def reason_text(reason: Term) -> str:
    """The reason for a failure, as text."""
    return str(reason.value) if isinstance(reason, Constant) else term_text(reason)


def test_text(test: ConditionResult) -> str:
    """A tested condition in words, such as `(> $price 2000) is false for price = 1500`."""
    if test.holds is None:
        return f"{test.condition} is open: {test.remark}"
    verdict = f"{test.condition} {'holds' if test.holds else 'is false'}"
    return f"{verdict} for {_values(test.saw)}" if test.saw else verdict


def wait_text(wait: Waiting, catalog: Catalog) -> str:
    """What a step waits for, with its file and line."""
    procedure = catalog.procedures[wait.procedure]
    step = procedure.chart[wait.step]
    text = _WANTED[wait.need].format(wait.what)
    if wait.options:
        text += f": {', '.join(map(repr, wait.options))}"
    notes = [test.remark for test in wait.tests if test.remark]
    notes += [_values(test.saw) for test in wait.tests if test.saw]
    notes = [note for note in dict.fromkeys(notes) if note not in wait.what]
    triggered = isinstance(step, Handler) or (isinstance(step, Start) and step.scope)
    where = place(catalog.file(procedure), step.position.line)
    verb = "ready for" if triggered else "waiting for"
    return f"{where}: {verb} {text}" + (f" ({'; '.join(notes)})" if notes else "")


def status_text(trace: Trace, catalog: Catalog) -> str:
    """How a run stands, in a sentence."""
    match trace.status:
        case Status.FAILED:
            reasons = (o.reason for o in trace.occurrences if o.parent is None and o.reason)
            why = "; ".join(map(reason_text, reasons)) or "as the model allows"
            return f"The run failed: {why}."
        case Status.ACTIVE:
            return "The run reached its limit of steps, and could go on."
        case Status.STUCK:
            held = (
                str(catalog.procedures[trace.occurrences[active.occurrence].procedure].chart[step])
                for active in trace.activations
                for step, stage in active.tokens
                if stage.startswith("arc")
            )
            return f"The run is stuck at {', '.join(map(repr, dict.fromkeys(held))) or 'a join'}."
        case Status.SUCCEEDED:
            return "The run succeeded."
        case Status.DEPARTED:
            return "The case does not fit the model."
        case Status.UNKNOWN:
            return "The case was followed only until the budget ran out."
        case status:
            return f"The run is {status}."
