"""The facts about a source that lie outside its procedures, and about the names that all share."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from operator import itemgetter

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.vocabulary import FORMAT_VERSION, MARKED_LANGUAGE
from ppl_rdf.graph.writer.bindings import BOUND_CLASSES
from ppl_rdf.graph.writer.decisions import state_decision
from ppl_rdf.graph.writer.formulas import FormulaWriter, state_annotations
from ppl_rdf.graph.writer.turtle import Mention, TurtleWriter, worded
from ppl_rdf.model.bindings import BindingKind
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.diagrams import in_parts
from ppl_rdf.model.iris import Namespace, escape, source_iri
from ppl_rdf.model.names import unused
from ppl_rdf.model.sources import Declaration, DeclarationKind, MessageEnd, PlanningProblem, Source
from ppl_rdf.model.steps import ProcedureRef

_SUBCLASS = "rdfs:subClassOf"
MAX_SUPERTYPES = 500  # each type is tied to all of them
# The space of what is declared, and of its parents. A predicate is an event type, since it can
# be achieved and can cue a procedure.
DECLARED_SPACES = {
    DeclarationKind.ACTION: (Namespace.EVENT_TYPE, Namespace.EVENT_TYPE),
    DeclarationKind.PREDICATE: (Namespace.EVENT_TYPE, Namespace.EVENT_TYPE),
    DeclarationKind.OBJECT_TYPE: (Namespace.OBJECT_TYPE, Namespace.OBJECT_TYPE),
    DeclarationKind.AGENT: (Namespace.AGENT, Namespace.AGENT),
    DeclarationKind.CONSTANT: (Namespace.SYMBOL, Namespace.OBJECT_TYPE),
    DeclarationKind.FUNCTION: (Namespace.SYMBOL, Namespace.OBJECT_TYPE),
    DeclarationKind.OTHER: (Namespace.SYMBOL, Namespace.SYMBOL),
}


def state_source(out: TurtleWriter, source: Source, catalog: Catalog) -> None:
    """States a source, and all that it holds outside its procedures."""
    node = out.reference(source_iri(out.base, source.path))
    out.link(node, "a", "ppl:Source")
    out.describe(node, "", source.comment)
    diagram = source.diagram.text if source.diagram else ""
    parts = in_parts(diagram)
    out.state(
        node,
        path=source.path,
        language=source.language,
        package=source.package,
        formatVersion=FORMAT_VERSION,
        marksControlFlow=source.language == MARKED_LANGUAGE and not source.outdated,
        diagram="" if parts else diagram,
        originalText=source.original,
    )
    for part in parts:
        out.state(node, diagramPart=part)
    state_annotations(out, node, ":own", source.annotations)
    names: set[str] = set()
    for index, declaration in enumerate(source.declarations):
        name = f"{declaration.declares.replace(' ', '-')}:{escape(declaration.name.key)}"
        names.add(name := unused(name, names))
        _state_declaration(out, declaration, f":{name}", node, index)
    for index, decision in enumerate(source.decisions):
        state_decision(out, decision, node, index)
    formulas = FormulaWriter(out)
    out.link(node, "ppl:fact", *(f":fact:{index}" for index in range(len(source.facts))))
    for index, fact in enumerate(source.facts):
        formulas.condition(f":fact:{index}", fact, index)
    if source.problem:
        _state_problem(formulas, node, source.problem)

    def end(endpoint: MessageEnd) -> str:
        procedure = catalog.procedures[ProcedureRef(source.path, endpoint.procedure)]
        step = procedure.chart[endpoint.step] if endpoint.step else None
        return out.reference(catalog.iri(procedure, step))

    for index, message in enumerate(source.messages):
        flow = f":message:{escape(message.id)}"
        out.link(flow, "a", "ppl:MessageFlow")
        out.describe(flow, message.label)
        out.link(flow, "ppl:source", node)
        out.link(flow, "ppl:sender", end(message.sender))
        out.link(flow, "ppl:receiver", end(message.receiver))
        out.state(flow, index=index, line=message.position.line or None)


def _state_declaration(
    out: TurtleWriter, declaration: Declaration, node: str, source: str, index: int
) -> None:
    space, parent_space = DECLARED_SPACES[declaration.declares]
    about = out.about[node]
    about += ("a ppl:Declaration", f"ppl:declares {out.shared(space, declaration.name)}")
    out.describe(node, "", declaration.comment)
    about.append(f"ppl:source {source}")
    out.state(
        node,
        text=str(declaration.name),
        category=declaration.declares,
        kind=declaration.kind,
        index=index,
        line=declaration.position.line or None,
    )
    if declaration.parents:
        out.link(node, "ppl:parent", *[out.shared(parent_space, p) for p in declaration.parents])
    if declaration.parameters or declaration.precondition or declaration.effect:
        formulas = FormulaWriter(out, f"{node}:")
        formals = [
            formulas.parameter(f"{node}:formal{n}", parameter, n, "ppl:Variable")
            for n, parameter in enumerate(declaration.parameters)
        ]
        out.link(node, "ppl:formal", *formals)
        precondition = declaration.precondition
        formulas.attach(node, "ppl:precondition", f"{node}:precondition", precondition)
        formulas.attach(node, "ppl:effect", f"{node}:effect", declaration.effect)
    state_annotations(out, node, node, declaration.annotations)


def _state_problem(formulas: FormulaWriter, source: str, problem: PlanningProblem) -> None:
    out, node = formulas.out, ":own:problem"
    out.link(node, "a", "ppl:Problem")
    out.describe(node, problem.name)
    out.link(node, "ppl:source", source)
    out.state(node, domainName=problem.domain)
    formulas.attach(node, "ppl:goal", f"{node}:goal", problem.goal)
    if problem.metric is not None:
        out.link(node, "ppl:metric", formulas.term(f"{node}:metric", problem.metric))


_CLASSES = {
    Namespace.EVENT_TYPE: "owl:Class, ppl:EventType",
    Namespace.STEP_TYPE: "owl:Class, ppl:StepType",
    Namespace.OBJECT_TYPE: "owl:Class, ppl:ObjectType",
    Namespace.PARAMETER_TYPE: "owl:Class, ppl:ParameterType",
    Namespace.ROLE: "owl:ObjectProperty",
    Namespace.AGENT: "ppl:Agent",
    Namespace.SYMBOL: "ppl:DeclaredName",
    Namespace.BINDING: "ppl:BoundName",
}


def state_shared(out: TurtleWriter, mentions: Mapping[Mention, str]) -> None:
    """Describes every shared name that was mentioned. The first spelling is its label."""
    for (base, space, name), node in sorted(mentions.items(), key=itemgetter(1)):
        if node in out.about:
            continue
        classes, label = _CLASSES[space], name.label or name.key
        ties: tuple[str, ...] = ()
        match space:
            case Namespace.STEP_TYPE:
                kind, label = mentions[base, Namespace.EVENT_TYPE, name], f"{label} step"
                ties = ("rdfs:subClassOf ppl:Step", f"ppl:eventTypeFor {kind}")
            case Namespace.PARAMETER_TYPE:
                kind, label = mentions[base, Namespace.OBJECT_TYPE, name], f"{label} variable"
                ties = ("rdfs:subClassOf ppl:Variable", f"ppl:objectTypeFor {kind}")
            case Namespace.BINDING:
                classes += f", ppl:{BOUND_CLASSES[BindingKind(name.space)]}"
                label = name.key
            case Namespace.ROLE:
                label, ties = name.key, ("rdfs:subPropertyOf ppl:involves",)
        labels = [f"rdfs:label {worded(label)}"] if label else []
        out.about[node] = [f"a {classes}", *labels, *ties]


def hierarchies(
    mentions: Mapping[Mention, str], sources: Iterable[Source], catalog: Catalog
) -> Iterator[tuple[str, str, str]]:
    """The triples that say what each type is a kind of, and each agent a part of."""
    parents: dict[tuple[str, str], dict[str, None]] = {}
    for source in sources:
        base = catalog.base_of(source.path)
        for declaration in source.declarations:
            space, parent_space = DECLARED_SPACES[declaration.declares]
            if declaration.parents and space is parent_space is not Namespace.SYMBOL:
                predicate = "ppl:partOf" if space is Namespace.AGENT else _SUBCLASS
                child = mentions[base, space, declaration.name]
                above = (mentions[base, space, parent] for parent in declaration.parents)
                parents.setdefault((child, predicate), {}).update(dict.fromkeys(above))
    for (child, predicate), direct in parents.items():
        # Two diagrams may nest one lane's name differently, so only types are closed upwards.
        ancestors: Collection[str] = direct
        if predicate == _SUBCLASS:
            ancestors = reachable(direct, lambda kind: parents.get((kind, _SUBCLASS), ()))
            if len(ancestors) > MAX_SUPERTYPES:
                raise InputError.at(f"the type {child} has over {MAX_SUPERTYPES} types above it")
        yield from ((child, predicate, ancestor) for ancestor in ancestors if ancestor != child)
