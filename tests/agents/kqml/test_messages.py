import random
import re
import time

import pytest

import ppl_rdf
from ppl_rdf.agents.kqml import names
from ppl_rdf.agents.kqml.answering import Agent
from ppl_rdf.agents.kqml.messages import read_expression, read_message
from tests.command import MODELS
from tests.external import module

SEEDS = [
    "(ask-one :sender a :reply-with (b 1) :language KIF :content (followedBy ?a ?b) :aspect ?a)",
    '(ask-all :content (and (label ?t "x") (or (line ?t ?n) (not (= ?t ppl.Task))) (< ?n 2.5)))',
    '(ask-all :content (conditionalFollowedBy ?a (and "(True)") (rdf "<http://example.org/a>")))',
    "(ask-about :content 'choose-quote1 :max-hits 3)",
    '(ask-all :language SPARQL :content #26"SELECT * {?s ppl:dead ?o} )',
    "(ask-all :content (:min-hits 2 :profile (:detail outline :format spark) :agent (clerk shop)))",
    "(ask-one :language TDL :content (SELECT name FROM procedures WHERE topic = 'van' LIMIT 2))",
    """(ask-all :content (:query "SELECT * FROM library WHERE a BETWEEN 2020 AND '2024-03'"))""",
    '(recommend-all :language KQML :content (achieve :content "(pay-supplier ?x)"))',
]
ODD = ["()", '""', "\\", "#", '#9"', "\0", "é", "²", "?", ":", "<", "-1", "1e999", "nil", "%", "|"]


@pytest.fixture(scope="module")
def agent():
    return Agent(ppl_rdf.load(MODELS))


def answer(agent, text):
    return agent.answer(text.encode(), time.monotonic())


def mutants(chance):
    pieces = [re.findall(r"[\w?:.-]+|.", seed) for seed in SEEDS]
    stock = [*ODD, *(piece for each in pieces for piece in each)]
    while True:
        mutant = list(chance.choice(pieces))
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(mutant))
            mutant[place : place + chance.randint(0, 2)] = chance.sample(
                stock, chance.randint(0, 2)
            )
        yield "".join(mutant)


def test_any_mutant_of_a_message_gets_an_answer_that_pykqml_reads(agent):
    kqml, heads = module("kqml"), set()
    for _, mutant in zip(range(1500), mutants(random.Random(0)), strict=False):
        heads.add(kqml.KQMLPerformative.from_string(answer(agent, mutant)).head())
    assert heads == {"reply", "sorry", "error"}


def test_what_is_echoed_is_well_formed(agent):
    assert " :in-reply-to (b () c) " in answer(agent, "(ask-one :reply-with (b ()c '))")


def test_strings_and_case():
    text = '(ASK-One :A #5"a"b)\\ :b "#2\\"\\n" :c `(x ,y) :d #0")'
    performative, slots = read_message(read_expression(text))
    assert performative == "ask-one"
    assert [slots[key].text for key in "abd"] == ['a"b)\\', '#2"n', ""]
    assert [item.word for item in slots["c"].items] == ["x", "y"]


@pytest.mark.parametrize(
    ("text", "comment"),
    [
        ("", "expected one expression"),
        ("(ask-one\n :content (a", "never closed (line 2, column 11)"),
        ('(ask-one :content #99"abc)', "longer than the rest"),
        ("(ask-one :content a :Content b)", ":content is given twice"),
        ("(ask-one :content)", ":content has no value"),
        pytest.param("(" * 5000, "nest more than", id="deep"),
        pytest.param(" " * 200_000, "at most 128 KiB", id="long"),
    ],
)
def test_faulty_messages(agent, text, comment):
    assert answer(agent, text).startswith("(error :sender ppl :code 1 ")
    assert comment in answer(agent, text)


@pytest.mark.parametrize(
    ("content", "comment"),
    [
        ("(SELECT * FROM procedures WHERE language = bpmn AND language = hddl)", "language IN"),
        ("(and (label ?task ?name) (> ?name Approver))", "compares numbers, or texts"),
    ],
)
def test_content_that_could_only_mislead_is_refused(agent, content, comment):
    said = answer(agent, f"(ask-all :content {content})")
    assert said.startswith("(error :sender ppl :code 3 ") and comment in said


def test_a_library_too_large_for_short_names_answers_with_iris(monkeypatch):
    monkeypatch.setattr(names, "MAX_NAMED_TASKS", 0)
    agent = Agent(ppl_rdf.load(MODELS))
    term = '(rdf "<http://example.org/ppl/purchase.spark/Purchase_Laptop>")'
    asked = "(ask-one :content (and (possibleTask ?p ?t) (destination ?t address)) :aspect ?p)"
    assert answer(agent, asked).endswith(f":content {term})")
    assert f'(label {term} "Purchase_Laptop")' in answer(agent, f"(ask-about :content {term})")
