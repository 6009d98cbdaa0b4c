"""What a map changes in a source itself: the IRIs of procedures, and the types of single parts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Task


class Edit(NamedTuple):
    """The changes to one procedure. A task or data object mapped by itself gets its own subtype."""

    iri: str
    event_types: Mapping[str, Name]  # by the id of a task
    object_types: Mapping[str, Name]  # by the name of a parameter


Edits = Mapping[str, Edit]
"""Of one source, by the id of a procedure."""


def edited(source: Source, edits: Edits) -> Source:
    """A source, or its outline, with these edits made."""
    procedures = (_edited(p, edits[p.id]) if p.id in edits else p for p in source.procedures)
    return replace(source, procedures=tuple(procedures)) if edits else source


def _edited(procedure: Procedure, edit: Edit) -> Procedure:
    iri, events, objects = edit
    steps = (
        replace(s, event_type=events[s.id]) if isinstance(s, Task) and s.id in events else s
        for s in procedure.chart.steps
    )
    parameters = (
        replace(p, object_type=objects[p.name]) if p.name in objects else p
        for p in procedure.parameters
    )
    chart = replace(procedure.chart, steps=tuple(steps))
    return replace(procedure, iri=iri or procedure.iri, parameters=tuple(parameters), chart=chart)
