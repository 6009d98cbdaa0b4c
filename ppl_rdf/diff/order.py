"""How the order of tasks differs between two versions of a procedure.

It is compared as the links between tasks, which do not depend on how gateways were drawn.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.game.step_kinds import synchronises
from ppl_rdf.diff.attributes import Attribute, Meanings
from ppl_rdf.flow.links import links
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import Answer
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Handler, Mode, OpaqueStep, Send, Step, Task, Update, Wait

Namer = Callable[[str], str]
"""Gives the words for a step of either version, by its key."""

_Links = dict[tuple[str, str], Attribute]
_END = "\0"
_Effective = Update | Wait | Send | OpaqueStep  # not tasks, but their place matters


@value()
class Version:
    """A chart, and for each step that both versions have, its id in the new one."""

    chart: Chart
    same: Mapping[str, str]
    meanings: Meanings
    is_new: bool = False

    def key(self, step_id: str) -> str:
        return self.same.get(step_id, step_id if self.is_new or not step_id else f"gone {step_id}")

    @cached_property
    def kept(self) -> set[str]:
        return {"", *self.same.values()}

    @cached_property
    def links(self) -> _Links:
        return {
            (self.key(before), self.key(after) if after else f"{_END}{outcome}"): (
                self.meanings.attribute(test)
            )
            for before, after, outcome, test in links(self.chart)
        }

    @cached_property
    def common(self) -> "Version":
        """This version, passing straight through the tasks that the other lacks."""
        return self._recast(
            Send(id=task.id, scope=task.scope)
            for task in self.chart.tasks
            if task.id not in self.same
        )

    def places(self) -> dict[str, set[tuple[str, bool]]]:
        """What comes before each wait, update and the like, and whether a test lies between."""
        as_tasks = [
            Task(id=step.id, scope=step.scope, event_type=Name(""))
            for step in self.chart.steps
            if isinstance(step, _Effective) and step.id in self.same
        ]
        found: dict[str, set[tuple[str, bool]]] = {self.key(step.id): set() for step in as_tasks}
        for (first, second), test in self.common._recast(as_tasks).links.items() if found else ():
            if second in found:
                found[second].add((first, bool(test.meaning)))
        return found

    def _recast(self, steps: Iterable[Step]) -> "Version":
        if not (changed := {step.id: step for step in steps}):
            return self
        chart = Chart(tuple({**self.chart.by_id, **changed}.values()), self.chart.arcs)
        return Version(chart, self.same, self.meanings, self.is_new)


class OrderChange(NamedTuple):
    """A change in a procedure's steps or in their order."""

    kind: str
    text: str
    step: str  # the key of the step that it is about


def order_changes(old: Version, new: Version, name: Namer) -> Iterator[OrderChange]:
    """Changes to links, but for those that only adding or removing a task explains."""
    for pair in old.links | new.links:
        first, second = pair
        if first not in old.kept or not (second in old.kept or second.startswith(_END)):
            continue
        subject, goal = name(first) if first else "the start", _goal(second, name)
        was, now = old.links.get(pair), new.links.get(pair)
        through = old.common.links.get(pair), new.common.links.get(pair)
        if not (was and now) or through[0] == through[1]:
            was, now = through
        if was and now and was != now:
            text = f"{subject} leads to {goal} {_when(now)}, not {_when(was)}"
            yield OrderChange("condition", text, first or second)
        elif now and not was:
            yield OrderChange("order", f"{subject} now leads to {goal}, {_when(now)}", first)
        elif was and not now:
            yield OrderChange("order", f"{subject} no longer leads to {goal}", first)


def place_changes(old: Version, new: Version, name: Namer) -> Iterator[OrderChange]:
    """Changes to where waits, updates and the like stand, which links between tasks pass over."""

    def words(places: set[tuple[str, bool]]) -> str:
        each = (
            _after(first, name) + (" and a test" if tested else "")
            for first, tested in sorted(places)
        )
        return " or ".join(each) or "after nothing"

    before = old.places()
    for step, now in new.places().items():
        if (was := before.get(step, now)) != now:
            yield OrderChange(
                "order", f"{name(step)} now comes {words(now)}, not {words(was)}", step
            )


def neighbours(version: Version, other: Version, name: Namer) -> dict[str, str]:
    """For each task that the other version lacks, where it stands: `, after "Pay" if (> $x 1)`.

    Where it leads is said too, unless the other version goes there from the same place.
    """
    previous: defaultdict[str, dict[str, Attribute]] = defaultdict(dict)
    for (first, second), test in version.links.items():
        if second not in version.kept and not second.startswith(_END):
            previous[second][first] = test
    onward = defaultdict(list)
    for task, second in version.links:
        if task in previous and second not in previous:
            starts = [first for first in previous[task] if first in version.kept]
            if any((first, second) not in other.common.links for first in starts) or not starts:
                onward[task].append(_goal(second, name))

    def words(task: str) -> str:
        places = " or ".join(
            f"{_after(first, name)} {_when(test)}" if test.meaning else _after(first, name)
            for first, test in previous[task].items()
        )
        leads = f", leading to {' and '.join(onward[task])}" if onward[task] else ""
        return f", {places}{leads}"

    return {task: words(task) for task in previous}


