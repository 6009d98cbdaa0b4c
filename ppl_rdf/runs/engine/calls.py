"""Doing a task that has begun: by a procedure that its cue selects, or else as a primitive."""

from collections.abc import Sequence

from ppl_rdf.model.conditions import Atom, condition_text
from ppl_rdf.model.diagnostics import UnknownNameError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, Step, Task, TaskType
from ppl_rdf.model.terms import Constant, Term, Variable
from ppl_rdf.runs.engine import messages
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.primitives import perform
from ppl_rdf.runs.engine.selection import ActualArgument, adopt, packed, select
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.engine.tasks import give, succeed
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.step_names import key
from ppl_rdf.runs.trace import ConditionResult, Status, WaitReason


def proceed(run: Execution, frame: Frame, step: Step, number: int) -> bool:
    """Takes a task that has begun one step on. Returns False while its callee runs."""
    if number in run.callees:
        callee = run.callees[number]
        if callee not in run.frames:
            _come_back(run, frame, number, callee)
        return callee not in run.frames
    message = messages.find(run, frame, step)
    if not message and (
        step.task_type is TaskType.RECEIVE or messages.has_sender(run, frame, step)
    ):
        raise BlockedError(WaitReason.EVENT, str(step))
    action, _ = run.given(run.actions, step, number)
    callees = run.catalog.callees(step) if isinstance(step, Task) and not action else ()
    achieves = isinstance(step, Task) and step.goal is CueKind.ACHIEVE
    if not (achieves and _achieved(run, frame, number)):
        if callees or (achieves and not action):
            _call(run, frame, number, callees)
        else:
            perform(run, frame, step, number)
    messages.take(run, message)
    return True


def _achieved(run: Execution, frame: Frame, number: int) -> bool:
    step, occurrence = run.step_of(number), run.occurrences[number]
    assert isinstance(step, Task)
    name = run.world.spellings.of(step.event_type)
    goal = Atom(name, tuple(each.value for each in occurrence.arguments))
    test, values = frame.test(goal)
    written = Atom(goal.predicate, tuple(each.value for each in step.arguments))
    run.amend(
        number, tests=(ConditionResult(condition_text(written), test.holds, frame.saw(written)),)
    )
    if test.holds:
        succeed(run, frame, number, values)
    return bool(test.holds)


def _call(run: Execution, frame: Frame, number: int, callees: Sequence[Procedure]) -> None:
    step, arguments = run.step_of(number), run.occurrences[number].arguments
    pairs = zip(step.arguments, arguments, strict=True)
    actuals = [_actual(frame, written.value, settled.value, number) for written, settled in pairs]
    choice = run.choice(step, number) if len(callees) > 1 else None
    names = [name for procedure in callees for name in (procedure.name, procedure.id)]
    if choice is not None and key(choice) not in map(key, names):
        raise UnknownNameError(f"procedure for {step}", choice, names)
    chosen, passed_over = select(run, callees, actuals, choice)
    run.extend(number, passed_over=passed_over)
    if chosen is None:
        run.fail(frame, number, Constant(f"no procedure for {step} applies"))
        return
    callee = adopt(run, chosen, next(chosen.solutions), task=number)
    if chosen.procedure.cue is None:
        callee.variables = frame.variables


def _actual(frame: Frame, written: Term, value: Term, task: int) -> ActualArgument:
    """A variable that is passed on as it is keeps its origin. Any other value is the task's."""
    for binding in frame.variables.latest([written.name] if isinstance(written, Variable) else []):
        if binding.value == value:
            return ActualArgument(value, binding.by)
    return ActualArgument(value, task)


def finish(run: Execution, frame: Frame) -> None:
    """Ends a procedure that has no token left. A planning problem's goal must hold by then."""
    problem = run.catalog.by_path[frame.procedure.source].problem
    if problem and problem.goal and frame.procedure.cue is None:
        test, _ = frame.test(problem.goal)
        run.extend(frame.number, tests=[test])
        if not test.holds:
            run.close(frame, status=Status.FAILED, reason=Constant("the goal does not hold"))
            return
    cue = frame.procedure.cue
    try:
        arguments = tuple(map(frame.settle, cue.arguments if cue else ()))
    except UndecidedError as doubt:  # no step is left that could wait for the value
        run.close(frame, status=Status.FAILED, reason=Constant(f"in its cue, {doubt}"))
    else:
        run.close(frame, status=Status.SUCCEEDED, arguments=arguments)


def _come_back(run: Execution, frame: Frame, number: int, callee: int) -> None:
    ended = run.occurrences[callee]
    if ended.reason is not None:
        run.fail(frame, number, ended.reason, ended.error)
        return
    actuals = [ActualArgument(each.value) for each in run.occurrences[number].arguments]
    actuals = list(packed(run.catalog.procedures[ended.procedure], actuals))
    pairs = zip(actuals, ended.arguments, strict=False)
    give(run, frame, number, [(actual.term, formal.value) for actual, formal in pairs])
