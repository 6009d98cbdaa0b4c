"""Building a flow chart from what follows each step.

Several successors are a fork, conditional ones are a choice, and a join waits for whatever can
still arrive.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf._util.digraph import components
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.names import unused
from ppl_rdf.model.steps import End, Gateway, Mode, Outcome, Start, Step


class Onward(NamedTuple):
    """Where a step leads: to all of `always`, and to one of `choice`."""

    always: list[str]
    choice: dict[str, Condition | None]


class OrderBuilder:
    """Adds a start, ends and gateways to some steps. `split` each and the `start`, then join."""

    def __init__(
        self, steps: Iterable[Step], taken: set[str] | None = None, stem: str = ""
    ) -> None:
        """New ids are not among those `taken`, and are added to them. `stem` begins an event's."""
        self.steps = {step.id: step for step in steps}
        self._taken, self._stem = set() if taken is None else taken, stem
        self._taken.update(self.steps)
        self.arcs: list[Arc] = []
        self.start = self.add(Start(id=f"{stem}start"))
        self.ends = {Outcome.SUCCESS: self.add(End(id=f"{stem}end"))}

    def add(self, step: Step) -> str:
        step = replace(step, id=unused(step.id, self._taken))
        self._taken.add(step.id)
        self.steps[step.id] = step
        return step.id

    def end(self, outcome: Outcome) -> str:
        if outcome not in self.ends:
            self.ends[outcome] = self.add(End(id=f"{self._stem}{outcome}", outcome=outcome))
        return self.ends[outcome]

    def split(self, step: str, onward: Onward) -> None:
        end, targets = self.ends[Outcome.SUCCESS], list(onward.always)
        if onward.choice:
            targets.append(gateway := self.add(Gateway(id=f"{step}-choice")))
            options = dict(onward.choice)
            if len(options) == 1:  # where the one condition fails, this path is over
                options.setdefault(end, None)
            untested = sum(test is None for test in options.values())
            self.arcs += [
                Arc(gateway, target, test, otherwise=test is None and untested == 1)
                for target, test in options.items()
            ]
        if len(targets) > 1:
            fork = self.add(Gateway(id=f"{step}-fork", mode=Mode.PARALLEL))
            self.arcs += [Arc(fork, target) for target in targets]
            targets = [fork]
        self.arcs.append(Arc(step, targets[0] if targets else end))

    def joined(self) -> Chart:
        """The chart, with a gateway before each step that several arcs reach."""
        loose = Chart(tuple(self.steps.values()), tuple(self.arcs))
        joins = {
            step: self.add(Gateway(id=f"{step}-join", mode=mode))
            for step, mode in _join_modes(loose, self.start).items()
            if step == self.ends[Outcome.SUCCESS] or step not in self.ends.values()
        }
        arcs = [replace(arc, target=joins.get(arc.target, arc.target)) for arc in self.arcs]
        arcs += [Arc(join, step) for step, join in joins.items()]
        chart = Chart(tuple(self.steps.values()), tuple(arcs))
        return Chart(tuple(chart[step] for step in _flow_order(chart, self.start)), chart.arcs)


def _flow_order(chart: Chart, start: str) -> list[str]:
    """Each step before those that it leads to, apart from loops."""
    found = components(
        [start, *chart.by_id], lambda step: [arc.target for arc in reversed(chart.outgoing[step])]
    )
    return [step for component in reversed(list(found)) for step in component]


def _join_modes(chart: Chart, start: str) -> dict[str, Mode]:
    """The plainest gateway for each join that still waits for just what can arrive.

    Blocks are folded away from the inside: a join of all a fork's branches is parallel, and one
    of a choice's branches is exclusive. Any other is inclusive, unless the chart has no fork.
    """
    joins = [step for step in chart.by_id if len(chart.incoming[step]) > 1]
    if not any(isinstance(s, Gateway) and s.mode is Mode.PARALLEL for s in chart.steps):
        return dict.fromkeys(joins, Mode.EXCLUSIVE)
    modes = dict.fromkeys(joins, Mode.INCLUSIVE)
    # For each step, the splits that are still open before it, innermost last.
    opened: defaultdict[str, tuple[str, ...] | None] = defaultdict(lambda: None, {start: ()})
    for step in _flow_order(chart, start)[1:]:
        arriving = [opened[arc.source] for arc in chart.incoming[step]]
        splits = arriving[0] if len(set(arriving)) == 1 else None
        if step in modes and splits:
            split = chart[splits[-1]]
            whole = len(arriving) == len(chart.outgoing[split.id])
            modes[step] = chart.split(split) if whole else Mode.INCLUSIVE
            splits = splits[:-1] if whole else None
        is_split = splits is not None and len(chart.outgoing[step]) > 1
        opened[step] = (*(splits or ()), step) if is_split else splits
    return modes
