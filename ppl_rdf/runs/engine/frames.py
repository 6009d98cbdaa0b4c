"""One running instance of a procedure: its tokens in the game, and its variables."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.model.conditions import Condition, condition_text, condition_variables
from ppl_rdf.model.terms import Argument, Term, term_variables
from ppl_rdf.runs.engine.agenda import Agenda
from ppl_rdf.runs.engine.programs import Program
from ppl_rdf.runs.logic.solver import Solver, Values, without
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.logic.world import World
from ppl_rdf.runs.trace import Activation, Binding, ConditionResult, LoopState, WaitReason, Work


class Variables:
    """The bindings of one procedure instance, or of several that share their data.

    A step looks up only those that it mentions, so it costs the same however many there are.
    """

    def __init__(self) -> None:
        self._stacks: dict[str, list[Binding]] = {}  # a later binding hides an earlier one

    def __iter__(self) -> Iterator[Binding]:
        return (binding for stack in self._stacks.values() for binding in stack)

    def __contains__(self, name: object) -> bool:
        return name in self._stacks

    def add(self, bindings: Iterable[Binding]) -> None:
        for binding in bindings:
            self._stacks.setdefault(binding.variable, []).append(binding)

    def overwrite(self, bindings: Iterable[Binding]) -> None:
        for binding in bindings:
            self._stacks.pop(binding.variable, None)
            self._stacks[binding.variable] = [binding]

    def forget(self, is_over: Callable[[Binding], bool]) -> bool:
        """Removes some bindings, which uncovers any that they hid. Returns whether it found any."""
        over = list(filter(is_over, self))
        for binding in over:
            self._stacks[binding.variable].remove(binding)
            if not self._stacks[binding.variable]:
                del self._stacks[binding.variable]
        return bool(over)

    def latest(self, names: Iterable[str]) -> list[Binding]:
        """The binding of each of these variables that has one."""
        return [self._stacks[name][-1] for name in dict.fromkeys(names) if name in self._stacks]

    def values(self, names: Iterable[str] | None = None) -> Values:
        """The values of these variables, or of all."""
        latest = self.latest(self._stacks if names is None else names)
        return {binding.variable: binding.value for binding in latest}

    def values_in(self, terms: Iterable[Term]) -> Values:
        return self.values(name for term in terms for name in term_variables(term))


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
    """One running instance of a procedure.

    `work` and `loops` are by the id of their step.
    """

    def __init__(self, number: int, program: Program, world: World) -> None:
        self.number = number
        self.program = program
        self.world = world
        self.procedure = program.procedure
        self.chart = program.procedure.chart
        self.agenda = Agenda(program, program.game.start)
        self.variables = Variables()
        self.work: dict[str, Work] = {}
        self.loops: dict[str, LoopState] = {}

    def saved(self) -> Activation:
        program = self.program
        tokens = tuple(program.tokens[place] for place in self.agenda.tokens)
        work, loops = tuple(self.work.values()), tuple(self.loops.values())
        return Activation(self.number, program.outline, tokens, tuple(self.variables), work, loops)

    def solver(self) -> Solver:
        if self.procedure.source in self.world.typed_sources:
            return Solver(self.world, self.program.types)
        return Solver(self.world, on_data=self.program.on_data, path=self.procedure.source)

    def settle(self, argument: Argument) -> Argument:
        """An argument with its value, or with as much of it as is known."""
        values = self.variables.values_in([argument.value])
        return replace(argument, value=self.solver().settle(argument.value, values))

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
