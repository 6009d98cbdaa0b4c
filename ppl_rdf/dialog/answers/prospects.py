"""Whether a job may, and whether it must, get to some steps or procedures, through its calls."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import NamedTuple

from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.relations.through_calls import LabelSummaries, StepLabels
from ppl_rdf.behaviour.statespace import PersistentSets, StateSpace
from ppl_rdf.behaviour.statespace.dataflow import Marks
from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.paths import leading_to
from ppl_rdf.dialog.resolve.assumptions import Supposition
from ppl_rdf.flow.control_flow import ARRIVING, flow_graph

Marked = Callable[[Move], bool]


class Prospect(NamedTuple):
    may: bool  # in some run
    must: bool  # in every successful run, if there is one
    complete: bool  # whether no search was cut short
    succeeds: bool
    avoiding: tuple[Move, ...] | None = None  # a successful run of the job that does without
    notes: Sequence[str] = ()  # where the token rules only approximate the source


def prospect(
    atlas: Atlas,
    job: Sequence[StepRef],
    goals: Collection[StepRef],
    supposed: Supposition | None = None,
) -> Prospect:
    """A supposition about a branch or an event of the job itself keeps the runs that meet it."""
    site = supposed.spots[0] if supposed and not supposed.of_data else None
    site = site if site and site.id and [site.whole] == list(job) else None
    # A test in a loop need not go the same way in each round.
    assumed = frozenset(supposed.assumed if supposed and not (site and _recurs(site)) else ())
    calls, marking = CallSummaries(atlas.catalog), _marking(atlas, goals)
    passages = LabelSummaries(calls, marking)
    root = calls.choice(Context(whole.ref, assumed) for whole in job)
    passage = passages[root]
    found = Prospect(
        bool(passage.shown),
        bool(passage.must),
        passage.complete,
        calls.endings(root).succeeds,
        notes=passage.notes,
    )
    inside = [each for each in root.options if marking.of_procedure(each.ref) is None]
    if supposed and site and inside:
        return _Runs(calls, passages, inside[0], _meeting(supposed, site)).narrow(found)
    examples = (_Runs(calls, passages, each).avoiding() for each in inside)
    avoidable = found.may and not found.must
    return found._replace(avoiding=next(filter(None, examples), None)) if avoidable else found


def _marking(atlas: Atlas, goals: Collection[StepRef]) -> StepLabels:
    """One mark for all the goals. Only procedures that lead to one need looking into."""
    steps = {(goal.ref, goal.id) for goal in goals}
    leading = {whole.ref for whole in atlas.above(goal.whole for goal in goals)}
    return StepLabels(
        everything=1,
        of_step=lambda ref, step: int((ref, step.id) in steps),
        of_procedure=lambda ref: 1 if (ref, "") in steps else None if ref in leading else 0,
    )


def _recurs(spot: StepRef) -> bool:
    chart = spot.procedure.chart
    back = leading_to(flow_graph(chart), spot.id)
    return any((ARRIVING, arc.target) in back for arc in chart.exits(spot.step))


def _meeting(supposed: Supposition, site: StepRef) -> Marked:
    if not supposed.assumed:
        return lambda move: move.occurs and move.step.id == site.id
    allowed = {frozenset(way) for way in supposed.ways(site)}
    return lambda move: frozenset(arc for arc in move.arcs if arc.source == site.id) in allowed


class _Runs:
    """The runs of one procedure of the job, or just those that make a `given` move."""

    def __init__(
        self,
        calls: CallSummaries,
        passages: LabelSummaries,
        context: Context,
        given: Marked | None = None,
    ) -> None:
        game = calls.game(context)
        self._space = StateSpace(game, PersistentSets(game))
        self._successes = set(self._space.successes)
        self._opened = cache(partial(passages.opened, context))
        self._ensured = cache(partial(passages.ensured, context))
        self._given = given

    def avoiding(self) -> tuple[Move, ...] | None:
        return self._find(self._ensured, lambda state, seen: state in self._successes and not seen)

    def narrow(self, found: Prospect) -> Prospect:
        """The prospect of these runs, given that of all."""
        avoiding = self.avoiding()
        return found._replace(
            may=self._find(self._opened, lambda _, seen: seen) is not None,
            must=avoiding is None,
            complete=found.complete and self._space.complete,
            succeeds=self._find(lambda _: 0, lambda state, _: state in self._successes) is not None,
            avoiding=avoiding,
        )

    def _find(self, marks: Marks, goal: Callable[[int, bool], bool]) -> tuple[Move, ...] | None:
        """A run to a state that meets the goal, which is also told whether a mark was passed."""
        given = self._given

        def advance(seen: tuple[bool, bool], move: Move) -> tuple[bool, bool]:
            return seen[0] or bool(given and given(move)), seen[1] or bool(marks(move))

        start = (given is None, False)
        return self._space.watch(start, advance, lambda n, seen: seen[0] and goal(n, seen[1]))
