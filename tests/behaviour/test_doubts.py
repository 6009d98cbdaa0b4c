"""Each simplification turns to `unknown` the claims that it can spoil, and no others."""

import random
from itertools import product

import pytest

import ppl_rdf
from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour import Analysis, Relation
from ppl_rdf.model import Bias, Catalog, Chart, Gateway, Mode, Simplification
from tests.behaviour.drawn import bpmn, branches, process, spark
from tests.behaviour.rules.policies import verdicts
from tests.command import ppl

FLOWABLE = 'xmlns:f="http://flowable.org/bpmn"'
TWO_TRIGGERS = "<timerEventDefinition/><messageEventDefinition/>"
MARKED = {
    "complex gateway": '<complexGateway id="x"/>',
    "parallel event gateway": '<eventBasedGateway id="x" eventGatewayType="Parallel"/>',
    "all triggers": (
        f'<intermediateCatchEvent id="x" parallelMultiple="true">{TWO_TRIGGERS}'
        "</intermediateCatchEvent>"
    ),
    "start quantity": '<task id="x" name="x" startQuantity="2"/>',
    "completion quantity": '<task id="x" name="x" completionQuantity="2"/>',
    "events of rounds": (
        '<task id="x" name="x"><multiInstanceLoopCharacteristics behavior="One"'
        ' oneBehaviorEventRef="e"/></task>'
    ),
    "ignored loop": (
        f'<task id="x" name="x" {FLOWABLE} f:async="true"><standardLoopCharacteristics/></task>'
    ),
    "terminating all rounds": (
        f'<subProcess id="x"><endEvent id="stop"><terminateEventDefinition {FLOWABLE}'
        ' f:terminateMultiInstance="true"/></endEvent></subProcess>'
    ),
    "forced flow": (
        '<exclusiveGateway id="x"/><endEvent id="out"/>'
        f'<sequenceFlow id="f" sourceRef="x" targetRef="out" {FLOWABLE} f:skipExpression="${{s}}"/>'
    ),
}


def around(folder, element):
    drawn = process("start a b x c d end", element)
    return bpmn(folder, drawn.replace('name="p"', 'name="p" isExecutable="true"'))


@pytest.mark.parametrize("kind", MARKED)
def test_a_mark_spoils_what_comes_after_it_and_nothing_before(kind, tmp_path):
    library = around(tmp_path, MARKED[kind])
    skips = kind == "forced flow"  # which only removes runs, so that one without d is real
    (result,) = library.check().results
    assert (result.verdict, result.exact, len(result.notes)) == ("unknown", False, 1)
    relations = library.relations()["p"]
    assert (relations.occurs("a"), relations.occurs("d")) == (
        "always",
        "sometimes" if skips else "unknown",
    )
    assert relations.holds("a", "alwaysPrecedes", "b") is True
    assert relations.holds("b", "mayPrecede", "a") is False
    assert relations.holds("d", "mayPrecede", "c") is None
    rules = "b occurs at most once", "no b occurs", "d occurs at most once", "d must occur"
    found = verdicts(tmp_path, tmp_path / "model.bpmn", *rules)
    assert found == ["holds", "broken", "unknown", "broken" if skips else "unknown"]


@pytest.mark.parametrize("suffix", ["ttl", "kif"])
@pytest.mark.parametrize("kind", ["complex gateway", "forced flow"])
def test_an_export_keeps_a_mark_and_its_direction(kind, suffix, tmp_path):
    library = around(tmp_path, MARKED[kind])
    library.save(tmp_path / f"export.{suffix}")
    again = ppl_rdf.load(tmp_path / f"export.{suffix}")
    one, other = (each.catalog.find("p").chart["x"].simplifications for each in (library, again))
    assert one and one == other
    assert again.check().results[0].notes == library.check().results[0].notes


def test_a_boundary_event_on_nothing_is_marked(tmp_path):
    stray = '<boundaryEvent id="x" attachedToRef="gone"><timerEventDefinition/></boundaryEvent>'
    stray += '<sequenceFlow id="f" sourceRef="x" targetRef="b"/>'
    library = bpmn(tmp_path, process("a b", stray))
    assert library.check().results[0].verdict == "unknown"
    relations = library.relations()["p"]
    assert (relations.repeats("a"), relations.repeats("b")) == (False, None)


