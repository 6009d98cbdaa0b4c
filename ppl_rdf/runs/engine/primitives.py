"""Primitive actions: what Python or a scenario says of them, and the effects that HDDL gives."""

from collections.abc import Mapping, Sequence

from ppl_rdf.model.conditions import TRUE, condition_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Declaration, formal_at
from ppl_rdf.model.steps import OpaqueStep, Step, Task
from ppl_rdf.model.terms import (
    Constant,
    Direction,
    Symbol,
    Term,
    Variable,
    term_text,
)
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.selection import believe
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.engine.tasks import give, succeed
from ppl_rdf.runs.logic.solver import Solver, is_ground
from ppl_rdf.runs.logic.updates import BeliefChange, changes, read_fact
from ppl_rdf.runs.logic.values import UndecidedError, from_python, to_python
from ppl_rdf.runs.outside import Call, Result
from ppl_rdf.runs.step_names import key
from ppl_rdf.runs.trace import Binding, ConditionResult, Status, Waiting, WaitReason


def perform(run: Execution, frame: Frame, step: Step, number: int) -> None:
    """Does a primitive action.

    The facts and data of its result hold even if it fails. Its declared effects do not.
    """
    declaration = run.catalog.signatures.get(step.event_type) if isinstance(step, Task) else None
    terms = [each.value for each in run.occurrences[number].arguments]
    effects: list[BeliefChange] = []
    settled = terms
    if declaration and declaration.name.space in run.world.typed_sources:
        settled, effects = _ground_action(run, frame, declaration, number)
    result = _ask(run, frame, step, declaration, settled, number)
    told = [BeliefChange(read_fact(run.world, fact), False) for fact in result.retracts]
    told += [BeliefChange(read_fact(run.world, fact), True) for fact in result.facts]
    try:
        gives = {name: from_python(value) for name, value in result.gives.items()}
    except UndecidedError as fault:
        raise _misuse(run, frame, step, f"gave something that is no value: {fault}") from None
    data = gives if frame.program.on_data else {}
    if result.fails is not None:
        run.bind(frame, data, number)
        run.fail(frame, number, Constant(result.fails), result.fails)
    elif frame.program.on_data:
        succeed(run, frame, number, data)
    else:
        outputs = _outputs(run, frame, step, declaration, settled, gives)
        give(run, frame, number, list(zip(terms, outputs, strict=True)))
    succeeded = run.occurrences[number].status is Status.SUCCEEDED
    if (changed := [*effects, *told] if succeeded else told) or data:
        believe(run, changed, number)


def _argument_names(step: Step, declaration: Declaration | None, index: int) -> list[str]:
    formal = formal_at(declaration, index)
    return [step.arguments[index].role, *([formal.name] if formal else [])]


def _runs_closure(step: Step) -> bool:
    """Whether a task's callee is one of its arguments, and not its action."""
    if not (isinstance(step, Task) and step.goal):
        return False
    return step.called_element not in ("", step.event_type.key)


def _ask(
    run: Execution,
    frame: Frame,
    step: Step,
    declaration: Declaration | None,
    terms: Sequence[Term],
    number: int,
) -> Result:
    """The result of an action. One that nobody performs succeeds, unless a value is due."""
    action, turn = run.given(run.actions, step, number)
    call = step.decision if action is None and isinstance(step, Task) else None
    if call and call.ref and not call.mapped:
        from ppl_rdf.runs.engine.decisions import decision_result

        return decision_result(run, frame, step, call, run.catalog.decisions[call.ref])
    if action is None:
        wanted = [] if frame.program.on_data else [t for t in terms if not is_ground(t)]
        if wanted or _runs_closure(step) or isinstance(step, OpaqueStep):
            raise BlockedError(WaitReason.RESULT, str(step), options=map(term_text, wanted))
        return Result()
    arguments = {
        name: to_python(term)
        for index, term in enumerate(terms)
        if is_ground(term)
        for name in _argument_names(step, declaration, index)
    }
    variables = {name: to_python(value) for name, value in frame.variables.values().items()}
    answer = action(Call(step, arguments, variables, turn, number))
    if not (answer is None or isinstance(answer, Result | Mapping)):
        raise _misuse(run, frame, step, "must return a Result, a mapping of its outputs, or None")
    result = answer if isinstance(answer, Result) else Result(answer or {})
    if result.pending:
        raise BlockedError(WaitReason.RESULT, str(step))
    return result


