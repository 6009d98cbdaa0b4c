"""Rules, judged on what a log says was really done, and by whom.

A task begins at its start time if the log has one, and otherwise just before it ends. Agents are
compared by the log's names, in any letter case, while `by` in a class of tasks is the model's.

Each truth value here may be None, for what the log leaves open.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.report_format import Json, counted, place
from ppl_rdf.behaviour.rules.policy import Agency, Pattern, Rule, TaskClass, TaskRef
from ppl_rdf.behaviour.rules.report import RuleVerdict, worst
from ppl_rdf.model.conditions import TRUE
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.runs.logs.events import (
    LINE,
    Case,
    CaseRow,
    Log,
    Row,
    Time,
    case_rows,
    is_before,
)
from ppl_rdf.runs.step_names import key, step_names

_Truth = bool | None


class Breach(NamedTuple):
    """A case that breaks a rule or, if the verdict is unknown, may."""

    case: str
    verdict: RuleVerdict
    message: str
    line: int


@value()
class LogRuleResult:
    """A rule's verdict on a log. `idle` says why it tests nothing, if so."""

    rule: Rule
    verdict: RuleVerdict
    breaches: Sequence[Breach] = ()
    idle: str = ""

    def lines(self, file: str) -> Iterator[str]:
        rule = self.rule
        title = rule.text if rule.name == rule.text else f"{rule.name}: {rule.text}"
        yield f"{self.verdict}: {title}"
        for case, verdict, message, line in self.breaches:
            where = f"{place(file, line)}: " if file else ""
            yield f"  {where}{verdict} in case {case!r}: {message}"
        if self.idle:
            yield f"  {self.idle}"

    def to_json(self) -> Json:
        return {
            "name": self.rule.name,
            "rule": self.rule.text,
            "verdict": self.verdict.value,
            "message": self.idle,
            "cases": [each._asdict() for each in self.breaches],
        }


class _Done(NamedTuple):
    """An event that is, or may be, in one of a rule's classes."""

    activity: str
    time: Time | None
    agent: str
    line: int
    member: _Truth
    rank: int | None  # its place among the case's completions; None if it did not finish
    start: Time | None

    def __str__(self) -> str:
        return repr(self.activity) + (f" by {self.agent}" if self.agent else "")


_Fault = tuple[_Truth, Sequence[_Done]]
"""Whether a case breaks a rule in some way, and with which events."""


def check_log(
    analysis: Analysis,
    procedure: Procedure,
    rules: Sequence[Rule],
    log: Log,
    failed: Sequence[bool],
) -> list[LogRuleResult]:
    """The verdict on each rule. `failed` says of each case if it failed, and so owes nothing."""
    named: defaultdict[str, set[TaskRef]] = defaultdict(set)
    for ref in analysis.call_graph.below([procedure.ref]):
        for task in analysis.catalog.procedures[ref].chart.tasks:
            for name in step_names(task):
                named[name].add(TaskRef(ref, task.id))
    starts = cache(log.starts)
    return [
        _Judge(rule, named, starts).result(log.cases, failed)
        if procedure.ref in rule.starts
        else LogRuleResult(
            rule, RuleVerdict.SKIPPED, idle=f"no run of it starts in {procedure.name!r}"
        )
        for rule in rules
    ]


class _Members(dict[str, _Truth]):
    """Whether each activity is in a class. A log has no values, so it leaves `with` open."""

    def __init__(self, tasks: TaskClass, named: Mapping[str, set[TaskRef]], finished: bool) -> None:
        self._named = named
        self._possible = tasks.possible - {task for task, _ in tasks.outcomes if not finished}
        certain = tasks.certain - {task for task, test in tasks.outcomes if test != TRUE}
        self._certain = certain & self._possible

    def __missing__(self, activity: str) -> _Truth:
        named = self._named.get(key(activity), set())
        member = False if named.isdisjoint(self._possible) else named <= self._certain or None
        return self.setdefault(activity, member)


class _Picker:
    """Picks out the events of a case that are, or may be, in a class."""

    def __init__(
        self, tasks: TaskClass, named: Mapping[str, set[TaskRef]], starts: Mapping[int, Time]
    ) -> None:
        self._finished, self._begun = _Members(tasks, named, True), _Members(tasks, named, False)
        self._starts = starts

    def __call__(self, case: CaseRow) -> list[_Done]:
        (_, done, running, cancelled, _), finished = case, self._finished
        picked = [
            self._done(row, member, rank)
            for rank, row in enumerate(done)
            if (member := finished[row[0]]) is not False
        ]
        for row in (*running, *cancelled) if running or cancelled else ():
            if (member := self._begun[row[0]]) is not False:
                picked.append(self._done(row, member, None))
        return picked

    def _done(self, row: Row, member: _Truth, rank: int | None) -> _Done:
        return _Done(*row, member, rank, self._starts.get(row[3]))


