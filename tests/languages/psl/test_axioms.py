import random

import pytest

import ppl_rdf
from ppl_rdf.languages.psl import write
from tests.behaviour.drawn import bpmn, process, spark
from tests.behaviour.generators import random_chart
from tests.behaviour.oracle import TooBigError, World
from tests.command import MODELS, load_text, ppl
from tests.external import shared
from tests.languages.psl.provers import e_status, holds_of_run, real_psl, sentences, z3_refutes

# All that the order of two tasks rests on, as a theory small enough to have a finite model.
SMALL = sentences("""
    (forall (s1 s2 a) (if (min_precedes s1 s2 a) (before (endof s1) (beginof s2))))
    (forall (s o) (if (root_occ s o) (= (beginof o) (beginof s))))
    (forall (s o) (if (leaf_occ s o) (= (endof o) (endof s))))
    (forall (t) (not (before t t)))
    (forall (t u v) (if (and (before t u) (before u v)) (before t v)))
""")


def comes_before(first, then, whole="Goto_Work_by_Car"):
    [goal] = sentences(f"""
        (forall (o p c) (if (occurrence_of o ({whole} p c))
            (exists (a b) (and (occurrence_of a ({first} p c)) (occurrence_of b ({then} p c))
                (subactivity_occurrence a o) (subactivity_occurrence b o)
                (before (endof a) (beginof b))))))""")
    return goal


def predicates(form):
    match form:
        case ["forall" | "exists", _, body]:
            return predicates(body)
        case ["and" | "or" | "not" | "if" | "iff", *parts]:
            return set().union(*map(predicates, parts))
    return {(form[0], len(form))}


@pytest.fixture(scope="module")
def goto_work():
    return sentences(ppl_rdf.load(shared("cases/goto_work.spark")).serialize("psl"))


@pytest.mark.parametrize("whole", ["Goto_Work_by_Car", "goto_work"])
def test_entering_comes_before_driving_by_the_real_ontology(goto_work, whole):
    psl = real_psl()
    assert len(psl) == 96
    goal = comes_before("enter", "drive", whole)
    assert z3_refutes([*psl, *goto_work, ["not", goal]]) == "unsat"


def test_a_second_prover_agrees_given_the_real_axioms_about_order(goto_work):
    """E loses its way among all 96, and a proof from some of them is a proof from all."""
    order = {"min_precedes", "precedes", "earlier", "legal", "before", "root_occ", "leaf_occ", "="}
    chosen = [each for each in real_psl() if {name for name, _ in predicates(each)} <= order]
    assert e_status([*chosen, *goto_work], comes_before("enter", "drive")) == "Theorem"


def test_a_small_theory_shows_the_order_and_not_the_reverse(goto_work):
    theory = [*SMALL, *goto_work]
    assert z3_refutes([*theory, ["not", comes_before("enter", "drive")]]) == "unsat"
    assert z3_refutes([*theory, ["not", comes_before("drive", "enter")]]) == "sat"


def test_the_three_errors_of_the_paper_are_put_right(goto_work):
    text = str(goto_work)
    part, whole = "['enter', '?person', '?car']", "['Goto_Work_by_Car', '?person', '?car']"
    assert f"['subactivity', {part}, {whole}]" in text
    assert "'successor'" not in text
    assert "subactivity_occurrence_of" not in text


def test_only_predicates_of_the_real_ontology_are_used():
    ours = sentences(ppl_rdf.load(MODELS).serialize("psl"))
    assert predicates(["and", *ours]) <= predicates(["and", *real_psl()])


def claim(text, activity):
    """What the axioms say of each occurrence of an activity with no parameters."""
    for sentence in sentences(text):
        match sentence:
            case ["forall", _, ["if", ["occurrence_of", _, name], then]] if name == activity:
                return then
            case ["forall", _, ["not", ["occurrence_of", _, name]]] if name == activity:
                return ["or"]
    return ["and"]


def successful_runs(procedure, chance, tries=12):
    world, runs = World([procedure], limit=200), set()
    for _ in range(tries):
        state, run = world.start, []
        while world.edges[state] and len(run) < 80:
            (step, _), state = chance.choice(world.edges[state])
            run.append(step and step[1])
        if world.ending(state) == "success":
            runs.add(tuple(filter(None, run)))
    return runs


