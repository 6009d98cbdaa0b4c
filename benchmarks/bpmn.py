"""Reading, writing and drawing BPMN, beside a bare XML parse and beside Graphviz."""

from xml.etree import ElementTree

import ppl_rdf
from benchmarks.timing import SHARED, cpu_seconds, options, table
from ppl_rdf import drawing
from ppl_rdf.languages import bpmn
from ppl_rdf.languages.bpmn.vocabulary import MODEL
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Input


def choices(count):
    """A process of so many two-way choices in a row, each of four steps."""
    blocks = (
        f'<exclusiveGateway id="x{n}"/><task id="a{n}" name="Accept {n}"/>'
        f'<task id="b{n}" name="Refuse {n}"/><exclusiveGateway id="y{n}"/>'
        + "".join(
            f'<sequenceFlow id="{a}{b}{n}" sourceRef="{a}{n}" targetRef="{b}{n + (b == "x")}"/>'
            for a, b in ("xa", "xb", "ay", "by", "yx")
        )
        for n in range(count)
    )
    process = f'<process id="p">{"".join(blocks)}<endEvent id="x{count}"/></process>'
    return Input("choices.bpmn", f'<definitions xmlns="{MODEL}">{process}</definitions>'.encode())


def on_the_corpus():
    import pygraphviz

    root = SHARED / "corpora/bpmn"
    catalog = ppl_rdf.load(root, keep_going=True).catalog
    files = [Input(source.path, (root / source.path).read_bytes()) for source in catalog.sources]
    parse, read = cpu_seconds(
        lambda: all(ElementTree.fromstring(file.data) is not None for file in files),
        lambda: all(map(bpmn.read, files)),
    )
    procedures = [p for p in catalog.procedures.values() if "reference" in p.source]
    graphs = [drawing.procedure_dot(procedure) for procedure in procedures]
    graphviz, ours = cpu_seconds(
        lambda: [pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot") for dot in graphs],
        lambda: [drawing.procedure_svg(procedure) for procedure in procedures],
    )
    table(
        "BPMN on the corpus",
        ["Job", "CPU s", "Beside", "CPU s", "Ratio", "Target"],
        [
            [f"Read {len(files)} files", read, "ElementTree", parse, read / parse, "at most 1.7"],
            [
                f"Draw {len(graphs)} charts",
                ours,
                "Graphviz",
                graphviz,
                ours / graphviz,
                "at most 0.5",
            ],
        ],
    )


def per_step(count):
    file = choices(count)
    catalog = Catalog(tuple(bpmn.read(file)))
    (procedure,) = catalog.procedures.values()
    steps = len(procedure.chart.steps)
    jobs = (
        lambda: bpmn.read(file),
        lambda: bpmn.write(catalog),
        lambda: drawing.procedure_svg(procedure),
    )
    return [steps, *(1e6 * seconds / steps for seconds in cpu_seconds(*jobs, rounds=3))]


def main():
    options(__doc__).parse_args()
    on_the_corpus()
    table(
        "Microseconds for a step",
        ["Steps", "Read", "Write", "Draw"],
        map(per_step, (25, 250, 2500)),
    )


if __name__ == "__main__":
    main()
