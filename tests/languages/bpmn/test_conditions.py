"""The engine of a file, the language of its conditions, and their way through writers and runs."""

from xml.sax.saxutils import escape

import pytest

import ppl_rdf
from ppl_rdf.languages.expressions import Dialect, parse_expression, plain
from ppl_rdf.model import Answer, Coercion, ProcessEngine
from ppl_rdf.runs.executor import Executor
from tests.languages.bpmn.diagrams import definitions, flow, linked

MODELER = 'xmlns:m="http://camunda.org/schema/modeler/1.0" m:executionPlatform='
SPIFF = 'xmlns:s="http://spiffworkflow.org/bpmn/schema/1.0/core"'
CAMUNDA = 'xmlns:c="http://camunda.org/schema/1.0/bpmn"'


def choice(text, language="", root="", process='isExecutable="true"'):
    steps = '<startEvent id="s"/><exclusiveGateway id="g" name="Go?" default="g-no"/>'
    steps += '<task id="yes" name="Yes"/><task id="no" name="No"/>'
    arcs = flow("s", "g") + flow("g", "yes", condition=escape(text)) + flow("g", "no")
    arcs = arcs.replace("<conditionExpression", f'<conditionExpression language="{language}"')
    whole = definitions(f'<process id="p" name="P" {process}>{steps}{arcs}</process>')
    return ppl_rdf.load(linked({"m.bpmn": whole.replace("<definitions", f"<definitions {root}")}))


def procedure(library):
    return next(iter(library.catalog.procedures.values()))


def condition(library):
    return next(arc.condition for arc in procedure(library).chart.arcs if arc.target == "yes")


def reloaded(library, tmp_path, language, suffix):
    (tmp_path / f"out.{suffix}").write_text(library.serialize(language))
    return ppl_rdf.load(tmp_path / f"out.{suffix}")


@pytest.mark.parametrize(
    ("root", "process", "engine"),
    [
        (f'{MODELER}"Camunda Cloud" {CAMUNDA}', 'c:versionTag="1"', ProcessEngine.CAMUNDA_8),
        (f"{SPIFF} {CAMUNDA}", 'c:versionTag="1"', ProcessEngine.CAMUNDA_7),
        (f"{SPIFF} {CAMUNDA}", 'c:versionTag="1" s:x="1"', ProcessEngine.SPIFF),
        ('xmlns:a="http://activiti.org/bpmn"', 'a:x="1"', ProcessEngine.FLOWABLE),
        ('xmlns:d="http://www.jboss.org/drools"', 'd:version="1"', ProcessEngine.JBPM),
        (CAMUNDA, "", ProcessEngine.NONE),
        (CAMUNDA, f'{SPIFF} c:versionTag="1" s:x="1"', ProcessEngine.SPIFF),
    ],
)
def test_the_engine_is_told_and_kept(root, process, engine, tmp_path):
    library = choice("x > 1", root=root, process=f'isExecutable="true" {process}')
    copies = [reloaded(library, tmp_path, *each) for each in [("turtle", "ttl"), ("bpmn", "bpmn")]]
    for each in (library, *copies):
        assert (procedure(each).engine, procedure(each).executable) == (engine, True)


@pytest.mark.parametrize(
    ("options", "coercion"),
    [
        ({}, Coercion.NONE),
        ({"language": "Python"}, Coercion.NUMERIC),
        ({"root": f'expressionLanguage="{Dialect.FEEL}"'}, Coercion.STRICT),
        ({"root": f'{MODELER}"Camunda Cloud"', "language": "juel"}, Coercion.TEXT),
        ({"root": SPIFF, "process": 's:x="1"'}, Coercion.NUMERIC),
    ],
)
def test_the_language_is_told(options, coercion):
    assert condition(choice("x > 1", **options)).coercion is coercion


