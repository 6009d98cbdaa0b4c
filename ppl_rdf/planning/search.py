"""Cheapest-first search for a counter-example to "the goal never holds"."""

import heapq
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import inf
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from ppl_rdf.planning.ground_task import (
    NEVER,
    GroundTask,
    Number,
    NumericOperation,
    NumericVariable,
    State,
    apply,
    evaluate,
    fixed,
    holds,
    is_simple,
)
from ppl_rdf.planning.successors import SuccessorGenerator

# Estimates take longer to prepare than a search of this many states takes without them.
_BLIND_STATES = 2000
# Invariants take about as long as a search of (atoms² * actions / this) states.
_INVARIANT_SPEED = 100

MAX_BITS = 2048
"""The most in a numerator or denominator. Numbers that grow with each step would fill memory."""

_S = TypeVar("_S", bound=Hashable)
_Cost: TypeAlias = "Number | float"
# The cost so far, the state, the action that led there and the node before.
_Node: TypeAlias = tuple[Any, ...]


class PlanSearchResult(NamedTuple):
    """The best plan met, if any. `complete` says that none better exists within the bound."""

    actions: Sequence[int] | None
    cost: "Number | None"
    complete: bool
    states: int = 0
    transitions: int = 0
    overflowed: bool = False  # some states were left out for the size of their numbers


def search(
    task: GroundTask, index: SuccessorGenerator, bound: "Number | None", budget: int
) -> PlanSearchResult:
    """The cheapest plan that costs at most `bound`, reaching at most `budget` states."""
    if task.goal is NEVER:
        return PlanSearchResult(None, None, complete=True)
    limit = inf if bound is None else bound
    if task.plain and task.rising:
        return _search_atoms(task, index, limit, budget)
    return _search_states(task, index, limit, budget)


def _search_atoms(
    task: GroundTask, index: SuccessorGenerator, limit: _Cost, budget: int
) -> PlanSearchResult:
    """Each aid is prepared only once the search without it has cost about as much."""
    moves, goal, paid = index.moves, task.goal, fixed(task.remainder) or 0
    tested, true, simple = goal.true | goal.false, goal.true, is_simple(goal)

    def successors(atoms: int) -> list[tuple[int, int, Number]]:
        return [(action, atoms & keep | add, cost) for action, keep, add, cost in moves(atoms)]

    def finish(atoms: int) -> int | None:
        return 0 if atoms & tested == true and (simple or holds(goal, State(atoms))) else None

    blind = _Search(task.start.atoms, paid, successors, finish, lambda _: 0, limit)
    if (found := blind.run(min(budget, _BLIND_STATES))).complete:
        return found
    from ppl_rdf.planning import heuristics, invariants

    guided = _Search(task.start.atoms, paid, successors, finish, heuristics.estimator(task), limit)
    patience = len(task.atoms) ** 2 * len(task.actions) // _INVARIANT_SPEED
    if patience < budget and len(task.atoms) <= invariants.MAX_ATOMS:
        found = guided.run(patience)
        if found.complete or invariants.is_refuted(task):
            return found._replace(complete=True)
    return guided.run(budget)


def _search_states(
    task: GroundTask, index: SuccessorGenerator, limit: _Cost, budget: int
) -> PlanSearchResult:
    ceilings = _ceilings(task)

    def successors(state: State) -> Iterable[tuple[int, State, Number]]:
        for move in index.moves(state.atoms):
            step = apply(task.actions[move.action], state)
            if step and not any(evaluate(ceiling, step[0]) is False for ceiling in ceilings):
                yield move.action, *step

    def finish(state: State) -> "Number | None":
        if not holds(task.goal, state):
            return None
        return 0 if task.rising else evaluate(task.remainder, state)

    estimate = (lambda _: 0) if task.rising else None
    paid = (fixed(task.remainder) or 0) if task.rising else 0
    return _Search(task.start, paid, successors, finish, estimate, limit, _overflows).run(budget)


