import codecs
import shutil

import pytest

import ppl_rdf
from tests.command import MODELS, PURCHASE, ppl
from tests.external import ROOT, module, program

EX = "https://company.example/ns#"
ONTOLOGY = f"""@prefix ex: <{EX}> . @prefix ppl: <https://w3id.org/ppl-rdf/ontology#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<{EX}> a owl:Ontology .
ex:Payment a owl:Class ; owl:disjointWith ex:Approval .
ex:BankTransfer a owl:Class ; rdfs:subClassOf ex:Payment ; rdfs:label "bank transfer" .
ex:Approval a owl:Class . ex:Manager a owl:Class . ex:Secret a owl:Class .
ex:Person a owl:Class ; owl:disjointWith ex:Computer .
ex:Computer a owl:Class . ex:Laptop a owl:Class ; rdfs:subClassOf ex:Computer .
ex:HandlesComputer a owl:Class ; owl:equivalentClass [ a owl:Restriction ;
    owl:onProperty ppl:involves ; owl:someValuesFrom [ a owl:Restriction ;
    owl:onProperty ppl:denotes ; owl:someValuesFrom ex:Computer ] ] .
"""
HEADER = "subject_label\tsubject_category\tpredicate_id\tobject_id\n"
MAP = f"""#curie_map:
#  co: {EX}
{HEADER}Pay invoice\ttask\tskos:broadMatch\tco:BankTransfer
ask_manager\taction\tskos:exactMatch\tco:Approval
Approver\tlane\tskos:broadMatch\tco:Manager
"""
SHOP = """{defaction (buy $who $what) argtypes: [person laptop]}
{defaction (repair $what) argtypes: [computer]} {defaction (greet $who) argtypes: [person]}
{defprocedure Shop cue: [do: (shop)] body: [seq: [do: (greet $p)] [do: (buy $p $l)]
  [do: (repair $l)]]}"""
SHOP_MAP = (
    f"{HEADER}laptop\t\t\tex:Laptop\ncomputer\t\texactMatch\tex:Computer\nperson\t\t\tex:Person\n"
)


@pytest.fixture
def project(tmp_path):
    shutil.copytree(MODELS, tmp_path / "models")
    (tmp_path / "company.ttl").write_text(ONTOLOGY)
    (tmp_path / "map.tsv").write_text(MAP)
    settings = 'sources = ["models"]\nbase = "https://x.example/"\n'
    (tmp_path / "ppl.toml").write_text(f'{settings}ontology = "company.ttl"\nmap = "map.tsv"\n')
    return tmp_path


def of_kind(library, name):
    query = (
        f"SELECT ?n {{ [ a ppl:Task ; rdfs:label ?n ] ppl:eventType/rdfs:subClassOf <{EX}{name}> }}"
    )
    return library.query(query).column("n")


def test_no_triple_is_in_two_graphs(project):
    quads = ppl_rdf.load(project).serialize("nquads").splitlines()
    triples = [quad.rsplit(" ", 2)[0] for quad in set(quads)]
    assert len(triples) == len(set(triples))


def test_plain_sparql_finds_the_steps_of_a_kind(project):
    library = ppl_rdf.load(project)
    assert of_kind(library, "Payment") == ["Pay invoice"]
    assert of_kind(library, "Approval") == ["ask_manager"]
    assert library.query(f'ASK {{ [ a <{EX}Manager> ; rdfs:label "Approver" ] }}')
    assert library.validate().conforms
    assert "Secret" not in library.serialize()


def test_an_export_keeps_what_was_mapped(project, tmp_path_factory):
    export = tmp_path_factory.mktemp("out") / "all.ttl"
    ppl_rdf.load(project).save(export)
    assert of_kind(ppl_rdf.load(export), "Payment") == ["Pay invoice"]


