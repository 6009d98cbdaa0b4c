"""Actions as guarded commands, whose statements run in order to the same end as PDDL's effects."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from ppl_rdf.languages.hddl.formulas import NUMERIC_EFFECTS
from ppl_rdf.model.conditions import TRUE, And, Atom, Condition, ForAll, Not, When, operands
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Declaration
from ppl_rdf.model.terms import Symbol
from ppl_rdf.planning.export.guarded.expressions import Binding, ExpressionWriter, joined, whole
from ppl_rdf.planning.export.guarded.ranges import OPERATORS
from ppl_rdf.planning.instances import ADDITIVE_EFFECTS, Fact, changes, fluents

OVERFLOW = "overflow"
"""The flag that a number has passed its limit. After that no action is done and no goal is met."""
IN_RANGE = f"{OVERFLOW} == 0"


class Assignment(NamedTuple):
    """An assignment to a variable or an array's cell.

    `counts` marks a change to a number that only the metric reads.
    """

    target: str
    value: str
    counts: bool = False


class GuardedBlock(NamedTuple):
    """Assignments that take place if `test` holds, which it always does if it is "true"."""

    test: str
    assignments: Sequence[Assignment]


class Command(NamedTuple):
    """An action as a guard and the statements that it runs.

    `scratch` is the variables in which it keeps, while it runs, what it is about to change.
    """

    action: Declaration
    parameters: Sequence[str]
    guard: str
    blocks: Sequence[GuardedBlock]
    scratch: Sequence[str]


class Array(NamedTuple):
    """A predicate's array, if `truth`, or a function's. With no `sizes` it is one variable."""

    name: str
    sizes: Sequence[int]
    truth: bool


class _Effect(NamedTuple):
    """One change. `test` reads nothing that its action changes if it is `steady`."""

    test: str
    steady: bool
    atom: Atom
    value: bool
    binding: Binding


def arrays(expressions: ExpressionWriter) -> Iterator[Array]:
    """The array of each predicate and function."""
    instance, sizes = expressions.instance, expressions.numbering.sizes
    for key, predicate in instance.predicates.items():
        yield Array(expressions.array("predicate", key), sizes(predicate), truth=True)
    for key, function in instance.functions.items():
        yield Array(expressions.array("function", key), sizes(function), truth=False)
        if key in expressions.partial:
            yield Array(expressions.array("known", key), sizes(function), truth=True)
    if instance.counts_steps:
        yield Array(expressions.array("function", "total-time"), (), truth=False)
    yield Array(OVERFLOW, (), truth=True)


def initial_state(expressions: ExpressionWriter) -> Iterator[Assignment]:
    """What makes the first state of arrays that hold only zeros."""

    def cell(what: str, fact: Fact) -> str:
        return expressions.cell(what, fact.symbol, [Symbol(name) for name in fact.objects], {})

    for fact in expressions.instance.facts:
        yield Assignment(cell("predicate", fact), "1")
    for fluent, value in expressions.instance.values.items():
        yield Assignment(cell("function", fluent), whole(value))
        if fluent.symbol in expressions.partial:
            yield Assignment(cell("known", fluent), "1")


def goal(expressions: ExpressionWriter) -> str:
    """The test that the goal holds and the metric has a value."""
    instance = expressions.instance
    tests = (expressions.condition(instance.goal, {}), expressions.known(instance.metric, {}))
    return joined("&&", (IN_RANGE, *tests))


def within_bound(expressions: ExpressionWriter) -> str:
    """The test that the metric is no worse than `BOUND`."""
    instance = expressions.instance
    return f"{expressions.number(instance.metric, {})} {'>=' if instance.maximises else '<='} BOUND"


def command(expressions: ExpressionWriter, action: Declaration) -> Command:
    """The guarded command of an action.

    Whatever is read after it may have changed is saved first. Deleting comes before adding.
    """
    instance = expressions.instance
    binding = {each.name: expressions.name("variable", each.name) for each in action.parameters}
    changed = {
        instance.target(atom).functor if atom.predicate in NUMERIC_EFFECTS else atom.predicate
        for atom in changes(action.effect or TRUE)
    }
    effects = list(_effects(expressions, action.effect or TRUE, binding, changed))
    numeric = [effect for effect in effects if effect.atom.predicate in NUMERIC_EFFECTS]
    guard = [expressions.condition(action.precondition or TRUE, binding)]
    guard += [*_defined(expressions, numeric), *_apart(expressions, numeric, binding)]
    saved: dict[str, str] = {}
    tests = {effect.test for effect in effects if not effect.steady}

    def save(text: str) -> str:
        return saved.setdefault(text, expressions.name("scratch", f"saved{len(saved) + 1}"))

    steps = []
    for effect in sorted(effects, key=lambda e: (e.atom.predicate in NUMERIC_EFFECTS, e.value)):
        test = effect.test if effect.steady else f"{save(effect.test)} == 1"
        operation, arguments = effect.atom.predicate, effect.atom.arguments
        if operation not in NUMERIC_EFFECTS:
            cell = expressions.cell("predicate", operation, arguments, effect.binding)
            steps.append((test, Assignment(cell, f"{effect.value:d}")))
            continue
        amount = instance.numeric(arguments[1])
        value = expressions.number(amount, effect.binding)
        if any(fluent.functor in changed for fluent in fluents(amount)):
            value = save(value)
        steps += [(test, each) for each in _change(expressions, effect, value)]
        steps.append((_past_limit(expressions, effect), Assignment(OVERFLOW, "1")))
    saving = [
        (text, Assignment(name, "1")) if text in tests else ("true", Assignment(name, text))
        for text, name in saved.items()
    ]
    clearing = [("true", Assignment(name, "0")) for name in saved.values()]
    runs = groupby([*saving, *steps, *clearing], key=lambda step: step[0])
    blocks = [GuardedBlock(test, [assignment for _, assignment in run]) for test, run in runs]
    return Command(
        action, list(binding.values()), joined("&&", guard), blocks, list(saved.values())
    )


def _change(expressions: ExpressionWriter, effect: _Effect, value: str) -> Iterator[Assignment]:
    operation, target = effect.atom.predicate, expressions.instance.target(effect.atom)
    cell = expressions.number(target, effect.binding)
    if operation == "assign":
        yield Assignment(cell, value)
        if target.functor in expressions.partial:
            known = expressions.cell("known", target.functor, target.arguments, effect.binding)
            yield Assignment(known, "1")
    elif operation == "scale-down":
        raise InputError.at("the model checkers have only whole numbers, so no scale-down")
    else:
        counts = target.functor in expressions.instance.counters
        yield Assignment(cell, f"{cell} {OPERATORS[operation]} {value}", counts)


def _past_limit(expressions: ExpressionWriter, effect: _Effect) -> str:
    target = expressions.instance.target(effect.atom)
    cell, limit = expressions.number(target, effect.binding), expressions.limits[target.functor]
    return f"{cell} > {limit} || {cell} < -{limit}"


def _effects(
    expressions: ExpressionWriter, effect: Condition, binding: Binding, changed: set[str]
) -> Iterator[_Effect]:
    match effect:
        case Atom():
            yield _Effect("true", True, effect, True, binding)
        case Not(Atom() as atom):
            yield _Effect("true", True, atom, False, binding)
        case And(parts):
            for part in parts:
                yield from _effects(expressions, part, binding, changed)
        case ForAll(variables, operand):
            for extended in expressions.extensions(binding, variables):
                yield from _effects(expressions, operand, extended, changed)
        case When(condition, consequence):
            test = expressions.condition(condition, binding)
            read = {*_predicates(condition), *expressions.instance.functions_read(condition)}
            for inner in _effects(expressions, consequence, binding, changed):
                steady = inner.steady and read.isdisjoint(changed)
                yield inner._replace(test=joined("&&", (test, inner.test)), steady=steady)


def _predicates(condition: Condition) -> Iterator[str]:
    if isinstance(condition, Atom):
        yield condition.predicate
    for operand in operands(condition):
        yield from _predicates(operand)


def _defined(expressions: ExpressionWriter, effects: Sequence[_Effect]) -> Iterator[str]:
    """That each change uses only known values."""
    instance = expressions.instance
    for test, _, atom, _, binding in effects:
        for term in atom.arguments[1:] if atom.predicate == "assign" else atom.arguments:
            known = expressions.known(instance.numeric(term), binding)
            yield known if test == "true" else joined("||", (f"!({test})", known))


def _apart(
    expressions: ExpressionWriter, effects: Sequence[_Effect], parameters: Binding
) -> Iterator[str]:
    """That no two changes are to one number, unless both are additive."""
    instance = expressions.instance
    contested = [
        e for e in effects if not instance.changing_functions[instance.target(e.atom).functor]
    ]
    for one, other in combinations(contested, 2):
        first, second = instance.target(one.atom), instance.target(other.atom)
        additive = {one.atom.predicate, other.atom.predicate} <= ADDITIVE_EFFECTS.keys()
        if first.functor == second.functor and not additive:
            left = expressions.objects(first.arguments, one.binding)
            right = expressions.objects(second.arguments, other.binding)
            unlike = [(a, b) for a, b in zip(left, right, strict=True) if a != b]
            if all(a in parameters.values() or b in parameters.values() for a, b in unlike):
                same = (f"{a} == {b}" for a, b in unlike)
                yield f"!({joined('&&', (one.test, other.test, *same))})"
