"""Replaying an event log against a procedure: which cases are runs of it, and where others depart.

    result = replay(library.catalog, read_log("cases.csv"))
    [each.case.name for each in result.cases if not each.fits]

`variants` gives the verdict on one sequence of activities, `occurrences` makes a trace of it, and
`report` puts all cases in text and JSON. `rules` judges rules on the same cases.
The search itself is `Analysis.replay_search`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.frozen import replace, value
from ppl_rdf._util.records import Records
from ppl_rdf.behaviour.analysis import Analysis
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.verdicts import REPLAY_BUDGET
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import OptionError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.runs.logs import Case, Log
from ppl_rdf.runs.logs.events import ACTIVITY, case_rows
from ppl_rdf.runs.replay.variants import LogGame, Replayer, Variant
from ppl_rdf.runs.step_names import key, step_names
from ppl_rdf.runs.trace import Departure, Status, Trace

if TYPE_CHECKING:
    from ppl_rdf.behaviour.rules.policy import Rule
    from ppl_rdf.runs.replay.rules import LogRuleResult

__all__ = ["Replay", "Replayed", "replay"]


class Replayed(NamedTuple):
    """One case, and what replay found for all cases with its activities."""

    case: Case
    variant: Variant

    @property
    def fits(self) -> bool:
        return self.variant.fits

    @property
    def status(self) -> Status:
        return self.variant.status

    @property
    def departure(self) -> Departure | None:
        return self.variant.departure

    @property
    def trace(self) -> Trace:
        """The case as a run, as far as it fits."""
        occurrences = list(self.variant.occurrences)
        for each in occurrences:
            if each.event:
                _, time, agent, _ = self.case.events[each.event - 1]
                stamp = time.isoformat() if isinstance(time, datetime) else ""
                occurrences[each.number] = each._replace(time=stamp, agent=agent)
        name, departure = self.case.name, self.departure
        return Trace(name, self.status, tuple(occurrences), departure=departure, logged=True)


@value()
class Replay:
    """How each case of a log fits a procedure."""

    log: Log
    procedure: Procedure
    cases: Sequence[Replayed]
    variants: Mapping[Variant, int]  # with how many cases each has
    strangers: Sequence[str]  # the activities that name no step
    rules: Sequence[LogRuleResult] = ()

    @property
    def fits(self) -> bool:
        return all(variant.fits for variant in self.variants)

    @property
    def holds(self) -> bool:
        """Whether no case breaks a rule, or may."""
        return not any(each.breaches for each in self.rules)

    def traces(self) -> Iterator[Trace]:
        return (each.trace for each in self.cases)

    def counts(self, procedure: Procedure | None = None) -> dict[tuple[str, str], int]:
        """How often each arc of the procedure, or of one that it calls, was taken.

        A case that departs counts as far as it fits.
        """
        procedure = procedure or self.procedure
        counts = {(arc.source, arc.target): 0 for arc in procedure.chart.arcs}
        made: Counter[tuple[LogGame, Move]] = Counter()
        for variant, cases in self.variants.items():
            for move, _ in variant.moves_backwards():
                made[variant.played, move] += cases
        for (played, move), times in made.items():
            for arc in played.unfolded.arcs_of(procedure, move.arcs):
                counts[arc] += times
        return counts


def replay(
    catalog: Catalog,
    log: Log,
    procedure: Procedure | None = None,
    budget: int = REPLAY_BUDGET,
    rules: Sequence[Rule] = (),
    fixed: Sequence[str] = (),
) -> Replay:
    """How each case of a log fits a procedure, and whether it keeps some rules.

    With no procedure named, takes the one that has most of the log's activities.
    """
    sequences = (
        (tuple(map(ACTIVITY, done)), tuple(map(ACTIVITY, running)) if is_open else None)
        for _, done, running, _, is_open in case_rows(log.cases)
    )
    distinct: dict[tuple[tuple[str, ...], tuple[str, ...] | None], int] = {}
    numbers = [distinct.setdefault(sequence, len(distinct)) for sequence in sequences]
    names = dict.fromkeys(name for done, running in distinct for name in (*done, *(running or ())))
    analysis = Analysis(catalog, fixed=fixed)
    procedure = procedure or _likeliest(analysis, {key(name) for name in names}, log.file)
    replayer = Replayer(analysis, procedure, budget)
    variants = [replayer.replay(*sequence) for sequence in distinct]
    found = list(map(variants.__getitem__, numbers))
    result = Replay(
        log,
        procedure,
        Records(partial(_replayed, log.cases, found), range(len(found))),
        dict(Counter(found)),
        [name for name in names if not replayer.knows(name)],
    )
    if not rules:
        return result
    from ppl_rdf.runs.replay.rules import check_log

    failed = [variant.status is Status.FAILED for variant in found]
    verdicts = check_log(analysis, procedure, rules, log, failed)
    return replace(result, rules=verdicts)


def _replayed(cases: Sequence[Case], variants: Sequence[Variant], number: int) -> Replayed:
    return Replayed(cases[number], variants[number])


def _likeliest(analysis: Analysis, logged: set[str], file: str) -> Procedure:
    """The procedure that has most of the activities, in it or in what it calls."""
    catalog, own = analysis.catalog, {}
    for ref, procedure in catalog.procedures.items():
        tasks = procedure.chart.tasks
        own[ref] = logged.intersection(name for task in tasks for name in step_names(task))
    reached = dict(own)
    pending = [ref for ref, names in own.items() if names]
    for ref in pending:
        for caller, _ in analysis.call_graph.callers(ref):
            if not reached[ref] <= reached[caller]:
                reached[caller] = reached[caller] | reached[ref]
                pending.append(caller)
    scores = {ref: (len(names), bool(own[ref])) for ref, names in reached.items()}
    best = max(scores.values(), default=(0, False))
    fitting = [ref for ref, score in scores.items() if score == best]
    if len(fitting) == 1 and (best[0] or len(scores) == 1):
        return catalog.procedures[fitting[0]]
    fault = "several procedures have the" if best[0] else "no procedure has any of the"
    listing = "".join(f"\n  {'/'.join(ref)}" for ref in fitting[:10])
    message = f"{fault} log's activities; give a `procedure` such as:{listing}"
    raise OptionError(message, "procedure", file=file)
