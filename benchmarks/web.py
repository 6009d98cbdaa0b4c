"""The server against rdflib-endpoint, publishing at scale, and a minute under a crowd."""

import asyncio
import os
import random
import re
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import ppl_rdf
from benchmarks.timing import PPL, ROOT, SHARED, modeller_diagrams, options, processes, table
from ppl_rdf.graph.sparql.named import find_query
from ppl_rdf.graph.vocabulary import PREFIXES
from tests.random_spark import random_program
from tests.web.chromium import chromium
from tests.web.crowd import crowd
from tests.web.serving import free_port, running, serving

CLIENTS = 8
MODELS = ROOT / "examples/models"
PROLOGUE = "".join(f"PREFIX {name}: <{PREFIXES[name]}> " for name in ("ppl", "rdfs"))
QUERIES = {
    "20 rows": PROLOGUE + "SELECT ?t ?l { ?t a ppl:Task ; rdfs:label ?l } LIMIT 20",
    "ASK": PROLOGUE + "ASK { ?p a ppl:Procedure }",
    "named query tasks": find_query("tasks").text,
}
EDITS = 5
TASK = re.compile(rb'[tT]ask\s[^>]*?\bname="')
PROCESS_ID = re.compile(r'(?:process\s[^>]*?\bid|\b(?:processRef|calledElement|processId))="[^"]+')
LABEL = re.compile(r'(?:[tT]ask|callActivity|process|participant|lane)\s[^>]*?\bname="[^"]+')
PLANE = re.compile(r'BPMNPlane\s[^>]*?\bbpmnElement="([^"]+)')
SEARCH = """
    const [text, done] = arguments, input = document.getElementById("search");
    const started = performance.now();
    new MutationObserver(() => done(performance.now() - started))
      .observe(document.getElementById("found"), { childList: true });
    input.value = text;
    input.dispatchEvent(new Event("input"));
"""


@contextmanager
def rdflib_endpoint(turtle):
    port = free_port()
    program = (
        "import rdflib, rdflib_endpoint, sys, uvicorn;"
        "app = rdflib_endpoint.SparqlEndpoint(graph=rdflib.Graph().parse(sys.argv[1]));"
        "uvicorn.run(app, host='127.0.0.1', port=int(sys.argv[2]), log_level='error')"
    )
    with running([sys.executable, "-c", program, turtle, str(port)], port) as process:
        yield port, process.pid


def cpu_of(family):
    """The CPU seconds that some processes have used so far, in all their threads (Linux)."""
    threads = (file for each in family for file in Path(f"/proc/{each}/task").glob("*/schedstat"))
    return sum(int(file.read_text().split()[0]) for file in threads) / 1e9


async def client(port, address, deadline):
    """How many answers one connection gets. It does little, to leave the cores to the server."""
    request = f"GET {address} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    request += "Accept: application/sparql-results+json\r\n\r\n"
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    count = 0
    while time.perf_counter() < deadline:
        writer.write(request.encode())
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200")
        assert await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
        count += 1
    writer.close()
    return count


def rates(port, path, query, family, seconds=1):
    """Requests a second for all the clients at once, and for each second of the server's CPU."""

    async def together():
        address = f"{path}?{urlencode({'query': query})}"
        clients = (client(port, address, started + seconds) for _ in range(CLIENTS))
        return sum(await asyncio.gather(*clients))

    used, started = cpu_of(family()), time.perf_counter()
    count = asyncio.run(together())
    return count / (time.perf_counter() - started), count / (cpu_of(family()) - used)


def throughput(scratch):
    ppl_rdf.load(MODELS).save(scratch / "models.ttl")
    rows = []
    with serving(MODELS) as ours, rdflib_endpoint(scratch / "models.ttl") as (port, peer):

        def family():
            return [ours.process.pid, *ours.workers()]

        for name, query in QUERIES.items():
            rounds = [
                (
                    *rates(ours.port, "/sparql", query, family),
                    *rates(port, "/", query, lambda: [peer]),
                )
                for _ in range(4)
            ]
            wall, cpu, their_wall, their_cpu = map(max, zip(*rounds, strict=True))
            rows.append([name, wall, their_wall, wall / their_wall, cpu / their_cpu, "2"])
    header = ["Query", "ppl serve", "rdflib-endpoint", "Ratio", "Ratio by server CPU", "Target"]
    table(f"Requests a second, {CLIENTS} clients at once, deadlines on", header, rows)


