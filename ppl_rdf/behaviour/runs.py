"""`Runs`: what may and must happen in one procedure, or in some pools together.

What can happen ranges over all runs, and what must happen over the successful ones.
"""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from functools import cached_property, partial
from itertools import product
from typing import TypeVar

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.doubts import Doubts
from ppl_rdf.behaviour.engines import Need
from ppl_rdf.behaviour.engines.search import SearchEngine
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.triggers import thrown
from ppl_rdf.behaviour.order import pairs
from ppl_rdf.behaviour.order.adjacency import (
    Adjacency,
    Horizon,
    Origin,
    SearchAdjacency,
)
from ppl_rdf.behaviour.order.neighbours import Neighbourhood, Neighbours
from ppl_rdf.behaviour.order.selection import Selection
from ppl_rdf.behaviour.pools import narrowed_game
from ppl_rdf.behaviour.relations import Occurs, Relation, Relations
from ppl_rdf.behaviour.results import Finding
from ppl_rdf.behaviour.statespace import PersistentSets, StateSpace
from ppl_rdf.behaviour.witnesses import Run
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import UnknownNameError
from ppl_rdf.model.steps import Step, Task, TriggerKind

Subject = Selection | Step | str
"""Some steps or a branch; or one step of the first procedure, or its id."""

Among = Collection[str] | None
"""The ids of the only tasks that count, such as those of one role. None is all."""

_Value = TypeVar("_Value")
_NOT_ADJACENT = "so other tasks may have to come between those that are named"


