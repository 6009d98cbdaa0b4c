"""Small models as text, for tests that go through a reader."""

EVENTS = '<startEvent id="s"/><endEvent id="e"/>'


def tasks(*names):
    return "".join(f'<task id="{name}" name="{name}"/>' for name in names)


def bpmn(nodes, flows="", beside="", name="P"):
    """One process. `flows` is like `s>A A>B?paid`, and `beside` is XML for the definitions."""
    arcs = ""
    for flow in flows.split():
        ends, _, test = flow.partition("?")
        source, target = ends.split(">")
        arcs += f'<sequenceFlow id="{source}-{target}" sourceRef="{source}" targetRef="{target}">'
        arcs += f"<conditionExpression>{test}</conditionExpression>" * bool(test)
        arcs += "</sequenceFlow>"
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">'
        f'<process id="{name}" name="{name}">{nodes}{arcs}</process>{beside}</definitions>'
    )


def spark(body):
    return f"{{defprocedure P cue: [do: (p)] body: {body}}}"
