"""Procedures in PKO, P-Plan and schema.org."""

import itertools
import json
import random

import pytest

import ppl_rdf
from ppl_rdf.languages.vocabularies import procedures
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import Scope
from tests.command import ppl
from tests.external import ROOT
from tests.round_trips import PREFIXES, read, through

HEAD = f"""{PREFIXES} @prefix pko: <https://w3id.org/pko#> . @prefix s: <https://schema.org/> .
    @prefix pp: <http://purl.org/net/p-plan#> . @prefix dct: <http://purl.org/dc/terms/> ."""
EXAMPLES = sorted((ROOT / "examples/vocabularies").iterdir())


def graph(facts):
    return read(f"{HEAD} {facts}")


def recipe(steps, context="https://schema.org"):
    fields = {"@context": context, "@type": "Recipe", "name": "Soup", "recipeInstructions": steps}
    return read(json.dumps(fields), "jsonld")


def pairs(library, relation="mayBeFollowedBy"):
    query = f"SELECT ?x ?y {{ ?a ppl:{relation} ?b . ?a rdfs:label ?x . ?b rdfs:label ?y }}"
    return sorted(f"{x}>{y}" for x, y in library.query(query))


def mandatory(library):
    return sorted(library.named_query("mandatory-tasks").column("taskLabel"))


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.name)
def test_an_example_is_drawn_written_as_bpmn_and_exported(file):
    library = ppl_rdf.load(file)
    assert library.diagnostics == ()
    assert library.validate().conforms
    assert {str(result.verdict) for result in library.check().results} == {"sound"}
    assert b"<svg" in library.draw(next(iter(library.catalog.procedures.values())).name)
    assert pairs(through(library, "bpmn")) == pairs(library) != []
    back = through(library, "turtle")
    assert back.diagnostics == ()
    assert sorted(back.serialize("nt").splitlines()) == sorted(library.serialize("nt").splitlines())


def test_pko_has_forks_choices_and_optional_steps():
    library = graph(""":p a pko:Procedure ; pko:hasFirstStep :a .
        :a pko:nextStep :b, :c . :d pko:previousStep :b, :c . :p pko:hasStep :d .
        :d pko:nextAlternativeStep :e, :f . :e pko:nextStep :g . :f pko:nextStep :g .
        :g pko:minRepetitions 0 .""")
    assert pairs(library, "concurrent") == ["b>c", "c>b"]
    assert pairs(library, "excludes") == ["e>f", "f>e"]
    assert mandatory(library) == ["a", "b", "c", "d"]


def test_a_multistep_is_a_scope_and_a_procedure_is_called():
    library = graph(""":p a pko:Procedure ; pko:hasStep :m, :a, :b, :q .
        :m a pp:MultiStep ; pko:hasStep :a, :b . :a pko:nextStep :b . :b pko:nextStep :q .
        :q a pko:Procedure ; pko:hasStep :x .""")
    chart = library.catalog.find("p").chart
    assert isinstance(chart["m"], Scope)
    assert (chart["a"].scope, chart["q"].scope) == ("m", "")
    assert pairs(library) == ["a>b", "b>q"]
    assert library.named_query("might-occur", procedure="p", task="x")


def test_numbers_order_steps_that_nothing_links():
    numbered = ':a pko:stepNumber "1.10" . :b pko:stepNumber "1.9" . :c pko:stepNumber 1 .'
    assert pairs(graph(f":p pko:hasStep :a, :b, :c . {numbered}")) == ["b>a", "c>b"]
    assert pairs(graph(":p pko:hasStep :a, :b ."), "concurrent") == ["a>b", "b>a"]


def test_a_repeated_step_repeats():
    library = graph(":p pko:hasStep :a . :a pko:minRepetitions 0 ; pko:maxRepetitions 3 .")
    assert library.catalog.find("p").chart["a"].repeat.repetition == "while"


@pytest.mark.parametrize("seed", range(15))
def test_a_plan_has_just_the_order_that_its_links_and_variables_imply(seed):
    chance = random.Random(seed)
    edges = {pair for pair in itertools.combinations("abcdef", 2) if chance.random() < 0.35}
    facts = [f":{step} pp:isStepOfPlan :p ." for step in "abcdef"]
    for a, b in sorted(edges):
        by_data = f":{a} pp:hasOutputVar :{a}{b} . :{a}{b} pp:isInputVarOf :{b} ."
        facts.append(chance.choice([by_data, f":{b} pp:isPrecededBy :{a} ."]))
    for middle, a, b in itertools.product("abcdef", repeat=3):
        if {(a, middle), (middle, b)} <= edges:
            edges.add((a, b))
    library = graph(" ".join(chance.sample(facts, len(facts))))
    assert pairs(library, "mayPrecede") == sorted(
        f"{a}>{b}" for a, b in itertools.permutations("abcdef", 2) if (b, a) not in edges
    )
    assert mandatory(library) == list("abcdef")


