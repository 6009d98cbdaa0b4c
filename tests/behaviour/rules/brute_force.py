"""Rules by brute force, with no code from `ppl_rdf.behaviour`.

Each call is replaced by a sub-process that holds its callees, so that every interleaving of
their steps is a run. A rule is then judged by its definition, on all that each run has done.
"""

from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import FALSE
from ppl_rdf.model.steps import End, Handler, Scope, Start, Task, Trigger, TriggerKind, Wait
from tests.behaviour import oracle
from tests.behaviour.oracle import TooBigError, World
from tests.behaviour.token_rules import Event, Pool


class Work(NamedTuple):
    """What a rule can see of a task."""

    action: str
    agent: str | None


class Demand(NamedTuple):
    """A class is a string of actions, one letter each."""

    pattern: str
    subject: str
    other: str = ""
    same: bool | None = None  # how agents must compare, if they must
    by: str | None = None  # the agent that the subject is limited to


class Inlined:
    """A procedure with its calls written out. Calls deeper than `depth` never get anywhere."""

    def __init__(self, catalog, procedure, depth):
        self.catalog, self.steps, self.arcs, self.work = catalog, [], [], {}
        self.cut = False
        self.copy(procedure, "", "", depth)
        self.procedure = replace(procedure, chart=Chart(tuple(self.steps), tuple(self.arcs)))

    def copy(self, procedure, prefix, top, depth):
        if len(self.steps) > 150:
            raise TooBigError
        for arc in procedure.chart.arcs:
            self.arcs.append(replace(arc, source=prefix + arc.source, target=prefix + arc.target))
        for step in procedure.chart.steps:
            step = replace(step, id=prefix + step.id, scope=step.scope and prefix + step.scope)
            step = replace(step, scope=step.scope or top)
            if isinstance(step, Handler):
                step = replace(step, host=prefix + step.host)
            if isinstance(step, Task) and self.catalog.callees(step):
                self.call(step, depth)
                continue
            self.steps.append(step)
            if isinstance(step, Task):
                self.work[step.id] = Work(step.label, step.lane and step.lane.key)

    def call(self, task, depth):
        name, scope = task.id, task.scope
        if task.repeat:
            self.steps.append(Scope(id=name, scope=scope, repeat=task.repeat))
            name, scope = f"{name}/round", name
        self.steps.append(Scope(id=name, scope=scope, kind="call"))
        self.work[name] = Work(task.label, task.lane and task.lane.key)
        if not depth:
            self.cut = True
            never = (Trigger(TriggerKind.CONDITION, condition=FALSE),)
            self.steps.append(Wait(id=f"{name}/never", scope=name, triggers=never))
            return
        for callee in self.catalog.callees(task):
            option = f"{name}/{callee.id}"
            self.steps += [Start(id=f"{option}<", scope=name), Scope(id=option, scope=name)]
            self.steps.append(End(id=f"{option}>", scope=name))
            self.arcs += [Arc(f"{option}<", option), Arc(option, f"{option}>")]
            self.copy(callee, f"{option}/", option, depth - 1)


class CallingPool(Pool):
    """A call, like any task, can fail at any time where that is handled."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        for name in ("within", "starts", "boundary", "listeners"):  # inlined charts are long
            setattr(self, name, cache(getattr(self, name)))
        self.inlets = {name: Pool.into(self, step) for name, step in self.steps.items()}
        self.outlets = {name: Pool.out_of(self, step) for name, step in self.steps.items()}

    def into(self, step):
        return self.inlets[step.id]

    def out_of(self, step):
        return self.outlets[step.id]

    def activity(self, step, state):
        yield from super().activity(step, state)
        if step.kind == "call" and state[on := self.token("on", step.id)]:
            yield from self.fail(step, (on,), None, occurs=False, escapes=False)


class Runs(World):
    """A world whose edges say which work begins, and which finishes."""

    def __init__(self, catalog, procedures, messages, depth, limit):
        inlined = [Inlined(catalog, procedure, depth) for procedure in procedures]
        self.cut = any(each.cut for each in inlined)
        self.work = {(e.procedure.id, name): w for e in inlined for name, w in e.work.items()}
        with patch.object(oracle, "Pool", CallingPool):
            super().__init__([each.procedure for each in inlined], messages, limit=limit)

    def identity(self, event):
        event = event if isinstance(event, Event) else event[0]
        given = {token[0] for token in event.given}
        ended = event.step or next((t[1:] for t in event.taken if t[0] == "on"), None)
        if ended in self.work and not event.step and self.by_name[ended[0]].steps[ended[1]].repeat:
            ended = None
        finishes = given.isdisjoint({"on", "at", "failed"})
        return event.step, ended if finishes else None


class Judge(NamedTuple):
    """A rule by its definition, with all that is unknown settled against it if `hostile`."""

    demand: Demand
    hostile: bool

    def is_subject(self, work):
        by, doubtful = self.demand.by, self.hostile != (self.demand.pattern == "must")
        fits = by is None or (work.agent == by if work.agent else doubtful)
        return work.action in self.demand.subject and fits

    def pairs(self, subjects, others):
        """For each subject and each task of the other class, whether their agents fit."""
        for one, other in product(filter(self.is_subject, subjects), others):
            if other.action not in self.demand.other:
                continue
            if self.demand.same is None:
                yield self.demand.pattern != "together"
            elif one.agent and other.agent:
                yield (one.agent == other.agent) == self.demand.same
            else:
                yield not self.hostile

    def forbids(self, work, begun, finished):
        match self.demand.pattern:
            case "never":
                return self.is_subject(work)
            case "once":
                return self.is_subject(work) and any(map(self.is_subject, begun))
            case "preceded":
                return self.is_subject(work) and not any(self.pairs([work], finished))
            case "together":
                return not all(self.pairs(begun | {work}, begun | {work}))
        return False

    def settles(self, work, debt):
        """A task that is itself due the same follow-up settles nothing."""
        due = self.is_subject(work) and (self.demand.same is None or work.agent == debt.agent)
        return not due and any(self.pairs([debt], [work]))

    def lacks(self, finished, owed):
        if self.demand.pattern == "must":
            return not any(map(self.is_subject, finished))
        return bool(owed)


def breaks(runs, demand, hostile):
    """Whether some run breaks a rule. A run is known by all that it has begun, done and owes."""
    judge, named, nothing = Judge(demand, hostile), demand.subject + demand.other, frozenset()
    pending = [(runs.start, nothing, nothing, nothing)]
    seen = set(pending)
    for state, *history in pending:
        if judge.lacks(*history[1:]) and runs.ending(state) == "success":
            return True
        for (begins, finishes), target in runs.edges[state]:
            begun, finished, owed = history
            if (work := runs.work.get(begins)) and work.action in named:
                if judge.forbids(work, begun, finished):
                    return True
                begun |= {work}
                if demand.pattern == "followed" and judge.is_subject(work):
                    owed |= {work}
            if (work := runs.work.get(finishes)) and work.action in named:
                finished |= {work}
                owed = frozenset(debt for debt in owed if not judge.settles(work, debt))
            if (node := (target, begun, finished, owed)) not in seen:
                seen.add(node)
                pending.append(node)
    return False


def verdict(runs, demand):
    if breaks(runs, demand, hostile=False):
        return "broken"
    if breaks(runs, demand, hostile=True):
        return "unknown"
    about = demand.pattern == "must" or (
        demand.pattern == "followed"
        and any(
            work.action in demand.subject and demand.by in (None, work.agent or demand.by)
            for work in runs.work.values()
        )
    )
    return "unknown" if about and not runs.succeeds(runs.edges) else "holds"
