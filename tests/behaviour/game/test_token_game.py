from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.statespace import StateSpace
from tests.behaviour.drawn import bpmn, process


def test_a_signal_that_is_thrown_inside_can_also_come_from_another_instance(tmp_path):
    signal = '<signalEventDefinition signalRef="s"/>'
    events = (
        f'<intermediateCatchEvent id="hear">{signal}</intermediateCatchEvent>'
        f'<intermediateThrowEvent id="tell">{signal}</intermediateThrowEvent>'
    )
    library = bpmn(tmp_path, '<signal id="s" name="S"/>', process("start hear tell end", events))
    game = Game([library.catalog.find("p")])
    assert StateSpace(game).successes
