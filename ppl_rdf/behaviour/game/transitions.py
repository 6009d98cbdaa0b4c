"""The moves of each kind of step, by BPMN's token rules (BPMN 2.0, chapter 13)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ppl_rdf.behaviour.game.moves import (
    NO_PLACES,
    PRIMITIVE,
    Endings,
    Environment,
    Move,
    Phase,
    PlaceKind,
    State,
)
from ppl_rdf.behaviour.game.places import PlaceTable
from ppl_rdf.behaviour.game.splits import rounds, update_succeeds, ways_out
from ppl_rdf.behaviour.game.step_kinds import is_triggered, synchronises
from ppl_rdf.behaviour.game.triggers import comes_freely
from ppl_rdf.flow.handlers import catchers, failure_of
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
        self._everything = layout.inside[""] | {self.failed}
        self._offered = {
            id(arc)
            for choice in layout.deferred
            for (arc,) in ways_out(self.chart, self.chart[choice], environment.decide)
        }

    def moves(self, step: Step) -> Iterator[Move]:
        match step:
            case Gateway():
                return self._gateway(step)
            case Task() | Scope():
                return self._activity(step)
            case End():
                return self._end(step)
            case Start() | Handler():
                return self._catch(step)
            case _:
                return self._instant(step)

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
        return tuple(sorted(puts)), cancelled if interrupts else NO_PLACES

    def _move(self, step: Step, phase: Phase, way: WayIn, *puts: int, occurs: bool = False) -> Move:
        takes, arcs = way
        return Move(self.procedure, step, phase, takes, tuple(sorted(puts)), arcs, occurs)

    def _leave(self, step: Step, way: WayIn, phase: Phase = Phase.PASS) -> Iterator[Move]:
        """The moves that take a step's tokens and pass them on."""
        takes, chosen = way
        after = self.layout.after
        occurs = phase is Phase.PASS
        ways = ways_out(self.chart, step, self.environment.decide)
        for arcs in ways:
            puts = (after(arcs[0]),) if len(arcs) == 1 else tuple(sorted(map(after, arcs)))
            yield Move(self.procedure, step, phase, takes, puts, chosen + arcs, occurs)
        if not ways:
            yield from self._fail(step, way, "", occurs=occurs)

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
        found = catchers(self.chart, step, kind, name)
        for handler in (*found.handlers, *([None] if found.escapes and escapes else [])):
            puts, clears = (
                self.caught(handler, True) if handler else ((self.failed,), self._everything)
            )
            takes, arcs = way
            facts = (self.procedure, step, Phase.FAIL, takes, puts, arcs, occurs, clears)
            yield Move(*facts, handler=handler, failure=name)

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
        inside = () if self.environment.overhears else self.layout.messaging.signals
        return comes_freely(self.chart, step, trigger, self.environment.decide, inside)

    def _end(self, step: End) -> Iterator[Move]:
        for way in self.ways_in(step):
            if step.outcome is Outcome.FAILURE:
                thrown = failure_of(step)
                yield from self._fail(step, way, thrown.name, thrown.kind)
            else:
                move = self._move(step, Phase.PASS, way, occurs=True)
                if step.outcome is Outcome.TERMINATE:
                    move = replace(move, clears=self.layout.inside[self._terminated(step)])
                yield move

    def _terminated(self, step: End) -> str:
        """The scope that a terminate end stops. A triggered scope is part of its parent."""
        return next(s for s in self.chart.enclosing(step) if not is_triggered(self.chart, s))

    def _catch(self, step: Start | Handler) -> Iterator[Move]:
        layout = self.layout
        own: WayIn = ((layout.before[step.id],), ())
        yield from self._leave(step, own)
        if step.id in layout.armed:
            armed: WayIn = ((layout.armed[step.id],), ())
            puts, clears = self.caught(step, step.interrupting)
            for way in self._supplied(step, armed, step.triggers):
                yield replace(self._move(step, Phase.TRIGGER, way, *puts), clears=clears)
            if armed[0][0] in layout.arms(""):
                yield self._closing(self._move(step, Phase.LAPSE, armed), "", layout.arms(""))
        elif layout.summoned(step):
            # A message starts the procedure anew, but only once the last instance is over.
            idle = frozenset(layout.opening(""))
            way = ((self.queues[step.id],), ())
            move = self._move(step, Phase.TRIGGER, way, *own[0], *layout.arms(""))
            yield replace(move, clears=idle, forbids=layout.inside[""] - idle - {*layout.arms("")})

    def _closing(self, move: Move, host: str, disarmed: State) -> Move:
        """The move, made to wait until nothing runs inside its host, and to disarm handlers."""
        busy = self.layout.inside.get(host, NO_PLACES).difference(self.layout.arms(host))
        return replace(move, forbids=busy, clears=move.clears.union(disarmed))

    def _activity(self, step: Task | Scope) -> Iterator[Move]:
        endings = self.environment.endings(step) if isinstance(step, Task) else PRIMITIVE
        if isinstance(step, Task) and self._atomic(step, endings):
            for way in self.ways_in(step):
                for supplied in self._supplied(step, way) if self.queues else (way,):
                    if endings.succeeds:
                        yield from self._leave(step, supplied)
                    if endings.failures or self.chart.handlers:
                        yield from self._task_failures(step, supplied, occurs=True)
        else:
            yield from self._lasting(step, endings)

    def _lasting(self, step: Task | Scope, endings: Endings) -> Iterator[Move]:
        layout = self.layout
        active = layout.active[step.id]
        if step.repeat:
            first, again, finishes = rounds(step, self.environment.decide)
            yield from self._rounds(step, again)
            puts: State = ((layout.due if first else layout.between)[step.id],)
            done: State = (layout.between[step.id], active)
        else:
            puts, done = self._body(step), (active,)
            finishes = endings.succeeds
            if isinstance(step, Task):
                yield from self._task_failures(step, (done, ()), occurs=False)
        occurs = isinstance(step, Scope) or not step.repeat
        for way in self.ways_in(step):
            puts_all = (active, *puts, *layout.arms(step.id, Handler))
            begin = self._move(step, Phase.BEGIN, way, *puts_all, occurs=occurs)
            yield replace(begin, forbids=frozenset({active}))
        for way in self._supplied(step, (done, ())) if finishes else ():
            for move in self._leave(step, way, Phase.FINISH):
                yield self._closing(move, step.id, layout.arms(step.id))

    def _atomic(self, task: Task, endings: Endings) -> bool:
        """Whether nothing can come between a task's beginning and its end."""
        converses = task.id in self.queues and task.id in self.layout.messaging.sends
        return endings.ends and not (task.repeat or task.id in self.chart.handlers or converses)

    def _body(self, step: Task | Scope) -> State:
        if isinstance(step, Task):
            return ()
        return (*self.layout.opening(step.id), *self.layout.arms(step.id, Start))

    def _task_failures(self, task: Task, way: WayIn, occurs: bool) -> Iterator[Move]:
        if self.chart.handlers:
            yield from self._fail(task, way, None, occurs=occurs, escapes=False)
        for name in sorted(self.environment.endings(task).failures, key=repr):
            yield from (m for m in self._fail(task, way, name, occurs=occurs) if m.fatal)

    def _rounds(self, step: Task | Scope, again: bool) -> Iterator[Move]:
        layout = self.layout
        between = layout.between[step.id]
        for place in (layout.due[step.id], between) if again else (layout.due[step.id],):
            way: WayIn = ((place,), ())
            if isinstance(step, Scope):
                yield self._move(
                    step, Phase.ROUND, way, layout.in_round[step.id], *self._body(step)
                )
                continue
            endings = self.environment.endings(step)
            if endings.succeeds or not endings.ends:
                puts = (between,) if endings.succeeds else ()
                yield self._move(step, Phase.ROUND, way, *puts, occurs=True)
            yield from self._task_failures(step, way, occurs=True)
        if isinstance(step, Scope):
            end = self._move(step, Phase.ROUND_END, ((layout.in_round[step.id],), ()), between)
            yield self._closing(end, step.id, layout.arms(step.id, Start))
