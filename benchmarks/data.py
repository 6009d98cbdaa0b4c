"""Checking with conditions: many choices on shared flags."""

import random
import tempfile
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

import ppl_rdf
from benchmarks.timing import cpu_seconds, table
from ppl_rdf.behaviour import Analysis


def choices(splits, both_work):
    """BPMN for choices in a row. Each has a task for each condition, and maybe for its default."""
    parts, last = ['<startEvent id="s"/><endEvent id="e"/>'], "s"

    def flow(source, target, condition=""):
        test = condition and f"<conditionExpression>${{{escape(condition)}}}</conditionExpression>"
        ends = f'id="{source}-{target}" sourceRef="{source}" targetRef="{target}"'
        parts.append(f"<sequenceFlow {ends}>{test}</sequenceFlow>")

    for number, conditions in enumerate(splits):
        split, merge = f"x{number}", f"m{number}"
        default = f"t{number}_{len(conditions)}" if both_work else merge
        parts.append(f'<exclusiveGateway id="{split}" default="{split}-{default}"/>')
        parts.append(f'<exclusiveGateway id="{merge}"/>')
        flow(last, split)
        for way, condition in enumerate([*conditions, ""] if both_work else conditions):
            parts.append(f'<task id="t{number}_{way}" name="Task {number}.{way}"/>')
            flow(split, f"t{number}_{way}", condition)
            flow(f"t{number}_{way}", merge)
        if not both_work:
            flow(split, merge)
        last = merge
    flow(last, "e")
    return (
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">'
        f'<process id="p" isExecutable="true">{"".join(parts)}</process></definitions>'
    )


def check(catalog, fixed):
    return Analysis(catalog, fixed=fixed).check().results[0]


def main():
    chance = random.Random(0)
    flags = [f"flag_{letter}{other}" for letter in "abcde" for other in "uvwxyz"]

    def some():
        return " && ".join(chance.choice(("", "!")) + f for f in chance.sample(flags[:12], 4))

    row = [[chance.choice(flags)] for _ in range(200)]
    ten = [[f"({some()}) || ({some()})" for _ in range(10)]]
    charts = {
        "200 choices on 30 flags, a task on each branch": choices(row, both_work=True),
        "200 choices on 30 flags, a task or none": choices(row, both_work=False),
        "a ten-way choice on 12 flags": choices(ten, both_work=True),
        "that choice twice": choices(ten * 2, both_work=True),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, text in charts.items():
            (file := Path(folder, "chart.bpmn")).write_text(text)
            catalog = ppl_rdf.load(file).catalog
            for fixed in ((), flags):
                result = check(catalog, fixed)
                (seconds,) = cpu_seconds(partial(check, catalog, fixed), rounds=2)
                rows.append([name, bool(fixed), seconds, result.verdict, result.exact, "under 1"])
    header = ["chart", "flags fixed", "check", "verdict", "exact", "target"]
    table("Conditions on shared flags (CPU seconds)", header, rows)


if __name__ == "__main__":
    main()
