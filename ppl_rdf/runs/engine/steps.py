"""What each kind of step does when the game offers it a move."""

from collections.abc import Sequence
from dataclasses import replace

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.game.step_kinds import is_triggered
from ppl_rdf.flow.handlers import failure_of
from ppl_rdf.languages.expressions import parse_expression
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import TRUE, condition_text
from ppl_rdf.model.mentions import step_variables
from ppl_rdf.model.steps import (
    End,
    Event,
    Gateway,
    OpaqueStep,
    Operation,
    Outcome,
    Scope,
    Start,
    Step,
    Task,
    TriggerKind,
    Update,
    Wait,
)
from ppl_rdf.model.terms import Constant, Direction, Term, term_text, term_variables
from ppl_rdf.runs.engine import messages
from ppl_rdf.runs.engine.branches import find_exit, leave
from ppl_rdf.runs.engine.calls import finish, proceed
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.loops import begin_loop, between_rounds, end_round
from ppl_rdf.runs.engine.selection import believe
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.engine.tasks import arguments_of, await_message, await_turn, begin_task
from ppl_rdf.runs.logic.builtins import formatted
from ppl_rdf.runs.logic.solver import Values, is_ground, without
from ppl_rdf.runs.logic.updates import BeliefChange, changes
from ppl_rdf.runs.logic.values import UndecidedError, to_python
from ppl_rdf.runs.trace import ConditionResult, Message, Status, Waiting, WaitReason


def advance(run: Execution, frame: Frame) -> bool:
    """Takes one step in a frame. Returns False if none can go on."""
    if not frame.agenda:
        finish(run, frame)
        return True
    run.clock += 1
    # Before a frame rests it asks all its steps again, as Python actions have state of their own.
    for until in (run.changed_at, run.clock - 1):
        frame.agenda.retry(until)
        while moves := frame.agenda.first_in_line():
            if _take_turn(run, frame, moves):
                return True
    return False


def _take_turn(run: Execution, frame: Frame, moves: Sequence[Move]) -> bool:
    place = (frame.procedure.ref, moves[0].step.id, frame.number)
    try:
        if _attempt(run, frame, moves):
            return True
        frame.agenda.set_aside()
    except BlockedError as block:
        waiting = Waiting(*place, block.need, block.what, block.tests, block.options)
        frame.agenda.block(waiting, run.clock)
    except UndecidedError as doubt:
        frame.agenda.block(Waiting(*place, WaitReason.VALUE, str(doubt)), run.clock)
    return False


def _attempt(run: Execution, frame: Frame, moves: Sequence[Move]) -> bool:
    """Lets a step go on, by one of its enabled moves. Returns False if its callee still runs.

    Raises `BlockedError` or `UndecidedError` if it has to wait.
    """
    move = moves[0]
    match move.step, move.phase:
        case _, Phase.LAPSE | Phase.UNDO:
            run.fire(frame, move)
        case step, _ if step.id in frame.program.layout.undoing:
            _compensate(run, frame, step, moves)
        case _, Phase.COMMIT:
            _commit(run, frame, moves)
        case Start() | Wait() as step, Phase.PASS:
            _catch(run, frame, step, moves)
        case step, Phase.TRIGGER:
            assert isinstance(step, Event)
            message, tests, _ = _trigger(run, frame, step)
            messages.take(run, message)
            if tests:  # a condition that stays true is no new event
                arms = frame.program.layout.stages(step.id)
                move = replace(move, puts=tuple(p for p in move.puts if p not in arms))
            run.fire(frame, move)
        case Task() | Scope() | OpaqueStep() as step, _:
            return _activity(run, frame, step, moves)
        case Update() as step, _:
            _update(run, frame, step, moves)
        case End(outcome=Outcome.FAILURE) as step, _:
            _fail(run, frame, step)
        case step, _:
            if isinstance(step, Gateway) and step.tests_loop:
                run.unbind(frame, _loop_body(frame.chart, step))
            way = find_exit(run, frame, step, run.next)
            number = run.begin(frame, step)
            leave(run, frame, moves, number, way)
            if frame.number in run.frames:
                messages.send(run, frame, step, number)
    return True


def _loop_body(chart: Chart, test: Gateway) -> set[str]:
    """The test of a while loop, and the steps that it repeats."""

    def following(step: str) -> list[str]:
        if step == test.id:
            return [arc.target for arc in chart.outgoing[step] if arc.condition is not None]
        return [
            *(arc.target for arc in chart.outgoing[step]),
            *(h.id for h in chart.attached(step)),
        ]

    return set(reachable([test.id], following))


