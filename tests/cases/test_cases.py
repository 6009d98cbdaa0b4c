"""Inputs on which a wrong answer is easy to give, each with a command and its right result.

A folder's `cases.toml` gives `run`, the arguments of `ppl`, and `right`, the result in words. Its
other keys say the same for a program. The right results are model-labelled, from BPMN 2.0.2, the
W3C's specifications, and the manuals and sources of Camunda 7, Camunda 8 and Flowable.
"""

import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

from tests.command import ppl

HERE = Path(__file__).parent


def problems(result):
    return {problem["kind"] for each in result["results"] for problem in each["problems"]}


def among(found, allowed):
    return bool(found) and set(found) <= set(allowed)


def fitness(case):
    return "fits" if case["fits"] else case["status"]


OF_TEXT = {
    "exit": lambda ran, codes: ran.status in codes,
    "says": lambda ran, pattern: re.search(pattern, ran.out + ran.err),
    "never_says": lambda ran, pattern: not re.search(pattern, ran.out + ran.err),
    "lines": lambda ran, count: len(ran.out.splitlines()) == count,
}
OF_JSON = {
    "verdict": lambda got, allowed: among([r["verdict"] for r in got["results"]], allowed),
    "rule": lambda got, allowed: among([r["verdict"] for r in got["rules"]], allowed),
    "problem": lambda got, kind: kind in problems(got),
    "no_problem": lambda got, kind: got["results"] and kind not in problems(got),
    "answer": lambda got, allowed: got["answer"] in allowed,
    "replay": lambda got, allowed: among([fitness(case) for case in got["cases"]], allowed),
}


def cases():
    for table in sorted(HERE.glob("*/cases.toml")):
        for case in tomllib.loads(table.read_text(encoding="utf-8"))["case"]:
            yield pytest.param(table.parent, case, id=f"{table.parent.name}: {case['run']}")


@pytest.mark.parametrize(("folder", "case"), list(cases()))
def test_a_case_gives_its_right_result(folder, case, tmp_path, monkeypatch):
    arguments = shlex.split(case["run"])
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "in") if "-o" in arguments else folder)
    expected = {key: value for key, value in case.items() if key not in ("run", "right")}
    assert expected, "the case says nothing that a program can check"
    assert expected.keys() <= OF_TEXT.keys() | OF_JSON.keys()

    ran = ppl(*arguments)
    said = f"right: {case['right']}\nexit {ran.status}\n{ran.out}{ran.err}"
    assert "exit" in expected or ran.status in (0, 1), said
    for key in expected.keys() & OF_TEXT.keys():
        assert OF_TEXT[key](ran, expected[key]), f"{key}; {said}"
    if keys := expected.keys() & OF_JSON.keys():
        as_json = ppl(*arguments, "--json")
        assert as_json.status == ran.status
        for key in keys:
            assert OF_JSON[key](json.loads(as_json.out), expected[key]), f"{key}; {said}"
