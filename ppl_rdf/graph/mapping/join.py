"""Joining a catalog to an ontology, by a map. What follows is written out as plain triples."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.mapping.edits import Edit, Edits, edited
from ppl_rdf.graph.mapping.mappings import Mappings, UserOntologies, resolve_mappings
from ppl_rdf.graph.mapping.sssom import Category
from ppl_rdf.graph.mapping.subjects import Subject, Subjects, subject_uses
from ppl_rdf.graph.mapping.unmatched import unmatched_triples
from ppl_rdf.graph.ontology import SKOS, parse_fresh_bnodes
from ppl_rdf.graph.syntaxes import lines, quads
from ppl_rdf.graph.taxonomy import CONCEPT, LABELS, Taxonomy
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS
from ppl_rdf.graph.writer.export import TurtleGraph, shared_graph
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import MAPPINGS, Namespace, name_iri, source_iri
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Source
from ppl_rdf.model.steps import ProcedureRef


class MappedSource(NamedTuple):
    """A source that says what is a kind of what, and the changes to the others by their paths."""

    mappings: Source
    edits: Mapping[str, Edits]


def apply_mappings(catalog: Catalog, ontologies: UserOntologies) -> Catalog:
    """The catalog with the maps applied, and a further source that holds what they say."""
    mappings, edits = mapped_source(Subjects(subject_uses(catalog)), ontologies, catalog)
    sources = (edited(source, edits.get(source.path, {})) for source in catalog.sources)
    return Catalog((*sources, mappings), catalog.base)


def mapped_source(subjects: Subjects, ontologies: UserOntologies, catalog: Catalog) -> MappedSource:
    """What the maps say of these subjects: a source of triples, and edits to other sources.

    Of the catalog it needs only the bases.
    """
    resolved = resolve_mappings(subjects, ontologies)
    kinds = _Kinds(subjects, ontologies.taxonomy, resolved)
    pins = {subject.owner: row.object_id for subject, row in resolved.pins.items() if subject.owner}
    events: dict[ProcedureRef, dict[str, Name]] = {}
    objects: dict[ProcedureRef, dict[str, Name]] = {}
    for subject, classes in resolved.kinds.items():
        if subject.owner and subject.category is Category.PROCEDURE:
            kinds.classify(pins.get(subject.owner, subject.iri), classes)
        elif owner := subject.owner:
            own = kinds.subtype(subject, owner, classes, catalog.base_of(owner.source))
            retyped = events if subject.category is Category.ID else objects
            retyped.setdefault(owner, {})[subject.part] = own
    edits: dict[str, dict[str, Edit]] = {}
    for ref in {**pins, **events, **objects}:
        edit = Edit(pins.get(ref, ""), events.get(ref, {}), objects.get(ref, {}))
        edits.setdefault(ref.source, {})[ref.id] = edit
    shared = (s for s in subjects.uses if not s.owner and s.category is not Category.ROLE)
    lines = sorted({*kinds.triples(shared), *_role_triples(resolved, ontologies.taxonomy)})
    lines += sorted(set(unmatched_triples(resolved.unmatched, ontologies.taxonomy)))
    mappings = Source(
        path=MAPPINGS, language="", triples="".join(lines), diagnostics=tuple(resolved.warnings)
    )
    return MappedSource(mappings, edits)


def _role_triples(resolved: Mappings, taxonomy: Taxonomy) -> Iterator[str]:
    """N-Triples that put each mapped role under its properties, and all those above them."""
    for subject, targets in resolved.kinds.items():
        if subject.category is Category.ROLE:
            for each in (*targets, *taxonomy.properties.above(targets)):
                yield f"<{subject.iri}> <{RDFS}subPropertyOf> <{each}> .\n"
                yield f"<{each}> <{RDF}type> <{OWL}ObjectProperty> .\n"
                yield from label_triples(each, taxonomy)


def label_triples(iri: str, taxonomy: Taxonomy) -> Iterator[str]:
    """N-Triples for what a thing of the user's is called."""
    for predicate, label in taxonomy.labelled(iri):
        yield f"<{iri}> <{predicate}> {label} .\n"
        if predicate != LABELS[0]:
            yield f"<{predicate}> <{RDF}type> <{OWL}AnnotationProperty> .\n"


