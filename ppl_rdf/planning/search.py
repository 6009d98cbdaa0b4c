"""Cheapest-first search for a counter-example to "the goal never holds"."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import inf
from typing import Any, NamedTuple, TypeAlias, TypeVar

from ppl_rdf.planning.successors import Index
from ppl_rdf.planning.tasks import (
    NEVER,
    Number,
    Operation,
    Slot,
    State,
    Task,
    apply,
    evaluate,
    fixed,
    holds,
    is_simple,
)

# Estimates take longer to prepare than a search of this many states takes without them.
_BLIND_STATES = 2000

_S = TypeVar("_S", bound=Hashable)
_Cost: TypeAlias = "Number | float"
# The cost so far, the state, the action that led there and the node before.
_Node: TypeAlias = tuple[Any, ...]


class Found(NamedTuple):
    """The best plan met, if any. `complete` says that none better exists within the bound."""

    actions: Sequence[int] | None
    cost: "Number | None"
    complete: bool
    states: int = 0
    transitions: int = 0


def search(task: Task, index: Index, bound: "Number | None", budget: int) -> Found:
    """The cheapest plan that costs at most `bound`, reaching at most `budget` states."""
    if task.goal is NEVER:
        return Found(None, None, complete=True)
    limit = inf if bound is None else bound
    if not (task.plain and task.rising):
        return _search_states(task, index, limit, budget)
    moves, goal, paid = index.moves, task.goal, fixed(task.remainder) or 0
    tested, true, simple = goal.true | goal.false, goal.true, is_simple(goal)

    def successors(atoms: int) -> list[tuple[int, int, Number]]:
        return [(action, atoms & keep | add, cost) for action, keep, add, cost in moves(atoms)]

    def finish(atoms: int) -> int | None:
        return 0 if atoms & tested == true and (simple or holds(goal, State(atoms))) else None

    start = (paid, task.start.atoms, None, None)
    found = _explore(start, successors, finish, lambda _: 0, limit, min(budget, _BLIND_STATES))
    if found.complete:
        return found
    from ppl_rdf.planning.estimates import estimator

    return _explore(start, successors, finish, estimator(task), limit, budget)


def _search_states(task: Task, index: Index, limit: _Cost, budget: int) -> Found:
    ceilings = _ceilings(task)

    def successors(state: State) -> Iterable[tuple[int, State, Number]]:
        for move in index.moves(state.atoms):
            step = apply(task.actions[move.action], state)
            if step and not any(evaluate(ceiling, step[0]) is False for ceiling in ceilings):
                yield move.action, *step

    paid = fixed(task.remainder) if task.rising else 0

    def finish(state: State) -> "Number | None":
        if not holds(task.goal, state):
            return None
        return 0 if task.rising else evaluate(task.remainder, state)

    estimate = (lambda _: 0) if task.rising else None
    return _explore((paid, task.start, None, None), successors, finish, estimate, limit, budget)


def _ceilings(task: Task) -> list[Operation]:
    """The goal's upper limits on numbers that never fall. Past one, a state is a dead end."""
    limits = [
        (low.place, comparison)
        for comparison in task.goal.comparisons
        for low, high, symbols in (
            (comparison.left, comparison.right, ("<", "<=")),
            (comparison.right, comparison.left, (">", ">=")),
        )
        if isinstance(low, Slot) and fixed(high) is not None and comparison.symbol in symbols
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


def _explore(
    start: _Node,
    successors: Callable[[_S], Iterable[tuple[int, _S, Number]]],
    finish: Callable[[_S], "Number | None"],
    estimate: Callable[[_S], _Cost] | None,
    limit: _Cost,
    budget: int,
) -> Found:
    """A* search. `finish` is what remains to pay in a goal state, and None in any other.

    With no `estimate` a plan may get cheaper as it grows, so every state is visited, and again
    whenever a cheaper way to it turns up. Nodes of equal promise share a stack, which saves the
    heap's work and prefers the deepest.
    """
    cheapest = {start[1]: start[0]}
    stacks: dict[_Cost, list[_Node]] = {start[0]: [start]}
    promises = [start[0]]
    best: _Node | None = None
    total: Number | None = None
    states, transitions = 1, 0
    while promises and states <= budget:
        stack = stacks[promises[0]]
        if not stack:
            del stacks[heapq.heappop(promises)]
            continue
        so_far, state, _, _ = node = stack.pop()
        if so_far > cheapest[state]:
            continue
        rest = finish(state)
        if rest is not None and so_far + rest <= limit and (total is None or so_far + rest < total):
            best, total = node, so_far + rest
            if estimate:
                return Found(_path(best), total, True, states, transitions)
        for action, after, price in successors(state):
            transitions += 1
            cost = so_far + price
            if cheapest.get(after, inf) <= cost:
                continue
            cheapest[after] = cost
            states += 1
            promise = cost + estimate(after) if estimate else 0
            if estimate and (promise > limit or promise == inf):
                continue
            if promise not in stacks:
                stacks[promise] = []
                heapq.heappush(promises, promise)
            stacks[promise].append((cost, after, action, node))
    return Found(best and _path(best), total, not promises, states, transitions)


def _path(node: _Node) -> list[int]:
    actions = []
    while node[3]:
        actions.append(node[2])
        node = node[3]
    return actions[::-1]
