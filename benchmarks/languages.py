"""What each reader and writer costs for a step, against the median of them all.

A reader is timed from its text to the graph in Turtle, and a writer from that Turtle to its text.
"""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import ppl_rdf
from benchmarks.timing import ROOT, SHARED, cpu_seconds, options, table

TARGET = 3
# These hold any procedure, so they get the SPARK-L and the BPMN together.
BOTH_WAYS = {"turtle": "RDF", "kif": "KIF", "owl-s": "OWL-S"}


def inputs(checkouts):
    """Real files in each language that is a source of models."""
    examples = ROOT / "examples" / "models"
    spark = checkouts and sorted((checkouts / "spark/src").rglob("*.spark"))
    hddl = checkouts and sorted((checkouts / "ipc2020-domains").glob("*/*/domain.hddl"))
    bpmn = sorted((SHARED / "corpora/bpmn/miwg").glob("[r-s]*/*.bpmn"))
    found = {"spark": spark, "bpmn": bpmn, "hddl": hddl}
    return {name: files or sorted(examples.glob(f"*.{name}")) for name, files in found.items()}


def convert(source, to="turtle", **reading):
    """Into a folder or a file, as the format needs."""
    with tempfile.TemporaryDirectory() as folder:
        ppl_rdf.load(source, keep_going=True, **reading).save(Path(folder, "out"), to)


def steps(library):
    return sum(len(each.chart.steps) for each in library.catalog.procedures.values())


def jobs(files, folder):
    """The name of each reader and writer, the steps that it is given, and the job."""

    def saved(library, language, name):
        library.save(folder / name, language)
        return folder / name

    for language, title in (("spark", "SPARK-L"), ("bpmn", "BPMN"), ("hddl", "HDDL")):
        library = ppl_rdf.load(files[language], keep_going=True)
        yield f"read {title}", steps(library), partial(convert, files[language])
        if language != "hddl":
            graph = saved(library, "turtle", f"{language}.ttl")
            yield f"write {title}", steps(library), partial(convert, graph, language)
    library = ppl_rdf.load(files["spark"], files["bpmn"], keep_going=True)
    graph = saved(library, "turtle", "both.ttl")
    for language, title in BOTH_WAYS.items():
        text = saved(library, language, language)
        yield f"read {title}", steps(library), partial(convert, text, language=language)
        written = "nt" if language == "turtle" else language
        yield f"write {title}", steps(library), partial(convert, graph, written)
    yield "write PSL", steps(library), partial(convert, graph, "psl")


def main():
    files = inputs(options(__doc__).parse_args().checkouts)
    with tempfile.TemporaryDirectory() as folder:
        names, counts, work = zip(*jobs(files, Path(folder)), strict=True)
        seconds = cpu_seconds(*work, rounds=2)
    costs = [each / count * 1e6 for each, count in zip(seconds, counts, strict=True)]
    median = statistics.median(costs)
    rows = [
        (name, count, cost, cost / median, f"at most {TARGET}")
        for name, count, cost in zip(names, counts, costs, strict=True)
    ]
    table("Readers and writers", ("", "steps", "µs a step", "times the median", "target"), rows)


if __name__ == "__main__":
    main()
