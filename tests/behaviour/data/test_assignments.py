"""What scripts, mappings and `set` leave of later tests: exactly, or else marked."""

from random import Random
from xml.sax.saxutils import escape, quoteattr

import pytest

import ppl_rdf
from ppl_rdf.behaviour.call_summaries import CallSummaries
from tests.behaviour.data.random_models import dmn

SPACES = {
    "zeebe": "http://camunda.org/schema/zeebe/1.0",
    "camunda": "http://camunda.org/schema/1.0/bpmn",
}


def python(code):
    return "scriptTask", 'scriptFormat="python"', f"<script>{escape(code)}</script>"


def groovy(code, attributes='camunda:asyncBefore="true"'):
    return "scriptTask", f'scriptFormat="groovy" {attributes}', f"<script>{escape(code)}</script>"


def extended(tag, extension, attributes=""):
    return tag, attributes, f"<extensionElements>{extension}</extensionElements>"


def feel(target, text):
    script = f'<zeebe:script resultVariable="{target}" expression={quoteattr(text)}/>'
    return extended("scriptTask", script)


def mapped(tag, **outputs):
    listed = (f'<zeebe:output target="{k}" source={quoteattr(v)}/>' for k, v in outputs.items())
    return extended(tag, f"<zeebe:ioMapping>{''.join(listed)}</zeebe:ioMapping>")


def juel(target, text):
    return "serviceTask", f'camunda:resultVariable="{target}" camunda:expression="{text}"', ""


def listener(event, text):
    extension = f'<camunda:executionListener event="{event}" expression="{text}"/>'
    return extended("userTask", extension)


def call(attributes="", extension=""):
    return extended("callActivity", extension, f'calledElement="callee" {attributes}')


WORK = ("userTask", "", "")


def process(name, parts, last):
    """Some steps in a row. A text is a gateway that goes on if it is true, and else ends."""
    nodes, flows, test = ['<startEvent id="n0"/><endEvent id="end"/>'], [], ""
    for number, part in enumerate([*parts, WORK if last else ("endEvent", "", "")], 1):
        label = last if number > len(parts) else f"{name} {number}"
        flows.append(
            f'<sequenceFlow id="f{number}" sourceRef="n{number - 1}" targetRef="n{number}">'
            f"{test}</sequenceFlow>"
        )
        if isinstance(part, str):
            nodes.append(f'<exclusiveGateway id="n{number}" default="d{number}"/>')
            flows.append(f'<sequenceFlow id="d{number}" sourceRef="n{number}" targetRef="end"/>')
            test = f"<conditionExpression>{escape(part)}</conditionExpression>"
        else:
            tag, attributes, inner = part
            nodes.append(f'<{tag} id="n{number}" name="{label}" {attributes}>{inner}</{tag}>')
            test = ""
    spaces = " ".join(f'xmlns:{prefix}="{iri}"' for prefix, iri in SPACES.items())
    return (
        f'<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" {spaces} id="d"'
        f' targetNamespace="urn:t"><process id="{name}" name="{name}" isExecutable="true">'
        f"{''.join(nodes + flows)}</process></definitions>"
    )


def verdict(folder, sources=None, **options):
    (folder / "r.rules").write_text('a "Last" must not occur in main', encoding="utf-8")
    library = ppl_rdf.load(sources or folder, **options)
    return library.check_rules(folder / "r.rules").results[0]


def reaches(folder, parts, callee=None, **options):
    """The verdict on the rule that a row of steps never gets to its end."""
    inside = callee and isinstance(callee[-1], str) and not isinstance(parts[-1], str)
    text = process("main", parts, "Other" if inside else "Last")
    (folder / "main.bpmn").write_text(text, encoding="utf-8")
    if callee:
        text = process("callee", callee, "Last" if inside else "")
        (folder / "callee.bpmn").write_text(text, encoding="utf-8")
    return verdict(folder, **options)


