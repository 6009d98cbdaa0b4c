"""An engine's history: its columns, open cases, and rules judged on who really did what."""

import itertools
import json
import re
from datetime import UTC, datetime

import pytest

import ppl_rdf
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs import read_traces
from ppl_rdf.runs.logs import Case, Columns, Event, Log, read_log
from tests.command import ppl
from tests.external import ROOT

MODEL = ROOT / "tests/cases/repository/history/m.bpmn"  # Approve, then Pay


def saved(folder, text, name="log.csv"):
    (folder / name).write_text(text)
    return folder / name


def statuses(file):
    return {each.case.name: each.status for each in ppl_rdf.load(MODEL).replay(file).cases}


TABLE = """\
ID_,PROC_INST_ID_,ACT_ID_,ACT_NAME_,ACT_TYPE_,ASSIGNEE_,START_TIME_,END_TIME_,ACT_INST_STATE_,SEQUENCE_COUNTER_
a,done,x,Pay,serviceTask,NULL,2024-03-01 10:00:00,2024-03-01 10:00:00,4,5
b,done,g,,parallelGateway,NULL,2024-03-01 10:00:00,2024-03-01 10:00:00,4,4
c,done,y,Approve,userTask,ann,2024-03-01 10:00:00,2024-03-01 10:00:00,4,3
d,paying,y,Approve,userTask,ann,2024-03-01 10:00:00,2024-03-01 10:01:00,4,3
e,paying,x,Pay,userTask,bo,2024-03-01 10:01:00,NULL,0,5
f,waiting,w,,intermediateTimer,,2024-03-01 10:00:00,,0,1
g,early,x,Pay,userTask,bo,2024-03-01 10:01:00,,0,1
h,stopped,y,Approve,userTask,ann,2024-03-01 10:00:00,2024-03-01 10:01:00,4,3
i,stopped,x,Pay,userTask,bo,2024-03-01 10:01:00,2024-03-01 10:02:00,2,5
"""
REST = (
    "id,processInstanceId,activityId,activityName,activityType,assignee,startTime,endTime,"
    "canceled,sequenceCounter\n"
)


@pytest.mark.parametrize(
    "text", [TABLE, REST + TABLE.partition("\n")[2].replace(",2,5", ",true,5")], ids=["sql", "rest"]
)
def test_camundas_history(tmp_path, text):
    file = saved(tmp_path, text)
    assert statuses(file) == {
        "done": "succeeded",
        "paying": "active",
        "waiting": "active",
        "early": "departed",
        "stopped": "departed",
    }
    ran = ppl("replay", MODEL, "--log", file, "-o", tmp_path / "traces.ttl")
    assert ":8: case 'early': event 1 is 'Pay', where the model expects 'Approve'" in ran.out
    assert "3 of 5 cases fit" in ran.out
    assert "2 of them still open" in ran.out
    assert [t.status for t in read_traces(tmp_path / "traces.ttl")].count("active") == 2


def test_an_event_with_no_time_keeps_its_place_only_among_rows_in_order(tmp_path):
    log = read_log(saved(tmp_path, "case,activity,time\n1,a,2026-01-01\n1,b,\n1,c,2026-01-02"))
    assert [event.activity for event in log.cases[0].events] == ["a", "b", "c"]
    assert "no time" in log.diagnostics[0].message
    with pytest.raises(InputError, match=r":3: .*no time"):
        read_log(saved(tmp_path, "case,activity,time\n1,a,2026-01-02\n1,b,\n1,c,2026-01-01"))


@pytest.mark.parametrize(
    ("late", "early", "order"),
    [
        ("01042024", "31032024", None),
        ("1042024", "31032024", "dmy"),
        ("010424", "020324", "dmy"),
        ("01022025", "12012024", "mdy"),
        ("01042024 0900", "02032024 1000", "dmy"),
        ("01042024090000", "02032024100000", "dmy"),
        ("240401", "240331", "ymd"),
        ("20240401", "20240331", None),
        ("1712000000", "1711000000", "dmy"),
        ("2024-03-31T24:00:00", "2024-03-31T23:00:00", None),
    ],
)
def test_compact_dates(tmp_path, late, early, order):
    file = saved(tmp_path, f"case,activity,time\n1,late,{late}\n1,early,{early}")
    (case,) = read_log(file, Columns(dates=order)).cases
    assert [event.activity for event in case.events] == ["early", "late"]


def test_compact_dates_that_could_be_read_two_ways(tmp_path):
    with pytest.raises(InputError, match="ambiguous"):
        read_log(saved(tmp_path, "case,activity,time\n1,a,01042024\n1,b,02032024"))


def xes(folder, *events, head=""):
    bodies = ("".join(f'<string key="{k}" value="{v}"/>' for k, v in e.items()) for e in events)
    lines = "".join(f"\n<event>{body}</event>" for body in bodies)
    return saved(folder, f"<log>{head}<trace>{lines}</trace></log>", "log.xes")


