import re

import pytest

from ppl_rdf._util.patterns import lazy_pattern


def test_it_matches_as_a_compiled_pattern_does():
    word = lazy_pattern("a+", re.IGNORECASE)
    assert word.findall("bAab a") == ["Aa", "a"]
    assert word.sub("-", "bAab") == "b-b"


def test_nothing_is_compiled_until_it_is_used():
    broken = lazy_pattern("(")
    assert broken.pattern == "("
    with pytest.raises(re.error):
        broken.match("")
