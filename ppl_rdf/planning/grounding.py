"""Finding the ground actions that could ever be taken, were nothing ever made false."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.diagnostics import NOWHERE, InputError
from ppl_rdf.model.sources import Declaration, DeclarationKind
from ppl_rdf.model.terms import Variable, term_text
from ppl_rdf.planning.ground_task import (
    NEVER,
    GroundAction,
    GroundTask,
    Number,
    State,
    exact,
    fixed,
    is_simple,
    operate,
)
from ppl_rdf.planning.instances import Fact, Instance, only_worsens, required
from ppl_rdf.planning.instantiation import Binding, GroundingBudget, Instantiator, linear_counters
from ppl_rdf.planning.successors import SuccessorGenerator

# Each action holds several sets of atoms, so memory grows as the product of the two.
MAX_ACTIONS_BY_ATOMS = 2_000_000_000


class _Schema(NamedTuple):
    """An action of the domain, and the atoms that its arguments must make true."""

    declaration: Declaration
    needs: Sequence[Atom]


def grounding_key(instance: Instance) -> Hashable:
    """Equal for the problems that can share a grounding.

    They differ only in their goals, and in the first values of what actions change.
    """
    tallied = linear_counters(instance)
    changing = instance.changing_functions.keys() - tallied
    typed = (DeclarationKind.CONSTANT, DeclarationKind.OBJECT_TYPE)
    return (
        tuple((a.name.key, a.parameters, a.precondition, a.effect) for a in instance.actions),
        tuple((d.name.key, d.parents) for d in instance.declarations if d.declares in typed),
        frozenset(f for f in instance.facts if f.symbol not in instance.changing_predicates),
        frozenset(item for item in instance.values.items() if item[0].symbol not in changing),
        (instance.metric, instance.maximises, tallied),
    )


class Grounding:
    """The ground actions of all the instances, with one `grounding_key`, given to `task`."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._instantiator = Instantiator(instance, linear_counters(instance))
        self._schemas = [
            _Schema(a, [n for n in required(a.precondition) if n.predicate in instance.predicates])
            for a in instance.actions
        ]
        self._reached: set[Fact] = set()
        self._reached_bits = 0
        self._atoms: list[Fact] = []
        self._with: defaultdict[Hashable, list[tuple[str, ...]]] = defaultdict(list)
        self._tried: set[Hashable] = set()
        self._actions: list[GroundAction] = []
        self._plain = self._rising = True
        self._admit(instance.facts)
        for schema in self._schemas:
            self._grow(self._add(schema, list(self._join(schema, schema.needs, {}))))
        self._sort()

    def task(self, instance: Instance) -> GroundTask:
        """The ground task of an instance. Only a start never seen before adds any actions."""
        instantiator = self._instantiator
        instantiator.effort = GroundingBudget()
        if fresh := self._admit(instance.facts):
            self._grow(fresh)
            self._sort()
        goal = instantiator.test(instance.goal, {})
        changing = (fact for fact in instance.facts if fact.symbol in instance.changing_predicates)
        atoms = sum(map(instantiator.bit, changing))
        if goal.true & ~(atoms | self._reached_bits):
            goal = NEVER  # no action makes one of its atoms true
        given = [instance.values.get(fluent) for fluent in instantiator.slots]
        start = State(atoms, tuple(None if value is None else exact(value) for value in given))
        paid: Number = 0
        for fluent, weight in instantiator.weights.items():
            if fluent not in instance.values:
                message = f"the metric uses {fluent}, which has no value in :init"
                raise _metric_error(instance, message)
            paid += weight * exact(instance.values[fluent])
        remainder = operate("+", instantiator.remainder, paid)
        if remainder is None:
            message = "the metric has no value: it divides by 0, or :init lacks one of its numbers"
            raise _metric_error(instance, message)
        plain = self._plain and not start.values
        rising = fixed(remainder) is not None and (self._rising or only_worsens(instance))
        return GroundTask(
            list(instantiator.bits), self._actions, start, goal, remainder, plain, rising
        )

    def _sort(self) -> None:
        """Orders the actions by name, so that ties fall the same way whatever came first."""
        self._actions = sorted(self._actions, key=lambda action: action.name)
        self.index = SuccessorGenerator(
            self._actions, self._instantiator.bits, self._instance.facts
        )

    def _admit(self, facts: Iterable[Fact]) -> list[Fact]:
        fresh = [fact for fact in facts if fact not in self._reached]
        self._reached.update(fresh)
        for symbol, objects in fresh:
            self._with[symbol].append(objects)
            for place, name in enumerate(objects):
                self._with[symbol, place, name].append(objects)
        return fresh

    def _grow(self, fresh: list[Fact]) -> None:
        """Adds the actions that need any of these atoms, and so on for the atoms that they add."""
        while fresh:
            symbol, objects = fresh.pop()
            for schema in self._schemas:
                for need in schema.needs:
                    if (
                        need.predicate == symbol
                        and (start := _match(need, objects, {})) is not None
                    ):
                        others = [other for other in schema.needs if other is not need]
                        fresh += self._add(schema, list(self._join(schema, others, start)))

    def _join(self, schema: _Schema, needs: Sequence[Atom], start: Binding) -> Iterator[Binding]:
        """Each well-typed way to complete a binding under which all the needs are reached."""
        parameters, candidates = schema.declaration.parameters, self._instance.candidates
        partial = [(start, needs)]
        while partial:
            binding, needs = partial.pop()
            if needs:
                options = [self._options(need, binding) for need in needs]
                rows = min(options, key=len)
                self._instantiator.effort.spend(len(rows))
                place = options.index(rows)
                need, rest = needs[place], [*needs[:place], *needs[place + 1 :]]
                matches = (_match(need, objects, binding) for objects in rows)
                partial += [(match, rest) for match in matches if match is not None]
            elif all(binding[p.name] in candidates(p) for p in parameters if p.name in binding):
                free = [parameter for parameter in parameters if parameter.name not in binding]
                yield from self._instantiator.extensions(binding, free) if free else (binding,)

    def _options(self, need: Atom, binding: Binding) -> Sequence[tuple[str, ...]]:
        """The shortest list of reached atoms among which are all that can meet a need."""
        rows = self._with.get(need.predicate, ())
        for place, term in enumerate(need.arguments):
            name = binding.get(term.name) if isinstance(term, Variable) else term_text(term)
            if name is not None:
                narrower = self._with.get((need.predicate, place, name), ())
                rows = narrower if len(narrower) < len(rows) else rows
        return rows

    def _add(self, schema: _Schema, bindings: Sequence[Binding]) -> list[Fact]:
        """Adds the actions with these arguments, and returns the atoms that only they add."""
        declaration, bits, added = schema.declaration, self._instantiator.bits, 0
        for binding in bindings:
            key = (declaration.name.key, *[binding[p.name] for p in declaration.parameters])
            if key in self._tried:
                continue
            self._tried.add(key)
            if action := self._instantiator.action(declaration, binding):
                self._keep(action)
                for effect in action.effects:
                    added |= effect.add
        if not added & ~self._reached_bits:
            return []
        if len(self._atoms) < added.bit_length():
            self._atoms = list(bits)
        fresh, self._reached_bits = added & ~self._reached_bits, added | self._reached_bits
        return self._admit(self._atoms[place] for place in members(fresh))

    def _keep(self, action: GroundAction) -> None:
        self._actions.append(action)
        atoms = len(self._instantiator.bits)
        if len(self._actions) * atoms > MAX_ACTIONS_BY_ATOMS:
            size = f"{len(self._actions):,} actions on {atoms:,} atoms"
            raise InputError.at(f"this problem is too large to ground: it has over {size}")
        costs = [fixed(effect.cost) for effect in action.effects if effect.cost is not None]
        self._rising &= all(cost is not None and cost >= 0 for cost in costs)
        self._plain &= len(action.effects) == 1 and is_simple(action.precondition)


def _metric_error(instance: Instance, message: str) -> InputError:
    return InputError.at(message, instance.positions.get(":metric", NOWHERE), instance.source.file)


def _match(need: Atom, objects: Sequence[str], binding: Binding) -> Binding | None:
    extended = dict(binding)
    for term, name in zip(need.arguments, objects, strict=True):
        known = (
            extended.setdefault(term.name, name) if isinstance(term, Variable) else term_text(term)
        )
        if known != name:
            return None
    return extended
