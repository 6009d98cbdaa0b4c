"""Working file by file gives what the whole library in one process gives."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pyoxigraph as ox
import pytest

import ppl_rdf
from benchmarks.libraries import generate
from ppl_rdf.bulk import pipeline
from ppl_rdf.bulk.corpus import Corpus
from ppl_rdf.languages.project import Project
from tests.behaviour.data.random_models import Generator
from tests.command import MODELS, ppl
from tests.external import module, shared

COMMAND = [sys.executable, "-m", "ppl_rdf"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    generate(folder := tmp_path_factory.mktemp("library"), 120, seed=1)
    return folder


@pytest.fixture
def one_by_one(monkeypatch):
    """Each file alone in its batch, so that it has only what it asked for."""
    monkeypatch.setattr(pipeline, "BATCH_BYTES", 0)


def lines(text):
    return sorted(text.splitlines())


def tangle(folder, seed):
    """Packages that import, export, call, recurse and fail at random."""
    rng = random.Random(seed)
    names = [f"{rng.choice(['', 'a.', 'a.b.', 'c.'])}m{n % 5}" for n in range(8)]
    for name in names:
        actions = [f"do{rng.randrange(6)}" for _ in range(4)]
        other = rng.choice([rng.choice(names), f"m{rng.randrange(5)}", f"x.{rng.choice(names)}"])
        text = [
            rng.choice(["", "", f"package: p{rng.randrange(2)}"]),
            rng.choice([f"importall: {other}", f"importfrom: {other} {' '.join(actions[:3])}"]),
            rng.choice(["exportall:", f"export: {actions[1]} {actions[2]}"]),
            rng.choice(["", f"{{defaction ({actions[rng.randrange(4)]} $x) argtypes: [t]}}"]),
            f"{{defprocedure P cue: [do: ({actions[0]} $v)] body: [do: ({actions[1]} $v)",
            rng.choice(["", 'fail: "no"', f"do: ({actions[2]})"]) + " do: (last)]}",
        ]
        path = folder / f"{name.replace('.', '/')}.spark"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(text))


@pytest.mark.parametrize("seed", range(int(os.environ.get("PPL_SEEDS", "12"))))
def test_values_cross_files(tmp_path, one_by_one, seed):
    rng = random.Random(seed)
    while not 3 <= len((model := Generator(rng)).processes) <= 5:
        pass
    for name, text in model.files().items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    for command in (["check", "--json"], ["convert", "--to=nquads"]):
        whole, each = (ppl(*command, tmp_path, *more) for more in ([], ["--jobs=1"]))
        assert (each.status, lines(each.out)) == (whole.status, lines(whole.out))


def test_a_callee_that_fails_for_a_value_fails_its_callers_in_other_files(tmp_path, one_by_one):
    bodies = {
        "a": "[seq: [do: (b 1)] [do: (never)]]",
        "b": "[do: (c $n)]",
        "c": '[select: (> $n 5) [do: (work)] (True) [fail: "small"]]',
    }
    for name, body in bodies.items():
        imports = "".join(f"importall: {other}\n" for other in bodies if other > name)
        (tmp_path / f"{name}.spark").write_text(
            f"{imports}exportall:\n{{defprocedure P{name} cue: [do: ({name} $n)] body: {body}}}"
        )
    whole, each = (ppl("check", tmp_path, *more) for more in ([], ["--jobs=1"]))
    assert each == whole and "never" in each.out


@pytest.mark.parametrize("seed", range(40))
def test_any_tangle_of_imports_and_calls(tmp_path, one_by_one, seed):
    tangle(tmp_path, seed)
    for command in (
        ["convert", "--to=nquads", "--pairs"],
        ["validate"],
        ["check", "--json"],
        ["check"],
    ):
        whole, each = (ppl(*command, tmp_path, *more) for more in ([], ["--jobs=1"]))
        order = lines if command[0] == "convert" else str
        assert (each.status, order(each.out), each.err) == (
            whole.status,
            order(whole.out),
            whole.err,
        )


@pytest.mark.parametrize("corpus", ["hddl", "bpmn/flowable", "bpmn/miwg/reference"])
def test_real_files(one_by_one, corpus):
    given = (shared(f"corpora/{corpus}"), "--keep-going")
    whole, each = (ppl("convert", *given, "--to=nquads", *more) for more in ([], ["--jobs=1"]))
    assert (lines(each.out), each.err) == (lines(whole.out), whole.err)


@pytest.mark.parametrize("syntax", ["turtle", "trig"])
def test_the_bytes_do_not_depend_on_the_number_of_processes(folder, syntax):
    one, two = (ppl("convert", folder, "--to", syntax, f"--jobs={n}").out for n in (1, 2))
    whole = ppl_rdf.load(folder).serialize(syntax)
    assert one == two
    assert set(ox.parse(two, ox.RdfFormat.TRIG)) == set(ox.parse(whole, ox.RdfFormat.TRIG))


@pytest.mark.parametrize(
    ("more", "status"), [("convert --to=nt --jobs=2", 0), ("query --name=tasks --store=store", 2)]
)
def test_a_piped_graph_is_never_read_twice(tmp_path, more, status):
    ppl_rdf.load(MODELS / "order.bpmn").save(tmp_path / "order.ttl")
    command = f"{sys.executable} -m ppl_rdf {more} --from turtle <(cat order.ttl)"
    ran = subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == status
    assert "cannot follow" in ran.stderr if status else "Ship goods" in ran.stdout


def test_a_small_library_starts_no_pool():
    script = (
        "import sys, ppl_rdf.cli; ppl_rdf.cli.main(['check', sys.argv[1]]); print(*sys.modules)"
    )
    imported = subprocess.run(
        [sys.executable, "-c", script, MODELS], capture_output=True, text=True
    ).stdout
    assert "ppl_rdf.behaviour.soundness" in imported
    assert "multiprocessing" not in imported


def test_unreadable_files_are_all_reported_before_anything_is_written(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.spark").write_text("{")
    assert ppl("convert", tmp_path, MODELS, "--jobs=2") == ppl("convert", tmp_path, MODELS)
    with pytest.raises(ppl_rdf.InputError, match=r"a\.spark:1:1.*\n.*b\.spark"):
        Corpus(Project([str(tmp_path)]))


def bulk_loaded(shards):
    store = ox.Store()
    for shard in shards.iterdir():
        store.bulk_load(path=shard)
    return set(store)


def test_shards_replace_earlier_shards_and_nothing_else(folder, tmp_path, monkeypatch):
    shards = tmp_path / "shards"
    monkeypatch.setattr("ppl_rdf.saving.SHARD_BYTES", 1 << 20)
    assert ppl("convert", folder, "--to=nquads", "-o", f"{shards}/", "--jobs=2").status == 0
    assert len(list(shards.iterdir())) > 2
    assert ppl("convert", MODELS, "--to=nquads", "-o", shards).status == 0
    expected = ox.parse(ppl_rdf.load(MODELS).serialize("nquads"), ox.RdfFormat.N_QUADS)
    assert bulk_loaded(shards) == set(expected)
    (shards / "mine.txt").touch()
    assert ppl("convert", MODELS, "--to=nquads", "-o", shards).status == 2


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_stopped_while_writing_it_leaves_the_old_file_and_no_worker(folder, tmp_path, stop):
    target = tmp_path / "out.nt"
    target.write_text("before")
    command = [*COMMAND, "convert", folder, "-o", target, "--jobs=2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as child:
        while not list(tmp_path.glob(".*.part")):
            assert child.poll() is None
            time.sleep(0.005)
        child.send_signal(stop)
        assert child.stderr.read() == b""  # which ends only when every worker has
    assert target.read_text() == "before"


def test_a_dask_cluster_gives_the_same_even_if_a_worker_is_killed(folder, tmp_path, one_by_one):
    distributed = module("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    killed = []
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        pids = list(client.run(os.getpid).values())

        def kill_one(stage, done, total):
            if stage == "working" and done > 5 and not killed:
                killed.append(os.kill(pids[0], signal.SIGKILL))

        project = Project([str(folder)])
        with Corpus(project, scheduler=cluster.scheduler_address, progress=kill_one) as corpus:
            text = b"".join(corpus.convert("nt")).decode()
        given = ("--scheduler", cluster.scheduler_address, "--to=nt", "-o", f"{tmp_path}/shards/")
        assert ppl("convert", MODELS, *given).status == 0
    assert killed
    assert lines(text) == lines(ppl_rdf.load(folder).serialize("nt"))
    assert len(bulk_loaded(tmp_path / "shards")) == len(ppl_rdf.load(MODELS).to_rdflib())


def test_one_corpus_does_one_job_after_another():
    library = ppl_rdf.load(MODELS)
    with Corpus(Project([str(MODELS)])) as corpus:
        for _ in range(2):
            assert str(corpus.validate()) == str(library.validate())
            assert lines(b"".join(corpus.convert("nq")).decode()) == lines(
                library.serialize("nquads")
            )
            assert corpus.check().to_json() == library.check().to_json()
        with pytest.raises(ppl_rdf.InputError, match="jsonld is written in one piece"):
            list(corpus.convert("jsonld"))


def test_only_the_project_file_that_lists_the_sources_counts(tmp_path):
    shutil.copytree(MODELS, tmp_path / "inner")
    (tmp_path / "ppl.toml").write_text('sources = "inner"')
    (tmp_path / "inner/ppl.toml").write_text('base = "urn:inner:"\nsources = "order.bpmn"')
    whole, each = (ppl("convert", tmp_path, "--to=nt", *more).out for more in ([], ["--jobs=1"]))
    assert "<http://example.org/ppl/inner/purchase.spark>" in whole
    assert lines(each) == lines(whole)


def test_files_whose_names_differ_only_in_how_an_accent_is_encoded_stay_apart(tmp_path):
    shutil.copy(MODELS / "order.bpmn", tmp_path / "\u00e9.bpmn")
    shutil.copy(MODELS / "invoice.bpmn", tmp_path / "e\u0301.bpmn")
    whole, each = (ppl("convert", tmp_path, "--to=nt", *more).out for more in ([], ["--jobs=1"]))
    assert whole.count("#formatVersion>") == len(os.listdir(tmp_path))
    assert lines(each) == lines(whole)
