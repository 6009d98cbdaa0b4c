from dataclasses import replace

import pytest

import ppl_rdf
from ppl_rdf.languages import spark
from ppl_rdf.model.io import Input
from ppl_rdf.model.names import Name
from tests.languages.spark.programs import read_all, with_body
from tests.round_trips import through

ACT = "{defaction (act $thing)} "


def event_type(files, header, action="act"):
    sources = read_all({**files, "user.spark": header + with_body(f"[do: ({action} 1)]")})
    [user] = [source for source in sources if source.path == "user.spark"]
    return user.procedures[0].chart.tasks[0].event_type


@pytest.mark.parametrize(
    ("files", "header", "space"),
    [
        ({"a/b.spark": ACT + "exportall:"}, "", "user"),
        ({"a/b.spark": ACT + "exportall:"}, "importall: a.b", "a.b"),
        ({"a/b.spark": ACT + "export: act"}, "importfrom: a.b", "a.b"),
        ({"a/b.spark": ACT}, "importall: a.b", "user"),
        ({"a/b.spark": ACT}, "import: a.b.act", "a.b"),
        ({"a/b.spark": ACT + "exportall:"}, "importall: a.b " + ACT, "user"),
        ({"a/b/_module.spark": ACT}, "importfrom: a.b act", "a.b"),
        ({"src/a/b.spark": ACT}, "importfrom: a.b act", "src.a.b"),
        ({"b.spark": ACT}, "importfrom: a.b act", "b"),
        ({"x.spark": "package: shop " + ACT}, "module: shop", "shop"),
        ({}, "importfrom: absent act", "absent"),
        ({"spark/lang/builtin.spark": ACT}, "", "spark.lang.builtin"),
        ({"a.spark": ACT, "b.spark": "importfrom: a act export: act"}, "importall: b", "a"),
        ({"a.spark": "importfrom: user act"}, "importfrom: a act", "a"),
        ({"a.spark": "exportall: {defprocedure A cue: [do: (act)] body: []}"}, "importall: a", "a"),
    ],
)
def test_an_action_belongs_to_the_package_that_declares_it(files, header, space):
    assert event_type(files, header) == Name("act", space)


def test_a_name_may_be_qualified():
    assert event_type({"a/b.spark": ACT}, "", "a.b.act") == Name("act", "a.b")


def test_only_spark_sources_are_imported_from_linked_or_not():
    [linked] = read_all({"a.spark": ACT + "exportall:"})
    [user] = spark.read(Input("u.spark", f"importall: a {with_body('[do: (act 1)]')}".encode()))
    for language, role in (("spark", "thing"), ("hddl", "arg0")):
        link = spark.linker([replace(linked, language=language).outline(), user.outline()])
        assert link(user).procedures[0].chart.tasks[0].arguments[0].role == role


@pytest.mark.parametrize("declared", ["{defaction (_step $thing)}", ""])
def test_a_name_with_an_underscore_is_private_to_its_file(tmp_path, declared):
    for name in "ab":
        (tmp_path / f"{name}.spark").write_text(
            f"""package: shop {declared}
            {{defprocedure Use_{name} cue: [do: (use_{name})] body: [do: (_step 1)]}}
            {{defprocedure Step_{name} cue: [do: (_step $x)] body: [do: (work_{name})]}}"""
        )
    library = ppl_rdf.load(tmp_path)
    for catalog in (library.catalog, through(library, "turtle").catalog):
        for name in "ab":
            [task] = catalog.find(f"Use_{name}").chart.tasks
            assert [each.name for each in catalog.callees(task)] == [f"Step_{name}"]
            assert not declared or task.arguments[0].role == "thing"


@pytest.mark.parametrize(
    ("header", "verdict"),
    [
        ("importfrom: absent act", "unknown"),
        ("importall: absent", "unknown"),
        (f"importall: absent {ACT}", "holds"),
        ("importall: spark.lang.list", "holds"),
    ],
)
def test_an_action_of_an_absent_package_could_lead_to_any_task(tmp_path, header, verdict):
    body = "[select: (Due) [do: (approve) do: (pay)] (True) [do: (act 1)]]"
    (tmp_path / "user.spark").write_text(
        f"{header} {{defaction (approve)}} {{defaction (pay)}} {with_body(body)}"
    )
    (rules := tmp_path / "own.rules").write_text("every pay is preceded by an approve")
    assert ppl_rdf.load(tmp_path / "user.spark").check_rules(rules).results[0].verdict == verdict
