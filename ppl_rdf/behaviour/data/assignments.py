"""What scripts, mappings and `set` leave of the tests that follow them.

A copy, or a term that the solver decides, is followed exactly: a test of its target is the same
test of the term. A formula can give any value, unless something is known of its sources. Then its
target is, like a withheld constant, settled in a way that the model cannot tell.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.data.sites import Reach, Site, Tests, presets, waiting_tests
from ppl_rdf.behaviour.data.variables import (
    covers,
    is_pure,
    steady_variables,
    substituted,
    tested_variables,
    touches,
)
from ppl_rdf.behaviour.data.writes import Writes
from ppl_rdf.behaviour.satisfiability import leaves
from ppl_rdf.behaviour.satisfiability.constraints import constraint
from ppl_rdf.model.bindings import COPY, SIZE
from ppl_rdf.model.conditions import And, Atom, Coercion, Condition, Not, Or
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Operation, Scope, Step, Task, Update
from ppl_rdf.model.terms import LIST, Compound, Constant, Term, Variable, term_variables

MAX_LINKS = 100
"""The most assignments, and comparisons through them, that are followed in one procedure."""


class Definition(NamedTuple):
    """A variable that a step makes from others, with the `term` for it if that is known."""

    step: Step
    target: str
    sources: tuple[str, ...]
    term: Term | None = None
    is_size: bool = False

    @property
    def site(self) -> Site:
        return Site(self.step.id, True)

    @property
    def is_result(self) -> bool:
        """Whether the sources are a callee's."""
        return isinstance(self.step, Task) and self.step.is_call


def definitions(procedure: Procedure) -> list[Definition]:
    """All that the steps of a procedure make from other variables."""
    steps = (s for s in procedure.chart.steps if s.assignments or isinstance(s, Update))
    return [each for step in steps for each in _definitions(step)]


def _definitions(step: Step) -> Iterator[Definition]:
    if isinstance(step, Update) and step.operation is Operation.SET and len(step.arguments) == 2:
        pattern, value = (each.value for each in step.arguments)
        if not (isinstance(pattern, Variable) and isinstance(value, Constant)):  # an `update_test`
            yield from _matched(step, pattern, value)
    for target in dict.fromkeys(each.target for each in step.assignments):
        own = [each for each in step.assignments if each.target == target]
        sources = tuple(each.source for each in own if each.source)
        term = Variable(sources[0]) if own[0].kind == COPY and len(sources) == 1 else None
        if sources or own[0].kind == SIZE:  # else it is among the `presets`
            yield Definition(step, target, sources, term, own[0].kind == SIZE)


def _matched(step: Step, pattern: Term, value: Term) -> Iterator[Definition]:
    match pattern, value:
        case Compound(functor, parts), Compound(other, values) if functor == other == LIST:
            for pair in zip(parts, values, strict=False):
                yield from _matched(step, *pair)
        case _ if is_pure(value):
            term = value if isinstance(pattern, Variable) else None
            for name in term_variables(pattern):
                yield Definition(step, name, tuple(term_variables(value)), term)


def settled(procedure: Procedure) -> Iterator[tuple[Site, str]]:
    """Each site at which a variable has just been given a value that may not be any."""
    yield from presets(procedure)
    yield from ((each.site, each.target) for each in definitions(procedure))


