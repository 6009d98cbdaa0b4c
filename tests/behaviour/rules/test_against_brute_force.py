"""On random libraries with calls, recursion, failures and pools, verdicts equal brute force."""

import random
from collections import Counter
from dataclasses import replace

from ppl_rdf.behaviour import Analysis
from ppl_rdf.graph.mapping.mappings import UserOntologies
from ppl_rdf.languages.rules import check_rules
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Cue, MessageEnd, MessageFlow
from ppl_rdf.model.steps import CueKind, End, Send, Start, Task, Trigger, TriggerKind
from tests.behaviour.generators import catalog_of, sketch
from tests.behaviour.oracle import TooBigError
from tests.behaviour.rules.brute_force import Demand, Runs, verdict

LANES = [Name("kim"), Name("kim"), Name("lee"), Name("lee"), None]
LOCAL = (TriggerKind.SIGNAL, TriggerKind.ESCALATION)  # a callee keeps these to itself


def drawn(chance, name, size, actions, *, local=False, **fields):
    tangles = chance.choice([0, 0, 1]) if local else 0
    procedure = sketch(chance, size, chance.choice([0, 0.3, 0.5, 0.7]), tangles, actions).procedure(
        name
    )

    def dressed(step):
        if isinstance(step, Task):
            return replace(step, label=step.event_type.key, lane=chance.choice(LANES))
        if not local and any(each.kind in LOCAL for each in getattr(step, "triggers", ())):
            throws = isinstance(step, Send | End)
            return replace(step, triggers=() if throws else (Trigger(TriggerKind.TIMER),))
        return step

    chart = Chart(tuple(map(dressed, procedure.chart.steps)), procedure.chart.arcs)
    return replace(procedure, chart=chart, **fields)


def random_library(chance):
    """One or two pools, and procedures for the actions a and b. x, y and z are primitive."""
    calling = chance.random() < 0.8
    size = [chance.randint(2, 5)] if chance.random() < 0.6 else [chance.randint(1, 3)] * 2
    actions = "aabxyz" if calling else "xyz"
    pools = [drawn(chance, f"pool{n}", s, actions, local=not calling) for n, s in enumerate(size)]
    called = [
        drawn(chance, f"p{n}", chance.randint(1, 2), inner, cue=Cue(CueKind.DO, Name(action)))
        for n, action in enumerate("ab" + chance.choice(["", "a", "b"]) if calling else "")
        for inner in [chance.choice(["xyz", "bxyz" if action == "a" else "xy", "abxyz"])]
    ]

    def ends(pool, receives):
        return [
            MessageEnd(pool.id, step.id)
            for step in pool.chart.steps
            if (isinstance(step, Task) and step.label in "xyz")
            or (isinstance(step, Start) and receives and not step.scope and pool is pools[1])
        ]

    flows = []
    for one, other in [pools, pools[::-1]][: chance.randint(1, 2)] if pools[1:] else ():
        if ends(one, False) and ends(other, True):
            sender, receiver = chance.choice(ends(one, False)), chance.choice(ends(other, True))
            flows.append(MessageFlow(f"m{len(flows)}", sender, receiver))
    return catalog_of(*pools, *called, messages=tuple(flows)), pools if flows else pools[:1]


def random_demands(chance, tasks):
    actions = sorted({task.label for task in tasks})

    def some():
        return "".join(chance.sample(actions, min(len(actions), chance.choice([1, 1, 2]))))

    for pattern in ("must", "never", "once", "preceded", "followed", "together"):
        paired = pattern in ("preceded", "followed", "together")
        for same in (None, True, False) if paired else (None,):
            subject = some()
            lanes = {task.lane.key for task in tasks if task.lane and task.label == subject}
            by = min(lanes, default=None) if chance.random() < 0.3 else None
            yield Demand(pattern, subject, some() if paired else "", same, by)


def sentence(demand):
    subject = " or ".join(f'"{action}"' for action in demand.subject)
    subject += f" by {demand.by}" if demand.by else ""
    other = " or ".join(f'"{action}"' for action in demand.other)
    agents = {None: "", True: "by the same agent", False: "by a different agent"}[demand.same]
    return {
        "must": f"{subject} must occur",
        "never": f"no {subject} occurs",
        "once": f"{subject} occurs at most once",
        "together": f"{subject} and {other} "
        + (f"are done {agents}" if agents else "never occur together"),
    }.get(demand.pattern, f"every {subject} is {demand.pattern} by {other} {agents}")


def compare(seed, folder, limit=400):
    """The verdict of each rule that brute force could settle, once it is found equal to ours."""
    chance = random.Random(seed)
    catalog, pools = random_library(chance)
    tasks = [task for procedure in catalog.procedures.values() for task in procedure.chart.tasks]
    demands = list(random_demands(chance, tasks)) if tasks else []
    messages = catalog.sources[0].messages
    try:
        runs = Runs(catalog, pools, messages, 2, limit)
    except TooBigError:
        return []
    scope = ", ".join(pool.id for pool in pools)
    file = folder / "random.rules"
    file.write_text("".join(f"{n}: {sentence(d)} in {scope}\n" for n, d in enumerate(demands)))
    results = (
        check_rules(Analysis(catalog), [str(file)], UserOntologies()).results if demands else []
    )
    settled = []
    for demand, result in zip(demands, results, strict=True):
        ours = result.findings[0].verdict if result.findings else "holds"
        expected = verdict(runs, demand)
        if ours != expected and runs.cut:  # what shows the rest may lie deeper
            try:
                expected = verdict(Runs(catalog, pools, messages, 4, 5 * limit), demand)
            except TooBigError:
                if expected != "broken":
                    continue
        assert ours == expected, f"seed {seed}: {result}"
        settled.append((demand.pattern, expected, len(pools) > 1, runs.cut))
    return settled


def test_every_verdict_equals_brute_force(tmp_path):
    settled = [each for seed in range(90) for each in compare(seed, tmp_path)]
    verdicts = Counter(each[:2] for each in settled)
    assert all(verdicts[pattern, v] for pattern, *_ in settled for v in ("holds", "broken"))
    assert any(with_pools for *_, with_pools, _ in settled)
    assert any(recursive for *_, recursive in settled)


def test_so_does_every_verdict_of_a_search_that_is_pruned_from_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr("ppl_rdf.behaviour.rules.product._BROAD", 0)
    assert sum(len(compare(seed, tmp_path)) for seed in range(90, 130)) > 200


def test_a_call_that_lasts_in_the_first_of_two_threads(tmp_path):
    assert compare(3078, tmp_path)
