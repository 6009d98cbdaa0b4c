"""What a step or a procedure is bound to, from its facts."""

from collections.abc import Iterator
from typing import Any

from ppl_rdf.graph.reader.descriptions import NodeDescription, shown
from ppl_rdf.graph.reader.formulas import FormulaReader
from ppl_rdf.graph.writer.bindings import BOUND_CLASSES
from ppl_rdf.model.bindings import (
    Assignment,
    Binding,
    BindingKind,
    CallMappings,
    Usage,
    VariableMapping,
)
from ppl_rdf.model.iris import Namespace

_KINDS = {name: kind for kind, name in BOUND_CLASSES.items()}
_MINTED = {kind.value: kind for kind in BindingKind}


def read_bindings(formulas: FormulaReader, about: NodeDescription) -> tuple[Binding, ...]:
    """The bindings that a node states. What it sends and receives follows from its triggers."""
    return tuple(sorted(set(_bindings(formulas, about))))


def _bindings(formulas: FormulaReader, about: NodeDescription) -> Iterator[Binding]:
    for usage in Usage:
        for node in about.all(usage.value):
            name = formulas.names.name(Namespace.BINDING, node)
            classes = (_KINDS[each] for each in formulas.graph[node].classes if each in _KINDS)
            if (kind := _MINTED.get(name.space) or next(classes, None)) is None:
                raise about.fault(f"is bound to {shown(node)}; give that a class such as ppl:Topic")
            if usage not in (Usage.SENDS, Usage.RECEIVES):
                yield Binding(kind, name.key, usage)


def read_step_bindings(formulas: FormulaReader, about: NodeDescription) -> dict[str, Any]:
    """The fields of a step that say what it is bound to."""

    def mappings(name: str) -> tuple[VariableMapping, ...]:
        parts = (formulas.graph[node] for node in about.all(name))
        found = (VariableMapping(p.text("targetPath"), p.text("sourcePath")) for p in parts)
        return tuple(sorted(found))

    inputs, outputs = mappings("inputMapping"), mappings("outputMapping")
    call = None
    if inputs or outputs or about.all("passesAll") or about.all("returnsAll"):
        call = CallMappings(inputs, outputs, about.flag("passesAll"), about.flag("returnsAll"))
    assignments = (
        Assignment(part.text("targetPath"), part.text("sourcePath"), part.text("computedAs"))
        for part in map(formulas.graph.__getitem__, about.all("assignment"))
    )
    return {
        "assignments": tuple(sorted(assignments)),
        "bindings": read_bindings(formulas, about),
        "has_listener": about.flag("hasListener"),
        "writes_listed": about.flag("writesListed"),
        "mappings": call,
    }
