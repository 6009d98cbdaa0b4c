"""Proposing revised procedures from the traces of actors that have worked together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ppl_rdf.agents.joint.log import Act, JointRun
from ppl_rdf.agents.joint.operators import REQUEST, operator_of, operators, service_text
from ppl_rdf.agents.joint.revisions import Revision, revised
from ppl_rdf.agents.joint.rounds import play_together
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.report_format import Json, place
from ppl_rdf.behaviour.soundness.report import CheckReport
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, ProcedureRef, Step, Task, WaitKind
from ppl_rdf.model.terms import LIST, Compound, Constant, Term, Variable
from ppl_rdf.runs.scenario import Scenario
from ppl_rdf.runs.trace import Occurrence, Service, Status, Trace

__all__ = ["Proposal", "learn"]

_Place = tuple[ProcedureRef, str]


@dataclass(frozen=True)
class Proposal:
    """The revisions that the traces suggest.

    `catalog` has the revisions made, and `check` is of the procedures that they change.
    """

    catalog: Catalog = field(repr=False)
    revisions: Sequence[Revision]
    check: CheckReport
    notes: Sequence[str]  # what was agreed to, and gave no revision
    trial: tuple[JointRun, JointRun] | None = None  # one job, before and after

    def __str__(self) -> str:
        lines = []
        for each in self.revisions:
            where = place(self.catalog.file(each.procedure), each.at.position.line)
            lines.append(f"{where}: {each.procedure.name}: {each.reason}")
            lines += [f"  {line}" for line in each.diff]
        lines += [f"note: {note}" for note in self.notes]
        lines.append(f"Revised: {self.check}" if self.revisions else "There is nothing to revise.")
        if self.trial:
            lines += [f"Before: {self.trial[0].summary}", f"After: {self.trial[1].summary}"]
        elif self.revisions:
            lines.append("No job was tried with these revisions, so their cost is not known.")
        return "\n".join(lines)

    def to_json(self) -> Json:
        revisions = [
            {
                "procedure": self.catalog.iri(each.procedure),
                "file": self.catalog.file(each.procedure),
                "line": each.at.position.line,
                "kind": each.kind,
                "reason": each.reason,
                "diff": each.diff,
            }
            for each in self.revisions
        ]
        trial = {
            when: {"status": run.status, "rounds": run.rounds, "messages": run.messages}
            for when, run in zip(("before", "after"), self.trial or (), strict=False)
        }
        return {"revisions": revisions, "notes": self.notes, **self.check.to_json(), **trial}


def learn(catalog: Catalog, traces: Iterable[Trace], job: Scenario | None = None) -> Proposal:
    """A proposal to revise procedures by what held every time in the traces.

    None of the revisions makes a `job` go worse.
    """
    actors = [trace for trace in traces if trace.actor]
    if not actors:
        raise InputError.at("none of these traces is of a run with several actors")
    evidence = _Evidence(catalog, actors)
    found = [*evidence.expectations(), *evidence.implicit_waits()]
    before = play_together(catalog, job) if job else None
    kept = _harmless(found, job, before) if job and before else found
    notes = [*evidence.notes()]
    notes += [
        f"{each.procedure.name} gets no {each.call}, with which the job would go worse"
        for each in found
        if each not in kept
    ]
    kept.sort(key=lambda each: (each.procedure.source, each.at.position))
    after = revised(catalog, kept)
    changed = dict.fromkeys(each.procedure.ref for each in kept)
    report = Analysis(after).check([after.procedures[ref] for ref in changed])
    trial = (before, play_together(after, job)) if job and before else None
    return Proposal(after, kept, report, list(dict.fromkeys(notes)), trial)


def _harmless(revisions: list[Revision], job: Scenario, before: JointRun) -> list[Revision]:
    """All the revisions if the job goes as well with them; else each that it can take in turn."""

    def deeds(run: JointRun) -> Counter[str]:
        return Counter(deed.subject for deed in run.deeds if deed.act is Act.DO)

    def goes_as_well(some: Sequence[Revision]) -> bool:
        after = play_together(revised(before.catalog, some), job)
        same = after.status is before.status and deeds(after) == deeds(before)
        return same and after.rounds <= before.rounds and after.messages <= before.messages

    if goes_as_well(revisions):
        return revisions
    kept: list[Revision] = []
    for revision in revisions:
        if goes_as_well([*kept, revision]):
            kept.append(revision)
    return kept


class _Visit(NamedTuple):
    """One occurrence of a step, with the services that its actor took up there unexpectedly."""

    trace: Trace
    occurrence: Occurrence
    services: Sequence[Service]


class _Evidence:
    def __init__(self, catalog: Catalog, traces: Sequence[Trace]) -> None:
        self._catalog, self._traces = catalog, traces
        self._operators = operators(catalog)
        self._visits: defaultdict[_Place, list[_Visit]] = defaultdict(list)
        self._foreseen: set[int] = set()  # by identity: the services that a new wait will expect
        for trace in traces:
            during = defaultdict(list)
            for service in (each for each in trace.services if not each.expected):
                during[service.during].append(service)
            for each in trace.occurrences:
                visit = _Visit(trace, each, during.get(each.number, ()))
                self._visits[each.procedure, each.step].append(visit)

    def expectations(self) -> Iterator[Revision]:
        """A wait for a request wherever one was taken up each time that a plan got there.

        It goes beside a wait for a service, which must begin when it did before.
        """
        for (ref, step_id), visits in self._visits.items():
            procedure = self._catalog.procedures[ref]
            if not isinstance(step := procedure.chart.by_id.get(step_id), Task | End):
                continue
            for services in zip(*(_singular(visit.services) for visit in visits), strict=False):
                values = [_variables(procedure, step, visit) for visit in visits]
                asker = _general([Constant(each.asker) for each in services], values)
                what = _general_service([each.service for each in services], values)
                if asker is None or what is None:
                    break
                self._foreseen.update(map(id, services))
                reason = f"a request was taken up here {_always(visits)}"
                new = self._revision(procedure, step, WaitKind.FOR_REQUEST, (asker, what), reason)
                own_wait = operator_of(self._operators, step) not in (None, WaitKind.FOR_REQUEST)
                yield new._replace(beside=own_wait)

    def implicit_waits(self) -> Iterator[Revision]:
        """One for each request that was always met, by an actor that will expect it."""
        met = Counter(
            (each.procedure, each.step)
            for trace in self._traces
            for each in trace.services
            if each.step
            and trace.occurrences[each.occurrence].status is Status.SUCCEEDED
            and (each.expected or id(each) in self._foreseen)
        )
        for (ref, step_id), count in met.items():
            procedure, visits = self._catalog.procedures[ref], self._visits[ref, step_id]
            pair = self._request_and_wait(procedure, step_id) if count == len(visits) else None
            if pair:
                terms = tuple(each.value for each in pair[0].arguments)
                reason = f"this request was met {_always(visits)}"
                revision = self._revision(procedure, pair[0], WaitKind.IMPLICIT, terms, reason)
                yield revision._replace(removed=pair)

    def _request_and_wait(self, procedure: Procedure, step_id: str) -> tuple[Task, Task] | None:
        """A request, and the wait for it, if that follows at once and nothing else leads there."""
        chart = procedure.chart
        request = chart[step_id]
        match request, [chart[arc.target] for arc in chart.exits(request)]:
            case Task(), [Task() as wait] if len(chart.incoming[wait.id]) == 1:
                pair = (request, wait)
                roles = [operator_of(self._operators, each) for each in pair]
                asked, awaited = ([each.value for each in task.arguments] for task in pair)
                plain = not any(task.repeat or task.id in chart.handlers for task in pair)
                if roles == [REQUEST, WaitKind.AGREED] and asked == awaited and plain:
                    return pair
        return None

    def _revision(
        self, procedure: Procedure, at: Step, kind: WaitKind, terms: tuple[Term, ...], reason: str
    ) -> Revision:
        action = next((name for name, role in self._operators.items() if role is kind), None)
        if action is None:
            head = f"({kind.replace('-', '_')} $actor $service)"
            line = f'{{defaction {head} properties: ["ppl:{kind}"]}}'
            message = f"{procedure.name} could use a wait that no file declares; add {line}"
            raise InputError.at(message, at.position, self._catalog.file(procedure))
        return Revision(procedure, at, kind, action, terms, reason)

    def notes(self) -> Iterator[str]:
        """A line for each step whose requests an actor served, and will still not expect."""
        for trace in self._traces:
            left = (s for s in trace.services if not (s.expected or id(s) in self._foreseen))
            for each in {(s.asker, s.procedure, s.step): s for s in left}.values():
                nowhere = each.during is None
                why = "at no place of its own plan" if nowhere else "not just once every time"
                what = service_text(each.service)
                yield f"{trace.actor} took up {what} for {each.asker}, but {why}"


def _singular(services: Sequence[Service]) -> list[Service]:
    """Those that their step asked for just once. How often a loop asks is no part of a plan."""
    asked = Counter((each.asker, each.procedure, each.step) for each in services)
    return [each for each in services if asked[each.asker, each.procedure, each.step] == 1]


def _always(visits: Sequence[_Visit]) -> str:
    return f"every time ({len(visits)} of {len(visits)})"


def _variables(procedure: Procedure, step: Step, visit: _Visit) -> Mapping[Term, Term]:
    """The values of the variables that are sure to be bound at a step."""
    own = visit.occurrence
    whole = visit.trace.occurrences[own.parent or 0]
    formals = procedure.cue.arguments if procedure.cue else ()
    pairs = [*zip(formals, whole.arguments, strict=False)]
    pairs += zip(step.arguments, own.arguments, strict=False)
    pending = [(written.value, settled.value) for written, settled in pairs]
    pending += [(Variable(each.variable), each.value) for each in whole.bindings]
    for written, value in pending:
        if isinstance(written, Compound) and isinstance(value, Compound):
            pending += zip(written.arguments, value.arguments, strict=False)
    outputs = {each.variable for each in own.bindings}
    return {w: value for w, value in pending if isinstance(w, Variable) and w.name not in outputs}


def _general_service(
    services: Sequence[Term], values: Sequence[Mapping[Term, Term]]
) -> Term | None:
    """Like `_general`, but the action is always named."""
    lists = [each.arguments for each in services if isinstance(each, Compound)]
    if len(lists) < len(services) or len({items[:1] for items in lists}) > 1:
        return None
    arguments = _general_row([items[1:] for items in lists], values)
    return None if arguments is None else Compound(LIST, (*lists[0][:1], *arguments))


def _general(terms: Sequence[Term], values: Sequence[Mapping[Term, Term]]) -> Term | None:
    """One term that gives each of these under its values. It uses variables where it can."""
    for variable in values[0]:
        if all(each.get(variable) == term for each, term in zip(values, terms, strict=True)):
            return variable
    compounds = [each for each in terms if isinstance(each, Compound)]
    if len(compounds) == len(terms) and len({each.functor for each in compounds}) == 1:
        parts = _general_row([each.arguments for each in compounds], values)
        return None if parts is None else Compound(compounds[0].functor, parts)
    return terms[0] if len(set(terms)) == 1 else None


def _general_row(
    rows: Sequence[Sequence[Term]], values: Sequence[Mapping[Term, Term]]
) -> tuple[Term, ...] | None:
    if len(set(map(len, rows))) > 1:
        return None
    parts = [_general(column, values) for column in zip(*rows, strict=True)]
    return None if None in parts else tuple(filter(None, parts))
