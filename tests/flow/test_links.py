"""The paper's order relations, against an enumeration of every path through random programs."""

import itertools
import random

import pytest

import ppl_rdf
from ppl_rdf.flow.links import links
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import And, Atom, Not, Or, condition_text
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Gateway, Task
from tests.command import load_text
from tests.external import ROOT

TESTED = (
    "do",
    "seq",
    "seq",
    "select",
    "select",
    "parallel",
    "while",
    "wait",
    "context",
    "set",
    "fail",
)


def tree(rng, size, tags, count):
    """A program as nested tuples. Each task and each test has a name of its own."""
    tag = (
        rng.choice(tags) if size > 1 else rng.choice(["do", "do", "do", "empty", rng.choice(tags)])
    )
    parts = [tree(rng, size // 2, tags, count) for _ in range(rng.randint(2, 3) * (size > 1))]
    parts = parts or [("empty",), ("empty",)]
    match tag:
        case "do":
            return ("do", f"a{next(count)}")
        case "context":
            return ("context", f"P{next(count)}")
        case "seq" | "parallel":
            return (tag, parts)
        case "select" | "wait":
            tests = [f"P{next(count)}" for _ in parts]
            if tag == "select" and rng.random() < 0.6:
                tests[-1] = "True"
            return (tag, list(zip(tests, parts, strict=True)))
        case "while" | "forall":
            return (tag, f"P{next(count)}", parts[0])
        case "try":
            return ("try", parts[0], parts[1], tree(rng, size // 2, tags, count))
        case _:
            return (tag,)


def text(node):
    match node:
        case ("do" | "context" as tag, name):
            return f"[{tag}: ({name})]"
        case ("seq" | "parallel" as tag, parts):
            return f"[{tag}: {' '.join(map(text, parts))}]"
        case ("select" | "wait" as tag, branches):
            return f"[{tag}: {' '.join(f'({test}) {text(body)}' for test, body in branches)}]"
        case ("while" | "forall" as tag, test, body):
            return f"[{tag}: [] ({test}) {text(body)}]"
        case ("try", guard, then, otherwise):
            return f"[try: {text(guard)} {text(then)} [] {text(otherwise)}]"
    return {"set": "[set: $x 1]", "fail": '[fail: "no"]', "empty": "[]"}[node[0]]


def passing(tests, paths):
    return [(task, [*tests, *others]) for task, others in paths]


def paths(node, onward, failing, found):
    """Each path from here to a task, as (task, tests passed). Records what follows each task."""
    match node:
        case ("do", name):
            found[name] = onward + passing([None], failing)
            return [(name, [])]
        case ("seq", parts):
            for part in reversed(parts):
                onward = paths(part, onward, failing, found)
            return onward
        case ("parallel", parts):
            return [path for part in parts for path in paths(part, onward, failing, found)]
        case ("select" | "wait" as tag, branches):
            every, earlier = [], []
            for test, body in branches:
                own = [] if test == "True" else [(test, True)]
                every += passing([*earlier, *own], paths(body, onward, failing, found))
                earlier.append((test, False))
            return every + (passing(earlier, failing) if tag == "select" and test != "True" else [])
        case ("while" | "forall", test, body):
            leaving = passing([(test, False)], onward)
            head = passing([(test, True)], paths(body, [], failing, {})) + leaving
            paths(body, head, failing, found)
            return head
        case ("try", guard, then, otherwise):
            handled = paths(otherwise, onward, failing, found)
            return paths(guard, paths(then, onward, failing, found), handled, found)
        case ("context", test):
            return passing([(test, True)], onward) + passing([(test, False)], failing)
        case ("set",):
            return onward + passing([None], failing)
    return failing if node == ("fail",) else onward


def holds(condition, true):
    match condition:
        case Atom(predicate):
            return true(predicate)
        case Not(operand):
            return not holds(operand, true)
        case And(parts):
            return all(holds(part, true) for part in parts)
        case Or(parts):
            return any(holds(part, true) for part in parts)


def program(tmp_path, body):
    return load_text(tmp_path, f"{{defprocedure P cue: [do: (p)] body: {body}}}")


@pytest.mark.parametrize("seed", range(20))
def test_the_relations_in_the_graph_are_those_of_all_paths(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(15):
        node, found = tree(rng, 8, (*TESTED, "try", "forall"), itertools.count()), {}
        paths(node, [], [], found)
        library = program(tmp_path, text(node))

        def pairs(relation, library=library):
            query = f"SELECT ?a ?b {{ [ rdfs:label ?a ; ppl:{relation} [ rdfs:label ?b ] ] }}"
            return set(map(tuple, library.query(query)))

        every = {(a, b) for a, after in found.items() for b, _ in after}
        plain = {(a, b) for a, after in found.items() for b, tests in after if not tests}
        assert pairs("mayBeFollowedBy") == every, text(node)
        assert pairs("followedBy") == plain, text(node)
        assert pairs("conditionalFollowedBy") == every - plain, text(node)


@pytest.mark.parametrize("seed", range(20))
def test_a_link_holds_just_when_some_path_is_open(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(15):
        node, found = tree(rng, 8, TESTED, itertools.count()), {}
        found[""] = paths(node, [], [], found)
        chart = program(tmp_path, text(node))["P"].model.chart
        for before, after, _, condition in links(chart):
            if after and condition is not None:
                origin = chart[before].label if before else ""
                ways = [tests for task, tests in found[origin] if task == chart[after].label]
                for trial in range(30):

                    def true(name, trial=trial):
                        return random.Random(f"{trial}{name}").random() < 0.5

                    expected = any(all(true(name) == value for name, value in way) for way in ways)
                    assert holds(condition, true) == expected, text(node)


@pytest.mark.parametrize("seed", range(200))
def test_any_tangle_of_gateways_gives_the_condition_of_reaching_through_it(seed):
    rng = random.Random(seed)
    gateways = [f"g{n}" for n in range(5)]
    pairs = {(rng.choice(gateways), rng.choice([*gateways, "b"])) for _ in range(12)}
    arcs = [Arc(a, b, Atom(a + b)) for a, b in sorted(pairs)]
    tasks = [Task(id=name, event_type=Name(name)) for name in "ab"]
    chart = Chart((*tasks, *(Gateway(id=g) for g in gateways)), (Arc("a", "g0"), *arcs))
    found = [link.condition for link in links(chart) if link[:2] == ("a", "b")]
    for _ in range(50):
        open_arcs = {a + b for a, b in sorted(pairs) if rng.random() < 0.6}
        reached = ["g0"]
        for step in reached:
            reached += [
                b for a, b in pairs if a == step and a + b in open_arcs and b not in reached
            ]
        assert any(holds(each, open_arcs.__contains__) for each in found) == ("b" in reached)


@pytest.mark.parametrize("last", ["(True) [set: $y 2]", "(Q $x) [set: $y 2]"])
def test_forty_choices_in_a_row_stay_small(tmp_path, last):
    choices = " ".join(f"[select: (P{n} $x) [set: $y 1] {last}]" for n in range(40))
    library = program(tmp_path, f"[seq: [do: (a $x)] {choices} [do: (b)]]")
    assert library["P"].might_occur("b")
    assert library["P"].after("a").column("nextLabel")[0] == "b"
    assert len(library.serialize()) < 500_000


def test_a_chain_of_ten_thousand_steps(tmp_path):
    library = program(tmp_path, f"[seq: {' '.join(f'[do: (a{n} $x)]' for n in range(10_000))}]")
    assert library.validate().conforms
    assert library["P"].might_occur("a9999")
    assert library["P"].after("a9998").column("nextLabel") == ["a9999"]


def test_a_later_branch_carries_the_negations_of_earlier_tests(tmp_path):
    body = "[seq: [do: (a)] [select: (P) [do: (b)] (Q) [do: (c)] (True) []]]"
    chart = program(tmp_path, body)["P"].model.chart
    conditions = {
        link.after or link.outcome: condition_text(link.condition)
        for link in links(chart)
        if link.before == "a-1" and link.condition
    }
    assert conditions == {
        "b-1": "(P)",
        "c-1": "(and (not (P)) (Q))",
        "success": "(and (not (P)) (not (Q)))",
    }


def test_brief_links_differ_only_in_what_their_conditions_say():
    def outline(chart, **how):
        return [(*link[:3], link.condition is None) for link in links(chart, **how)]

    charts = [p.chart for p in ppl_rdf.load(ROOT / "examples/models").catalog.procedures.values()]
    assert {plain for chart in charts for *_, plain in outline(chart)} == {True, False}
    assert all(outline(chart, brief=True) == outline(chart) for chart in charts)
