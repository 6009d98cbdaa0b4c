"""What a run is, by brute force: every state, every order, and no code from `ppl_rdf.behaviour`."""

from collections import Counter
from itertools import product

from ppl_rdf.model.steps import Gateway, Handler, Mode, Start, TriggerKind
from tests.behaviour.token_rules import Event, Pool, kind


class TooBigError(Exception):
    pass


def overlaps(pool, step):
    """Whether a handler can have several threads, which these rules do not tell apart."""
    if not isinstance(step, Handler | Start) or step.interrupting:
        return False
    if kind(step) != TriggerKind.TIMER or not step.triggers[0].name:
        return kind(step) != TriggerKind.FAILURE
    later = [step.host] if isinstance(step, Handler) else []
    for each in later:
        onward = [arc.target for arc in pool.arcs if arc.source == each]
        if step.host in onward:
            return True
        later += {*onward, *(handler.id for handler in pool.boundary(each))}.difference(later)
    return False


def inputs_ahead(pool, step, join):
    """The arcs into a join that arcs lead to from a step, not past the join."""
    seen, arcs = [step], set()
    for each in seen:
        for n in pool.out_of(each) if each is not join else ():
            arcs.add(n)
            target = pool.steps[pool.arcs[n].target]
            seen += [] if target in seen else [target]
    return arcs & set(pool.into(join))


def awaited(pool, join, tokens, present):
    """The steps that hold what a join lacks. None do, if a token that it needs is nowhere."""
    if not (pool.is_join(join) and isinstance(join, Gateway)):
        return set()
    full = {token[2] for token in tokens if token[0] == "arc"} & set(pool.into(join))
    ahead = {name: inputs_ahead(pool, pool.steps[name], join) for name in present}
    coming = {name for name, arcs in ahead.items() if arcs and not arcs & full}
    is_supplied = full.union(*map(ahead.get, coming)) == set(pool.into(join))
    return coming if is_supplied or join.mode is Mode.INCLUSIVE else set()


