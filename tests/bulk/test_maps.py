"""With a map and an ontology too, file by file gives what the whole library gives."""

import io
import random
import shutil

import pytest

import ppl_rdf
from ppl_rdf.bulk import pipeline, tasks
from ppl_rdf.graph.vocabulary import RDFS
from ppl_rdf.model.iris import DEFAULT_BASE
from tests.bulk.test_corpus import lines, tangle
from tests.bulk.test_store import EVERYTHING, same_as_fresh
from tests.command import MODELS, ppl
from tests.graph.mapping.test_mapping import EX, HEADER, ONTOLOGY, SHOP, SHOP_MAP

CLASSES = ("Payment", "BankTransfer", "Approval", "Computer", "Laptop", "Person")


@pytest.fixture(autouse=True)
def one_by_one(monkeypatch):
    monkeypatch.setattr(pipeline, "BATCH_BYTES", 0)


def random_map(library, rng):
    """Rows of every kind, by label and by id. Now and then some cannot be used."""
    rows = ["\tnothing so called\t\t\tex:Payment"]
    for view in rng.sample(list(library), 8):
        procedure, path = view.model, "/".join(view.model.ref)
        named = [("", name.name, "object") for name in procedure.parameters if name.kind]
        named += [("", str(p.object_type), "object") for p in procedure.parameters if p.object_type]
        for task in procedure.chart.tasks:
            named += [("", task.label, "task"), *(("", a, "agent") for a in procedure.agents(task))]
            named += [(f"{path}#{task.id}", "", "id")] * (not task.goal or rng.random() < 0.02)
        for name in rng.sample(named, min(3, len(named))):
            predicate = rng.choice(["", "", "exactMatch", "closeMatch"])
            rows.append("\t".join(map(str, (*name, predicate, f"ex:{rng.choice(CLASSES)}"))))
        if rng.random() < 0.5:
            pin = rng.choice(list(library)).iri if rng.random() < 0.05 else f"urn:pin:{len(rows)}"
            rows.append(f"{path}\t\tprocedure\towl:sameAs\t{pin}")
    return f"subject_id\t{HEADER}" + "\n".join(rows)


def project(folder, seed):
    models = shutil.copytree(MODELS, folder / "models")
    tangle(models, seed)
    (models / "shop.spark").write_text(SHOP)
    library = ppl_rdf.load(models)
    query = "SELECT ?kind { { ?kind a ppl:EventType } UNION { ?kind a ppl:Agent } } ORDER BY ?kind"
    ours = random.Random(seed).sample(library.query(query).column("kind"), 2)
    axioms = f"<{ours[0]}> rdfs:subClassOf ex:Payment . ex:Secret owl:equivalentClass <{ours[1]}> ."
    (folder / "company.ttl").write_text(ONTOLOGY + axioms)
    (folder / "map.tsv").write_text(random_map(library, random.Random(seed)))
    return models, ("--ontology", folder / "company.ttl", "--map", folder / "map.tsv")


@pytest.mark.parametrize("seed", range(12))
def test_any_map(tmp_path, seed):
    models, knowledge = project(tmp_path, seed)
    for command in (["convert", "--to=nquads"], ["validate"], ["check", "--json"]):
        whole, each = (ppl(*command, models, *knowledge, *more) for more in ([], ["--jobs=1"]))
        assert (each.status, each.err) == (whole.status, whole.err)
        assert lines(each.out) == lines(whole.out)


def test_a_pool_takes_a_map(tmp_path):
    models, knowledge = project(tmp_path, 0)
    whole, each = (ppl("convert", models, "--to=nt", *knowledge, *j) for j in ([], ["--jobs=2"]))
    assert (each.status, each.err, lines(each.out)) == (0, whole.err, lines(whole.out))
    assert EX in each.out
    assert "urn:pin:" in each.out


def test_a_map_makes_one_type_fit_another(tmp_path):
    (tmp_path / "shop.spark").write_text(SHOP)
    (tmp_path / "company.ttl").write_text(ONTOLOGY)
    (tmp_path / "map.tsv").write_text(SHOP_MAP)
    command = ("validate", tmp_path / "shop.spark", "--jobs=1")
    knowledge = ("--ontology", tmp_path / "company.ttl", "--map", tmp_path / "map.tsv")
    assert "wrong object type" in ppl(*command).out
    assert "0 warnings" in ppl(*command, *knowledge).out


