import re
from dataclasses import replace
from pathlib import Path

import pytest
import rdflib

import ppl_rdf
from ppl_rdf.graph.vocabulary import RDF
from ppl_rdf.graph.writer.derived import DERIVED_PROPERTIES
from ppl_rdf.graph.writer.pairs import PAIR_PROPERTIES
from ppl_rdf.graph.writer.turtle import digest
from ppl_rdf.languages.owls import queries
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.terms import term_text
from tests.behaviour.drawn import bpmn, process, spark
from tests.behaviour.generators import random_chart
from tests.command import MODELS, PURCHASE, load_text
from tests.external import ROOT, shared
from tests.languages.owls.services import (
    assert_reads_back,
    by_rdflib,
    composite,
    n_triples,
    order,
    unmarked,
    written,
)
from tests.random_spark import random_program
from tests.round_trips import PREFIXES, read

PLAIN = ("do", "seq", "parallel", "while")
EXPR = rdflib.Namespace("http://www.daml.org/services/owl-s/1.1/generic/Expression.owl#")
BODY = EXPR.expressionBody
PROCESS = "http://www.daml.org/services/owl-s/1.1/Process.owl#"


def test_the_examples_read_back_exactly():
    assert_reads_back(ppl_rdf.load(MODELS))


@pytest.mark.parametrize(
    "file", ["tests/cases/repository/secrets/s.bpmn", "examples/compliance/raised/approver.dmn"]
)
def test_mappings_and_decisions_read_back_exactly(tmp_path, file):
    library = load_text(tmp_path, (ROOT / file).read_text(), Path(file).name)
    assert re.search("ppl:(VariableMapping|DecisionTable)", library.serialize())
    assert_reads_back(library)


def test_the_reference_models_read_back_exactly():
    library = ppl_rdf.load(shared("corpora/bpmn/miwg/reference"))
    assert len(library.catalog.sources) == 21
    assert_reads_back(library)


@pytest.mark.parametrize("seed", range(3))
def test_random_programs_read_back_exactly(tmp_path, seed):
    assert_reads_back(load_text(tmp_path, random_program(seed, procedures=6, calls=True)))


def random_charts(seeds):
    [source] = random_chart(0).sources
    procedures = [replace(random_chart(n).find("p"), id=f"p{n}", name=f"p{n}") for n in seeds]
    return ppl_rdf.load(replace(source, procedures=tuple(procedures)))


def test_random_charts_read_back_exactly():
    library = read(random_charts(range(30)).serialize())
    assert_reads_back(library)


def test_rdflib_makes_the_same_triples(tmp_path):
    load_text(tmp_path, random_program(1, procedures=2, size=5, calls=True))
    [charts] = random_charts(range(2)).catalog.sources
    library = ppl_rdf.load(tmp_path / "model.spark", charts)
    assert by_rdflib(library) == written(library)


def action(task):
    return re.sub(r"~owl-s.*", "", task.event_type.key)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_needs_none_of_our_terms(tmp_path, seed):
    library = load_text(tmp_path, random_program(seed, size=9, tags=PLAIN))
    assert order(unmarked(library), action)["P0~owl-s"] == order(library, action)["P0"]


@pytest.mark.parametrize(
    "paths",
    [
        "start a xor1 b xor2 d end; xor1 c xor2",
        "start xor1 a xor2 c end; xor2 b xor1",
        "start xor1 a b xor2 c end; xor2 xor1",
        "start or1 a or2 c end; or1 b or2",
    ],
)
def test_nor_does_that_of_a_diagram(tmp_path, paths):
    library = bpmn(tmp_path, process(paths))
    assert order(unmarked(library), action)["p~owl-s"] == order(library, action)["p"]


def test_values_flow_from_the_task_that_produces_them(tmp_path):
    body = '[seq: [do: (find $name $book)] [do: (price $book "EUR" -$sum)]]'
    plain = unmarked(spark(tmp_path, ("buy $name -$sum", body))).catalog.find("P0~owl-s")
    find, price, result = (
        [term_text(each.value) for each in step.arguments]
        for step in plain.chart.steps
        if step.arguments
    )
    assert find[0] == "$name~owl-s"
    assert price[:2] == [find[1], '"EUR"']
    assert result == ["$sum~owl-s", price[2]]


def test_alternative_procedures_are_a_choice(tmp_path):
    library = spark(tmp_path, *[("go $x", f"[do: ({way} $x)]") for way in ("walk", "ride", "fly")])
    [found] = unmarked(library).relations("go~owl-s-do")
    assert [task.label for task in found.tasks] == ["P0~owl-s", "P1~owl-s", "P2~owl-s"]
    assert {found.occurs(task) for task in found.tasks} == {"sometimes"}
    assert {term_text(task.arguments[0].value) for task in found.tasks} == {"$go~owl-s-do-in0"}


