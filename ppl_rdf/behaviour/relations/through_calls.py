"""What the runs of a procedure may and must come to, at any depth of calls.

The things of interest are marked with bits. What may happen is a least fixpoint over the calls, and
what must happen a greatest: recursion that never ends is no way of avoiding anything.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial, reduce
from operator import and_, or_
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.engines import Engine, Need
from ppl_rdf.behaviour.engines.search import move_marks
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.game.step_kinds import occurring_steps
from ppl_rdf.behaviour.pools import narrowed_game, pool_engine
from ppl_rdf.model.steps import ProcedureRef, Step


class StepLabels(NamedTuple):
    """Gives each step its marks, out of `everything`.

    A procedure that `of_procedure` gives marks has just those in every run, and is not looked into.
    """

    everything: int
    of_step: Callable[[ProcedureRef, Step], int]
    of_procedure: Callable[[ProcedureRef], int | None] = lambda _: None


class LabelSummary(NamedTuple):
    """Marks on runs. If it is not `complete`, `may` can hold too many and `must` too few."""

    shown: int = 0  # on some run that was found
    may: int = 0  # on some run
    must: int = 0  # on every successful run, and so everything if there is none
    complete: bool = True
    notes: tuple[str, ...] = ()  # where the token rules only approximate the source


class LabelSummaries:
    """`summaries[procedure or call]` is worked out when it is first asked for."""

    def __init__(self, calls: CallSummaries, labels: StepLabels) -> None:
        self._calls = calls
        self._labels = labels
        self._made = cache(calls.possible_calls)
        self._found: dict[Context | Call, LabelSummary] = {}

    def __getitem__(self, node: Context | Call) -> LabelSummary:
        if node not in self._found:
            for group in self._calls.groups([node], skipped=self._found):
                self._solve(group)
        return self._found[node]

    def succeeds(self, node: Context | Call) -> bool:
        """Whether a run may succeed. Endings that are not exact say so too readily."""
        endings = self._calls.endings(node)
        if not endings.succeeds:
            return False
        if isinstance(node, Call):
            return node.needless or any(map(self.succeeds, node.options))
        if endings.exact and not narrowed_game(self._calls, node):
            return True
        return pool_engine(self._calls, node, Need.OCCURRENCE).endings.succeeds

    def opened(self, context: Context, move: Move) -> int:
        """The marks of the steps that occur with a move, and those that its call can come to."""
        return self._within(context, occurring_steps(move)).shown

    def ensured(self, context: Context, move: Move) -> int:
        """The marks of the steps that occur with a move, and those of a call that it completes."""
        return move_marks(partial(self._ensured, context), move)

    def _solve(self, group: Sequence[Context | Call]) -> None:
        engines: dict[Context, Engine] = {}

        def summary(node: Context | Call) -> LabelSummary:
            if isinstance(node, Call):
                return self._choice(node)
            if (marks := self._labels.of_procedure(node.ref)) is not None:
                return LabelSummary(marks, marks, marks)
            if node not in engines:
                engines[node] = pool_engine(self._calls, node, Need.OCCURRENCE)
            return self._summary(node, engines[node])

        def improve(node: Context | Call) -> bool:
            old, new = self._found[node], summary(node)
            self._found[node] = _any_of([old, new], must=old.must & new.must)
            return self._found[node] != old

        self._found.update(dict.fromkeys(group, LabelSummary(must=self._labels.everything)))
        self._calls.settle(group, improve)

    def _choice(self, call: Call) -> LabelSummary:
        succeeding = (self[o].must for o in call.options if self._calls.endings(o).succeeds)
        must = reduce(and_, succeeding, 0 if call.needless else self._labels.everything)
        return _any_of([self[option] for option in call.options], must)

    def _summary(self, context: Context, engine: Engine) -> LabelSummary:
        must, certain = engine.unavoidable(partial(self._ensured, context))
        found, allowed = engine.occurring()
        seen = self._within(context, found)
        possible = seen if found is allowed else self._within(context, allowed)
        if self._calls.has_data and engine.endings.succeeds:
            joint, is_settled = self._joint(context, must)
            must, certain = must | joint, certain and is_settled
        if engine.doubts:  # then all is settled only if the bounds meet
            certain = (certain or not possible.may & ~must) and seen.shown == possible.may
        return LabelSummary(
            seen.shown,
            possible.may,
            must if engine.endings.succeeds else self._labels.everything,
            certain and possible.complete,
            (*engine.approximations, *possible.notes),
        )

    def _joint(self, context: Context, must: int) -> tuple[int, bool]:
        """The further marks that calls ensure only together, and whether those are all.

        One may ensure a mark for some values, and another, or a branch, for the rest.
        """
        calls, cases = self._calls, self._calls.cases(context)
        some = reduce(or_, (self[call].must for own in cases.values() for _, call in own), 0)
        found, is_settled = 0, True
        if some & ~must:
            from ppl_rdf.behaviour.data.avoidance import restricted

            game = narrowed_game(calls, context) or calls.game(context)
            marks = {move: self.ensured(context, move) for move in game.moves}
            for mark in (1 << bit for bit in members(some & ~must)):
                cells = {
                    task: [cell for cell, call in own if not self[call].must & mark]
                    for task, own in cases.items()
                }
                kept = {move for move in game.moves if not marks[move] & mark}
                engine = calls.search(restricted(game, kept.__contains__, cells), Need.OCCURRENCE)
                doubts, space = engine.doubts, engine.space
                if space.successes:
                    is_settled &= not doubts
                elif space.complete and not (doubts and doubts.removing):
                    found |= mark
                else:
                    is_settled = False
        return found, is_settled and not self._by_results(context) & ~(must | found)

    def _by_results(self, context: Context) -> int:
        """The marks that a callee may have for some of its results, and its caller for the rest."""
        data, found = self._calls.data(context), 0
        for task in data.returns if data else ():
            steps = self._calls.catalog.procedures[context.ref].chart.steps
            inside = self._within(context, [step for step in steps if step.id == task])
            found |= inside.may & self._within(context, [s for s in steps if s.id != task]).may
        return found

    def _own(self, context: Context, steps: Iterable[Step]) -> int:
        return reduce(or_, (self._labels.of_step(context.ref, step) for step in steps), 0)

    def _within(self, context: Context, steps: Sequence[Step]) -> LabelSummary:
        """What can happen in some steps of a procedure, and in their calls."""
        made, own = self._made(context), self._own(context, steps)
        called = (self[call] for step in steps for call in made.get(step.id, ()))
        return _any_of([LabelSummary(own, own), *called])

    def _ensured(self, context: Context, begun: Step | None, finished: Step | None) -> int:
        calls = self._made(context).get(finished.id, ()) if finished else ()
        own = self._labels.of_step(context.ref, begun) if begun else 0
        return own | (reduce(and_, (self[call].must for call in calls)) if calls else 0)


def _any_of(summaries: Sequence[LabelSummary], must: int = 0) -> LabelSummary:
    """What can happen in any of some summaries, with what must."""
    return LabelSummary(
        reduce(or_, (each.shown for each in summaries), 0),
        reduce(or_, (each.may for each in summaries), 0),
        must,
        all(each.complete for each in summaries),
        tuple(dict.fromkeys(note for each in summaries for note in each.notes)),
    )
