import random
import re
from dataclasses import replace
from itertools import count

import pytest
from lxml import etree

import ppl_rdf
from ppl_rdf.behaviour.relations import Relation
from ppl_rdf.languages import bpmn, spark
from ppl_rdf.languages.excerpts import Excerpts
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import NOWHERE
from ppl_rdf.model.io import Input
from ppl_rdf.model.steps import Start
from ppl_rdf.saving import save_folder
from tests.external import ROOT, shared
from tests.languages.bpmn.diagrams import flow, in_order, linked, moddle, schema, source
from tests.random_spark import random_program


@pytest.fixture(scope="module")
def reference():
    return ppl_rdf.load(shared("corpora/bpmn/miwg/reference")).catalog


def from_spark(text):
    return ppl_rdf.load(spark.read(Input("model.spark", text.encode())))


def through_bpmn(library):
    return ppl_rdf.load(bpmn.read(Input("model.bpmn", library.serialize("bpmn").encode())))


def jumbled(read, rng):
    def mixed(items):
        return tuple(replace(item, position=NOWHERE) for item in rng.sample(items, len(items)))

    charts = (Chart(mixed(each.chart.steps), mixed(each.chart.arcs)) for each in read.procedures)
    procedures = (replace(p, chart=c) for p, c in zip(read.procedures, charts, strict=True))
    return replace(read, procedures=tuple(procedures), declarations=mixed(read.declarations))


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_the_reference_models_come_back_equal(reference, seed):
    sources = [jumbled(each, random.Random(seed)) if seed else each for each in reference.sources]
    output = bpmn.write(Catalog(tuple(sources)))
    assert (len(output.files), [each.severity for each in output.diagnostics]) == (21, ["note"])
    assert [*map(in_order, linked(output.files))] == [*map(in_order, reference.sources)]


def test_the_reference_models_come_back_equal_through_rdf(reference, tmp_path):
    ppl_rdf.load(reference.sources).save(tmp_path / "models.ttl")
    ppl_rdf.load(tmp_path / "models.ttl").save(tmp_path / "again", "bpmn")
    again = ppl_rdf.load(tmp_path / "again").catalog
    assert [*map(in_order, again.sources)] == [*map(in_order, reference.sources)]


def test_extensions_come_back_equal():
    folder = shared("corpora/bpmn/miwg/reference")
    catalog = ppl_rdf.load(folder, extensions=True).catalog
    # With no original text, as in an older export, the file is made anew.
    remade = Catalog(tuple(replace(each, original="") for each in catalog.sources))
    again = linked(bpmn.write(remade).files, extensions=True)
    assert [*map(in_order, again)] == [*map(in_order, catalog.sources)]


def test_files_fit_the_schema_and_load_in_bpmn_moddle(reference, tmp_path):
    catalogs = [reference, ppl_rdf.load(ROOT / "examples/models", shared("corpora/hddl")).catalog]
    for seed in range(10):
        catalogs.append(from_spark(random_program(seed, procedures=3, calls=True)).catalog)
    for number, catalog in enumerate(catalogs):
        save_folder(tmp_path / str(number), bpmn.write(catalog).files)
    paths = sorted(tmp_path.rglob("*.bpmn"))
    assert len(paths) > 40
    for path, result in moddle(paths).items():
        assert result["warnings"] == [], path
        tree = etree.parse(path)
        schema().assertValid(tree)
        drawn = set(tree.xpath("//@bpmnElement"))
        assert set(tree.xpath("//*[@sourceRef or *[local-name()='outgoing']]/@id")) <= drawn


def behaviour(library):
    """What holds among the actions of the first procedure."""
    relations = next(iter(library.relations("P0")))
    tasks = [task for task in relations.tasks if re.fullmatch(r"a\d+", task.label)]
    live = [task for task in tasks if relations.occurs(task) != "never"]
    return {task.label: relations.occurs(task) for task in live}, {
        (one.label, relation, other.label)
        for relation in (Relation.MAY_PRECEDE, Relation.REQUIRES, Relation.EXCLUDES)
        for one in live
        for other in relations.related(one, relation)
        if other in live
    }


def comparable_program(seed):
    """A random program without what the two languages, or their analyses, tell apart."""
    text = random_program(seed, size=9)
    # BPMN does not keep a variable's value from test to test, so comparisons become beliefs.
    names = (f"(Related{number} " for number in count())
    library = from_spark(re.sub(r"\((=|<|>=) ", lambda _: next(names), text))
    # A catch that repeats the pattern of another is seen to be dead only once it is a test.
    hosts = library.catalog.find("P0").chart.handlers.values()
    repeats = any(len({each.triggers for each in host}) < len(host) for host in hosts)
    return comparable_program(seed + 1000) if repeats else library


@pytest.mark.parametrize("seed", range(80))
def test_a_spark_procedure_behaves_the_same_in_bpmn(seed):
    original = comparable_program(seed)
    assert behaviour(through_bpmn(original)) == behaviour(original)


def test_tests_keep_their_order():
    text = "[select: (> $n 9) [do: (big)] (> $n 0) [do: (small)] (True) [do: (none)]]"
    written = through_bpmn(from_spark(f"{{defprocedure P cue: [do: (p $n)] body: {text}}}"))
    (relations,) = written.relations(assume=["n = 10"])
    occurs = {task.label: relations.occurs(task) for task in relations.tasks}
    assert occurs == {"big": "always", "small": "never", "none": "never"}