@pytest.mark.parametrize(
    ("classifiers", "given", "activity"),
    [
        ({"Activity": "en lifecycle:transition"}, None, "Pay"),
        ({"Resource": "org:resource"}, None, "01_X"),
        ({"Activity classifier": "concept:name lifecycle:transition"}, None, "01_X"),
        ({"Both": "en 'the kind'"}, "Both", "Pay+bank"),
        ({"Activity": "the kind"}, None, "bank"),
    ],
)
def test_xes_classifiers(tmp_path, classifiers, given, activity):
    head = "".join(f'<classifier name="{n}" keys="{k}"/>' for n, k in classifiers.items())
    event = {"concept:name": "01_X", "en": "Pay", "the kind": "bank", "org:resource": "ann"}
    log = read_log(xes(tmp_path, event, head=head), Columns(activity=given))
    assert log.cases[0].events[0].activity == activity


def test_xes_times_in_every_legal_form_and_running_backwards(tmp_path):
    stamps = ["2024-03-01T24:00:00Z", "", "2024-03-01T09:00:00.123456789", "2024-03-01T10:00:00Z"]
    log = read_log(xes(tmp_path, *({"concept:name": "a", "time:timestamp": s} for s in stamps)))
    times = [event.time for event in log.cases[0].events]
    assert times[:3] == [
        datetime(2024, 3, 2, tzinfo=UTC),
        None,
        datetime(2024, 3, 1, 9, 0, 0, 123456),
    ]
    (warning,) = log.diagnostics
    assert ("backwards" in warning.message, warning.position.line) == (True, 5)


FOUR_EYES = 'an "Approve" and a "Pay" are done by different agents'

# Each rule, and the cases that break it, as a pattern over letters: a and A are approvals by two
# people, and p and P their payments.
BROKEN_BY = {
    'every "Pay" is preceded by an "Approve"': r"^[^aA]*[pP]",
    'every "Pay" is preceded by an "Approve" by a different agent': r"^[^A]*p|^[^a]*P",
    'every "Approve" is followed by a "Pay" by the same agent': r"a[^p]*$|A[^P]*$",
    'a "Pay" must occur': r"^[aA]*$",
    'no "Pay" occurs': r"[pP]",
    'a "Pay" occurs at most once': r"[pP].*[pP]",
    'an "Approve" and a "Pay" never occur together': r"[aA].*[pP]|[pP].*[aA]",
    FOUR_EYES: r"a.*p|p.*a|A.*P|P.*A",
}
EVENTS = {"a": ("Approve", "ann"), "A": ("Approve", "bo"), "p": ("Pay", "Ann"), "P": ("Pay", "bo")}


@pytest.mark.parametrize("rule", BROKEN_BY)
def test_rules_on_every_short_case(tmp_path, rule):
    words = ["".join(each) for n in range(5) for each in itertools.product(EVENTS, repeat=n)]
    log = Log([Case(w, [Event(EVENTS[c][0], None, EVENTS[c][1]) for c in w]) for w in words])
    (result,) = ppl_rdf.load(MODEL).replay(log, rules=saved(tmp_path, rule, "r.rules")).rules
    assert {(each.case, each.verdict) for each in result.breaches} == {
        (word, "broken") for word in words if re.search(BROKEN_BY[rule], word)
    }


@pytest.mark.parametrize(
    ("rule", "rows", "verdict"),
    [
        (FOUR_EYES, "Approve,ann,1,2;Pay,,3,4", "unknown"),
        (FOUR_EYES, "Approve,ann,1,2;Pay,ann,3,", "broken"),
        ('every "Pay" is preceded by an "Approve"', "Approve,ann,1,3;Pay,bo,2,4", "broken"),
        ('every "Pay" is preceded by an "Approve"', "Approve,ann,1,2;Pay,bo,2,4", "holds"),
        ('every "Pay" is preceded by an "Approve"', "Approve,ann,1,;Pay,bo,2,4", "broken"),
        ('every "Approve" is followed by a "Pay"', "Approve,ann,1,2;Pay,bo,3,", "holds"),
        ('every "Approve" is followed by a "Pay"', "Approve,ann,1,2", "broken"),
    ],
)
def test_rules_with_start_times_open_cases_and_unknown_agents(tmp_path, rule, rows, verdict):
    text = "case,activity,user,start,end\n" + "".join(f"1,{row}\n" for row in rows.split(";"))
    rules = saved(tmp_path, rule, "r.rules")
    ran = ppl("replay", MODEL, "--log", saved(tmp_path, text), "--rules", rules, "--json")
    assert json.loads(ran.out)["rules"][0]["verdict"] == verdict
    assert (ran.status == 0) is (verdict == "holds")
