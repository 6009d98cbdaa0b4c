import random
import time
from itertools import count

import pytest

import ppl_rdf
from benchmarks.libraries import AGENTS, generate
from ppl_rdf.model.diagnostics import PplError
from ppl_rdf.search.query import Criterion, Field, Search, typed_criteria
from tests.command import MODELS, load_text
from tests.external import ROOT

# No other word of the generated libraries is a form of one of these.
PLAIN = ["invoice", "parcel", "voucher", "mortgage", "dental", "marine", "escalate", "reconcile"]


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    folder = tmp_path_factory.mktemp("company")
    return folder, generate(folder, 300, seed=3)


@pytest.fixture(scope="module")
def large(company):
    return ppl_rdf.load(company[0])


@pytest.fixture(scope="module")
def models():
    return ppl_rdf.load(MODELS)


@pytest.fixture(scope="module")
def mapped():
    return ppl_rdf.load(ROOT / "examples" / "compliance")


def names(found):
    return [hit.name for hit in found]


def spoken(hit):
    return hit.name.lower().removesuffix("_method").replace("_", " ")


def test_hits_are_those_that_the_generator_knows_to_fit(company, large):
    chance, sizes = random.Random(0), set()
    for _ in range(150):
        topic = chance.sample(PLAIN, chance.randint(0, 2))
        agents = chance.sample(AGENTS, chance.randint(0, 1))
        languages = chance.sample(["spark", "bpmn", "hddl"], chance.randint(0, 2))
        expected = [
            each.name
            for each in company[1]
            if set(topic) <= {*each.words, *(word for task in each.tasks for word in task.words)}
            and set(agents) <= {task.agent for task in each.tasks if each.language == "bpmn"}
            and each.language in (languages or [each.language])
        ]
        found = large.find(" ".join(topic), agent=agents, language=languages, max_hits="all")
        assert sorted(map(spoken, found)) == sorted(expected)
        assert (found.total, found.changes, found.partial) == (len(expected), [], "")
        sizes.add(len(expected))
    assert len(sizes) > 20


def test_a_procedure_is_the_first_hit_for_its_own_name(company, large):
    assert [spoken(large.find(each.name)[0]) for each in company[1]] == [
        each.name for each in company[1]
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"topic": "Handling the INVOICES"}, ["Handle invoice"]),
        ({"keyword": "bank details"}, ["Pay supplier"]),
        ({"keyword": "bank advice"}, []),  # in two steps
        ({"topic": "bank advice"}, ["Pay supplier"]),
        ({"keyword": "laptp"}, []),
        ({"task": "pay supplier"}, ["Pay supplier"]),
        ({"task": "approve invoice"}, []),  # only a gateway has these words
        ({"agent": "clerks"}, ["Handle invoice"]),
        ({"agent": "Finance"}, ["Handle invoice"]),
        ({"agent": "account"}, []),
        ({"agent": "buyer"}, ["Purchase_Laptop"]),
        ({"object_type": "email addresses"}, ["Purchase_Laptop"]),
        ({"object_type": "thing"}, ["deliver-by-van", "already-there", "drive-on"]),
        ({"topic": "laptop", "language": "BPMN"}, []),
        (
            {"task": "get authorization", "language": "SPARK-L", "max_hits": 1},
            ["Get_Authorization"],
        ),
    ],
)
def test_criteria(models, options, expected):
    assert names(models.find(**options)) == expected


def test_a_name_counts_before_the_action_that_it_is_a_way_to_do(tmp_path):
    ways = (f"{{defprocedure {n} cue: [do: (brew_tea)] body: []}}" for n in ("Pot", "Brew_Tea"))
    library = load_text(tmp_path, "\n".join(["{defaction (brew_tea)}", *ways]))
    assert names(library.find("brewing tea")) == ["Brew_Tea", "Pot"]


def test_classes_of_an_ontology_are_found(mapped):
    assert names(mapped.find(agent="manager")) == ["Handle invoice", "Take return"]
    (hit,) = mapped.find(task="refund", agent="employee", keyword="card")
    assert "Credit Customer's Card" in map(str, hit.steps)


def test_a_correction_is_reported(models):
    found = models.find("buy laptp")
    assert (names(found), found.changes) == (["Purchase_Laptop"], ["Read “laptp” as “laptop”."])


@pytest.mark.parametrize(
    ("options", "change", "first"),
    [
        ({"topic": "lorry"}, "Added synonyms for the topic “lorry”: “van”.", "deliver-by-van"),
        (
            {"object_type": "parcel", "task": "drive on"},
            "Added broader types for the object-type “parcel”: “thing”.",
            "drive-on",
        ),
        ({"topic": "zeppelin invoice"}, "Dropped the topic “zeppelin”.", "Handle invoice"),
        (
            {"topic": "remittance", "language": "hddl"},
            "Dropped the language “hddl”.",
            "Pay supplier",
        ),
    ],
)
def test_each_kind_of_widening_is_told(models, options, change, first):
    assert not models.find(**options)
    found = models.find(**options, min_hits=1)
    assert change in found.changes
    assert (found[0].name, bool(found[0].widened)) == (first, True)


