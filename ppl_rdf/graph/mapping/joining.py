"""Joining a catalog to an ontology, by a map. What follows is written out as plain triples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyoxigraph as ox

from ppl_rdf.graph.mapping.sssom import Category, Row
from ppl_rdf.graph.mapping.subjects import Subject, Subjects
from ppl_rdf.graph.taxonomy import LABELS, Taxonomy, local_name, parse_taxonomy
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import (
    AmbiguousNameError,
    Diagnostic,
    InputError,
    Position,
    UnknownNameError,
    warning,
)
from ppl_rdf.model.identity import Space, name_iri
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declares, Procedure, Source
from ppl_rdf.model.steps import Task

MAPPINGS = "~mappings"  # the path of the source that holds the triples

# Predicates by which a subject is a kind of the object, by which it is that very thing, and
# which say too little for either.
_KIND_OF = ("", "a", "type", "subclassof", "broadmatch", "broader")
_SAME = ("exactmatch", "equivalentclass", "sameas")
_LOOSE = ("closematch", "relatedmatch", "narrowmatch", "seealso", "hasdbxref")


@dataclass(frozen=True)
class Knowledge:
    """What a user brings beside the models: ontologies, each as Turtle, and the rows of maps."""

    ontologies: Sequence[str] = ()
    prefixes: Mapping[str, str] = field(default_factory=dict)
    rows: Sequence[Row] = ()

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return parse_taxonomy(*self.ontologies)


def join(catalog: Catalog, knowledge: Knowledge) -> Catalog:
    """The catalog with procedures pinned, and a further source that says what is a kind of what."""
    subjects = Subjects(catalog)
    ties: dict[Subject, dict[str, None]] = {}
    pins: dict[Subject, Row] = {}
    errors: list[Diagnostic] = []
    notes: list[Diagnostic] = []
    idle: list[Row] = []
    for row in knowledge.rows:
        if not row.object_id and not row.object_label:
            continue
        found = subjects.named_by(row)
        try:
            if _predicate(row) in _LOOSE:
                message = f"{row.predicate} does not make {row.subject!r} a kind of anything"
                notes.append(
                    warning(f"{message}; use skos:broadMatch", Position(row.line), row.file)
                )
            elif row.category is Category.PROCEDURE or (
                found and found[0].category is Category.PROCEDURE
            ):
                _pin(row, found, pins, knowledge.taxonomy)
            else:
                target = _target(row, found, knowledge)
                for subject in found:
                    ties.setdefault(subject, {})[target] = None
        except InputError as fault:
            errors += fault.diagnostics
        idle += [] if found else [row]
    if errors:
        raise InputError(*errors)
    if idle:
        more = f", nor do {len(idle) - 1} more rows; ppl map lists them" if idle[1:] else ""
        message = f"{idle[0].subject!r} names nothing in these models{more}"
        notes.append(warning(message, Position(idle[0].line), idle[0].file))
    kinds = _Kinds(catalog, knowledge.taxonomy, ties)
    iris = {subject.owner: row.object_id for subject, row in pins.items()}
    sources = [
        replace(s, procedures=tuple(kinds.retyped(p, iris.get(p.ref, p.iri)) for p in s.procedures))
        for s in catalog.sources
    ]
    lines = sorted(set(kinds.triples(subject for subject in subjects.uses if not subject.owner)))
    mappings = Source(path=MAPPINGS, language="", triples="".join(lines), diagnostics=tuple(notes))
    return Catalog((*sources, mappings), catalog.base)


def _predicate(row: Row) -> str:
    name = local_name(row.predicate).lower()
    if name not in (*_KIND_OF, *_SAME, *_LOOSE):
        known = ("skos:broadMatch", "skos:exactMatch", "rdfs:subClassOf", "owl:sameAs")
        raise row.fault(f"the predicate {row.predicate!r} is not known; use {' or '.join(known)}")
    return name


def _absolute(row: Row) -> str:
    try:
        if "://" in row.object_id or row.object_id.startswith("urn:"):
            return ox.NamedNode(row.object_id).value
    except ValueError as fault:
        raise row.fault(f"{row.object_id!r} is not an IRI: {fault}") from None
    message = "is not an IRI; declare its prefix under curie_map, or give the ontology"
    raise row.fault(f"{row.object_id or row.object_label!r} {message}")


def _target(row: Row, found: Sequence[Subject], knowledge: Knowledge) -> str:
    """The class or individual that a row ties its subjects to."""
    taxonomy = knowledge.taxonomy
    if len(categories := {subject.category for subject in found}) > 1:
        both = " and ".join(sorted(categories))
        raise row.fault(f"{row.subject!r} is the name of {both}; say which in subject_category")
    if not knowledge.ontologies:
        return _absolute(row)
    try:
        in_another_case = (iri for iri in taxonomy.things if iri.lower() == row.object_id.lower())
        known = row.object_id in taxonomy.things
        name = row.object_id if known else next(in_another_case, row.object_id or row.object_label)
        target = taxonomy.find(name)
    except (UnknownNameError, AmbiguousNameError) as fault:
        raise row.fault(f"in the ontology, {fault}") from None
    if not taxonomy.is_class(target) and categories - {Category.AGENT}:
        raise row.fault(f"{local_name(target)} is an individual, which only an agent can be")
    return target


def _pin(row: Row, found: Sequence[Subject], pins: dict[Subject, Row], taxonomy: Taxonomy) -> None:
    iri = _absolute(row)
    if taxonomy.is_class(iri) or _predicate(row) not in _SAME:
        raise row.fault("a procedure's row pins its IRI, with owl:sameAs; map its tasks to classes")
    if len(found) > 1:
        candidates = ("/".join(subject.owner or ()) for subject in found)
        raise row.fault(str(AmbiguousNameError("procedure", row.subject, candidates)))
    for subject in found:
        for other, earlier in pins.items():
            if (other == subject) != (earlier.object_id == iri):
                raise row.fault(f"line {earlier.line} pins this procedure or this IRI differently")
        pins[subject] = row


class _Kinds:
    """What each of our types and agents is tied to, and so is a kind of."""

    def __init__(
        self, catalog: Catalog, taxonomy: Taxonomy, ties: Mapping[Subject, Iterable[str]]
    ) -> None:
        self._catalog, self._taxonomy = catalog, taxonomy
        self._parts = {(s.owner, s.category, s.part): each for s, each in ties.items() if s.owner}
        self._own: list[str] = []
        self._above = {s.iri: list(each) for s, each in ties.items() if not s.owner}
        for source in catalog.sources:
            base = catalog.base_of(source.path)
            for each in source.declarations:
                if each.declares is Declares.OBJECT_TYPE:
                    child, *parents = (
                        name_iri(base, Space.OBJECT_TYPE, n) for n in (each.name, *each.parents)
                    )
                    self._above.setdefault(child, []).extend(parents)

    def retyped(self, procedure: Procedure, iri: str) -> Procedure:
        """A task or data object that is mapped by itself gets a subtype of its own."""
        ref, chart = procedure.ref, procedure.chart
        if not self._parts and iri == procedure.iri:
            return procedure
        steps = list(chart.steps)
        for n, step in enumerate(steps):
            if isinstance(step, Task) and (ref, Category.ID, step.id) in self._parts:
                if step.goal:
                    message = f"the task {step.id} calls by its action; map {step.label!r} instead"
                    raise InputError.at(message, step.position, self._catalog.file(procedure))
                own = self._subtype(procedure, Category.ID, step.id, step.event_type)
                steps[n] = replace(step, event_type=own)
        parameters = tuple(
            replace(p, object_type=self._subtype(procedure, Category.OBJECT, p.name, p.object_type))
            if (ref, Category.OBJECT, p.name) in self._parts
            else p
            for p in procedure.parameters
        )
        return replace(
            procedure, iri=iri, parameters=parameters, chart=replace(chart, steps=tuple(steps))
        )

    def _subtype(self, owner: Procedure, category: Category, part: str, of: Name | None) -> Name:
        space = Space.EVENT_TYPE if category is Category.ID else Space.OBJECT_TYPE
        base = self._catalog.base_of(owner.source)
        own = Name(part, "/".join(owner.ref), str(of or part))
        iri = name_iri(base, space, own)
        wider = [name_iri(base, space, of)] if of and of != own else []
        self._above.setdefault(iri, []).extend([*self._parts[owner.ref, category, part], *wider])
        self._own.append(iri)
        return own

    def _closure(self, iri: str) -> list[str]:
        reached = [iri]
        for each in reached:
            above = (*self._above.get(each, ()), *self._taxonomy.ancestors(each))
            reached += [other for other in dict.fromkeys(above) if other not in reached]
        return reached[1:]

    def triples(self, shared: Iterable[Subject]) -> Iterator[str]:
        """N-Triples. Of the ontology they hold only the classes reached, and their names."""
        taxonomy = self._taxonomy
        agents = {subject.iri: subject.category is Category.AGENT for subject in shared}
        pending = [*agents, *self._own]
        seen = set(pending)
        for iri in pending:
            is_individual = agents.get(iri, self._is_individual(iri))
            for other in self._closure(iri):
                same = self._is_individual(other)
                predicate = (
                    f"{OWL}sameAs"
                    if same
                    else f"{RDF}type"
                    if is_individual
                    else f"{RDFS}subClassOf"
                )
                yield f"<{iri}> <{predicate}> <{other}> .\n"
                yield f"<{other}> <{RDF}type> <{OWL}{'NamedIndividual' if same else 'Class'}> .\n"
                pending += [] if other in seen else [other]
                seen.add(other)
            for predicate in LABELS:
                for label in taxonomy.triples.objects(ox.NamedNode(iri), predicate):
                    yield f"<{iri}> <{predicate}> {label} .\n"
                    if predicate != LABELS[0]:
                        yield f"<{predicate}> <{RDF}type> <{OWL}AnnotationProperty> .\n"

    def _is_individual(self, iri: str) -> bool:
        return iri in self._taxonomy.things and not self._taxonomy.is_class(iri)
