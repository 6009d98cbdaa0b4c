"""The things in a library that a map can name."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf.graph.declared import DECLARED_SPACES
from ppl_rdf.graph.mapping.sssom import Category, Row
from ppl_rdf.graph.taxonomy import typed
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.identity import Space, name_iri
from ppl_rdf.model.names import Name, fold
from ppl_rdf.model.sources import Declares, Procedure
from ppl_rdf.model.steps import ProcedureRef

_CATEGORIES = {
    Space.EVENT_TYPE: Category.TASK,
    Space.OBJECT_TYPE: Category.OBJECT,
    Space.AGENT: Category.AGENT,
}


class Subject(NamedTuple):
    """A shared name; or with `owner` a procedure, or the `part` of it that is a task or data."""

    category: Category
    label: str
    iri: str
    owner: ProcedureRef | None = None
    part: str = ""


class Subjects:
    """All of them, with how often each is used, and how to find those that a row names."""

    def __init__(self, catalog: Catalog) -> None:
        self.uses: defaultdict[Subject, int] = defaultdict(int)
        self._by_label: defaultdict[str, dict[Subject, None]] = defaultdict(dict)
        self._by_id: defaultdict[str, dict[Subject, None]] = defaultdict(dict)
        self._catalog = catalog
        for source in catalog.sources:
            for declaration in source.declarations:
                if declaration.declares in (Declares.ACTION, Declares.OBJECT_TYPE, Declares.AGENT):
                    space = DECLARED_SPACES[declaration.declares][0]
                    self._note(self._shared(source.path, space, declaration.name), uses=0)
                for kind in filter(None, (each.object_type for each in declaration.parameters)):
                    self._note(self._shared(source.path, Space.OBJECT_TYPE, kind), uses=0)
            for procedure in source.procedures:
                for subject in self._within(procedure):
                    self._note(subject, uses=1)

    def _shared(self, path: str, space: Space, name: Name) -> Subject:
        iri = name_iri(self._catalog.base_of(path), space, name)
        return next(iter(self._by_id.get(iri, ())), Subject(_CATEGORIES[space], str(name), iri))

    def _within(self, procedure: Procedure) -> Iterator[Subject]:
        path, ref, iri = procedure.source, procedure.ref, self._catalog.iri
        whole = Subject(Category.PROCEDURE, procedure.name, iri(procedure), ref)
        yield whole
        for name in (procedure.id, "/".join(ref)):
            self._by_id[name][whole] = None
        for task in procedure.chart.tasks:
            if task.label:
                yield (action := self._shared(path, Space.EVENT_TYPE, task.event_type))
                self._by_label[typed(task.label)][action] = None
            yield from (self._shared(path, Space.AGENT, agent) for agent in procedure.agents(task))
            step = Subject(Category.ID, task.source_id, iri(procedure, task), ref, task.id)
            for name in filter(None, (task.source_id, step.iri, f"{'/'.join(ref)}#{task.id}")):
                self._by_id[name][step] = None
        if procedure.cue:
            yield self._shared(path, Space.EVENT_TYPE, procedure.cue.event_type)
        for parameter in procedure.parameters:
            kind = parameter.object_type
            if kind:
                yield self._shared(path, Space.OBJECT_TYPE, kind)
            if parameter.kind and fold(parameter.name) != fold(str(kind)):
                yield Subject(Category.OBJECT, parameter.name, "", ref, parameter.name)

    def _note(self, subject: Subject, uses: int) -> None:
        self.uses[subject] += uses
        self._by_label[typed(subject.label)][subject] = None
        self._by_id[subject.iri][subject] = None

    def named_by(self, row: Row) -> list[Subject]:
        """By the row's id, if that fits anything; else by its label, in any case and spacing."""
        by_id = row.subject_id or (row.subject_label if row.category is Category.ID else "")
        wanted = (Category.TASK, Category.ID) if row.category is Category.TASK else (row.category,)
        identified = self._by_id.get(by_id, {}) if by_id else {}
        if found := [s for s in identified if not row.category or s.category in wanted]:
            return found
        if row.subject_id and row.subject_label:
            return []  # the label only describes the one thing that the id names
        labelled = self._by_label.get(typed(row.subject), {})
        found = [s for s in labelled if not row.category or s.category in wanted]
        return [s for s in found if s.category is not Category.PROCEDURE] or found
