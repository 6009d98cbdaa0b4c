import pytest

import ppl_rdf
from benchmarks.libraries import generate
from ppl_rdf.text.index import CONTEXT, DOCUMENTATION, NAME, TextIndex
from ppl_rdf.text.synonyms import Likeness
from tests.command import load_text

MODEL = """
{defaction (zq_7 $x) doc: "Weigh the parcel"}
{defaction (post $to) roles: [(destination $to)] argtypes: [lorry]}
{defprocedure Handle_Claim cue: [do: (handle_claim $x)] body: [seq:
  [do: (authorizePayment $x)] [do: (send_approval_letter $x)] [do: (zq_7 $x)] [do: (post $y)]
  [do: (buildwall $x)] [do: (recieve_goods $x)] [do: (sign_contract $x)] [do: (wire $x)]]}
"""
ONTOLOGY = """
@prefix : <https://company.example/ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Giro rdfs:subClassOf :Disbursement ; skos:altLabel "bank run" .
:Lorry rdfs:subClassOf :Conveyance .
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matching")
    (folder / "own.ttl").write_text(ONTOLOGY)
    (folder / "map.tsv").write_text("subject_label\tobject_id\nwire\tGiro\nlorry\tLorry\n")
    library = load_text(folder, MODEL, ontology=folder / "own.ttl", map=folder / "map.tsv")
    return TextIndex(library.catalog)


def best(index, text):
    matches = index.match(text)
    return str(matches[0].step) if matches and matches[0].fits else None


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("authorising the payments", "authorizePayment"),
        ("sign off on what we pay", "authorizePayment"),
        ("the approval letter was sent", "send_approval_letter"),
        ("send the aproval lettre", "send_approval_letter"),
        ("receive goods", "recieve_goods"),
        ("weighing parcels", "zq_7"),
        ("post to the destination", "post"),
        ("post to a conveyance", "post"),
        ("construct the walls", "buildwall"),
        ("the bank run", "wire"),
        ("a disbursement", "wire"),
        ("send the rejection letter", None),
        ("sign the contact", None),
        ("shred the claim", None),
        ("the", None),
        ("", None),
    ],
)
def test_words_find_their_step_or_none(index, text, step):
    assert best(index, text) == step


def test_a_word_says_how_it_is_like_each_term(index):
    def likeness(text):
        (word,) = index.vocabulary.read(text)
        senses = index.vocabulary.senses(word)
        return {index.vocabulary.spelling(term): how for term, how in senses}

    assert likeness("lorries") == {"lorry": Likeness.SAME, "conveyance": Likeness.BROADER}
    assert likeness("truck") == {"lorry": Likeness.SYNONYM}


def test_mentions_give_the_credit_of_each_entry(index):
    assert set(index.mentions("claim").values()) == {NAME, CONTEXT}
    assert list(index.mentions("parcel").values()) == [DOCUMENTATION]
    assert not index.mentions("zebra")


def test_every_generated_procedure_is_found_by_its_name(tmp_path):
    made = generate(tmp_path, 60, seed=3)
    library = ppl_rdf.load(tmp_path)
    assert len(library) == 60
    assert not library.diagnostics
    found = TextIndex(library.catalog)
    for each in made:
        first = found.match(each.name, steps=False)[0]
        assert (first.score, first.procedure.source[-12:]) == (1, each.path.as_posix()[-12:])
