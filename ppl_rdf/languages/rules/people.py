"""The agent of each task, and which names a map and an ontology make one agent."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from ppl_rdf.behaviour.rules.agents import Agent
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.graph.taxonomy import Taxonomy
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.identity import Space, name_iri
from ppl_rdf.model.names import Name, shared_by_label
from ppl_rdf.model.sources import Declares, Procedure
from ppl_rdf.model.steps import ProcedureRef, Task
from ppl_rdf.model.terms import Constant, Symbol, Term, Variable, term_text

AGENT_ROLE = "agent"


class People:
    """Agents are named by IRI here. `labels` has every one that some task has met so far."""

    def __init__(self, catalog: Catalog, taxonomy: Taxonomy) -> None:
        self._catalog, self._taxonomy = catalog, taxonomy
        self.labels: dict[str, str] = {}
        self.agent = cache(self._agent)

    def _agent(self, ref: TaskRef) -> Agent:
        """A task's performers, else what fills its role `agent`, else its lane, else its pool."""
        procedure = self._catalog.procedures[ref.procedure]
        task = procedure.chart[ref.id]
        assert isinstance(task, Task)
        around = [name for name in (task.lane, procedure.pool) if name]
        fillers = [each.value for each in task.arguments if each.role.lower() == AGENT_ROLE]
        if fillers and not task.performers and not all(map(_constant, fillers)):
            return self._held(procedure, fillers)
        named = task.performers or [shared_by_label(_constant(t)) for t in fillers] or around[:1]
        iris = [self._iri(procedure.source, name) for name in named]
        outer = [self._iri(procedure.source, name) for name in around]
        for iri in outer:
            outer += [p for p in self._parents.get((procedure.source, iri), ()) if p not in outer]
        roles = (frozenset(self._taxonomy.ancestors(i)) for i in iris if not self._aliases(i))
        return Agent(
            self.identities(iris),
            self.identities(outer),
            frozenset(filter(None, roles)),
            label=" or ".join(map(str, named)),
        )

    def _held(self, procedure: Procedure, fillers: list[Term]) -> Agent:
        """A variable is one agent only where a run cannot bind it twice."""
        label = " or ".join(map(term_text, fillers))
        match fillers:
            case [Variable(name)] if procedure.ref not in self._called and not any(
                name in step.fresh for step in procedure.chart.steps
            ):
                identity = f"{self._catalog.iri(procedure)} ${name}"
                return Agent(frozenset({identity}), unnamed=True, label=label)
            case _:
                return Agent(label=label)

    def _iri(self, path: str, name: Name) -> str:
        iri = name_iri(self._catalog.base_of(path), Space.AGENT, name)
        self.labels.setdefault(iri, str(name))
        return iri

    def _aliases(self, iri: str) -> list[str]:
        return [each for each in self._taxonomy.ancestors(iri) if not self._taxonomy.is_class(each)]

    def identities(self, iris: Iterable[str]) -> frozenset[str]:
        return frozenset(min([iri, *self._aliases(iri)]) for iri in iris)

    @cached_property
    def _parents(self) -> dict[tuple[str, str], list[str]]:
        """What each lane of each source is part of."""
        found: dict[tuple[str, str], list[str]] = defaultdict(list)
        for source in self._catalog.sources:
            for each in source.declarations:
                if each.declares is Declares.AGENT:
                    iri, *parents = (self._iri(source.path, n) for n in (each.name, *each.parents))
                    found[source.path, iri] += parents
        return found

    @cached_property
    def _called(self) -> set[ProcedureRef]:
        tasks = (
            t for procedure in self._catalog.procedures.values() for t in procedure.chart.tasks
        )
        calls = {task.callee or (task.goal, task.event_type): task for task in tasks}
        return {callee.ref for task in calls.values() for callee in self._catalog.callees(task)}


def _constant(term: Term) -> str:
    """The name that a term is, or "" if it must be evaluated."""
    match term:
        case Symbol(name) | Constant(str(name)):
            return name
        case _:
            return ""
