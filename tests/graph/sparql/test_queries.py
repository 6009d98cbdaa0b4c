import csv
import io
import json
import socket

import pytest
import rdflib

import ppl_rdf
from tests.command import MODELS, PURCHASE, load_text, ppl


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


def cells(table, *columns):
    return {tuple(row[column] for column in columns) for row in table}


def test_the_three_questions(library):
    purchase = library["Purchase_Laptop"]
    assert purchase.tasks().column("taskLabel") == [
        *("find_quotes", "email_quotes", "choose_quote", "get_authorization"),
        *("send_purchase_request", "reserve_budget", "register_asset"),
    ]
    assert "ask_deputy" in purchase.tasks(through_calls=True).column("taskLabel")
    assert cells(purchase.after("choose_quote"), "nextLabel", "condition") == {
        ("get_authorization", "(> $price 2000)"),
        ("send_purchase_request", "(not (> $price 2000))"),
        ("reserve_budget", "(not (> $price 2000))"),
    }
    assert purchase.might_occur("ask_deputy")
    assert not library["Find_Quotes_Online"].might_occur("ask_deputy")


def test_the_start_and_the_end_are_answers_too(library):
    after = library["Find_Quotes_Online"].after("search_vendors")
    assert ("(success)", "(not (= $found []))") in cells(after, "nextLabel", "condition")
    before = library["Get_Authorization"].before("ask_manager")
    assert cells(before, "previousLabel", "condition") == {("(start)", "(Available $manager)")}


def test_nothing_occurs_past_a_failure_or_merely_by_being_declared(tmp_path):
    text = """{defaction (unused)} {defprocedure Q cue: [do: (q)] body: [do: (inner)]}
    {defprocedure P cue: [do: (p)] body: [seq: [do: (tidy)] [fail: "no"] [do: (q)]]}"""
    procedure = load_text(tmp_path, text)["P"]
    answers = [procedure.might_occur(task) for task in ("tidy", "q", "inner", "unused")]
    assert answers == [True, False, False, False]


@pytest.mark.parametrize(
    ("name", "values", "columns", "expected"),
    [
        ("callers", {"procedure": "find_quotes"}, ["callerLabel"], {("Purchase_Laptop",)}),
        ("alternatives", {"action": "find_quotes"}, ["precondition"], {('(Online "Web")',)}),
        (
            "roles",
            {"task": "ask_manager"},
            ["role", "valueLabel"],
            {("approver", "manager"), ("object", "quote")},
        ),
        ("who-does-what", {"task": "choose_quote"}, ["agentLabel"], {("buyer",)}),
        ("object-uses", {"type": "money"}, ["taskLabel"], {("choose_quote",), ("reserve_budget",)}),
        ("concurrent", {"task": "reserve_budget"}, ["otherLabel"], {("send_purchase_request",)}),
        ("excludes", {"task": "ask_manager"}, ["otherLabel"], {("ask_deputy",)}),
        ("mandatory-tasks", {"procedure": "Find_Quotes_Online"}, ["line"], {(75,)}),
        (
            "data-flow",
            {"procedure": "Find_Quotes_Online"},
            ["producerLabel", "parameterLabel", "userLabel"],
            {
                ("search_vendors", "found", "select-1"),
                ("search_vendors", "found", "set-1"),
                ("relax_criteria", "looser", "search_vendors"),
            },
        ),
    ],
)
def test_named_answers(library, name, values, columns, expected):
    assert cells(library.named_query(name, **values), *columns) == expected


def test_a_value_is_produced_by_the_first_to_bind_it_on_each_path(tmp_path):
    text = """{defprocedure P cue: [do: (p $given)] body: [seq:
        [parallel: [do: (a $given $x)] [do: (b $y)]]
        [select: (Q $x) [do: (c $z)] (True) [do: (d $z)]]
        [while: [] (R $z) [do: (e $x $y $z)]]]}"""
    library = load_text(tmp_path, text)
    flow = cells(library.named_query("data-flow"), "producerLabel", "parameterLabel", "userLabel")
    assert {(a, x) for a, x, user in flow if user == "e"} == {
        ("a", "x"),
        ("b", "y"),
        ("c", "z"),
        ("d", "z"),
    }
    assert cells(library.named_query("loops"), "loopLabel", "taskLabel") == {("while-1", "e")}


def test_a_misspelt_name_gets_suggestions(library):
    with pytest.raises(ppl_rdf.UnknownNameError, match="did you mean 'choose_quote'"):
        library["Purchase_Laptop"].after("chose_quote")
    with pytest.raises(ppl_rdf.UnknownNameError, match="did you mean 'Purchase_Laptop'"):
        library["Purchase_Laptp"]
    assert "did you mean 'after'" in ppl("query", PURCHASE, "--name", "aftr").err


def test_a_name_that_fits_several_procedures_lists_them(tmp_path):
    for name in ("a.spark", "b.spark"):
        load_text(tmp_path, "{defprocedure P cue: [do: (p)] body: [do: (x)]}", name)
    ran = ppl("query", tmp_path, "--name", "tasks", "--set", "procedure=P")
    assert (ran.status, ran.err.count(".spark/P")) == (2, 2)
    assert len(ppl_rdf.load(tmp_path).named_query("tasks", procedure="b.spark/P")) == 1


