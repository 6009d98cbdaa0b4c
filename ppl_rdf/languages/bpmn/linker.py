"""Following each call activity to the process that it calls."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.vocabulary import look_up, referred_id
from ppl_rdf.languages.registry import BPMN
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import warning
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, Task

_Index = Mapping[str, Sequence[ProcedureRef]]
_MOST_LISTED = 3
_COMPUTED = ("${", "#{", "=")


def linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """A function that links each call activity of a source to the process that it calls.

    Links a call to the process with its `calledElement` as id: in its own file, else in its own
    folder, else in any. Where that leaves several that differ, it may run any of them.
    """
    everywhere = _index([outline for outline in outlines if outline.language == BPMN.name])

    contents = {outline.path: outline.fingerprint or outline.path for outline in outlines}

    def link(source: Source) -> Source:
        if not any(map(_has_open_call, source.procedures)):
            return source
        nearby = _index([source])
        diagnostics = list(source.diagnostics)

        def followed(procedure: Procedure, task: Task) -> Task:
            called = task.called_element
            found = _nearest(look_up(nearby, called) or look_up(everywhere, called) or (), source)
            if len({(contents.get(ref.source), ref.id) for ref in found}) != 1:
                said = warning(_unsettled(task, found), task.position)
                if not found and not called.startswith(_COMPUTED):
                    subject = procedure.id, task.id, called
                    said = replace(said, code="missing-callee", subject=subject)
                diagnostics.append(said)
            return replace(task, callee=found[0], other_callees=tuple(found[1:])) if found else task

        def linked(procedure: Procedure) -> Procedure:
            if not _has_open_call(procedure):
                return procedure
            steps = tuple(
                followed(procedure, step) if isinstance(step, Task) and step.misses_callee else step
                for step in procedure.chart.steps
            )
            return replace(procedure, chart=Chart(steps, procedure.chart.arcs))

        procedures = tuple(map(linked, source.procedures))
        return replace(source, procedures=procedures, diagnostics=tuple(diagnostics))

    return link


def _has_open_call(procedure: Procedure) -> bool:
    return any(task.misses_callee for task in procedure.chart.tasks if task.called_element)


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
        for task in procedure.chart.tasks
        if task.misses_callee and not look_up(nearby, task.called_element)
        for name in (task.called_element, referred_id(task.called_element))
    }


def _index(sources: Sequence[Source]) -> _Index:
    index = defaultdict(list)
    for source in sources:
        for procedure in source.procedures:
            if procedure.kind == "process":
                index[procedure.source_id].append(procedure.ref)
    return dict(index)


def _nearest(found: Sequence[ProcedureRef], caller: Source) -> list[ProcedureRef]:
    """Those in the caller's own folder, else all, in the order in which a graph gives them back."""
    folder = posixpath.dirname(caller.path)
    return sorted([ref for ref in found if posixpath.dirname(ref.source) == folder] or found)


def _unsettled(task: Task, found: Sequence[ProcedureRef]) -> str:
    """The warning for a call that has no callee, or several that differ."""
    called = task.called_element
    if found:
        files = ", ".join(ref.source for ref in found[:_MOST_LISTED])
        more = ", ..." if len(found) > _MOST_LISTED else ""
        cause = f"is the id of {len(found)} processes ({files}{more}); each is followed"
    elif called.startswith(_COMPUTED):
        cause = "is known only when the process runs; the call is not followed"
    else:
        cause = "is in none of the files read; the call is not followed"
    return f"{str(task)!r} calls {called!r}, which {cause}"
