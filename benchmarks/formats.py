"""What a step costs in each reader and writer, against the median of its kind."""

from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import ppl_rdf
from benchmarks.timing import ROOT, SHARED, cpu_seconds, options, table
from ppl_rdf.languages.table import READABLE, WRITABLE

TARGET = 3.0
COPIES = 40
FORMATS = ("turtle", "nt", "rdfxml", "jsonld", "trig", "nquads", "kif")
FORMATS += ("spark", "bpmn", "owl-s", "pnml", "psl")


def steps_of(library):
    return sum(len(procedure.chart.steps) for procedure in library.catalog.procedures.values())


def write(library, target, name):
    """A library keeps its facts, so each round drops those of the last."""
    vars(library).pop("facts", None)
    library.save(target, name)


def report(title, costs):
    middle = median(costs.values())
    rows = [(name, cost * 1e6, cost / middle, TARGET) for name, cost in costs.items()]
    table(title, ("Format", "CPU µs a step", "Times the median", "At most"), rows)


def measure(title, library, folder):
    """The same procedures through every format, so that only the format differs."""
    steps, targets = steps_of(library), {}
    for name in FORMATS:
        is_one_file = WRITABLE[name].is_rdf or name == "kif"
        targets[name] = f"{folder}/{name}" + (WRITABLE[name].extensions[0] if is_one_file else "/")
    writers = [partial(write, library, target, name) for name, target in targets.items()]
    seconds = cpu_seconds(*writers, rounds=2)
    report(f"Writing {title}", {n: s / steps for n, s in zip(targets, seconds, strict=True)})
    read = {name: (target, steps) for name, target in targets.items() if name in READABLE}
    if (domains := SHARED / "corpora/hddl").exists():  # HDDL has no writer
        read["hddl, on its own corpus"] = (domains, steps_of(ppl_rdf.load(domains)))
    seconds = cpu_seconds(*(partial(ppl_rdf.load, file) for file, _ in read.values()), rounds=2)
    report(f"Reading {title}", {n: s / read[n][1] for n, s in zip(read, seconds, strict=True)})


def main():
    checkouts = options(__doc__).parse_args().checkouts
    example = (ROOT / "examples/models/purchase.spark").read_text()
    with TemporaryDirectory() as sources, TemporaryDirectory() as folder:
        for n in range(COPIES):
            Path(sources, f"p{n}.spark").write_text(example.replace("purchase\n", f"p{n}\n"))
        measure(f"{COPIES} copies of the purchase example", ppl_rdf.load(sources), folder)
    if checkouts:
        with TemporaryDirectory() as folder:
            measure("SRI's SPARK-L files", ppl_rdf.load(checkouts / "spark/src"), folder)


if __name__ == "__main__":
    main()
