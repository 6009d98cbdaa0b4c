"""The edits that a written file lacks, found by reading it again."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Task

# What linking or the graph fills in, and what is compared part by part.
_UNWRITTEN = frozenset(
    {"iri", "base", "triples", "callee", "other_callees", "decision", "outdated", "source_id"}
    | {"simplifications", "chart", "procedures", "messages"}
)


def lost_edits(before: Source, after: Source, result: Source) -> Iterator[str]:
    """Each way in which `after` differs from `before` and `result` does not follow it."""
    old, new, got = _parts(before), _parts(after), _parts(result)
    for key, (title, part) in new.items():
        if key in old and key in got:
            was, now, has = (_facts(each) for each in (old[key][1], part, got[key][1]))
            for name, wanted in now.items():
                if wanted not in (was.get(name), has.get(name)):
                    yield f"the edit to the {name.replace('_', ' ')} of {title}"
    yield from (f"the removal of {old[key][0]}" for key in old if key not in new and key in got)
    if missing := len(new.keys() - old.keys()) - len(got.keys() - old.keys()):
        yield from [f"{missing} of the new steps, flows and processes"] * (missing > 0)


def _parts(source: Source) -> Mapping[tuple[str, ...], tuple[str, Any]]:
    """Each part of a source by what identifies it, with words for it."""
    found: dict[tuple[str, ...], tuple[str, Any]] = {(): ("the file", source)}
    for flow in source.messages:
        found["message", flow.id] = (f"message flow {flow.label or flow.id!r}", flow)
    for procedure in source.procedures:
        found["process", procedure.id] = (f"process {procedure.name!r}", procedure)
        for step in procedure.chart.steps:
            found["step", procedure.id, step.id] = (repr(str(step)), step)
        for arc in procedure.chart.arcs:
            name = arc.id or f"{arc.source} to {arc.target}"
            found["arc", procedure.id, name] = (f"flow {arc.label or name!r}", arc)
    return found


def _facts(part: Any) -> dict[str, object]:
    names = (each.name for each in fields(part) if each.compare and each.name not in _UNWRITTEN)
    facts: dict[str, object] = {name: getattr(part, name) for name in names}
    if isinstance(part, Task) and part.decision:
        facts["decision"] = (part.decision.name, part.decision.form, part.decision.variable)
    if isinstance(part, Procedure):
        facts["parameters"] = {(each.name, each.kind, each.choices) for each in part.parameters}
    return facts
