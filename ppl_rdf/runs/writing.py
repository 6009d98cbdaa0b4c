"""Traces as RDF, on PROV-O."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ppl_rdf.graph.syntaxes import from_turtle
from ppl_rdf.graph.vocabulary import RDFS, XSD
from ppl_rdf.graph.writer.turtle import literal, object_list, paragraph, prefix_lines
from ppl_rdf.languages.registry import READABLE, by_extension
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import Namespace, escape, name_iri
from ppl_rdf.model.names import shared_by_label
from ppl_rdf.model.steps import ProcedureRef
from ppl_rdf.model.terms import Compound, Constant, Symbol, Term, Variable, Verbatim
from ppl_rdf.runs.schema import PROV, RUN, SCHEMA, VERSION, SpecialKind, StoredField
from ppl_rdf.runs.trace import ConditionResult, Occurrence, Trace
from ppl_rdf.saving import StrPath, model_files, refuse_overwrite, save_file

__all__ = ["save_traces"]

_PREFIXES = {"run": RUN, "prov": PROV, "rdfs": RDFS, "xsd": XSD}


def save_traces(traces: Iterable[Trace], catalog: Catalog, target: StrPath, log: str = "") -> None:
    """Saves traces as Turtle, or in the RDF syntax that the file's extension stands for."""
    file = os.fspath(target)
    refuse_overwrite([file], model_files(catalog))
    language = by_extension(file, READABLE)
    if language and not language.is_rdf:
        raise InputError.at("a trace is RDF; give it a name that ends in .ttl", file=file)
    chunks: Iterable[str] = turtle(traces, catalog, log)
    if language and language.name not in ("turtle", "trig"):
        chunks = [from_turtle("".join(chunks), language.name)]
    save_file(target, chunks)


def turtle(traces: Iterable[Trace], catalog: Catalog, log: str = "") -> Iterator[str]:
    """Traces as pieces of Turtle.

    A trace's IRI is the base, `run/`, its log's name if any, and its own.
    """
    folder = f"{catalog.base}run/{escape(log)}/" if log else f"{catalog.base}run/"
    yield prefix_lines(_PREFIXES)
    for trace in traces:
        yield f"\n@prefix : <{folder}{escape(trace.name)}#> .\n\n"
        writer = _Writer(catalog)
        writer.record(":trace", trace)
        yield "".join(writer.paragraphs)


class _Writer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.paragraphs: list[str] = []
        self._shared: dict[ProcedureRef | int, str] = {}

    def _paragraph(self, node: str, lines: Iterable[str]) -> str:
        """Keeps the place of a node, so that it comes before the parts that `lines` writes."""
        place = len(self.paragraphs)
        self.paragraphs.append("")
        self.paragraphs[place] = paragraph(node, lines)
        return node

    def record(self, node: str, record: Any, index: int | None = None) -> str:
        return self._paragraph(node, self._record_lines(node, record, index))

    def _record_lines(self, node: str, record: Any, index: int | None) -> Iterator[str]:
        classes, fields = SCHEMA[type(record)]
        yield f"a {classes}" if index is None else f"a {classes} ; run:index {index}"
        yield from self._links(node, record)
        for field in fields:
            held = getattr(record, field.name)
            is_absent = held in (None, "", ()) or (
                held is False and not isinstance(record, ConditionResult)
            )
            if not is_absent:
                yield f"{field.predicate} {self._objects(node, field, held)}"

    def _links(self, node: str, record: object) -> Iterator[str]:
        """What ties a record to the model's graph. Reading needs none of it but the version."""
        catalog = self.catalog
        match record:
            case Trace():
                yield f"run:formatVersion {VERSION}"
            case ProcedureRef():
                yield f"run:refersTo <{catalog.iri(catalog.procedures[record])}>"
            case Occurrence(procedure=ref, step=step, agent=agent):
                procedure = catalog.procedures[ref]
                iri = catalog.iri(procedure, procedure.chart[step] if step else None)
                yield f"run:occurrenceOf <{iri}>"
                if not step:
                    plan = ["a prov:Association", f"prov:hadPlan <{iri}>"]
                    yield f"prov:qualifiedAssociation {self._paragraph(f'{node}-plan', plan)}"
                if agent:
                    doer = name_iri(catalog.base, Namespace.AGENT, shared_by_label(agent))
                    yield f"prov:wasAssociatedWith <{doer}>"

    def _objects(self, node: str, field: StoredField, held: Any) -> str:
        stem = ":" if node == ":trace" else f"{node}-"
        name = stem + field.predicate.partition(":")[2]
        if not field.many:
            return self._object(name, field.kind, held, None)
        objects = [self._object(f"{name}{n}", field.kind, each, n) for n, each in enumerate(held)]
        return object_list(objects)

    def _object(self, node: str, kind: Any, held: Any, index: int | None) -> str:
        if kind is SpecialKind.OCCURRENCE:
            return f":occurrence{held}"
        if kind is SpecialKind.TIME:
            return f"{literal(held)}^^xsd:dateTime"
        if kind is SpecialKind.TERM:
            return self._term(node, held, index)
        if kind is ProcedureRef:
            if held not in self._shared:
                self._shared[held] = self.record(f":procedure{len(self._shared)}", held)
            return self._shared[held]
        return self.record(node, held, index) if kind in SCHEMA else literal(held)

    def _term(self, node: str, term: Term, index: int | None) -> str:
        if index is not None or not isinstance(term, Compound):
            return self._paragraph(node, self._term_lines(node, term, index))
        if id(term) not in self._shared:  # a long list that many steps pass on is written once
            self._shared[id(term)] = self._paragraph(node, self._term_lines(node, term, None))
        return self._shared[id(term)]

    def _term_lines(self, node: str, term: Term, index: int | None) -> Iterator[str]:
        yield "a run:Value" if index is None else f"a run:Value ; run:index {index}"
        match term:
            case Constant(value):
                yield f"run:literal {literal(value)}"
            case Symbol(name):
                yield f"run:symbol {literal(name)}"
            case Variable(name):
                yield f"run:variable {literal(name)}"
            case Verbatim(text):
                yield f"run:verbatim {literal(text)}"
            case Compound(functor, items):
                yield f"run:functor {literal(functor)}"
                if items:
                    field = StoredField("", "run:item", SpecialKind.TERM, many=True)
                    yield f"run:item {self._objects(node, field, items)}"
