"""Several actors in rounds, and learning from their traces."""

import json
import random
import shutil

import pytest

import ppl_rdf
from ppl_rdf.agents.joint.learning import learn
from ppl_rdf.agents.joint.rounds import play_together
from ppl_rdf.languages import spark
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.outside import Result
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.reading import read_traces
from ppl_rdf.runs.scenario import ExternalInput, Scenario, read_scenario
from ppl_rdf.runs.writing import save_traces, turtle
from tests.behaviour.drawn import bpmn, process
from tests.command import MODELS, ppl
from tests.external import ROOT

MOVERS = ROOT / "examples" / "movers"
JOB = MOVERS / "job.toml"
CATALOG = ppl_rdf.load(MOVERS).catalog
FIRST = play_together(CATALOG, read_scenario(JOB))
WAITS = {"wait", "wait-for-request", "wait-implicit"}
SLOW = '["slow"]'
SERVICES = """
{defprocedure Quick cue: [do: (quick $x)] body: [do: (work $x)]}
{defprocedure Slow cue: [do: (slow)] body: [forin: $n [1 2 3 4 5 6] [do: (work $n)]]}
{defprocedure Stall cue: [do: (stall)] body: [wait: (Go) []]}
{defprocedure Balk cue: [do: (balk)] body: [fail: "no"]}
"""


def acts(run, actor=None):
    return [deed.act for deed in run.deeds if actor in (None, deed.actor)]


def work(run):
    return sorted((deed.actor, deed.subject) for deed in run.deeds if deed.act == "do")


def ask(whom, service):
    return f'[do: (request "{whom}" {service})] [do: (await "{whom}" {service})]'


def team(folder, patience=3, **plans):
    """A catalog and a scenario in which each actor has a sequence of tasks to do."""
    shutil.copy(MOVERS / "joint.spark", folder)
    own = (
        f"{{defprocedure Plan_{name} cue: [do: (plan_{name})] body: [seq: {plan}]}}"
        for name, plan in plans.items()
    )
    (folder / "team.spark").write_text("\n".join(["importall: joint", SERVICES, *own]))
    actors = {name: Scenario(goals=[f"(plan_{name})"]) for name in plans}
    return ppl_rdf.load(folder).catalog, Scenario(actors=actors, patience=patience)


def test_the_movers_wait_in_each_way_inquire_and_opt_out():
    assert FIRST.status == "succeeded"
    assert {*WAITS, "inquire", "opt-out"} <= set(acts(FIRST))
    assert (FIRST.rounds, FIRST.messages) == (13, 10)
    costly = [(d.round, d.actor) for d in FIRST.deeds if d.act in ("do", "request", "inquire")]
    assert len(costly) == len(set(costly))


def test_after_learning_the_job_takes_fewer_messages_and_no_more_rounds(tmp_path):
    sources = shutil.copytree(MOVERS, tmp_path / "movers")
    trace, learnt = tmp_path / "job.ttl", tmp_path / "learnt"
    before = json.loads(ppl("run", sources, "--scenario", JOB, "-o", trace, "--json").out)
    assert ppl("learn", sources, "--run", trace, "-o", learnt).status == 0
    after = json.loads(ppl("run", learnt, "--scenario", JOB, "--json").out)
    assert after["status"] == "succeeded"
    assert after["messages"] < before["messages"] and after["rounds"] <= before["rounds"]
    assert ppl("check", learnt) == (0, "6 procedures: 6 sound\n", "")
    assert ppl("validate", learnt).status == 0
    assert (sources / "movers.spark").read_bytes() == (MOVERS / "movers.spark").read_bytes()
    for target in (sources, trace):
        assert ppl("learn", sources, "--run", trace, "-o", target).status == 2


