"""Coordination faults: against brute force, seeded into real diagrams, and as people read them.

Set PPL_SEEDS to a number to try more collaborations.
"""

import json
import os
import random
from collections import Counter
from dataclasses import replace

import pytest

import ppl_rdf
from ppl_rdf.behaviour import Analysis
from ppl_rdf.behaviour.game import collaborations
from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.model.blocks import Branch, Choice, Loop, Nested, Parallel, Series, series
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.sources import MessageEnd, MessageFlow, Procedure
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    Scope,
    Send,
    Start,
    Task,
    Trigger,
    TriggerKind,
    Wait,
)
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.generators import catalog_of, random_collaboration
from tests.behaviour.oracle import TooBigError, World
from tests.command import MODELS, ppl
from tests.external import shared

SEEDS = int(os.environ.get("PPL_SEEDS", "0"))
LIMIT = 500 if SEEDS else 100
KINDS = {"unanswered-wait", "mutual-wait", "untaken-message"}
MESSAGE = (Trigger(TriggerKind.MESSAGE),)


def found(catalog):
    """Each coordination fault as (kind, pool, step), with its problem."""
    return {
        (problem.kind.value, each.procedure.id, each.step.id): problem
        for result in Analysis(catalog, budget=200_000).check().results
        for problem in result.problems
        if problem.kind in KINDS
        for each in problem.steps
    }


# Brute force


def held(world, state):
    """The steps that a message would set going, though nothing can move."""
    for pool, name in {flow.receiver for flow in world.messages}:
        step = world.by_name[pool].steps[name]
        fed = Counter(dict(state)) + Counter([("mail", pool, name)])
        listens = isinstance(step, Handler) or (isinstance(step, Start) and step.scope)
        if not listens and any(world.by_name[pool].events(fed)):
            yield pool, name


def released(world, wait):
    """The receivers of all that a pool might send after a wait."""
    pool = world.by_name[wait[0]]

    def after(step):
        if pool.out_of(step) and not isinstance(step, End):
            return {pool.arcs[n].target for n in pool.out_of(step)}
        return after(pool.steps[step.scope]) if step.scope else set()

    first = pool.steps[wait[1]]
    ahead = after(first) if isinstance(first, Task | Scope) else {first.id}
    while True:
        more = set(ahead)
        for step in map(pool.steps.get, ahead):
            more |= after(step) | {h.id for h in pool.boundary(step.id) + pool.listeners(step.id)}
            more |= {start.id for start in pool.starts(step.id)}
            more |= {t[2] for t in pool.open(step.id) if t[0] == "at"}
        if more == ahead:
            flows = (f for f in world.messages if f.sender.procedure == wait[0])
            return {flow.receiver for flow in flows if flow.sender.step in ahead}
        ahead = more


def shown(world, state):
    """The faults of a state, by their definitions."""
    if not world.ending(state):
        return set()
    tokens = [token for token, _ in state]
    stuck = {token[1] for token in tokens if token[0] not in ("mail", "failed")}
    faults = {("untaken-message", *t[1:]) for t in tokens if t[0] == "mail" and t[1] not in stuck}
    if not stuck:
        return faults
    waits = set(held(world, state))
    frees = {(one, other) for one in waits for other in released(world, one) & waits}
    for _ in waits:
        frees |= {(a, d) for a, b in frees for c, d in frees if b == c}
    for wait in waits:
        if any(other[0] != wait[0] and {(wait, other), (other, wait)} <= frees for other in waits):
            faults.add(("mutual-wait", *wait))
        elif not isinstance(world.by_name[wait[0]].steps[wait[1]], Start):
            faults.add(("unanswered-wait", *wait))
    return faults


def talkative(seed):
    """A random collaboration in which some tasks have become message events, with more flows."""
    chance, (source,) = random.Random(-seed), random_collaboration(seed).sources
    pools, flows = list(source.procedures), list(source.messages)
    for number in range(chance.randint(0, 2)):
        taken = {end for flow in flows for end in (flow.sender, flow.receiver)}
        ends = []
        for index, kind in zip(chance.sample(range(len(pools)), 2), (Send, Wait), strict=True):
            pool = pools[index]
            plain = (t for t in pool.chart.tasks if t.id not in pool.chart.handlers)
            if free := [task for task in plain if (pool.id, task.id) not in taken]:
                task = chance.choice(free)
                event = kind(id=task.id, label=task.id, scope=task.scope, triggers=MESSAGE)
                steps = tuple(event if step is task else step for step in pool.chart.steps)
                pools[index] = replace(pool, chart=Chart(steps, pool.chart.arcs))
                ends.append(MessageEnd(pool.id, task.id))
        flows += [MessageFlow(f"e{number}", *ends)] if len(ends) == 2 else []
    return Catalog((replace(source, procedures=tuple(pools), messages=tuple(flows)),))


