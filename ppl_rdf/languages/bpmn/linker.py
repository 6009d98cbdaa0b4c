"""Following each call activity to the process that it calls."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.vocabulary import look_up, referred_id
from ppl_rdf.languages.registry import BPMN
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import Diagnostic, warning
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, Step, Task

_Index = Mapping[str, Sequence[ProcedureRef]]
_MOST_LISTED = 3


def linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """A function that links each call activity of a source to the process that it calls.

    Links a call to the process with its `calledElement` as id: in its own file, else in any.
    """
    everywhere = _index([outline for outline in outlines if outline.language == BPMN.name])

    def link(source: Source) -> Source:
        nearby = _index([source])
        diagnostics = list(source.diagnostics)

        def linked(procedure: Procedure) -> Procedure:
            if not any(map(_is_call, procedure.chart.tasks)):
                return procedure
            steps = tuple(
                _follow(step, nearby, everywhere, diagnostics)
                if isinstance(step, Task) and _is_call(step)
                else step
                for step in procedure.chart.steps
            )
            return replace(procedure, chart=Chart(steps, procedure.chart.arcs))

        procedures = tuple(map(linked, source.procedures))
        return replace(source, procedures=procedures, diagnostics=tuple(diagnostics))

    return link


def exports(source: Source) -> Iterable[str]:
    """A key for each name by which a call activity can name a process of this file."""
    return (f"process {name}" for name in _index([source]))


def imports(_: Sequence[Source]) -> Callable[[Source], set[str]]:
    """What gives the keys of the processes that a file calls and does not hold."""
    return _wanted


def _wanted(source: Source) -> set[str]:
    nearby = _index([source])
    return {
        f"process {name}"
        for procedure in source.procedures
        for task in filter(_is_call, procedure.chart.tasks)
        if not look_up(nearby, task.called_element)
        for name in (task.called_element, referred_id(task.called_element))
    }


def _index(sources: Sequence[Source]) -> _Index:
    index = defaultdict(list)
    for source in sources:
        for procedure in source.procedures:
            if procedure.kind == "process":
                index[procedure.source_id].append(procedure.ref)
    return dict(index)


def _is_call(task: Task) -> bool:
    """Whether this is a call that has yet to be followed."""
    is_open = bool(task.called_element) and task.callee is None
    return is_open and all(note.key != "globalTask" for note in task.annotations)


def _follow(task: Task, nearby: _Index, everywhere: _Index, diagnostics: list[Diagnostic]) -> Step:
    called = task.called_element
    found = look_up(nearby, called) or look_up(everywhere, called) or ()
    if len(found) == 1:
        return replace(task, callee=found[0])
    if found:
        files = ", ".join(ref.source for ref in found[:_MOST_LISTED])
        more = ", ..." if len(found) > _MOST_LISTED else ""
        cause = f"is the id of {len(found)} processes ({files}{more})"
    elif called.startswith(("${", "#{", "=")):
        cause = "is known only when the process runs"
    else:
        cause = "is in none of the files read"
    message = f"{str(task)!r} calls {called!r}, which {cause}; the call is not followed"
    diagnostics.append(warning(message, task.position))
    return task
