import json
import random
import subprocess
import sys

import pytest

import ppl_rdf
from benchmarks.libraries import generate
from benchmarks.questions import SETS, grade
from ppl_rdf.dialog.answers.may_must import prospect
from ppl_rdf.dialog.conversation import Conversation
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.terms import Constant
from ppl_rdf.runs.logs import read_log
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.replay import replay
from ppl_rdf.runs.scenario import Scenario, read_scenario
from tests.command import MODELS, PURCHASE, load_text, ppl
from tests.external import ROOT, shared

RUNS = ROOT / "examples" / "runs"


@pytest.fixture(scope="module")
def library():
    return ppl_rdf.load(MODELS)


@pytest.fixture(scope="module")
def runs(library):
    found = {
        file.stem: play(library.catalog, read_scenario(file)) for file in RUNS.glob("laptop-*.toml")
    }
    for name, choices in (("open", {}), ("rejected", {"Invoice approved?": "no"})):
        scenario = Scenario(procedures=["Handle invoice"], choices=choices)
        found[name] = play(library.catalog, scenario)
    return found


@pytest.mark.parametrize(
    ("question", "verdict", "fact"),
    [
        ("What comes after choosing a quote?", None, "“get_authorization” if (> $price 2000)"),
        ("what's before shipping the goods", None, "“Pack goods”"),
        ("What comes first in fulfilling an order?", None, "“Check order”"),
        ("What tasks are involved in buying a laptop?", None, "may involve “get_authorization”"),
        ("Who archives the invoice?", None, "Accountant"),
        ("Who registers the asset?", "unknown", "does not say"),
        ("Does the clerk archive the invoice?", "no", "Accountant"),
        ("List the tasks of the clerk", None, "Clerk does “Record invoice”"),
        ("What does the treasury do?", None, "Transfer money"),
        ("What does find_quotes need?", None, '(Online "Web")'),
        ("When do you ask the deputy?", None, "(not (Available $manager))"),
        ("Might ask_deputy occur in Find_Quotes_Online?", "no", "no run"),
        ("Is the credit always checked?", "no", "amount > 2000"),
        ("Can checking the order be skipped?", "no", "every successful run"),
        ("Is the credit checked if the amount is 100?", "no", "amount > 2000"),
        ("Is a credit check required for an order of 5,000?", "yes", "amount > 2000"),
        ("Is the invoice paid if it isn't approved?", "no", "no run"),
        ("Is the invoice paid unless it is rejected?", "yes", "every successful run"),
        ("Is the order not checked?", None, "every successful run"),
        ("Can the invoice be paid before it is reviewed?", "no", "“Review invoice” comes before"),
        ("Are goods picked before the bill is sent?", "sometimes", "either order"),
        ("Can goods be picked in parallel with sending the bill?", "yes", "side by side"),
        ("Can vendors be searched twice?", "yes", "repeat"),
        ("Can the laptop purchase fail?", "yes", "nobody can authorize"),
        ("Must the credit be checked before goods are shipped?", "sometimes", "do without"),
        ("Do I have to pick the goods before I pack them?", "yes", "comes before"),
        ("Can goods be shipped without a credit check?", "yes", "without “Check credit”"),
        ("Can we ship without packing?", "no", "every successful run"),
        ("Can the invoice be both archived and returned to the supplier?", "no", "no run"),
        ("Can we both check the credit and ship the goods?", "yes", "can have both"),
        ("Is it the clerk who archives the invoice?", "no", "Accountant"),
        ("Is the clerk responsible for recording the invoice?", "yes", "done by Clerk"),
        ("Is the approver reminded?", "sometimes", "some runs"),
        ("What if the invoice is rejected?", None, "“Return invoice to supplier”"),
        ("What if there is no review after 3 days?", None, "“Remind approver”"),
        ("What if no quotes are found?", None, "“relax_criteria”"),
        ("What if the Web is down?", None, "“find_quotes” fails"),
        ("What if the criteria are never confirmed?", None, "goes on waiting"),
        ("What if the manager is unavailable and has no deputy?", None, "Then “Get_Auth"),
    ],
)
def test_general_questions(library, question, verdict, fact):
    answer = library.ask(question)
    assert (answer.verdict, fact in answer.text) == (verdict, True), answer.text
    assert answer.understood


