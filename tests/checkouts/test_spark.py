"""SRI's own SPARK-L files."""

import re
from collections import Counter

import pytest

import ppl_rdf
from ppl_rdf.languages import spark
from tests.languages.spark.programs import read_all


@pytest.fixture(scope="module")
def library(checkout):
    return ppl_rdf.load(*(checkout("spark") / "src").rglob("*.spark"))


def test_every_procedure_is_read(checkout, library):
    texts = [file.read_text() for file in (checkout("spark") / "src").rglob("*.spark")]
    written = sum(len(re.findall(r"^\s*\{defprocedure", text, re.MULTILINE)) for text in texts)
    kinds = Counter(procedure.kind for procedure in library.catalog.procedures.values())
    assert (len(library.catalog.sources), written) == (79, 260)
    assert kinds == {"defprocedure": 260, "imp": 11}


def test_every_task_finds_its_declaration(library):
    tasks = [task for p in library.catalog.procedures.values() for task in p.chart.tasks]
    assert len(tasks) > 779
    assert [task for task in tasks if task.event_type not in library.catalog.signatures] == []


def test_the_graph_conforms(library):
    assert library.validate().conforms


def test_every_source_survives_the_graph(library, tmp_path):
    library.save(tmp_path / "all.ttl")
    output = spark.write(ppl_rdf.load(tmp_path / "all.ttl").catalog)
    assert read_all(output.files) == library.catalog.sources


def test_every_source_survives_writing(library):
    output = spark.write(library.catalog)
    assert output.diagnostics == ()
    assert read_all(output.files) == library.catalog.sources
