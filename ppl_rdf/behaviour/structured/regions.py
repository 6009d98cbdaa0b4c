"""The graph of a chart whose forks are properly nested, so that each branch holds one token."""

from collections.abc import Iterator, Sequence

from ppl_rdf.model.steps import Step


class NotStructuredError(Exception):
    """The chart is not properly nested, so it takes the token game to tell what it does."""


class Node:
    """Something that happens to a token. It goes on to any one of `onward`, or to all at a fork."""

    __slots__ = ("awaits", "finished", "onward", "region", "step")

    def __init__(self, region: "Region", step: Step | None = None) -> None:
        self.region = region
        self.step = step  # the step that occurs here
        self.finished: Step | None = None  # the step whose work has succeeded here
        self.onward: list[Node] = []
        self.awaits: Sequence[Region] = ()  # the branches that must all have come to their ends

    def then(self, other: "Node") -> "Node":
        self.onward.append(other)
        return other


class Region:
    """What one token has to itself: a procedure, an active step, or a branch of a fork."""

    __slots__ = ("end", "fork", "interruptions", "many", "outer", "start", "throws")

    def __init__(self, outer: "Region | None" = None, fork: "Fork | None" = None) -> None:
        self.outer = outer
        self.fork = fork
        self.many = False  # whether several threads can be in it at once, each with its own token
        self.start = Node(self)
        self.end = Node(self)
        self.interruptions: list[Node] = []  # handlers that can cancel it at any time
        self.throws: list[Node] = []  # the ways in which it can cancel itself and its siblings

    def throw(self, source: Node, target: Node) -> None:
        """Lets a token in this region cancel everything between itself and the target."""
        passage = source.then(Node(target.region))
        passage.then(target)
        region: Region | None = self
        while region is not target.region:
            if region is None:
                raise NotStructuredError
            region.throws.append(passage)
            region = region.outer

    def siblings(self) -> Iterator["Region"]:
        """The other branches that can run beside this one, and itself if it holds many threads."""
        if self.many:
            yield self
        if fork := self.fork:
            shared = {branch for way in self.end.onward for branch in way.awaits}
            for other in fork.taken:
                if other is not self and (
                    other in shared or fork.defaults.isdisjoint((self, other))
                ):
                    yield other


class Fork:
    """Branches that meet again at one join, or else only where their scope ends.

    `ways` has, by number, the smallest sets of branches that can be taken. Any two of those can
    also be taken together, unless one holds a default.
    """

    def __init__(
        self,
        source: Node,
        outer: Region,
        count: int,
        ways: Sequence[Sequence[int]],
        defaults: Sequence[int] = (),
    ) -> None:
        self.outer = outer
        self.branches = branches = [Region(outer, self) for _ in range(count)]
        self.defaults = {branches[number] for number in defaults}
        self.whole = all(len(way) == count for way in ways)  # whether all are always taken
        self.over = Node(outer)
        self.join: Step | None = None
        self.arrivals: list[Region] = []  # a branch for each arc into the join
        self.loose = False  # whether a branch can end without a join
        self.ways = [Node(outer) for _ in ways]  # where the branches of each have all ended
        for meeting, way in zip(self.ways, ways, strict=True):
            meeting.awaits = [branches[number] for number in way]
            meeting.then(self.over)
            for branch in meeting.awaits:
                branch.end.then(meeting)
        self.taken = [branch for branch in branches if branch.end.onward]
        source.onward += [branch.start for branch in self.taken]
