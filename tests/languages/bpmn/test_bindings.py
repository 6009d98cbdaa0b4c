"""What steps are bound to, in each engine's words as its documentation gives them."""

import pytest

import ppl_rdf
from ppl_rdf.languages.bpmn.reader.variables import feel_reads, juel_access, python_access
from ppl_rdf.model import CallMappings
from tests.command import load_text
from tests.external import ROOT

CAMUNDA = "http://camunda.org/schema/1.0/bpmn"
ZEEBE = "http://camunda.org/schema/zeebe/1.0"
FLOWABLE = "http://flowable.org/bpmn"
JBPM = "http://www.jboss.org/drools"
SPIFF = "http://spiffworkflow.org/bpmn/schema/1.0/core"


def loaded(folder, vendor, tag, attributes="", extensions="", inner=""):
    text = (
        f'<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="{vendor}">'
        '<process id="p" isExecutable="true" v:versionTag="1"><property id="v" name="total"/>'
        f'<{tag} id="t" {attributes}><extensionElements>{extensions}</extensionElements>{inner}'
        f"</{tag}></process></definitions>"
    )
    return load_text(folder, text, "m.bpmn")


def step_of(library):
    return library.catalog.find("p").chart["t"]


def given(name, text):
    return (
        f'<ioSpecification><dataInput id="i" name="{name}"/></ioSpecification>'
        "<dataInputAssociation><targetRef>i</targetRef>"
        f"<assignment><from>{text}</from></assignment></dataInputAssociation>"
    )


OUTPUT = '<v:ioMapping><v:output source="=a.b" target="c.d"/></v:ioMapping>'
LISTENER = '<v:executionListener event="end" class="a.L"/>'
DECIDING = 'v:decisionRef="d" v:resultVariable="r"'
STEPS = [
    ((CAMUNDA, "serviceTask", 'v:topic="pay"'), "invokes topic pay", False),
    ((CAMUNDA, "serviceTask", 'v:delegateExpression="#{pay}"'), "invokes class pay", False),
    (
        (CAMUNDA, "serviceTask", 'v:expression="${a.b(c.d)}" v:resultVariable="r"'),
        "invokes class a, invokes class a.b, reads variable c, writes variable r",
        False,
    ),
    ((CAMUNDA, "businessRuleTask", DECIDING), "invokes decision d, writes variable r", True),
    (
        (CAMUNDA, "businessRuleTask", DECIDING, LISTENER),
        "notifies class a.L, invokes decision d, writes variable r",
        False,
    ),
    (
        (CAMUNDA, "userTask", 'v:formRef="f"', '<v:formData><v:formField id="ok"/></v:formData>'),
        "invokes form f, writes variable ok",
        False,
    ),
    (
        (CAMUNDA, "task", "", "", '<multiInstanceLoopCharacteristics v:collection="all"/>'),
        "reads variable all",
        False,
    ),
    ((ZEEBE, "serviceTask", "", OUTPUT), "reads variable a, writes variable c", True),
    (
        (ZEEBE, "businessRuleTask", "", '<v:calledDecision decisionId="d" resultVariable="r"/>'),
        "invokes decision d, writes variable r",
        True,
    ),
    (
        (
            FLOWABLE,
            "serviceTask",
            "",
            '<v:field name="decisionTableReferenceKey" stringValue="d"/>',
        ),
        "invokes decision d, supplies input decisionTableReferenceKey",
        False,
    ),
    (
        (FLOWABLE, "userTask", 'v:formKey="f"', '<v:formProperty id="a" variable="b"/>'),
        "invokes form f, writes variable b",
        False,
    ),
    ((JBPM, "task", 'v:taskName="Email"'), "invokes topic Email", False),
    ((JBPM, "businessRuleTask", 'v:ruleFlowGroup="g"'), "invokes decision g", False),
    (
        (JBPM, "userTask", "", "", given("TaskName", "Review")),
        "invokes form Review, supplies input TaskName",
        False,
    ),
    (
        (SPIFF, "serviceTask", "", '<v:serviceTaskOperator id="http/Get" resultVariable="r"/>'),
        "invokes topic http/Get, writes variable r",
        False,
    ),
    ((SPIFF, "scriptTask", "", "", "<script>a = b + 1</script>"), "writes variable a", False),
]


@pytest.mark.parametrize(("written", "bindings", "listed"), STEPS)
def test_what_a_step_is_bound_to(tmp_path, written, bindings, listed):
    step = step_of(loaded(tmp_path, *written))
    assert ", ".join(f"{b.usage} {b.kind} {b.name}" for b in step.bindings) == bindings
    assert step.writes_listed == listed


