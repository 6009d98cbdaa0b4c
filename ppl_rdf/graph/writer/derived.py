"""The derived layer of a procedure, written out so that a store needs no reasoner."""

from collections import defaultdict

from ppl_rdf.behaviour.summary import Summary
from ppl_rdf.behaviour.waits import wait_kinds
from ppl_rdf.flow.control_flow import FlowGraph, flow_graph
from ppl_rdf.flow.data_flow import data_flow
from ppl_rdf.flow.links import Link, links
from ppl_rdf.flow.loops import loops
from ppl_rdf.graph.writer.blocks import derive_blocks
from ppl_rdf.graph.writer.stated import ProcedureWriter
from ppl_rdf.model.conditions import truth
from ppl_rdf.model.iris import Namespace, escape
from ppl_rdf.model.sources import formal_at
from ppl_rdf.model.steps import Gateway, Scope, Task
from ppl_rdf.model.terms import Variable

# The properties of a procedure or step that are derived, apart from its roles.
DERIVED_PROPERTIES = frozenset(
    {
        *("possibleTask", "mandatoryTask", "dead", "verdict", "exact", "calls", "mayCall"),
        *("mayBeFollowedBy", "followedBy", "conditionalFollowedBy", "mayStartWith", "mayEnd"),
        *("agent", "produces", "uses", "feeds", "inLoop", "body", "unstructured"),
        *("arity", "declaredArity", "expects", "waitKind"),
    }
)
# What the local names of derived nodes begin with.
DERIVED_NODES = ("link:", "when:", "block:", "feed:")


def derive_procedure(on: ProcedureWriter, summary: Summary) -> None:
    chart = on.procedure.chart
    on.page.derive(on.node, "ppl:possibleTask", *(on.nodes[task.id] for task in chart.tasks))
    _derive_types(on)
    graph = flow_graph(chart)
    _derive_order(on, graph)
    for step in chart.steps:
        if isinstance(step, Task | Scope):
            agents = on.procedure.agents(step)
            references = (on.page.shared(Namespace.AGENT, agent) for agent in agents)
            on.page.derive(on.nodes[step.id], "ppl:agent", *references)
    _derive_behaviour(on, summary)
    for step_id, heads in loops(chart).items():
        if isinstance(chart[step_id], Task | Gateway):
            on.page.derive(on.nodes[step_id], "ppl:inLoop", *(on.nodes[head] for head in heads))
    for step_id, kind in wait_kinds(on.catalog, on.procedure).items():
        on.page.derive(on.nodes[step_id], "ppl:waitKind", f'"{kind}"')
    _derive_signatures(on)
    derive_blocks(on)
    if on.procedure.parameters:
        _derive_data_flow(on, graph)


def _derive_behaviour(on: ProcedureWriter, summary: Summary) -> None:
    page, dead = on.page, set(summary.dead)
    page.derive(on.node, "ppl:mandatoryTask", *(on.nodes[task] for task in summary.mandatory))
    page.derive(on.node, "ppl:verdict", f'"{summary.verdict}"')
    if not summary.exact:
        page.derive(on.node, "ppl:exact", "false")
    for step in summary.dead:
        page.derive(on.nodes[step], "ppl:dead", "true")
    called: dict[str, None] = {}
    for task in on.procedure.chart.tasks:
        if callees := on.catalog.callees(task):
            references = [page.reference(on.catalog.iri(each)) for each in callees]
            page.derive(on.nodes[task.id], "ppl:calls", *references)
            for callee, reference in zip(callees, references, strict=True):
                applies = callee.precondition is None or truth(callee.precondition) is not False
                if applies and task.id not in dead:
                    called[reference] = None
    page.derive(on.node, "ppl:mayCall", *called)


def _derive_types(on: ProcedureWriter) -> None:
    """Each procedure is a subtype of its action, as the paper has alternative procedures."""
    page, procedure = on.page, on.procedure
    own, own_step = ":own:event-type", ":own:step-type"
    page.link(own, "a", "owl:Class, ppl:EventType")
    page.describe(own, f"doing {procedure.name}")
    page.link(own_step, "a", "owl:Class, ppl:StepType")
    page.describe(own_step, f"{procedure.name} step")
    page.link(own_step, "ppl:eventTypeFor", own)
    if procedure.cue:
        action = page.shared(Namespace.EVENT_TYPE, procedure.cue.event_type)
        page.link(own, "rdfs:subClassOf", action)
        action_step = page.shared(Namespace.STEP_TYPE, procedure.cue.event_type)
        page.link(own_step, "rdfs:subClassOf", action_step)
        page.link(on.node, "ppl:eventType", action)
    else:
        page.link(own_step, "rdfs:subClassOf", "ppl:Step")
        page.link(on.node, "ppl:eventType", own)


