"""Where the events of a log can have brought a game, and by which moves."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.behaviour.game import Ending
from ppl_rdf.behaviour.game.moves import Move, State


class Segment(NamedTuple):
    """From one state to another: unrecorded moves, and then the event's, unless it is the end."""

    origin: State
    moves: tuple[Move, ...]


class StateSet:
    """The states that some events can lead to, and where each further event leads from there."""

    __slots__ = ("ending", "onward", "states")

    def __init__(self, states: Sequence[State]) -> None:
        self.states = states
        self.onward: dict[str, tuple[StateSet | None, Mapping[State, Segment]] | None] = {}
        self.ending: list[tuple[Ending, Segment]] | None = None
