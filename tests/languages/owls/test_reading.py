import pyoxigraph as ox
import pytest

import ppl_rdf
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.terms import term_text
from tests.command import ppl
from tests.languages.owls.services import composite, order, turtle
from tests.round_trips import read, sources, through

KIF = '[ a expr:KIF-Condition ; expr:expressionBody "(Ready ?x)" ]'


def main(library):
    return library.catalog.find("Main")


def messages(library):
    return "\n".join(each.message for each in library.diagnostics)


def calls(procedure):
    return [
        f"{task}({' '.join(term_text(each.value) for each in task.arguments)})"
        for task in procedure.chart.tasks
    ]


@pytest.mark.parametrize(
    ("construct", "pairs", "always"),
    [
        ("[ a p:Sequence ; p:components (:a :b :c) ]", "AB AC BC", "ABC"),
        ("[ a p:Sequence ; p:components [ list:first :b ; list:rest (:a) ] ]", "BA", "AB"),
        ("[ a p:Sequence ; p:components list:nil ]", "", ""),
        ("[ a p:Sequence ; p:components (:A :B) ]", "AB", "AB"),
        ("[ a p:Sequence ; p:components (:a :a) ]", "AA", "AA"),
        ("[ a p:Choice ; p:components (:a :b) ]", "", ""),
        ("[ a p:Any-Order ; p:components (:a :b) ]", "AB BA", "AB"),
        (
            "[ a p:Sequence ; p:components ([ a p:Split-Join ; p:components (:a :b) ] :c) ]",
            "AB BA AC BC",
            "ABC",
        ),
        (
            "[ a p:Sequence ; p:components (:c [ a p:Split ; p:components (:a) ] :b) ]",
            "CA CB AB BA",
            "ABC",
        ),
        (f"[ a p:If-Then-Else ; p:ifCondition {KIF} ; p:then :a ]", "", ""),
        (f"[ p:ifCondition {KIF} ; p:then :a ; p:else :b ]", "", ""),
        (f"[ a p:Repeat-While ; p:whileCondition {KIF} ; p:whileProcess :a ]", "AA", ""),
        (f"[ a p:Repeat-Until ; p:untilCondition {KIF} ; p:untilProcess :a ]", "AA", "A"),
        (
            "[ a p:For-Each ; p:theList [ p:theVar :all ] ; p:theLoopVar :x ; p:iterateBody :a ]",
            "AA",
            "",
        ),
    ],
)
def test_each_construct_has_its_order(construct, pairs, always):
    library = composite(construct)
    assert order(library)["Main"] == set(map(tuple, pairs.split()))
    [found] = library.relations()
    assert "".join(sorted(t.label for t in found.tasks if found.occurs(t) == "always")) == always
    assert library.validate().conforms
    assert sources(through(library, "turtle")) == sources(library)


def test_steps_in_any_order_are_not_said_to_overlap():
    [found] = composite("[ a p:Any-Order ; p:components (:a :b) ]").relations()
    assert found.holds("B", "mayPrecede", "A") and found.holds("A", "concurrent", "B") is None
    pair = "[ a p:Sequence ; p:components (:a :b) ]"
    [found] = composite(f"[ a p:Any-Order ; p:components ({pair} :c) ]").relations()
    assert found.holds("A", "mayPrecede", "C") is None and not found.exact


FLOW = """
    :Main p:hasInput :title ; p:hasOutput :total ;
        p:hasResult [ p:withOutput [ p:{to} :total ;
                                     p:valueSource [ p:theVar :price ; p:fromProcess :b ] ] ] .
    :title p:parameterType "http://www.w3.org/2001/XMLSchema#string"^^xsd:anyURI .
    :book p:parameterType "http://example.com/shop#Book"^^xsd:anyURI .
    :A p:hasInput :name ; p:hasOutput :book .
    :B p:hasInput :item, :currency, :coupon ; p:hasOutput :price .
    :a p:hasDataFrom [ p:{to} :name ;
                       p:valueSource [ p:theVar :title ; p:fromProcess p:{parent} ] ] .
    :b p:hasDataFrom [ p:{to} :item ; p:valueSource [ p:theVar :book ; p:fromProcess :a ] ],
                     [ p:{to} :currency ; p:valueData "EUR" ] .
"""


@pytest.mark.parametrize(
    ("options", "to", "parent"),
    [
        ({}, "toParam", "TheParentPerform"),
        ({"version": "1.2"}, "toVar", "ThisPerform"),
        ({"version": "1.2", "home": "http://mirror.example/owl-s"}, "toVar", "ThisPerform"),
    ],
)
def test_data_flows_alike_in_both_versions(options, to, parent):
    flow = FLOW.format(to=to, parent=parent)
    library = composite("[ a p:Sequence ; p:components (:a :b) ]", flow, **options)
    assert calls(main(library)) == ["A($title $a_book)", 'B($b_coupon "EUR" $a_book $b_price)']
    feeds = library.query("SELECT ?a ?b { ?x ppl:feeds ?y ; ppl:kind ?a . ?y ppl:kind ?b }")
    assert len(list(feeds)) == 2
    types = {each.name: each.object_type for each in main(library).parameters}
    assert (types["a_book"].iri, types["title"].iri) == ("http://example.com/shop#Book", "")
    assert library.diagnostics == ()


