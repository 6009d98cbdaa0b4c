"""One actor: an executor that takes turns, with what it waits for and has agreed to do."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ppl_rdf.agents.joint.log import Act
from ppl_rdf.agents.joint.operators import goal_of, service_text
from ppl_rdf.model.conditions import Atom, condition_text
from ppl_rdf.model.steps import End, ProcedureRef, Step, Task, WaitKind
from ppl_rdf.model.terms import Term
from ppl_rdf.runs.executor import Executor
from ppl_rdf.runs.trace import Occurrence, Service, Status, Trace
from ppl_rdf.runs.trace_text import reason_text


@dataclass(eq=False)
class Agreement:
    """A service that `helper` has taken on, for the step `origin` of `asker`."""

    asker: "Actor"
    helper: "Actor"
    service: Term
    origin: Occurrence
    spoken: bool = True  # and not just understood, on seeing the other wait
    status: Status = Status.ACTIVE
    reason: str = ""  # why the helper gave up
    intention: int | None = None  # the helper's occurrence that carries it out
    during: int | None = None  # the helper's wait, or the end of its plan, when that began
    expected: bool = False  # it began at a wait for this very request


@dataclass(eq=False)
class PendingWait:
    """A wait that has begun: of an operator, or of a pool's step for a message."""

    kind: WaitKind
    subject: str
    partner: "Actor | None"  # None stands for anyone
    occurrence: Occurrence  # for a message, that of the procedure
    service: Term | None = None
    agreement: Agreement | None = None
    pool: ProcedureRef | None = None  # the sender of the message
    idle: int = 0  # rounds since it began or was last asked about
    asked_in: int = 0
    hopeless: bool = False  # the partner has opted out, or the request is no longer expected


