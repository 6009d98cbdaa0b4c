"""No module imports itself by way of others, and a small job imports only what it needs.

An import inside a function counts towards a cycle. One for types alone does not.
"""

import subprocess
import sys
from graphlib import CycleError, TopologicalSorter

import grimp
import pytest

from tests.command import MODELS
from tests.external import ROOT


def imports():
    graph = grimp.build_graph("ppl_rdf", exclude_type_checking_imports=True, cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


def test_there_is_no_import_cycle():
    TopologicalSorter(imports()).prepare()


def test_a_cycle_would_be_found():
    graph = imports()
    graph["ppl_rdf.behaviour.game.moves"].add("ppl_rdf.behaviour.analysis")
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()


# With no `site`, since an editable install imports some of these by itself.
SCRIPT = f"""
import sys
sys.path[:] = {[str(ROOT), *sys.path]}
from ppl_rdf.cli import main
main(sys.argv[1:])
print(*sys.modules, file=sys.stderr)
"""
COSTLY = """asyncio difflib fractions hashlib importlib.resources json multiprocessing pathlib
pyexpat pyoxigraph rdflib shutil subprocess tempfile tomllib urllib"""
OTHER_JOBS = """decisions drawing graph languages.bpmn.writer loading.output runs saving search text
web behaviour.relations behaviour.rules model.decisions"""


@pytest.mark.parametrize(
    ("job", "unneeded"),
    [
        (["check", "order.bpmn"], "behaviour.structured behaviour.data.examples diff"),
        (["check", "invoice.bpmn"], "behaviour.game.token_game behaviour.data.context"),
        (["diff", "order.bpmn", "RENAMED"], "behaviour.analysis behaviour.game gate"),
    ],
)
def test_a_small_job_imports_nothing_that_it_does_not_use(job, unneeded, tmp_path):
    renamed = tmp_path / "order.bpmn"
    renamed.write_text((MODELS / "order.bpmn").read_text().replace("Choose goods", "Pick goods"))
    command = [sys.executable, "-Sc", SCRIPT, *(renamed if w == "RENAMED" else w for w in job)]
    ran = subprocess.run(command, cwd=MODELS, capture_output=True, text=True, check=True)
    imported = set(ran.stderr.split())
    assert ran.stdout
    assert "lxml.etree" in imported
    ours = (f"ppl_rdf.{name}" for name in f"{OTHER_JOBS} {unneeded}".split())
    assert imported.intersection([*COSTLY.split(), *ours]) == set()
