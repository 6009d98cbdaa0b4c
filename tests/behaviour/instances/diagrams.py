"""Seeded random BPMN diagrams, as plain nodes and flows and as XML, with no code of the package."""

import random
from dataclasses import dataclass, field, replace
from itertools import pairwise

FEATURES = frozenset(
    [
        "handlers",
        "repeating",
        "errors",
        "escalations",
        "calls",
        "loops",
        "rounds",
        "completion",
        "compensation",
        "transactions",
        "ad-hoc",
        "inclusive",
        "terminate",
        "flowable",
        "starts",
        "signals",
        "cycles",
        "tangles",
    ]
)
_ONCE = [("timer", "PT1H")]
_OFTEN = [("timer", "R2/PT1H"), ("timer", "R/PT1H"), ("message", "m")]


@dataclass(frozen=True)
class Node:
    """A flow node. Its `scope` is the id of its process or sub-process."""

    id: str
    tag: str
    scope: str
    event: str = ""  # the kind of its event definition
    code: str = ""  # of an error or escalation; a timer's expression; the id of a callee
    host: str = ""
    interrupts: bool = True
    loop: str = ""  # "while", "until", "sequential" or "parallel"
    count: int = 0  # loopMaximum or loopCardinality, if there is one
    undo: str = ""  # the task that compensates it
    flags: frozenset = frozenset()


@dataclass
class Diagram:
    """Processes, of which the first is `p` and each may call those after it."""

    nodes: dict = field(default_factory=dict)
    flows: list = field(default_factory=list)
    flowable: bool = False

    def inside(self, scope):
        return [node for node in self.nodes.values() if node.scope == scope]

    def processes(self):
        return self.inside("")