def test_stand_ins_and_simple_processes_are_reported(tmp_path):
    library = spark(tmp_path, ("goal", "[try: [set: $x 1] [fail: no] [] [wait: (P) []]]"))
    [report] = library.convert("owl-s")[1]
    assert report.message.endswith("failure, handler, scope, try, update, wait")
    tangled = bpmn(tmp_path, process("start and1 b and2 d and4 end; and1 c and3 e and4; and2 and3"))
    (text,), (report,) = tangled.convert("owl-s")
    assert "p is written as a SimpleProcess, since these splits" in report.message
    assert "<process:SimpleProcess " in text


def test_every_stand_in_is_in_the_manual():
    table = (ROOT / "docs/owl-s.md").read_text()
    marks = "".join(text for name, text in queries().items() if name.startswith("stand-in"))
    names = re.findall(r'"([a-z-]+)" AS \?standIn', marks)
    names += ["end", "failure", "terminate", "no-branch", "inclusive", "deferred", "each-at-once"]
    assert [name for name in names if f"`{name}`" not in table] == []


def test_the_stated_layer_is_copied_without_anything_derived():
    query = queries()["stated.rq"]
    left_out = set(re.findall(r"ppl:(\w+)", query.partition("MINUS")[2]))
    assert left_out == {*DERIVED_PROPERTIES, *PAIR_PROPERTIES, "digest"}
    assert f'"{digest([])}"' in query


def test_a_procedure_typed_by_hand_exports():
    library = read(f"""{PREFIXES}
        :commute a ppl:Procedure ; rdfs:label "Commute" ; ppl:possibleTask :enter, :drive .
        :enter a ppl:Task ; rdfs:label "enter" ; ppl:eventType :Entering ; ppl:followedBy :drive .
        :drive a ppl:Task ; rdfs:label "drive" ; ppl:eventType :Driving .""")
    assert order(unmarked(library), action)["commute~owl-s"] == {("Entering", "Driving")}
    assert order(read(library.serialize("owl-s"), "owl-s")) == order(library)


def edited(library, *changes):
    text = n_triples(library)
    for old, new in changes:
        text, count = re.subn(old, new, text)
        assert count, old
    return read(text, "owl-s")


def test_an_edit_to_the_order_counts_and_keeps_the_stand_ins():
    library = ppl_rdf.load(PURCHASE)
    swap = {"find_quotes": "email_quotes", "email_quotes": "find_quotes"}
    change = (r"(#first> <\S+Laptop#)(find_quotes|email_quotes)", lambda m: m[1] + swap[m[2]])
    back = edited(library, change)
    assert "Purchase_Laptop was edited" in str(back.diagnostics[0])
    before, after = (order(each)["Purchase_Laptop"] for each in (library, back))
    assert before ^ after == set(swap.items())
    old, new = (sorted(each.serialize("spark").split()) for each in (library, back))
    assert [word.strip("[]") for word in new] == [word.strip("[]") for word in old]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("#names/P", "#names/Q"), "(Q $x)"),
        ((r'(#valueData> )"old"', r'\1"new"'), '(a "new" $x)'),
        ((r"(#b-1~owl-s> \S+#process> \S+/)b~", r"\1c~"), "[do: (c)] [do: (c)]"),
        ((r'(/P0~owl-s> \S+#name> )"P0"', r'\1"Renamed"'), "defprocedure Renamed"),
    ],
)
def test_other_edits_count_too(tmp_path, change, expected):
    body = '[while: [] (P $x) [seq: [do: (a "old" $x)] [do: (b)] [do: (c)]]]'
    back = edited(spark(tmp_path, ("goal $x", body)), change)
    assert expected in " ".join(back.serialize("spark").split())


def test_edits_that_cannot_count_are_reported(tmp_path):
    library = spark(tmp_path, ("goal $x", "[try: [do: (a $x)] [do: (b)] [] [do: (c)]]"))
    back = edited(library, (r".*#a-1~owl-s> \S+#hasDataFrom.*", ""))
    assert "lost the binding" in str(back.diagnostics[0])
    with pytest.raises(InputError, match="stands in for a try"):
        edited(library, (r"(block:\d+~owl-s-first> \S+#rest> ).*", rf"\1<{RDF}nil> ."))


def check_rebuilt_charts(library):
    """Adds a Perform at the end of each procedure, and returns how many were read as edited."""
    text = n_triples(library)
    sequence = f"<{PROCESS}Sequence>"
    wrapping = (
        rf"\1 <{PROCESS}composedOf> _:s{{n}} .\n_:s{{n}} <{RDF}type> {sequence} .\n"
        rf"_:s{{n}} <{PROCESS}components> _:l{{n}} .\n_:l{{n}} <{RDF}first> \2 .\n"
        rf"_:l{{n}} <{RDF}rest> _:m{{n}} .\n_:m{{n}} <{RDF}first> _:p{{n}} .\n"
        rf"_:p{{n}} <{PROCESS}process> <urn:added> ."
    )
    text = re.sub(
        rf"(\S+~owl-s>) <{PROCESS}composedOf> (\S+) \.",
        lambda found: found.expand(wrapping.format(n=found.start())),
        text,
    )
    back = read(text, "owl-s")
    assert back.validate().conforms
    before, after = (order(each, lambda task: task.id) for each in (library, back))
    kept = {
        name: {pair for pair in pairs if "added-1" not in pair} for name, pairs in after.items()
    }
    assert [name for name in before if before[name] != kept[name]] == []
    return sum("was edited" in each.message for each in back.diagnostics)


