"""Following the tokens of a properly nested chart, each branch by itself."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from operator import or_

from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.game.moves import EVERYTHING, Endings
from ppl_rdf.behaviour.structured.region_tree import RegionTree
from ppl_rdf.behaviour.structured.regions import Node, Region
from ppl_rdf.model.steps import Step, Task, written


class StructuralAnalysis:
    """What tokens can do in a region tree. `live` numbers the nodes they reach, causes first."""

    def __init__(self, tree: RegionTree) -> None:
        self.tree = tree
        self.live = live = _live(tree.top.start)
        failures = frozenset(name for node, name in tree.failures if node in live)
        self.endings = Endings(tree.top.end in live, failures, tree.exact)

    @cached_property
    def sound(self) -> bool:
        """Whether every token can still come to a proper end, and nothing is approximated.

        If not, the chart may yet be sound: a stuck token may always be cancelled.
        """
        tree, live = self.tree, self.live
        if not tree.exact or any(step.simplifications for step in tree.chart.steps):
            return False
        ends = {tree.top.end, *(node for node, _ in tree.failures)}
        for node in reversed(live):  # which is enough where no run has to go back
            if not ends.isdisjoint(node.onward):
                ends.add(node)
        if ends.issuperset(live):
            return True
        earlier: defaultdict[Node, list[Node]] = defaultdict(list)
        for node in live:
            for target in node.onward:
                if target not in live and target not in earlier:
                    # To wait for a branch that never comes is to wait for it to cancel the rest.
                    for branch in target.awaits:
                        earlier[branch.start] += [] if branch.end in live else [target]
                earlier[target].append(node)
        return reachable(ends, earlier.__getitem__) >= set(live)

    @cached_property
    def dead(self) -> Sequence[Step]:
        """The steps of the source that occur in no run. A join that a token reaches is not dead."""
        steps, occurring = self.tree.chart.steps, {node.step.id for node in self.live if node.step}
        if len(occurring) == len(steps):
            return []
        forks = (node.region.fork for node in self.live if node is node.region.end)
        occurring.update(fork.join.id for fork in forks if fork and fork.join)
        return [step for step in steps if step.id not in occurring and written(step)]

    @cached_property
    def regions(self) -> Sequence[Region]:
        """Those that tokens enter, each after the one that holds it."""
        return [node.region for node in self.live if node is node.region.start]

    def passed(self, marks: Callable[[Node], int]) -> Mapping[Node, int]:
        """For each live node, the marks that every run has which comes that far."""
        live = self.live
        found = dict.fromkeys(live, EVERYTHING)
        found[self.tree.top.start] = 0
        gained = dict(zip(live, map(marks, live), strict=True))
        changed = True
        while changed:
            changed = False
            for node, number in live.items():
                if node.awaits:
                    found[node] = reduce(or_, (found[branch.end] for branch in node.awaits))
                value = found[node]
                for target in node.onward:
                    if not target.awaits:
                        old = found[target]
                        if (new := old & (value | gained[target])) != old:
                            found[target] = new
                            changed = changed or live[target] <= number
        return found

    def unavoidable(self, marks: Callable[[Node], int]) -> int:
        """The marks on every successful run. That holds of nothing if no run succeeds."""
        return self.passed(marks)[self.tree.top.end] if self.endings.succeeds else 0


def node_marks(tasks: Sequence[Task]) -> Callable[[Node], int]:
    """Marks each occurrence of a task with the bit of its position."""
    bits = {id(task): 1 << position for position, task in enumerate(tasks)}
    return lambda node: bits.get(id(node.step), 0)


def _live(start: Node) -> dict[Node, int]:
    live = {start: 0}
    pending = [start]
    arrived: dict[Node, int] = {}
    for node in pending:
        for target in node.onward:
            if target.awaits:
                arrived[target] = arrived.get(target, 0) + 1
                if arrived[target] < len(target.awaits):
                    continue
            if target not in live:
                live[target] = len(pending)
                pending.append(target)
    return live