def test_widening_reaches_the_minimum_and_keeps_what_was_asked_for_first(company, large):
    chance = random.Random(1)
    for each in chance.sample(company[1], 40):
        least, strict = chance.randint(1, 30), large.find(each.name, max_hits="all")
        found = large.find(each.name, min_hits=least, max_hits="all")
        assert len(found) >= least
        assert {h.iri for h in found.hits[: len(strict)]} == {h.iri for h in strict}
        assert [bool(hit.widened) for hit in found] == [n >= len(strict) for n in range(len(found))]
        assert bool(found.changes) == (len(strict) < least)


def test_a_minimum_that_cannot_be_reached_is_told(models):
    found = models.find("zeppelin", min_hits=2)
    assert (len(found), found.enough) == (0, False)
    assert found.changes[-1] == "The search cannot be widened further."


def test_ranking_a_few_gives_the_head_of_the_whole_ranking(company, large):
    chance = random.Random(2)
    for each in chance.sample(company[1], 60):
        topic, most = " ".join(chance.choice(each.tasks).words), chance.randint(1, 8)
        everything = large.find(topic, max_hits="all").hits
        assert large.find(topic, max_hits=most).hits == everything[:most]
        assert [h.score for h in everything] == sorted((h.score for h in everything), reverse=True)


def test_the_best_are_kept_and_each_suggestion_does_what_it_says(large):
    everything, found = large.find("invoice", max_hits="all"), large.find("invoice", max_hits=3)
    assert found.hits == everything.hits[:3]
    assert found.changes == [f"Kept the best 3 of {len(everything)}."]
    assert len(found.narrowings) >= 3
    asked = [Criterion(Field.TOPIC, "invoice")]
    for criterion, left in found.narrowings:
        assert large.finder.run(Search([*asked, criterion]), 0).total == left < found.total


def test_searches_under_a_deadline_finish_the_index_between_them(company, large):
    cold = ppl_rdf.load(company[0])
    first = cold.find("invoice", max_delay=0)
    assert first.partial == "the deadline of 0 s came with 50 of 300 procedures searched"
    assert first.hits
    assert str(first).endswith(" so far")
    assert first.to_json()["partial"] is True
    for _ in range(5):
        cold.find(max_delay=0)
    assert cold.find("escalate invoice", max_delay=0) != first
    assert cold.find("escalate invoice") == large.find("escalate invoice")


@pytest.mark.parametrize(
    "options",
    [
        {"topic": "case", "max_hits": 15},
        {"topic": "dental voucher zeppelin", "min_hits": 40},
        {"agent": "clerk", "detail": "steps"},
    ],
)
def test_wherever_the_deadline_falls_a_result_is_right_or_marked(large, monkeypatch, options):
    whole, reasons = large.find(**options), set()
    for ticks in [*range(40), *range(40, 500, 9)]:
        monkeypatch.setattr(time, "monotonic", count().__next__)
        found = large.find(**options, max_delay=ticks)
        assert found.partial or (found.hits, found.changes) == (whole.hits, whole.changes)
        reasons.add(bool(found.partial))
    assert reasons == {True, False}


def test_levels_of_detail(models):
    def lines(detail):
        return "\n".join(models.find("purchase laptop", detail=detail)[0].outline)

    tasks = [task.label for task in models.catalog.find("Purchase_Laptop").chart.tasks]
    assert lines("names") == ""
    assert all(task in lines("steps") for task in tasks)
    assert "choose_quote" in lines("outline")
    assert "get_authorization" not in lines("outline")


@pytest.mark.parametrize("extension", ["bpmn", "spark", "ttl", "kif"])
def test_a_hit_in_the_preferred_format_can_be_read_again(models, tmp_path, extension):
    (hit,) = models.find(keyword="remittance", format=extension)
    (again,) = load_text(tmp_path, hit.text, f"hit.{extension}").catalog.procedures.values()
    assert [task.label for task in again.chart.tasks] == [
        t.label for t in hit.procedure.chart.tasks
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_hits": 5, "max_hits": 2}, "above max-hits"),
        ({"max_hits": 0}, "whole number from 1"),
        ({"max_delay": -1}, "must be seconds"),
        ({"max_delay": float("nan")}, "must be seconds"),
        ({"language": "bpnm"}, "did you mean .*'bpmn'"),
        ({"topic": " ".join(map(str, range(40)))}, "at most 32 words"),
        ({"annotation": "created>01/02/2024"}, "such as 2024-03-01"),
        ({"annotation": ">2024"}, "no test of an annotation"),
    ],
)
def test_bad_searches(models, options, message):
    with pytest.raises(PplError, match=message):
        models.find(**options)


def test_a_topic_of_empty_words_does_not_find_everything(models):
    found = models.find("the")
    assert (len(found), found.changes) == (0, ["The topic “the” has no word to search for."])


def test_a_search_box():
    assert typed_criteria('pay "bank transfer" Agent:"team lead" created>=2024 re:bill') == [
        Criterion(Field.TOPIC, "pay re:bill"),
        Criterion(Field.KEYWORD, "bank transfer"),
        Criterion(Field.AGENT, "team lead"),
        Criterion(Field.ANNOTATION, "2024", "created", ">="),
    ]
