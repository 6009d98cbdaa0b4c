"""Each shape fires, and both engines agree."""

import random
import re

import pytest
import rdflib
from rdflib.namespace import SH

import ppl_rdf
from ppl_rdf.graph.shacl.validation import validate
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.catalog import Catalog
from tests.command import MODELS, PURCHASE, load_text, ppl
from tests.external import ROOT, module, shared

ENGINES = ("shacl", "pyshacl")
SOUND = """
:p a ppl:Procedure, ppl:Step ; rdfs:label "P" . :q a ppl:Procedure, ppl:Step ; rdfs:label "Q" .
:a a ppl:Task, ppl:Step ; rdfs:label "A" ; ppl:inProcedure :p ; ppl:eventType :e .
:b a ppl:Task, ppl:Step ; rdfs:label "B" ; ppl:inProcedure :p ; ppl:eventType :e .
:z a ppl:Task, ppl:Step ; rdfs:label "Z" ; ppl:inProcedure :q ; ppl:eventType :e .
:s a ppl:Scope, ppl:Step ; ppl:inProcedure :p . :t a ppl:Scope, ppl:Step ; ppl:inProcedure :p .
:c a ppl:Condition .
"""
STEP = "a ppl:Step ; ppl:inProcedure :p ; a"
ARC = ":x a ppl:Arc ; ppl:from"
HANDLER = f"{ARC} :h ; ppl:to :b . :h {STEP} ppl:Event, ppl:Handler"
GATEWAY = f"{ARC} :g ; ppl:to :b . :g {STEP} ppl:Gateway"
DAMAGE = {
    "procedureName": ":x a ppl:Procedure",
    "procedureTasks": ":p ppl:possibleTask :s",
    "procedureOwnsTasks": ":p ppl:possibleTask :a, :z",
    "mandatoryTasks": ":p ppl:mandatoryTask :s",
    "procedureCue": ":p ppl:cue :c",
    "procedureParameters": ":p ppl:parameter :c",
    "precondition": ':p ppl:precondition "(True)"',
    "cueKind": ':a ppl:cueKind "maybe"',
    "engine": ':a ppl:engine "steam"',
    "executable": ':a ppl:executable "maybe"',
    "coercion": ':x a ppl:Atom ; ppl:predicate "=" ; ppl:coercion "loose"',
    "stepProcedure": ":x a ppl:Scope",
    "eventType": f':x {STEP} ppl:Task ; rdfs:label "X"',
    "successors": ":a ppl:followedBy :s",
    "orderStaysInProcedure": ":a ppl:followedBy :z",
    "choiceIsNoFork": ":a ppl:followedBy :b ; ppl:conditionalFollowedBy :b",
    "mode": GATEWAY,
    "operation": f":x {STEP} ppl:Update",
    "outcome": f':x {STEP} ppl:End ; ppl:outcome "fine"',
    "host": f"{HANDLER} ; ppl:host :a, :b",
    "hostInProcedure": f"{HANDLER} ; ppl:host :z",
    "repetition": ':a ppl:repetition "often"',
    "scope": ":a ppl:inScope :b",
    "scopeInProcedure": ":z ppl:inScope :s",
    "arcsStayInScope": f":a ppl:inScope :s . :b ppl:inScope :t . {ARC} :a ; ppl:to :b",
    "triggerKind": ":a ppl:trigger :x",
    "targetPath": ":a ppl:inputMapping :x",
    "arcFrom": ":x a ppl:Arc ; ppl:to :a",
    "arcTo": f"{ARC} :a ; ppl:to :c",
    "arcStaysInProcedure": f"{ARC} :a ; ppl:to :z",
    "rank": f'{ARC} :a ; ppl:to :b ; ppl:rank "first"',
    "linkBefore": ":x a ppl:Link ; ppl:after :b ; ppl:condition :c",
    "linkAfter": ":x a ppl:Link ; ppl:before :b ; ppl:condition :c",
    "linkCondition": ":x a ppl:Link ; ppl:before :a ; ppl:after :b",
    "sender": ":x a ppl:MessageFlow ; ppl:receiver :a",
    "receiver": ":x a ppl:MessageFlow ; ppl:sender :a",
    "argumentIndex": ":a ppl:argument :x . :x ppl:value :y",
    "argumentValue": ":a ppl:argument :x . :x ppl:index 0 ; ppl:value 3",
    "direction": ':x ppl:direction "up"',
    "variableName": ":x a ppl:Variable",
    "objectType": ':x a ppl:Variable ; rdfs:label "x" ; ppl:objectType "car"',
    "literal": ":x a ppl:Constant",
    "condition": ":a ppl:condition :b",
    "predicate": ":x a ppl:Atom",
    "oneOperand": ":x a ppl:Negation",
    "path": ":x a ppl:Source",
    "declares": ':x a ppl:Declaration ; ppl:category "action"',
    "category": ":x a ppl:Declaration ; ppl:declares :e",
    "decisionSource": ":x a ppl:Decision",
    "logic": ':x a ppl:Decision ; ppl:source :f ; ppl:logic 1, 2 . :f a ppl:Source ; ppl:path "f"',
    "hitPolicy": ":x a ppl:DecisionTable ; ppl:outputColumn :y . :y a ppl:Column",
    "outputColumns": ':x a ppl:DecisionTable ; ppl:hitPolicy "ANY"',
    "outputEntries": ":x a ppl:Row",
    "Unreachable": ":a ppl:dead true",
    "Unsound": ':p ppl:verdict "unsound"',
    "taskName": f":x {STEP} ppl:Task ; ppl:eventType :e",
    "HandlerLeadsNowhere": f":h {STEP} ppl:Handler ; ppl:host :a",
    "wayOut": f':g {STEP} ppl:Gateway ; ppl:mode "exclusive"',
    "IgnoredCondition": f'{GATEWAY} ; ppl:mode "parallel" . :x ppl:condition :c',
    "callee": ':a ppl:calledElement "gone"',
    "asDeclared": ":a ppl:arity 1 ; ppl:declaredArity 2",
    "UndeclaredCall": ":a ppl:arity 1 ; ppl:calls :q . :q ppl:cue :k . "
    ":k a ppl:Cue ; ppl:eventType :e ; ppl:arity 2",
    "ArgumentType": ":x ppl:expects :car ; ppl:value :v . :v ppl:objectType :person",
}


