import pytest

import ppl_rdf
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from tests.behaviour.drawn import bpmn, branches, process, spark
from tests.external import shared


@pytest.mark.parametrize(
    ("assumed", "occurs"),
    [
        ([], "sometimes"),
        (["(> $price 2000)"], "always"),
        (["(> $price 3000)"], "always"),
        (["price >= 2000.5"], "always"),
        (["(>= $price 2000)"], "sometimes"),
        (["(= $price 900)"], "never"),
        (["(not (> $price 2000))"], "never"),
    ],
)
def test_authorization(assumed, occurs):
    report = ppl_rdf.load(shared("cases/purchase.spark")).relations(assume=assumed)
    assert report["Purchase_Laptop"].occurs("get_authorization") == occurs


def test_an_assumption_on_a_callee_s_own_variable():
    report = ppl_rdf.load(shared("cases/purchase.spark")).relations(
        "Purchase_Laptop", assume=["(> $price 2000)", "(not (Available $manager))"]
    )
    involvement = report.involvement(report["Purchase_Laptop"])
    assert "ask_deputy" in map(str, involvement.must)
    assert "ask_manager" not in map(str, involvement.may)


def test_assumptions_follow_arguments_and_not_names(tmp_path):
    library = spark(
        tmp_path,
        ("buy $price $tip", "[do: (pay $tip $price)]"),
        (
            "pay $price $sum",
            "[select: (> $price 9) [do: (thank)] (> $sum 9) [do: (sign)] (True) []]",
        ),
    )
    report = library.relations("P0", assume=["(= $price 5)"])
    assert set(map(str, report.involvement(report["P0"]).may)) == {"pay", "thank"}


@pytest.mark.parametrize(
    ("assumed", "occurs"),
    [
        ("Invoice approved? = yes", "always"),
        ("invoice  APPROVED = no", "never"),
        ("Invoice approved? != yes", "never"),
    ],
)
def test_an_answer_settles_its_gateway(assumed, occurs):
    library = ppl_rdf.load(shared("corpora/bpmn/miwg/reference/C.1.1.bpmn"))
    (found,) = library.relations(assume=assumed)
    assert found.occurs("Prepare Bank Transfer") == occurs


@pytest.mark.parametrize(
    ("assumed", "message"),
    [
        (["(> $prize 2000)"], r"bears on no condition.*\n  \(> \$price 2000\)"),
        (["(> $price 9)", "(< $price 9)"], "cannot all hold"),
        ([" "], "empty"),
        (["(> $price"], "bears on no condition"),
    ],
)
def test_unusable_assumptions(assumed, message):
    with pytest.raises(InputError, match=message):
        ppl_rdf.load(shared("cases/purchase.spark")).relations(assume=assumed)


def test_cleaning_up_before_a_failure_can_happen_but_is_not_required(tmp_path):
    body = '[seq: [do: (a)] [select: (P) [do: (b)] (True) [do: (tidy) fail: "no"]]]'
    found = spark(tmp_path, ("go", body)).relations()["P0"]
    assert (found.occurs("b"), found.occurs("tidy")) == ("always", "sometimes")
    assert found.holds("a", Relation.MAY_PRECEDE, "tidy")
    assert not found.holds("tidy", Relation.REQUIRES, "a")


def test_mandatory_for_an_action_means_in_every_way_of_doing_it(tmp_path):
    library = spark(
        tmp_path,
        ("go", "[do: (pack) do: (drive)]"),
        ("go", "[do: (walk) do: (go)]"),
        ("go", "[do: (pack) do: (fly)]"),
    )
    involvement = library.analysis.action_involvement("go")
    assert set(map(str, involvement.must)) == {"pack"} and len(involvement.may) == 5


def test_nothing_inside_a_handled_call_is_mandatory(tmp_path):
    report = spark(tmp_path, ("go", "[try: [do: (a)] [] [] []]"), ("a", "[do: (b)]")).relations()
    assert set(map(str, report.involvement(report["P0"]).must)) == {"a"}


def test_many_branches(tmp_path):
    found = bpmn(tmp_path, process(branches(40))).relations()["p"]
    assert found.exact and len(found.related("b7", Relation.CONCURRENT)) == 78
    assert [task.id for task in found.related("a7", Relation.ALWAYS_PRECEDES)] == ["b7"]
    assert found.evidence("b39", Relation.MAY_PRECEDE, "a0").labels[-1] == "a0"


def test_a_spent_budget_leaves_answers_open(tmp_path):
    found = bpmn(tmp_path, process(f"{branches(8, 'or')}; or1 end9")).relations(budget=10)["p"]
    assert not found.exact and found.holds("a1", Relation.EXCLUDES, "b2") is None
    assert {found.occurs(task) for task in found.tasks} <= {"unknown", "sometimes"}
    assert not any(found.related(task, Relation.REQUIRES) for task in found.tasks)


def test_names_of_tasks(tmp_path):
    found = spark(tmp_path, ("go", "[do: (look) do: (look)]")).relations()["P0"]
    assert found.holds("look-1", Relation.ALWAYS_PRECEDES, "look-2")
    with pytest.raises(AmbiguousNameError, match="look-2"):
        found.occurs("look")
    with pytest.raises(UnknownNameError, match="did you mean 'look'"):
        found.occurs("lok")


def test_a_compound_task_with_no_method_cannot_be_done(tmp_path):
    (tmp_path / "domain.hddl").write_text(
        """(define (domain d) (:task go :parameters ()) (:task fly :parameters ())
          (:method by-air :parameters () :task (go) :ordered-subtasks (and (fly) (land)))
          (:method on-foot :parameters () :task (go) :ordered-subtasks (walk))
          (:action walk :parameters ()) (:action land :parameters ()))"""
    )
    library = ppl_rdf.load(tmp_path)
    assert library.relations()["by-air"].succeeds is False
    involvement = library.analysis.action_involvement("go").to_json()
    assert (involvement["always"], involvement["sometimes"]) == (["walk"], ["fly"])