def _after(key: str, name: Namer) -> str:
    return f"after {name(key)}" if key else "at the start"


def _goal(key: str, name: Namer) -> str:
    return f"ending in {key[1:]}" if key.startswith(_END) else name(key)


def _when(test: Attribute) -> str:
    return f"if {test.words}" if test.meaning else "always"


def gateway_changes(
    old: Version, new: Version, name: Namer, *, alone: bool
) -> Iterator[OrderChange]:
    """Changes in how branches are taken or waited for, which links do not show.

    A split or join that only one version has counts if it is `alone`: else other changes tell it.
    """
    before, after = _branchings(old.common), _branchings(new.common)
    for key in before | after:
        was, now = (each.get(key, Mode.EXCLUSIVE) for each in (before, after))
        if was is not now and (alone or (key in before and key in after)):
            splits, tasks = key
            listing = " and ".join(map(name, sorted(tasks)))
            where = f"the split before {listing}" if splits else f"the join after {listing}"
            yield OrderChange("order", f"{where} is now {now}, not {was}", min(tasks))


def _branchings(version: Version) -> dict[tuple[bool, frozenset[str]], Mode]:
    """The mode of each join, and of each split that chooses, by its tasks."""
    chart = version.chart
    found: dict[tuple[bool, frozenset[str]], Mode] = {}

    def note(step: Step, mode: Mode, *, onward: bool) -> None:
        key = onward, _nearest(version, step, onward=onward)
        if key[1] and (mode is not Mode.EXCLUSIVE or key not in found):
            found[key] = mode

    for step in chart.steps:
        if len(chart.exits(step)) > 1 and chart.split(step) is not Mode.PARALLEL:
            note(step, chart.split(step), onward=True)
        if len(chart.incoming[step.id]) > 1:
            waits = synchronises(chart, step)
            note(step, chart.split(step) if waits else Mode.EXCLUSIVE, onward=False)
    return found


def _nearest(version: Version, step: Step, *, onward: bool) -> frozenset[str]:
    """The keys of the tasks that arcs lead to from a step, or from them to it, past no other."""
    chart = version.chart

    def adjacent(each: str) -> list[str]:
        if each != step.id and isinstance(chart[each], Task):
            return []
        if onward:
            return [arc.target for arc in chart.outgoing[each]]
        return [arc.source for arc in chart.incoming[each]]

    reached = reachable([step.id], adjacent) - {step.id}
    return frozenset(version.key(each) for each in reached if isinstance(chart[each], Task))


def arc_changes(old: Version, new: Version, name: Namer) -> Iterator[OrderChange]:
    """Changes to the arcs between the steps that both versions have."""
    return _tie_changes(_arcs(old, name), _arcs(new, name), old.kept)


def flow_order_changes(old: Version, new: Version, name: Namer) -> Iterator[OrderChange]:
    """Changes to the order in which exclusive gateways test their conditions."""

    def targets(version: Version, step: str) -> list[str]:
        arcs = [arc for arc in version.chart.outgoing[step] if not arc.otherwise]
        tests = any(arc.condition and not isinstance(arc.condition, Answer) for arc in arcs)
        is_exclusive = version.chart.split(version.chart[step]) is Mode.EXCLUSIVE
        return [version.key(arc.target) for arc in arcs] if tests and is_exclusive else []

    for step, key in old.same.items():
        was, now = targets(old, step), targets(new, key)
        if [*dict.fromkeys(e for e in was if e in now)] != [
            *dict.fromkeys(e for e in now if e in was)
        ]:
            order = ", ".join(f"to {name(each)}" for each in now)
            yield OrderChange("order", f"{name(key)} now tests its flows in the order {order}", key)


def nesting_changes(old: Version, new: Version, name: Namer) -> Iterator[OrderChange]:
    """Changes to the scopes and hosts of the steps that both versions have."""
    return _tie_changes(_nesting(old, name), _nesting(new, name), old.kept)


_Ties = Counter[tuple[str, str, Attribute]]


def _tie_changes(before: _Ties, after: _Ties, kept: set[str]) -> Iterator[OrderChange]:
    for verb, changed in (("removed", before - after), ("added", after - before)):
        for first, second, attribute in changed:
            if first in kept and second in kept:
                yield OrderChange("order", f"{verb}: {attribute.words}", first)


def _arcs(version: Version, name: Namer) -> _Ties:
    found = _Ties()
    for arc in version.chart.arcs:
        first, second, test = (
            version.key(arc.source),
            version.key(arc.target),
            version.meanings.attribute(arc.condition),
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
        found[first, second, Attribute((test, arc.label, arc.otherwise, rank), words)] += 1
    return found


def _nesting(version: Version, name: Namer) -> _Ties:
    found = _Ties()
    for step in version.chart.steps:
        key, host = version.key(step.id), step.host if isinstance(step, Handler) else ""
        for word, other in (
            ("inside", version.key(step.scope)),
            ("attached to", version.key(host)),
        ):
            if other:
                found[key, other, Attribute(word, f"{name(key)} {word} {name(other)}")] += 1
    return found