def test_the_condition_of_an_event_has_its_language():
    event = '<condition language="python">late</condition>'
    event = f"<conditionalEventDefinition>{event}</conditionalEventDefinition>"
    text = definitions(f'<process id="p"><startEvent id="s">{event}</startEvent></process>')
    (trigger,) = linked({"m.bpmn": text})[0].procedures[0].chart["s"].triggers
    assert trigger.condition.coercion is Coercion.TRUTH


def test_bare_words_are_a_label_unless_an_engine_runs_them():
    assert condition(choice("in stock", process="")) == Answer("Go?", "in stock")
    assert condition(choice("ja", process="")) == Answer("Go?", "ja")
    assert condition(choice("ja")) == parse_expression("ja = true")


RUNS = [
    ("${x == '1'}", "", 1, 2),
    ("${empty x or x.size() > 1}", "", [], ["a"]),
    ("${x[0] mod 3 == -1}", "", [-4], [2]),
    ("= not(x > 5)", "", 5, None),
    ("= x between 1 and 5", "", 5, 6),
    ("= some each in x satisfies each > 1", "", [1, 2], [1]),
    ("= every each in x satisfies each > 1", "", [2], [1, 2]),
    ('= not(starts with(x, "a"))', "", "b", "ab"),
    ("= x = 1 and not(is defined(unset))", "", 1, 2),
    ("x", "python", "text", ""),
    ("x is None or len(x) > 1", "python", None, [1]),
    ("return x >= 5;", Dialect.JAVA, 5, 4),
    ("$x", Dialect.XPATH, 2, 0),
]


@pytest.mark.parametrize(("text", "language", "passes", "fails"), RUNS)
def test_a_run_takes_the_flow_that_the_engine_would(text, language, passes, fails):
    library = choice(text, language)
    for value, expected in ((passes, ["yes"]), (fails, ["no"])):
        done, executor = [], Executor(library.catalog)
        for task in procedure(library).chart.tasks:
            executor.register(task.event_type.key, lambda call, to=done: to.append(call.step.id))
        executor.assign({"x": value})
        executor.start(procedure(library))
        executor.run()
        assert done == expected


@pytest.mark.parametrize("written", [("turtle", "ttl"), ("kif", "kif"), ("bpmn", "bpmn")])
def test_writers_keep_the_meaning(written, tmp_path):
    for text, language, *_ in [*RUNS, ('return x == "a";', Dialect.JAVA)]:
        library = choice(text, language, process="")
        assert condition(reloaded(library, tmp_path, *written)) == condition(library), text


@pytest.mark.parametrize(
    ("text", "stored"),
    [("return x > 5", "`return x` > 5"), ("${x == '1'}", "x == '1'"), ("$a-b > 5", "a-b > 5")],
)
def test_a_condition_stored_with_no_language_is_read_again(text, stored, tmp_path):
    library = choice(stored)
    assert condition(library) == plain.parse(stored)
    export = library.serialize("turtle").replace(f'"{stored}"', f'"{text}"')
    (tmp_path / "old.ttl").write_text(export)
    assert condition(ppl_rdf.load(tmp_path / "old.ttl")) == parse_expression(text)


@pytest.mark.parametrize(
    ("text", "assumed", "occurs"),
    [
        ("${empty x}", "empty x", "always"),
        ("${empty x}", "x == 'a'", "never"),
        ("${x.size() > 0}", "x.size() > 2", "always"),
        ("${x == '1'}", "x == 1", "always"),
        ("= not(x)", "not x", "always"),
        ("= not(late(x))", "late(x)", "never"),
        ("= is defined(x)", "is defined(x)", "always"),
        ('= not(list contains(x, "a"))', 'list contains(x, "a")', "never"),
    ],
)
def test_an_assumption_needs_no_mark_of_its_language(text, assumed, occurs):
    (relations,) = choice(text).relations("P", assume=assumed)
    assert relations.occurs(relations.procedure.chart["yes"]) == occurs
