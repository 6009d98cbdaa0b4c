"""Each run of SpiffWorkflow on a random diagram fits our replay, and refutes none of our claims.

Where SpiffWorkflow 3.2 differs from BPMN 2.0.2, the diagram or the run stays short of it:

- It has no compensation. It refuses several flows out of a task (13.3.1), and crashes on some
  loops with no way out and on rounds right after a boundary event.
- Its event sub-processes do not wait for their triggers (13.5.4): one for an error or escalation
  starts at once, and one for a message is never among the waiting tasks.
- It gives an error or escalation to every boundary event with that code, on activities beside the
  thrower too, and not just to the nearest one around it (10.5.1).
- It goes on after an error that nothing catches, where the specification leaves that open.

Set PPL_SEEDS to a number to try more.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import product

import pytest
from lxml import etree

import ppl_rdf
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.runs.logs import Case, Event, Log
from ppl_rdf.runs.replay import replay
from tests.behaviour.instances.diagrams import FEATURES, random_diagram, to_xml
from tests.external import module

SEEDS = int(os.environ.get("PPL_SEEDS", "0"))
LARGEST = 30 if SEEDS else 18
SUPPORTED = FEATURES - {"compensation", "transactions", "ad-hoc", "flowable", "starts", "signals"}


@dataclass
class Run:
    """The tasks that an engine has done, and for each that it offered, those done before that."""

    done: list = field(default_factory=list)
    offered: dict = field(default_factory=dict)
    ending: str = "cut"


def executable(diagram):
    """The diagram as XML, with tests that the driver answers, and messages for its handlers."""
    for node in list(diagram.nodes.values()):
        if "triggered" in node.flags:
            diagram.nodes[node.id] = replace(node, scope="nowhere")
        raised = node.event in ("error", "escalation")
        siblings = [(each.host, each.event) for each in diagram.nodes.values() if each.host]
        misread = raised and siblings.count((node.host, node.event)) > 1
        if node.event in ("timer", "message") or misread:
            diagram.nodes[node.id] = replace(node, event="message", code=node.id)

    def condition(source, target):
        chooses = diagram.nodes[source].tag in ("exclusiveGateway", "inclusiveGateway")
        return f"takes('{target}')" if chooses else ""

    return to_xml(diagram, condition)


def run_on_spiff(diagram, xml, chance):
    bpmn, engines = module("SpiffWorkflow.bpmn"), module("SpiffWorkflow.bpmn.script_engine")
    states = module("SpiffWorkflow").TaskState
    parser = module("SpiffWorkflow.bpmn.parser").BpmnParser()
    parser.add_bpmn_xml(etree.fromstring(xml))
    chosen = set()
    functions = {
        "takes": chosen.__contains__,
        "toss": lambda: chance.random() < 0.5,
        "some": lambda: chance.randint(1, 3),
    }
    engine = engines.PythonScriptEngine(engines.TaskDataEnvironment(functions))
    workflow = bpmn.BpmnWorkflow(parser.get_spec("p"), parser.get_subprocess_specs("p"), engine)
    run = Run()
    for _ in range(150):
        if any(type(e.event_definition).__name__[:5] == "Error" for e in workflow.get_events()):
            run.ending = "failure"
            break
        ready = workflow.get_tasks(state=states.READY)
        for task in filter(is_work, ready):
            run.offered.setdefault((task.task_spec.bpmn_id, task.id), list(run.done))
        inner = [task for task in ready if not is_work(task)]
        waiting = [
            t for t in workflow.get_tasks(state=states.WAITING) if awaits_message(diagram, t)
        ]
        if waiting and not inner and (not ready or chance.random() < 0.2):
            workflow.catch(bpmn.BpmnEvent(chance.choice(waiting).task_spec.event_definition, {}))
        elif ready:
            task = inner[0] if inner else chance.choice(ready)
            chosen.clear()
            chosen.update(choice(diagram, task.task_spec.bpmn_id, chance))
            task.run()
            if is_misdelivered(diagram, task, workflow.get_tasks(state=states.READY), ready):
                break
            run.done += [task.task_spec.bpmn_id] * is_work(task)
        else:
            run.ending = "success" if workflow.is_completed() else "stuck"
            break
    return run


def is_misdelivered(diagram, thrower, ready, before):
    """Whether an error or escalation has fired a boundary event that is not around its thrower."""
    around, workflow = set(), thrower.workflow
    while workflow.parent_task_id:
        host = workflow.top_workflow.get_task_from_id(workflow.parent_task_id)
        around.add(host.task_spec.name.split()[0])
        workflow = host.workflow
    fired = (diagram.nodes.get(task.task_spec.bpmn_id) for task in ready if task not in before)
    raised = (node for node in fired if node and node.event in ("error", "escalation"))
    return any(node.host and node.host not in around for node in raised)


def is_work(task):
    return type(task.task_spec).__name__ == "NoneTask"


def awaits_message(diagram, task):
    node = diagram.nodes.get(task.task_spec.bpmn_id)
    return node and node.event == "message"


def choice(diagram, gateway, chance):
    targets = [target for source, target in diagram.flows if source == gateway]
    several = targets and diagram.nodes[gateway].tag == "inclusiveGateway"
    return targets and chance.sample(targets, chance.randint(1, len(targets) if several else 1))


def compare_claims(found, run):
    offered = {task for task, _ in run.offered}
    for task in found.tasks:
        if not task.called_element:
            assert task.id not in offered or found.occurs(task) != "never", task.id
            if run.ending == "success" and found.occurs(task) == "always":
                assert task.id in offered, task.id
    before = {(earlier, task) for (task, _), done in run.offered.items() for earlier in done}
    for first, second in product(found.tasks, found.tasks):
        pair = first.id, second.id
        if pair in before:
            assert found.holds(first, Relation.MAY_PRECEDE, second) is not False, pair
        if first.id in run.done and second.id in run.done:
            assert not found.holds(first, Relation.EXCLUDES, second), pair
        if run.ending == "success" and first.id in run.done and not second.called_element:
            assert second.id in offered or not found.holds(first, Relation.REQUIRES, second), pair


def compare(seed, folder, seen):
    diagram, chance = random_diagram(seed, SUPPORTED), random.Random(seed)
    xml = executable(diagram)
    (folder / "random.bpmn").write_text(xml)
    library = ppl_rdf.load(folder / "random.bpmn")
    if len(diagram.nodes) > LARGEST or any(r.verdict != "sound" for r in library.check().results):
        seen["large or not sound"] += 1
        return
    try:
        runs = [run_on_spiff(diagram, xml, chance) for _ in range(4)]
    except (
        module("SpiffWorkflow.exceptions").SpiffWorkflowException,
        RecursionError,
        AttributeError,
    ):
        seen["refused"] += 1
        return
    ended = [run for run in runs if run.ending != "cut"]
    log = Log([Case(str(number), [*map(Event, run.done)]) for number, run in enumerate(ended)])
    cases = replay(library.catalog, log, library.catalog.find("p")).cases if ended else []
    for run, case in zip(ended, cases, strict=True):
        assert run.ending != "stuck", run.done
        assert case.fits or case.status == "unknown", (run.done, run.ending)
        seen["run fits" if case.fits else "run unknown"] += 1
    found = library.analysis.relations()["p"]
    for run in runs:
        compare_claims(found, run)
    seen["diagram"] += 1


def sweep(folder, count):
    seen = Counter()
    for seed in range(count):
        try:
            compare(seed, folder, seen)
        except AssertionError as difference:
            difference.add_note(f"seed {seed}")
            raise
    return seen


def test_the_runs_of_an_engine_fit_and_refute_nothing(tmp_path):
    seen = sweep(tmp_path, SEEDS or 30)
    assert seen["run fits"] > (SEEDS or 30) / 2 and seen["run unknown"] < seen["run fits"] / 10, (
        seen
    )


def test_a_loop_that_is_counted_wrongly_is_found_out(tmp_path, monkeypatch):
    monkeypatch.setattr("ppl_rdf.behaviour.game.repeats.stated_rounds", lambda step: 1)
    with pytest.raises(AssertionError):
        sweep(tmp_path, 30)
