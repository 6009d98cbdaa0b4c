"""The three kinds of wait: derived from message flows, or declared."""

import re

import pytest

import ppl_rdf
from ppl_rdf.behaviour.waits import wait_kinds
from tests.behaviour.drawn import bpmn, process
from tests.command import load_text
from tests.external import ROOT

ALL = ["wait", "wait-for-request", "wait-implicit"]
DECLARED = """{defprocedure P cue: [do: (p)] body: [seq:
  [properties: ["ppl:wait-implicit"] wait: (A) [do: (x)]]
  [properties: ["ppl:wait"] wait: (A) [do: (x)] (B) []]
  [properties: ["ppl:wait-for-request"] do: (y)]
  [wait: (C) []]]}"""


def kinds(library):
    catalog = library.catalog
    return {s: k for p in catalog.procedures.values() for s, k in wait_kinds(catalog, p).items()}


def in_graph(library):
    return sorted(re.findall('#waitKind> "(.*)"', library.serialize("nt")))


@pytest.mark.parametrize(
    ("pools", "flows", "expected"),
    [
        (["start a b", "start1 c d"], "a c; d b", {"b": "wait", "c": "wait-for-request"}),
        (["start a", "start1 b"], "a b", {"b": "wait-implicit"}),
        (["start a", "start1 b"], "a start1", {"start1": "wait-for-request"}),
        (  # a server's last answer is no request of its own
            ["start a b", "start1 xor c d xor1 end; xor1 xor"],
            "a c; d b",
            {"b": "wait", "c": "wait-for-request"},
        ),
        (  # asked on one branch, and awaited on another
            ["start and a; and b", "start1 c d"],
            "a c; d b",
            {"b": "wait", "c": "wait-for-request"},
        ),
        (  # answered by a third pool
            ["start a b", "start1 c", "start2 d"],
            "a start1; c start2; d b",
            {"b": "wait", "start1": "wait-for-request", "start2": "wait-for-request"},
        ),
        (["start a b"], "a box; box b", {"b": "wait"}),
        (["start a b"], "box a; b box", {"a": "wait-for-request"}),
        (["start a b", "start1 c"], "a c; box b", {"b": "wait-implicit", "c": "wait-implicit"}),
    ],
)
def test_flows_tell_the_kinds_apart(tmp_path, pools, flows, expected):
    messages = "".join(
        f'<messageFlow id="m{n}" sourceRef="{flow.split()[0]}" targetRef="{flow.split()[1]}"/>'
        for n, flow in enumerate(flows.split(";"))
    )
    collaboration = f'<collaboration><participant id="box" name="Box"/>{messages}</collaboration>'
    parts = (process(paths, name=f"p{n}") for n, paths in enumerate(pools))
    assert kinds(bpmn(tmp_path, collaboration, *parts)) == expected


@pytest.mark.parametrize("route", [["ttl"], ["spark"], ["kif"], ["jsonld", "spark"], ["owl"]])
def test_declared_kinds_survive_round_trips(tmp_path, route):
    library = load_text(tmp_path, DECLARED)
    for number, extension in enumerate(route):
        target = tmp_path / f"copy{number}.{extension}"
        library.save(target, "owl-s" if extension == "owl" else None)
        library = ppl_rdf.load(target)
    assert in_graph(library) == ALL


def test_an_action_declares_the_kind_of_its_tasks(tmp_path):
    ppl_rdf.load(ROOT / "examples" / "movers").save(tmp_path / "movers.ttl")
    assert in_graph(ppl_rdf.load(tmp_path / "movers.ttl")) == ["wait"] * 3 + ALL


def test_a_kind_that_a_graph_declares_overrides_the_flows(tmp_path):
    order = ppl_rdf.load(ROOT / "examples" / "models" / "order.bpmn")
    pool = order.catalog.find("Buy goods")
    step = order.catalog.iri(pool, pool.chart["parcel_received"])
    added = f'<{step}> ppl:declaredWait "wait-implicit" .'
    edited = load_text(tmp_path, order.serialize() + added, "order.ttl")
    assert kinds(edited)["parcel_received"] == "wait-implicit"
    assert "declared kinds of wait" in str(edited.convert("bpmn")[1])
