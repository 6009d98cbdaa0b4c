"""Two plain enumerations of what can happen: one plays tokens on a chart, one reads a block.

A trace is the ids of the tasks done, up to a bound on their number. It ends in "ok", "failed" or
"stuck" where the run does. Every prefix is a trace too. Tests go either way, unless constant.
"""

from itertools import combinations

from ppl_rdf.model.blocks import Choice, Loop, Nested, Parallel, Series, Try
from ppl_rdf.model.conditions import truth
from ppl_rdf.model.steps import End, Gateway, Handler, Mode, Outcome, Scope, Start, Task

ENDINGS = ("ok", "failed", "stuck", "terminated")


def subsets(things):
    return [some for size in range(len(things)) for some in combinations(things, size + 1)]


def chart_traces(chart, bound):
    """For a chart with no scopes. A token is the id of a step, with that of the step before."""
    steps = [step for step in chart.steps if not isinstance(step, Handler)]
    assert not any(isinstance(step, Scope) for step in steps)
    starts = [[("", step.id)] for step in steps if isinstance(step, Start)]
    starts = starts or [[("", step.id) for step in steps if not chart.incoming[step.id]]]
    traces, seen = set(), set()
    pending = [((), tuple(sorted(tokens))) for tokens in starts]
    while pending:
        trace, tokens = state = pending.pop()
        if state in seen or len(trace) > bound or len(tokens) > 8:
            continue
        seen.add(state)
        traces.add(trace)
        moves = [
            move for at in {token[1] for token in tokens} for move in _moves(chart, at, tokens)
        ]
        if not moves:
            traces.add((*trace, "stuck" if tokens else "ok"))
        for done, after in moves:
            if after in ENDINGS:
                traces.add((*trace, after))
            else:
                pending.append((trace + done, tuple(sorted(after))))
    return traces


def _moves(chart, at, tokens):
    step = chart[at]
    for taken in _ways_in(chart, step, tokens):
        rest = list(tokens)
        for token in taken:
            rest.remove(token)
        if isinstance(step, End):
            yield (), {Outcome.FAILURE: "failed", Outcome.TERMINATE: "ok"}.get(step.outcome, rest)
            continue
        for leaver in (step, *chart.handlers.get(at, ())):
            done = () if not isinstance(step, Task) else (leaver.id,)
            for arcs in _ways_out(chart, leaver):
                yield done, rest + [(arc.source, arc.target) for arc in arcs]


def _ways_in(chart, step, tokens):
    here = {token for token in tokens if token[1] == step.id}
    mode = step.mode if isinstance(step, Gateway) else None
    if mode not in (Mode.PARALLEL, Mode.INCLUSIVE) or any(not before for before, _ in here):
        return [[token] for token in here]
    empty = {(arc.source, step.id) for arc in chart.incoming[step.id]} - here
    if mode is Mode.INCLUSIVE:  # BPMN 2.0, table 13.3
        reaches = [_arcs_reached(chart, at, step.id) for _, at in tokens if at != step.id]
        empty = [reach for reach in reaches if reach & empty and not reach & here]
    return [] if empty else [here]


def _arcs_reached(chart, start, join):
    found, arcs = [start], set()
    for at in found:
        for leaver in (chart[at], *chart.handlers.get(at, ())):
            for arc in chart.exits(leaver):
                arcs.add((arc.source, arc.target))
                if arc.target != join and arc.target not in found:
                    found.append(arc.target)
    return arcs


def _ways_out(chart, step):
    arcs = chart.outgoing[step.id]
    mode = step.mode if isinstance(step, Gateway) else Mode.PARALLEL
    if mode is Mode.PARALLEL or not arcs:
        return [arcs]
    return subsets(arcs) if mode is Mode.INCLUSIVE else [[arc] for arc in arcs]


def block_traces(block, bound):
    traces = _Reading(bound).traces(block)
    return {(*t[:-1], "ok") if t[-1:] == ("terminated",) else t for t in traces}


def _split(trace):
    return (trace[:-1], trace[-1]) if trace and trace[-1] in ENDINGS else (trace, None)


class _Reading:
    def __init__(self, bound):
        self.bound = bound

    def traces(self, block):
        match block:
            case Task():
                return {(), (block.id,), (block.id, "ok")}
            case End(outcome=outcome):
                return {(), ("failed" if outcome is Outcome.FAILURE else "terminated",)}
            case Series(items):
                return self.fold(self.then, map(self.traces, items))
            case Parallel(_, branches):
                return self.fold(self.beside, map(self.traces, branches))
            case Choice(gateway, branches):
                each = [self.traces(branch.body) for branch in branches]
                if gateway.mode is Mode.INCLUSIVE:
                    each = [self.fold(self.beside, some) for some in subsets(each)]
                return set().union(*each)
            case Loop(_, condition, body, before):
                return self.loop(
                    self.traces(before), self.traces(body), condition and truth(condition)
                )
            case Try(guard, then, catches):
                ways = [(guard, then), *((catch.handler, catch.body) for catch in catches)]
                each = (self.then({(), (s.id,), (s.id, "ok")}, self.traces(b)) for s, b in ways)
                return set().union(*each)
        assert not isinstance(block, Nested)
        return {(), ("ok",)}

    def fold(self, combine, parts):
        traces = {(), ("ok",)}
        for part in parts:
            traces = combine(traces, part)
        return traces

    def then(self, first, second):
        traces = {trace for trace in first if trace[-1:] != ("ok",)}
        for done in (trace[:-1] for trace in first - traces):
            traces |= {done + t for t in second if len(done) + len(_split(t)[0]) <= self.bound}
        return traces

    def beside(self, left, right):
        traces = set()
        for one, one_ending in map(_split, left):
            for other, other_ending in map(_split, right):
                endings = {one_ending, other_ending}
                endings = {"ok"} if endings == {"ok"} else endings - {"ok", None}
                if len(one) + len(other) <= self.bound:
                    for mixed in _shuffles(one, other):
                        traces |= {mixed, *((*mixed, ending) for ending in endings)}
        return traces

    def loop(self, before, body, endless):
        traces, again = before, self.then(body, before)
        while (more := traces | self.then(traces, again)) != traces:
            traces = more
        return {trace for trace in traces if not endless or trace[-1:] != ("ok",)}


def _shuffles(one, other):
    if not (one and other):
        return [one + other]
    return [
        (first[0], *rest)
        for first, second in ((one, other), (other, one))
        for rest in _shuffles(first[1:], second)
    ]
