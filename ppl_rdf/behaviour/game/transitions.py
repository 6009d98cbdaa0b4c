"""The moves of each kind of step, by BPMN's token rules (BPMN 2.0, chapter 13)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, product

from ppl_rdf.behaviour.game.catching import catching
from ppl_rdf.behaviour.game.moves import (
    ESCALATED,
    NO_PLACES,
    PRIMITIVE,
    Endings,
    Environment,
    Gap,
    Move,
    Phase,
    PlaceKind,
    State,
    Use,
    escalation_code,
)
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.behaviour.game.repeats import firings, followers, joins_entries
from ppl_rdf.behaviour.game.splits import MAX_OPEN_BRANCHES, open_arcs, update_succeeds, ways_out
from ppl_rdf.behaviour.game.step_kinds import synchronises
from ppl_rdf.behaviour.game.triggers import catches_failures, comes_freely
from ppl_rdf.behaviour.game.undoing import Undoing
from ppl_rdf.flow.handlers import failure_of
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    OpaqueStep,
    Outcome,
    Scope,
    Start,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Update,
    Wait,
)

_PASS = Phase.PASS

WayIn = tuple[State, tuple[Arc, ...]]
"""A way into a step: the places that it takes from, and the deferred arcs that this chooses."""


class MoveBuilder:
    """Makes the moves of one procedure, apart from what its steps send and throw.

    It adds the places of messages and of failure, so every place table is made before any builder.
    """

    def __init__(self, layout: PlaceTable, environment: Environment) -> None:
        self.layout = layout
        self.chart = layout.chart
        self.procedure = layout.procedure
        self.environment = environment
        receivers = sorted(layout.messaging.receivers)
        self.queues = {step: layout.place(PlaceKind.QUEUE, self.chart[step]) for step in receivers}
        self.failed = layout.place(PlaceKind.FAILED, None)
        self.undoing = Undoing(layout)
        self._catches = catches_failures(self.chart)
        self._everything = layout.inside[""] | {self.failed}
        self._offered = {
            id(arc)
            for choice in layout.deferred
            for (arc,) in ways_out(self.chart, self.chart[choice], environment.decide)
        }

    def moves(self, step: Step) -> list[Move]:
        """All the moves of a step."""
        layout = self.layout
        found = list(self._compensate(step) if step.id in layout.undoing else self._moves(step))
        if step.id in self.undoing.done or step.id in self.undoing.unfinished:
            found = [each for move in found for each in self.undoing.remembering(move)]
        for arc in self._open_arcs(step)[1:] if layout.undecided else ():
            undecided = (layout.undecided[id(arc)],)
            found.append(self._move(step, Phase.BRANCH, (undecided, ())))
            found.append(self._move(step, Phase.BRANCH, (undecided, (arc,)), layout.after(arc)))
        if step.annotations and step.skip_condition:
            found += (m for way in self.ways_in(step) for m in self._leave(step, way, Phase.SKIP))
        if step.id in layout.summons:
            found += (self._summons(step, self.queues[taker]) for taker in layout.summons[step.id])
        return found

    def _moves(self, step: Step) -> Iterator[Move]:
        if isinstance(step, (Task, Scope)):
            return self._activity(step)
        if isinstance(step, Gateway):
            return self._gateway(step)
        if isinstance(step, End):
            return self._end(step)
        return self._catch(step) if isinstance(step, (Start, Handler)) else self._instant(step)

    def ways_in(self, step: Step) -> Sequence[WayIn]:
        """The ways into a step that needs only one token."""
        layout = self.layout
        incoming = self.chart.incoming[step.id]
        if step.id not in layout.before:
            return [((layout.after(arc),), ()) for arc in incoming]
        own: WayIn = ((layout.before[step.id],), ())
        if not layout.deferred:
            return (own,)
        deferred = [arc for arc in incoming if layout.competes(arc)]
        ways: list[WayIn] = [
            ((layout.before[arc.source],), (arc,)) for arc in deferred if id(arc) in self._offered
        ]
        return ways if deferred and len(deferred) == len(incoming) else [own, *ways]

    def caught(self, handler: Handler | Start, interrupts: bool) -> tuple[State, frozenset[int]]:
        """What a handler puts and clears when it fires."""
        layout = self.layout
        puts: State = (layout.before[handler.id],)
        if isinstance(handler, Start):
            puts += (layout.active[handler.scope], *layout.arms(handler.scope))
            cancelled = layout.inside[self.chart[handler.scope].scope]
        else:
            cancelled = layout.whole[handler.host] if handler.host else layout.inside[""]
            if interrupts and self.undoing.done:
                cancelled = cancelled.union(self.undoing.done_inside(handler.host))
        return tuple(sorted(puts)), cancelled if interrupts else NO_PLACES

    def firings(self, handler: Handler | Start) -> Iterator[Move]:
        """A handler's move from each place that arms it. One that repeats is armed again."""
        stages = self.layout.stages(handler.id)
        for count, place in enumerate(stages, 1):
            puts, clears = self.caught(handler, handler.interrupting)
            again = stages[count : count + 1] if firings(handler) else stages
            move = self._move(handler, Phase.TRIGGER, ((place,), ()), *puts, *again)
            yield move.with_places(clears=clears)

    def stopped(self, move: Move, code: str) -> Move:
        """A throw as the end of its procedure, whose caller cancels it on this escalation."""
        sent = (place for place in move.puts if place not in self._everything)
        puts = tuple(sorted((*sent, self.failed)))
        return replace(
            move, phase=Phase.FAIL, puts=puts, clears=self._everything, failure=ESCALATED + code
        )

    def _open_arcs(self, step: Step) -> Sequence[Arc]:
        """The open arcs of a split that has too many for a move with each set of them."""
        arcs = self.chart.exits(step)
        if not arcs or id(arcs[0]) not in self.layout.undecided:
            return ()
        if (narrowed := self.environment.narrowed(step)) and narrowed.ways is not None:
            return ()
        found = open_arcs(self.chart, step, self.environment.decide)
        return found if len(found) > MAX_OPEN_BRANCHES else ()

    def _move(self, step: Step, phase: Phase, way: WayIn, *puts: int, occurs: bool = False) -> Move:
        takes, arcs = way
        return Move(self.procedure, step, phase, takes, tuple(sorted(puts)), arcs, occurs)

    def _leave(self, step: Step, way: WayIn, phase: Phase = _PASS) -> Iterator[Move]:
        """The moves that take a step's tokens and pass them on."""
        takes, chosen = way
        after = self.layout.after
        occurs = phase is _PASS
        wide = list(map(id, self._open_arcs(step))) if self.layout.undecided else []
        ways, _, gap = self.environment.narrowed(step) or (None, None, None)
        if ways is None:
            ways = ways_out(self.chart, step, self.environment.decide, smallest=bool(wide))
        for arcs in ways:
            puts = (after(arcs[0]),) if len(arcs) == 1 else tuple(sorted(map(after, arcs)))
            if wide and id(arcs[-1]) in wide:  # the first open arc that is taken
                later = wide[wide.index(id(arcs[-1])) + 1 :]
                puts = tuple(sorted((*puts, *map(self.layout.undecided.__getitem__, later))))
            yield Move(self.procedure, step, phase, takes, puts, chosen + arcs, occurs)
        if gap or not ways:
            for move in self._fail(step, way, "", occurs=occurs):
                yield replace(move, gap=gap or Gap.DOUBTFUL)

    def _fail(
        self,
        step: Step,
        way: WayIn,
        name: str | None,
        kind: TriggerKind = TriggerKind.FAILURE,
        *,
        occurs: bool = True,
        escapes: bool = True,
    ) -> Iterator[Move]:
        """The moves by which a step fails: to each handler, and with `escapes` past them all."""
        takes, arcs = way
        for situation, found in catching(self.layout, step, kind, name):
            for handler in (*found.handlers, *([None] if found.escapes and escapes else [])):
                puts, clears = (
                    self.caught(handler, True) if handler else ((self.failed,), self._everything)
                )
                facts = (self.procedure, step, Phase.FAIL, takes, puts, arcs, occurs, clears)
                yield situation.restrict(Move(*facts, handler=handler, failure=name))

    def _gateway(self, step: Gateway) -> Iterator[Move]:
        layout = self.layout
        incoming = self.chart.incoming[step.id]
        if step.id in layout.deferred:
            for arc in self.chart.outgoing[step.id]:
                if id(arc) in self._offered and not layout.competes(arc):
                    way: WayIn = ((layout.before[step.id],), (arc,))
                    yield self._move(step, Phase.COMMIT, way, layout.after(arc))
        elif not synchronises(self.chart, step):
            for way in self.ways_in(step):
                yield from self._leave(step, way)
        elif step.mode is Mode.INCLUSIVE:
            upstream = layout.upstream(step)
            for move in self._leave(step, (tuple(map(layout.after, incoming)), ())):
                yield replace(move, upstream=upstream)
        else:
            deferred = {id(arc): arc for arc in incoming if layout.competes(arc)}
            takes = sorted(
                layout.before[arc.source] if id(arc) in deferred else layout.after(arc)
                for arc in incoming
            )
            if self._offered.issuperset(deferred):
                yield from self._leave(step, (tuple(takes), tuple(deferred.values())))

    def _instant(self, step: Step) -> Iterator[Move]:
        for way in self.ways_in(step):
            if isinstance(step, Wait):
                for supplied in self._supplied(step, way, step.triggers):
                    yield from self._leave(step, supplied)
                continue
            holds = (
                update_succeeds(step, self.environment.decide) if isinstance(step, Update) else True
            )
            if holds is not False:
                yield from self._leave(step, way)
            if holds is not True:
                yield from self._fail(step, way, "")
            elif isinstance(step, OpaqueStep):
                yield from self._fail(step, way, None, escapes=False)
        if step.id in self.layout.heard:
            yield from self._leave(step, ((self.layout.heard[step.id],), ()))

    def _supplied(
        self, step: Step, way: WayIn, triggers: Sequence[Trigger] = ()
    ) -> Sequence[WayIn]:
        """The way with the message that the step waits for, and without if it need not wait."""
        queue = self.queues.get(step.id)
        if queue is None:
            return (way,) if not triggers or any(self._free(step, t) for t in triggers) else ()
        others = (trigger for trigger in triggers if trigger.kind is not TriggerKind.MESSAGE)
        free = step.id in self.layout.messaging.served or any(self._free(step, t) for t in others)
        fed: WayIn = (tuple(sorted((*way[0], queue))), way[1])
        return (fed, way) if free else (fed,)

    def _free(self, step: Step, trigger: Trigger) -> bool:
        return comes_freely(self.chart, step, trigger, self.environment)

    def _end(self, step: End) -> Iterator[Move]:
        for way in self.ways_in(step):
            if step.outcome is Outcome.FAILURE:
                thrown = failure_of(step)
                yield from self._fail(step, way, thrown.name, thrown.kind)
            else:
                move = self._move(step, Phase.PASS, way, occurs=True)
                if step.outcome is Outcome.TERMINATE:
                    stopped = "" if step.terminates_all else step.scope
                    move = move.with_places(clears=self.layout.inside[stopped])
                yield move

    def _compensate(self, step: Step) -> Iterator[Move]:
        """The event occurs, handlers run, and it goes on. A cancellation first stops its scope."""
        waiting = self.layout.undoing[step.id]
        over: WayIn = ((waiting,), ())
        cancels = isinstance(step, End) and step.outcome is Outcome.FAILURE
        goes_on = not (isinstance(step, End) or step.awaits_compensation)
        for way in self.ways_in(step):
            if goes_on:
                for move in self._leave(step, way):
                    yield move.with_places(puts=tuple(sorted((*move.puts, waiting))))
            else:
                move = self._move(step, Phase.PASS, way, waiting, occurs=True)
                if cancels:
                    move = move.with_places(clears=self.layout.inside[step.scope])
                elif isinstance(step, End):  # tokens from several arcs wait there as one
                    move = move.with_places(clears=frozenset({waiting}))
                yield move
        yield from self.undoing.undoing(step, lambda handler: self.caught(handler, False)[0])
        if isinstance(step, End) and cancels:
            thrown = failure_of(step)
            last = self._fail(step, over, thrown.name, thrown.kind, occurs=False)
        elif goes_on:
            last = iter([self._move(step, Phase.FINISH, over)])
        else:
            last = self._leave(step, over, Phase.FINISH)
        yield from (each for move in last for each in self.undoing.afterwards(step, move))

    def _catch(self, step: Start | Handler) -> Iterator[Move]:
        yield from self._leave(step, ((self.layout.before[step.id],), ()))
        for firing in self.firings(step) if step.id in self.layout.armed else ():
            for takes, _ in self._supplied(step, (firing.takes, ()), step.triggers):
                yield firing.with_places(takes=takes)
            if firing.takes[0] in self._top_arms:
                yield self._closing(self._move(step, Phase.LAPSE, (firing.takes, ())), "")

    @cached_property
    def _top_arms(self) -> frozenset[int]:
        layout = self.layout
        return layout.standing_by("").union(*(layout.stages(h.id) for h in self.chart.attached("")))

    def _summons(self, step: Step, queue: int) -> Move:
        """A message starts the procedure anew, but only once the last instance is over."""
        layout = self.layout
        idle = frozenset(layout.opening(""))
        kept = () if isinstance(step, Start) else (queue,)  # for the step to take
        puts = (layout.before[step.id], *layout.arms(""), *kept)
        move = self._move(step, Phase.TRIGGER, ((queue,), ()), *puts)
        arms = self._top_arms if idle else NO_PLACES
        done = self.undoing.done_inside("")
        return move.with_places(clears=idle | arms | done, forbids=layout.inside[""] - idle - arms)

    def _closing(self, move: Move, host: str) -> Move:
        """The move, made to wait until nothing runs inside its host, and to disarm handlers."""
        arms = self.layout.standing_by(host) if host else self._top_arms
        busy = self.layout.inside.get(host, NO_PLACES) - arms
        done = self.undoing.forgotten(host) if host and self.undoing.done else ()
        return move.with_places(forbids=busy, clears=move.clears.union(arms, done))

    def _activity(self, step: Task | Scope) -> Iterator[Move]:
        endings = self.environment.endings(step) if isinstance(step, Task) else PRIMITIVE
        if isinstance(step, Task) and self._atomic(step, endings):
            for way in self.ways_in(step):
                for supplied in self._supplied(step, way) if self.queues else (way,):
                    if endings.succeeds:
                        yield from self._leave(step, supplied)
                    if endings.failures or self._catches:
                        yield from self._task_failures(step, supplied, occurs=True)
        else:
            yield from self._lasting(step, endings)

    def _lasting(self, step: Task | Scope, endings: Endings) -> Iterator[Move]:
        layout = self.layout
        active = layout.active[step.id]
        if step.id in layout.rounds:
            first, following, lasts = self._round_places(step)
            yield from self._rounds(step, following)
            puts: State = (first,)
            exits: list[State] = [(last, active) for last in lasts]
        else:
            puts = self._body(step)
            exits = [(active,)] if endings.succeeds else []
            if isinstance(step, Task):
                yield from self._task_failures(step, ((active,), ()), occurs=False)
        arms = endless = NO_PLACES
        for handler in self.chart.attached(step.id):
            if handler.id not in layout.lingering:
                arms = arms.union(layout.stages(handler.id))
            elif not firings(handler):
                endless = endless.union(layout.stages(handler.id))
        occurs = isinstance(step, Scope) or not step.repeat
        for way in self.ways_in(step):
            puts_all = (active, *puts, *layout.arms(step.id, Handler))
            begin = self._move(step, Phase.BEGIN, way, *puts_all, occurs=occurs)
            yield begin.with_places(forbids=frozenset({active}), clears=endless)
        in_round = [layout.in_round[step.id]] if step.id in layout.in_round else []
        for way in (way for done in exits for way in self._supplied(step, (done, ()))):
            for move in self._leave(step, way, Phase.FINISH):
                closing = self._closing(move, step.id)
                clears, forbids = closing.clears | arms, closing.forbids.union(in_round)
                yield closing.with_places(clears=clears, forbids=forbids)

    def _atomic(self, task: Task, endings: Endings) -> bool:
        """Whether nothing can come between a task's beginning and its end."""
        converses = task.id in self.queues and task.id in self.layout.messaging.sends
        return endings.ends and not (task.repeat or task.id in self.chart.handlers or converses)

    def _body(self, step: Task | Scope) -> State:
        if isinstance(step, Task):
            return ()
        return (*self.layout.opening(step.id), *self.layout.arms(step.id, Start))

    def _task_failures(self, task: Task, way: WayIn, occurs: bool) -> Iterator[Move]:
        if self._catches:
            yield from self._fail(task, way, None, occurs=occurs, escapes=False)
        failures = self.environment.endings(task).failures
        for name in sorted(failures, key=repr) if failures else ():
            if (code := escalation_code(name)) is None:
                yield from (m for m in self._fail(task, way, name, occurs=occurs) if m.fatal)
            else:
                caught = self._fail(task, way, code, TriggerKind.ESCALATION, occurs=occurs)
                yield from (replace(move, failure=name) for move in caught)

    def _round_places(self, step: Task | Scope) -> tuple[int, Mapping[int, int], list[int]]:
        """Where a step is before its rounds, where each takes it, and where it can stop."""
        layout = self.layout
        least, most, *_ = layout.rounds[step.id]
        over = [layout.over[step.id]] if step.id in layout.over else []
        if most is not None:
            counts = layout.counts[step.id]
            return counts[0], dict(pairwise(counts)), [*counts[least:], *over]
        due, between = layout.due[step.id], layout.between[step.id]
        lasts = [] if least is None else [between, *over]
        return between if least == 0 else due, {due: between, between: between}, lasts

    def _rounds(self, step: Task | Scope, following: Mapping[int, int]) -> Iterator[Move]:
        if isinstance(step, Scope):
            yield from self._scope_rounds(step, following)
            return
        endings = self.environment.endings(step)
        for place, onward in following.items():
            way: WayIn = ((place,), ())
            if endings.succeeds or not endings.ends:
                puts = (onward,) if endings.succeeds else ()
                yield self._move(step, Phase.ROUND, way, *puts, occurs=True)
            yield from self._task_failures(step, way, occurs=True)

    def _scope_rounds(self, step: Scope, following: Mapping[int, int]) -> Iterator[Move]:
        """Where rounds are counted or overlap, the count keeps its token while they go on."""
        layout = self.layout
        repeats, in_round = layout.rounds[step.id], layout.in_round[step.id]
        plain = repeats.most is None and not repeats.overlap
        bodies = [self._body(step)]
        if step.ad_hoc and self.environment.use is not Use.RUN and layout.opening(step.id):
            arms = layout.arms(step.id, Start)
            apart = not joins_entries(self.chart, step)
            bodies = [(first, *arms) for first in layout.opening(step.id)] if apart else bodies
        for (place, onward), body in product(following.items(), bodies):
            move = self._move(step, Phase.ROUND, ((place,), ()), in_round, *body)
            if not plain:
                puts = tuple(sorted((onward, *move.puts)))
                earlier = NO_PLACES if repeats.overlap else frozenset({in_round})
                move = move.with_places(puts=puts, forbids=earlier)
            yield move
        between = [layout.between[step.id]] if plain else []
        end = self._closing(self._move(step, Phase.ROUND_END, ((in_round,), ()), *between), step.id)
        yield end
        if step.id in layout.over:
            others = layout.inside[step.id].union(following, following.values(), [in_round])
            cut = end.with_places(puts=(layout.over[step.id],), clears=others)
            yield from self._completions(step, cut) if step.ad_hoc else (cut,)

    def _completions(self, step: Scope, cut: Move) -> Iterator[Move]:
        """An ad-hoc scope's condition is tested whenever an activity in it ends (13.3.5)."""
        layout = self.layout
        inner = () if step.cancels_remaining else self.chart.children[step.id]
        running = frozenset(layout.active[each.id] for each in inner if each.id in layout.active)
        yield cut.with_places(forbids=cut.forbids | running)
        for place in dict.fromkeys(map(layout.after, followers(self.chart, step))):
            yield cut.with_places(takes=tuple(sorted((*cut.takes, place))), forbids=running)
