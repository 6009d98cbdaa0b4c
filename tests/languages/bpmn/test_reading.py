import pytest

from ppl_rdf.model.conditions import Answer, Atom, Coercion, OpaqueCondition
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import MessageEnd
from ppl_rdf.model.steps import Mode, Outcome, Repetition, Scope, Task, Trigger, TriggerKind
from ppl_rdf.model.terms import Constant, Direction, Variable
from tests.languages.bpmn.diagrams import chart, definitions, flow, flows, linked, source

TASKS = '<task id="a" name="A"/><task id="b" name="B"/><task id="c" name="C"/>'


def warnings(read):
    return [(each.position.line, each.message) for each in read.diagnostics]


def test_a_label_names_an_event_type_that_files_share():
    steps = chart(
        '<task id="a" name="Pay\n BILL"/><userTask id="b" name="pay bill"/><task id="c"/>'
    )
    assert (steps["a"].label, steps["b"].kind) == ("Pay BILL", "userTask")
    assert steps["a"].event_type == steps["b"].event_type == Name("pay bill")
    assert steps["c"].event_type == Name("c", "model.bpmn/p")


def test_the_conditions_of_a_choice():
    read = source(
        f'<exclusiveGateway id="g" name="Paid?" default="g-c"/>{TASKS}'
        + flow("g", "a", "yes")
        + flow("g", "b", "large", "${total &gt; 5}")
        + flow("g", "c", "no", "ignored")
    ).procedures[0]
    assert [(arc.condition, arc.otherwise, arc.rank) for arc in read.chart.arcs] == [
        (Answer("Paid?", "yes"), False, None),
        (Atom(">", (Variable("total"), Constant(5)), coercion=Coercion.TEXT), False, None),
        (None, True, None),
    ]
    assert [parameter.name for parameter in read.parameters] == ["total"]


def test_a_label_is_no_condition_outside_a_choice():
    read = chart(TASKS + flow("a", "b", "then") + flow("a", "c", "also"))
    assert read.split(read["a"]) is Mode.PARALLEL
    read = chart(TASKS + flow("a", "b", "", "") + flow("a", "c"))
    assert (read.split(read["a"]), read.arcs[0].condition) == (Mode.INCLUSIVE, OpaqueCondition(""))


def test_each_loose_flow_is_a_warning_on_its_line():
    inside = (
        '<subProcess id="s"><task id="i"/></subProcess><boundaryEvent id="h" attachedToRef="a"/>'
    )
    loose = [flow("a", "nowhere"), flow("", "b"), flow("a", "i"), flow("b", "h")]
    read = source("\n".join([TASKS + inside + flow("a", "b"), *loose]))
    assert [(arc.source, arc.target) for arc in read.procedures[0].chart.arcs] == [("a", "b")]
    causes = ["no target", "no source", "crosses the border", "into the boundary event"]
    for line, (found, cause) in enumerate(zip(warnings(read), causes, strict=True), 2):
        assert found[0] == line
        assert cause in found[1]


def test_repeated_ids_are_made_unique_and_flows_stay_in_their_scope():
    inner = f'<subProcess id="s">{TASKS}{flow("a", "b")}</subProcess>'
    read = source(TASKS + flow("a", "b") + inner)
    arcs = read.procedures[0].chart.arcs
    assert [(arc.id, arc.source, arc.target) for arc in arcs] == [
        ("a-b", "a", "b"),
        ("a-b-2", "a-2", "b-2"),
    ]
    assert read.procedures[0].chart["a-2"].source_id == "a"
    assert len(read.diagnostics) == 3


def test_scopes_and_loops():
    read = chart(
        '<subProcess id="empty"><multiInstanceLoopCharacteristics isSequential="true"/>'
        "</subProcess>"
        '<subProcess id="event" triggeredByEvent="true"><startEvent id="s" isInterrupting="false"/>'
        '</subProcess><adHocSubProcess id="free"><task id="t">'
        '<standardLoopCharacteristics testBefore="true"><loopCondition>again</loopCondition>'
        "</standardLoopCharacteristics></task></adHocSubProcess>"
    )
    assert isinstance(read["empty"], Task)
    assert read["empty"].repeat.repetition is Repetition.EACH
    assert read.handlers[""] == [read["s"]]
    assert not read["s"].interrupting
    assert isinstance(read["free"], Scope)
    assert read["free"].ad_hoc
    assert (read["t"].scope, read["t"].repeat.repetition) == ("free", Repetition.WHILE)


def test_errors_are_matched_by_code_and_a_handler_stands_beside_its_host():
    read = chart(
        '<subProcess id="s"><endEvent id="e"><errorEventDefinition errorRef="v:one"/></endEvent>'
        '<boundaryEvent id="h" attachedToRef="v:s" cancelActivity="false">'
        '<errorEventDefinition errorRef="two"/></boundaryEvent></subProcess>',
        '<error id="one" name="Late" errorCode="E1"/><error id="two" errorCode="E1"/>',
    )
    assert read["e"].outcome is Outcome.FAILURE
    assert read["e"].triggers == read["h"].triggers == (Trigger(TriggerKind.FAILURE, "E1"),)
    assert (read["h"].host, read["h"].scope, read["h"].interrupting) == ("s", "", True)


