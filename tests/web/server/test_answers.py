import json
from urllib.parse import urlencode

import pytest

from tests.command import ppl
from tests.web.server.tab import ENTER

QUESTIONS = ["What comes after Record invoice?", "Does Größe 検査 always happen?", "Is it blue?"]


def test_a_program_gets_the_commands_json(server, models):
    printed = ppl("ask", models, "--json", *(f"--question={each}" for each in QUESTIONS[:2])).out
    served = [server.request(f"/ask?{urlencode({'q': each})}").json() for each in QUESTIONS]
    assert served[:2] == [json.loads(line) for line in printed.splitlines()]
    assert served[2]["answer"] == "unknown"


@pytest.mark.parametrize("query", ["", "?q=+", "?q=%FF", f"?q={'x' * 501}"])
def test_a_bad_question_is_refused(server, query):
    assert server.request(f"/ask{query}").status == 400


def test_an_answer_says_how_it_was_understood_and_marks_its_steps(tab):
    tab.open("ask")
    tab.find("//input[@aria-label='Your question']").send_keys("after record invoice?", ENTER)
    assert "“Review invoice”" in tab.find("//*[@class='sentence']").text
    assert "“Record invoice”" in tab.find("//p[starts-with(., 'Understood as')]").text
    [marked] = tab.texts(".canvas .step.highlight")
    assert "Review invoice" in marked
    tab.find("//p[starts-with(., 'Marked')]/a").click()
    tab.find("//h1[starts-with(., 'Handle invoice')]")
    assert tab.driver.current_url.endswith("#review")


@pytest.mark.parametrize("question", ["Why is the invoice blue?", 'Xyzzy "><img src=y>', ""])
def test_a_declined_question_leads_to_one_that_is_answered(tab, question):
    tab.open("ask", q=question)
    assert tab.find("//input[@aria-label='Your question']").get_property("value") == question
    assert tab.texts("main img") == []
    tab.find("//ul[contains(@class, 'offers')]//a").click()
    tab.find("//p[starts-with(., 'Understood as')]")
    assert tab.texts(".verdict.unknown") == []
