"""SRI's own SPARK-L files, and the larger corpora, through the graph and back."""

import pytest

import ppl_rdf
from tests.command import ppl
from tests.external import shared
from tests.round_trips import FORMATS, assert_survives, sources, stated_layer, through


@pytest.fixture(scope="module")
def folder(checkout):
    return checkout("spark") / "src"


@pytest.fixture(scope="module")
def spark(folder):
    return ppl_rdf.load(folder)


@pytest.mark.parametrize("language", FORMATS)
def test_all_of_spark_reads_back(spark, language):
    assert_survives(spark, language)


@pytest.mark.parametrize("language", ["turtle", "kif"])
def test_spark_to_graph_to_spark_to_graph(folder, spark, language, tmp_path):
    assert sum(p.kind == "defprocedure" for p in spark.catalog.procedures.values()) == 260
    through(spark, language).save(tmp_path / "written", "spark")
    again = through(ppl_rdf.load(tmp_path / "written"), language)
    assert sources(again) == sources(spark)
    assert stated_layer(again) == stated_layer(through(spark, language))
    assert ppl("diff", folder, tmp_path / "written")[0] == 0


@pytest.fixture(scope="module", params=["bpmn", "hddl", "pddl"])
def corpus(request):
    return ppl_rdf.load(shared(f"corpora/{request.param}"), keep_going=True)


@pytest.mark.parametrize("language", FORMATS)
def test_the_corpora_read_back(corpus, language):
    assert_survives(corpus, language)
