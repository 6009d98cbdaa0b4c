"""One split: when each of its ways out is taken, and for which values none is."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from ppl_rdf.behaviour.data.variables import connected, subjects
from ppl_rdf.behaviour.game.moves import Decide, Gap
from ppl_rdf.behaviour.game.splits import arc_tests
from ppl_rdf.behaviour.satisfiability import Solution, Solver
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import (
    COMPARISONS,
    FALSE,
    TRUE,
    And,
    Answer,
    Atom,
    Chosen,
    Coercion,
    Condition,
    Not,
    OpaqueCondition,
    Or,
    truth,
)
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Gateway, Mode, Step

MAX_WAYS = 1024
"""An inclusive split with more combinations takes each test as if the others said nothing."""

_MAX_ARCS = 200

Way = tuple[Arc, ...]

_UNSAID = OpaqueCondition("")


def stated_condition(arc: Arc) -> Condition | None:
    """An arc's condition, unless that is just its label, or was left unsaid."""
    is_label = isinstance(arc.condition, Answer) or arc.condition == _UNSAID
    return None if is_label else arc.condition


def testing_steps(chart: Chart) -> set[str]:
    """The ids of the steps at which conditions have a say in where a token goes."""
    sources = {arc.source for arc in chart.arcs if arc.condition and stated_condition(arc)}
    return {
        step.id
        for step in map(chart.__getitem__, sources)
        if any(map(stated_condition, chart.exits(step)))
        and chart.split(step) in (Mode.EXCLUSIVE, Mode.INCLUSIVE)
    }


