"""One dispatcher chooses how to do a job, and the reports are the same either way."""

import pytest

import ppl_rdf
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.bulk import dispatch
from ppl_rdf.bulk.corpus import Corpus
from ppl_rdf.bulk.dispatch import Dispatcher
from ppl_rdf.languages.project import Project
from tests.command import ppl
from tests.external import ROOT

FAULTY = [str(ROOT / "examples" / folder) for folder in ("behaviour", "movers")]


@pytest.fixture
def never_whole(monkeypatch):
    return lambda: monkeypatch.delattr(dispatch, "read_library")


def test_file_by_file_work_gives_the_reports_of_a_library(never_whole):
    library = ppl_rdf.load(FAULTY)
    whole = library.check()
    never_whole()
    with Dispatcher(Project(FAULTY), jobs=2) as models:
        each, rules = models.check()
        assert type(models.validate()) is type(library.validate())
    assert (type(each), rules) == (type(whole), None)
    assert (str(each), each.to_json()) == (str(whole), whole.to_json())
    runs = [
        [problem.witness.labels for result in report.results for problem in result.problems]
        for report in (each, whole)
    ]
    assert any(runs[0])
    assert runs[0] == runs[1]


@pytest.mark.parametrize("form", ["junit", "turtle"])
def test_every_format_of_a_check_is_made_file_by_file(form, never_whole):
    whole = ppl("check", *FAULTY, "--format", form)
    never_whole()
    assert ppl("check", *FAULTY, "--format", form, "--jobs=1") == whole
    assert whole.status == 1


def test_rules_get_the_whole_library():
    with Dispatcher(Project([str(ROOT / "examples/compliance")]), jobs=2) as models:
        _, rules = models.check()
    assert str(rules) == str(ppl_rdf.load(ROOT / "examples/compliance").check_rules())


def test_file_by_file_work_asks_only_how_called_files_end(tmp_path, monkeypatch):
    process = '<definitions><process id="{}">{}</process></definitions>'
    for name, step in {"top": '<callActivity id="c" calledElement="low"/>', "low": ""}.items():
        (tmp_path / f"{name}.bpmn").write_text(process.format(name, step))
    asked, interface = [], Analysis.interface
    monkeypatch.setattr(Analysis, "interface", lambda a, p: asked.append(p.id) or interface(a, p))
    with Corpus(Project([str(tmp_path)])) as corpus:
        corpus.check()
    assert asked == ["low"]


def test_a_diagram_read_at_once_is_the_one_read_on_first_use():
    with Dispatcher(Project([str(ROOT / "examples/models")])) as models:
        at_once = "".join(models.convert())
    assert "ppl:diagram" in at_once
    assert at_once == ppl_rdf.load(ROOT / "examples/models").serialize()
