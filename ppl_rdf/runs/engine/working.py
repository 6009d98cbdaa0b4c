"""Doing a task: by a procedure that its cue selects, or as a primitive action."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ppl_rdf.behaviour.moves import Move
from ppl_rdf.model.conditions import TRUE, Atom, condition_text
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.model.signatures import formal_at
from ppl_rdf.model.sources import Declaration, Procedure
from ppl_rdf.model.steps import CueKind, OpaqueStep, Step, Task
from ppl_rdf.model.terms import (
    Argument,
    Constant,
    Direction,
    Symbol,
    Term,
    Variable,
    term_text,
    term_variables,
)
from ppl_rdf.runs.engine import mail
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.intending import Actual, Candidate, adopt, believe, consider, packed
from ppl_rdf.runs.engine.state import Run
from ppl_rdf.runs.logic.effects import Change, changes
from ppl_rdf.runs.logic.facts import read_fact
from ppl_rdf.runs.logic.solving import Solver, Values, is_ground, without
from ppl_rdf.runs.logic.values import UndecidedError, from_python, to_python
from ppl_rdf.runs.outside import Call, Result, key
from ppl_rdf.runs.trace import Binding, Need, PassedOver, Status, Test


def arguments_of(run: Run, frame: Frame, step: Step) -> tuple[Argument, ...]:
    """A step's arguments with the values that they have now, or that instructions give them."""
    here = (frame.procedure.ref, step.id)
    told = {each.role: each.value for each in run.instructions if each[:2] == here}
    solver, values = frame.solver(), frame.values
    return tuple(
        replace(each, value=solver.settle(told.get(each.role, each.value), values))
        for each in step.arguments
    )


def await_message(run: Run, frame: Frame, move: Move) -> None:
    """Holds back a task that cannot begin without its message."""
    step = move.step
    competes = any(arc.source in frame.program.board.deferred for arc in move.arcs)
    if competes and not mail.find(run, frame, step):
        raise BlockedError(Need.EVENT, str(step))


def await_turn(run: Run, frame: Frame, step: Step, number: int) -> None:
    """Holds back this occurrence of a primitive task until whoever paces the run allows it."""
    if run.may_begin and isinstance(step, Task):
        arguments_of(run, frame, step)  # raises if it cannot begin anyway, which uses up no turn
        action, _ = run.given(run.actions, step, number)
        calls = run.catalog.callees(step) or step.goal is CueKind.ACHIEVE
        if (action or not calls) and not run.may_begin(step, number):
            raise BlockedError(Need.EVENT, "its turn")


def begin_task(run: Run, frame: Frame, move: Move, place: int, number: int | None = None) -> None:
    """Begins an occurrence, or takes up the one that a repeating task has for its first round."""
    step = move.step
    arguments = arguments_of(run, frame, step)
    if number is None:
        number = run.begin(frame, step)
    run.amend(number, arguments=arguments)
    run.hold(frame, number, place)
    mail.send(run, frame, step, number)


def proceed(run: Run, frame: Frame, step: Step, number: int) -> bool:
    """Takes a task that has begun one step on. Returns False while its callee runs."""
    if number in run.callees:
        callee = run.callees[number]
        if callee not in run.frames:
            _come_back(run, frame, number, callee)
        return callee not in run.frames
    message = mail.find(run, frame, step)
    if not message and (step.kind == "receiveTask" or mail.is_served(run, frame, step)):
        raise BlockedError(Need.EVENT, str(step))
    action, _ = run.given(run.actions, step, number)
    callees = run.catalog.callees(step) if isinstance(step, Task) and not action else ()
    achieves = isinstance(step, Task) and step.goal is CueKind.ACHIEVE
    if not (achieves and _achieved(run, frame, number)):
        if callees or (achieves and not action):
            _call(run, frame, number, callees)
        else:
            _perform(run, frame, step, number)
    if message:
        run.inbox.remove(message)
    return True


def _achieved(run: Run, frame: Frame, number: int) -> bool:
    step, occurrence = run.step_of(number), run.occurrences[number]
    assert isinstance(step, Task)
    goal = Atom(step.event_type.key, tuple(each.value for each in occurrence.arguments))
    test, values = frame.test(goal)
    written = Atom(goal.predicate, tuple(each.value for each in step.arguments))
    run.amend(number, tests=(Test(condition_text(written), test.holds, frame.saw(written)),))
    if test.holds:
        _succeed(run, frame, number, values)
    return bool(test.holds)