class Runs:
    """The runs of a procedure, or of pools that exchange messages. Get one from `Analysis.of`."""

    def __init__(self, calls: CallSummaries, contexts: Sequence[Context]) -> None:
        self._calls = calls
        self._contexts = contexts
        self.procedures = tuple(calls.catalog.procedures[each.ref] for each in contexts)

    @cached_property
    def game(self) -> Game:
        """The token game whose plays are these runs."""
        return self._calls.game(*self._contexts)

    @cached_property
    def relations(self) -> Relations:
        """The relations between all the tasks of the first procedure, taken alone."""
        return Relations(self._calls, self._contexts[0])

    # One step or branch, or two

    def occurs(self, subject: Subject) -> Finding[Occurs]:
        """Whether it occurs always, sometimes or never. The witness is a run that has it."""
        one = self._select(subject)
        if len(one.steps) == 1 and self._are_tasks(one):
            value = self.relations.occurs(one.steps[0])
            known = None if value is Occurs.UNKNOWN else value
            example = partial(self.relations.run_with, one.steps[0])
            return Finding(known, example, tuple(self.relations.notes))
        some = self._some(self._reduced, lambda space: pairs.with_all(space, [one]), one)
        if some.value is False:
            return _with(some, Occurs.NEVER)
        rest = pairs.without(self._reduced, one)
        skipped = self._some(rest, _succeeding).value
        if skipped is None and rest.complete and not rest.successes:
            skipped = False if self._doubts.comes_first(one.has) else None
        if skipped is False and self._reduced.successes:
            return _with(some, Occurs.ALWAYS if some.value or self._doubts.marks else None)
        hopeless = self._some(self._reduced, _succeeding).value is False
        return _with(some, Occurs.SOMETIMES if some.value and (skipped or hopeless) else None)

    def holds(self, first: Subject, relation: Relation, second: Subject) -> Finding[bool]:
        """Whether a relation holds, with an example of it or a counterexample to it."""
        one, other = self._select(first), self._select(second)
        is_single = len(one.steps) == len(other.steps) == 1
        of_some_run = relation in (Relation.MAY_PRECEDE, Relation.CONCURRENT)
        if self._are_tasks(one, other) and (is_single or of_some_run):
            return self._related(one, relation, other)
        space, both = self._reduced, (one, other)
        match Relation(relation):
            case Relation.MAY_PRECEDE:
                return self._some(space, lambda s: pairs.in_order(s, *both), *both)
            case Relation.CONCURRENT:
                found = self._some(space, lambda s: pairs.concurrent(s, *both), *both)
                if found.value and self._doubts.overlapping:
                    return Finding(None, notes=found.notes)
                if found.value is False and (self._signals(one) or self._signals(other)):
                    return self._some(self._full, lambda s: pairs.offered_together(s, *both), *both)
                return found
            case Relation.ALWAYS_PRECEDES:
                forward = self.holds(one, Relation.MAY_PRECEDE, other)
                return _unless(self.holds(other, Relation.MAY_PRECEDE, one), forward)
            case Relation.EXCLUDES:
                each = (self._some(space, partial(pairs.with_all, wanted=[s]), s) for s in both)
                return _unless(self._some(space, lambda s: pairs.with_all(s, both), *both), *each)
            case Relation.REQUIRES:
                rest = pairs.without(space, other)
                alone = self._some(rest, lambda s: pairs.with_all(s, [one], succeeding=True))
                return _unless(alone, self.succeeds_with(one))

    def succeeds_with(self, subject: Subject) -> Finding[bool]:
        """Whether some successful run has it."""
        one = self._select(subject)

        def search() -> Finding[bool]:
            return self._some(self._reduced, lambda s: pairs.with_all(s, [one], succeeding=True))

        if not self._are_tasks(one):
            return search()
        value = _any(map(self.relations.can_succeed_with, one.steps))
        return Finding(value, lambda: search().witness, tuple(self.relations.notes))

    def can_lead(self, first: Subject, second: Subject) -> Finding[bool]:
        """Whether some run has both, and the first before any occurrence of the second."""
        one, other = self._select(first), self._select(second)
        search = partial(pairs.leading, early=one, late=other)
        found = self._some(self._reduced, search, one, other)
        if found.value or self.holds(one, Relation.CONCURRENT, other).value is False:
            return found
        return self._some(self._full, search, one, other)

    def must_follow(self, first: Subject, second: Subject) -> Finding[bool]:
        """Whether some successful run has the first, and each has the second after its last."""
        one, other = self._select(first), self._select(second)
        is_ordered = self.holds(one, Relation.CONCURRENT, other).value is False
        search = partial(pairs.unanswered, early=one, late=other)
        against = self._some(self._reduced, search)
        if not (against.value or is_ordered):  # then the orders that were left out matter
            against = self._some(self._full, search)
        return _unless(against, self.succeeds_with(one))

    # Neighbours, in the first procedure taken alone

    def next(self, subject: Subject, among: Among = None) -> Finding[Neighbours]:
        """The tasks and ends that some run has directly after one step or branch."""
        return self._near(among, lambda near: near.after(self._select(subject)))

    def previous(self, step: Step | str, among: Among = None) -> Finding[Neighbours]:
        """The tasks that some run has directly before a step. A link from "" is from the start."""
        return self._near(among, lambda near: near.before(self._select(step).steps[0]))

    def first(self, scope: str = "", among: Among = None) -> Finding[Neighbours]:
        """The tasks with which some run of the procedure, or of a scope in it, begins."""
        return self._near(among, lambda near: near.first(scope))

    def last(self, scope: str = "", among: Among = None) -> Finding[Neighbours]:
        """The tasks with which some successful run of the procedure, or of a scope in it, ends."""
        return self._near(among, lambda near: near.last(scope), searching=bool(scope))

    def onward(
        self, subject: Subject, assume: Sequence[Condition] = (), among: Among = None
    ) -> Finding[Neighbours]:
        """The next tasks once a token has come to a step, or taken a branch, if some tests hold."""
        return self._near(among, lambda near: near.supposing(self._select(subject), assume))

    def instead_of(
        self, wait: Step | str, assume: Sequence[Condition] = (), among: Among = None
    ) -> Finding[Neighbours]:
        """The next tasks if the event of a wait does not come. With no other way, it is stuck."""
        (step,) = self._select(wait).steps
        waiting = Neighbours((), stuck=(step,))
        return self._near(among, lambda near: near.instead_of(step, assume) or waiting)

    def between(self, first: Subject, second: Subject) -> Finding[Sequence[str]]:
        """The ids of the steps that some run has on its way from one step to another.

        A step that only runs beside one of the two is not on the way.
        """
        one, other = self._select(first), self._select(second)
        adjacency, chart = self._adjacency, self.procedures[0].chart
        real = adjacency.between(one, other)
        near = Neighbourhood(self.procedures[0], adjacency.horizon, None)
        linked = [s for s in near.on_paths(one.steps[0], other.steps[0]) if s in real]

        def is_beside(task: str) -> bool:
            ends = (one, other)
            return any(self.holds(task, Relation.CONCURRENT, e).value is not False for e in ends)

        unlinked = real.difference(linked)
        rest = [task.id for task in chart.tasks if task.id in unlinked and not is_beside(task.id)]
        is_known = not (isinstance(adjacency, SearchAdjacency) and adjacency.space.cut)
        return Finding(
            [*linked, *rest] if is_known else None,
            lambda: self.holds(one, Relation.MAY_PRECEDE, other).witness,
            self._notes(adjacency),
        )

    def _near(
        self, among: Among, ask: Callable[[Neighbourhood], Neighbours], *, searching: bool = False
    ) -> Finding[Neighbours]:
        adjacency = self._searched if searching else self._adjacency
        notes, look = self._notes(adjacency), adjacency.horizon
        if isinstance(adjacency, SearchAdjacency) and not adjacency.space.complete:
            notes, look = (*notes, _NOT_ADJACENT), self._eventually
        found = ask(Neighbourhood(self.procedures[0], look, among))
        if _NOT_ADJACENT in notes:
            found = found._replace(unlinked=(), adjacent=False)
            if not self._alone._reduced.complete:
                notes = (*notes, "and some that can come next may be missing")
                if not found.links:
                    return Finding(None, notes=notes)
        if not found.links and self._alone._lacks_runs(adjacency):
            return Finding(None, notes=notes)
        named = (link.after or link.before for link in found.links)
        task = next(filter(None, named), None)
        return Finding(found, lambda: self.relations.run_with(task) if task else None, notes)

    def _lacks_runs(self, adjacency: Adjacency) -> bool:
        """Whether finding nothing may be due to a simplification. Those always take a search."""
        return isinstance(adjacency, SearchAdjacency) and bool(self._doubts.removing)

    def _eventually(self, origin: Origin, stops: Container[str]) -> Horizon:
        """What some run has at any time after an origin, where there are too many orders to try."""
        reduced = self._reduced_adjacency
        return reduced.horizon(origin, ())._replace(stuck=reduced.horizon(origin, stops).stuck)

    def _select(self, subject: Subject) -> Selection:
        if not isinstance(subject, Selection):
            step = subject if isinstance(subject, str) else subject.id
            subject = Selection(self.procedures[0].ref, (step,))
        charts = {procedure.ref: procedure.chart.by_id for procedure in self.procedures}
        known = charts.get(subject.procedure, {})
        for step in subject.steps:
            if step not in known:
                raise UnknownNameError("step", step, known)
        return subject

    def _are_tasks(self, *selections: Selection) -> bool:
        """Whether `relations` speaks of them, which may need no search."""
        chart = self.procedures[0].chart
        return len(self.procedures) == 1 and all(
            not each.ways and all(isinstance(chart[step], Task) for step in each.steps)
            for each in selections
        )

    def _signals(self, selection: Selection) -> bool:
        """Whether one of some steps throws a signal."""
        chart = self._calls.catalog.procedures[selection.procedure].chart
        triggers = (trigger for step in selection.steps for trigger in thrown(chart[step]))
        return any(trigger.kind is TriggerKind.SIGNAL for trigger in triggers)

    def _related(self, one: Selection, relation: Relation, other: Selection) -> Finding[bool]:
        relations = self.relations
        values = {
            (a, b): relations.holds(a, relation, b) for a, b in product(one.steps, other.steps)
        }
        first, second = max(values, key=lambda pair: bool(values[pair]))
        example = partial(relations.evidence, first, relation, second)
        return Finding(_any(values.values()), example, tuple(relations.notes))

    def _some(
        self, space: StateSpace, search: Callable[[StateSpace], pairs.Moves], *about: Selection
    ) -> Finding[bool]:
        """The finding that the source has some run, or has none.

        A run that the game lacks counts only if it differs in the steps that the search is
        `about`. With none given, any may.
        """
        doubts, moves = self._doubts, search(space)
        notes = tuple(map(str, doubts.marks))
        if moves is None:
            keys = ((each.procedure.id, step) for each in about for step in each.steps)
            is_open = not doubts.affected.isdisjoint(keys) if about else doubts.removing
            value = False if space.complete and not is_open else None
            return Finding(value, notes=(*space.limits, *notes))
        if doubts.used_by(moves):
            moves = search(space.narrowed(doubts.is_sure))
        if moves is None or doubts.used_by(moves):
            return Finding(None, notes=notes)
        run = Run(self._calls.catalog, moves)
        return Finding(True, lambda: run, notes)

    def _notes(self, adjacency: Adjacency) -> tuple[str, ...]:
        if isinstance(adjacency, SearchAdjacency):
            return (*map(str, self._alone._doubts.marks), *adjacency.space.limits)
        return ()

    @cached_property
    def _played(self) -> Game:
        """The game, less the steps of a lone pool that the others never let it reach."""
        is_lone = len(self._contexts) == 1
        return (narrowed_game(self._calls, self._contexts[0]) if is_lone else None) or self.game

    @cached_property
    def _doubts(self) -> Doubts:
        return Doubts(self._played)

    @cached_property
    def _alone(self) -> "Runs":
        return Runs(self._calls, self._contexts[:1]) if self._contexts[1:] else self

    @cached_property
    def _adjacency(self) -> Adjacency:
        context, alone = self._contexts[0], self._alone
        if narrowed_game(self._calls, context):
            return self._searched
        return self._calls.engine(context, Need.ADJACENCY, search=lambda: alone._search).adjacency

    @cached_property
    def _searched(self) -> SearchAdjacency:
        return self._alone._search.adjacency

    @cached_property
    def _search(self) -> SearchEngine:
        return self._calls.search(self._played, Need.ADJACENCY)

    @cached_property
    def _reduced_adjacency(self) -> SearchAdjacency:
        return SearchAdjacency(self._alone._reduced)

    @cached_property
    def _reduced(self) -> StateSpace:
        """A search with each run, up to the order of independent moves."""
        return StateSpace(self._played, PersistentSets(self._played), self._calls.budget)

    @cached_property
    def _full(self) -> StateSpace:
        """A search with every order, for what turns on moves being next to each other."""
        return self._search.adjacency.space


def _succeeding(space: StateSpace) -> pairs.Moves:
    return space.path(set(space.successes).__contains__)


def _with(finding: Finding[object], value: _Value | None) -> Finding[_Value]:
    return Finding(value, finding.example, finding.notes)


def _any(values: Iterable[bool | None]) -> bool | None:
    found = set(values)
    return True if True in found else None if None in found else False


def _unless(against: Finding[bool], *needed: Finding[bool]) -> Finding[bool]:
    """That there is no counterexample, and that all that is needed holds."""
    denials = (None if each.value is None else not each.value for each in needed)
    fails = _any([against.value, *denials])
    notes = dict.fromkeys(note for each in (against, *needed) for note in each.notes)
    return Finding(None if fails is None else not fails, against.example, tuple(notes))
