"""Where a run stands: which procedures it concerns, and which steps can still happen."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

from ppl_rdf.behaviour import Occurs
from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.resolve.topics import Topic, prefer_tasks
from ppl_rdf.flow.control_flow import ARRIVING, LEAVING, WORKING, Node, flow_graph
from ppl_rdf.flow.paths import steps_ahead
from ppl_rdf.model.steps import ProcedureRef, Task
from ppl_rdf.runs.trace import Activation, Occurrence, Status, Trace
from ppl_rdf.runs.trace_linker import locate

_PAST = 0.85  # what a step that can no longer happen is worth, where one to come is wanted


class RunState:
    def __init__(self, atlas: Atlas, trace: Trace) -> None:
        self.atlas = atlas
        self.trace = locate(trace, atlas.catalog)
        self.graph = cache(lambda ref: flow_graph(atlas.catalog.procedures[ref].chart))

    def spot(self, occurrence: Occurrence) -> StepRef:
        return self.atlas.spot(occurrence.procedure, occurrence.step)

    @cached_property
    def within(self) -> Mapping[ProcedureRef, StepRef | None]:
        """The procedures that have run, their alternatives, and all that those could call."""
        ran = dict.fromkeys(self.spot(each).whole for each in self.trace.occurrences)
        return self.atlas.below(other for whole in ran for other in self.atlas.alternatives(whole))

    def occurrences(self, spots: Sequence[StepRef]) -> Sequence[Occurrence]:
        wanted = {(spot.ref, spot.id) for spot in spots}
        found = (o for o in self.trace.occurrences if (o.procedure, o.step) in wanted)
        return [each for each in found if each.status is not Status.SKIPPED]

    def siblings(self, parent: int) -> Sequence[Occurrence]:
        """The steps of one occurrence of a procedure, in the order that they began."""
        return [each for each in self.trace.occurrences if each.parent == parent and each.step]

    def ahead(self, whole: StepRef, points: Sequence[Node]) -> Sequence[StepRef]:
        """The steps that are still to begin from some points, nearest first, through calls."""
        steps = map(whole.sibling, steps_ahead(self.graph(whole.ref), points))
        own = list(filter(self.can_occur, steps))
        called = self.atlas.below(callee for spot in own for callee in self.atlas.callees(spot))
        procedures = self.atlas.catalog.procedures
        inner = (
            self.atlas.spot(ref, step)
            for ref in called
            for step in ("", *procedures[ref].chart.by_id)
        )
        return [*own, *inner]

    def can_occur(self, spot: StepRef) -> bool:
        """Whether a step is not one of the tasks that no run has."""
        is_task = isinstance(spot.step, Task)
        return not is_task or self.atlas.runs(spot).occurs(spot.id).value is not Occurs.NEVER

    def points(self, activation: Activation) -> Sequence[Node]:
        """Where the tokens of a procedure that is not over stand."""
        graph = self.graph(self.trace.occurrences[activation.occurrence].procedure)
        begun = {"active": WORKING, "round": WORKING, "armed": LEAVING, "heard": LEAVING}
        tokens = (*activation.tokens, *(work.token for work in activation.work))
        points = ((begun.get(stage, ARRIVING), step) for step, stage in tokens)
        return [point if point in graph else (LEAVING, point[1]) for point in points]

    @cached_property
    def future(self) -> Sequence[StepRef]:
        """All that the chart still allows, whatever its conditions will say."""
        return list(dict.fromkeys(self._future()))

    def _future(self) -> Iterator[StepRef]:
        for activation in reversed(self.trace.activations):
            whole = self.spot(self.trace.occurrences[activation.occurrence])
            yield from self.ahead(whole, self.points(activation))

    def prefer_future(self, topic: Topic) -> float:
        return prefer_tasks(topic) * (_PAST if set(self.future).isdisjoint(topic.spots) else 1)

    def prefer_past(self, topic: Topic) -> float:
        """Just enough to tell apart two names that fit alike."""
        return prefer_tasks(topic) * (1 if self.occurrences(topic.spots) else 0.94)
