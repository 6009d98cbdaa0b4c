"""Joining a catalog to an ontology, by a map. What follows is written out as plain triples."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyoxigraph as ox

from ppl_rdf.graph.mapping.sssom import Category
from ppl_rdf.graph.mapping.subjects import Subject, Subjects
from ppl_rdf.graph.mapping.ties import Knowledge, Ties, tie
from ppl_rdf.graph.taxonomy import LABELS, Taxonomy
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.identity import Space, name_iri
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declares, Procedure, Source
from ppl_rdf.model.steps import Task

MAPPINGS = "~mappings"  # the path of the source that holds the triples


def join(catalog: Catalog, knowledge: Knowledge) -> Catalog:
    """The catalog with procedures pinned, and a further source that says what is a kind of what."""
    subjects = Subjects(catalog)
    ties = tie(subjects, knowledge)
    kinds = _Kinds(catalog, knowledge.taxonomy, ties)
    iris = {subject.owner: row.object_id for subject, row in ties.pins.items()}
    sources = [
        replace(s, procedures=tuple(kinds.retyped(p, iris.get(p.ref, p.iri)) for p in s.procedures))
        for s in catalog.sources
    ]
    lines = sorted(set(kinds.triples(subject for subject in subjects.uses if not subject.owner)))
    mappings = Source(
        path=MAPPINGS, language="", triples="".join(lines), diagnostics=tuple(ties.warnings)
    )
    return Catalog((*sources, mappings), catalog.base)


class _Kinds:
    """What each of our types and agents is tied to, and so is a kind of."""

    def __init__(self, catalog: Catalog, taxonomy: Taxonomy, ties: Ties) -> None:
        self._catalog, self._taxonomy = catalog, taxonomy
        self._parts = {
            (s.owner, s.category, s.part): each for s, each in ties.kinds.items() if s.owner
        }
        self._own: list[str] = []
        self._individuals = ties.individuals
        self._above = {s.iri: list(each) for s, each in ties.kinds.items() if not s.owner}
        for iri, same in ties.equivalents.items():
            self._above.setdefault(iri, []).extend(same)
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
            if each == reached[-1]:  # what follows only from several of them together
                reached += self._taxonomy.above(reached)
        return reached[1:]

    def triples(self, shared: Iterable[Subject]) -> Iterator[str]:
        """N-Triples. Of the ontology they hold only the classes reached, and their names."""
        taxonomy = self._taxonomy
        agents = {subject.iri: subject.category is Category.AGENT for subject in shared}
        pending = [*agents, *self._own]
        seen = set(pending)
        for iri in pending:
            is_individual = agents.get(iri, self._is_individual(iri))
            kind_of = f"{RDF}type" if is_individual else f"{RDFS}subClassOf"
            for other in self._closure(iri):
                same = self._is_individual(other)
                predicate = f"{OWL}sameAs" if same else kind_of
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
        known = iri in self._taxonomy.things or iri in self._individuals
        return known and not self._taxonomy.is_class(iri)