def _derive_signatures(on: ProcedureWriter) -> None:
    """What each call gives and what its declaration takes, for the lint shapes to compare."""
    page, cue = on.page, on.procedure.cue
    typed = {parameter.name for parameter in on.procedure.parameters if parameter.object_type}
    calls = [
        (on.nodes[task.id], f":step:{escape(task.id)}", task.event_type, task.arguments)
        for task in on.procedure.chart.tasks
        if task.goal
    ]
    if cue:
        calls.append((":own:cue", ":own:cue", cue.event_type, cue.arguments))
    for node, stem, event_type, arguments in calls:
        # The digest covers a procedure's steps, but not its cue or their arguments.
        write = page.link if node == stem else page.derive
        write(node, "ppl:arity", str(len(arguments)))
        if declaration := on.catalog.signatures.get(event_type):
            fixed = sum(not formal.rest for formal in declaration.parameters)
            open_ended = fixed < len(declaration.parameters)
            write(node, "ppl:declaredArity", str(max(fixed, len(arguments) * open_ended)))
        for index, argument in enumerate(arguments):
            formal, value = formal_at(declaration, index), argument.value
            if (
                formal
                and formal.object_type
                and isinstance(value, Variable)
                and value.name in typed
            ):
                expected = page.shared(Namespace.OBJECT_TYPE, formal.object_type)
                page.link(f"{stem}:arg{index}", "ppl:expects", expected)


def _derive_order(on: ProcedureWriter, graph: FlowGraph) -> None:
    page = on.page
    by_origin: defaultdict[str, list[Link]] = defaultdict(list)
    for link in links(on.procedure.chart, graph):
        by_origin[link.before].append(link)
    for origin, leaving in by_origin.items():
        node = on.nodes[origin] if origin else on.node
        onward = [(on.nodes[link.after], link.condition is None) for link in leaving if link.after]
        if origin:
            page.derive(node, "ppl:mayBeFollowedBy", *(task for task, _ in onward))
            page.derive(node, "ppl:followedBy", *(task for task, plain in onward if plain))
            tested = (task for task, plain in onward if not plain)
            page.derive(node, "ppl:conditionalFollowedBy", *tested)
        else:
            page.derive(node, "ppl:mayStartWith", *(task for task, _ in onward))
        page.derive(node, "ppl:mayEnd", *(f'"{link.outcome}"' for link in leaving if link.outcome))
        for link in leaving:
            _derive_link(on, node, link)


def _derive_link(on: ProcedureWriter, origin: str, link: Link) -> None:
    if link.condition is None:
        return
    page = on.page
    target = escape(link.after) if link.after else f"end:{link.outcome}"
    node = f":link:{escape(link.before)}:{target}"
    page.derive(node, "a", "ppl:Link")
    page.derive(node, "ppl:before", origin)
    if link.after:
        page.derive(node, "ppl:after", on.nodes[link.after])
    else:
        page.derive(node, "ppl:outcome", f'"{link.outcome}"')
    page.derive(node, "ppl:condition", on.formulas.derived_condition(link.condition))


def _derive_data_flow(on: ProcedureWriter, graph: FlowGraph) -> None:
    variable = on.formulas.variable
    fed: defaultdict[str, list[str]] = defaultdict(list)
    flow = data_flow(on.procedure, graph)
    for step, data in flow.items():
        on.page.derive(on.nodes[step], "ppl:produces", *map(variable, data.produces))
        on.page.derive(on.nodes[step], "ppl:uses", *map(variable, data.uses))
        for producer, carried in data.fed_by.items():
            fed[producer].append(on.nodes[step])
            produced = flow[producer].produces
            if len(produced) > len(carried) < len(set(produced).intersection(data.uses)):
                feed = f":feed:{escape(producer)}:{escape(step)}"
                on.page.derive(feed, "a", "ppl:Feed")
                on.page.derive(feed, "ppl:producer", on.nodes[producer])
                on.page.derive(feed, "ppl:consumer", on.nodes[step])
                on.page.derive(feed, "ppl:carries", *map(variable, carried))
    for producer, users in fed.items():
        on.page.derive(on.nodes[producer], "ppl:feeds", *users)
