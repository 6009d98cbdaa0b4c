"""One running instance of a procedure: its tokens in the game, and its variables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import blake2b

from ppl_rdf.behaviour.game import Game, fire
from ppl_rdf.behaviour.moves import Move, Phase, Setting
from ppl_rdf.model.conditions import Condition, condition_text, condition_variables
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Step, Task, Update
from ppl_rdf.runs.logic.solving import Solver, Values, without
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.logic.world import World
from ppl_rdf.runs.trace import Activation, Binding, Loop, Need, Test, Token, Waiting, Work

_ALL_OPEN = Setting(decide=lambda _: None)


class BlockedError(Exception):
    """Raised, before anything is changed, by a step that has to wait."""

    def __init__(
        self, need: Need, what: str, tests: Iterable[Test] = (), options: Iterable[str] = ()
    ) -> None:
        self.need, self.what, self.tests, self.options = (
            need,
            what,
            tuple(tests),
            tuple(sorted(set(options))),
        )


class Program:
    """What all instances of a procedure share. Its game offers every branch of every choice."""

    def __init__(self, procedure: Procedure) -> None:
        self.procedure = procedure
        self.game = Game([procedure], setting=_ALL_OPEN)
        self.stepper = self.game.pools[procedure.id]
        self.board = self.stepper.board
        self.types = {parameter.name: parameter.object_type for parameter in procedure.parameters}
        self.on_data = procedure.cue is None and not any(
            isinstance(step, Update) or (isinstance(step, Task) and step.goal)
            for step in procedure.chart.steps
        )
        """Whether its variables are data that tasks overwrite, and not bound by matching."""

    @cached_property
    def places(self) -> Mapping[Token, int]:
        """Names for the places that outlast any change in how a game numbers them."""
        board = self.board
        places = {
            Token(step, f"arc {index}"): board.after(arc)
            for step, arcs in board.chart.incoming.items()
            if step not in board.before
            for index, arc in enumerate(arcs)
        }
        for stage, table in (
            ("before", board.before),
            ("heard", board.heard),
            ("active", board.active),
            ("due", board.due),
            ("between", board.between),
            ("round", board.in_round),
            ("armed", board.armed),
        ):
            places.update((Token(step, stage), place) for step, place in table.items())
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


class Frame:
    """`tokens` are in the order in which they get to move. `work` and `loops` are by step id."""

    def __init__(self, number: int, program: Program, world: World) -> None:
        self.number = number
        self.program = program
        self.world = world
        self.procedure = program.procedure
        self.chart = program.procedure.chart
        self.tokens = list(program.game.start)
        self.variables: list[Binding] = []
        self.work: dict[str, Work] = {}
        self.loops: dict[str, Loop] = {}
        self.waiting: list[Waiting] = []

    def saved(self) -> Activation:
        program = self.program
        tokens = tuple(program.tokens[place] for place in self.tokens)
        work, loops = tuple(self.work.values()), tuple(self.loops.values())
        return Activation(self.number, program.outline, tokens, tuple(self.variables), work, loops)

    # Variables

    @property
    def values(self) -> Values:
        return {binding.variable: binding.value for binding in self.variables}

    def solver(self) -> Solver:
        if self.procedure.source in self.world.typed_sources:
            return Solver(self.world, self.program.types)
        return Solver(self.world, on_data=self.program.on_data)

    def assign(self, bindings: Sequence[Binding]) -> None:
        """Overwrites data. The list is changed in place, since a callee may share it."""
        names = {binding.variable for binding in bindings}
        self.variables[:] = [b for b in self.variables if b.variable not in names] + [*bindings]

    def give(self, given: Values) -> None:
        """Takes values from outside: any data, or those of its variables that are unbound."""
        if self.program.on_data:
            self.assign([Binding(*each) for each in given.items()])
        elif given:
            wanted = self.program.types.keys() - self.values.keys()
            self.variables += [Binding(*each) for each in given.items() if each[0] in wanted]

    def saw(self, condition: Condition, hidden: Sequence[str] = ()) -> tuple[Binding, ...]:
        latest = {binding.variable: binding for binding in self.variables}
        names = dict.fromkeys(condition_variables(condition))
        return tuple(latest[name] for name in names if name in latest and name not in hidden)

    def test(self, condition: Condition, hidden: Sequence[str] = ()) -> tuple[Test, Values]:
        """The outcome of a test, and the values that its first solution adds."""
        text, saw = condition_text(condition), self.saw(condition, hidden)
        values = without(self.values, hidden)
        try:
            solution = self.solver().first(condition, values)
        except UndecidedError as doubt:
            return Test(text, None, saw, remark=str(doubt)), {}
        return Test(text, solution is not None, saw), without(solution or {}, values)

    # Tokens

    def offers(self) -> Iterator[Sequence[Move]]:
        """The enabled moves, a group for each step: handlers first, then in the tokens' order."""
        turn = {place: index for index, place in reversed(list(enumerate(self.tokens)))}
        owners = {self.program.places[work.token]: step for step, work in self.work.items()}
        groups: dict[tuple[str, Phase | None], list[Move]] = {}
        for move in self.program.game.enabled(tuple(sorted(self.tokens))):
            step = move.step
            # Failures are made when they happen, and a task keeps the token that it began with.
            free = all(owners.get(place, step.id) == step.id for place in move.takes)
            if free and (move.phase is not Phase.FAIL or isinstance(step, End)):
                apart = move.phase if move.phase in (Phase.TRIGGER, Phase.LAPSE) else None
                groups.setdefault((step.id, apart), []).append(move)

        def urgency(moves: Sequence[Move]) -> int:
            first = moves[0]
            held = (turn[place] for place in first.takes if place in turn)
            return -1 if first.phase is Phase.TRIGGER else min(held)

        return iter(sorted(groups.values(), key=urgency))

    def fire(self, move: Move, *, yields: bool) -> None:
        """New tokens move first, so a branch runs on until it waits or `yields` its turn."""
        left = Counter(fire(tuple(sorted(self.tokens)), move)) - Counter(move.puts)
        kept = []
        for place in reversed(self.tokens):
            if left[place]:
                left[place] -= 1
                kept.append(place)
        kept.reverse()
        self.tokens = [*kept, *move.puts] if yields else [*move.puts, *kept]

    def inside(self, step: Step, scope: str) -> bool:
        return step.id == scope or scope in self.chart.enclosing(step)
