"""Whether conditions can all hold, and for which values.

This is exact for comparisons of variables with constants and with each other, for linear terms
in one variable, and for constants sought in a list. All else is opaque: it can go either way,
but equal parts agree.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from ppl_rdf.behaviour.satisfiability.claims import leaves
from ppl_rdf.behaviour.satisfiability.constraints import Constraint, constraint, rough
from ppl_rdf.behaviour.satisfiability.samples import Samples, sought
from ppl_rdf.behaviour.satisfiability.search import Among, Formula, TooHardError, junction, search
from ppl_rdf.model.comparisons import holds
from ppl_rdf.model.conditions import (
    And,
    Condition,
    Not,
    OpaqueCondition,
    Or,
    condition_variables,
    truth,
)
from ppl_rdf.model.terms import Compound, Variable

MAX_MEMBERS = 6
"""The most constants sought in one list that are decided exactly."""
MAX_PAIRED = 400
"""The most that (variables compared with each other) times (their bounds and themselves) can be."""
_MAX_WIDER = 256
_UNSAID = OpaqueCondition("")


class Caveat(StrEnum):
    """What a solution needs that the source may never give."""

    OPAQUE = "opaque"  # a truth value of a part that is not looked into
    NULL = "null"
    UNLISTED_STRING = "unlisted string"  # or any value of a kind that the conditions do not name
    FRACTION = "fraction"  # between whole bounds


class Solution(NamedTuple):
    """Whether conditions can all hold, with example values. None is "not known".

    Each of the caveats is needed, given the others, and there are none if a solution needs none.
    """

    satisfiable: bool | None
    values: Mapping[str, Any]
    caveats: frozenset[Caveat] = frozenset()


class _Subject(NamedTuple):
    number: int
    samples: Samples
    variable: str  # "" for a stand-in
    is_opaque: bool


class _Compiled(NamedTuple):
    formula: Formula
    named: Mapping[Hashable, int]  # for each of its subjects, the samples that it speaks of


class _UnknownLeafError(Exception):
    """A leaf that the samples were not chosen for."""


class Solver:
    """A decision procedure for conditions on the variables of some tests.

    The tests tell the types of each variable. One can be null if a test compares it with null,
    or if it is `nullable`. Other conditions can be asked about too, and count as tests for that
    question alone.
    """

    def __init__(self, tests: Iterable[Condition] = (), nullable: Iterable[str] = ()) -> None:
        found = dict.fromkeys(leaf for test in tests for leaf in leaves(test))
        self._constraints = {leaf: constraint(leaf) for leaf in found}
        self._nullable = frozenset(nullable).union(
            name
            for each in self._constraints.values()
            for name, subject in each.subjects.items()
            if isinstance(subject, Variable) and None in each.bounds
        )
        self._subjects: dict[Hashable, _Subject] = {}
        self._compiled: dict[tuple[Condition, bool], _Compiled] = {}
        self._wider: dict[frozenset[Condition], Solver] = {}
        self._index()
        if too_many := [leaf for leaf, each in self._constraints.items() if self._is_large(each)]:
            self._constraints.update({leaf: rough(leaf) for leaf in too_many})
            self._index()

    def satisfiable(self, conditions: Iterable[Condition]) -> bool:
        """Whether the conditions might all hold. False only where that is proved."""
        solver, compiled = self._prepare(list(conditions))
        subjects = (solver._subjects[key] for each in compiled for key in each.named)
        samples = {subject.number: subject.samples.all for subject in subjects}
        try:
            return search([each.formula for each in compiled], samples) is not None
        except TooHardError:
            return True

    def decide(self, assumed: Iterable[Condition], condition: Condition) -> bool | None:
        """Whether the assumptions make a condition true, false, or neither."""
        if (value := truth(condition)) is not None:
            return value
        given = list(assumed)
        if not self.satisfiable([*given, condition]):
            return False
        return None if self.satisfiable([*given, Not(condition)]) else True

    def solve(self, conditions: Iterable[Condition]) -> Solution:
        """Example values for which the conditions all hold, with as few caveats as can be."""
        solver, compiled = self._prepare(list(conditions))
        named: defaultdict[_Subject, int] = defaultdict(int)
        for each in compiled:
            for key, samples in each.named.items():
                named[solver._subjects[key]] |= samples
        try:
            return _solution([each.formula for each in compiled], named)
        except TooHardError:
            return Solution(None, {}, frozenset({Caveat.OPAQUE}))

    def _prepare(self, conditions: Sequence[Condition]) -> tuple["Solver", list[_Compiled]]:
        try:
            return self, [self._compile(condition, True) for condition in conditions]
        except _UnknownLeafError:
            asked = (leaf for condition in conditions for leaf in leaves(condition))
            new = [leaf for leaf in asked if leaf not in self._constraints]
        if (wider := self._wider.get(frozenset(new))) is None:
            if len(self._wider) >= _MAX_WIDER:
                self._wider.clear()
            wider = self._wider[frozenset(new)] = Solver([*self._constraints, *new], self._nullable)
        return wider._prepare(conditions)

    def _index(self) -> None:
        """Finds each subject's constraints, and the subjects that it is compared with."""
        self._about: defaultdict[Hashable, list[Constraint]] = defaultdict(list)
        self._groups: dict[Hashable, tuple[Hashable, ...]] = {}
        self._may_be_null: set[Hashable] = {Variable(name) for name in self._nullable}
        for leaf, each in self._constraints.items():
            is_derived = each.is_opaque and not self._nullable.isdisjoint(condition_variables(leaf))
            if is_derived and isinstance(next(iter(each.subjects.values())), tuple):
                # With null on both sides `=` can hold where `<=` does not: they are not one order.
                each = self._constraints[leaf] = each._replace(subjects={"_": leaf})
            group: list[Hashable] = []
            for subject in each.subjects.values():
                self._about[subject].append(each)
                group += self._groups.get(subject, [subject])
                if is_derived or None in each.bounds:
                    self._may_be_null.add(subject)
            self._groups.update(dict.fromkeys(group, tuple(dict.fromkeys(group))))

    def _around(self, subject: Hashable) -> list[Constraint]:
        return [each for other in self._groups[subject] for each in self._about[other]]

    def _is_large(self, each: Constraint) -> bool:
        """Whether deciding a constraint exactly would take too many samples."""
        if not (each.members or len(each.subjects) > 1):
            return False
        subject = next(iter(each.subjects.values()))
        around, size = self._around(subject), len(self._groups[subject])
        if each.members:
            return len(sought(around)) > MAX_MEMBERS or any(other.orders for other in around)
        return size * (size + sum(len(other.bounds) for other in around)) > MAX_PAIRED

    def _subject(self, key: Hashable) -> _Subject:
        if key not in self._subjects:
            about = self._about[key]
            is_length = isinstance(key, Compound) and key.functor in ("length", "count")
            counts = is_length and all(each.atom.coercion for each in about)
            around = self._around(key)
            around += [about[0]._replace(bounds=(0,))] * counts
            samples = Samples(around, len(self._groups[key]), key in self._may_be_null, counts)
            variable = key.name if isinstance(key, Variable) else ""
            is_opaque = any(each.is_opaque for each in about)
            self._subjects[key] = _Subject(len(self._subjects), samples, variable, is_opaque)
        return self._subjects[key]

    def _compile(self, condition: Condition, wanted: bool) -> _Compiled:
        while isinstance(condition, Not):
            condition, wanted = condition.operand, not wanted
        if known := self._compiled.get((condition, wanted)):
            return known
        if isinstance(condition, And | Or):
            parts = [self._compile(part, wanted) for part in condition.operands]
            named: dict[Hashable, int] = {}
            for part in parts:
                for key, samples in part.named.items():
                    named[key] = named.get(key, 0) | samples
            needs_all = isinstance(condition, And) == wanted
            known = _Compiled(junction(needs_all, (part.formula for part in parts)), named)
        elif (each := self._constraints.get(condition)) is None:
            raise _UnknownLeafError
        else:
            subjects = {key: self._subject(key) for key in each.subjects.values()}
            formula = self._formula(each, wanted)
            if condition == _UNSAID:  # two of these are not one condition
                formula = junction(False, (formula, self._formula(each, not wanted)))
            known = _Compiled(formula, {key: s.samples.named(each) for key, s in subjects.items()})
        self._compiled[condition, wanted] = known
        return known

    def _formula(self, each: Constraint, wanted: bool) -> Formula:
        if not each.subjects:
            return holds(each.atom, {}) is wanted
        (name, key), *others = each.subjects.items()
        number, samples, *_ = self._subjects[key]

        def passing(given: dict[str, Any]) -> Among:
            found = samples.passing(each, name, given)
            return Among(number, found if wanted else samples.all & ~found)

        if not others:
            return passing({})
        other_name, other = others[0][0], self._subjects[others[0][1]]
        cases = (
            junction(True, (Among(other.number, 1 << index), passing({other_name: value})))
            for index, value in enumerate(other.samples.values)
        )
        return junction(False, cases)


