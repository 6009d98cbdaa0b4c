"""Sources and their procedures from the stated layer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote

import pyoxigraph as ox

from ppl_rdf.graph.reader.bindings import read_bindings
from ppl_rdf.graph.reader.charts import ChartReader, assign_ids
from ppl_rdf.graph.reader.decisions import read_decisions
from ppl_rdf.graph.reader.descriptions import (
    COMMENT,
    TYPE,
    Descriptions,
    NameReader,
    NodeDescription,
    has_gap,
    in_order,
    iri_of,
    local_name,
    minted_id,
    shown,
)
from ppl_rdf.graph.reader.formulas import FormulaReader, Notation, SourceContext, read_annotations
from ppl_rdf.graph.reader.relations import chart_from_relations
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import MARKED_LANGUAGE, PPL
from ppl_rdf.graph.writer.declarations import DECLARED_SPACES
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.diagrams import Diagram, joined
from ppl_rdf.model.iris import DEFAULT_BASE, Namespace, parts_prefix, procedure_iri, source_iri
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import (
    Cue,
    Declaration,
    DeclarationKind,
    MessageEnd,
    MessageFlow,
    PlanningProblem,
    Procedure,
    ProcessEngine,
    Source,
)
from ppl_rdf.model.steps import CueKind, ProcedureRef

HANDWRITTEN = "ppl"  # the language of procedures that name no source


class RebuiltProcedure(NamedTuple):
    """A procedure, and how it was found in the graph."""

    procedure: Procedure
    about: NodeDescription
    base: str
    prefix: str
    steps: Mapping[Node, tuple[str, str]]  # each one's id and chosen IRI
    digest: str
    has_arcs: bool
    has_additions: bool  # of steps
    has_deletions: bool


class _Head(NamedTuple):
    """A source before its parts are read. Procedures that name none have one with no node."""

    about: NodeDescription | None
    path: str
    base: str
    procedures: Mapping[Node, tuple[str, str]]


class SourceReader:
    """Reads the sources of a graph. Raises `InputError` at the first fact that makes no sense."""

    def __init__(self, triples: Triples, path: str, notation: Notation, lang: str = "") -> None:
        self.graph = Descriptions(triples, lang)
        self.names: dict[str, NameReader] = {}
        self.procedures: list[RebuiltProcedure] = []
        self._notation = notation
        self._heads = self._read_heads(path)
        self._refs = {
            node: ProcedureRef(head.path, name)
            for head in self._heads
            for node, (name, _) in head.procedures.items()
        }
        self.sources = [self._source(head) for head in self._heads]
        self.named = {node for names in self.names.values() for _, node in names.read}
        self.prefixes = {each.prefix for each in self.procedures}
        self.prefixes |= {parts_prefix(source_iri(s.base, s.path)) for s in self.sources}

    def mints(self, node: Node) -> bool:
        """Whether an IRI is among those that an export gives to the parts of these sources."""
        iri = iri_of(node)
        return iri[: max(iri.rfind("#"), iri.rfind("/")) + 1] in self.prefixes

    def describes(self, node: Node) -> bool:
        """Whether an export says, or might say, all that there is to say of a node in our terms."""
        return self.mints(node) or node in self.graph

    def _read_heads(self, path: str) -> list[_Head]:
        graph = self.graph
        members: dict[Node | None, list[NodeDescription]] = {n: [] for n in graph.typed("Source")}
        for about in graph.in_order(graph.typed("Procedure")):
            if (source := about.optional("source")) is not None and source not in members:
                raise about.fault(f"has the ppl:source {shown(source)}, which is no ppl:Source")
            members.setdefault(source, []).append(about)
        heads: dict[str, _Head] = {}
        for node, procedures in members.items():
            head = None if node is None else graph[node]
            name = head.text("path") if head else unused(path, heads)
            if head and (not name or name in heads):
                raise head.fault("needs a ppl:path of its own")
            if head and (name.startswith("/") or ".." in name.replace("\\", "/").split("/")):
                raise head.fault(f"has the ppl:path {name!r}, which is not below the root")
            iri, tail = "" if node is None else iri_of(node), source_iri("", name)
            base = iri.removesuffix(tail) if iri.endswith(tail) else ""
            ids = assign_ids(procedures, f"{base}{tail}/" if base else " ", "procedure")
            heads[name] = _Head(head, name, base, ids)
        return sorted(heads.values(), key=lambda head: head.path)

    def _source(self, head: _Head) -> Source:
        graph, about = self.graph, head.about
        language = (about and about.text("language")) or HANDWRITTEN
        # Procedures added beside an export share its types.
        base = head.base or next((each.base for each in self._heads if each.base), "")
        names = self.names.setdefault(base, NameReader(graph, base or " "))
        context = SourceContext(graph, names, self._notation, language)
        rebuilt = [self._procedure(context, head, base, node) for node in head.procedures]
        self.procedures += rebuilt
        procedures = tuple(each.procedure for each in rebuilt)
        source = Source(path=head.path, language=language, procedures=procedures, base=base)
        if about is None:
            return source
        about.integer("formatVersion")
        prefix = parts_prefix(iri_of(about.node))
        formulas = FormulaReader(context, prefix)
        parts = in_order(graph.having("source", about.node))

        def parts_of(kind: str) -> list[NodeDescription]:
            return [part for part in parts if kind in part.classes and part.one("source")]

        problems = [_problem(formulas, part) for part in parts_of("Problem")]
        if len(problems) > 1:
            raise about.fault("can have only one ppl:Problem")
        return replace(
            source,
            package=about.text("package"),
            diagram=_diagram(about),
            original=about.text("originalText"),
            outdated=language == MARKED_LANGUAGE and not about.flag("marksControlFlow"),
            declarations=tuple(_declaration(context, prefix, p) for p in parts_of("Declaration")),
            facts=tuple(_fact(formulas, fact) for fact in graph.in_order(about.all("fact"))),
            messages=_messages(parts_of("MessageFlow"), prefix, rebuilt),
            problem=problems[0] if problems else None,
            decisions=read_decisions(graph, parts, head.path),
            comment=about.wording(COMMENT),
            annotations=read_annotations(graph, about),
        )

    def _procedure(
        self, context: SourceContext, head: _Head, base: str, node: Node
    ) -> RebuiltProcedure:
        about, (name, iri) = self.graph[node], head.procedures[node]
        if not about.label:
            raise about.fault("needs an rdfs:label")
        prefix = parts_prefix(iri or procedure_iri(base or DEFAULT_BASE, self._refs[node]))
        formulas = FormulaReader(context, prefix)
        declared = self.graph.in_order(about.all("parameter"))
        parameters = {each.name: each for each in map(formulas.parameter, declared)}
        if len(parameters) < len(declared):
            raise about.fault("has two parameters with one rdfs:label; rename one")
        cue = _cue(formulas, about)
        precondition = formulas.attached(about, "precondition")
        reader = ChartReader(formulas, node, prefix, self._callee)
        steps, digest = reader.steps(), about.text("digest")
        if reader.arc_nodes or digest or (about.text("sourceId") and not steps):
            chart = Chart(steps, reader.arcs(steps))
        else:
            chart = chart_from_relations(reader, about, steps)
        added = (each for name, each in formulas.undeclared.items() if name not in parameters)
        procedure = Procedure(
            source=head.path,
            id=name,
            name=about.label,
            kind=about.text("kind"),
            source_id=about.text("sourceId"),
            cue=cue,
            precondition=precondition,
            parameters=(*parameters.values(), *added),
            chart=chart,
            pool=context.names.optional(Namespace.AGENT, about.optional("pool")),
            bindings=read_bindings(formulas, about),
            engine=about.choice("engine", ProcessEngine) or ProcessEngine.NONE,
            executable=about.flag("executable"),
            comment=about.wording(COMMENT),
            annotations=read_annotations(self.graph, about),
            iri=iri,
            position=about.position(),
        )
        own_types = [ox.NamedNode(f"{prefix}own:{kind}") for kind in ("event-type", "step-type")]
        about.cross_off(TYPE, own_types)
        about.cross_off(f"{PPL}eventType", own_types)
        return RebuiltProcedure(
            procedure,
            about,
            base,
            prefix,
            reader.ids,
            digest,
            has_arcs=bool(reader.arc_nodes),
            has_additions=any(step.index is None for step in reader.step_nodes),
            has_deletions=any(map(has_gap, (reader.step_nodes, reader.arc_nodes, declared))),
        )

    def _callee(self, node: Node) -> ProcedureRef:
        if node in self._refs:
            return self._refs[node]
        iri = iri_of(node)
        for head in self._heads:
            if head.base and iri.startswith(head.base):
                path, _, name = iri[len(head.base) :].rpartition("/")
                ref = ProcedureRef(unquote(path), unquote(name))
                if procedure_iri(head.base, ref) == iri:
                    return ref
        raise InputError.at(f"the ppl:callee {shown(node)} is no procedure of this graph")


def _cue(formulas: FormulaReader, procedure: NodeDescription) -> Cue | None:
    if (node := procedure.optional("cue")) is None:
        return None
    about = formulas.graph[node]
    event_type = about.one("eventType")
    procedure.cross_off(f"{PPL}eventType", [event_type])
    about.all("arity")
    about.all("declaredArity")
    return Cue(
        about.choice("cueKind", CueKind) or CueKind.DO,
        formulas.names.name(Namespace.EVENT_TYPE, event_type),
        formulas.arguments(about),
    )


def _declaration(context: SourceContext, prefix: str, about: NodeDescription) -> Declaration:
    formulas, names = FormulaReader(context, prefix), context.names
    declares = about.required("category", DeclarationKind)
    space, parent_space = DECLARED_SPACES[declares]
    name = names.name(space, about.one("declares"))
    return Declaration(
        declares=declares,
        name=replace(name, label=about.text("text") or name.label),
        kind=about.text("kind"),
        parameters=formulas.parameters(about, "formal"),
        parents=tuple(names.name(parent_space, parent) for parent in about.all("parent")),
        precondition=formulas.attached(about, "precondition"),
        effect=formulas.attached(about, "effect"),
        comment=about.wording(COMMENT),
        annotations=read_annotations(context.graph, about),
        position=about.position(),
    )


def _fact(formulas: FormulaReader, about: NodeDescription) -> Atom:
    if not isinstance(fact := formulas.condition(about.node), Atom):
        raise about.fault("is a ppl:fact, and so must be a ppl:Atom")
    return fact


def _diagram(about: NodeDescription) -> Diagram | None:
    if (text := about.text("diagram") or joined(about.texts("diagramPart"))) is None:
        raise about.fault("lacks a ppl:diagramPart, or has one twice; restore it, or remove all")
    return Diagram(text) if text else None


def _problem(formulas: FormulaReader, about: NodeDescription) -> PlanningProblem:
    metric = about.optional("metric")
    return PlanningProblem(
        name=about.label,
        domain=about.text("domainName"),
        goal=formulas.attached(about, "goal"),
        metric=None if metric is None else formulas.term(metric),
    )


def _messages(
    flows: list[NodeDescription], prefix: str, procedures: list[RebuiltProcedure]
) -> tuple[MessageFlow, ...]:
    ends: dict[Node, MessageEnd] = {}
    for each in procedures if flows else ():
        ends[each.about.node] = MessageEnd(each.procedure.id)
        ends |= {
            node: MessageEnd(each.procedure.id, step) for node, (step, _) in each.steps.items()
        }

    def end(flow: NodeDescription, name: str) -> MessageEnd:
        if (node := flow.one(name)) not in ends:
            raise flow.fault(f"has the ppl:{name} {shown(node)}, which is not in its source")
        return ends[node]

    messages: dict[str, MessageFlow] = {}
    for flow in flows:
        name = minted_id(iri_of(flow.node), f"{prefix}message:") or local_name(flow.node)
        name = unused(name or "message", messages)
        sender, receiver = end(flow, "sender"), end(flow, "receiver")
        messages[name] = MessageFlow(name, sender, receiver, flow.label, flow.position())
    return tuple(messages.values())