def test_iris_do_not_depend_on_how_a_command_is_called(project, monkeypatch):
    expected = "https://x.example/models/purchase.spark/Purchase_Laptop"
    assert ppl_rdf.load(project / "models" / "purchase.spark")["Purchase_Laptop"].iri == expected
    monkeypatch.chdir(project / "models")
    assert expected in ppl("query", "--name", "procedures", "--format", "csv").out


def test_an_id_maps_one_step_and_not_its_namesakes(project):
    shutil.copy(project / "models" / "invoice.bpmn", project / "models" / "copy.bpmn")
    procedure = ppl_rdf.load(project)[
        "models/invoice.bpmn/" + ppl_rdf.load(MODELS)["Handle invoice"].model.id
    ].model
    task = next(task for task in procedure.chart.tasks if task.label == "Pay invoice")
    row = f"{'/'.join(procedure.ref)}#{task.id}\tid\t\tex:Payment\n"
    (project / "map.tsv").write_text(HEADER + row)
    assert of_kind(ppl_rdf.load(project), "Payment") == ["Pay invoice"]
    (project / "map.tsv").write_text(f"{HEADER}{task.id}\tid\t\tex:Payment\n")
    assert of_kind(ppl_rdf.load(project), "Payment") == ["Pay invoice"] * 2


def test_a_pinned_procedure_survives_a_moved_file(project):
    (project / "map.tsv").write_text(f"{HEADER}Purchase_Laptop\tprocedure\towl:sameAs\turn:p:buy\n")
    before = ppl_rdf.load(project)["Purchase_Laptop"].tasks().column("task")
    (project / "models" / "purchase.spark").rename(project / "models" / "moved.spark")
    assert ppl_rdf.load(project)["Purchase_Laptop"].tasks().column("task") == before
    assert before[0] == "urn:p:buy#find_quotes-1"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\n\t\t\t\n\n").encode(),
        lambda text: text.upper().replace(EX.upper(), EX).encode(),
        lambda text: text.replace("\t", ";").encode(),
        lambda text: (
            f"Our map\t\t\t\n{text}".replace("_", " ", 5).replace("curie map", "curie_map").encode()
        ),
        lambda text: "".join(
            '"' + line.replace("\t", '"\t"') + '"\t\n' for line in text.splitlines()
        ).encode(),
        lambda text: (
            text.replace("co:Bank", "Bank").replace("co:Approval", f"{EX}Approval").encode()
        ),
    ],
)
def test_a_map_as_a_spreadsheet_saves_it_gives_the_same_graph(project, saved):
    expected = ppl_rdf.load(project).serialize()
    (project / "map.tsv").write_bytes(saved(MAP))
    assert ppl_rdf.load(project).serialize() == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            f"{HEADER}Pay invoice\ttask\t\tex:Paymnt\n",
            "2: error: in the ontology, no class is named",
        ),
        (f"{HEADER}Pay invoice\ttask\t\tfibo:Payment\n", "the prefix fibo of"),
        (f"{HEADER}Pay invoice\ttask\tfibo:broadMatch\tex:Payment\n", "the prefix fibo of"),
        ("subject_id\tobject_id\nev:pay\tex:Payment\n", "the prefix ev of"),
        (f"{HEADER}Pay invoice\ttask\trdfs:subPropertyOf\tex:Payment\n", "is for a role"),
        (f"{HEADER}Handle invoice\tprocedure\towl:sameAs\tex:Payment\n", "pins"),
        (f"{HEADER}Pay invoice\ttask\tex:likes\tex:Payment\n", "predicate"),
        (f"{HEADER}\ttask\t\tex:Payment\n", "no subject_label"),
        (f'{HEADER}"Pay" invoice\ttask\t\tex:Payment\n', "quotation mark"),
        (f"{HEADER}a\ttask\t\tex:Payment\tmore\n", "more cells"),
        ("label\tclass\n", "no header row"),
    ],
)
def test_a_bad_map_names_the_line_and_the_cause(project, text, cause):
    (project / "map.tsv").write_text(text)
    ran = ppl("convert", project)
    assert ran.status == 2
    assert "map.tsv:" in ran.err
    assert cause in ran.err