ROWS = {
    "a constant": ([python("x = 5"), "x > 9"], "unknown"),
    "a constant that another script passes by": (
        [python("x = True"), python("y = 1"), "not x"],
        "unknown",
    ),
    "a constant that a person may change": ([python("x = 5"), WORK, "x > 9"], "broken"),
    "a part of a constant": ([python("x = {'a': 1}"), "x.a > 9"], "unknown"),
    "one of two constants": ([python("x = 1 if y else 2"), "x > 9"], "unknown"),
    "a flag": ([python("x = False\nif y > 1:\n    x = True"), "x"], "broken"),
    "what a function gives": ([python("x = look_up('a')"), "x > 9"], "broken"),
    "a function with bounds": ([python("x = random.randint(1, 6)"), "x > 9"], "unknown"),
    "a copy": (["y > 5", python("x = y"), "x <= 5"], "holds"),
    "a copy that can be so": (["y > 5", python("x = y"), "x > 7"], "broken"),
    "a copy of a copy": (["y > 5", python("z = y"), python("x = z"), "x < 2"], "holds"),
    "a copy of a part": (["y.a > 5", python("x = y"), "x.a < 2"], "holds"),
    "a copy that is tested first": ([python("x = y"), "x > 5", "y < 2"], "holds"),
    "a copy of null": (["y is None", python("x = y"), "x != 5"], "broken"),
    "a copy of a constant": ([python("y = 1"), python("x = y"), "x > 9"], "unknown"),
    "a size": ([python("x = len(y)"), "x < 0"], "holds"),
    "a size that can be so": ([feel("x", "=count(y)"), "=x > 3"], "broken"),
    "a formula": ([feel("x", "=y * z + 1"), "=x > 9"], "broken"),
    "a formula of a tested value": (["=y > 5", feel("x", "=y + 1"), "=x < 2"], "unknown"),
    "a formula that is tested first": ([feel("x", "=y > 5"), "=x", "=y < 2"], "unknown"),
    "two formulas of one value": (
        [feel("x", "=y > 5"), feel("z", "=y < 2"), "=x and z"],
        "unknown",
    ),
    "a value with a fallback": ([python("x = y or 1"), "x == 0"], "unknown"),
    "a test that is switched off": ([python("x = False and y > 1"), "x"], "unknown"),
    "a product with zero": ([python("x = 0 * y"), "x > 1"], "unknown"),
    "two tests": ([python("x = y > 1 and z < 2"), "x"], "broken"),
    "a number too long to spell": ([python(f"x = (y +\n0x{'f' * 4000})"), "x > 1"], "broken"),
    "a copy with a comment": (["=y > 5", feel("x", "=y /* as is */"), "=x < 2"], "holds"),
    "a square": ([feel("x", "=y * y"), "=x < 0"], "unknown"),
    "a counter": ([feel("x", "=0"), feel("x", "=x + 1"), "=x > 9"], "unknown"),
    "a mapping that copies": (["=y > 5", mapped("task", x="=y"), "=x < 2"], "holds"),
    "a mapping of what a worker sends": ([mapped("serviceTask", x="=r.n"), "=x < 2"], "broken"),
    "two mappings of it": (
        [mapped("serviceTask", x="=n", z="=n > 5"), "=x < 2 and z"],
        "unknown",
    ),
    "a choice of strings": (
        [mapped("serviceTask", x='=if n then "a" else "b"'), '=x = "c"'],
        "unknown",
    ),
    "an expression": (["${y > 5}", juel("x", "${y + 1}"), "${x < 2}"], "unknown"),
    "a bean": ([juel("x", "${bean.count}"), "${x < 2}"], "broken"),
    "a setter": ([groovy('execution.setVariable("x", true)'), "${!x}"], "unknown"),
    "a setter of a local": (
        [groovy('def n = 3 // three\nexecution.setVariable("x", n)'), "${x > 9}"],
        "unknown",
    ),
    "a setter of a service": ([groovy('execution.setVariable("x", ask())'), "${x}"], "broken"),
    "a script's result": ([groovy("5", 'camunda:resultVariable="x"'), "${x > 9}"], "unknown"),
    "a listener": ([listener("end", "${execution.setVariable('x', 1)}"), "${x > 9}"], "unknown"),
    "a listener before the work": (
        [listener("start", "${execution.setVariable('x', 1)}"), "${x > 9}"],
        "broken",
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_a_witness_has_only_values_that_a_step_can_give(name, tmp_path):
    parts, wanted = ROWS[name]
    assert reaches(tmp_path, parts).verdict == wanted
    library = ppl_rdf.load(tmp_path / "main.bpmn")
    for path in (tmp_path / "out.ttl", tmp_path / "out.bpmn"):
        library.save(path)
        assert verdict(tmp_path, path).verdict == wanted, path.name


ZEEBE_CALL = extended("callActivity", '<zeebe:calledElement processId="callee"/>')


@pytest.mark.parametrize(
    ("parts", "callee", "wanted"),
    [
        (["=y > 5", ZEEBE_CALL], [feel("x", "=y"), "=x < 2"], "holds"),
        (["=y > 5", ZEEBE_CALL], [feel("x", "=y + 1"), "=x < 2"], "unknown"),
        ([ZEEBE_CALL], [feel("x", "=y + 1"), "=x < 2"], "broken"),
        ([feel("y", "=7"), ZEEBE_CALL], [feel("x", "=y + 1"), "=x < 2"], "unknown"),
        ([ZEEBE_CALL, "=x < 2"], [feel("x", "=7")], "unknown"),
        ([ZEEBE_CALL, WORK], [feel("x", "=7"), "=x < 2", ("task", "", "")], "broken"),
        ([ZEEBE_CALL, "=x < 0"], [feel("x", "=count(y)")], "holds"),
        (["=y > 5", ZEEBE_CALL, "=x < 2"], [feel("x", "=y + 1")], "unknown"),
    ],
)
def test_an_assignment_is_followed_through_calls(parts, callee, wanted, tmp_path):
    assert reaches(tmp_path, parts, callee).verdict == wanted


def test_a_witness_names_the_step_that_must_change_a_constant(tmp_path):
    text = str(reaches(tmp_path, [python("x = 5"), WORK, "x > 9"]))
    assert "only if 'main 2' changes `x`, to 10, unless 'main 1' gives it that" in text
    text = str(reaches(tmp_path, [python("x = 0"), WORK, python("x += 1"), "x > 9"]))
    assert "which may need 'main 2' to change `x`" in text


def test_a_word_that_only_a_script_has_stays_private(tmp_path):
    reaches(tmp_path, [python("x = hunter2\ny = 'sesame'"), "x > 9 and y"])
    text = ppl_rdf.load(tmp_path / "main.bpmn").serialize()
    assert "hunter2" not in text and "sesame" not in text


def test_a_comment_in_a_mapping_stays_private(tmp_path):
    reaches(tmp_path, [mapped("callActivity", x="=y /* hunter2 */"), "=x > 9"])
    assert "hunter2" not in ppl_rdf.load(tmp_path / "main.bpmn").serialize()


@pytest.mark.parametrize("owner", ["process", "task", "call", "call's output"])
@pytest.mark.parametrize(
    "code",
    ['u = "jdbc:a;x=hunter2;"', "x = /hunter2/", 'k = """\nhunter2=\n"""', "'''a's hunter2'''"],
)
def test_a_word_of_a_script_stays_private_wherever_that_is(owner, code, tmp_path):
    script = f'<camunda:script scriptFormat="groovy">{escape(code)}</camunda:script>'
    event = "start" if owner == "process" else "end"
    heard = f'<camunda:executionListener event="{event}">{script}</camunda:executionListener>'
    output = f'<camunda:outputParameter name="x">{script}</camunda:outputParameter>'
    step = {
        "task": extended("userTask", heard),
        "call": call(extension=heard),
        "call's output": call(extension=f"<camunda:inputOutput>{output}</camunda:inputOutput>"),
    }.get(owner, WORK)
    text = process("main", [step, "${x > 9}"], "Last")
    if owner == "process":
        text = text.replace("<start", f"<extensionElements>{heard}</extensionElements><start")
    (tmp_path / "main.bpmn").write_text(text, encoding="utf-8")
    library = ppl_rdf.load(tmp_path)
    assert "hunter2" not in library.serialize() + library.serialize("bpmn")


@pytest.mark.parametrize(
    ("value", "test", "wanted"),
    [
        ("$x", "(< $y 3)", "holds"),
        ("(+ $x 1)", "(< $y 6)", "holds"),
        ("(+ $x 1)", "(> $y 9)", "broken"),
        ("(* $x $x)", "(< $y 3)", "unknown"),
        ("(+ 1 2)", "(> $y 3)", "holds"),
    ],
)
def test_a_set_is_followed(value, test, wanted, tmp_path):
    text = (
        "{defaction (go $x)} {defaction (Last)} {defprocedure main cue: [do: (go $x)]"
        f" body: [select: (> $x 5) [seq: [set: $y {value}] [select: {test} [do: (Last)]]]]}}"
    )
    (tmp_path / "m.spark").write_text(text, encoding="utf-8")
    result = verdict(tmp_path)
    assert result.verdict == wanted


STATEMENTS = (
    *("x = y", "y = x", "z = x", "x = z", "y = z", "x = 2", "y = x + 1", "z = y - z"),
    *("x = x * x", "z = abs(y)", "x = y; y = z", "if y > 1:\n  x = z", "y = 0\ny = x"),
)
TESTS = ("x > 1", "x <= 1", "y >= 2", "y < 0", "z == 1", "z != 1", "x < y", "z < 0")


def test_random_scripts_get_no_verdict_that_running_them_refutes(tmp_path):
    seen = set()
    span = range(-4, 7)
    for seed in range(60):
        random = Random(seed)
        row = [random.choice(random.choice([STATEMENTS, TESTS])) for _ in range(4)]
        row.append(random.choice(TESTS))
        lines = (f"if not ({each}): return False" if each in TESTS else each for each in row)
        body = "\n".join([*lines, "return True"]).replace("\n", "\n  ")
        exec(f"def run(x, y, z):\n  {body}", scope := {})
        can = any(scope["run"](x, y, z) for x in span for y in span for z in span)
        parts = [each if each in TESTS else python(each) for each in row]
        # The last script names each variable, so that none is withheld.
        found = reaches(tmp_path, [*parts, python("x, y, z = x, y, z")]).verdict
        assert found in ("unknown", "broken" if can else "holds"), (seed, row)
        seen.add(found)
    assert len(seen) == 3


@pytest.mark.parametrize("between", ["mapping", "listener", "loop"])
@pytest.mark.parametrize("in_callee", [False, True])
def test_a_decision_whose_rows_are_not_carried_gives_no_witness(between, in_callee, tmp_path):
    (tmp_path / "d.dmn").write_text(dmn("d", [("-", True)]), encoding="utf-8")
    asked = '<zeebe:calledDecision decisionId="d" resultVariable="a"/>'
    asked += {
        "mapping": '<zeebe:ioMapping><zeebe:input target="x" source="=y"/></zeebe:ioMapping>',
        "listener": '<zeebe:executionListeners><zeebe:executionListener eventType="start"'
        ' type="t"/></zeebe:executionListeners>',
    }.get(between, "")
    tag, _, inner = extended("businessRuleTask", asked)
    task = (tag, "", inner + "<multiInstanceLoopCharacteristics/>" * (between == "loop"))
    parts, callee = ([ZEEBE_CALL, "=not(a)"], [task]) if in_callee else ([task, "=not(a)"], None)
    assert reaches(tmp_path, parts, callee).verdict == "unknown"


def test_a_name_may_have_a_combining_accent(tmp_path):
    name = "cafe\u0301"
    assert reaches(tmp_path, [f"={name} > 5", f"={name} < 2 + 1"]).verdict == "holds"
    assert "with" in str(reaches(tmp_path, [f"={name} > 5"]))


def test_a_callee_that_only_sets_values_is_sent_along_with_its_callers(tmp_path):
    reaches(tmp_path, [ZEEBE_CALL, "=x < 2"], [feel("x", "=7")])
    catalog = ppl_rdf.load(tmp_path / "callee.bpmn").catalog
    assert CallSummaries(catalog).interface(catalog.find("callee").ref).needs_chart


@pytest.mark.parametrize(
    ("code", "wanted"), [("x = False", "unknown"), ("x = 1 if y else 0", "sound")]
)
def test_a_loop_that_only_a_constant_ends_is_not_said_to_be_sound(code, wanted, tmp_path):
    text = process("main", [WORK, python(code), "x"], "Last")
    text = text.replace('sourceRef="n3" targetRef="end"', 'sourceRef="n3" targetRef="n1"')
    (tmp_path / "main.bpmn").write_text(text, encoding="utf-8")
    assert ppl_rdf.load(tmp_path).check().results[0].verdict == wanted
