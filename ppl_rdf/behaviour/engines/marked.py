"""The engine for a game with simplifications, which claims only what is true of its source."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.doubts import Doubts
from ppl_rdf.behaviour.engines import Need, StepMarks
from ppl_rdf.behaviour.engines.search import SearchEngine, move_marks, shown_in
from ppl_rdf.behaviour.game.moves import Endings, Move
from ppl_rdf.behaviour.soundness.faults import Fault, never_begins, proved_faults
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Outcome, Step


class MarkedEngine(SearchEngine):
    """A `SearchEngine` whose witnesses come from the `sure` game, as `Doubts` explains."""

    doubts: Doubts

    def __init__(self, doubts: Doubts, budget: int, need: Need) -> None:
        super().__init__(doubts.game, budget, need)
        self.doubts = doubts

    @cached_property
    def sure(self) -> SearchEngine:
        """The engine of the runs that the source is sure to have. Some get stuck only there."""
        return SearchEngine(self.doubts.sure, self._budget, Need.ORDER)

    @property
    def approximations(self) -> Sequence[str]:
        return [str(mark) for mark in self.doubts.marks]

    @property
    def endings(self) -> Endings:
        found = super().endings
        if self.doubts.removing:
            steps = (step for step in self.procedures[0].chart.steps if self._is_affected(step))
            failing = {None for s in steps if isinstance(s, End) and s.outcome is Outcome.FAILURE}
            found = found._replace(succeeds=True, failures=found.failures | failing)
        # A check stops soon after two tokens meet, and has mostly seen each ending by then.
        is_same = self._checking and self.doubts.sure is self.game
        brief = self if is_same else SearchEngine(self.doubts.sure, self._budget, Need.ENDINGS)
        shown = shown_in(brief.space, found)
        if not shown.exact and brief.space.crowded:
            shown = shown_in(self.sure.space, found)
        if shown.exact or self.doubts.removing or super().verdict is not Verdict.SOUND:
            return shown
        # Each run of the source is one of a sound game, so it ends in one of that game's ways.
        is_single = self.game.runs_out and found.succeeds + len(found.failures) == 1
        return shown._replace(exact=is_single, may_hang=False)

    @cached_property
    def verdict(self) -> Verdict:
        found = super().verdict
        if found is Verdict.UNSOUND:
            return found if self._proved or never_begins(self.game) else Verdict.UNKNOWN
        return Verdict.UNKNOWN if self.doubts.removing else found

    def faults(self) -> Iterator[Fault]:
        """Those that are proved, and then the others, which a simplification may cause."""
        yield from self._proved
        proved = {fault.identity for fault in self._proved}
        yield from (self._doubted(each) for each in super().faults() if each.identity not in proved)

    def repeated_ends(self, procedure: Procedure) -> Iterator[Fault]:
        found = super().repeated_ends(procedure)
        return (fault for fault in found if not self.doubts.used_by(fault.moves))

    def dead_steps(self, procedure: Procedure) -> Sequence[Step]:
        affected = self.doubts.affected
        return [s for s in super().dead_steps(procedure) if (procedure.id, s.id) not in affected]

    def occurring(self) -> tuple[Sequence[Step], Sequence[Step]]:
        affected = filter(self._is_affected, self.procedures[0].chart.steps)
        return self.sure.occurring()[0], [*super().occurring()[1], *affected]

    def unavoidable(self, marks: StepMarks) -> tuple[int, bool]:
        found, exact = super().unavoidable(marks)

        def has(bit: int, move: Move) -> int:
            return move_marks(marks, move) >> bit & 1

        proved = sum(1 << b for b in members(found) if self.doubts.comes_first(partial(has, b)))
        if self._checking:  # a verdict on a marked game is never exact, so it spares that search
            return proved, False
        if self.sure.space.successes:
            most, counted = self.sure.unavoidable(marks)
            return proved, counted and most == proved
        return proved, exact and not (self.space.successes or self.doubts.removing)

    @cached_property
    def _proved(self) -> Sequence[Fault]:
        return list(proved_faults(self.space, self.doubts))

    def _doubted(self, fault: Fault) -> Fault:
        doubts = self.doubts
        found = doubts.used_by(fault.moves) or (
            doubts.removing if fault.moves or self.game.start else ()
        )
        return fault._replace(doubts=tuple(found))

    def _is_affected(self, step: Step) -> bool:
        return (self.procedures[0].id, step.id) in self.doubts.affected