class World:
    """All the states of some pools, and the answers that follow from them by definition."""

    def __init__(self, procedures, messages=(), calls=lambda task: (True, False), limit=1500):
        self.messages = messages
        self.pools = [Pool(procedure, self, calls) for procedure in procedures]
        self.by_name = {pool.name: pool for pool in self.pools}
        if any(overlaps(pool, step) for pool in self.pools for step in pool.steps.values()):
            raise TooBigError
        self.start = frozenset(Counter(t for pool in self.pools for t in pool.open("")).items())
        self.edges = {}
        self.unbounded = False
        pending = [self.start]
        while pending:
            state = pending.pop()
            if state in self.edges:
                continue
            if len(self.edges) > limit or self.most(state, "mail") > 4 or self.most(state) > 4:
                raise TooBigError
            tokens = Counter(dict(state))
            self.edges[state] = [
                (self.identity(event), self.apply(tokens, event))
                for pool in self.pools
                for event in pool.events(tokens)
            ]
            pending += [target for _, target in self.edges[state]]

    def identity(self, event):
        first = event if isinstance(event, Event) else event[0]
        return first.step, tuple(sorted(map(self.place, first.taken), key=repr))

    def apply(self, tokens, event):
        tokens = tokens.copy()
        parts = [event] if isinstance(event, Event) else event
        for part in parts:
            tokens.subtract(part.taken)
        for part in parts:
            for token in list(tokens) if part.wiped else ():
                if self.by_name[token[1]].is_wiped(token, part.wiped):
                    del tokens[token]
            tokens.update(part.given)
        return frozenset((t, 1 if t[0] == "failed" else n) for t, n in tokens.items() if n > 0)

    def place(self, token):
        """Tokens that wait for the same step meet, unless the step keeps its arcs apart."""
        pool = self.by_name[token[1]]
        if token[0] == "arc" and not pool.is_join(pool.steps[pool.owner(token)]):
            return pool.token("at", pool.owner(token))
        return token

    def most(self, state, only=None):
        counts = Counter()
        for token, count in state:
            if (token[0] == "mail") == (only == "mail"):
                counts[self.place(token)] += count
        return max(counts.values(), default=0)

    def ending(self, state):
        kinds = {token[0] for token, _ in state} - {"mail"}
        if self.edges[state]:
            return None
        return "stuck" if kinds - {"failed"} else "failure" if kinds else "success"

    def reach(self, starts, without=()):
        """The states that follow from some, by runs that have none of these steps."""
        found = set(starts)
        pending = list(found)
        while pending:
            for (step, _), target in self.edges[pending.pop()]:
                if step not in without and target not in found:
                    found.add(target)
                    pending.append(target)
        return found

    def following(self, step, states, without=()):
        """The states after an occurrence of a step in one of these states."""
        after = {t for state in states for (who, _), t in self.edges[state] if who == step}
        return self.reach(after, without)

    def occurring(self, states):
        return {step for state in states for (step, _), _ in self.edges[state] if step}

    def succeeds(self, states):
        return any(self.ending(state) == "success" for state in states)

    def doomed(self):
        """The states from which no run ever stops."""
        stopping = {state for state in self.edges if self.ending(state)}
        while more := {
            state
            for state, edges in self.edges.items()
            if state not in stopping and any(target in stopping for _, target in edges)
        }:
            stopping |= more
        return set(self.edges) - stopping

    def shows(self, problem):
        """The states that show a problem."""
        if problem == "livelock":
            return self.doomed()
        if problem == "lack-of-synchronisation":
            return {state for state in self.edges if self.most(state) > 1}
        return {state for state in self.edges if self.ending(state) == "stuck"}

    def stuck_steps(self, states):
        """The steps at which a token rests for ever, but for joins that only wait for others."""
        tokens = {token for state in states for token, _ in state}
        taken = {
            place for state in states for (_, places), _ in self.edges[state] for place in places
        }
        found = set()
        for pool in self.pools:
            own = [
                t for t in tokens if t[1] == pool.name and t[0] not in ("armed", "mail", "failed")
            ]
            present = {pool.owner(token) for token in own}
            resting = {
                pool.owner(token)
                for token in own
                if self.place(token) not in taken
                and all(token in dict(state) for state in states)
                and present.isdisjoint(pool.within(pool.owner(token)))
                and not any(t[0] == "round" and t[2] == pool.owner(token) for t in taken)
            }
            waits = {name: awaited(pool, pool.steps[name], own, present) for name in resting}
            for _ in resting:
                waits = {a: b.union(*(waits.get(c, ()) for c in b)) for a, b in waits.items()}
            found |= {
                (pool.name, a) for a, b in waits.items() if all(a in waits.get(c, ()) for c in b)
            }
        return found

    def step_at(self, token):
        return token[1], self.by_name[token[1]].owner(token)

    def crowded_steps(self, state):
        """The steps at which two tokens have met."""
        counts = Counter()
        for token, count in state:
            counts[self.place(token)] += count * (token[0] != "mail")
        return {self.step_at(place) for place, count in counts.items() if count > 1}

    def problems(self):
        return {p for p in ("deadlock", "livelock", "lack-of-synchronisation") if self.shows(p)}

    def distance(self, goals):
        layer, seen, depth = {self.start}, {self.start}, 0
        while not layer & goals:
            layer = {target for state in layer for _, target in self.edges[state]} - seen
            seen |= layer
            depth += 1
        return depth

    def replay(self, steps):
        """The states after a run of just these events; None is one that is no occurrence."""
        states = {self.start}
        for step in steps:
            states = {t for state in states for (who, _), t in self.edges[state] if who == step}
        return states

    def occurs(self, step):
        if step not in self.occurring(self.edges):
            return "never"
        avoidable = self.succeeds(self.reach([self.start], {step}))
        return "always" if self.succeeds(self.edges) and not avoidable else "sometimes"

    def later(self, step):
        return self.occurring(self.following(step, self.edges))

    def requires(self, step, other):
        if step == other or not self.succeeds(self.following(step, self.edges)):
            return False
        return not self.succeeds(self.following(step, self.reach([self.start], {other}), {other}))

    def concurrent(self):
        """The pairs of steps that some state enables, where each leaves the other enabled."""
        offers = {state: {event for event, _ in edges} for state, edges in self.edges.items()}
        return {
            (one[0], other[0])
            for edges in self.edges.values()
            for (one, after_one), (other, after_other) in product(edges, edges)
            if one[0] != other[0] and other in offers[after_one] and one in offers[after_other]
        }
