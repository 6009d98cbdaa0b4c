"""Random edits of a model, and a judge of the file that is written after one."""

from dataclasses import replace
from typing import NamedTuple

from lxml import etree

from ppl_rdf.languages import bpmn
from ppl_rdf.languages.expressions import parse_expression
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Answer
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import shared_by_label
from ppl_rdf.model.steps import Gateway, Handler, Mode, Task, TriggerKind
from tests.languages.bpmn.diagrams import schema


class Edit(NamedTuple):
    chart: Chart
    own: set  # the ids of the elements that it may change
    shows: object  # a test of the chart that is read back


def _with(chart, old, new):
    steps = tuple(new if each is old else each for each in chart.steps)
    return Chart(steps, tuple(new if each is old else each for each in chart.arcs))


def _changed(chart, step, **fields):
    def shows(again):
        return all(getattr(again[step.id], name) == held for name, held in fields.items())

    return Edit(_with(chart, step, replace(step, **fields)), {step.id}, shows)


def _flows(chart):
    return [arc for arc in chart.arcs if arc.id and not arc.kind]


def _arc(chart, name):
    return next(arc for arc in chart.arcs if arc.id == name)


def relabel(chart, rng):
    label = 'Pay <now> & "then"'
    return _changed(chart, rng.choice(chart.tasks), label=label, event_type=shared_by_label(label))


def comment(chart, rng):
    return _changed(chart, rng.choice(chart.steps), comment="Said anew.")


def retype(chart, rng):
    plain = [t for t in chart.tasks if t.kind == "task" and not t.performers]
    return _changed(chart, rng.choice(plain), kind="manualTask")


def assign(chart, rng):
    task = rng.choice([each for each in chart.tasks if not each.performers])
    return _changed(chart, task, performers=(shared_by_label("Night shift"),))


def retrigger(chart, rng):
    named = (TriggerKind.MESSAGE, TriggerKind.SIGNAL)
    events = [
        s for s in chart.steps if [t.kind in named for t in getattr(s, "triggers", ())] == [1]
    ]
    event = rng.choice([each for each in events if not each.bindings])
    return _changed(chart, event, triggers=(replace(event.triggers[0], name="Another"),))


def change_lane(chart, rng):
    task = rng.choice(
        [t for t in chart.tasks if t.lane and not t.scope and t.id not in chart.handlers]
    )
    lane = rng.choice([step.lane for step in chart.steps if step.lane not in (None, task.lane)])
    edit = _changed(chart, task, lane=lane)
    return edit._replace(
        own={task.id, *(a.id for a in chart.arcs if task.id in (a.source, a.target))}
    )


def _choices(chart):
    splits = (s for s in chart.steps if isinstance(s, Gateway) and s.mode is Mode.EXCLUSIVE)
    ways = ([a for a in chart.outgoing[s.id] if a.id and not a.otherwise] for s in splits)
    return [arcs for arcs in ways if len(arcs) > 1]


def recondition(chart, rng):
    arc, test = rng.choice(rng.choice(_choices(chart))), parse_expression("${amount > 5}")
    edited = _with(chart, arc, replace(arc, condition=test))
    return Edit(edited, {arc.id}, lambda again: _arc(again, arc.id).condition == test)


def reorder(chart, rng):
    first, second = rng.choice(_choices(chart))[:2]
    arcs = tuple(second if a is first else first if a is second else a for a in chart.arcs)

    def shows(again):
        return [arc.id for arc in again.outgoing[first.source]][:2] == [second.id, first.id]

    return Edit(Chart(chart.steps, arcs), set(), shows)


def retarget(chart, rng):
    arc = rng.choice(_flows(chart))
    beside = [t for t in chart.tasks if t.scope == chart[arc.source].scope and t.id != arc.target]
    target = rng.choice(beside).id
    edited = _with(chart, arc, replace(arc, target=target))
    return Edit(edited, {arc.id}, lambda again: _arc(again, arc.id).target == target)


