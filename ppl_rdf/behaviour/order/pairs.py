"""Runs that show how two selections are related, found by watching a search."""

from collections.abc import Sequence

from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.order.selection import Selection
from ppl_rdf.behaviour.relations.concurrency import side_by_side
from ppl_rdf.behaviour.statespace import StateSpace

Moves = tuple[Move, ...] | None
"""A run, or None if the search has no such run."""


def with_all(space: StateSpace, wanted: Sequence[Selection], *, succeeding: bool = False) -> Moves:
    """A run that has each of some selections, in any order."""
    ends, everything = set(space.successes), (1 << len(wanted)) - 1

    def advance(seen: int, move: Move) -> int:
        return seen | sum(each.has(move) << bit for bit, each in enumerate(wanted))

    return space.watch(
        0, advance, lambda n, seen: seen == everything and (n in ends or not succeeding)
    )


def without(space: StateSpace, absent: Selection) -> StateSpace:
    """The search of the runs that do not have a selection."""
    return space.again(lambda _, move: not absent.has(move))


def in_order(space: StateSpace, early: Selection, late: Selection) -> Moves:
    """A run with one and then the other, even if a reduced search has left that order out."""

    def advance(count: int, move: Move) -> int:
        return count + (late if count else early).has(move)

    found = space.watch(0, advance, lambda _, count: count == 2)
    return found or (concurrent(space, early, late) if space.reduced else None)


def concurrent(space: StateSpace, one: Selection, other: Selection) -> Moves:
    """A run that ends with both, which could as well have come in the other order."""
    marks = {move: one.has(move) + 2 * other.has(move) for move in space.game.moves}
    return side_by_side(space, marks.__getitem__, 1, 2)


def offered_together(space: StateSpace, one: Selection, other: Selection) -> Moves:
    """A run that ends with both, where each leaves the other enabled, though maybe by another move.

    A step that throws a signal has a move for each set of listeners. The search must be full.
    """

    def both(number: int, early: Selection, late: Selection) -> Moves:
        firsts = ((move, target) for move, target in space.edges(number) if early.has(move))
        runs = ((move, then) for move, target in firsts for then in space.moves[target])
        held = set(space.states[number])
        return next((run for run in runs if late.has(run[1]) and _is_ready(*run, held)), None)

    for number in range(len(space.moves)):
        if (ending := both(number, one, other)) and both(number, other, one):
            return (*(space.path(number.__eq__) or ()), *ending)
    return None


def _is_ready(move: Move, then: Move, held: set[int]) -> bool:
    """Whether `then` has a token of its own before `move`."""
    return not held.isdisjoint(set(then.takes).difference(move.takes))


def leading(space: StateSpace, early: Selection, late: Selection) -> Moves:
    """A run with both, in which `early` comes before any `late`."""

    def advance(count: int, move: Move) -> int:
        if late.has(move):
            return 2 if count == 1 else -1
        return count or int(early.has(move))

    return space.watch(0, lambda c, move: c if c < 0 else advance(c, move), lambda _, c: c == 2)


def unanswered(space: StateSpace, early: Selection, late: Selection) -> Moves:
    """A successful run that has `early`, and no `late` after it."""
    ends = set(space.successes)

    def advance(is_open: bool, move: Move) -> bool:
        return early.has(move) or (is_open and not late.has(move))

    return space.watch(False, advance, lambda number, is_open: is_open and number in ends)