def findings(turtle, engine):
    module(engine)
    facts = TurtleGraph("urn:test:", [Section("urn:test:", "test", "urn:test:", turtle)])
    report = validate(facts, Catalog(), engine=engine)
    return sorted(
        (f.shape.split("#")[1], f.focus, f.value) for f in report.violations + report.warnings
    )


def test_every_shape_with_a_message_has_its_damage():
    shapes = rdflib.Graph().parse(ROOT / "shapes/core.ttl").parse(ROOT / "shapes/lint.ttl")
    assert {shape.fragment for shape in shapes.subjects(SH.message)} == set(DAMAGE)
    named = {shape for shape in shapes.subjects(SH.path) if isinstance(shape, rdflib.URIRef)}
    assert named <= set(shapes.subjects(SH.message))


@pytest.mark.parametrize("engine", ENGINES)
def test_the_undamaged_graph_has_no_finding(engine):
    assert findings(SOUND, engine) == []


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("shape", DAMAGE)
def test_a_shape_fires_alone(shape, engine):
    assert {found[0] for found in findings(f"{SOUND}{DAMAGE[shape]} .", engine)} == {shape}


def test_lints_at_once_find_what_two_passes_find():
    for damage in DAMAGE.values():
        facts = TurtleGraph("urn:x:", [Section("urn:g", "", "urn:x:", f"{SOUND}{damage} .")])
        one, two = (validate(facts, Catalog(), lints_at_once=each) for each in (True, False))
        assert (one.violations, one.warnings) == (two.violations, two.warnings) != ((), ())


@pytest.mark.parametrize("seed", range(4))
def test_the_engines_agree_on_randomly_damaged_graphs(seed):
    rng = random.Random(seed)
    lines = ppl_rdf.load(MODELS).serialize("nt").splitlines()
    triples = [re.fullmatch(r"(\S+) (\S+) (.*) \.", line).groups() for line in lines]
    damaged = [t for t in triples if rng.random() > 0.03]
    damaged += [(*rng.choice(triples)[:2], rng.choice(triples)[2]) for _ in range(80)]
    turtle = "".join(f"{' '.join(triple)} .\n" for triple in damaged)
    found = findings(turtle, "shacl")
    assert len(found) > 20
    assert found == findings(turtle, "pyshacl")


