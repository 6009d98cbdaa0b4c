"""Reading, validating and writing, beside a bare XML parse and beside rdflib with pyshacl."""

import contextlib
import gc
import math
import shutil
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import ppl_rdf
from benchmarks.timing import (
    PPL,
    ROOT,
    SHARED,
    cpu_seconds,
    modeller_diagrams,
    options,
    processes,
    table,
)
from ppl_rdf.graph.sparql.named import NameResolver, bind, named_queries

CORPUS = SHARED / "corpora" / "bpmn"
MODELS = ROOT / "examples" / "models"


def many_files(folder, title, *, with_peer):
    files = [path for path in folder.rglob("*") if path.suffix in (".bpmn", ".xml")]

    def bare():
        for file in files:
            with contextlib.suppress(ElementTree.ParseError):
                ElementTree.parse(file)

    def ours():
        library = ppl_rdf.load(folder, keep_going=True)
        assert library.validate().conforms
        return library.serialize()

    def theirs():
        import pyshacl  # only now: a larger heap would slow the bare parse, and flatter us
        import rdflib

        graph = rdflib.Graph().parse(data=turtle, format="turtle")
        assert pyshacl.validate(graph, shacl_graph=str(ROOT / "shapes" / "core.ttl"))[0]
        graph.serialize(format="turtle")

    turtle = ours()
    parsing, converting = cpu_seconds(bare, ours)
    (command,) = processes([PPL, "convert", folder, "--keep-going"], allowed=(0, 1), rounds=3)
    jobs = {
        "ppl-rdf in Python": converting,
        f"`ppl convert` ({command.peak_mb:.0f} MB)": command.cpu,
    }
    rows = [["ElementTree parse alone", parsing, "", ""]]
    rows += ([job, cpu, f"{cpu / parsing:.1f} parses", "at most 6"] for job, cpu in jobs.items())
    if with_peer:
        (peer,) = cpu_seconds(theirs, rounds=1)
        ratio = f"{peer / converting:.0f} times ours"
        rows.append(["rdflib and pyshacl, from our Turtle", peer, ratio, ""])
    heading = f"Converting {len(files)} BPMN files of {title}, validation included"
    table(heading, ["Job", "CPU s", "Ratio", "Target"], rows)


def small_files():
    files = [MODELS / name for name in ("purchase.spark", "invoice.bpmn", "delivery.hddl")]
    commands = [[PPL, "convert", file] for file in files]
    peer, *ours = processes([sys.executable, "-c", "import rdflib"], *commands, rounds=15)
    rows = [["`import rdflib`", peer.cpu * 1000, "", ""]]
    for file, run in zip(files, ours, strict=True):
        rows.append([f"`ppl convert {file.name}`", run.cpu * 1000, run.cpu / peer.cpu, "under 1"])
    table("One small file, as a whole process", ["Command", "CPU ms", "Ratio", "Target"], rows)


def queries():
    library = ppl_rdf.load(CORPUS / "miwg" / "reference", MODELS).with_pairs()
    graph = library.to_rdflib()
    rows = []
    for query in named_queries().values():
        values = (
            {"procedure": "Purchase_Laptop", "task": "ask_deputy"} if query.is_yes_or_no else {}
        )
        text = bind(query, values, NameResolver(library.query))
        found = library.query(text)
        (ours,) = cpu_seconds(lambda text=text: library.query(text), rounds=3)
        answers = []
        (theirs,) = cpu_seconds(lambda text=text, a=answers: a.extend(graph.query(text)), rounds=1)
        assert answers == [found] if query.is_yes_or_no else len(answers) == len(found)
        rows.append([query.name, len(answers), ours * 1000, theirs * 1000, theirs / ours])
    mean = math.exp(sum(math.log(row[-1]) for row in rows) / len(rows))
    rows.sort(key=lambda row: row[-1])
    table(
        f"The {len(rows)} named queries on {len(graph):,} triples",
        ["Query", "Rows", "CPU ms", "rdflib, CPU ms", "Times faster"],
        [*rows[:2], rows[-1], ["geometric mean of all (target: 15)", "", "", "", mean]],
    )


def main():
    checkouts = options(__doc__).parse_args().checkouts
    small_files()
    if checkouts:
        with tempfile.TemporaryDirectory() as folder:
            for n, file in enumerate(modeller_diagrams(checkouts)):
                shutil.copy(file, Path(folder, f"{n}.bpmn"))
            many_files(Path(folder), "modellers' repositories", with_peer=False)
    many_files(CORPUS, "the corpus", with_peer=True)
    gc.collect()
    queries()


if __name__ == "__main__":
    main()