def _solution(formulas: Sequence[Formula], named: Mapping[_Subject, int]) -> Solution:
    def attempt(caveats: frozenset[Caveat]) -> dict[int, int] | None:
        return search(formulas, {s.number: _allowed(s, named[s], caveats) for s in named})

    caveats: frozenset[Caveat] = frozenset()
    if (found := attempt(caveats)) is None:
        caveats = frozenset(Caveat)
        if (found := attempt(caveats)) is None:
            return Solution(False, {})
        for caveat in Caveat:
            if (plainer := attempt(caveats - {caveat})) is not None:
                found, caveats = plainer, caveats - {caveat}
    values = {
        each.variable: each.samples.example(found[each.number] & listed or found[each.number])
        for each, listed in named.items()
        if each.variable and found[each.number]
    }
    unset = tuple(f"{name}." for name, value in values.items() if value is None)
    if any(name.startswith(unset) and value is not None for name, value in values.items()):
        caveats |= {Caveat.OPAQUE}  # a property of null has no value
    return Solution(None if Caveat.OPAQUE in caveats else True, values, caveats)


def _allowed(subject: _Subject, named: int, caveats: frozenset[Caveat]) -> int:
    """The samples that a subject may take with no other caveats than these."""
    samples = subject.samples
    if subject.is_opaque:
        return samples.all if Caveat.OPAQUE in caveats else 0
    others = samples.all & ~samples.null & ~samples.fractions
    allowed = named or others
    if Caveat.NULL in caveats:
        allowed |= samples.null
    if Caveat.FRACTION in caveats:
        allowed |= samples.fractions
    return allowed | others if Caveat.UNLISTED_STRING in caveats else allowed


def satisfiable(conditions: Sequence[Condition]) -> bool:
    """Whether the conditions might all hold, with no other tests to tell their variables' types."""
    return Solver(conditions).satisfiable(conditions)


def decide(assumed: Sequence[Condition], condition: Condition) -> bool | None:
    """Whether the assumptions make a condition true, false, or neither."""
    if (value := truth(condition)) is not None:
        return value
    return Solver([*assumed, condition]).decide(assumed, condition)
