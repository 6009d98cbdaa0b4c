from itertools import islice

import pytest

from tests.fuzzing.attempts import attempts
from tests.fuzzing.targets import TARGETS


@pytest.mark.parametrize("target", TARGETS)
def test_no_mutation_of_an_example_gives_a_traceback(target, tmp_path):
    assert [each for each in islice(attempts(TARGETS[target], tmp_path), 25) if each[1]] == []
