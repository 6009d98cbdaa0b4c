import random
from itertools import combinations, pairwise

import pytest

import ppl_rdf
from ppl_rdf.drawing.captions import arc_caption, step_caption, step_detail
from ppl_rdf.drawing.layout.figures import Captions
from ppl_rdf.drawing.layout.geometry import Box, Point, text_width, wrap
from ppl_rdf.drawing.layout.placement import lanes_in_order, lay_out
from ppl_rdf.languages import spark
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Gateway, Handler, Scope, Task, Wait
from tests.external import shared
from tests.random_spark import random_program


def laid_out(procedure):
    captions = Captions(step_caption, arc_caption, step_detail)
    return lay_out(procedure, captions, lanes_in_order(procedure.chart), Point(0, 0))


def holds(outer, inner):
    across = outer.x <= inner.x and inner.right <= outer.right
    return across and outer.y <= inner.y and inner.bottom <= outer.bottom


def assert_tidy(procedure):
    """Nothing overlaps, each step is in its lane and scope, and arcs join their own ends."""
    chart, layout = procedure.chart, laid_out(procedure)
    shapes = layout.shapes
    assert shapes.keys() == chart.by_id.keys()
    around = {step.id: {*chart.enclosing(step), getattr(step, "host", "")} for step in chart.steps}
    for one, other in combinations(shapes, 2):
        if one not in around[other] and other not in around[one]:
            assert not shapes[one].overlaps(shapes[other]), (one, other)
    bands = {band.lane: band for band in layout.bands}
    for step in chart.steps:
        assert holds(shapes.get(step.scope, layout.box), shapes[step.id])
        if bands and not step.scope and not isinstance(step, Handler):
            assert bands[step.lane].top < shapes[step.id].y < bands[step.lane].bottom
    outside = [
        text.box
        for s, text in layout.labels.items()
        if isinstance(chart[s], Gateway | Wait | End | Handler)
    ]
    outside += [route.label.box for route in layout.routes if route.label]
    solid = [box for step, box in shapes.items() if not isinstance(chart[step], Scope | Gateway)]
    assert not any(label.overlaps(box) for label in outside for box in solid)
    assert not any(one.overlaps(other) for one, other in combinations(outside, 2))
    flows = [arc for step in chart.steps for arc in chart.exits(step) if arc.kind != "link"]
    assert len(layout.routes) == len(flows)
    for arc, points, _ in layout.routes:
        assert holds(shapes[arc.source], Box(*points[0], 0, 0))
        assert holds(shapes[arc.target], Box(*points[-1], 0, 0))
        passed = [
            box for step, box in shapes.items() if step not in chart.enclosing(chart[arc.source])
        ]
        for start, end in pairwise(points):
            assert start.x == end.x or start.y == end.y
            assert not any(Box.between(start, end).overlaps(box) for box in passed), arc
    for one, other in combinations(layout.routes, 2):
        if one.arc.target != other.arc.target and _apart(chart, one.arc, other.arc):
            assert not any(
                _run_together(a, b) for a in pairwise(one.points) for b in pairwise(other.points)
            ), (one, other)


def _apart(chart, one, other):
    return len({getattr(chart[arc.source], "host", arc.source) for arc in (one, other)}) == 2


def _run_together(one, other):
    a, b = Box.between(*one), Box.between(*other)
    if a.height == b.height == 0 and a.y == b.y:
        return max(a.x, b.x) < min(a.right, b.right)
    return a.width == b.width == 0 and a.x == b.x and max(a.y, b.y) < min(a.bottom, b.bottom)


def tangle(seed):
    """Any arcs at all among a few steps, in lanes."""
    rng = random.Random(seed)
    lanes = [Name(lane) for lane in "xyz"[: rng.randint(1, 3)]]
    steps = []
    for number in range(rng.randint(1, 12)):
        common = {
            "id": f"s{number}",
            "label": "word " * rng.randint(0, 5),
            "lane": rng.choice(lanes),
        }
        kind = rng.choice([Task, Task, Gateway, Wait])
        steps.append(Task(event_type=Name("t"), **common) if kind is Task else kind(**common))
    handlers = [
        Handler(id=f"{step.id}-{n}", label="late", host=step.id, lane=step.lane)
        for step in steps
        if isinstance(step, Task)
        for n in range(rng.choice([0, 0, 1, 2]))
    ]
    arcs = [
        Arc(
            rng.choice(steps + handlers).id,
            rng.choice(steps).id,
            label=rng.choice(["", "so it goes"]),
        )
        for _ in range(rng.randint(0, 2 * len(steps)))
    ]
    return Procedure(source="", id="p", name="P", chart=Chart((*steps, *handlers), tuple(arcs)))


def test_the_reference_models():
    for procedure in ppl_rdf.load(
        shared("corpora/bpmn/miwg/reference")
    ).catalog.procedures.values():
        assert_tidy(procedure)


@pytest.mark.parametrize("seed", range(30))
def test_nested_blocks(seed):
    (source,) = spark.read(Input("model.spark", random_program(seed, size=15).encode()))
    assert_tidy(source.procedures[0])


@pytest.mark.parametrize("seed", range(120))
def test_tangles(seed):
    assert_tidy(tangle(seed))


def test_a_long_chain_is_one_straight_line():
    steps = tuple(Task(id=str(n), event_type=Name("t")) for n in range(3000))
    arcs = tuple(Arc(a.id, b.id) for a, b in pairwise(steps))
    layout = laid_out(Procedure(source="", id="p", name="P", chart=Chart(steps, arcs)))
    assert len({point.y for route in layout.routes for point in route.points}) == 1


@pytest.mark.parametrize(
    "text", ["check_the_credit_of_a_customer", "W" * 30, "確認" * 12, "a b " * 20]
)
def test_wrapping_loses_nothing(text):
    lines = wrap(text, 90).lines
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(map(text_width, lines)) <= 90
