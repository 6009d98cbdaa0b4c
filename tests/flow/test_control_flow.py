"""The loops of a chart, against following every arc."""

from ppl_rdf.flow.control_flow import loops
from ppl_rdf.model.steps import End, Handler
from tests.behaviour.generators import random_chart


def comes_back(chart, step):
    edges = {(a.source, a.target) for a in chart.arcs if not isinstance(chart[a.source], End)}
    edges |= {(each.host, each.id) for each in chart.steps if isinstance(each, Handler)}
    reached = set()
    while more := {b for a, b in edges if a == step.id or a in reached} - reached:
        reached |= more
    return step.id in reached


def test_a_step_is_in_a_loop_if_it_or_a_scope_around_it_repeats_or_leads_to_itself():
    looping = 0
    for seed in range(300):
        chart = random_chart(seed).find("p").chart
        again = {s.id for s in chart.steps if getattr(s, "repeat", None) or comes_back(chart, s)}
        expected = {s.id for s in chart.steps if again & {s.id, *chart.enclosing(s)}}
        assert set(loops(chart)) == expected, seed
        looping += bool(expected)
    assert 30 < looping < 270
