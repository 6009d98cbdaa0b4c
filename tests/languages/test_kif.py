"""KIF, against the paper's own listings."""

import random
import re

import pytest

import ppl_rdf
from ppl_rdf import builder
from ppl_rdf.model.diagnostics import InputError
from tests.external import shared
from tests.round_trips import assert_survives, read, sources

CHOICE = """
(instance-of bid1 bid-step) (event-type-for bid-step bid)
(possibleTask bid1 ask1) (instance-of ask1 ask-step) (event-type-for ask-step ask)
(possibleTask bid1 redo1) (instance-of redo1 ask-step)
(instance-of shop1 shop-var) (object-type-for shop-var shop)
(from ask1 shop1) ; a role, though arcs have a `from` too
(conditionalFollowedBy ask1
    (and "(= $quotes [])" "(Open $shop1)") redo1)
"""


def facts(text):
    return {line for line in text.splitlines() if line.startswith("(")}


def built():
    person = builder.parameter("person", "person", role="agent")
    car = builder.parameter("car", "car", role="object")
    go, enter, drive = (builder.action(n, person, car) for n in ("goto_work", "enter", "drive"))
    body = [enter(person, car), drive(person, car)]
    return builder.source("work", builder.procedure("By_Car", cue=go(person, car), body=body))


@pytest.mark.parametrize("origin", ["goto_work.spark", "goto_work.kif", "Python"])
def test_the_output_opens_with_just_the_papers_listing(origin):
    library = ppl_rdf.load(built() if origin == "Python" else shared(f"cases/{origin}"))
    opening = library.serialize("kif").partition(";;; Further")[0]
    assert facts(opening) == facts(shared("cases/goto_work.kif").read_text())


def test_the_papers_conditional_link():
    text = ppl_rdf.load(shared("cases/get_bid.spark")).serialize("kif")
    link = '(conditionalFollowedBy laptop-query1 (and "(= $temp_quotes [])") relax-and-redo-query1)'
    assert link in facts(text)
    with pytest.raises(InputError, match="would be lost"):
        read(text.replace(link, link.replace("[]", "0")), "kif")


@pytest.mark.parametrize("spell", [str, str.lower, lambda text: text.replace("Task", "-TASK")])
def test_a_bare_listing_with_a_choice(spell):
    library = read(spell(CHOICE), "kif")
    assert library.diagnostics == ()
    text = library.serialize("spark").lower()
    assert "(and (= $quotes []) (open $shop1))" in text
    assert "[do: (ask $shop1)]" in text
    assert "(from ask1 shop1)" in library.serialize("kif")


def test_names_that_clash_stay_apart():
    program = """
    {defaction (go $a $b $c $d) roles: [(kind $a) (label $b) (iri $c) (agent $d)]
      argtypes: [agent go true go1]}
    {defprocedure One cue: [do: (go $go $go1 $x $X)]
      body: [seq: [do: (go1 1.5e30 -2 0.25)] [do: (Go "a\\"b\\\\" "\\t;\\n(c d e)\\n")]
        [do: (go_ 1)]]}"""
    assert_survives(read(program, "spark", "a:b c.spark"), "kif")


def test_a_fact_with_no_place_is_reported():
    (warning,) = read(CHOICE + "(colour shop1 red)", "kif").diagnostics
    assert "`shop1 colour red` is no part of a chart" in warning.message


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("(a b c)\n(a b c)\n\n(between a b c)", "4:1: error: expected a fact with two"),
        ("(conditionalFollowedBy a (and (> x 1)) b)", "conditions in quotes"),
        ('(iri a "http://a b")', "not valid"),
        ('(label a (rdf "nonsense"))', "not a term"),
        ('(label "a" b)', "must be about a name"),
        ("(label a", "never closed"),
    ],
)
def test_faults_are_named(text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text, "kif")


def mutated(text, rng):
    words = re.findall(r'"[^"]*"|[^\s()]+|[\s()]', text)
    names = [word for word in words if word not in "() \n"]
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(words))
        if words[place] not in "() \n" or rng.random() < 0.05:
            words[place] = rng.choice(names)
    lines = "".join(words).splitlines()
    for _ in range(rng.choice([0, 0, 1, 3])):
        del lines[rng.randrange(len(lines))]
    return "\n".join(lines)


def test_a_damaged_file_is_refused_or_gives_a_graph_that_reads_back():
    rng, accepted = random.Random(0), 0
    for text in [CHOICE, ppl_rdf.load(built()).serialize("kif")] * 40:
        try:
            library = read(mutated(text, rng), "kif")
            output = library.serialize()
        except InputError:
            continue
        accepted += 1
        assert len(sources(read(output))) == len(sources(library))
    assert 0 < accepted < 80


@pytest.mark.parametrize(
    "fact", ['(iri b "x y")', '(iri a  "y")', '(label "a" b)', '(label a (rdf "zz"))']
)
def test_a_bad_fact_is_found_by_its_line(tmp_path, fact):
    (tmp_path / "bad.kif").write_text(f'(iri a "x")\n(label a "A")\n{fact}\n(label b "B")\n')
    with pytest.raises(InputError, match=r"bad\.kif:3:"):
        ppl_rdf.load(tmp_path / "bad.kif")
