"""What the page of a procedure shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ppl_rdf.behaviour import Analysis, CheckResult, Occurs, Problem, ProblemKind
from ppl_rdf.behaviour.witnesses import Mention
from ppl_rdf.drawing import Marks, procedure_svg
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, escape
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step, Task
from ppl_rdf.model.terms import Parameter, Variable, term_variables
from ppl_rdf.text.outline import Line, outline
from ppl_rdf.web.site.references import References

_MOST_PICTURED = 5  # problems that get a chart of their own
_DEEPEST = 12  # deeper lines of an outline are not indented further


@dataclass
class Item:
    """A line of the outline, with the lines that it introduces."""

    line: Line
    step: Step | None
    items: list["Item"] = field(default_factory=list)


class ShownProblem(NamedTuple):
    problem: Problem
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

    def target(self, task: Task) -> str:
        """The IRI that a task leads to: the one procedure that it calls, else its event type."""
        callees = self.catalog.callees(task)
        if len(callees) == 1:
            return self.catalog.iri(callees[0])
        return self.references.iri(self.procedure.source, Namespace.EVENT_TYPE, task.event_type)

    def chart(self) -> str:
        links = {step.id: f"#line:{escape(step.id)}" for step in self._told_steps()}
        links |= {task.id: self.href(self.target(task)) for task in self.procedure.chart.tasks}
        return procedure_svg(self.procedure, Marks(links=links), styled=False)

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
            groups[relations.occurs(task)].append(task)
        return [(occurs, tasks) for occurs, tasks in groups.items() if tasks]

    def problems(self) -> Iterator[ShownProblem]:
        witnessed = (
            each for each in self.result.problems if each.kind is not ProblemKind.DEAD_STEP
        )
        for number, problem in enumerate(witnessed):
            mentions = (*problem.witness.steps, *problem.steps)
            own = [each.step.id for each in mentions if each.procedure is self.procedure]
            svg = ""
            if own and number < _MOST_PICTURED:
                marks = Marks(highlight=own)
                svg = procedure_svg(self.procedure, marks, id_prefix=f"run{number}:", styled=False)
            yield ShownProblem(problem, svg)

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

    def callees(self) -> list[Procedure]:
        called = self.analysis.call_graph.callees(self.procedure.ref)
        return [self.catalog.procedures[ref] for ref in called]

    def partners(self) -> list[Procedure]:
        """The pools that it is joined to by messages."""
        return [self.catalog.procedures[ref] for ref in self.result.together]
