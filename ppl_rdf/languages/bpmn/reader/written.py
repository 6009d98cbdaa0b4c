"""The extensions in which our own writer says what a step is bound to. They add to a vendor's."""

from collections.abc import Iterator

from ppl_rdf.languages.bpmn.reader.definitions import is_true
from ppl_rdf.languages.bpmn.vocabulary import OURS
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.bindings import (
    Assignment,
    Binding,
    BindingKind,
    CallMappings,
    Usage,
    VariableMapping,
)


def written_binding(element: Element) -> Iterator[Binding]:
    """What a `ppl:binding` says, unless its words are unknown."""
    kind, name, usage = (element.get(key, "") for key in ("kind", "name", "usage"))
    if name and kind in tuple(BindingKind) and usage in tuple(Usage):
        yield Binding(BindingKind(kind), name, Usage(usage))


def written_assignment(element: Element) -> Assignment:
    """What a `ppl:assignment` says."""
    return Assignment(*(element.get(key, "") for key in Assignment._fields))


def lists_writes(step: Element) -> bool:
    """Whether the engine lets a step write only the variables that its bindings name."""
    return is_true(step.get(f"{OURS}listsWrites"))


def written_mappings(call: Element, stated: CallMappings) -> CallMappings:
    """A call's `ppl:mappings`, with any that were since added in its engine's words."""
    written = call.find(f"{{*}}extensionElements/{OURS}mappings")
    if written is None:
        return stated

    def both(tag: str, others: tuple[VariableMapping, ...]) -> tuple[VariableMapping, ...]:
        listed = written.iterchildren(OURS + tag)
        own = (VariableMapping(each.get("target", ""), each.get("source", "")) for each in listed)
        return tuple(sorted({*own, *others}))

    return CallMappings(
        both("in", stated.inputs),
        both("out", stated.outputs),
        is_true(written.get("passesAll")),
        is_true(written.get("returnsAll")),
    )
