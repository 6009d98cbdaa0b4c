import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from lxml import etree

import ppl_rdf
from ppl_rdf.drawing import Marks, procedure_svg, source_svg
from ppl_rdf.languages.bpmn.reader import diagram
from tests.command import ppl
from tests.drawing.test_pictures import groups, texts
from tests.external import shared
from tests.languages.bpmn.diagrams import linked, schema

DRAWN = Path(__file__).with_name("drawn.bpmn")
TEXT = DRAWN.read_text()


def read(text=TEXT):
    return linked({"drawn.bpmn": text})[0]


def svg(text=TEXT, marks=None):
    source = read(text)
    return procedure_svg(source.procedures[0], marks, source=source)


def step(picture, name):
    return ElementTree.fromstring(picture).find(f".//*[@id='{name}']")


def box(picture, name):
    shape = step(picture, name).find("{*}rect")
    return [int(shape.get(side)) for side in ("x", "y", "width", "height")]


def lines(picture, kind="arc"):
    return [each.find("{*}path").get("d") for each in groups(picture, kind)]


def without(pattern, text=TEXT):
    return re.sub(f".*{pattern}.*\n", "", text)


def test_each_thing_is_where_its_author_put_it():
    picture = svg()
    assert (box(picture, "record"), box(picture, "visit")) == (
        [100, 80, 100, 80],
        [700, 700, 100, 80],
    )
    assert {"M36 120L100 120", "M18 -40L18 102", "M180 80L210 40"} <= set(lines(picture))
    words = {"Insurer", "Customer", "Desk", "Experts", "Intake", "File", "claim form", "yes"}
    assert words | {"Within a day; no later"} <= set(texts(picture))
    assert step(picture, "large").find("{*}text").attrib == {"x": "300", "y": "81"}
    painted = step(picture, "record")
    assert (painted.get("fill"), painted.get("stroke")) == ("#ffe0b2", "#6b3c00")


def test_a_line_that_aims_at_a_centre_stops_at_the_outline():
    (line,) = (each for each in lines(svg()) if each.startswith("M19"))
    start, _, end, _ = map(int, re.findall(r"\d+", line))
    assert abs(start - 200) <= 2 and abs(end - 275) <= 2


def test_the_command_draws_the_collaboration_unless_told_otherwise():
    assert "Customer" in texts(ppl("draw", DRAWN).out)
    assert "Customer" not in texts(ppl("draw", DRAWN, "--layout", "auto").out)
    assert b"Customer" not in ppl_rdf.load(DRAWN).draw("Handle claim", layout="auto")


@pytest.mark.parametrize("language", ["turtle", "json-ld", "kif", "bpmn"])
def test_an_export_gives_the_same_picture(language, tmp_path):
    name = tmp_path / f"a.{ {'turtle': 'ttl', 'json-ld': 'jsonld'}.get(language, language) }"
    assert ppl("convert", DRAWN, "-o", name).status == 0
    assert "SECRET1" not in name.read_text()
    assert sorted(ppl("draw", name).out.split("<")) == sorted(ppl("draw", DRAWN).out.split("<"))


def test_marks_are_drawn_on_it():
    changes = {"visit": "added", "no": "removed", "sent": "changed"}
    picture = svg(marks=Marks(["record"], {("large", "assess"): 7}, {"end": "x.html"}, changes))
    assert step(picture, "record").get("stroke") is None  # the mark wins over the author's colour
    assert [each.get("id") for each in groups(picture, "step", "highlight")] == ["start", "record"]
    assert [len(groups(picture, kind)) for kind in changes.values()] == [1, 1, 1]
    assert "yes ×7" in texts(picture) and '<a href="x.html">' in picture


@pytest.mark.parametrize(
    "text",
    [
        without("record_di"),
        *(TEXT.replace('x="100.4"', f'x="{x}"') for x in ("NaN", "1e999", "10000001", "", "a")),
        TEXT.replace('x="100.4" y="80" width="100"', 'x="1" y="80" width="-1"'),
    ],
)
def test_a_step_with_no_place_brings_our_own_layout(text):
    assert svg(text) == procedure_svg(read(text).procedures[0])