CALLS = [
    (CAMUNDA, "", "", CallMappings()),
    (
        CAMUNDA,
        "",
        '<v:in source="a" target="b"/><v:in sourceExpression="${c + 1}" target="d"/>'
        '<v:out variables="all"/>',
        CallMappings((("b", "a"), ("d", "")), returns_all=True),
    ),
    (
        FLOWABLE,
        'v:inheritVariables="true"',
        '<v:out source="a" target="b"/>',
        CallMappings((), (("b", "a"),), passes_all=True),
    ),
    (ZEEBE, "", "", CallMappings(passes_all=True, returns_all=True)),
    (ZEEBE, "", OUTPUT, CallMappings((), (("c.d", "a.b"),), passes_all=True)),
    (
        ZEEBE,
        "",
        '<v:calledElement propagateAllParentVariables="false" propagateAllChildVariables="false"/>',
        CallMappings(),
    ),
    (SPIFF, "", "", CallMappings(passes_all=True, returns_all=True)),
    ("urn:no-engine", "", "", None),
]


@pytest.mark.parametrize(("vendor", "attributes", "extensions", "mappings"), CALLS)
def test_how_variables_pass_through_a_call(tmp_path, vendor, attributes, extensions, mappings):
    library = loaded(tmp_path, vendor, "callActivity", attributes, extensions)
    step = step_of(library)
    assert step.mappings == mappings
    assert step.writes_listed == bool(mappings and not mappings.returns_all)
    as_bpmn = step_of(load_text(tmp_path, library.serialize("bpmn"), "again.bpmn"))
    assert as_bpmn.mappings in (mappings, None)


def test_a_jbpm_call_maps_by_its_data_associations(tmp_path):
    inner = (
        '<ioSpecification><dataInput id="i" name="sum"/></ioSpecification><dataInputAssociation>'
        "<sourceRef>v</sourceRef><targetRef>i</targetRef></dataInputAssociation>"
    )
    step = step_of(loaded(tmp_path, JBPM, "callActivity", inner=inner))
    assert (step.mappings, step.reads) == (CallMappings((("sum", "total"),)), {"total"})


def test_a_listener_that_is_not_written_leaves_a_mark(tmp_path):
    library = loaded(tmp_path, CAMUNDA, "exclusiveGateway", extensions=LISTENER)
    assert step_of(load_text(tmp_path, library.serialize("bpmn"), "again.bpmn")).has_listener


@pytest.mark.parametrize("name", ["all.ttl", "all.kif"])
def test_bindings_come_back_from_the_graph(tmp_path, name):
    library = ppl_rdf.load(ROOT / "tests/languages/bpmn/secrets", ROOT / "examples/shop")
    library.save(tmp_path / name)
    again = ppl_rdf.load(tmp_path / name)
    assert again.catalog.procedures == library.catalog.procedures
    assert not any(source.triples for source in again.catalog.sources)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("constant", ""),
        ('=if a.b > 1 then "c" else string length(d)', "a d"),
        ("={key: a, other: key + b}", "a b"),
        ("=for x in xs, y in ys return x + y", "xs ys"),
        ("=some r in risks satisfies r = `a b`", "risks a b"),
        ('=a and not(b) or date and time("2020") > c // d', "a b c"),
        ("=a in [low..high]", "a low high"),
    ],
)
def test_the_variables_of_feel(text, names):
    assert " ".join(feel_reads(text)) == names


def test_the_variables_of_juel_and_python():
    text = "Dear ${a.b}, ${empty c ? 'd' : e} ${execution.getVariable('f')}"
    assert juel_access(text).reads == ("a", "c", "e", "f")
    reads, writes = python_access("a['k'] = [f(x) for x in b]\nc += len(d)")
    assert (set(reads), set(writes)) == ({"a", "b", "c", "d"}, {"a", "c"})
    assert python_access("a = (") == ((), ())


def test_the_choices_of_a_field_are_kept_where_a_condition_tests_it(tmp_path):
    fields = "".join(
        f'<v:formField id="{name}" type="enum"><v:value id="b"/><v:value id="a"/></v:formField>'
        for name in ("tested", "other")
    )
    loop = "<loopCondition>${tested == 'a'}</loopCondition>"
    loop = f"<standardLoopCharacteristics>{loop}</standardLoopCharacteristics>"
    library = loaded(tmp_path, CAMUNDA, "userTask", "", f"<v:formData>{fields}</v:formData>", loop)
    for each in (library, load_text(tmp_path, library.serialize(), "again.ttl")):
        choices = {p.name: p.choices for p in each.catalog.find("p").parameters if p.choices}
        assert choices == {"tested": ("a", "b")}