class _Judge:
    def __init__(
        self,
        rule: Rule,
        named: Mapping[str, set[TaskRef]],
        read_starts: Callable[[], Mapping[int, Time]],
    ) -> None:
        starts = read_starts() if rule.pattern in (Pattern.PRECEDED, Pattern.FOLLOWED) else {}
        self._rule, self._subjects = rule, _Picker(rule.subject, named, starts)
        self._others = _Picker(rule.other, named, starts) if rule.other else None

    def result(self, cases: Sequence[Case], failed: Sequence[bool]) -> LogRuleResult:
        rule, breaches, tested = self._rule, [], 0
        is_owed = rule.pattern is Pattern.MUST
        for case, has_failed in zip(case_rows(cases), failed, strict=True):
            subjects = self._subjects(case)
            tested += bool(subjects)
            if subjects or is_owed:
                others = self._others(case) if self._others else ()
                is_over = not (case[-1] or has_failed)
                if fault := _gravest(self._faults(subjects, others, is_over)):
                    breaches.append(self._breach(case, *fault))
        if not (tested or breaches or rule.pattern is Pattern.NEVER):
            idle = f"none of {counted(len(cases), 'case')} has {rule.subject.text}"
            return LogRuleResult(rule, RuleVerdict.SKIPPED, idle=idle)
        verdict = worst([RuleVerdict.HOLDS, *(each.verdict for each in breaches)])
        return LogRuleResult(rule, verdict, breaches)

    def _breach(self, case: CaseRow, sure: _Truth, at: Sequence[_Done]) -> Breach:
        (name, done, *_), message = case, _fault_text(self._rule, at)
        if self._rule.assumptions:
            sure, message = None, f"{message}, but a log does not say whether `when` held"
        elif not sure:
            message = f"perhaps {message}; the log leaves open who, when or which task"
        blamed = at[-1 if self._rule.pattern is Pattern.ONCE else 0] if at else None
        line = blamed.line if blamed else max(map(LINE, done), default=0)
        return Breach(name, RuleVerdict.BROKEN if sure else RuleVerdict.UNKNOWN, message, line)

    def _faults(
        self, subjects: Sequence[_Done], others: Sequence[_Done], is_over: bool
    ) -> Iterator[_Fault]:
        """Each way in which the case could break the rule."""
        match self._rule.pattern:
            case Pattern.NEVER:
                yield from ((one.member, (one,)) for one in subjects)
            case Pattern.MUST if is_over:
                yield _not(_any(one.member for one in subjects if one.rank is not None)), ()
            case Pattern.ONCE if len(subjects) > 1:
                first, second, *_ = sorted(subjects, key=lambda one: not one.member)
                yield _all(first.member, second.member), (first, second)
            case Pattern.PRECEDED:
                for one in subjects:
                    yield _all(one.member, _not(self._met(one, others, _precedes))), (one,)
            case Pattern.FOLLOWED if is_over:
                latest_first = others[::-1]
                for one in subjects:
                    yield _all(one.member, _not(self._met(one, latest_first, _follows))), (one,)
            case Pattern.APART:
                agency = self._rule.agency
                for one, other in product(_unlike(subjects), _unlike(others)):
                    allowed = _agree(agency, one, other) if agency else False
                    yield _all(one.member, other.member, _not(allowed)), (one, other)

    def _met(
        self, one: _Done, others: Sequence[_Done], placed: Callable[[_Done, _Done], _Truth]
    ) -> _Truth:
        """Whether one of the others finished where it should, by an agent that the rule allows."""
        return _any(
            _all(other.member, placed(other, one), _agree(self._rule.agency, one, other))
            for other in others
            if other.rank is not None and other.rank != one.rank
        )


def _unlike(events: Sequence[_Done]) -> Iterable[_Done]:
    """The first of the events with each agent and membership, which stands for the rest."""
    if len(events) < 2:
        return events
    firsts: dict[tuple[str, _Truth], _Done] = {}
    for each in events:
        firsts.setdefault((each.agent, each.member), each)
    return firsts.values()


def _gravest(faults: Iterable[_Fault]) -> _Fault | None:
    """The first fault that is sure, else the first that is possible."""
    possible = None
    for fault in faults:
        if fault[0]:
            return fault
        if fault[0] is None:
            possible = possible or fault
    return possible


def _fault_text(rule: Rule, at: Sequence[_Done]) -> str:
    if not at:
        return f"it has no {rule.subject.text}"
    if rule.other and rule.pattern is not Pattern.APART:
        wanted = rule.other.text + (f" by {rule.agency}" if rule.agency else "")
        side = "before" if rule.pattern is Pattern.PRECEDED else "after"
        return f"{at[0]} has no {wanted} {side} it"
    return f"it has {' and '.join(map(str, at))}"


def _follows(other: _Done, one: _Done) -> _Truth:
    return _not(_precedes(other, one))


def _precedes(first: _Done, second: _Done) -> _Truth:
    """Whether the first had finished as the second began, or with no start time, as it ended."""
    ended, began = first.time, second.start or second.time
    if began is None and second.rank is None:
        return True  # it is still running, so it will end after all that has
    in_order = None if first.rank is None or second.rank is None else first.rank < second.rank
    if ended is None or began is None or (second.start is None and in_order):
        return in_order
    if ended == began:
        return in_order or None
    return in_order if second.start is None and in_order is not None else is_before(ended, began)


def _agree(agency: Agency | None, one: _Done, other: _Done) -> _Truth:
    if agency is None:
        return True
    agents = fold(one.agent), fold(other.agent)
    return (agents[0] == agents[1]) is (agency is Agency.SAME) if all(agents) else None


def _not(value: _Truth) -> _Truth:
    return None if value is None else not value


def _all(*values: _Truth) -> _Truth:
    return False if False in values else None if None in values else True


def _any(values: Iterable[_Truth]) -> _Truth:
    found: _Truth = False
    for each in values:
        if each:
            return True
        if each is None:
            found = None
    return found
