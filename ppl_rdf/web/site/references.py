"""Who refers to what: the links back that pages show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ppl_rdf._util.digraph import reachable
from ppl_rdf.graph.writer.declarations import DECLARED_SPACES
from ppl_rdf.model.bindings import Binding, BindingKind, Usage
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom, Condition, operands
from ppl_rdf.model.iris import Namespace, name_iri, role_iri
from ppl_rdf.model.mentions import step_bindings, step_conditions
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, Scope, Step, Task, Update
from ppl_rdf.model.terms import Compound, Symbol, Term
from ppl_rdf.search.uses import variable_uses
from ppl_rdf.web.site.classification import Classification

_SPELT_IN_FORMULAS = (DeclarationKind.PREDICATE, DeclarationKind.FUNCTION, DeclarationKind.CONSTANT)


@dataclass
class Use:
    """A procedure, with those of its steps and parameters that have to do with something.

    `steps` has the verbs for each, by its id. `own` says what the procedure itself does with it.
    """

    procedure: Procedure
    steps: dict[str, list[str]] = field(default_factory=dict)
    parameters: list[str] = field(default_factory=list)
    own: list[str] = field(default_factory=list)

    def add(self, step: Step | None, how: str = "") -> None:
        verbs = self.steps.setdefault(step.id, []) if step else self.own
        if how and how not in verbs:
            verbs.append(how)


_Uses = dict[ProcedureRef, Use]


def bindings(procedure: Procedure, step: Step) -> list[Binding]:
    """All that a step is bound to, with the process variables that it tests or decides."""
    found = list(step_bindings(step))
    if procedure.orders_flows and procedure.parameters:
        roots = {(path.partition(".")[0], how) for path, how in variable_uses(procedure, step)}
        found += (Binding(BindingKind.VARIABLE, name, Usage(how)) for name, how in sorted(roots))
    return list(dict.fromkeys(found))


class References:
    """Indexes by the IRI of what is referred to, made in one pass over the catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._uses: defaultdict[str, _Uses] = defaultdict(dict)
        self._parts: defaultdict[str, dict[str, _Uses]] = defaultdict(dict)
        self._spelt: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        self.classification = Classification(catalog)
        self.bound: dict[str, Binding] = {}
        self.cued: defaultdict[str, list[Procedure]] = defaultdict(list)
        self.pools: defaultdict[str, list[Procedure]] = defaultdict(list)
        self.declared: defaultdict[str, list[tuple[Source, Declaration]]] = defaultdict(list)
        self.kinds: defaultdict[str, dict[str, None]] = defaultdict(dict)  # subtypes and members
        self.parents: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self.in_declarations: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for source in catalog.sources:
            for declaration in source.declarations:
                self._declare(source, declaration)
        for source in catalog.sources:
            for declaration in source.declarations:
                own = self._declared_iri(source, declaration)
                for iri in self._declaration_refers_to(source, declaration):
                    self.in_declarations[iri][own] = None
            agents = (d for d in source.declarations if d.declares is DeclarationKind.AGENT)
            wholes: defaultdict[Name, list[Name]] = defaultdict(list)
            for agent in agents:
                wholes[agent.name] += agent.parents
            for procedure in source.procedures:
                self._note_heading(source, procedure)
                self._note_agents(source, procedure, wholes)
                for step in procedure.chart.steps:
                    for iri, how in self._step_refers_to(source, procedure, step):
                        _use(self._uses[iri], procedure).add(step, how)

    def iri(self, path: str, space: Namespace, name: Name) -> str:
        """The IRI of a shared name, as the source with this path uses it."""
        base = self._catalog.base_of(path)
        return role_iri(base, name.key) if space is Namespace.ROLE else name_iri(base, space, name)

    def uses(self, iri: str) -> Iterable[Use]:
        """The callers of a procedure or decision, or the users of a shared name."""
        return self._uses.get(iri, {}).values()

    def procedures_with(self, iri: str) -> int:
        """How many procedures use a name, or for an agent have it or a part of it at work."""
        pools = (each.ref for each in self.pools.get(iri, ()))
        return len(set(pools).union(self._uses.get(iri, ()), *self._parts.get(iri, {}).values()))

    def work_of_parts(self, agent: str) -> list[tuple[str, Iterable[Use]]]:
        """Each lane within an agent, at any depth, with the steps that it has there."""
        return [(part, uses.values()) for part, uses in self._parts.get(agent, {}).items()]

    def partners(self, procedure: Procedure) -> list[Procedure]:
        """The pools that a message flow joins it to directly."""
        source = self._catalog.by_path[procedure.source]
        ends = [{flow.sender.procedure, flow.receiver.procedure} for flow in source.messages]
        others = (each for each in source.procedures if each is not procedure)
        return [each for each in others if {procedure.id, each.id} in ends]

    def kinds_of(self, procedure: Procedure, step: Step | None = None) -> list[str]:
        """The IRIs of the user's classes and concepts that a step or procedure falls under."""
        return self.classification.kinds_of(procedure, step)

    def _declared_iri(self, source: Source, declaration: Declaration) -> str:
        return self.iri(source.path, DECLARED_SPACES[declaration.declares][0], declaration.name)

    def _declare(self, source: Source, declaration: Declaration) -> None:
        iri, name = self._declared_iri(source, declaration), declaration.name
        self.declared[iri].append((source, declaration))
        for parent in declaration.parents:
            above = self.iri(source.path, DECLARED_SPACES[declaration.declares][1], parent)
            self.kinds[above][iri] = self.parents[iri][above] = None
        if declaration.declares in _SPELT_IN_FORMULAS:
            for spelling in (name.key, str(name), f"{name.space}.{name.key}"):
                self._spelt[source.language, spelling][source.package] = iri

    def _in_formulas(
        self, source: Source, formulas: Iterable[Condition | Term | None]
    ) -> Iterator[str]:
        """The declared names in some formulas: the source's own, else the only one so spelt."""
        for word in _words(formulas) if self._spelt else ():
            by_package = self._spelt.get((source.language, word), {})
            if source.package in by_package:
                yield by_package[source.package]
            elif len(by_package) == 1:
                yield from by_package.values()

    def _declaration_refers_to(self, source: Source, declaration: Declaration) -> Iterator[str]:
        yield from self._in_formulas(source, (declaration.precondition, declaration.effect))
        for each in declaration.parameters:
            yield self.iri(source.path, Namespace.ROLE, Name(each.role or each.name))
            if each.object_type:
                yield self.iri(source.path, Namespace.OBJECT_TYPE, each.object_type)

    def _bound(self, source: Source, found: Iterable[Binding]) -> Iterator[tuple[str, str]]:
        for binding in found:
            iri = self.iri(source.path, Namespace.BINDING, binding.shared)
            self.bound.setdefault(iri, binding)
            yield iri, binding.usage

    def _note_heading(self, source: Source, procedure: Procedure) -> None:
        path, cue = source.path, procedure.cue
        found = list(self._bound(source, procedure.bindings))
        tested = self._in_formulas(source, [procedure.precondition])
        found += ((iri, "in its precondition") for iri in tested)
        if cue:
            self.cued[self.iri(path, Namespace.EVENT_TYPE, cue.event_type)].append(procedure)
            named = [self.iri(path, Namespace.ROLE, Name(a.role)) for a in cue.arguments if a.role]
            named += self._in_formulas(source, (each.value for each in cue.arguments))
            found += ((iri, "in its cue") for iri in named)
        for iri, how in found:
            _use(self._uses[iri], procedure).add(None, how)
        for parameter in procedure.parameters:
            if parameter.object_type:
                iri = self.iri(path, Namespace.OBJECT_TYPE, parameter.object_type)
                _use(self._uses[iri], procedure).parameters.append(parameter.name)

    def _note_agents(
        self, source: Source, procedure: Procedure, wholes: Mapping[Name, Sequence[Name]]
    ) -> None:
        def iri(agent: Name) -> str:
            return self.iri(source.path, Namespace.AGENT, agent)

        if procedure.pool:
            self.pools[iri(procedure.pool)].append(procedure)
        # Two pools may each have a lane of one name, and neither does the other's work.
        other_pools = {each.pool for each in source.procedures} - {procedure.pool}

        def above(agent: Name) -> list[Name]:
            return [each for each in wholes.get(agent, ()) if each not in other_pools]

        for step in procedure.chart.steps:
            for agent in procedure.agents(step) if isinstance(step, Task | Scope) else ():
                _use(self._uses[iri(agent)], procedure).add(step)
                for whole in [*reachable([agent], above)][1:]:
                    _use(self._parts[iri(whole)].setdefault(iri(agent), {}), procedure).add(step)

    def _step_refers_to(
        self, source: Source, procedure: Procedure, step: Step
    ) -> Iterator[tuple[str, str]]:
        """Each thing that a step refers to, with a verb where that is not plain."""
        path, catalog = source.path, self._catalog
        named = [self.iri(path, Namespace.ROLE, Name(a.role)) for a in step.arguments if a.role]
        named += self._in_formulas(source, (each.value for each in step.arguments))
        if isinstance(step, Task):
            named.append(self.iri(path, Namespace.EVENT_TYPE, step.event_type))
            named += map(catalog.iri, catalog.callees(step))
            if step.decision and step.decision.ref:
                named.append(catalog.decision_iri(step.decision.ref))
        yield from ((iri, "") for iri in named)
        yield from self._bound(source, bindings(procedure, step))
        verb = step.operation.value if isinstance(step, Update) else "tests"
        yield from ((iri, verb) for iri in self._in_formulas(source, step_conditions(step)))
        tests = (arc.condition for arc in procedure.chart.outgoing[step.id])
        yield from ((iri, "tests") for iri in self._in_formulas(source, tests))


def _use(uses: _Uses, procedure: Procedure) -> Use:
    return uses.get(procedure.ref) or uses.setdefault(procedure.ref, Use(procedure))


def _words(formulas: Iterable[Condition | Term | None]) -> Iterator[str]:
    """The predicates, functions and constants in some conditions and terms."""
    pending = list(formulas)
    for each in pending:
        match each:
            case Atom(word, arguments) | Compound(word, arguments):
                yield word
                pending += arguments
            case Symbol(word):
                yield word
            case _ if isinstance(each, Condition):
                pending += operands(each)
