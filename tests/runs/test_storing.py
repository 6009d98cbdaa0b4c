"""Traces as RDF: their terms, their shapes, and reading them back."""

import re
from pathlib import Path

import pytest
import rdflib
from rdflib.namespace import OWL, RDF, RDFS, SH, SKOS

import ppl_rdf
from ppl_rdf.graph.shacl.engines import validator
from ppl_rdf.model.diagnostics import InputError, UnknownNameError
from ppl_rdf.model.terms import Constant, term_text
from ppl_rdf.runs.instructions import instruct
from ppl_rdf.runs.logs import read_log
from ppl_rdf.runs.outside import Result
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.reading import read_trace, read_traces
from ppl_rdf.runs.replay import replay
from ppl_rdf.runs.scenario import ExternalInput, Scenario, read_scenario
from ppl_rdf.runs.schema import PROV, RUN, SCHEMA
from ppl_rdf.runs.trace import Instruction, Status
from ppl_rdf.runs.writing import save_traces, turtle
from tests.command import MODELS, PURCHASE, load_text
from tests.external import ROOT, module
from tests.runs.driving import violations

SAVED, RUNS = Path(__file__).with_name("saved"), ROOT / "examples" / "runs"
LIBRARY = ppl_rdf.load(PURCHASE, MODELS / "invoice.bpmn", MODELS / "order.bpmn")
CATALOG = LIBRARY.catalog
WAITING = play(CATALOG, read_scenario(RUNS / "laptop-waiting.toml"), name="waiting")
BOUGHT = read_scenario(RUNS / "laptop-bought.toml")
TRACES = [
    WAITING,
    play(CATALOG, BOUGHT, name="bought"),
    play(CATALOG, Scenario(procedures=["Buy goods", "Fulfil order"]), name="a/b #1"),
    *replay(CATALOG, read_log(RUNS / "invoices.csv")).traces(),
]
TEXT = "".join(turtle(TRACES, CATALOG)) + (SAVED / "errands-1.ttl").read_text()
ONTOLOGY = rdflib.Graph().parse(ROOT / "ontology" / "runs.ttl")
SHAPES = (ROOT / "shapes" / "traces.ttl").read_text()


@pytest.mark.parametrize("extension", ["ttl", "nt", "rdf", "jsonld", "trig", "nq"])
def test_traces_read_back_whole(tmp_path, extension):
    save_traces(TRACES, CATALOG, tmp_path / f"runs.{extension}")
    assert read_traces(tmp_path / f"runs.{extension}") == TRACES


def test_another_tool_may_rewrite_a_trace(tmp_path):
    graph = rdflib.Graph().parse(data="".join(turtle(TRACES, CATALOG)), format="turtle")
    graph.serialize(tmp_path / "runs.nt", format="nt", encoding="utf-8")
    assert [read_trace(tmp_path / "runs.nt", name=each.name) for each in TRACES[:4]] == TRACES[:4]


def test_a_trace_of_the_first_format_opens_and_goes_on():
    catalog = ppl_rdf.load(SAVED / "errands.spark", root=SAVED.parent).catalog
    trace = read_trace(SAVED / "errands-1.ttl", catalog)
    assert [wait.what for wait in trace.waiting] == ["buy", "(Dry)"]
    assert trace.occurrences[0].passed_over[0].test.condition == "(Has car)"
    scenario = Scenario(now=ExternalInput(["(Dry)"]), actions={"buy": Result({"item": "tea"})})
    ended = play(catalog, scenario, resume=trace)
    assert ended.status is Status.SUCCEEDED
    assert term_text(ended.occurrences[0].arguments[0].value) == '["bread" "tea"]'
    (paying,) = ended.of(catalog.find("On_Foot").ref, "pay-1")
    assert [each.value for each in paying.arguments] == [Constant("card"), Constant(2.5)]


def test_an_instruction_survives_saving(tmp_path):
    ref, home = CATALOG.find("Purchase_Laptop").ref, Constant("ann@home.example")
    told = instruct(WAITING, CATALOG, Instruction(ref, "email_quotes-1", "destination", home))
    save_traces([told], CATALOG, tmp_path / "run.ttl")
    ended = play(CATALOG, BOUGHT, resume=read_trace(tmp_path / "run.ttl", CATALOG))
    assert ended.of(ref, "email_quotes-1")[0].arguments[0].value == home
    with pytest.raises(UnknownNameError, match="role of email_quotes"):
        instruct(WAITING, CATALOG, Instruction(ref, "email_quotes-1", "colour", home))
    with pytest.raises(InputError, match="over"):
        instruct(ended, CATALOG, told.instructions[0])


