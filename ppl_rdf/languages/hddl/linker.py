"""Finding each problem's domain, and giving the arguments of tasks their roles.

A problem with no single best domain stays unlinked: its tasks call nothing, and their roles are
`arg0`, `arg1` and so on.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.hddl.reader import domain_name, other_domain
from ppl_rdf.languages.signatures import apply_declarations
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import And, Condition, Exists, ForAll, Not, Or
from ppl_rdf.model.diagnostics import Diagnostic, warning
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import Task
from ppl_rdf.model.terms import Parameter

_ROLE_WORDS = frozenset({"domain", "problem", "d", "p", "hddl", "pddl"})


def linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """Links a domain to itself, and a problem to its domain, whose path becomes its `package`."""
    domains = [Domain(outline) for outline in outlines if domain_name(outline)]

    def link(source: Source) -> Source:
        if domain_name(source):
            return Domain(source).link(source)
        found = _candidates(source, domains)
        if len(found) == 1:
            return found[0].link(source)
        wanted = _wanted(source)
        message = f"the domain {wanted} is not among the files, so roles and calls are unknown"
        if found:
            paths = ", ".join(domain.path for domain in found)
            message = f"the domain {wanted} could be any of {paths}; load just one with this file"
        procedures = tuple(apply_declarations(p, lambda _: None) for p in source.procedures)
        diagnostics = (*source.diagnostics, warning(message))
        return replace(source, procedures=procedures, diagnostics=diagnostics)

    return link


def exports(source: Source) -> set[str]:
    """The keys by which a problem can find this domain. A problem has none."""
    return _keys(source, domain_name(source)) if domain_name(source) else set()


def imports(_: Sequence[Source]) -> Callable[[Source], set[str]]:
    """What gives the keys of the domains that a problem may belong to."""
    return lambda source: set() if domain_name(source) else _keys(source, _wanted(source))


def _keys(source: Source, domain: str) -> set[str]:
    """A problem's domain is one with the name that it gives, or one beside it."""
    return {f"domain {domain.lower()}", f"domain in {posixpath.dirname(source.path)}"}


class Domain:
    """What linking needs to know of a domain."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.path = source.path
        self.name = domain_name(source).lower()

    @cached_property
    def declared(self) -> Mapping[tuple[DeclarationKind, str], Declaration]:
        return {(d.declares, d.name.key): d for d in reversed(self.source.declarations)}

    def signature(self, event_type: Name) -> Declaration | None:
        return self.declared.get((DeclarationKind.ACTION, event_type.key))

    def link(self, source: Source) -> Source:
        """This domain's own source, or one of its problems, with roles and shared names."""
        remarks = other_domain(source, self.source)
        if not domain_name(source):
            source = self._adopt(source)
        remarks += [remark for p in source.procedures for remark in self._undeclared(p)]
        procedures = tuple(apply_declarations(p, self.signature) for p in source.procedures)
        return replace(source, procedures=procedures, diagnostics=(*source.diagnostics, *remarks))

    def _undeclared(self, procedure: Procedure) -> Iterator[Diagnostic]:
        uses = [(task.event_type, task.position) for task in procedure.chart.tasks]
        if procedure.cue:
            uses.insert(0, (procedure.cue.event_type, procedure.position))
        for name, position in uses:
            if not self.signature(name):
                yield warning(f"no task or action is named {name}", position)

    def _adopt(self, source: Source) -> Source:
        """A problem with its types and tasks in this domain's space. Its objects are its own."""
        declarations = tuple(
            replace(
                d,
                name=self._type(d.name) if d.declares is DeclarationKind.OBJECT_TYPE else d.name,
                parents=tuple(map(self._type, d.parents)),
            )
            for d in source.declarations
        )
        problem = source.problem
        if problem and problem.goal:
            problem = replace(problem, goal=self._condition(problem.goal))
        return replace(
            source,
            package=self.path,
            declarations=declarations,
            procedures=tuple(map(self._network, source.procedures)),
            problem=problem,
        )

    def _network(self, network: Procedure) -> Procedure:
        steps = tuple(
            replace(step, event_type=self._name(DeclarationKind.ACTION, step.event_type))
            if isinstance(step, Task)
            else step
            for step in network.chart.steps
        )
        return replace(
            network,
            parameters=self._parameters(network.parameters),
            precondition=network.precondition and self._condition(network.precondition),
            chart=Chart(steps, network.chart.arcs),
        )

    def _condition(self, condition: Condition) -> Condition:
        match condition:
            case And(parts) | Or(parts):
                return replace(condition, operands=tuple(map(self._condition, parts)))
            case Not(operand):
                return replace(condition, operand=self._condition(operand))
            case Exists(variables, operand) | ForAll(variables, operand):
                variables = self._parameters(variables)
                return replace(condition, variables=variables, operand=self._condition(operand))
            case _:
                return condition

    def _parameters(self, parameters: Sequence[Parameter]) -> tuple[Parameter, ...]:
        return tuple(
            replace(p, object_type=p.object_type and self._type(p.object_type)) for p in parameters
        )

    def _type(self, name: Name) -> Name:
        return self._name(DeclarationKind.OBJECT_TYPE, name)

    def _name(self, declares: DeclarationKind, name: Name) -> Name:
        declaration = self.declared.get((declares, name.key))
        return declaration.name if declaration else replace(name, space=self.path)


def _wanted(source: Source) -> str:
    return source.problem.domain if source.problem else ""


def _candidates(problem: Source, domains: Sequence[Domain]) -> list[Domain]:
    """The domains that suit a problem best.

    Names clash and are often wrong in real collections, so a domain in the problem's own folder
    that declares all that the problem uses comes before one elsewhere with the right name.
    """
    used = {
        (DeclarationKind.PREDICATE, fact.predicate)
        for fact in problem.facts
        if fact.predicate != "="
    }
    used |= {(DeclarationKind.OBJECT_TYPE, t.key) for d in problem.declarations for t in d.parents}
    used |= {
        (DeclarationKind.ACTION, t.event_type.key)
        for p in problem.procedures
        for t in p.chart.tasks
    }
    folder, wanted = posixpath.dirname(problem.path), _wanted(problem).lower()
    ranks = {}
    for domain in domains:
        named, beside = domain.name == wanted, posixpath.dirname(domain.path) == folder
        fits = (named or beside) and used <= domain.declared.keys()
        if named or (fits and used):
            nearness = len(posixpath.commonpath(["/" + folder, "/" + domain.path]))
            paired = _stem(domain.path) == _stem(problem.path)
            ranks[domain] = (beside and named, fits, beside, named, nearness, paired)
    best = max(ranks.values(), default=None)
    return [domain for domain, rank in ranks.items() if rank == best]


def _stem(path: str) -> list[str]:
    """What `p01-domain.hddl` and `p01.hddl` have in common."""
    words = re.split(r"[-_. ]+", posixpath.basename(path).lower())
    return [word for word in words if word not in _ROLE_WORDS]
