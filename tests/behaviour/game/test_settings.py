"""The BPMN settings that bear on control flow: played, run, and kept by every export."""

from pathlib import Path

import pytest

import ppl_rdf
from ppl_rdf.runs.playing import play
from ppl_rdf.runs.scenario import ExternalInput, Scenario
from ppl_rdf.runs.trace import Status
from tests.behaviour.drawn import bpmn, process
from tests.behaviour.game.constructs import MESSAGE, event, fitting, played, verdict
from tests.command import ppl

CASES = Path(__file__).parents[2] / "cases" / "control"
FLOWABLE = 'xmlns:flowable="http://flowable.org/bpmn"'


def done(library, **given):
    trace = play(library.catalog, Scenario(now=ExternalInput(**given)))
    assert trace.status is Status.SUCCEEDED
    steps = (each.step for each in trace.occurrences if each.status is Status.SUCCEEDED)
    return "".join(step for step in steps if len(step) == 1)


def test_a_task_is_skipped_on_its_expression(tmp_path):
    task = f'<userTask id="a" name="a" {FLOWABLE} flowable:skipExpression="${{n == 1}}"/>'
    library = bpmn(tmp_path, process("start a b end", task))
    assert played(library) == fitting(library, "ab", 3) == {"ab", "b"}
    assert [done(library, variables={"n": n}) for n in (1, 2)] == ["b", "ab"]


def test_instantiating_steps_are_alternative_starts(tmp_path):
    steps = '<receiveTask id="a" name="a" instantiate="true"/>'
    steps += '<eventBasedGateway id="first" instantiate="true"/>'
    steps += event("intermediateCatchEvent", "called", MESSAGE)
    library = bpmn(tmp_path, process("a z end; first called b z", steps))
    assert played(library) == fitting(library, "abz", 3) == {"az", "bz"}
    assert [done(library, events=[name]) for name in ("a", "called")] == ["az", "bz"]


def test_a_pool_that_an_instantiating_task_starts_need_not_start(tmp_path):
    flow = '<collaboration><messageFlow id="m" sourceRef="ask" targetRef="a"/></collaboration>'
    server = process("a b end2", '<receiveTask id="a" name="a" instantiate="true"/>', "q")
    library = bpmn(tmp_path, flow, process("start xor ask end; xor end"), server)
    assert verdict(library) == "sound" and not any(r.problems for r in library.check().results)


@pytest.mark.parametrize("suffix", ["ttl", "bpmn"])
@pytest.mark.parametrize("name", ["term-all", "skip-expr", "err-nocode", "mi-completion"])
def test_an_export_breaks_the_rule_that_its_source_does(tmp_path, name, suffix):
    export = tmp_path / f"export.{suffix}"
    assert ppl("convert", CASES / f"{name}.bpmn", "-o", export).status == 0
    (result,) = ppl_rdf.load(export).check_rules(CASES / f"{name}.rules").results
    assert result.verdict == "broken"