def test_a_run_does_not_go_on_in_another_chart(tmp_path):
    edited = PURCHASE.read_text().replace("[do: (email_quotes $address $quotes)]", "")
    catalog = load_text(tmp_path, edited, "purchase.spark").catalog
    with pytest.raises(InputError, match="has changed since"):
        play(catalog, Scenario(), resume=WAITING)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("run:formatVersion 1", "run:formatVersion 2", "in format 2"),
        ("run:Trace", "run:Other", "no trace here"),
        ('run:status "waiting"', 'run:status "asleep"', "damaged"),
        ("run:within :occurrence0", "run:within :occurrence1", "damaged"),
        ("run:within :occurrence0", "run:within :nothing", "damaged"),
        ("run:index 1", "run:index 7", "damaged"),
        ('run:literal "Ann"', 'run:functor "f" ; run:item :belief0-item0', "damaged"),
    ],
)
def test_a_damaged_trace_is_refused(tmp_path, old, new, message):
    (tmp_path / "run.ttl").write_text("".join(turtle([WAITING], CATALOG)).replace(old, new))
    with pytest.raises(InputError, match=message):
        read_trace(tmp_path / "run.ttl")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('run:stage "active"', 'run:stage "before"'),
        ('run:stepId "forin-1" ;\n    run:stage', 'run:stepId "" ;\n    run:stage'),
        ('run:stepId "buy-1" ;\n    run:within', 'run:stepId "" ;\n    run:within'),
        ("run:value :occurrence5-argument0-value", "run:value :procedure0"),
        ("run:roundsBegun 2", "run:roundsBegun 7"),
        ("run:loop ", "rdfs:seeAlso "),
        ("run:work ", "rdfs:seeAlso "),
    ],
)
def test_a_paused_run_whose_state_was_damaged_is_not_resumed(tmp_path, old, new):
    saved = ROOT / "tests/runs/saved"
    text = (saved / "errands-1.ttl").read_text()
    assert old in text
    (tmp_path / "run.ttl").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=r"damaged|has changed"):
        ppl_rdf.load(saved / "errands.spark").executor(resume=tmp_path / "run.ttl")


@pytest.mark.parametrize("step", ["", "gone-1"])
def test_a_token_on_no_step_is_refused_by_a_question_too(tmp_path, step):
    saved = ROOT / "tests/runs/saved"
    old, new = (f'run:stepId "{each}" ;\n    run:stage' for each in ("forin-1", step))
    (tmp_path / "run.ttl").write_text((saved / "errands-1.ttl").read_text().replace(old, new))
    with pytest.raises(InputError, match="no longer has the step"):
        ppl_rdf.load(saved / "errands.spark").ask("What did you do?", tmp_path / "run.ttl")


def test_every_term_is_defined_and_used():
    terms = {term for term in ONTOLOGY.subjects(RDF.type) if term.startswith(RUN)}
    for predicate in (RDFS.label, SKOS.definition, SKOS.example):
        assert [term for term in terms if (term, predicate, None) not in ONTOLOGY] == []
    text = " ".join([TEXT, SHAPES, repr(SCHEMA)])
    assert {rdflib.URIRef(RUN + name) for name in re.findall(r"\brun:(\w+)", text)} == terms
    for name in set(re.findall(r"\bprov:(\w+)", text)):
        assert (rdflib.URIRef(PROV + name), RDF.type, None) in ONTOLOGY


def test_traces_with_their_models_are_in_owl_2_dl_and_linked():
    horned, profile = module("pyhornedowl"), module("pyhornedowl.profile")
    model = LIBRARY.to_rdflib()
    traces = rdflib.Graph().parse(data="".join(turtle(TRACES, CATALOG)), format="turtle")
    steps = set(traces.objects(None, rdflib.URIRef(f"{RUN}occurrenceOf")))
    assert steps and steps <= set(model.subjects())
    merged = ONTOLOGY + rdflib.Graph().parse(ROOT / "ontology" / "ppl.ttl") + model + traces
    merged.remove((None, OWL.versionIRI, None))  # the checker expects the header of one ontology
    ontology = horned.open_ontology_from_string(merged.serialize(format="xml"), "rdf")
    report = profile.check_profile(ontology, "DL")
    assert report.conformant, report


def test_traces_conform_in_the_reference_engine():
    assert violations(TRACES, CATALOG, "pyshacl") == ""


def test_each_shape_fires():
    classes = "Trace Occurrence ProcedureReference Test PassedOver Binding Value Departure Waiting"
    empty = "".join(f":{name} a run:{name} .\n" for name in [*classes.split(), "Work"])
    wrong = """:x a run:Trace, run:Occurrence, run:Test, run:Binding ; run:occurrence 1 ;
        run:within 1 ; prov:endedAtTime 1 ; run:test 1 ; run:bound 1 ; run:took "a" ;
        run:holds 1 ; prov:used 1 ; prov:wasGeneratedBy 1 ."""
    head = f"@prefix run: <{RUN}> . @prefix prov: <{PROV}> . @prefix : <http://example.org/> .\n"
    report = rdflib.Graph().parse(data=validator(SHAPES)(head + empty + wrong), format="turtle")
    shapes = rdflib.Graph().parse(data=SHAPES, format="turtle")
    assert set(report.objects(None, SH.sourceShape)) == set(shapes.subjects(SH.message))
