"""The moves of a run that goes into calls, and its steps as people read them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.behaviour.witnesses import Mention, Run, mention
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task

_ENOUGH = 200  # beyond so many steps, a witness shows the inside only of calls that matter


class CallStep(NamedTuple):
    """A task makes its call, and the callee does what `counterexample` holds."""

    procedure: Procedure
    task: Task
    counterexample: "Counterexample"
    begins: bool  # whether the task begins here, and not by an earlier move
    matters: bool  # whether this changes what the monitor remembers


class Counterexample(NamedTuple):
    """`culprit` is the last task in it, at any depth, that counts against the rule."""

    parts: Sequence[Move | CallStep] = ()
    culprit: TaskRef | None = None


class WitnessLine(NamedTuple):
    """A step of a witness, and how many calls deep it is."""

    depth: int
    step: Mention


def lines(
    catalog: Catalog, counterexample: Counterexample, awaited: Callable[[TaskRef], bool]
) -> list[WitnessLine]:
    """The steps of a counterexample. An `awaited` task that has not counted yet says why."""
    found: list[WitnessLine] = []
    stack = [_own_steps(catalog, counterexample, awaited)]
    while stack:
        match next(stack[-1], None):
            case None:
                stack.pop()
            case Mention() as step:
                found.append(WitnessLine(len(stack) - 1, step))
            case CallStep(counterexample=inner, matters=matters) if matters or len(found) < _ENOUGH:
                stack.append(_own_steps(catalog, inner, awaited))
    return found


def _own_steps(
    catalog: Catalog, counterexample: Counterexample, awaited: Callable[[TaskRef], bool]
) -> Iterator[Mention | CallStep]:
    moves = [part for part in counterexample.parts if isinstance(part, Move)]
    ended = {id(move.step) for move in moves if move.phase is not Phase.BEGIN}
    rounds = {id(move.step) for move in moves if move.phase is Phase.ROUND}
    begun: set[int] = set()
    for part in counterexample.parts:
        if isinstance(part, CallStep):
            if part.begins:
                begun.add(id(part.task))
                yield mention(catalog, part.procedure, part.task)
            yield part
        elif id(part.step) in begun and part.phase in (Phase.PASS, Phase.ROUND):
            begun.remove(id(part.step))
        elif part.phase is Phase.BEGIN and awaited(TaskRef.of(part)):
            if part.occurs:
                remark = "" if id(part.step) in ended else "(does not finish)"
                yield mention(catalog, part.procedure, part.step, remark)
            elif id(part.step) not in rounds:
                yield mention(catalog, part.procedure, part.step, "(repeated zero times)")
        else:
            yield from Run(catalog, (part,)).steps
