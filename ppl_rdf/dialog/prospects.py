"""Whether a job may, and whether it must, get to some steps or procedures, through its calls."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import NamedTuple

from ppl_rdf.behaviour.calls import Call, Calls, Context
from ppl_rdf.behaviour.moves import Move
from ppl_rdf.behaviour.reduction import Reducer
from ppl_rdf.behaviour.space import Space
from ppl_rdf.dialog.answers import Spot
from ppl_rdf.dialog.atlas import Atlas
from ppl_rdf.dialog.paths import leading_to
from ppl_rdf.dialog.supposing import Supposition
from ppl_rdf.model.ways import ARRIVING, ways

Marked = Callable[[Move], bool]


class Prospect(NamedTuple):
    may: bool = False  # in some run
    must: bool = True  # in every successful run, if there is one
    complete: bool = True  # whether no search was cut short
    succeeds: bool = True
    avoiding: tuple[Move, ...] | None = None  # a successful run of the job that does without
    notes: Sequence[str] = ()  # where the token rules only approximate the source


def prospect(
    atlas: Atlas, job: Sequence[Spot], goals: Collection[Spot], supposed: Supposition | None = None
) -> Prospect:
    """A supposition about a branch or an event of the job itself keeps the runs that meet it."""
    site = supposed.spots[0] if supposed and not supposed.of_data else None
    site = site if site and site.id and [site.whole] == list(job) else None
    # A test in a loop need not go the same way in each round.
    assumed = frozenset(supposed.assumed if supposed and not (site and _recurs(site)) else ())
    search = _Search(atlas, goals)
    roots = (Context(whole.ref, assumed) for whole in job)
    root = Call(tuple(filter(search.calls.applies, roots)), needless=False)
    search.solve(root)
    if supposed and site and root.options:
        found = search.body(root.options[0], _meeting(supposed, site))
    else:
        examples = (search.body(option).avoiding for option in root.options)
        found = search.found[root]._replace(
            succeeds=search.calls.endings(root).succeeds,
            avoiding=next(filter(None, examples), None),
        )
    return found._replace(notes=list(dict.fromkeys(search.notes)))


def _recurs(spot: Spot) -> bool:
    chart = spot.procedure.chart
    back = leading_to(ways(chart), spot.id)
    return any((ARRIVING, arc.target) in back for arc in chart.exits(spot.step))


def _meeting(supposed: Supposition, site: Spot) -> Marked:
    if not supposed.assumed:
        return lambda move: move.occurs and move.step.id == site.id
    allowed = {frozenset(way) for way in supposed.ways(site)}
    return lambda move: frozenset(arc for arc in move.arcs if arc.source == site.id) in allowed


class _Search:
    """What may happen is a least fixpoint over the calls, and what must happen a greatest."""

    def __init__(self, atlas: Atlas, goals: Collection[Spot]) -> None:
        self.calls = Calls(atlas.catalog)
        self.found: dict[Context | Call, Prospect] = {}
        self.notes: list[str] = []
        self._goals = {(goal.ref, goal.id) for goal in goals}
        self._leading = {whole.ref for whole in atlas.above(goal.whole for goal in goals)}
        self._space = cache(self._search)

    def _search(self, context: Context) -> Space:
        game = self.calls.game(context)
        self.notes += game.approximations
        return Space(game, Reducer(game, lenient=False))

    def solve(self, root: Call) -> None:
        for group in self.calls.groups([root]):
            self.found.update(dict.fromkeys(group, Prospect()))
            self.calls.settle(group, self._improve)

    def _improve(self, node: Context | Call) -> bool:
        old = self.found[node]
        new = self._choice(node) if isinstance(node, Call) else self.body(node)
        self.found[node] = Prospect(new.may, new.must and old.must, new.complete and old.complete)
        return self.found[node] != old

    def _choice(self, call: Call) -> Prospect:
        options = [self.found[each] for each in call.options]
        succeeding = (self.found[o].must for o in call.options if self.calls.endings(o).succeeds)
        must = all(succeeding) and not call.needless
        return Prospect(any(o.may for o in options), must, all(o.complete for o in options))

    def body(self, context: Context, given: Marked | None = None) -> Prospect:
        """With `given`, only the runs that make such a move count."""
        if (context.ref, "") in self._goals:
            return Prospect(may=True)
        if context.ref not in self._leading:
            return Prospect(must=False)
        inner = {task: self.found[call] for task, call in self.calls.of(context).items()}
        space = self._space(context)
        successes = set(space.successes)

        def own(move: Move) -> bool:
            return move.occurs and (context.ref, move.step.id) in self._goals

        def may(move: Move) -> bool:
            return own(move) or (move.occurs and inner.get(move.step.id, Prospect()).may)

        def must(move: Move) -> bool:
            called = inner.get(move.step.id)
            return own(move) or bool(called and called.must and move.completes)

        def run(marked: Marked, goal: Callable[[int, bool], bool]) -> tuple[Move, ...] | None:
            def advance(seen: tuple[bool, bool], move: Move) -> tuple[bool, bool]:
                return seen[0] or bool(given and given(move)), seen[1] or marked(move)

            start = (given is None, False)
            return space.watch(start, advance, lambda n, s: s[0] and goal(n, s[1]))

        avoiding = run(must, lambda state, seen: state in successes and not seen)
        return Prospect(
            run(may, lambda _, seen: seen) is not None,
            avoiding is None,
            space.complete and all(each.complete for each in inner.values()),
            run(own, lambda state, _: state in successes) is not None,
            avoiding,
        )
