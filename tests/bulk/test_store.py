"""A store always answers as a fresh run would."""

import os
import pickle
import random
import shutil

import pytest

import ppl_rdf
from ppl_rdf.bulk import refresh, tasks
from ppl_rdf.bulk.store import Store
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.packing import unpack
from tests.bulk.test_corpus import tangle
from tests.command import MODELS, ppl

EVERYTHING = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"


@pytest.fixture
def models(tmp_path):
    return shutil.copytree(MODELS, tmp_path / "models")


def same_as_fresh(models, *more):
    command = ("query", models, "--format=raw-csv", *(more or ("-q", EVERYTHING)))
    fresh, stored = ppl(*command), ppl(*command, "--store", models.parent / "store", "--jobs=1")
    assert (stored.status, stored.err) == (fresh.status, fresh.err)
    assert sorted(stored.out.splitlines()) == sorted(fresh.out.splitlines())
    return fresh


@pytest.mark.parametrize("seed", range(6))
def test_after_any_edit_addition_or_removal(tmp_path, seed):
    rng, models = random.Random(seed), tmp_path / "models"
    tangle(models, seed)
    for turn in range(6):
        same_as_fresh(models)
        tangle(spare := tmp_path / f"spare{turn}", seed * 100 + turn)
        victim = rng.choice(sorted(models.rglob("*.spark")))
        donor = rng.choice(sorted(spare.rglob("*.spark")))
        match turn % 3:
            case 0:
                victim.unlink()
            case 1:
                shutil.copy(donor, victim)
            case 2:
                shutil.copy(donor, models / donor.name)
    same_as_fresh(models)


def test_an_edit_that_keeps_size_and_time_is_seen(models):
    same_as_fresh(models)
    file = models / "purchase.spark"
    before = file.stat()
    file.write_text(file.read_text().replace("2000", "3000"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "3000" in same_as_fresh(models).out


def test_only_what_changed_and_what_depends_on_it_is_done_again(models, monkeypatch):
    same_as_fresh(models)
    worked, work = [], tasks.work

    def watched(job, base, batch):
        worked.extend(entry.path for entry in batch.entries)
        return work(job, base, batch)

    monkeypatch.setattr(tasks, "work", watched)
    same_as_fresh(models)
    assert worked == []
    (models / "delivery.hddl").write_text("\n" + (models / "delivery.hddl").read_text())
    same_as_fresh(models)
    assert worked == ["delivery.hddl", "delivery-monday.hddl"]


def test_options_pairs_maps_graphs_and_broken_files(models):
    same_as_fresh(models)
    assert "reserve_budget" in same_as_fresh(models, "--name=concurrent").out
    same_as_fresh(models, "-q", EVERYTHING, "--base", "urn:other:")
    graph = "<http://example.org/ppl/purchase.spark>"
    same_as_fresh(models, "-q", f"SELECT ?p FROM {graph} {{ ?p a ppl:Procedure }}")
    (models / "broken.spark").write_text("{")
    assert same_as_fresh(models).status == 2
    assert same_as_fresh(models, "-q", EVERYTHING, "--keep-going").status == 1
    (models / "broken.spark").unlink()
    for name in ("urn:x:Payment", "urn:x:Spending"):
        (models.parent / "map.tsv").write_text(f"subject_label\tobject_id\nPay invoice\t{name}\n")
        for _ in range(2):
            assert (
                name
                in same_as_fresh(models, "-q", EVERYTHING, "--map", models.parent / "map.tsv").out
            )
    ppl_rdf.load(models / "order.bpmn").save(models / "order.ttl")
    (models / "order.bpmn").unlink()
    same_as_fresh(models)
    (models / "order.ttl").write_text(
        (models / "order.ttl").read_text().replace("ppl:to ", "rdfs:seeAlso ")
    )
    for _ in range(2):
        assert "malformed" in same_as_fresh(models).err
    (models / "order.ttl").unlink()
    same_as_fresh(models)
    assert (models.parent / "store/plain/each").exists()  # it goes file by file again


def test_a_store_made_by_other_code_is_made_again(models, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(refresh, "program_stamp", lambda: b"earlier")
        patched.setattr("ppl_rdf.graph.writer.export.derive_procedure", lambda *_: None)
        same_as_fresh(models)
    assert "followedBy" in same_as_fresh(models).out


def test_a_refresh_that_stops_half_way_never_passes_for_whole(models, monkeypatch):
    same_as_fresh(models)
    text = (models / "purchase.spark").read_text()
    (models / "purchase.spark").write_text(text.replace("2000", "3000"))

    def stopping(store, base, pieces):
        next(iter(pieces))
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(refresh, "_load", stopping)
        with (
            pytest.raises(ppl_rdf.InputError, match="No space"),
            Store(models.parent / "store", Project([str(models)])) as store,
        ):
            store.query(EVERYTHING)
    (models / "purchase.spark").write_text(text)
    same_as_fresh(models)


def test_a_damaged_store_is_made_again(models):
    same_as_fresh(models)
    (models.parent / "store" / "plain" / "ledger.sqlite").write_bytes(b"not a database" * 100)
    same_as_fresh(models)
    shutil.rmtree(models.parent / "store" / "plain" / "graph")
    same_as_fresh(models)


@pytest.mark.parametrize("harm", [os.unlink, lambda file: os.truncate(file, 0)])
@pytest.mark.parametrize("part", ["ledger.*", "graph/*", "graph/*.sst", "graph/MANIFEST*"])
def test_changes_never_go_on_top_of_a_damaged_store(models, part, harm):
    same_as_fresh(models)
    for file in (models.parent / "store" / "plain").glob(part):
        harm(file)
    (models / "order.bpmn").unlink()
    same_as_fresh(models)


def test_a_folder_of_other_things_is_not_taken_for_a_store(models):
    assert "not a store" in ppl("query", models, "-q", "ASK {}", "--store", models).err


@pytest.mark.parametrize("thing", [os.getcwd, ppl_rdf.load, Store])
def test_a_ledger_can_hold_nothing_but_values(thing):
    with pytest.raises(pickle.UnpicklingError):
        unpack(pickle.dumps(thing))


def test_types_that_a_problem_adds_to_its_domain(tmp_path):
    (models := tmp_path / "models").mkdir()
    (models / "domain.hddl").write_text("""(define (domain d) (:types car boat - vehicle)
        (:task go :parameters (?v - boat)) (:action drive :parameters (?v - car))
        (:method m :parameters (?v - boat) :task (go ?v) :subtasks (drive ?v)))""")
    for types in ("", "(:types duck - car duck - boat)", ""):
        (models / "problem.hddl").write_text(f"(define (problem p) (:domain d) {types} (:init))")
        same_as_fresh(models)
        for command in (["convert", "--to=nt"], ["validate"]):
            whole, each = (ppl(*command, models, *more).out for more in ([], ["--jobs=2"]))
            assert sorted(each.splitlines()) == sorted(whole.splitlines())
