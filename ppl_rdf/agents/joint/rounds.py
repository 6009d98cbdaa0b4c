"""Playing a scenario with several actors. In each round they take a turn each, in order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from ppl_rdf.agents.joint.actors import Actor, PendingWait
from ppl_rdf.agents.joint.log import Act, ActorEvent, JointRun
from ppl_rdf.agents.joint.operators import REQUEST, operator_of, operators
from ppl_rdf.agents.joint.protocol import CoordinationProtocol
from ppl_rdf.behaviour.waits import wait_kinds
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.names import unused
from ppl_rdf.model.steps import ProcedureRef, Start, Task, TaskType, TriggerKind, WaitKind
from ppl_rdf.runs.executor import MAX_STEPS
from ppl_rdf.runs.outside import Action
from ppl_rdf.runs.playing import default_procedures, feed_input, prepared_executor
from ppl_rdf.runs.scenario import ExternalInput, Scenario
from ppl_rdf.runs.trace import Message, Status, Trace, Waiting, WaitReason

__all__ = ["play_together"]

_IDLE_TALK = (Act.INQUIRE, Act.CONFIRM, Act.REQUEST, Act.DECLINE)  # changes nothing by itself
_WORST_FIRST = (Status.FAILED, Status.STUCK, Status.WAITING, Status.SUCCEEDED)


def play_together(
    catalog: Catalog,
    scenario: Scenario,
    actions: Mapping[str, Action] | None = None,
    *,
    name: str = "run",
    limit: int = MAX_STEPS,
) -> JointRun:
    """Runs a scenario's actors, or with none each pool of the one diagram, as far as they go.

    `limit` bounds their steps and rounds together.
    """
    if scenario.goals or (scenario.actors and scenario.procedures):
        raise InputError.at("with several actors, `do` and `procedure` belong to one of them")
    team = _Team(catalog, scenario, actions or {}, name)
    steps = team.play()
    for _ in islice(steps, max(limit, 0)):
        pass
    cut_short = any(True for _ in steps)
    traces = [team.trace(actor) for actor in team.actors.values()]
    status = Status.ACTIVE if cut_short else _outcome(traces, catalog)
    return JointRun(catalog, status, team.deeds, traces)


def _casting(catalog: Catalog, scenario: Scenario) -> Mapping[str, Scenario]:
    """Each actor's own scenario, on top of what holds for all."""
    parts = dict(scenario.actors)
    if not parts:
        for pool in [catalog.find(each) for each in scenario.procedures] or default_procedures(
            catalog
        ):
            name = unused(str(pool.pool or pool.name), parts)
            parts[name] = Scenario(procedures=["/".join(pool.ref)])
    common = replace(scenario, actors={}, later=())  # whose news comes to all at one moment
    return {name: common.plus(own) for name, own in parts.items()}


def _outcome(traces: Sequence[Trace], catalog: Catalog) -> Status:
    """A pool whose first message never came has not been left unfinished."""

    def unneeded(trace: Trace) -> bool:
        steps = [catalog.procedures[each.procedure].chart[each.step] for each in trace.waiting]
        starts = all(isinstance(step, Start) for step in steps)
        return (
            starts and trace.status is Status.WAITING and not any(o.step for o in trace.occurrences)
        )

    needed = [trace for trace in traces if not unneeded(trace)] or traces
    return next(each for each in _WORST_FIRST if any(trace.status is each for trace in needed))


