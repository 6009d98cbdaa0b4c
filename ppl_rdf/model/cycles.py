"""Reach and cycles in directed graphs, and so the loops of a chart."""

from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView
from typing import TypeVar

from ppl_rdf.model.charts import Chart
from ppl_rdf.model.steps import Scope, Task

_N = TypeVar("_N", bound=Hashable)


def reachable(roots: Iterable[_N], successors: Callable[[_N], Iterable[_N]]) -> KeysView[_N]:
    """The roots and all that they lead to, nearest first."""
    found = dict.fromkeys(roots)
    pending = list(found)
    for node in pending:
        for target in successors(node):
            if target not in found:
                found[target] = None
                pending.append(target)
    return found.keys()


def components(nodes: Iterable[_N], successors: Callable[[_N], Iterable[_N]]) -> Iterator[list[_N]]:
    """Tarjan's strongly connected components, each after all those that it leads to.

    A component begins with the node by which it was entered.
    """
    low: dict[_N, float] = {}
    unassigned: list[_N] = []
    for root in nodes:
        if root in low:
            continue
        low[root] = 0
        unassigned.append(root)
        stack = [(root, 0, iter(successors(root)))]
        while stack:
            node, place, remaining = stack[-1]
            for target in remaining:
                if target not in low:
                    low[target] = len(unassigned)
                    stack.append((target, len(unassigned), iter(successors(target))))
                    unassigned.append(target)
                    break
                low[node] = min(low[node], low[target])
            else:
                stack.pop()
                if low[node] < place:
                    low[stack[-1][0]] = min(low[stack[-1][0]], low[node])
                    continue
                component = unassigned[place:]
                del unassigned[place:]
                low.update(dict.fromkeys(component, float("inf")))
                yield component


def loops(chart: Chart) -> dict[str, list[str]]:
    """For each step on a cycle of arcs or in a repeating step, the steps that head those loops."""

    def successors(step_id: str) -> list[str]:
        targets = [arc.target for arc in chart.exits(chart[step_id])]
        return targets + [handler.id for handler in chart.attached(step_id)]

    heads: dict[str, list[str]] = {}
    for component in components([s.id for s in (*chart.entries(), *chart.steps)], successors):
        if len(component) > 1 or component[0] in successors(component[0]):
            heads |= {step: [component[0]] for step in component}
    for step in chart.steps:
        if isinstance(step, Task | Scope) and step.repeat:
            heads[step.id] = list(dict.fromkeys([step.id, *heads.get(step.id, ())]))
    if not heads:
        return {}
    around = {
        step.id: [
            head for each in (step.id, *chart.enclosing(step)) for head in heads.get(each, ())
        ]
        for step in chart.steps
    }
    return {step: found for step, found in around.items() if found}
