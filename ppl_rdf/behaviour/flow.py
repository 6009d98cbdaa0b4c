"""What some or all runs have before and after each state, as sets of bits.

A `Marks` function gives each move its bits: one for its task, say.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_, or_

from ppl_rdf.behaviour.moves import Move
from ppl_rdf.behaviour.space import Space
from ppl_rdf.model.bitsets import members

Marks = Callable[[Move], int]

EVERYTHING = -1
"""What all runs have, where there are no runs."""


def before(space: Space, marks: Marks, *, always: bool) -> Sequence[int]:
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


def after(space: Space, marks: Marks, *, always: bool) -> Sequence[int]:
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


def unavoidable(space: Space, marks: Marks) -> tuple[int, bool]:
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


def doubtful(space: Space, marks: Marks) -> int:
    """The marks that a search may have added to runs in which a cancelling forestalls them."""
    if not (space.reduced and space.reducer and space.reducer.generous):
        return 0
    cancellable = space.reducer.recoveries
    return reduce(or_, (marks(m) for m in space.fired if cancellable.issuperset(m.takes)), 0)


def on_the_way(space: Space, marks: Marks) -> int:
    """The marks on some successful run."""
    succeeds = after(space, lambda _: 0, always=True)
    edges = (edge for number in range(len(space.states)) for edge in space.edges(number))
    return reduce(or_, (marks(move) for move, target in edges if not succeeds[target]), 0)


def avoiding(space: Space, marks: Marks, mask: int) -> Space:
    """The same search, over the runs that have none of these marks."""
    return space.again(lambda _, move: not marks(move) & mask)
