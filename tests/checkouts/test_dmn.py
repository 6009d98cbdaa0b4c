"""The DMN conformance suite, and the tables of real repositories."""

import math
import re
from collections import Counter
from datetime import date, datetime, time, timedelta

import pytest
from lxml import etree

import ppl_rdf

XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
DURATION = re.compile(
    r"(-?)P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"
)


def duration(text):
    sign, years, months, *rest = DURATION.fullmatch(text).groups()
    if years or months:
        total = int(years or 0) * 12 + int(months or 0)
        return f"{sign if total else ''}P{total // 12}Y{total % 12}M"
    days, hours, minutes, seconds = (float(each or 0) for each in rest)
    return timedelta(days, seconds, hours=hours, minutes=minutes) * (-1 if sign else 1)


READERS = {
    "boolean": lambda text: text.strip() == "true",
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "dateTime": datetime.fromisoformat,
    "duration": duration,
    **dict.fromkeys(("decimal", "double", "integer", "int", "long"), float),
}


def value(node):
    if (items := node.find("{*}list")) is not None and items.get(f"{XSI}nil") != "true":
        return [value(each) for each in items.iterfind("{*}item")]
    if components := node.findall("{*}component"):
        return {each.get("name"): value(each) for each in components}
    if (held := node.find("{*}value")) is None or held.get(f"{XSI}nil") == "true":
        return None
    try:
        return READERS.get(held.get(f"{XSI}type", "").split(":")[-1], str)(held.text or "")
    except ValueError:  # beyond Python's dates
        return held.text


def same(ours, right):
    if isinstance(right, float) and type(ours) in (int, float):
        return math.isclose(ours, right, rel_tol=1e-12, abs_tol=1e-8)  # the suite's own tolerance
    if isinstance(right, list) and isinstance(ours, list):
        return len(ours) == len(right) and all(map(same, ours, right))
    if isinstance(right, dict) and isinstance(ours, dict):
        return ours.keys() == right.keys() and all(same(ours[key], right[key]) for key in right)
    return type(ours) is type(right) and ours == right


def outcomes(folder):
    """For each expected result: `right`, `refused`, or what we gave in its place."""
    for file in sorted(folder.glob("*/*-test-*.xml")):
        cases = etree.parse(file)
        library = ppl_rdf.load(file.parent / cases.findtext("{*}modelName").strip())
        library.check()
        for case in cases.iterfind("{*}testCase"):
            inputs = {each.get("name"): value(each) for each in case.iterfind("{*}inputNode")}
            for node in case.iterfind("{*}resultNode"):
                name, right = node.get("name"), value(node.find("{*}expected"))
                try:
                    ours = library.decide(case.get("invocableName") or name, inputs)
                except ppl_rdf.PplError:
                    yield "refused"
                else:
                    yield (
                        "right" if same(ours, right) else f"{file.name} {name}: {ours} for {right}"
                    )


def test_every_result_of_level_2_is_right(checkout):
    assert Counter(outcomes(checkout("tck") / "TestCases/compliance-level-2")) == {"right": 126}


def test_level_3_is_right_or_refused(checkout):
    counts = Counter(outcomes(checkout("tck") / "TestCases/compliance-level-3"))
    assert set(counts) == {"right", "refused"}


@pytest.mark.parametrize(
    "name", ["sample-process-models", "showroom-customer-onboarding", "camunda-8-examples"]
)
def test_real_tables_are_decided_and_survive_the_graph(checkout, name, tmp_path):
    library = ppl_rdf.load(checkout(name).rglob("*.dmn"), keep_going=True)
    assert all("svg" in each.message for each in library.skipped)  # a picture, saved as test.dmn
    assert {table.verdict for table in library.check().tables} <= {"sound", "unsound"}
    library.save(tmp_path / "graph.ttl")
    assert ppl_rdf.load(tmp_path / "graph.ttl").catalog.decisions == library.catalog.decisions
