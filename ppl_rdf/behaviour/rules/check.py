"""The verdict on each rule, from each of its starts. A rule never holds by default."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from ppl_rdf._util.team import ALONE, Team
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Context
from ppl_rdf.behaviour.data.atoms import unmet_preconditions
from ppl_rdf.behaviour.data.values import Example
from ppl_rdf.behaviour.game import collaborations
from ppl_rdf.behaviour.premises import missing_callee
from ppl_rdf.behaviour.relations.decompositions import Decompositions
from ppl_rdf.behaviour.rules import report
from ppl_rdf.behaviour.rules.agents import AgentOf
from ppl_rdf.behaviour.rules.cases import Bounds, RuleCase, RuleCases, outcomes_of
from ppl_rdf.behaviour.rules.counterexample import Counterexample, lines
from ppl_rdf.behaviour.rules.digests import RuleDigests
from ppl_rdf.behaviour.rules.explanations import doubt, violation
from ppl_rdf.behaviour.rules.messages import UNSETTLED, MessageJoin
from ppl_rdf.behaviour.rules.monitors import Monitor
from ppl_rdf.behaviour.rules.policy import Pattern, Rule, TaskRef, Tasks
from ppl_rdf.behaviour.rules.report import RuleFinding, RuleResult, RulesReport, RuleVerdict
from ppl_rdf.behaviour.rules.rule_game import Pools, RuleGame
from ppl_rdf.behaviour.rules.scope import Partners, RuleScope
from ppl_rdf.behaviour.rules.search import RuleSearch, SearchOutcome
from ppl_rdf.behaviour.rules.simplified import Simplified
from ppl_rdf.behaviour.rules.starts import EntryPoints
from ppl_rdf.behaviour.witnesses import mention
from ppl_rdf.model.conditions import TRUE
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import ProcedureRef, Task

_OF_SUCCESSFUL_RUNS = (Pattern.MUST, Pattern.FOLLOWED)
_COUNTING = (Pattern.ONCE, Pattern.APART)
_MOST_NAMED = 4


def check_rules(
    calls: CallSummaries,
    entries: EntryPoints,
    rules: Iterable[Rule],
    agent: AgentOf,
    only: Sequence[ProcedureRef] = (),
    team: Team = ALONE,
) -> RulesReport:
    """Checks each rule from all its starts, or from `only` those that are given.

    A member of a `team` has the findings of just its own starts. Raises `InputError` for an
    assumption that bears on no condition.
    """
    checker = _Checker(calls, entries, agent)
    return RulesReport([checker.result(rule, only, team) for rule in rules])


def _lost(rule: Rule, verdict: RuleVerdict) -> str:
    """Why a verdict is not to be trusted, if a map's row for one of the classes names nothing.

    A task that has left its class so may break the rule, or be just what a broken rule awaits.
    """
    classes = [each for each in (rule.subject, rule.other, rule.scope) if each and each.lost]
    if verdict is RuleVerdict.BROKEN:
        awaited = rule.subject if rule.pattern is Pattern.MUST else rule.other
        classes = [
            each for each in classes if each is awaited and rule.pattern is not Pattern.APART
        ]
    if not classes or verdict is RuleVerdict.SKIPPED:
        return ""
    rows = ", ".join(map(repr, classes[0].lost[:_MOST_NAMED]))
    return (
        f"the map has {rows} as {classes[0].text}, but the models have no such name; "
        "if it was renamed, mend its row, else remove that"
    )


class _Checker:
    """Rules share their games, and any searches that they have in common."""

    def __init__(self, calls: CallSummaries, entries: EntryPoints, agent: AgentOf) -> None:
        self.calls, self.catalog, self.agent = calls, calls.catalog, agent
        self.scope = cache(partial(RuleScope, calls))
        self.rule_game = rule_game = cache(partial(RuleGame, calls))
        self._rule_search = cache(
            lambda case: RuleSearch(
                calls, rule_game, Monitor(case.pattern), case.marks, case.outcomes
            )
        )
        self.simplified = cache(partial(Simplified, calls, rule_game))
        sure_game = cache(partial(RuleGame, calls, sure=True))
        self._sure_search = cache(
            lambda case: RuleSearch(
                calls, sure_game, Monitor(case.pattern), case.marks, case.outcomes
            )
        )
        self._decompositions = Decompositions(calls)
        self.watch = cache(self._watch)
        self._digests: RuleDigests | None = None  # of the latest rule
        groups = (group for source in self.catalog.sources for group in collaborations(source))
        self.partners: Partners = {
            ref: refs for refs in ([pool.ref for pool in group] for group in groups) for ref in refs
        }
        self.messages = MessageJoin(
            calls, entries, self.partners, self.scope, self.watch, self.simplified
        )

    def _watch(self, case: RuleCase, pools: Pools) -> SearchOutcome:
        whole = self._rule_search(case).watch(pools)
        if not whole.limits or case.pattern is not Pattern.FOLLOWED:
            return whole
        # Any subject may be the last, so their orders multiply. One at a time, they do not.
        followers = case.other - case.subject
        for task in sorted(case.subject & self.scope(pools).tasks):
            alone = case._replace(subject=frozenset({task}), other=followers)
            one = self._rule_search(alone).watch(pools)
            if one.counterexample or one.limits:
                return one
        return SearchOutcome(None, ())

    def result(self, rule: Rule, only: Sequence[ProcedureRef], team: Team) -> RuleResult:
        starts = self._starts(rule, team)
        cases = RuleCases(rule, self.agent)
        every = dict.fromkeys(
            tuple(start._replace(ref=ref) for ref in self.partners[start.ref]) for start in starts
        )
        own = set(starts)
        called = cache(lambda: {ref for each in starts for ref in self.scope((each,)).procedures})
        findings, tested = [], False
        unmapped: set[TaskRef] = set()
        for pools in (pools for pools in every if team.owns(pools[0].ref)):
            if only and not any(pool.ref in only for pool in pools):
                continue
            # A pool that is no start only keeps the others company: its own tasks break no rule.
            judged = self.scope(tuple(pool for pool in pools if pool in own))
            subjects = judged.tasks & rule.subject.possible
            if subjects or rule.pattern is Pattern.MUST:
                guests = [p.ref for p in pools if p not in own and p.ref in called()]
                finding = self._finding(rule, pools, cases, subjects, guests)
                holds = finding.verdict is RuleVerdict.HOLDS
                if holds and (reason := self._unseen(rule, pools, judged.tasks)):
                    finding = self._blank(pools, reason)
                findings.append(self._with_digest(finding, rule, pools))
                tested = tested or self._tests(rule, pools, subjects)
            elif reason := self._unseen(rule, pools, judged.tasks):
                findings.append(self._with_digest(self._blank(pools, reason), rule, pools))
            elif rule.pattern is Pattern.NEVER:
                findings.append(replace(self._blank(pools), notes=judged.premises))
                tested = True
            unmapped |= judged.tasks & rule.unmapped
        parts = team.gather((RuleResult(rule, findings).verdict, tested, unmapped))
        verdicts, tests, unmapped_parts = zip(*parts, strict=True)
        result = RuleResult(rule, findings, unmapped=self._names(set().union(*unmapped_parts)))
        if lost := _lost(rule, verdict := report.worst(verdicts)):
            return replace(result, idle=lost)
        if any(tests) or only or verdict in (RuleVerdict.UNKNOWN, RuleVerdict.BROKEN):
            return result
        idle = f"no run has any {rule.subject.text}, so this rule tests nothing"
        return replace(result, idle=idle if starts else "there is no procedure that it applies to")

    def _with_digest(self, finding: RuleFinding, rule: Rule, pools: Pools) -> RuleFinding:
        """A finding shows one way to break a rule. Its digest stands for all the others."""
        if finding.verdict is RuleVerdict.HOLDS:
            return finding
        if self._digests is None or self._digests.rule is not rule:
            self._digests = RuleDigests(self.calls, rule, self.agent)
        scope = self.scope(pools)
        reached = [*scope.procedures, *scope.beyond(self.partners).procedures]
        return replace(finding, digest=self._digests.over((p.ref.id for p in pools), reached))

    def _task(self, ref: TaskRef) -> Task:
        task = self.catalog.procedures[ref.procedure].chart[ref.id]
        assert isinstance(task, Task)
        return task

    def _names(self, tasks: Iterable[TaskRef]) -> list[str]:
        return [str(self._task(task)) for task in sorted(tasks)]

    def _unseen(self, rule: Rule, pools: Pools, judged: Tasks) -> str:
        """Why a missing callee could break a rule, if it could. It may hold any task."""
        calls = judged & rule.unread
        if not calls or rule.pattern is Pattern.MUST:
            return ""
        case = RuleCase(Pattern.NEVER, calls)
        if rule.other and not rule.agency and rule.pattern is not Pattern.APART:
            case = RuleCase(rule.pattern, calls, rule.other.certain - calls)
            case = case._replace(
                outcomes=frozenset(o for o in outcomes_of(rule) if o[0] not in calls)
            )
        run, limits = self.watch(case, pools)
        simplified = self.simplified(pools)
        of_successes = case.pattern is Pattern.FOLLOWED and simplified.removing
        if not (run or limits or of_successes or simplified.affected & calls):
            return ""
        call = self._task(run.culprit if run and run.culprit else min(calls))
        mend = "add its file, or list it under `external` in ppl.toml"
        return f"{missing_callee(call)}, and could break this rule; {mend}"

    def _starts(self, rule: Rule, team: Team) -> Sequence[Context]:
        procedures = (self.catalog.procedures[r] for s in rule.starts for r in self.partners[s])
        try:
            contexts = self.calls.contexts(procedures, rule.assumptions)
        except InputError as fault:
            placed = (replace(d, file=rule.file, position=rule.position) for d in fault.diagnostics)
            raise InputError(*placed) from None
        asked = frozenset((*task, test) for task, _, test in outcomes_of(rule) if test != TRUE)
        contexts = [context._replace(outcomes=asked) for context in contexts]
        if self.calls.has_data:
            from ppl_rdf.behaviour.data.returns import asking_for_results

            contexts = asking_for_results(self.calls, contexts, team)
        starts = set(rule.starts)
        return [c for c in dict.fromkeys(contexts) if c.ref in starts and self.calls.applies(c)]

    def _tests(self, rule: Rule, pools: Pools, subjects: Tasks) -> bool:
        """Whether some run puts the rule to the test."""
        if rule.pattern in (Pattern.MUST, Pattern.NEVER):
            return True
        case = RuleCase(Pattern.NEVER, subjects, outcomes=outcomes_of(rule))
        return self.watch(case, pools).counterexample is not None

    def _blank(self, pools: Pools, doubt: str = "") -> RuleFinding:
        """A finding with no run: that the rule holds, or why that is unknown."""
        procedures = [self.catalog.procedures[pool.ref] for pool in pools]
        place = self.catalog.file(procedures[0]), self.catalog.iri(procedures[0])
        return RuleFinding(
            procedures, *place, RuleVerdict.UNKNOWN if doubt else RuleVerdict.HOLDS, doubt
        )

    def _finding(
        self,
        rule: Rule,
        pools: Pools,
        cases: RuleCases,
        subjects: Tasks,
        guests: list[ProcedureRef],
    ) -> RuleFinding:
        scope = self.scope(pools)
        finding = replace(self._blank(pools), notes=scope.premises)
        limits: list[str] = []
        spared = (scope.tasks & rule.subject.possible) - subjects
        suspect: RuleFinding | None = None
        for bounds in cases.among(subjects):
            if spared and rule.pattern is not Pattern.MUST:
                bounds = Bounds(*(each._replace(subject=each.subject - spared) for each in bounds))
            limits += self.messages.gaps(bounds.worst, scope)
            if rule.pattern is Pattern.APART and scope.tasks.isdisjoint(bounds.worst.other):
                continue
            worst = self.watch(bounds.worst, pools)
            if joined := worst.counterexample and self.messages.joined(rule, bounds, scope):
                bounds, worst = joined.bounds, self.watch(joined.bounds.worst, pools)
                finding = replace(finding, notes=[*dict.fromkeys([*finding.notes, joined.note])])
            limits += worst.limits
            if worst.counterexample is None:
                continue
            best = self.watch(bounds.best, pools)
            run, used = self._surest(bounds.best, pools, best.counterexample)
            witness, example = run or worst.counterexample, Example()
            if self.calls.has_data:
                witness, example = self._plainest(
                    bounds.best if run else bounds.worst, pools, witness
                )
            unmet = unmet_preconditions(self.catalog, witness.parts, bounds.best.awaited)
            if run and unmet and (real := self._decompositions.breaking(pools[0], bounds.best)):
                witness, unmet = real, []
            elif unmet and self._decompositions.upholds(pools[0], bounds.worst):
                continue
            shown = self._shown(replace(finding, example=example), rule, bounds.worst, witness)
            if run is None:
                reason = (
                    UNSETTLED
                    if joined
                    else doubt(self.catalog, rule, bounds, scope.tasks, self.agent)
                )
            elif doubts := [*used, *example.doubts, *unmet]:
                reason = "; ".join(doubts)
            elif not (reason := self._excuse(bounds.best, scope, guests)):
                return replace(shown, verdict=RuleVerdict.BROKEN)
            message = f"it may be that {shown.message}: {reason}"
            suspect = suspect or replace(shown, verdict=RuleVerdict.UNKNOWN, message=message)
        return suspect or self._unbroken(rule, scope, finding, limits)

    def _unbroken(
        self, rule: Rule, scope: RuleScope, finding: RuleFinding, limits: Sequence[str]
    ) -> RuleFinding:
        """The finding where no run was found to break a rule: it holds, or why that is unknown."""
        reasons = [*limits, *self._gaps(rule, scope)]
        is_needed = rule.pattern in _OF_SUCCESSFUL_RUNS
        succeeds, stopped = self.calls.outlook(scope.pools) if is_needed else (True, ())
        if not succeeds:
            is_open = stopped or self.simplified(scope.pools).removing
            reasons = [*stopped, *reasons] if is_open else ["no run succeeds"]
        message = "; ".join(dict.fromkeys(reasons))
        return (
            replace(finding, verdict=RuleVerdict.UNKNOWN, message=message) if message else finding
        )

    def _surest(
        self, case: RuleCase, pools: Pools, found: Counterexample | None
    ) -> tuple[Counterexample | None, Sequence[str]]:
        """A run that breaks a rule, with the simplifications that it uses: none, if it can."""
        used = self.simplified(pools).used_by(found) if found else ()
        if used and (sure := self._sure_search(case).watch(pools).counterexample):
            return sure, ()
        return found, list(dict.fromkeys(map(str, used)))

    def _plainest(
        self, case: RuleCase, pools: Pools, found: Counterexample
    ) -> tuple[Counterexample, Example]:
        """A run that breaks a rule with as few undeclared writes as can be, and its values."""
        from ppl_rdf.behaviour.data.witnesses import plainest

        def search(calls: CallSummaries) -> Counterexample | None:
            checker = _Checker(calls, EntryPoints(calls), self.agent)
            return checker._sure_search(case).watch(pools).counterexample

        return plainest(self.calls, pools, found, lambda run: run.parts, search)

    def _shown(
        self, finding: RuleFinding, rule: Rule, case: RuleCase, counterexample: Counterexample
    ) -> RuleFinding:
        witness = lines(self.catalog, counterexample, case.awaited.__contains__)
        step = None
        if counterexample.culprit:
            procedure = self.catalog.procedures[counterexample.culprit.procedure]
            step = mention(self.catalog, procedure, procedure.chart[counterexample.culprit.id])
        message = violation(rule, step, witness, self.agent)
        return replace(finding, message=message, step=step, witness=witness)

    def _excuse(self, case: RuleCase, scope: RuleScope, guests: Sequence[ProcedureRef]) -> str:
        """Why a run that breaks the rule may lack a task that really belongs to it."""
        if not case.awaited.isdisjoint(scope.beyond(self.partners).tasks):
            return "what is missing may be done by a pool that a callee exchanges messages with"
        if guests and not case.awaited <= scope.tasks:
            name = self.catalog.procedures[guests[0]].name
            return f"what is missing may be done by a procedure that calls {name}"
        return ""

    def _gaps(self, rule: Rule, scope: RuleScope) -> Iterator[str]:
        """Why finding no run that breaks the rule does not prove it."""
        counted = rule.subject.possible
        if rule.other and rule.pattern is Pattern.APART:
            counted = counted | rule.other.possible
        simplified = self.simplified(scope.pools)
        # A run that was left out may lack what is awaited, whichever steps it has.
        if rule.pattern in _OF_SUCCESSFUL_RUNS or not simplified.affected.isdisjoint(counted):
            yield from map(str, simplified.removing)
        if rule.pattern in _COUNTING and not scope.beyond(self.partners).tasks.isdisjoint(counted):
            yield "a callee exchanges messages with a pool that has a task that the rule is about"
