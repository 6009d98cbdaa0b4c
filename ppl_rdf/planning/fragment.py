"""The fragment of PDDL that is planned and translated. All else is refused by its name."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.behaviour.report_format import counted
from ppl_rdf.languages.hddl.formulas import COMPARISONS, NUMERIC_EFFECTS
from ppl_rdf.languages.hddl.reader import domain_name
from ppl_rdf.model.conditions import (
    TRUE,
    And,
    Atom,
    Condition,
    Exists,
    ForAll,
    Not,
    OpaqueCondition,
    Or,
    When,
    condition_text,
)
from ppl_rdf.model.diagnostics import NOWHERE, Diagnostic, InputError, Position, error
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Declaration, DeclarationKind, Source
from ppl_rdf.model.terms import Compound, Constant, Parameter, Symbol, Term, Variable, term_text
from ppl_rdf.planning.instances import ARITHMETIC, Instance, stated

_FEATURES = {
    "durative-action": "durative actions (:durative-action)",
    "derived": "derived predicates (:derived)",
    "axiom": "axioms (:axiom)",
    "process": "processes (:process)",
    "event": "exogenous events (:event)",
    "constraints": "trajectory constraints (:constraints)",
    "timed-initial-literal": "timed initial literals",
    "initial-formula": "uncertain initial states",
    "preference": "preferences",
    "is-violated": "preferences",
    "oneof": "non-deterministic effects (oneof)",
    "probabilistic": "probabilistic effects",
}


def instances(sources: Sequence[Source]) -> list[Instance]:
    """Each problem among linked sources, with its domain. There must be at least one."""
    domains = {source.path: source for source in sources if domain_name(source)}
    found = []
    for source in sources:
        if source.problem and source.package not in domains:
            message = f"this problem needs its domain, {source.problem.domain}, and only that one"
            raise InputError.at(message, file=source.place)
        if source.problem:
            found.append(checked_instance(domains[source.package], source))
    if not found:
        raise InputError.at("a PDDL problem is needed, with its domain, and none was given")
    return found


def checked_instance(domain: Source, source: Source) -> Instance:
    """The instance of a problem, or an error with all that is wrong or unsupported in it."""
    if not domain_name(domain):
        raise InputError.at("expected a PDDL domain", file=domain.place)
    if not source.problem:
        raise InputError.at("expected a PDDL problem", file=source.place)
    instance = Instance(domain, source, source.problem)
    faults = list(_unsupported(domain, source)) or list(dict.fromkeys(_faults(instance)))
    if faults:
        raise InputError(*faults)
    return instance


def _refusal(feature: str) -> str:
    return f"planning does not support {_FEATURES.get(feature, feature)}"


def _at(source: Source, position: Position, messages: Iterable[str]) -> Iterator[Diagnostic]:
    return (error(message, position, source.place) for message in messages)


def _unsupported(domain: Source, problem: Source) -> Iterator[Diagnostic]:
    for source in (domain,) if domain is problem else (domain, problem):
        for declaration in source.declarations:
            features = []
            if declaration.declares is DeclarationKind.OTHER:
                kind = declaration.kind
                features = [kind if kind in _FEATURES else f":{kind}"]
            elif declaration.declares is DeclarationKind.FUNCTION and declaration.annotations:
                features = [f"functions whose values are objects ({declaration.name})"]
            elif declaration.kind == "action":
                features = [f":{key} in an action" for key, _ in declaration.annotations]
            yield from _at(source, declaration.position, map(_refusal, features))
    for network in problem.procedures:
        if not network.cue:
            yield from _at(problem, network.position, [_refusal("task networks (:htn)")])


def _faults(instance: Instance) -> Iterator[Diagnostic]:
    domain, source = instance.domain, instance.source
    actions = [declaration for declaration in domain.declarations if declaration.kind == "action"]
    repeats = Counter(action.name for action in actions)
    for action in actions:
        scope = _Scope(instance, ()).within(action.parameters)
        faults = [
            *scope.types(each.object_type for each in action.parameters),
            *scope.condition(action.precondition or TRUE),
            *scope.effect(action.effect or TRUE),
        ]
        if repeats[action.name] > 1:
            faults.append("another action has this name")
        yield from _at(domain, action.position, (f"in {action.name}: {f}" for f in faults))
    scope = _Scope(instance, ())
    for owner in (domain, source):
        for declaration in owner.declarations:
            yield from _at(owner, declaration.position, scope.types(declaration.parents))
    goal = scope.condition(instance.goal)
    if source.problem and source.problem.goal is None:
        goal = iter(["the problem has none"])
    for section, found in (
        (":init", scope.initial_state()),
        (":goal", goal),
        (":metric", scope.number(instance.metric)),
    ):
        yield from _at(
            source,
            instance.positions.get(section, NOWHERE),
            (f"in {section}: {fault}" for fault in found),
        )


class _Scope(NamedTuple):
    """Finds the faults of formulas in which these variables are bound."""

    instance: Instance
    variables: Collection[str]

    def within(self, parameters: Sequence[Parameter]) -> "_Scope":
        return _Scope(self.instance, {*self.variables, *(p.name for p in parameters)})

    def types(self, names: Iterable[Name | None]) -> Iterator[str]:
        for name in names:
            if name and name.key not in self.instance.types:
                yield f"the type {name} is not declared"

    def initial_state(self) -> Iterator[str]:
        for atom in self.instance.source.facts:
            match atom:
                case Atom("=", (Compound() | Symbol() as left, Constant(value))):
                    yield from self.fluent(fluent := self.instance.numeric(left))
                    if isinstance(fluent, Compound):
                        fact = stated(fluent.functor, fluent.arguments)
                        if self.instance.values[fact] != value:
                            yield f"{fact} has two values"
                case Atom("="):
                    yield f"{condition_text(atom)} must give a function a number"
                case Atom(predicate, arguments):
                    yield from self.use("predicate", self.instance.predicates, predicate, arguments)

    def condition(self, condition: Condition) -> Iterator[str]:
        match condition:
            case And(parts) | Or(parts):
                for part in parts:
                    yield from self.condition(part)
            case Not(operand):
                yield from self.condition(operand)
            case Exists(variables, operand) | ForAll(variables, operand):
                yield from self.types(each.object_type for each in variables)
                yield from self.within(variables).condition(operand)
            case Atom("=", sides) if not self.instance.compares_numbers(condition):
                yield from self.objects(sides)
            case Atom(operator, sides) if operator in COMPARISONS:
                for side in sides:
                    yield from self.number(self.instance.numeric(side))
            case Atom(predicate, arguments) if predicate not in NUMERIC_EFFECTS:
                yield from self.use("predicate", self.instance.predicates, predicate, arguments)
            case _:
                yield _misplaced(condition, "a condition")

    def effect(self, effect: Condition) -> Iterator[str]:
        match effect:
            case And(parts):
                for part in parts:
                    yield from self.effect(part)
            case ForAll(variables, operand):
                yield from self.types(each.object_type for each in variables)
                yield from self.within(variables).effect(operand)
            case When(test, consequence):
                yield from self.condition(test)
                yield from self.effect(consequence)
            case Atom(operation, (target, amount)) if operation in NUMERIC_EFFECTS:
                yield from self.fluent(self.instance.numeric(target))
                yield from self.number(self.instance.numeric(amount))
            case Atom(name, arguments) | Not(Atom(name, arguments)) if name not in COMPARISONS:
                yield from self.use("predicate", self.instance.predicates, name, arguments)
            case _:
                yield _misplaced(effect, "an effect")

    def number(self, term: Term) -> Iterator[str]:
        match term:
            case Compound(operator, parts) if operator in ARITHMETIC:
                counts = {"/": (2,), "-": (1, 2)}.get(operator)
                if not parts or (counts and len(parts) not in counts):
                    yield f"{operator} cannot take {len(parts)} operands"
                for part in parts:
                    yield from self.number(part)
            case Constant():
                pass
            case Compound("total-time", ()) if self.instance.counts_steps:
                pass
            case _:
                yield from self.fluent(term)

    def fluent(self, term: Term) -> Iterator[str]:
        match term:
            case Compound("is-violated"):
                yield _refusal("preference")
            case Compound(function, arguments):
                yield from self.use("function", self.instance.functions, function, arguments)
            case _:
                yield f"expected a function, found {term_text(term).replace('$', '?')}"

    def use(
        self, what: str, declared: Mapping[str, Declaration], name: str, arguments: Sequence[Term]
    ) -> Iterator[str]:
        if name not in declared:
            yield f"the {what} {name} is not declared"
        elif len(arguments) != (count := len(declared[name].parameters)):
            yield f"{name} takes {counted(count, 'argument')}, not {len(arguments)}"
        yield from self.objects(arguments)

    def objects(self, terms: Sequence[Term]) -> Iterator[str]:
        for term in terms:
            if isinstance(term, Variable):
                if term.name not in self.variables:
                    yield f"?{term.name} is not a parameter"
            elif isinstance(term, Compound):
                yield _refusal(f"functions whose values are objects ({term.functor})")
            elif term_text(term) not in self.instance.objects:
                yield f"the object {term_text(term)} is not declared"


def _misplaced(formula: Condition, place: str) -> str:
    if isinstance(formula, OpaqueCondition):
        operator = formula.source.lstrip("(").partition(" ")[0].lower()
        return _refusal(operator if operator in _FEATURES else formula.source)
    return f"{condition_text(formula)} cannot be {place}"