class Split:
    """The tests on the arcs out of a step. Those of the `premises` that bear on them hold."""

    def __init__(
        self,
        procedure: Procedure,
        step: Step,
        solver: Callable[[], Solver],
        premises: Sequence[Condition],
        decide: Decide,
    ) -> None:
        self.procedure, self.step = procedure, step
        self.inclusive = procedure.chart.split(step) is Mode.INCLUSIVE
        arcs = procedure.chart.exits(step)
        self.defaults = tuple(arc for arc in arcs if arc.otherwise)
        self.always = tuple(arc for arc in arcs if self._is_unconditional(arc))
        """The arcs with no condition out of an activity, which do not keep back its default."""
        self.arcs = [arc for arc in arcs if not (arc.otherwise or self._is_unconditional(arc))]
        self.tests = [self._test(number, arc, decide) for number, arc in enumerate(self.arcs)]
        self.premises = bearing_on(self.tests, premises)
        self._solver = solver

    def condition(self, way: Sequence[Arc]) -> Condition:
        """When just these of the arcs are taken."""
        taken = set(map(id, way))
        pairs = list(zip(self.arcs, self.tests, strict=True))
        chosen = next((n for n, arc in enumerate(self.arcs) if id(arc) in taken), None)
        if not self.inclusive and chosen is not None:
            earlier = (pair for pair in pairs[:chosen] if self._is_ordered(pair[0]))
            pairs = [*(earlier if self._is_ordered(self.arcs[chosen]) else ()), pairs[chosen]]
        return And(tuple(test if id(arc) in taken else Not(test) for arc, test in pairs))

    def allows(self, *conditions: Condition) -> bool:
        """Whether some values make conditions true here."""
        return self._solver().satisfiable([*self.premises, *conditions])

    @cached_property
    def ways(self) -> Sequence[Way] | None:
        """Each set of arcs that some values take. None if there are too many to list."""
        if not self.inclusive:
            ways = [(arc,) for arc in (*self.arcs, *self.defaults)]
            return [way for way in ways if self.allows(self.condition(way))]
        if len(self.arcs) > _MAX_ARCS:
            return None
        chosen = sorted(islice(self._combinations((), ()), MAX_WAYS + 1), key=len)
        if len(chosen) > MAX_WAYS:
            return None
        return [way for arcs in chosen if (way := (*self.always, *(arcs or self.defaults)))]

    @cached_property
    def independent(self) -> bool:
        """Whether each test can go either way whatever the others do, unless it is constant."""
        tests = [test for test in self.tests if truth(test) is None]
        groups = connected([*tests, *self.premises], subjects)
        return len(groups) == len(tests) and all(
            self.allows(test) and self.allows(Not(test)) for test in tests
        )

    @cached_property
    def smallest(self) -> Sequence[Way] | None:
        """The ways of which all others are unions, if any two can also be taken together."""
        if not self.inclusive or self.ways is None:
            return self.ways
        if not self.independent:
            return None
        pairs = zip(self.arcs, self.tests, strict=True)
        optional = {id(arc) for arc, test in pairs if truth(test) is None}
        return [way for way in self.ways if sum(id(arc) in optional for arc in way) < 2]

    @cached_property
    def stranding(self) -> Condition:
        """When no arc is taken. One that only a label decides can always be."""
        if self.defaults or self.always or any(isinstance(test, Chosen) for test in self.tests):
            return FALSE
        return Not(Or(tuple(self.tests)))

    def gap(self, declared: Sequence[Condition]) -> tuple[Gap, Solution] | None:
        """Values for which no arc is taken, if there are any, and whether they make a fault.

        They do if they are numbers, truth values, or strings that are listed here or `declared`.
        """
        if self.stranding == FALSE or not self.allows(self.stranding):
            return None
        stranding = _with_calls(self.stranding) if self.procedure.orders_flows else self.stranding
        wanted = [*self.premises, *declared, stranding]
        plain = self.own_solver(declared).solve(wanted)
        if self.procedure.orders_flows and plain.satisfiable and not plain.caveats:
            return Gap.FAULT, plain
        return Gap.DOUBTFUL, self._solver().solve([*self.premises, stranding])

    def own_solver(self, declared: Sequence[Condition]) -> Solver:
        """A solver to which only the values that are named here, or `declared`, are listed."""
        return Solver([*self.tests, *self.premises, *declared])

    def _combinations(self, chosen: Way, made: tuple[Condition, ...]) -> Iterator[Way]:
        if len(made) == len(self.tests):
            yield chosen
            return
        arc, test = self.arcs[len(made)], self.tests[len(made)]
        for taken, outcome in (((arc,), test), ((), Not(test))):
            value = truth(outcome)
            if value is not False and (self.independent or self.allows(And((*made, outcome)))):
                yield from self._combinations((*chosen, *taken), (*made, outcome))

    def _is_ordered(self, arc: Arc) -> bool:
        return arc.rank is not None or self.procedure.orders_flows

    def _is_unconditional(self, arc: Arc) -> bool:
        return arc.condition is None and not arc.otherwise and not isinstance(self.step, Gateway)

    def _test(self, number: int, arc: Arc, decide: Decide) -> Condition:
        procedure = self.procedure
        stated = stated_condition(arc)
        if stated is None and procedure.executable and isinstance(self.step, Gateway):
            return TRUE
        for test in arc_tests(procedure.chart, self.step, arc):
            if test is not stated and (value := decide(test)) is not None:
                return TRUE if value else FALSE  # an assumption about its label
        return stated or Chosen(f"{self.step.id} {number}")


def _with_calls(condition: Condition) -> Condition:
    """A condition in which `isValid(order)` is a call, and no belief that is free to be false."""
    match condition:
        case And(parts) | Or(parts):
            return type(condition)(tuple(map(_with_calls, parts)))
        case Not(operand):
            return Not(_with_calls(operand))
        case Atom(predicate, arguments, coercion=Coercion.NONE) if predicate not in COMPARISONS:
            return Atom(predicate, arguments, coercion=Coercion.STRICT)
    return condition


def bearing_on(tests: Sequence[Condition], premises: Sequence[Condition]) -> list[Condition]:
    """The premises that speak of what some tests do, directly or through each other."""
    if not premises:
        return []
    groups = connected([And(tuple(tests)), *premises], subjects)
    return groups[0][1:]
