"""Which actions a procedure or an action may and must involve, at any depth of calls."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from ppl_rdf.behaviour.calls import Call, Calls, Context
from ppl_rdf.behaviour.flow import unavoidable
from ppl_rdf.behaviour.moves import Move
from ppl_rdf.behaviour.reduction import conceivable
from ppl_rdf.behaviour.runs import Json
from ppl_rdf.behaviour.space import Space
from ppl_rdf.behaviour.walking import Walk
from ppl_rdf.model.bitsets import members
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Step, Task


class Involvement(NamedTuple):
    """Event types. If it is not `exact`, `may` can hold too many and `must` too few."""

    may: tuple[Name, ...]  # a task of each occurs in some run
    must: tuple[Name, ...]  # and in every successful run, by every way of doing each call
    exact: bool

    def __str__(self) -> str:
        lines = [f"{word}: {', '.join(names)}" for word, names in self._sorted().items() if names]
        return "\n".join([*(lines or ["no tasks"]), *([] if self.exact else ["note: not exact"])])

    def to_json(self) -> Json:
        return {**self._sorted(), "exact": self.exact}

    def _sorted(self) -> dict[str, list[str]]:
        sometimes = set(self.may).difference(self.must)
        return {"always": sorted(map(str, self.must)), "sometimes": sorted(map(str, sometimes))}


class _Masks(NamedTuple):
    may: int
    must: int
    exact: bool


def involvements(
    calls: Calls, roots: Iterable[Context | Call]
) -> Mapping[Context | Call, Involvement]:
    """The involvement of each procedure, or each choice among procedures, that is asked for.

    What may happen is a least fixpoint, and what must happen a greatest: recursion that never
    ends is no way of avoiding anything.
    """
    wanted = list(roots)
    groups = calls.groups(wanted)
    contexts = [node for group in groups for node in group if isinstance(node, Context)]
    tasks = (t for c in contexts for t in calls.catalog.procedures[c.ref].chart.tasks)
    names = list(dict.fromkeys(task.event_type for task in tasks))
    solver = _Solver(calls, names)
    for group in groups:
        solver.solve(group)
    return {root: solver.involvement(root) for root in wanted}


class _Solver:
    def __init__(self, calls: Calls, names: Sequence[Name]) -> None:
        self.calls = calls
        self.names = names
        self.positions = {name: position for position, name in enumerate(names)}
        self.everything = (1 << len(names)) - 1
        self.masks: dict[Context | Call, _Masks] = {}

    def involvement(self, node: Context | Call) -> Involvement:
        may, must, exact = self.masks[node]
        must = must if self.calls.endings(node).succeeds else 0
        found = (tuple(self.names[position] for position in members(mask)) for mask in (may, must))
        return Involvement(next(found), next(found), exact)

    def solve(self, group: Sequence[Context | Call]) -> None:
        calls = self.calls
        spaces = {
            node: calls.walk(node) or calls.search(calls.game(node))
            for node in group
            if isinstance(node, Context)
        }
        self.masks.update(dict.fromkeys(group, _Masks(0, self.everything, True)))

        def improve(node: Context | Call) -> bool:
            old = self.masks[node]
            new = self._choice(node) if isinstance(node, Call) else self._body(node, spaces[node])
            self.masks[node] = _Masks(new.may, new.must & old.must, new.exact and old.exact)
            return self.masks[node] != old

        calls.settle(group, improve)

    def _choice(self, call: Call) -> _Masks:
        options = [self.masks[option] for option in call.options]
        succeeding = (self.masks[o].must for o in call.options if self.calls.endings(o).succeeds)
        return _Masks(
            reduce(or_, (option.may for option in options), 0),
            reduce(and_, succeeding, 0 if call.needless else self.everything),
            all(option.exact for option in options),
        )

    def _body(self, context: Context, space: Space | Walk) -> _Masks:
        inner = {task: self.masks[call] for task, call in self.calls.of(context).items()}

        def marks(begun: Step | None, finished: Step | None) -> int:
            within = inner[finished.id].must if finished and finished.id in inner else 0
            return self._own(begun) | within

        if isinstance(space, Walk):
            steps = [node.step for node in space.live if node.step]
            must = space.unavoidable(lambda node: marks(node.step, node.finished))
            succeeds, exact = space.endings.succeeds, True
        else:
            moves = space.fired if space.complete else conceivable(space.game)
            steps = [move.step for move in moves if move.occurs]
            must, exact = unavoidable(space, lambda move: marks(*_begun_and_finished(move)))
            succeeds = bool(space.successes) or not space.complete
            exact = exact and not space.game.approximations
        called = [inner[step.id] for step in steps if step.id in inner]
        return _Masks(
            reduce(or_, (*map(self._own, steps), *(each.may for each in called)), 0),
            must if succeeds else self.everything,
            exact and all(each.exact for each in called),
        )

    def _own(self, step: Step | None) -> int:
        return 1 << self.positions[step.event_type] if isinstance(step, Task) else 0


def _begun_and_finished(move: Move) -> tuple[Step | None, Step | None]:
    """The step that occurs with a move, and the task whose call has succeeded with it."""
    return move.step if move.occurs else None, move.step if move.completes else None
