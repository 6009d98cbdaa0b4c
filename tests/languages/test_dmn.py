"""Reading DMN, and its way through the graph."""

import pytest

import ppl_rdf
from ppl_rdf import InputError
from tests.decisions.tables import decision, definitions, literal, load, table, text

TYPED = """<itemDefinition name="tLoan">
    <itemComponent name="rate"><typeRef>feel:number</typeRef>
        <allowedValues><text>[0..1]</text></allowedValues></itemComponent>
    <itemComponent name="older" isCollection="true"><typeRef>tLoan</typeRef></itemComponent>
</itemDefinition>
<inputData id="i" name="loan"><variable name="loan" typeRef="tLoan"/></inputData>"""
NEEDS = '<informationRequirement><requiredInput href="#i"/></informationRequirement>'
RATES = decision(NEEDS + table(["loan.rate"], [["[0..1]", '"ok"']], default='"odd"'))


@pytest.mark.parametrize(
    "xmlns",
    [
        "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
        "http://www.omg.org/spec/DMN/20180521/MODEL/",
        "https://www.omg.org/spec/DMN/20191111/MODEL/",
        "https://www.omg.org/spec/DMN/20211108/MODEL/",
        "https://www.omg.org/spec/DMN/20230324/MODEL/",
    ],
)
def test_each_version_is_told_by_its_root(tmp_path, xmlns):
    (tmp_path / "d.xml").write_text(definitions(TYPED, RATES, xmlns=xmlns))
    assert ppl_rdf.load(tmp_path).decide("d", {"loan": {"rate": 0.5, "older": []}}) == "ok"


@pytest.mark.parametrize("name", ["graph.ttl", "graph.jsonld", "graph.kif"])
def test_round_trips(tmp_path, name):
    (folder := tmp_path / "models").mkdir()
    boxed = decision(f"<list>{literal('1')}</list>", "a/b c", ["d", "gone"])
    summed = decision(table(["x"], [["-", ""]], "COLLECT/SUM"), "sum")
    library = load(folder, TYPED, RATES, boxed, summed)
    assert library.validate().conforms
    library.save(tmp_path / name)
    again = ppl_rdf.load(tmp_path / name)
    assert (again.catalog.decisions, again.diagnostics) == (library.catalog.decisions, ())


@pytest.mark.parametrize(
    ("elements", "says"),
    [
        ([decision(table(["x"], [["1"]]))], "d.dmn:2: error: this row has 1 input and 0 output"),
        ([decision(table(["x"], [], "LAST"))], "the hitPolicy 'LAST' is none of UNIQUE"),
        ([decision(table(["x"], [], outputs=()))], "this table has no output"),
        ([decision(table(["x"] * 200, []))], "over the limits of 200 columns"),
        ([decision(""), decision("")], "the id 'd' is used twice"),
    ],
)
def test_faults(tmp_path, elements, says):
    with pytest.raises(InputError, match=says):
        load(tmp_path, *elements)


def test_a_script_is_exported_only_with_extensions(tmp_path):
    script = text("literalExpression", "login('hunter2')", 'expressionLanguage="groovy"')
    assert "hunter2" not in load(tmp_path, decision(script)).serialize()
    assert "hunter2" in ppl_rdf.load(tmp_path, extensions=True).serialize()
