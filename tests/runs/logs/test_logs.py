"""A log as people save it gives the same cases, or a message that names the cause."""

import csv
import gc
import gzip
import io
import random
from datetime import datetime

import pytest

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.runs.logs import Case, Columns, read_log
from tests.external import ROOT, module, shared

INVOICES = ROOT / "examples" / "runs" / "invoices.csv"
HEADER, *ROWS = csv.reader(INVOICES.read_text().splitlines())


def saved(folder, rows, name="log.csv", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    (folder / name).write_text(text.getvalue(), encoding="utf-8-sig", newline="")
    return folder / name


def cases(file, **columns):
    log = read_log(file, Columns(**columns))
    return {case.name: [event[:3] for event in case.events] for case in log.cases}


def redated(spelling, rows=ROWS):
    return [[*row[:3], spelling(datetime.fromisoformat(row[3]))] for row in rows]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_separators_titles_names_and_the_order_of_rows(tmp_path, delimiter, quoting):
    header = [" Case ID", "ACTIVITY_NAME", "org:resource", "Complete Timestamp"]
    rows = [["Invoices, March"], [], header, *ROWS[:4:-1], [""] * 4, header, *ROWS[:5]]
    assert cases(saved(tmp_path, rows, delimiter=delimiter, quoting=quoting)) == cases(INVOICES)


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%Y %H:%M:%S,000",
        "%Y/%m/%d %H:%M:%S.%f",
        "%d-%b-%Y %H:%M",
        "%A, %B %d, %Y at %I:%M%p",
        "%a %b %d %H:%M:%S %Y",
        "%Y%m%dT%H%M%S",
    ],
)
def test_spellings_of_dates(tmp_path, spelling):
    rows = redated(lambda time: time.strftime(spelling))
    assert cases(saved(tmp_path, [HEADER, *rows[::-1]])) == cases(INVOICES)


def test_numbers_and_zones_give_the_order(tmp_path):
    for times in (["1e", "2"], ["10", "9,5"], ["2026-01-01 09:00Z", "1 Jan 2026 10:00 +02:00"]):
        file = saved(tmp_path, [HEADER, ["1", "b", "", times[0]], ["1", "a", "", times[1]]])
        if "1e" in times:
            with pytest.raises(InputError, match=r"log.csv:2: .*'1e' is not a time"):
                cases(file)
        else:
            assert [activity for activity, *_ in cases(file)["1"]] == ["a", "b"]


def test_dates_that_could_be_read_two_ways_need_an_option(tmp_path):
    file = saved(tmp_path, [HEADER, *redated(lambda t: f"{t:%d/%m/%Y %H:%M}", ROWS[:13])])
    with pytest.raises(
        InputError, match=r"log.csv:2: .* 2026-03-02 or 2026-02-03; give `Columns.dates`"
    ):
        cases(file)
    assert cases(file, dates="dmy")["INV-2"] == cases(INVOICES)["INV-2"]


def test_starts_break_ties_and_other_stages_are_left_out(tmp_path):
    rows = [["case", "activity", "lifecycle", "start", "end"], ["1", "b", "START", "1", "1"]]
    rows += [["1", "b", "complete", "2", "3"], ["1", "a", "Complete", "1", "3"]]
    log = read_log(saved(tmp_path, rows))
    assert [event.activity for event in log.cases[0].events] == ["a", "b"]
    assert "1 of the events" in str(log.diagnostics[0])


def test_a_case_that_completes_nothing_is_kept(tmp_path):
    rows = [["case", "activity", "lifecycle"], ["1", "a", "start"], ["2", "a", " complete"]]
    assert cases(saved(tmp_path, rows)) == {"1": [], "2": [("a", None, "")]}


@pytest.mark.parametrize("seed", range(30))
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr("ppl_rdf.runs.logs.rows._BLOCK", chance.randrange(60, 200))
    header = ["case", "note", "activity", "time"]
    rows, expected, line = [header], {}, 2
    for minute in chance.sample(range(60), 60):
        case, time = chance.choice("123"), datetime(2026, 1, 30, 9, minute)
        note = chance.choice([""] * 12 + ["a,b", "a\n1,,b,2026-01-01\n", '"'])
        spelt = f"{time:%d.%m.%Y %H:%M}" if seed % 3 == 0 and minute > 50 else f" {time}"
        extra = chance.choice([[]] * 12 + [[[]], [[""] * 4], [header]])
        rows += [[case, note, " a", spelt], *extra]
        expected.setdefault(case, []).append(("a", time, "", line))
        line += 1 + note.count("\n") + len(extra)
    log = read_log(saved(tmp_path, rows))
    found = {case.name: case.events for case in log.cases}
    assert found == {case: sorted(events) for case, events in expected.items()}


def test_a_short_row_and_a_long_one_do_not_cancel_out(tmp_path, monkeypatch):
    monkeypatch.setattr("ppl_rdf.runs.logs.rows._BLOCK", 40)
    rows = [["case", "activity", "note"], *[["1", "a", "x"]] * 6, ["1", "a"], ["1", "a", "x", "y"]]
    with pytest.raises(InputError, match=r":8: .*2 cells"):
        read_log(saved(tmp_path, rows))


