import shutil

from ppl_rdf.languages.files import find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.parse import ReadOptions, parse_files
from ppl_rdf.loading.versions import VersionReader
from ppl_rdf.model.io import no_progress
from tests.command import MODELS


def told(parsed):
    sources = [(each, each.file, each.diagnostics, each.data) for each in parsed.sources]
    return sources, parsed.errors, parsed.folder


def test_each_version_is_as_if_read_alone(tmp_path):
    old = shutil.copytree(MODELS, tmp_path / "old")
    (old / "broken.bpmn").write_text("<definitions")
    (old / "odd.spark").write_text("{defprocedure p cue: [do: (p)] body: [unheard_of: 1]}")
    new = shutil.copytree(old, tmp_path / "new")
    (new / "order.bpmn").write_text((old / "order.bpmn").read_text().replace("Choose", "Pick"))
    reader, versions = VersionReader(no_progress), []
    for folder in map(str, (old, new)):
        shared = list(reader.parse(Project([folder]), ReadOptions()))
        alone = parse_files(find_files([folder], None), ReadOptions())
        assert list(map(told, shared)) == list(map(told, alone))
        versions.append({source.path: source for each in shared for source in each.sources})
    before, after = versions
    assert after["odd.spark"].diagnostics
    assert [p for p in before if before[p].procedures is not after[p].procedures] == ["order.bpmn"]
