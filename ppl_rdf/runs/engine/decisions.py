"""Business rule tasks, whose decisions a run evaluates where nobody else gives a result."""

from collections.abc import Iterator, Mapping

from ppl_rdf.decisions.decide import as_called, nested, written_variables
from ppl_rdf.decisions.evaluation import Evaluator, HitPolicyError
from ppl_rdf.decisions.requirements import Requirements
from ppl_rdf.decisions.syntax import OpaqueError
from ppl_rdf.decisions.values import Value, to_json
from ppl_rdf.model.decisions import Decision, DecisionCall
from ppl_rdf.model.steps import Step
from ppl_rdf.model.terms import LIST, NULL, Compound, Constant, Term, term_text
from ppl_rdf.runs.engine.frames import BlockedError, Frame
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.outside import Result
from ppl_rdf.runs.trace import WaitReason


def decision_result(
    run: Execution, frame: Frame, step: Step, call: DecisionCall, decision: Decision
) -> Result:
    """What a task gets from its decision. It waits for a result that we cannot work out."""
    decision = as_called(decision, call)
    requirements = Requirements(run.catalog.by_path[decision.source].decisions)
    inputs = {name: _plain(term) for name, term in frame.variables.values().items()}
    try:
        result = Evaluator(requirements, nested(inputs)).decide(decision)
        return Result(dict(_flat(written_variables(decision, call, result))))
    except HitPolicyError as fault:
        return Result(fails=f"in {decision.name!r}, {fault}")
    except OpaqueError as fault:
        why = f"cannot evaluate {decision.name!r}: {fault}"
        raise BlockedError(WaitReason.RESULT, str(step), options=[why]) from None


def _plain(term: Term) -> object:
    match term:
        case Constant(value):
            return value
        case Compound(functor, items) if functor == LIST:
            return [_plain(item) for item in items]
    return None if term == NULL else term_text(term)


def _flat(values: Mapping[str, Value], prefix: str = "") -> Iterator[tuple[str, object]]:
    """A run holds no context, so each part of one is a variable, as conditions name it: `a.b`."""
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        elif not (isinstance(value, list) and any(isinstance(each, dict) for each in value)):
            yield prefix + name, to_json(value)
