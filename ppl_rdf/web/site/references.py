"""Who refers to what: the links back that pages show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppl_rdf.graph.taxonomy import parse_taxonomy
from ppl_rdf.graph.writer.declarations import DECLARED_SPACES
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, name_iri, role_iri
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, Scope, Step, Task


class Use(NamedTuple):
    """A procedure, with those of its steps and parameters that have to do with something."""

    procedure: Procedure
    steps: list[Step]
    parameters: list[str]


class References:
    """Indexes by the IRI of what is referred to, made in one pass over the catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._taxonomy = parse_taxonomy(*(source.triples for source in catalog.sources))
        self._uses: defaultdict[str, dict[ProcedureRef, Use]] = defaultdict(dict)
        self.cued: defaultdict[str, list[Procedure]] = defaultdict(list)
        self.declared: defaultdict[str, list[tuple[Source, Declaration]]] = defaultdict(list)
        self.kinds: defaultdict[str, dict[str, None]] = defaultdict(dict)  # subtypes and members
        for source in catalog.sources:
            for declaration in source.declarations:
                space, parent_space = DECLARED_SPACES[declaration.declares]
                iri = self.iri(source.path, space, declaration.name)
                self.declared[iri].append((source, declaration))
                for parent in declaration.parents:
                    self.kinds[self.iri(source.path, parent_space, parent)][iri] = None
            for procedure in source.procedures:
                self._note(procedure)

    def iri(self, path: str, space: Namespace, name: Name) -> str:
        """The IRI of a shared name, as the source with this path uses it."""
        base = self._catalog.base_of(path)
        return role_iri(base, name.key) if space is Namespace.ROLE else name_iri(base, space, name)

    def uses(self, iri: str) -> Iterable[Use]:
        """The callers of a procedure, or the users of a shared name."""
        return self._uses.get(iri, {}).values()

    def kinds_of(self, procedure: Procedure, step: Step | None = None) -> list[str]:
        """The names of the user's classes and concepts that a step or procedure falls under."""
        iris, taxonomy = [self._catalog.iri(procedure, step)], self._taxonomy
        if isinstance(step, Task):
            iris.append(self.iri(procedure.source, Namespace.EVENT_TYPE, step.event_type))
        minted = f"{self._catalog.base_of(procedure.source)}{Namespace.EVENT_TYPE}/"
        kinds = (each for iri in iris for each in taxonomy.ancestors(iri))
        theirs = (each for each in kinds if taxonomy.is_kind(each) and not each.startswith(minted))
        return sorted({taxonomy.labels(each)[0] for each in theirs}, key=str.casefold)

    def _note(self, procedure: Procedure) -> None:
        def use(iri: str) -> Use:
            return self._uses[iri].setdefault(procedure.ref, Use(procedure, [], []))

        path = procedure.source
        if procedure.cue:
            self.cued[self.iri(path, Namespace.EVENT_TYPE, procedure.cue.event_type)].append(
                procedure
            )
        for parameter in procedure.parameters:
            if parameter.object_type:
                iri = self.iri(path, Namespace.OBJECT_TYPE, parameter.object_type)
                use(iri).parameters.append(parameter.name)
        for step in procedure.chart.steps:
            for iri in dict.fromkeys(self._referred_to(procedure, step)):
                use(iri).steps.append(step)

    def _referred_to(self, procedure: Procedure, step: Step) -> Iterator[str]:
        path = procedure.source
        if isinstance(step, Task):
            yield self.iri(path, Namespace.EVENT_TYPE, step.event_type)
            yield from map(self._catalog.iri, self._catalog.callees(step))
        if isinstance(step, Task | Scope):
            yield from (self.iri(path, Namespace.AGENT, agent) for agent in procedure.agents(step))
        yield from (self.iri(path, Namespace.ROLE, Name(a.role)) for a in step.arguments if a.role)
