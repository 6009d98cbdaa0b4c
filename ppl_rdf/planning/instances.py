"""A planning problem joined to its domain, as the planner and the translators take it."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ppl_rdf.languages.hddl.formulas import NUMERIC_EFFECTS
from ppl_rdf.languages.hddl.reader import other_domain
from ppl_rdf.model.conditions import TRUE, And, Atom, Condition, When, operands
from ppl_rdf.model.diagnostics import Diagnostic, in_file
from ppl_rdf.model.sources import Declaration, DeclarationKind, PlanningProblem, Source
from ppl_rdf.model.terms import Compound, Constant, Parameter, Symbol, Term, Variable, term_text

ARITHMETIC = frozenset("+-*/")
ADDITIVE_EFFECTS = {"increase": 1, "decrease": -1}
NEGATED = {"=": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_PLAN_LENGTH = Compound("total-time")


class Fact(NamedTuple):
    """A predicate or function, applied to objects."""

    symbol: str
    objects: tuple[str, ...]

    def __str__(self) -> str:
        return f"({' '.join((self.symbol, *self.objects))})"


class Instance:
    """A planning problem with its domain. Names are keys, in lower case.

    `fragment.checked_instance` says whether it is well formed.
    With no metric, a plan's cost is its length: `(total-time)`, to which each action adds 1.
    """

    def __init__(self, domain: Source, source: Source, problem: PlanningProblem) -> None:
        self.domain = domain
        self.source = source
        self.name = problem.name
        self.positions = dict(problem.positions)
        self.goal = problem.goal or TRUE
        self.declarations = domain.declarations
        if source is not domain:
            self.declarations += source.declarations
        self.types = self.declared(DeclarationKind.OBJECT_TYPE)
        self.predicates = self.declared(DeclarationKind.PREDICATE)
        self.functions = self.declared(DeclarationKind.FUNCTION)
        self.objects = self.declared(DeclarationKind.CONSTANT)
        metric = problem.metric if isinstance(problem.metric, Compound) else None
        self.maximises = metric is not None and metric.functor == "maximize"
        self.metric = self.numeric(metric.arguments[0]) if metric else _PLAN_LENGTH
        self.counts_steps = _PLAN_LENGTH in set(fluents(self.metric)) and (
            _PLAN_LENGTH.functor not in self.functions
        )

    @property
    def remarks(self) -> list[Diagnostic]:
        """What reading had to say, and whether the problem asks for another domain."""
        sources = (self.domain,) if self.source is self.domain else (self.domain, self.source)
        remarks = [remark for source in sources for remark in source.diagnostics]
        return [*remarks, *in_file(other_domain(self.source, self.domain), self.source.file)]

    def declared(self, declares: DeclarationKind) -> dict[str, Declaration]:
        return {d.name.key: d for d in self.declarations if d.declares is declares}

    def numeric(self, term: Term) -> Term:
        """An expression in which a function with no arguments always has its brackets."""
        match term:
            case Symbol(name):
                return Compound(name)
            case Compound(operator, parts) if operator in ARITHMETIC:
                return Compound(operator, tuple(map(self.numeric, parts)))
            case _:
                return term

    def target(self, change: Atom) -> Compound:
        """The number that a numeric effect changes."""
        return next(fluents(self.numeric(change.arguments[0])))

    def compares_numbers(self, atom: Atom) -> bool:
        """Whether an `=` is between numbers, and not objects."""
        return any(
            isinstance(side, Compound)
            or (isinstance(side, Symbol | Constant) and term_text(side) not in self.objects)
            for side in atom.arguments
        )

    @cached_property
    def actions(self) -> Sequence[Declaration]:
        actions = [d for d in self.domain.declarations if d.kind == "action"]
        if not self.counts_steps:
            return actions
        step = Atom("increase", (_PLAN_LENGTH, Constant(1)))
        return [replace(a, effect=And((a.effect or TRUE, step))) for a in actions]

    @cached_property
    def facts(self) -> Mapping[Fact, None]:
        """What is true at first, in the source's order."""
        return {
            stated(atom.predicate, atom.arguments): None
            for atom in self.source.facts
            if atom.predicate != "="
        }

    @cached_property
    def values(self) -> Mapping[Fact, int | float]:
        """The first values of functions. `(total-cost)` starts at 0 unless told otherwise."""
        values: dict[Fact, int | float] = {}
        if self.counts_steps:
            values[Fact(_PLAN_LENGTH.functor, ())] = 0
        if "total-cost" in self.functions:
            values[Fact("total-cost", ())] = 0
        for atom in self.source.facts:
            match atom:
                case Atom("=", (left, Constant(int(value) | float(value)))):
                    if isinstance(fluent := self.numeric(left), Compound):
                        values[stated(fluent.functor, fluent.arguments)] = value
        return values

    @cached_property
    def members(self) -> Mapping[str, Mapping[str, None]]:
        """The objects of each type, those of its subtypes included. All are of the type ""."""
        supertypes: dict[str, list[str]] = {}
        for declaration in self.declarations:
            if declaration.declares is DeclarationKind.OBJECT_TYPE:
                parents = supertypes.setdefault(declaration.name.key, [])
                parents += [parent.key for parent in declaration.parents]
        members: dict[str, dict[str, None]] = {}
        for declaration in self.declarations:
            if declaration.declares is DeclarationKind.CONSTANT:
                types = ["", *(parent.key for parent in declaration.parents)]
                while types:
                    found = members.setdefault(key := types.pop(), {})
                    if declaration.name.key not in found:
                        found[declaration.name.key] = None
                        types += supertypes.get(key, ())
        return members

    def candidates(self, parameter: Parameter) -> Mapping[str, None]:
        """The objects that can fill a parameter."""
        return self.members.get(parameter.object_type.key if parameter.object_type else "", {})

    @cached_property
    def changing_predicates(self) -> frozenset[str]:
        changed = (atom.predicate for a in self.actions for atom in changes(a.effect or TRUE))
        return frozenset(changed) - NUMERIC_EFFECTS

    @cached_property
    def changing_functions(self) -> Mapping[str, bool]:
        """For each function that an action changes, whether actions only add to it or subtract."""
        additive: dict[str, bool] = {}
        for action in self.actions:
            for atom in changes(action.effect or TRUE):
                if atom.predicate in NUMERIC_EFFECTS:
                    function = self.target(atom).functor
                    so_far = additive.get(function, True)
                    additive[function] = so_far and atom.predicate in ADDITIVE_EFFECTS
        return additive

    @cached_property
    def counters(self) -> frozenset[str]:
        """The functions that actions only add to, and that nothing but the metric reads."""
        formulas = [f for action in self.actions for f in (action.precondition, action.effect) if f]
        read = {name for formula in (self.goal, *formulas) for name in self.functions_read(formula)}
        additive = self.changing_functions
        return frozenset(name for name in additive if additive[name] and name not in read)

    def functions_read(self, formula: Condition) -> Iterator[str]:
        """The functions on whose values a condition or an effect depends."""
        if not isinstance(formula, Atom):
            for operand in operands(formula):
                yield from self.functions_read(operand)
        elif formula.predicate not in self.predicates:
            only_set = formula.predicate in (*ADDITIVE_EFFECTS, "assign")
            for side in formula.arguments[1:] if only_set else formula.arguments:
                yield from (fluent.functor for fluent in fluents(self.numeric(side)))


