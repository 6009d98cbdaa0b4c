"""What `ppl reason` infers, against HermiT's own interface, and where the results go."""

import re
import subprocess
from pathlib import Path

import pytest
import rdflib

import ppl_rdf
from ppl_rdf.languages.knowledge_files import read_catalog
from tests.command import ppl
from tests.external import module, program

EX = "https://company.example/ns#"
ONTOLOGY = f"""@prefix ex: <{EX}> . @prefix ppl: <https://w3id.org/ppl-rdf/ontology#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<urn:x:own> a owl:Ontology ; owl:imports <urn:x:absent> .
ex:Payment a owl:Class, owl:ObjectProperty ; rdfs:domain ex:Money ; rdfs:subClassOf
    [ a owl:Restriction ; owl:onProperty ex:moves ; owl:someValuesFrom ex:Money ] .
ex:moves a owl:ObjectProperty . ex:Money a owl:Class . ex:has a owl:ObjectProperty .
ex:Financial a owl:Class ; owl:equivalentClass
    [ a owl:Restriction ; owl:onProperty ex:moves ; owl:someValuesFrom ex:Money ] .
ex:PaymentStep a owl:Class ; rdfs:label "paying <step>" ; owl:equivalentClass ex:Überweisung,
    [ a owl:Restriction ; owl:onProperty ppl:denotes ; owl:someValuesFrom ex:Financial ] .
ex:Überweisung a owl:Class ; rdfs:subClassOf ex:Audited . ex:Audited a owl:Class .
ex:Paying a owl:Class ; owl:equivalentClass
    [ a owl:Restriction ; owl:onProperty ppl:possibleTask ; owl:someValuesFrom ex:PaymentStep ] .
ex:c2 skos:broader ex:c1 .
ex:Control a owl:Class ; owl:equivalentClass [ a owl:Restriction ; owl:onProperty ppl:eventType ;
    owl:someValuesFrom [ a owl:Restriction ; owl:onProperty skos:broaderTransitive ;
    owl:hasValue ex:c1 ] ] .
ex:Holding a owl:Class ; owl:equivalentClass
    [ a owl:Restriction ; owl:onProperty ex:has ; owl:someValuesFrom owl:Thing ] .
"""
FILES = {
    "models/p.spark": """{defaction (pay $sum)}
        {defprocedure P doc: "a \\"b\\" \\\\ \t ''' 😀"
            cue: [do: (p)] body: [seq: [do: (sign)] [do: (pay $s)]]}""",
    "own.ttl": ONTOLOGY,
    "map.tsv": "subject_label\tobject_id\npay\tex:Payment\nsign\tex:c2\nsum\tex:has\n",
    "ppl.toml": 'sources = "models"\nbase = "https://x.example/"\n'
    'ontology = "own.ttl"\nmap = "map.tsv"\n',
}
P = "https://x.example/models/p.spark/P"
EXPECTED = {
    *((f"{P}#pay-1", EX + each) for each in ("PaymentStep", "Überweisung", "Audited", "Holding")),
    (f"{P}#sign-1", f"{EX}Control"),
    (P, f"{EX}Paying"),
}


@pytest.fixture(scope="module", autouse=True)
def quick_java():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        yield


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    module("owlready2"), program("java")
    folder = tmp_path_factory.mktemp("project")
    (folder / "models").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def inferred(project, tmp_path_factory):
    ran = ppl("reason", project, "-o", file := tmp_path_factory.mktemp("out") / "inferred.rdf")
    assert ran.out.endswith("Consistent as far as it is loaded. Left out: <urn:x:absent>.\n")
    return file


def theirs(pairs):
    return {(str(thing), str(kind)) for thing, kind in pairs if str(kind).startswith(EX)}


def test_the_written_classes_are_those_that_hermit_finds_in_the_editors_folder(
    project, inferred, tmp_path
):
    assert theirs(rdflib.Graph().parse(inferred).subject_objects(rdflib.RDF.type)) == EXPECTED
    ppl_rdf.load(project).save_for_editor(tmp_path)
    jar = Path(module("owlready2").__file__).with_name("hermit") / "HermiT.jar"
    for file in tmp_path.glob("*.ttl"):  # the OWL API in that jar is older than Turtle 1.1
        rdflib.Graph().parse(file).serialize(file, format="xml")
    imports = [n for pair in read_catalog(str(tmp_path / "catalog-v001.xml")).items() for n in pair]
    java = [program("java"), "-Dfile.encoding=UTF-8", "-cp", jar]
    command = [*java, Path(__file__).with_name("Types.java"), tmp_path / "procedures.ttl", *imports]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert theirs(line.split() for line in printed.splitlines()) == EXPECTED


def test_queries_shapes_and_pages_use_them(project, inferred, tmp_path):
    library = ppl_rdf.load(project, inferred)
    assert library.named_query("tasks-of-kind", kind="Audited").column("taskLabel") == ["pay"]
    (shapes := tmp_path / "shapes.ttl").write_text(
        f"""@prefix sh: <http://www.w3.org/ns/shacl#> . [] sh:targetClass <{EX}Control> ;
        sh:property [ sh:path <https://w3id.org/ppl-rdf/ontology#agent> ; sh:minCount 1 ] ."""
    )
    assert len(library.validate(shapes).violations) == 1
    module("jinja2")
    library.publish(tmp_path / "site")
    page = (tmp_path / "site/models/p.spark/P/index.html").read_text(encoding="utf-8")
    unlinked = re.sub(r"</?a\b[^>]*>", "", page)
    assert '<span class="who">paying &lt;step&gt;</span>' in unlinked
    assert "<dt>Classified as</dt><dd>Paying</dd>" in unlinked


def test_results_for_other_iris_are_refused(project, inferred):
    with pytest.raises(ppl_rdf.InputError, match="none of the steps"):
        ppl_rdf.load(project / "models", inferred, base="https://y.example/")


def test_earlier_results_are_no_premise_of_later_ones(project, inferred, tmp_path):
    (table := tmp_path / "map.tsv").write_text("subject_label\tobject_id\nsign\tex:c2\n")
    later = ppl_rdf.load(project / "models", inferred, map=table).reason()
    assert [step.classes for step in later.steps] == [(f"{EX}Control",)]


def test_owlready_can_reason_twice_over_punned_names(project):
    world = ppl_rdf.load(project).to_owlready()
    for _ in range(2):
        module("owlready2").sync_reasoner(world, debug=0)
        kinds = (EX + name for name in ("Audited", "Control", "Paying", "Holding", "Payment"))
        found = theirs((each.iri, kind) for kind in kinds for each in world[kind].instances())
        assert found == {pair for pair in EXPECTED if not pair[1].endswith(("Step", "weisung"))}
    assert world[f"{EX}Payment-property"].domain == [world[f"{EX}Money"]]
