"""How the order of tasks differs between two versions of a procedure.

It is compared as the links between tasks, which do not depend on how gateways were drawn.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ppl_rdf.behaviour.diff.traits import Meanings, Trait
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.links import links
from ppl_rdf.model.steps import Gateway, Handler, Mode, Step, Task


class Version(NamedTuple):
    """A chart, and for each of its steps the id of the same step in the new version, if any."""

    chart: Chart
    same: Mapping[str, str]

    def key(self, step_id: str) -> str:
        return self.same.get(step_id, f"gone {step_id}") if step_id else ""


class Remark(NamedTuple):
    kind: str
    text: str
    step: str  # the key of the step that it is about


_Links = dict[tuple[str, str], Trait]
_END = "\0"


def order_changes(
    old: Version, new: Version, name: Callable[[str], str], meanings: Meanings
) -> Iterator[Remark]:
    """Changes to links, but for those that only adding or removing a task explains."""
    before, after = _links(old, meanings), _links(new, meanings)
    kept = {"", *old.same.values()}
    for pair in before | after:
        first, second = pair
        if first not in kept or not (second in kept or second.startswith(_END)):
            continue
        subject = name(first) if first else "the start"
        goal = f"ending in {second[1:]}" if second.startswith(_END) else name(second)
        if pair in before and pair in after:
            if before[pair] != after[pair]:
                text = f"{subject} leads to {goal} {_when(after[pair])}, not {_when(before[pair])}"
                yield Remark("condition", text, first or second)
        elif pair in after and not _bridged(before, pair, kept):
            yield Remark("order", f"{subject} now leads to {goal}, {_when(after[pair])}", first)
        elif pair in before and not _bridged(after, pair, kept):
            yield Remark("order", f"{subject} no longer leads to {goal}", first)


def neighbours(version: Version, name: Callable[[str], str], meanings: Meanings) -> dict[str, str]:
    """For each task, words for what comes before it: ` after "Pay" if (> $x 1)`."""
    found: dict[str, list[str]] = {}
    for (first, second), test in _links(version, meanings).items():
        place = f"after {name(first)}" if first else "at the start"
        found.setdefault(second, []).append(f"{place} {_when(test)}" if test.meaning else place)
    return {task: f", {' or '.join(places)}" for task, places in found.items()}


def _links(version: Version, meanings: Meanings) -> _Links:
    return {
        (version.key(before), version.key(after) if after else f"{_END}{outcome}"): meanings.trait(
            test
        )
        for before, after, outcome, test in links(version.chart)
    }


def _when(test: Trait) -> str:
    return f"if {test.words}" if test.meaning else "always"


def _bridged(others: _Links, pair: tuple[str, str], kept: set[str]) -> bool:
    """Whether the other version joins the pair through tasks that only it has."""
    through = [second for first, second in others if first == pair[0] and second not in kept]
    for task in through:
        if (task, pair[1]) in others:
            return True
        through += [b for a, b in others if a == task and b not in kept and b not in through]
    return False


def gateway_changes(old: Version, new: Version, name: Callable[[str], str]) -> Iterator[Remark]:
    """Changes in how branches are taken or waited for, which links do not show."""
    before, after = _branchings(old), _branchings(new)
    for splits, tasks in before | after:
        was, now = (each.get((splits, tasks), Mode.EXCLUSIVE) for each in (before, after))
        if was is not now and not any(task.startswith("gone ") for task in tasks):
            listing = " and ".join(map(name, sorted(tasks)))
            where = f"the split before {listing}" if splits else f"the join after {listing}"
            yield Remark("order", f"{where} is now {now}, not {was}", min(tasks))


def _branchings(version: Version) -> dict[tuple[bool, frozenset[str]], Mode]:
    """The mode of each join that waits and each inclusive or deferred split, by its tasks."""
    chart = version.chart
    found = {}
    for step in chart.steps:
        if len(chart.exits(step)) > 1 and chart.split(step) in (Mode.INCLUSIVE, Mode.DEFERRED):
            found[True, _nearest(version, step, onward=True)] = chart.split(step)
        waits = isinstance(step, Gateway) and step.mode in (Mode.PARALLEL, Mode.INCLUSIVE)
        if waits and len(chart.incoming[step.id]) > 1:
            found[False, _nearest(version, step, onward=False)] = chart.split(step)
    return {key: mode for key, mode in found.items() if key[1]}


def _nearest(version: Version, step: Step, *, onward: bool) -> frozenset[str]:
    chart, reached = version.chart, {step.id: None}
    pending = [step.id]
    for current in pending:
        for arc in (chart.outgoing if onward else chart.incoming)[current]:
            other = arc.target if onward else arc.source
            if other not in reached:
                reached[other] = None
                pending += [] if isinstance(chart[other], Task) else [other]
    tasks = (each for each in reached if each != step.id and isinstance(chart[each], Task))
    return frozenset(map(version.key, tasks))


def arc_changes(
    old: Version, new: Version, name: Callable[[str], str], meanings: Meanings
) -> Iterator[Remark]:
    """Changes to the arcs, scopes and hosts of the steps that both versions have."""
    kept = {"", *old.same.values()}
    before, after = _wiring(old, name, meanings), _wiring(new, name, meanings)
    for verb, changed in (("removed", before - after), ("added", after - before)):
        for first, second, trait in changed:
            if first in kept and second in kept:
                yield Remark("order", f"{verb}: {trait.words}", first)


def _wiring(
    version: Version, name: Callable[[str], str], meanings: Meanings
) -> Counter[tuple[str, str, Trait]]:
    found: Counter[tuple[str, str, Trait]] = Counter()
    for arc in version.chart.arcs:
        first, second, test = (
            version.key(arc.source),
            version.key(arc.target),
            meanings.trait(arc.condition),
        )
        ordered = version.chart.split(version.chart[arc.source]) is not Mode.PARALLEL
        rank = arc.rank if ordered else None
        marks = (
            arc.label and f'"{arc.label}"',
            test.words and f"if {test.words}",
            arc.otherwise and "by default",
            rank is not None and f"as branch {rank + 1}",
        )
        words = " ".join(
            str(m) for m in (f"flow from {name(first)} to {name(second)}", *marks) if m
        )
        found[first, second, Trait((test, arc.label, arc.otherwise, rank), words)] += 1
    for step in version.chart.steps:
        key, host = version.key(step.id), step.host if isinstance(step, Handler) else ""
        for word, other in (
            ("inside", version.key(step.scope)),
            ("attached to", version.key(host)),
        ):
            if other:
                found[key, other, Trait(word, f"{name(key)} {word} {name(other)}")] += 1
    return found