def _activity(
    run: Execution, frame: Frame, step: Task | Scope | OpaqueStep, moves: Sequence[Move]
) -> bool:
    work = frame.work.get(step.id)
    skips = [move for move in moves if move.phase is Phase.SKIP]
    if skips and work is None and (test := _skip_test(frame, step)).holds:
        way = find_exit(run, frame, step, run.next)
        leave(run, frame, skips, run.begin(frame, step, status=Status.SKIPPED, tests=(test,)), way)
        return True
    moves = [move for move in moves if move not in skips]
    move = moves[0]
    repeating = step if isinstance(step, Task | Scope) and step.repeat else None
    if work is None and move.phase in (Phase.PASS, Phase.BEGIN):
        _begin(run, frame, step, move)
    elif repeating and move.phase is Phase.ROUND_END:
        end_round(run, frame, repeating, move)
    elif repeating and (work is None or isinstance(step, Scope)):
        between_rounds(run, frame, repeating, moves)
    elif work is None:  # a triggered scope that was ended before its start was passed
        run.fire(frame, move)
    elif not isinstance(step, Scope) and run.occurrences[work.occurrence].status is Status.ACTIVE:
        return proceed(run, frame, step, work.occurrence)
    elif repeating:
        end_round(run, frame, repeating, next(m for m in moves if m.phase is Phase.ROUND))
    else:
        own = [each for each in moves if frame.program.places[work.token] in each.takes]
        leave(run, frame, own, work.occurrence, find_exit(run, frame, step, work.occurrence))
    return True


def _skip_test(frame: Frame, step: Step) -> ConditionResult:
    """Whether a step is skipped. It is done unless the data says otherwise."""
    return frame.test(parse_expression(step.skip_condition))[0]


def _begin(run: Execution, frame: Frame, step: Task | Scope | OpaqueStep, move: Move) -> None:
    await_message(run, frame, move)
    has_outputs = any(each.direction is Direction.OUT for each in step.arguments)
    if has_outputs and step.id in frame.program.looped:
        run.unbind(frame, [step.id])  # what it gave last time round
    if isinstance(step, Task) and not step.repeat:
        await_turn(run, frame, step, run.next)
    if move.phase is Phase.PASS:
        begin_task(run, frame, move, move.takes[0])
        return
    active = frame.program.layout.active[step.id]
    if isinstance(step, Scope):
        number = begin_loop(run, frame, step) if step.repeat else run.begin(frame, step)
        run.hold(frame, number, active)
        messages.take(run, messages.find(run, frame, step))
        messages.send(run, frame, step, number)
    elif isinstance(step, Task) and step.repeat:
        begin_loop(run, frame, step)
    else:
        begin_task(run, frame, move, active)
    run.fire(frame, move)


# Events


def _trigger(
    run: Execution, frame: Frame, step: Event
) -> tuple[Message | None, list[ConditionResult], Values]:
    """What fires an event: a message, or a condition with the values of its solution."""
    if message := messages.find(run, frame, step):
        return message, [], {}
    tests = []
    for condition in (t.condition for t in step.triggers if t.condition is not None):
        test, values = frame.test(condition)
        tests.append(test)
        if test.holds:
            return None, tests, values
    if tests:
        raise BlockedError(
            WaitReason.CONDITION, " or ".join(test.condition for test in tests), tests
        )
    name = step.label or next((t.name for t in step.triggers if t.name), step.id)
    raise BlockedError(WaitReason.EVENT, name)  # one under which it can be delivered


def _catch(run: Execution, frame: Frame, step: Start | Wait, moves: Sequence[Move]) -> None:
    layout = frame.program.layout
    heard = [move for move in moves if layout.heard.get(step.id) in move.takes]
    message: Message | None = None
    tests: list[ConditionResult] = []
    values: Values = {}
    triggered = isinstance(step, Start) and is_triggered(frame.chart, step.scope)
    if not (heard or triggered):
        if _waits(run, frame, step, moves[0]):
            message, tests, values = _trigger(run, frame, step)
        else:
            message = messages.find(run, frame, step)
    way = find_exit(run, frame, step, run.next)
    messages.take(run, message)
    if triggered and step.scope not in frame.work:
        run.hold(frame, run.begin(frame, frame.chart[step.scope]), layout.active[step.scope])
    number = run.begin(frame, step, tests=tuple(tests))
    run.bind(frame, values, number)
    leave(run, frame, heard or moves, number, way)


def _waits(run: Execution, frame: Frame, step: Start | Wait, move: Move) -> bool:
    """Whether an event needs its trigger. The start of what is asked to run mostly does not."""
    if isinstance(step, Wait):
        is_link = all(trigger.kind is TriggerKind.LINK for trigger in step.triggers)
        return frame.program.competes(move) or not is_link
    starts = [each for each in frame.chart.entries(step.scope) if isinstance(each, Start)]
    if len(starts) == 1:
        return messages.has_sender(run, frame, step)
    plain = [each for each in starts if not each.triggers]
    return plain != [step] or any(messages.find(run, frame, each) for each in starts)


