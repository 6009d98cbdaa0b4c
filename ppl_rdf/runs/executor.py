"""Executing procedures, as the paper describes SPARK's executor.

    executor = Executor(library.catalog, {"choose_quote": lambda call: {"price": 1500, ...}})
    executor.tell('(Online "Web")')
    executor.do('(purchase_laptop "Ann" "light" $order)')
    trace = executor.run()

Each procedure's instance plays the token game, whose open choices its tests settle.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom, condition_text
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import CueKind, Task, TriggerKind
from ppl_rdf.model.terms import Constant, Term
from ppl_rdf.runs.engine import messages
from ppl_rdf.runs.engine.primitives import give_up
from ppl_rdf.runs.engine.resume import restore
from ppl_rdf.runs.engine.selection import ActualArgument, adopt, believe, select
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.engine.steps import advance
from ppl_rdf.runs.instructions import check_instruction
from ppl_rdf.runs.logic.solver import Solver
from ppl_rdf.runs.logic.updates import BeliefChange, read_atom, read_fact
from ppl_rdf.runs.logic.values import UndecidedError, from_python
from ppl_rdf.runs.logic.world import World
from ppl_rdf.runs.outside import Action
from ppl_rdf.runs.step_names import key
from ppl_rdf.runs.trace import (
    Instruction,
    Message,
    Occurrence,
    Status,
    Trace,
    Waiting,
    WaitReason,
)

__all__ = ["MAX_STEPS", "Executor"]

MAX_STEPS = 100_000


class Executor:
    """One agent: its beliefs, and the intentions that it is carrying out.

    `actions` perform primitive tasks, by label, action or step id. `functions` stand for the
    functions and predicates that a source defines by `imp:`. With `resume` it goes on from a trace.
    """

    def __init__(
        self,
        catalog: Catalog,
        actions: Mapping[str, Action] | None = None,
        *,
        functions: Mapping[str, Callable[..., Any]] | None = None,
        name: str = "run",
        resume: Trace | None = None,
    ) -> None:
        self.catalog = catalog
        self.name = resume.name if resume else name
        self._world = World(catalog, functions or {})
        self._run = Execution(catalog, self._world)
        self._given: dict[str, Term] = {}
        for action, function in (actions or {}).items():
            self.register(action, function)
        problems = [source for source in catalog.sources if source.problem]
        if resume:
            restore(self._run, resume)
            return
        for source in catalog.sources:
            if not source.problem or len(problems) == 1:
                self._load(source)

    def _load(self, source: Source) -> None:
        if source.problem:
            self._world.enter(source)
        for fact in source.facts:
            try:
                read = fact if source.problem else read_fact(self._world, fact, source.path)
            except InputError:  # one that needs an `imp:` is kept as it is written
                name = self._world.spellings.written(fact.predicate, source.path)
                read = Atom(name, fact.arguments)
            self._world.believe(read)

    # What it is told

    def register(self, name: str, action: Action) -> None:
        """From now on this function performs the tasks of this name, even those with procedures."""
        self._run.actions[key(name)] = action
        self._run.wake_blocked()

    def choose(self, step: str, choice: str | Sequence[str]) -> None:
        """Settles a choice that no test does: always, or with a list once for each in turn."""
        self._run.choices[key(step)] = choice
        self._run.wake_blocked()

    def repeat(self, step: str, rounds: int) -> None:
        """Gives the number of rounds of a repeating step that no test settles."""
        self._run.rounds[key(step)] = rounds
        self._run.wake_blocked()

    def tell(self, *facts: Atom | str) -> None:
        """Adds facts, which may end waits and start procedures."""
        believe(self._run, [BeliefChange(read_fact(self._world, fact), True) for fact in facts])

    def retract(self, *facts: Atom | str) -> None:
        """Removes facts from the beliefs."""
        believe(self._run, [BeliefChange(read_fact(self._world, fact), False) for fact in facts])

    def assign(self, variables: Mapping[str, object]) -> None:
        """Gives values to data, and to unbound variables of intentions, now and as they start."""
        try:
            given = {name: from_python(value) for name, value in variables.items()}
        except UndecidedError as fault:
            raise InputError.at(f"a variable cannot have this value: {fault}") from None
        self._given |= given
        for frame in self._run.frames.values():
            if self._run.caller(frame) is None:
                frame.give(given)
        self._run.wake_blocked()

    def deliver(self, message: Message | str) -> None:
        """Brings a message, timer or signal, by its own name or that of the step that waits."""
        message = Message(message) if isinstance(message, str) else message._replace(sender=None)
        signal = message._replace(kind=TriggerKind.SIGNAL)
        heard = not message.step and messages.broadcast(self._run, signal)
        if not heard and message.kind is not TriggerKind.SIGNAL:
            messages.post(self._run, message)

    def expect(self, partner: Procedure) -> None:
        """Says that a pool runs elsewhere, so every step that it sends to waits for `deliver`."""
        self._run.partners.add(partner.ref)

    def pace(self, may_begin: Callable[[Task, int], bool]) -> None:
        """From now on a primitive task begins only if this says so, given its occurrence's number.

        Whatever waits looks again.
        """
        self._run.may_begin = may_begin
        self._run.wake_blocked()

    def instruct(self, instruction: Instruction) -> None:
        """Gives a new value to an argument of a step, for each time that it begins from now on."""
        check_instruction(self.catalog, instruction)
        self._run.instructions.append(instruction)

    # Intentions

    def do(self, goal: Atom | str) -> None:
        """Intends an action or goal, such as `(purchase "Ann" $order)`, by its first procedure."""
        atom = read_atom(self._world, goal)
        self._intend(self._ways_to(atom), atom.arguments, condition_text(atom))

    def applies(self, goal: Atom) -> bool:
        """Whether it has a procedure that it could begin just now, for a goal with no variables."""
        try:
            chosen, _ = select(
                self._run, self._ways_to(goal), [*map(ActualArgument, goal.arguments)]
            )
        except (UnknownNameError, UndecidedError):
            return False
        return chosen is not None

    def _ways_to(self, atom: Atom) -> Sequence[Procedure]:
        cues = [cue for cue in self.catalog.cued if cue[0] in (CueKind.DO, CueKind.ACHIEVE)]
        spelt = {cue: (cue[1].key, str(cue[1]), f"{cue[1].space}.{cue[1].key}") for cue in cues}
        fitting = [cue for cue in cues if atom.predicate in spelt[cue]]
        if not fitting:
            raise UnknownNameError(
                "action with a procedure", atom.predicate, (str(n) for _, n in cues)
            )
        if len(fitting) > 1:
            raise AmbiguousNameError("action", atom.predicate, (spelt[cue][2] for cue in fitting))
        return self.catalog.cued[fitting[0]]

    def start(self, procedure: Procedure | str) -> None:
        """Intends a procedure. Its cue takes its values from `assign`."""
        if isinstance(procedure, str):
            procedure = self.catalog.find(procedure)
        self.prepare(procedure)
        formals = procedure.cue.arguments if procedure.cue else ()
        self._intend([procedure], [formal.value for formal in formals], procedure.name)

    def prepare(self, procedure: Procedure) -> None:
        """Takes the objects and facts of the planning problem whose network this is, if any."""
        source = self.catalog.by_path[procedure.source]
        if source.problem and source.path not in self._world.typed_sources:
            self._load(source)

    def _intend(self, procedures: Sequence[Procedure], terms: Sequence[Term], text: str) -> None:
        run = self._run
        try:
            actuals = [
                ActualArgument(Solver(self._world).settle(term, self._given)) for term in terms
            ]
            chosen, passed_over = select(run, procedures, actuals, given=self._given)
        except UndecidedError as fault:
            raise InputError.at(f"{text} cannot start: {fault}") from None
        if chosen:
            adopt(run, chosen, next(chosen.solutions), passed_over=passed_over)
            return
        reason = Constant(f"no procedure for {text} applies")
        refused = Occurrence(run.next, procedures[0].ref, status=Status.SKIPPED, reason=reason)
        run.record(refused._replace(passed_over=tuple(passed_over)))

    # Running

    def step(self) -> bool:
        """Takes one step of one intention. Returns False if none can go on."""
        run = self._run
        while run.ready:
            frame = run.frames[next(iter(run.ready))]
            if advance(run, frame):
                return True
            del run.ready[frame.number]
            if frame.agenda.is_blocked:
                run.watching.add(frame.number)
        unmet = next((wait for wait in self.waiting if wait.need is WaitReason.PRECONDITION), None)
        if unmet:
            give_up(run, unmet)
        return unmet is not None

    def run(self, limit: int = MAX_STEPS) -> Trace:
        """Goes on until nothing can, or for `limit` steps, after which the run is still active."""
        for _ in range(limit):
            if not self.step():
                break
        return self.trace

    # What it has done

    @property
    def waiting(self) -> Sequence[Waiting]:
        """What it is waiting for, as far as it has looked. That is all, once `step` is False."""
        frames = (self._run.frames[number] for number in sorted(self._run.watching))
        return [wait for frame in frames for wait in frame.agenda.waiting]

    @property
    def occurrences(self) -> Sequence[Occurrence]:
        """The run's own list, which grows. Looking at it costs nothing, unlike `trace`."""
        return self._run.occurrences

    @property
    def beliefs(self) -> Iterable[Atom]:
        """The facts that are believed now."""
        return self._world.beliefs

    @property
    def sent(self) -> Sequence[Message]:
        """The messages and signals that it has sent, oldest first. They suit `deliver`."""
        return self._run.sent

    @property
    def status(self) -> Status:
        """How far the run has come."""
        run = self._run
        if run.ready:
            return Status.ACTIVE
        roots = [each for each in run.occurrences if each.parent is None]
        if any(each.reason is not None and each.cause is None for each in roots):
            return Status.FAILED
        # A pool whose first message never came has not been left unfinished.
        begun = {each.parent for each in run.occurrences}
        unneeded = any(each.status is Status.SUCCEEDED for each in roots)
        if any(number in begun or not unneeded for number in run.frames):
            return Status.WAITING if run.watching else Status.STUCK
        failed = any(each.reason is not None for each in roots)
        return Status.FAILED if failed else Status.SUCCEEDED

    @property
    def trace(self) -> Trace:
        """The run so far, with all that it takes to resume it."""
        run = self._run
        order = [*run.ready, *(number for number in run.frames if number not in run.ready)]
        return Trace(
            self.name,
            self.status,
            tuple(run.occurrences),
            tuple(self.waiting),
            tuple(run.frames[number].saved() for number in order),
            tuple(self._world.beliefs),
            tuple(run.sent),
            tuple(run.inbox),
            tuple(run.instructions),
        )
