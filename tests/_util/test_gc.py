"""What a search has built goes when it is done, without waiting for the collector."""

import gc

import ppl_rdf
from ppl_rdf.behaviour.game import Game
from tests.external import ROOT


def test_a_check_leaves_no_game_in_a_cycle():
    def games():
        return sum(isinstance(each, Game) for each in gc.get_objects())

    library = ppl_rdf.load(ROOT / "examples/behaviour/shipping.bpmn")
    gc.collect()
    gc.disable()
    try:
        before = games()
        assert not library.check().sound
        assert games() == before
    finally:
        gc.enable()