def test_a_flow_with_no_line_or_a_wrong_one_gets_a_line():
    wrong = TEXT.replace('x="502" y="120"', 'x="900" y="900"')
    assert lines(svg(without("no_di"))) == lines(svg(wrong)) == lines(svg())


def test_the_steps_of_a_collapsed_scope_are_shown_though_they_have_no_shapes():
    picture = svg(without("visit_di"))
    assert box(picture, "record") == [100, 80, 100, 80]
    assert step(picture, "visit") is not None


def test_words_and_colours_stay_data():
    text = TEXT.replace("Within a day", "&lt;x y='; plane &amp;").replace(
        "#FFE0B2", "url(//SECRET2)"
    )
    picture = svg(text.replace('"Customer"', '"&lt;/svg&gt; 100% a+b"'))
    assert "</svg> 100% a+b" in texts(picture) and "SECRET2" not in picture


def test_a_damaged_record_in_a_graph_is_refused(tmp_path):
    (graph := tmp_path / "a.ttl").write_text(ppl("convert", DRAWN).out.replace("=#ffe0b2", "=<x>"))
    ran = ppl("draw", graph)
    assert ran.status == 2 and "node record 100,80,100,80" in ran.err


@pytest.mark.parametrize("suffix", ["nt", "rdf"])
def test_a_diagram_too_long_for_one_literal_comes_back_whole(tmp_path, suffix):
    (file := tmp_path / "a.bpmn").write_text(TEXT.replace("Within a day", "ж" * 1_800_000))
    library = ppl_rdf.load(file)
    library.save(graph := tmp_path / f"graph.{suffix}")
    (before,), (after,) = library.catalog.sources, ppl_rdf.load(graph).catalog.sources
    assert len(before.diagram.text) > 10_000_000 and after.diagram.text == before.diagram.text
    if suffix == "nt":
        graph.write_text(graph.read_text().replace('"2/6 ', '"3/6 '))
        assert "lacks a ppl:diagramPart" in ppl("draw", graph).err


def test_checking_does_not_read_it_and_a_copy_holds_no_value(monkeypatch):
    copied = pickle.dumps(read().diagram)
    assert b"SECRET1" not in copied and b"record" in copied
    monkeypatch.setattr(diagram, "_DiagramReader", None)
    assert ppl("check", DRAWN).status == 0


def test_the_reference_models_are_drawn_as_their_files_say():
    paths = sorted(shared("corpora/bpmn/miwg/reference").glob("*.bpmn"))
    for path in paths:
        source = read(path.read_bytes())
        drawn = ElementTree.fromstring(source_svg(source)).findall(".//{*}g[@id]")
        assert len(drawn) == sum(len(each.chart.steps) for each in source.procedures), path
        boxes = {each.get("id"): each.find("{*}rect[@class='shape']") for each in drawn}
        for shape in reversed(ElementTree.parse(path).findall(".//{*}BPMNShape")):
            if (found := boxes.get(shape.get("bpmnElement"))) is not None:
                bounds = shape.find("{*}Bounds").attrib
                assert all(abs(float(found.get(k)) - float(v)) <= 0.5 for k, v in bounds.items())
    assert len(paths) == 21


def lanes(text):
    return {step.id: str(step.lane) for step in read(text).procedures[0].chart.steps}


def test_lanes_hold_what_is_drawn_in_them():
    assert lanes(without("<b:flowNodeRef>")) == lanes(TEXT)
    assert lanes(TEXT)["visit"] == "Experts"


def test_a_list_wins_over_a_position():
    assert lanes(without(">start<").replace('x="350" y="280"', 'x="350" y="80"')) == lanes(TEXT)


def test_positions_are_not_trusted_if_a_step_lies_outside_all_lanes():
    text = without("<b:flowNodeRef>").replace('x="350" y="280"', 'x="350" y="900"')
    assert set(lanes(text).values()) == {"None"}


def test_a_process_that_is_only_partly_drawn_is_written_with_a_layout_of_ours(tmp_path):
    (tmp_path / "a.bpmn").write_text(without("start_di"))
    root = etree.fromstring(ppl("convert", tmp_path / "a.bpmn", "--to", "bpmn").out.encode())
    schema().assertValid(root)
    assert "start" in root.xpath("//@bpmnElement")
    assert set(root.xpath("//@bpmnElement")) <= set(root.xpath("//@id"))
