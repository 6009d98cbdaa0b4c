"""Faults between pools: unanswered waits, actors that wait for each other, untaken messages.

Each is read off the states in which a run is over, which a reduced search keeps.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ppl_rdf._util.digraph import components, reachable
from ppl_rdf._util.gc import weak_cached_method
from ppl_rdf.behaviour.game import Ending, Game, allows
from ppl_rdf.behaviour.game.moves import PlaceKind, State
from ppl_rdf.behaviour.game.step_kinds import is_deferred
from ppl_rdf.behaviour.soundness.faults import Fault, is_shortest, never_begins
from ppl_rdf.behaviour.soundness.kinds import ProblemKind
from ppl_rdf.behaviour.statespace import StateSpace
from ppl_rdf.behaviour.waits import can_wait, onward, past
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Event, Scope, Start, Step, Task, TriggerKind

_KINDS = (ProblemKind.MUTUAL_WAIT, ProblemKind.UNANSWERED_WAIT, ProblemKind.UNTAKEN_MESSAGE)


def coordination_faults(space: StateSpace) -> Iterator[Fault]:
    """Every step that some run leaves at fault. Those that are only so together make one."""
    queues = _Queues(space.game)
    if never_begins(space.game):
        yield Fault(ProblemKind.MUTUAL_WAIT, queues.steps(queues.held(())), (), True)
        return
    showing: defaultdict[tuple[ProblemKind, int], set[int]] = defaultdict(set)
    for number, ending in space.ends.items():
        state = space.states[number]
        blocked = queues.blocked(state) if ending is Ending.STUCK else ()
        for found in (*blocked, *queues.left(state)):
            showing[found].add(number)
    together: defaultdict[tuple[ProblemKind, frozenset[int]], list[int]] = defaultdict(list)
    for kind, queue in sorted(showing, key=lambda each: (_KINDS.index(each[0]), each[1])):
        together[kind, frozenset(showing[kind, queue])].append(queue)
    for (kind, ends), some in together.items():
        moves = space.path(ends.__contains__) or ()
        yield Fault(kind, queues.steps(some), moves, is_shortest(space, ends))


class _Queues:
    """The steps of a game that take messages, each known by the place of its queue."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.owners = {
            number: (procedure, step)
            for number, (kind, procedure, step) in enumerate(game.places)
            if kind is PlaceKind.QUEUE and step
        }
        self.holds_back = weak_cached_method(self._holds_back)

    def steps(self, queues: Sequence[int]) -> Sequence[tuple[Procedure, Step]]:
        return [self.owners[queue] for queue in queues]

    def left(self, state: State) -> Iterator[tuple[ProblemKind, int]]:
        """The messages for pools that are over. One that is stuck might yet have taken its own."""
        places = self.game.places
        stuck = {places[place].procedure.id for place in state if place < self.game.first_idle}
        for place in state:
            if place in self.owners and places[place].procedure.id not in stuck:
                yield ProblemKind.UNTAKEN_MESSAGE, place

    def held(self, state: State) -> Sequence[int]:
        """The steps that lack only their message, in a state in which nothing can move."""
        return [
            queue
            for queue, (_, step) in self.owners.items()
            if can_wait(step) and any(allows({*state, queue}, m) for m in self.game.takers[queue])
        ]

    def blocked(self, state: State) -> Iterator[tuple[ProblemKind, int]]:
        """The waits of a stuck state. A pool that is merely not started is owed no answer."""
        held = self.held(state)

        def behind(queue: int) -> list[int]:
            return [other for other in held if queue in self.holds_back(other)]

        for circle in components(held, behind):
            if len({self.owners[queue][0].id for queue in circle}) > 1:
                yield from ((ProblemKind.MUTUAL_WAIT, queue) for queue in circle)
            else:
                begun = (queue for queue in circle if not isinstance(self.owners[queue][1], Start))
                yield from ((ProblemKind.UNANSWERED_WAIT, queue) for queue in begun)

    def _holds_back(self, queue: int) -> set[int]:
        """The queues that a pool can fill once this wait of its own is over."""
        procedure, wait = self.owners[queue]
        chart, pools = procedure.chart, self.game.pools
        # An activity has sent its own messages as it began.
        done = isinstance(wait, Task | Scope)
        firsts = past(chart, wait) if done else [wait.id]
        ahead = reachable(firsts, lambda step: onward(chart, chart[step]))
        sends = pools[procedure.id].layout.messaging.sends
        return {pools[pool].queues[to] for step in ahead for pool, to in sends.get(step, ())}


def untimed_waits(source: Source, procedure: Procedure) -> Sequence[Step]:
    """The steps that wait for a message with no timer on them, beside them or around them."""
    own = {f.receiver.step for f in source.messages if f.receiver.procedure == procedure.id}
    chart = procedure.chart
    waits = (step for step in chart.steps if step.id in own and not isinstance(step, Start))
    return [step for step in waits if can_wait(step) and not _is_limited(chart, step)]


def _is_limited(chart: Chart, wait: Step) -> bool:
    choices = (chart[arc.source] for arc in chart.incoming[wait.id])
    deferred = filter(is_deferred, choices)
    rivals = [chart[arc.target] for choice in deferred for arc in chart.exits(choice)]
    hosts = (wait.id, *chart.enclosing(wait))
    handlers = [handler for host in hosts for handler in chart.handlers.get(host, ())]
    events = (step for step in (wait, *rivals, *handlers) if isinstance(step, Event))
    return any(trigger.kind is TriggerKind.TIMER for event in events for trigger in event.triggers)
