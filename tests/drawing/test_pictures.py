import struct
from xml.etree import ElementTree

import pytest

import ppl_rdf
from ppl_rdf import drawing
from ppl_rdf.cli import main
from ppl_rdf.drawing import Marks
from ppl_rdf.languages import spark
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import OpaqueCondition
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Task
from tests.external import ROOT, module
from tests.languages.bpmn.diagrams import definitions, flow, flows

INVOICE = str(ROOT / "examples/models/invoice.bpmn")
ORDER = str(ROOT / "examples/models/order.bpmn")
MARKUP = '<b>"&lt;\\N'


def groups(svg, *classes):
    found = ElementTree.fromstring(svg).findall(".//{*}g")
    return [group for group in found if set(classes) <= set(group.get("class", "").split())]


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def marked_up():
    name = Name(MARKUP)
    steps = tuple(Task(id=i, label=MARKUP, event_type=name, lane=name) for i in (MARKUP, "\x01"))
    arcs = (Arc(MARKUP, "\x01", OpaqueCondition(MARKUP)),)
    return Procedure(source=MARKUP, id=MARKUP, name=MARKUP, chart=Chart(steps, arcs))


def test_markup_stays_text_in_svg():
    svg = drawing.procedure_svg(marked_up(), Marks(links={MARKUP: MARKUP}), id_prefix=MARKUP)
    assert texts(svg) == [MARKUP] * 4
    assert ElementTree.fromstring(svg).find(".//{*}a").get("href") == MARKUP


def test_markup_stays_text_in_dot_and_in_the_call_graph():
    graphviz = module("pygraphviz")
    catalog = Catalog((Source(path=MARKUP, language="bpmn", procedures=(marked_up(),)),))

    def drawn(dot):
        return texts(
            graphviz.AGraph(string=dot).draw(format="svg", prog="dot").replace(b"\x01", b"")
        )

    assert drawn(drawing.procedure_dot(marked_up())) == [MARKUP] * 5
    assert (
        drawn(drawing.call_graph_dot(catalog)) == texts(drawing.call_graph_svg(catalog)) == [MARKUP]
    )


def test_a_run_of_tasks_lights_the_way_between_them():
    procedure = ppl_rdf.load(ORDER).catalog.find("Fulfil order")
    run = ["check_order", "pick", "bill", "pack", "ship"]
    svg = drawing.procedure_svg(procedure, Marks(run, counts={("pick", "pack"): 1200}))
    lit = {group.get("id") for group in groups(svg, "step", "highlight")}
    assert lit == procedure.chart.by_id.keys() - {"check_credit", "fulfilled"}
    assert len(groups(svg, "arc", "highlight")) == len(procedure.chart.arcs) - 3
    assert sorted(badge.findtext("{*}text") for badge in groups(svg, "badge")) == list("12345")
    assert "×1,200" in texts(svg)


def test_nothing_flows_out_of_an_end():
    text = b"{defprocedure P cue: [do: (p)] body: [seq: [do: (a)] [fail: 1]]}"
    (procedure,) = spark.read(Input("p.spark", text))[0].procedures
    svg = drawing.procedure_svg(procedure)
    assert (len(groups(svg, "step")), len(groups(svg, "arc"))) == (3, 2)
    assert drawing.procedure_dot(procedure).count("->") == 2


def test_a_label_that_is_cut_off_is_whole_in_its_tooltip():
    label = " ".join(["and so on"] * 40)
    steps = tuple(Task(id=name, event_type=Name(name)) for name in "ab")
    arcs = (Arc("a", "b", label=label), Arc("a", "b", OpaqueCondition("n > 1"), label="many"))
    svg = drawing.procedure_svg(Procedure(source="", id="p", name="P", chart=Chart(steps, arcs)))
    assert label not in texts(svg)
    assert [arc.findtext("{*}title") for arc in groups(svg, "arc")] == [label, "many: n > 1"]


@pytest.mark.parametrize(("kind", "dashed"), [("place", False), ("link", True)])
def test_only_arcs_that_are_no_flows_are_dashed_in_dot(kind, dashed):
    chart = Chart((Task(id="a", event_type=Name("a")),), (Arc("a", "a", kind=kind),))
    dot = drawing.procedure_dot(Procedure(source="", id="p", name="P", chart=chart))
    assert ("dashed" in dot) == dashed


def test_the_extension_tells_the_format(tmp_path):
    module("resvg_py")
    for name in ("a.svg", "a.PNG", "a.gv"):
        assert (
            main(["draw", INVOICE, "--procedure", "handle invoice", "-o", str(tmp_path / name)])
            == 0
        )
    svg = (tmp_path / "a.svg").read_text()
    assert {"Clerk", "approved?", "yes", "After 3 days", "Invoice"} <= set(texts(svg))
    (width,) = struct.unpack(">I", (tmp_path / "a.PNG").read_bytes()[16:20])
    assert width == 2 * int(ElementTree.fromstring(svg).get("width"))
    assert (tmp_path / "a.gv").read_text().startswith('digraph "Handle invoice"')


def test_several_procedures_give_the_call_graph(capsys):
    assert main(["draw", INVOICE, "--to", "dot"]) == 0
    out, err = capsys.readouterr()
    assert '"invoice.bpmn/handle_invoice" -> "invoice.bpmn/pay_supplier"' in out
    assert "--procedure" in err


def test_the_witness_of_a_deadlock(tmp_path, capsys):
    steps = '<startEvent id="s"/><exclusiveGateway id="x"/><task id="a"/><task id="b"/>'
    steps += '<parallelGateway id="j"/><endEvent id="e"/>'
    arcs = flows("s", "x", "a", "j", "e") + flow("x", "b") + flow("b", "j")
    (tmp_path / "stuck.bpmn").write_text(definitions(f'<process id="p">{steps}{arcs}</process>'))
    assert main(["draw", str(tmp_path), "--witness"]) == 0
    lit = {group.get("id") for group in groups(capsys.readouterr().out, "step", "highlight")}
    assert lit in ({"s", "x", "a", "j"}, {"s", "x", "b", "j"})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "chart.pdf"], "--to one of"),
        (["--witness"], "give --procedure"),
        (["--calls", "--run", "a.trace"], "in place of --calls"),
        (["--log", "a.csv", "--witness"], "cannot be combined"),
        (["--case", "7"], "give --log or --run"),
        (["--procedure", "Handle invoice", "--highlight", "Pay invoce"], "'Pay invoice'"),
    ],
)
def test_unusable_options(options, cause, capsys):
    assert main(["draw", INVOICE, *options]) == 2
    assert cause in capsys.readouterr().err