@pytest.mark.parametrize(
    ("plain", "wordings"),
    [
        (
            "What comes after packing the goods?",
            "after pack goods? | Goods are packed. And then? | waht comes afer packing goods"
            " | Packing the goods comes before what? | Does anything follow packing the goods?"
            " | I'm done with packing the goods. What's my next task?",
        ),
        (
            "What comes before shipping the goods?",
            "wich step is befor shipping | Shipping the goods comes after what?"
            " | Is there anything I need to do before shipping the goods?",
        ),
        (
            "Who archives the invoice?",
            "archive invoice: who? | owner of archive invoice | Who is the invoice archived by?"
            " | Hi, I'd like to know which team archives the invoice, thanks",
        ),
        (
            "Must the credit be checked?",
            "credit check mandatory? | is the credit check requried"
            " | I was wondering whether the credit must be checked",
        ),
        (
            "What if the invoice is rejected?",
            "invoice not approved, what now | What happens after the invoice is rejected?"
            " | Let's say the invoice gets rejected, what do we do?"
            " | What happens should the invoice not be approved?",
        ),
        (
            "When is the invoice archived?",
            "For which reasons do you archive the invoice?"
            " | At what point is the invoice archived?",
        ),
    ],
)
def test_other_wordings_get_the_same_answer(library, plain, wordings):
    expected = library.ask(plain)
    assert expected.understood
    for wording in wordings.split(" | "):
        assert str(library.ask(wording)) == str(expected), wording


@pytest.mark.parametrize(
    "question",
    [
        "How do you purchase a car?",
        "Is authorization required for a laptop over 3 kg?",
        "Is the invoice paid quickly?",
        "Is the invoice paid without a review?",
        "What if the invoice is archived?",
        "What if the review takes more than 5 days?",
        "What if a manager with no deputy is available?",
        "What if the manager is available or the Web is down?",
        "How long does it take to pay the invoice?",
        "Is the order large?",
        "Is the bill paid first?",
        "Who is the remittance advice sent to?",
        "Who gets reminded?",
        "Who doesn't archive the invoice?",
        "Who sends the bill to the tax office?",
        "What is the deadline for archiving the invoice?",
        "What system is used to archive the invoice?",
        "How important is the credit check?",
        "What happens after the bank details are approved?",
        "Where is the invoice archived?",
        "Did you pay the invoice?",
        "?",
    ],
)
def test_what_the_models_do_not_say_gets_no_answer(library, question):
    answer = library.ask(question)
    assert (answer.verdict, list(answer.steps)) == ("unknown", []), answer.text


@pytest.mark.parametrize(
    ("run", "question", "verdict", "fact"),
    [
        ("laptop-bought", "Did you send the purchase request to Dallas?", "yes", "Dallas"),
        ("laptop-bought", "Did you send the purchase request to Austin?", "no", "Dallas"),
        ("laptop-bought", "Did you send the purchase request to my office?", "unknown", "not show"),
        ("laptop-bought", "When you bought the car, did you reserve the budget?", "unknown", "car"),
        ("laptop-bought", "Why didn't you send the purchase request to Austin?", None, "south"),
        ("laptop-bought", "Why didn't you ask the deputy?", None, "(> $price 2000) was false"),
        ("laptop-bought", "Who chose the quote?", None, "Ann"),
        ("laptop-bought", "Email the quotes to Bob", "unknown", "already begun"),
        ("laptop-waiting", "Have you emailed the quotes?", "no", "CriteriaConfirmed"),
        ("laptop-waiting", "What are you waiting for?", None, "Next may come “find_quotes”"),
        ("laptop-waiting", "Don't email the quotes", "unknown", "not drop a step"),
        ("laptop-waiting", "Ask Joe instead of Steve", None, "“ask_manager”: its approver"),
        ("laptop-waiting", "Could you set the office to Boston?", None, 'becomes "Boston"'),
        ("laptop-waiting", "Don't ask Steve, ask Joe", None, 'becomes "Joe"'),
        ("laptop-waiting", "Have Joe authorize it instead of Steve", None, 'becomes "Joe"'),
        ("laptop-waiting", "I'd rather have the quotes emailed to Bob", None, 'becomes "Bob"'),
        ("laptop-waiting", "What's keeping you from searching?", None, "CriteriaConfirmed"),
        ("laptop-waiting", "Are the quotes emailed yet?", "no", "CriteriaConfirmed"),
        ("laptop-bought", "Why was authorization skipped?", None, "(> $price 2000) was false"),
        ("laptop-bought", "You asked for authorization, right?", "no", "get_authorization"),
        ("laptop-bought", "What made you send the request to Dallas?", None, "south"),
        (
            "laptop-bought",
            "Did you ask the manager before reserving the budget?",
            "unknown",
            "kind",
        ),
        ("open", "Why hasn't the invoice been paid yet?", None, "a choice at 'Invoice approved?'"),
        ("rejected", "Was the invoice approved?", "no", "“no” was chosen"),
        ("rejected", "Why didn't you transfer the money?", None, "“no” was chosen"),
        ("rejected", "Why didn't you remind the approver?", None, "never fired"),
    ],
)
def test_questions_about_runs(library, runs, run, question, verdict, fact):
    answer = library.ask(question, runs[run])
    assert (answer.verdict, fact in answer.text) == (verdict, True), answer.text


