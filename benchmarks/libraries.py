"""A made-up company's library of any size, in SPARK-L, BPMN and HDDL. A seed fixes every byte.

python -m benchmarks.libraries FOLDER [N]
"""

import random
import sys
from itertools import count
from pathlib import Path
from typing import NamedTuple

VERBS = """approve archive assess assign audit book calculate cancel check classify close collect
compare confirm correct create deliver draft escalate estimate export forward inspect issue
load measure negotiate pack pay plan prepare print publish receive reconcile record refund
register reject release renew request return review scan schedule send sign test update"""
OBJECTS = """account application appointment asset badge batch booking budget campaign certificate
claim complaint container contract deposit design discount expense forecast grant incident
invoice lease licence loan manifest mortgage offer order pallet parcel patent payroll permit
policy prescription quote receipt report roster sample shipment subscription survey tender
ticket timesheet voucher warranty waybill"""
QUALIFIERS = """annual bulk capital corporate customer dental domestic emergency energy fleet
foreign freight hardware hotel housing internal legal marine medical monthly online partner pension
premium private regional rental retail safety seasonal software student supplier tax trade
training travel urgent vehicle wholesale"""
AGENTS = """Accountant Analyst Auditor Buyer Clerk Controller Dispatcher Engineer Inspector Lawyer
Manager Planner"""
VERBS, OBJECTS, QUALIFIERS, AGENTS = map(str.split, (VERBS, OBJECTS, QUALIFIERS, AGENTS))
STATES = ["approved", "complete", "disputed", "overdue", "signed", "valid"]
PER_FILE = {"spark": 5, "bpmn": 1, "hddl": 5}


class Task(NamedTuple):
    words: tuple
    agent: str
    call: bool = False  # whether `words` name a procedure


class Block(NamedTuple):
    kind: str  # "series", "choice", "parallel" or "loop"
    parts: tuple
    test: str = ""


class Made(NamedTuple):
    """One procedure that was written, and what a benchmark may want to ask about it."""

    path: Path
    language: str
    words: tuple  # its name
    body: Block

    @property
    def name(self):
        return " ".join(self.words)

    @property
    def tasks(self):
        return list(_tasks(self.body))


def generate(folder, size, seed=0, languages=tuple(PER_FILE)):
    """Writes `size` sound procedures with distinct names below a folder, and returns them.

    A BPMN process may call one in an earlier file, and a SPARK-L procedure one in an imported
    package. HDDL methods call within their domain. No chain of calls is longer than two.
    """
    chance = random.Random(seed)
    names = _names(chance)
    made, leaves = [], {language: [] for language in languages}
    files = count()
    while len(made) < size:
        number = next(files)
        language = chance.choices(languages, [1 / PER_FILE[each] for each in languages])[0]
        path = Path(folder, f"unit{number // 200}", f"model{number}.{language}")
        callees = [] if language == "hddl" else leaves[language]
        batch = []
        for _ in range(min(PER_FILE[language], size - len(made))):
            words = next(names)
            batch.append(Made(path, language, words, _body(chance, words, callees[-50:])))
            if not any(task.call for task in batch[-1].tasks):
                callees.append(batch[-1])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_WRITERS[language](batch, callees[-60:]), encoding="utf-8")
        made += batch
    return made


def _names(chance):
    seen = {}
    while True:
        words = (chance.choice(VERBS), chance.choice(QUALIFIERS), chance.choice(OBJECTS))
        seen[words] = seen.get(words, 0) + 1
        yield words if seen[words] == 1 else (*words, str(seen[words]))


def _body(chance, name, callees):
    verbs = iter(chance.sample(VERBS, len(VERBS)))
    agents = chance.sample(AGENTS, 3)

    def task():
        if callees and chance.random() < 0.06:
            return Task(chance.choice(callees).words, chance.choice(agents), call=True)
        thing = name[2] if chance.random() < 0.6 else chance.choice(OBJECTS)
        return Task((next(verbs), thing), chance.choice(agents))

    def block(depth):
        kinds = ["task", "choice", "parallel", "loop"]
        kind = chance.choices(kinds, [6, 2, 1, 1])[0] if depth else "task"
        if kind == "task":
            return task()
        parts = tuple(block(depth - 1) for _ in range(1 if kind == "loop" else 2))
        return Block(kind, parts, chance.choice(STATES))

    return Block("series", (task(), *(block(2) for _ in range(chance.randint(2, 5)))))


def _tasks(block):
    if isinstance(block, Task):
        yield block
    else:
        for part in block.parts:
            yield from _tasks(part)


def _symbol(words):
    return "_".join(words)


