"""Which procedure or step of one version is which in the other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

from ppl_rdf._util.digraph import components
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.mentions import step_conditions
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Gateway, Scope, Step
from ppl_rdf.model.terms import term_text

_T = TypeVar("_T")
_MOST_ALIKE = 200  # steps that say the same; to align more takes cubic time


class Correspondence(Generic[_T]):
    """Pairs off two lists by ever looser likenesses. What is left was removed or added."""

    def __init__(self, old: Iterable[_T], new: Iterable[_T]) -> None:
        self.removed, self.added = list(old), list(new)
        self.pairs: list[tuple[_T, _T]] = []

    def by(self, key: Callable[[_T], object], *, unique: bool = True) -> "Correspondence[_T]":
        """Pairs things with the same key, unless it is empty. Unless `unique`, in their order."""
        groups: defaultdict[object, tuple[list[_T], list[_T]]] = defaultdict(lambda: ([], []))
        for side, things in enumerate((self.removed, self.added)):
            for thing in things:
                groups[key(thing)][side].append(thing)
        return self.take(
            pair
            for found, (old, new) in groups.items()
            if found and (not unique or len(old) == len(new) == 1)
            for pair in zip(old, new, strict=False)
        )

    def take(self, pairs: Iterable[tuple[_T, _T]]) -> "Correspondence[_T]":
        free_old = {id(thing): thing for thing in self.removed}
        free_new = {id(thing): thing for thing in self.added}
        for old, new in pairs:
            if id(old) in free_old and id(new) in free_new:
                self.pairs.append((free_old.pop(id(old)), free_new.pop(id(new))))
        self.removed, self.added = list(free_old.values()), list(free_new.values())
        return self


def pair_procedures(
    old: Iterable[Procedure], new: Iterable[Procedure]
) -> Correspondence[Procedure]:
    """Which procedure of the new version each of the old one has become."""

    def labels(procedure: Procedure) -> frozenset[str]:
        return frozenset(fold(task.label) for task in procedure.chart.tasks)

    pairing = (
        Correspondence(old, new).by(lambda p: (p.ref, p.name)).by(lambda p: (p.source, p.name))
    )
    pairing.by(lambda p: p.source_id and p.ref).by(lambda p: fold(p.name))
    pairing.by(lambda p: (fold(p.name), labels(p)), unique=False).by(lambda p: p.source_id)
    pairing.by(labels).by(lambda p: p.cue and (p.cue.kind, p.cue.event_type.key))
    if len(pairing.removed) == len(pairing.added) == 1:
        last = (pairing.removed[0], pairing.added[0])
        pairing.take([last] if labels(last[0]) & labels(last[1]) else [])
    return pairing


def pair_steps(old: Chart, new: Chart) -> Correspondence[Step]:
    """Pairs by source id; then by what steps say; then by where they stand among the others."""
    before, after = _reading_order(old), _reading_order(new)
    pairing = Correspondence(before, after).by(lambda s: s.source_id and (type(s), s.source_id))
    if not (pairing.removed and pairing.added):
        return pairing
    if sorted((s.id, _content(s)) for s in before) == sorted((s.id, _content(s)) for s in after):
        return pairing.by(lambda step: step.id)
    pairing.by(_content)
    from difflib import SequenceMatcher

    keys = [[_content(step) for step in steps] for steps in (before, after)]
    repeats = max(Counter(keys[1]).values()) > _MOST_ALIKE
    edits = SequenceMatcher(None, keys[0], keys[1], autojunk=repeats).get_opcodes()
    stretches = [(tag, before[a:b], after[c:d]) for tag, a, b, c, d in edits]
    pairing.take(p for tag, a, b in stretches if tag == "equal" for p in zip(a, b, strict=True))
    pairing.by(_content, unique=False).by(lambda s: s.label and (type(s), fold(s.label)))
    for tag, a, b in stretches:
        if tag == "replace":
            free = {id(step) for step in (*pairing.removed, *pairing.added)}
            in_place = Correspondence(
                (s for s in a if id(s) in free), (s for s in b if id(s) in free)
            )
            in_place.by(lambda step: step.arguments and _content(step)[3:])
            alike = in_place.by(type, unique=False).pairs
            pairing.take((x, y) for x, y in alike if not (x.source_id and y.source_id))
    return pairing


def _content(step: Step) -> tuple[str, ...]:
    mode = step.mode if isinstance(step, Gateway) else ""
    arguments = (term_text(argument.value) for argument in step.arguments)
    conditions = map(condition_text, step_conditions(step))
    return (type(step).__name__, mode, fold(step.label), *arguments, *conditions)


def _reading_order(chart: Chart) -> Sequence[Step]:
    """The steps as one would read them, whatever order the source listed them in."""

    def successors(step_id: str) -> list[str]:
        inside = chart.entries(step_id) if isinstance(chart[step_id], Scope) else ()
        arcs = sorted(chart.outgoing[step_id], key=lambda arc: (arc.rank or 0, arc.target))
        handlers = sorted(handler.id for handler in chart.handlers.get(step_id, ()))
        return [*(step.id for step in inside), *(arc.target for arc in arcs), *handlers][::-1]

    roots = [*sorted(step.id for step in chart.entries()), *sorted(chart.by_id)]
    return [chart[step] for group in reversed([*components(roots, successors)]) for step in group]
