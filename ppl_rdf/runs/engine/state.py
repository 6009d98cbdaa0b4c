"""Everything that changes in a run, and the changes that all kinds of step share."""

from bisect import bisect_left
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from ppl_rdf.behaviour.game.catching import catching
from ppl_rdf.behaviour.game.moves import Move, Phase
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, Handler, ProcedureRef, Start, Step, Task, TriggerKind
from ppl_rdf.model.terms import Term
from ppl_rdf.runs.engine.frames import Frame
from ppl_rdf.runs.engine.programs import Program
from ppl_rdf.runs.logic.solver import Values, without
from ppl_rdf.runs.logic.values import UndecidedError
from ppl_rdf.runs.logic.world import World
from ppl_rdf.runs.outside import Action
from ppl_rdf.runs.step_names import step_names
from ppl_rdf.runs.trace import Binding, Instruction, Message, Occurrence, Status, Work

_T = TypeVar("_T")


class Execution:
    """All that changes in a run.

    Frames are known by the number of their procedure's occurrence.
    """

    def __init__(self, catalog: Catalog, world: World) -> None:
        self.catalog = catalog
        self.world = world
        self.occurrences: list[Occurrence] = []
        self.frames: dict[int, Frame] = {}
        self.ready: OrderedDict[int, None] = OrderedDict()
        self.watching: set[int] = set()  # frames that any change may let move
        self.clock = 0  # how often a frame has had its turn
        self.changed_at = 0  # when anything last changed that a blocked step may be waiting for
        self.callees: dict[int, int] = {}  # for the occurrence of a task, the frame that it runs
        self.intended: set[ProcedureRef] = set()
        self.partners: set[ProcedureRef] = set()  # pools that run elsewhere
        self.may_begin: Callable[[Task, int], bool] | None = None
        self.sent: list[Message] = []
        self.inbox: list[Message] = []
        self.instructions: list[Instruction] = []
        self.actions: dict[str, Action] = {}
        self.choices: dict[str, Sequence[str] | str] = {}
        self.rounds: dict[str, int] = {}
        self.tried: Counter[tuple[str, tuple[Term, ...]]] = Counter()
        self.reactions: dict[str, list[Procedure]] = {}  # to a new fact, by its predicate
        for (kind, predicate), procedures in catalog.cued.items():
            if kind in (CueKind.NEW_FACT, CueKind.SYNCHRONOUS):
                self.reactions.setdefault(world.spellings.of(predicate), []).extend(procedures)
        self._programs: dict[ProcedureRef, Program] = {}
        self._named: defaultdict[str, list[int]] = defaultdict(list)

    # Occurrences

    def record(self, occurrence: Occurrence) -> int:
        self.occurrences.append(occurrence)
        if occurrence.step:
            for name in step_names(self.step_of(occurrence.number)):
                self._named[name].append(occurrence.number)
        elif occurrence.parent is None:
            self.intended.add(occurrence.procedure)
        else:
            self.callees[occurrence.parent] = occurrence.number
        return occurrence.number

    @property
    def next(self) -> int:
        """The number that the next occurrence will have."""
        return len(self.occurrences)

    def begin(self, frame: Frame, step: Step, **details: Any) -> int:
        return self.record(
            Occurrence(self.next, frame.procedure.ref, step.id, frame.number, **details)
        )

    def amend(self, number: int, **details: Any) -> None:
        self.occurrences[number] = self.occurrences[number]._replace(**details)

    def extend(self, number: int, **details: Iterable[object]) -> None:
        old = self.occurrences[number]
        self.amend(number, **{name: (*getattr(old, name), *new) for name, new in details.items()})

    def step_of(self, number: int) -> Step:
        occurrence = self.occurrences[number]
        return self.catalog.procedures[occurrence.procedure].chart[occurrence.step]

    def note_attempt(self, number: int) -> None:
        """Counts a planning action that has been done, by its objects."""
        done = self.occurrences[number]
        if done.step and done.status is Status.SUCCEEDED and self.world.typed_sources:
            step = self.step_of(number)
            if isinstance(step, Task):
                self.tried[step.event_type.key, tuple(each.value for each in done.arguments)] += 1

    def given(self, table: Mapping[str, _T], step: Step, number: int) -> tuple[_T | None, int]:
        """A table's entry for a step, and how many steps of that name began before this one."""
        for name in step_names(step) if table else ():
            if name in table:
                return table[name], bisect_left(self._named[name], number)
        return None, 0

    def choice(self, step: Step, number: int) -> str | None:
        answers, turn = self.given(self.choices, step, number)
        if answers is None or isinstance(answers, str):
            return answers
        return answers[turn] if turn < len(answers) else None

    # Variables

    def bind(self, frame: Frame, values: Values, by: int) -> None:
        if values:
            bindings = [Binding(name, value, by) for name, value in values.items()]
            if frame.program.on_data:
                frame.variables.overwrite(bindings)
            else:
                frame.variables.add(bindings)
            self.extend(by, bindings=bindings)
            self.changed_at = self.clock

    def unbind(self, frame: Frame, steps: Iterable[str]) -> None:
        """Forgets what these steps, and those inside them, have bound by matching."""

        def is_over(binding: Binding) -> bool:
            if binding.by is None or self.occurrences[binding.by].parent != frame.number:
                return False
            step = self.step_of(binding.by)
            return not local.isdisjoint((step.id, *frame.chart.enclosing(step)))

        local = set(steps)
        if not frame.program.on_data and frame.variables.forget(is_over):
            self.changed_at = self.clock

    # Frames

    def program(self, procedure: Procedure) -> Program:
        if procedure.ref not in self._programs:
            messages = self.catalog.by_path[procedure.source].messages
            self._programs[procedure.ref] = Program(procedure, messages)
        return self._programs[procedure.ref]

    def frame(self, procedure: Procedure) -> Frame:
        """A frame that is not yet part of the run."""
        return Frame(self.next, self.program(procedure), self.world)

    def caller(self, frame: Frame) -> tuple[Frame, int] | None:
        """The frame that called this one, and the occurrence of its task."""
        task = self.occurrences[frame.number].parent
        number = None if task is None else self.occurrences[task].parent
        return None if task is None or number is None else (self.frames[number], task)

    def wake(self, number: int, *, first: bool = False) -> None:
        self.watching.discard(number)
        self.ready[number] = None
        if first:
            self.ready.move_to_end(number, last=False)

    def wake_blocked(self) -> None:
        """Lets everything that waits look again."""
        self.changed_at = self.clock
        for number in sorted(self.watching):
            self.wake(number)

    def drop(self, frame: Frame) -> None:
        del self.frames[frame.number]
        self.ready.pop(frame.number, None)
        self.watching.discard(frame.number)

    # Moves

    def hold(self, frame: Frame, number: int, place: int) -> None:
        """Notes that an occurrence lasts for as long as this place keeps its token."""
        step = self.occurrences[number].step
        frame.work[step] = Work(number, frame.program.tokens[place])
        frame.agenda.reserve(place, step)

    def fire(self, frame: Frame, move: Move) -> None:
        """Makes a move, and cancels whatever it clears away."""
        layout = frame.program.layout
        for arc in move.arcs:
            if arc.source in layout.deferred:
                choice = frame.chart[arc.source]
                self.begin(frame, choice, status=Status.SUCCEEDED, took=(arc.target,))
        # Places are numbered along the chart, so a move to a lower one goes round a loop.
        repeats = move.phase is Phase.PASS and bool(move.puts) and move.puts[0] <= move.takes[0]
        yields = repeats and not any(frame.chart[s].contiguous for s in frame.work)
        frame.agenda.fire(move, yields=yields)
        if yields:
            self.ready.move_to_end(frame.number)
        if move.clears:
            places = frame.program.places
            gone = [step for step, work in frame.work.items() if places[work.token] in move.clears]
            self._cancel([frame.work.pop(step).occurrence for step in gone])
            gone = [step for step in frame.loops if layout.active[step] in move.clears]
            self._cancel([frame.loops.pop(step).occurrence for step in gone])

    def _cancel(self, numbers: list[int]) -> None:
        for number in numbers:
            if self.occurrences[number].status is Status.ACTIVE:
                self.amend(number, status=Status.CANCELLED)
            if number in self.callees:
                numbers.append(self.callees[number])
            if frame := self.frames.get(number):
                self.drop(frame)
                numbers += _under_way(frame)

    def fail(
        self,
        frame: Frame,
        number: int,
        reason: Term,
        error: str = "",
        kind: TriggerKind = TriggerKind.FAILURE,
    ) -> None:
        """An occurrence fails: to the nearest handler that fits, else with its procedure."""
        step = self.step_of(number)
        handler, values = self._handler(frame, step, reason, error, kind)
        spared = set(frame.chart.enclosing(handler)) if handler else set()
        scopes = (s for s in frame.chart.enclosing(step) if s in frame.work and s not in spared)
        for each in (number, *(frame.work[scope].occurrence for scope in scopes)):
            self.amend(each, status=Status.FAILED, reason=reason, error=error)
        if handler is None:
            self._cancel(_under_way(frame))
            self.close(frame, status=Status.FAILED, reason=reason, error=error)
            return
        puts, clears = frame.program.builder.caught(handler, interrupts=True)
        self.fire(frame, Move(frame.procedure, step, Phase.FAIL, (), puts, clears=clears))
        if isinstance(handler, Handler):
            self.unbind(frame, [handler.host])
        self.bind(frame, values, number)

    def _handler(
        self, frame: Frame, step: Step, reason: Term, error: str, kind: TriggerKind
    ) -> tuple[Handler | Start | None, Values]:
        situations = catching(frame.program.layout, step, kind, error)
        found = next(each for situation, each in situations if situation.holds(frame.agenda))
        for handler in found.handlers:
            pattern = next((t.pattern for t in handler.triggers if t.pattern is not None), None)
            if pattern is None:
                return handler, {}
            values = frame.variables.values_in([pattern])
            try:
                matched = frame.solver().match(pattern, reason, values)
            except UndecidedError:
                continue
            if matched is not None:
                return handler, without(matched, values)
        return None, {}

    def close(self, frame: Frame, **details: Any) -> None:
        """Ends a procedure, and lets its caller go on."""
        self.amend(frame.number, **details)
        self.drop(frame)
        if called_from := self.caller(frame):
            caller, task = called_from
            caller.agenda.recall(self.occurrences[task].step)
            self.wake(caller.number, first=True)


def _under_way(frame: Frame) -> list[int]:
    working = [work.occurrence for work in frame.work.values()]
    return working + [loop.occurrence for loop in frame.loops.values()]