def test_a_request_that_was_given_up_is_still_made_and_learning_settles():
    proposal = learn(CATALOG, FIRST.traces, read_scenario(JOB))
    second = proposal.trial[1]
    asked = [(deed.other, deed.subject) for deed in second.deeds if deed.act == "request"]
    assert asked == [("Bea", '(load "crate")')]
    assert work(second) == work(FIRST)
    assert not learn(proposal.catalog, second.traces).revisions


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_traces_of_actors_read_back_and_conform(tmp_path):
    import pyshacl

    save_traces(FIRST.traces, CATALOG, tmp_path / "job.ttl")
    assert read_traces(tmp_path / "job.ttl", CATALOG) == FIRST.traces
    shapes = (ROOT / "shapes" / "traces.ttl").read_text()
    assert pyshacl.validate("".join(turtle(FIRST.traces[:2], CATALOG)), shacl_graph=shapes)[0]


def test_nothing_adds_a_wait_to_a_plan(tmp_path):
    run = play_together(*team(tmp_path, A='[do: (request "B" ["slow"])] [do: (go)]', B=""))
    assert acts(run, "A") == ["request", "do"] and len(work(run)) == 7


@pytest.mark.parametrize(
    ("waiting", "response"),
    [
        (ask("C", '["slow"]'), "decline"),
        ('[do: (await_unasked "C" ["work" 6])]', "agree"),
        ('[do: (await_request "C" ["slow"])]', "agree"),
        (ask("A", '["slow"]'), "agree"),
        (f'[parallel: [seq: {ask("C", SLOW)}] [do: (await_request "A" $any)]]', "agree"),
    ],
)
def test_a_response_depends_on_the_waits_in_the_plan(tmp_path, waiting, response):
    asking = '[do: (go)] [do: (request "B" ["quick" 1])]'
    run = play_together(*team(tmp_path, A=asking, B=waiting, C="[do: (slow)]"))
    assert next(d.act for d in run.deeds if d.other == "A" and d.subject == "(quick 1)") == response


@pytest.mark.parametrize(
    ("plan", "other", "said", "status"),
    [
        (ask("B", '["slow"]'), "", "request agree inquire confirm", "succeeded"),
        (ask("B", '["balk"]'), "", "request agree inquire opt-out", "failed"),
        (ask("B", '["stall"]'), "", "request agree inquire confirm", "waiting"),
        (ask("B", '["fly"]'), "", "request decline", "failed"),
        ('[do: (await "B" ["slow"])]', "", "", "failed"),
        ('[do: (await_unasked "B" ["quick" 1])]', "", "request agree", "succeeded"),
        ('[do: (await_unasked "B" ["quick" 1])]', "[do: (quick 1)]", "", "succeeded"),
        ('[do: (await_unasked "B" ["slow"])]', "[do: (slow)]", "inquire confirm", "succeeded"),
        ('[do: (await_unasked "B" ["work" 6])]', "[do: (slow)]", "request decline", "succeeded"),
        ('[do: (await_unasked "B" ["fly"])]', "", "request decline", "failed"),
        ('[do: (await_unasked "B" ["fly"])]', "[do: (stall)]", "request decline", "waiting"),
        ('[do: (await_request "B" ["slow"])]', "", "", "succeeded"),
        ("[do: (await_request $who $what)]", "", "", "failed"),
    ],
)
def test_how_waits_end(tmp_path, plan, other, said, status):
    run = play_together(*team(tmp_path, A=plan, B=other))
    assert ([d.act for d in run.deeds if d.is_message], run.status) == (said.split(), status)


def test_an_expected_request_binds_its_variables(tmp_path):
    serving = '[do: (await_request $who ["quick" $n])] [do: (thank $who $n)]'
    run = play_together(*team(tmp_path, A=serving, B=ask("A", '["quick" 7]')))
    assert work(run) == [("A", '(thank "B" 7)'), ("A", "(work 7)")]


def test_later_news_and_shared_facts_end_a_standstill(tmp_path):
    catalog, job = team(tmp_path, A="[do: (stall)] [do: (go)]", B="")
    actors = {**job.actors, "B": Scenario(later=[ExternalInput(["(Go)"])])}
    assert play_together(catalog, Scenario(actors=actors)).status == "waiting"
    assert play_together(catalog, Scenario(actors=actors, shared=["Go"])).status == "succeeded"


