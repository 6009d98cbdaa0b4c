"""Which actions a procedure or an action may and must involve, at any depth of calls."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.relations.decompositions import Decompositions, has_atoms
from ppl_rdf.behaviour.relations.through_calls import LabelSummaries, StepLabels
from ppl_rdf.behaviour.report_format import Json
from ppl_rdf.behaviour.rules.policy import TaskRef
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import AmbiguousNameError, UnknownNameError
from ppl_rdf.model.names import Name, fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, ProcedureRef, Step, Task

MAX_METHODS = 100
"""The most HDDL methods among which the preconditions of a run to each action are checked."""


class Involvement(NamedTuple):
    """Event types. If it is not `exact`, `may` can hold too many and `must` too few."""

    may: tuple[Name, ...]  # a task of each occurs in some run
    must: tuple[Name, ...]  # and in every successful run, by every way of doing each call
    exact: bool
    doubtful: tuple[Name, ...] = ()  # those of `may` for which no run was found, with it or without

    def __str__(self) -> str:
        lines = [f"{word}: {', '.join(names)}" for word, names in self._sorted().items() if names]
        return "\n".join([*(lines or ["no tasks"]), *([] if self.exact else ["note: not exact"])])

    def to_json(self) -> Json:
        return {**self._sorted(), "exact": self.exact}

    def _sorted(self) -> dict[str, list[str]]:
        sometimes = set(self.may).difference(self.must, self.doubtful)
        found: dict[str, Iterable[Name]] = {"always": self.must, "sometimes": sometimes}
        if unknown := set(self.doubtful).difference(self.must):
            found["unknown"] = unknown
        return {word: sorted(map(str, names)) for word, names in found.items()}


def ways_of_doing(catalog: Catalog, action: str) -> Sequence[Procedure]:
    """The procedures for an action. Where several spaces have one so named, say `space/action`."""
    ways = {name: found for (kind, name), found in catalog.cued.items() if kind is CueKind.DO}
    fitting = [n for n in ways if fold(action) in (fold(str(n)), fold(f"{n.space}/{n}"))]
    if not fitting:
        raise UnknownNameError("action with procedures", action, map(str, ways))
    if len(fitting) > 1:
        raise AmbiguousNameError("action", action, (f"{n.space}/{n}" for n in fitting))
    return ways[fitting[0]]


def involvements(
    calls: CallSummaries, roots: Iterable[Context | Call]
) -> Mapping[Context | Call, Involvement]:
    """The involvement of each procedure, or each choice among procedures, that is asked for."""
    wanted = list(roots)
    contexts = (n for group in calls.groups(wanted) for n in group if isinstance(n, Context))
    tasks: dict[Name, list[TaskRef]] = {}
    refs = dict.fromkeys(each.ref for each in contexts)
    for ref in refs:
        for task in calls.catalog.procedures[ref].chart.tasks:
            tasks.setdefault(task.event_type, []).append(TaskRef(ref, task.id))
    names, decompositions = list(tasks), Decompositions(calls)
    bits = {name: 1 << position for position, name in enumerate(names)}

    def action(_: ProcedureRef, step: Step) -> int:
        return bits[step.event_type] if isinstance(step, Task) else 0

    def named(marks: int) -> tuple[Name, ...]:
        return tuple(names[position] for position in members(marks))

    def involvement(root: Context | Call) -> Involvement:
        found = summaries[root]
        must = found.must if summaries.succeeds(root) else 0
        shown, exact = found.shown, found.complete and not found.notes
        starts = root.options if isinstance(root, Call) else (root,)
        unchecked = named(shown & ~must) if has_atoms(calls, starts) else ()
        if unchecked and len(refs) > MAX_METHODS:
            unchecked, exact = (), False
        for name in unchecked:
            doubts = decompositions.doubts_reaching, decompositions.doubts_avoiding
            if not any(each(starts, tasks[name]) for each in doubts):  # "sometimes" claims both
                continue
            if decompositions.needs(starts, tasks[name]):
                must |= bits[name]
            else:
                shown, exact = shown & ~bits[name], False
        return Involvement(named(found.may), named(must), exact, named(found.may & ~shown))

    summaries = LabelSummaries(calls, StepLabels((1 << len(names)) - 1, action))
    return {root: involvement(root) for root in wanted}