def conversation(seed):
    """Pools whose sends and waits come in any order, some of them optional, looped or at once."""
    chance = random.Random(seed)
    events = {name: [] for name in "abc"[: chance.choice([2, 3])]}
    flows = []
    for number in range(chance.randint(2, 4)):
        one, other = chance.sample(sorted(events), 2)
        events[one].append(Send(id=f"send{number}", triggers=MESSAGE))
        events[other].append(Wait(id=f"wait{number}", triggers=MESSAGE))
        ends = MessageEnd(one, f"send{number}"), MessageEnd(other, f"wait{number}")
        flows.append(MessageFlow(f"m{number}", *ends))

    def arranged(steps):
        if len(steps) < 2:
            skip = Choice(Gateway(), (Branch(None, series(steps)), Branch(None, Series())), False)
            return skip if chance.random() < 0.15 else series(steps)
        cut = chance.randint(1, len(steps) - 1)
        parts = arranged(steps[:cut]), arranged(steps[cut:])
        branches = tuple(Branch(None, part) for part in parts)
        others = [
            Parallel(Gateway(mode=Mode.PARALLEL), parts),
            Choice(Gateway(mode=Mode.DEFERRED), branches, False),
            Loop(Gateway(), None, before=series(parts)),
            Nested(Scope(), series(parts)),
        ]
        return chance.choice(others) if chance.random() < 0.4 else series(parts)

    charts = {n: build_chart(arranged(chance.sample(e, len(e)))) for n, e in events.items() if e}
    pools = [Procedure(source="random", id=n, name=n, chart=chart) for n, chart in charts.items()]
    return catalog_of(*pools, messages=tuple(flows))


def compare(catalog, limit):
    world = World(catalog.procedures.values(), catalog.sources[0].messages, limit=limit)
    showing = {state: shown(world, state) for state in world.edges}
    ours = found(catalog)
    assert set(ours) == set().union(*showing.values())
    for fault, problem in ours.items():
        moves = problem.witness.moves
        reached = world.replay([(m.procedure.id, m.step.id) if m.occurs else None for m in moves])
        assert any(fault in showing[state] for state in reached)
        if problem.witness.shortest:
            assert len(moves) == world.distance({s for s in showing if fault in showing[s]})
    return {kind for kind, *_ in ours}


@pytest.mark.parametrize(("generate", "count"), [(talkative, 50), (conversation, 100)])
def test_faults_equal_brute_force(generate, count):
    seen = Counter()
    for seed in range(SEEDS or count):
        try:
            seen.update(["compared", *(compare(generate(seed), LIMIT) or ["none"])])
        except TooBigError:
            continue
        except AssertionError as difference:
            difference.add_note(f"seed {seed}")
            raise
    assert sum(seen[kind] > count / 25 for kind in KINDS) >= 2 + (generate is conversation), seen


# Faults seeded into real diagrams


def before(source, end, *chain, bypass=False):
    """The source with new steps in a row before one, or with a way round that one."""
    pool = next(each for each in source.procedures if each.id == end.procedure)
    step, arcs = pool.chart[end.step], pool.chart.arcs
    chain = [replace(each, scope=step.scope) for each in chain]
    arcs = [replace(arc, target=chain[0].id) if arc.target == step.id else arc for arc in arcs]
    arcs += [Arc(a.id, b.id) for a, b in zip(chain, [*chain[1:], step], strict=True)]
    if bypass:
        chain.append(End(id="seeded-end", scope=step.scope))
        arcs.append(Arc(chain[0].id, "seeded-end"))
    changed = replace(pool, chart=Chart((*pool.chart.steps, *chain), tuple(arcs)))
    return replace(source, procedures=tuple(changed if p is pool else p for p in source.procedures))


def seeded(source, flow):
    """Each way to break an exchange, with the fault that must then be reported."""
    sender, receiver = flow.sender, flow.receiver
    choice = Gateway(id="seeded")
    wait, send = Wait(id="seeded", triggers=MESSAGE), Send(id="seeded", triggers=MESSAGE)
    question, answer = (MessageEnd(end.procedure, "seeded") for end in (receiver, sender))
    yield before(source, sender, choice, bypass=True), ("unanswered-wait", *receiver)
    yield before(source, receiver, choice, bypass=True), ("untaken-message", *receiver)
    # The sender waits for a go-ahead that the receiver gives only after its own wait.
    chart = next(p.chart for p in source.procedures if p.id == receiver.procedure)
    for arc in chart.exits(chart[receiver.step])[:1]:
        late = before(
            before(source, sender, wait), MessageEnd(receiver.procedure, arc.target), send
        )
        flows = (*source.messages, MessageFlow("seeded", question, answer))
        yield replace(late, messages=flows), ("mutual-wait", *answer)


def exchanges(source):
    """The flows between steps that have one way in, and no other flow into the receiver."""
    charts = {pool.id: pool.chart for pool in source.procedures}
    receivers = Counter(flow.receiver for flow in source.messages)
    for flow in source.messages:
        ends = (flow.sender, flow.receiver)
        entered = all(len(charts[pool].incoming.get(step, ())) == 1 for pool, step in ends)
        if entered and receivers[flow.receiver] == 1 and ends[0].procedure != ends[1].procedure:
            yield flow


