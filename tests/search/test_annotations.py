import pytest

import ppl_rdf
from ppl_rdf.search.annotations import holds
from tests.command import MODELS, load_text

NOTED = {
    "Old": '[(created "2019-12-31") (cost 9) "draft"]',
    "New": '[(created "2024-03-05T10:00:00Z") (cost 10) (owner "Finance (EU)")]',
    "Spelt": '[(created "1 March 2024")]',
    "Doubtful": '[(created "01/02/2024")]',
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    procedures = (
        f"{{defprocedure {name} cue: [do: (go)] properties: {listed} body: []}}"
        for name, listed in NOTED.items()
    )
    return load_text(tmp_path_factory.mktemp("noted"), "\n".join(["{defaction (go)}", *procedures]))


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("created>=2024", "New Spelt"),
        ("created <= 2024-03", "Old New Spelt"),
        ("created>2024-03-01", "New"),
        ("created=2024-03", "New Spelt"),
        ("Created", "Old New Spelt Doubtful"),
        ("cost<10", "Old"),
        ("cost!=9.0", "New"),
        ("owner=finance (eu)", "New"),
        ("owner~eu", "New"),
        ("properties=draft", "Old"),
    ],
)
def test_properties_of_spark(library, test, expected):
    assert [hit.name for hit in library.find(annotation=test)] == expected.split()


def test_what_cannot_be_compared_is_told(library):
    assert library.find(annotation="created<2030").changes == [
        "Left out 1 whose “created” cannot be compared with 2030, such as “01/02/2024”."
    ]
    assert "The nearest are: created, " in library.find(annotation="craeted").changes[0]


@pytest.mark.parametrize("value", ["2024-02-30", "2024", "soon"])
def test_a_value_that_gives_no_such_day_has_no_order(value):
    assert holds(value, "<", "2024-03-01") is None


def test_statements_in_rdf(tmp_path):
    models = ppl_rdf.load(MODELS / "order.bpmn")
    stated = (
        f'<{models.find("buy goods")[0].iri}> <http://purl.org/dc/terms/modified> "2025-01-02" .'
    )
    graph = load_text(tmp_path, f"{models.serialize()}\n{stated}", "graph.ttl")
    assert [hit.name for hit in graph.find(annotation="dcterms:modified>2024")] == ["Buy goods"]


def test_extensions_of_bpmn(tmp_path):
    text = """<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="urn:vendor">
      <process id="p" name="Tagged" v:versionTag="3"><extensionElements><v:properties>
        <v:property name="reviewed" value="2024/5/1"/></v:properties></extensionElements>
        <task id="t" name="Work"/></process></definitions>"""
    library = load_text(tmp_path, text, "tagged.bpmn", extensions=True)
    assert len(library.find(annotation=["versionTag>2", "reviewed=2024-05-01"])) == 1
