"""Beginning and ending a task, whoever does it."""

from collections.abc import Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.model.steps import CueKind, Step, Task
from ppl_rdf.model.terms import (
    Argument,
    Constant,
    Term,
    term_text,
)
from ppl_rdf.runs.engine import messages
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.logic.solver import Values, is_ground, without
from ppl_rdf.runs.trace import Status, WaitReason


def arguments_of(run: Execution, frame: Frame, step: Step) -> tuple[Argument, ...]:
    """A step's arguments with the values that they have now, or that instructions give them."""
    here = (frame.procedure.ref, step.id)
    told = {each.role: each.value for each in run.instructions if each[:2] == here}
    arguments = (replace(each, value=told.get(each.role, each.value)) for each in step.arguments)
    return tuple(map(frame.settle, arguments))


def await_message(run: Execution, frame: Frame, move: Move) -> None:
    """Holds back a task that cannot begin without its message."""
    if frame.program.competes(move) and not messages.find(run, frame, move.step):
        raise BlockedError(WaitReason.EVENT, str(move.step))


def await_turn(run: Execution, frame: Frame, step: Step, number: int) -> None:
    """Holds back this occurrence of a primitive task until whoever paces the run allows it."""
    if run.may_begin and isinstance(step, Task):
        arguments_of(run, frame, step)  # raises if it cannot begin anyway, which uses up no turn
        action, _ = run.given(run.actions, step, number)
        calls = run.catalog.callees(step) or step.goal is CueKind.ACHIEVE
        if (action or not calls) and not run.may_begin(step, number):
            raise BlockedError(WaitReason.EVENT, "its turn")


def begin_task(
    run: Execution, frame: Frame, move: Move, place: int, number: int | None = None
) -> None:
    """Begins an occurrence, or takes up the one that a repeating task has for its first round."""
    step = move.step
    arguments = arguments_of(run, frame, step)
    if number is None:
        number = run.begin(frame, step)
    run.amend(number, arguments=arguments)
    run.hold(frame, number, place)
    messages.send(run, frame, step, number)


def succeed(run: Execution, frame: Frame, number: int, values: Values) -> None:
    """Ends a task, which binds these values. It passes its token on in its next turn."""
    run.bind(frame, values, number)
    arguments = tuple(
        each if is_ground(each.value) else frame.settle(each)
        for each in run.occurrences[number].arguments
    )
    run.amend(number, status=Status.SUCCEEDED, arguments=arguments)
    run.note_attempt(number)


def give(run: Execution, frame: Frame, number: int, outputs: Sequence[tuple[Term, Term]]) -> None:
    """Ends a task by matching its patterns with values. It fails if they do not match."""
    pairs = [(term, value) for term, value in outputs if term != value and is_ground(value)]
    patterns = [pattern for pattern, _ in pairs]
    values = frame.variables.values_in(patterns)
    matched = frame.solver().unify(patterns, [v for _, v in pairs], values)
    if matched is None:
        listing = ", ".join(f"{term_text(value)} for {term_text(p)}" for p, value in pairs)
        run.fail(frame, number, Constant(f"its results do not match: {listing}"))
    else:
        succeed(run, frame, number, without(matched, values))