def _commit(run: Execution, frame: Frame, moves: Sequence[Move]) -> None:
    """A deferred choice takes a branch that has no event of its own once that is named."""
    targets = [frame.chart[move.arcs[0].target] for move in moves]
    for move, target in zip(moves, targets, strict=True):
        message = messages.find(run, frame, target)
        if message or len(frame.chart.exits(move.step)) == 1:
            messages.take(run, message)
            run.fire(frame, move)
            return
    raise BlockedError(WaitReason.EVENT, " or ".join(map(str, targets)))


def _compensate(run: Execution, frame: Frame, step: Step, moves: Sequence[Move]) -> None:
    """An event that throws compensation, or cancels, lasts until the handlers have run."""
    move, waiting = moves[0], frame.program.layout.undoing[step.id]
    own = [each for each in moves if each.phase is move.phase]
    if move.phase is Phase.PASS and not (step.awaits_compensation or isinstance(step, End)):
        way = find_exit(run, frame, step, run.next)
        leave(run, frame, own, run.begin(frame, step), way)
    elif move.phase is Phase.PASS:
        number = run.begin(frame, step)
        run.fire(frame, move)
        run.hold(frame, number, waiting)
    elif (work := frame.work.get(step.id)) is None:
        run.fire(frame, move)
    elif isinstance(step, End) and move.phase is Phase.FAIL:
        thrown = failure_of(step)
        run.fail(frame, work.occurrence, Constant(str(step)), thrown.name, thrown.kind)
    else:
        leave(run, frame, own, work.occurrence, find_exit(run, frame, step, work.occurrence))


def _fail(run: Execution, frame: Frame, step: End) -> None:
    thrown = failure_of(step)
    arguments = () if frame.program.on_data else arguments_of(run, frame, step)
    plain = "no alternative is left" if step.out_of_alternatives else str(step)
    reason: Term = Constant(thrown.name or plain)
    if arguments:
        given = arguments[0].value
        reason = given if is_ground(given) else Constant(term_text(given))
    number = run.begin(frame, step, arguments=arguments)
    if frame.program.flows_out_of[step.id]:
        messages.send(run, frame, step, number)
    run.fail(frame, number, reason, thrown.name, thrown.kind)


# Updates


def _update(run: Execution, frame: Frame, step: Update, moves: Sequence[Move]) -> None:
    solver, condition = frame.solver(), step.condition or TRUE
    values = frame.variables.values(step_variables(step))
    arguments = arguments_of(run, frame, step) if step.operation is Operation.SET else ()
    tests: list[ConditionResult] = []
    found: Values = {}
    effects: list[BeliefChange] = []
    failure: Term | None = None
    match step.operation, arguments:
        case Operation.SET, (pattern, _):
            value = solver.evaluate(step.arguments[1].value, values)
            target = pattern.value
            if step.overwrites:
                target = step.arguments[0].value
                values = without(values, term_variables(target))
            if (matched := solver.unify([target], [value], values)) is None:
                failure = Constant(f"{term_text(value)} does not match {term_text(target)}")
            found = without(matched or {}, values)
        case Operation.CONTEXT, _:
            test, found = frame.test(condition)
            if test.holds is None:
                raise BlockedError(WaitReason.VALUE, test.remark, [test])
            tests, failure = [test], None if test.holds else _complaint(frame, step)
        case Operation.CONCLUDE, _:
            effects = changes(solver, condition, values)
        case Operation.RETRACT, _:
            effects = [
                BeliefChange(fact, not held) for fact, held in changes(solver, condition, values)
            ]
        case Operation.RETRACT_ALL, _:
            for solution in solver.solve(condition, without(values, step.fresh)):
                effects += [
                    BeliefChange(c.fact, False) for c in changes(solver, condition, solution)
                ]
        case _:
            raise UndecidedError("'set:' needs a pattern and a value")
    way = None if failure else find_exit(run, frame, step, run.next)
    number = run.begin(frame, step, tests=tuple(tests))
    if failure:
        run.fail(frame, number, failure)
    elif way:
        run.bind(frame, found, number)
        leave(run, frame, moves, number, way)
        if effects:
            believe(run, effects, number)


def _complaint(frame: Frame, step: Update) -> Term:
    """What a failed `context:` says: its own message, with the values filled in."""
    values = frame.variables.values(step_variables(step))
    try:
        terms = [frame.solver().settle(each.value, values) for each in step.arguments]
    except UndecidedError:
        terms = []
    match terms:
        case [Constant(str(template)), *others]:
            return Constant(formatted(template, map(to_python, others)))
        case _:
            return Constant(f"{condition_text(step.condition or TRUE)} does not hold")
