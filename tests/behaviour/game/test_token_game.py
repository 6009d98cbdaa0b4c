import pytest

from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Environment
from ppl_rdf.behaviour.statespace import StateSpace
from tests.behaviour.drawn import bpmn, process


@pytest.mark.parametrize("overhears", [False, True])
def test_a_signal_thrown_inside_comes_from_outside_only_if_overheard(tmp_path, overhears):
    signal = '<signalEventDefinition signalRef="s"/>'
    events = (
        f'<intermediateCatchEvent id="hear">{signal}</intermediateCatchEvent>'
        f'<intermediateThrowEvent id="tell">{signal}</intermediateThrowEvent>'
    )
    library = bpmn(tmp_path, '<signal id="s" name="S"/>', process("start hear tell end", events))
    game = Game([library.catalog.find("p")], environment=Environment(overhears=overhears))
    assert bool(StateSpace(game).successes) is overhears
