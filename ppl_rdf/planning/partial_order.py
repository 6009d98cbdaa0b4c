"""Loosening a plan's order as far as every sequence that it then allows is as good a plan."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from ppl_rdf._util.bitsets import members
from ppl_rdf.planning.ground_task import (
    Expression,
    GroundAction,
    GroundCondition,
    GroundTask,
    Number,
    NumericOperation,
    NumericVariable,
    State,
    apply,
    evaluate,
    holds,
    is_simple,
)

# Beyond STRIPS an order is checked by running it, and each step run is counted against this.
_MAX_STEPS_RUN = 300_000


class _Order:
    """A strict partial order on the places of a plan, with the set before and after each."""

    def __init__(self, size: int) -> None:
        self.before = [0] * size
        self.after = [0] * size

    def toggle(self, first: int, second: int) -> None:
        self.before[second] ^= 1 << first
        self.after[first] ^= 1 << second

    def adjacent(self, first: int, second: int) -> bool:
        between = self.after[first] & self.before[second]
        return bool(self.after[first] >> second & 1) and not between


def needed_orderings(task: GroundTask, steps: Sequence[GroundAction]) -> list[tuple[int, int]]:
    """The pairs of places that must stay in order. None can go without allowing a worse plan.

    Steps that cannot affect one another are unordered from the start. Each other pair is then
    tried, the nearest first; one that is needed stays needed as the order loosens.
    """
    order = _interference(task, steps)
    survives = _by_causes if task.plain and is_simple(task.goal) else _by_running
    valid = survives(task, steps, order)
    pairs = []
    for distance in range(1, len(steps)):
        for first, second in enumerate(range(distance, len(steps))):
            if order.adjacent(first, second):
                order.toggle(first, second)
                if not valid(first, second):
                    order.toggle(first, second)
                    pairs.append((first, second))
    return pairs


def _interference(task: GroundTask, steps: Sequence[GroundAction]) -> _Order:
    """Orders two steps if one changes what the other reads, or both change one thing unalike."""
    first_slot = len(task.atoms)
    uses = []
    for _, precondition, effects in steps:
        read, raised, lowered = _tested(precondition, first_slot), 0, 0
        for effect in effects:
            read |= _tested(effect.test, first_slot) | _slots(effect.cost, first_slot)
            raised, lowered = raised | effect.add, lowered | effect.delete
            for place, amount, additive in effect.changes:
                read |= _slots(amount, first_slot)
                raised |= 1 << first_slot + place
                lowered |= (not additive) << first_slot + place
        uses.append((read, raised, lowered))
    order = _Order(len(steps))
    for second, (read, raised, lowered) in enumerate(uses):
        for first in reversed(range(second)):
            other_read, other_raised, other_lowered = uses[first]
            if not order.before[second] >> first & 1 and (
                raised & (other_read | other_lowered)
                or lowered & (other_read | other_raised)
                or read & (other_raised | other_lowered)
            ):
                order.before[second] |= 1 << first | order.before[first]
        for first in members(order.before[second]):
            order.after[first] |= 1 << second
    return order


def _tested(test: GroundCondition, first_slot: int) -> int:
    read = test.true | test.false
    for comparison in test.comparisons:
        read |= _slots(comparison, first_slot)
    for option in chain.from_iterable(test.choices):
        read |= _tested(option, first_slot)
    return read


def _slots(expression: Expression, first_slot: int) -> int:
    if isinstance(expression, NumericOperation):
        return _slots(expression.left, first_slot) | _slots(expression.right, first_slot)
    return 1 << first_slot + expression.place if isinstance(expression, NumericVariable) else 0


def _by_causes(
    task: GroundTask, steps: Sequence[GroundAction], order: _Order
) -> Callable[[int, int], bool]:
    """The modal truth criterion, which is exact for ground STRIPS.

    A literal must hold at a step if it holds at first or some earlier step makes it true, and
    each step that could make it false beforehand must be followed by one that restores it.
    """
    makers: defaultdict[tuple[int, bool], int] = defaultdict(int)
    for place, (_, _, (effect,)) in enumerate(steps):
        for atom in members(effect.add | effect.delete):
            makers[atom, bool(effect.add >> atom & 1)] |= 1 << place
    everything = (1 << len(steps)) - 1

    def assured(test: GroundCondition, before: int, maybe_before: int) -> bool:
        for atom in members(test.true | test.false):
            value = bool(test.true >> atom & 1)
            restorers = makers[atom, value] & before
            if not restorers and bool(task.start.atoms >> atom & 1) != value:
                return False
            spoilers = makers[atom, not value] & maybe_before
            while spoilers and restorers:
                latest = restorers.bit_length() - 1
                spoilers &= ~order.before[latest]
                restorers &= ~(1 << latest | order.before[latest])
            if spoilers:
                return False
        return True

    def valid(first: int, second: int) -> bool:
        affected = chain((first, second), members(order.after[second]))
        return all(
            assured(
                steps[n].precondition, order.before[n], everything & ~order.after[n] & ~(1 << n)
            )
            for n in affected
        ) and assured(task.goal, everything, everything)

    return valid


def _by_running(
    task: GroundTask, steps: Sequence[GroundAction], order: _Order
) -> Callable[[int, int], bool]:
    """Runs every sequence that an order allows. Past its budget, it leaves the order as it is."""
    allowance = _MAX_STEPS_RUN

    def costs() -> Iterator["Number | None"]:
        """The cost of each way through, or None for one that fails."""
        nonlocal allowance
        pending: list[tuple[int, State, Number]] = [(0, task.start, 0)]
        seen = set(pending)
        everything = (1 << len(steps)) - 1
        while pending:
            done, state, paid = pending.pop()
            if done == everything:
                rest = evaluate(task.remainder, state) if holds(task.goal, state) else None
                yield None if rest is None else paid + rest
            for place in members(everything & ~done):
                if not order.before[place] & ~done:
                    allowance -= 1
                    if allowance < 0 or not (step := apply(steps[place], state)):
                        yield None
                    elif (node := (done | 1 << place, step[0], paid + step[1])) not in seen:
                        seen.add(node)
                        pending.append(node)

    cost = next(costs())
    return lambda first, second: cost is not None and all(each == cost for each in costs())
