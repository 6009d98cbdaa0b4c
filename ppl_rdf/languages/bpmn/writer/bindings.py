"""What a step is bound to, as extensions: its worker in its engine's words, and the rest in ours.

An engine's input or mapping needs a value, which the model lacks. One with none would deploy, and
then do something else than its source.
"""

from collections.abc import Iterable, Iterator

from lxml import etree

from ppl_rdf._util.xml_text import xml_characters
from ppl_rdf.languages.bpmn.reader.decisions import CAMUNDA, FLOWABLE
from ppl_rdf.languages.bpmn.vocabulary import NODES, OMITS, OMITTED_RULES, OURS, default_mappings
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.bindings import Binding, BindingKind, CallMappings, Usage
from ppl_rdf.model.sources import Procedure, ProcessEngine
from ppl_rdf.model.steps import Annotation, Gateway, Step, Task, TaskType

_ZEEBE = "{http://camunda.org/schema/zeebe/1.0}"
_PREFIXES = {OURS: "ppl", _ZEEBE: "zeebe"}
_ATTRIBUTES = {ProcessEngine.CAMUNDA_7: CAMUNDA, ProcessEngine.FLOWABLE: FLOWABLE}
_EXTERNAL = {ProcessEngine.CAMUNDA_7: "external", ProcessEngine.FLOWABLE: "external-worker"}
_WORKED = (TaskType.SERVICE, TaskType.SEND, TaskType.BUSINESS_RULE)


def of_process(procedure: Procedure) -> Iterator[Annotation]:
    """A process's listeners, and the values that its forms offer."""
    yield from _listed(procedure.bindings)
    for parameter in procedure.parameters:
        if parameter.choices:
            field = _element(OURS, "choices", variable=parameter.name, type="enum")
            field.extend(_element(OURS, "value", id=choice) for choice in parameter.choices)
            yield _extension(field)


def of_step(step: Step, engine: ProcessEngine) -> Iterator[Annotation]:
    """A step's bindings and mappings."""
    keeps_vendors = any(key[:1] == "{" or key == "extensionElements" for key, _ in step.annotations)
    is_call = isinstance(step, Task) and step.is_call
    for binding in step.bindings:
        native = [] if keeps_vendors else _native(step, binding, engine)
        yield from native or _listed([binding])
    for assignment in step.assignments:
        yield _extension(_element(OURS, "assignment", **assignment._asdict()))
    omitted = ["listeners"] * step.has_listener
    if isinstance(step, Gateway) and step.takes_first:
        omitted.append("preference")
    marks = step.simplifications
    if lacked := [m for m in marks if step.kind not in NODES or m in OMITTED_RULES.values()]:
        omitted.append("rules" if any(mark.removes for mark in lacked) else "limits")
    if is_call and step.mappings != default_mappings(engine):
        if step.mappings:
            yield _extension(_mappings(step.mappings))
        else:
            omitted.append("mappings")
    if omitted:
        yield Annotation(OMITS, " ".join(omitted))
    if step.writes_listed and not step.mappings:
        yield Annotation(f"{OURS}listsWrites", "true")


def _native(step: Step, binding: Binding, engine: ProcessEngine) -> list[Annotation]:
    """The topic of a task, if it is the only one and is a plain name."""
    kind, name, usage = binding
    alike = sum((each.kind, each.usage) == (kind, usage) for each in step.bindings)
    is_plain = alike == 1 and not name.startswith("=") and "{" not in name
    if (kind, usage) != (BindingKind.TOPIC, Usage.INVOKES) or not is_plain:
        return []
    if engine is ProcessEngine.CAMUNDA_8:
        return [_extension(_element(_ZEEBE, "taskDefinition", type=name))]
    if (space := _ATTRIBUTES.get(engine)) and step.task_type in _WORKED:
        return [Annotation(f"{space}type", _EXTERNAL[engine]), Annotation(f"{space}topic", name)]
    return []


def _listed(bindings: Iterable[Binding]) -> Iterator[Annotation]:
    for kind, name, usage in bindings:
        yield _extension(_element(OURS, "binding", usage=usage, kind=kind, name=name))


def _mappings(mappings: CallMappings) -> Element:
    flags = {"passesAll": mappings.passes_all, "returnsAll": mappings.returns_all}
    element = _element(OURS, "mappings", **{key: "true" * held for key, held in flags.items()})
    for tag, listed in (("in", mappings.inputs), ("out", mappings.outputs)):
        element.extend(_element(OURS, tag, **each._asdict()) for each in listed)
    return element


def _element(space: str, tag: str, **attributes: str) -> Element:
    said = {key: xml_characters(str(text)) for key, text in attributes.items() if text}
    return etree.Element(space + tag, said, nsmap={_PREFIXES[space]: space[1:-1]})


def _extension(element: Element) -> Annotation:
    return Annotation("extensionElements", etree.tostring(element, encoding="unicode"))
