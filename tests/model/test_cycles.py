import random

import pytest

from ppl_rdf._util.digraph import components


@pytest.mark.parametrize("seed", range(50))
def test_components_are_the_classes_of_mutual_reachability(seed):
    rng = random.Random(seed)
    edges = {n: rng.sample(range(12), rng.randint(0, 2)) for n in range(12)}
    reach = {n: {n} for n in edges}
    for _ in edges:
        reach = {n: reach[n].union(*(reach[m] for m in edges[n])) for n in edges}
    seen = set()
    for component in components(edges, edges.get):
        first = component[0]
        assert set(component) == {n for n in reach[first] if first in reach[n]}
        seen.update(component)
        assert reach[first] <= seen
    assert seen == set(edges)
