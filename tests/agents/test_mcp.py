import asyncio
import inspect
import json
import select
import socket
import sys

import pytest

import ppl_rdf
from ppl_rdf.dialog import questions
from ppl_rdf.graph.sparql.named import named_queries
from tests.command import PURCHASE, ppl
from tests.external import ROOT, module

GENERAL = {
    "How do you purchase a laptop?": (None, "find_quotes"),
    "Will you need access to the Web during the purchase?": ("yes", "find_quotes"),
    "Is authorization required to purchase a laptop over $2000?": ("yes", "get_authorization"),
    "What will happen if the authorizing manager is unavailable?": (None, "ask_deputy"),
}
CALLS = {
    **{question: ("ask", {"question": question}) for question in GENERAL},
    "why": ("ask", {"question": "Why didn't you ask for authorization?", "run": "bought"}),
    "uses": ("find_uses", {"name": "Get_Authorization"}),
    "steps": ("find_steps", {"words": "mail the bids"}),
    "procedures": ("list_procedures", {}),
    "outline": ("describe_procedure", {"procedure": "Get_Authorization"}),
    "relations": ("task_relations", {"procedure": "Purchase_Laptop", "assume": ["(= $price 9)"]}),
    "check": ("check_procedure", {"procedure": "Purchase_Laptop"}),
    "runs": ("list_runs", {}),
    "run": ("describe_run", {"run": "bought"}),
    "misnamed": ("describe_run", {"run": "bougth"}),
}
COMPLIANCE = ROOT / "examples/compliance"
PAY, CHECK = "Prepare Bank Transfer", "Verify Bank Details"
PARTS = {"step": "get_authorization", "other": "reserve_budget", "condition": "price over 2000"}
TYPED = {
    kind: {"kind": kind, **{part: PARTS[part] for part in PARTS if f"{{{part}}}" in wording}}
    for kind, wording in questions.KINDS.items()
}
LABELS = "SELECT ?l { ?p a ppl:Procedure ; rdfs:label ?l } ORDER BY ?l"
COPY = "CONSTRUCT { ?p a ppl:Procedure } { ?p a ppl:Procedure }"
COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
PRODUCT = "{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
NAMED = {
    "tasks": {"procedure": "Get_Authorization"},
    "might-occur": {"procedure": "Purchase_Laptop", "task": "ask_deputy"},
    "concurrent": {"task": "reserve_budget"},
}
CALLS |= {
    **{("kind", kind): ("answer", parts) for kind, parts in TYPED.items()},
    **{("trait", trait): ("which_steps", {"trait": trait}) for trait in questions.TRAITS},
    **{("named", n): ("named_query", {"name": n, "values": v}) for n, v in NAMED.items()},
    "cheap": ("answer", {**TYPED["might"], "condition": "price under 100"}),
    "queries": ("list_queries", {}),
    "shown": ("show_query", {"name": "tasks"}),
    "whole": ("sparql", {"query": LABELS, "limit": 3}),
    "start": ("sparql", {"query": LABELS, "limit": 2}),
    "rest": ("sparql", {"query": LABELS, "offset": 2}),
    "endless rows": ("sparql", {"query": f"SELECT * {PRODUCT}"}),
    "triples": ("sparql", {"query": COPY, "limit": 2}),
    "graphs": ("sparql", {"query": "ASK { GRAPH ?g { ?p a ppl:Procedure } }"}),
    "named part": ("named_query", {"name": "procedures", "limit": 1}),
}
REFUSED = {
    "takes no role": ("answer", {**TYPED["might"], "role": "buyer"}),
    "needs its other": ("answer", {"kind": "precedes", "step": "find_quotes"}),
    "did you mean 'tasks'": ("named_query", {"name": "taks"}),
    "did you mean 'get_authorization'": (
        "named_query",
        {"name": "tasks", "values": {"procedure": "Get_Authorisation"}},
    ),
    "needs a value for task": (
        "named_query",
        {"name": "might-occur", "values": {"procedure": "Purchase_Laptop"}},
    ),
    "undeclared prefix 'foo:'": ("sparql", {"query": "ASK { ?s foo:p ?o }"}),
    "from 1 to 10,000": ("sparql", {"query": LABELS, "limit": 10_001}),
    "offset must be": ("sparql", {"query": LABELS, "offset": -1}),
    "started with no rules": ("check_rules", {}),
    "rules:2": ("check_rules", {"rules": "\nfind_quotes is nice"}),
}
CALLS |= REFUSED


