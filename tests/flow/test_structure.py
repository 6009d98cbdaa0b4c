import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, permutations

import pytest

from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.flow.structure import recover
from ppl_rdf.languages import spark
from ppl_rdf.model.blocks import Choice, Loop, Nested, Parallel, Series, Try, Unstructured
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import TRUE, Atom, condition_text
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    Outcome,
    Scope,
    Send,
    Start,
    Task,
    Trigger,
    TriggerKind,
    Wait,
)
from tests.flow.traces import block_traces, chart_traces
from tests.random_spark import random_program

BOUND = 5
MESSAGE = (Trigger(TriggerKind.MESSAGE, "m"),)
MODES = {"X": Mode.EXCLUSIVE, "P": Mode.PARALLEL, "O": Mode.INCLUSIVE, "D": Mode.DEFERRED}
OUTCOMES = {"E": Outcome.SUCCESS, "F": Outcome.FAILURE, "T": Outcome.TERMINATE}


def step(name):
    """The first letter tells the kind. `Ha` is a handler on the task `a`."""
    letter = name[0]
    if letter in MODES:
        return Gateway(id=name, mode=MODES[letter])
    if letter in OUTCOMES:
        return End(id=name, outcome=OUTCOMES[letter])
    if letter in "HN":
        triggers = (Trigger(TriggerKind.FAILURE),)
        return Handler(id=name, host=name[1:], triggers=triggers, interrupting=letter == "H")
    if letter in "WM":
        return (Wait if letter == "W" else Start)(id=name, triggers=MESSAGE)
    return Start(id=name) if letter == "S" else Task(id=name, event_type=Name(name))


def chart(paths):
    """Paths are separated by commas. In one, `X p?a` tests p, and `X ?a` is the default."""
    names, arcs = {}, []
    for path in paths.split(","):
        words = [word.rpartition("?") for word in path.split()]
        names.update(dict.fromkeys(name for _, _, name in words))
        for (_, _, source), (test, mark, target) in pairwise(words):
            arcs.append(Arc(source, target, Atom(test) if test else None, None, mark > test == ""))
    return Chart(tuple(map(step, names)), tuple(arcs))


def shape(block):
    match block:
        case Series(items):
            return " ".join(map(shape, items))
        case Parallel(_, branches):
            return f"({' & '.join(sorted(map(shape, branches)))})"
        case Choice(gateway, branches):
            tests = [f"{condition_text(b.condition)}?" if b.condition else "" for b in branches]
            bodies = sorted(test + shape(b.body) for test, b in zip(tests, branches, strict=True))
            return f"({(' | ' if gateway.mode is not Mode.INCLUSIVE else ' / ').join(bodies)})"
        case Loop(_, condition, body, before):
            test = condition_text(condition) if condition else ""
            return f"<{shape(before)}; {test}; {shape(body)}>"
        case Try(guard, then, catches):
            return (
                f"[{shape(guard)}: {' ! '.join([shape(then), *(shape(c.body) for c in catches)])}]"
            )
        case Nested(_, body):
            return f"{{{shape(body)}}}"
    return block.id


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("S a b E", "a b"),
        ("a b, c", "(a b & c)"),
        ("S a b P d, a c P", "a (b & c) d"),
        ("S X a c E, X b c", "(a | b) c"),
        ("S a p?b d, a ?c d", "a ((p)?b | c) d"),
        ("S a p?b O d, a q?c O", "a ((p)?b / (q)?c) d"),
        ("S a p?b O d, a c O", "a ((True)?c / (p)?b) d"),
        ("S X1 a X2 c E, X1 b X2 d E", "(a | b) (c | d)"),
        ("S P1 a P2 c, P1 b P2 d", "(a & b) (c & d)"),
        ("S X1 a X3 d, X1 X2 b X3, X2 c X3", "((b | c) | a) d"),
        ("S X p?a c e, X q?b c, X ?d e", "((or (p) (q))?((p)?a | (q)?b) c | d) e"),
        ("S X1 a X4 d, X1 X2 b X3 X4, X2 c X4, X1 e X3", "((b | c) | a | e) d"),
        ("S P1 a O d, P1 X b O, X c O", "((b | c) & a) d"),
        ("S X a E1, X b c E2", "(a | b c)"),
        ("S P a E, P b X E, P c X", "(a & b & c)"),
        ("S X1 a X2 b E, X1 F, X2 F", "( | F) a ( | F) b"),
        ("S P a F, P b c E", "(a F & b c)"),
        ("S X a T, X b E", "(a T | b)"),
        ("S X1 a c E, X1 X2 b c, X2 T", "(( | T) b | a) c"),
        ("S a X p?b a, X ?c", "<a; (p); b> c"),
        ("S a X ?a, X p?c", "<a; (not (p)); > c"),
        ("S X p?a X, X ?b", "<; (p); a> b"),
        ("S a X b a, X c a, X d, X e", "<a; ; (b | c)> (d | e)"),
        ("S a X1 b X2 E, X1 a, X2 a", "<<a; ; > b; ; >"),
        ("S a X1 c E1, X1 b X2 a, X2 E2", "<a; ; b ( | E2)> c"),
        ("S X1 a c X3 E, X1 X2 b c, X2 X3", "(( | E) b | a) c"),
        ("S a E, Ha b a", "<; (True); [a: E ! ] b>"),
        ("S a b a", "<; (True); a b>"),
        ("S a b d, Ha c d", "[a: b ! c] d"),
        ("S a b E1, Ha c E2", "[a: b ! c]"),
        ("S a b E, Ha c F", "[a:  ! c F] b"),
        ("S D W1 a c, D W2 b c", "(W1 a | W2 b) c"),
        ("M1 a c, M2 b c", "(M1 a | M2 b) c"),
        ("a P1 c, a P2 d, b P1, b P2", "(a & b) (c & d)"),
        ("a b P1 c P2 d, a P1, b P2", "a b c d"),
    ],
)
def test_known_shapes(paths, expected):
    assert shape(recover(chart(paths))) == expected


