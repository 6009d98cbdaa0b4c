"""Random tables, against trying every value with predicates written from DMN's chapter 8."""

import random
from itertools import combinations, product

import pytest

from ppl_rdf import InputError
from ppl_rdf.model.comparisons import holds
from ppl_rdf.model.terms import NULL
from tests.decisions.tables import ZEEBE, call_of, decision, load, table

SEEDS = range(120)
VALUES = {"n": [x / 2 for x in range(-1, 10)], "s": ["a", "b", "c", "z"], "b": [True, False]}
POLICIES = ("UNIQUE", "ANY", "FIRST", "PRIORITY")
RANKED = ("x", "y", "z")
SIGNS = {"<": float.__lt__, "<=": float.__le__, ">": float.__gt__, ">=": float.__ge__}


def cell(rng, kind):
    """A cell's text, and whether a value passes it."""
    if rng.random() < 0.3:
        return "-", lambda _: True
    if kind == "b":
        wanted = rng.random() < 0.5
        return str(wanted).lower(), lambda v: v is wanted
    if kind == "s":
        some = rng.sample("abc", rng.randint(1, 2))
        listed = ",".join(f'"{each}"' for each in some)
        if rng.random() < 0.3:
            return f"not({listed})", lambda v: v not in some
        return listed, lambda v: v in some
    low, high = sorted(rng.choices(range(5), k=2))
    sign = rng.choice(list(SIGNS))
    return rng.choice(
        [
            (f"{sign} {low}", lambda v: v is not None and SIGNS[sign](float(v), float(low))),
            (f"[{low}..{high})", lambda v: v is not None and low <= v < high),
            (f"not(]{low}..{high}])", lambda v: v is not None and not low < v <= high),
            (f"{low}, >{high}", lambda v: v is not None and (v == low or v > high)),
        ]
    )


class Sample:
    """A random table. Its inputs may share a variable, or be tests of one."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.policy = POLICIES[seed % 4]
        columns = [("n", "n"), ("n2", "n"), ("s", "s"), ("b", "b"), ("n", "n"), ("n > 2", "b")]
        self.inputs, kinds = zip(*rng.sample(columns, rng.randint(1, 3)), strict=True)
        self.rows = [[cell(rng, kind) for kind in kinds] for _ in range(rng.randint(1, 6))]
        self.outputs = rng.choices(RANKED, k=len(self.rows))
        self.names = sorted({each.split()[0] for each in self.inputs})

    def dmn(self):
        rows = zip(self.rows, self.outputs, strict=True)
        rows = [[*(text for text, _ in cells), f'"{output}"'] for cells, output in rows]
        return decision(table(self.inputs, rows, self.policy, allowed={"out": '"x","y","z"'}))

    def points(self, *more):
        ranges = ([*VALUES[name[0]], *more] for name in self.names)
        return [dict(zip(self.names, each, strict=True)) for each in product(*ranges)]

    def matching(self, point):
        n = point.get("n")
        point = point | {"n > 2": None if n is None else n > 2}
        return [
            number
            for number, cells in enumerate(self.rows)
            if all(test(point[name]) for name, (_, test) in zip(self.inputs, cells, strict=True))
        ]

    def clashes(self, point):
        pairs = combinations(self.matching(point), 2)
        if self.policy == "ANY":
            return {(a, b) for a, b in pairs if self.outputs[a] != self.outputs[b]}
        return set(pairs) if self.policy == "UNIQUE" else set()

    def winners(self, point):
        rows = self.matching(point)
        if self.policy == "PRIORITY":
            return [n for n in rows if self.outputs[n] == min(self.outputs[m] for m in rows)]
        return rows[:1] if self.policy == "FIRST" else rows


def compare_check(sample, folder):
    (result,) = load(folder, sample.dmn()).check().tables
    found = {kind: [] for kind in ("gap", "overlap", "dead-row")}
    for each in (*result.problems, *result.warnings):
        found[each.kind].append(each)
    points, anything = sample.points(), sample.points()[0]
    # The only note is which engine's reading an overlap rests on.
    assert all(found["overlap"] and "by the DMN standard" in note for note in result.notes)
    assert bool(found["gap"]) == any(not sample.matching(point) for point in points)
    for gap in found["gap"]:
        assert not sample.matching(anything | gap.example)
    plain = [
        p for p in points if p.get("s") != "z" and not (p.get("n", 0) % 1 or p.get("n2", 0) % 1)
    ]
    if any(gap in result.warnings for gap in found["gap"]):
        named = "".join(text for cells in sample.rows for text, _ in cells)
        plain = [p for p in plain if '"' not in named or f'"{p["s"]}"' in named]
        assert all(map(sample.matching, plain))
    clashes = {pair for point in points for pair in sample.clashes(point)}
    assert {each.rows[1] - 1 for each in found["overlap"]} == {second for _, second in clashes}
    for each in found["overlap"]:
        assert tuple(row - 1 for row in each.rows) in sample.clashes(anything | each.example)
    alive = {row for point in sample.points(None) for row in sample.winners(point)}
    assert {each.rows[0] - 1 for each in found["dead-row"]} == set(range(len(sample.rows))) - alive


def compare_results(sample, folder):
    library = load(folder, sample.dmn(), task=ZEEBE)
    points = sample.points(None)
    for point in random.Random(0).sample(points, min(12, len(points))):
        taken = [each for each in call_of(library).alternatives if holds(each.condition, point)]
        if sample.clashes(point):
            assert [each.fails for each in taken] == [True]
            with pytest.raises(InputError, match="both match"):
                library.decide("d", point)
            continue
        right = next((sample.outputs[row] for row in sample.winners(point)), None)
        assert library.decide("d", point) == right
        (((name, term),),) = [each.writes for each in taken]
        assert (name, None if term == NULL else term.value) == ("r", right)


def test_gaps_overlaps_and_dead_rows(tmp_path):
    for seed in SEEDS:
        compare_check(Sample(seed), tmp_path)


def test_results_and_alternatives(tmp_path):
    for seed in SEEDS:
        compare_results(Sample(seed), tmp_path)