def _succeed(run: Run, frame: Frame, number: int, values: Values) -> None:
    run.bind(frame, values, number)
    solver, known = frame.solver(), frame.values
    arguments = tuple(
        each if is_ground(each.value) else replace(each, value=solver.settle(each.value, known))
        for each in run.occurrences[number].arguments
    )
    run.amend(number, status=Status.SUCCEEDED, arguments=arguments)
    run.note_attempt(number)


# Calls


def select(
    run: Run,
    procedures: Sequence[Procedure],
    actuals: Sequence[Actual],
    choice: str | None = None,
    given: Values | None = None,
) -> tuple[Candidate | None, list[PassedOver]]:
    """The first applicable procedure, and why each other one is not used."""
    chosen: Candidate | None = None
    passed_over = []
    for procedure in procedures:
        if choice is not None and key(choice) not in (key(procedure.name), key(procedure.id)):
            passed_over.append(PassedOver(procedure.ref, f"{choice} was asked for"))
        elif chosen:
            passed_over.append(PassedOver(procedure.ref, f"{chosen.procedure.name} applied first"))
        elif isinstance(found := consider(run, procedure, actuals, given), Candidate):
            chosen = found
        else:
            passed_over.append(found)
    return chosen, passed_over


def _call(run: Run, frame: Frame, number: int, callees: Sequence[Procedure]) -> None:
    step, arguments = run.step_of(number), run.occurrences[number].arguments
    bound = {Variable(binding.variable): binding for binding in frame.variables}
    actuals = []
    for written, argument in zip(step.arguments, arguments, strict=True):
        binding = bound.get(written.value) if isinstance(written.value, Variable) else None
        passed_on = binding is not None and binding.value == argument.value
        actuals.append(Actual(argument.value, binding.by if binding and passed_on else number))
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


def finish(run: Run, frame: Frame) -> None:
    """Ends a procedure that has no token left. A planning problem's goal must hold by then."""
    problem = run.catalog.by_path[frame.procedure.source].problem
    if problem and problem.goal and frame.procedure.cue is None:
        test, _ = frame.test(problem.goal)
        run.extend(frame.number, tests=[test])
        if not test.holds:
            run.close(frame, status=Status.FAILED, reason=Constant("the goal does not hold"))
            return
    cue, solver, values = frame.procedure.cue, frame.solver(), frame.values
    arguments = tuple(
        replace(formal, value=solver.settle(formal.value, values))
        for formal in (cue.arguments if cue else ())
    )
    run.close(frame, status=Status.SUCCEEDED, arguments=arguments)


def _come_back(run: Run, frame: Frame, number: int, callee: int) -> None:
    ended = run.occurrences[callee]
    if ended.reason is not None:
        run.fail(frame, number, ended.reason, ended.error)
        return
    actuals = [Actual(each.value) for each in run.occurrences[number].arguments]
    actuals = list(packed(run.catalog.procedures[ended.procedure], actuals))
    pairs = zip(actuals, ended.arguments, strict=False)
    _give(run, frame, number, [(actual.term, formal.value) for actual, formal in pairs])


def _give(run: Run, frame: Frame, number: int, outputs: Sequence[tuple[Term, Term]]) -> bool:
    """Ends a task by matching its patterns with values. Returns whether they do match."""
    pairs = [pair for pair in outputs if not is_ground(pair[0]) and is_ground(pair[1])]
    values = frame.values
    matched = frame.solver().match_all([p for p, _ in pairs], [v for _, v in pairs], values)
    if matched is None:
        listing = ", ".join(f"{term_text(value)} for {term_text(p)}" for p, value in pairs)
        run.fail(frame, number, Constant(f"its results do not match: {listing}"))
    else:
        _succeed(run, frame, number, without(matched, values))
    return matched is not None


# Primitive actions