def test_a_boundary_event_in_the_wrong_process_joins_its_host():
    stray = '<process id="q"><boundaryEvent id="h" attachedToRef="a"/></process>'
    read = source(TASKS + flow("h", "b"), stray)
    assert (read.procedures[1].chart["h"].host, read.diagnostics) == ("a", ())


def test_links_and_compensation_are_arcs_of_their_own_kinds():
    read = chart(
        f'{TASKS}<intermediateThrowEvent id="t"><linkEventDefinition name="On"/>'
        '</intermediateThrowEvent><intermediateCatchEvent id="w" name="on"><linkEventDefinition/>'
        '</intermediateCatchEvent><boundaryEvent id="h" attachedToRef="a">'
        '<compensateEventDefinition/></boundaryEvent><association sourceRef="h" targetRef="b"/>'
    )
    arcs = [(arc.source, arc.target, arc.kind) for arc in read.arcs]
    assert arcs == [("t", "w", "link"), ("h", "b", "association")]
    assert read["b"].compensates


def test_pools_lanes_and_messages():
    read = source(
        '<laneSet><lane name="Sales"><flowNodeRef>a</flowNodeRef><flowNodeRef>s</flowNodeRef>'
        '<childLaneSet><lane name="Rep"><flowNodeRef>s</flowNodeRef></lane></childLaneSet></lane>'
        f'</laneSet>{TASKS}<subProcess id="s"><task id="i"/></subProcess>',
        '<collaboration><participant id="us" name="Shop" processRef="p"/>'
        '<participant id="them" name="Customer"/><messageFlow sourceRef="them" targetRef="a"/>'
        "</collaboration>",
    )
    shop, customer = read.procedures
    assert (shop.name, customer.name, customer.chart.steps) == ("Shop", "Customer", ())
    assert [str(*shop.agents(shop.chart[step])) for step in "aib"] == ["Sales", "Rep", "Shop"]
    parents = {str(each.name): [*map(str, each.parents)] for each in read.declarations}
    assert parents == {"Shop": [], "Customer": [], "Sales": ["Shop"], "Rep": ["Sales"]}
    (message,) = read.messages
    assert (message.sender, message.receiver) == (MessageEnd("them"), MessageEnd("p", "a"))


@pytest.mark.parametrize(
    ("attributes", "children", "names"),
    [
        ('v:assignee="kim" v:candidateGroups="sales, ${pick(1, 2)}"', "", ["kim", "sales"]),
        ('v:assignee="${approver}"', "", []),
        (
            'v:candidateGroups="Sales (EU), find(a, f(b), c), group(x, y)"',
            "",
            ["Sales (EU)", "x", "y"],
        ),
        ("", "<potentialOwner><resourceRef>v:r</resourceRef></potentialOwner>", ["Clerk"]),
        (
            "",
            "<humanPerformer><resourceAssignmentExpression><formalExpression>user(kim), group(it)"
            "</formalExpression></resourceAssignmentExpression></humanPerformer>",
            ["kim", "it"],
        ),
        (
            "",
            '<extensionElements><v:assignmentDefinition assignee="=boss" candidateGroups="risk"/>'
            "</extensionElements>",
            ["risk"],
        ),
    ],
)
def test_performers(attributes, children, names):
    task = f'<userTask id="t" {attributes}>{children}</userTask>'
    read = chart(task, '<resource id="r" name="Clerk"/>')
    assert [*map(str, read["t"].performers)] == sorted(names, key=str.casefold)


def test_data_is_parameters_and_associations_are_arguments():
    read = source(
        '<task id="t"><dataOutputAssociation><targetRef>store</targetRef></dataOutputAssociation>'
        "<dataInputAssociation><sourceRef>drawn</sourceRef></dataInputAssociation></task>"
        '<dataObjectReference id="drawn" name="Bill" dataObjectRef="o"/>'
        '<dataObject id="o" itemSubjectRef="item"/><dataStoreReference id="store" name="Books"/>',
        '<itemDefinition id="item" structureRef="v:Invoice"/>',
    ).procedures[0]
    assert [(each.name, str(each.object_type), each.kind) for each in read.parameters] == [
        ("Bill", "Invoice", "dataObject"),
        ("Books", "Books", "dataStore"),
    ]
    assert [(each.value.name, each.role, each.direction) for each in read.chart["t"].arguments] == [
        ("Bill", "input", Direction.IN),
        ("Books", "output", Direction.OUT),
    ]


