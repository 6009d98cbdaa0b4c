"""Whether a run may, and whether it must, come to some steps or procedures, through its calls."""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.doubts import Doubts
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.order.pairs import Moves
from ppl_rdf.behaviour.order.selection import Selection
from ppl_rdf.behaviour.pools import narrowed_game
from ppl_rdf.behaviour.relations.decompositions import Decompositions, has_atoms
from ppl_rdf.behaviour.relations.through_calls import LabelSummaries, StepLabels
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.behaviour.statespace import PersistentSets, StateSpace
from ppl_rdf.behaviour.statespace.dataflow import Marks
from ppl_rdf.behaviour.verdicts import UNMET
from ppl_rdf.behaviour.witnesses import Run
from ppl_rdf.flow.control_flow import ARRIVING, flow_graph
from ppl_rdf.flow.paths import leading_to
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import Condition, condition_variables
from ppl_rdf.model.steps import ProcedureRef

Goal = tuple[ProcedureRef, str]
"""A step of a procedure, by id, or with "" the procedure itself."""


class Prospect(NamedTuple):
    """Whether runs come to some goals. Unless it is `complete`, only a `may` that holds is sure."""

    may: bool  # in some run
    must: bool  # in every successful run, if there is one
    complete: bool  # whether no search was cut short
    succeeds: bool
    notes: Sequence[str] = ()  # where the token rules only approximate the source
    avoiding: Run | None = None  # a successful run that does without


def prospect(
    calls: CallSummaries,
    alternatives: Iterable[ProcedureRef],
    goals: Collection[Goal],
    leading: Container[ProcedureRef],
    assume: Iterable[Condition],
    given: Selection | None,
) -> Prospect:
    """The prospect of a run of any one of some procedures. Only the `leading` are looked into."""
    # A labelled choice in a loop need not go the same way in each round. A variable's test does.
    recurs = given and _recurs(calls.catalog.procedures[given.procedure].chart, given.steps)
    assumed = frozenset(each for each in assume if not recurs or any(condition_variables(each)))
    labels = StepLabels(
        everything=1,
        of_step=lambda ref, step: int((ref, step.id) in goals),
        of_procedure=lambda ref: 1 if (ref, "") in goals else None if ref in leading else 0,
    )
    summaries = LabelSummaries(calls, labels)
    root = calls.choice(Context(ref, assumed) for ref in alternatives)
    summary, succeeds = summaries[root], summaries.succeeds(root)
    found = Prospect(
        bool(summary.shown), bool(summary.must), summary.complete, succeeds, summary.notes
    )
    inside = [each for each in root.options if labels.of_procedure(each.ref) is None]
    if given and inside:
        found = _Search(calls, summaries, inside[0], given).narrow(found)
    elif found.may and not found.must:
        examples = (_Search(calls, summaries, each).avoiding() for each in inside)
        found = found._replace(avoiding=next(filter(None, examples), None))
    if found.may and not found.must and has_atoms(calls, root.options):
        return _with_atoms(calls, root.options, goals, found)
    return found


def _with_atoms(
    calls: CallSummaries, starts: Sequence[Context], goals: Collection[Goal], found: Prospect
) -> Prospect:
    """A prospect without what rests on preconditions that contradict each other."""
    tasks = [
        TaskRef(ref, task.id)
        for ref, step in goals
        for task in calls.catalog.procedures[ref].chart.tasks
        if step in ("", task.id)
    ]
    decompositions = Decompositions(calls)
    doubted = found._replace(complete=False, notes=(*found.notes, UNMET))
    if decompositions.doubts_reaching(starts, tasks):
        return doubted._replace(may=False)
    if tasks and decompositions.doubts_avoiding(starts, tasks):
        if decompositions.needs(starts, tasks):
            return found._replace(must=True, avoiding=None)
        return doubted._replace(avoiding=None)
    return found


def _recurs(chart: Chart, steps: Iterable[str]) -> bool:
    graph = flow_graph(chart)
    return any(
        not leading_to(graph, step)
        .keys()
        .isdisjoint((ARRIVING, arc.target) for arc in chart.outgoing[step])
        for step in steps
    )


class _Search:
    """The runs of one procedure, or just those that have a `given` selection."""

    def __init__(
        self,
        calls: CallSummaries,
        summaries: LabelSummaries,
        context: Context,
        given: Selection | None = None,
    ) -> None:
        game = narrowed_game(calls, context) or calls.game(context)
        doubts = Doubts(game)
        self._exact, game = not doubts.marks, doubts.sure
        self._catalog = calls.catalog
        self._space = StateSpace(game, PersistentSets(game), calls.budget)
        self._successes = set(self._space.successes)
        self._opened = cache(partial(summaries.opened, context))
        self._ensured = cache(partial(summaries.ensured, context))
        self._given = given

    def avoiding(self) -> Run | None:
        moves = self._find(self._ensured, lambda n, seen: n in self._successes and not seen)
        return None if moves is None else Run(self._catalog, moves)

    def narrow(self, found: Prospect) -> Prospect:
        """The prospect of these runs, given that of all."""
        avoiding = self.avoiding()
        return found._replace(
            may=self._find(self._opened, lambda _, seen: seen) is not None,
            must=avoiding is None,
            complete=found.complete and self._space.complete and self._exact,
            succeeds=self._find(lambda _: 0, lambda state, _: state in self._successes) is not None,
            avoiding=avoiding,
        )

    def _find(self, marks: Marks, goal: Callable[[int, bool], bool]) -> Moves:
        """A run to a state that meets the goal, which is also told whether a mark was passed."""
        given = self._given

        def advance(seen: tuple[bool, bool], move: Move) -> tuple[bool, bool]:
            return seen[0] or bool(given and given.has(move)), seen[1] or bool(marks(move))

        start = (given is None, False)
        return self._space.watch(start, advance, lambda n, seen: seen[0] and goal(n, seen[1]))
