from collections import Counter

import pytest

import ppl_rdf
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import PPL, RDF
from tests.behaviour.drawn import bpmn, process, spark
from tests.behaviour.generators import random_chart


def tree(library):
    """The body of the only procedure, read from the graph as nested text."""
    graph = Triples(library.dataset.store)

    def get(node, name):
        return graph.object(node, PPL + name)

    def shown(node):
        if "block:" not in node.value:
            inside = get(node, "body")
            return node.value.partition("#")[2] + (f"[{shown(inside)}]" if inside else "")
        words = [
            graph.text(node, f"{RDF}type").removeprefix(PPL),
            graph.text(node, f"{PPL}choosing"),
        ]
        words += [shown(each) for name in ("guard", "opening") if (each := get(node, name))]
        words += [tested(node), *map(shown, graph.objects(node, f"{PPL}body"))]
        part, parts = get(node, "firstPart"), []
        while part:
            parts.append(part)
            handler = f"{shown(handler)}!" if (handler := get(part, "handler")) else ""
            words.append(handler + tested(part) + shown(get(part, "content")))
            part = get(part, "nextPart")
        assert set(parts) == set(graph.objects(node, f"{PPL}part"))
        return f"({' '.join(filter(None, words))})"

    def tested(node):
        return graph.text(test, f"{PPL}text") + "?" if (test := get(node, "test")) else ""

    [procedure] = [node for node in graph.about if get(node, "digest")]
    return graph.text(procedure, f"{PPL}unstructured") or shown(get(procedure, "body"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("[do: (a)]", "a-1"),
        ("[]", "(Series)"),
        ("[seq: [do: (a)] [parallel: [do: (b)] [do: (c)]]]", "(Series a-1 (Parallel b-1 c-1))"),
        ("[while: [] (P) [do: (a)]]", "(Loop (P)? a-1)"),
    ],
)
def test_blocks_of_a_program(tmp_path, body, expected):
    assert tree(spark(tmp_path, ("goal", body))) == expected


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("start xor1 a xor2 end; xor1 b xor2", "(Choice free a b)"),
        ("start or1 a or2 end; or1 b or2", "(Choice inclusive (chosen)?a (chosen)?b)"),
        ("start xor1 a xor2 end; xor2 xor1", "(Loop a (chosen)?)"),
        ("start xor1 a xor2 end; xor2 b xor1", "(Loop a (chosen)? b)"),
    ],
)
def test_blocks_of_a_diagram(tmp_path, paths, expected):
    assert tree(bpmn(tmp_path, process(paths))) == expected


def test_a_handler_makes_a_try(tmp_path):
    timer = '<boundaryEvent id="late" attachedToRef="a"><timerEventDefinition/></boundaryEvent>'
    assert tree(bpmn(tmp_path, process("start a b end; late c end", timer))) == "(Try a b late!c)"


def test_a_chart_with_no_blocks_says_why(tmp_path):
    paths = "start and1 b and2 d and4 end; and1 c and3 e and4; and2 and3"
    assert "do not pair up" in tree(bpmn(tmp_path, process(paths)))


def test_each_task_is_in_the_tree_once():
    structured = 0
    for seed in range(60):
        library = ppl_rdf.load(*random_chart(seed).sources)
        if (text := tree(library))[0] == "(":
            structured += 1
            words = Counter("".join(c if c.isalnum() else " " for c in text).split())
            [procedure] = library.catalog.procedures.values()
            assert all(words[task.id] == 1 for task in procedure.chart.tasks), seed
    assert structured > 15
