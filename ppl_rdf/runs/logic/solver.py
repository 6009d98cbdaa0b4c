"""Evaluating terms, matching patterns, and finding the solutions of conditions in beliefs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice, product
from typing import Any

from ppl_rdf.languages.spark import is_once, parse_condition, parse_term
from ppl_rdf.model.comparisons import NoValueError, atom_holds
from ppl_rdf.model.conditions import (
    And,
    Atom,
    Coercion,
    Condition,
    Exists,
    ForAll,
    Not,
    Or,
    condition_text,
    condition_variables,
)
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.names import Name
from ppl_rdf.model.terms import (
    LIST,
    NULL,
    Compound,
    Parameter,
    Term,
    Variable,
    Verbatim,
    term_text,
    term_variables,
)
from ppl_rdf.runs.logic.builtins import FUNCTIONS, GENERATORS, TESTS, UNSUITED
from ppl_rdf.runs.logic.values import UndecidedError, bounded, from_python, same, to_python
from ppl_rdf.runs.logic.world import World

Values = Mapping[str, Term]

MAX_TRIES = 1_000_000
"""How many facts and objects one step may try."""

_CLOSURE_CALLS = frozenset(
    {"applyfun", "ApplyPred", "solutionspred", "pyEval", "mapCall", "reduce"}
)


def without(values: Values, names: Iterable[str]) -> Values:
    """The values, less those of these variables."""
    hidden = set(names)
    return {name: value for name, value in values.items() if name not in hidden}


def is_ground(term: Term) -> bool:
    """Whether a term has no variables."""
    return next(term_variables(term), None) is None


class Solver:
    """Evaluates terms and solves conditions for one step. May raise `UndecidedError`.

    With `ranges`, variables stand for objects of their types, as in planning. With `on_data`,
    variables are data that a test only reads, and an unknown predicate is not just false.
    Names mean what they do in the file at `path`.
    """

    def __init__(
        self,
        world: World,
        ranges: Mapping[str, Name | None] | None = None,
        on_data: bool = False,
        path: str = "",
    ) -> None:
        self.path = path
        self.world = world
        self.ranges = ranges
        self.on_data = on_data
        self._tries = [0]  # shared with the solvers of quantifiers

    def spelling(self, name: str) -> str:
        """What the world calls a predicate or function."""
        return self.world.spellings.written(name, self.path)

    # Terms

    def evaluate(self, term: Term, values: Values) -> Term:
        match term:
            case Variable(name):
                if name not in values:
                    raise UndecidedError(f"{name if self.on_data else '$' + name} has no value")
                return values[name]
            case Verbatim(text) if text[:1] == "`":
                return self._quoted(_as_term(text[1:]), values)
            case Compound("if", (test, then, otherwise)):
                solution = self.first(_as_condition(test), values)
                if solution is None:
                    return self.evaluate(otherwise, values)
                return self.evaluate(then, solution)
            case Compound("solutionspat", (local, test, template)):
                found = self.solve(_as_condition(test), without(values, term_variables(local)))
                return bounded(Compound(LIST, tuple(self.evaluate(template, s) for s in found)))
            case Compound(functor, arguments):
                evaluated = tuple(self.evaluate(each, values) for each in arguments)
                return bounded(self._apply(Compound(functor, evaluated)))
            case _:
                return term

    def _quoted(self, term: Term, values: Values) -> Term:
        """The value of a backquoted term: itself, but for what follows a comma."""
        match term:
            case Verbatim(text) if text[:1] == ",":
                return self.evaluate(_as_term(text[1:]), values)
            case Compound(functor, arguments):
                return Compound(functor, tuple(self._quoted(each, values) for each in arguments))
            case Variable():
                return Verbatim(f"`{term_text(term)}")
            case _:
                return term

    def _apply(self, call: Compound) -> Term:
        """The value of a function. One that nothing defines builds a structure, as in SPARK."""
        world, name = self.world, self.spelling(call.functor)
        if name == LIST:
            return call
        for _, value in world.beliefs.rows("=", (call, None)):
            return value
        if function := self._definition(name, FUNCTIONS):
            return from_python(_call(name, function, call.arguments))
        unknown = name in world.foreign or name in _CLOSURE_CALLS
        if unknown or self.on_data or self.ranges is not None:
            raise UndecidedError(f"{term_text(call)} has no value")
        return call

    def _definition(
        self, name: str, built_in: Mapping[str, Callable[..., Any]]
    ) -> Callable[..., Any] | None:
        given = self.world.functions
        found = given.get(name) or given.get(name.rpartition(".")[2])
        return found or (None if self._own(name) else built_in.get(name))

    def _own(self, name: str) -> bool:
        """Whether the library gives a name a meaning of its own, which hides a built-in one."""
        world = self.world
        if self.ranges is not None:
            return name.isidentifier()
        if self.on_data or name in world.foreign:
            return False
        return name in world.declared or name in ("in", "empty", "contains", "count")

    def settle(self, term: Term, values: Values) -> Term:
        """A term's value or, if it has unbound variables, the pattern that is left of it."""
        match term:
            case Variable(name):
                return values.get(name, term)
            case Compound(functor, arguments) if self._builds(functor):
                if not all(name in values for name in term_variables(term)):
                    return Compound(functor, tuple(self.settle(a, values) for a in arguments))
        return self.evaluate(term, values)

    def _builds(self, functor: str) -> bool:
        functor = self.spelling(functor)
        special = functor in ("if", "solutionspat") or functor in self.world.foreign
        return not special and self._definition(functor, FUNCTIONS) is None

    def match(self, pattern: Term, value: Term, values: Values) -> Values | None:
        """The values, with those that make a pattern as it is written equal to the value."""
        return self.unify([self.settle(pattern, values)], [value], values)

    def unify(self, patterns: Sequence[Term], row: Sequence[Term], values: Values) -> Values | None:
        """Like `match`, for patterns that are settled, so that no value is evaluated twice."""
        if len(patterns) != len(row):
            return None
        for pattern, value in zip(patterns, row, strict=True):
            matched: Values | None
            match pattern, value:
                case Variable(name), _ if name in values:
                    matched = values if same(values[name], value) else None
                case Variable(name), _:
                    matched = {**values, name: value} if self.admits(name, value) else None
                case Compound(functor, parts), Compound(other, items) if functor == other:
                    matched = self.unify(parts, items, values)
                case _:
                    matched = values if same(pattern, value) else None
            if matched is None:
                return None
            values = matched
        return values

    def admits(self, variable: str, value: Term) -> bool:
        object_type = self.ranges.get(variable) if self.ranges else None
        return object_type is None or value in self.world.objects.get(object_type, ())

    # Conditions

    def first(self, condition: Condition, values: Values) -> Values | None:
        return next(self.solve(condition, values), None)

    def solve(self, condition: Condition, values: Values) -> Iterator[Values]:
        """Each way to extend the values so that the condition holds."""
        match condition:
            case Atom() if self.on_data and condition.coercion:
                if self._passes(condition, values):
                    yield values
            case Atom(name, arguments):
                yield from self._atom(Atom(self.spelling(name), arguments), values)
            case And(parts):
                yield from islice(self._all(parts, values), 1 if is_once(condition) else None)
            case Or(parts):
                for part in parts:
                    yield from self.solve(part, values)
            case Not(operand):
                for each in self.grounded(condition_variables(operand), values):
                    if self.first(operand, each) is None:
                        yield each
            case Exists(bound, operand):
                yield from self._exists(bound, operand, values)
            case ForAll(bound, Or((Not(member), operand))) if self.ranges is None:
                yield from self.solve(Not(Exists(bound, And((member, Not(operand))))), values)
            case ForAll(bound, operand) if self.ranges is not None:
                yield from self.solve(Not(Exists(bound, Not(operand))), values)
            case _:
                raise UndecidedError(f"{condition_text(condition)!r} cannot be evaluated")

    def _passes(self, atom: Atom, values: Values) -> bool:
        """Whether data pass a test that has the meaning of a process engine's language."""
        data = {name: _datum(values[name]) for name in condition_variables(atom) if name in values}
        if atom.coercion is Coercion.STRICT and NULL in atom.arguments:  # what is not set is null
            data = dict.fromkeys(condition_variables(atom)) | data

        def call(name: str, given: Sequence[Any]) -> Any:
            arguments = tuple(from_python(float(v) if type(v) is Decimal else v) for v in given)
            is_test = name == atom.predicate or name in TESTS
            if is_test and name not in self.world.functions.keys() | FUNCTIONS.keys():
                return self.first(Atom(name, arguments), {}) is not None
            return _datum(self._apply(Compound(name, arguments)))

        try:
            return atom_holds(atom, data, call)
        except NoValueError as fault:
            raise UndecidedError(str(fault)) from None

    def _all(self, parts: Sequence[Condition], values: Values) -> Iterator[Values]:
        if self.ranges is not None:  # facts narrow variables far faster than their types do
            parts = sorted(parts, key=lambda p: not (isinstance(p, Atom) and p.predicate[0] > "@"))
        stack: list[Iterator[Values]] = [iter([values])]
        while stack:
            if (solution := next(stack[-1], None)) is None:
                stack.pop()
            elif len(stack) > len(parts):
                yield solution
            else:
                stack.append(self.solve(parts[len(stack) - 1], solution))

    def _exists(
        self, bound: Sequence[Parameter], operand: Condition, values: Values
    ) -> Iterator[Values]:
        local = [parameter.name for parameter in bound]
        outer = {name: values[name] for name in local if name in values}
        seen = set()
        for solution in self.within(bound).solve(operand, without(values, local)):
            kept = {**without(solution, local), **outer}
            if (key := frozenset(kept.items())) not in seen:
                seen.add(key)
                yield kept
            if all(name in values or name in local for name in condition_variables(operand)):
                return

    def within(self, bound: Sequence[Parameter]) -> "Solver":
        """The solver for the inside of a quantifier."""
        types = {parameter.name: parameter.object_type for parameter in bound}
        inner = Solver(self.world, None if self.ranges is None else {**self.ranges, **types})
        inner.on_data, inner.path, inner._tries = self.on_data, self.path, self._tries
        return inner

    def grounded(self, names: Iterable[str], values: Values) -> Iterator[Values]:
        """Each way to give objects to those of the variables that range over a type."""
        ranges = self.ranges or {}
        free = [name for name in dict.fromkeys(names) if name in ranges and name not in values]
        for objects in product(*(self.world.objects.get(ranges[name], ()) for name in free)):
            self._spend()
            yield {**values, **dict(zip(free, objects, strict=True))}

    def _spend(self) -> None:
        self._tries[0] += 1
        if self._tries[0] > MAX_TRIES:
            raise UndecidedError(f"a test tried over {MAX_TRIES:,} facts and objects")

    def _atom(self, atom: Atom, values: Values) -> Iterator[Values]:
        name, arguments = atom.predicate, atom.arguments
        test = self._definition(name, TESTS)
        if name in GENERATORS and not all(each in values for each in condition_variables(atom)):
            test = self.world.functions.get(name)
        if test or (name in ("=", "!=", "sortof") and len(arguments) == 2):
            names = term_variables(arguments[0]) if name == "=" else condition_variables(atom)
            for each in self.grounded(names, values):
                if (solution := self._compare(atom, test, each)) is not None:
                    yield solution
        elif name == "Ground":
            if all(variable in values for variable in condition_variables(atom)):
                yield values
        else:
            patterns, rows = self._candidates(atom, values)
            for row in rows:
                self._spend()
                if (solution := self.unify(patterns, row, values)) is not None:
                    yield solution

    def _compare(
        self, atom: Atom, test: Callable[..., Any] | None, values: Values
    ) -> Values | None:
        if atom.predicate == "=" and not self.on_data:
            left, right = (self.settle(each, values) for each in atom.arguments)
            if not is_ground(right) and is_ground(left):
                return self.unify([right], [left], values)
            return self.unify([left], [self.evaluate(atom.arguments[1], values)], values)
        given = [self.evaluate(each, values) for each in atom.arguments]
        if test:
            holds = bool(_call(atom.predicate, test, given))
        elif atom.predicate == "sortof":
            types = (t for t in self.world.objects if t and t.key == term_text(given[1]))
            holds = any(given[0] in self.world.objects[each] for each in types)
        else:
            holds = same(*given) == (atom.predicate == "=")
        return values if holds else None

    def _candidates(
        self, atom: Atom, values: Values
    ) -> tuple[Sequence[Term], Iterable[Sequence[Term]]]:
        """Patterns, and the rows of a built-in predicate or of beliefs that they might match."""
        name, world = atom.predicate, self.world
        if name in GENERATORS and not self._own(name):
            modes, generate = GENERATORS[name]
            if len(modes) != len(atom.arguments):
                raise UndecidedError(f"{name} takes {len(modes)} arguments")
            marked = list(zip(modes, atom.arguments, strict=True))
            given = [self.evaluate(term, values) for mode, term in marked if mode == "+"]
            rows = (tuple(map(from_python, row)) for row in _call(name, generate, given))
            return [self.settle(term, values) for mode, term in marked if mode == "-"], rows
        unknown = name in world.foreign or name in _CLOSURE_CALLS or self.on_data
        if unknown and not world.beliefs.mentions(name):
            raise UndecidedError(f"nothing says when {name} holds")
        resolve = self.evaluate if self.on_data else self.settle
        patterns = [resolve(term, values) for term in atom.arguments]
        known = [term if is_ground(term) else None for term in patterns]
        return patterns, world.beliefs.rows(name, known)


def _datum(term: Term) -> Any:
    """A value as `model.comparisons` takes it."""
    if isinstance(term, Compound) and term.functor == LIST:
        return [_datum(item) for item in term.arguments]
    return None if term == NULL else to_python(term)


def _call(name: str, function: Callable[..., Any], arguments: Sequence[Term]) -> Any:
    try:
        return function(*map(to_python, arguments))
    except UNSUITED:
        call = term_text(Compound(name, tuple(arguments)))
        raise UndecidedError(f"{call} cannot be evaluated") from None


@lru_cache(maxsize=256)
def _as_condition(term: Term) -> Condition:
    """The condition in a place where the reader saw a term, as in `(if (> $x 1) ...)`."""
    try:
        return parse_condition(term_text(term))
    except InputError:
        raise UndecidedError(f"{term_text(term)} is not a condition") from None


def _as_term(text: str) -> Term:
    try:
        return parse_term(text)
    except InputError:
        raise UndecidedError(f"{text} is not a term") from None