def test_a_mark_that_no_token_reaches_spoils_nothing(tmp_path):
    library = bpmn(tmp_path, process("start a end; x b", MARKED["complex gateway"]))
    (result,) = library.check().results
    assert (result.verdict, result.exact) == ("sound", True)


@pytest.mark.parametrize(
    ("paths", "verdict"),
    [
        ("start x xor a and end; xor b and", "unknown"),
        ("start xor0 x end0; xor0 xor a and end; xor b and", "unsound"),
    ],
)
def test_a_deadlock_is_proved_only_by_a_run_that_avoids_the_mark(paths, verdict, tmp_path):
    (result,) = bpmn(tmp_path, process(paths, MARKED["complex gateway"])).check().results
    assert result.verdict == verdict
    assert result.problems[0].to_json()["proved"] is (verdict == "unsound")


def test_added_runs_spoil_only_the_witnesses_that_use_them(tmp_path):
    library = spark(tmp_path, ("go", "[seq: [or: [do: (a)] [do: (b)]] [do: (c)]]"))
    assert library.check().results[0].verdict == "sound"
    relations = library.relations()["P0"]
    assert [relations.occurs(task) for task in "abc"] == ["unknown", "unknown", "always"]
    assert relations.holds("a", "mayPrecede", "c") is True
    assert relations.holds("b", "mayPrecede", "c") is None
    assert relations.holds("c", "mayPrecede", "b") is False
    rules = "no a occurs", "no b occurs", "no c occurs", "c must occur", "a must occur"
    found = verdicts(tmp_path, tmp_path / "model.spark", *rules)
    assert found == ["broken", "unknown", "broken", "holds", "unknown"]


@pytest.mark.parametrize(
    "element",
    [
        '<task id="x" name="x"><multiInstanceLoopCharacteristics isSequential="true">'
        "<loopCardinality>5000</loopCardinality></multiInstanceLoopCharacteristics></task>",
        '<task id="x" name="x"/><boundaryEvent id="t" attachedToRef="x" cancelActivity="false">'
        "<timerEventDefinition><timeCycle>R5000/P1D</timeCycle></timerEventDefinition>"
        '</boundaryEvent><task id="y" name="y"/><sequenceFlow id="f" sourceRef="t" targetRef="y"/>',
    ],
    ids=["rounds", "firings"],
)
def test_a_count_too_large_to_keep_spoils_only_witnesses(element, tmp_path):
    assert around(tmp_path, element).check().results[0].verdict == "sound"
    repeated = "y" if 'id="y"' in element else "x"
    rules = f"{repeated} occurs at most once", "d occurs at most once", "d must occur"
    assert verdicts(tmp_path, tmp_path / "model.bpmn", *rules) == ["unknown", "holds", "holds"]


UNDONE = (
    '<task id="i"/><task id="u" isForCompensation="true"/><boundaryEvent id="h" attachedToRef="i">'
    '<compensateEventDefinition/></boundaryEvent><association id="as" sourceRef="h" targetRef="u"/>'
    '<intermediateThrowEvent id="th"><compensateEventDefinition/></intermediateThrowEvent>'
    '<sequenceFlow id="f" sourceRef="i" targetRef="th"/>'
)
IN_THE_GAME = {
    "meet at a join": (
        '<adHocSubProcess id="x"><task id="i"/><task id="j"/><parallelGateway id="g"/>'
        '<sequenceFlow id="f" sourceRef="i" targetRef="g"/>'
        '<sequenceFlow id="h" sourceRef="j" targetRef="g"/></adHocSubProcess>'
    ),
    "cancel no call": (
        '<callActivity id="x" calledElement="q"><multiInstanceLoopCharacteristics>'
        "<completionCondition>${done}</completionCondition></multiInstanceLoopCharacteristics>"
        "</callActivity>"
    ),
    "other instances": (
        f'<subProcess id="x"><multiInstanceLoopCharacteristics/>{UNDONE}</subProcess>'
    ),
}


@pytest.mark.parametrize("reason", IN_THE_GAME)
def test_what_the_token_rules_simplify_is_treated_alike(reason, tmp_path):
    drawn = process("start a b x c d end", IN_THE_GAME[reason])
    library = bpmn(tmp_path, drawn, process("start2 e", name="q"))
    (result,) = library.check("p").results
    assert result.verdict == "unknown" and reason in result.notes[0]
    assert [library.relations()["p"].occurs(task) for task in "bd"] == ["always", "unknown"]


