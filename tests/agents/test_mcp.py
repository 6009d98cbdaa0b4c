import asyncio
import sys

import pytest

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
    "steps": ("find_steps", {"words": "mail the bids"}),
    "procedures": ("list_procedures", {}),
    "outline": ("describe_procedure", {"procedure": "Get_Authorization"}),
    "relations": ("task_relations", {"procedure": "Purchase_Laptop", "assume": ["(= $price 9)"]}),
    "check": ("check_procedure", {"procedure": "Purchase_Laptop"}),
    "runs": ("list_runs", {}),
    "run": ("describe_run", {"run": "bought"}),
    "misnamed": ("describe_run", {"run": "bougth"}),
}


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """What the SDK's own client gets from `ppl mcp` in another process."""
    mcp = module("mcp")
    trace = tmp_path_factory.mktemp("mcp") / "bought.ttl"
    ppl("run", PURCHASE, "--scenario", ROOT / "examples/runs/laptop-bought.toml", "-o", trace)
    arguments = ["-m", "ppl_rdf", "mcp", str(PURCHASE), "--run", str(trace)]

    async def talk():
        command = mcp.StdioServerParameters(command=sys.executable, args=arguments)
        async with mcp.Client(command) as client:
            results = {key: await client.call_tool(*call) for key, call in CALLS.items()}
            return (await client.list_tools()).tools, results

    return asyncio.run(asyncio.wait_for(talk(), 120))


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