@pytest.mark.parametrize("seed", range(3))
def test_a_store_follows_the_map_the_ontology_and_the_models(tmp_path, seed):
    rng, (models, knowledge) = random.Random(seed), project(tmp_path, seed)
    for turn in range(6):
        same_as_fresh(models, "-q", EVERYTHING, *knowledge)
        match turn % 3:
            case 0:
                (tmp_path / "map.tsv").write_text(random_map(ppl_rdf.load(models), rng))
            case 1:
                rng.choice(sorted(models.glob("*.*"))).unlink()
            case 2:
                axiom = f"ex:{rng.choice(CLASSES)} rdfs:subClassOf ex:New{turn} ."
                (tmp_path / "company.ttl").write_text(ONTOLOGY + axiom)
    same_as_fresh(models, "-q", EVERYTHING, *knowledge)
    same_as_fresh(models)


def test_a_new_row_redoes_only_the_files_that_it_changes(tmp_path, monkeypatch):
    models, table = shutil.copytree(MODELS, tmp_path / "models"), tmp_path / "map.tsv"
    worked, work = [], tasks.work

    def watched(job, base, batch):
        worked.extend(entry.path for entry in batch.entries)
        return work(job, base, batch)

    def redone(rows):
        worked.clear()
        table.write_text(HEADER + rows)
        assert "urn:x:" in same_as_fresh(models, "-q", EVERYTHING, "--map", table).out
        return worked

    monkeypatch.setattr(tasks, "work", watched)
    assert len(redone("Pay invoice\t\t\turn:x:Payment")) == len(list(models.iterdir()))
    assert redone("Ship goods\t\t\turn:x:Shipment") == []
    assert redone("Fulfil order\tprocedure\towl:sameAs\turn:x:order") == ["order.bpmn"]


@pytest.mark.parametrize("role", ["--map", "--ontology"])
def test_what_can_be_read_only_once_is_not_spent_on_a_stamp(tmp_path, monkeypatch, role):
    axiom = f"<{DEFAULT_BASE}event-type/pay+invoice> <{RDFS}subClassOf> <urn:x:Payment> ."
    text = f"{HEADER}Pay invoice\t\t\turn:x:Payment" if role == "--map" else axiom
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    stored = ppl("query", MODELS, "-q", EVERYTHING, role, "-", "--store", tmp_path / "store")
    assert (stored.status, "a store follows files" in stored.err) == (2, True)
    assert "urn:x:Payment" in ppl("convert", MODELS, "--to=nt", role, "-", "--jobs=1").out


@pytest.mark.parametrize(
    ("order", "pin", "holder"),
    [
        ("", f"{DEFAULT_BASE}order.bpmn/fulfil_order#check_order", "a part of 'Fulfil order'"),
        ("urn:x:order", "urn:x:order#check_order", "a part of 'Fulfil order'"),
        ("urn:x#order", "urn:x#order/check_order", "a part of 'Fulfil order'"),
        ("", f"{DEFAULT_BASE}agent/approver", "'Approver'"),
    ],
)
def test_a_pin_cannot_make_one_node_of_two_files(tmp_path, order, pin, holder):
    rows = (("Fulfil order", order), ("Handle invoice", pin))
    table = tmp_path / "map.tsv"
    table.write_text(HEADER + "".join(f"{n}\tprocedure\towl:sameAs\t{iri}\n" for n, iri in rows))
    whole, each = (ppl("validate", MODELS, "--map", table, *j) for j in ([], ["--jobs=1"]))
    assert each == whole
    assert "map.tsv:3: error: " in each.err
    assert f"IRI of {holder}" in each.err


def test_our_own_classes_are_no_kinds_to_map_to(tmp_path):
    (table := tmp_path / "map.tsv").write_text(f"{HEADER}Approver\t\t\tppl:Procedure")
    whole, each = (ppl("convert", MODELS, "--map", table, *j) for j in ([], ["--jobs=1"]))
    assert each == whole
    assert "map.tsv:2: error: " in each.err
