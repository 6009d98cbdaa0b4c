"""Executable BPMN through the graph and back, judged by bpmn-moddle."""

import pytest

from tests.checkouts.test_uses import REPOSITORIES
from tests.languages.bpmn.test_original import assert_come_back


@pytest.mark.parametrize("name", REPOSITORIES)
def test_a_repository_comes_back_as_it_came(checkout, name, tmp_path):
    assert assert_come_back(checkout(name), tmp_path) > 0
