"""The derived layer of a procedure, written out so that a store needs no reasoner."""

from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import groupby
from operator import itemgetter

from ppl_rdf.behaviour.summary import Summary
from ppl_rdf.behaviour.waits import wait_kinds
from ppl_rdf.flow.control_flow import FlowGraph, flow_graph, loops
from ppl_rdf.flow.data_flow import data_flow
from ppl_rdf.flow.links import Link, links
from ppl_rdf.graph.writer.blocks import derive_blocks
from ppl_rdf.graph.writer.stated import ProcedureWriter
from ppl_rdf.graph.writer.turtle import TurtleWriter, literal, step_stem
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import truth
from ppl_rdf.model.iris import Namespace, escape
from ppl_rdf.model.sources import Declaration, Procedure, formal_at
from ppl_rdf.model.steps import Gateway, Scope, Task
from ppl_rdf.model.terms import Argument, Variable

# The properties of a procedure or step that are derived, apart from its roles.
DERIVED_PROPERTIES = frozenset(
    {
        *("possibleTask", "mandatoryTask", "dead", "verdict", "exact", "calls", "mayCall"),
        *("mayBeFollowedBy", "followedBy", "conditionalFollowedBy", "mayStartWith", "mayEnd"),
        *("agent", "produces", "uses", "feeds", "inLoop", "body", "unstructured"),
        *("arity", "declaredArity", "expects", "waitKind", "linksDeferred"),
    }
)
# What the local names of derived nodes begin with.
DEFERRED_NODES = "deferred:"
DERIVED_NODES = ("link:", "when:", "block:", "feed:", DEFERRED_NODES)

_ACTIVITIES = (Task, Scope)
_AGENT, _OBJECT_TYPE = Namespace.AGENT, Namespace.OBJECT_TYPE
_LONGEST_ROW = 50  # of optional tasks; the links of a longer one are written only on request


def derive_procedure(proc: ProcedureWriter, summary: Summary) -> None:
    """Writes the derived layer of a procedure: order, behaviour, types and data flow."""
    out, nodes, procedure = proc.out, proc.nodes, proc.procedure
    chart = procedure.chart
    out.derive_each(proc.node, "ppl:possibleTask", [nodes[task.id] for task in chart.tasks])
    _derive_types(proc)
    graph = flow_graph(chart)
    _derive_order(proc, graph)
    for step in chart.steps:
        if (step.lane or step.performers or procedure.pool) and isinstance(step, _ACTIVITIES):
            agents = [out.shared(_AGENT, agent) for agent in procedure.agents(step)]
            out.derive_each(nodes[step.id], "ppl:agent", agents)
    _derive_behaviour(proc, summary)
    for step_id, heads in loops(chart).items():
        if isinstance(chart.by_id[step_id], (Task, Gateway)):
            out.derive_each(nodes[step_id], "ppl:inLoop", [nodes[head] for head in heads])
    for step_id, kind in wait_kinds(proc.catalog, procedure).items():
        out.derive(nodes[step_id], f'ppl:waitKind "{kind}"')
    _derive_signatures(proc)
    derive_blocks(proc)
    if procedure.parameters:
        _derive_data_flow(proc, graph)


def _derive_behaviour(proc: ProcedureWriter, summary: Summary) -> None:
    out, nodes, dead = proc.out, proc.nodes, set(summary.dead)
    out.derive_each(proc.node, "ppl:mandatoryTask", [nodes[task] for task in summary.mandatory])
    out.derive(proc.node, f'ppl:verdict "{summary.verdict}"')
    if not summary.exact:
        out.derive(proc.node, "ppl:exact false")
    for step in summary.dead:
        out.derive(nodes[step], "ppl:dead true")
    called: dict[str, Procedure] = {}
    for task in proc.procedure.chart.tasks:
        if callees := proc.catalog.callees(task):
            references = [out.reference(proc.catalog.iri(each)) for each in callees]
            out.derive_each(nodes[task.id], "ppl:calls", references)
            if task.id not in dead:
                called.update(zip(references, callees, strict=True))
    if called:
        applying = [reference for reference, callee in called.items() if _may_apply(callee)]
        out.derive_each(proc.node, "ppl:mayCall", applying)


def _may_apply(procedure: Procedure) -> bool:
    return procedure.precondition is None or truth(procedure.precondition) is not False


def _derive_types(proc: ProcedureWriter) -> None:
    """Each procedure is a subtype of its action, as the paper has alternative procedures."""
    out, procedure = proc.out, proc.procedure
    own = out.about[":own:event-type"]
    own += ("a owl:Class, ppl:EventType", f"rdfs:label {literal(f'doing {procedure.name}')}")
    action, action_step = ":own:event-type", "ppl:Step"
    if procedure.cue:
        action = out.shared(Namespace.EVENT_TYPE, procedure.cue.event_type)
        action_step = out.shared(Namespace.STEP_TYPE, procedure.cue.event_type)
        own.append(f"rdfs:subClassOf {action}")
    out.about[":own:step-type"] += (
        "a owl:Class, ppl:StepType",
        f"rdfs:label {literal(f'{procedure.name} step')}",
        "ppl:eventTypeFor :own:event-type",
        f"rdfs:subClassOf {action_step}",
    )
    out.link(proc.node, "ppl:eventType", action)