def stated(symbol: str, objects: Sequence[Term]) -> Fact:
    """A predicate or function on terms that are taken as they are written."""
    return Fact(symbol, tuple(map(term_text, objects)))


def ground(symbol: str, arguments: Sequence[Term], binding: Mapping[str, str]) -> Fact:
    """A predicate or function on terms, with an object for each variable."""
    objects = [binding[t.name] if isinstance(t, Variable) else term_text(t) for t in arguments]
    return Fact(symbol, tuple(objects))


def fluents(term: Term) -> Iterator[Compound]:
    """The uses of functions in an arithmetic expression."""
    match term:
        case Compound(operator, parts) if operator in ARITHMETIC:
            for part in parts:
                yield from fluents(part)
        case Compound():
            yield term


def changes(effect: Condition) -> Iterator[Atom]:
    """The atoms that an effect makes true or false, and its changes to numbers."""
    if isinstance(effect, Atom):
        yield effect
    for part in (effect.effect,) if isinstance(effect, When) else operands(effect):
        yield from changes(part)


def required(condition: Condition | None) -> Iterator[Atom]:
    """The atoms that a condition demands whatever else holds."""
    match condition:
        case Atom():
            yield condition
        case And(parts):
            for part in parts:
                yield from required(part)


def only_worsens(instance: Instance) -> bool:
    """Whether the metric can only get worse as a plan grows, so a search may stop at a bound.

    True for a minimised sum or product of numbers that are never negative and never fall.
    """
    updates = [
        (atom.predicate, instance.target(atom).functor, instance.numeric(atom.arguments[1]))
        for action in instance.actions
        for atom in changes(action.effect or TRUE)
        if atom.predicate in NUMERIC_EFFECTS
    ]
    signed = {fluent.symbol for fluent, value in instance.values.items() if value < 0}
    signed |= {function for operation, function, _ in updates if operation == "decrease"}
    while more := {f for _, f, amount in updates if _signed(amount, signed)} - signed:
        signed |= more
    falling = {function for operation, function, _ in updates if operation != "increase"}
    used = {fluent.functor for fluent in fluents(instance.metric)}
    return not (instance.maximises or used & falling or _signed(instance.metric, signed))


def _signed(term: Term, functions: Container[str]) -> bool:
    """Whether an expression may be negative, or fall as its parts rise, if these functions may."""
    match term:
        case Constant(int(value) | float(value)):
            return value < 0
        case Compound("+" | "*", parts):
            return any(_signed(part, functions) for part in parts)
        case Compound(function) if function not in ("-", "/"):
            return function in functions
        case _:
            return True