def test_an_escalation_from_a_call_spoils_only_witnesses(tmp_path):
    event = "<escalationEventDefinition/>"
    call = (
        '<callActivity id="x" name="x" calledElement="q"/>'
        f'<boundaryEvent id="h" attachedToRef="x" cancelActivity="false">{event}</boundaryEvent>'
    )
    throw = f'<intermediateThrowEvent id="up">{event}</intermediateThrowEvent>'
    bpmn(tmp_path, process("start x d; h y", call), process("start2 up e", throw, name="q"))
    rules = "y occurs at most once", "d occurs at most once"
    assert verdicts(tmp_path, tmp_path / "model.bpmn", *rules) == ["unknown", "holds"]


@pytest.mark.parametrize(
    ("limit", "reason"),
    [("places.MAX_PLACES", "too many to overlap"), ("undoing.MAX_OPEN_SCOPES", "beside it")],
)
def test_a_limit_of_the_game_spoils_only_what_it_reaches(limit, reason, tmp_path, monkeypatch):
    monkeypatch.setattr(f"ppl_rdf.behaviour.game.{limit}", -1)
    scope = f'<subProcess id="x"><multiInstanceLoopCharacteristics/>{UNDONE}</subProcess>'
    library = around(tmp_path, scope)
    (result,) = library.check().results
    assert result.verdict == "unknown" and any(reason in note for note in result.notes)
    assert library.relations()["p"].occurs("b") == "always"


def test_an_unknown_construct_spoils_its_callers_only_after_the_call(tmp_path):
    library = spark(
        tmp_path,
        ("go", "[seq: [do: (a)] [do: (odd)] [do: (b)]]"),
        ("odd", "[seq: [do: (c)] [mystery: 1] [do: (d)]]"),
    )
    assert [each.verdict for each in library.check().results] == ["unknown", "unknown"]
    rules = (f"{task} occurs at most once" for task in "acdb")
    found = verdicts(tmp_path, tmp_path / "model.spark", *rules)
    assert found == ["holds", "holds", "unknown", "unknown"]


def test_the_bound_on_tokens_spoils_only_universal_claims(tmp_path):
    flow = '<collaboration id="c"><messageFlow id="m" sourceRef="a" targetRef="b"/></collaboration>'
    pools = process("start a xor end; xor a"), process("start2 b end2", name="q")
    library = bpmn(tmp_path, flow, *pools)
    assert {each.verdict for each in library.check().results} == {"unknown"}
    rules = "a occurs at most once", "b occurs at most once"
    assert verdicts(tmp_path, tmp_path / "model.bpmn", *rules) == ["broken", "unknown"]


def test_a_budget_spoils_only_what_was_not_shown(tmp_path):
    library = bpmn(tmp_path, process(branches(8, "or") + "; a0 b1"))
    relations = library.relations(budget=1)["p"]
    assert relations.holds("b0", "mayPrecede", "a0") is None
    small = bpmn(tmp_path, process("start xor a and end; xor b and"))
    assert small.check(budget=1).results[0].verdict == "unsound"


def test_too_many_listeners_spoil_only_what_follows_the_signal(tmp_path):
    signal = '<signalEventDefinition signalRef="s"/>'
    events = f'<intermediateThrowEvent id="x">{signal}</intermediateThrowEvent>'
    waits = [f"w{n}" for n in range(9)]
    events += "".join(
        f'<intermediateCatchEvent id="{w}">{signal}</intermediateCatchEvent>' for w in waits
    )
    drawn = process(f"start a x {' '.join(waits)} b end", events)
    library = bpmn(tmp_path, '<signal id="s" name="go"/>', drawn)
    assert library.check().results[0].verdict == "unknown"
    assert [library.relations()["p"].occurs(task) for task in "ab"] == ["always", "unknown"]


@pytest.mark.parametrize("name", ["dead-steps", "mandatory-tasks", "repeats", "excludes"])
def test_a_named_query_does_not_pass_off_unknown_as_none(name, tmp_path):
    rows = around(tmp_path, MARKED["complex gateway"]).named_query(name)
    assert str(rows).count("unknown") == 1
    assert "unknown" not in str(around(tmp_path, "").named_query(name))


