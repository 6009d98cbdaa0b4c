"""The derived layer of a procedure, written out so that a store needs no reasoner."""

from collections import defaultdict
from collections.abc import Sequence

from ppl_rdf.behaviour.summary import Summary
from ppl_rdf.behaviour.waits import wait_kinds
from ppl_rdf.flow.control_flow import FlowGraph, flow_graph, loops
from ppl_rdf.flow.data_flow import data_flow
from ppl_rdf.flow.links import Link, links
from ppl_rdf.graph.writer.blocks import derive_blocks
from ppl_rdf.graph.writer.stated import ProcedureWriter
from ppl_rdf.model.charts import Chart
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
        *("arity", "declaredArity", "expects", "waitKind", "linksDeferred"),
    }
)
# What the local names of derived nodes begin with.
DEFERRED_NODES = "deferred:"
DERIVED_NODES = ("link:", "when:", "block:", "feed:", DEFERRED_NODES)

_LONGEST_ROW = 50  # of optional tasks; the links of a longer one are written only on request


def derive_procedure(proc: ProcedureWriter, summary: Summary) -> None:
    """Writes the derived layer of a procedure: order, behaviour, types and data flow."""
    chart = proc.procedure.chart
    proc.out.derive(proc.node, "ppl:possibleTask", *(proc.nodes[task.id] for task in chart.tasks))
    _derive_types(proc)
    graph = flow_graph(chart)
    _derive_order(proc, graph)
    for step in chart.steps:
        if isinstance(step, Task | Scope):
            agents = proc.procedure.agents(step)
            references = (proc.out.shared(Namespace.AGENT, agent) for agent in agents)
            proc.out.derive(proc.nodes[step.id], "ppl:agent", *references)
    _derive_behaviour(proc, summary)
    for step_id, heads in loops(chart).items():
        if isinstance(chart[step_id], Task | Gateway):
            proc.out.derive(
                proc.nodes[step_id], "ppl:inLoop", *(proc.nodes[head] for head in heads)
            )
    for step_id, kind in wait_kinds(proc.catalog, proc.procedure).items():
        proc.out.derive(proc.nodes[step_id], "ppl:waitKind", f'"{kind}"')
    _derive_signatures(proc)
    derive_blocks(proc)
    if proc.procedure.parameters:
        _derive_data_flow(proc, graph)


def _derive_behaviour(proc: ProcedureWriter, summary: Summary) -> None:
    out, dead = proc.out, set(summary.dead)
    out.derive(proc.node, "ppl:mandatoryTask", *(proc.nodes[task] for task in summary.mandatory))
    out.derive(proc.node, "ppl:verdict", f'"{summary.verdict}"')
    if not summary.exact:
        out.derive(proc.node, "ppl:exact", "false")
    for step in summary.dead:
        out.derive(proc.nodes[step], "ppl:dead", "true")
    called: dict[str, None] = {}
    for task in proc.procedure.chart.tasks:
        if callees := proc.catalog.callees(task):
            references = [out.reference(proc.catalog.iri(each)) for each in callees]
            out.derive(proc.nodes[task.id], "ppl:calls", *references)
            for callee, reference in zip(callees, references, strict=True):
                applies = callee.precondition is None or truth(callee.precondition) is not False
                if applies and task.id not in dead:
                    called[reference] = None
    out.derive(proc.node, "ppl:mayCall", *called)


def _derive_types(proc: ProcedureWriter) -> None:
    """Each procedure is a subtype of its action, as the paper has alternative procedures."""
    out, procedure = proc.out, proc.procedure
    own, own_step = ":own:event-type", ":own:step-type"
    out.link(own, "a", "owl:Class, ppl:EventType")
    out.describe(own, f"doing {procedure.name}")
    out.link(own_step, "a", "owl:Class, ppl:StepType")
    out.describe(own_step, f"{procedure.name} step")
    out.link(own_step, "ppl:eventTypeFor", own)
    if procedure.cue:
        action = out.shared(Namespace.EVENT_TYPE, procedure.cue.event_type)
        out.link(own, "rdfs:subClassOf", action)
        action_step = out.shared(Namespace.STEP_TYPE, procedure.cue.event_type)
        out.link(own_step, "rdfs:subClassOf", action_step)
        out.link(proc.node, "ppl:eventType", action)
    else:
        out.link(own_step, "rdfs:subClassOf", "ppl:Step")
        out.link(proc.node, "ppl:eventType", own)


