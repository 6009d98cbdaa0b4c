"""One process as the lints see it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ppl_rdf.behaviour.witnesses import described
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import Answer
from ppl_rdf.model.diagnostics import Position
from ppl_rdf.model.diagrams import Plane
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import (
    Gateway,
    Scope,
    Step,
    Task,
)


class Part(NamedTuple):
    """A part of a diagram that is in no chart: a pool or a message flow."""

    id: str
    position: Position


Element = Procedure | Step | Arc
Hits = Iterator[tuple[Element | Part, str]]


class Process:
    """A process, with its sequence flows. Links and associations are arcs, but no flows."""

    def __init__(self, source: Source, procedure: Procedure) -> None:
        self.source, self.procedure, self.chart = source, procedure, procedure.chart
        self.steps = self.chart.steps
        self.flows = [arc for arc in self.chart.arcs if not arc.kind]
        self.into, self.out_of = self.chart.incoming, self.chart.outgoing
        if len(self.flows) < len(self.chart.arcs):
            self.into, self.out_of = _only_flows(self.into), _only_flows(self.out_of)

    @cached_property
    def scopes(self) -> Sequence[tuple[Procedure | Step, Sequence[Step]]]:
        """The process and its sub-processes, each with the steps directly inside it."""
        inside = self.chart.children
        subs = (s for s in self.steps if s.id in inside or (isinstance(s, Task) and s.collapsed))
        return [(self.procedure, inside[""]), *((s, inside.get(s.id, ())) for s in subs)]

    @property
    def planes(self) -> Sequence[Plane]:
        return self.source.diagram.planes if self.source.diagram else ()

    def around(self, step: Step) -> Scope | None:
        scope = self.chart.by_id.get(step.scope) if step.scope else None
        return scope if isinstance(scope, Scope) else None

    def needs_no_flow(self, step: Step) -> bool:
        """Whether a step is started by an event, by compensation or at will."""
        scope = self.around(step)
        return (
            (isinstance(step, Scope) and step.triggered)
            or (isinstance(step, Task | Scope) and step.compensates)
            or (scope is not None and scope.ad_hoc)
        )

    def is_conditional(self, flow: Arc) -> bool:
        """Whether a flow has a condition. After a gateway, a mere label is none."""
        is_label = isinstance(flow.condition, Answer) and isinstance(
            self.chart[flow.source], Gateway
        )
        return flow.condition is not None and not is_label

    def identity(self, element: Element | Part) -> str:
        if isinstance(element, Arc):
            return element.id or f"{element.source} -> {element.target}"
        return element.id

    def name(self, element: Element) -> str:
        if isinstance(element, Arc):
            source, target = self.chart[element.source], self.chart[element.target]
            return f"the flow from {self.name(source)} to {self.name(target)}"
        if isinstance(element, Procedure):
            return f"the process {element.name!r}"
        return described(self.chart, element)


def _only_flows(arcs: Mapping[str, Sequence[Arc]]) -> Mapping[str, Sequence[Arc]]:
    return {step: [arc for arc in each if not arc.kind] for step, each in arcs.items()}