def test_a_log_gives_the_branch_and_claims_no_reason(library, tmp_path):
    events = ["Record invoice", "Review invoice", "Return invoice to supplier"]
    rows = [f"7,{name},2024-01-0{day}T10:00:00,Kim" for day, name in enumerate(events, 1)]
    (tmp_path / "log.csv").write_text("\n".join(["case,activity,timestamp,resource", *rows]))
    (case,) = replay(library.catalog, read_log(tmp_path / "log.csv")).traces()
    answer = library.ask("Why wasn't the invoice archived?", case)
    assert "branch “no”; the log does not record why" in answer.sentence
    assert "Kim" in library.ask("Who recorded the invoice?", case).sentence


@pytest.mark.parametrize(
    ("budget", "state"), [(1000, "does not fit the model"), (1, "until the budget ran out")]
)
def test_nothing_is_denied_of_a_case_whose_trace_is_cut_short(library, tmp_path, budget, state):
    (tmp_path / "log.csv").write_text("case,activity\n7,Record invoice\n7,Archive invoice\n")
    (case,) = replay(library.catalog, read_log(tmp_path / "log.csv"), budget=budget).traces()
    assert state in library.ask("What is next?", case).sentence
    for question in ("Was the invoice archived?", "Why wasn't the invoice archived?"):
        answer = library.ask(question, case)
        assert (answer.verdict, "is not in the trace" in answer.sentence) == ("unknown", True)


@pytest.mark.parametrize(
    ("choice", "verdict", "readings"), [("yes", "yes", []), ("no", "unknown", ["no", "yes"])]
)
def test_doing_a_task_is_not_saying_yes_to_its_namesake(tmp_path, choice, verdict, readings):
    model = (MODELS / "invoice.bpmn").read_text().replace("Review invoice", "Approve invoice")
    library = load_text(tmp_path, model, "invoice.bpmn")
    scenario = Scenario(procedures=["Handle invoice"], choices={"Invoice approved?": choice})
    answer = library.ask("Was the invoice approved?", play(library.catalog, scenario))
    assert (answer.verdict, [each.verdict for each in answer.readings]) == (verdict, readings)


def test_a_belief_gives_the_value_that_an_instruction_describes(library):
    scenario = read_scenario(RUNS / "laptop-waiting.toml")
    run = play(library.catalog, scenario)
    email = next(fact for fact in run.beliefs if fact.predicate == "Email")
    home = type(email)("HomeEmail", (email.arguments[0], Constant("ann@home.example")))
    answer = library.ask(
        "Email the quotes to my home email address", run._replace(beliefs=(*run.beliefs, home))
    )
    assert answer.instruction.value == Constant("ann@home.example")


def test_a_name_or_a_predicate_with_a_negation_says_the_opposite(tmp_path):
    model = """{defprocedure P cue: [do: (p $x)] body:
      [select: (NotInsured $x) [do: (order_not_shipped $x)] (True) [do: (celebrate $x)]]}"""
    library = load_text(tmp_path, model)
    assert library.ask("What if it is insured?").steps[0].label == "celebrate"
    assert library.ask("Might the order be shipped?").verdict == "unknown"


def test_a_conversation_remembers_and_lets_one_pick_a_reading(library):
    talk = Conversation(library.adviser)
    assert len(talk.say("Who pays?").readings) == 2
    assert talk.say("1").subject[0].label == "Pay invoice"
    assert talk.say("What comes after that?").steps[0].label == "Archive invoice"
    assert talk.say("Is authorization required for a laptop over $2000?").verdict == "yes"
    assert talk.say("And for $900?").verdict == "no"