def _overflows(state: State, cost: Number) -> bool:
    numbers = filter(None, (cost, *state.values))
    return any((abs(n.numerator) | n.denominator).bit_length() > MAX_BITS for n in numbers)


def _ceilings(task: GroundTask) -> list[NumericOperation]:
    """The goal's upper limits on numbers that never fall. Past one, a state is a dead end."""
    limits = [
        (low.place, comparison)
        for comparison in task.goal.comparisons
        for low, high, symbols in (
            (comparison.left, comparison.right, ("<", "<=")),
            (comparison.right, comparison.left, (">", ">=")),
        )
        if isinstance(low, NumericVariable)
        and fixed(high) is not None
        and comparison.symbol in symbols
    ]
    if not limits:
        return []
    falling = {
        change.place
        for action in task.actions
        for effect in action.effects
        for change in effect.changes
        if not change.additive or (amount := fixed(change.amount)) is None or amount < 0
    }
    return [comparison for place, comparison in limits if place not in falling]


class _Search(Generic[_S]):
    """A* search. `finish` is what remains to pay in a goal state, and None in any other.

    Nodes of equal promise share a queue, which saves the heap's work. The deepest goes first,
    unless its step was free: free steps could go on for ever.

    With no `estimate` a plan may get cheaper as it grows, so every state is visited, breadth
    first, and again whenever a cheaper way to it turns up.
    """

    def __init__(
        self,
        start: _S,
        paid: Number,
        successors: Callable[[_S], Iterable[tuple[int, _S, Number]]],
        finish: Callable[[_S], "Number | None"],
        estimate: Callable[[_S], _Cost] | None,
        limit: _Cost,
        overflows: Callable[[_S, Number], bool] | None = None,
    ) -> None:
        self._rules = successors, finish, estimate, limit, overflows
        self._left_out: _Cost = inf  # the least cost of a state that overflowed
        self._cheapest: dict[_S, _Cost] = {start: paid}
        self._queues: dict[_Cost, deque[_Node]] = {paid: deque([(paid, start, None, None)])}
        self._promises: list[_Cost] = [paid]
        self._progress: tuple[_Node | None, int, int] = None, 1, 0

    def run(self, budget: int) -> PlanSearchResult:
        """Goes on from where it stopped, until it has reached `budget` states in all."""
        successors, finish, estimate, limit, overflows = self._rules
        cheapest, queues, promises = self._cheapest, self._queues, self._promises
        best, states, transitions = self._progress
        while promises and states <= budget:
            if not (queue := queues[promises[0]]):
                del queues[heapq.heappop(promises)]
                continue
            so_far, state, _, _ = node = queue.pop()
            if so_far > cheapest[state]:
                continue
            rest = finish(state)
            if rest is not None and (end := so_far + rest) <= limit and (not best or end < best[0]):
                best = (end, *node[1:])
                if estimate:
                    doubtful = self._left_out < end
                    return PlanSearchResult(
                        _path(best), end, not doubtful, states, transitions, doubtful
                    )
            for action, after, price in successors(state):
                transitions += 1
                cost = so_far + price
                if cheapest.get(after, inf) <= cost:
                    continue
                if overflows and overflows(after, cost):
                    self._left_out = min(self._left_out, cost)
                    continue
                cheapest[after] = cost
                states += 1
                promise = cost + estimate(after) if estimate else 0
                if estimate and (promise > limit or promise == inf):
                    continue
                if promise not in queues:
                    queues[promise] = deque()
                    heapq.heappush(promises, promise)
                if estimate and price:
                    queues[promise].append((cost, after, action, node))
                else:
                    queues[promise].appendleft((cost, after, action, node))
        self._progress = best, states, transitions
        actions, total = (_path(best), best[0]) if best else (None, None)
        doubtful = self._left_out != inf and not (estimate and self._left_out > limit)
        return PlanSearchResult(
            actions, total, not (promises or doubtful), states, transitions, doubtful
        )


def _path(node: _Node) -> list[int]:
    actions = []
    while node[3]:
        actions.append(node[2])
        node = node[3]
    return actions[::-1]
