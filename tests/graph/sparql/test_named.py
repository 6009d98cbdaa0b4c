"""Named queries on the models that people really draw: scopes, namesakes and dead steps."""

import pytest

import ppl_rdf
from tests.command import load_text, ppl
from tests.written import EVENTS, bpmn, spark, tasks

REVIEW = (
    f'<subProcess id="r" name="Review"><subProcess id="q">{tasks("Read")}</subProcess></subProcess>'
)
MODEL = bpmn(
    EVENTS
    + REVIEW
    + tasks("Pay", "Forgotten")
    + '<task id="again" name="Pay"/><task id="blank"/><intermediateThrowEvent id="m" name="Paid"/>',
    "s>Pay Pay>r r>blank blank>again Forgotten>again again>m m>e",
    f'<process id="Q" name="Q">{tasks("Cafe&#x301;")}</process>',
)


@pytest.fixture
def library(tmp_path):
    return load_text(tmp_path, MODEL, "m.bpmn")


def test_a_missing_callee_might_do_any_task(tmp_path):
    call = '<callActivity id="c" calledElement="elsewhere"/>'
    other = f'<process id="Q" name="Q">{tasks("Pay")}</process>'
    library = load_text(tmp_path, bpmn(EVENTS + call, "s>c c>e", other), "m.bpmn")
    assert library["P"].might_occur("Pay")
    listed = library["P"].tasks(through_calls=True).column("taskLabel")
    assert "(unknown: those of the missing elsewhere)" in listed


def test_a_scope_stands_for_its_tasks(library):
    assert library["P"].might_occur("review")
    assert not library["Q"].might_occur("Review")
    assert library["P"].before("Review").column("previousLabel") == ["Pay"]


def test_a_dead_task_does_not_come_before_a_live_one(library):
    assert "Forgotten" not in library["P"].before("Pay").column("previousLabel")
    assert library["P"].after("Forgotten").column("nextLabel") == ["Pay"]


def test_a_table_tells_namesakes_apart_and_names_the_unlabelled(library):
    text = str(library["P"].tasks())
    assert all(name in text for name in ("Pay (Pay)", "Pay (again)", "(blank)"))
    assert "Read (" not in text


def test_an_accent_is_found_however_it_is_encoded(library):
    assert library["Q"].might_occur("caf\u00e9")


def test_a_name_that_is_no_task_of_the_procedure_is_an_error_and_not_an_empty_answer(library):
    with pytest.raises(ppl_rdf.PplError, match=r"no task in .*Q is named 'Pay'"):
        library["Q"].after("Pay")
    with pytest.raises(ppl_rdf.PplError, match="'Paid' is a ppl:Event"):
        library["P"].after("Paid")


def test_a_variable_takes_one_value(tmp_path, library):
    ran = ppl("query", tmp_path, "--name", "after", "--set", "task=Pay", "--set", "task=Read")
    assert (ran.status, ran.out) == (2, "")


@pytest.mark.parametrize("through", ["", "ttl", "kif"])
def test_an_overwritten_value_flows_no_further(tmp_path, through):
    library = load_text(tmp_path, spark("[seq: [do: (a $x $y)] [set: $y 2] [do: (b $x $y)]]"))
    if through:
        library = load_text(tmp_path, library.serialize(through), f"m.{through}")
        assert library.diagnostics == ()
    flows = {(row.parameterLabel, row.producerLabel) for row in library.named_query("data-flow")}
    assert flows == {("x", "a"), ("y", "set-1")}
    assert library.validate().conforms


def test_named_objects_are_uses_of_their_type(tmp_path):
    domain = "(define (domain d) (:types van - vehicle) (:action go :parameters (?v - vehicle)))"
    (tmp_path / "d.hddl").write_text(domain)
    for name, kind in (("one", "van"), ("two", "vehicle")):
        problem = f"(problem {name}) (:domain d) (:objects V1 - {kind}) (:htn :subtasks (go v1))"
        (tmp_path / f"{name}.hddl").write_text(f"(define {problem})")
    library = ppl_rdf.load(tmp_path)
    assert library.named_query("object-uses", type="van").column("procedureLabel") == ["one"]
    assert len(library.named_query("object-uses", type="vehicle")) == 2


def test_nothing_occurs_in_a_procedure_that_never_applies(tmp_path):
    never = "{defprocedure C cue: [do: (c)] precondition: (False) body: [do: (y)]}"
    library = load_text(tmp_path, spark("[do: (c)]") + never)
    assert library["P"].might_occur("c")
    assert not library["P"].might_occur("y")
