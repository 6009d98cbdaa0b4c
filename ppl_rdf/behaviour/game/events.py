"""What a move does beyond its own step: messages, signals and escalations."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from ppl_rdf.behaviour.game.catching import catching
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.behaviour.game.transitions import MoveBuilder
from ppl_rdf.behaviour.game.triggers import listens, thrown
from ppl_rdf.flow.handlers import Catchers
from ppl_rdf.model.steps import End, Handler, Start, Step, Trigger, TriggerKind, Wait


def with_effects(move: Move, own: MoveBuilder, pools: Mapping[str, MoveBuilder]) -> Sequence[Move]:
    """The variants of a move that also deliver what its step sends and throws."""
    step = move.step
    if (receivers := own.layout.messaging.sends.get(step.id)) and (
        move.phase in (Phase.BEGIN, Phase.PASS)
        or (move.phase is Phase.FAIL and isinstance(step, End) and move.occurs)
    ):
        queues = [pools[pool].queues[to] for pool, to in receivers]
        move = move.with_places(puts=tuple(sorted((*move.puts, *queues))))
    variants = [move]
    for trigger in thrown(step) if move.phase is Phase.PASS else ():
        if trigger.kind is TriggerKind.ESCALATION:
            variants = [v for each in variants for v in _escalate(each, trigger.name, own)]
        elif trigger.kind is TriggerKind.SIGNAL and trigger.name in own.layout.messaging.signals:
            variants = [v for each in variants for v in _broadcast(each, trigger.name, pools)]
    return variants


def begins_another(layout: PlaceTable, step: Step, trigger: Trigger) -> bool:
    """Whether a step throws a signal that the handler which began its own thread listens for."""
    return trigger.kind is TriggerKind.SIGNAL and any(
        listens(handler, trigger.name) and step.id in map(layout.step_at, threads.copies[0])
        for threads in layout.threads
        for handler in (threads.step, *layout.chart.children.get(threads.step.id, ()))
        if isinstance(handler, Start) or handler is threads.step
    )


def _escalate(move: Move, name: str, own: MoveBuilder) -> Iterator[Move]:
    """An escalation fires its nearest handler if that is armed, and is otherwise lost."""
    for situation, found in catching(own.layout, move.step, TriggerKind.ESCALATION, name):
        yield from map(situation.restrict, _escalated(move, name, found, own))


def _escalated(move: Move, name: str, found: Catchers, own: MoveBuilder) -> Iterator[Move]:
    for handler in found.handlers:
        for firing in own.firings(handler):
            yield replace(_both(move, firing), handler=handler)
        yield move.with_places(forbids=move.forbids.union(own.layout.stages(handler.id)))
    if found.escapes:
        yield own.stopped(move, name) if name in own.environment.entry.stopped_by else move


def _broadcast(move: Move, signal: str, pools: Mapping[str, MoveBuilder]) -> Iterator[Move]:
    """A signal fires every listener that is waiting for it just then, and no later one."""
    waiting: defaultdict[int, list[Move]] = defaultdict(list)
    for pool in pools.values():
        for step in pool.chart.steps:
            if listens(step, signal):
                for delivery in _deliveries(step, pool):
                    waiting[delivery.takes[0]].append(delivery)
    for own_place in move.takes:
        waiting.pop(own_place, None)
    places = sorted(waiting)  # Inner places come first, so an outer interruption has the last word.
    for choice in product(*([None, *waiting[place]] for place in places)):
        absent = (place for place, taken in zip(places, choice, strict=True) if taken is None)
        variant = move.with_places(forbids=move.forbids.union(absent))
        for delivery in sorted(filter(None, choice), key=lambda each: len(each.clears)):
            variant = _both(variant, delivery)
        yield variant


def _deliveries(step: Step, pool: MoveBuilder) -> Iterator[Move]:
    if isinstance(step, Wait):
        for takes, arcs in pool.ways_in(step):
            yield Move(
                pool.procedure, step, Phase.TRIGGER, takes, (pool.layout.heard[step.id],), arcs
            )
    elif isinstance(step, Handler | Start):
        yield from pool.firings(step)


def _both(first: Move, second: Move) -> Move:
    """One move with the effects of two, of which the second may cancel what the first puts."""
    kept = (place for place in first.puts if place not in second.clears)
    return replace(
        first,
        takes=tuple(sorted({*first.takes, *second.takes})),
        puts=tuple(sorted((*kept, *second.puts))),
        clears=first.clears | second.clears,
        arcs=first.arcs + second.arcs,
    )