def test_every_output_says_unknown(tmp_path):
    library = around(tmp_path, MARKED["complex gateway"])
    model = tmp_path / "model.bpmn"
    for form, said in [
        ("text", "p: unknown"),
        ("json", '"verdict": "unknown"'),
        ("junit", "<error "),
        ("turtle", "sh:Warning"),
    ]:
        ran = ppl("check", model, "--format", form)
        assert ran.status == 1 and said in ran.out and "complex gateway" in ran.out
    assert list(library.named_query("verdicts").column("verdict")) == ["unknown"]
    mandatory = library.named_query("mandatory-tasks").column("taskLabel")
    assert {"a", "b"} < set(mandatory) and "d" not in mandatory
    assert library.ask('Is "d" required?').verdict == "unknown"
    assert library.ask('Is "b" required?').verdict == "yes"


def test_an_old_export_of_bpmn_says_to_convert_again(tmp_path):
    around(tmp_path, "").save(tmp_path / "new.nt")
    lines = (tmp_path / "new.nt").read_text().splitlines(keepends=True)
    (tmp_path / "old.nt").write_text("".join(s for s in lines if "marksControlFlow" not in s))
    assert ppl_rdf.load(tmp_path / "new.nt").check().results[0].exact
    ppl_rdf.load(tmp_path / "old.nt").save(tmp_path / "older.ttl")  # which does not mend it
    (result,) = ppl_rdf.load(tmp_path / "older.ttl").check().results
    assert result.verdict == "sound" and "convert model.bpmn again" in result.notes[0]


def random_paths(chance):
    nodes = [*"abcde", "xor1", "xor2", "and1", "and2", "or1"]
    chance.shuffle(nodes)
    extra = (chance.sample(range(len(nodes)), 2) for _ in range(chance.randint(1, 3)))
    at = nodes.index("or1")
    arcs = map(sorted, [*extra, (at, (at + chance.randint(2, 8)) % len(nodes))])
    return "; ".join([f"start {' '.join(nodes)} end", *(f"{nodes[a]} {nodes[b]}" for a, b in arcs)])


def claims(catalog, procedure):
    """All that is said of a procedure, with None for what is unknown."""
    source = replace(catalog.sources[0], procedures=(procedure,))
    analysis = Analysis(Catalog((source,)), budget=300)
    runs, (result,) = analysis.of(procedure), analysis.check().results
    found = {"verdict": result.verdict}
    for task in "abcde":
        found[task] = runs.relations.occurs(task)
        found[task, "succeeds"] = runs.relations.can_succeed_with(task)
    for key in product("abcde", Relation, "abcde"):
        found[key] = runs.relations.holds(*key)
    for step in ("xor1", "and1"):
        found[step] = runs.occurs(step).value
        found[step, "a"] = runs.holds(step, Relation.MAY_PRECEDE, "a").value
    return {key: None if value == "unknown" else value for key, value in found.items()}


def compare_readings(seed, folder):
    """Whatever a marked gateway really is, the claims made of it are true. Gives how many."""
    chance = random.Random(seed)
    catalog = bpmn(folder, process(random_paths(chance))).catalog
    (procedure,) = catalog.procedures.values()

    def having(**changes):
        steps = (replace(s, **changes) if s.id == "or1" else s for s in procedure.chart.steps)
        return replace(procedure, chart=Chart(tuple(steps), procedure.chart.arcs))

    assert isinstance(procedure.chart["or1"], Gateway)
    modes, mark = (Mode.EXCLUSIVE, Mode.PARALLEL, Mode.INCLUSIVE), Simplification("?", Bias.BOTH)
    made = claims(catalog, having(mode=chance.choice(modes), simplifications=(mark,)))
    compared = 0
    for mode in modes:
        for key, truth in claims(catalog, having(mode=mode)).items():
            if truth is not None and made[key] is not None:
                # With no successful run, "always" is vacuous, and so called "sometimes".
                vacuous = (made[key], truth) == ("always", "sometimes") or Relation.REQUIRES in key
                assert made[key] == truth or (
                    vacuous and not _succeeds(catalog, having(mode=mode), key)
                ), (seed, mode, key)
                compared += 1
    return compared


def _succeeds(catalog, procedure, key):
    source = replace(catalog.sources[0], procedures=(procedure,))
    relations = Analysis(Catalog((source,)), budget=300).of(procedure).relations
    return relations.can_succeed_with(key[0]) if isinstance(key, tuple) else relations.succeeds


def test_claims_hold_under_every_reading_of_a_marked_gateway(tmp_path):
    assert sum(compare_readings(seed, tmp_path) for seed in range(30)) > 2000
