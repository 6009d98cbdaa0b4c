"""The example values of a witness, and the search for one that needs fewer undeclared writes."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.data.examples import Frame, Trail
from ppl_rdf.behaviour.data.procedure import Premises, ProcedureData
from ppl_rdf.behaviour.data.values import Example
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.rules.counterexample import CallStep

_Witness = TypeVar("_Witness")
Parts = Sequence[Move | CallStep]

_MOST_CALLS = 200  # the values of a longer run are those of its first calls
_MOST_TRIES = 4


def example_of(calls: CallSummaries, pools: Sequence[Context], parts: Parts) -> Example:
    """The values with which some pools, and what they call, have a run."""
    trail = Trail()
    frames = {pool.ref: (pool, Frame(trail, _data(calls, pool))) for pool in pools}
    stack: list[tuple[Iterator[Move | CallStep], tuple[Context, Frame] | None]]
    stack, opened = [(iter(parts), None)], 0
    while stack:
        remaining, inner = stack[-1]
        if (part := next(remaining, None)) is None:
            stack.pop()
            continue
        context, frame = inner or frames[part.procedure.ref]
        if isinstance(part, Move):
            frame.make(part)
        elif (made := part.counterexample.parts) and (opened := opened + 1) < _MOST_CALLS:
            options = calls.of(context)[part.task.id].options
            callee = next(each for each in options if each.ref == made[0].procedure.ref)
            stack.append((iter(made), (callee, frame.callee(part.task, _data(calls, callee)))))
    return trail.example()


def plainest(
    calls: CallSummaries,
    pools: Sequence[Context],
    found: _Witness,
    parts: Callable[[_Witness], Parts],
    search: Callable[[CallSummaries], _Witness | None],
) -> tuple[_Witness, Example]:
    """A witness with its values: this one, or what a `search` finds if fewer variables change."""
    example = example_of(calls, pools, parts(found))
    kept, needed = calls.fixed, set[str]()
    for _ in range(_MOST_TRIES):
        if not (doubted := example.undeclared - needed - kept):
            break
        if (other := search(calls.fixing(kept | {min(doubted)}))) is None:
            needed.add(min(doubted))
            continue
        kept |= {min(doubted)}
        plainer = example_of(calls, pools, parts(other))
        if _cost(plainer) <= _cost(example):
            found, example = other, plainer
    return found, example


def _cost(example: Example) -> tuple[bool, int]:
    return bool(example.doubts), len(example.undeclared)


def _data(calls: CallSummaries, context: Context) -> ProcedureData:
    procedure = calls.catalog.procedures[context.ref]
    premises = Premises(calls.decider(frozenset()), fixed=calls.fixed)
    return calls.data(context) or ProcedureData(procedure, premises, {}, {})
