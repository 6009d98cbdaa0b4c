"""Which handlers can catch what a step throws while it compensates.

A scope's handlers listen only while it is active, and no event sub-process begins once another has
interrupted it (BPMN 2.0.2, 13.5.3 and 13.5.4). Compensation runs in scopes of which neither need
be true, so what it throws passes those handlers by.
"""

from collections.abc import Container, Iterator
from typing import NamedTuple

from ppl_rdf.behaviour.game.moves import Move, State
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.behaviour.game.step_kinds import is_triggered
from ppl_rdf.flow.handlers import Catchers, catchers
from ppl_rdf.model.steps import Start, Step, TriggerKind


class Situation(NamedTuple):
    """Some places that hold tokens, and some that hold none."""

    held: State = ()
    empty: State = ()

    def holds(self, tokens: Container[int]) -> bool:
        return all(p in tokens for p in self.held) and not any(p in tokens for p in self.empty)

    def restrict(self, move: Move) -> Move:
        """The move, made possible only in this situation. Its own place stays the first."""
        if not (self.held or self.empty):
            return move
        read = [place for place in self.held if place not in move.takes]
        kept = (place for place in read if place not in move.clears)
        takes, puts = (*move.takes, *read), tuple(sorted((*move.puts, *kept)))
        return move.with_places(takes=takes, puts=puts, forbids=move.forbids.union(self.empty))


_ALWAYS = Situation()


def catching(
    layout: PlaceTable, step: Step, kind: TriggerKind, name: str | None
) -> list[tuple[Situation, Catchers]]:
    """What may catch something that a step throws, in each situation that makes a difference."""
    usual = catchers(layout.chart, step, kind, name)
    if usual.handlers and (around := layout.compensation.scopes_around_work(step)):
        found = [
            (
                Situation(one.held + other.held, one.empty + other.empty),
                catchers(layout.chart, step, kind, name, passing=finished | siblings),
            )
            for one, finished in _finished_scopes(layout, around)
            for other, siblings in _throwing_handlers(layout, step, around)
        ]
        if any(each != usual for _, each in found):
            return found
    return [(_ALWAYS, usual)]


def _finished_scopes(layout: PlaceTable, around: list[str]) -> Iterator[tuple[Situation, set[str]]]:
    """For each number of scopes that have finished, from the innermost, their handlers' ids."""
    scopes = [scope for scope in around if scope in layout.compensation.entered_again]
    active = tuple(layout.active[scope] for scope in scopes)
    for count in range(len(scopes) + 1):
        handlers = (each for s in scopes[:count] for each in layout.chart.handlers.get(s, ()))
        yield Situation(active[count : count + 1], active[:count]), {each.id for each in handlers}


def _throwing_handlers(
    layout: PlaceTable, step: Step, around: list[str]
) -> Iterator[tuple[Situation, set[str]]]:
    """For each throw in an event sub-process, the ids of the starts of that and its siblings."""
    chart = layout.chart
    earlier: State = ()
    for event, place in layout.undoing.items():
        scope = chart[event].scope
        if event != step.id and is_triggered(chart, scope) and chart[scope].scope in around:
            handlers = chart.handlers.get(chart[scope].scope, ())
            yield Situation((place,), earlier), {h.id for h in handlers if isinstance(h, Start)}
            earlier += (place,)
    yield Situation((), earlier), set()