def test_a_run_keeps_to_its_limit(tmp_path):
    catalog, job = team(tmp_path, 10**9, A=ask("B", '["stall"]'), B="")
    assert play_together(catalog, job, limit=200).status == "active"


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ('[do: (request "Bee" ["slow"])]', "no actor is named 'Bee'"),
        ('[do: (request "A" ["slow"])]', "A is the actor that does this step"),
        ('[do: (request "B" "slow")]', "a service is a list"),
        ('[do: (await "B" ["quick" $x])]', r"\$x\] needs a value"),
        ('[do: (request "B")]', "give an actor and a service"),
    ],
)
def test_a_misused_operator_is_reported_at_its_line(tmp_path, plan, message):
    with pytest.raises(InputError, match=rf"team.spark:\d+:\d+: .*{message}"):
        play_together(*team(tmp_path, A=plan, B=""))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patience = -1", "from 0"),
        ("actors = 3", "takes a table"),
        ("[actors.A]\npatience = 1", "no key here is named 'patience'"),
        ("shared = 'OnTruk'\n[actors.A]", "did you mean 'OnTruck'"),
        ("do = '(pack 1)'\n[actors.A]", "belong to one of them"),
    ],
)
def test_a_bad_scenario_is_refused(tmp_path, text, message):
    (tmp_path / "job.toml").write_text(text)
    status, _, err = ppl("run", MOVERS, "--scenario", tmp_path / "job.toml")
    assert status == 2 and message in err


def test_pools_in_rounds_do_what_they_do_in_one_run():
    options = ("run", MODELS / "order.bpmn", "--choose", "Large order?=Check credit", "--json")
    alone, joint = (json.loads(ppl(*options, *more).out) for more in ((), ("--in-rounds",)))
    tasks = [task["iri"] for actor in joint["actors"].values() for task in actor["tasks"]]
    assert sorted(tasks) == sorted(task["iri"] for task in alone["tasks"])
    assert (joint["status"], joint["messages"]) == ("succeeded", 4)


def test_a_pool_learns_that_its_partner_has_opted_out(tmp_path):
    flows = '<messageFlow id="m" sourceRef="a" targetRef="start1"/>'
    flows += '<messageFlow id="n" sourceRef="c" targetRef="b"/>'
    loop = '<task id="d" name="d"><multiInstanceLoopCharacteristics/></task>'
    theirs = process("start1 d xor c end1; xor end2", loop, name="Bob")
    parts = f"<collaboration>{flows}</collaboration>", process("start a b end", name="Ann"), theirs
    job = Scenario(choices={"xor": "end2"}, rounds={"d": 2})
    run = play_together(bpmn(tmp_path, *parts).catalog, job)
    assert [d.act for d in run.deeds if d.is_message] == ["send", "inquire", "opt-out"]
    assert [d.round for d in run.deeds if d.subject == "'d'"] == [1, 2]
    assert run.status == "waiting"


def test_only_what_held_in_every_trace_is_learnt(tmp_path):
    asking = "[select: (Go) [seq: {}] (True) []]".format(ask("B", '["quick" 1]'))
    catalog, job = team(tmp_path, A=asking, B="[do: (go)]")
    eager = Scenario(actors=job.actors, now=ExternalInput(["(Go)"]))
    failing = Scenario(
        actors=job.actors, now=ExternalInput(["(Go)"]), actions={"work": Result(fails="x")}
    )
    met, unasked, unmet = (play_together(catalog, each).traces for each in (eager, job, failing))

    def kinds(*traces):
        return [each.kind for each in learn(catalog, traces).revisions]

    assert kinds(*met, *met) == ["wait-implicit", "wait-for-request"]
    assert kinds(*met, *unmet) == ["wait-for-request"]
    assert kinds(*met, *unasked) == kinds(met[0]) == []
    assert "not just once every time" in str(learn(catalog, [*met, *unasked]))


