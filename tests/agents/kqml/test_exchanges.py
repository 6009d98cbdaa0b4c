"""pykqml writes each message to the real server, and reads each answer."""

import random
from itertools import product

import pytest

from benchmarks.libraries import generate
from tests.command import MODELS, ppl
from tests.external import module
from tests.web.serving import serving


@pytest.fixture(scope="module")
def kqml():
    return module("kqml")


@pytest.fixture(scope="module")
def server():
    with serving(MODELS) as running:
        yield running


def client(kqml, server):
    def send(performative, content, **slots):
        message = kqml.KQMLPerformative(performative)
        is_list = content.startswith("(")
        message.set("content", (kqml.KQMLList.from_string if is_list else kqml.KQMLString)(content))
        for key, value in {"sender": "tester", "reply_with": "q-7", **slots}.items():
            message.set(key.replace("_", "-"), value)
        response = server.request("/kqml", message.to_string().encode())
        answer = kqml.KQMLPerformative.from_string(response.text)
        assert (answer.gets("receiver"), answer.gets("in-reply-to")) == ("tester", "q-7")
        return answer

    return send


@pytest.fixture(scope="module")
def send(kqml, server):
    return client(kqml, server)


def content(answer, performative="reply"):
    assert answer.head() == performative, answer.to_string()
    return answer.get("content")


def texts(answer):
    return [each.to_string() for each in content(answer)]


@pytest.fixture(scope="module")
def listing():
    lines = ppl("convert", MODELS, "--to", "kif").out.splitlines()
    return [line for line in lines if line.startswith("(") and not line.startswith("(iri ")]


def pairs(listing, relation):
    return {tuple(f[1:-1].split(" ", 2)[1:]) for f in listing if f.startswith(f"({relation} ")}


@pytest.mark.parametrize("relation", ["followedBy", "possibleTask", "event-type-for", "approver"])
def test_ask_all_gives_the_facts_of_the_kif_export(send, listing, relation):
    expected = sorted(fact for fact in listing if fact.startswith(f"({relation} "))
    assert texts(send("ask-all", f"({relation} ?a ?b)", language="KIF")) == expected


def test_patterns_match_brute_force(send, listing):
    relations = ["followedBy", "mayBeFollowedBy", "possibleTask", "mandatoryTask", "feeds"]
    facts, chance, answered = {r: pairs(listing, r) for r in relations}, random.Random(0), 0
    for _ in range(40):
        first, second, third, denied = chance.choices(relations, k=4)
        pattern = f"""(and (not ({denied} ?a ?c)) ({first} ?a ?b)
            (or ({second} ?b ?c) ({third} ?c ?b)) (/= ?a ?c))"""
        onward = facts[second] | {(b, c) for c, b in facts[third]}
        expected = {
            f"({a} {c})"
            for (a, b), (middle, c) in product(facts[first], onward)
            if b == middle and a != c and (a, c) not in facts[denied]
        }
        answer = send("ask-all", pattern, aspect="(?a ?c)")
        assert (set(texts(answer)) if answer.head() == "reply" else answer.head()) == (
            expected or "sorry"
        )
        answered += bool(expected)
    assert answered > 20


def test_ask_one(send):
    assert content(send("ask-one", "(followedBy email-quotes1 ?x)", aspect="?x")) == "choose-quote1"
    answer = send("ask-one", "(conditionalFollowedBy choose-quote1 ?if get-authorization1)")
    assert content(answer)[2].to_string() == '(and "(> $price 2000)")'
    assert send("ask-one", "(followedBy choose-quote1 email-quotes1)").head() == "sorry"


def test_things_may_be_named_by_their_labels(send):
    pattern = '(and (possibleTask "Handle invoice" ?t) (agent ?t Approver) (label ?t ?l))'
    answer = send("ask-all", pattern, aspect="?l")
    assert texts(answer) == ['"Remind approver"', '"Review invoice"']


def test_ask_about(send, listing):
    expected = {fact for fact in listing if "email-quotes1" in fact[1:-1].split()}
    assert set(texts(send("ask-about", "(email-quotes1)", language="KIF"))) == expected
    assert (
        send("ask-about", "(nobody)").gets("comment") == "Nothing in this library is called nobody."
    )
    (hit,) = content(send("ask-about", "(:keyword remittance)"))
    assert "Transfer money" in hit.get("outline").to_string()


def test_sparql(send):
    query = "SELECT ?name { ?a a ppl:Agent; rdfs:label ?name } ORDER BY ?name"
    assert texts(send("ask-all", query, language="SPARQL"))[:2] == [
        '(:name "Accountant")',
        '(:name "Approver")',
    ]
    assert content(send("ask-one", query, language="sparql", aspect="?name")).data == "Accountant"
    assert content(send("ask-one", "ASK { ?s ppl:dead 7 }", language="SPARQL")) == "false"
    cut = send("ask-all", query, language="SPARQL", max_hits="2", max_delay="60")
    assert (len(content(cut)), cut.gets("comment")) == (2, "Kept the first 2. There are more.")


def test_a_pattern_that_misses_its_deadline_gives_what_it_has(send, listing):
    (fact,) = content(send("ask-all", "(followedBy ?a ?b)", max_delay="0"), "sorry")
    assert fact.to_string() in listing


