"""The guard of each move: what must be true for it to be made, and what it leaves unknown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from ppl_rdf.behaviour.data.bdd import ALWAYS, NEVER
from ppl_rdf.behaviour.data.branches import Split, bearing_on
from ppl_rdf.behaviour.data.encoding import Encoding
from ppl_rdf.behaviour.data.knowledge import Memory, Stage, StagedGuard
from ppl_rdf.behaviour.data.lifetimes import Lifetimes, Passage, Variables
from ppl_rdf.behaviour.data.procedure import MAX_LEAVES, Cell, ProcedureData
from ppl_rdf.behaviour.data.sites import Site, results, update_test
from ppl_rdf.behaviour.data.variables import tested_variables
from ppl_rdf.behaviour.data.writes import decided
from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Endings, Gap, Move, Phase
from ppl_rdf.behaviour.satisfiability import Caveat, leaves
from ppl_rdf.model.bindings import Alternative
from ppl_rdf.model.conditions import TRUE, And, Condition, Not, Or
from ppl_rdf.model.steps import Operation, Update
from ppl_rdf.model.terms import Constant

CaseEndings = Mapping[str, Sequence[tuple[Cell, Endings]]]
"""For each call that turns on values, how it can end for each class of them."""

_LEAVING = (Phase.PASS, Phase.FINISH, Phase.SKIP)
_NONE: Variables = frozenset()


class GuardBuilder:
    """Makes the guards for the moves of one procedure."""

    def __init__(self, game: Game, memory: Memory, data: ProcedureData, cases: CaseEndings) -> None:
        self._memory, self._data, self._cases = memory, data, cases
        linked = (tested_variables(group) for group in data.groups)
        self._linked = {name: names for names in linked for name in names}
        self._read = {site: self._followed(tests) for site, tests in data.tests.items()}
        self._lifetimes = Lifetimes(game, data, self._reads)
        self._encoding = Encoding(memory, data, self._lifetimes)

    def opening(self, known: int) -> int:
        """What is known once the procedure has begun."""
        passage = self._lifetimes.opening
        first = Stage(0, self._learning(self._data.opening, passage.node))
        stages = [first, *self._encoding.arrivals(passage)]
        return StagedGuard(self._memory, stages).learnt(known) or known

    def case_guard(self, cell: Cell, place: int) -> StagedGuard:
        """The guard by which the call of a token at a place is made with some values."""
        return StagedGuard(self._memory, [Stage(0, self._learning(cell, place))], True)

    def guarded(self, move: Move) -> Iterator[Move]:
        """A move with its guard, once for each outcome that must be told apart."""
        passage = self._lifetimes.passages.get(move)
        if passage is None:
            yield replace(move, guard=StagedGuard(self._memory))
            return
        encoding, data = self._encoding, self._data
        results_ = decided(data.rows.get(move.step.id, ())) if self._decides(move) else _NONE
        written = encoding.bits(results_, passage.node)
        lost = encoding.bits(data.tracked - passage.kept - results_, passage.node)
        arrivals = list(encoding.arrivals(passage))
        asked = data.outcomes.get(move.step.id, ()) if _finishes(move) else ()
        has_waited = move.step.id in data.awaited and _leaves(move)
        awaited = [data.awaited[move.step.id]] if has_waited else []
        for before, after, gap in self._returning(move, passage):
            for outcome in data.cells(tuple(asked)) or product(*((t, Not(t)) for t in asked)):
                known = encoding.all_of([after, self._holding([*outcome, *awaited], passage.node)])
                stages = [Stage(written, before), Stage(lost, encoding.learnt(known)), *arrivals]
                restricts = (before, stages[1].learns) != (ALWAYS, ALWAYS)
                held = frozenset(t for t, own in zip(asked, outcome, strict=True) if own == t)
                guard = StagedGuard(self._memory, stages, restricts, held)
                if not restricts or guard.learnt(ALWAYS) != NEVER:
                    yield replace(move, guard=guard, gap=gap)

    def _returning(self, move: Move, passage: Passage) -> Iterator[tuple[int, int, Gap | None]]:
        """The variants of a move, each once for each way in which its call can come back."""
        ways = self._data.ways_back(move.step.id) if _finishes(move) else None
        both = self._memory.diagrams.both
        for before, after, gap in self._tests(move, passage):
            if not ways:
                yield before, after, gap
            for way in ways or ():
                given = both(before, self._learning([way.before], passage.source))
                yield given, both(after, self._holding([way.after], passage.node)), gap

    def _tests(self, move: Move, passage: Passage) -> Iterator[tuple[int, int, Gap | None]]:
        """What a move needs as its step begins, and as that is left, in each of its variants."""
        step, node = move.step, passage.node
        before = self._entering(move, passage, failing=False)
        split = self._split(move)
        if move.gap:
            if split:
                yield from ((before, *each) for each in self._gaps(split, node))
            elif step.id in self._data.splits or not self._decides(move):
                yield before, ALWAYS, move.gap
            if self._decides(move):
                yield self._entering(move, passage, failing=True), ALWAYS, Gap.DOUBTFUL
            return
        tests = []
        if split and move.phase in _LEAVING:
            tests.append(split.condition(move.arcs))
        if (test := update_test(step)) is not None and isinstance(step, Update):
            if move.phase is Phase.PASS:
                tests.append(test)
            elif step.operation is Operation.CONTEXT:
                tests.append(Not(test))
        yield before, self._holding(tests, node), None

    def _entering(self, move: Move, passage: Passage, failing: bool) -> int:
        """What a decision or a call must have been given, for a move to follow."""
        encoding, step = self._encoding, move.step.id
        if self._decides(move):
            rows = [row for row in self._data.rows[step] if row.fails == failing]
            source, node = passage.source, passage.node
            told = [self._followed_results(row) for row in rows]
            ways = encoding.any_of(
                encoding.all_of(
                    [encoding.function(row.condition, source), encoding.function(own, node)]
                )
                for row, own in zip(rows, told, strict=True)
            )
            asked = self._possible([row.condition for row in rows], source)
            given = self._possible(told, node)
            return encoding.learnt(encoding.all_of([ways, asked, given]))
        if step in self._cases and (fits := _ending_test(move)):
            cells = [And(cell) for cell, endings in self._cases[step] if fits(endings)]
            if len(cells) < len(self._cases[step]):
                return self._learning([Or(tuple(cells))], passage.source)
        return ALWAYS

    def _followed_results(self, row: Alternative) -> Condition:
        """A row's results, less the constants that no test can see, which rule out nothing."""
        if self._data.premises.assumed:
            return results(row)
        tracked = self._data.tracked
        kept = (w for w in row.writes if w[0] in tracked or not isinstance(w[1], Constant))
        return results(Alternative(row.condition, tuple(kept)))

    def _gaps(self, split: Split, node: int) -> Iterator[tuple[int, Gap]]:
        """The values for which a split has no way out: those that are a fault, and the rest."""
        encoding, diagrams = self._encoding, self._memory.diagrams
        found = self._data.gap(split)
        if found is None:
            return
        possible = self._possible([*split.tests, *self._data.declared(split)], node)
        stranded = encoding.function(split.stranding, node)
        fault = self._plainly(split, stranded, node) if found[0] is Gap.FAULT else NEVER
        yield diagrams.both(possible, fault), Gap.FAULT
        others = diagrams.both(possible, diagrams.either(fault, diagrams.negation(stranded)))
        yield diagrams.both(possible, diagrams.negation(encoding.learnt(others))), Gap.DOUBTFUL

    def _plainly(self, split: Split, stranded: int, node: int) -> int:
        """Where a split is stranded by listed values, whatever its opaque parts come to."""
        encoding, diagrams, data = self._encoding, self._memory.diagrams, self._data
        declared = data.declared(split)
        solver = split.own_solver(declared)
        own = {leaf for test in (*split.tests, *declared) for leaf in leaves(test)}

        def is_plain(cell: Cell) -> bool:
            listed = [each for each in cell if next(leaves(each)) in own]
            odd = data.solver.solve(cell).caveats & {Caveat.NULL, Caveat.FRACTION}
            return not (odd or solver.solve([*listed, *declared]).caveats)

        for group in encoding.groups(split.tests):
            if plain := encoding.among(group, node, is_plain):
                stranded = diagrams.both(stranded, plain)
            else:
                possible = encoding.among(group, node)
                escapes = diagrams.both(possible, diagrams.negation(stranded))
                bits = sum(diagrams.support(encoding.function(leaf, node)) for leaf in group)
                stranded = diagrams.negation(diagrams.exists(bits, escapes))
        return stranded

    def _possible(self, tests: Sequence[Condition], node: int) -> int:
        """How the comparisons in some tests can come out, where the assumptions hold."""
        premises = bearing_on(tests, self._data.premises.assumed)
        theory = self._encoding.theory([*tests, *premises], node)
        return self._memory.diagrams.both(
            theory, self._encoding.function(And(tuple(premises)), node)
        )

    def _holding(self, tests: Sequence[Condition], node: int) -> int:
        if not tests or tests == [TRUE]:
            return ALWAYS
        function = self._encoding.function(And(tuple(tests)), node)
        return self._memory.diagrams.both(self._possible(tests, node), function)

    def _learning(self, tests: Sequence[Condition], node: int) -> int:
        return self._encoding.learnt(self._holding(tests, node))

    def _split(self, move: Move) -> Split | None:
        """A move's split, if what is known can bear on it."""
        split = self._data.splits.get(move.step.id)
        if split is None or split.ways is None or not self._read[Site(move.step.id, True)]:
            return None
        return split if len({*leaves(And(tuple(split.tests)))}) <= MAX_LEAVES else None

    def _decides(self, move: Move) -> bool:
        return move.step.id in self._data.rows and _finishes(move)

    def _reads(self, move: Move) -> tuple[Variables, Variables]:
        if move.procedure is not self._data.procedure or move.phase is Phase.BEGIN:
            return _NONE, _NONE
        step = move.step.id
        return self._read.get(Site(step, False), _NONE), self._read.get(Site(step, True), _NONE)

    def _followed(self, tests: Sequence[Condition]) -> Variables:
        return _NONE.union(*(self._linked.get(name, ()) for name in tested_variables(tests)))


def _finishes(move: Move) -> bool:
    """Whether the step has done its work with a move, even if it then has no way out."""
    return move.completes or move.gap is not None


def _leaves(move: Move) -> bool:
    return move.phase in (Phase.PASS, Phase.FINISH) or move.gap is not None


def _ending_test(move: Move) -> Callable[[Endings], bool] | None:
    """Which endings of a call let a move be made. A failure that is handled needs none."""
    if _finishes(move):
        return lambda endings: endings.succeeds
    return (lambda endings: move.failure in endings.failures) if move.fatal else None