def publishing(scratch, sizes):
    rows = []
    for size in sizes:
        models, site = scratch / f"models-{size}", scratch / f"site-{size}"
        models.mkdir()
        for seed in range(size // 50):
            text = random_program(seed, procedures=50, size=3, calls=True, actions=20)
            (models / f"part{seed}.spark").write_text(text)
        command = [PPL, "publish", models, "--base", "https://example.org/", "-o", site]
        [run] = processes(command, rounds=1)
        with chromium() as browser:
            browser.get((site / "index.html").as_uri())
            opened = browser.execute_script("return performance.now()")
            first, *later = (
                browser.execute_async_script(SEARCH, q) for q in ("p", "a1", "p4 a", "go")
            )
        rows.append([size, run.cpu, 1000 * run.cpu / size, run.peak_mb, opened, first, max(later)])
    header = ["Procedures", "CPU s", "CPU ms each (target: level)", "Peak MB"]
    table("Publishing", [*header, "Index opens, ms", "First search, ms", "Next, ms"], rows)


def write_diagrams(folder, originals, count):
    """So many real diagrams. Each round of copies has labels, process ids and calls of its own."""
    texts = [file.read_text(encoding="latin-1") for file in originals]
    for number in range(count):
        copy, text = number // len(texts), texts[number % len(texts)]
        if copy:
            text = LABEL.sub(rf"\g<0> {copy}", PROCESS_ID.sub(rf"\g<0>-{copy}", text))
            for drawn in (each for each in PLANE.findall(text) if f'id="{each}-{copy}"' in text):
                text = text.replace(f'bpmnElement="{drawn}"', f'bpmnElement="{drawn}-{copy}"')
        (file := folder / f"{copy}/{number}.bpmn").parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="latin-1")
        yield file


def publishing_again(scratch, checkouts, sizes):
    originals = modeller_diagrams(checkouts) if checkouts else []
    originals += sorted((SHARED / "corpora/bpmn/flowable").rglob("*.bpmn*"))[: 300 - len(originals)]
    rows = []
    for size in sizes:
        models, site = scratch / f"diagrams-{size}", scratch / f"pages-{size}"
        files = [f for f in write_diagrams(models, originals, size) if TASK.search(f.read_bytes())]
        command = [PPL, "publish", models, "--base", "https://example.org/", "-o", site]
        [first], again = processes([*command, "--keep-going"], rounds=1, allowed=(0, 1)), []
        for file in random.Random(0).sample(files, EDITS):
            file.write_bytes(TASK.sub(rb"\g<0>Now ", file.read_bytes(), count=1))
            again += processes([*command, "--keep-going"], rounds=1, allowed=(0, 1))
        wall, cpu = (statistics.median(getattr(r, each) for r in again) for each in ("wall", "cpu"))
        shares = [f"1/{first.wall / each:.1f}" for each in (wall, max(r.wall for r in again))]
        target = {300: "1/8", 10_000: "1/20"}.get(size, "")
        rows.append([size, first.wall, first.cpu, first.peak_mb, wall, cpu, *shares, target])
    header = ["Diagrams", "First, wall s", "CPU s", "Peak MB", "Again, wall s", "CPU s"]
    title = f"Publishing again after a task is renamed: the median of {EDITS} edits"
    table(title, [*header, "Share of the first", "At worst", "Target"], rows)


def endurance():
    with serving(MODELS, "--timeout", "2", "--max-memory", "100", "--max-result", "8") as server:
        counts, slowest, megabytes = crowd(server, ppl_rdf.load(MODELS), seconds=60)
    third = len(megabytes) // 3
    levels = [statistics.median(megabytes[n * third :][:third]) for n in range(3)]
    kinds = ["right", "wrong", "stopped", "killed"]
    header = [*map(str.title, kinds), "Slowest, s", "Median MB: first third", "Second", "Last"]
    table("32 clients for a minute", header, [[*(counts[k] for k in kinds), slowest, *levels]])


def main():
    parser = options(__doc__)
    parser.add_argument("--full", action="store_true", help="10,000 of each, and the crowd")
    parser.add_argument("--diagrams", type=int, nargs="+", help="only publish so many, and again")
    arguments = parser.parse_args()
    full, chosen = arguments.full, arguments.diagrams
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        sizes = chosen or ((300, 10_000) if full else (300,))
        publishing_again(Path(scratch), arguments.checkouts, sizes)
        if not chosen:
            throughput(Path(scratch))
            publishing(Path(scratch), (1000, 10_000) if full else (100, 1000))
    if full:
        endurance()


if __name__ == "__main__":
    main()
