"""The code of each kind of finding. Settings and baselines hold these, so none is ever renamed."""

from collections.abc import Mapping
from typing import NamedTuple

from ppl_rdf.model.diagnostics import Severity


class Code(NamedTuple):
    """A kind of finding. One with no default `severity` is a matter of style, and is off."""

    severity: Severity | None
    summary: str


_ERRORS = {
    "unreadable": "A file cannot be read",
    "deadlock": "A token waits, and nothing more can happen",
    "livelock": "A loop has no way out",
    "lack-of-synchronisation": "Two tokens can arrive at one step",
    "no-way-out": "No flow out of a split is true, and it has no default",
    "endless-recursion": "A recursion can never end",
    "endless-call": "A called procedure never ends",
    "unanswered-wait": "A pool waits for a message that never comes",
    "mutual-wait": "Pools wait for each other",
    "undecided": "A procedure or decision table is not proved sound or unsound",
    "table-gap": "No row of a decision table fits some input",
    "table-overlap": "Rows of a decision table overlap, against its hit policy",
    "table-dead-row": "A row of a decision table never gives the result",
    "broken-rule": "A run breaks one of your rules",
    "undecided-rule": "One of your rules is not proved to hold",
}
_WARNINGS = {
    "dead-step": "No run has a step",
    "end-reached-twice": "Two tokens can reach one end",
    "untaken-message": "A message is sent that nobody takes",
    "uncaught-code": "No handler catches an error or escalation",
    "possible-gap": "A split has no way out for an unusual value",
    "overlap": "Two conditions of an exclusive split can both be true",
    "dead-branch": "A flow is never taken",
    "bare-flow": "A flow with no condition lies beside flows that have one",
    "misspelt-variable": "A tested variable is nearly the name of another",
    "table-warning": "A decision table has a gap or an overlap that may be meant",
    "reading": "Part of a file was left out, or read otherwise than it may be meant",
    "missing-callee": "A call names a process that is in none of the files",
    "duplicate-id": "Two processes have one id",
    "ad-hoc-sub-process": "An ad-hoc sub-process has a start or end event",
    "event-based-gateway": "An event-based gateway has fewer than two ways out",
    "event-sub-process-typed-start-event": "An event sub-process starts on no trigger",
    "sub-process-blank-start-event": "A plain sub-process starts on a trigger",
    "link-event": "A link event lacks its other end, or has several",
    "no-disconnected": "No flow leads to or from a step",
    "no-duplicate-sequence-flows": "Two flows join the same steps on the same condition",
}
_NOTES = {
    "passed-over": "A model file, a linked folder or an old export was not read",
    "no-time-limit": "A wait for a message has no time limit",
    "assumed": "A verdict takes something for granted",
}
_STYLE = {
    "conditional-flows": "A flow of a conditional split has no condition, and is no default",
    "start-event-required": "A process or sub-process has no start event",
    "end-event-required": "A process or sub-process has no end event",
    "single-blank-start-event": "A process or sub-process has several starts with no trigger",
    "single-event-definition": "An event has several triggers",
    "no-implicit-start": "No flow leads to a step that is no start event",
    "no-implicit-end": "No flow leaves a step that is no end event",
    "no-implicit-split": "The flow splits with no gateway",
    "fake-join": "Flows meet with no gateway",
    "no-gateway-join-fork": "A gateway both joins and splits",
    "no-complex-gateway": "A gateway is complex",
    "no-inclusive-gateway": "A gateway is inclusive",
    "superfluous-gateway": "A gateway neither joins nor splits",
    "superfluous-termination": "A terminate end is the only end of its scope",
    "label-required": "A step, pool, lane or conditional flow has no label",
    "superfluous-label": "A flow that is no choice has a label",
    "no-bpmndi": "A step or a flow is not in the diagram",
    "no-overlapping-elements": "A shape overlaps another, or lies outside its pool or sub-process",
}

RULE_CODES = ("broken-rule", "undecided-rule")

CODES: Mapping[str, Code] = {
    code: Code(severity, summary)
    for severity, summaries in (
        (Severity.ERROR, _ERRORS),
        (Severity.WARNING, _WARNINGS),
        (Severity.NOTE, _NOTES),
        (None, _STYLE),
    )
    for code, summary in summaries.items()
}
"""Every kind of finding, by its code."""