def test_a_query_that_would_never_end_is_stopped_at_its_deadline(send):
    query = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    answer = send("ask-one", query, language="SPARQL", max_delay="0.05")
    assert (answer.head(), answer.gets("partial")) == ("sorry", "t")


@pytest.mark.parametrize(
    "task",
    [
        """(:query "SELECT name FROM procedures WHERE topic = 'bank' AND agent = 'Treasury'")""",
        """(:max-delay 60 "select name from Procedures where keyword like '%bank details%';")""",
        """(:max-hits 3 (SELECT name FROM procedures WHERE language = bpmn AND task = transfer))""",
        """:max-hits 3 SELECT name FROM procedures WHERE topic = 'remittance' LIMIT 1""",
        """SELECT name FROM procedures WHERE language IN ('bpmn', 'hddl') AND topic = 'bank'""",
    ],
)
def test_ways_to_write_a_task(send, task):
    assert texts(send("ask-all", task, language="TDL")) == ['(:name "Pay supplier")']


def test_a_search_that_is_too_narrow_is_widened_to_its_minimum(send):
    query = "SELECT * FROM procedures WHERE topic = 'lorry parcel zeppelin'"
    assert send("ask-all", f'(:query "{query}")', language="TDL").head() == "sorry"
    answer = send("ask-all", f'(:min-hits 3 :max-hits 3 :query "{query}")', language="TDL")
    assert len(content(answer)) == 3
    assert content(answer)[0].gets("name") == "deliver-by-van"
    assert "Added synonyms" in answer.gets("comment")
    assert "Dropped the topic “zeppelin”" in answer.gets("comment")


def test_a_profile(send):
    hit = content(
        send("ask-one", '(:topic "pay supplier" :profile (:format spark :detail outline))')
    )
    assert "defprocedure |Pay supplier|" in hit.gets("text")
    assert len(hit.get("outline")) == 3


def test_recommend(send):
    embedded = "(achieve :language KIF :content (review-invoice ?invoice))"
    assert content(send("recommend-one", embedded, language="KQML")).data == "Approver"
    assert texts(send("recommend-all", "pay supplier")) == ['"Treasury"']
    embedded = '(ask-all :language TDL :content (:task "check" :language bpmn))'
    assert set(texts(send("recommend-all", embedded, language="KQML"))) == {'"Shop"', '"Treasury"'}
    assert send("recommend-one", "(juggle ?x)").head() == "sorry"
    assert "no agent is named" in send("recommend-all", "(unload ?x)").gets("comment")


@pytest.mark.parametrize(
    ("performative", "sent", "slots", "code", "comment"),
    [
        ("tell", "(a b c)", {}, "2", "tell is none of ask-one"),
        ("ask-one", "(a b c)", {"language": "Prolog"}, "3", "must be KIF, SPARQL or TDL"),
        (
            "ask-one",
            "(or (folowedBy ?a ?b))",
            {"max_delay": "60"},
            "3",
            "did you mean 'followedBy'",
        ),
        ("ask-one", "(followedBy ?a ?b)", {"aspect": "?c"}, "3", "no value to ?c"),
        ("ask-one", "(and (line ?a ?b) (> ?c 2))", {}, "3", "?c is compared"),
        ("ask-one", f"(and {'(or (line ?a ?b) (kind ?a ?b))' * 30})", {}, "3", "at most 64"),
        (
            "ask-one",
            "DELETE WHERE { ?s ?p ?o }",
            {"language": "SPARQL"},
            "3",
            "updates are not run",
        ),
        ("ask-one", "(:profile /etc/ppl.toml)", {}, "3", "a profile is a list"),
        ("ask-one", "(SELECT * FROM procedures WHERE owner LIKE a%)", {}, "3", "only the form"),
        ("ask-one", "(:max-dealy 2)", {}, "3", ":max-dealy is none of"),
        ("ask-one", "(SELECT * FROM procedures WHERE task = a OR task = b)", {}, "3", "at 'OR'"),
    ],
)
def test_errors(send, performative, sent, slots, code, comment):
    answer = send(performative, sent, **slots)
    assert (answer.head(), answer.gets("code")) == ("error", code)
    assert comment in answer.gets("comment")


def test_the_search_box_has_the_same_search(server):
    found = server.request("/find?q=lorry+type:parcel&min-hits=1").json()
    assert [hit["label"] for hit in found["hits"]] == ["deliver-by-van"]
    assert "Added synonyms for the topic “lorry”: “van”." in found["changes"]
    assert server.request("/find?max-hits=none").status == 400


def test_a_missed_deadline_gives_sorry_with_partial_results(kqml, tmp_path):
    generate(tmp_path, 120, languages=("hddl",))
    with serving(tmp_path) as server:
        send = client(kqml, server)
        late = send("ask-all", '(:max-delay 0.000001 :query "SELECT iri FROM procedures")')
        whole = send("ask-all", '(:max-delay 100 :query "SELECT iri FROM procedures")')
    assert late.gets("comment").startswith("Partial result: the deadline of 1e-06 s came")
    assert set() < {hit.to_string() for hit in content(late, "sorry")} < set(texts(whole))
    assert (len(content(whole)), whole.get("partial")) == (120, None)