def test_a_row_that_names_nothing_or_says_too_little_is_reported(project):
    rows = "Pay invoce\ttask\t\tex:Payment\nPay invoice\ttask\tskos:relatedMatch\tex:Payment\n"
    (project / "map.tsv").write_text(HEADER + rows)
    library = ppl_rdf.load(project)
    assert sorted(each.position.line for each in library.diagnostics) == [2, 3]
    assert of_kind(library, "Payment") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("source = 'x'", "did you mean 'sources'"), ("\nbase = 3", ":2: error"), ("root = ", ":1")],
)
def test_a_bad_project_file_names_the_cause(project, text, cause):
    (project / "ppl.toml").write_text(text + "\n")
    ran = ppl("convert", project)
    assert (ran.status, cause in ran.err) == (2, True)


def test_the_starter_fills_in_exact_names_and_only_hints_at_others(tmp_path):
    model = """{defprocedure P cue: [do: (p)]
    body: [do: (bank_transfer) do: (approve_order) do: (|=1+1|)]}"""
    (tmp_path / "p.spark").write_text(model)
    (tmp_path / "company.ttl").write_text(ONTOLOGY)
    given = (tmp_path / "p.spark", "--ontology", tmp_path / "company.ttl")
    ran = ppl("map", *given, "-o", tmp_path / "map.tsv")
    assert "'approve_order': used 1 time; perhaps Approval" in ran.err
    text = (tmp_path / "map.tsv").read_text()
    assert "\t'=1+1\t" in text
    assert ppl("map", *given, "-o", tmp_path / "map.tsv").status == 2
    (tmp_path / "map.tsv").write_text(text.replace("broadMatch\t\t", "broadMatch\tex:Secret\t", 1))
    library = ppl_rdf.load(given[0], ontology=given[2], map=tmp_path / "map.tsv")
    found = [of_kind(library, name) for name in ("Payment", "Approval", "Secret")]
    assert found == [["bank_transfer"], [], ["=1+1"]]
    assert [row.subject for row in library.starter_map().unmapped] == ["approve_order", "p"]


def shop(folder, model=SHOP, rows=SHOP_MAP, axioms=""):
    for name, text in (
        ("shop.spark", model),
        ("company.ttl", ONTOLOGY + axioms),
        ("map.tsv", rows),
    ):
        (folder / name).write_text(text)
    return ppl_rdf.load(
        folder / "shop.spark", ontology=folder / "company.ttl", map=folder / "map.tsv"
    )


@pytest.fixture
def hermit():
    module("owlready2"), program("java")


def test_sparql_and_hermit_find_the_same_steps_that_handle_computers(tmp_path, hermit):
    library = shop(tmp_path)
    found = library.named_query("object-uses", type=f"{EX}Computer")
    assert sorted(found.column("taskLabel")) == ["buy", "repair"]
    reasoning = library.reason()
    assert reasoning.consistent
    handling = {step.iri for step in reasoning.steps if f"{EX}HandlesComputer" in step.classes}
    assert handling == set(found.column("task"))
    assert library.to_owlready()[f"{EX}Laptop"].is_a[-1].iri == f"{EX}Computer"


def test_the_ontology_tells_lint_that_a_laptop_is_a_computer(tmp_path):
    assert shop(tmp_path).validate().warnings == ()
    assert len(ppl_rdf.load(tmp_path / "shop.spark").validate().warnings) == 1


def test_a_clash_of_types_is_traced_to_its_steps(tmp_path, hermit):
    rows = f"{SHOP_MAP}greet\t\t\tex:BankTransfer\ngreet\t\t\tex:Approval\n"
    reasoning = shop(tmp_path, SHOP.replace("(repair $l)", "(repair $p)"), rows).reason()
    assert not reasoning.consistent
    clashes = {
        (clash.label, clash.line, clash.text.split(", which")[0]) for clash in reasoning.clashes
    }
    assert ("repair", 4, "p would have to be Computer and Person") in clashes
    assert (
        "greet",
        3,
        "its event would have to be Approval and BankTransfer and Payment",
    ) in clashes


