"""Running random programs in a random world, and checking traces against the shapes."""

import random
from contextlib import suppress

from ppl_rdf.graph.shacl.engines import validator
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import Handler, Start
from ppl_rdf.runs.executor import Executor
from ppl_rdf.runs.outside import Result
from ppl_rdf.runs.trace import Status, WaitReason
from ppl_rdf.runs.writing import turtle

VALUES = (1, 2, [1, 2], "text")
FACTS = [f"({p} {v})" for p in ("Ready", "Open", "Paid", "Late") for v in (1, 2, "[1 2]", "pi")]


def violations(traces, catalog, engine=None):
    return validator(resource_text("shapes", "traces.ttl"), engine)(
        "".join(turtle(traces, catalog))
    )


def equip(executor, seed):
    """Gives each primitive task a result that depends only on the seed and its turn."""

    def act(call):
        chance = random.Random(f"{seed} {call.step.id} {call.turn}")
        if chance.random() < 0.08:
            return Result(fails=chance.choice("xy"))
        free = [a.role for a in call.step.arguments if a.role not in call.arguments]
        return {role: chance.choice(VALUES[:2]) for role in free}

    catalog = executor.catalog
    for procedure in catalog.procedures.values():
        for step in procedure.chart.steps:
            executor.repeat(step.id, seed % 3)
        for task in procedure.chart.tasks:
            if not catalog.callees(task) and task.goal != "achieve":
                executor.register(task.event_type.key, act)
    return executor


def drive(catalog, seed, between=lambda executor: executor):
    """Runs the first procedure and answers its waits. `between` may swap the executor."""
    chance = random.Random(seed)
    executor = equip(Executor(catalog), seed)
    executor.tell(*chance.sample(FACTS, 9))
    executor.assign({name: chance.choice(VALUES[:2]) for name in "xyz" if chance.random() < 0.8})
    first = next(iter(catalog.procedures.values()))
    executor.assign({a.value.name: 1 for a in first.cue.arguments[:1]} if first.cue else {})
    with suppress(InputError):  # its precondition may compare a variable that has no value
        executor.start(first)
    for turn in range(250):
        if turn % 7 == 3:
            executor = between(executor)
        if chance.random() < 0.03:
            steps = [s for s in first.chart.steps if isinstance(s, Handler | Start)]
            executor.deliver(chance.choice(steps).id if steps else "nothing")
        if executor.step():
            continue
        if executor.status is not Status.WAITING:
            break
        wait = chance.choice(executor.waiting)
        if wait.need is WaitReason.CHOICE:
            done = sum(o.step == wait.step for o in executor.occurrences)
            executor.choose(wait.step, [chance.choice(wait.options)] * (done + 1))
        elif wait.need is WaitReason.EVENT:
            executor.deliver(wait.what.split(" or ")[0])
        else:
            executor.tell(chance.choice(FACTS))
    return executor.trace
