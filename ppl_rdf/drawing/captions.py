"""What a picture says of each step and arc, whatever language they came from."""

from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Answer, condition_text, truth
from ppl_rdf.model.steps import (
    End,
    Event,
    Gateway,
    OpaqueStep,
    Outcome,
    Repetition,
    Scope,
    Step,
    Task,
    Trigger,
    Update,
)
from ppl_rdf.model.terms import term_text

_REPEATS = {
    Repetition.WHILE: "while",
    Repetition.DO_WHILE: "again while",
    Repetition.EACH: "for each",
    Repetition.EACH_AT_ONCE: "for all",
}


def step_caption(step: Step) -> str:
    """A step's label, or else what it does."""
    if step.label:
        return step.label
    match step:
        case Task():
            return step.event_type.label
        case Update():
            return step.operation
        case OpaqueStep():
            return step.text
        case Scope():
            return _repeat_caption(step) or ("" if step.source_id else step.kind)
        case End(outcome=Outcome.FAILURE) if step.arguments:
            return _arguments(step)
        case Gateway():
            return ""
        case _:
            return ", ".join(filter(None, map(_trigger_caption, step.triggers)))


def step_detail(step: Step) -> str:
    """What an activity works on, or who does it. Data that is drawn is not repeated."""
    if isinstance(step, Update) and step.condition is not None:
        return condition_text(step.condition)
    if not (step.arguments or step.performers):
        return ""
    return _arguments(step) or ", ".join(str(who) for who in step.performers if who != step.lane)


def _repeat_caption(step: Scope) -> str:
    if step.repeat is None or step.repeat.condition is None:
        return ""
    return f"{_REPEATS[step.repeat.repetition]} {condition_text(step.repeat.condition)}"


def arc_caption(arc: Arc) -> str:
    """An arc's label, or else its condition."""
    if arc.label or arc.condition is None:
        return arc.label or ("otherwise" if arc.otherwise else "")
    if isinstance(arc.condition, Answer):
        return arc.condition.answer
    if arc.rank:  # tested only after the others have failed
        return "otherwise" if truth(arc.condition) else f"else {condition_text(arc.condition)}"
    return condition_text(arc.condition)


def arc_tooltip(arc: Arc) -> str:
    """An arc's label and its condition, whole."""
    if arc.condition is None:
        return arc.label
    test = condition_text(arc.condition)
    return test if arc.label in test else f"{arc.label}: {test}".removesuffix(": ")


def description(step: Step) -> str:
    """A step in a few words, for those who cannot see its shape."""
    kind = type(step).__name__.lower()
    if isinstance(step, Gateway):
        kind = f"{step.mode} gateway"
    elif isinstance(step, End) and step.outcome is not Outcome.SUCCESS:
        kind = f"end ({step.outcome})"
    elif isinstance(step, Event) and step.triggers:
        kind += f" ({', '.join(trigger.kind for trigger in step.triggers)})"
    detail = "" if isinstance(step, Event) else step_detail(step)
    words = f"{step_caption(step)} {detail}".strip()
    return f"{kind}: {words}" if words else kind


def _arguments(step: Step) -> str:
    shown = (a for a in step.arguments if not (step.source_id and a.role in ("input", "output")))
    return " ".join(term_text(argument.value) for argument in shown)


def _trigger_caption(trigger: Trigger) -> str:
    if trigger.condition is not None:
        return condition_text(trigger.condition)
    return trigger.name if trigger.pattern is None else term_text(trigger.pattern)
