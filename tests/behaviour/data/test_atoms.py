"""The order of a method's steps, and a replay, where preconditions and effects rule some out."""

import random
from itertools import product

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


def replayed(folder, root, events):
    rows = "".join(f"1,{each}\n" for each in events)
    (folder / "log.csv").write_text(f"case,activity\n{rows}", encoding="utf-8")
    return ppl_rdf.load(sorted(folder.glob("*.hddl"))).replay(folder / "log.csv", root).cases[0]


def test_an_effect_on_one_object_leaves_what_is_known_of_another(tmp_path):
    text = DOMAIN % ":ordered-subtasks (and (unlock ?e) (enter ?d))"
    apart = "(?d ?e) :task (visit ?d) :constraints (not (= ?d ?e))"
    (tmp_path / "d.hddl").write_text(text.replace("(?d) :task (visit ?d)", apart), "utf-8")
    case = replayed(tmp_path, "tour", ["unlock", "enter"])
    assert case.status == "unknown" and "preconditions" in case.variant.reason


@pytest.mark.parametrize(
    ("tasks", "rest", "verdict"),
    [
        ("(enter a)", "(:init (open a))", "broken"),
        ("(enter a)", "(:init (open b))", "unknown"),
        ("(unlock b) (enter a)", "(:init)", "unknown"),
        ("(unlock a) (enter a)", "(:init)", "broken"),
        ("(visit a) (enter a)", "(:init)", "broken"),
        ("(visit b) (enter a)", "(:init)", "unknown"),
        ("(pass b) (enter a)", "(:init (open a))", "unknown"),
    ],
)
def test_a_witness_of_a_problem_begins_in_its_first_state(tmp_path, tasks, rest, verdict):
    domain(tmp_path, ":subtasks (unlock ?d)")
    network = f"(:htn :ordered-subtasks (and {tasks}))"
    problem = f"(define (problem p) (:domain d) (:objects a b) {network} {rest})"
    (tmp_path / "p.hddl").write_text(problem, encoding="utf-8")
    (tmp_path / "r.rules").write_text('no "enter" occurs\n', encoding="utf-8")
    library = ppl_rdf.load([tmp_path / "d.hddl", tmp_path / "p.hddl"])
    assert library.check_rules(tmp_path / "r.rules")['no "enter" occurs'].verdict == verdict


TESTS = {
    "(p ?x)": lambda s, x, y, _: x in s,
    "(not (p ?y))": lambda s, x, y, _: y not in s,
    "(= ?x ?y)": lambda s, x, y, _: x == y,
    "(not (= ?x ?y))": lambda s, x, y, _: x != y,
    "(or (p ?y) (not (p ?x)))": lambda s, x, y, _: y in s or x not in s,
    "(forall (?z) (p ?z))": lambda s, x, y, everything: s == everything,
    "(not (exists (?z) (p ?z)))": lambda s, x, y, _: not s,
    "()": lambda *_: True,
}
EFFECTS = {
    "(p ?y)": lambda s, x, y: s | {y},
    "(not (p ?x))": lambda s, x, y: s - {x},
    "(and (p ?y) (not (p ?x)))": lambda s, x, y: s - {x} | {y},
    "(when (p ?x) (not (p ?y)))": lambda s, x, y: s - {y} if x in s else s,
    "(forall (?z) (not (p ?z)))": lambda s, x, y: set(),
}


def can_run(steps, objects, first):
    """Whether any objects for ?u and ?v let all the steps be done, by trying each."""
    for u, v in product(objects, repeat=2):
        state, bound = first, {"?u": u, "?v": v}
        for test, effect, x, y in steps:
            if not TESTS[test](state, bound[x], bound[y], set(objects)):
                break
            state = EFFECTS[effect](state, bound[x], bound[y])
        else:
            return True
    return False