def test_a_step_of_two_plans_is_in_each():
    library = graph(":a pp:isStepOfPlan :p, :q . :b pp:isStepOfPlan :q ; pp:isPrecededBy :a .")
    assert [len(each.chart.tasks) for each in library.catalog.procedures.values()] == [1, 2]
    assert library.validate().conforms
    assert len(library.query("SELECT * { ?a <http://www.w3.org/ns/prov#wasDerivedFrom> ?b }")) == 2


@pytest.mark.parametrize(
    "steps",
    [
        ["Stir.", "Wait", "Stir."],
        "Stir.\r\n\r\nWait\nStir.",
        {"@list": ["Stir", "Wait", "Stir"]},
        [{"type": "HowToStep", "text": f"{text}. Then look."} for text in ("Stir", "Wait", "Stir")],
        [{"position": n, "name": text} for n, text in ((10, "Stir"), (1, "Stir"), ("9", "Wait"))],
        {
            "@type": "ItemList",
            "itemListElement": [{"item": {"name": text}} for text in ("Stir", "Wait", "Stir")],
        },
        [
            {"@type": "HowToSection", "name": "Begin", "itemListElement": ["Stir", "Wait"]},
            {"@type": "HowToTip", "text": "Be patient"},
            {
                "@type": "HowToStep",
                "itemListElement": [
                    {"@type": "HowToTip", "text": "Gently"},
                    {"@type": "HowToDirection", "text": "Stir"},
                ],
            },
        ],
    ],
)
def test_instructions_are_read_in_each_form_that_sites_use(steps):
    library = recipe(steps)
    assert pairs(library) == ["Stir>Wait", "Wait>Stir"]
    assert mandatory(library) == ["Stir", "Stir", "Wait"]
    assert library.diagnostics == ()


@pytest.mark.parametrize(
    "context", ["http://schema.org/", ["https://schema.org", {"@language": "de"}]]
)
def test_the_usual_context_is_known(context):
    assert pairs(recipe(["a", "https://schema.org"], context)) == ["a>https://schema.org"]


def test_another_context_is_not_fetched():
    with pytest.raises(InputError, match="nothing is fetched"):
        recipe(["a"], "https://schema.org.invalid/")


def test_what_is_said_of_a_blank_step_can_be_asked():
    library = recipe([{"name": "Stir", "timeRequired": "PT1M"}])
    asked = "SELECT ?t { ?p ppl:possibleTask/<http://schema.org/timeRequired> ?t }"
    assert library.query(asked).column("t") == ["PT1M"]


def test_an_order_that_rests_on_the_file_draws_a_warning():
    (note,) = graph(":h a s:HowTo ; s:step :a, :b .").diagnostics
    assert "no position" in note.message


def test_ours_and_others_stand_in_one_graph():
    library = graph(""":p a pko:Procedure ; ppl:possibleTask :a ; pko:hasStep :a .
        :a ppl:eventType :x . :q pko:hasStep :b .""")
    assert sorted(each.name for each in library.catalog.procedures.values()) == ["p", "q"]
    assert len(through(library, "turtle")) == 2


def test_a_graph_with_no_procedure_says_so(tmp_path):
    (file := tmp_path / "a.ttl").write_text(f"{HEAD} :p a pko:Procedure .")
    assert "no procedure" in ppl("check", file).err


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        (":p pko:hasStep :m . :m pko:hasStep :n . :n pko:hasStep :m .", "a step of itself"),
        (":p pko:hasStep :a, :b . :a pko:nextStep :b . :b pko:nextStep :a .", "no first step"),
        (":p pko:hasStep :a . :a pko:nextStep :p .", "follows one of its own steps"),
        (" ".join(f":s{n} pko:hasStep :s{n + 1} ." for n in range(150)), "more than 100 deep"),
        (" ".join(f":p{n} pko:hasStep :a, :b ." for n in range(101)), "over 200 steps"),
    ],
    ids=["cycle", "no-start", "itself-next", "depth", "size"],
)
def test_what_is_no_procedure_or_past_a_limit_is_refused(facts, message, monkeypatch):
    monkeypatch.setattr(procedures, "MAX_STEPS", 200)
    with pytest.raises(InputError, match=message):
        graph(facts)


def test_a_long_text_that_never_ends_is_refused():
    with pytest.raises(InputError, match="JSON-LD"):
        read('{"@context": "https://schema.org", "name": "' + '\\"' * 200_000, "jsonld")


def test_fallback_steps_leave_the_verdict_open():
    plan = ":p a pko:Procedure ; pko:hasStep :a ."
    assert graph(plan).check().results[0].verdict == "sound"
    assert graph(f"{plan} :p pko:hasFallbackStep :b .").check().results[0].verdict == "unknown"
