"""Random processes with variables, as plain graphs and as BPMN and DMN files."""

from dataclasses import dataclass, field
from itertools import count
from xml.sax.saxutils import escape

DOMAINS = {"a": (False, True), "b": (False, True), "x": (0, 1, 2, 3, 4)}
COMPARISONS = ("a", "not a", "b", "not b", "x > 1", "x <= 1", "x >= 3", "x < 3", "x == 1", "x != 3")
CELLS = {"> 1": "x > 1", "< 3": "x < 3", "3": "x == 3", "<= 1": "x <= 1"}


@dataclass
class Node:
    """`flows` are pairs of a target and a Python expression, "" for none, or None for a default."""

    kind: str
    flows: list = field(default_factory=list)
    callee: str = ""
    inputs: dict = field(default_factory=dict)  # the callee's variable, and the caller's
    writes: tuple | None = None  # all that it may write, if the engine enforces that
    rows: tuple = ()  # of a first-hit table from `x` to `a`: a cell and an output
    copies: tuple = ()  # a variable, and the one whose value it gets as the node is left
    inside: str = ""  # the sub-process that holds it


class Generator:
    def __init__(self, random, copies=False):
        self.random, self.numbers, self.copies = random, count(), copies
        self.processes = {}
        self.process("main", depth=0)

    def process(self, name, depth):
        nodes = self.processes[name] = {}
        maker = Blocks(self, nodes, depth)
        start = maker.add("startEvent")
        last = maker.series(start, self.random.randint(2, 4) - bool(depth), 2 - bool(depth), False)
        if not depth and self.random.random() < 0.15:
            last = maker.guarded_join(last)
        maker.add("endEvent", last)
        return name

    def files(self):
        found = {f"{name}.bpmn": bpmn(name, nodes) for name, nodes in self.processes.items()}
        nodes = (pair for nodes in self.processes.values() for pair in nodes.items())
        return found | {f"{name}.dmn": dmn(name, node.rows) for name, node in nodes if node.rows}


class Blocks:
    """Each block takes the node that it follows, or that with a condition, and gives its last."""

    def __init__(self, generator, nodes, depth):
        self.generator, self.random = generator, generator.random
        self.nodes, self.depth, self.inside = nodes, depth, ""

    def add(self, kind, *tails, **facts):
        name = f"{kind[0].upper()}{next(self.generator.numbers)}"
        self.nodes[name] = Node(kind, inside=self.inside, **facts)
        for tail in tails:
            self.link(tail, name)
        return name

    def link(self, tail, target):
        source, condition = (tail, "") if isinstance(tail, str) else tail
        self.nodes[source].flows.append((target, condition))

    def condition(self):
        first, second = self.random.sample(COMPARISONS, 2)
        return self.random.choice([first] * 4 + [f"{first} and {second}", f"{first} or {second}"])

    def conditions(self):
        first = self.condition()
        usual = [[first, None], [first, f"not ({first})"], [first, self.condition(), None]]
        odd = [[first, self.condition()], [first, ""], [None, first, self.condition()]]
        return self.random.choice(usual * 5 + odd)

    def series(self, tail, length, room, beside):
        for _ in range(length):
            tail = self.block(tail, room, beside)
        return tail

    def block(self, tail, room, beside):
        kinds = ["task"] * 2 + ["call"] * (self.depth < 2) + ["decision"] * (not beside)
        kinds += ["copy"] * 3 * self.generator.copies
        if room:
            kinds += ["choice"] * 6 + ["fork", "scope", "flows"] + ["loop"] * (not self.depth)
        return getattr(self, self.random.choice(kinds))(tail, room - 1, beside)

    def task(self, tail, *_):
        return self.add("userTask", tail)

    def copy(self, tail, *_):
        return self.add("serviceTask", tail, copies=tuple(self.random.sample("ab", 2)))

    def decision(self, tail, *_):
        cells = [*self.random.sample(list(CELLS), 2), "-"]
        rows = tuple((cell, self.random.random() < 0.5) for cell in cells)
        return self.add("businessRuleTask", tail, rows=rows, writes=("a",))

    def call(self, tail, _, beside):
        callee = self.generator.process(f"p{next(self.generator.numbers)}", self.depth + 1)
        pairs = [("x", "x"), ("a", self.random.choice("aab")), ("b", "b")]
        inputs = dict(self.random.sample(pairs, self.random.randint(1, 3)))
        writes = None if beside or self.random.random() < 0.5 else ("other",)
        return self.add("callActivity", tail, callee=callee, inputs=inputs, writes=writes)

    def choice(self, tail, room, beside):
        split = self.add("exclusiveGateway", tail)
        merge = self.add("exclusiveGateway")
        for condition in self.conditions():
            length = self.random.choice([0, 1, 1])
            self.link(self.series((split, condition), length, room, beside), merge)
        return merge

    def flows(self, tail, room, beside):
        """Conditions out of a task, whose flows merge with no join."""
        task, first = self.add("userTask", tail), self.condition()
        second = self.random.choice([f"not ({first})"] * 4 + [None, self.condition()])
        merge = self.add("exclusiveGateway", self.task((task, first)), self.task((task, second)))
        return self.task(merge)

    def fork(self, tail, room, _):
        split = self.add("parallelGateway", tail)
        tails = [self.series(split, self.random.randint(1, 2), room, True) for _ in range(2)]
        return self.add("parallelGateway", *tails)

    def guarded_join(self, tail):
        split, first = self.add("parallelGateway", tail), self.condition()
        tails = []
        for condition in (first, self.random.choice([first, first, self.condition()])):
            choice = self.add("exclusiveGateway", split)
            tails.append(self.task((choice, condition)))
            self.add("endEvent", (choice, None))
        return self.add("parallelGateway", *tails)

    def loop(self, tail, room, beside):
        head = self.add("exclusiveGateway", tail)
        work = self.block(self.series(head, self.random.randint(0, 1), room, beside), 0, beside)
        test = self.add("exclusiveGateway", work)
        self.link((test, self.condition()), head)
        return self.add("exclusiveGateway", (test, None))

    def scope(self, tail, room, beside):
        if beside:
            return self.task(tail)
        outer = self.inside
        scope = self.inside = self.add("subProcess", tail)
        self.add("endEvent", self.series(self.add("startEvent"), 1, room, beside))
        self.inside = outer
        return scope