def test_a_perform_finds_its_process_in_another_file(tmp_path):
    (tmp_path / "main.ttl").write_text(
        turtle(""":Main a p:CompositeProcess ; p:composedOf [ p:process :Pay ;
                  p:hasDataFrom [ p:toParam :whom ; p:valueData "me" ] ] .""")
    )
    assert "no file here defines" in messages(ppl_rdf.load(tmp_path))
    (tmp_path / "pay.ttl").write_text(
        turtle(
            ":Pay a p:CompositeProcess ; p:hasInput :sum, :whom ; p:composedOf [ a p:Sequence ] ."
        )
    )
    library = ppl_rdf.load(tmp_path)
    assert calls(main(library)) == ['Pay($Pay-1_sum "me")']
    assert [each.name for each in library.catalog.callees(main(library).chart.tasks[0])] == ["Pay"]
    assert library.diagnostics == ()


def test_a_simple_process_is_done_by_whatever_refines_it():
    library = composite(":a", ":S a p:SimpleProcess ; p:expandsTo :Main . :B p:realizes :S .")
    ways = [p for p in library.catalog.procedures.values() if p.cue.event_type.key == "S"]
    assert [calls(each) for each in ways] == [["B()"], ["Main()"]]


ATOMS = """[ a expr:SWRL-Condition ; expr:expressionObject (
    [ a swrl:ClassAtom ; swrl:classPredicate :Member ; swrl:argument1 :x ]
    [ a swrl:BuiltinAtom ; swrl:builtin swrlb:lessThan ; swrl:arguments (:x 5) ]
    [ a swrl:DifferentIndividualsAtom ; swrl:argument1 :x ; swrl:argument2 :Bob ]) ]"""
XML = """[ a expr:SWRL-Condition ; expr:expressionBody '''<swrl:AtomList><rdf:first>
    <swrl:IndividualPropertyAtom><swrl:propertyPredicate rdf:resource="#owns"/>
    <swrl:argument1 rdf:resource="#x"/><swrl:argument2 rdf:resource="#Car"/>
    </swrl:IndividualPropertyAtom></rdf:first>
    <rdf:rest rdf:resource="http://www.w3.org/1999/02/22-rdf-syntax-ns#nil"/>
    </swrl:AtomList>'''^^rdf:XMLLiteral ]"""


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (KIF, "(Ready $x)"),
        (
            KIF.replace("(Ready ?x)", r"(AND (/= ?x 1) (Not (=< ?x 2)) (Notes \"(OR ?x\"))"),
            '(and (!= $x 1) (not (<= $x 2)) (Notes "(OR ?x"))',
        ),
        (ATOMS, "(and (Member $x) (< $x 5) (!= $x Bob))"),
        (XML, "(owns $x Car)"),
        ("expr:AlwaysTrue", "(True)"),
    ],
)
def test_conditions(condition, text):
    library = composite(":a", f":Main p:hasInput :x ; p:hasPrecondition {condition} .")
    assert condition_text(main(library).precondition) == text
    assert library.diagnostics == ()


@pytest.mark.parametrize(
    ("construct", "beside", "said"),
    [
        (":a", ':Main p:hasPrecondition [ expr:expressionBody "ASK {}" ] .', "kept as text"),
        (
            ":a",
            ":Main p:hasPrecondition [ expr:expressionBody '<swrl:AtomList' ] .",
            "kept as text",
        ),
        (":a", ":a p:timeout :soon .", "not carried over: timeout"),
        (":a", ":S service:supports :G .", "not carried over: groundings"),
        (":a", ":b a p:Perform .", "no process uses the Perform <http://example.com/shop#b>"),
        ("[ a p:Iterate ]", "", "no construct that we know"),
        ("[ a p:Any-Order ; p:components (:a) ]", "", "read as parallel"),
    ],
)
def test_what_is_not_carried_over_is_reported(construct, beside, said):
    assert said in messages(composite(construct, beside))


def doubling(levels):
    return "".join(
        f":s{n} a p:Sequence ; p:components (:s{n + 1} :s{n + 1}) . " for n in range(levels)
    )


@pytest.mark.parametrize(
    ("construct", "beside", "said"),
    [
        ("[ a p:Perform ]", "", "a nameless Perform has no process"),
        (":a", ":a p:process :B .", "shop#a> has more than one process"),
        (":s", ":s a p:Sequence ; p:components (:s) .", "contains itself"),
        (":s", f":s p:ifCondition {KIF} ; p:then :a ; p:else :s .", "contains itself"),
        (":s0", doubling(60), "over and over"),
        (":s", ":s a p:Sequence ; p:components :l . :l list:first :a ; list:rest :l .", "circle"),
        ("[ a p:Sequence, p:Choice ]", "", "both Choice and Sequence"),
    ],
)
def test_faults_are_named(construct, beside, said):
    with pytest.raises(InputError, match=said):
        composite(construct, beside)


def test_a_file_with_no_process_is_refused():
    with pytest.raises(InputError, match="no atomic, simple or composite process"):
        read(turtle(":S a service:Service ."), "owl-s")


def test_long_lists_and_long_chains_of_tests_need_no_recursion():
    chain = "".join(
        f":i{n} p:ifCondition {KIF} ; p:then :a ; p:else :i{n + 1} . " for n in range(999)
    )
    library = composite(":i0", f"{chain} :i999 a p:Sequence ; p:components ({':b ' * 1200}) .")
    assert len(main(library).chart.tasks) == 2199


def test_an_owl_file_is_recognised_by_what_it_holds(tmp_path):
    text = turtle(""":Main a p:CompositeProcess ; p:composedOf [ p:process :A ] .
        :S service:describedBy :Main ; service:presents [ profile:serviceName "Shop" ] .""")
    quads = ox.parse(text, ox.RdfFormat.TURTLE)
    (tmp_path / "shop.owl").write_bytes(ox.serialize(quads, format=ox.RdfFormat.RDF_XML))
    ran = ppl("convert", tmp_path)
    assert 'ppl:language "owl-s"' in ran.out
    assert 'ppl:text "Shop"' in ran.out
