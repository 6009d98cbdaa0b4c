"""The order of a method's steps, and a replay, where preconditions and effects rule some out."""

import pytest

import ppl_rdf
from ppl_rdf.behaviour import Occurs, Relation

DOMAIN = """(define (domain d) (:requirements :hierarchy) (:predicates (open ?d))
  (:task visit :parameters (?d)) (:task pass :parameters (?d))
  (:method tour :parameters (?d) :task (visit ?d) :precondition (not (open ?d)) %s)
  (:method through :parameters (?e) :task (pass ?e) :precondition (open ?e) :subtasks (walk ?e))
  (:action unlock :parameters (?x) :effect (open ?x))
  (:action enter :parameters (?x) :precondition (open ?x))
  (:action walk :parameters (?x)))"""


def domain(folder, subtasks):
    (folder / "d.hddl").write_text(DOMAIN % subtasks, encoding="utf-8")
    return ppl_rdf.load(folder / "d.hddl")


def relations(library):
    return library.analysis.of(library.catalog.find("tour")).relations


def test_an_order_that_preconditions_rule_out_is_not_claimed(tmp_path):
    found = relations(domain(tmp_path, ":subtasks (and (enter ?d) (unlock ?d))"))
    assert found.holds("unlock", Relation.MAY_PRECEDE, "enter") is True
    assert found.holds("enter", Relation.MAY_PRECEDE, "unlock") is None
    assert found.holds("enter", Relation.CONCURRENT, "unlock") is None
    assert found.holds("unlock", Relation.ALWAYS_PRECEDES, "enter") is None
    assert found.occurs("enter") is Occurs.ALWAYS and not found.exact


def test_a_step_that_can_never_be_done_is_not_said_to_occur(tmp_path):
    found = relations(domain(tmp_path, ":ordered-subtasks (and (enter ?d) (unlock ?d))"))
    assert found.occurs("enter") is Occurs.UNKNOWN
    assert found.holds("unlock", Relation.MAY_PRECEDE, "enter") is False


def test_orders_that_preconditions_allow_stay_exact(tmp_path):
    found = relations(domain(tmp_path, ":subtasks (and (walk ?d) (unlock ?d))"))
    assert found.holds("walk", Relation.CONCURRENT, "unlock") and found.exact


@pytest.mark.parametrize(
    ("second", "events", "status"),
    [
        ("enter", "unlock enter", "succeeded"),
        ("enter", "enter unlock", "unknown"),
        ("pass", "unlock walk", "succeeded"),
        ("pass", "walk unlock", "unknown"),
    ],
)
def test_a_case_fits_only_if_its_preconditions_can_hold(tmp_path, second, events, status):
    library = domain(tmp_path, f":subtasks (and ({second} ?d) (unlock ?d))")
    rows = "".join(f"1,{each}\n" for each in events.split())
    (tmp_path / "log.csv").write_text(f"case,activity\n{rows}", encoding="utf-8")
    assert library.replay(tmp_path / "log.csv", "tour").cases[0].status == status