def talk(arguments, calls):
    """What the SDK's own client gets from `ppl mcp` in another process."""
    mcp = module("mcp")
    arguments = ["-m", "ppl_rdf", "mcp", *map(str, arguments)]

    async def session():
        command = mcp.StdioServerParameters(command=sys.executable, args=arguments)
        async with mcp.Client(command) as client:
            results = {key: await client.call_tool(*call) for key, call in calls.items()}
            return (await client.list_tools()).tools, results

    return asyncio.run(asyncio.wait_for(session(), 120))


def content(result):
    assert not result.is_error, result.content[0].text
    return result.structured_content


def refusal(result):
    assert result.is_error
    return result.content[0].text


def column(result, variable):
    return [row[variable]["value"] for row in content(result)["result"]["results"]["bindings"]]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    trace = tmp_path_factory.mktemp("mcp") / "bought.ttl"
    ppl("run", PURCHASE, "--scenario", ROOT / "examples/runs/laptop-bought.toml", "-o", trace)
    return talk([PURCHASE, "--run", trace], CALLS)


@pytest.fixture(scope="module")
def limited():
    """A session with tight limits, and whether it called on a listener of this test's own."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"<http://127.0.0.1:{listener.getsockname()[1]}/>"
        queries = {
            "before": COUNT,
            "service": f"SELECT * {{ SERVICE SILENT {address} {{ ?s ?p ?o }} }}",
            "load": f"LOAD {address}",
            "from": f"ASK FROM {address} {{ ?s ?p ?o }}",
            "delete": "DELETE WHERE { ?s ?p ?o }",
            "slow": f"SELECT (COUNT(*) AS ?n) {PRODUCT}",
            "large": f"SELECT * {PRODUCT}",
            "deep": "ASK " + "{" * 100_000 + "}" * 100_000,
            "after": COUNT,
        }
        calls = {key: ("sparql", {"query": query}) for key, query in queries.items()}
        calls |= {
            "large named": ("named_query", {"name": "may-precede"}),
            "policy": ("check_rules", {}),
            "narrowed": ("check_rules", {"procedures": ["Settle expense claim"]}),
            "holds": ("check_rules", {"rules": f'every "{PAY}" is preceded by a "{CHECK}"'}),
            "broken": ("check_rules", {"rules": f'every "{CHECK}" is preceded by a "{PAY}"'}),
        }
        _, results = talk([COMPLIANCE, "--timeout", 2, "--max-result", 0.002], calls)
        return results, bool(select.select([listener], [], [], 0)[0])


def test_every_tool_is_described_and_read_only(session):
    tools, _ = session
    assert {tool.name for tool in tools} == {name for name, _ in CALLS.values()}
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)


@pytest.mark.parametrize("question", GENERAL)
def test_the_papers_general_questions(session, question):
    answer = session[1][question].structured_content
    assert (answer["answer"], answer["steps"][0]["label"]) == GENERAL[question]


def test_the_other_tools(session):
    got = {key: result.structured_content for key, result in session[1].items()}
    assert "(> $price 2000) was false" in got["why"]["text"]
    assert got["steps"]["matches"][0]["label"] == "email_quotes"
    assert got["procedures"]["total"] == 3
    assert [step["label"] for step in got["outline"]["steps"]] == ["ask_manager", "ask_deputy"]
    occurs = {task["label"]: task["occurs"] for task in got["relations"]["procedures"][0]["tasks"]}
    assert occurs["get_authorization"] == "never"
    assert got["check"]["results"][0]["verdict"] == "sound"
    assert got["runs"]["runs"] == [{"name": "bought", "status": "succeeded"}]
    assert len(got["run"]["tasks"]) == 7


def test_a_wrong_name_is_a_tool_error_with_a_suggestion(session):
    result = session[1]["misnamed"]
    assert result.is_error
    assert "did you mean 'bought'" in result.content[0].text


def test_the_schemas_have_every_kind_trait_and_part(session):
    tools = {tool.name: tool for tool in session[0]}
    parts = tools["answer"].input_schema["properties"]
    assert list(parts) == [*inspect.signature(questions.question).parameters, "run"]
    assert parts["kind"]["enum"] == list(questions.KINDS)
    assert all(wording in tools["answer"].description for wording in questions.KINDS.values())
    assert tools["which_steps"].input_schema["properties"]["trait"]["enum"] == [*questions.TRAITS]


def test_every_kind_and_trait_gets_an_answer(session):
    keys = [*(("kind", k) for k in questions.KINDS), *(("trait", t) for t in questions.TRAITS)]
    assert all(content(session[1][key])["text"] for key in keys)


@pytest.mark.parametrize(
    ("key", "verdict"),
    [
        (("kind", "might"), "yes"),
        ("cheap", "no"),
        (("kind", "optional"), "yes"),
        (("kind", "precedes"), "yes"),
        (("kind", "concurrent"), "no"),
        (("kind", "did"), "no"),
    ],
)
def test_typed_questions(session, key, verdict):
    assert content(session[1][key])["answer"] == verdict


def test_steps_with_a_trait(session):
    steps = content(session[1]["trait", "parallel"])["steps"]
    assert {step["label"] for step in steps} == {"send_purchase_request", "reserve_budget"}


def test_named_queries_are_listed_and_shown(session):
    listed = {each["name"]: each for each in content(session[1]["queries"])["queries"]}
    assert listed.keys() == named_queries().keys()
    assert listed["might-occur"]["variables"] == ["procedure", "task"]
    assert (listed["might-occur"]["needsAll"], listed["tasks"]["needsAll"]) == (True, False)
    assert content(session[1]["shown"])["sparql"] == ppl("query", "--show", "tasks").out


@pytest.mark.parametrize("name", NAMED)
def test_a_named_query_gives_what_the_command_does(session, name):
    settings = [f"--set={variable}={value}" for variable, value in NAMED[name].items()]
    printed = json.loads(ppl("query", PURCHASE, "--name", name, *settings, "--format=json").out)
    assert printed.get("boolean") or printed["results"]["bindings"]
    assert content(session[1]["named", name]) == {"result": printed, "more": False}


def test_a_part_of_a_result_says_that_there_is_more(session):
    got = session[1]
    names = ["Find_Quotes_Online", "Get_Authorization", "Purchase_Laptop"]
    assert column(got["whole"], "l") == names
    assert (column(got["start"], "l"), column(got["rest"], "l")) == (names[:2], names[2:])
    assert len(column(got["endless rows"], "a")) == 100
    assert len(column(got["named part"], "procedure")) == 1
    assert len(content(got["triples"])["result"]["@graph"]) == 2
    assert all(
        content(got[key])["more"] for key in ("start", "endless rows", "named part", "triples")
    )
    assert not any(content(got[key])["more"] for key in ("whole", "rest"))


def test_a_query_sees_the_named_graphs(session):
    assert content(session[1]["graphs"])["result"]["boolean"] is True


@pytest.mark.parametrize("reason", REFUSED)
def test_a_bad_call_is_a_tool_error_that_says_why(session, reason):
    assert reason in refusal(session[1][reason])


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("service", "SERVICE"),
        ("load", "updates are not run"),
        ("delete", "updates are not run"),
        ("slow", "past the deadline of 2 s"),
        ("large", "over the limit of 0.002 MB"),
        ("large named", "over the limit of 0.002 MB"),
        ("deep", "nested too deeply"),
    ],
)
def test_a_query_is_refused_or_stopped(limited, key, reason):
    assert reason in refusal(limited[0][key])


def test_no_query_changes_the_graph_or_reaches_the_network(limited):
    results, was_called = limited
    assert not was_called
    assert content(results["from"])["result"]["boolean"] is False
    assert column(results["before"], "n") == column(results["after"], "n") != ["0"]


def test_the_projects_rules_get_the_verdicts_of_the_command(limited):
    printed = json.loads(ppl("check", COMPLIANCE, "--json").out)["rules"]
    assert content(limited[0]["policy"])["rules"] == printed
    assert [rule["verdict"] for rule in printed].count("broken") == 2
    narrowed = ppl_rdf.load(COMPLIANCE).check_rules(None, "Settle expense claim").to_json()
    assert content(limited[0]["narrowed"]) == narrowed != {"rules": printed}


@pytest.mark.parametrize("verdict", ["holds", "broken"])
def test_rules_given_as_text(limited, verdict):
    assert [rule["verdict"] for rule in content(limited[0][verdict])["rules"]] == [verdict]


@pytest.mark.parametrize("option", ["--rules", "--run"])
def test_standard_input_is_kept_for_the_protocol(option):
    ran = ppl("mcp", PURCHASE, option, "-")
    assert (ran.status, "needs standard input" in ran.err) == (2, True)