def is_real(source, fault):
    """Whether brute force shows a seeded fault. A timer may mask it, or it may never be reached."""
    (group,) = (g for g in collaborations(source) if fault[1] in (pool.id for pool in g))
    flows = [flow for flow in source.messages if flow.sender.step and flow.receiver.step]
    world = World(group, flows, limit=3000)
    return any(fault in shown(world, state) for state in world.edges)


# B.2.0 is too large for brute force, and the whole corpus takes minutes.
@pytest.mark.parametrize("name", ["analyzer", "miwg/reference"])
def test_seeded_faults_are_found(name):
    caught = Counter()
    for source in ppl_rdf.load(shared(f"corpora/bpmn/{name}"), keep_going=True).catalog.sources:
        flows = [] if "B.2.0" in source.path else list(exchanges(source))
        known = found(Catalog((source,))) if flows else {}
        for broken, fault in (each for flow in flows for each in seeded(source, flow)):
            if fault not in found(Catalog((broken,))):
                assert not is_real(broken, fault), (source.path, fault)
            elif fault not in known:
                caught[fault[0]] += 1
    assert all(caught[kind] >= 3 for kind in KINDS), caught


# What people read


def pools(folder, ours, theirs, *flows, extra=""):
    messages = "".join(
        f'<messageFlow id="m{n}" sourceRef="{flow.split()[0]}" targetRef="{flow.split()[1]}"/>'
        for n, flow in enumerate(flows)
    )
    parts = process(ours, extra, name="Ann"), process(theirs, name="Bob")
    return bpmn(folder, f"<collaboration>{messages}</collaboration>", *parts)


def test_a_witness_names_each_actor(tmp_path):
    library = pools(tmp_path, "start a b end", "start1 c d end1", "b c", "d a")
    text = str(library.check())
    assert "actors wait for each other, at 'a' (Ann), 'c' (Bob), by the same run" in text
    assert ": Ann: start\n" in text and ": Bob: start1\n" in text
    assert "deadlock, mutual-wait, as for Ann" in text and "advice" not in text
    problem = library.check().to_json()["results"][1]["problems"][1]
    assert [(each["actor"], each["label"]) for each in problem["steps"]] == [
        ("Ann", "a"),
        ("Bob", "c"),
    ]


def test_pools_that_only_start_each_other_are_unsound(tmp_path):
    library = pools(tmp_path, "start a end", "start1 b end1", "a start1", "b start")
    assert set(found(library.catalog)) == {
        ("mutual-wait", "Ann", "start"),
        ("mutual-wait", "Bob", "start1"),
    }
    assert not library.check().sound
    assert {each.verdict for each in Analysis(library.catalog).summaries().values()} == {"unsound"}


def test_advice_takes_one_line_and_changes_nothing_else():
    status, out, _ = ppl("check", MODELS / "order.bpmn")
    advice, verdicts = out.splitlines()
    assert (status, verdicts) == (0, "2 procedures: 2 sound")
    assert advice.endswith("at 'Bill received', 'Parcel received', 'Payment received'")
    results = json.loads(ppl("check", MODELS / "order.bpmn", "--json").out)["results"]
    assert [(len(each["advice"]), each["problems"]) for each in results] == [(2, []), (1, [])]


TIMER = "<timerEventDefinition/>"


@pytest.mark.parametrize(
    ("paths", "extra", "advised"),
    [
        ("start a end", "", ["a"]),
        (
            "start a end; t end2",
            f'<boundaryEvent id="t" attachedToRef="a">{TIMER}</boundaryEvent>',
            [],
        ),
        (
            "start g a end; g t end2",
            f'<eventBasedGateway id="g"/><intermediateCatchEvent id="t">{TIMER}</intermediateCatchEvent>',  # noqa: E501
            [],
        ),
        (
            "start a end",
            f'<subProcess id="s" triggeredByEvent="true"><startEvent id="t">{TIMER}</startEvent></subProcess>',  # noqa: E501
            [],
        ),
        (
            "start t a end",
            f'<intermediateCatchEvent id="t">{TIMER}</intermediateCatchEvent>',
            ["a"],
        ),
    ],
)
def test_a_timer_on_beside_or_around_a_wait_limits_it(tmp_path, paths, extra, advised):
    report = pools(tmp_path, paths, "start1 b end1", "b a", extra=extra).check()
    assert [str(each.step) for each in report.results[0].untimed] == advised
    assert report.sound


def test_batches_report_the_same(tmp_path):
    pools(tmp_path, "start a end", "start1 xor b end1; xor end2", "b a")
    (tmp_path / "order.bpmn").write_bytes((MODELS / "order.bpmn").read_bytes())
    whole = ppl("check", tmp_path)
    assert "no message comes for 'a' (Ann)" in whole.out and "advice" in whole.out
    assert ppl("check", tmp_path, "--jobs", 1) == whole