def test_the_lines_of_a_long_xes_file(tmp_path):
    event = '<x:event><x:string key="concept:name" value="a"/></x:event>'
    space = "\n" * 70_000
    text = f'<x:log xmlns:x="urn:x">{space}<x:trace>\n{event}</x:trace></x:log>'
    (tmp_path / "log.xes").write_text(text, encoding="utf-16")
    assert read_log(tmp_path / "log.xes").cases == [Case("1", [("a", None, "", 70_002)])]


def test_a_date_and_a_time_in_two_columns_and_lines_after_a_tall_cell(tmp_path):
    rows = [["case", "activity", "Date", "Time"], ["1", "b\nb", "2026-01-02", "9:30"]]
    log = read_log(saved(tmp_path, [*rows, ["1", "a", "2026-01-02", "8:00"]]))
    assert [(event.activity, event.line) for event in log.cases[0].events] == [
        ("a", 4),
        ("b\nb", 2),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row"),
        ("id,step\n1,a", ":1: .*give `Columns.case` one of: 'id', 'step'"),
        ("case,activity,Activity Name\n1,a,b", "could each be the activity"),
        ("case,activity,when\n1,a,2026-01-01", "times in 'when'; give `Columns.time`"),
        ("case,activity\n1,a\n1,b,c", ":3: .*3 cells"),
        ("case,activity\n1,a\n,b", ":3: .*no case"),
        ('case,activity,note\n1,a,"oh\n1,b,\n', "stray quote"),
        ("case,activity,time\n1,a,2026-01-01T01:00Z\n1,b,2026-01-01", ":3: .*no time zone"),
        ("case,activity,time\n1,a,13/01/2026\n1,b,01/13/2026", ":3: .*another order"),
        ("case,activity\n1,caf\udce9", ":2:6: .*UTF-8"),
        ("<log><trace>", "not well-formed"),
        ("<definitions/>", "not an XES <log>"),
        ("<log><trace>\n<event/></trace></log>", ":2: .*no concept:name"),
        ("\x1f\udc8bnot gzip", "cannot unpack"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "log").write_text(text, encoding="utf-8", errors="surrogateescape")
    with pytest.raises(InputError, match=message):
        read_log(tmp_path / "log")


@pytest.mark.parametrize(
    "tail", [b"", gzip.compress(b"a small last member hides the size", mtime=0)]
)
def test_what_gzip_unpacks_to_is_limited(tmp_path, monkeypatch, tail):
    monkeypatch.setattr("ppl_rdf.runs.logs.MAX_FILE_BYTES", 1 << 23)
    (tmp_path / "log.gz").write_bytes(gzip.compress(bytes(1 << 24), 1) + tail)
    with pytest.raises(InputError, match="over the limit"):
        read_log(tmp_path / "log.gz")


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e SYSTEM "{folder}/secret">]', 'SYSTEM "{folder}/entities.dtd"']
)
def test_xes_opens_no_other_file(tmp_path, doctype):
    (tmp_path / "secret").write_text("secret")
    (tmp_path / "entities.dtd").write_text('<!ENTITY e "secret">')
    event = '<event>&e;<string key="concept:name" value="a"/></event>'
    head = f"<!DOCTYPE log {doctype.format(folder=tmp_path)}>"
    (tmp_path / "log.xes").write_text(f"{head}<log><trace>{event}</trace></log>")
    with pytest.raises(InputError, match="not defined"):
        read_log(tmp_path / "log.xes")


@pytest.mark.filterwarnings("ignore")
def test_xes_as_pm4py_writes_it(tmp_path):
    pm4py = module("pm4py")
    from pm4py.objects.log import obj

    log = read_log(shared("corpora/logs/LoanApp_simplified_train.csv.gz")).cases[:50]
    keys = ("concept:name", "time:timestamp", "org:resource")
    theirs = [
        obj.Trace(
            [obj.Event(zip(keys, event, strict=False)) for event in case.events],
            attributes={"concept:name": case.name},
        )
        for case in log
    ]
    pm4py.write_xes(obj.EventLog(theirs), str(tmp_path / "log.xes"))
    (tmp_path / "log.gz").write_bytes(gzip.compress((tmp_path / "log.xes").read_bytes()))
    assert cases(tmp_path / "log.gz") == {c.name: [e[:3] for e in c.events] for c in log}


@pytest.mark.parametrize("length", [3, 100])
def test_shuffled_cases_of_any_length_come_out_in_order(tmp_path, length):
    rows = [(case, f"step {n}", n) for case in "abc" for n in range(length)]
    random.Random(length).shuffle(rows)
    found = cases(saved(tmp_path, [("case", "activity", "time"), *rows]))
    assert found == {case: [(f"step {n}", n, "") for n in range(length)] for case in "abc"}


def test_a_log_leaves_the_collector_nothing_for_each_case(tmp_path):
    rows = [(case, f"step {n}", n) for case in range(2000) for n in range(5)]
    file = saved(tmp_path, [("case", "activity", "time"), *rows])

    def tracked():
        for _ in range(3):  # each pass forgets at least one level of tuples
            gc.collect()
        return len(gc.get_objects())

    read_log(file)
    before, log = tracked(), read_log(file)
    assert tracked() - before < 200
    assert [event.line for event in log.cases[1].events[-2:]] == [10, 11]