def test_a_chart_that_is_rebuilt_around_an_added_step_keeps_its_order(tmp_path):
    assert check_rebuilt_charts(random_charts(range(30))) > 10
    assert check_rebuilt_charts(load_text(tmp_path, random_program(7, procedures=6))) == 6
    assert check_rebuilt_charts(ppl_rdf.load(MODELS / "order.bpmn")) == 2
    leaving_early = shared("corpora/bpmn/miwg/reference/C.5.0.bpmn")
    assert check_rebuilt_charts(ppl_rdf.load(leaving_early)) == 2


def expressions(library):
    """The language and body of each condition and effect, by its wording."""
    graph = rdflib.Graph().parse(data=library.serialize("owl-s"), format="xml")
    return {
        str(graph.value(node, rdflib.RDFS.label)): (language.fragment, str(graph.value(node, BODY)))
        for node, language in graph.subject_objects(EXPR.expressionLanguage)
    }


def test_conditions_are_in_swrl_where_they_fit(tmp_path):
    fits = '(and (> $x 2000) (Open $x) (Owns $x bob) (Named $x "a <&> b"))'
    others = ["(or (A $x) (B $x))", "(not (A $x))", "(Between $x 1 2)", "(A 1)", "(A (+ $x 1))"]
    branches = " ".join(f"{test} [do: (a)]" for test in (fits, *others))
    library = spark(tmp_path, ("goal $x", f"[select: {branches}]"))
    found = expressions(library)
    assert {found[text][0] for text in others} == {"Notation"}
    language, body = found[fits]
    atoms = rdflib.Graph().parse(data=f'<r:RDF xmlns:r="{RDF}">{body}</r:RDF>', format="xml")
    kinds = sorted(kind.fragment for kind in atoms.objects(None, rdflib.RDF.type))
    assert (language, [kind for kind in kinds if kind.endswith("Atom")]) == (
        "SWRL",
        ["BuiltinAtom", "ClassAtom", "DatavaluedPropertyAtom", "IndividualPropertyAtom"],
    )
    assert rdflib.Literal("a <&> b", datatype=rdflib.XSD.string) in set(atoms.objects())
    assert_reads_back(library)
    assert fits in {
        condition_text(arc.condition).replace("~owl-s", "")
        for procedure in unmarked(library).catalog.procedures.values()
        for arc in procedure.chart.arcs
        if arc.condition
    }


@pytest.mark.parametrize(
    ("condition", "language", "body"),
    [
        ('[ a expr:KIF-Condition ; expr:expressionBody "(=< ?x 2)" ]', "KIF", "(=< ?x 2)"),
        (
            '[ expr:expressionLanguage expr:SPARQL ; expr:expressionBody "ASK {}" ]',
            "SPARQL",
            "ASK {}",
        ),
        (
            "[ a expr:SWRL-Condition ; expr:expressionObject ([ a swrl:ClassAtom ; "
            "swrl:classPredicate <http://shop.example/Member> ; swrl:argument1 :x ]) ]",
            "SWRL",
            '"http://shop.example/Member"',
        ),
    ],
)
def test_an_imported_condition_keeps_its_language(condition, language, body):
    library = composite(":a", f":Main p:hasInput :x ; p:hasPrecondition {condition} .")
    ((found, text),) = expressions(library).values()
    assert (found, body in text) == (language, True)
    assert_reads_back(library)


def test_a_parameter_has_the_class_that_its_type_is_mapped_to(tmp_path):
    (tmp_path / "shop.ttl").write_text(f"<http://shop.example/Cup> a <{rdflib.OWL.Class}> .")
    (tmp_path / "map.tsv").write_text("subject_label\tobject_id\ncup\thttp://shop.example/Cup\n")
    domain = "(define (domain tea) (:types cup) (:action fill :parameters (?c - cup)))"
    options = {"ontology": tmp_path / "shop.ttl", "map": tmp_path / "map.tsv"}
    library = load_text(tmp_path, domain, "tea.pddl", **options)
    types = {str(each) for _, p, each in written(library) if p.fragment == "parameterType"}
    assert types == {"http://shop.example/Cup"}
    assert read(n_triples(library), "owl-s").diagnostics == ()


def test_a_double_reads_back_as_it_was_written(tmp_path):
    assert_reads_back(load_text(tmp_path, "(Sizes 3.0 1e21 1.5e-9)"))
