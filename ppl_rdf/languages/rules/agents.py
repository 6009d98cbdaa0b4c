"""The agent of each task, and which names a map and an ontology make one agent."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, cached_property

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.rules.agents import Agent
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.graph.taxonomy import Taxonomy
from ppl_rdf.languages.rules.origins import Origin, ProcedureVariable, given, origins
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.iris import Namespace, name_iri
from ppl_rdf.model.names import Name, shared_by_label
from ppl_rdf.model.sources import DeclarationKind, Procedure
from ppl_rdf.model.steps import ProcedureRef, Task
from ppl_rdf.model.terms import Term, term_text

AGENT_ROLE = "agent"


class AgentIndex:
    """Agents are named by IRI here. `labels` has every one that some task has met so far."""

    def __init__(
        self,
        catalog: Catalog,
        taxonomy: Taxonomy,
        entries: Callable[[], Iterable[ProcedureRef]],
        fixed: Collection[str] = (),
    ) -> None:
        self._fixed = fixed
        self._catalog, self._taxonomy, self._entries = catalog, taxonomy, entries
        self.labels: dict[str, str] = {}
        self.agent = cache(self._agent)

    def _agent(self, ref: TaskRef) -> Agent:
        """A task's assignee, else its performers, its role `agent`, its lane, or its pool."""
        procedure = self._catalog.procedures[ref.procedure]
        task = procedure.chart[ref.id]
        assert isinstance(task, Task)
        if expression := task.assignee:
            variable = task.assignee_variable
            one = frozenset([repr(ProcedureVariable(ref.procedure, variable))] if variable else [])
            mutable = not any(name in self._fixed for name in (variable, variable.split(".")[0]))
            return Agent(one, unnamed=True, label=expression, mutable=mutable)
        around = [name for name in (task.lane, procedure.pool) if name]
        fillers = [each.value for each in task.arguments if each.role.lower() == AGENT_ROLE]
        held = [] if task.performers else [self._origin(procedure, term) for term in fillers]
        names = [shared_by_label(each) for each in held if isinstance(each, str)]
        if len(names) < len(held):
            one = frozenset(map(repr, held) if held[0] and not held[1:] else ())
            return Agent(one, unnamed=True, label=" or ".join(map(term_text, fillers)))
        named = task.performers or names or around[:1]
        iris = [self._iri(procedure.source, name) for name in named]
        outer = reachable(
            (self._iri(procedure.source, name) for name in around),
            lambda iri: self._parents.get((procedure.source, iri), ()),
        )
        roles = (frozenset(self._taxonomy.ancestors(i)) for i in iris if not self._aliases(i))
        return Agent(
            self.identities(iris),
            self.identities(outer),
            frozenset(filter(None, roles)),
            label=" or ".join(map(str, named)),
        )

    def _origin(self, procedure: Procedure, term: Term) -> Origin:
        origin = given(procedure, term)
        return self._origins.get(origin) if isinstance(origin, ProcedureVariable) else origin

    def _iri(self, path: str, name: Name) -> str:
        iri = name_iri(self._catalog.base_of(path), Namespace.AGENT, name)
        self.labels.setdefault(iri, str(name))
        return iri

    def _aliases(self, iri: str) -> list[str]:
        return [each for each in self._taxonomy.ancestors(iri) if not self._taxonomy.is_kind(each)]

    def identities(self, iris: Iterable[str]) -> frozenset[str]:
        return frozenset(min([iri, *self._aliases(iri)]) for iri in iris)

    @cached_property
    def _parents(self) -> dict[tuple[str, str], list[str]]:
        """What each lane of each source is part of."""
        found: dict[tuple[str, str], list[str]] = defaultdict(list)
        for source in self._catalog.sources:
            for each in source.declarations:
                if each.declares is DeclarationKind.AGENT:
                    iri, *parents = (self._iri(source.path, n) for n in (each.name, *each.parents))
                    found[source.path, iri] += parents
        return found

    @cached_property
    def _origins(self) -> Mapping[ProcedureVariable, Origin]:
        return origins(self._catalog, set(self._entries()))