class Drawing:
    """A diagram under construction, which uses only the given features."""

    def __init__(self, chance, features):
        self.chance, self.features = chance, features
        self.diagram = Diagram(flowable="flowable" in features)

    def has(self, feature, odds):
        return feature in self.features and self.chance.random() < odds

    def add(self, tag, scope, *flags, **fields):
        name = f"{tag[:4]}{len(self.diagram.nodes)}" if self.diagram.nodes else "p"
        self.diagram.nodes[name] = Node(name, tag, scope, flags=frozenset(flags), **fields)
        return name

    def link(self, *path):
        self.diagram.flows += pairwise(path)

    def process(self, size):
        process = self.add("process", "")
        first = self.body(process, size)
        if self.has("starts", 0.6):
            other = self.add("task", process)
            self.link(other, first)
            if process != "p" or self.chance.random() < 0.3:
                self.link(self.add("startEvent", process, event="message", code="m"), other)
            elif self.chance.random() < 0.5:
                self.link(self.add("receiveTask", process, "instantiate"), other)
            else:
                gateway = self.add("eventBasedGateway", process, "instantiate")
                for target in (first, other):
                    wait = self.add("intermediateCatchEvent", process, event="message", code="m")
                    self.link(gateway, wait, target)
        return process

    def body(self, scope, size, start=None):
        first, last = self.block(scope, size)
        self.link(self.add("startEvent", scope, **(start or {})), first)
        self.link(last, self.end(scope, 0.2))
        if not start and self.has("handlers", 0.25):
            self.body(self.add("subProcess", scope, "triggered"), 1, self.trigger())
        return first

    def trigger(self):
        choices = _ONCE + _OFTEN * ("repeating" in self.features)
        choices += [("signal", "x")] * 3 * ("signals" in self.features)
        for kind in ("error", "escalation"):
            choices += [(kind, ""), (kind, "x"), (kind, "y")] * (f"{kind}s" in self.features)
        event, code = self.chance.choice(choices)
        interrupts = event == "error" or self.chance.random() < 0.4
        return {"event": event, "code": code, "interrupts": interrupts}

    def end(self, scope, odds):
        code = self.chance.choice("xxy")
        if self.diagram.nodes[scope].tag == "transaction" and self.has("transactions", odds * 1.5):
            return self.add("endEvent", scope, event="cancel")
        if self.has("errors", odds):
            return self.add("endEvent", scope, event="error", code=code)
        if self.has("escalations", odds):
            return self.add("endEvent", scope, event="escalation", code=code)
        if self.has("terminate", odds * 1.5):
            flags = ["terminateAll"] * self.has("flowable", 0.5)
            return self.add("endEvent", scope, *flags, event="terminate")
        if self.has("compensation", odds * 2):
            return self.add("endEvent", scope, event="compensate")
        return self.add("endEvent", scope)

    def block(self, scope, size):
        """Adds a piece with one way in and one way out, and returns its first and last node."""
        if size > 1 and self.chance.random() < 0.3:
            return self.guard(self.nested(scope, size - 1), 0.7)
        if size <= 1:
            return self.leaf(scope)
        if self.has("cycles", 0.25):
            head, test = self.add("exclusiveGateway", scope), self.add("exclusiveGateway", scope)
            first, last = self.block(scope, size - 1)
            self.link(last, test, head, first)
            return head, test
        cut = self.chance.randint(1, size - 1)
        one, other = self.block(scope, cut), self.block(scope, size - cut)
        kinds = [
            "",
            "",
            "exclusive",
            "parallel",
            *["inclusive"] * 2 * ("inclusive" in self.features),
        ]
        if not (kind := self.chance.choice(kinds)):
            self.link(one[1], other[0])
            return one[0], other[1]
        split, join = self.add(f"{kind}Gateway", scope), self.add(f"{kind}Gateway", scope)
        for first, last in (one, other):
            self.link(split, first)
            self.link(last, join)
        if self.chance.random() < 0.35:
            self.link(split, self.end(scope, 0.6))
        return split, join

    def nested(self, scope, size):
        if self.has("calls", 0.6):
            return self.activity("callActivity", scope, code=self.process(size))
        if self.has("ad-hoc", 0.6):
            flags = [each for each in ("early", "in-turn", "waits") if self.chance.random() < 0.4]
            inner = self.add("adHocSubProcess", scope, *flags)
            tasks = [self.add("task", inner) for _ in range(min(size + 1, 3))]
            self.link(*tasks[: self.chance.randint(1, 2)])
            return inner
        inner = self.activity(
            "transaction" if self.has("transactions", 0.7) else "subProcess", scope
        )
        self.body(inner, size)
        return inner

    def activity(self, tag, scope, **fields):
        flags = ["skip"] * (tag == "task" and self.has("flowable", 0.3))
        odds = 0.15 if tag == "task" else 0.5
        if self.has("loops", odds):
            fields["loop"] = self.chance.choice(["while", "until"])
        elif self.has("rounds", odds):
            fields["loop"] = self.chance.choice(["sequential", "parallel", "parallel"])
            flags += ["early"] * self.has("completion", 0.5)
        if "loop" in fields:
            fields["count"] = self.chance.choice([0, 1, 2, 2, 3])
        if {"compensation", "transactions"} & self.features and self.chance.random() < 0.4:
            fields["undo"] = self.add("task", scope, "compensates")
        return self.add("userTask" if "skip" in flags else tag, scope, *flags, **fields)

    def leaf(self, scope):
        if self.has("escalations", 0.2):
            fields = {"event": "escalation", "code": self.chance.choice("xxy")}
        elif self.has("signals", 0.3):
            tag = self.chance.choice(["intermediateThrowEvent", "intermediateCatchEvent"])
            return (self.add(tag, scope, event="signal", code="x"),) * 2
        elif self.has("compensation", 0.25):
            fields = {"event": "compensate"}
        else:
            return self.guard(self.activity("task", scope), 0.2)
        return (self.add("intermediateThrowEvent", scope, **fields),) * 2

    def guard(self, host, odds):
        scope, last = self.diagram.nodes[host].scope, host
        catches = [self.trigger() for each in (odds, odds / 4) if self.has("handlers", each)]
        if self.diagram.nodes[host].tag == "transaction":
            catches.append({"event": "cancel", "interrupts": True})
        for catch in catches:
            first, response = self.block(scope, self.chance.choice([1, 1, 1, 2]))
            self.link(self.add("boundaryEvent", scope, host=host, **catch), first)
            if self.chance.random() < (0.7 if catch["interrupts"] else 0.25):
                kind = "inclusive" if self.has("inclusive", 0.7) else "exclusive"
                merge = self.add(f"{kind}Gateway", scope)
                self.link(last, merge)
                self.link(response, merge)
                last = merge
            else:
                self.link(response, self.end(scope, 0.15))
        return host, last

    def tangle(self):
        """Changes a gateway, or adds or moves a flow."""
        nodes, flows = self.diagram.nodes, self.diagram.flows
        index = self.chance.randrange(len(flows))
        source = nodes[flows[index][0]]
        entered = sorted({to for _, to in flows if nodes[to].scope == source.scope})
        target = nodes[self.chance.choice(entered)]
        if source.tag == "eventBasedGateway" or target.event == "message":
            return
        if target.tag.endswith("Gateway") and self.chance.random() < 0.5:
            kind = self.chance.choice(["exclusive", "parallel", "inclusive"])
            nodes[target.id] = replace(target, tag=f"{kind}Gateway")
        elif (source.id, target.id) not in flows and nodes[source.scope].tag != "adHocSubProcess":
            flows[index : index + self.chance.randint(0, 1)] = [(source.id, target.id)]


