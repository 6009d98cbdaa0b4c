"""Small diagrams written in place, and the tools that judge whole files."""

import json
import subprocess
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from lxml import etree

from ppl_rdf.languages import bpmn
from ppl_rdf.languages.bpmn.vocabulary import MODEL
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import Input
from tests.external import ROOT, program, shared


def definitions(body):
    return f'<definitions xmlns="{MODEL}" xmlns:v="urn:vendor">{body}</definitions>'


def linked(files, **options):
    """The sources of some files, given as paths and texts or bytes."""
    sources = [
        bpmn.read(Input(path, data.encode() if isinstance(data, str) else data, **options))[0]
        for path, data in files.items()
    ]
    return list(map(bpmn.linker([source.outline() for source in sources]), sources))


def source(process, beside="", **options):
    text = definitions(f'{beside}<process id="p">{process}</process>')
    return linked({"model.bpmn": text}, **options)[0]


def chart(process, beside=""):
    return source(process, beside).procedures[0].chart


def flow(start, end, label="", condition=None):
    test = "" if condition is None else f"<conditionExpression>{condition}</conditionExpression>"
    ends = f'sourceRef="{start}" targetRef="{end}"'
    return f'<sequenceFlow id="{start}-{end}" name="{label}" {ends}>{test}</sequenceFlow>'


def flows(*steps):
    return "".join(flow(start, end) for start, end in pairwise(steps))


def in_order(read):
    """A source with its steps and arcs sorted."""
    charts = (
        Chart(
            tuple(sorted(each.chart.steps, key=lambda s: s.id)),
            tuple(sorted(each.chart.arcs, key=lambda arc: (arc.source, arc.target, arc.id))),
        )
        for each in read.procedures
    )
    pairs = zip(read.procedures, charts, strict=True)
    return replace(read, procedures=tuple(replace(p, chart=c) for p, c in pairs))


@cache
def corpus():
    """The source in each file of the corpus, or the error that it gives."""
    root, found = shared("corpora/bpmn"), {}
    for path in sorted([*root.rglob("*.bpmn"), *root.rglob("*.xml")]):
        try:
            (found[path],) = bpmn.read(Input(path.relative_to(root).as_posix(), path.read_bytes()))
        except InputError as fault:
            found[path] = fault
    return found


def moddle_folder():
    folder = ROOT / "tests/node_modules/bpmn-moddle"
    return folder if folder.is_dir() else pytest.skip("needs npm install --prefix tests")


@cache
def schema():
    return etree.XMLSchema(file=str(moddle_folder() / "resources/bpmn/xsd/BPMN20.xsd"))


def moddle(paths):
    """What bpmn-moddle makes of each file."""
    moddle_folder()
    done = subprocess.run(
        [program("node"), Path(__file__).with_name("moddle.mjs")],
        input="\n".join(map(str, paths)).encode(),
        capture_output=True,
        check=True,
    )
    return {Path(path): result for path, result in json.loads(done.stdout).items()}