def test_documentation_and_notes_are_comments():
    read = source(
        '<task id="t"><documentation>How</documentation></task>'
        '<textAnnotation id="n"><text>Why</text></textAnnotation>'
        '<textAnnotation id="free"><text>Draft</text></textAnnotation>'
        '<association sourceRef="n" targetRef="t"/>'
    ).procedures[0]
    assert (read.chart["t"].comment, read.comment, read.name) == ("How\n\nWhy", "Draft", "model")


def test_extensions_are_kept_only_on_request():
    task = '<task id="t" v:key="secret"><extensionElements>'
    task += "<v:key>secret</v:key></extensionElements></task>"
    assert "secret" not in repr(source(task))
    assert repr(source(task, extensions=True)).count("secret") == 2


def test_a_call_is_followed_in_its_own_file_first_and_never_by_label():
    calls = "".join(
        f'<callActivity id="{called}" name="far" calledElement="v:{called}"/>'
        for called in ("near", "far", "twice", "missing")
    )
    first, *_ = linked(
        {
            "a.bpmn": definitions(f'<process id="p">{calls}</process><process id="near"/>'),
            "b.bpmn": definitions('<process id="near"/><process id="far"/><process id="twice"/>'),
            "c.bpmn": definitions('<process id="twice"/>'),
        }
    )
    callees = [task.callee for task in first.procedures[0].chart.tasks]
    assert callees == [("a.bpmn", "near"), ("b.bpmn", "far"), ("b.bpmn", "twice"), None]
    assert first.procedures[0].chart["twice"].other_callees == (("c.bpmn", "twice"),)
    assert "2 processes (b.bpmn, c.bpmn)" in first.diagnostics[0].message
    assert "none of the files" in first.diagnostics[1].message


def test_a_global_task_is_no_missing_process():
    read = source('<callActivity id="c" calledElement="g"/>', '<globalUserTask id="g"/>')
    assert not read.diagnostics


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<definitions xmlns="http://schemas.xmlsoap.org/wsdl/"/>', "not BPMN 2.0"),
        (
            definitions(f"<process>{'<subProcess>' * 150}{'</subProcess>' * 150}</process>"),
            "nested",
        ),
    ],
    ids=["wsdl", "deep"],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        linked({"model.bpmn": text})


def test_a_prefix_changes_nothing():
    plain = definitions(f'<process id="p">{TASKS}{flows("a", "b", "c")}</process>')
    prefixed = plain.replace("<", "<b:").replace("<b:/", "</b:").replace("xmlns=", "xmlns:b=")
    assert linked({"m.bpmn": prefixed}) == linked({"m.bpmn": plain})


def test_a_performer_that_names_no_resource_is_reported():
    read = source('<task id="a"><performer><resourceRef>gone</resourceRef></performer></task>')
    assert warnings(read) == [(1, "no resource has the id 'gone'; left out")]


def test_a_loose_boundary_event_may_be_all_that_a_sub_process_holds():
    read = chart('<subProcess id="s"><boundaryEvent id="b" attachedToRef="gone"/></subProcess>')
    assert [step.id for step in read.children["s"]] == ["b"]


def test_the_inputs_and_outputs_of_steps_are_not_those_of_the_process():
    read = source(
        '<ioSpecification><dataInput id="i" name="Own"/></ioSpecification>'
        '<startEvent id="s"><dataOutput id="o" name="Caught"/></startEvent>'
        '<subProcess id="x"><ioSpecification><dataInput id="n" name="Inner"/></ioSpecification>'
        '<task id="a"><dataInputAssociation><sourceRef>n</sourceRef></dataInputAssociation></task>'
        "</subProcess>"
    )
    directions = {each.name: each.direction for each in read.procedures[0].parameters}
    assert directions == {"Own": Direction.IN, "Inner": None}


@pytest.mark.parametrize(
    ("trigger", "flag", "interrupts"),
    [("error", "false", True), ("cancel", "0", True), ("timer", "0", False), ("timer", "", True)],
)
def test_which_handlers_interrupt(trigger, flag, interrupts):
    inside = f"<{trigger}EventDefinition/>"
    read = chart(
        f'{TASKS}<boundaryEvent id="h" attachedToRef="a" cancelActivity="{flag}">{inside}'
        '</boundaryEvent><subProcess id="x" triggeredByEvent="true">'
        f'<startEvent id="s" isInterrupting="{flag}">{inside}</startEvent></subProcess>'
    )
    assert read["h"].interrupting == read["s"].interrupting == interrupts


@pytest.mark.parametrize(("flag", "inexact"), [("0", False), ("False", False), ("1", True)])
def test_a_default_is_no_approximation_however_it_is_spelt(flag, inexact):
    assert (
        bool(chart(f'<startEvent id="s" parallelMultiple="{flag}"/>')["s"].simplifications)
        == inexact
    )


def test_a_namespace_that_is_no_uri_is_refused():
    text = '<definitions xmlns="http://www.omg.org/spec/BPMN/}/MODEL"><process/></definitions>'
    with pytest.raises(InputError, match="not BPMN"):
        linked({"a.bpmn": text})
