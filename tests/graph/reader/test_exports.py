"""Exports read back whole, and edits to them either count or are refused."""

import random
import re

import pyoxigraph as ox
import pytest

import ppl_rdf
from ppl_rdf.graph.syntaxes import lines
from ppl_rdf.graph.vocabulary import PPL, resource_text
from ppl_rdf.graph.writer.derived import DERIVED_NODES, DERIVED_PROPERTIES
from ppl_rdf.model.diagnostics import InputError, Severity
from tests.command import MODELS, PURCHASE, ppl
from tests.external import ROOT, shared
from tests.random_spark import random_program
from tests.round_trips import FORMATS, assert_survives, read, sources, through

WORK = """
{defaction (wash $who $what) roles: [(washer $who) (object $what)]}
{defprocedure Morning cue: [do: (morning $me)]
  body: [seq: [do: (wake $me)] [do: (dress $me "coat")]
              [select: (> $me 1) [do: (walk $me)] (True) [do: (drive $me)]]]}
{defprocedure Evening cue: [do: (evening $me)] body: [do: (sleep $me)]}
"""
M = "http://example.org/ppl/day.spark/Morning#"
STAMPS = ("digest", "formatVersion")


@pytest.fixture(scope="module")
def models():
    return ppl_rdf.load(MODELS)


@pytest.fixture(scope="module")
def day():
    return read(WORK, "spark", "day.spark")


def edited(library, drop=None, add=""):
    """The export without the triples that match, and with some more in Turtle."""
    triples = library.serialize("nt").splitlines()
    kept = [line for line in triples if not (drop and re.search(drop, line))]
    assert not drop or len(kept) < len(triples)
    prefixes = f"@prefix : <{M}> . @prefix ppl: <{PPL}> . @prefix ex: <http://example.com/> ."
    return "\n".join([*kept, prefixes, add])


def actions(library):
    return re.findall(r"\[do: \((\w+)", library.serialize("spark").split("Morning")[1])[1:-2]


@pytest.mark.parametrize("language", FORMATS)
def test_the_examples_survive(models, language):
    assert_survives(models, language)


@pytest.mark.parametrize("language", ["turtle", "kif"])
@pytest.mark.parametrize("corpus", ["bpmn/analyzer/semantics", "hddl"])
def test_real_models_survive(corpus, language):
    assert_survives(ppl_rdf.load(shared(f"corpora/{corpus}"), keep_going=True), language)


@pytest.mark.parametrize("seed", range(10))
def test_random_programs_survive_both_graphs_and_spark(seed):
    library = read(random_program(seed, procedures=2, calls=True), "spark", "random.spark")
    for language in ("turtle", "kif"):
        assert_survives(library, language)
        again = read(through(library, language).serialize("spark"), "spark", "random.spark")
        assert sources(again) == sources(library)
        assert library.diff(again) == []


def test_the_order_of_triples_does_not_count(models):
    triples = models.serialize("nt").splitlines()
    random.Random(1).shuffle(triples)
    assert sources(read("\n".join(triples), "nt")) == sources(models)


@pytest.mark.parametrize("base", ["https://acme.example/a/b/", "urn:acme:", "http://a.example/x#"])
def test_an_export_keeps_its_base(base):
    assert_survives(ppl_rdf.load(PURCHASE, base=base), "turtle")


def test_sources_under_two_bases_and_pair_relations_read_back(day):
    other = through(ppl_rdf.load(PURCHASE, base="https://acme.example/"), "nt")
    both = ppl_rdf.load(through(day, "nt").catalog.sources, other.catalog.sources)
    assert_survives(both, "turtle")
    assert sources(read(ppl("convert", PURCHASE, "--pairs")[1])) == sources(ppl_rdf.load(PURCHASE))


@pytest.mark.parametrize("name", ["format-1.ttl", "format-1.kif"])
def test_an_export_of_the_first_format_opens_whole(name):
    """These files are never written again: they stand for those that users have kept."""
    folder = ROOT / "tests/graph/exports"
    library = ppl_rdf.load(folder / name)
    assert library.diagnostics == ()
    assert not any(source.triples for source in library.catalog.sources)
    kept = lines(ox.parse(path=folder / "format-1.ttl")).splitlines()
    derived = "|".join([*DERIVED_NODES, *(f"#{name}>" for name in (*DERIVED_PROPERTIES, *STAMPS))])
    stated = {line for line in kept if not re.search(derived, line)}
    assert len(stated) > len(kept) / 2
    assert stated <= set(library.serialize("nt").splitlines())
    assert library.validate().conforms


