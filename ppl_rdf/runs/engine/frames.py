"""One running instance of a procedure: its tokens in the game, and its variables."""

from collections.abc import Iterable, Sequence

from ppl_rdf._util.frozen import changed
from ppl_rdf.model.conditions import Condition, condition_text, condition_variables
from ppl_rdf.model.terms import Argument
from ppl_rdf.runs.engine.agenda import Agenda
from ppl_rdf.runs.engine.programs import Program
from ppl_rdf.runs.engine.variables import Variables
from ppl_rdf.runs.logic.solver import Solver, Values, without
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.logic.world import World
from ppl_rdf.runs.trace import Activation, Binding, ConditionResult, Loop, WaitReason, Work


class BlockedError(Exception):
    """Raised, before anything is changed, by a step that has to wait."""

    def __init__(
        self,
        need: WaitReason,
        what: str,
        tests: Iterable[ConditionResult] = (),
        options: Iterable[str] = (),
    ) -> None:
        self.need, self.what = need, what
        self.tests, self.options = tuple(tests), tuple(sorted(set(options)))


class Frame:
    """`work` and `loops` are by the id of their step."""

    def __init__(self, number: int, program: Program, world: World) -> None:
        self.number = number
        self.program = program
        self.world = world
        self.procedure = program.procedure
        self.chart = program.procedure.chart
        self.agenda = Agenda(program, program.game.start)
        self.variables = Variables()
        self.work: dict[str, Work] = {}
        self.loops: dict[str, Loop] = {}

    def saved(self) -> Activation:
        program = self.program
        tokens = tuple(program.tokens[place] for place in self.agenda.tokens)
        work, loops = tuple(self.work.values()), tuple(self.loops.values())
        return Activation(self.number, program.outline, tokens, tuple(self.variables), work, loops)

    def solver(self) -> Solver:
        if self.procedure.source in self.world.typed_sources:
            return Solver(self.world, self.program.types)
        return Solver(self.world, on_data=self.program.on_data)

    def settle(self, argument: Argument) -> Argument:
        """An argument with its value, or with as much of it as is known."""
        values = self.variables.values_in([argument.value])
        return changed(argument, value=self.solver().settle(argument.value, values))

    def give(self, given: Values) -> None:
        """Takes values from outside: any data, or those of its variables that are unbound."""
        bindings = [Binding(*each) for each in given.items()]
        if self.program.on_data:
            self.variables.overwrite(bindings)
        else:
            own = (each for each in bindings if each.variable in self.program.types)
            self.variables.add([each for each in own if each.variable not in self.variables])

    def saw(self, condition: Condition, hidden: Sequence[str] = ()) -> tuple[Binding, ...]:
        """The bindings of a condition's variables, apart from those that its step binds anew."""
        names = (name for name in condition_variables(condition) if name not in hidden)
        return tuple(self.variables.latest(names))

    def test(
        self, condition: Condition, hidden: Sequence[str] = ()
    ) -> tuple[ConditionResult, Values]:
        """The outcome of a test, and the values that its first solution adds."""
        text, saw = condition_text(condition), self.saw(condition, hidden)
        values = {binding.variable: binding.value for binding in saw}
        try:
            solution = self.solver().first(condition, values)
        except UndecidedError as doubt:
            return ConditionResult(text, None, saw, remark=str(doubt)), {}
        return ConditionResult(text, solution is not None, saw), without(solution or {}, values)
