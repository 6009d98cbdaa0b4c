"""Renaming what the original names in a vendor's words: a topic, a form, an assignee, a callee."""

from collections.abc import Collection, Iterator
from typing import TypeVar

from lxml import etree

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.vocabulary import ASSIGNMENTS
from ppl_rdf.languages.bpmn.writer.original.counterparts import Original
from ppl_rdf.languages.xml import Element, local_name
from ppl_rdf.model.bindings import BindingKind, Usage
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.names import Name, fold
from ppl_rdf.model.sources import Source
from ppl_rdf.model.steps import Step, Task

_N = TypeVar("_N", bound=Name | None)

# The attributes that hold each kind of name, with their element where that matters.
_PLACES = {
    BindingKind.TOPIC: (
        *("topic", "taskName", "taskDefinition type", "executionListener type"),
        *("taskListener type", "serviceTaskOperator id", "connectorId"),
    ),
    BindingKind.CLASS: ("class", "delegateExpression"),
    BindingKind.FORM: ("formKey", "formRef", "formId", "externalReference"),
    BindingKind.DECISION: ("decisionRef", "decisionId", "ruleFlowGroup", "calledDecisionId"),
}


def rename(original: Original, before: Source, after: Source) -> Source:
    """Makes these edits in the original. Returns the model without those that a merge would see."""
    earlier = {each.id: each for each in before.procedures}
    procedures = []
    for procedure in after.procedures:
        steps = dict(procedure.chart.by_id)
        for old in earlier[procedure.id].chart.steps if procedure.id in earlier else ():
            node = original.node(earlier[procedure.id], old)
            if old.id in steps and node is not None:
                steps[old.id] = _renamed(node, old, steps[old.id])
        procedures.append(replace(procedure, chart=Chart((*steps.values(),), procedure.chart.arcs)))
    return replace(after, procedures=tuple(procedures))


def own_spellings(before: Source, after: Source) -> Source:
    """The model with its agents and types as its own file spells them: a graph has one label."""
    known: dict[Name | None, Name | None] = {}
    for procedure in before.procedures:
        agents = (name for step in procedure.chart.steps for name in step.performers)
        types = (each.object_type for each in procedure.parameters)
        known |= {name: name for name in (*agents, *types)}
    known |= {each.name: each.name for each in after.declarations}

    def spelt(name: _N) -> Name | _N:
        own = known.get(name)
        return own if own and fold(str(own)) == fold(str(name)) else name

    def step_of(step: Step) -> Step:
        return replace(step, lane=spelt(step.lane), performers=tuple(map(spelt, step.performers)))

    procedures = (
        replace(
            each,
            pool=spelt(each.pool),
            parameters=tuple(replace(p, object_type=spelt(p.object_type)) for p in each.parameters),
            chart=Chart(tuple(map(step_of, each.chart.steps)), each.chart.arcs),
        )
        for each in after.procedures
    )
    return replace(after, procedures=tuple(procedures))


def _renamed(node: Element, old: Step, new: Step) -> Step:
    for kind, places in _PLACES.items() if old.bindings != new.bindings else ():
        for usage in (Usage.INVOKES, Usage.NOTIFIES):
            names = (
                {each.name for each in step.bindings if (each.kind, each.usage) == (kind, usage)}
                for step in (old, new)
            )
            _respell(node, places, *names)
    gone, come = (
        set(old.performers) - set(new.performers),
        set(new.performers) - set(old.performers),
    )
    if _respell(node, ASSIGNMENTS, set(map(str, gone)), set(map(str, come))):
        new = replace(new, performers=old.performers)
    if isinstance(old, Task) and isinstance(new, Task):
        if _respell(node, ["processId"], {old.called_element}, {new.called_element}):
            new = replace(new, called_element=old.called_element, callee=None)
        if old.decision and new.decision:
            _respell(node, _PLACES[BindingKind.DECISION], {old.decision.name}, {new.decision.name})
    return new


def _respell(node: Element, places: Collection[str], before: set[str], after: set[str]) -> bool:
    """Replaces a name, if just one has given way to another. Returns whether it was found."""
    if len(before - after) != 1 or len(after - before) != 1:
        return False
    (old,), (new,), is_found = before - after, after - before, False

    def respelled(text: str) -> str:
        nonlocal is_found
        spellings = {old: new, f"${{{old}}}": f"${{{new}}}", f"#{{{old}}}": f"#{{{new}}}"}
        items = text.split(",")
        is_found |= any(item.strip() in spellings for item in items)
        return ",".join(i.replace(i.strip(), spellings.get(i.strip(), i.strip())) for i in items)

    for element in _own(node):
        tag = local_name(element)
        for key, text in element.items():
            name = str(key).rpartition("}")[2]
            if name in places or f"{tag} {name}" in places:
                element.set(key, respelled(str(text)))
        if tag in places and element.text:
            element.text = respelled(element.text)
    return is_found


def _own(node: Element) -> Iterator[Element]:
    """A node, its event definitions and its extensions, but no step inside it."""
    yield node
    for child in node.iterchildren(etree.Element):
        if child.tag.endswith(("extensionElements", "EventDefinition")):
            yield from child.iter(etree.Element)