def test_a_later_format_is_refused_by_name(day):
    with pytest.raises(InputError, match="ppl:formatVersion 7"):
        read(day.serialize().replace("formatVersion 1", "formatVersion 7"))


@pytest.mark.parametrize(
    ("drop", "add", "complaint"),
    [
        ("wake-1> <[^>]*#eventType>", "", "needs exactly one event type"),
        (None, ":walk-1 ppl:followedBy <http://example.org/ppl/day.spark/Evening#sleep-1> .",
         "task of another procedure"),
        ("wake-1:dress-1> <[^>]*#to>", "", "must reach exactly one step"),
    ],
)  # fmt: skip
def test_a_malformed_graph_is_only_validated_and_queried(day, tmp_path, drop, add, complaint):
    (file := tmp_path / "day.ttl").write_text(edited(day, drop, add))
    status, out, _ = ppl("validate", file)
    assert status == 1
    assert complaint in out
    assert ppl("query", file, "-q", "ASK { ?task a ppl:Task }")[0] == 0
    status, out, err = ppl("convert", file, "--to", "spark")
    assert (status, out) == (2, "")
    assert complaint in err


@pytest.mark.parametrize(
    ("drop", "add", "named"),
    [
        (None, ":wake-1 ppl:followedBy :walk-1 .", "has `:wake-1 ppl:followedBy :walk-1`"),
        ("wake-1> <[^>]*ollowedBy>", "", "lacks `:wake-1 ppl:followedBy :dress-1`"),
        (None, ":wake-1 ppl:agent ex:me .", "ppl:agent"),
        (None, ":wake-1 <http://example.org/ppl/role/tool> :var:me .", "role/tool"),
    ],
)
def test_an_edit_to_derived_facts_is_refused_until_the_digest_is_removed(day, drop, add, named):
    text = edited(day, drop, add)
    with pytest.raises(
        InputError, match=r"would be lost.*remove the procedure's ppl:digest"
    ) as got:
        read(text)
    assert named in str(got.value)
    assert sources(read(re.sub(".*#digest> .*", "", text))) == sources(day)


def test_a_step_is_added_with_few_triples(day):
    added = """
        ex:washing ppl:eventType <http://example.org/ppl/event-type/day/wash> ;
            <http://example.org/ppl/role/object> "face" ;
            <http://example.org/ppl/role/washer> :var:me .
        :arc:wake-1:dress-1 ppl:to ex:washing .
        [] ppl:from ex:washing ; ppl:to :dress-1 ."""
    library = read(edited(day, "wake-1:dress-1> <[^>]*#to>", added))
    assert library.diagnostics == ()
    assert actions(library) == ["wake", "wash", "dress", "walk", "drive"]
    assert '(wash $me "face")' in library.serialize("spark")
    assert "<http://example.com/washing> a ppl:Task" in library.serialize()
    assert_survives(library, "turtle")


@pytest.mark.parametrize("more", ["", "ex:new a ppl:Task ; ppl:inProcedure <{}> ."])
def test_a_new_task_is_the_same_however_much_of_it_is_typed(more):
    text = "{defprocedure Morning cue: [do: (morning)] body: [forin: $x [1] [do: (wake $x)]]}"
    day = read(f"{text} {{defprocedure Wash cue: [do: (wash)] body: []}}", "spark", "day.spark")
    [(arc, after)] = day.query("SELECT ?arc ?to { ?arc ppl:from [ a ppl:Task ] ; ppl:to ?to }")
    added = f"""ex:new ppl:eventType <http://example.org/ppl/event-type/day/wash> .
        <{arc}> ppl:to ex:new . [] ppl:from ex:new ; ppl:to <{after}> . {more.format(M[:-1])}"""
    library = read(edited(day, f"^<{arc}> <[^>]*#to>", added))
    assert library.named_query("callers", procedure="Wash").column("taskLabel") == ["wash"]


