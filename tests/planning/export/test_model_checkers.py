"""CSP# and Promela, run by an interpreter and by Spin."""

import re
import subprocess

import pytest

import ppl_rdf
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.planning import Planner
from tests.external import program
from tests.planning.oracle import World
from tests.planning.pat import Model
from tests.planning.problems import TALK_OPTIMA, example, instance, random_problem, sources

AWKWARD = (
    """(define (domain d) (:constants if a-b a_b goal 1st)
    (:predicates (do ?if) (count) (x ?x)) (:functions (max) (int ?x))
    (:action do :parameters (?x) :precondition (not (do ?x))
      :effect (and (do ?x) (when (do if) (count)) (when (count) (not (count)))
        (increase (max) 2))))""",
    """(define (problem p) (:domain d) (:init (= (max) 0))
    (:goal (and (count) (do a-b) (not (do a_b)))) (:metric minimize (max)))""",
)


def translate(texts, to):
    return ppl_rdf.load(sources(*texts)).serialize(to)


def texts_of(name):
    return [file.read_text() for file in example(name)]


def easy_board():
    """A board eight moves from the goal."""
    domain, problem = texts_of("puzzle-rand2")
    cells = [
        f"(at t{t} c{c})" if t else f"(blank c{c})"
        for c, t in enumerate([1, 4, 2, 6, 3, 5, 7, 8, 0])
    ]
    return domain, re.sub(r"\(:init .*", f"(:init {' '.join(cells)}", problem)


def spin(model, folder, bound):
    """The plan in Spin's counter-example, or None if a complete search finds none."""
    program("gcc")
    (folder / "model.pml").write_text(model)
    command = [program("spin"), *([] if bound is None else [f"-DBOUND={bound}"])]

    def run(*command):
        return subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=True
        ).stdout

    run(*command, "-a", "model.pml")
    run("gcc", "-O0", "-DSAFETY", "-o", "pan", "pan.c")
    report = run("./pan", "-m200000", "-w20")
    assert "too small" not in report
    if "errors: 0" in report:
        return None
    if "pan:1: invalid end state" in report:
        assert "grew too large" in run(*command, "-t", "model.pml")
        return "overflow"
    assert "assertion violated" in report
    return re.findall(r"^\s*(\(.*\))$", run(*command, "-t", "model.pml"), re.MULTILINE)


@pytest.mark.parametrize("name", ["bridge-seed-4", "bridge-cost-5"])
def test_spin_crosses_the_bridge_at_the_optimum_and_not_below(name, tmp_path):
    model, optimum = translate(texts_of(name), "promela"), TALK_OPTIMA[name]
    assert World(*texts_of(name)).cost(spin(model, tmp_path, optimum)) == optimum
    assert spin(model, tmp_path, optimum - 1) is None


def test_spin_solves_a_board(tmp_path):
    texts = texts_of("puzzle-rand2")
    assert World(*texts).cost(spin(translate(texts, "promela"), tmp_path, 20)) == 20


def test_spin_needs_no_bound_and_takes_any_names(tmp_path):
    assert World(*AWKWARD).cost(spin(translate(AWKWARD, "promela"), tmp_path, None))


def test_spin_agrees_on_numbers_and_conditional_effects(tmp_path):
    texts = random_problem(24, "numeric")
    optimum = Planner().solve(instance(*texts)).cost
    assert World(*texts).cost(spin(translate(texts, "promela"), tmp_path, optimum)) == optimum


@pytest.mark.parametrize(
    "name", ["bridge-seed-4", "bridge-cost-4", "bridge-seed-6", "bridge-cost-7"]
)
def test_the_csp_model_has_the_optimum(name):
    model, optimum = Model(translate(texts_of(name), "csp")), TALK_OPTIMA[name]
    assert model.optimum() == optimum
    assert model.optimum(bound=optimum - 1) is None


def test_the_csp_model_solves_a_board():
    optimum = Planner().solve(instance(*easy_board())).cost
    assert Model(translate(easy_board(), "csp")).optimum(bound=optimum + 1) == optimum > 4


def test_csp_keeps_names_where_it_can():
    assert "StoN(x, y) = [at[x][south] == 1" in translate(texts_of("bridge-seed-4"), "csp")
    assert Model(translate(AWKWARD, "csp")).optimum(counters=["max_"]) == 4


@pytest.mark.parametrize("to", ["csp", "promela"])
def test_a_problem_translates_the_same_from_its_graph(to, tmp_path):
    library = ppl_rdf.load(example("bridge-seed-4"))
    library.save(tmp_path / "bridge.ttl")
    assert ppl_rdf.load(tmp_path / "bridge.ttl").serialize(to) == library.serialize(to)


@pytest.mark.parametrize("to", ["csp", "promela"])
def test_what_cannot_be_said_is_refused(to):
    domain, problem = texts_of("bridge-seed-4")
    with pytest.raises(InputError, match=r"whole numbers, and not 2\.5"):
        translate((domain, problem.replace(") 25)", ") 2.5)")), to)
    with pytest.raises(InputError, match="a PDDL problem is needed"):
        ppl_rdf.load(example("bridge-seed-4")[0]).serialize(to)
    with pytest.raises(InputError, match="needs its domain, bridge-seed"):
        ppl_rdf.load(example("bridge-seed-4")[1]).serialize(to)


def growing(effect, goal, first=1):
    return (
        f"(define (domain d) (:functions (x)) (:action grow :parameters () :effect {effect}))",
        f"(define (problem p) (:domain d) (:init (= (x) {first})) (:goal {goal}))",
    )


@pytest.mark.parametrize(
    "texts",
    [
        growing("(scale-up (x) 2)", "(< (x) 0)"),  # 32 bits would find a plan
        growing("(increase (x) 65536)", "(> (* (x) (x)) 2147483647)", 0),  # or miss one
    ],
)
def test_a_number_that_outgrows_32_bits_gives_no_verdict(texts, tmp_path):
    assert spin(translate(texts, "promela"), tmp_path, 40) == "overflow"
    model = Model(translate(texts, "csp"))
    assert model.optimum(bound=40) is None
    assert model.overflows


def test_large_numbers_that_fit_are_exact():
    model = Model(translate(growing("(scale-up (x) 2)", "(> (x) 200000000)"), "csp"))
    assert model.optimum(bound=28) == 28
    assert not model.overflows


@pytest.mark.parametrize("to", ["csp", "promela"])
def test_arithmetic_that_overflows_at_once_is_refused(to):
    with pytest.raises(InputError, match=r"which \(\* \(x\) \(x\)\) may not fit"):
        translate(growing("(increase (x) 1)", "(< (* (x) (x)) 0)", 50_000), to)
