"""What the rows of a map say about the things in a library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.mapping.sssom import NO_TERM, Category, MappingRow
from ppl_rdf.graph.mapping.subjects import Subject, Subjects, possible_owners
from ppl_rdf.graph.taxonomy import Taxonomy, parse_taxonomy
from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.model.diagnostics import (
    AmbiguousNameError,
    Diagnostic,
    InputError,
    Position,
    UnknownNameError,
    warning,
)

# Predicates by which a subject is a kind of the object, by which it is that very thing, and
# which say too little for either.
_KIND_OF = ("", "a", "type", "subclassof", "broadmatch", "broader")
_SAME = ("exactmatch", "equivalentclass", "sameas")
_OF_PROPERTIES = ("subpropertyof", "equivalentproperty")
_LOOSE = ("closematch", "relatedmatch", "narrowmatch", "seealso", "hasdbxref")


class Import(NamedTuple):
    """An `owl:imports`, and the file that has it."""

    iri: str
    file: str


@dataclass(frozen=True)
class UserOntologies:
    """What a user brings beside the models: ontologies, each as Turtle, and the rows of maps."""

    texts: Sequence[str] = ()
    prefixes: Mapping[str, str] = field(default_factory=dict)
    rows: Sequence[MappingRow] = ()
    unloaded: Sequence[Import] = ()

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return parse_taxonomy(*self.texts)


@dataclass
class Mappings:
    """What each subject is a kind of, the classes that are also kinds of one, and pinned IRIs."""

    kinds: dict[Subject, list[str]] = field(default_factory=dict)
    equivalents: dict[str, list[str]] = field(default_factory=dict)
    individuals: set[str] = field(default_factory=set)  # what an agent is the same as
    concepts: set[str] = field(default_factory=set)  # the objects that rows say are concepts
    termless: set[Subject] = field(default_factory=set)  # those with sssom:NoTermFound
    pins: dict[Subject, MappingRow] = field(default_factory=dict)
    idle: list[MappingRow] = field(default_factory=list)  # the rows that name nothing
    unmatched: list[tuple[str, str]] = field(default_factory=list)  # their subjects and objects
    warnings: list[Diagnostic] = field(default_factory=list)


def resolve_mappings(subjects: Subjects, ontologies: UserOntologies) -> Mappings:
    """What the rows say of these subjects. Raises one error for all that cannot be used."""
    resolved, errors = Mappings(), list[Diagnostic]()
    for given in ontologies.rows:
        if given.object:
            row = _categorised(given, subjects, ontologies.taxonomy)
            found = subjects.named_by(row)
            resolved.idle += [] if found else [row]
            try:
                _apply(row, found, resolved, ontologies)
            except InputError as fault:
                errors += fault.diagnostics
    errors += _taken_pins(subjects, resolved.pins)
    if errors:
        raise InputError(*errors)
    if idle := resolved.idle:
        more = f", nor do {len(idle) - 1} more rows; ppl map lists them" if idle[1:] else ""
        message = f"{idle[0].subject!r} names nothing in these models{more}"
        resolved.warnings.append(warning(message, Position(idle[0].line), idle[0].file))
    for iri, file in ontologies.unloaded:
        message = f"the import <{iri}> is not loaded; give its file too, or list it in a catalog"
        resolved.warnings.append(warning(message, file=file))
    return resolved


def _categorised(row: MappingRow, subjects: Subjects, taxonomy: Taxonomy) -> MappingRow:
    """A row about a property is about a role. Otherwise "role" may mean a lane, as in BPMN."""
    if row.category not in (None, Category.ROLE):
        return row
    is_property = local_name(row.predicate).lower() in _OF_PROPERTIES or (
        row.object_id in taxonomy.properties.things and row.object_id not in taxonomy.things
    )
    if is_property or "property" in row.object_type:
        return replace(row, category=Category.ROLE)
    as_agent = replace(row, category=Category.AGENT)
    if row.category and (row.object_id in taxonomy.things or subjects.named_by(as_agent)):
        return as_agent
    return row


def _apply(
    row: MappingRow, found: Sequence[Subject], resolved: Mappings, ontologies: UserOntologies
) -> None:
    predicate = _predicate(row)
    row.require_declared("" if found else row.subject_id)
    row.require_declared("" if row.object_id in ontologies.taxonomy.things else row.object_id)
    if row.object_id == NO_TERM:
        resolved.termless.update(found)
    elif predicate in _LOOSE:
        message = f"{row.predicate} makes {row.subject!r} a kind of nothing; use skos:broadMatch"
        resolved.warnings.append(warning(message, Position(row.line), row.file))
    elif _is_pin(row, found, ontologies.taxonomy):
        _pin(row, found, resolved.pins)
    else:
        target = _target(row, found, ontologies)
        resolved.concepts.update([target] if row.object_type == "skos concept" else [])
        resolved.unmatched += [] if found else [(row.subject, target)]
        for subject in found:
            if subject.calls:
                message = f"the task {subject.part} calls by its action"
                raise row.fault(f"{message}; map {subject.label!r} instead")
            resolved.kinds.setdefault(subject, []).append(target)
            if subject.category is Category.AGENT and predicate == "sameas":
                resolved.individuals.add(target)
            if subject.category is Category.OBJECT and subject.iri and predicate in _SAME:
                resolved.equivalents.setdefault(target, []).append(subject.iri)


def _predicate(row: MappingRow) -> str:
    name = local_name(row.predicate).lower()
    if name not in (*_KIND_OF, *_SAME, *_OF_PROPERTIES, *_LOOSE):
        known = ("skos:broadMatch", "skos:exactMatch", "rdfs:subClassOf", "owl:sameAs")
        raise row.fault(f"the predicate {row.predicate!r} is not known; use {' or '.join(known)}")
    if name in _OF_PROPERTIES and row.category is not Category.ROLE:
        raise row.fault(f"{row.predicate} is for a role, and {row.subject!r} is a {row.category}")
    return name


def _absolute(row: MappingRow) -> str:
    try:
        if "://" in row.object_id or row.object_id.startswith("urn:"):
            return ox.NamedNode(row.object_id).value
    except ValueError as fault:
        raise row.fault(f"{row.object_id!r} is not an IRI: {fault}") from None
    message = "is not an IRI; declare its prefix under curie_map, or give the ontology"
    raise row.fault(f"{row.object!r} {message}")


def _target(row: MappingRow, found: Sequence[Subject], ontologies: UserOntologies) -> str:
    """The class, concept, individual or property that a row ties its subjects to."""
    taxonomy = ontologies.taxonomy
    if len(categories := {subject.category for subject in found}) > 1:
        both = " and ".join(sorted(categories))
        raise row.fault(f"{row.subject!r} is the name of {both}; say which in subject_category")
    if row.object_id.startswith(PPL):
        raise row.fault(f"{row.object!r} is a term of ppl-rdf itself; name a class of your own")
    if not ontologies.texts:
        return _absolute(row)
    try:
        if row.category is Category.ROLE:
            return taxonomy.properties.find(row.object, "object property")
        target = taxonomy.find(row.object)
    except (UnknownNameError, AmbiguousNameError) as fault:
        raise row.fault(f"in the ontology, {fault}") from None
    if not taxonomy.is_kind(target) and categories - {Category.AGENT}:
        raise row.fault(f"{local_name(target)} is an individual, which only an agent can be")
    return target


def _is_pin(row: MappingRow, found: Sequence[Subject], taxonomy: Taxonomy) -> bool:
    """Whether a row gives a procedure its IRI, and not a kind."""
    if Category.PROCEDURE not in (row.category, *(subject.category for subject in found)):
        return False
    is_kind = row.object_id in taxonomy.things and taxonomy.is_kind(row.object_id)
    if is_kind and _predicate(row) == "sameas":
        raise row.fault("owl:sameAs pins a procedure's IRI; for its kind, use skos:broadMatch")
    return _predicate(row) in _SAME and not is_kind and row.object_type != "skos concept"


def _pin(row: MappingRow, found: Sequence[Subject], pins: dict[Subject, MappingRow]) -> None:
    iri = _absolute(row)
    if len(found) > 1:
        candidates = ("/".join(subject.owner or ()) for subject in found)
        raise row.fault(str(AmbiguousNameError("procedure", row.subject, candidates)))
    for subject in found:
        if (earlier := pins.setdefault(subject, row)).object_id != iri:
            raise row.fault(f"line {earlier.line} pins this procedure differently")


def _taken_pins(subjects: Subjects, pins: Mapping[Subject, MappingRow]) -> Iterator[Diagnostic]:
    """An error for each pin to the IRI of a shared name, another procedure, or a part of one."""
    holders = {s.iri: s for s in subjects.uses if s not in pins and not s.borrowed}
    for subject, row in pins.items():
        if (holder := holders.setdefault(row.object_id, subject)) != subject:
            yield from row.fault(f"this is already the IRI of {holder.label!r}").diagnostics
    for row in pins.values():
        for whole in map(holders.get, possible_owners(row.object_id)):
            if whole and whole.category is Category.PROCEDURE:
                message = f"this may be the IRI of a part of {whole.label!r}; choose another"
                yield from row.fault(message).diagnostics
