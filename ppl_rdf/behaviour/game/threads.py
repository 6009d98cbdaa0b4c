"""Steps that several threads can be in at once: after a handler, or in overlapping rounds.

Each thread gets its own copy of their places and moves, so that two threads never meet there and
a join or a cancelling concerns one alone. With all copies taken, a further thread waits to begin.
Two copies are enough for a search: threads are alike and share no token, and no verdict,
relation or rule looks at more than two tasks together. Only a partner pool can count them, so a
search does not call it a deadlock while a further thread might answer that pool. A replay takes
as many copies as its log needs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.moves import Move, State
from ppl_rdf.behaviour.game.step_kinds import next_in_scope
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import Handler, Step

MAX_CONVERSING = 4
"""So many rounds overlap, if their number is stated and they exchange messages with a pool."""

MAX_PLACES = 20_000
"""No more copies are made for a procedure that would have more places than this."""


class Threads(NamedTuple):
    """The places of the threads that a handler or a scope begins, copy by copy, in like order."""

    step: Step
    copies: Sequence[Sequence[int]]
    converses: bool = False  # whether they both send and await messages, so that all may matter


def own_steps(chart: Chart, handler: Handler) -> set[str]:
    """The steps of its scope that no token comes to but through a handler, and the handler."""

    def onward(step: str) -> list[str]:
        return [each for each in next_in_scope(chart, step) if each != handler.id]

    ahead = set(reachable([handler.id], onward))
    arcs = [arc for step in ahead for arc in chart.incoming[step] if arc.source not in ahead]
    entries = (step.id for step in chart.entries(handler.scope)) if arcs else ()
    live = set(reachable(entries, partial(next_in_scope, chart)))
    entered = (arc.target for arc in arcs if arc.source in live)
    return ahead.difference(reachable([*entered, *ahead & {handler.host}], onward))


def with_insides(chart: Chart, steps: set[str]) -> set[str]:
    """Some steps, and all that they hold at any depth."""
    return set(reachable(steps, lambda step: (each.id for each in chart.children.get(step, ()))))


def with_copies(moves: Sequence[Move], threads: Threads) -> Iterator[Move]:
    """The moves of a game, with one for each copy where they are a thread's or begin one."""
    region = frozenset(threads.copies[0])
    numberings = [dict(zip(threads.copies[0], copy, strict=True)) for copy in threads.copies]

    @cache
    def everywhere(places: frozenset[int]) -> frozenset[int]:
        shared = places & region
        return places.union(each[p] for each in numberings for p in shared) if shared else places

    for move in moves:
        inside = not region.isdisjoint(move.takes)
        if inside or not (region.isdisjoint(move.puts) or move.clears >= region):
            for number in numberings:
                clears, forbids = (
                    frozenset(map(number.__getitem__, places))
                    if inside and places <= region
                    else everywhere(places)
                    for places in (move.clears, move.forbids)
                )
                copy = move.with_places(
                    takes=_moved(number, move.takes),
                    puts=_moved(number, move.puts),
                    clears=clears,
                    forbids=forbids if inside else forbids.union(number.values()),
                )
                yield _watching(copy, [number])
        elif (
            region.isdisjoint(move.clears)
            and region.isdisjoint(move.forbids)
            and (move.upstream is None or region.isdisjoint(move.upstream))
        ):
            yield move
        else:
            copy = move.with_places(
                clears=everywhere(move.clears), forbids=everywhere(move.forbids)
            )
            yield _watching(copy, numberings)


def homes(all_threads: Sequence[Threads]) -> Mapping[int, Sequence[tuple[Threads, int]]]:
    """For each place of a thread, the threads that it is in, each with the index of its copy."""
    found: dict[int, list[tuple[Threads, int]]] = {}
    for threads in all_threads:
        for index, copy in enumerate(threads.copies):
            for place in copy:
                found.setdefault(place, []).append((threads, index))
    return found


def beginnings(all_threads: Sequence[Threads], moves: Sequence[Move]) -> dict[Move, Threads]:
    """The moves that begin a thread in a copy that is free, each with those threads."""
    found = homes(all_threads)
    return {
        move: threads
        for move in moves
        if move.forbids
        for place in move.puts
        for threads, index in found.get(place, ())
        if move.forbids.issuperset(threads.copies[index])
    }


def twins(all_threads: Sequence[Threads], moves: Sequence[Move]) -> dict[Move, Move]:
    """For each move that begins a thread in a later copy, the same move into the copy before."""
    found: dict[Move, Move] = {}
    latest: dict[object, Move] = {}
    for move, threads in beginnings(all_threads, moves).items():
        free = (each for each in threads.copies if move.forbids.issuperset(each))
        copy = next(each for each in free if any(place in each for place in move.puts))
        puts = _moved(dict(zip(copy, threads.copies[0], strict=True)), move.puts)
        places = (move.takes, puts, move.clears, move.forbids.difference(copy))
        parts = tuple(map(id, (threads, move.step, move.handler, *move.arcs)))
        key = (places, parts, move.phase, move.failure)
        if key in latest and move.guard is None:
            found[move] = latest[key]
        latest[key] = move
    return found


def in_order(all_threads: Sequence[Threads], state: State) -> State:
    """The state with the threads of each step sorted. Like states then compare equal."""
    for threads in all_threads:
        held = set(state)
        used = [copy for copy in threads.copies if not held.isdisjoint(copy)]
        if used and used != threads.copies[:1]:
            used.sort(key=partial(_contents, state))
            copies = zip(used, threads.copies, strict=False)
            state = _moved(
                {p: q for old, new in copies for p, q in zip(old, new, strict=True)}, state
            )
    return state


def _contents(state: State, copy: Sequence[int]) -> list[int]:
    return [state.count(place) for place in copy]


def _moved(number: Mapping[int, int], places: State) -> State:
    return tuple(sorted(map(number.get, places, places)))


def _watching(move: Move, numberings: Sequence[Mapping[int, int]]) -> Move:
    """A move that, if it is an inclusive join, waits for the tokens in these copies."""
    if not move.upstream:
        return move
    upstream = {
        number.get(place, place): frozenset(_moved(number, tuple(inputs)))
        for number in numberings
        for place, inputs in move.upstream.items()
    }
    return replace(move, upstream=upstream)
