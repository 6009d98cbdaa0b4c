"""Answers about many steps at once: which of them have a trait, and whether any or all do."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from ppl_rdf.behaviour import CheckResult, Occurs, Problem, ProblemKind, Relation
from ppl_rdf.behaviour.report_format import counted
from ppl_rdf.dialog.answer import (
    MOST_CITED,
    Answer,
    AnswerVerdict,
    Evidence,
    MisreadError,
    StepRef,
    UnanswerableError,
    listing,
    without_verdict,
)
from ppl_rdf.dialog.answers import step_filters
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.findings import known
from ppl_rdf.dialog.answers.order import recurrence
from ppl_rdf.dialog.answers.step_filters import Listed, listed
from ppl_rdf.dialog.questions import Survey, Trait, Wanted
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Task

_PLURALS = {
    Trait.TASKS: "tasks",
    Trait.REPEATING: "tasks that can repeat",
    Trait.OPTIONAL: "tasks that a successful run can do without",
    Trait.MANDATORY: "tasks that every successful run has",
    Trait.PARALLEL: "tasks that can run side by side",
    Trait.DEAD: "tasks that no run reaches",
    Trait.REACHABLE: "tasks that some run reaches",
    Trait.STUCK: "places where a run can get stuck",
    Trait.ENDLESS: "loops with no way out",
    Trait.HUMAN: "tasks done by people",
    Trait.AUTOMATIC: "automatic tasks",
    Trait.TYPES: "tasks with a type",
    Trait.COMPOUND: "steps with steps of their own",
    Trait.PRIMITIVE: "tasks with no steps of their own",
    Trait.AGENTS: "performers",
    Trait.LANES: "lanes",
    Trait.POOLS: "pools",
    Trait.DATA: "data objects",
    Trait.DECISIONS: "decisions",
    Trait.STARTS: "starts",
    Trait.ENDS: "ends",
    Trait.TIMERS: "timers",
    Trait.CYCLES: "repeating timers",
    Trait.WAITS: "waits",
    Trait.SENT: "steps that send a message",
    Trait.RECEIVED: "steps that receive a message",
    Trait.MESSAGES: "steps that send or receive a message",
    Trait.ERRORS: "failures and their handlers",
    Trait.UNDOING: "steps that undo work",
}
_QUESTIONS = {
    Wanted.WHICH: "What are the {} in {}?",
    Wanted.ANY: "Are there {} in {}?",
    Wanted.ALL: "Are there only {} in {}?",
}
_BY_TYPE = (Trait.HUMAN, Trait.AUTOMATIC, Trait.TYPES, Trait.OF_TYPE)
# A model may well leave these out, so that it has none says nothing of the work.
_OFTEN_UNSAID = (Trait.AGENTS, Trait.DATA, Trait.TIMERS, Trait.CYCLES, Trait.ERRORS, Trait.UNDOING)
_NOT_STEPS = (Trait.AGENTS, Trait.LANES, Trait.POOLS, Trait.DATA)
_ENDLESS = (ProblemKind.LIVELOCK, ProblemKind.ENDLESS_RECURSION, ProblemKind.ENDLESS_CALL)
_STUCK = (*_ENDLESS, ProblemKind.DEADLOCK, ProblemKind.UNANSWERED_WAIT, ProblemKind.MUTUAL_WAIT)
_UNSOUND = (*_STUCK, ProblemKind.LACK_OF_SYNCHRONISATION)


class Region(NamedTuple):
    """Where a survey looks."""

    name: str
    spots: Sequence[StepRef]
    jobs: Sequence[Sequence[StepRef]]  # whose runs it speaks of
    subject: Sequence[StepRef] = ()


def survey(atlas: Atlas, asked: Survey, region: Region) -> Answer:
    runs = _Runs(atlas, region)
    if asked.trait is Trait.SOUND:
        return _soundness(runs, asked, region)
    if asked.trait is Trait.SUCCESS:
        return _success(atlas, asked, region)
    look = runs.finders.get(asked.trait) or partial(step_filters.matches, atlas, asked)
    # A pool may have no steps.
    wholes = [whole for job in region.jobs for whole in job if asked.trait is Trait.POOLS]
    found = [each for spot in (*region.spots, *wholes) for each in look(spot)]
    plural = _PLURALS.get(asked.trait, f"{asked.cue.lower().removesuffix('s')}s")
    plural = plural.replace("message", step_filters.mail_kind(asked))
    tasks = [spot for spot in region.spots if isinstance(spot.step, Task)]
    steps = list(dict.fromkeys(each.evidence.spot for each in found if each.evidence.spot))
    others = [task for task in tasks if task not in steps]
    untyped = [
        task for task in others if asked.trait in _BY_TYPE and not step_filters.is_typed(task)
    ]
    if untyped and (not found or (asked.wanted is Wanted.ALL and untyped == others)):
        raise UnanswerableError(f"The model does not give the type of {listing(untyped)}.")
    if not found and asked.trait in (Trait.STUCK, Trait.ENDLESS) and runs.may_miss_faults:
        why = f"{region.name} is not sound, and its search stopped before it could tell."
        raise UnanswerableError(why)
    if not found and asked.trait in _OFTEN_UNSAID and asked.wanted is Wanted.WHICH:
        raise MisreadError(f"No {plural} are given in {region.name}.")
    names = list(dict.fromkeys(each.name for each in found))
    text = f"There are no {plural} in {region.name}."
    if found:
        # Two uses of one action are one task, but two ends with no names are two ends.
        is_shared = len(steps) > len(names) and asked.trait not in (*_NOT_STEPS, *runs.finders)
        count = f"{len(steps)}, under {counted(len(names), 'name')}" if is_shared else len(names)
        text = f"{plural.capitalize()} in {region.name} ({count}): {listing(names)}."
    evidence = list(dict.fromkeys(each.evidence for each in found))[:MOST_CITED]
    if untyped:
        evidence.append(Evidence(f"no type is given for {listing(untyped)}"))
    evidence += (Evidence(f"note: {note}") for note in dict.fromkeys(runs.notes))
    is_limit = asked.trait is Trait.TIMERS and not asked.cue.lower().startswith("timer")
    is_beside = is_limit and found and not any(map(step_filters.is_limit, steps))
    wanted = Wanted.WHICH if is_beside else asked.wanted
    verdict, question = None, _QUESTIONS[wanted].format(plural, region.name)
    if wanted is not Wanted.WHICH:
        is_short = wanted is Wanted.ALL and found and others
        verdict = AnswerVerdict.YES if found and not is_short else AnswerVerdict.NO
        text = f"{verdict.title()}: {text[:1].lower()}{text[1:]}"
        text += f" Not so {listing(t for t in others if t not in untyped)}." if is_short else ""
    return Answer(text, verdict, steps, evidence, question, region.subject)


def _soundness(runs: "_Runs", asked: Survey, region: Region) -> Answer:
    found = [each for spot in region.spots for each in runs.faults(spot, _UNSOUND)]
    steps = [each.evidence.spot for each in found if each.evidence.spot]
    evidence = list(dict.fromkeys(each.evidence for each in found))[:MOST_CITED]
    verdict, text = (
        AnswerVerdict.YES,
        f"Yes: {region.name} is sound, so every run can go on to an end.",
    )
    if found:
        verdict, text = AnswerVerdict.NO, f"No: {region.name} is not sound, at {listing(steps)}."
    answer = Answer(text, verdict, steps, evidence, f"Is {region.name} sound?", region.subject)
    # Where two tokens meet, every run may finish all the same.
    is_stuck = any(each for spot in region.spots for each in runs.faults(spot, _STUCK))
    is_asked = asked.cue.lower().startswith(("sound", "well"))
    return answer if is_asked or is_stuck or not found else without_verdict(answer)


def _success(atlas: Atlas, asked: Survey, region: Region) -> Answer:
    found = [_succeeds(atlas, job) for job in region.jobs]
    if asked.wanted is not Wanted.ANY or not found or None in found:
        raise MisreadError(f"I cannot tell whether {region.name} can succeed.")
    verdict = AnswerVerdict.YES if all(found) else AnswerVerdict.NO
    runs = "Yes: some" if verdict is AnswerVerdict.YES else "No: no"
    text = f"{runs} run of {region.name} succeeds."
    return Answer(text, verdict, understood=f"Can {region.name} succeed?", subject=region.subject)


def _succeeds(atlas: Atlas, job: Sequence[StepRef]) -> bool | None:
    """Whether some run of any one of some procedures succeeds. None if that is not known."""
    endings = atlas.analysis.endings(*(whole.ref for whole in job))
    if endings.exact or not endings.succeeds:
        return endings.succeeds
    found = {atlas.runs(whole).relations.succeeds for whole in job}
    return True if True in found else None if None in found else False


class _Runs:
    """The traits that take a search of runs. A search that is cut short gives no answer."""

    def __init__(self, atlas: Atlas, region: Region) -> None:
        self._atlas, self._region = atlas, region
        self._relations = cache(lambda whole: atlas.runs(whole).relations)
        self.notes: list[str] = []
        self.finders: Mapping[Trait, Callable[[StepRef], Iterable[Listed]]] = {
            Trait.REPEATING: self._repeating,
            Trait.OPTIONAL: partial(self._occurring, always=False),
            Trait.MANDATORY: partial(self._occurring, always=True),
            Trait.PARALLEL: self._parallel,
            Trait.DEAD: partial(self._reached, ever=False),
            Trait.REACHABLE: partial(self._reached, ever=True),
            Trait.STUCK: partial(self.faults, kinds=_STUCK),
            Trait.ENDLESS: partial(self.faults, kinds=_ENDLESS),
        }

    def _repeating(self, spot: StepRef) -> Iterator[Listed]:
        if isinstance(spot.step, Task):
            tasks = spot.procedure.chart.tasks
            alike = [spot.sibling(t.id) for t in tasks if t.event_type == spot.step.event_type]
            if recurrence(self._atlas, alike if spot.step.label else [spot], self._relations):
                yield listed(spot)

    def _parallel(self, spot: StepRef) -> Iterator[Listed]:
        if isinstance(spot.step, Task):
            relations = self._relations(spot.whole)
            self.notes += relations.notes
            if beside := relations.related(spot.id, Relation.CONCURRENT):
                yield listed(spot, f"beside {listing(spot.sibling(task.id) for task in beside)}")

    def _occurring(self, spot: StepRef, *, always: bool) -> Iterator[Listed]:
        may, must = self._involved
        action = spot.step.event_type if isinstance(spot.step, Task) else None
        if action in may and (action in must) == always:
            yield listed(spot)

    @cached_property
    def _involved(self) -> tuple[set[Name], set[Name]]:
        analysis, jobs = self._atlas.analysis, [[w.ref for w in job] for job in self._region.jobs]
        if not all(_succeeds(self._atlas, job) for job in self._region.jobs):
            raise UnanswerableError(f"No run of {self._region.name} is known to succeed.")
        found = [analysis.involvement(*job) for job in jobs]
        if not all(each.exact for each in found):
            for spot in self._region.spots:
                self._occurs(spot)
        self.notes += ["some of this is only approximate" for each in found if not each.exact]
        may = {name for each in found for name in each.may}
        return may, may - {name for each in found for name in each.may if name not in each.must}

    def _occurs(self, spot: StepRef) -> Occurs | None:
        """How a task occurs in its procedure. There is no answer if that is not known."""
        return (
            known(self._atlas.runs(spot).occurs(spot.id)) if isinstance(spot.step, Task) else None
        )

    def _reached(self, spot: StepRef, *, ever: bool) -> Iterator[Listed]:
        is_dead = any(each.kind is ProblemKind.DEAD_STEP for each in self._problems(spot))
        if not (is_dead or self._results[spot.whole].exact):
            is_dead = self._occurs(spot) is Occurs.NEVER
        if isinstance(spot.step, Task) and is_dead != ever:
            yield listed(spot)
        elif is_dead and spot.step.label and not ever:
            self.notes.append(f"no run reaches {spot}, which is not a task")

    def faults(self, spot: StepRef, kinds: Container[ProblemKind]) -> Iterator[Listed]:
        for problem in self._problems(spot):
            if problem.kind in kinds:
                after = listing(problem.witness.labels[-3:], "and then")
                yield Listed(str(spot), Evidence(f"{problem.message}; after {after}", spot))

    @property
    def may_miss_faults(self) -> bool:
        """Whether a check may have stopped short, as it does soon after two tokens have met."""
        return any(r.verdict == "unsound" and not r.exact for r in self._results.values())

    def _problems(self, spot: StepRef) -> Iterator[Problem]:
        for problem in self._results[spot.whole].problems:
            if any((m.procedure.ref, m.step.id) == (spot.ref, spot.id) for m in problem.steps):
                yield problem

    @cached_property
    def _results(self) -> Mapping[StepRef, CheckResult]:
        wholes = list(dict.fromkeys(spot.whole for spot in self._region.spots))
        results = self._atlas.analysis.check(w.procedure for w in wholes).results
        if any(result.verdict == "unknown" for result in results):
            notes = (Evidence(f"note: {note}") for result in results for note in result.notes)
            raise UnanswerableError(
                f"The check of {self._region.name} could not be settled.", notes
            )
        self.notes += (note for result in results for note in result.notes)
        return dict(zip(wholes, results, strict=True))