class _Kinds:
    """What each of our types, agents and procedures is tied to, and so is a kind of."""

    def __init__(self, subjects: Subjects, taxonomy: Taxonomy, resolved: Mappings) -> None:
        self._taxonomy = taxonomy
        self._own: dict[str, bool] = {}  # types that we mint and procedures: is it an individual?
        self._concepts = resolved.concepts
        self._individuals = resolved.individuals
        self._above = {s.iri: list(each) for s, each in resolved.kinds.items() if not s.owner}
        for iri, above in (*resolved.equivalents.items(), *subjects.parents.items()):
            self._above.setdefault(iri, []).extend(above)
        for iri in filter(taxonomy.is_concept, resolved.individuals):  # it is meant as a member
            types = taxonomy.triples.objects(ox.NamedNode(iri), f"{RDF}type")
            iris = (each.value for each in types if isinstance(each, ox.NamedNode))
            self._above.setdefault(iri, []).extend(each for each in iris if each in taxonomy.things)

    def classify(self, procedure: str, kinds: list[str]) -> None:
        """Makes a procedure a member of some classes and concepts."""
        self._above.setdefault(procedure, []).extend(kinds)
        self._own[procedure] = True

    def subtype(self, part: Subject, owner: ProcedureRef, classes: list[str], base: str) -> Name:
        """A new type for one task or data object, below the type that it has and some classes."""
        space = Namespace.EVENT_TYPE if part.category is Category.ID else Namespace.OBJECT_TYPE
        own = Name(part.part, "/".join(owner), str(part.kind or part.part))
        iri = name_iri(base, space, own)
        wider = [name_iri(base, space, part.kind)] if part.kind and part.kind != own else []
        self._above.setdefault(iri, []).extend([*classes, *wider])
        self._own[iri] = False
        return own

    def _closure(self, iri: str) -> list[str]:
        reached = [iri]
        for each in reached:
            above = (*self._above.get(each, ()), *self._taxonomy.ancestors(each))
            reached += [other for other in dict.fromkeys(above) if other not in reached]
            if each == reached[-1]:  # what follows only from several of them together
                reached += self._taxonomy.above(reached)
        return reached[1:]

    def triples(self, shared: Iterable[Subject]) -> Iterator[str]:
        """N-Triples. Of the ontology they hold only the kinds reached, and their names."""
        ours = {each.iri: each.category is Category.AGENT for each in shared} | self._own
        pending, seen = list(ours), set(ours)
        for iri in pending:
            is_individual = ours.get(iri, self._is_individual(iri))
            kind_of = f"{RDF}type" if is_individual else f"{RDFS}subClassOf"
            for other in self._closure(iri):
                if self._is_concept(other):
                    yield from self._concept_triples(iri, other)
                else:
                    same = self._is_individual(other)
                    predicate = f"{OWL}sameAs" if same else kind_of
                    yield f"<{iri}> <{predicate}> <{other}> .\n"
                    what = "NamedIndividual" if same else "Class"
                    yield f"<{other}> <{RDF}type> <{OWL}{what}> .\n"
                pending += [] if other in seen else [other]
                seen.add(other)
            yield from label_triples(iri, self._taxonomy)

    def _concept_triples(self, iri: str, concept: str) -> Iterator[str]:
        yield f"<{iri}> <{SKOS}broaderTransitive> <{concept}> .\n"
        if concept in self._above.get(iri, ()):
            yield f"<{iri}> <{SKOS}broadMatch> <{concept}> .\n"
        if self._is_concept(iri) and concept in self._taxonomy.broader(iri):
            yield f"<{iri}> <{SKOS}broader> <{concept}> .\n"
        yield f"<{concept}> <{RDF}type> {CONCEPT} .\n"
        for code in self._taxonomy.triples.objects(ox.NamedNode(concept), f"{SKOS}notation"):
            yield f"<{concept}> <{SKOS}notation> {code} .\n"

    def _is_concept(self, iri: str) -> bool:
        known = self._taxonomy.is_concept(iri) or iri in self._concepts
        return known and iri not in self._individuals and not self._taxonomy.is_class(iri)

    def _is_individual(self, iri: str) -> bool:
        known = iri in self._taxonomy.things or iri in self._individuals
        return known and not self._taxonomy.is_class(iri) and not self._is_concept(iri)


def deduplicate(triples: str, shared: Iterable[TurtleGraph]) -> str:
    """Those of some N-Triples that none of the `shared` graphs has.

    A store that takes the union of its graphs may give a row for each graph that has a triple.
    """
    left = dict.fromkeys(quad.triple for quad in parse_fresh_bnodes(triples))
    for quad in (quad for facts in shared for quad in quads(facts)):
        left.pop(quad.triple, None)
    return lines(left)


def without_repeats(facts: TurtleGraph) -> TurtleGraph:
    """The graph, less the mapping triples that the graph of shared types states too."""
    base, sections = facts.base, facts.sections
    shared = [TurtleGraph(base, [each for each in sections if each.graph == shared_graph(base)])]
    mappings = source_iri(base, MAPPINGS)
    cut = (
        s._replace(text=deduplicate(s.text, shared)) if s.graph == mappings else s for s in sections
    )
    return TurtleGraph(base, [each for each in cut if each.text])