@pytest.mark.parametrize(
    "earlier", ["Who archives the invoice?", "Is authorization required for a $900 laptop?"]
)
@pytest.mark.parametrize(
    "question",
    [
        "When is the deputy asked?",
        "When to ask the deputy?",
        "When the invoice is rejected what happens?",
        "With whom do you check?",
    ],
)
def test_a_whole_question_is_not_taken_to_vary_the_last(library, earlier, question):
    talk = Conversation(library.adviser)
    talk.say(earlier)
    assert str(talk.say(question)) == str(library.ask(question))


def test_a_follow_up_is_never_answered_as_if_it_had_not_been_said(library):
    talk = Conversation(library.adviser)
    talk.say("Who archives the invoice?")
    assert talk.say("And for the review?").steps[0].label == "Review invoice"
    assert talk.say("And if it is rejected?").steps[0].label == "Return invoice to supplier"


def test_may_and_must_agree_with_the_involvement_of_actions(tmp_path):
    generate(tmp_path, 45, seed=5)
    library = ppl_rdf.load(tmp_path)
    atlas, report, seen = library.adviser.atlas, library.relations(), set()
    for relations in report:
        whole, involved = atlas.spot(relations.procedure), report.involvement(relations)
        tasks = [task for ref in atlas.below([whole]) for task in atlas.tasks(atlas.spot(ref))]
        for action in {task.step.event_type for task in tasks}:
            found = prospect(atlas, [whole], [t for t in tasks if t.step.event_type == action])
            assert found[:2] == (action in involved.may, action in involved.must)
            seen.add(found[:2])
    assert seen == {(True, True), (True, False)}


def test_any_jumble_of_words_gets_an_answer(library, runs):
    said = [case.question for case in SETS["earlier"]()] + [
        PURCHASE.read_text(),
        "{0} \\1 $1e999 ≥ 3k",
    ]
    said += [str(step) for each in library for step in each.model.chart.steps]
    vocabulary, chance = " ".join(said).split(), random.Random(1)
    for _ in range(600):
        start = chance.choice(said[:160]).split()[: chance.randint(0, 4)]
        question = " ".join([*start, *chance.sample(vocabulary, chance.randint(1, 4))])
        answer = library.ask(question, chance.choice([None, *runs.values()]))
        assert json.dumps(answer.to_json())
        assert answer.understood or answer.readings or answer.verdict == "unknown", question
    with pytest.raises(InputError, match="at most 500"):
        library.ask("what " * 101)


@pytest.mark.parametrize(
    ("name", "share"), [("earlier", 0.97), ("open", 0.97), ("blind", 0.99), ("voices", 0.88)]
)
def test_the_questions_on_real_models_keep_their_answers(name, share):
    folder = shared("corpora")
    cases = [case for case in SETS[name]() if (folder / case.model).exists()]
    libraries = {model: ppl_rdf.load(folder / model) for model in {case.model for case in cases}}
    grades = [grade(case, libraries[case.model].ask(case.question)) for case in cases]
    assert grades.count("wrong") == 0
    # MIWG's C.3.0 begins with a task that needs two tokens, so nothing after it is proved.
    simplified = {
        model
        for model, library in libraries.items()
        for procedure in library.catalog.procedures.values()
        if library.analysis.of(procedure).game.marks
    }
    held = [each for case, each in zip(cases, grades, strict=True) if case.model not in simplified]
    assert held.count("right") >= share * len(held) > 0.8 * share * len(cases)


def test_the_command_prints_json_and_saves_instructions(tmp_path):
    paused, told = tmp_path / "paused.ttl", tmp_path / "told.ttl"
    ppl("run", PURCHASE, "--scenario", RUNS / "laptop-waiting.toml", "-o", paused)
    before = paused.read_bytes()
    asked = ("ask", PURCHASE, "--run", paused, "-q", "Email the quotes to Bob")
    status, out, err = ppl(*asked, "--json")
    answer = json.loads(out)
    assert (status, answer["answer"], answer["steps"][0]["label"]) == (0, None, "email_quotes")
    assert answer["steps"][0]["iri"].endswith("Purchase_Laptop#email_quotes-1")
    assert "not saved" in err
    assert ppl(*asked, "-o", told).status == 0
    assert paused.read_bytes() == before
    resumed = ppl("run", PURCHASE, "--resume", told, "--scenario", RUNS / "laptop-bought.toml")
    assert 'email_quotes "Bob"' in resumed.out
    assert ppl("ask", PURCHASE, "-q", "Who?", "-o", told).status == 2


