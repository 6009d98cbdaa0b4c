import pytest

import ppl_rdf
from ppl_rdf.graph.vocabulary import PPL
from tests.command import load_text

GRAPH = f"@prefix ppl: <{PPL}> . <urn:p> ppl:possibleTask <urn:a> . <urn:a> ppl:eventType <urn:x> ;"


@pytest.mark.parametrize("other", ["Parameter", "Start", "Gateway", "Series"])
def test_a_task_is_nothing_else(tmp_path, other):
    with pytest.raises(ppl_rdf.InputError, match=f"is both .*ppl:{other}"):
        load_text(tmp_path, f"{GRAPH} a ppl:Task, ppl:{other} .", "p.ttl")


def test_a_task_may_be_a_step_and_a_wait(tmp_path):
    assert len(load_text(tmp_path, f"{GRAPH} a ppl:Task, ppl:Step, ppl:AgreedWait .", "p.ttl")) == 1