@pytest.mark.parametrize("has_problem", [True, False])
def test_a_case_fits_just_if_trying_all_objects_finds_a_run(tmp_path, has_problem):
    for seed in range(60):
        pick = random.Random(seed).choice
        steps = [
            (pick([*TESTS]), pick([*EFFECTS]), pick(["?u", "?v"]), pick(["?u", "?v"]))
            for _ in range(3)
        ]
        actions = " ".join(
            f"(:action a{n} :parameters (?x ?y) :precondition {test} :effect {effect})"
            for n, (test, effect, _, _) in enumerate(steps)
        )
        tasks = " ".join(f"(a{n} {x} {y})" for n, (_, _, x, y) in enumerate(steps))
        network = f":parameters (?u ?v) :ordered-subtasks (and {tasks})"
        method = "" if has_problem else f"(:task t) (:method root :task (t) {network})"
        text = f"(define (domain d) (:predicates (p ?x)) {method} {actions})"
        (tmp_path / "d.hddl").write_text(text, encoding="utf-8")
        firsts = [set(), {"a"}, {"b"}, {"a", "b"}]
        worlds = [("ab", each) for each in firsts] + [("a", set()), ("a", {"a"})]
        if has_problem:
            worlds = [("ab", first := pick(firsts))]
            facts = " ".join(f"(p {each})" for each in first)
            text = f"(:domain d) (:objects a b) (:htn {network}) (:init {facts})"
            (tmp_path / "p.hddl").write_text(f"(define (problem root) {text})", encoding="utf-8")
        fits = replayed(tmp_path, "root", ["a0", "a1", "a2"]).fits
        assert fits == any(can_run(steps, *world) for world in worlds), seed


PLANNED = """(define (domain d) (:predicates (in ?a ?b) (empty ?a)) (:functions (count ?a))
  (:task top :parameters (?a ?b)) (:task after :parameters (?a ?b))
  (:method first :parameters (?a ?b) :task (top ?a ?b) :precondition TEST
    :ordered-subtasks (and (change ?a ?b) (after ?a ?b) (rest)))
  (:method second :parameters (?a ?b) :task (after ?a ?b) :precondition (not TEST) :subtasks (rest))
  (:action rest :parameters ())
  (:action change :parameters (?a ?b)
    :effect (and (not (in ?a ?b)) (not (empty ?a)) (increase (count ?a) 1))))"""
BELIEVED = """{defprocedure First cue: [do: (top $a $b)] precondition: TEST
  body: [seq: [retract: TEST] [do: (after $a $b)] [do: (rest)]]}
{defprocedure Second cue: [do: (after $a $b)] precondition: (not TEST) body: [do: (rest)]}"""


@pytest.mark.parametrize(
    ("file", "test", "is_dead"),
    [
        ("d.hddl", "(in ?a ?b)", False),
        ("d.hddl", "(empty ?a)", False),
        ("d.hddl", "(= (count ?a) 0)", False),
        ("d.hddl", "(= ?a ?b)", True),
        ("d.spark", "(contains $a $b)", False),
    ],
)
def test_a_belief_can_change_though_it_is_named_like_a_built_in(tmp_path, file, test, is_dead):
    text = PLANNED if file.endswith("hddl") else BELIEVED
    (tmp_path / file).write_text(text.replace("TEST", test), encoding="utf-8")
    library = ppl_rdf.load(tmp_path / file)
    (tmp_path / "d.ttl").write_text(library.serialize(), encoding="utf-8")
    for each in (library, ppl_rdf.load(tmp_path / "d.ttl")):
        assert any(result.problems for result in each.check().results) is is_dead


def test_an_effect_of_a_method_is_not_followed_and_so_proves_nothing(tmp_path):
    domain(tmp_path, ":effect (open ?d) :subtasks (walk ?d)")
    tasks = "(:htn :ordered-subtasks (and (visit a) (visit a)))"
    (tmp_path / "p.hddl").write_text(
        f"(define (problem p) (:domain d) (:objects a) {tasks})", "utf-8"
    )
    assert replayed(tmp_path, "p", ["walk", "walk"]).status == "unknown"