def insert(chart, rng):
    arc = rng.choice(_flows(chart))
    beside = chart[arc.target]
    new = Task(
        id="added",
        source_id="added",
        label="Added",
        event_type=shared_by_label("Added"),
        scope=beside.scope,
        lane=beside.lane,
    )
    edited = _with(chart, arc, replace(arc, target=new.id))
    edited = Chart((*edited.steps, new), (*edited.arcs, Arc(new.id, arc.target)))

    def shows(again):
        onward = [each.target for each in again.outgoing["added"]]
        return (_arc(again, arc.id).target, onward) == ("added", [arc.target])

    return Edit(edited, {arc.id}, shows)


def delete(chart, rng):
    hosts = {step.host for step in chart.steps if isinstance(step, Handler)}
    free = [t for t in chart.tasks if t.id not in hosts and len(chart.children[t.scope]) > 1]
    task = rng.choice(free)
    gone = [arc for arc in chart.arcs if task.id in (arc.source, arc.target)]
    if any(isinstance(arc.condition, Answer) or arc.otherwise for arc in gone):
        raise IndexError  # that changes what the other flows of the split mean
    steps = tuple(step for step in chart.steps if step is not task)
    edited = Chart(steps, tuple(arc for arc in chart.arcs if arc not in gone))
    return Edit(edited, {task.id, *(arc.id for arc in gone)}, lambda c: task.id not in c.by_id)


EDITS = [
    *(relabel, comment, retype, assign, retrigger, change_lane),
    *(recondition, reorder, retarget, insert, delete),
]


def said(text):
    """What each element with an id says itself, but for the lists that name other elements."""

    def form(element):
        lists = ("incoming", "outgoing", "flowNodeRef")
        inner = [
            e for e in element.iterchildren("*") if not e.get("id") and not e.tag.endswith(lists)
        ]
        return element.tag, dict(element.attrib), (element.text or "").strip(), [*map(form, inner)]

    root = etree.fromstring(text.encode())
    return {each.get("id"): (each, form(each)) for each in root.iterfind(".//*[@id]")}


def belongs(element, own):
    """Whether an element is an edited one, a part of one, or a line, note or figure of one."""
    root = element.getroottree()
    for _ in range(3):
        ties = (e for e in root.iter("{*}association", "{*}messageFlow"))
        ends = ({e.get("id"), e.get("sourceRef"), e.get("targetRef")} for e in ties)
        notes = {
            e.get("id") for e in root.iter("{*}textAnnotation", "{*}association", "{*}messageFlow")
        }
        own = own.union(*(each & notes for each in ends if each & own))
        own |= {e.get("id") for o in root.iter("*") if o.get("id") in own for e in o.iter("*")}
        own -= {None}
    names = [(e.get("id"), e.get("bpmnElement")) for e in (element, *element.iterancestors())]
    return any((name or "").rpartition(":")[2] in own for pair in names for name in pair)


def check_edit(source, edit_of, rng):
    """Makes one edit, if the source has a place for it, and says whether it had."""
    try:
        procedure = rng.choice([each for each in source.procedures if each.chart.steps])
        edit = edit_of(procedure.chart, rng)
    except IndexError:
        return False
    procedures = (replace(p, chart=edit.chart) if p is procedure else p for p in source.procedures)
    gone = procedure.chart.by_id.keys() - edit.chart.by_id.keys()
    messages = (m for m in source.messages if not gone & {m.sender.step, m.receiver.step})
    edited = replace(source, procedures=tuple(procedures), messages=tuple(messages))
    output = bpmn.write(Catalog((edited,)))
    (text,) = output.files.values()
    assert [each.message for each in output.diagnostics if "no place" not in each.message] == []
    (again,) = bpmn.read(Input(source.path, text.encode(), extensions=True))
    assert edit.shows(next(each for each in again.procedures if each.id == procedure.id).chart)
    before, after = said(source.original), said(text)
    changed = [old for name, old in before.items() if old[1] != after.get(name, (0, 0))[1]]
    assert [old.get("id") for old, _ in changed if not belongs(old, edit.own)] == []
    if schema().validate(etree.fromstring(source.original.encode())):
        schema().assertValid(etree.fromstring(text.encode()))
    return True
