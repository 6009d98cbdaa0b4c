import random
import re

import pytest

import ppl_rdf
from ppl_rdf.languages import hddl
from ppl_rdf.model.conditions import And, Atom, Not, condition_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input
from ppl_rdf.model.sources import DeclarationKind
from ppl_rdf.model.terms import Variable
from tests.external import ROOT, shared
from tests.planning.orders import closure, precedence
from tests.round_trips import sources

DELIVERY = sorted((ROOT / "examples" / "models").glob("delivery*.hddl"))


def linked(files):
    read = [hddl.read(Input(path, text.encode()))[0] for path, text in files.items()]
    return {source.path: source for source in map(hddl.linker(read), read)}


def domain(body):
    return linked({"d.hddl": f"(define (domain d) (:task t) (:action a)\n{body})"})["d.hddl"]


def test_a_method_is_a_procedure_for_its_task():
    catalog = ppl_rdf.load(DELIVERY).catalog
    method = catalog.find("deliver-by-van")
    assert [argument.role for argument in method.cue.arguments] == ["parcel", "to"]
    assert [str(each.object_type) for each in method.parameters] == [
        "parcel",
        "van",
        *["place"] * 2,
    ]
    assert [each.name for each in catalog.callees(method.chart["fetch"])] == [
        "already-there",
        "drive-on",
    ]
    assert [catalog.callees(task) for task in catalog.find("monday").chart.tasks] == [[method]] * 2


def test_names_ignore_case_and_keep_their_first_spelling():
    source = domain("""(:METHOD m :parameters (?X -Truck) :task (T) :tasks (and (DRIVE ?x)))
        (:types TRUCK) (:predicates (truck ?x)) (:action Drive :parameters (?Who - truck))""")
    (task,) = source.procedures[0].chart.tasks
    assert (task.label, task.event_type.key, str(task.event_type)) == ("DRIVE", "drive", "Drive")
    assert (task.arguments[0].value, task.arguments[0].role) == (Variable("x"), "who")
    assert not source.diagnostics


def test_object_is_no_type_and_a_type_may_be_declared_twice():
    source = domain("(:types a b - object c - a c - b object)")
    types = [each for each in source.declarations if each.declares is DeclarationKind.OBJECT_TYPE]
    parents = {str(each.name): list(map(str, each.parents)) for each in types}
    assert parents == {"a": [], "b": [], "c": ["a", "b"]}


def test_constraints_join_the_precondition_and_keep_their_text():
    source = domain("""(:method m :parameters (?a ?b) :task (t) :precondition (P ; why
        ?a) :constraints (not (= ?a ?b)))""")
    a, b = Variable("a"), Variable("b")
    precondition = source.procedures[0].precondition
    assert precondition == And((Atom("p", (a,)), Not(Atom("=", (a, b)))))
    assert condition_text(precondition) == "(and (P ?a) (not (= ?a ?b)))"


@pytest.mark.parametrize("seed", range(60))
def test_the_chart_has_just_the_order_given(seed):
    chance = random.Random(seed)
    ids = [f"s{number}" for number in range(chance.randint(0, 8))]
    pairs = [(a, b) for a in ids for b in ids if a < b and chance.random() < 0.3]
    subtasks = " ".join(f"({each} (a))" for each in chance.sample(ids, len(ids)))
    ordering = " ".join(chance.choice(["(< {} {})", "({} < {})"]).format(*pair) for pair in pairs)
    source = domain(f"(:method m :task (t) :subtasks (and {subtasks}) :ordering (and {ordering}))")
    chart = source.procedures[0].chart
    assert sorted(task.id for task in chart.tasks) == ids
    assert precedence(chart) == closure(pairs)


def test_a_long_network_needs_no_deep_recursion():
    source = domain(f"(:method m :task (t) :ordered-subtasks (and {'(a)' * 3000}))")
    assert len(source.procedures[0].chart.arcs) == 3001


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("(:method m :subtasks ())", "2:1: error: the method m has no :task"),
        ("(:method m :task (t) :tasks (x (a)) :ordering (< x y))", "no subtask has the id y"),
        ("(:method m :task (t) :tasks (x (a)) :ordering (< x x))", "has a cycle"),
        ("(:action b :parameters (x))", "2:25: error: expected a variable"),
        ("(:action b :effect)", ":effect has no value"),
        ("(:action b :effect (not (p) (q)))", "not takes 1 operand, not 2"),
        ("(:types a -)", "a type must follow"),
        (") (define (domain e)", "a second domain"),
    ],
)
def test_bad_input_is_explained(body, message):
    with pytest.raises(InputError, match=re.escape(message)):
        domain(body)


def test_what_is_not_understood_is_kept_and_reported():
    source = domain("(:derived (p) (q)) (:method m :task (t) :effect (p) :tasks (typo))")
    assert source.declarations[-1].annotations[0].text == "(:derived (p) (q))"
    assert source.procedures[0].annotations == (("effect", "(p)"),)
    assert [each.message.split()[0] for each in source.diagnostics] == [":derived", ":effect", "no"]


@pytest.mark.parametrize(
    ("domains", "chosen", "remark"),
    [
        ({"a/d.hddl": "blocks t", "b/d.hddl": "blocks t"}, "a/d.hddl", ""),
        ({"b/d.hddl": "blocks other", "c/d.hddl": "BLOCKS t"}, "c/d.hddl", ""),
        ({"a/p1-domain.hddl": "blocks t", "a/p2-domain.hddl": "blocks t"}, "a/p1-domain.hddl", ""),
        ({"a/d.hddl": "misnamed t", "b/d.hddl": "blocks t"}, "a/d.hddl", "is taken with a/d.hddl"),
        ({"b/d.hddl": "blocks t", "cc/d.hddl": "blocks t"}, "a/p1.hddl", "any of b/d.hddl, cc/d"),
        ({"ab/d.hddl": "blocks t", "b/d.hddl": "blocks t"}, "a/p1.hddl", "could be any of"),
        ({"b/d.hddl": "other t"}, "a/p1.hddl", "is not among the files"),
    ],
)
def test_a_problem_finds_its_domain(domains, chosen, remark):
    files = {p: "(define (domain {}) (:task {}))".format(*d.split()) for p, d in domains.items()}
    files["a/p1.hddl"] = "(define (problem p) (:domain blocks) (:htn :subtasks (t)))"
    problem = linked(files)["a/p1.hddl"]
    assert problem.package == problem.procedures[0].chart.tasks[0].event_type.space == chosen
    assert [remark in each.message for each in problem.diagnostics] == [True] * bool(remark)


@pytest.mark.parametrize("folder", ["examples", "corpora/hddl", "corpora/pddl"])
def test_real_files_conform_and_survive_the_graph(folder, tmp_path):
    root = ROOT / folder if folder == "examples" else shared(folder)
    library = ppl_rdf.load(sorted(root.rglob("*.[hp]ddl")))
    assert library.validate().conforms
    library.save(tmp_path / "all.ttl")
    assert sources(ppl_rdf.load(tmp_path / "all.ttl")) == sources(library)
