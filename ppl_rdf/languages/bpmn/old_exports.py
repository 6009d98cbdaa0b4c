"""The values that exports of BPMN held before values were private."""

from typing import TypeVar

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.reader.privacy import visible_text
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import warning
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Step

_Part = TypeVar("_Part", bound=Source | Procedure | Step)

_LEFT_OUT = "the scripts and HTML of {} are left out, as from a BPMN file; `extensions` keeps them"


def without_values(source: Source) -> Source:
    """An outdated source without its scripts and markup, and with a warning if it had any."""
    procedures = tuple(
        replace(_public(each), chart=Chart(tuple(map(_public, each.chart.steps)), each.chart.arcs))
        for each in source.procedures
    )
    public = replace(_public(source), procedures=procedures)
    if public == source:
        return source
    said = _LEFT_OUT.format(source.path)
    remark = replace(warning(said, file=source.file), options=("extensions",))
    return replace(public, diagnostics=(*source.diagnostics, remark))


def _public(part: _Part) -> _Part:
    notes = tuple(note for note in part.annotations if note.key != "script")
    visible = visible_text(part.comment)
    return replace(
        part, annotations=notes, comment=part.comment if visible == part.comment else visible
    )
