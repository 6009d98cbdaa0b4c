"""BPMN's token rules once more, for the oracle, with no code from `ppl_rdf.behaviour`.

Tokens lie on arcs here, as in the BPMN specification. A state is a frozen multiset of

    ("arc", pool, n)     on the n-th arc        ("at", pool, id)     at a step, by no arc
    ("on", pool, id)     an active step         ("armed", pool, id)  a handler that may fire
    ("round", pool, id, when)                   ("heard", pool, id)  a wait that got its signal
    ("open", pool, scope)  before its starts    ("mail", pool, id)   ("failed", pool)
"""

from collections import Counter
from itertools import combinations, product
from typing import NamedTuple

from ppl_rdf.model.conditions import FALSE, TRUE
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    Outcome,
    Repetition,
    Scope,
    Send,
    Start,
    Task,
    TriggerKind,
    Update,
    Wait,
)


class Event(NamedTuple):
    """One change of state. `step` is (pool, id) if this is an occurrence of that step."""

    step: tuple | None
    taken: tuple
    given: tuple = ()
    wiped: frozenset = frozenset()  # (pool, id) of the steps whose tokens are removed


class Pool:
    """The rules for one procedure. `calls` gives a task's (succeeds, fails)."""

    def __init__(self, procedure, world, calls):
        self.name, self.world, self.calls = procedure.id, world, calls
        self.steps = {step.id: step for step in procedure.chart.steps}
        self.arcs = procedure.chart.arcs

    def token(self, kind, *rest):
        return (kind, self.name, *rest)

    def into(self, step):
        return [n for n, arc in enumerate(self.arcs) if arc.target == step.id]

    def out_of(self, step):
        return [n for n, arc in enumerate(self.arcs) if arc.source == step.id]

    def within(self, scope):
        inner = [step.id for step in self.steps.values() if step.scope == scope]
        return [*inner, *(deep for each in inner for deep in self.within(each))]

    def owner(self, token):
        """The step to which a token belongs, so that cancelling the step removes it."""
        if token[0] == "arc":
            return self.arcs[token[2]].target
        if token[0] == "open":
            return self.starts(token[2])[0].id
        if token[0] == "armed":
            handler = self.steps[token[2]]
            return handler.host if isinstance(handler, Handler) else handler.scope
        return token[2]

    def starts(self, scope):
        return [s for s in self.steps.values() if isinstance(s, Start) and s.scope == scope]

    def boundary(self, host):
        return [s for s in self.steps.values() if isinstance(s, Handler) and s.host == host]

    def listeners(self, scope):
        triggered = (s for s in self.steps.values() if s.scope == scope and is_triggered(s))
        return [start for each in triggered for start in self.starts(each.id)]

    def arm(self, handlers):
        return tuple(self.token("armed", h.id) for h in handlers if kind(h) != TriggerKind.FAILURE)

    def open(self, scope):
        if self.starts(scope):
            if all(self.mailed(start) for start in self.starts(scope)):
                return ()
            first = (self.token("open", scope),)
        else:
            free = (s for s in self.steps.values() if s.scope == scope and not self.into(s))
            idle = (s for s in free if not isinstance(s, Handler) and not is_triggered(s))
            first = tuple(self.token("at", step.id) for step in idle)
        return first + self.arm(self.listeners(scope)) if first or scope else ()

    def mailed(self, step):
        return any(flow.receiver == (self.name, step.id) for flow in self.world.messages)

    def mail(self, step):
        flows = (flow for flow in self.world.messages if flow.sender == (self.name, step.id))
        return tuple(("mail", *flow.receiver) for flow in flows)

    def needs(self, step, state):
        """The message that a step takes, as a list of alternatives."""
        letter = self.token("mail", step.id)
        return ([(letter,)] if state[letter] else []) if self.mailed(step) else [()]

    def busy(self, scope, state):
        inside = set(self.within(scope))
        mine = (t for t in state if t[1] == self.name and t[0] not in ("armed", "mail", "failed"))
        return any(self.owner(token) in inside for token in mine)

    def wipe(self, steps):
        return frozenset((self.name, step) for step in steps)

    def is_wiped(self, token, wiped):
        """A step that is only stopped, as "running", keeps the tokens that wait to enter it."""
        if token[0] in ("mail", "failed"):
            return False
        owner, running = self.owner(token), token[0] in ("on", "round", "armed")
        return (self.name, owner) in wiped or (running and (self.name, ("running", owner)) in wiped)

    def is_deferred(self, step):
        return isinstance(step, Gateway) and step.mode == Mode.DEFERRED and self.out_of(step)

    def is_join(self, step):
        merging = isinstance(step, Gateway) and step.mode in (Mode.PARALLEL, Mode.INCLUSIVE)
        return (merging or isinstance(step, End)) and len(self.into(step)) > 1

    def lazy(self, n):
        """Whether the n-th arc's target fetches its token from the deferred choice before it."""
        source, target = self.steps[self.arcs[n].source], self.steps[self.arcs[n].target]
        if not self.is_deferred(source) or self.is_deferred(target):
            return False
        twins = [m for m in self.out_of(source) if self.arcs[m].target == target.id]
        parallel = getattr(target, "mode", None) == Mode.PARALLEL
        return not self.is_join(target) or (parallel and len(twins) == 1)

    def waiting(self, step, state):
        own = [self.token("at", step.id), *(self.token("arc", n) for n in self.into(step))]
        return [token for token in own if state[token]]

    def on_arc(self, n, state):
        if self.lazy(n):
            return self.waiting(self.steps[self.arcs[n].source], state)
        return [token for token in [self.token("arc", n)] if state[token]]

    def arrivals(self, step, state):
        """Each set of tokens with which a step can begin."""
        supplies = [self.on_arc(n, state) for n in self.into(step)]
        if self.is_join(step) and isinstance(step, Gateway):
            if step.mode == Mode.PARALLEL:
                return list(product(*supplies))
            ready = any(supplies) and not self.expects(step, state)
            return [tuple(each[0] for each in supplies if each)] if ready else []
        loose = [self.token("at", step.id)] if state[self.token("at", step.id)] else []
        return [(token,) for token in (*loose, *(each for some in supplies for each in some))]

    def expects(self, join, state):
        """BPMN 13.3.3: some token can reach an empty arc of the join, and no full one."""
        full = {n for n in self.into(join) if state[self.token("arc", n)]}
        for token in state:
            if token[1] != self.name or token[0] not in ("arc", "at", "on", "heard", "open"):
                continue
            pending = self.starts(token[2]) if token[0] == "open" else []
            pending = pending or [self.steps[self.owner(token)]]
            seen, reached = {join.id}, set()
            for step in pending:
                if step.id not in seen and not isinstance(step, End):
                    seen.add(step.id)
                    reached.update(self.out_of(step))
                    pending += [self.steps[self.arcs[n].target] for n in self.out_of(step)]
            if reached & set(self.into(join)) and not reached & full:
                return True
        return False

    def departures(self, step):
        """Each set of arcs that a step can leave by, for every outcome of every test."""
        arcs = {n: self.arcs[n] for n in self.out_of(step)}
        tested = any(arc.condition is not None for arc in arcs.values())
        mode = getattr(step, "mode", Mode.INCLUSIVE if tested else Mode.PARALLEL)
        if not arcs or mode == Mode.PARALLEL:
            return [tuple(arcs)]
        plain = [n for n, arc in arcs.items() if not arc.otherwise]
        sure = [n for n in plain if arcs[n].condition is None and not isinstance(step, Gateway)]
        tests = [n for n in plain if n not in sure]
        found = set()
        for size in range(len(tests) + 1):
            for true in combinations(tests, size):
                if any(arcs[n].condition == (FALSE if n in true else TRUE) for n in tests):
                    continue
                chosen = true or tuple(n for n in arcs if arcs[n].otherwise)
                if mode == Mode.INCLUSIVE:
                    found.add((*sure, *chosen))
                elif true and arcs[true[0]].rank is not None:
                    found.add((min(true, key=lambda n: arcs[n].rank),))
                else:
                    found.update((n,) for n in chosen)
        return sorted(found - {()})

    def leave(self, step, taken, occurs=True, extra=()):
        who = (self.name, step.id) if occurs else None
        for arcs in self.departures(step):
            yield Event(who, taken, (*extra, *(self.token("arc", n) for n in arcs)))
        if not self.departures(step):
            yield from self.fail(step, taken, "", occurs)

    def around(self, step):
        """The handlers that cover a step, nearest first, in groups."""
        yield self.listeners(step.id)
        yield self.boundary(step.id)
        while True:
            yield [] if is_triggered(step) else self.listeners(step.scope)
            if not step.scope:
                return
            step = self.steps[step.scope]
            yield self.boundary(step.id)

    def nearest(self, step, wanted, name):
        """The handlers that could catch something, ending with None if none is sure to.

        What has no known name still has one name, so it goes where one of them would.
        """
        if name is None:
            handlers = (h for group in self.around(step) for h in group if kind(h) == wanted)
            codes = dict.fromkeys([*(h.triggers[0].name for h in handlers), "any other"])
            found = (h for code in codes if code for h in self.nearest(step, wanted, code))
            yield from dict.fromkeys(found)
            return
        for group in self.around(step):
            fitting = [handler for handler in group if kind(handler) == wanted]
            for handler in sorted(fitting, key=lambda each: not each.triggers[0].name):
                if handler.triggers[0].name in ("", name):
                    yield handler
                    return
        yield None

    def firing(self, handler, interrupts):
        """What a handler gives and wipes."""
        given = (self.token("at", handler.id),)
        if isinstance(handler, Handler):
            wiped = [("running", handler.host), *self.within(handler.host)]
        else:
            given += (self.token("on", handler.scope),)
            wiped = self.within(self.steps[handler.scope].scope)
        return given, self.wipe(wiped if interrupts else ())

    def fail(self, step, taken, name, occurs=True, escapes=True):
        who = (self.name, step.id) if occurs else None
        for handler in self.nearest(step, TriggerKind.FAILURE, name):
            if handler:
                yield Event(who, taken, *self.firing(handler, True))
            elif escapes:
                yield Event(who, taken, (self.token("failed"),), self.wipe(self.steps))

    def work_fails(self, task, taken, occurs):
        yield from self.fail(task, taken, None, occurs, escapes=False)
        if self.calls(task)[1]:
            yield from self.fail(task, taken, "", occurs)

    def events(self, state):
        for step in self.steps.values():
            if self.is_deferred(step):
                for n, token in product(self.out_of(step), self.waiting(step, state)):
                    if not self.lazy(n):
                        yield Event(None, (token,), (self.token("arc", n),))
            elif isinstance(step, Task | Scope):
                yield from self.activity(step, state)
            elif isinstance(step, Start | Handler):
                yield from self.catching(step, state)
            else:
                for taken in self.arrivals(step, state):
                    yield from self.instant(step, taken, state)
                if state[self.token("heard", step.id)]:
                    yield from self.leave(step, (self.token("heard", step.id),))
        armed = tuple(token for token in self.arm(self.listeners("")) if state[token])
        if armed and not self.busy("", state):
            yield Event(None, armed)

    def instant(self, step, taken, state):
        if isinstance(step, Wait):
            never = any(trigger.condition == FALSE for trigger in step.triggers)
            for letter in [] if never else self.needs(step, state):
                yield from self.leave(step, taken + letter)
        elif isinstance(step, End) and step.outcome == Outcome.FAILURE:
            yield from self.fail(step, taken, step.triggers[0].name if step.triggers else "")
        elif isinstance(step, End):
            wiped = self.within(step.scope) if step.outcome == Outcome.TERMINATE else ()
            event = Event((self.name, step.id), taken, self.mail(step), self.wipe(wiped))
            yield from self.throw(step, event, state)
        else:
            for event in self.leave(step, taken, extra=self.mail(step)):
                yield from self.throw(step, event, state)
            if isinstance(step, Update):
                yield from self.fail(step, taken, "")

    def throw(self, step, event, state):
        thrown = kind(step) if isinstance(step, Send | End) else None
        if thrown == TriggerKind.ESCALATION:
            handler = next(self.nearest(step, thrown, step.triggers[0].name))
            yield merged(event, self.triggered(handler, state) if handler else [])
        elif thrown == TriggerKind.SIGNAL:
            remaining = state - Counter(event.taken)
            options = {}
            for pool in self.world.pools:
                for place, delivery in pool.deliveries(remaining):
                    if place not in {self.world.place(token) for token in event.taken}:
                        options.setdefault(place, []).append(delivery)
            for deliveries in product(*options.values()):
                yield merged(event, deliveries)
        else:
            yield event

    def triggered(self, handler, state):
        armed = self.token("armed", handler.id)
        if not state[armed]:
            return []
        return [Event(None, (armed,), *self.firing(handler, handler.interrupting))]

    def deliveries(self, state):
        for step in self.steps.values():
            if kind(step) == TriggerKind.SIGNAL and isinstance(step, Wait):
                for taken in self.arrivals(step, state):
                    heard = Event(None, taken, (self.token("heard", step.id),))
                    yield self.world.place(taken[0]), heard
            elif kind(step) == TriggerKind.SIGNAL and isinstance(step, Handler | Start):
                yield from ((each.taken[0], each) for each in self.triggered(step, state))

    def catching(self, step, state):
        opening = self.token("open", step.scope)
        if state[self.token("at", step.id)]:
            yield from self.leave(step, (self.token("at", step.id),))
        if isinstance(step, Start) and not step.scope and self.mailed(step):
            if not self.busy("", state - Counter([opening])):
                for letter in self.needs(step, state):
                    given = (self.token("at", step.id), *self.arm(self.listeners("")))
                    yield Event(None, letter, given, self.wipe(self.steps))
        elif isinstance(step, Start) and state[opening]:
            yield from self.leave(step, (opening,))
        hidden = isinstance(step, Handler) and isinstance(self.steps[step.host], Task)
        inner = kind(step) == TriggerKind.ESCALATION and not hidden
        for event in [] if inner else self.triggered(step, state):
            for letter in self.needs(step, state):
                yield event._replace(taken=event.taken + letter)

    def activity(self, step, state):
        on, who = self.token("on", step.id), (self.name, step.id)
        is_task = isinstance(step, Task)
        succeeds, fails = self.calls(step) if is_task else (True, False)
        lasting = step.repeat or self.boundary(step.id) or (self.mailed(step) and self.mail(step))
        if is_task and not lasting and (succeeds or fails):
            for taken, letter in product(self.arrivals(step, state), self.needs(step, state)):
                if succeeds:
                    yield from self.leave(step, taken + letter, extra=self.mail(step))
                yield from self.work_fails(step, taken + letter, True)
            return
        body = () if is_task else self.open(step.id)
        due, between, during = (self.token("round", step.id, w) for w in ("due", "free", "in"))
        first = body
        if step.repeat:
            first = (due if step.repeat.repetition == Repetition.DO_WHILE else between,)
        for taken in [] if state[on] else self.arrivals(step, state):
            given = (on, *first, *self.arm(self.boundary(step.id)), *self.mail(step))
            yield Event(None if is_task and step.repeat else who, taken, given)
        if not state[on]:
            return
        for token in (token for token in (due, between) if state[token]):
            if not is_task:
                yield Event(None, (token,), (during, *body))
                continue
            if succeeds or not fails:
                yield Event(who, (token,), (between,) * succeeds)
            yield from self.work_fails(step, (token,), True)
        if is_task and not step.repeat:
            yield from self.work_fails(step, (on,), False)
        yield from self.finish(step, state, succeeds)

    def finish(self, step, state, succeeds):
        between, during = (self.token("round", step.id, when) for when in ("free", "in"))
        if self.busy(step.id, state):
            return
        if state[during]:
            yield Event(None, (during,), (between,), self.wipe(self.within(step.id)))
        if state[between] if step.repeat else succeeds:
            wiped = self.wipe([("running", step.id), *self.within(step.id)])
            for letter in self.needs(step, state):
                for event in self.leave(step, (self.token("on", step.id), *letter), occurs=False):
                    yield event._replace(wiped=event.wiped | wiped)


def is_triggered(step):
    return isinstance(step, Scope) and step.triggered


def kind(step):
    return step.triggers[0].kind if getattr(step, "triggers", ()) else None


def merged(event, others):
    """One event with the effects of several, of which wider cancellings come later."""
    return (event, *sorted(others, key=lambda other: len(other.wiped)))
