"""The elements of one source's file, all but its diagram."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.drawing.layout.placement import lanes_in_order
from ppl_rdf.languages.bpmn.writer.document import BpmnDocument, add, describe
from ppl_rdf.languages.bpmn.writer.lanes import Lane, lane_tree
from ppl_rdf.languages.bpmn.writer.processes import ProcessWriter
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.sources import DeclarationKind, MessageEnd, MessageFlow, Procedure, Source
from ppl_rdf.model.steps import ProcedureRef


class Pool(NamedTuple):
    """A process with its lanes, and the id of its participant if it has one."""

    process: ProcessWriter
    lanes: Sequence[Lane]
    id: str


class Written(NamedTuple):
    """A file's elements, and the ids that they were given."""

    document: BpmnDocument
    subject: str  # the collaboration, or the lone process
    pools: Sequence[Pool]
    messages: Mapping[MessageFlow, str]


def write_elements(
    source: Source,
    namespace: str,
    processes: Mapping[ProcedureRef, str],
    *,
    in_pools: bool = False,
) -> Written:
    """The elements of a source. With `in_pools` there is a collaboration, needed or not."""
    document = BpmnDocument(namespace, (processes[each.ref] for each in source.procedures))
    writers = [ProcessWriter(document, procedure, processes) for procedure in source.procedures]
    messages = {message: document.ids.new(message.id) for message in source.messages}
    lanes = [lane_tree(source, p, lanes_in_order(p.chart)) for p in source.procedures]
    agents = (each for each in source.declarations if each.declares is DeclarationKind.AGENT)
    comments = {agent.name.key: agent.comment for agent in agents}
    first = source.procedures[0]
    # Modellers show only a file's first diagram, so all its processes go into one, as pools.
    if (
        in_pools
        or len(writers) > 1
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
    return Written(document, subject, pools, messages)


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