def random_diagram(seed, among=FEATURES):
    """A small diagram with a few of the features, so that they meet each other often."""
    chance = random.Random(seed)
    features = {*chance.sample(sorted(among), chance.randint(2, min(7, len(among))))}
    if features & {"repeating", "errors", "escalations"}:
        features |= {"handlers"} & among
    if "completion" in features:
        features.add("rounds")
    drawing = Drawing(chance, features)
    drawing.process(chance.randint(2, 5))
    for _ in range(chance.randint(1, 2) * ("tangles" in features)):
        drawing.tangle()
    return drawing.diagram


def to_xml(diagram, condition=lambda source, target: ""):
    """The diagram as BPMN. `condition` gives the text of a flow's condition, if it has one."""
    roots = "".join(
        f'<error id="error-{c}" name="{c}" errorCode="{c}"/>'
        f'<escalation id="escalation-{c}" name="{c}" escalationCode="{c}"/>'
        f'<signal id="signal-{c}" name="{c}"/>'
        for c in "xy"
    )
    messages = sorted({node.code for node in diagram.nodes.values() if node.event == "message"})
    roots += "".join(f'<message id="message-{name}" name="{name}"/>' for name in messages)
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" targetNamespace="urn:t"'
        f' xmlns:flowable="http://flowable.org/bpmn">{roots}\n'
        + "".join(_element(diagram, each, condition) for each in diagram.processes())
        + "</definitions>"
    )


_ATTRIBUTES = {
    "triggered": 'triggeredByEvent="true"',
    "compensates": 'isForCompensation="true"',
    "instantiate": 'instantiate="true"',
    "in-turn": 'ordering="Sequential"',
    "waits": 'cancelRemainingInstances="false"',
    "skip": 'flowable:skipExpression="${skip()}"',
}


def _element(diagram, node, condition):
    attributes = [_ATTRIBUTES[flag] for flag in sorted(node.flags) if flag in _ATTRIBUTES]
    interrupts = str(node.interrupts).lower()
    attributes += {
        "process": [
            'isExecutable="true"',
            *['flowable:candidateStarterUsers="a"'] * diagram.flowable,
        ],
        "boundaryEvent": [f'attachedToRef="{node.host}" cancelActivity="{interrupts}"'],
        "startEvent": [f'isInterrupting="{interrupts}"'],
        "callActivity": [f'calledElement="{node.code}"'],
    }.get(node.tag, [])
    parts = [f"<incoming>{a}-{b}</incoming>" for a, b in diagram.flows if b == node.id]
    parts += [f"<outgoing>{a}-{b}</outgoing>" for a, b in diagram.flows if a == node.id]
    parts += [_definition(node), _loop(node)]
    parts += [_element(diagram, each, condition) for each in diagram.inside(node.id)]
    for a, b in diagram.flows:
        if diagram.nodes[a].scope == node.id:
            test = condition(a, b)
            parts += [f'<sequenceFlow id="{a}-{b}" sourceRef="{a}" targetRef="{b}">']
            parts += [test and f"<conditionExpression>{test}</conditionExpression>"]
            parts += ["</sequenceFlow>\n"]
    if node.tag == "adHocSubProcess" and "early" in node.flags:
        parts.append("<completionCondition>toss()</completionCondition>")
    opening = " ".join([node.tag, f'id="{node.id}" name="{node.id}"', *attributes])
    undo = node.undo and (
        f'<boundaryEvent id="undo-{node.id}" attachedToRef="{node.id}">'
        "<compensateEventDefinition/></boundaryEvent>"
        f'<association id="by-{node.id}" sourceRef="undo-{node.id}" targetRef="{node.undo}"/>\n'
    )
    return f"<{opening}>{''.join(parts)}</{node.tag}>\n{undo}"


def _definition(node):
    if node.event == "timer":
        tag = "timeCycle" if node.code.startswith("R") else "timeDuration"
        return f"<timerEventDefinition><{tag}>{node.code}</{tag}></timerEventDefinition>"
    ref = node.code and f' {node.event}Ref="{node.event}-{node.code}"'
    everything = ' flowable:terminateAll="true"' * ("terminateAll" in node.flags)
    return node.event and f"<{node.event}EventDefinition{ref}{everything}/>"


def _loop(node):
    if node.loop in ("while", "until"):
        most = f' loopMaximum="{node.count}"' * bool(node.count)
        return (
            f'<standardLoopCharacteristics testBefore="{str(node.loop == "while").lower()}"{most}>'
            "<loopCondition>toss()</loopCondition></standardLoopCharacteristics>"
        )
    early = "<completionCondition>toss()</completionCondition>" * ("early" in node.flags)
    return node.loop and (
        f'<multiInstanceLoopCharacteristics isSequential="{str(node.loop != "parallel").lower()}">'
        f"<loopCardinality>{node.count or 'some()'}</loopCardinality>{early}"
        "</multiInstanceLoopCharacteristics>"
    )
