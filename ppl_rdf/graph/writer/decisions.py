"""The facts about decisions, and about the tasks that ask for them."""

from ppl_rdf.graph.writer.turtle import TurtleWriter, literal
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import (
    Column,
    DataItem,
    Decision,
    DecisionCall,
    DecisionKind,
    DecisionTable,
    Dialect,
    Expression,
)
from ppl_rdf.model.iris import escape

DECISION_CLASSES = {
    DecisionKind.DECISION: "Decision",
    DecisionKind.KNOWLEDGE: "BusinessKnowledge",
    DecisionKind.INPUT: "InputData",
    DecisionKind.SERVICE: "DecisionService",
}


def state_decision_call(out: TurtleWriter, task: str, call: DecisionCall, catalog: Catalog) -> None:
    """States which decision a task asks for, and what it does with the result."""
    out.state(
        task,
        calledDecision=call.name,
        resultForm=call.form,
        resultName=call.variable,
        resultMapped=call.mapped,
    )
    if call.ref:
        out.link(task, "ppl:decision", out.reference(catalog.decision_iri(call.ref)))


def state_decision(out: TurtleWriter, decision: Decision, source: str, index: int) -> None:
    """States a decision, which has this index among those of the node `source`."""
    node = f":decision:{escape(decision.id)}"
    out.link(node, "a", f"ppl:{DECISION_CLASSES[decision.kind]}, ppl:DecisionElement")
    out.describe(node, decision.name, decision.comment)
    out.link(node, "ppl:source", source)
    out.state(
        node,
        sourceId=decision.id,
        index=index,
        line=decision.position.line or None,
        sharesOutputs=decision.shares_outputs,
    )
    out.link(node, "ppl:requirement", *(f":decision:{escape(each)}" for each in decision.requires))
    out.link(node, "ppl:importedRequirement", *map(literal, decision.imports))
    _state_item(out, node, "ppl:dataItem", f"{node}:item", decision.variable)
    for place, item in enumerate(decision.parameters):
        _state_item(out, node, "ppl:formalItem", f"{node}:formal{place}", item, place)
    if isinstance(decision.logic, DecisionTable):
        out.link(node, "ppl:logic", f"{node}:table")
        _state_table(out, node, decision.logic)
    elif decision.logic:
        _state_expression(out, node, "ppl:logic", f"{node}:logic", decision.logic)


def _state_item(
    out: TurtleWriter, owner: str, link: str, node: str, item: DataItem, index: int | None = None
) -> None:
    if item == DataItem() and index is None:
        return
    out.link(owner, link, node)
    out.link(node, "a", "ppl:DataItem")
    out.describe(node, item.name)
    out.state(node, typeName=item.type, allowedValues=item.allowed, index=index)
    for place, part in enumerate(item.parts):
        _state_item(out, node, "ppl:component", f"{node}:{place}", part, place)


def _state_expression(
    out: TurtleWriter, owner: str, link: str, node: str, of: Expression, index: int | None = None
) -> None:
    out.link(owner, link, node)
    out.link(node, "a", "ppl:DecisionExpression")
    dialect = "" if of.dialect == Dialect.FEEL else of.dialect
    out.state(node, text=of.text, dialect=dialect, index=index)


def _state_table(out: TurtleWriter, stem: str, table: DecisionTable) -> None:
    node = f"{stem}:table"
    out.link(node, "a", "ppl:DecisionTable")
    out.state(node, hitPolicy=table.hit_policy, aggregation=table.aggregation)
    for side, columns in (("input", table.inputs), ("output", table.outputs)):
        for index, column in enumerate(columns):
            out.link(node, f"ppl:{side}Column", f"{stem}:{side}{index}")
            _state_column(out, f"{stem}:{side}{index}", column, index)
    out.link(node, "ppl:row", *(f"{stem}:row{index}" for index in range(len(table.rows))))
    for index, row in enumerate(table.rows):
        name = f"{stem}:row{index}"
        out.link(name, "a", "ppl:Row")
        out.describe(name, "", row.comment)
        out.state(name, index=index, sourceId=row.source_id, line=row.position.line or None)
        for side, cells in (("input", row.tests), ("output", row.outputs)):
            for place, cell in enumerate(cells):
                _state_expression(
                    out, name, f"ppl:{side}Entry", f"{name}:{side}{place}", cell, place
                )


def _state_column(out: TurtleWriter, node: str, column: Column, index: int) -> None:
    out.link(node, "a", "ppl:Column")
    out.describe(node, column.label)
    out.state(node, index=index)
    _state_item(out, node, "ppl:dataItem", f"{node}:item", column.item)
    if column.expression:
        _state_expression(out, node, "ppl:logic", f"{node}:logic", column.expression)