def _derive_signatures(proc: ProcedureWriter) -> None:
    """What each call gives and what its declaration takes, for the lint shapes to compare."""
    out, cue = proc.out, proc.procedure.cue
    typed = {parameter.name for parameter in proc.procedure.parameters if parameter.object_type}
    calls = [
        (proc.nodes[task.id], f":step:{escape(task.id)}", task.event_type, task.arguments)
        for task in proc.procedure.chart.tasks
        if task.goal
    ]
    if cue:
        calls.append((":own:cue", ":own:cue", cue.event_type, cue.arguments))
    for node, stem, event_type, arguments in calls:
        # The digest covers a procedure's steps, but not its cue or their arguments.
        write = out.link if node == stem else out.derive
        write(node, "ppl:arity", str(len(arguments)))
        if declaration := proc.catalog.signatures.get(event_type):
            fixed = sum(not formal.rest for formal in declaration.parameters)
            open_ended = fixed < len(declaration.parameters)
            declared = max(fixed, len(arguments)) if open_ended else fixed
            write(node, "ppl:declaredArity", str(declared))
        for index, argument in enumerate(arguments):
            formal, value = formal_at(declaration, index), argument.value
            if (
                formal
                and formal.object_type
                and isinstance(value, Variable)
                and value.name in typed
            ):
                expected = out.shared(Namespace.OBJECT_TYPE, formal.object_type)
                out.link(f"{stem}:arg{index}", "ppl:expects", expected)


def _derive_order(proc: ProcedureWriter, graph: FlowGraph) -> None:
    out = proc.out
    by_origin: defaultdict[str, list[Link]] = defaultdict(list)
    every = _links_to_write(proc.procedure.chart, graph)
    for link in every:
        by_origin[link.before].append(link)
    if is_deferred := are_too_many(every):
        out.derive(proc.node, "ppl:linksDeferred", "true")
    for origin, leaving in by_origin.items():
        node = proc.nodes[origin] if origin else proc.node
        onward = [
            (proc.nodes[link.after], link.condition is None) for link in leaving if link.after
        ]
        if origin:
            out.derive(node, "ppl:mayBeFollowedBy", *(task for task, _ in onward))
            out.derive(node, "ppl:followedBy", *(task for task, plain in onward if plain))
            tested = (task for task, plain in onward if not plain)
            out.derive(node, "ppl:conditionalFollowedBy", *tested)
        else:
            out.derive(node, "ppl:mayStartWith", *(task for task, _ in onward))
        out.derive(node, "ppl:mayEnd", *(f'"{link.outcome}"' for link in leaving if link.outcome))
        for link in () if is_deferred else leaving:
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
    out.derive(node, "a", "ppl:Link")
    out.derive(node, "ppl:before", proc.nodes[link.before] if link.before else proc.node)
    if link.after:
        out.derive(node, "ppl:after", proc.nodes[link.after])
    else:
        out.derive(node, "ppl:outcome", f'"{link.outcome}"')
    out.derive(node, "ppl:condition", proc.formulas.derived_condition(link.condition, stem))


def _derive_data_flow(proc: ProcedureWriter, graph: FlowGraph) -> None:
    variable = proc.formulas.variable
    fed: defaultdict[str, list[str]] = defaultdict(list)
    flow = data_flow(proc.procedure, graph)
    for step, data in flow.items():
        proc.out.derive(proc.nodes[step], "ppl:produces", *map(variable, data.produces))
        proc.out.derive(proc.nodes[step], "ppl:uses", *map(variable, data.uses))
        for producer, carried in data.fed_by.items():
            fed[producer].append(proc.nodes[step])
            produced = flow[producer].produces
            if len(produced) > len(carried) < len(set(produced).intersection(data.uses)):
                feed = f":feed:{escape(producer)}:{escape(step)}"
                proc.out.derive(feed, "a", "ppl:Feed")
                proc.out.derive(feed, "ppl:producer", proc.nodes[producer])
                proc.out.derive(feed, "ppl:consumer", proc.nodes[step])
                proc.out.derive(feed, "ppl:carries", *map(variable, carried))
    for producer, users in fed.items():
        proc.out.derive(proc.nodes[producer], "ppl:feeds", *users)
