"""Many clients at once, with runaway queries mixed in and a worker killed."""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
GREEDY = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i } ORDER BY ?c ?f ?i"
BOUNDLESS = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


class Outcome(NamedTuple):
    counts: Counter  # right, wrong, stopped and killed
    slowest: float  # of the ordinary requests, in seconds
    megabytes: list  # of the server and its workers, four times a second


def memory(server):
    """Each page that processes share counts once."""
    total = 0
    for process in (server.process.pid, *server.parents(), *server.workers()):
        with suppress(OSError, IndexError):
            total += int(
                Path(f"/proc/{process}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
            )
    return total / 1024


def crowd(server, library, seconds, clients=32):
    """One client in eight sends runaways. Each other query has an answer of its own."""
    until = time.monotonic() + seconds
    sizes = [(each.iri, len(each.model.chart.tasks)) for each in library]

    def client(number):
        rng, counts, slowest = random.Random(number), Counter(), 0
        while (started := time.monotonic()) < until:
            if number % 8 == 0:
                status = server.query(rng.choice([ENDLESS, GREEDY, BOUNDLESS])).status
                counts["stopped" if status == 503 else "wrong"] += 1
                continue
            (iri, size), token = rng.choice(sizes), rng.randrange(10**9)
            query = f"SELECT (COUNT(?t) + {token} AS ?n) {{ <{iri}> ppl:possibleTask ?t }}"
            answer = server.query(query, Accept="text/csv").text.split()
            counts["right" if answer == ["n", str(size + token)] else "wrong"] += 1
            slowest = max(slowest, time.monotonic() - started)
        return counts, slowest

    megabytes, killed = [], Counter()
    with ThreadPoolExecutor(clients) as threads:
        running = threads.map(client, range(clients))
        while time.monotonic() < until:
            time.sleep(0.25)
            megabytes.append(memory(server))
            if len(megabytes) % 8 == 2:
                with suppress(ProcessLookupError, IndexError):
                    os.kill(random.Random(len(megabytes)).choice(server.workers()), signal.SIGKILL)
                    killed["killed"] += 1
        counts, slowest = zip(*running, strict=True)
    return Outcome(sum(counts, killed), max(slowest), megabytes)
