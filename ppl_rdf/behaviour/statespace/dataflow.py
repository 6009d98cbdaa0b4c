"""What some or all runs have before and after each state, as sets of bits.

A `Marks` function gives each move its bits: one for its task, say.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from operator import and_, or_

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.game.moves import EVERYTHING, Move
from ppl_rdf.behaviour.statespace.exploration import StateSpace
from ppl_rdf.behaviour.statespace.partial_order import Preserve
from ppl_rdf.model.steps import Task

Marks = Callable[[Move], int]


def task_marks(tasks: Sequence[Task]) -> Marks:
    """Marks each occurrence of a task with the bit of its position."""
    positions = {id(task): position for position, task in enumerate(tasks)}
    return lambda move: (
        1 << positions[id(move.step)] if move.occurs and id(move.step) in positions else 0
    )


def before(space: StateSpace, marks: Marks, *, always: bool) -> Sequence[int]:
    """For each state, the marks on all runs that lead to it, or on some."""
    combine = and_ if always else or_
    values = [EVERYTHING if always else 0] * len(space.states)
    values[0] = 0
    for component in reversed(space.components):
        changed = True
        while changed:
            changed = False
            for number in component:
                for move, target in space.edges(number):
                    value = combine(values[target], values[number] | marks(move))
                    if value != values[target]:
                        values[target] = value
                        changed = len(component) > 1 or target == number
    return values


def after(space: StateSpace, marks: Marks, *, always: bool) -> Sequence[int]:
    """For each state, the marks on all successful runs from it, or on some run of any kind."""
    combine = and_ if always else or_
    values = [EVERYTHING if always else 0] * len(space.states)
    for number in space.successes:
        values[number] = 0
    for component in space.components:
        changed = True
        while changed:
            changed = False
            for number in reversed(component):
                for move, target in space.edges(number):
                    value = combine(values[number], values[target] | marks(move))
                    if value != values[number]:
                        values[number] = value
                        changed = len(component) > 1 or target == number
    return values


def unavoidable(space: StateSpace, marks: Marks) -> tuple[int, bool]:
    """The marks on every successful run, and whether that is known to be all of them.

    It holds of nothing if no run succeeds.
    """
    if not (space.complete and space.successes):
        return 0, space.complete
    reached = before(space, marks, always=True)
    found = reduce(and_, (reached[number] for number in space.successes))
    exact = True
    for position in members(found & doubtful(space, marks)):
        without = avoiding(space, marks, 1 << position)
        if without.successes or not without.complete:
            found ^= 1 << position
            exact = exact and bool(without.successes)
    return found, exact


def doubtful(space: StateSpace, marks: Marks) -> int:
    """The marks that a search may have added to runs in which a cancelling forestalls them."""
    if not space.reduced or not space.reducer or space.reducer.preserve is Preserve.RUNS:
        return 0
    cancellable = space.reducer.recoveries
    return reduce(or_, (marks(m) for m in space.fired if cancellable.issuperset(m.takes)), 0)


def on_the_way(space: StateSpace, marks: Marks) -> int:
    """The marks on some successful run."""
    succeeds = after(space, lambda _: 0, always=True)
    edges = (edge for number in range(len(space.states)) for edge in space.edges(number))
    return reduce(or_, (marks(move) for move, target in edges if not succeeds[target]), 0)


def avoiding(space: StateSpace, marks: Marks, mask: int) -> StateSpace:
    """The same search, over the runs that have none of these marks."""
    return space.again(lambda _, move: not marks(move) & mask)


def causes(space: StateSpace, marks: Marks) -> Mapping[int, int]:
    """For each mark, the marks that a move with it can have had to wait for.

    Each token carries the marks that led to it. One that has ended leaves them on its place, for
    the move that closes or cancels its scope. No two tokens may meet.
    """
    carried: list[dict[int, int]] = [{} for _ in space.states]
    found: dict[int, int] = {}
    for component in reversed(space.components):
        pending = dict.fromkeys(component)
        inside = set(component)
        while pending:
            number = next(iter(pending))
            del pending[number]
            for move, target in space.edges(number):
                waited, tokens = _carry(carried[number], move, marks(move))
                found[marks(move)] = found.get(marks(move), 0) | waited
                for place, mask in tokens.items():
                    if mask & ~(old := carried[target].get(place, 0)):
                        carried[target][place] = old | mask
                        pending.update({target: None} if target in inside else {})
    return found


def _carry(tokens: Mapping[int, int], move: Move, mark: int) -> tuple[int, dict[int, int]]:
    """The marks that a move waits for, and those that each place has after it."""
    waited = cancelled = 0
    kept = {}
    for place, mask in tokens.items():
        if place in move.takes or place in move.forbids:
            waited |= mask
        elif place in move.clears:
            cancelled |= mask
        else:
            kept[place] = mask
    return waited, kept | dict.fromkeys(move.puts or move.takes[:1], waited | cancelled | mark)