def test_requests_from_a_loop_are_not_unrolled_into_the_helper(tmp_path):
    asking = "[forin: $n [1 2 3] [seq: {}]]".format(ask("B", '["quick" $n]'))
    catalog, job = team(tmp_path, A=asking, B="[do: (go)]")
    proposal = learn(catalog, play_together(catalog, job).traces)
    assert (proposal.revisions, len(proposal.notes)) == ([], 1)
    serving = '[forin: $n [1 2 3] [do: (await_request "A" ["quick" $n])]]'
    catalog, job = team(tmp_path, A=asking, B=serving)
    trial = learn(catalog, play_together(catalog, job).traces, job).trial
    assert [run.messages for run in trial] == [6, 0]


def test_a_list_in_a_service_becomes_the_variable_that_holds_it(tmp_path):
    plan = '[set: $all ["x" "y"]] [do: (await_request "A" ["quick" [$all 1]])]'
    asking = " ".join([ask("B", '["quick" ["x" "y"]]'), ask("B", '["quick" [["x" "y"] 1]]')])
    catalog, job = team(tmp_path, A=asking, B=plan)
    first, *_ = (
        r for r in learn(catalog, play_together(catalog, job).traces).revisions if not r.removed
    )
    assert first.call == '[do: (await_request "A" ["quick" $all])]'


def test_one_actor_of_several_cannot_be_resumed():
    with pytest.raises(InputError, match="one of several actors"):
        play(CATALOG, Scenario(), resume=FIRST.traces[0])


def random_plans(chance):
    plans = {name: [] for name in "ABC"[: chance.choice([2, 3])]}
    for number in range(chance.randint(2, 7)):
        name, other = chance.sample(sorted(plans), 2)
        service = chance.choice([f'["quick" {number}]'] * 4 + ['["slow"]', '["balk"]'])
        asking = f"[try: [seq: {ask(other, service)}] [] [] []]"
        plans[name].append(asking if chance.random() < 0.6 else f"[do: (own {number})]")
    return {name: " ".join(tasks) for name, tasks in plans.items()}


@pytest.mark.parametrize("seed", range(25))
def test_learning_keeps_the_work_of_random_teams(tmp_path, seed):
    catalog, job = team(tmp_path, **random_plans(random.Random(seed)))
    proposal = learn(catalog, play_together(catalog, job).traces, job)
    before, after = proposal.trial
    assert before.status == after.status == "succeeded" and proposal.check.sound
    assert sorted(what for _, what in work(after)) == sorted(what for _, what in work(before))
    assert after.rounds <= before.rounds and after.messages <= before.messages


def test_a_request_served_during_a_wait_is_expected_beside_it(tmp_path):
    late = "[do: (go)] [do: (go)] " + ask("A", '["quick" 1]')
    catalog, job = team(tmp_path, 9, A=ask("B", '["slow"]'), B=late)
    proposal = learn(catalog, play_together(catalog, job).traces, job)
    assert "+ [parallel: " in str(proposal) and proposal.trial[1].messages == 0
    (tmp_path / "team.spark").write_text(spark.write(proposal.catalog).files["team.spark"])
    assert play_together(ppl_rdf.load(tmp_path).catalog, job).deeds == proposal.trial[1].deeds


def test_a_revision_that_would_cost_rounds_is_left_out(tmp_path):
    catalog, job = team(tmp_path, **random_plans(random.Random(5)))
    traces = play_together(catalog, job).traces
    untried, tried = learn(catalog, traces), learn(catalog, traces, job)
    assert len(tried.revisions) < len(untried.revisions)
    assert "would go worse" in str(tried) and "No job was tried" in str(untried)


def test_learning_says_what_it_lacks(tmp_path):
    catalog, job = team(tmp_path, A=ask("B", '["slow"]'), B="[do: (go)]")
    declared = tmp_path / "joint.spark"
    declared.write_text(declared.read_text().replace("ppl:wait-implicit", "other"))
    with pytest.raises(InputError, match=r"add \{defaction \(wait_implicit"):
        learn(ppl_rdf.load(tmp_path).catalog, play_together(catalog, job).traces)
    with pytest.raises(InputError, match="several actors"):
        learn(catalog, [play(catalog, Scenario(goals=["(slow)"]))])