def test_the_prompt_reads_lines_until_quit():
    lines = f"Who chooses the quote?\n\n{'x' * 600}\nWhat comes before it?\nquit\nWho?\n"
    command = [sys.executable, "-m", "ppl_rdf", "ask", PURCHASE, "--json"]
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["steps"][0]["label"] for each in answers] == ["choose_quote", "email_quotes"]
    assert "at most 500" in done.stderr


@pytest.mark.parametrize(
    ("question", "verdict", "readings"),
    [
        ("Is the invoice always approved?", "unknown", ["yes", "no"]),
        ("Must the invoice be approved?", "unknown", ["yes", "sometimes"]),
        ("Is the invoice always approved in handling an invoice?", "unknown", ["yes", "no"]),
        ("Can the invoice be approved?", "yes", []),
        ("Can the invoice not be approved?", None, [None, None]),
        ("Is approving the invoice required?", "yes", []),
        ("Does the task Approve invoice always occur?", "yes", []),
    ],
)
def test_a_task_that_always_occurs_does_not_settle_its_choice(
    tmp_path, question, verdict, readings
):
    model = (MODELS / "invoice.bpmn").read_text().replace("Review invoice", "Approve invoice")
    answer = load_text(tmp_path, model, "invoice.bpmn").ask(question)
    assert (answer.verdict, [each.verdict for each in answer.readings]) == (verdict, readings)


@pytest.mark.parametrize(
    ("question", "verdict"),
    [("Is the invoice always approved?", "no"), ("Can the invoice be approved?", "yes")],
)
def test_a_choice_with_no_task_of_its_name(question, verdict):
    answer = ppl_rdf.load(MODELS / "invoice.bpmn").ask(question)
    assert (answer.verdict, answer.steps[0].label) == (verdict, "Invoice approved?")


@pytest.mark.parametrize("number", ["5.000", "1.000.000", "2,50", "5.000,50", "5 000", "5'000"])
def test_an_ambiguous_number_is_named(library, runs, number):
    for question, run in (
        (f"Is a credit check required for an order of {number} euros?", None),
        (f"What if the amount is {number}?", None),
        (f"Set the price to {number}", runs["laptop-waiting"]),
    ):
        answer = library.ask(question, run)
        assert (answer.verdict, f"“{number}” is ambiguous" in answer.text) == ("unknown", True)


@pytest.mark.parametrize(
    ("number", "verdict"),
    [("5000", "yes"), ("5,000.50", "yes"), ("5000.125", "yes"), ("0.500", "no"), ("5.0000", "no")],
)
def test_a_plain_number_is_read(library, number, verdict):
    assert library.ask(f"Is the credit checked if the amount is {number}?").verdict == verdict


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("What comes before archiving if it is approved?", "Pay invoice"),
        ("If it is approved, what comes before archiving?", "Pay invoice"),
        ("Are goods picked before the bill is sent if the amount is 100?", "either order"),
        ("Can vendors be searched twice if no quotes are found?", "repeat"),
        ("Can goods be shipped without a credit check if the amount is 5000?", "without"),
    ],
)
def test_a_condition_that_cannot_be_taken_is_named(library, question, fact):
    answer = library.ask(question)
    assert (answer.verdict, "cannot take a condition" in answer.sentence) == ("unknown", True)
    assert fact in answer.evidence[0].text


def test_a_run_may_be_given_as_its_file(library, tmp_path):
    paused = tmp_path / "paused.ttl"
    ppl("run", MODELS, "--scenario", RUNS / "laptop-waiting.toml", "-o", paused)
    assert library.ask("What is next?", str(paused)).sentence.startswith("The run is waiting")
    assert library.executor(resume=paused).trace.occurrences
    resumed = library.run(RUNS / "laptop-bought.toml", resume=paused)
    assert resumed.status == "succeeded"
    with pytest.raises(InputError, match="absent"):
        library.ask("What is next?", tmp_path / "absent.ttl")
