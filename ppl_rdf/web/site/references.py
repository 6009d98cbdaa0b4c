"""Who refers to what: the links back that pages show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ppl_rdf.graph.writer.declarations import DECLARED_SPACES
from ppl_rdf.model.bindings import BindingKind
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, Procedure, Source
from ppl_rdf.model.steps import Step
from ppl_rdf.web.site.classification import Classification
from ppl_rdf.web.site.uses import Spellings, Use, declared_iri, shared_iri

if TYPE_CHECKING:
    from ppl_rdf.web.site.records import SourceRecord


class References:
    """Indexes by the IRI of what is referred to. The catalog is that of the records' outlines."""

    def __init__(self, catalog: Catalog, records: Sequence[SourceRecord]) -> None:
        self._catalog = catalog
        self._uses: defaultdict[str, list[Use]] = defaultdict(list)
        self._parts: defaultdict[str, dict[str, list[Use]]] = defaultdict(dict)
        self._spellings = Spellings(catalog)
        self.classification = Classification(catalog, records)
        self.bound: dict[str, tuple[BindingKind, str]] = {}
        self.cued: defaultdict[str, list[Procedure]] = defaultdict(list)
        self.pools: defaultdict[str, list[Procedure]] = defaultdict(list)
        self.declared: defaultdict[str, list[tuple[Source, Declaration]]] = defaultdict(list)
        self.kinds: defaultdict[str, dict[str, None]] = defaultdict(dict)  # subtypes and members
        self.parents: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.in_declarations: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for record in records:
            self._merge(record)

    def iri(self, path: str, space: Namespace, name: Name) -> str:
        """The IRI of a shared name, as the source with this path uses it."""
        return shared_iri(self._catalog, path, space, name)

    def uses(self, iri: str) -> Sequence[Use]:
        """The callers of a procedure or decision, or the users of a shared name."""
        return self._uses.get(iri, ())

    def callers(self, iri: str) -> list[Procedure]:
        return [self._catalog.procedures[use.procedure] for use in self.uses(iri)]

    def procedures_with(self, iri: str) -> int:
        """How many procedures use a name, or for an agent have it or a part of it at work."""
        if iri not in self.pools and iri not in self._parts:
            return len(self.uses(iri))
        groups = (self.uses(iri), *self.work_of_parts(iri).values())
        users = {use.procedure for uses in groups for use in uses}
        return len(users.union(each.ref for each in self.pools.get(iri, ())))

    def work_of_parts(self, agent: str) -> Mapping[str, Sequence[Use]]:
        """Each lane within an agent, at any depth, with the steps that it has there."""
        return self._parts.get(agent, {})

    def kinds_of(self, procedure: Procedure, step: Step | None = None) -> Sequence[str]:
        """The IRIs of the user's classes and concepts that a step or procedure falls under."""
        return self.classification.of(procedure.ref).get(step.id if step else None, ())

    def _merge(self, record: SourceRecord) -> None:
        source, (direct, parts, bound) = record.outline, record.uses
        for iri, uses in direct.items():
            self._uses[iri] += uses
        for whole, work in parts.items():
            for part, uses in work.items():
                self._parts[whole].setdefault(part, []).extend(uses)
        for iri, binding in bound.items():
            self.bound.setdefault(iri, binding)
        for declaration in source.declarations:
            self._declare(source, declaration)
        for procedure in source.procedures:
            if cue := procedure.cue:
                event_type = self.iri(source.path, Namespace.EVENT_TYPE, cue.event_type)
                self.cued[event_type].append(procedure)
            if procedure.pool:
                self.pools[self.iri(source.path, Namespace.AGENT, procedure.pool)].append(procedure)

    def _declare(self, source: Source, declaration: Declaration) -> None:
        iri = declared_iri(self._catalog, source, declaration)
        self.declared[iri].append((source, declaration))
        for parent in declaration.parents:
            above = self.iri(source.path, DECLARED_SPACES[declaration.declares][1], parent)
            self.kinds[above][iri] = self.parents[iri][above] = None
        for other in self._declaration_refers_to(source, declaration):
            self.in_declarations[other][iri] = None

    def _declaration_refers_to(self, source: Source, declaration: Declaration) -> Iterator[str]:
        formulas = declaration.precondition, declaration.effect
        yield from self._spellings.in_formulas(source, formulas)
        for each in declaration.parameters:
            yield self.iri(source.path, Namespace.ROLE, Name(each.role or each.name))
            if each.object_type:
                yield self.iri(source.path, Namespace.OBJECT_TYPE, each.object_type)
