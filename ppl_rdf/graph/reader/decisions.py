"""Decisions, and the calls of them, from the stated layer."""

from collections.abc import Sequence

from ppl_rdf.graph.reader.descriptions import COMMENT, Descriptions, NodeDescription, shown
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.writer.decisions import DECISION_CLASSES
from ppl_rdf.model.decisions import (
    Aggregation,
    Column,
    DataItem,
    Decision,
    DecisionCall,
    DecisionTable,
    Dialect,
    Expression,
    HitPolicy,
    ResultForm,
    Row,
)

_KINDS = {name: kind for kind, name in DECISION_CLASSES.items()}


def read_decision_call(task: NodeDescription) -> DecisionCall | None:
    """The decision that a task asks for. Linking finds it again, by its name."""
    if not (name := task.text("calledDecision")):
        return None
    task.optional("decision")
    form = task.choice("resultForm", ResultForm) or ResultForm.VALUE
    return DecisionCall(name, form, task.text("resultName"), task.flag("resultMapped"))


def read_decisions(
    graph: Descriptions, parts: Sequence[NodeDescription], path: str
) -> tuple[Decision, ...]:
    """The decisions, and what they require, among the parts of the source with this path."""
    nodes = [part for part in parts if not _KINDS.keys().isdisjoint(part.classes)]
    ids = {about.node: about.text("sourceId") or about.label for about in nodes}
    for about in nodes if len({*ids.values(), ""}) <= len(ids) else ():
        if not ids[about.node] or [*ids.values()].count(ids[about.node]) > 1:
            raise about.fault("needs a ppl:sourceId of its own")
    return tuple(_decision(graph, about, path, ids) for about in nodes)


def _decision(
    graph: Descriptions, about: NodeDescription, path: str, ids: dict[Node, str]
) -> Decision:
    about.one("source")
    required = about.all("requirement")
    for node in required:
        if node not in ids:
            raise about.fault(f"has the ppl:requirement {shown(node)}, which is not in its source")
    logic: DecisionTable | Expression | None = None
    if (held := about.optional("logic")) is not None:
        is_table = "DecisionTable" in graph[held].classes
        logic = _table(graph, graph[held]) if is_table else _expression(graph[held])
    return Decision(
        source=path,
        id=ids[about.node],
        name=about.label or ids[about.node],
        kind=next(_KINDS[name] for name in about.classes if name in _KINDS),
        variable=_own_item(graph, about),
        parameters=tuple(_item(graph, each, set()) for each in _listed(graph, about, "formalItem")),
        requires=tuple(sorted(ids[node] for node in required)),
        imports=tuple(sorted(getattr(n, "value", "") for n in about.all("importedRequirement"))),
        logic=logic,
        shares_outputs=about.flag("sharesOutputs"),
        comment=about.wording(COMMENT),
        position=about.position(),
    )


def _listed(graph: Descriptions, about: NodeDescription, name: str) -> list[NodeDescription]:
    return graph.in_order(about.all(name))


def _own_item(graph: Descriptions, owner: NodeDescription) -> DataItem:
    node = owner.optional("dataItem")
    return DataItem() if node is None else _item(graph, graph[node], set())


def _item(graph: Descriptions, about: NodeDescription, seen: set[Node], depth: int = 0) -> DataItem:
    if about.node in seen or depth > 50:
        raise about.fault("is a ppl:component twice over, or is nested too deep")
    seen.add(about.node)
    parts = tuple(_item(graph, p, seen, depth + 1) for p in _listed(graph, about, "component"))
    return DataItem(about.label, about.text("typeName"), about.text("allowedValues"), parts)


def _expression(about: NodeDescription) -> Expression:
    return Expression(about.text("text"), about.text("dialect") or Dialect.FEEL.value)


def _table(graph: Descriptions, about: NodeDescription) -> DecisionTable:
    inputs, outputs = (
        tuple(_column(graph, each) for each in _listed(graph, about, name))
        for name in ("inputColumn", "outputColumn")
    )
    if not outputs or not all(column.expression for column in inputs):
        raise about.fault("needs a ppl:outputColumn, and a ppl:logic for each ppl:inputColumn")
    rows = []
    for row in _listed(graph, about, "row"):
        tests = tuple(map(_expression, _listed(graph, row, "inputEntry")))
        values = tuple(map(_expression, _listed(graph, row, "outputEntry")))
        if (len(tests), len(values)) != (len(inputs), len(outputs)):
            raise row.fault("needs one entry for each column of its table")
        rows.append(Row(tests, values, row.wording(COMMENT), row.text("sourceId"), row.position()))
    policy = about.required("hitPolicy", HitPolicy)
    aggregation = about.choice("aggregation", Aggregation)
    if aggregation and policy is not HitPolicy.COLLECT:
        raise about.fault("has a ppl:aggregation, which only the ppl:hitPolicy COLLECT takes")
    return DecisionTable(inputs, outputs, tuple(rows), policy, aggregation)


def _column(graph: Descriptions, about: NodeDescription) -> Column:
    logic = about.optional("logic")
    expression = None if logic is None else _expression(graph[logic])
    return Column(_own_item(graph, about), about.label, expression)
