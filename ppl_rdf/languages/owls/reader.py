"""Reading OWL-S: each process is an action, and each composite process a procedure for it.

An action's parameters are its inputs and then its outputs, each in the order of their IRIs. A
Result's `inCondition` and `hasEffect` are a conditional effect, and a profile's `serviceName` and
`textDescription` are annotations of the action.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyoxigraph as ox

from ppl_rdf._util.frozen import replace
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, RDF
from ppl_rdf.languages.owls.constructs import KINDS, ConstructReader, chart_of
from ppl_rdf.languages.owls.expressions import conjoined
from ppl_rdf.languages.owls.names import ProcessIndex, ProcessVariables, action_name
from ppl_rdf.languages.owls.round_trip import Originals, RoundTripReader
from ppl_rdf.languages.owls.terms import (
    PROCESS_CLASSES,
    ServiceGraph,
    has_valid_checksum,
    iri_of,
    is_ours,
)
from ppl_rdf.languages.rdf_parser import read_triples
from ppl_rdf.languages.registry import OWL_S
from ppl_rdf.languages.signatures import apply_declarations
from ppl_rdf.model.blocks import Block, series
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import TRUE, Condition, When
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Severity, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import collapse, unused
from ppl_rdf.model.sources import Cue, Declaration, DeclarationKind, MessageEnd, Procedure, Source
from ppl_rdf.model.steps import Annotation, CueKind
from ppl_rdf.model.terms import Argument, Variable

# What says nothing about how a process runs, or only repeats what is said elsewhere.
_PASSED_OVER = re.compile(r"(rdf|rdfs|owl|ppl):.*|expressionLanguage|parameterType|hasResultVar")
_WRITTEN_AGAIN = frozenset(
    {"hasInput", "hasOutput", "hasLocal", "hasParameter", "hasResult", "describes"}
)
_LISTED = 12


def read_services(triples: Triples, file: Input) -> Sequence[Source]:
    """The sources of a graph that holds OWL-S: any that it states in our terms, and its own."""
    stated, rest = _split(triples)
    sources = list(read_triples(stated, file)) if stated.about else []
    index = ProcessIndex(ServiceGraph(rest), file.path)
    marked = {index.graph.text(node, "ppl:standsFor"): node for node in index.processes}
    catalog = Catalog(tuple(sources))
    originals = Originals(catalog)
    sources = [_with_edits(source, index, marked, originals) for source in sources]
    lost = []
    if (
        catalog.procedures
        and any(map(is_ours, index.processes))
        and not has_valid_checksum(file.data)
    ):
        from ppl_rdf.languages.owls.lost_edits import lost_edits

        lost = list(lost_edits(index.graph, catalog.sources, sources))
    read = {marked.get(catalog.iri(procedure)) for procedure in catalog.procedures.values()}
    plain = [node for node in index.processes if not sources or not (node in read or is_ours(node))]
    if plain:
        source = _read_plain(index, plain)
        sources.append(replace(source, path=unused(source.path, catalog.by_path)))
    if not sources:
        raise InputError.at("this has no atomic, simple or composite process of OWL-S 1.1 or 1.2")
    first = sources[0]
    notes = (*first.diagnostics, *lost, *_unread(index.graph))
    return [replace(first, diagnostics=notes), *sources[1:]]


def _split(triples: Triples) -> tuple[Triples, Triples]:
    """What is said of the nodes that have a class of ours, and of all others."""
    stated, rest = Triples(()), Triples(())
    for node, about in triples.about.items():
        typed = any(iri_of(each).startswith(PPL) for each in about.get(f"{RDF}type", ()))
        (stated if typed else rest).about[node] = about
    return stated, rest


def _with_edits(
    source: Source, index: ProcessIndex, marked: dict[str, Node], originals: Originals
) -> Source:
    procedures, notes = [], list(source.diagnostics)
    for stated in source.procedures:
        procedure = stated
        if process := marked.get(originals.catalog.iri(stated)):
            constructs = RoundTripReader(index, process, stated, originals)
            procedure = constructs.edited()
            notes += _remarks(stated.name, constructs)
        if procedure is not stated:
            procedure = apply_declarations(procedure, originals.catalog.signatures.get)
            message = f"{stated.name} was edited; where its OWL-S and PPL differ, the OWL-S is read"
            notes.append(Diagnostic(Severity.NOTE, message))
        procedures.append(procedure)
    present = {MessageEnd(each.id, step) for each in procedures for step in ("", *each.chart.by_id)}
    messages = tuple(each for each in source.messages if {each.sender, each.receiver} <= present)
    if lost := len(source.messages) - len(messages):
        notes.append(warning(f"left out {lost} of the message flows, whose steps are gone"))
    return replace(
        source, procedures=tuple(procedures), messages=messages, diagnostics=tuple(notes)
    )


def _read_plain(index: ProcessIndex, processes: Sequence[Node]) -> Source:
    graph = index.graph
    descriptions = _profile_texts(graph)
    refinements = _refinements(graph)
    declarations, notes = [], list[Diagnostic]()
    procedures: dict[str, Procedure] = {}
    for process in processes:
        constructs = ConstructReader(ProcessVariables(index, process))
        declaration = _declaration(constructs.variables, process, descriptions[process])
        declarations.append(declaration)
        for name, body in _bodies(constructs, process, refinements[process]):
            key = unused(name, procedures)
            procedures[key] = _procedure(constructs.variables, declaration, key, body)
        notes += _remarks(str(declaration.name), constructs)
    declared = {declaration.name: declaration for declaration in declarations}
    return Source(
        path=index.path,
        language=OWL_S.name,
        procedures=tuple(apply_declarations(each, declared.get) for each in procedures.values()),
        declarations=tuple(declarations),
        annotations=tuple(sorted(index.spellings)),
        diagnostics=tuple(notes),
    )


def _declaration(
    variables: ProcessVariables, process: Node, profile: list[Annotation]
) -> Declaration:
    graph = variables.graph
    names = (Annotation(key, collapse(graph.text(process, key))) for key in ("name", "rdfs:label"))
    return Declaration(
        declares=DeclarationKind.ACTION,
        name=action_name(variables.index, process),
        kind=min(graph.classes(process) & PROCESS_CLASSES, default="CompositeProcess"),
        parameters=variables.signature,
        precondition=variables.all_of(process, "hasPrecondition"),
        effect=_effect(variables, process),
        comment=collapse(graph.text(process, "rdfs:comment")),
        annotations=tuple(each for each in (*names, *sorted(set(profile))) if each.text),
    )


def _effect(variables: ProcessVariables, process: Node) -> Condition | None:
    effects = []
    for result in variables.index.in_order(variables.graph.all(process, "hasResult")):
        test = variables.all_of(result, "inCondition")
        if (effect := variables.all_of(result, "hasEffect")) is not None:
            effects.append(effect if test is None or test == TRUE else When(test, effect))
    return conjoined(effects)


def _bodies(
    constructs: ConstructReader, process: Node, refinements: Sequence[Node]
) -> Iterator[tuple[str, Block]]:
    """The ways of doing a process: its own constructs, and each process that refines it."""
    graph, index = constructs.graph, constructs.variables.index
    name = action_name(index, process).key
    if construct := graph.one(process, "composedOf"):
        yield name, series([constructs.block(construct), constructs.results(process)])
    elif "CompositeProcess" in graph.classes(process):
        constructs.remarks.append("it has no composedOf, so it is read as an action with no steps")
    for refinement in index.in_order(set(refinements)):
        task = constructs.perform(None, refinement)
        yield f"{name}_by_{task.event_type.key}", task


def _procedure(
    variables: ProcessVariables, action: Declaration, name: str, body: Block
) -> Procedure:
    arguments = tuple(Argument(Variable(formal.name)) for formal in action.parameters)
    return Procedure(
        source=variables.index.path,
        id=name,
        name=name,
        kind=action.kind,
        cue=Cue(CueKind.DO, action.name, arguments),
        precondition=action.precondition,
        parameters=tuple(variables.parameters.values()),
        chart=chart_of(body),
        comment=action.comment,
    )


def _subjects(graph: ServiceGraph, name: str) -> defaultdict[Node, list[Node]]:
    """For each value of a property, the nodes that have it."""
    found: defaultdict[Node, list[Node]] = defaultdict(list)
    for node in graph.triples.about:
        for other in graph.all(node, name):
            found[other].append(node)
    return found


def _related(graph: ServiceGraph, forward: str, backward: str) -> defaultdict[Node, list[Node]]:
    """A relation that may be stated by a property or by its inverse."""
    found = _subjects(graph, backward)
    for node in graph.triples.about:
        found[node] += graph.all(node, forward)
    return found


def _refinements(graph: ServiceGraph) -> defaultdict[Node, list[Node]]:
    found = _related(graph, "expandsTo", "collapsesTo")
    for simple, atomic in _related(graph, "realizedBy", "realizes").items():
        found[simple] += atomic
    return found


def _profile_texts(graph: ServiceGraph) -> defaultdict[Node, list[Annotation]]:
    """The name and the description that profiles give each process."""
    profiles = _related(graph, "presents", "presentedBy")
    of_process = _subjects(graph, "has_process")
    for service, models in _related(graph, "describedBy", "describes").items():
        # Some files have all their atomic processes describe the service of the composite one.
        for model in [each for each in models if "composedOf" in graph.about(each)] or models:
            of_process[model] += profiles[service]
    found: defaultdict[Node, list[Annotation]] = defaultdict(list)
    for process, presenting in of_process.items():
        for key in ("serviceName", "textDescription"):
            found[process] += (Annotation(key, collapse(graph.text(p, key))) for p in presenting)
    return found


def _remarks(name: str, constructs: ConstructReader) -> Iterator[Diagnostic]:
    for remark in dict.fromkeys(constructs.remarks):
        yield warning(f"in {name}: {remark}")
    for text in dict.fromkeys(constructs.expressions.opaque):
        yield warning(f"in {name}: the expression {text[:60]!r} is kept as text")


def _unread(graph: ServiceGraph) -> Iterator[Diagnostic]:
    """Names the properties that nothing asked for. What we wrote and never reached is derived."""
    names = set()
    for node in graph.triples.about:
        asked, ours = graph.asked.get(node, set()), is_ours(node)
        if ours and asked <= {"ppl:standsFor"}:
            continue
        if isinstance(node, ox.BlankNode) and not asked:
            continue  # whatever leads to it is named
        if not asked and graph.classes(node) & KINDS:
            yield warning(f"no process uses {graph.title(node)}, so it is left out")
            continue
        unasked = graph.about(node).keys() - asked - (_WRITTEN_AGAIN if ours else set())
        if graph.classes(node) & {"Profile"} or "presentedBy" in graph.about(node):
            unasked -= {"hasInput", "hasOutput", "hasPrecondition", "hasResult"}
        names |= {name for name in unasked if not _PASSED_OVER.fullmatch(name)}
    listed = sorted({"groundings" if _is_grounding(name) else local_name(name) for name in names})
    if listed:
        more = f" and {len(listed) - _LISTED} more" if len(listed) > _LISTED else ""
        yield Diagnostic(Severity.NOTE, f"not carried over: {', '.join(listed[:_LISTED])}{more}")


def _is_grounding(name: str) -> bool:
    return "Grounding" in name or name in ("supports", "supportedBy")
