"""Choosing procedures by cue and precondition, for a task or for a new fact."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ppl_rdf.model.conditions import TRUE, Atom, condition_text
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind
from ppl_rdf.model.terms import LIST, Compound, Direction, Term, term_text, term_variables
from ppl_rdf.runs.engine.frames import Frame
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.logic.solver import Values, is_ground, without
from ppl_rdf.runs.logic.updates import BeliefChange
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.step_names import key
from ppl_rdf.runs.trace import Binding, ConditionResult, Occurrence, PassedOver


class ActualArgument(NamedTuple):
    """An argument of a call: a value and what bound it, or a pattern that the call will fill."""

    term: Term
    by: int | None = None


class Candidate(NamedTuple):
    """An applicable procedure, with the bindings of its cue, and the solutions of its test."""

    procedure: Procedure
    variables: Sequence[Binding]
    test: ConditionResult | None
    solutions: Iterator[Values]


def packed(procedure: Procedure, actuals: Sequence[ActualArgument]) -> Sequence[ActualArgument]:
    """The arguments, with those that a `rest:` parameter takes as one list."""
    fixed = len(procedure.cue.arguments) - 1 if procedure.cue else 0
    if not any(parameter.rest for parameter in procedure.parameters) or len(actuals) < fixed:
        return actuals
    return [
        *actuals[:fixed],
        ActualArgument(Compound(LIST, tuple(a.term for a in actuals[fixed:]))),
    ]


def consider(
    run: Execution,
    procedure: Procedure,
    actuals: Sequence[ActualArgument],
    given: Values | None = None,
) -> Candidate | PassedOver:
    """Whether a procedure applies to a call: the candidate if so, or else why not.

    Changes nothing. Raises `UndecidedError` if the precondition cannot be evaluated.
    """
    frame = run.frame(procedure)
    if mismatch := _match_cue(frame, packed(procedure, actuals)):
        return PassedOver(procedure.ref, mismatch)
    frame.give(given or {})
    precondition, test = procedure.precondition, None
    if precondition is not None:
        test, _ = frame.test(precondition)
        if test.holds is None:
            text = condition_text(precondition)
            raise UndecidedError(f"{test.remark}, in {text}, the precondition of {procedure.name}")
        if not test.holds:
            return PassedOver(procedure.ref, "its precondition does not hold", test)
    values = frame.variables.values()
    solutions = (without(s, values) for s in frame.solver().solve(precondition or TRUE, values))
    return Candidate(procedure, list(frame.variables), test, solutions)


def select(
    run: Execution,
    procedures: Sequence[Procedure],
    actuals: Sequence[ActualArgument],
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


def _match_cue(frame: Frame, actuals: Sequence[ActualArgument]) -> str:
    """Binds the cue's variables, or says why it does not match."""
    if frame.procedure.cue is None:
        return ""
    formals = frame.procedure.cue.arguments
    if len(formals) != len(actuals):
        return f"its cue has {len(formals)} arguments, not {len(actuals)}"
    for formal, (term, by) in zip(formals, actuals, strict=True):
        if is_ground(term):
            values = frame.variables.values()
            if (matched := frame.solver().match(formal.value, term, values)) is None:
                return f"{term_text(formal.value)} in its cue does not match {term_text(term)}"
            frame.variables.add(Binding(*each, by) for each in without(matched, values).items())
        elif formal.direction is Direction.IN:
            return f"its cue needs a value for {term_text(formal.value)}"
    return ""


def adopt(
    run: Execution,
    candidate: Candidate,
    solution: Values,
    *,
    task: int | None = None,
    cause: int | None = None,
    passed_over: Sequence[PassedOver] = (),
) -> Frame:
    """Begins a procedure, for a task or as an intention of its own."""
    procedure = candidate.procedure
    frame = run.frame(procedure)
    frame.variables.add(candidate.variables)
    cue = procedure.cue
    arguments = tuple(
        frame.settle(formal)
        if all(name in frame.variables for name in term_variables(formal.value))
        else formal
        for formal in (cue.arguments if cue else ())
    )
    run.record(
        Occurrence(
            frame.number,
            procedure.ref,
            parent=task,
            tests=(candidate.test,) if candidate.test else (),
            arguments=arguments,
            passed_over=tuple(passed_over),
            cause=cause,
        )
    )
    run.bind(frame, solution, frame.number)
    run.frames[frame.number] = frame
    at_once = task is not None or (cue is not None and cue.kind is CueKind.SYNCHRONOUS)
    run.wake(frame.number, first=at_once)
    return frame


def believe(run: Execution, changes: Iterable[BeliefChange], by: int | None = None) -> None:
    """Changes the beliefs. Each new fact then starts every procedure that it makes applicable."""
    new = []
    for fact, holds in changes:
        if not holds:
            run.world.beliefs.remove(fact)
        elif run.world.believe(fact):
            new.append(fact)
    run.wake_blocked()
    for fact in new:
        for procedure in run.reactions.get(fact.predicate, ()):
            _react(run, procedure, fact, by)


def _react(run: Execution, procedure: Procedure, fact: Atom, by: int | None) -> None:
    try:
        found = consider(run, procedure, [ActualArgument(term, by) for term in fact.arguments])
        solutions = list(found.solutions) if isinstance(found, Candidate) else []
    except UndecidedError as doubt:
        found, solutions = PassedOver(procedure.ref, str(doubt)), []
    if isinstance(found, Candidate):
        for solution in solutions:
            adopt(run, found, solution, cause=by)
    elif by is not None:
        run.extend(by, passed_over=[found])
