from collections import Counter

import pytest

import ppl_rdf
from ppl_rdf.text.outline import outline
from tests.command import MODELS
from tests.external import shared
from tests.random_spark import random_program


def told(path, name):
    return "\n".join(map(str, outline(ppl_rdf.load(path)[name].model)))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "[select: (and (> $x 1) (not (P $x))) [do: (a $x)] (Q) [] (True) [fail: no]]",
            "- If ($x > 1) and not (P $x):\n  - a $x\n- Otherwise, if (Q), do nothing\n"
            "- Otherwise:\n  - Fail with no",
        ),
        ("[while: [] (P) [conclude: (Q)]]", "- While (P):\n  - Record that (Q)"),
        (
            "[parallel: [do: (a)] [seq: [do: (b)] [achieve: (P)]]]",
            "- Do all of these, in any order or at once:\n  - a\n  - In turn:\n    - b\n"
            "    - Achieve P",
        ),
    ],
)
def test_blocks_in_words(tmp_path, body, expected):
    (tmp_path / "a.spark").write_text(f"{{defprocedure A cue: [do: (go $x)] body: {body}}}")
    assert told(tmp_path, "A") == expected


def test_a_chart_without_blocks_is_told_step_by_step():
    text = told(MODELS / "invoice.bpmn", "Handle invoice")
    assert "4. Decide “Invoice approved?”:\n  - If “yes”, go to step 5\n" in text
    assert "5. Pay invoice\n" in text
    assert "during step 3 (which goes on)" in text


def assert_each_task_is_told_once(library):
    for procedure in library.catalog.procedures.values():
        lines = outline(procedure)
        counts = Counter(line.step for line in lines)
        assert {counts[task.id] for task in procedure.chart.tasks} <= {1}
        for line, following in zip(lines, lines[1:], strict=False):  # noqa: RUF007
            assert following.depth <= line.depth + line.text.endswith(":")


def test_each_task_of_a_random_program_is_told_once(tmp_path):
    (tmp_path / "a.spark").write_text(random_program(1, procedures=60, size=12))
    assert_each_task_is_told_once(ppl_rdf.load(tmp_path))


def test_each_task_of_the_reference_models_is_told_once():
    assert_each_task_is_told_once(ppl_rdf.load(shared("corpora/bpmn/miwg/reference")))