def check_random_charts(seeds):
    """Returns how many runs met a claim that says something."""
    checked = 0
    for seed in seeds:
        catalog = random_chart(seed)
        [procedure] = catalog.procedures.values()
        claimed = claim(write(catalog).files["axioms.clif"], "p")
        try:
            runs = successful_runs(procedure, random.Random(seed)) if claimed != ["and"] else ()
        except TooBigError:
            continue
        for run in sorted(runs)[:6]:
            assert holds_of_run(claimed, run), (seed, run)
            checked += 1
    return checked


def test_the_axioms_hold_of_the_runs_that_brute_force_finds():
    assert check_random_charts(range(40)) > 50


@pytest.mark.parametrize(
    ("body", "allowed", "refused"),
    [
        ("[seq: [do: (a)] [do: (b)]]", ["ab"], ["ba", "a"]),
        ("[seq: [parallel: [do: (a)] [do: (b)]] [do: (c)]]", ["abc", "bac"], ["acb", "ac"]),
        ("[select: (P) [do: (a)] (Q) [do: (b)]]", ["a", "b"], [""]),
        ("[seq: [do: (a)] [while: [] (P) [do: (b)]] [do: (c)]]", ["ac", "abbc"], ["ca"]),
        ("[select: (P) [seq: [do: (a)] [fail: x]] (Q) [do: (b)]]", ["b"], ["a"]),
        ("[try: [do: (a)] [do: (b)] [] [do: (c)]]", ["ab", "c"], ["a", "ba"]),
        ("[seq: [do: (a)] [fail: x]]", [], ["a"]),
        (
            "[seq: [select: (P) [do: (a)] (Q) [do: (b)]] [select: (P) [do: (c)] (Q) [do: (d)]]]",
            ["ac", "bd"],
            ["ca", "db", "a"],
        ),
    ],
)
def test_each_kind_of_block_allows_its_runs_and_no_others(tmp_path, body, allowed, refused):
    claimed = claim(spark(tmp_path, ("goal", body)).serialize("psl"), "P0")
    assert [run for run in allowed + refused if holds_of_run(claimed, run)] == allowed


def test_the_round_of_a_loop_has_its_own_order(tmp_path):
    text = spark(tmp_path, ("goal", "[while: [] (P) [seq: [do: (a)] [do: (b)]]]")).serialize("psl")
    assert claim(text, "P0") == ["and"]
    assert [holds_of_run(claim(text, "P0-round1"), run) for run in ("ab", "ba")] == [True, False]


def test_a_chart_with_no_blocks_keeps_the_order_of_its_mandatory_tasks(tmp_path):
    paths = "start a and1 b and2 d and4 end; and1 c and3 e and4; and2 and3"
    output = write(bpmn(tmp_path, process(paths)).catalog)
    claimed = claim(output.files["axioms.clif"], "p")
    runs = ["abcde", "abdce", "acbed", "acebd", "abcd"]
    assert [holds_of_run(claimed, run) for run in runs] == [True, True, True, False, False]
    assert "only the tasks that p always has" in str(output.diagnostics[1])


def test_recursion_is_not_expanded_and_is_reported(tmp_path):
    again = "[select: (P) [do: ({})] (True) []]"
    library = spark(tmp_path, ("ping", again.format("pong")), ("pong", again.format("ping")))
    output = write(library.catalog)
    assert "The ways to" not in output.files["axioms.clif"]
    assert sum("is recursive" in each.message for each in output.diagnostics) == 2


def test_a_variable_that_changes_is_not_taken_to_keep_its_value(tmp_path):
    loop = "[while: [$x] (Next $x) [seq: [do: (a $x $k)] [do: (b $x $k)]]]"
    text = spark(tmp_path, ("goal $k", f"[seq: [do: (c $y)] [do: (d $y)] {loop}]")).serialize("psl")
    assert all(each in text for each in ("(c ?y)", "(d ?y)", "(a ?x1 ?k)", "(b ?x2 ?k)"))


def test_names_and_text_cannot_change_the_logic(tmp_path):
    program = """{defprocedure before cue: [do: (object $occ $occ1)]
        body: [seq: [do: (|a b)| "it's ) \\\\" $occ)] [do: (root $occ1)]]}"""
    text = load_text(tmp_path, program).serialize("psl")
    assert len(sentences(text)) == 3
    assert "(before-2 ?occ-2 ?occ1)" in text
    assert "(a_b_ 'it\\'s ) \\\\' ?occ-2)" in text
    assert "(occurrence_of ?occ1-2 " in text


def test_the_extension_implies_the_format(tmp_path):
    assert ppl("convert", MODELS, "-o", tmp_path / "all.clif").status == 0
    assert (tmp_path / "all.clif").read_text().startswith("(cl-text ")