class Actor:
    """An executor that takes turns with others.

    In a turn it does or says one thing. Tests, calls and the ends of waits take no time.
    """

    def __init__(
        self,
        name: str,
        executor: Executor,
        takes_time: Callable[[Task], bool],
        record: Callable[..., None],
    ) -> None:
        self.name = name
        self.executor = executor
        self.free = True  # whether it can still act in this turn
        self.waits: dict[int, PendingWait] = {}  # of operators, by their occurrences
        self.awaited_messages: dict[tuple[int, str], PendingWait] = {}
        self.promised: list[Agreement] = []  # not begun
        self.unexpected: list[Agreement] = []  # not yet matched by a wait for a request
        self.owed: list[Agreement] = []  # to it, and not yet waited for
        self._serving: list[Agreement] = []
        self._begun: list[Agreement] = []
        self._takes_time, self._record = takes_time, record
        self._seen = 0
        self._acting: list[int] = []
        self._unasked: defaultdict[str, list[int]] = defaultdict(list)
        self._plans: set[int] = set()  # its intentions, apart from services
        self._last_end: int | None = None

    def turn(self) -> Iterator[None]:
        """Yields after each step. It takes up a promise only when all else is waiting or over."""
        self.free = True
        yield from self.proceed()
        while self.free and self.promised:
            self._take_up(min(self.promised, key=self.unexpected.__contains__))
            yield
            yield from self.proceed()

    def proceed(self) -> Iterator[None]:
        self._take_note()
        self.executor.pace(self._may_begin)
        while self.executor.step():
            self._take_note()
            yield
        occurrences = self.executor.occurrences
        self.waits = {n: w for n, w in self.waits.items() if occurrences[n].status is Status.ACTIVE}

    def _may_begin(self, task: Task, number: int) -> bool:
        if not self._takes_time(task):
            return True
        if not self.free:
            return False
        self.free = False
        self._acting.append(number)
        self._unasked[task.event_type.key].append(number)
        return True

    def step_of(self, occurrence: Occurrence) -> Step | None:
        chart = self.executor.catalog.procedures[occurrence.procedure].chart
        return chart.by_id.get(occurrence.step)

    def goal_in(self, occurrence: Occurrence) -> Atom | None:
        """The action that an occurrence of a task or procedure performs."""
        cue = self.executor.catalog.procedures[occurrence.procedure].cue
        done = self.step_of(occurrence) or cue
        if (action := getattr(done, "event_type", None)) is None:
            return None
        return Atom(action.key, tuple(each.value for each in occurrence.arguments))

    def _take_note(self) -> None:
        occurrences = self.executor.occurrences
        for each in occurrences[self._seen :]:
            self._note_beginning(each)
        self._seen = len(occurrences)
        for number in [n for n in self._acting if occurrences[n].status is not Status.ACTIVE]:
            self._acting.remove(number)
            self._note_deed(occurrences[number])
        for agreement in list(self._serving):
            ended = occurrences[agreement.intention or 0]
            if ended.status is not Status.ACTIVE:
                self._serving.remove(agreement)
                self._close(agreement, reason_text(ended.reason) if ended.reason else None)
                self.executor.pace(self._may_begin)  # a wait may have been held back for it

    def _note_beginning(self, occurrence: Occurrence) -> None:
        step, number = self.step_of(occurrence), occurrence.number
        if self._serving and self._serving[-1].intention == number:
            return
        if step is None and (goal := self.goal_in(occurrence)):
            self._unasked[goal.predicate].append(number)
        if occurrence.parent is None:
            self._plans.add(number)
        elif isinstance(step, End) and not step.scope and occurrence.parent in self._plans:
            self._last_end = number

    def _note_deed(self, occurrence: Occurrence) -> None:
        task, goal = self.step_of(occurrence), self.goal_in(occurrence)
        if isinstance(task, Task) and goal:
            subject = condition_text(goal) if task.goal else repr(str(task))
            failure = f"failed: {reason_text(occurrence.reason)}" if occurrence.reason else ""
            cancelled = occurrence.status is Status.CANCELLED
            self._record(self, Act.DO, subject, remark="cut short" if cancelled else failure)

    def speak(self, occurrence: int) -> None:
        """Notes that this task is something said, and so no deed of its own."""
        self._acting.remove(occurrence)

    # Services

    def _take_up(self, agreement: Agreement) -> None:
        self.promised.remove(agreement)
        goal = goal_of(agreement.service)
        if goal is None or not self.executor.applies(goal):
            self._close(agreement, "no procedure applies any more")
            return
        occurrences = self.executor.occurrences
        over = all(occurrences[plan].status is Status.SUCCEEDED for plan in self._plans)
        at_end = self._last_end if over and not self._serving else None
        agreement.during = max(self.waits, default=at_end)
        agreement.expected = agreement not in self.unexpected
        agreement.intention = len(occurrences)
        self._serving.append(agreement)
        self._begun.append(agreement)
        self.executor.do(goal)

    def _close(self, agreement: Agreement, failure: str | None) -> None:
        agreement.status = Status.SUCCEEDED if failure is None else Status.FAILED
        if failure is not None:
            agreement.reason = failure
            self._record(self, Act.GIVE_UP, service_text(agreement.service), agreement.asker.name)

    def is_diverted(self, wait: PendingWait) -> bool:
        """Whether a service that began during this wait is not over, so that the wait must last."""
        return any(each.during == wait.occurrence.number for each in self._serving)

    def _unasked_for(self, goal: Atom, status: Status) -> int | None:
        own = map(self.executor.occurrences.__getitem__, self._unasked[goal.predicate])
        return next((o.number for o in own if o.status is status and self.goal_in(o) == goal), None)

    def has_done(self, goal: Atom) -> bool:
        """Whether it has done this unasked. Each time counts once."""
        number = self._unasked_for(goal, Status.SUCCEEDED)
        if number is not None:
            self._unasked[goal.predicate].remove(number)
        return number is not None

    def is_doing(self, goal: Atom) -> bool:
        """Whether it has begun this unasked, and is still at it."""
        return self._unasked_for(goal, Status.ACTIVE) is not None

    def is_running(self, pool: ProcedureRef) -> bool:
        plans = (self.executor.occurrences[number] for number in self._plans)
        return any(each.procedure == pool and each.status is Status.ACTIVE for each in plans)

    @property
    def has_plans(self) -> bool:
        return any(self.executor.occurrences[n].status is Status.ACTIVE for n in self._plans)

    @property
    def trace(self) -> Trace:
        """Giving up a service is not a failure of its own."""
        trace = self.executor.trace
        plans = (trace.occurrences[number] for number in self._plans)
        if trace.status is Status.FAILED and not any(each.reason for each in plans):
            trace = trace._replace(status=Status.WAITING if trace.waiting else Status.SUCCEEDED)
        return trace._replace(actor=self.name, services=tuple(map(_service, self._begun)))


def _service(agreement: Agreement) -> Service:
    origin = agreement.origin
    return Service(
        agreement.asker.name,
        agreement.service,
        origin.procedure,
        origin.step,
        agreement.intention or 0,
        agreement.during,
        agreement.expected,
    )
