"""Handing a ground task to Fast Downward, which runs as a program of its own.

The task goes in the format of its translator's output, with one two-valued variable for each
atom, so it also takes problems that its own translator rejects.
"""

import importlib.util
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from math import floor, lcm
from pathlib import Path

from ppl_rdf._util.bitsets import members
from ppl_rdf.model.diagnostics import InputError, MissingExtraError, PplError
from ppl_rdf.planning.ground_task import GroundCondition, GroundEffect, GroundTask, Number, fixed
from ppl_rdf.planning.search import PlanSearchResult

_SOLVED, _UNSOLVABLE = (0,), (11, 12, 13)  # its exit codes; the searches used here are complete
_MAX_COST = 2**28
_MAX_ALTERNATIVES = 10_000


def search_with_downward(task: GroundTask, bound: "Number | None") -> PlanSearchResult:
    """The cheapest plan, as Fast Downward finds it.

    As `search`, by A* with LM-cut, or with h-max where effects are conditional.
    """
    program = _program()
    if task.start.values:
        raise InputError.at("Fast Downward does not support numbers that actions change and read")
    if not task.rising:
        raise InputError.at("Fast Downward does not support costs that can fall")
    if any(effect.cost != 0 for action in task.actions for effect in action.effects[1:]):
        raise InputError.at("Fast Downward does not support costs that depend on the state")
    costs = [fixed(action.effects[0].cost) or 0 for action in task.actions]
    scale, paid = lcm(*(cost.denominator for cost in costs)), fixed(task.remainder) or 0
    if max(costs, default=0) * scale > _MAX_COST:
        raise InputError.at("Fast Downward does not support costs this large or this fine")
    if bound is not None and bound < paid:
        return PlanSearchResult(None, None, complete=True)
    limit = "infinity" if bound is None else min(floor((bound - paid) * scale) + 1, 2**31 - 1)
    conditional = any(len(action.effects) > 1 for action in task.actions)
    strategy = f"astar({'hmax' if conditional else 'lmcut'}(), bound={limit})"
    text = "\n".join(map(str, _lines(task, [int(cost * scale) for cost in costs]))) + "\n"
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "--search", strategy]
        run = subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True)
        if run.returncode not in (*_SOLVED, *_UNSOLVABLE):
            said = (run.stderr or run.stdout).strip().rpartition("\n")[2]
            raise PplError(f"Fast Downward stopped with code {run.returncode}: {said}")
        states, transitions = (_count(word, run.stdout) for word in ("Evaluated", "Generated"))
        if run.returncode in _UNSOLVABLE:
            return PlanSearchResult(None, None, True, states, transitions)
        written = (Path(folder) / "sas_plan").read_text(encoding="ascii")
    actions = [int(number) for number in re.findall(r"^\((\d+)\)", written, re.MULTILINE)]
    return PlanSearchResult(
        actions, paid + sum(costs[n] for n in actions), True, states, transitions
    )


def _program() -> str:
    spec = importlib.util.find_spec("up_fast_downward")
    folders = (spec and spec.submodule_search_locations) or ()
    programs = (p for f in folders for p in Path(f).glob("downward/builds/release/bin/downward*"))
    if program := next(programs, None):
        return str(program)
    raise MissingExtraError("planning with Fast Downward", "downward")


def _count(word: str, log: str) -> int:
    found = re.search(rf"{word} (\d+) state", log)
    return int(found[1]) if found else 0


def _lines(task: GroundTask, costs: Sequence[int]) -> Iterator[object]:
    """The task's file. One more atom, which a free last step makes true, stands for the goal."""
    done = len(task.atoms)
    yield from ("begin_version", 3, "end_version", "begin_metric", 1, "end_metric", done + 1)
    for atom in range(done + 1):
        yield from ("begin_variable", f"var{atom}", -1, 2, "false", "true", "end_variable")
    yield from (0, "begin_state", *(task.start.atoms >> atom & 1 for atom in range(done + 1)))
    yield from ("end_state", "begin_goal", 1, f"{done} 1", "end_goal")
    operators = [
        _operator(str(number), way, action.effects, costs[number])
        for number, action in enumerate(task.actions)
        if any(effect.add or effect.delete for effect in action.effects)
        for way in _ways(action.precondition)
    ]
    operators += [
        _operator("goal", way, [GroundEffect(add=1 << done)], 0) for way in _ways(task.goal)
    ]
    yield len(operators)
    for operator in operators:
        yield from operator
    yield 0


def _operator(
    name: str, test: GroundCondition, effects: Sequence[GroundEffect], cost: int
) -> list[object]:
    """Effects take place in the order written, so deleting comes first."""
    needed, changed, lines = _literals(test), set(), []
    for value in (0, 1):
        for effect in effects:
            atoms = effect.add if value else effect.delete & ~effects[0].add
            for way, atom in product(_ways(effect.test), members(atoms)):
                conditions = [f"{each} {truth}" for each, truth in _literals(way).items()]
                parts = (len(conditions), *conditions, atom, needed.get(atom, -1), value)
                lines.append(" ".join(map(str, parts)))
                changed.add(atom)
    kept = [f"{atom} {value}" for atom, value in needed.items() if atom not in changed]
    return ["begin_operator", name, len(kept), *kept, len(lines), *lines, cost, "end_operator"]


def _literals(test: GroundCondition) -> dict[int, int]:
    return {atom: test.true >> atom & 1 for atom in members(test.true | test.false)}


def _ways(test: GroundCondition) -> list[GroundCondition]:
    """A test as alternatives that have no choices in them."""
    ways = [GroundCondition(test.true, test.false)]
    for choice in test.choices:
        options = [way for option in choice for way in _ways(option)]
        if len(ways) * len(options) > _MAX_ALTERNATIVES:
            raise InputError.at("a condition has too many alternatives for Fast Downward")
        joined = (
            GroundCondition(a.true | b.true, a.false | b.false) for a, b in product(ways, options)
        )
        ways = list(dict.fromkeys(way for way in joined if not way.true & way.false))
    return ways
