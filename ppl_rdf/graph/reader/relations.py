"""The chart of a procedure that has only the paper's relations.

Several `followedBy` are a fork, conditional ones are a choice, and a join waits for whatever can
still arrive.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf._util.digraph import components
from ppl_rdf.graph.reader.charts import ChartReader
from ppl_rdf.graph.reader.descriptions import NodeDescription, shown
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.names import unused
from ppl_rdf.model.steps import End, Gateway, Mode, Outcome, Start, Step


class _Onward(NamedTuple):
    """Where a step leads: to all of `always`, and to one of `choice`."""

    always: list[str]
    choice: dict[str, Condition | None]


def chart_from_relations(
    reader: ChartReader, procedure: NodeDescription, steps: tuple[Step, ...]
) -> Chart:
    """The chart of a procedure that gives its order by relations, with no arcs."""
    for about in reader.step_nodes:
        if "Task" not in about.classes:
            raise about.fault("is no task, so its procedure needs arcs: add each ppl:Arc")
    builder = _Builder(reader, steps)
    onward = {reader.ids[about.node][0]: builder.onward(about) for about in reader.step_nodes}
    beginning = builder.onward(procedure)
    if not beginning.always and not beginning.choice:
        reached = {step for each in onward.values() for step in (*each.always, *each.choice)}
        beginning.always.extend(step for step in onward if step not in reached)
        if steps and not beginning.always:
            raise procedure.fault(
                "has no first task, since all follow others: add ppl:mayStartWith"
            )
    for step, each in {builder.start: beginning, **onward}.items():
        builder.split(step, each)
    chart = builder.joined()
    for about in reader.step_nodes:
        _check_precedes(reader, about, chart)
    return chart


def _check_precedes(reader: ChartReader, about: NodeDescription, chart: Chart) -> None:
    """`precedes` follows from the order and does not give it, so on its own it would be lost."""
    if later := reader.formulas.graph.triples.objects(about.node, f"{PPL}precedes"):
        onward = components(
            [reader.ids[about.node][0]], lambda step: [arc.target for arc in chart.outgoing[step]]
        )
        reached = {step for component in onward for step in component}
        for other in later:
            if reader.id_of(about, other) not in reached:
                raise about.fault(
                    f"ppl:precedes {shown(other)}, but nothing leads there: add ppl:followedBy"
                )


class _Builder:
    def __init__(self, reader: ChartReader, tasks: tuple[Step, ...]) -> None:
        self.reader = reader
        self.steps = {task.id: task for task in tasks}
        self.arcs: list[Arc] = []
        self.start = self.add(Start(id="start"))
        self.ends = {Outcome.SUCCESS: self.add(End(id="end"))}

    def add(self, step: Step) -> str:
        step = replace(step, id=unused(step.id, self.steps))
        self.steps[step.id] = step
        return step.id

    def end(self, about: NodeDescription, word: str) -> str:
        if word not in list(Outcome):
            raise about.fault(f"can end only in {', '.join(Outcome)}, not in {word!r}")
        if (outcome := Outcome(word)) not in self.ends:
            self.ends[outcome] = self.add(End(id=word, outcome=outcome))
        return self.ends[outcome]

    def onward(self, about: NodeDescription) -> _Onward:
        """Looks at the relations without crossing them off, since they count as derived."""
        formulas = self.reader.formulas

        def objects(name: str) -> list[Node]:
            return formulas.graph.triples.objects(about.node, PPL + name)

        def tasks(*names: str) -> list[str]:
            return sorted({self.reader.id_of(about, n) for name in names for n in objects(name)})

        choice: dict[str, Condition | None] = dict.fromkeys(tasks("conditionalFollowedBy"))
        for link in formulas.graph.having("before", about.node):
            link.one("before")
            after = link.optional("after")
            target = (
                self.reader.id_of(link, after) if after else self.end(link, link.text("outcome"))
            )
            if choice.get(target) is not None:
                raise link.fault("is a second link for one pair; join their conditions with `or`")
            choice[target] = formulas.attached(link, "condition")
        always = [task for task in tasks("followedBy", "mayStartWith") if task not in choice]
        ends = [self.end(about, str(getattr(word, "value", ""))) for word in objects("mayEnd")]
        for target in (*tasks("mayBeFollowedBy"), *sorted(ends)):
            if target not in always and not (always and target == self.ends[Outcome.SUCCESS]):
                choice.setdefault(target, None)
        if not always and len(choice) == 1 and ends and choice[ends[0]] is None:
            return _Onward(ends, {})
        return _Onward(always, choice)

    def split(self, step: str, onward: _Onward) -> None:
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
