"""Saved traces, read back whole."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from typing import Any

import pyoxigraph as ox

from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import RDF, RDFS, XSD
from ppl_rdf.languages.files import File
from ppl_rdf.languages.rdf_parser import parse
from ppl_rdf.languages.registry import READABLE, by_extension
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, UnknownNameError, errors_in
from ppl_rdf.model.io import MAX_NESTING, Input
from ppl_rdf.model.steps import ProcedureRef
from ppl_rdf.model.terms import Compound, Constant, Symbol, Term, Variable, Verbatim
from ppl_rdf.runs.schema import PROV, RUN, SCHEMA, VERSION, SpecialKind, StoredField
from ppl_rdf.runs.trace import ConditionResult, Occurrence, Trace
from ppl_rdf.runs.trace_linker import locate
from ppl_rdf.saving import StrPath

__all__ = ["read_trace", "read_traces"]

_NAMESPACES = {"run": RUN, "prov": PROV, "rdfs": RDFS}
_NAMED_TERMS: Mapping[str, Callable[[str], Term]] = {
    "symbol": Symbol,
    "variable": Variable,
    "verbatim": Verbatim,
}


def read_traces(file: StrPath, catalog: Catalog | None = None) -> list[Trace]:
    """All the traces in a file of any RDF syntax. With a catalog, they are located in it."""
    name = os.fspath(file)
    language = by_extension(name, READABLE)
    with errors_in(name):
        data = File(name, name).read()
        graph = Triples(parse(Input("trace", data, language=language.name if language else "")))
        kind = ox.NamedNode(f"{RUN}Trace")
        nodes = [node for node in graph.about if kind in graph.objects(node, f"{RDF}type")]
        if not nodes:
            raise InputError.at("there is no trace here; give the file to which a run was saved")
        traces = [_Reader(graph, node).trace() for node in nodes]
        return [locate(trace, catalog) for trace in traces] if catalog else traces


def read_trace(file: StrPath, catalog: Catalog | None = None, name: str | None = None) -> Trace:
    """The only trace in a file, or the one with this name, such as a case of a log."""
    traces = read_traces(file, catalog)
    fitting = [trace for trace in traces if name in (None, trace.name)]
    if name is not None and not fitting:
        raise UnknownNameError("trace", name, (trace.name for trace in traces))
    if len(fitting) > 1:
        message = f"there are {len(fitting)} traces here; name one, such as {fitting[0].name!r}"
        raise InputError.at(message, file=os.fspath(file))
    return fitting[0]


@cache
def _required(kind: Any) -> frozenset[str]:
    if is_dataclass(kind):
        return frozenset(each.name for each in fields(kind) if each.default is MISSING)
    return frozenset(kind._fields - kind._field_defaults.keys())


class _Reader:
    def __init__(self, graph: Triples, node: Node) -> None:
        self.graph, self.node = graph, node
        self._numbers: Mapping[Node, int] = {}
        self._seen: set[Node] = set()
        self._shared: dict[tuple[Node, Any], Any] = {}

    def trace(self) -> Trace:
        version = self.graph.text(self.node, f"{RUN}formatVersion")
        if version != str(VERSION):
            message = f"this trace is in format {version or '?'}, and this release reads {VERSION}"
            raise InputError.at(f"{message}; a newer ppl-rdf may open it")
        occurrences = self._ordered(self.graph.objects(self.node, f"{RUN}occurrence"))
        self._numbers = {node: number for number, node in enumerate(occurrences)}
        trace: Trace = self._record(self.node, Trace)
        _check(trace)
        return trace

    def _ordered(self, nodes: Sequence[Node]) -> list[Node]:
        by_index = {self.graph.text(node, f"{RUN}index"): node for node in nodes}
        try:
            return [by_index[str(index)] for index in range(len(nodes))]
        except KeyError as missing:
            raise _fault(nodes[0], f"has no sibling with the run:index {missing}") from None

    def _claim(self, node: Node) -> None:
        """A part that is shared at every level would be exponential, and a cycle endless."""
        if node in self._seen:
            raise _fault(node, "is a part of two things")
        self._seen.add(node)

    def _record(self, node: Node, kind: Any) -> Any:
        self._claim(node)
        found: dict[str, Any] = {"number": self._numbers[node]} if kind is Occurrence else {}
        for field in SCHEMA[kind][1]:
            prefix, _, name = field.predicate.partition(":")
            if objects := self.graph.objects(node, _NAMESPACES[prefix] + name):
                found[field.name] = self._field(node, field, objects)
            elif field.name in _required(kind):
                if field.kind is not str and (kind, field.name) != (ConditionResult, "holds"):
                    raise _fault(node, f"needs a {field.predicate}")
                found[field.name] = "" if field.kind is str else None
        return kind(**found)

    def _field(self, node: Node, field: StoredField, objects: Sequence[Node]) -> Any:
        try:
            if field.many and field.kind is str:
                return tuple(sorted(self._object(each, str) for each in objects))
            if field.many:
                return tuple(self._object(each, field.kind) for each in self._ordered(objects))
            (only,) = objects
            return self._object(only, field.kind)
        except (ValueError, KeyError):
            raise _fault(node, f"has a {field.predicate} that it cannot have") from None

    def _object(self, node: Node, kind: Any) -> Any:
        if kind is SpecialKind.OCCURRENCE:
            return self._numbers[node]
        if kind is SpecialKind.TERM or kind is ProcedureRef:
            if (key := (node, kind)) not in self._shared:
                is_term = kind is SpecialKind.TERM
                self._shared[key] = self._term(node, 0) if is_term else self._record(node, kind)
            return self._shared[key]
        if kind in SCHEMA:
            return self._record(node, kind)
        if not isinstance(node, ox.Literal):
            raise ValueError
        if kind is bool:
            return {"true": True, "1": True, "false": False, "0": False}[node.value]
        return node.value if kind is SpecialKind.TIME else kind(node.value)

    def _term(self, node: Node, depth: int) -> Term:
        graph = self.graph
        self._claim(node)
        if isinstance(value := graph.object(node, f"{RUN}literal"), ox.Literal):
            kinds = {"boolean": bool, "integer": int, "double": float, "decimal": float}
            return Constant(self._object(value, kinds.get(value.datatype.value[len(XSD) :], str)))
        for name, kind in _NAMED_TERMS.items():
            if graph.object(node, RUN + name) is not None:
                return kind(graph.text(node, RUN + name))
        if graph.object(node, f"{RUN}functor") is None or depth > 2 * MAX_NESTING:
            raise ValueError
        items = self._ordered(graph.objects(node, f"{RUN}item"))
        functor = graph.text(node, f"{RUN}functor")
        return Compound(functor, tuple(self._term(item, depth + 1) for item in items))


def _fault(node: Node, message: str) -> InputError:
    return InputError.at(f"this trace is damaged: {node} {message}")


def _check(trace: Trace) -> None:
    """Procedures and their steps alternate on the way up from an occurrence, which ends."""
    occurrences = trace.occurrences
    for each in occurrences:
        above = None if each.parent is None else occurrences[each.parent]
        if above is None:
            fits = not each.step
        elif each.step:
            fits = not above.step and above.procedure == each.procedure
        else:
            fits = bool(above.step)
        if not fits or (above and above.number >= each.number):
            raise InputError.at(f"this trace is damaged: occurrence {each.number} is misplaced")
    for wait in trace.waiting:
        within = occurrences[wait.parent]
        if not wait.step or within.step or within.procedure != wait.procedure:
            raise InputError.at("this trace is damaged: a wait is not at a step of its procedure")
    if not all(each.step for each in trace.instructions):
        raise InputError.at("this trace is damaged: an instruction names no step")
    for active in trace.activations:
        parts = [occurrences[work.occurrence] for work in active.work]
        parts += [occurrences[loop.occurrence] for loop in active.loops]
        if occurrences[active.occurrence].step or any(p.parent != active.occurrence for p in parts):
            raise InputError.at("this trace is damaged: an activation is not of its procedure")
