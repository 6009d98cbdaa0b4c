"""Where two tokens come together, among all the steps at which they can meet.

Once a merge has let two tokens through, they can meet again at each step after it. That is one
fault. Tokens that meet for the first time have come from one fork, by paths with no step in
common, which is called a handle. Or the second was sent after the first, by a fork in a loop or by
a handler that fires again. The test is on the chart, so where it errs it tells a step too many.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial, reduce
from operator import and_

from ppl_rdf._util.digraph import components, postorder, reachable
from ppl_rdf.behaviour.game.step_kinds import (
    SYNCHRONISING,
    is_deferred,
    next_in_scope,
    synchronises,
)
from ppl_rdf.behaviour.game.threads import own_steps
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import End, Handler, Mode

_Node = tuple[str, str | int]
"""A "step" or the "host" that it is to its handlers, by its id; an "arc"; a scope's "entry"."""


def first_meetings(chart: Chart, crowded: Sequence[str]) -> list[str]:
    """Of the steps at which two tokens can wait, those that are no mere consequence of another."""
    if len(crowded) < 2:
        return list(crowded)
    onward = partial(next_in_scope, chart)
    handlers = (each for each in chart.steps if isinstance(each, Handler) and not each.interrupting)
    threads = [own_steps(chart, handler) for handler in handlers]
    joined = {step for own in threads for each in own for step in onward(each) if step not in own}
    first = [step for step in crowded if step in joined or _can_be_first(chart, step)]
    explained = set(reachable(first, onward))
    rest = [step for step in crowded if step not in explained]
    for group in reversed(list(components(rest, onward))):  # no meeting goes untold
        if own := [step for step in rest if step in group and step not in explained]:
            fed = {target for step in own for target in onward(step)}
            first += [step for step in own if step not in fed] or own
            explained.update(reachable(own, onward))
    return first


def _can_be_first(chart: Chart, step: str) -> bool:
    """Whether two tokens could come together at a step, or just before it without waiting there."""
    before = (arc.source for arc in chart.incoming[step])
    unseen = (each for each in before if _merges_unseen(chart, each))
    is_merge = not (isinstance(chart[step], End) or synchronises(chart, chart[step]))
    merges = [step, *unseen] if is_merge else unseen
    return any(_ends_handle(chart, each) for each in merges) or _is_refilled(chart, step)


def _merges_unseen(chart: Chart, step: str) -> bool:
    """Whether two tokens can pass a step by different arcs, with no place that they share.

    One may come straight from a deferred choice, or through a handler to an inclusive join, which
    does not wait for that.
    """
    sources = [arc.source for arc in chart.incoming[step]]
    if not synchronises(chart, chart[step]):
        return any(is_deferred(chart[source]) for source in sources)
    if chart.split(chart[step]) is not Mode.INCLUSIVE or not chart.handlers:
        return False

    def earlier(each: str) -> list[str]:
        return [arc.source for arc in chart.incoming[each] if each != step]

    behind = [set(reachable([source], earlier)) for source in sources]
    some = set.union(*behind) - set.intersection(*behind)
    return any(isinstance(chart[each], Handler) for each in some)


def _forks(chart: Chart, step: str) -> bool:
    return len(chart.exits(chart[step])) > 1 and chart.split(chart[step]) in SYNCHRONISING


def _ends_handle(chart: Chart, merge: str) -> bool:
    """Whether two paths with no step in common lead from one fork to a step."""
    if len(chart.incoming[merge]) < 2:
        return False
    sources = {id(arc): arc.source for arc in chart.arcs}
    entries = {each.id for each in chart.entries(chart[merge].scope) if not chart.starts_at(each)}

    def earlier(node: _Node) -> Iterator[_Node]:
        match node:
            case "arc", int(arc):
                yield from [("step", sources[arc])] if chart.exits(chart[sources[arc]]) else ()
            case "step", str(name) if isinstance(handler := chart[name], Handler):
                yield "step" if handler.interrupting else "host", handler.host
            case "step", str(name):
                yield "host", name
            case "host", str(name) if name in entries:
                yield "entry", ""
            case "host", str(name) if name:
                yield from (("arc", id(arc)) for arc in chart.incoming[name])

    def is_fork(node: _Node) -> bool:
        kind, name = node
        if kind == "step":
            return isinstance(name, str) and _forks(chart, name)
        return kind != "arc"

    # For each node, the nodes that all its paths to the merge go through, as bits.
    last = list(earlier(("host", merge)))
    nodes = postorder(last, earlier)[::-1]
    later: dict[_Node, list[_Node]] = {node: [] for node in nodes}
    for node in nodes:
        for before in earlier(node):
            later[before].append(node)
    bits = {node: 1 << number for number, node in enumerate(nodes)}
    passed = dict.fromkeys(nodes, -1) | {node: bits[node] for node in last}
    inner, previous = [node for node in nodes if node not in last], None
    while passed != previous:
        previous = dict(passed)
        for node in inner:
            passed[node] = bits[node] | reduce(and_, map(passed.__getitem__, later[node]))
    return any(passed[node] == bits[node] and is_fork(node) for node in inner)


def _is_refilled(chart: Chart, step: str) -> bool:
    """Whether a fork just before a step can come round again, with no join waiting for the step."""

    def ahead(start: str, barred: Container[str]) -> Iterable[str]:
        def onward(each: str) -> list[str]:
            return [target for target in next_in_scope(chart, each) if target not in barred]

        return reachable(onward(start), onward)

    for fork in {arc.source for arc in chart.incoming[step] if _forks(chart, arc.source)}:
        joins = (each for each in ahead(step, {fork}) if synchronises(chart, chart[each]))
        if fork in ahead(fork, {step, *joins}):
            return True
    return False