def juel(condition):
    return condition.replace("not ", "!").replace(" and ", " && ").replace(" or ", " || ")


def bpmn(name, nodes):
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:t"'
        ' xmlns:camunda="http://camunda.org/schema/1.0/bpmn">'
        f'<process id="{name}" name="{name}" isExecutable="true">{elements(nodes, "")}</process>'
        "</definitions>"
    )


def elements(nodes, scope):
    text = ""
    for name, node in nodes.items():
        if node.inside != scope:
            continue
        attributes, inner = f'id="{name}" name="{name}"', ""
        for number, (target, condition) in enumerate(node.flows):
            test = (
                condition
                and f"<conditionExpression>${{{escape(juel(condition))}}}</conditionExpression>"
            )
            ends = f'id="{name}-{number}" sourceRef="{name}" targetRef="{target}"'
            text += f"<sequenceFlow {ends}>{test or ''}</sequenceFlow>\n"
            attributes += f' default="{name}-{number}"' if condition is None else ""
        if node.callee:
            attributes += f' calledElement="{node.callee}"'
            inner = "".join(
                f'<camunda:in source="{s}" target="{t}"/>' for t, s in node.inputs.items()
            )
            out = 'source="other" target="other"' if node.writes else 'variables="all"'
            inner = f"<extensionElements>{inner}<camunda:out {out}/></extensionElements>"
        if node.copies:
            target, source = node.copies
            attributes += f' camunda:resultVariable="{target}" camunda:expression="${{{source}}}"'
        if node.rows:
            attributes += f' camunda:decisionRef="{name}" camunda:resultVariable="a"'
            attributes += ' camunda:mapDecisionResult="singleEntry"'
        if node.kind == "subProcess":
            inner = elements(nodes, name)
        text += f"<{node.kind} {attributes}>{inner}</{node.kind}>\n"
    return text


def dmn(name, rows):
    rules = "".join(
        f"<rule><inputEntry><text>{escape(cell)}</text></inputEntry>"
        f"<outputEntry><text>{str(output).lower()}</text></outputEntry></rule>"
        for cell, output in rows
    )
    return (
        '<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="d" name="d"'
        f' namespace="urn:t"><decision id="{name}" name="{name}"><decisionTable hitPolicy="FIRST">'
        '<input><inputExpression typeRef="number"><text>x</text></inputExpression></input>'
        f'<output name="a" typeRef="boolean"/>{rules}</decisionTable></decision></definitions>'
    )