def test_the_engines_agree_on_the_reference_models():
    library = ppl_rdf.load(shared("corpora/bpmn/miwg/reference"))
    ours, theirs = (library.validate(engine=engine) for engine in ENGINES)
    assert ours.conforms
    assert theirs.conforms
    assert ours.warnings == theirs.warnings != ()


FAULTY = """{defaction (enter $p $c) argtypes: [person car]}
{defaction (log $first rest: $others)}
{defprocedure P cue: [do: (go $p $c)] body: [seq: [do: (enter $p $c)] [do: (log 1 2 3)]
  [do: (enter $c $c)]
  [do: (enter $p)]
  [fail: "no"] [do: (log 1)]]}"""


def test_a_warning_names_the_step_its_place_and_what_to_change(tmp_path):
    report = load_text(tmp_path, FAULTY).validate()
    assert report.conforms
    assert [(w.line, w.about) for w in report.warnings] == [
        (4, 'task "enter" in "P" (c is of type car, not person)'),
        (5, 'task "enter" in "P" (1 given, 2 declared)'),
        (6, 'task "log" in "P"'),
    ]
    assert str(report.warnings[2]).startswith(f"{tmp_path / 'model.spark'}:6: warning: task")


def test_warnings_count_only_when_strict(tmp_path):
    report = load_text(tmp_path, FAULTY).validate()
    assert ppl("validate", tmp_path).status == ppl("convert", tmp_path).status == 0
    assert ppl("validate", tmp_path, "--strict").status == 1
    assert ppl("convert", tmp_path, "--strict")[:2] == (1, "")
    assert (None, SH.conforms, rdflib.Literal(True)) in report.to_rdflib()
    graph = rdflib.Graph().parse(data=ppl("validate", tmp_path, "--strict", "--format=turtle").out)
    assert (None, SH.conforms, rdflib.Literal(False)) in graph
    assert len(list(graph.objects(None, SH.focusNode))) == 3


@pytest.mark.parametrize("engine", ENGINES)
def test_a_damaged_export_does_not_conform(tmp_path, engine):
    text = ppl_rdf.load(PURCHASE).serialize()
    text = text.replace("    ppl:eventType <event-type/purchase/email_quotes> ;\n", "")
    (tmp_path / "out.ttl").write_text(text)
    ran = ppl("validate", tmp_path / "out.ttl", "--engine", engine)
    assert ran.status == 1
    assert 'purchase.spark:61: error: task "email_quotes" in "Purchase_Laptop": needs' in ran.out


OWN = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix : <urn:own#> .
@prefix ppl: <https://w3id.org/ppl-rdf/ontology#> .
:Asked a sh:NodeShape ; sh:message "must be mandatory" ;
    sh:target [ a sh:SPARQLTarget ; sh:select '''SELECT ?this {
        ?this ppl:eventType/rdfs:label ?name ; a ppl:Task FILTER STRSTARTS(?name, "ask_") }''' ] ;
    sh:not [ sh:path [ sh:inversePath ppl:mandatoryTask ] ; sh:maxCount 0 ] .
:Alone a sh:NodeShape ; sh:targetSubjectsOf ppl:concurrent ; sh:class :Nothing ;
    sh:message "has company" .
:Idle a sh:NodeShape ; sh:targetClass :Payment ; sh:nodeKind sh:IRI .
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_own_shapes_have_sparql_targets_and_pairs_and_are_never_silently_idle(tmp_path, engine):
    (tmp_path / "own.ttl").write_text(OWN)
    report = ppl_rdf.load(PURCHASE).validate(tmp_path / "own.ttl", engine)
    assert [(v.line, v.message) for v in report.violations] == [
        *((67, "has company"), (68, "has company")),
        *((83, "must be mandatory"), (84, "must be mandatory")),
    ]
    assert [warning.about for warning in report.warnings] == ["shape Idle"]


def test_own_shapes_with_no_target_or_a_service_are_refused(tmp_path):
    head = "@prefix sh: <http://www.w3.org/ns/shacl#> . <urn:s> a sh:NodeShape"
    service = "sh:select 'SELECT ?this { SERVICE <urn:nowhere> { ?this ?p ?o } }'"
    for text, cause in (
        (f"{head} .", "has a target"),
        (f"{head} ; sh:target [ {service} ] .", "SERVICE"),
    ):
        (tmp_path / "own.ttl").write_text(text)
        ran = ppl("validate", PURCHASE, "--shapes", tmp_path / "own.ttl")
        assert ran.status == 2
        assert cause in ran.err
