"""Seeded random charts, collaborations and libraries: structured and not, sound and not."""

import random
from dataclasses import replace

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import FALSE, TRUE, Atom
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Cue, MessageEnd, MessageFlow, Procedure, Source
from ppl_rdf.model.steps import (
    CueKind,
    End,
    Gateway,
    Handler,
    Mode,
    Operation,
    Outcome,
    Repeat,
    Repetition,
    Scope,
    Send,
    Start,
    Task,
    Trigger,
    TriggerKind,
    Update,
    Wait,
)

_CATCHES = [TriggerKind.TIMER, TriggerKind.FAILURE] * 2 + [TriggerKind.ESCALATION]


class Sketch:
    """A chart under construction. `rich` is the chance of anything beyond tasks and gateways."""

    def __init__(self, chance, rich=0.5, actions=()):
        self.chance, self.rich, self.actions = chance, rich, actions
        self.steps, self.arcs = [], []

    def add(self, kind, scope, **fields):
        name = f"{kind.__name__.lower()}{len(self.steps)}"
        if kind is Task:
            action = self.chance.choice(self.actions) if self.actions else name
            fields |= {"event_type": Name(action), "goal": CueKind.DO if self.actions else None}
        self.steps.append(kind(id=name, label=name, scope=scope, **fields))
        return name

    def link(self, source, target, **fields):
        self.arcs.append(Arc(source, target, **fields))

    def maybe(self, weight=1.0):
        return self.chance.random() < self.rich * weight

    def trigger(self, kinds):
        kind = self.chance.choice([*kinds, TriggerKind.SIGNAL] if self.maybe(0.5) else kinds)
        if kind is TriggerKind.TIMER:
            return (Trigger(kind, "PT1H"),)
        named = kind is TriggerKind.FAILURE and self.maybe(0.6)
        return (Trigger(kind, self.chance.choice("xy") if named else ""),)

    def end(self, scope):
        if not self.maybe(0.7):
            return self.add(End, scope)
        outcome = self.chance.choice(list(Outcome))
        name = self.chance.choice(["", "x"])
        triggers = {
            Outcome.SUCCESS: self.trigger([TriggerKind.ESCALATION]),
            Outcome.FAILURE: (Trigger(TriggerKind.FAILURE, name),),
        }
        return self.add(End, scope, outcome=outcome, triggers=triggers.get(outcome, ()))

    def body(self, scope, size, start=None):
        first, last = self.block(scope, size)
        if start or not self.maybe(0.15):
            self.link(self.add(Start, scope, **(start or {})), first)
            if not start and self.maybe(0.15):
                self.link(self.add(Start, scope), last)
        self.link(last, self.end(scope) if self.maybe(0.4) else self.add(End, scope))
        if not start and self.maybe(0.25):
            catch = {"triggers": self.trigger(_CATCHES), "interrupting": self.maybe()}
            self.body(self.add(Scope, scope, triggered=True), 1, catch)

    def block(self, scope, size):
        """Adds a piece with one way in and one way out, and returns its first and last step."""
        if size <= 1:
            return self.leaf(scope)
        shape = self.chance.choice(["series", "series", "branch", "branch", "branch", "loop"])
        if self.maybe(0.25):
            nested = self.add(Scope, scope, repeat=self.repeat())
            self.body(nested, size - 1)
            return self.guard(scope, nested, 1.5)
        if shape == "series":
            cut = self.chance.randint(1, size - 1)
            one, other = self.block(scope, cut), self.block(scope, size - cut)
            self.link(one[1], other[0])
            return one[0], other[1]
        if shape == "loop":
            head, test = self.add(Gateway, scope), self.add(Gateway, scope)
            first, last = self.block(scope, size - 1)
            for source, target in ((head, first), (last, test), (test, head)):
                self.link(source, target)
            return head, test
        return self.branches(scope, size)

    def branches(self, scope, size):
        mode = self.chance.choice([*Mode, Mode.PARALLEL, Mode.PARALLEL])
        split = self.add(Gateway, scope, mode=mode)
        join = self.add(Gateway, scope, mode=Mode.EXCLUSIVE if mode is Mode.DEFERRED else mode)
        count = self.chance.randint(2, min(3, size))
        tested = mode in (Mode.EXCLUSIVE, Mode.INCLUSIVE) and self.maybe()
        ranked = mode is Mode.EXCLUSIVE and self.maybe()
        for number in range(count):
            first, last = self.block(scope, size // count)
            test = self.chance.choice([TRUE, FALSE, *(Atom(f"{name}{number}") for name in "pqr")])
            fields = {"condition": test, "rank": number if ranked else None} if tested else {}
            if tested and number == count - 1 and self.maybe():
                fields = {"otherwise": True}
            self.link(split, first, **fields)
            self.link(last, join)
        if mode is not Mode.DEFERRED and not tested and self.maybe(0.4):
            self.link(split, self.end(scope))
        return split, join

    def repeat(self):
        return Repeat(self.chance.choice(list(Repetition)[:3])) if self.maybe(0.25) else None

    def leaf(self, scope):
        if not self.maybe(0.5):
            return self.guard(scope, self.add(Task, scope, repeat=self.repeat()), 0.3)
        kind, fields = self.chance.choice(
            [
                (Update, {"operation": Operation.SET}),
                (Wait, {"triggers": self.trigger([TriggerKind.TIMER])}),
                (Send, {"triggers": self.trigger([TriggerKind.ESCALATION])}),
            ]
        )
        step = self.add(kind, scope, **fields)
        return step, step

    def guard(self, scope, host, weight):
        last = host
        while self.maybe(weight):
            weight /= 3
            catch = {"triggers": self.trigger(_CATCHES), "interrupting": self.chance.random() < 0.7}
            handler, response = self.add(Handler, scope, host=host, **catch), self.add(Task, scope)
            self.link(handler, response)
            if catch["interrupting"] or self.maybe(0.5):
                mode = Mode.EXCLUSIVE if catch["interrupting"] else Mode.INCLUSIVE
                merge = self.add(Gateway, scope, mode=mode)
                self.link(last, merge)
                self.link(response, merge)
                last = merge
        return host, last

    def tangle(self):
        """Changes a gateway, or adds, moves or drops an arc."""
        chance = self.chance
        index = chance.randrange(len(self.arcs))
        arc = self.arcs[index]
        scope = next(step.scope for step in self.steps if step.id == arc.source)
        loose = (s for s in self.steps if not getattr(s, "triggered", False))
        targets = [s for s in loose if s.scope == scope and not isinstance(s, Start | Handler)]
        target = chance.choice(targets)
        change = chance.choice(["mode", "mode", "add", "add", "move", "drop"])
        if change == "mode" and isinstance(target, Gateway):
            self.steps[self.steps.index(target)] = replace(target, mode=chance.choice(list(Mode)))
            self.arcs = [Arc(a.source, a.target) if a.source == target.id else a for a in self.arcs]
        elif change == "move":
            self.arcs[index] = replace(arc, target=target.id)
        elif change == "drop" and len(self.arcs) > 1:
            del self.arcs[index]
        else:
            self.arcs.append(replace(arc, target=target.id, rank=arc.rank and 3 + len(self.arcs)))

    def bail_out(self):
        """Puts on some arc a choice that can lead to a failing or terminating end."""
        index = self.chance.randrange(len(self.arcs))
        arc = self.arcs[index]
        scope = next(step.scope for step in self.steps if step.id == arc.source)
        last = self.add(Gateway, scope)
        self.arcs[index] = replace(arc, target=last)
        self.link(last, arc.target)
        if self.chance.random() < 0.5:
            self.link(last, last := self.add(Task, scope))
        outcome = self.chance.choice([Outcome.FAILURE, Outcome.TERMINATE])
        self.link(last, self.add(End, scope, outcome=outcome))

    def procedure(self, name, **fields):
        ranks = (replace(a, rank=n) if a.rank is not None else a for n, a in enumerate(self.arcs))
        chart = Chart(tuple(self.steps), tuple(ranks))
        return Procedure(source="random", id=name, name=name, chart=chart, **fields)


def sketch(chance, size, rich, tangles, actions=()):
    drawn = Sketch(chance, rich, actions)
    drawn.body("", size)
    for _ in range(tangles):
        drawn.tangle()
    return drawn


def catalog_of(*procedures, messages=()):
    path = procedures[0].source
    return Catalog((Source(path=path, language="bpmn", procedures=procedures, messages=messages),))


def random_chart(seed):
    """A catalog of one procedure."""
    chance = random.Random(seed)
    size, rich = chance.randint(2, 9), chance.choice([0, 0.3, 0.6])
    return catalog_of(sketch(chance, size, rich, chance.choice([0, 0, 1, 2, 3])).procedure("p"))


def nested_chart(seed):
    """A catalog of one procedure that is made of blocks, with many ways to cancel them."""
    chance = random.Random(seed)
    drawn = sketch(chance, chance.randint(2, 8), chance.choice([0, 0.3, 0.45, 0.6]), 0)
    for _ in range(chance.randint(0, 3)):
        drawn.bail_out()
    return catalog_of(drawn.procedure("p"))


def random_collaboration(seed):
    """A catalog of two or three pools, all joined by messages."""
    chance = random.Random(seed)
    pools = []
    for name in "abc"[: chance.choice([2, 2, 3])]:
        drawn = sketch(
            chance, chance.randint(1, 4), chance.choice([0, 0.3]), chance.choice([0, 0, 1])
        )
        drawn.add(Task, "")  # dead if there is a start, but there is always something to join
        pools.append(drawn.procedure(name))

    def endpoint(pool, receives):
        def fits(step):
            if isinstance(step, Start):
                return receives and not step.scope and pool is not pools[0]
            return isinstance(step, Task | Scope) and not getattr(step, "triggered", False)

        steps = [step for step in pool.chart.steps if fits(step)]
        return MessageEnd(pool.id, chance.choice(steps[:-1] or steps).id)

    pairs = [(pools[0], other) for other in pools[1:]]
    pairs += [chance.sample(pools, 2) for _ in range(chance.randint(0, 2))]
    flows = (
        MessageFlow(f"m{n}", endpoint(one, False), endpoint(other, True))
        for n, (one, other) in enumerate(pairs)
    )
    return catalog_of(*pools, messages=tuple(flows))


def random_library(seed):
    """A catalog of procedures for the actions a, b and c, which call those and x, y and z."""
    chance = random.Random(seed)
    procedures = []
    for number in range(chance.randint(2, 5)):
        drawn = sketch(chance, chance.randint(1, 4), chance.choice([0, 0.4]), 0, "abcxyzxyz")
        drawn.steps = [
            replace(step, triggers=(Trigger(TriggerKind.FAILURE),))
            if getattr(step, "outcome", None) is Outcome.FAILURE
            else step
            for step in drawn.steps
        ]
        cue = Cue(CueKind.DO, Name(chance.choice("abc")))
        procedures.append(drawn.procedure(f"p{number}", cue=cue))
    return catalog_of(*procedures)