def test_a_value_is_never_part_of_the_query(tmp_path):
    name = 'x" } UNION { ?s ?p ?o } #'
    library = load_text(
        tmp_path, f"{{defprocedure P cue: [do: (p)] body: [seq: [do: (|{name}|)] [do: (y)]]}}"
    )
    assert library["P"].after(name).column("nextLabel") == ["y"]


@pytest.mark.parametrize(
    "clause",
    [
        "SERVICE <{}> {{ ?s ?p ?o }}",
        "service silent<{}>{{?s ?p ?o}}",
        "?a ?b ?c.SeRvIcE:q {{ ?s ?p ?o }}",
        "\\u0053ERVICE <{}> {{ ?s ?p ?o }}",
    ],
)
def test_service_is_refused_before_any_connection(library, clause):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(ppl_rdf.InputError):
            library.query(f"PREFIX : <{url}> SELECT * {{ {clause.format(url)} }}")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_word_service_is_fine_elsewhere(library):
    query = 'SELECT ?service { ?service ppl:kind ?kind FILTER(?kind = "serviceTask") } # SERVICE'
    assert len(library.query(query)) > 0


def test_named_graphs_and_pairs_change_no_later_answer(library):
    count = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
    before = library.query(count)[0].n
    assert library.query("SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }")[0].n == before
    assert library.query("ASK { ?a ppl:mayPrecede ?b }") is True
    assert library.query(count)[0].n == before


def test_results_in_each_format():
    query = 'SELECT ?t ?n ?x { VALUES (?t ?n) { ("=1+1" -3) ("a,\\"b\\""@en 2.5) } }'
    rows = list(csv.reader(io.StringIO(ppl("query", PURCHASE, "-q", query, "--format=csv").out)))
    assert rows == [["t", "n", "x"], ["'=1+1", "-3", ""], ['a,"b"', "2.5", ""]]
    assert "\r\n=1+1,-3,\r\n" in ppl("query", PURCHASE, "-q", query, "--format=raw-csv").out
    text = ppl("query", PURCHASE, "-q", query, "--format=json").out
    parsed = rdflib.query.Result.parse(io.StringIO(text), format="json")
    assert [row.t for row in parsed] == [rdflib.Literal("=1+1"), rdflib.Literal('a,"b"', "en")]
    assert (
        json.loads(ppl("query", PURCHASE, "-q", "ASK {}", "--format=json").out)["boolean"] is True
    )
    made = ppl("query", PURCHASE, "-q", "CONSTRUCT WHERE { ?p a ppl:Procedure }").out
    assert len(rdflib.Graph().parse(data=made)) == 3


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT * { ?s ?p }", "query:1:"),
        ("SELECT * { ?s ex:p ?o }", "undeclared prefix"),
        ("INSERT DATA { <urn:a> <urn:b> <urn:c> }", "updates are not run"),
        ("SELECT * { FILTER(<urn:f>(1)) }", "not supported"),
    ],
)
def test_a_bad_query_names_its_cause(query, cause):
    ran = ppl("query", PURCHASE, "-q", query)
    assert ran.status == 2
    assert cause in ran.err


@pytest.mark.parametrize(
    "decoy",
    [
        "OPTIONAL { ?p rdfs:valid-from ?from }",
        'FILTER (?p != """a\nfrom b""")',
        r'FILTER (?p != "a \" from b") # from',
        r"OPTIONAL { ?p rdfs:a\/from <urn:from> }",
    ],
)
def test_the_word_from_elsewhere_does_not_empty_a_stores_default_graph(tmp_path, decoy):
    query = f"SELECT (COUNT(*) AS ?n) {{ ?p a ppl:Procedure {decoy}\n}}"
    assert ppl("query", PURCHASE, "--store", tmp_path, "-q", query).out.split()[-1] == "3"


@pytest.mark.parametrize(
    "query", ['ASK { ?p ?q """a\nnote: b""" ?x }', "PREFIX my.ns: <urn:x> ASK { ?p my.ns:a ?x ?y }"]
)
def test_a_syntax_error_is_not_blamed_on_an_innocent_prefix(query):
    ran = ppl("query", PURCHASE, "-q", query)
    assert (ran.status, "undeclared" in ran.err) == (2, False)


def test_a_literal_that_does_not_fit_its_type_is_text(library):
    table = library.query('SELECT ?x { BIND ("=1+1"^^xsd:boolean AS ?x) }')
    assert (table[0].x, table.csv().split()) == ("=1+1", ["x", "'=1+1"])


def test_a_name_that_is_not_utf8_is_unknown():
    assert "no task is named" in ppl("query", PURCHASE, "--name", "after", "--set=task=\udcff").err


def test_a_parameter_has_its_own_direction_where_no_cue_gives_one(tmp_path):
    text = """@prefix ppl: <https://w3id.org/ppl-rdf/ontology#> .
        <urn:p> ppl:parameter <urn:order> . <urn:order> ppl:direction "out" ."""
    table = load_text(tmp_path, text, "p.ttl").named_query("parameters")
    assert cells(table, "parameterLabel", "direction") == {("order", "out")}
