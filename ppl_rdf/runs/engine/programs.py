"""What all instances of a procedure share: its token game, and indexes into it."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b

from ppl_rdf.behaviour.game import Game
from ppl_rdf.behaviour.game.moves import Environment, Move, Phase, Use
from ppl_rdf.flow.control_flow import loops
from ppl_rdf.model.sources import MessageFlow, Procedure
from ppl_rdf.model.steps import End, Task, Update
from ppl_rdf.runs.trace import Token

_ALL_OPEN = Environment(decide=lambda _: None, use=Use.RUN, threads=1)
_APART = (Phase.TRIGGER, Phase.LAPSE, Phase.UNDO)  # such a move is a group by itself


class Program:
    """What all instances of a procedure share: its token game, and indexes into it.

    Its game offers every branch of every choice. The moves of one step are a group.
    """

    def __init__(self, procedure: Procedure, messages: Sequence[MessageFlow]) -> None:
        self.procedure = procedure
        self.game = Game([procedure], environment=_ALL_OPEN)
        self.builder = self.game.pools[procedure.id]
        self.layout = self.builder.layout
        self.types = {parameter.name: parameter.object_type for parameter in procedure.parameters}
        self.on_data = procedure.cue is None and not any(
            isinstance(step, Update) or (isinstance(step, Task) and step.goal)
            for step in procedure.chart.steps
        )
        """Whether its variables are data that tasks overwrite, and not bound by matching."""
        self.flows_into: defaultdict[str, list[MessageFlow]] = defaultdict(list)
        self.flows_out_of: defaultdict[str, list[MessageFlow]] = defaultdict(list)
        for flow in messages:
            if flow.receiver.procedure == procedure.id:
                self.flows_into[flow.receiver.step].append(flow)
            if flow.sender.procedure == procedure.id:
                self.flows_out_of[flow.sender.step].append(flow)
        # Other failures are made when they happen.
        moves = (m for m in self.game.moves if m.phase is not Phase.FAIL or isinstance(m.step, End))
        self.ranks = {move: n for n, move in enumerate(sorted(moves, key=lambda m: m.takes[0]))}
        self.groups: dict[Move, int] = {}
        self.main_groups: dict[str, int] = {}
        for move, rank in self.ranks.items():
            apart = move.phase in _APART
            self.groups[move] = rank if apart else self.main_groups.setdefault(move.step.id, rank)

    @cached_property
    def watchers(self) -> Sequence[Sequence[tuple[Move, int]]]:
        """For each place, the moves that depend on it, and what a token there adds to their score.

        A move is enabled when its score is the number of places that it takes from. An inclusive
        join needs only one, and then has to look upstream.
        """
        watchers: list[list[tuple[Move, int]]] = [[] for _ in self.game.places]
        for move in self.ranks:
            for places, weight in ((move.takes, 1), (move.forbids, -1), (move.upstream or (), 0)):
                for place in places:
                    watchers[place].append((move, weight))
        return watchers

    @cached_property
    def looped(self) -> Container[str]:
        """The steps that can come round again."""
        return loops(self.procedure.chart)

    def competes(self, move: Move) -> bool:
        """Whether a move takes its token straight from a deferred choice."""
        return any(arc.source in self.layout.deferred for arc in move.arcs)

    # Saving

    @cached_property
    def places(self) -> Mapping[Token, int]:
        """Names for the places that outlast any change in how a game numbers them."""
        layout = self.layout
        places = {
            Token(step, f"arc {index}"): layout.after(arc)
            for step, arcs in layout.chart.incoming.items()
            if step not in layout.before
            for index, arc in enumerate(arcs)
        }
        for stage, table in (
            ("before", layout.before),
            ("heard", layout.heard),
            ("active", layout.active),
            ("due", layout.due),
            ("between", layout.between),
            ("round", layout.in_round),
            ("armed", layout.armed),
            ("undoing", layout.undoing),
            ("done", {step: done[0] for step, done in self.builder.undoing.done.items()}),
        ):
            places.update((Token(step, stage), place) for step, place in table.items())
        for step, later in layout.rearmed.items():
            places.update((Token(step, f"armed {n}"), place) for n, place in enumerate(later, 2))
        return places

    @cached_property
    def tokens(self) -> Mapping[int, Token]:
        return {place: token for token, place in self.places.items()}

    @cached_property
    def outline(self) -> str:
        chart = self.procedure.chart
        lines = [f"{step.id} {type(step).__name__} {step.scope}" for step in chart.steps]
        lines += [f"{arc.source} {arc.target}" for arc in chart.arcs]
        return blake2b("\n".join(sorted(lines)).encode(), digest_size=8).hexdigest()
