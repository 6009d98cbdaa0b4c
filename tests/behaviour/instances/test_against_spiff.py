"""Each run of SpiffWorkflow on a random diagram fits our replay, and refutes none of our claims.

Set PPL_SEEDS to a number to try more.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import product

from lxml import etree

import ppl_rdf
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.runs.logs import Case, Event, Log
from ppl_rdf.runs.replay import replay
from tests.behaviour.instances.diagrams import FEATURES, random_diagram, to_xml
from tests.external import module

SEEDS = int(os.environ.get("PPL_SEEDS", "0"))
SUPPORTED = FEATURES - {"compensation", "transactions", "ad-hoc", "flowable", "starts", "signals"}


@dataclass
class Run:
    """The tasks that an engine has done, and for each that it offered, those done before that."""

    done: list = field(default_factory=list)
    offered: dict = field(default_factory=dict)
    ending: str = "cut"


def executable(diagram):
    """The diagram as XML, with tests that the driver answers, and its own message for each timer."""
    for node in diagram.nodes.values():
        raised = node.event in ("error", "escalation")
        siblings = [(each.host, each.event) for each in diagram.nodes.values() if each.host]
        misread = raised and (node.tag == "startEvent" or siblings.count((node.host, node.event)) > 1)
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
        waiting = [t for t in workflow.get_tasks(state=states.WAITING) if awaits_message(diagram, t)]
        if waiting and not inner and chance.random() < 0.2:
            workflow.catch(bpmn.BpmnEvent(chance.choice(waiting).task_spec.event_definition, {}))
        elif ready:
            task = inner[0] if inner else chance.choice(ready)
            chosen.clear()
            chosen.update(choice(diagram, task.task_spec.bpmn_id, chance))
            task.run()
            run.done += [task.task_spec.bpmn_id] * is_work(task)
        else:
            run.ending = "success" if workflow.is_completed() else "stuck"
            break
    return run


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
    if any(result.verdict != "sound" for result in library.check().results):
        seen["not sound"] += 1
        return
    runs = [run_on_spiff(diagram, xml, chance) for _ in range(4)]
    ended = [run for run in runs if run.ending != "cut"]
    log = Log([Case(str(number), [*map(Event, run.done)]) for number, run in enumerate(ended)])
    cases = replay(library.catalog, log, library.catalog.find("p")).cases if ended else []
    for run, case in zip(ended, cases, strict=True):
        assert run.ending != "stuck", run.done
        assert case.fits, (run.done, run.ending, case.status)
        seen["run"] += 1
    found = library.analysis.relations()["p"]
    for run in runs:
        compare_claims(found, run)
    seen["diagram"] += 1
