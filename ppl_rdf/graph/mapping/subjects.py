"""The things in a library that a map can name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppl_rdf.graph.mapping.sssom import Category, MappingRow
from ppl_rdf.graph.taxonomy import normalized
from ppl_rdf.graph.writer.declarations import DECLARED_SPACES
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, name_iri, parts_prefix, role_iri
from ppl_rdf.model.names import Name, fold
from ppl_rdf.model.sources import DeclarationKind, Procedure
from ppl_rdf.model.steps import ProcedureRef

_CATEGORIES = {
    Namespace.EVENT_TYPE: Category.TASK,
    Namespace.OBJECT_TYPE: Category.OBJECT,
    Namespace.AGENT: Category.AGENT,
}


class Subject(NamedTuple):
    """A shared name; or with `owner` a procedure, or the `part` of it that is a task or data."""

    category: Category
    label: str
    iri: str
    owner: ProcedureRef | None = None
    part: str = ""
    kind: Name | None = None  # the event type or object type that a part has
    calls: bool = False  # whether a task finds its procedures by that type
    borrowed: bool = False  # whether a graph gave a shared name its IRI, as OWL-S does a process


class SubjectUse(NamedTuple):
    """One place where a source names a subject, and the labels and ids by which a row finds it."""

    subject: Subject
    labels: tuple[str, ...]
    ids: tuple[str, ...]
    uses: int = 0
    parents: tuple[str, ...] = ()  # the IRIs of the types that it is declared to be a kind of


def subject_uses(catalog: Catalog) -> Iterator[SubjectUse]:
    """Each place where a catalog's sources name something that a map can speak of."""
    for source in catalog.sources:
        base = catalog.base_of(source.path)
        for each in source.declarations:
            if each.declares in (
                DeclarationKind.ACTION,
                DeclarationKind.OBJECT_TYPE,
                DeclarationKind.AGENT,
            ):
                space = DECLARED_SPACES[each.declares][0]
                above = each.parents if space is Namespace.OBJECT_TYPE else ()
                parents = tuple(name_iri(base, space, parent) for parent in above)
                yield _shared(base, space, each.name, uses=0)._replace(parents=parents)
            for kind in filter(None, (parameter.object_type for parameter in each.parameters)):
                yield _shared(base, Namespace.OBJECT_TYPE, kind, uses=0)
        for procedure in source.procedures:
            yield from _within(procedure, catalog)


def _shared(base: str, space: Namespace, name: Name, *labels: str, uses: int = 1) -> SubjectUse:
    iri = name_iri(base, space, name)
    subject = Subject(_CATEGORIES[space], str(name), iri, borrowed=bool(name.iri))
    return SubjectUse(
        subject, tuple(map(normalized, (subject.label, *labels))), (subject.iri,), uses
    )


def _within(procedure: Procedure, catalog: Catalog) -> Iterator[SubjectUse]:
    base, ref = catalog.base_of(procedure.source), procedure.ref
    whole = Subject(Category.PROCEDURE, procedure.name, catalog.iri(procedure), ref)
    yield SubjectUse(whole, (normalized(whole.label),), (whole.iri, procedure.id, "/".join(ref)), 1)
    for task in procedure.chart.tasks:
        if task.label:
            yield _shared(base, Namespace.EVENT_TYPE, task.event_type, task.label)
        yield from (_shared(base, Namespace.AGENT, agent) for agent in procedure.agents(task))
        iri, calls = catalog.iri(procedure, task), bool(task.goal)
        step = Subject(Category.ID, str(task), iri, ref, task.id, task.event_type, calls)
        yield SubjectUse(step, (), (task.source_id, iri, f"{'/'.join(ref)}#{task.id}"))
    if procedure.cue:
        yield _shared(base, Namespace.EVENT_TYPE, procedure.cue.event_type)
    arguments = [each for task in procedure.chart.tasks for each in task.arguments]
    arguments += procedure.cue.arguments if procedure.cue else ()
    for role in dict.fromkeys(each.role for each in arguments if each.role):
        iri = role_iri(base, role)
        yield SubjectUse(Subject(Category.ROLE, role, iri), (normalized(role),), (iri,))
    for parameter in procedure.parameters:
        name, kind = parameter.name, parameter.object_type
        if kind:
            yield _shared(base, Namespace.OBJECT_TYPE, kind)
        if parameter.kind and fold(name) != fold(str(kind)):
            yield SubjectUse(
                Subject(Category.OBJECT, name, "", ref, name, kind), (normalized(name),), (), 1
            )


class Subjects:
    """The subjects of some uses, with how often each is used, and which of them a row names."""

    def __init__(self, found: Iterable[SubjectUse]) -> None:
        self.uses: defaultdict[Subject, int] = defaultdict(int)
        self.parents: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._by_label: defaultdict[str, dict[Subject, None]] = defaultdict(dict)
        self._by_id: defaultdict[str, dict[Subject, None]] = defaultdict(dict)
        spelled: dict[str, Subject] = {}  # a shared name keeps its first spelling
        for subject, labels, ids, uses, parents in found:
            subject = subject if subject.owner else spelled.setdefault(subject.iri, subject)
            if subject.category is not Category.ID:
                self.uses[subject] += uses
            if parents:
                self.parents[subject.iri] |= dict.fromkeys(parents)
            for label in labels:
                self._by_label[label][subject] = None
            for name in filter(None, ids):
                self._by_id[name][subject] = None

    def named_by(self, row: MappingRow) -> list[Subject]:
        """By the row's id, if that fits anything; else by its label, in any case and spacing."""
        wanted = {row.category} if row.category else set(Category) - {Category.ROLE}
        wanted |= {Category.ID} if row.category is Category.TASK else set()
        identified = self._by_id.get(_id(row), {})
        if found := [s for s in identified if s.category in wanted]:
            return found
        if row.subject_id and row.subject_label:
            return []  # the label only describes the one thing that the id names
        labelled = self._by_label.get(normalized(row.subject), {})
        found = [s for s in labelled if s.category in wanted]
        return [s for s in found if s.category is not Category.PROCEDURE] or found


def _id(row: MappingRow) -> str:
    return row.subject_id or (row.subject_label if row.category is Category.ID else "")


def possible_owners(iri: str) -> list[str]:
    """The IRIs of the procedures whose steps, arcs or parameters could have this one."""
    starts = (iri[:n] for n, char in enumerate(iri) if char in "#/")
    return [start for start in starts if iri.startswith(parts_prefix(start))]


class SubjectFilter(NamedTuple):
    """Keeps the uses that some rows and IRIs can bear on, so that no others need be held."""

    labels: frozenset[str]
    ids: frozenset[str]

    @classmethod
    def of(cls, rows: Iterable[MappingRow], iris: Iterable[str]) -> "SubjectFilter":
        filled = [row for row in rows if row.object]
        targets = (
            iri for row in filled for iri in (row.object_id, *possible_owners(row.object_id))
        )
        ids = {*iris, *map(_id, filled), *targets} - {""}
        return cls(frozenset(normalized(row.subject) for row in filled), frozenset(ids))

    def keeps(self, use: SubjectUse) -> bool:
        is_named = not (self.labels.isdisjoint(use.labels) and self.ids.isdisjoint(use.ids))
        return is_named or bool(use.parents)
