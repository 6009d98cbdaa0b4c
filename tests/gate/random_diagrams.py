"""Seeded diagrams with every slip that a lint looks for, and with shapes at random places."""

import random
from functools import partial
from itertools import count

from ppl_rdf.languages.bpmn.vocabulary import MODEL

KINDS = [
    *("task", "userTask", "callActivity", "subProcess", "adHocSubProcess", "boundaryEvent"),
    *("exclusiveGateway", "parallelGateway", "inclusiveGateway", "eventBasedGateway"),
    *("complexGateway", "startEvent", "startEvent", "endEvent", "endEvent"),
    *("intermediateCatchEvent", "intermediateThrowEvent"),
]
TRIGGERS = {
    "startEvent": ["", "", "message", "message timer"],
    "endEvent": ["", "terminate", "message signal"],
    "boundaryEvent": ["timer", "error"],
    "intermediateCatchEvent": ["timer", "link"],
    "intermediateThrowEvent": ["", "link"],
}


def trigger(rng, kind):
    link = f' name="{rng.choice("ab")}"' if kind == "link" else ""
    return f"<{kind}EventDefinition{link}/>"


def diagram(seed):
    rng, ids, figures = random.Random(seed), count(), []

    name = partial(rng.choice, ["", ' name=" "', ' name="Named"', ' name="Named"'])

    def shape(element, size, more=""):
        x, y = rng.randrange(0, 400, 10), rng.randrange(0, 400, 10)
        bounds = f'<dc:Bounds x="{x}" y="{y}" width="{size}" height="{size}"/>'
        figures.append(f'<di:BPMNShape bpmnElement="{element}"{more}>{bounds}</di:BPMNShape>')

    def scope(depth):
        nodes, hosts, targets = [], [], []
        for _ in range(rng.randint(1, 7)):
            kind, node, more = rng.choice(KINDS), f"n{next(ids)}", ""
            inner = "".join(
                map(partial(trigger, rng), rng.choice(TRIGGERS.get(kind, [""])).split())
            )
            is_scope = kind.endswith("Process")
            if (kind == "boundaryEvent" and not hosts) or (is_scope and depth > 1):
                kind, inner, is_scope = "task", "", False
            if is_scope:
                inner = scope(depth + 1)
            if rng.random() < 0.95:
                shape(node, 250 if is_scope else 40, ' isExpanded="true"' * is_scope)
            if kind == "subProcess" and rng.random() < 0.4:
                nodes.append([kind, node, ' triggeredByEvent="true"', inner])
                continue
            if kind == "boundaryEvent":
                more = f' attachedToRef="{rng.choice(hosts)}"'
            else:
                targets.append(node)
            hosts += [node] if kind in ("task", "userTask") else []
            nodes.append([kind, node, more, inner])
        sources = [each for each in nodes if "triggered" not in each[2]]
        flows = [flow(rng.choice(sources), rng.choice(targets)) for _ in targets]
        written = (f'<{k} id="{n}"{name()}{more}>{inner}</{k}>' for k, n, more, inner in nodes)
        return "".join([*written, *flows])

    def flow(source, target):
        kind, node, more, _ = source
        own, test = f"f{next(ids)}", ""
        if kind in ("task", "exclusiveGateway", "inclusiveGateway"):
            if rng.random() < 0.4:
                test = "<conditionExpression>${x == 1}</conditionExpression>"
            elif rng.random() < 0.3 and "default" not in more:
                source[2] += f' default="{own}"'
        if rng.random() < 0.95:
            points = '<w:waypoint x="0" y="0"/><w:waypoint x="9" y="9"/>'
            figures.append(f'<di:BPMNEdge bpmnElement="{own}">{points}</di:BPMNEdge>')
        ends = f'sourceRef="{node}" targetRef="{target}"'
        return f'<sequenceFlow id="{own}"{name()} {ends}>{test}</sequenceFlow>'

    shape("pool", 400)
    pool = f'<participant id="pool"{name()} processRef="p"/>'
    process = f'<process id="p" isExecutable="true">{scope(0)}</process>'
    return (
        f'<definitions xmlns="{MODEL}" xmlns:di="http://www.omg.org/spec/BPMN/20100524/DI"'
        ' xmlns:dc="http://www.omg.org/spec/DD/20100524/DC"'
        ' xmlns:w="http://www.omg.org/spec/DD/20100524/DI">'
        f'<collaboration id="c">{pool}</collaboration>{process}<di:BPMNDiagram>'
        f'<di:BPMNPlane bpmnElement="c">{"".join(figures)}</di:BPMNPlane></di:BPMNDiagram>'
        "</definitions>"
    )
