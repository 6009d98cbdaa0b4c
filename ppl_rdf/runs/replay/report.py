"""What replay found, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ppl_rdf.behaviour.report_format import Json, place
from ppl_rdf.runs.replay import Replay, Replayed
from ppl_rdf.runs.trace import Departure, Status

_MOST_NAMED = 5


def departure_text(departure: Departure) -> str:
    """As in `event 3 is 'Pay', where the model expects 'Review' or the end`."""
    options = [repr(activity) for activity in departure.expected]
    if departure.could_end:
        options.append("the end")
    wanted = f"expects {' or '.join(options)}" if options else "is stuck"
    if departure.activity:
        return f"event {departure.event} is {departure.activity!r}, where the model {wanted}"
    return f"it ends after event {departure.event - 1}, where the model {wanted}"


def _line(each: Replayed) -> int:
    if each.departure and each.departure.event > len(each.case.events):
        for event in each.case.running:
            if event.activity == each.departure.activity:
                return event.line
    events = each.case.events[: each.departure.event if each.departure else None]
    return events[-1].line if events else 0


def _is_tied(each: Replayed) -> bool:
    """Whether the event that departs has the time of another, so that its place is a guess."""
    if not each.departure or each.departure.event > len(each.case.events):
        return False
    time = each.case.events[each.departure.event - 1].time
    return time is not None and sum(event.time == time for event in each.case.events) > 1


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(map(repr, names[:_MOST_NAMED])) + (f" and {more:,} more" if more > 0 else "")


def report(replay: Replay) -> Iterator[str]:
    """A line for each case that does not fit, then the commonest departures and the totals."""
    departures: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for each in () if replay.fits else replay.cases:
        if each.fits:
            continue
        text = f"unknown; {each.variant.reason}"
        if each.departure:
            text = departure_text(each.departure)
            if _is_tied(each):
                text += " (but another event has the same time)"
            departures[each.departure.activity, each.departure.expected] += 1
        where = f"{place(replay.log.file, _line(each))}: " if replay.log.file else ""
        yield f"{where}case {each.case.name!r}: {text}"
    if departures.total() > 2 * _MOST_NAMED:
        yield "The commonest departures:"
        for (activity, expected), count in departures.most_common(_MOST_NAMED):
            found = repr(activity) if activity else "the end"
            wanted = " or ".join(map(repr, expected)) or "the end"
            yield f"  {count:,} × {found} in place of {wanted}"
    if replay.strangers:
        yield f"No step is named {_some(replay.strangers)}."
    totals = _totals(replay)
    fitting = totals[Status.SUCCEEDED] + totals[Status.FAILED] + totals[Status.ACTIVE]
    remarks = [
        f"{totals[status]:,} {words}"
        for status, words in (
            (Status.FAILED, "of them by a way that fails"),
            (Status.ACTIVE, "of them still open"),
            (Status.UNKNOWN, "unknown"),
        )
        if totals[status]
    ]
    summary = f"{fitting:,} of {len(replay.cases):,} cases fit {replay.procedure.name!r}"
    yield "; ".join([summary, *remarks]) + "."
    for result in replay.rules:
        yield from result.lines(replay.log.file)


def _totals(replay: Replay) -> Counter[Status]:
    totals: Counter[Status] = Counter()
    for variant, cases in replay.variants.items():
        totals[variant.status] += cases
    return totals


def to_json(replay: Replay) -> Json:
    """The replay of a log, as JSON."""
    chart = replay.procedure.chart
    return {
        "procedure": replay.procedure.name,
        "fitting": sum(cases for variant, cases in replay.variants.items() if variant.fits),
        "cases": [
            {
                "case": each.case.name,
                "fits": None if each.status is Status.UNKNOWN else each.fits,
                "status": each.status,
                "departure": each.departure and each.departure._asdict() | {"line": _line(each)},
            }
            | ({"reason": each.variant.reason} if each.variant.reason else {})
            for each in replay.cases
        ],
        "arcs": [
            {"from": one, "to": other, "labels": [str(chart[one]), str(chart[other])], "count": n}
            for (one, other), n in replay.counts().items()
        ],
        "unknownActivities": replay.strangers,
        **({"rules": [each.to_json() for each in replay.rules]} if replay.rules else {}),
    }
