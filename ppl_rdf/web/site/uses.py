"""What the procedures of one source refer to, by the IRI of each thing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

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

_SPELT_IN_FORMULAS = (DeclarationKind.PREDICATE, DeclarationKind.FUNCTION, DeclarationKind.CONSTANT)

_Formula = Condition | Term | None


class Use(NamedTuple):
    """A procedure, with those of its steps and parameters that have to do with something.

    `steps` has the verbs for each, by its id. `own` says what the procedure itself does with it.
    """

    procedure: ProcedureRef
    steps: dict[str, list[str]]
    parameters: list[str]
    own: list[str]

    def add(self, step: Step | None, how: str = "") -> None:
        verbs = self.steps.setdefault(step.id, []) if step else self.own
        if how and how not in verbs:
            verbs.append(how)


class Uses(NamedTuple):
    """The uses of each thing, the work of the lanes within each agent, and the bound names."""

    direct: dict[str, list[Use]]
    parts: dict[str, dict[str, list[Use]]]
    bound: dict[str, tuple[BindingKind, str]]

    @staticmethod
    def of(source: Source, catalog: Catalog, spellings: Spellings) -> Uses:
        return _Finder(source, catalog, spellings).found


def shared_iri(catalog: Catalog, path: str, space: Namespace, name: Name) -> str:
    """The IRI of a shared name, as the source with this path uses it."""
    base = catalog.base_of(path)
    return role_iri(base, name.key) if space is Namespace.ROLE else name_iri(base, space, name)


def declared_iri(catalog: Catalog, source: Source, declaration: Declaration) -> str:
    space = DECLARED_SPACES[declaration.declares][0]
    return shared_iri(catalog, source.path, space, declaration.name)


def bindings(procedure: Procedure, step: Step) -> list[Binding]:
    """All that a step is bound to, with the process variables that it tests or decides."""
    found = list(step_bindings(step))
    if procedure.orders_flows and procedure.parameters:
        roots = {(path.partition(".")[0], how) for path, how in variable_uses(procedure, step)}
        found += (Binding(BindingKind.VARIABLE, name, Usage(how)) for name, how in sorted(roots))
    return list(dict.fromkeys(found))


class Spellings:
    """The predicates, functions and constants that sources declare, as formulas spell them."""

    def __init__(self, catalog: Catalog) -> None:
        self._iris: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        self._own: dict[tuple[str, str], str] = {}
        for source in catalog.sources:
            for word, each in _declared_words(source):
                iri = self._own[source.path, word] = declared_iri(catalog, source, each)
                self._iris[source.language, word][source.package] = iri

    def in_formulas(self, source: Source, formulas: Iterable[_Formula]) -> Iterator[str]:
        """The declared names in some formulas: the source's, its package's, or the only one."""
        for word in _words(formulas) if self._iris else ():
            by_package = self._iris.get((source.language, word), {})
            if iri := self._own.get((source.path, word)) or by_package.get(source.package):
                yield iri
            elif len(by_package) == 1:
                yield from by_package.values()


def spelling_keys(source: Source) -> tuple[set[str], set[str]]:
    """A key for each word that a source declares, and for each other that its procedures use."""
    formulas: list[_Formula] = []
    for procedure in source.procedures:
        chart, cued = procedure.chart, procedure.cue.arguments if procedure.cue else ()
        formulas += (procedure.precondition, *(each.value for each in cued))
        formulas += (arc.condition for arc in chart.arcs)
        for step in chart.steps:
            formulas += (*step_conditions(step), *(each.value for each in step.arguments))
    offers = {f"word {source.language} {word}" for word, _ in _declared_words(source)}
    return offers, {f"word {source.language} {word}" for word in _words(formulas)} - offers


class _Finder:
    def __init__(self, source: Source, catalog: Catalog, spellings: Spellings) -> None:
        self.found = Uses({}, {}, {})
        self._source, self._catalog, self._spellings = source, catalog, spellings
        wholes: defaultdict[Name, list[Name]] = defaultdict(list)
        for each in source.declarations:
            if each.declares is DeclarationKind.AGENT:
                wholes[each.name] += each.parents
        pools = {each.pool for each in source.procedures}
        for procedure in source.procedures:
            self._note_heading(procedure)
            # Two pools may each have a lane of one name, and neither does the other's work.
            self._note_agents(procedure, wholes, pools - {procedure.pool})
            for step in procedure.chart.steps:
                for iri, how in self._step_refers_to(procedure, step):
                    _use(self.found.direct, iri, procedure).add(step, how)

    def _iri(self, space: Namespace, name: Name) -> str:
        return shared_iri(self._catalog, self._source.path, space, name)

    def _in_formulas(self, formulas: Iterable[_Formula]) -> Iterator[str]:
        return self._spellings.in_formulas(self._source, formulas)

    def _bound(self, found: Iterable[Binding]) -> Iterator[tuple[str, str]]:
        for binding in found:
            iri = self._iri(Namespace.BINDING, binding.shared)
            self.found.bound.setdefault(iri, (binding.kind, binding.name))
            yield iri, binding.usage

    def _note_heading(self, procedure: Procedure) -> None:
        found = list(self._bound(procedure.bindings))
        tested = self._in_formulas([procedure.precondition])
        found += ((iri, "in its precondition") for iri in tested)
        if cue := procedure.cue:
            named = [self._iri(Namespace.ROLE, Name(a.role)) for a in cue.arguments if a.role]
            named += self._in_formulas(each.value for each in cue.arguments)
            found += ((iri, "in its cue") for iri in named)
        for iri, how in found:
            _use(self.found.direct, iri, procedure).add(None, how)
        for parameter in procedure.parameters:
            if parameter.object_type:
                iri = self._iri(Namespace.OBJECT_TYPE, parameter.object_type)
                _use(self.found.direct, iri, procedure).parameters.append(parameter.name)

    def _note_agents(
        self, procedure: Procedure, wholes: Mapping[Name, Sequence[Name]], others: set[Name | None]
    ) -> None:
        def above(agent: Name) -> list[Name]:
            return [each for each in wholes.get(agent, ()) if each not in others]

        for step in procedure.chart.steps:
            for agent in procedure.agents(step) if isinstance(step, Task | Scope) else ():
                iri = self._iri(Namespace.AGENT, agent)
                _use(self.found.direct, iri, procedure).add(step)
                for whole in [*reachable([agent], above)][1:]:
                    parts = self.found.parts.setdefault(self._iri(Namespace.AGENT, whole), {})
                    _use(parts, iri, procedure).add(step)

    def _step_refers_to(self, procedure: Procedure, step: Step) -> Iterator[tuple[str, str]]:
        """Each thing that a step refers to, with a verb where that is not plain."""
        catalog = self._catalog
        named = [self._iri(Namespace.ROLE, Name(a.role)) for a in step.arguments if a.role]
        named += self._in_formulas(each.value for each in step.arguments)
        if isinstance(step, Task):
            named.append(self._iri(Namespace.EVENT_TYPE, step.event_type))
            named += map(catalog.iri, catalog.callees(step))
            if step.decision and step.decision.ref:
                named.append(catalog.decision_iri(step.decision.ref))
        yield from ((iri, "") for iri in named)
        yield from self._bound(bindings(procedure, step))
        verb = step.operation.value if isinstance(step, Update) else "tests"
        yield from ((iri, verb) for iri in self._in_formulas(step_conditions(step)))
        tests = (arc.condition for arc in procedure.chart.outgoing[step.id])
        yield from ((iri, "tests") for iri in self._in_formulas(tests))


def _use(uses: dict[str, list[Use]], iri: str, procedure: Procedure) -> Use:
    """A procedure's use of something. Procedures come one after another, so it is the last."""
    found = uses.setdefault(iri, [])
    if not found or found[-1].procedure.id != procedure.id:
        found.append(Use(procedure.ref, {}, [], []))
    return found[-1]


def _declared_words(source: Source) -> Iterator[tuple[str, Declaration]]:
    for each in source.declarations:
        if each.declares in _SPELT_IN_FORMULAS:
            name = each.name
            yield from ((word, each) for word in (name.key, str(name), f"{name.space}.{name.key}"))


def _words(formulas: Iterable[_Formula]) -> Iterator[str]:
    """The predicates, functions and constants in some conditions and terms."""
    pending = [each for each in formulas if each is not None]
    for each in pending:
        match each:
            case Atom(word, arguments) | Compound(word, arguments):
                yield word
                pending += arguments
            case Symbol(word):
                yield word
            case _ if isinstance(each, Condition):
                pending += operands(each)
