"""DMN and BPMN files from short descriptions."""

from xml.sax.saxutils import escape

import ppl_rdf

DMN = "https://www.omg.org/spec/DMN/20191111/MODEL/"
CAMUNDA = "http://camunda.org/schema/1.0/dmn"
VENDORS = (
    'xmlns:camunda="http://camunda.org/schema/1.0/bpmn" xmlns:flowable="http://flowable.org/bpmn" '
    'xmlns:zeebe="http://camunda.org/schema/zeebe/1.0" '
    'xmlns:spiff="http://spiffworkflow.org/bpmn/schema/1.0/core"'
)


def text(tag, content, attributes=""):
    return (
        f"<{tag} {attributes}><text>{escape(content)}</text></{tag}>" if content is not None else ""
    )


def table(
    inputs, rows, policy="UNIQUE", outputs=("out",), *, allowed=None, default=None, types=None
):
    """Each row lists its tests and then its outputs. `allowed` and `types` are by column."""
    allowed, types = allowed or {}, types or {}
    policy, _, aggregation = policy.partition("/")
    parts = [f'<decisionTable hitPolicy="{policy}" aggregation="{aggregation}">']
    for name in inputs:
        expression = text("inputExpression", name, f'typeRef="{types.get(name, "")}"')
        parts.append(f"<input>{expression}{text('inputValues', allowed.get(name))}</input>")
    for name in outputs:
        inner = text("outputValues", allowed.get(name)) + text("defaultOutputEntry", default)
        parts.append(f'<output name="{name}" typeRef="{types.get(name, "")}">{inner}</output>')
    for row in rows:
        tags = ["inputEntry"] * len(inputs) + ["outputEntry"] * len(outputs)
        parts.append(f"\n<rule>{''.join(map(text, tags, row))}</rule>")
    return "".join([*parts, "</decisionTable>"])


def literal(expression):
    return text("literalExpression", expression)


def decision(logic, name="d", requires=()):
    required = (
        f'<informationRequirement><requiredDecision href="#{each}"/></informationRequirement>'
        for each in requires
    )
    return f'<decision id="{name}" name="{name}">{"".join(required)}{logic}</decision>'


def definitions(*elements, namespace="urn:test", xmlns=DMN):
    return f'<definitions xmlns="{xmlns}" namespace="{namespace}">{"".join(elements)}</definitions>'


def process(task):
    """A process of one task, whose id is `t`."""
    return f"""<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" {VENDORS}>
    <process id="p" name="P" isExecutable="true"><startEvent id="s"/>{task}<endEvent id="e"/>
    <sequenceFlow id="a" sourceRef="s" targetRef="t"/>
    <sequenceFlow id="b" sourceRef="t" targetRef="e"/></process></definitions>"""


def rule_task(attributes="", extensions="", tag="businessRuleTask"):
    inner = f"<extensionElements>{extensions}</extensionElements>"
    return f'<{tag} id="t" name="Decide" {attributes}>{inner}</{tag}>'


ZEEBE = rule_task(extensions='<zeebe:calledDecision decisionId="d" resultVariable="r"/>')
SPIFF = rule_task(extensions="<spiff:calledDecisionId>d</spiff:calledDecisionId>")
FLOWABLE = rule_task(
    'flowable:type="dmn"',
    '<flowable:field name="decisionTableReferenceKey"><flowable:string>d</flowable:string>'
    "</flowable:field>",
    "serviceTask",
)


def camunda(mapper):
    return rule_task(
        f'camunda:decisionRef="d" camunda:resultVariable="r" camunda:mapDecisionResult="{mapper}"'
    )


def load(folder, *elements, task=None, **options):
    (folder / "d.dmn").write_text(definitions(*elements, **options), encoding="utf-8")
    if task:
        (folder / "p.bpmn").write_text(process(task), encoding="utf-8")
    return ppl_rdf.load(folder)


def call_of(library):
    return library.catalog.find("P").chart["t"].decision
