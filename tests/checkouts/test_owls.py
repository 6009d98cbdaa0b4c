"""Real OWL-S services, and our exports against the real OWL-S 1.1 ontology."""

import pytest

import ppl_rdf
from ppl_rdf.graph.alignments import ALIGNMENTS
from ppl_rdf.graph.syntaxes import quads
from tests.command import MODELS
from tests.external import shared
from tests.hermit import alignment, all_different, are_distinct, is_consistent, rdf_file, turtle
from tests.languages.owls.services import (
    HOME,
    assert_reads_back,
    by_rdflib,
    n_triples,
    order,
    written,
)
from tests.round_trips import sources, through

FILES = ("Service", "Profile", "Process", "generic/ObjectList", "generic/Expression")


@pytest.fixture(scope="module")
def ontology(checkout):
    folder = checkout("visko") / "visko/owls-api-3.0/resources/vocabulary/owl-s/1.1"
    return [quad for name in FILES for quad in rdf_file(folder / f"{name}.owl")]


@pytest.fixture(scope="module")
def services(checkout):
    return checkout("nl-service-composition") / "owlspace/ontologies/owl-s"


@pytest.fixture(scope="module", params=["spark", "bpmn", "hddl"])
def models(request, checkout):
    if request.param == "spark":
        return ppl_rdf.load(checkout("spark") / "src")
    folder = "bpmn/miwg/reference" if request.param == "bpmn" else "hddl"
    return ppl_rdf.load(shared(f"corpora/{folder}"), keep_going=True)


@pytest.mark.parametrize(
    ("version", "procedures", "refused"), [("1.1", 4, ["BookNonMedicalTransport"]), ("1.2", 7, [])]
)
def test_the_real_services_convert(services, version, procedures, refused):
    """The one that is refused is not well-formed XML."""
    library = ppl_rdf.load(services / version, keep_going=True)
    assert [each.file.rpartition("/")[2][:-4] for each in library.skipped] == refused
    assert len(library) == procedures
    assert library.validate().conforms
    assert not [each for each in library.diagnostics if each.severity != "note"]
    for language in ("turtle", "owl-s"):
        assert sources(through(library, language)) == sources(library)


@pytest.mark.parametrize("version", ["1.1", "1.2"])
def test_the_cheaper_book_is_found_by_asking_two_shops_at_once(services, version):
    found = order(ppl_rdf.load(services / version / "FindCheaperBook.owl"))[
        "FindCheaperBookProcess"
    ]
    find, shops, compare = "BookFinder", ("AmazonPrice", "BNPrice"), "ComparePrices"
    expected = {(find, compare), shops, shops[::-1]}
    expected |= {pair for shop in shops for pair in ((find, shop), (shop, compare))}
    assert found == {(f"{first}Process", f"{then}Process") for first, then in expected}


def test_amazon_searches_beside_the_loop_that_manages_the_cart(checkout):
    library = ppl_rdf.load(checkout("owlsrunner") / "ontology/amazonService.owl")
    assert library.validate().conforms
    pairs = order(library, lambda task: task.label.removesuffix("Process"))["AmazonProcess"]
    assert {("ItemSearch", "CartCreate"), ("CartAdd", "ItemSearch"), ("CartGet", "CartAdd")} < pairs
    assert ("CartAdd", "CartCreate") not in pairs


def test_every_term_is_in_the_real_ontology(models, ontology):
    defined = {quad.subject for quad in ontology}
    exported = [*turtle(n_triples(models)), *alignment("owl-s")]
    used = {term for quad in exported for term in quad.triple if str(term)[1:].startswith(HOME)}
    assert len(used) > 30
    assert used - defined == set()


def test_an_export_reads_back_exactly(models):
    assert_reads_back(models)


def closed(export):
    """That all the nodes of an export differ, so that no cardinality is met by merging two."""
    return all_different({q.subject.value for q in export if "~owl-s" in q.subject.value})


def test_an_export_is_consistent_with_the_real_ontology(models, ontology):
    """What is stated in our own terms shares no individual with OWL-S, and is checked elsewhere."""
    export = [quad for quad in turtle(n_triples(models)) if "owl-s" in quad.subject.value]
    assert is_consistent(ontology, export)


def test_so_is_a_whole_export_in_which_no_two_nodes_are_one(ontology):
    export = turtle(n_triples(ppl_rdf.load(MODELS)))
    assert is_consistent(ontology, export, closed(export))
    composite = next(q.subject for q in export if str(q.object).endswith("#CompositeProcess>"))
    wrong = turtle(f"{composite} a <{HOME}/1.1/Process.owl#AtomicProcess> .")
    assert not is_consistent(ontology, export, wrong)


def test_rdflib_makes_the_same_triples(models):
    assert by_rdflib(models) == written(models)


def test_the_alignments_merge_no_steps_under_the_real_ontologies(ontology):
    library = ppl_rdf.load(MODELS)
    pko = rdf_file(shared("corpora/ontologies/pko/pko-2.0.0.ttl"))
    world = [quads(library.facts), are_distinct(library), ontology, pko]
    assert is_consistent(*world, *map(alignment, ALIGNMENTS))
