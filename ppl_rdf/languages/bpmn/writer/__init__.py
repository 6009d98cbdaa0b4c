"""Writing each source as a BPMN file with a diagram."""

from collections.abc import Mapping, Sequence
from posixpath import splitext

from ppl_rdf.drawing.sheets import Sheets
from ppl_rdf.languages.bpmn.writer.diagram import add_diagram
from ppl_rdf.languages.bpmn.writer.document import IdAllocator
from ppl_rdf.languages.bpmn.writer.elements import write_elements
from ppl_rdf.languages.bpmn.writer.original import amended
from ppl_rdf.languages.bpmn.writer.sheets import add_sheets, figures_of
from ppl_rdf.languages.bpmn.writer.translation import Translation
from ppl_rdf.languages.registry import BPMN
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, warning
from ppl_rdf.model.diagrams import Figure, FigureKind
from ppl_rdf.model.io import Output
from ppl_rdf.model.iris import source_iri
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import Source
from ppl_rdf.model.steps import ProcedureRef

_MOST_NAMED = 5


def write(catalog: Catalog) -> Output:
    """A file for each source that has a procedure. A BPMN source keeps its path and its ids."""
    translation = Translation(catalog)
    sources = [source for source in translation.sources if source.procedures or source.original]
    processes = _process_ids(sources)
    stems = {splitext(source.path)[0] for source in sources if source.language == BPMN.name}
    files, diagnostics = {}, list(translation.diagnostics)
    for source in sources:
        path = source.path
        namespace = source_iri(catalog.base_of(path), path)
        if source.language != BPMN.name:
            stems.add(stem := unused(splitext(path)[0], stems))
            path = f"{stem}.bpmn"
        if source.original:
            files[path], losses = amended(source, processes)
        else:
            files[path], losses = _file(source, namespace, processes)
        diagnostics += losses
    return Output(files, tuple(diagnostics))


def _process_ids(sources: Sequence[Source]) -> dict[ProcedureRef, str]:
    """A call names only an id, so those that we make up are unique across all the files."""
    everywhere = IdAllocator(p.id for s in sources if s.language == BPMN.name for p in s.procedures)
    found = {}
    for source in sources:
        ids = IdAllocator() if source.language == BPMN.name else everywhere
        found.update({procedure.ref: ids.new(procedure.id) for procedure in source.procedures})
    return found


def _file(
    source: Source, namespace: str, processes: Mapping[ProcedureRef, str]
) -> tuple[str, list[Diagnostic]]:
    sheets = Sheets(source)
    is_drawn = any(sheets.show([each]) for each in source.procedures if each.chart.steps)
    kinds = {shape.kind for sheet in sheets.sheets for shape in sheet.shapes.values()}
    written = write_elements(source, namespace, processes, in_pools=FigureKind.POOL in kinds)
    if is_drawn:
        lost = add_sheets(written, sheets)
    else:
        add_diagram(written.document, written.subject, written.pools, written.messages)
        lost = figures_of(sheets)
    return written.document.text(), [_left_out(source, lost)] if lost else []


def _left_out(source: Source, figures: Sequence[Figure]) -> Diagnostic:
    named = [f"{each.kind} {each.text or each.id!r}" for each in figures[:_MOST_NAMED]]
    more = f" and {len(figures) - len(named):,} more" if len(figures) > len(named) else ""
    message = f"these figures of the diagram are not written as drawn: {', '.join(named)}{more}"
    return warning(message, file=source.place)
