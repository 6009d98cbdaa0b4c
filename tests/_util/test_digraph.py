import random

import pytest

from ppl_rdf._util.digraph import components, cycles, depth_first, postorder, reachable


def random_graph(seed):
    rng = random.Random(seed)
    return {n: rng.sample(range(12), rng.randint(0, 2)) for n in range(12)}


def closure(edges):
    reach = {n: {n} for n in edges}
    for _ in edges:
        reach = {n: reach[n].union(*(reach[m] for m in edges[n])) for n in edges}
    return reach


@pytest.mark.parametrize("seed", range(50))
def test_components_are_the_classes_of_mutual_reachability(seed):
    edges = random_graph(seed)
    reach = closure(edges)
    seen = set()
    for component in components(edges, edges.get):
        first = component[0]
        assert set(component) == {n for n in reach[first] if first in reach[n]}
        seen.update(component)
        assert reach[first] <= seen
    assert seen == set(edges)
    on_a_cycle = {n for n in edges if any(n in reach[m] for m in edges[n])}
    assert {n for component in cycles(edges, edges.get) for n in component} == on_a_cycle


@pytest.mark.parametrize("seed", range(50))
def test_only_back_edges_go_against_the_postorder(seed):
    edges = random_graph(seed)
    reach = closure(edges)
    order, back_edges = depth_first([0, 1, 0], edges.get)
    assert sorted(order) == sorted(reachable([0, 1], edges.get)) == sorted(reach[0] | reach[1])
    against = [(n, m) for n in order for m in edges[n] if order.index(m) >= order.index(n)]
    assert sorted(back_edges) == sorted(against)
    assert all(n in reach[m] for n, m in back_edges)


def test_a_long_path_needs_no_recursion():
    assert postorder([5000], lambda n: [n - 1] if n else []) == list(range(5001))
