"""Writing each source as a BPMN file with a diagram."""

from collections.abc import Mapping, Sequence
from posixpath import splitext

from ppl_rdf.drawing.layout.placement import lanes_in_order
from ppl_rdf.languages.bpmn.writer.diagram import Pool, add_diagram
from ppl_rdf.languages.bpmn.writer.document import BpmnDocument, IdAllocator, add, describe
from ppl_rdf.languages.bpmn.writer.lanes import lane_tree
from ppl_rdf.languages.bpmn.writer.processes import ProcessWriter
from ppl_rdf.languages.bpmn.writer.translation import Translation
from ppl_rdf.languages.registry import BPMN
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Output
from ppl_rdf.model.iris import source_iri
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import DeclarationKind, MessageEnd, MessageFlow, Procedure, Source
from ppl_rdf.model.steps import ProcedureRef


def write(catalog: Catalog) -> Output:
    """A file for each source that has a procedure. A BPMN source keeps its path and its ids."""
    translation = Translation(catalog)
    sources = [source for source in translation.sources if source.procedures]
    processes = _process_ids(sources)
    stems = {splitext(source.path)[0] for source in sources if source.language == BPMN.name}
    files = {}
    for source in sources:
        path = source.path
        namespace = source_iri(catalog.base_of(path), path)
        if source.language != BPMN.name:
            stems.add(stem := unused(splitext(path)[0], stems))
            path = f"{stem}.bpmn"
        files[path] = _file(source, namespace, processes)
    return Output(files, tuple(translation.diagnostics))


def _process_ids(sources: Sequence[Source]) -> dict[ProcedureRef, str]:
    """A call names only an id, so those that we make up are unique across all the files."""
    everywhere = IdAllocator(p.id for s in sources if s.language == BPMN.name for p in s.procedures)
    found = {}
    for source in sources:
        ids = IdAllocator() if source.language == BPMN.name else everywhere
        found.update({procedure.ref: ids.new(procedure.id) for procedure in source.procedures})
    return found


def _file(source: Source, namespace: str, processes: Mapping[ProcedureRef, str]) -> str:
    document = BpmnDocument(
        namespace, (processes[procedure.ref] for procedure in source.procedures)
    )
    writers = [ProcessWriter(document, procedure, processes) for procedure in source.procedures]
    messages = {message: document.ids.new(message.id) for message in source.messages}
    lanes = [lane_tree(source, p, lanes_in_order(p.chart)) for p in source.procedures]
    agents = (each for each in source.declarations if each.declares is DeclarationKind.AGENT)
    comments = {agent.name.key: agent.comment for agent in agents}
    first = source.procedures[0]
    # Modellers show only a file's first diagram, so all its processes go into one, as pools.
    if (
        len(writers) > 1
        or first.pool
        or _is_closed(first)
        or any(lanes)
        or messages
        or source.comment
    ):
        subject = document.ids.new("collaboration")
        collaboration = add(document.root, "collaboration", id=subject)
        describe(collaboration, source.comment)
        pool_ids = [_add_participant(collaboration, writer, comments) for writer in writers]
    else:
        subject, pool_ids = writers[0].id, [""]
    pools = list(map(Pool, writers, lanes, pool_ids))
    if messages:
        _add_messages(collaboration, pools, messages)
    for pool in pools:
        if not _is_closed(pool.process.procedure):
            pool.process.write(pool.lanes, comments)
    add_diagram(document, subject, pools, messages)
    return document.text()


def _is_closed(procedure: Procedure) -> bool:
    """Whether this is a pool whose process is not shown."""
    return procedure.kind == "participant" and not procedure.chart.steps


def _add_participant(
    collaboration: Element, writer: ProcessWriter, comments: Mapping[str, str]
) -> str:
    procedure, name = writer.procedure, str(writer.procedure.pool or "")
    if _is_closed(procedure):
        participant = add(collaboration, "participant", id=writer.id, name=name)
        describe(participant, procedure.comment, procedure.annotations)
        return writer.id
    pool_id = writer.document.ids.new(f"{writer.id}_pool")
    participant = add(collaboration, "participant", id=pool_id, name=name, processRef=writer.id)
    describe(participant, comments.get(procedure.pool.key, "") if procedure.pool else "")
    return pool_id


def _add_messages(
    collaboration: Element, pools: Sequence[Pool], messages: Mapping[MessageFlow, str]
) -> None:
    by_procedure = {pool.process.procedure.id: pool for pool in pools}

    def reference(end: MessageEnd) -> str:
        pool = by_procedure[end.procedure]
        return pool.process.step_ids.get(end.step, pool.id)

    for message, flow_id in messages.items():
        ends = {"sourceRef": reference(message.sender), "targetRef": reference(message.receiver)}
        add(collaboration, "messageFlow", id=flow_id, name=message.label, **ends)
