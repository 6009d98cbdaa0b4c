"""Reading an order back from a chart, with no help from the product."""

from ppl_rdf.model.steps import Gateway, Mode, Task


def precedence(chart):
    """The pairs of task ids that the arcs put in order. Only parallel gateways fork or join."""
    pairs = set()
    for step in chart.steps:
        if len(chart.outgoing[step.id]) > 1 or len(chart.incoming[step.id]) > 1:
            assert isinstance(step, Gateway)
            assert step.mode is Mode.PARALLEL
        reached, pending = set(), [step.id]
        while pending:
            targets = {arc.target for arc in chart.outgoing[pending.pop()]} - reached
            reached |= targets
            pending += targets
        assert "end" in reached or step.id == "end"
        assert chart.incoming[step.id] or step.id == "start"
        if isinstance(step, Task):
            pairs |= {(step.id, other) for other in reached if isinstance(chart[other], Task)}
    return pairs


def closure(pairs):
    pairs = set(pairs)
    while more := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
        pairs |= more
    return pairs


def linearisations(items, pairs):
    if not items:
        yield []
    for item in items:
        if not any((other, item) in pairs for other in items):
            rest = [other for other in items if other != item]
            yield from ([item, *tail] for tail in linearisations(rest, pairs))
