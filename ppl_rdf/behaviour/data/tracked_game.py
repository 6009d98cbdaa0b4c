"""The game whose states hold what is known of the variables that can change an answer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ppl_rdf.behaviour.data.bdd import ALWAYS
from ppl_rdf.behaviour.data.free_tests import constant_loop
from ppl_rdf.behaviour.data.guards import CaseEndings, GuardBuilder
from ppl_rdf.behaviour.data.knowledge import Memory
from ppl_rdf.behaviour.data.procedure import Cell, ProcedureData
from ppl_rdf.behaviour.game import Game, permits
from ppl_rdf.behaviour.game.moves import Environment, Guard, Move, State
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.sources import MessageFlow, Procedure
from ppl_rdf.model.steps import Step


class TrackedGame(Game):
    """A `Game` with a guard on each move. `pools` has each procedure's data, and its calls'.

    `unfixed` makes the same game without the user's word that some variables keep their values.
    """

    def __init__(
        self,
        pools: Sequence[tuple[ProcedureData, CaseEndings]],
        messages: Iterable[MessageFlow],
        environment: Environment,
        unfixed: Callable[[], Game] | None = None,
    ) -> None:
        super().__init__([data.procedure for data, _ in pools], messages, environment)
        self.unfixed = unfixed
        self._data: Mapping[str, ProcedureData] = {data.procedure.id: data for data, _ in pools}
        memory = Memory(len(self.places))
        self._guards = {
            data.procedure.id: GuardBuilder(self, memory, data, cases) for data, cases in pools
        }
        self.moves = [
            each for move in self.moves for each in self._guards[move.procedure.id].guarded(move)
        ]
        known = ALWAYS
        for builder in self._guards.values():
            known = builder.opening(known)
        self.start = memory.state(self.start, known)
        self._knowing: dict[tuple[int, Cell], Guard] = {}

    def enabled(self, state: State) -> list[Move]:
        return [move for move in super().enabled(tuple(state)) if permits(state, move)]

    def refused(self, state: State) -> list[Move]:
        return [move for move in super().enabled(tuple(state)) if not permits(state, move)]

    def knowing(self, state: State, place: int, tests: Cell) -> State | None:
        if not tests:
            return state
        if (guard := self._knowing.get((place, tests))) is None:
            builder = self._guards[self.places[place].procedure.id]
            guard = self._knowing[place, tests] = builder.case_guard(tests, place)
        return guard.after(state, state) if guard.permits(state) else None

    def _simplifications(self, procedure: Procedure, step: Step) -> Iterator[Simplification]:
        yield from super()._simplifications(procedure, step)
        for what in self._data[procedure.id].untracked(step):
            yield Simplification(f"{what} are too many to be taken together", Bias.ADDS)
        if reason := self._data[procedure.id].doubts.get(step.id):
            yield Simplification(reason, Bias.ADDS)
            if name := constant_loop(self._data[procedure.id].writes, step):
                yield Simplification(f"the loop may never end, as `{name}` is a constant")