def _spark(batch, callees):
    def text(block):
        if isinstance(block, Task):
            return f"[do: ({_symbol(block.words)} $case)]"
        parts, test = [text(part) for part in block.parts], f"({block.test.title()} $case)"
        match block.kind:
            case "choice":
                return f"[select: {test} {parts[0]} (True) {parts[1]}]"
            case "loop":
                return f"[while: [] (not {test}) {parts[0]}]"
        return f"[{'seq' if block.kind == 'series' else 'parallel'}:\n    {' '.join(parts)}]"

    tasks = [task for each in batch for task in each.tasks]
    called = {task.words for task in tasks if task.call}
    homes = {c.path: None for c in callees if c.words in called and c.path != batch[0].path}
    lines = [f"importall: {path.parent.name}.{path.stem}" for path in homes]
    lines.append(f"export: {' '.join(_symbol(each.words) for each in batch)}")
    for words in dict.fromkeys(
        [*(e.words for e in batch), *(t.words for t in tasks if not t.call)]
    ):
        doc = f"{words[0].title()} the {' '.join(words[1:])}"
        lines.append(f'{{defaction ({_symbol(words)} $case) doc: "{doc}"}}')
    lines += [f"{{defpredicate ({state.title()} $case)}}" for state in STATES]
    for each in batch:
        name = _symbol(each.words)
        lines.append(f"{{defprocedure {name.title()}\n  cue: [do: ({name} $case)]")
        lines.append(f"  body: {text(each.body)}}}")
    return "\n".join(lines) + "\n"


def _hddl(batch, _):
    compound, methods = [_symbol(each.words) for each in batch], []

    def method(task, subtasks, test, ordered):
        listed = " ".join(f"({subtask} ?case)" for subtask in subtasks)
        methods.append(
            f"(:method {task}_method :parameters (?case - case) :task ({task} ?case)"
            + (f"\n    :precondition {test}" if test else "")
            + f"\n    :{'ordered-' * ordered}subtasks (and {listed}))"
        )

    for each in batch:
        # One method to a procedure: its choices and loops are flattened, and some are unordered.
        first, name = each.body.parts[1], _symbol(each.words)
        kind, test = (first.kind, f"({first.test} ?case)") if isinstance(first, Block) else ("", "")
        subtasks = [_symbol(task.words) for task in each.tasks]
        ordered = kind != "parallel" or len(subtasks) > 6
        method(name, subtasks, test * (kind == "choice"), ordered)
    actions = dict.fromkeys(_symbol(t.words) for each in batch for t in each.tasks if not t.call)
    parts = [
        f"(define (domain {batch[0].path.stem}) (:requirements :hierarchy :typing) (:types case)",
        f"(:predicates {' '.join(f'({state} ?case - case)' for state in STATES)})",
        *(f"(:task {task} :parameters (?case - case))" for task in compound),
        *methods,
        *(f"(:action {action} :parameters (?case - case))" for action in actions),
    ]
    return "\n  ".join(parts) + ")\n"


def _bpmn(batch, _):
    (made,) = batch
    nodes, flows, lanes = [], [], {}

    def node(kind, attributes=""):
        nodes.append(f'<{kind} id="n{len(nodes)}"{attributes}/>')
        return f"n{len(nodes) - 1}"

    def flow(source, target, label=""):
        ends = f'sourceRef="{source}" targetRef="{target}"' + f' name="{label}"' * bool(label)
        flows.append(f'<sequenceFlow id="f{len(flows)}" {ends}/>')
        return target

    def add(block, last, label=""):
        if isinstance(block, Task):
            name = f' name="{" ".join(block.words).capitalize()}"'
            call = f' calledElement="{_symbol(block.words)}"' * block.call
            step = node("callActivity" if block.call else "userTask", name + call)
            lanes.setdefault(block.agent, []).append(step)
            return flow(last, step, label)
        question = f' name="{made.words[2].title()} {block.test}?"'
        if block.kind == "series":
            for part in block.parts:
                last = add(part, last)
            return last
        if block.kind == "loop":
            top = flow(last, node("exclusiveGateway"), label)
            test = flow(add(block.parts[0], top), node("exclusiveGateway", question))
            flow(test, top, "no")
            return flow(test, node("exclusiveGateway"), "yes")
        choice = block.kind == "choice"
        kind = "exclusiveGateway" if choice else "parallelGateway"
        split, join = flow(last, node(kind, question * choice), label), node(kind)
        for part, answer in zip(block.parts, ("yes", "no"), strict=True):
            flow(add(part, split, answer * choice), join)
        return join

    flow(add(made.body, node("startEvent")), node("endEvent"))
    lane_lines = [
        f'<lane id="{agent}" name="{agent}">'
        + "".join(f"<flowNodeRef>{step}</flowNodeRef>" for step in steps)
        + "</lane>"
        for agent, steps in lanes.items()
    ]
    lines = [
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"'
        ' targetNamespace="http://example.org/library">',
        f'<process id="{_symbol(made.words)}" name="{made.name.capitalize()}">',
        *("<laneSet>", *lane_lines, "</laneSet>", *nodes, *flows, "</process>", "</definitions>"),
    ]
    return "\n".join(lines) + "\n"


_WRITERS = {"spark": _spark, "bpmn": _bpmn, "hddl": _hddl}

if __name__ == "__main__":
    generate(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1000)
