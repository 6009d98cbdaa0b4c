"""Following each business rule task to the decision that it asks for."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import condition_variables
from ppl_rdf.model.decisions import (
    Decision,
    DecisionCall,
    DecisionKind,
    DecisionRef,
    DecisionTable,
    ResultForm,
)
from ppl_rdf.model.diagnostics import warning
from ppl_rdf.model.mentions import procedure_atoms
from ppl_rdf.model.simplifications import Bias, Simplification, in_order
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Step, Task

_MOST_LISTED = 3
_ANY_RESULT = Simplification("the result of its decision is taken to be any value", Bias.ADDS)


class DecisionLinker:
    """Links the tasks of a source, each to the decision with the id that it names.

    Of several it takes the one in the source's own folder. SpiffWorkflow leaves no mark on its DMN
    files, so a table that only its tasks ask for is given their dialect.
    """

    def __init__(self, outlines: Sequence[Source]) -> None:
        self._held = {outline.path: outline.decisions for outline in outlines}
        self._by_id: defaultdict[str, list[Decision]] = defaultdict(list)
        for decision in (each for outline in outlines for each in outline.decisions):
            if decision.kind in (DecisionKind.DECISION, DecisionKind.SERVICE):
                self._by_id[decision.id].append(decision)
        self._forms: defaultdict[DecisionRef, set[ResultForm]] = defaultdict(set)
        for outline in outlines:
            for call in outline.decision_calls:
                for decision in self._candidates(call, outline.path):
                    self._forms[decision.ref].add(call.form)
        self._completed: dict[tuple[DecisionCall, str], DecisionCall] = {}

    def link(self, source: Source) -> Source:
        """A source with its tasks linked, and a warning for each that cannot be."""
        diagnostics = list(source.diagnostics)

        def linked(step: Step, procedure: Procedure) -> Step:
            if not (isinstance(step, Task) and (call := step.decision)):
                return step
            call = DecisionCall(call.name, call.form, call.variable, call.mapped)
            found = self._candidates(call, source.path)
            if len(found) == 1:
                return _marked(step, self._complete(call, found[0]), procedure)
            message = f"{str(step)!r} asks for the decision {call.name!r}, {_cause(call, found)}"
            if (remark := warning(message, step.position, source.place)) not in diagnostics:
                diagnostics.append(remark)
            return replace(step, decision=call)

        procedures = tuple(
            replace(
                each, chart=Chart(tuple(linked(s, each) for s in each.chart.steps), each.chart.arcs)
            )
            if any(task.decision for task in each.chart.tasks)
            else each
            for each in source.procedures
        )
        source = replace(source, decisions=tuple(map(self._in_dialect, source.decisions)))
        return replace(source, procedures=procedures, diagnostics=tuple(diagnostics))

    def _candidates(self, call: DecisionCall, path: str) -> list[Decision]:
        found, folder = self._by_id.get(call.name, []), posixpath.dirname(path)
        return [each for each in found if posixpath.dirname(each.source) == folder] or found

    def _in_dialect(self, decision: Decision) -> Decision:
        is_python = self._forms[decision.ref] == {ResultForm.PYTHON_OUTPUTS}
        if is_python and isinstance(decision.logic, DecisionTable):
            from ppl_rdf.decisions.syntax import in_python

            return replace(decision, logic=in_python(decision.logic))
        return decision

    def _complete(self, call: DecisionCall, decision: Decision) -> DecisionCall:
        if (key := (call, decision.source)) not in self._completed:
            from ppl_rdf.decisions.calls import completed

            self._completed[key] = completed(call, decision, self._held[decision.source])
        return self._completed[key]


def _marked(task: Task, call: DecisionCall, procedure: Procedure) -> Task:
    """A linked task, marked if a result is tested whose values its alternatives do not tell."""
    written = [pair for each in call.alternatives for pair in each.writes]
    untold = {name for name, term in written if term is None}
    untold -= {name.rpartition(".")[0] for name, _ in written}  # a context is told by its parts
    if not call.alternatives or task.has_listener or not _roots(call.reads).isdisjoint(call.writes):
        untold = {*call.writes, *task.writes}
    tested = (name for atom in procedure_atoms(procedure) for name in condition_variables(atom))
    marks = [each for each in task.simplifications if each != _ANY_RESULT]
    if untold and not _roots(untold).isdisjoint(_roots(tested)):
        marks.append(_ANY_RESULT)
    return replace(task, decision=call, simplifications=in_order(marks))


def _roots(paths: Iterable[str]) -> set[str]:
    return {path.partition(".")[0] for path in paths}


def _cause(call: DecisionCall, found: Sequence[Decision]) -> str:
    if found:
        files = ", ".join(each.source for each in found[:_MOST_LISTED])
        more = ", ..." if len(found) > _MOST_LISTED else ""
        return f"which is the id of {len(found)} decisions ({files}{more}); none is followed"
    if call.name.startswith(("${", "#{", "=")):
        return "which is known only when the process runs"
    return "which is in none of the files read"
