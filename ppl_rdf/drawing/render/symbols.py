"""Shapes and the signs inside them, as SVG paths about the origin. They follow BPMN's notation."""

from ppl_rdf.model.steps import Mode, Repetition, TaskType, TriggerKind
from ppl_rdf.model.terms import DataKind

_PENTAGON = "M0-9L9-2.5L5.5 8H-5.5L-9-2.5Z"
ENVELOPE = "M-9-6H9V6H-9ZM-9-6L0 1L9-6"


def _ring(radius: int) -> str:
    half = f"a{radius} {radius} 0 1 0"
    return f"M-{radius} 0{half} {2 * radius} 0{half}-{2 * radius} 0Z"


DIAMOND = "M0-25L25 0L0 25L-25 0Z"
CIRCLE, RIM, TERMINATE = _ring(17), _ring(14), _ring(11)
ARROW = "M-8-3H2V-7L9 0L2 7V3H-8Z"
SEVERAL_TRIGGERS = _PENTAGON
ALL_TRIGGERS = "M-3-9H3V-3H9V3H3V9H-3V3H-9V-3H-3Z"
TRIGGERS = {
    TriggerKind.MESSAGE: ENVELOPE,
    TriggerKind.TIMER: _ring(10) + "M0-7V0L5 2",
    TriggerKind.CONDITION: "M-7-8H7V8H-7ZM-4-4H4M-4 0H4M-4 4H4",
    TriggerKind.SIGNAL: "M0-10L9 6H-9Z",
    TriggerKind.FAILURE: "M-8 8L-3-8L3 1L8-8L3 8L-3-1Z",
    TriggerKind.ESCALATION: "M0-10L7 8L0 2L-7 8Z",
    TriggerKind.CANCEL: "M-8-5L-5-8L0-3L5-8L8-5L3 0L8 5L5 8L0 3L-5 8L-8 5L-3 0Z",
    TriggerKind.COMPENSATION: "M-10 0L-2-6V6ZM-2 0L6-6V6Z",
    TriggerKind.LINK: ARROW,
}
GATEWAYS = {
    Mode.EXCLUSIVE: "M-7-7L7 7M7-7L-7 7",
    Mode.PARALLEL: "M0-10V10M-10 0H10",
    Mode.INCLUSIVE: _ring(10),
    Mode.DEFERRED: _ring(13) + _PENTAGON,
}
COMPLEX = GATEWAYS[Mode.EXCLUSIVE] + GATEWAYS[Mode.PARALLEL]
ALL_EVENTS = _ring(13) + ALL_TRIGGERS
AD_HOC = "M-6 1Q-3-4 0 0T6-1"
_LOOP = "M-4 4A5.5 5.5 0 1 1 1 5.5M-8 4H-4V0"
REPEATS = {
    Repetition.WHILE: _LOOP,
    Repetition.DO_WHILE: _LOOP,
    Repetition.EACH: "M-5-4H5M-5 0H5M-5 4H5",
    Repetition.EACH_AT_ONCE: "M-4-5V5M0-5V5M4-5V5",
}
CALL = "M-5-5H5V5H-5ZM0-3V3M-3 0H3"
TASKS = {
    TaskType.USER: "M-4-4a4 4 0 1 0 8 0a4 4 0 1 0-8 0M-8 8C-8 0 8 0 8 8Z",
    TaskType.MANUAL: "M9-2H-1L2-7L-8-2V6H5M9-2V1H1M8 1V3.5H1M7 3.5V6H5",
    TaskType.SERVICE: _ring(5) + "M0-9V-5M0 5V9M-9 0H-5M5 0H9M-6-6L-4-4M6 6L4 4M6-6L4-4M-6 6L-4 4",
    TaskType.SCRIPT: "M-4-6L-9 0L-4 6M4-6L9 0L4 6",
    TaskType.BUSINESS_RULE: "M-9-6H9V6H-9ZM-9-2H9M-9 2H9M-3-2V6",
    TaskType.SEND: "M-9-1L9-7L3 8L0 2ZM0 2L9-7",
    TaskType.RECEIVE: ENVELOPE,
}
DATA: dict[str, str] = {
    DataKind.OBJECT: "M-15-20H5L15-10V20H-15ZM5-20V-10H15",
    DataKind.STORE: "M-20-14a20 6 0 0 1 40 0V14a20 6 0 0 1-40 0ZM-20-14a20 6 0 0 0 40 0",
}