class _Team:
    def __init__(
        self, catalog: Catalog, scenario: Scenario, actions: Mapping[str, Action], name: str
    ) -> None:
        self.catalog, self.scenario = catalog, scenario
        self.actors: dict[str, Actor] = {}
        self.deeds: list[ActorEvent] = []
        self._round = self._changed_in = 0
        self._operators = operators(catalog)
        self._talk = CoordinationProtocol(catalog, self.actors, self._record)
        self._pools: dict[ProcedureRef, Actor] = {}
        self._kinds: dict[ProcedureRef, Mapping[str, WaitKind]] = {}
        self._later: list[tuple[Sequence[Actor], ExternalInput]] = []
        self._posted: dict[Actor, int] = {}
        self._common: dict[Atom, None] = {}
        for actor_name, own in _casting(catalog, scenario).items():
            self._cast(actor_name, own, actions, f"{name}-{actor_name}")
        everyone = list(self.actors.values())
        self._later += [(everyone, news) for news in scenario.later]
        for actor in everyone:
            for pool in self._pools:
                actor.executor.expect(catalog.procedures[pool])
        self._common = {fact: None for actor in everyone for fact in self._visible(actor)}
        for actor in everyone:
            actor.executor.tell(*self._common)

    def _cast(self, name: str, own: Scenario, actions: Mapping[str, Action], run: str) -> None:
        executor = prepared_executor(self.catalog, own, actions, name=run)
        self.actors[name] = actor = Actor(name, executor, self._takes_time, self._record)
        for action, operator in self._operators.items():
            executor.register(action.key, partial(self._talk.perform, actor, operator))
        for procedure in map(self.catalog.find, own.procedures):
            self._pools[procedure.ref] = actor
            self._kinds[procedure.ref] = wait_kinds(self.catalog, procedure)
        self._later += [([actor], news) for news in own.later]

    def _takes_time(self, task: Task) -> bool:
        waits = operator_of(self._operators, task) not in (None, REQUEST)
        return not (waits or task.task_type is TaskType.RECEIVE)

    def _record(
        self, actor: Actor, act: Act, subject: str, other: str = "", remark: str = ""
    ) -> None:
        self.deeds.append(ActorEvent(self._round, actor.name, act, subject, other, remark))
        if act not in _IDLE_TALK:
            self._changed_in = self._round

    def trace(self, actor: Actor) -> Trace:
        own = (deed for deed in self.deeds if deed.actor == actor.name and deed.is_message)
        said = (Message(str(deed)) for deed in own if deed.act is not Act.SEND)
        trace = actor.trace
        return trace._replace(sent=(*trace.sent, *said))

    def play(self) -> Iterator[None]:
        """Yields after each step and round."""
        while True:
            self._round += 1
            for actor in self.actors.values():
                for _ in self._turn(actor):
                    self._changed_in = self._round
                    yield
            if self._changed_in < self._round and not self._is_impatient() and not self._move_on():
                return
            yield

    def _turn(self, actor: Actor) -> Iterator[None]:
        yield from actor.turn()
        self._post(actor)
        self._watch_messages(actor)
        waits = _open_waits(actor) if actor.free else []
        for wait in waits:
            wait.idle += 1
        if overdue := [wait for wait in waits if wait.idle > self.scenario.patience]:
            wait = max(overdue, key=lambda each: each.idle)
            wait.idle, wait.asked_in, actor.free = 0, self._round, False
            self._talk.follow_up(actor, wait)
            yield from actor.proceed()
            self._post(actor)
        self._share(actor)

    def _is_impatient(self) -> bool:
        """Whether some wait has not been asked about since anything last changed."""
        waits = (wait for actor in self.actors.values() for wait in _open_waits(actor))
        return any(wait.asked_in <= self._changed_in for wait in waits)

    def _move_on(self) -> bool:
        """Ends a standstill: by the next news, or else by giving up on an expected request."""
        self._changed_in = self._round
        if self._later:
            told, news = self._later.pop(0)
            for actor in told:
                feed_input(actor.executor, news)
            self._share(told[0])
            return True
        for actor in self.actors.values():
            for wait in actor.waits.values():
                if wait.kind is WaitKind.FOR_REQUEST and not (wait.agreement or wait.hopeless):
                    wait.hopeless = True
                    self._record(actor, Act.LAPSE, wait.subject)
                    return True
        return False

    # What passes between actors

    def _visible(self, actor: Actor) -> dict[Atom, None]:
        shared = self.scenario.shared
        return {f: None for f in actor.executor.beliefs if f.predicate in shared} if shared else {}

    def _share(self, actor: Actor) -> None:
        before, self._common = self._common, self._visible(actor)
        for other in self.actors.values() if before != self._common else ():
            other.executor.retract(*(fact for fact in before if fact not in self._common))
            other.executor.tell(*(fact for fact in self._common if fact not in before))

    def _post(self, actor: Actor) -> None:
        """Delivers what the steps of a pool have sent to other actors."""
        sent = actor.executor.sent
        for message in sent[self._posted.get(actor, 0) :]:
            if message.kind is TriggerKind.SIGNAL:
                others = [each for each in self.actors.values() if each is not actor]
                self._record(actor, Act.SEND, f"the signal {message.name!r}", "everyone")
            else:
                receiver = self._pools.get(message.procedure) if message.procedure else None
                others = [receiver] if receiver and receiver is not actor and message.step else []
                to = receiver.name if receiver else "someone outside"
                self._record(actor, Act.SEND, repr(message.name), to)
            for other in others:
                other.executor.deliver(message)
        self._posted[actor] = len(sent)

    def _watch_messages(self, actor: Actor) -> None:
        before, actor.awaited_messages = actor.awaited_messages, {}
        for waiting in actor.executor.waiting if self._kinds else ():
            place = waiting.parent, waiting.step
            if wait := before.get(place) or self._await_message(actor, waiting):
                actor.awaited_messages[place] = wait

    def _await_message(self, actor: Actor, waiting: Waiting) -> PendingWait | None:
        ref = waiting.procedure
        kind = self._kinds.get(ref, {}).get(waiting.step)
        for flow in self.catalog.by_path[ref.source].messages if kind else ():
            pool = ProcedureRef(ref.source, flow.sender.procedure)
            partner = self._pools.get(pool)
            fits = flow.receiver == (ref.id, waiting.step) and waiting.need is WaitReason.EVENT
            if kind and fits and flow.sender.step and partner and partner is not actor:
                subject = repr(flow.label or waiting.what)
                self._record(actor, Act(kind), subject, partner.name)
                procedure = actor.executor.occurrences[waiting.parent]
                return PendingWait(kind, subject, partner, procedure, pool=pool)
        return None


def _open_waits(actor: Actor) -> list[PendingWait]:
    """The waits that an actor may grow impatient with. It asks about nothing but its requests."""
    waits = [wait for wait in actor.waits.values() if wait.kind is not WaitKind.FOR_REQUEST]
    waits += [wait for wait in actor.awaited_messages.values() if wait.kind is WaitKind.AGREED]
    return [wait for wait in waits if not (wait.hopeless or actor.is_diverted(wait))]