def _perform(run: Run, frame: Frame, step: Step, number: int) -> None:
    declaration = run.catalog.signatures.get(step.event_type) if isinstance(step, Task) else None
    terms = [each.value for each in run.occurrences[number].arguments]
    effects: list[Change] = []
    settled = terms
    if declaration and declaration.name.space in run.world.typed_sources:
        settled, effects = _ground_action(run, frame, declaration, number)
    result = _ask(run, frame, step, declaration, settled, number)
    if result.fails is not None:
        run.fail(frame, number, Constant(result.fails), result.fails)
        return
    effects += [Change(read_fact(run.world, fact), False) for fact in result.retracts]
    effects += [Change(read_fact(run.world, fact), True) for fact in result.facts]
    try:
        gives = {name: from_python(value) for name, value in result.gives.items()}
    except UndecidedError as fault:
        raise _misuse(run, frame, step, f"gave something that is no value: {fault}") from None
    if frame.program.on_data:
        _succeed(run, frame, number, gives)
        run.stir()
    else:
        outputs = _outputs(run, frame, step, declaration, settled, gives)
        if not _give(run, frame, number, list(zip(terms, outputs, strict=True))):
            return
    if effects:
        believe(run, effects, number)


def _argument_names(step: Step, declaration: Declaration | None, index: int) -> list[str]:
    formal = formal_at(declaration, index)
    return [step.arguments[index].role, *([formal.name] if formal else [])]


def _ask(
    run: Run,
    frame: Frame,
    step: Step,
    declaration: Declaration | None,
    terms: Sequence[Term],
    number: int,
) -> Result:
    """The result of an action. One that nobody performs succeeds, unless a value is due."""
    action, turn = run.given(run.actions, step, number)
    if action is None:
        wanted = [] if frame.program.on_data else [t for t in terms if not is_ground(t)]
        if wanted or isinstance(step, OpaqueStep):
            raise BlockedError(Need.RESULT, str(step), options=map(term_text, wanted))
        return Result()
    arguments = {
        name: to_python(term)
        for index, term in enumerate(terms)
        if is_ground(term)
        for name in _argument_names(step, declaration, index)
    }
    variables = {name: to_python(value) for name, value in frame.values.items()}
    answer = action(Call(step, arguments, variables, turn, number))
    if not (answer is None or isinstance(answer, Result | Mapping)):
        raise _misuse(run, frame, step, "must return a Result, a mapping of its outputs, or None")
    result = answer if isinstance(answer, Result) else Result(answer or {})
    if result.pending:
        raise BlockedError(Need.RESULT, str(step))
    return result


def _outputs(
    run: Run,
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
        if given is not None and written.direction is not Direction.IN and not is_ground(term):
            outputs[index] = given
    if unknown := sorted(gives.keys() - known):
        listing = ", ".join(sorted(known)) or "none"
        raise _misuse(run, frame, step, f"gave {unknown[0]}, but its arguments are: {listing}")
    return outputs


def _misuse(run: Run, frame: Frame, step: Step, fault: str) -> InputError:
    message = f"the action {str(step)!r} {fault}"
    return InputError.at(message, step.position, run.catalog.file(frame.procedure))


def _ground_action(
    run: Run, frame: Frame, action: Declaration, number: int
) -> tuple[list[Term], list[Change]]:
    """Objects for a planning action under which it applies, and its effects.

    Of several it takes those tried least, so that a recursive method does not go in circles.
    """
    terms = [each.value for each in run.occurrences[number].arguments]
    names = [parameter.name for parameter in action.parameters]
    solver = Solver(run.world, {p.name: p.object_type for p in action.parameters})
    given = {name: term for name, term in zip(names, terms, strict=False) if is_ground(term)}
    precondition, own = action.precondition or TRUE, frame.solver()
    rows = [
        row
        for solution in solver.solve(precondition, given)
        for each in solver.grounded(names, solution)
        if all(solver.admits(name, value) for name, value in given.items())
        and own.match_all(terms, row := tuple(each[name] for name in names), frame.values)
        is not None
    ]
    choice = run.choice(run.step_of(number), number)
    if choice is not None and len(given) < len(names):
        free = [index for index, term in enumerate(terms) if next(term_variables(term), None)]
        rows = [row for row in rows if any(row[index] == Symbol(key(choice)) for index in free)]
    saw = tuple(Binding(name, given[name]) for name in names if name in given)
    test = Test(condition_text(precondition), bool(rows), saw)
    if not rows:
        raise BlockedError(Need.PRECONDITION, test.condition, [test])
    row = min(rows, key=lambda row: run.tried[action.name.key, row])
    effects = changes(solver, action.effect or TRUE, dict(zip(names, row, strict=True)))
    run.amend(number, tests=(test,) if action.precondition else ())
    return list(row), sorted(effects, key=lambda change: change.holds)  # an addition wins