class Assignments:
    """The definitions that some tests can see. A test of an `assumed` variable sees none."""

    def __init__(self, writes: Writes, tests: Tests, assumed: Collection[str] = ()) -> None:
        self._writes, self._assumed = writes, assumed
        self._links: defaultdict[str, dict[Condition, None]] = defaultdict(dict)
        self._inexact: set[Definition] = set()
        self.seen: Sequence[Definition] = ()
        if not (made := definitions(writes.procedure)):
            return
        self._reach = reach = Reach(writes)
        self._after = cache(lambda name, site: frozenset(reach.unchanged(name, [site])))
        waits = ((Site(s.id, False), t) for s in writes.chart.steps for t in waiting_tests(s))
        found = ((site, leaf) for site, test in (*tests, *waits) for leaf in leaves(test))
        self._leaves = dict.fromkeys(pair for pair in found if steady_variables(pair[1]))
        self.seen = self._relevant(made)
        if len(self.seen) > MAX_LINKS:
            self._inexact.update(self.seen)
            return
        count = None
        while count != (count := len(self._leaves)):
            for each in self.seen:
                self._link(each)

    @property
    def links(self) -> Mapping[str, Condition]:
        """For each step, what its assignments make true as it is left."""
        return {step: And(tuple(tests)) for step, tests in self._links.items()}

    @property
    def terms(self) -> Sequence[Definition]:
        """The definitions that are followed exactly."""
        return [each for each in self.seen if each not in self._inexact]

    def inputs(self) -> frozenset[str]:
        """The variables whose first values can settle a test in a way that is not followed."""
        return frozenset(
            name
            for each in (self.seen if self._inexact else ())
            for name in (() if each.is_result else each.sources)
            if any(Site(each.step.id, False) in self._after(name, s) for s in self._reach.start)
        )

    def unsure(
        self, known: Collection[str], is_told: Callable[[Step, str], bool]
    ) -> Iterator[tuple[Site, str]]:
        """Each site at which a formula has just set a variable, from values that are not free.

        Something is `known` of some first values, and `is_told` says that of a callee's last.
        """
        if not self._inexact:
            return
        uses = [(site, name) for site, leaf in self._leaves for name in steady_variables(leaf)]
        uses += presets(self._writes.procedure)
        uses += ((site, name) for name in known for site in self._reach.start)
        uses += ((each.site, each.target) for each in self.seen if each.is_size)
        free = list(self.seen)
        while bound := [each for each in free if self._is_bound(each, uses, is_told)]:
            done = set(map(id, bound))
            free = [each for each in free if id(each) not in done]
            uses += ((each.site, each.target) for each in bound)
            for each in filter(self._inexact.__contains__, bound):
                yield from ((site, each.target) for site in self._first_sites(each))

    def _first_sites(self, each: Definition) -> list[Site]:
        inside = self._writes.chart.entries(each.step.id) if isinstance(each.step, Scope) else ()
        return [each.site, *(Site(step.id, False) for step in inside)]

    def _sees(self, site: Site, name: str, each: Definition) -> bool:
        return touches([each.target], name) and any(
            site in self._after(name, first) for first in self._first_sites(each)
        )

    def _relevant(self, made: Sequence[Definition]) -> Sequence[Definition]:
        def feeding(later: Definition) -> Iterable[Definition]:
            reads = [(Site(later.step.id, at), s) for s in later.sources for at in (False, True)]
            return (each for each in made if any(self._sees(*read, each) for read in reads))

        reads = {(site, name) for site, leaf in self._leaves for name in steady_variables(leaf)}
        tested = [each for each in made if any(self._sees(*read, each) for read in reads)]
        return made if len(made) > MAX_LINKS and tested else list(reachable(tested, feeding))

    def _link(self, each: Definition) -> None:
        writes, target = self._writes, each.target
        is_set = writes.procedure.binds_once or writes.changes(each.step, target)
        is_set = is_set and not touches(self._assumed, target)
        if each.is_size and is_set and any(target in steady_variables(x) for _, x in self._leaves):
            counted = Atom(">=", (Variable(target), Constant(0)), coercion=Coercion.STRICT)
            self._links[each.step.id][counted] = None
            self._leaves[each.site, counted] = None
        if each.term is None or not is_set or touches(each.sources, target):
            self._inexact.add(each)
            return
        copied = each.term.name if isinstance(each.term, Variable) else ""
        for site, leaf in list(self._leaves):
            names = steady_variables(leaf)
            if any(self._sees(site, name, each) for name in names):
                self._equate(each, leaf, _in_terms(leaf, target, each.term))
            elif copied and len(names) == 1 and covers(copied, names[0]):
                # The copy must be able to have each kind of value that its source has, null too.
                self._equate(each, _in_terms(leaf, copied, Variable(target)), leaf)

    def _equate(self, each: Definition, own: Condition | None, other: Condition | None) -> None:
        if own is None or other is None or sum(map(len, self._links.values())) >= MAX_LINKS:
            self._inexact.add(each)
            return
        self._links[each.step.id][Or((And((own, other)), And((Not(own), Not(other)))))] = None
        self._leaves.update({(each.site, x): None for x in (own, other) if steady_variables(x)})

    def _is_bound(
        self,
        each: Definition,
        uses: Sequence[tuple[Site, str]],
        is_told: Callable[[Step, str], bool],
    ) -> bool:
        """Whether a run may tell something of a definition's sources, before it or after."""
        if len(self.seen) > MAX_LINKS:
            return True
        if each.is_result:
            return any(is_told(each.step, name) for name in each.sources)
        if not each.sources:
            return not each.is_size
        if len(set(each.sources)) < len(each.sources) or (each.term and not _is_onto(each.term)):
            return True
        others = (o for o in self.seen if o is not each and not o.is_result)
        uses = [*uses, *((Site(o.step.id, False), name) for o in others for name in o.sources)]
        entry = Site(each.step.id, False)
        ends = {entry, each.site} if isinstance(each.step, Scope) else {entry}
        for source in each.sources:
            own = [site for site, name in uses if touches([name], source)]
            later = () if touches([each.target], source) else self._after(source, each.site)
            if touches(self._assumed, source) or (own and self._writes.keeps(source)):
                return True
            if any(site in later or ends & self._after(source, site) for site in own):
                return True
            if entry in later:
                return True
        return False


def _in_terms(leaf: Condition, name: str, term: Term) -> Condition | None:
    """A comparison with a term for a variable and its parts, if it is then decided as well."""
    terms: dict[str, Term] = {each: Variable(each) for each in tested_variables([leaf])}
    for each in [each for each in terms if touches([name], each)]:
        if each == name:
            terms[each] = term
        elif covers(name, each) and isinstance(term, Variable):
            terms[each] = Variable(term.name + each[len(name) :])
        else:
            return None
    assert isinstance(leaf, Atom)
    found = substituted(leaf, terms)
    return found if isinstance(term, Variable) or not constraint(found).is_opaque else None


def _is_onto(term: Term) -> bool:
    """Whether a term has every number as a value, if each variable occurs in it once."""
    if isinstance(term, Compound):
        return term.functor in ("+", "-", "*", "/") and all(map(_is_onto, term.arguments))
    return isinstance(term, Variable) or (isinstance(term, Constant) and bool(term.value))
