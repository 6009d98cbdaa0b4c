import random

import pytest

from ppl_rdf.bulk.schedule import shares, waves


@pytest.mark.parametrize("seed", range(50))
def test_each_file_comes_once_and_after_all_that_it_calls(seed):
    rng = random.Random(seed)
    paths = [str(n) for n in range(30)]
    calls = {path: rng.sample(paths, rng.choice([0, 0, 1, 1, 2])) for path in paths}
    finished, seen = set(), []
    for wave in waves(paths, calls.get):
        for group in (*wave.called, *wave.uncalled):
            seen += group
            assert {callee for path in group for callee in calls[path]} <= {*finished, *group}
        finished.update(path for group in wave.called for path in group)
    assert sorted(seen) == sorted(paths)


def test_a_long_chain_leaves_no_wave_without_other_work():
    calls = {f"link{n}": [f"link{n - 1}"] * bool(n) for n in range(10)}
    calls |= {f"alone{n}": [] for n in range(99)}
    assert [len(wave.uncalled) for wave in waves(calls, calls.get)] == [10] * 10


@pytest.mark.parametrize("count", [1, 3, 8, 50])
def test_shares_keep_every_item_in_order_and_are_even(count):
    items = [random.Random(n).randint(1, 9) for n in range(40)]
    found = shares(items, int, count)
    assert [item for share in found for item in share] == items
    assert len(found) <= count and max(map(sum, found)) < sum(items) / count + 9