@pytest.mark.parametrize(
    ("paths", "at_fault"),
    [
        ("S X a P c, X b P", {"X", "P"}),
        ("S P a X c, P b X", {"P", "X"}),
        ("S a X1 b X2 a, X1 c e, X2 d e", {"a", "X1", "X2", "e"}),
        ("S P a O c, P X b O, X d F", {"P", "O"}),
        ("S a E, b E", {"b"}),
        ("S a E, Na b E", {"Na"}),
        ("S a c, Ha b a", {"a"}),
        ("S a p?b d, a q?c d", {"a", "d"}),
        ("S D W1 a D, D W2 b", {"D"}),
        ("a c, a P d, b P", {"a", "P"}),
    ],
)
def test_the_steps_at_fault_are_named(paths, at_fault):
    assert {step.id for step in recover(chart(paths)).steps} == at_fault


def test_scopes_nest_and_events_with_triggers_stay():
    inner = [replace(step("a"), scope="box"), End(id="sent", scope="box", triggers=MESSAGE)]
    steps = (step("M"), Scope(id="box"), *inner)
    block = recover(Chart(steps, (Arc("M", "box"), Arc("a", "sent"))))
    body = Series((inner[0], Send(id="sent", scope="box", triggers=MESSAGE)))
    assert block == Series((Wait(id="M", triggers=MESSAGE), Nested(steps[1], body)))


def test_a_loop_with_a_constant_test_and_no_default_is_refused():
    looping = chart("S a X a, X E")
    arcs = [replace(arc, condition=TRUE) if arc.target == "E" else arc for arc in looping.arcs]
    assert "constant test" in recover(replace(looping, arcs=tuple(arcs))).reason


def shuffled(original, rng):
    steps, arcs = original.steps, original.arcs
    return Chart(tuple(rng.sample(steps, len(steps))), tuple(rng.sample(arcs, len(arcs))))


def test_built_charts_come_back_exactly_in_whatever_order():
    for seed in range(300):
        [source] = spark.read(Input("p.spark", random_program(seed, size=seed % 25).encode()))
        built = source.procedures[0].chart
        again = build_chart(recover(shuffled(built, random.Random(seed))))
        assert Counter(again.steps) == Counter(built.steps), seed
        assert Counter(again.arcs) == Counter(built.arcs), seed