def _outputs(
    run: Execution,
    frame: Frame,
    step: Step,
    declaration: Declaration | None,
    terms: Sequence[Term],
    gives: Mapping[str, Term],
) -> list[Term]:
    """The value of each argument. A result names it by role, declared name or variable."""
    outputs, known = list(terms), set()
    for index, term in enumerate(terms):
        written = step.arguments[index]
        names = _argument_names(step, declaration, index)
        names += [written.value.name] if isinstance(written.value, Variable) else []
        known.update(names)
        given = next((gives[name] for name in names if name in gives), None)
        if given is None and not is_ground(term):
            raise _misuse(run, frame, step, f"gave no value for {names[-1]}")
        is_output = written.direction is Direction.OUT or not (written.direction or is_ground(term))
        if given is not None and is_output:
            outputs[index] = given
    if unknown := sorted(gives.keys() - known):
        listing = ", ".join(sorted(known)) or "none"
        raise _misuse(run, frame, step, f"gave {unknown[0]}, but its arguments are: {listing}")
    return outputs


def _misuse(run: Execution, frame: Frame, step: Step, fault: str) -> InputError:
    message = f"the action {str(step)!r} {fault}"
    return InputError.at(message, step.position, run.catalog.file(frame.procedure))


def _ground_action(
    run: Execution, frame: Frame, action: Declaration, number: int
) -> tuple[list[Term], list[BeliefChange]]:
    """Objects for a planning action under which it applies, and its effects.

    Of several it takes those tried least, so that a recursive method does not go in circles.
    """
    terms = [each.value for each in run.occurrences[number].arguments]
    names = [parameter.name for parameter in action.parameters]
    solver = Solver(run.world, {p.name: p.object_type for p in action.parameters})
    given = {name: term for name, term in zip(names, terms, strict=False) if is_ground(term)}
    precondition, own = action.precondition or TRUE, frame.solver()
    values = frame.variables.values_in(terms)
    admitted = all(solver.admits(name, value) for name, value in given.items())
    solutions = solver.solve(precondition, given) if admitted else ()
    grounded = (each for solution in solutions for each in solver.grounded(names, solution))
    rows = [tuple(each[name] for name in names) for each in grounded]
    rows = [row for row in rows if own.unify(terms, row, values) is not None]
    choice = run.choice(run.step_of(number), number)
    if choice is not None and len(given) < len(names):
        free = [index for index, term in enumerate(terms) if not is_ground(term)]
        rows = [row for row in rows if any(row[index] == Symbol(key(choice)) for index in free)]
    saw = tuple(Binding(name, given[name]) for name in names if name in given)
    test = ConditionResult(condition_text(precondition), bool(rows), saw)
    if not rows:
        raise BlockedError(WaitReason.PRECONDITION, test.condition, [test])
    row = min(rows, key=lambda row: run.tried[action.name.key, row])
    effects = changes(solver, action.effect or TRUE, dict(zip(names, row, strict=True)))
    run.amend(number, tests=(test,) if action.precondition else ())
    return list(row), sorted(effects, key=lambda change: change.holds)  # an addition wins


def give_up(run: Execution, wait: Waiting) -> None:
    """Fails an action whose precondition nothing is left to make true."""
    frame = run.frames[wait.parent]
    number = frame.work[wait.step].occurrence
    run.wake(frame.number)
    run.amend(number, tests=wait.tests)
    run.fail(frame, number, Constant(f"the precondition of {frame.chart[wait.step]} is false"))
