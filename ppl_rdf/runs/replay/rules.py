"""Rules, judged on what a log says was really done, and by whom.

Each truth value here may be None, for what the log leaves open.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.report_format import Json, counted, place
from ppl_rdf.behaviour.rules.policy import Agency, Pattern, Rule, TaskClass, TaskRef
from ppl_rdf.behaviour.rules.report import RuleVerdict, worst
from ppl_rdf.model.conditions import TRUE
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.runs.logs.events import Case, Event, Log, Time, is_before
from ppl_rdf.runs.step_names import key, step_names

_Truth = bool | None


class Breach(NamedTuple):
    """A case that breaks a rule or, if the verdict is unknown, may."""

    case: str
    verdict: RuleVerdict
    message: str
    line: int


@dataclass(frozen=True)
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

    event: Event
    member: _Truth
    rank: int | None  # its place among the case's completions; None if it did not finish
    start: Time | None

    def __str__(self) -> str:
        return repr(self.event.activity) + (f" by {self.event.agent}" if self.event.agent else "")


def check_log(
    analysis: Analysis,
    procedure: Procedure,
    rules: Sequence[Rule],
    log: Log,
    failed: Callable[[Case], bool],
) -> list[LogRuleResult]:
    """The verdict on each rule. `failed` tells the cases that ended in failure, and owe nothing."""
    named: defaultdict[str, set[TaskRef]] = defaultdict(set)
    for ref in analysis.call_graph.below([procedure.ref]):
        for task in analysis.catalog.procedures[ref].chart.tasks:
            for name in step_names(task):
                named[name].add(TaskRef(ref, task.id))
    starts = log.starts()
    return [
        _Judge(rule, named, starts).result(log.cases, failed)
        if procedure.ref in rule.starts
        else LogRuleResult(
            rule, RuleVerdict.SKIPPED, idle=f"no run of it starts in {procedure.name!r}"
        )
        for rule in rules
    ]


class _Judge:
    def __init__(
        self, rule: Rule, named: Mapping[str, set[TaskRef]], starts: Mapping[int, Time]
    ) -> None:
        self._rule, self._named, self._starts = rule, named, starts
        self._member = cache(self._find_member)

    def result(self, cases: Sequence[Case], failed: Callable[[Case], bool]) -> LogRuleResult:
        rule, breaches, tested = self._rule, [], 0
        for case in cases:
            subjects, others = self._among(case, rule.subject), self._among(case, rule.other)
            tested += bool(subjects)
            is_over = not (case.open or failed(case))
            found = [
                each for each in self._faults(subjects, others, is_over) if each[0] is not False
            ]
            if found:
                breaches.append(self._breach(case, *max(found, key=lambda each: bool(each[0]))))
        if not (tested or breaches or rule.pattern is Pattern.NEVER):
            idle = f"none of {counted(len(cases), 'case')} has {rule.subject.text}"
            return LogRuleResult(rule, RuleVerdict.SKIPPED, idle=idle)
        verdict = worst([RuleVerdict.HOLDS, *(each.verdict for each in breaches)])
        return LogRuleResult(rule, verdict, breaches)

    def _breach(self, case: Case, sure: _Truth, message: str, at: Event | None) -> Breach:
        if self._rule.assumptions:
            sure, message = None, f"{message}, but a log does not say whether `when` held"
        elif not sure:
            message = f"perhaps {message}; the log leaves open who, when or which task"
        line = at.line if at else max((event.line for event in case.events), default=0)
        return Breach(case.name, RuleVerdict.BROKEN if sure else RuleVerdict.UNKNOWN, message, line)

    def _find_member(self, activity: str, tasks: TaskClass, finished: bool) -> _Truth:
        """Whether an event is in a class. A log has no values, so it leaves `with` open."""
        named = self._named.get(key(activity), set())
        possible = tasks.possible - {task for task, _ in tasks.outcomes if not finished}
        certain = tasks.certain - {task for task, test in tasks.outcomes if test != TRUE}
        return False if named.isdisjoint(possible) else named <= certain & possible or None

    def _among(self, case: Case, tasks: TaskClass | None) -> list[_Done]:
        ranked = [*enumerate(case.events), *((None, e) for e in (*case.running, *case.cancelled))]
        return [
            _Done(event, member, rank, self._starts.get(event.line))
            for rank, event in (ranked if tasks else ())
            if (member := self._member(event.activity, tasks, rank is not None)) is not False
        ]

    def _faults(
        self, subjects: Sequence[_Done], others: Sequence[_Done], is_over: bool
    ) -> Iterator[tuple[_Truth, str, Event | None]]:
        """Each way in which the case could break the rule: whether it does, how, and where."""
        rule = self._rule
        wanted = (
            f"{rule.other.text}{f' by {rule.agency}' if rule.agency else ''}" if rule.other else ""
        )
        match rule.pattern:
            case Pattern.NEVER:
                yield from ((one.member, f"it has {one}", one.event) for one in subjects)
            case Pattern.MUST if is_over:
                done = _any(one.member for one in subjects if one.rank is not None)
                yield _not(done), f"it has no {rule.subject.text}", None
            case Pattern.ONCE if len(subjects) > 1:
                first, second, *_ = sorted(subjects, key=lambda one: not one.member)
                yield (
                    _all(first.member, second.member),
                    f"it has {first} and {second}",
                    second.event,
                )
            case Pattern.PRECEDED:
                for one in subjects:
                    met = self._met(one, others, _precedes)
                    yield _all(one.member, _not(met)), f"{one} has no {wanted} before it", one.event
            case Pattern.FOLLOWED if is_over:
                for one in subjects:
                    met = self._met(one, others, lambda other, one: _not(_precedes(other, one)))
                    yield _all(one.member, _not(met)), f"{one} has no {wanted} after it", one.event
            case Pattern.APART:
                for one in subjects:
                    for other in others:
                        allowed = _agree(rule.agency, one, other) if rule.agency else False
                        sure = _all(one.member, other.member, _not(allowed))
                        yield sure, f"it has {one} and {other}", one.event

    def _met(
        self, one: _Done, others: Sequence[_Done], placed: Callable[[_Done, _Done], _Truth]
    ) -> _Truth:
        """Whether one of the others finished where it should, by an agent that the rule allows."""
        return _any(
            _all(other.member, placed(other, one), _agree(self._rule.agency, one, other))
            for other in others
            if other.rank is not None and other.rank != one.rank
        )


def _precedes(first: _Done, second: _Done) -> _Truth:
    """Whether the first had finished as the second began, or with no start time, as it ended."""
    ended, began = first.event.time, second.start or second.event.time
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
    agents = fold(one.event.agent), fold(other.event.agent)
    return (agents[0] == agents[1]) is (agency is Agency.SAME) if all(agents) else None


def _not(value: _Truth) -> _Truth:
    return None if value is None else not value


def _all(*values: _Truth) -> _Truth:
    return False if False in values else None if None in values else True


def _any(values: Iterable[_Truth]) -> _Truth:
    return _not(_all(*map(_not, values)))
