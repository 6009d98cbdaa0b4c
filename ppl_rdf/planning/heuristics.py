"""Lower bounds on the cost still to pay in a plain task, from what each object must go through.

A projection is the task with all atoms forgotten but those that mention one object. Each is
solved outright, and takes from each action only the share of its cost that it needs, leaving the
rest to the next (saturated cost partitioning). So their distances add up to a lower bound.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.planning.ground_task import GroundTask, Number, fixed

_MAX_TRIALS = 30_000  # of an action on a state, in one projection
_MAX_PROJECTED_ACTIONS = 3_000_000  # in all projections


class _Projection(NamedTuple):
    """`groups` are the actions that look alike; `arrivals` the ways into each state, by group."""

    mask: int
    groups: Sequence[Sequence[int]]
    arrivals: dict[int, list[tuple[int, int]]]


def estimator(task: GroundTask) -> Callable[[int], "Number | float"]:
    """A consistent heuristic for reachable states, infinite where the goal is out of reach."""
    costs = [fixed(action.effects[0].cost) or 0 for action in task.actions]
    masks = _patterns(task)[: _MAX_PROJECTED_ACTIONS // (len(costs) + 1)]
    projections = [found for mask in masks if (found := _project(task, mask))]
    projections.sort(key=lambda each: -_promise(task, each, costs))
    tables = []
    for projection in projections:
        distances = _distances(task, projection, costs)
        if any(distances.values()):
            tables.append((projection.mask, distances))
            _charge(projection, distances, costs)

    def estimate(atoms: int) -> "Number | float":
        total: Number | float = 0
        for mask, distances in tables:
            total += distances[atoms & mask]
        return total

    return estimate


def _patterns(task: GroundTask) -> list[int]:
    """For each object in the goal the atoms that mention it, then each atom of the goal alone."""
    mentions: defaultdict[str, int] = defaultdict(int)
    for place, atom in enumerate(task.atoms):
        for name in atom.objects:
            mentions[name] |= 1 << place
    wanted = sorted(members(task.goal.true | task.goal.false), key=task.atoms.__getitem__)
    masks = [mentions[name] for place in wanted for name in task.atoms[place].objects]
    return list(dict.fromkeys([*masks, *(1 << place for place in wanted)]))


def _project(task: GroundTask, mask: int) -> _Projection | None:
    """The reachable part of a projection, unless it is too large to be worth solving."""
    alike: defaultdict[tuple[int, int, int, int], list[int]] = defaultdict(list)
    for number, (_, test, (effect,)) in enumerate(task.actions):
        add, delete = effect.add & mask, effect.delete & mask
        if add or delete:
            alike[(test.true | test.false) & mask, test.true & mask, ~delete, add].append(number)
    states = [task.start.atoms & mask]
    arrivals: dict[int, list[tuple[int, int]]] = {states[0]: []}
    for state in states:
        if len(states) * len(alike) > _MAX_TRIALS:
            return None
        for group, (tested, true, keep, add) in enumerate(alike):
            if state & tested == true and (after := state & keep | add) != state:
                if after not in arrivals:
                    arrivals[after] = []
                    states.append(after)
                arrivals[after].append((state, group))
    return _Projection(mask, list(alike.values()), arrivals)


def _distances(
    task: GroundTask, projection: _Projection, costs: Sequence[Number]
) -> dict[int, "Number | float"]:
    prices = [min(costs[number] for number in group) for group in projection.groups]
    true, false = task.goal.true & projection.mask, task.goal.false
    distances: dict[int, Number | float] = dict.fromkeys(projection.arrivals, inf)
    queue: list[tuple[Number, int]] = [
        (0, state) for state in sorted(distances) if state & (true | false) == true
    ]
    while queue:
        distance, state = heapq.heappop(queue)
        if distances[state] == inf:
            distances[state] = distance
            for before, group in projection.arrivals[state]:
                heapq.heappush(queue, (distance + prices[group], before))
    return distances


def _shares(projection: _Projection, distances: dict[int, "Number | float"]) -> list[Number]:
    """The least cost of each group under which the distances stay as they are."""
    shares: list[Number] = [0] * len(projection.groups)
    for state, arrivals in projection.arrivals.items():
        for before, group in arrivals:
            gain = distances[before] - distances[state]
            if not isinstance(gain, float) and gain > shares[group]:
                shares[group] = gain
    return shares


def _promise(task: GroundTask, projection: _Projection, costs: Sequence[Number]) -> float:
    """How much a projection tells, on average, for the cost that it would take from others."""
    distances = _distances(task, projection, costs)
    finite = [distance for distance in distances.values() if distance != inf]
    shares = zip(projection.groups, _shares(projection, distances), strict=True)
    taken = sum(len(group) * share for group, share in shares)
    return float(sum(finite) / (len(finite) * taken)) if taken else inf


def _charge(
    projection: _Projection, distances: dict[int, "Number | float"], costs: list[Number]
) -> None:
    for group, share in zip(projection.groups, _shares(projection, distances), strict=True):
        for number in group:
            costs[number] -= share
