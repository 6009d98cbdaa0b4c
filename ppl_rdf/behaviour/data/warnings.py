"""What is odd about a procedure's conditions, without making it unsound."""

from collections import Counter
from collections.abc import Callable, Iterator
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from ppl_rdf.behaviour.data.branches import Split, stated_condition
from ppl_rdf.behaviour.data.procedure import ProcedureData
from ppl_rdf.behaviour.data.values import Example, values_text
from ppl_rdf.behaviour.satisfiability import Caveat
from ppl_rdf.behaviour.witnesses import described
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.conditions import (
    TRUE,
    Condition,
    Not,
    condition_text,
    condition_variables,
    truth,
)
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Gateway, Step

_MOST_PAIRED = 40  # a split with more flows is not searched for overlaps
_SHORTEST_NAME = 4

_NEEDS = {
    Caveat.NULL: "a variable is null",
    Caveat.UNLISTED_STRING: "a variable has a value that no condition lists",
    Caveat.FRACTION: "a number is not whole",
    Caveat.OPAQUE: "conditions that are not looked into are false",
}


class WarningKind(StrEnum):
    """What can be odd about conditions."""

    GAP = "possible-gap"
    OVERLAP = "overlap"
    DEAD_BRANCH = "dead-branch"
    BARE_FLOW = "bare-flow"
    MISSPELT = "misspelt-variable"


class Oddity(NamedTuple):
    """Something odd at a step, or at one `arc` out of it."""

    kind: WarningKind
    step: Step
    message: str
    example: Example = Example()
    arc: Arc | None = None


def oddities(
    data: ProcedureData, source: Source, strands: Callable[[Step], bool]
) -> Iterator[Oddity]:
    """All that is odd in a procedure. `strands` tells whether a run can meet a step's gap."""
    for split in data.splits.values():
        yield from _dead_branches(data, split)
        if data.procedure.orders_flows:
            yield from _bare_flows(split)
            yield from _overlaps(data, split)
            yield from _gaps(data, split) if strands(split.step) else ()
    if data.procedure.orders_flows:
        yield from _misspelt(data.procedure, source)


def _dead_branches(data: ProcedureData, split: Split) -> Iterator[Oddity]:
    taken = {id(arc) for way in split.ways or () for arc in way}
    for arc in (*split.arcs, *split.defaults) if split.ways is not None else ():
        test = stated_condition(arc)
        if id(arc) in taken or not (data.procedure.orders_flows or (test and truth(test) is None)):
            continue
        if test and not split.allows(test):
            reason = f"{_quoted(test)} is never true"
        elif arc.otherwise:
            reason = "another flow is always true"
        else:
            reason = f"{_winner(split, arc, test or TRUE)} always wins"
        example = Example(data.solver.solve([test]).values if test else {})
        message = f"{_flow(split, arc)} is never taken: {reason}"
        if example.values:
            message += f", as with {values_text(example.values)}"
        yield Oddity(WarningKind.DEAD_BRANCH, split.step, message, example, arc)


def _winner(split: Split, arc: Arc, test: Condition) -> str:
    for other, earlier in zip(split.arcs, split.tests, strict=True):
        if other is arc:
            break
        if not split.allows(test, Not(earlier)):
            stated = stated_condition(other)
            return f"the earlier {_quoted(stated) if stated else 'flow with no condition'}"
    return "one of the earlier flows"


def _bare_flows(split: Split) -> Iterator[Oddity]:
    executable = split.procedure.executable
    for arc in (*split.arcs, *split.always):
        if stated_condition(arc) is None and (executable or not (arc.condition or arc.label)):
            is_true = executable or not isinstance(split.step, Gateway)
            effect = "it is always true" if is_true else "it is a free choice"
            message = f"{_flow(split, arc)} has no condition and is no default, so {effect}"
            yield Oddity(WarningKind.BARE_FLOW, split.step, message, arc=arc)


def _overlaps(data: ProcedureData, split: Split) -> Iterator[Oddity]:
    if split.inclusive or len(split.arcs) > _MOST_PAIRED:
        return
    stated = (stated_condition(arc) for (arc,) in split.ways or ())
    for first, second in combinations(filter(None, stated), 2):
        if TRUE not in (first, second) and split.allows(first, second):
            both = data.solver.solve([first, second])
            if both.satisfiable and both.values:
                where = described(split.procedure.chart, split.step)
                message = (
                    f"at {where}, {_quoted(first)} and {_quoted(second)} are both true with "
                    f"{values_text(both.values)}; the first is taken"
                )
                yield Oddity(WarningKind.OVERLAP, split.step, message, Example(both.values))
                return


def _gaps(data: ProcedureData, split: Split) -> Iterator[Oddity]:
    if (found := data.gap(split)) and split.allows(split.stranding, *data.offered(split)):
        _, solution = found
        needs = " and ".join(_NEEDS[each] for each in Caveat if each in solution.caveats)
        where = described(split.procedure.chart, split.step)
        message = (
            f"{where} has no default, and no way out if {needs or _NEEDS[Caveat.UNLISTED_STRING]}"
        )
        if solution.values:
            message += f", as with {values_text(solution.values)}"
        yield Oddity(WarningKind.GAP, split.step, message, Example(solution.values))


def _misspelt(procedure: Procedure, source: Source) -> Iterator[Oddity]:
    """Each variable that nothing writes, and that is a slip away from one with more uses."""
    charts = [each.chart for each in source.procedures]
    steps = [step for chart in charts for step in chart.steps]
    written = {name for step in steps for name in step.writes}
    uses = Counter(name for chart in charts for arc in chart.arcs for name in _variables(arc))
    uses.update(name for step in steps for name in step.reads)
    known = sorted({*uses, *written})
    told = set()
    for arc in procedure.chart.arcs:
        for name in _variables(arc):
            if name in told or name in written or not _is_wordy(name):
                continue
            told.add(name)
            rivals = (each for each in known if each in written or uses[each] > uses[name])
            ties = (each for each in known if uses[each] == uses[name] and each not in told)
            if meant := next((each for each in (*rivals, *ties) if _is_slip(name, each)), None):
                message = f"nothing writes `{name}`, which is tested here; is it `{meant}`?"
                yield Oddity(WarningKind.MISSPELT, procedure.chart[arc.source], message, arc=arc)


def _variables(arc: Arc) -> list[str]:
    names = condition_variables(arc.condition) if arc.condition else ()
    return list(dict.fromkeys(name.partition(".")[0] for name in names))


def _is_wordy(name: str) -> bool:
    """Whether a name is words, unlike short and generated ones, which differ little on purpose."""
    return len(name) >= _SHORTEST_NAME and not any(map(str.isdigit, name))


def _is_slip(name: str, other: str) -> bool:
    """Whether two names differ just in case, or by one letter or two swapped ones."""
    if name == other:
        return False
    first, second = (each.casefold().replace("_", "") for each in (name, other))
    same = next((n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), None)
    if same is None:
        same = min(len(first), len(second))
    first, second = first[same:], second[same:]
    if first[:1].isdigit() or second[:1].isdigit() or (same and len(first) == len(second) == 1):
        return False  # `step1` and `step2`, or `optionA` and `optionB`, are a series
    swapped = first[1::-1] + first[2:]
    return second in (swapped, first[1:]) or second[1:] in (first, first[1:])


def _flow(split: Split, arc: Arc) -> str:
    chart = split.procedure.chart
    return f"the flow to {described(chart, chart[arc.target])}"


def _quoted(test: Condition) -> str:
    return f"`{' '.join(condition_text(test).split())}`"
