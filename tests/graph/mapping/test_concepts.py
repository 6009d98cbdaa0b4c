"""Maps to SKOS concepts, from procedures and roles, and SSSOM's finer points."""

import random

import pytest
import rdflib

import ppl_rdf
from ppl_rdf.graph.taxonomy import parse_taxonomy
from tests.command import ppl

EX = "https://company.example/ns#"
PREFIXES = f"""@prefix ex: <{EX}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
SCHEME = f"""{PREFIXES}
ex:c1 a skos:Concept ; skos:prefLabel "Finanzen"@de, "Manage money"@en ; skos:narrower ex:c2 .
ex:c2 skos:prefLabel "Disbursement"@en ; skos:altLabel "pay out"@en ; skos:notation "1.1" .
ex:c3 skos:broader ex:c1 ; xl:prefLabel [ xl:literalForm "Authorisation"@en ] .
ex:c4 a skos:Concept ; skos:prefLabel "Selling"@en ; skos:related ex:c1 .
ex:Staff a skos:Concept . ex:Clerk skos:broader ex:Staff .
ex:Routine a owl:Class . ex:Daily rdfs:subClassOf ex:Routine ; skos:broadMatch ex:Loose .
ex:moves a owl:ObjectProperty ; rdfs:subPropertyOf ex:affects .
ex:total a owl:DatatypeProperty .
"""
MODEL = """{defaction (pay_out $agent $sum)} {defaction (sign $agent)}
{defprocedure Settle cue: [do: (settle)] body: [seq: [do: (sign bob)] [do: (pay_out ann $s)]]}
{defprocedure Rush cue: [do: (rush)] body: [do: (pay_out ann $s)]}"""
HEADER = "subject_label\tsubject_category\tpredicate_id\tobject_id\n"
ROWS = """pay_out\t\tskos:exactMatch\tex:c2
sign\t\tskos:broadMatch\tAuthorisation
Settle\tprocedure\tskos:exactMatch\tex:c2
Rush\tprocedure\tskos:broadMatch\tex:Daily
sum\trole\tskos:broadMatch\tex:moves
"""


@pytest.fixture
def project(tmp_path):
    settings = 'sources = "p.spark"\nontology = "scheme.ttl"\nmap = "map.sssom.tsv"\n'
    files = {"p.spark": MODEL, "scheme.ttl": SCHEME, "map.sssom.tsv": HEADER + ROWS}
    for name, text in {**files, "ppl.toml": settings}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def mapped(project, rows, header=HEADER):
    (project / "map.sssom.tsv").write_text(header + rows)
    return ppl_rdf.load(project)


def tasks(library, kind):
    return sorted(library.named_query("tasks-of-kind", kind=kind).column("taskLabel"))


@pytest.fixture(params=["sources", "export"])
def library(request, project, tmp_path_factory):
    if request.param == "sources":
        return ppl_rdf.load(project)
    ppl_rdf.load(project).save(export := tmp_path_factory.mktemp("out") / "all.ttl")
    return ppl_rdf.load(export)


def test_tasks_procedures_and_roles_are_found_by_what_is_above_them(library):
    for name in ("manage money", "Finanzen", f"{EX}c1", "ex:c1"):
        assert tasks(library, name) == ["pay_out", "pay_out", "sign"]
    assert tasks(library, "1.1") == ["pay_out", "pay_out"]
    assert tasks(library, "Authorisation") == ["sign"]
    kinds = library.named_query("procedures-of-kind")
    assert sorted(zip(kinds.column("procedureLabel"), kinds.column("kindLabel"), strict=True)) == [
        ("Rush", "Daily"),
        ("Rush", "Routine"),
        ("Settle", "Disbursement"),
        ("Settle", "Manage money"),
    ]
    moved = library.query(f"SELECT ?n {{ [ a ppl:Task ; rdfs:label ?n ] <{EX}affects> [] }}")
    assert moved.column("n") == ["pay_out", "pay_out"]
    assert (library.diagnostics, library.validate().conforms) == ((), True)


def test_rules_and_questions_take_concepts(library, tmp_path):
    rules = "every Disbursement is preceded by an Authorisation in {}\n\n"
    (tmp_path / "a.rules").write_text(rules.format("Settle") + rules.format("Rush"))
    results = library.check_rules(tmp_path / "a.rules").results
    assert [each.verdict for each in results] == ["holds", "broken"]
    assert "pay" in str(library.ask("What happens after the authorisation?"))


def test_a_rule_can_be_limited_to_a_kind_of_procedure(project):
    def verdict(kind, rows=ROWS):
        rule = f"every Disbursement is preceded by an Authorisation in {kind}"
        (project / "a.rules").write_text(rule)
        return mapped(project, rows).check_rules(project / "a.rules").results[0].verdict

    assert (verdict("ex:c1"), verdict("Routine")) == ("holds", "broken")
    assert verdict("ex:c1", f"{ROWS}Renamed\tprocedure\t\tex:c1\n") == "unknown"


def test_a_concept_is_not_made_a_class_and_only_those_reached_are_exported(project):
    library = ppl_rdf.load(project)
    assert (rdflib.URIRef(f"{EX}c1"), None, rdflib.OWL.Class) not in library.to_rdflib()
    assert "Selling" not in library.serialize()
    assert "Loose" not in library.serialize()
    assert tasks(library, "Selling") == []
    with pytest.raises(ppl_rdf.UnknownNameError, match="Selling"):
        tasks(library, "Seling")


def test_file_by_file_work_gives_the_same_graph(project):
    whole, parts = (ppl("convert", project, "--to", "nt", *more) for more in ([], ["--jobs", "2"]))
    assert f"<{EX}affects>" in whole.out
    assert set(parts.out.splitlines()) == set(whole.out.splitlines())


def test_the_starter_suggests_by_preferred_and_other_labels(project):
    (project / "p.spark").write_text(MODEL.replace("sign", "authorise_it"))
    rows = {row.subject: row for row in mapped(project, "").starter_map().unmapped}
    assert (rows["pay_out"].object_id, rows["pay_out"].object_label) == (f"{EX}c2", "Disbursement")
    assert rows["authorise_it"].comment.endswith("perhaps Authorisation")
    assert "sum" not in rows


def test_no_term_found_settles_a_name(project):
    library = mapped(project, "sign\t\tskos:exactMatch\tsssom:NoTermFound\n")
    assert "sign" not in [row.subject for row in library.starter_map().unmapped]
    assert (library.diagnostics, "NoTermFound" in library.serialize()) == ((), False)


def test_a_role_needs_an_object_property(project):
    with pytest.raises(ppl_rdf.InputError, match="no object property is named"):
        mapped(project, "sum\trole\t\tex:total\n")


def test_prefixes_may_be_beside_the_table_or_in_flow_style(project):
    row = "sign\tbiolink:Activity\t\tf:c3\n"
    assert tasks(mapped(project, row, f'#curie_map: {{f: "{EX}"}}\n{HEADER}'), "c1") == ["sign"]
    (project / "map.sssom.yml").write_text(f"license: x\ncurie_map:\n  f:\n    {EX} # ours\n")
    assert tasks(mapped(project, row), "c1") == ["sign"]
    (project / "map.sssom.yml").write_text("license: x\ncurie_map: [\n")
    assert "map.sssom.yml:3: error: the metadata is not valid YAML" in ppl("convert", project).err


def test_a_table_alone_can_say_that_its_object_is_a_concept(project):
    (project / "ppl.toml").write_text('sources = "p.spark"\nmap = "map.sssom.tsv"\n')
    library = mapped(
        project, f"sign\t{EX}c\tskos concept\n", "subject_label\tobject_id\tobject_type\n"
    )
    assert (None, rdflib.SKOS.broadMatch, rdflib.URIRef(f"{EX}c")) in library.to_rdflib()


@pytest.mark.parametrize("seed", range(20))
def test_the_concepts_above_one_are_those_of_a_property_path(seed):
    chance = random.Random(seed)
    links = ("broader", "narrower", "broadMatch", "narrowMatch", "exactMatch", "related")
    text = PREFIXES + "".join(f"ex:c{n} a skos:Concept ." for n in range(8))
    for _ in range(9):
        text += f"ex:c{chance.randrange(8)} skos:{chance.choice(links)} ex:c{chance.randrange(8)} ."
    graph, s = rdflib.Graph().parse(data=text), rdflib.SKOS
    up = s.broader | ~s.narrower | s.broadMatch | ~s.narrowMatch | s.exactMatch | ~s.exactMatch
    for iri in (f"{EX}c{n}" for n in range(8)):
        expected = set(map(str, graph.objects(rdflib.URIRef(iri), up * "+"))) - {iri}
        assert set(parse_taxonomy(text).ancestors(iri)) == expected
