"""Reading a BPMN file: its processes, its pools and the messages between them."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain
from zlib import crc32

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.bpmn.reader.agents import Agents
from ppl_rdf.languages.bpmn.reader.artifacts import Artifacts, Data
from ppl_rdf.languages.bpmn.reader.bindings import BindingReader
from ppl_rdf.languages.bpmn.reader.contents import parts_of
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true, label_of
from ppl_rdf.languages.bpmn.reader.lanes import LaneMembers
from ppl_rdf.languages.bpmn.reader.nodes import NodeReader
from ppl_rdf.languages.bpmn.reader.original import original_text
from ppl_rdf.languages.bpmn.reader.processes import ProcessReader
from ppl_rdf.languages.bpmn.vocabulary import look_up, referred_id
from ppl_rdf.languages.registry import BPMN
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.conditions import condition_variables
from ppl_rdf.model.diagrams import Diagram
from ppl_rdf.model.io import Input
from ppl_rdf.model.mentions import step_conditions
from ppl_rdf.model.names import Name, unused
from ppl_rdf.model.sources import MessageEnd, MessageFlow, Procedure, Source

_EXTENSION = lazy_pattern(r"(?i)(\.bpmn(20?)?)?(\.xml)?\Z")


def read(file: Input) -> Sequence[Source]:
    """A file's processes, and its pools that have none, as procedures. Calls are not yet linked."""
    return [_BpmnFileReader(Definitions(file)).source()]


class _BpmnFileReader:
    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        self.path = definitions.file.path
        self.artifacts = Artifacts(definitions)
        self.bindings = BindingReader(definitions)
        is_drawn = next(definitions.root.iterchildren("{*}BPMNDiagram"), None) is not None
        self.diagram = Diagram(partial(_diagram_text, definitions.root)) if is_drawn else None
        self.agents = Agents(definitions, LaneMembers(definitions, self.diagram))
        self.procedures: dict[str, Procedure] = {}
        self.collaborations = definitions.tops["collaboration"]

    def source(self) -> Source:
        definitions, root = self.definitions, self.definitions.root
        processes: dict[Element, list[Element]] = {each: [] for each in definitions.tops["process"]}
        pools: dict[Element, Name | None] = {}
        closed: list[Element] = []
        for participant in self.in_collaborations("participant"):
            pools[participant] = self.agents.declare(participant)
            process = look_up(definitions.by_id, participant.get("processRef"))
            (closed if process is None else processes.get(process, closed)).append(participant)
        endpoints: dict[str, MessageEnd] = {}
        for element, participants in [*processes.items(), *((pool, [pool]) for pool in closed)]:
            pool = next(filter(None, map(pools.get, participants)), None)
            procedure = self.procedure(element, pool)
            self.procedures[procedure.id] = procedure
            for whole in (element, *participants):
                endpoints.setdefault(whole.get("id", ""), MessageEnd(procedure.id))
        for choreography in definitions.tops["choreography"]:
            definitions.warn("a choreography is not a process; left out", choreography)
        if not self.procedures:
            definitions.warn("the file has no process and no pool", root)
        messages = tuple(self.messages(endpoints))
        comments = [text for top in (root, *self.collaborations) for text in self.comments(top)]
        return Source(
            path=self.path,
            language=BPMN.name,
            procedures=tuple(self.procedures.values()),
            declarations=self.agents.declarations(),
            messages=messages,
            diagram=self.kept_diagram(),
            original=original_text(definitions),
            fingerprint=_fingerprint(definitions.file.data),
            comment="\n\n".join(comments),
            diagnostics=tuple(sorted(definitions.diagnostics, key=lambda d: d.position)),
        )

    def kept_diagram(self) -> Diagram | None:
        """The diagram without the tree: its text if that is wanted, else the file's bytes."""
        file = self.definitions.file
        if self.diagram is None:
            return None
        return Diagram(
            self.diagram.text if file.wants_diagram else partial(_diagram_text, file.data)
        )

    def in_collaborations(self, tag: str) -> Iterator[Element]:
        for collaboration in self.collaborations:
            yield from self.definitions.children(collaboration, tag)

    def comments(self, top: Element) -> list[str]:
        return self.definitions.texts(top, "documentation") + self.artifacts.notes_left_in(top)

    def procedure(self, element: Element, pool: Name | None) -> Procedure:
        definitions = self.definitions
        kind, source_id = definitions.tags[element.tag], element.get("id", "")
        procedure_id = _unique(source_id or kind, self.procedures)
        data = Data(definitions, element)
        nodes = NodeReader(self.bindings, self.artifacts, data, f"{self.path}/{procedure_id}")
        chart = ProcessReader(nodes, self.agents.lanes(element, pool)).chart(element)
        tests = [arc.condition for arc in chart.arcs if arc.condition is not None]
        tests += chain.from_iterable(map(step_conditions, chart.steps))
        variables = [name for test in tests for name in condition_variables(test)]
        parts = parts_of(element, definitions.tags)
        notes = [
            definitions.text(each)
            for family, tag, each in parts
            if (family, tag) == ("", "documentation")
        ]
        return Procedure(
            source=self.path,
            id=procedure_id,
            name=label_of(element) or (str(pool) if pool else _stem(self.path)),
            kind=kind,
            source_id=source_id,
            parameters=data.parameters(variables),
            chart=chart,
            pool=pool,
            bindings=self.bindings.of_process(parts, chart) if parts else (),
            engine=definitions.engine,
            executable=is_true(element.get("isExecutable")),
            comment="\n\n".join([*filter(None, notes), *self.artifacts.notes_left_in(element)]),
            annotations=tuple(sorted(definitions.extensions(element))),
            position=definitions.position(element),
        )

    def messages(self, endpoints: dict[str, MessageEnd]) -> Iterator[MessageFlow]:
        flows = list(self.in_collaborations("messageFlow"))
        named = {flow.get(end, "") for flow in flows for end in ("sourceRef", "targetRef")}
        named.update([*map(referred_id, named)])
        for procedure in self.procedures.values() if flows else ():
            for step in procedure.chart.steps:
                if step.source_id in named:
                    endpoints.setdefault(step.source_id, MessageEnd(procedure.id, step.id))
        ids: set[str] = set()
        for flow in flows:
            flow_id = _unique(flow.get("id") or "messageFlow", ids)
            ids.add(flow_id)
            message = look_up(self.definitions.by_id, flow.get("messageRef"))
            label = label_of(flow) or ("" if message is None else label_of(message))
            sender = look_up(endpoints, flow.get("sourceRef"))
            receiver = look_up(endpoints, flow.get("targetRef"))
            if sender and receiver:
                yield MessageFlow(flow_id, sender, receiver, label, self.definitions.position(flow))
            else:
                lacking = "target" if sender else "source"
                self.definitions.warn(
                    f"message flow {label or flow_id!r} has no {lacking}; left out", flow
                )


def _unique(name: str, taken: Collection[str]) -> str:
    """The name if it is free, else the name with its place among its kind."""
    return unused(f"{name}-{len(taken) + 1}", taken) if name in taken else name


def _diagram_text(file: Element | bytes) -> str:
    from ppl_rdf.languages.bpmn.reader.diagram import diagram_text

    return diagram_text(file)


def _fingerprint(data: bytes) -> str:
    """Enough to tell whether two files with one process are copies, whatever their line ends."""
    data = data.replace(b"\r", b"")
    return f"{len(data)}-{crc32(data)}"


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return _EXTENSION.sub("", name) or name
