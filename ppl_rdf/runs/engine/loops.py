"""The rounds of a task or scope that repeats."""

from collections.abc import Sequence

from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.steps import Repetition, Scope, Task
from ppl_rdf.model.terms import LIST, Compound, Constant
from ppl_rdf.runs.engine.branches import find_exit, leave
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.engine.tasks import await_turn, begin_task
from ppl_rdf.runs.logic.solver import without
from ppl_rdf.runs.trace import Binding, ConditionResult, LoopState, Round, Status, WaitReason

_TESTED = (Repetition.WHILE, Repetition.DO_WHILE)


def begin_loop(run: Execution, frame: Frame, step: Task | Scope) -> int:
    """Begins the step. One with a round for each solution finds them all first."""
    assert step.repeat
    condition, number = step.repeat.condition, run.next
    rounds, tests = [], []
    if condition is not None and step.repeat.repetition not in _TESTED:
        saw = frame.saw(condition, step.fresh)
        values = {binding.variable: binding.value for binding in saw}
        for solution in frame.solver().solve(condition, values):
            found = without(solution, values).items()
            rounds.append(Round(tuple(Binding(name, value, number) for name, value in found)))
        tests = [ConditionResult(condition_text(condition), bool(rounds), saw)]
    run.begin(frame, step, tests=tuple(tests))
    frame.loops[step.id] = LoopState(number, rounds=tuple(rounds))
    return number


def between_rounds(run: Execution, frame: Frame, step: Task | Scope, moves: Sequence[Move]) -> None:
    """Begins the next round, or leaves the step."""
    loop = frame.loops[step.id]
    finishes = [move for move in moves if move.phase is Phase.FINISH]
    again, tests = _again(run, frame, step, loop) if finishes else (True, [])
    if again:
        await_turn(run, frame, step, run.next if loop.done else loop.occurrence)
        _begin_round(run, frame, step, next(m for m in moves if m.phase is Phase.ROUND))
        run.extend(loop.occurrence, tests=tests)
        return
    way = find_exit(run, frame, step, loop.occurrence)
    collecting = step.arguments[1::2] if step.collects else ()
    solver, values = frame.solver(), frame.variables.values_in(each.value for each in collecting)
    patterns = [solver.settle(each.value, values) for each in collecting]
    rows = [each.arguments for each in loop.collected if isinstance(each, Compound)]
    lists = [Compound(LIST, tuple(row[n] for row in rows)) for n in range(len(patterns))]
    matched = solver.unify(patterns, lists, values)
    run.extend(loop.occurrence, tests=tests)
    if matched is None:
        run.fail(frame, loop.occurrence, Constant("what it collected does not match"))
        return
    run.bind(frame, without(matched, values), loop.occurrence)
    if isinstance(step, Task) and not loop.done:
        run.amend(loop.occurrence, status=Status.SKIPPED)
    del frame.loops[step.id]
    leave(run, frame, finishes, loop.occurrence, way)


def _again(
    run: Execution, frame: Frame, step: Task | Scope, loop: LoopState
) -> tuple[bool, list[ConditionResult]]:
    assert step.repeat
    condition = step.repeat.condition
    if condition is not None and step.repeat.repetition not in _TESTED:
        return loop.done < len(loop.rounds), []
    if (most := step.max_rounds) is not None and loop.done >= most:
        return False, []
    tests = [] if condition is None else [frame.test(condition, step.fresh)[0]]
    if tests and tests[0].holds is not None:
        return tests[0].holds, tests
    count, _ = run.given(run.rounds, step, loop.occurrence)
    if count is not None:
        return loop.done < count, tests
    if (fixed := step.fixed_rounds) is not None:
        return loop.done < fixed, tests
    raise BlockedError(WaitReason.VALUE, f"the number of rounds of {step}", tests)


def _begin_round(run: Execution, frame: Frame, step: Task | Scope, move: Move) -> None:
    loop = frame.loops[step.id]
    bindings = loop.rounds[loop.done].bindings if loop.rounds else ()
    if bindings:
        frame.variables.add(bindings)
        run.changed_at = run.clock
    number = loop.occurrence
    if isinstance(step, Scope):
        run.fire(frame, move)
    else:
        begin_task(run, frame, move, move.takes[0], None if loop.done else number)
        number = frame.work[step.id].occurrence
    run.extend(number, bindings=bindings)
    frame.loops[step.id] = loop._replace(occurrence=number, done=loop.done + 1)


def end_round(run: Execution, frame: Frame, step: Task | Scope, move: Move) -> None:
    """Collects a round's values, and forgets its variables."""
    if step.collects and step.arguments:
        terms = Compound(LIST, tuple(each.value for each in step.arguments[::2]))
        loop = frame.loops[step.id]
        row = frame.solver().evaluate(terms, frame.variables.values_in([terms]))
        frame.loops[step.id] = loop._replace(collected=(*loop.collected, row))
    if isinstance(step, Task):
        del frame.work[step.id]
    run.unbind(frame, [step.id])
    run.fire(frame, move)
