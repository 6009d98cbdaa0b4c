"""Replaying an event log against a procedure: which cases are runs of it, and where others depart.

result = replay(library.catalog, read_log("cases.csv"))
[each.case.name for each in result.cases if not each.fits]
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.runs.logs import Case, Log
from ppl_rdf.runs.outside import key, step_names
from ppl_rdf.runs.replay.following import BUDGET
from ppl_rdf.runs.replay.variants import Replayer, Variant
from ppl_rdf.runs.trace import Departure, Status, Trace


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


@dataclass(frozen=True)
class Replay:
    log: Log
    procedure: Procedure
    cases: Sequence[Replayed]
    variants: Mapping[Variant, int]  # with how many cases each has
    strangers: Sequence[str]  # the activities that name no step

    @property
    def fits(self) -> bool:
        return all(variant.fits for variant in self.variants)

    def traces(self) -> Iterator[Trace]:
        return (each.trace for each in self.cases)

    def counts(self, procedure: Procedure | None = None) -> dict[tuple[str, str], int]:
        """How often each arc of the procedure, or of one that it calls, was taken.

        A case that departs counts as far as it fits.
        """
        procedure = procedure or self.procedure
        counts = {(arc.source, arc.target): 0 for arc in procedure.chart.arcs}
        for variant, cases in self.variants.items():
            run = Trace("", variant.status, tuple(variant.occurrences))
            for arc, times in run.counts(procedure.ref).items():
                counts[arc] += times * cases
        return counts


def replay(
    catalog: Catalog, log: Log, procedure: Procedure | None = None, budget: int = BUDGET
) -> Replay:
    """With no procedure named, takes the one that has most of the log's activities."""
    activity = attrgetter("activity")
    sequences = [tuple(map(activity, case.events)) for case in log.cases]
    frequencies = Counter(sequences)
    activities = dict.fromkeys(name for sequence in frequencies for name in sequence)
    procedure = procedure or _likeliest(catalog, {key(name) for name in activities}, log.file)
    replayer = Replayer(catalog, procedure, budget)
    variants = {sequence: replayer.replay(sequence) for sequence in frequencies}
    return Replay(
        log,
        procedure,
        list(map(Replayed, log.cases, map(variants.__getitem__, sequences))),
        {variants[sequence]: count for sequence, count in frequencies.items()},
        [name for name in activities if not replayer.knows(name)],
    )


def _likeliest(catalog: Catalog, activities: set[str], file: str) -> Procedure:
    """The procedure that has most of the activities, in it or in what it calls."""
    own = {
        procedure.ref: activities.intersection(
            name for task in procedure.chart.tasks for name in step_names(task)
        )
        for procedure in catalog.procedures.values()
    }
    scores = {}
    for ref, procedure in catalog.procedures.items():
        below = {ref: procedure}
        pending = [procedure]
        for each in pending:
            callees = (callee for task in each.chart.tasks for callee in catalog.callees(task))
            fresh = {callee.ref: callee for callee in callees if callee.ref not in below}
            below |= fresh
            pending += fresh.values()
        scores[ref] = (len(set().union(*(own[each] for each in below))), bool(own[ref]))
    best = max(scores.values(), default=(0, False))
    fitting = [ref for ref, score in scores.items() if score == best]
    if len(fitting) == 1 and (best[0] or len(scores) == 1):
        return catalog.procedures[fitting[0]]
    fault = "several procedures have the" if best[0] else "no procedure has any of the"
    listing = "".join(f"\n  {'/'.join(ref)}" for ref in fitting[:10])
    raise InputError.at(
        f"{fault} log's activities; give a --procedure such as:{listing}", file=file
    )
