"""The paper's questions, on its purchase and on the same model in other words and numbers."""

import re

import pytest

from ppl_rdf.dialog.conversation import Conversation
from ppl_rdf.model.terms import Constant
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import read_scenario
from tests.command import PURCHASE, load_text
from tests.external import ROOT

RUNS = ROOT / "examples" / "runs"
NAMES = {
    "purchase_laptop": "procure_notebook",
    "Purchase_Laptop": "Procure_Notebook",
    "find_quotes": "collect_offers",
    "search_vendors": "query_shops",
    "email_quotes": "mail_offers",
    "choose_quote": "pick_offer",
    "get_authorization": "obtain_approval",
    "Get_Authorization": "Obtain_Approval",
    "ask_manager": "request_boss",
    "ask_deputy": "request_substitute",
    "send_purchase_request": "submit_order",
    "Online": "Reachable",
    "CriteriaConfirmed": "SpecsAgreed",
    "Manager": "ReportsTo",
    "Deputy": "StandsInFor",
    "Available": "Free",
    "Region": "Territory",
    "2000": "3500",
    "1500": "3100",
    "900": "3400",
    "Dallas": "Lyon",
}
SUBJECT = {
    "laptop": "camera",
    "Laptop": "Camera",
    "machine": "camera",
    "quote": "bid",
    "Quote": "Bid",
    "uthorization": "ttestation",
    "authorizing": "attesting",
    "manager": "curator",
    "Manager": "Curator",
    "vailable": "ttentive",
    "unattentive": "inattentive",
    "Web": "Intranet",
    "2000": "750",
    "1500": "600",
    "900": "90",
    "Steve": "Mira",
}

CODES = {name: f"x{number}" for number, name in enumerate(NAMES) if "_" in name}


class World:
    def __init__(self, folder, changes):
        self.folder, self.changes = folder, changes
        self.library = load_text(folder, self.said(PURCHASE.read_text()))

    def said(self, text):
        for old, new in self.changes.items():
            text = text.replace(old, new)
        return text

    def run(self, name):
        (self.folder / name).write_text(self.said((RUNS / name).read_text()))
        return play(self.library.catalog, read_scenario(self.folder / name))

    def check(self, question, verdict, step, *facts, run=None):
        answer = self.library.ask(self.said(question), run)
        assert (answer.verdict, answer.steps[0].label) == (verdict, self.said(step)), answer.text
        assert [fact for fact in facts if self.said(fact) not in answer.text] == [], answer.text
        assert re.search(r"model\.spark:\d+", answer.text)
        return answer


@pytest.fixture(
    scope="module", params=[{}, NAMES, SUBJECT, CODES], ids=["paper", "names", "subject", "codes"]
)
def world(request, tmp_path_factory):
    return World(tmp_path_factory.mktemp("paper"), request.param)


def test_how(world):
    facts = ("$price > 2000", "in any order or at once")
    answer = world.check("How do you purchase a laptop?", None, "find_quotes", *facts)
    order = "find_quotes email_quotes choose_quote get_authorization send_purchase_request"
    expected = world.said(f"{order} reserve_budget register_asset").split()
    assert [step.label for step in answer.steps] == expected


def test_a_precondition_below_a_call(world):
    question = "Will you need access to the Web during the purchase?"
    world.check(question, "yes", "find_quotes", '(Online "Web")', "its only procedure")


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("a laptop over $2000", "yes"),
        ("a $900 laptop", "no"),
        ("a laptop", "sometimes"),
        ("a laptop that costs $2000", "no"),
        ("a laptop of at least $2000", "sometimes"),
    ],
)
def test_required_if(world, ending, verdict):
    question = f"Is authorization required to purchase {ending}?"
    world.check(question, verdict, "get_authorization", "(> $price 2000)")


def test_what_if(world):
    question = "What will happen if the authorizing manager is unavailable?"
    facts = ("(Deputy $manager $deputy)", "fails", "nobody can authorize the purchase")
    world.check(question, None, "ask_deputy", *facts)


def test_a_waiting_run(world):
    run = world.run("laptop-waiting.toml")
    world.check("Find me an appropriate machine", None, "find_quotes", "the future step", run=run)
    said = "Email the quotes you find to my home email address"
    told = world.check(said, None, "email_quotes", run=run).instruction
    assert (told.role, told.value) == ("destination", Constant("my home email address"))
    facts = ("possible future step", "under “get_authorization”")
    said = "Get authorization from Joe, not Steve"
    told = world.check(said, None, "ask_manager", *facts, run=run).instruction
    assert (told.role, told.value) == ("approver", Constant("Joe"))
    answer = world.library.ask("Why haven't you started searching yet?", run)
    assert world.said("waiting for (CriteriaConfirmed $buyer)") in answer.sentence


def test_a_finished_run(world):
    run = world.run("laptop-bought.toml")
    facts = ("(> $price 2000) was false", "“choose_quote” had bound $price to 1500")
    world.check("Why didn't you ask for authorization?", None, "get_authorization", *facts, run=run)
    question = "Why did you send the purchase request to Dallas?"
    facts = ('set to "Dallas"', '(Region $buyer "south") held')
    world.check(question, None, "send_purchase_request", *facts, run=run)
    question = "When you purchased the laptop, did you request authorization?"
    world.check(question, "no", "get_authorization", run=run)


def test_instructions_change_what_the_run_goes_on_to_do(world):
    talk = Conversation(world.library.adviser, world.run("laptop-waiting.toml"))
    talk.say(world.said("Get authorization from Joe, not Steve"))
    text = (RUNS / "laptop-bought.toml").read_text().replace("1500", "9999")
    (world.folder / "on.toml").write_text(world.said(text))
    scenario = read_scenario(world.folder / "on.toml")
    done = play(world.library.catalog, scenario, resume=talk.run)
    world.check("Was ask_manager done?", "yes", "ask_manager", 'approver = "Joe"', run=done)
    question = "Why did you do ask_manager with Joe?"
    world.check(question, None, "ask_manager", "instruction set the approver", run=done)