def _derive_signatures(proc: ProcedureWriter) -> None:
    """What each call gives and what its declaration takes, for the lint shapes to compare."""
    out, procedure = proc.out, proc.procedure
    typed = {parameter.name for parameter in procedure.parameters if parameter.object_type}
    for task in procedure.chart.tasks:
        if task.goal:
            declaration = proc.catalog.signatures.get(task.event_type)
            out.derive(proc.nodes[task.id], *_arities(declaration, len(task.arguments)))
            if declaration and typed:
                _state_expected(out, step_stem(task), task.arguments, declaration, typed)
    if cue := procedure.cue:  # The digest covers a procedure's steps, but not its cue.
        declaration = proc.catalog.signatures.get(cue.event_type)
        out.about[":own:cue"] += _arities(declaration, len(cue.arguments))
        if declaration and typed:
            _state_expected(out, ":own:cue", cue.arguments, declaration, typed)


def _arities(declaration: Declaration | None, given: int) -> Sequence[str]:
    if declaration is None:
        return [f"ppl:arity {given}"]
    fixed = len([formal for formal in declaration.parameters if not formal.rest])
    declared = max(fixed, given) if fixed < len(declaration.parameters) else fixed
    return [f"ppl:arity {given}", f"ppl:declaredArity {declared}"]


def _state_expected(
    out: TurtleWriter,
    stem: str,
    arguments: Sequence[Argument],
    declaration: Declaration,
    typed: Container[str],
) -> None:
    """The types that a declaration wants of those arguments that are `typed` variables."""
    for index, argument in enumerate(arguments):
        formal, value = formal_at(declaration, index), argument.value
        if formal and formal.object_type and isinstance(value, Variable) and value.name in typed:
            expected = out.shared(_OBJECT_TYPE, formal.object_type)
            out.about[f"{stem}:arg{index}"].append(f"ppl:expects {expected}")


def _derive_order(proc: ProcedureWriter, graph: FlowGraph) -> None:
    out, nodes = proc.out, proc.nodes
    every = _links_to_write(proc.procedure.chart, graph)
    if is_deferred := are_too_many(every):
        out.derive(proc.node, "ppl:linksDeferred true")
    for origin, leaving in groupby(every, itemgetter(0)):
        plain: list[str] = []
        tested: list[str] = []
        onward, ends, conditional = [], [], []
        for link in leaving:
            _, after, outcome, condition = link
            if after:
                onward.append(nodes[after])
                (plain if condition is None else tested).append(nodes[after])
            else:
                ends.append(f'"{outcome}"')
            if condition is not None and not is_deferred:
                conditional.append(link)
        node = nodes[origin] if origin else proc.node
        if onward:
            out.derive_each(node, "ppl:mayBeFollowedBy" if origin else "ppl:mayStartWith", onward)
        if origin and plain:
            out.derive_each(node, "ppl:followedBy", plain)
        if origin and tested:
            out.derive_each(node, "ppl:conditionalFollowedBy", tested)
        if ends:
            out.derive_each(node, "ppl:mayEnd", ends)
        for link in conditional:
            derive_link(proc, link)


def _links_to_write(chart: Chart, graph: FlowGraph) -> Sequence[Link]:
    """A chart's links, with no conditions worked out if they are too many to be written."""
    is_long = len(chart.tasks) > _LONGEST_ROW
    if is_long and are_too_many(brief := list(links(chart, graph, brief=True))):
        return brief
    return list(links(chart, graph))


def are_too_many(found: Sequence[Link]) -> bool:
    """Whether a chart's tested links are too many to store, and grow with the square."""
    tested = [link.before for link in found if link.condition is not None]
    return 2 * len(tested) > (_LONGEST_ROW + 3) * max(_LONGEST_ROW + 1, len(set(tested)))


def derive_link(proc: ProcedureWriter, link: Link, stem: str = ":") -> None:
    """Writes a link, if it has a condition, on nodes whose names begin with `stem`."""
    if link.condition is None:
        return
    out = proc.out
    target = escape(link.after) if link.after else f"end:{link.outcome}"
    node = f"{stem}link:{escape(link.before)}:{target}"
    out.derive(
        node,
        "a ppl:Link",
        f"ppl:before {proc.nodes[link.before] if link.before else proc.node}",
        f"ppl:after {proc.nodes[link.after]}" if link.after else f'ppl:outcome "{link.outcome}"',
    )
    out.derive(node, f"ppl:condition {proc.formulas.derived_condition(link.condition, stem)}")


def _derive_data_flow(proc: ProcedureWriter, graph: FlowGraph) -> None:
    out, nodes, variable = proc.out, proc.nodes, proc.formulas.variable
    fed: defaultdict[str, list[str]] = defaultdict(list)
    flow = data_flow(proc.procedure, graph)
    for step, (produces, uses, fed_by) in flow.items():
        if produces:
            out.derive_each(nodes[step], "ppl:produces", [*map(variable, produces)])
        if uses:
            out.derive_each(nodes[step], "ppl:uses", [*map(variable, uses)])
        for producer, carried in fed_by.items():
            fed[producer].append(nodes[step])
            produced = flow[producer].produces
            if len(produced) > len(carried) < len(set(produced).intersection(uses)):
                feed = f":feed:{escape(producer)}:{escape(step)}"
                ends = f"ppl:producer {nodes[producer]}", f"ppl:consumer {nodes[step]}"
                out.derive(feed, "a ppl:Feed", *ends)
                out.derive_each(feed, "ppl:carries", [*map(variable, carried)])
    for producer, users in fed.items():
        out.derive_each(nodes[producer], "ppl:feeds", users)