def test_any_other_contradiction_is_traced_to_its_procedure(tmp_path, hermit):
    model = f"{{defprocedure Rest cue: [do: (rest)] body: []}}\n{SHOP}"
    shop(tmp_path, model, axioms="ex:HandlesComputer owl:disjointWith ppl:Task .")
    ran = ppl(
        "reason",
        tmp_path / "shop.spark",
        "--ontology",
        tmp_path / "company.ttl",
        "--map",
        tmp_path / "map.tsv",
    )
    assert ran.status == 1
    assert '"Shop": contradicts the ontology' in ran.out


def test_reasoning_needs_no_ontology(hermit):
    assert ppl("reason", PURCHASE) == (0, "Consistent.\n", "")


def test_what_is_of_two_kinds_is_of_their_intersection(project):
    both = "ex:Both owl:equivalentClass [ owl:intersectionOf (ex:Payment ex:Secret) ] ."
    (project / "company.ttl").write_text(ONTOLOGY + both)
    assert of_kind(ppl_rdf.load(project), "Both") == []
    (project / "map.tsv").write_text(f"{MAP}Pay invoice\ttask\t\tco:Secret\n")
    assert of_kind(ppl_rdf.load(project), "Both") == ["Pay invoice"]


def test_an_agent_can_be_an_individual_with_no_ontology(tmp_path):
    (tmp_path / "map.tsv").write_text(f"{HEADER}Approver\tlane\towl:sameAs\t{EX}kim\n")
    library = ppl_rdf.load(MODELS / "invoice.bpmn", map=tmp_path / "map.tsv")
    assert library.query(f'ASK {{ [ owl:sameAs <{EX}kim> ; rdfs:label "Approver" ] }}')


def test_curly_quotes_name_the_same_task(tmp_path):
    refunds = ROOT / "examples" / "compliance" / "models" / "refunds.bpmn"
    row = f"Credit Customer’s Card\t\t\t{EX}Payment\n"
    (tmp_path / "map.tsv").write_text(HEADER + row, encoding="utf-8")
    library = ppl_rdf.load(refunds, map=tmp_path / "map.tsv")
    assert of_kind(library, "Payment") == ["Credit Customer's Card"]


def test_a_name_with_only_a_loose_match_is_still_unmapped(project):
    (project / "map.tsv").write_text(f"{HEADER}Pay invoice\ttask\tskos:closeMatch\tex:Payment\n")
    assert "Pay invoice" in [row.subject for row in ppl_rdf.load(project).starter_map().unmapped]


@pytest.mark.parametrize(
    "pins",
    [
        {"Purchase_Laptop": "https://x.example/models/purchase.spark/Get_Authorization"},
        {"Purchase_Laptop": "urn:one", "Get_Authorization": "urn:one"},
    ],
)
def test_a_pin_cannot_merge_two_procedures(project, pins):
    rows = "".join(f"{name}\tprocedure\towl:sameAs\t{iri}\n" for name, iri in pins.items())
    (project / "map.tsv").write_text(HEADER + rows)
    assert "is already the IRI of" in ppl("convert", project).err


def test_a_procedure_can_be_pinned_to_the_process_that_it_was_read_from(tmp_path):
    (tmp_path / "shop.spark").write_text(SHOP)
    ppl_rdf.load(tmp_path / "shop.spark").save(export := tmp_path / "shop.ttl")
    export.write_text(export.read_text().replace("<event-type/shop/shop>", "<urn:x:shop>"))
    (table := tmp_path / "map.tsv").write_text(f"{HEADER}Shop\tprocedure\towl:sameAs\turn:x:shop")
    shop = ppl_rdf.load(export, map=table)["Shop"]
    assert shop.iri == shop.model.cue.event_type.iri == "urn:x:shop"
