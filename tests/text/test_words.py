"""Words as the matcher sees them."""

import pytest

from ppl_rdf.text.words import root, stem, unnumbered


@pytest.mark.parametrize(
    "numbering", ["2. ", "2b. ", "4aiii. ", "(3) ", "1.2 ", "Step 3: ", "A1 - "]
)
def test_numbering_is_no_part_of_a_name(numbering):
    assert unnumbered(f"{numbering}Save invoice") == "Save invoice"


@pytest.mark.parametrize("name", ["3 days", "1.5 hours", "2nd review", "Task 1", "10:30 passed"])
def test_other_numbers_stay(name):
    assert unnumbered(name) == name


@pytest.mark.parametrize(
    ("noun", "verb"),
    [
        ("comparison", "compare"),
        ("admission", "admit"),
        ("subscription", "subscribe"),
        ("conversion", "convert"),
        ("suspension", "suspend"),
        ("resolution", "resolve"),
        ("closure", "close"),
    ],
)
def test_a_noun_has_the_root_of_its_verb(noun, verb):
    assert root(stem(noun)) == stem(verb)