def test_what_follows_a_failure_is_left_out_and_reported():
    text = "[seq: [parallel: [fail: 1] [do: (beside)]] [do: (after)]]"
    library = from_spark(f"{{defprocedure P cue: [do: (p)] body: {text}}}")
    assert any("'after' can never be reached" in str(each) for each in library.convert("bpmn")[1])
    assert [task.label for task in through_bpmn(library).catalog.find("P").chart.tasks] == [
        "beside"
    ]


def test_alternative_procedures_are_called_through_a_choice():
    written = through_bpmn(
        from_spark(
            "{defprocedure Trip cue: [newfact: (Invited)] body: [do: (go)]}"
            "{defprocedure Drive cue: [do: (go)] precondition: (HasCar) body: [do: (drive)]}"
            "{defprocedure Walk cue: [do: (go)] body: [do: (walk)]}"
        )
    ).catalog
    trip = written.find("Trip").chart
    (chooser,) = written.callees(trip.tasks[0])
    ways = {
        written.callees(task)[0].name: chooser.chart.incoming[task.id][0].condition
        for task in chooser.chart.tasks
    }
    assert (ways["Drive"].predicate, ways["Walk"]) == ("HasCar", None)
    (start,) = (step for step in trip.steps if isinstance(step, Start))
    assert start.triggers[0].condition.predicate == "Invited"


def test_ids_that_xml_refuses_are_mended_and_labels_stay_text():
    label = "&lt;b&gt; &amp; &quot;x&quot;"
    read = source(f'<task id="1 ü" name="{label}"/><task id="1:ü"/>' + flow("1 ü", "1:ü"))
    (again,) = linked(bpmn.write(Catalog((read,))).files)
    chart = again.procedures[0].chart
    assert [(arc.source, arc.target) for arc in chart.arcs] == [("_1_u", "_1_u-2")]
    assert chart["_1_u"].label == '<b> & "x"'


def test_sources_with_one_stem_get_a_file_each():
    models = ROOT / "examples/models"
    (order,) = ppl_rdf.load(models / "order.bpmn").catalog.sources
    (other,) = spark.read(Input("order.spark", random_program(1).encode()))
    assert sorted(bpmn.write(ppl_rdf.load(order, other).catalog).files) == [
        "order-2.bpmn",
        "order.bpmn",
    ]


def test_lanes_with_no_steps_come_back():
    read = source('<laneSet><lane id="a" name="Sales"/><lane id="b" name="Stock"/></laneSet>')
    (again,) = linked(bpmn.write(Catalog((read,))).files)
    assert [str(each.name) for each in again.declarations] == ["Sales", "Stock"]


def test_a_call_keeps_its_target_when_that_is_not_written():
    catalog = ppl_rdf.load(ROOT / "examples/models/invoice.bpmn").catalog
    (again,) = linked(bpmn.write(Excerpts(catalog).of(catalog.find("Handle invoice"))).files)
    assert again.procedures[0].chart["pay"].called_element == "pay_supplier"


def test_the_examples_are_sound():
    assert ppl_rdf.load(sorted((ROOT / "examples/models").glob("*.bpmn"))).check().sound


@pytest.mark.parametrize(
    "name",
    ["signavio/B.2.0-roundtrip", "signavio/C.9.0-export", "reference/A.4.0", "reference/C.7.0"],
)
def test_a_file_made_anew_keeps_its_nameless_lanes_and_its_data_shapes(name):
    def shapes(root):
        tags = {each.get("id"): etree.QName(each).localname for each in root.iter(etree.Element)}
        drawn = (tags.get(each.get("bpmnElement")) for each in root.iter("{*}BPMNShape"))
        return sorted(tag for tag in drawn if tag in ("lane", "dataObjectReference"))

    path = shared(f"corpora/bpmn/miwg/{name}.bpmn")
    library = ppl_rdf.load(path)
    written = etree.fromstring(library.serialize("bpmn").encode())
    schema().assertValid(written)
    assert shapes(written) == shapes(etree.parse(path).getroot())


def test_a_message_that_the_schema_forbids_on_an_event_is_not_written():
    read = source('<startEvent id="s" messageRef="m"/>')
    (text,) = bpmn.write(Catalog((read,))).files.values()
    assert "messageRef" not in text


def test_a_shape_that_points_at_a_process_is_its_pool():
    library = ppl_rdf.load(shared("corpora/bpmn/miwg/bonita/A.4.0-roundtrip.bpmn"))
    written = etree.fromstring(library.serialize("bpmn").encode())
    schema().assertValid(written)
    drawn = {each.get("bpmnElement") for each in written.iter("{*}BPMNShape")}
    assert sum(each.get("id") in drawn for each in written.iter("{*}participant")) == 4


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("bizagi/B.1.0-roundtrip", "not written as drawn: data 'DF1373655174778'"),
        ("signavio/C.7.0-export", "not written as drawn: association 'sid-718D3B80"),
        ("signavio/B.1.0-roundtrip", "what no step uses, such as a global task"),
    ],
)
def test_what_a_file_made_anew_lacks_is_said(name, said):
    output = bpmn.write(ppl_rdf.load(shared(f"corpora/bpmn/miwg/{name}.bpmn")).catalog)
    assert any(said in each.message for each in output.diagnostics)
