"""Searching a large library: in process beside two text indexes, and through the server."""

import random
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing

import ppl_rdf
from benchmarks.libraries import AGENTS, OBJECTS, generate
from benchmarks.timing import options, table

SEARCHES = 60  # of each kind
TARGET_MS = 50


def searches(made, chance):
    """For each kind of search, the arguments of `Library.find`."""
    some = chance.sample(made, SEARCHES)
    return {
        "a name": [{"topic": each.name} for each in some],
        "two words": [{"topic": " ".join(each.tasks[-1].words[:2])} for each in some],
        "one common word": [{"topic": chance.choice(OBJECTS)} for _ in some],
        "a mistyped name": [{"topic": each.name[:2] + each.name[3:]} for each in some],
        "a word, an agent and a language": [
            {"topic": each.words[2], "agent": chance.choice(AGENTS), "language": "bpmn"}
            for each in some
        ],
        "widened to 20 hits": [{"topic": f"{each.name} zeppelin", "min_hits": 20} for each in some],
        "20 hits with every step": [{"topic": each.words[1], "detail": "steps"} for each in some],
    }


def milliseconds(job, arguments, clock=time.process_time):
    spent = []
    for each in arguments:
        started = clock()
        job(each)
        spent.append(1000 * (clock() - started))
    return spent


def in_process(library, kinds):
    rows, everything = [], []
    for kind, arguments in kinds.items():
        spent = milliseconds(lambda each: library.find(**each), arguments)
        rows.append([kind, statistics.median(spent), max(spent), ""])
        everything += spent
    rows.append(["all", statistics.median(everything), max(everything), f"median < {TARGET_MS}"])
    title = f"A search of {len(library):,} loaded procedures, in ms of CPU"
    table(title, ["search", "median", "worst", "target"], rows)


def beside_peers(library, made, topics):
    """The peers get each procedure as one text, and neither widen, explain nor advise."""
    texts = [" ".join([m.name, *(" ".join(task.words) for task in m.tasks)]) for m in made]
    best = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 20"

    def afresh(topic):
        library.finder._index.term.cache_clear()
        library.find(topic)

    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize=porter)")
        database.executemany("INSERT INTO texts VALUES (?)", [(text,) for text in texts])
        jobs = {
            "Library.find": library.find,
            "the same, with no word looked up before": afresh,
            "SQLite FTS5": lambda topic: database.execute(best, [topic]).fetchall(),
        }
        try:
            from rank_bm25 import BM25Okapi
        except ModuleNotFoundError:
            print("\nrank-bm25 is not installed, and is left out.")
        else:
            ranker = BM25Okapi([text.split() for text in texts])
            jobs["rank-bm25"] = lambda topic: ranker.get_top_n(topic.split(), texts, 20)
        medians = {name: statistics.median(milliseconds(job, topics)) for name, job in jobs.items()}
    rows = [[name, spent, spent / medians["Library.find"]] for name, spent in medians.items()]
    table("Topics, beside text indexes", ["engine", "median ms", "times ours"], rows)


def under_deadlines(library):
    """The first of these searches finds the library not yet indexed."""
    rows = []
    for delay in (0.01, 0.1, 0.5):
        started = time.perf_counter()
        found = library.find("invoice", max_delay=delay)
        rows.append([1000 * delay, 1000 * (time.perf_counter() - started), found.partial or "-"])
    table("Before indexing is done", ["deadline ms", "answered in ms", "partial"], rows)


def through_the_server(folder, topics):
    from tests.web.serving import serving

    def ask(task):
        return server.request("/kqml", f"(ask-all :language TDL :content ({task}))".encode()).text

    rows = []
    with serving(folder, "--no-reload") as server:
        for delay in (5, 5, 50, 500):  # the first request has to wait for a worker to start
            started = time.perf_counter()
            answer = ask(f":max-delay {delay}ms :detail steps")
            spent = 1000 * (time.perf_counter() - started)
            rows.append([delay, spent, answer[1:6], answer.count("(:name ")])
        tasks = [f':topic "{topic}" :max-hits 20' for topic in topics]
        spent = statistics.median(milliseconds(ask, tasks, time.perf_counter))
    table("KQML: every step of everything", ["deadline ms", "answered in ms", "with", "hits"], rows)
    table("KQML: a topic", ["median ms, over HTTP"], [[spent]])


def main():
    parser = options(__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="procedures")
    parser.add_argument("--serve", action="store_true", help="also through ppl serve: minutes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        made = generate(folder, arguments.size)
        kinds = searches(made, random.Random(1))
        topics = [each["topic"] for kind in list(kinds.values())[:3] for each in kind]
        library = ppl_rdf.load(folder)
        under_deadlines(library)
        (spent,) = milliseconds(lambda _: library.finder.prepare(), [None])
        table("Indexing the rest", ["ms of CPU"], [[spent]])
        beside_peers(library, made, topics)
        library.finder.prepare()
        in_process(library, kinds)
        if arguments.serve:
            through_the_server(folder, topics)


if __name__ == "__main__":
    main()