def test_deleting_a_step_closes_the_gap_and_leaves_no_debris(day):
    library = read(edited(day, f"<{M}dress-1>"))
    assert actions(library) == ["wake", "walk", "drive"]
    assert "dress" not in library.serialize()
    assert any(each.severity is Severity.WARNING for each in library.diagnostics)


def test_an_edit_to_order_beside_a_deletion_is_still_refused(day):
    with pytest.raises(InputError, match="would be lost"):
        read(edited(day, f"<{M}dress-1>", ":walk-1 ppl:followedBy :wake-1 ."))


def test_a_condition_is_replaced_by_its_text(day):
    arc = "arc:select-1:walk-1"
    library = read(edited(day, f"{arc}> <[^>]*#condition>", f':{arc} ppl:condition "(Dry $sky)" .'))
    assert "(Dry $sky) [do: (walk $me)]" in library.serialize("spark")
    assert [p.name for p in library.catalog.find("Morning").parameters] == ["me", "sky"]
    assert library.catalog.sources[0].triples == ""


@pytest.mark.parametrize(
    ("old", "new"), [('text "(> $me 1)"', 'text "(> $me 5)"'), ("literal 1 ", "literal 5 ")]
)
def test_a_text_that_disagrees_with_its_tree_is_refused(day, old, new):
    with pytest.raises(InputError, match="but its parts say"):
        read(day.serialize().replace(old, new))


def test_a_changed_event_type_counts_and_the_stale_step_type_is_named(day):
    retyped = ":wake-1 ppl:eventType <http://example.org/ppl/event-type/day/rise> ."
    library = read(edited(day, "wake-1> <[^>]*#eventType>", retyped))
    assert actions(library)[0] == "rise"
    assert "step-type/day/wake" in library.diagnostics[0].message
    assert "step-type/day/wake" not in library.serialize()


def test_a_property_that_a_step_cannot_have_is_reported_and_left_out(day):
    library = read(edited(day, add=':wake-1 ppl:outcome "failure" .'))
    assert "no part of a chart; it is left out" in library.diagnostics[0].message
    assert sources(library) == sources(day)


def test_a_stated_fact_cannot_rest_on_a_derived_node(day):
    with pytest.raises(InputError, match="refers to a derived node"):
        read(edited(day, "#digest>", ":arc:wake-1:dress-1 ppl:condition :when:1 ."))


def test_a_misspelt_term_is_refused(day):
    with pytest.raises(InputError, match="did you mean ppl:performer"):
        read(edited(day, add=":wake-1 ppl:preformer ex:me ."))


@pytest.mark.parametrize("language", FORMATS)
def test_other_vocabularies_survive(day, language):
    added = """:wake-1 ex:cost [ ex:amount 1.50 ; ex:note "früh"@de, "a\\r\\nb" ] ; a ex:Chore ;
        <http://www.w3.org/2000/01/rdf-schema#label> "aufwachen"@de .
        <http://example.org/ppl/event-type/day/wake>
            <http://www.w3.org/2000/01/rdf-schema#subClassOf> ex:Rising ."""
    library = read(edited(day, add=added))
    back = through(library, language)
    assert sorted(back.serialize("nt").splitlines()) == sorted(library.serialize("nt").splitlines())
    assert len(back.catalog.sources[0].triples.splitlines()) == 7
    assert back.catalog.find("Morning").chart["wake-1"].label == "wake"


def test_blank_nodes_of_two_files_stay_apart():
    one, other = (read("_:a <a:p> _:a .", path=p).catalog.sources[0].triples for p in "xy")
    assert one != other
    assert one == read("_:b <a:p> _:b .", path="x").catalog.sources[0].triples


def test_an_editors_noise_is_dropped(day):
    noise = """:wake-1 a owl:NamedIndividual, owl:Thing .
        ex:saved a owl:Ontology ; owl:imports <https://w3id.org/ppl-rdf/ontology> ."""
    assert sources(read(edited(day, add=resource_text("ontology", "ppl.ttl") + noise))) == sources(
        day
    )


def test_an_export_with_a_map_keeps_every_triple(tmp_path):
    library = ppl_rdf.load(ROOT / "examples/compliance")
    library.save(tmp_path / "mapped.nt")
    again = ppl_rdf.load(tmp_path / "mapped.nt").serialize("nt")
    assert set(again.splitlines()) == set(library.serialize("nt").splitlines())
