"""Procedures that a person typed, with only the paper's relations."""

import random
import re

import pytest

import ppl_rdf
from ppl_rdf.graph.vocabulary import RDFS, XSD
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import Gateway
from tests.command import ppl
from tests.external import ROOT
from tests.round_trips import FORMATS, PREFIXES, assert_survives, read, through

STARTER = ROOT / "examples/starter.ttl"


def written(tasks, facts):
    typed = " ".join(f":p ppl:possibleTask :{t} . :{t} ppl:eventType :do_{t} ." for t in tasks)
    return read(f"{PREFIXES} {typed} {facts}")


def pairs(library, relation):
    query = f"SELECT ?a ?b {{ ?a ppl:{relation} ?b }}"
    return {(str(a).partition("#")[2], str(b).partition("#")[2]) for a, b in library.query(query)}


def joins(library):
    steps = library.catalog.find("p").chart.steps
    return {s.id: s.mode for s in steps if isinstance(s, Gateway) and s.id.endswith("-join")}


def test_the_starter_validates_answers_and_exports():
    assert ppl("validate", STARTER, "--strict")[0] == 0
    after = ppl("query", STARTER, "--name", "after", "--set", "task=brew")[1]
    assert "add_milk" in after
    assert "(WantsMilk $host)" in after
    mandatory = ppl("query", STARTER, "--name", "mandatory-tasks")[1]
    assert "serve" in mandatory
    assert "add_milk" not in mandatory
    status, service, _ = ppl("convert", STARTER, "--to", "owl-s")
    assert status == 0
    assert "Split-Join" in service
    assert "If-Then-Else" in service


@pytest.mark.parametrize("language", FORMATS)
def test_chosen_iris_survive(language):
    library = through(ppl_rdf.load(STARTER), language)
    assert_survives(library, language)
    tea = "PREFIX : <http://example.org/tea#> ASK { :boil1 ppl:followedBy :brew1 ; :agent :host ; "
    assert library.query(tea + "ppl:eventType :boil_water . :MakeTea ppl:parameter :cup }")


def test_step_types_and_parameter_types_stand_for_event_and_object_types():
    library = read(
        PREFIXES
        + """:go a :GoStep ; ppl:possibleTask :enter1 ; ppl:agent :me .
        :enter1 a :EnterStep ; ppl:agent :me ; :into :car1 .
        :me a :PersonVar . :car1 a ppl:Parameter .
        :GoStep ppl:eventTypeFor :Go . :EnterStep ppl:eventTypeFor :Enter .
        :PersonVar ppl:objectTypeFor :Person ."""
    )
    procedure = library.catalog.find("go")
    assert library.diagnostics == ()
    assert str(procedure.cue.event_type) == "Go"
    assert [a.role for a in procedure.chart["enter1"].arguments] == ["agent", "into"]
    assert str(procedure.parameters[0].object_type) == "Person"
    assert_survives(library, "turtle")


def test_two_procedures_may_share_a_parameter_and_a_condition():
    library = read(
        PREFIXES
        + """:p ppl:parameter :x ; ppl:precondition :c .
        :q ppl:parameter :w, :x ; ppl:precondition :c .
        :x ppl:objectType :T . :c ppl:text "x > 1" ."""
    )
    assert str(library.catalog.find("q").parameters[1].object_type) == "T"
    assert_survives(library, "turtle")


@pytest.mark.parametrize("seed", range(25))
def test_any_acyclic_relations_come_out_as_they_went_in_and_never_get_stuck(seed):
    rng = random.Random(seed)
    tasks = [f"t{n}" for n in range(6)]
    plain, tested = set(), set()
    for n, task in enumerate(tasks[:-1]):
        later = rng.sample(tasks[n + 1 :], min(rng.choice([1, 2, 2]), 5 - n))
        rng.choice([plain, tested]).update((task, other) for other in later)
    facts = [f":{a} ppl:followedBy :{b} ." for a, b in plain]
    facts += [f":{a} ppl:conditionalFollowedBy :{b} ." for a, b in tested]
    library = written(tasks, " ".join(sorted(facts)))
    assert pairs(library, "followedBy") == plain
    assert pairs(library, "conditionalFollowedBy") == tested
    assert library.query('ASK { ?p ppl:verdict "sound" }')


def test_joins_are_as_plain_as_they_can_be():
    nested = """:a ppl:followedBy :b, :c . :b ppl:conditionalFollowedBy :d, :e .
        :d ppl:followedBy :f . :e ppl:followedBy :f . :f ppl:followedBy :g .
        :c ppl:followedBy :g ."""
    assert joins(written("abcdefg", nested)) == {"f-join": "exclusive", "g-join": "parallel"}


def test_a_loop_needs_a_first_task():
    loop = ":a ppl:followedBy :b . :b ppl:conditionalFollowedBy :a, :c ."
    with pytest.raises(InputError, match="ppl:mayStartWith"):
        written("abc", loop)
    assert joins(written("abc", loop + ":p ppl:mayStartWith :a .")) == {"a-join": "exclusive"}


def test_a_claim_that_the_chart_does_not_bear_out_is_reported():
    library = written("ab", ":a ppl:conditionalFollowedBy :b . :p ppl:mandatoryTask :a, :b .")
    (warning,) = library.diagnostics
    assert "hand#b" in warning.message
    assert "hand#a" not in warning.message


def test_a_long_chain_needs_no_recursion():
    tasks = [f"t{n}" for n in range(1200)]
    chain = " ".join(f":t{n} ppl:followedBy :t{n + 1} ." for n in range(1199))
    assert len(written(tasks, chain).catalog.find("p").chart.arcs) == 1201


@pytest.mark.parametrize(
    ("facts", "complaint"),
    [
        (":p ppl:precondition :c . :c a ppl:Negation ; ppl:operand :c .", "holds itself"),
        (":p ppl:precondition :c .", "needs a ppl:text"),
        (":s a ppl:Scope ; ppl:inProcedure :p ; ppl:inScope :s .", "scopes that hold each other"),
        (':p ppl:source :s . :s a ppl:Source ; ppl:path "../up" .', "not below the root"),
        (":a ppl:callee :elsewhere .", "no procedure of this graph"),
    ],
)
def test_what_makes_no_sense_is_refused(facts, complaint):
    with pytest.raises(InputError, match=complaint):
        written("a", facts)


def test_a_value_of_another_datatype_is_its_text():
    roles = f":at <{RDFS}subPropertyOf> ppl:involves . :by <{RDFS}subPropertyOf> ppl:involves ."
    library = written("a", f'{roles} :a :at "1 2"^^<urn:geo:point> ; :by "NaN"^^<{XSD}double> .')
    assert 'ppl:literal "1 2"' in library.serialize()
    assert '"NaN"^^xsd:double' in library.serialize()


@pytest.mark.parametrize("language", FORMATS)
def test_an_argument_keeps_its_literal(language):
    typed = {
        "decimal": "19.990000000000000000001",
        "float": "1.5",
        "double": "1.5E3",
        "date": "2024-02-29",
        "short": "007",
        "boolean": "1",
    }
    given = [*(f'"{text}"^^<{XSD}{kind}>' for kind, text in typed.items()), '"Tee"@de']
    roles = " ".join(
        f":a :role{n} {each} . :role{n} rdfs:subPropertyOf ppl:involves ."
        for n, each in enumerate(given)
    )
    again = through(through(written("a", roles), language), language).serialize("nt")
    assert sorted(re.findall(r"ontology#literal> (.*) \.", again)) == sorted(given)
