"""The blocks that stand for SPARK-L's control constructs. The public builder shares them."""

from collections.abc import Sequence

from ppl_rdf.model.blocks import Block, Branch, Catch, Choice, Nested, Series, Try, series
from ppl_rdf.model.conditions import FALSE, Condition, truth
from ppl_rdf.model.diagnostics import NOWHERE, Position
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    Outcome,
    Scope,
    Trigger,
    TriggerKind,
    Wait,
)
from ppl_rdf.model.terms import Term


def failure(kind: str, position: Position = NOWHERE) -> End:
    """Where a construct fails because it has no alternative left."""
    return End(outcome=Outcome.FAILURE, kind=kind, position=position)


def select(cases: Sequence[tuple[Condition, Block]], position: Position = NOWHERE) -> Choice:
    """The first case whose test holds. It fails if none does."""
    branches = [Branch(test, body) for test, body in cases]
    if not (cases and truth(cases[-1][0])):
        branches.append(Branch(None, failure("select", position), otherwise=True))
    return Choice(Gateway(kind="select", position=position), tuple(branches))


def any_of(bodies: Sequence[Block], position: Position = NOWHERE) -> Block:
    """Any one of the bodies, with no test."""
    if not bodies:
        return failure("or", position)
    branches = tuple(Branch(None, body) for body in bodies)
    return Choice(Gateway(kind="or", position=position), branches)


def wait(cases: Sequence[tuple[Condition, Block]], position: Position = NOWHERE) -> Block:
    """Waits until some test holds, and runs the first such case. With none it waits for ever."""
    bodies = []
    for test, body in cases or [(FALSE, Series())]:
        trigger = Trigger(TriggerKind.CONDITION, condition=test)
        bodies.append(series([Wait(kind="wait", triggers=(trigger,), position=position), body]))
    if len(bodies) == 1:
        return bodies[0]
    gateway = Gateway(kind="wait", mode=Mode.DEFERRED, position=position)
    return Choice(gateway, tuple(Branch(None, body) for body in bodies))


def attempt(cases: Sequence[tuple[Block, Block]], position: Position = NOWHERE) -> Block:
    """Runs the guards in turn until one succeeds, and then the body that goes with it."""
    if not cases:
        return failure("try", position)
    scope = Scope(kind="try", position=position)
    guard, block = cases[-1]
    if guard != Series():
        block = series([Nested(scope, guard), block])
    for guard, then in reversed(cases[:-1]):
        block = Try(Nested(scope, guard), then, (_catch(None, block, position),))
    return block


def try_except(
    guard: Block, then: Block, cases: Sequence[tuple[Term, Block]], position: Position = NOWHERE
) -> Block:
    """Runs `then` if the guard succeeds, else the first case whose pattern matches the failure."""
    nested = Nested(Scope(kind="tryexcept", position=position), guard)
    catches = tuple(_catch(pattern, body, position) for pattern, body in cases)
    return Try(nested, then, catches) if catches else series([nested, then])


def _catch(pattern: Term | None, body: Block, position: Position) -> Catch:
    trigger = Trigger(TriggerKind.FAILURE, pattern=pattern)
    return Catch(Handler(kind="catch", triggers=(trigger,), position=position), body)