def random_chart(rng):
    """A structured chart, grown from one arc, and then often damaged."""
    arcs = [("S", "E")]
    for n in range(rng.randint(2, 7)):
        before, after = arcs.pop(rng.randrange(len(arcs)))
        split, join = rng.choice(["XX", "XX", "Xj", "PP", "sP", "OO", "PO", "XO"])
        split, join, a, b = f"{split}s{n}", f"{join}j{n}", f"a{n}", f"b{n}"
        paths = rng.choice(
            [
                [[before, a, after]],
                [[before, a, after], [before, b, after]],
                [[before, split, a, join, after], [split, b, join]],
                [[before, split, join, after], [split, b, join]],
                [[before, split, a, after], [split, after]],
                [[before, f"X{n}", after], [f"X{n}", a, f"X{n}"]],
                [[before, a, f"X{n}", after], [f"X{n}", a]],
                [[before, split, after], [split, a, f"{rng.choice('EFFT')}{n}"]],
                [[before, a, f"X{n}", after], [f"H{a}", b, rng.choice([f"X{n}", f"F{n}"])]],
            ]
        )
        arcs += [arc for path in paths for arc in pairwise(path)]
    if rng.random() < 0.4:
        arcs.append((rng.choice(arcs)[0], rng.choice(arcs)[1]))
    return chart(",".join(" ".join(arc) for arc in dict.fromkeys(arcs)))


def tasks_in(block):
    return [
        word
        for word in shape(block).translate(dict.fromkeys(map(ord, "()[]<>:;"), " ")).split()
        if word[0] in "absj"
    ]


def check_random_charts(seeds):
    recovered = 0
    for seed in seeds:
        flow = random_chart(random.Random(seed))
        if not isinstance(block := recover(flow), Unstructured):
            recovered += 1
            assert block_traces(block, BOUND) == chart_traces(flow, BOUND), seed
            assert sorted(tasks_in(block)) == sorted(task.id for task in flow.tasks), seed
    return recovered


def test_a_recovered_block_has_the_traces_of_its_chart():
    assert check_random_charts(range(600)) > 200


def partial_orders(size):
    pairs = list(combinations("abcdef"[:size], 2))
    for mask in range(1 << len(pairs)):
        yield [pair for n, pair in enumerate(pairs) if mask >> n & 1]


def has_an_n(names, orderings):
    """Valdes, Tarjan and Lawler: an order is series-parallel unless four elements form an N."""
    before = set(orderings)
    for middle in names:
        before |= {(a, d) for a, b in before for c, d in before if b == middle == c}
    return any(
        {pair for pair in before if set(pair) <= {a, b, c, d}} == {(a, c), (b, c), (b, d)}
        for a, b, c, d in permutations(names, 4)
    )


def test_exactly_the_series_parallel_orders_are_recovered():
    for orderings in partial_orders(5):
        waiting = sorted({later for _, later in orderings})
        paths = [*"abcde", *(f"{a} P{b}" for a, b in orderings), *(f"P{b} {b}" for b in waiting)]
        flow = chart(",".join(paths))
        block = recover(flow)
        assert isinstance(block, Unstructured) == has_an_n("abcde", orderings), orderings
        if not isinstance(block, Unstructured):
            assert block_traces(block, BOUND) == chart_traces(flow, BOUND), orderings


@pytest.mark.parametrize(
    "link", ["n{0} n{1}", "n{0} X{0} a{0} n{1}, X{0} n{1}", "n{0} X{0} n{1}, X{0} F"]
)
def test_a_chain_of_ten_thousand_is_one_series(link):
    block = recover(chart(",".join(link.format(n, n + 1) for n in range(10_000))))
    assert [item.id for item in block.items if isinstance(item, Task)] == [
        f"n{n}" for n in range(10_001)
    ]


def test_nesting_past_the_limit_is_refused():
    exits = chart(",".join(f"n{n} X{n} n{n + 1}, X{n} E" for n in range(2000)))
    assert "nest more than 100 deep" in recover(exits).reason
