"""What changed between two versions of a decision."""

import pytest

from tests.decisions.tables import ZEEBE, decision, literal, load, table

A, B, C = ["< 5", "true", "1"], [">= 5", "true", "2"], ["-", "false", "3"]


def of(*rows, policy="FIRST", inputs=("x", "y"), **options):
    return table(inputs, rows, policy, **options)


def changes(folder, old, new, tasks=(None, None)):
    before, after = (
        load(folder, decision(d), task=t) for d, t in zip((old, new), tasks, strict=True)
    )
    return [change.text for change in before.diff(after)]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (of(A, B), of(["< 6", *A[1:]], B), ["row 1: x changed from < 5 to < 6"]),
        (of(A, B), of(A, [*B[:2], "7"]), ["row 2: out changed from 2 to 7"]),
        (of(A, B), of(C, A, B), ["added row 1: y false; out 3"]),
        (of(A, B), of(B), ["removed row 1: x < 5; y true; out 1"]),
        (of(A, B, C), of(C, A, B), ["row 3 moved, and is now row 1"]),
        (of(A, B, policy="UNIQUE"), of(B, A, policy="UNIQUE"), []),
        (of(A), of(A, policy="COLLECT/SUM"), ["hit policy changed from FIRST to COLLECT SUM"]),
        (of(A), of(["true", "< 5", "1"], inputs=("y", "x")), []),
        (of(A), of(A, inputs=("x", "z")), ["input z: expression changed from y to z"]),
        (of(A), of(A, default="0"), ["output out: default changed from none to 0"]),
        (
            of(A),
            of(["< 5", "1"], inputs="x"),
            ["removed input y", "row 1: y changed from true to -"],
        ),
        (literal("1"), literal("2"), ["logic changed from 1 to 2"]),
        (
            f"<list>{literal('1')}</list>",
            '<list id="other"/>',
            ["logic changed from list(literalExpression(1)) to list()"],
        ),
    ],
)
def test_changes(tmp_path, old, new, said):
    assert changes(tmp_path, old, new) == said


def test_a_task_that_asks_for_another_decision(tmp_path):
    (said,) = changes(tmp_path, "", "", (ZEEBE, ZEEBE.replace('"d"', '"other"')))
    assert all(word in said for word in ("Decide", "decision", "other"))
