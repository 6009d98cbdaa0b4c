"""What the page of a procedure shows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

from ppl_rdf.behaviour import Analysis, CheckResult, Occurs, Problem, ProblemKind
from ppl_rdf.behaviour.witnesses import Mention, described
from ppl_rdf.drawing import Marks, procedure_svg
from ppl_rdf.drawing.captions import description
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, escape
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Step, Task, written
from ppl_rdf.model.terms import Parameter, Variable, term_variables
from ppl_rdf.text.outline import Line, outline
from ppl_rdf.web.site.references import References
from ppl_rdf.web.site.step_panels import Panel, Value, panels

_MOST_PICTURED = 5  # problems that get a chart of their own
_DEEPEST = 12  # deeper lines of an outline are not indented further


@dataclass
class Item:
    """A line of the outline, with the lines that it introduces."""

    line: Line
    step: Step | None
    items: list["Item"] = field(default_factory=list)


class ShownProblem(NamedTuple):
    """A problem, with its message and causes in pieces, and the number of each step of its run."""

    problem: Problem
    message: Sequence[Value]
    causes: Sequence[Sequence[Value]]
    run: Sequence[tuple[int, Mention]]  # only the tasks that get a badge have a number
    svg: str


class ShownParameter(NamedTuple):
    parameter: Parameter
    roles: Sequence[str]  # those that it fills in the cue
    steps: Sequence[Step]  # those that have it as an argument


@dataclass(frozen=True)
class ProcedurePage:
    analysis: Analysis
    references: References
    result: CheckResult
    href: Callable[[str], str]  # from an IRI to a link that works on this page

    @property
    def catalog(self) -> Catalog:
        return self.analysis.catalog

    @property
    def procedure(self) -> Procedure:
        return self.result.procedure

    @property
    def source(self) -> Source:
        return self.catalog.by_path[self.procedure.source]

    def target(self, task: Task) -> str:
        """The IRI that a task leads to: the one procedure that it calls, else its event type."""
        callees = self.catalog.callees(task)
        if len(callees) == 1:
            return self.catalog.iri(callees[0])
        return self.references.iri(self.procedure.source, Namespace.EVENT_TYPE, task.event_type)

    def chart(self) -> str:
        steps = filter(written, self.procedure.chart.steps)
        return self._svg(Marks(links={step.id: f"#about:{escape(step.id)}" for step in steps}))

    def _svg(self, marks: Marks, prefix: str = "") -> str:
        source = self.source
        return procedure_svg(self.procedure, marks, source=source, id_prefix=prefix, styled=False)

    def panels(self) -> list[Panel]:
        return list(panels(self.catalog, self.references, self.procedure))

    @cached_property
    def _lines(self) -> Sequence[Line]:
        return outline(self.procedure)

    def _told_steps(self) -> Iterator[Step]:
        steps = self.procedure.chart.by_id
        return (steps[line.step] for line in self._lines if line.step in steps)

    def outline(self) -> list[Item]:
        untold = {step.id: step for step in self._told_steps()}
        levels: list[list[Item]] = [[]]
        for line in self._lines:
            del levels[min(line.depth, _DEEPEST) + 1 :]
            levels[-1].append(item := Item(line, untold.pop(line.step, None)))
            levels.append(item.items)
        return levels[0]

    def occurrences(self) -> list[tuple[Occurs, list[Task]]]:
        """The tasks by the runs that they occur in."""
        relations = self.analysis.of(self.procedure).relations
        groups: dict[Occurs, list[Task]] = {occurs: [] for occurs in Occurs}
        for task in self.procedure.chart.tasks:
            occurs = Occurs.ALWAYS if relations.is_mandatory(task) else relations.occurs(task)
            groups[occurs].append(task)
        return [(occurs, tasks) for occurs, tasks in groups.items() if tasks]

    def problems(self) -> Iterator[ShownProblem]:
        witnessed = (
            each for each in self.result.problems if each.kind is not ProblemKind.DEAD_STEP
        )
        for number, problem in enumerate(witnessed):
            svg = self._run_chart(problem, number) if number < _MOST_PICTURED else ""
            message, *causes = self._linked(problem, problem.message, *problem.causes)
            yield ShownProblem(problem, message, causes, list(self._numbered(problem)), svg)

    def _numbered(self, problem: Problem) -> Iterator[tuple[int, Mention]]:
        turns = count(1)
        for each in problem.witness.steps:
            has_badge = each.procedure is self.procedure and isinstance(each.step, Task)
            yield next(turns) if has_badge else 0, each

    def _run_chart(self, problem: Problem, number: int) -> str:
        run, faults = (
            [each.step for each in mentions if each.procedure is self.procedure]
            for mentions in (problem.witness.steps, problem.steps)
        )
        # A task that is only waited at has no turn in the run, and so must get no badge.
        run += (step for step in faults if not isinstance(step, Task))
        links = {step.id: f"#{escape(step.id)}" for step in (*run, *faults) if written(step)}
        marks = Marks([step.id for step in run], links=links, faults=[step.id for step in faults])
        return self._svg(marks, f"run{number}:") if run or faults else ""

    def _linked(self, problem: Problem, *texts: str) -> Iterator[list[Value]]:
        """Each text in pieces, of which those that name one step link to it, and spell no id."""
        names: dict[str, Value] = {}
        pools = {each.procedure.ref: each.procedure for each in problem.steps}.values()
        for pool in pools:
            for step in filter(written, pool.chart.steps):
                link = self._link(pool, step)
                name = described(pool.chart, step)
                names[name] = link._replace(iri="") if name in names else link
        faults = {described(m.procedure.chart, m.step): m for m in problem.steps}
        at_fault = {name: self._link(m.procedure, m.step) for name, m in faults.items()}
        if len(faults) == len(problem.steps):  # else namesakes are among them
            names |= at_fault
        longest_first = sorted(names, key=len, reverse=True)
        pattern = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        for text in texts:
            pieces = pattern.split(text[:1].upper() + text[1:] if text is texts[0] else text)
            yield [names.get(piece) or Value(piece) for piece in pieces if piece]

    def _link(self, procedure: Procedure, step: Step) -> Value:
        name = described(procedure.chart, step)
        if not step.label and step.source_id and name.endswith(repr(step.id)):
            name = f"an unnamed {description(step).partition(':')[0]}"
        return Value(name, self.catalog.iri(procedure, step) if written(step) else "")

    def dead_steps(self) -> list[Mention]:
        return [
            each.steps[0] for each in self.result.problems if each.kind is ProblemKind.DEAD_STEP
        ]

    def parameters(self) -> list[ShownParameter]:
        cue = self.procedure.cue
        roles: dict[str, list[str]] = {each.name: [] for each in self.procedure.parameters}
        steps: dict[str, list[Step]] = {name: [] for name in roles}
        for argument in cue.arguments if cue else ():
            if isinstance(argument.value, Variable):
                roles.setdefault(argument.value.name, []).append(argument.role)
        for task in self.procedure.chart.tasks:
            for name in {name for each in task.arguments for name in term_variables(each.value)}:
                steps.setdefault(name, []).append(task)
        return [ShownParameter(p, roles[p.name], steps[p.name]) for p in self.procedure.parameters]

    def partners(self) -> list[Procedure]:
        """The pools that a message flow joins it to directly."""
        ends = [{flow.sender.procedure, flow.receiver.procedure} for flow in self.source.messages]
        others = (each for each in self.source.procedures if each is not self.procedure)
        return [each for each in others if {self.procedure.id, each.id} in ends] if ends else []

    def callees(self) -> list[Procedure]:
        called = self.analysis.call_graph.callees(self.procedure.ref)
        return [self.catalog.procedures[ref] for ref in called]
