"""Where two tokens come together, among all the steps at which they can meet.

Once a merge has let two tokens through, they can meet again at each step after it. That is one
fault. Tokens that meet for the first time have come from one fork, by paths with no step in
common, which is called a handle. Or the second was sent after the first, by a fork in a loop or by
a handler that fires again. The test is on the chart, so where it errs it tells a step too many.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from ppl_rdf._util.digraph import components, depth_first, reachable
from ppl_rdf.behaviour.game.step_kinds import SYNCHRONISING, is_deferred, synchronises
from ppl_rdf.behaviour.game.threads import own_steps
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import End, Handler, Mode

_ENTRY = ""  # the fork by which a scope with no start event begins at several steps


def first_meetings(chart: Chart, crowded: Sequence[str]) -> list[str]:
    """Of the steps at which two tokens can wait, those that are no mere consequence of another."""
    if len(crowded) < 2:
        return list(crowded)
    paths = _Paths(chart)
    onward = paths.later.__getitem__
    first = list(filter(paths.can_be_first, crowded))
    explained = set(reachable(first, onward))
    rest = [step for step in crowded if step not in explained]
    for group in reversed(list(components(rest, onward))):  # no meeting goes untold
        if own := [step for step in rest if step in group and step not in explained]:
            fed = {target for step in own for target in onward(step)}
            first += [step for step in own if step not in fed] or own
            explained.update(reachable(own, onward))
    return first


class _Paths:
    """The ways from step to step of a chart: by arcs, and from a host to its handlers."""

    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        handlers = [step for step in chart.steps if isinstance(step, Handler) and step.host]
        self._beside = [handler for handler in handlers if not handler.interrupting]
        entries = (s for scope in chart.children for s in chart.entries(scope))
        self.later = defaultdict[str, list[str]](list)
        self.earlier = defaultdict[str, list[str]](list)
        for source, target in (
            *((a.source, a.target) for a in chart.arcs if not isinstance(chart[a.source], End)),
            *((handler.host, handler.id) for handler in handlers),
            *((_ENTRY, step.id) for step in entries if not chart.starts_at(step)),
        ):
            self.later[source].append(target)
            self.earlier[target].append(source)
        self._splits = {
            step
            for step, targets in self.later.items()
            if step and len(targets) > 1 and len(chart.outgoing[step]) > 1
            if chart.split(chart[step]) in SYNCHRONISING
        }
        self._forks = {_ENTRY, *self._splits, *(handler.host for handler in self._beside)}
        threads = (own_steps(chart, handler) for handler in self._beside)
        self._after_threads = {
            step for own in threads for each in own for step in self.later[each] if step not in own
        }

    def can_be_first(self, step: str) -> bool:
        """Whether two tokens could come together at a step, or just before it without waiting."""
        chart = self.chart
        merges = [each for each in self.earlier[step] if self._merges_unseen(each)]
        if not (isinstance(chart[step], End) or synchronises(chart, chart[step])):
            merges.append(step)
        is_refilled = step in self._after_threads or self._is_refilled(step)
        return is_refilled or any(map(self._ends_handle, merges))

    def _merges_unseen(self, step: str) -> bool:
        """Whether two tokens can pass a step by different arcs, with no place that they share.

        One may come straight from a deferred choice, or through a handler to an inclusive join,
        which does not wait for that.
        """
        chart, sources = self.chart, self.earlier[step]
        if len(sources) < 2:
            return False
        if not synchronises(chart, chart[step]):
            return any(is_deferred(chart[source]) for source in sources)
        if chart.split(chart[step]) is not Mode.INCLUSIVE or not chart.handlers:
            return False

        def by_arcs(each: str) -> list[str]:
            return [arc.source for arc in chart.incoming[each] if each != step]

        behind = [set(reachable([source], by_arcs)) for source in sources]
        some = set.union(*behind) - set.intersection(*behind)
        return any(isinstance(chart[each], Handler) for each in some)

    def _ends_handle(self, merge: str) -> bool:
        """Whether two paths with no step in common lead from one fork to a step.

        By Menger's theorem they do unless some step between them is on every path: a dominator.
        """
        last = self.earlier[merge]
        if len(last) < 2:
            return False
        steps, loops = depth_first(last, lambda step: () if step == merge else self.earlier[step])
        steps.reverse()
        bits = {step: 1 << number for number, step in enumerate(steps)}
        passed = dict.fromkeys(steps, -1)  # the steps on every path from each to the merge
        previous = None
        while passed != previous:
            previous = dict(passed) if loops else passed
            for step in steps:
                common = -1
                for target in self.later[step]:
                    common &= 0 if target == merge else passed.get(target, -1)
                passed[step] = bits[step] | common
        return any(
            passed[fork] == bits[fork]
            and sum(t in bits or t == merge for t in self.later[fork]) > 1
            for fork in self._forks.intersection(steps)
        )

    @cached_property
    def _has_loop(self) -> bool:
        return bool(depth_first(list(self._splits), self.later.__getitem__)[1])

    def _is_refilled(self, step: str) -> bool:
        """Whether a fork just before a step can come round again, with no join waiting for it."""
        chart = self.chart

        def ahead(start: str, barred: Container[str]) -> Iterable[str]:
            def onward(each: str) -> list[str]:
                return [target for target in self.later[each] if target not in barred]

            return reachable(onward(start), onward)

        for fork in self._splits.intersection(self.earlier[step]):
            if self._has_loop and fork in (beside := ahead(fork, {step})):
                own = {step, *ahead(step, {fork})}.difference(beside)
                joins = (t for s in own for t in self.later[s] if synchronises(chart, chart[t]))
                if fork in ahead(fork, {step, *joins}):
                    return True
        return False
