"""Replay against pm4py's token replay: the loan log, and logs a hundred times its size."""

import csv
import gzip
import random
import sys
import tempfile
import warnings
from pathlib import Path

import ppl_rdf
from benchmarks.timing import PPL, SHARED, cpu_seconds, options, processes, table
from ppl_rdf.runs.logs import read_log
from ppl_rdf.runs.replay import replay

MODEL = SHARED / "corpora" / "logs" / "LoanApp_simplified.bpmn"
LOG = MODEL.with_name("LoanApp_simplified_train.csv.gz")


def enlarged(target, copies):
    """Copies of the log under new case names. In a tenth of the cases one event is another."""
    with gzip.open(LOG, "rt", newline="") as file:
        header, *rows = csv.reader(file)
    chance = random.Random(0)
    activities = sorted({row[3] for row in rows})
    with open(target, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for copy in range(copies):
            for case, resource, role, activity, *rest in rows:
                activity = chance.choice(activities) if chance.random() < 0.015 else activity
                writer.writerow([f"{copy}-{case}", resource, role, activity, *rest])
    return target


def peer_read(log):
    import pandas
    import pm4py

    names = {"case_id": "case:concept:name", "activity": "concept:name"}
    frame = pandas.read_csv(log, usecols=[*names, "end_time"], dtype=str).rename(columns=names)
    frame["time:timestamp"] = pandas.to_datetime(frame.pop("end_time"), format="ISO8601", utc=True)
    frame = frame.sort_values("time:timestamp", kind="stable")
    return frame, *pm4py.convert_to_petri_net(pm4py.read_bpmn(str(MODEL)))


def peer_replay(frame, *net):
    """The algorithm itself, without the checks of pm4py's simplified interface."""
    from pm4py.algo.conformance.tokenreplay import algorithm

    results = algorithm.apply(frame, *net, parameters={"show_progress_bar": False})
    return sum(result["trace_is_fit"] for result in results)


def our_read(log):
    return ppl_rdf.load(MODEL).catalog, read_log(log)


def our_replay(catalog, log):
    result = replay(catalog, log)
    result.counts()
    return sum(each.fits for each in result.cases)


def rows(name, log, rounds):
    read = {}
    reading = cpu_seconds(
        lambda: read.update(ours=our_read(log)),
        lambda: read.update(peer=peer_read(log)),
        rounds=rounds,
    )
    fitting = {}
    replaying = cpu_seconds(
        lambda: fitting.update(ours=our_replay(*read["ours"])),
        lambda: fitting.update(peer=peer_replay(*read["peer"])),
        rounds=rounds,
    )
    agreed = f"{fitting['ours']:,} / {fitting['peer']:,}"
    whole = [one + other for one, other in zip(reading, replaying, strict=True)]
    for what, (ours, peer) in (("replay of a loaded log", replaying), ("from the files", whole)):
        yield name, what, agreed, ours, peer, peer / ours, "2"


def main():
    options(__doc__).parse_args()
    warnings.simplefilter("ignore")
    peer_replay(*peer_read(LOG))  # so that its imports are not counted
    with tempfile.TemporaryDirectory() as folder:
        large = enlarged(Path(folder) / "large.csv", 100)
        measured = [*rows("1,000 cases", LOG, 5), *rows("100,000 cases", large, 1)]
    script = "from benchmarks.replay import *; peer_replay(*peer_read(LOG))"
    ours, peer = processes([PPL, "replay", MODEL, LOG], [sys.executable, "-c", script], rounds=2)
    measured.append(
        ("1,000 cases", "as a command", "", ours.cpu, peer.cpu, peer.cpu / ours.cpu, "2")
    )
    header = ["Log", "Job", "Cases that fit, ours / pm4py", "ppl-rdf, s", "pm4py, s", "Ratio"]
    table("Replay, by CPU time", [*header, "Target"], measured)


if __name__ == "__main__":
    main()
