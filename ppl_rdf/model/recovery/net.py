"""The splits and merges of one scope, joined by paths that hold the blocks found so far."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ppl_rdf.model.blocks import Block, Nested, Series, Unstructured, items_of
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.steps import Gateway, Handler, Mode, Step, Task


class NoStructureError(Exception):
    def __init__(self, reason: str, steps: Iterable[Step]) -> None:
        self.unstructured = Unstructured(reason, tuple({step.id: step for step in steps}.values()))


class Test(NamedTuple):
    """When a split takes a path. `order` is its place among the paths of that split."""

    order: int = 0
    condition: Condition | None = None
    otherwise: bool = False
    handler: Handler | None = None


@dataclass(eq=False, slots=True)
class Junction:
    """A place where paths meet. `step` is the one to name if it fits into no block."""

    mode: Mode | None = None
    step: Step | None = None
    incoming: dict["Junction", list["Path"]] = field(default_factory=dict)
    outgoing: dict["Junction", list["Path"]] = field(default_factory=dict)

    def paths_in(self) -> list["Path"]:
        return [path for paths in self.incoming.values() for path in paths]

    def paths_out(self) -> list["Path"]:
        paths = [path for paths in self.outgoing.values() for path in paths]
        return sorted(paths, key=lambda path: path.test.order)


@dataclass(eq=False, slots=True)
class Merge(Junction):
    """It has one path out. While `awaited`, it is kept to close a split with a single branch."""

    awaited: bool = False


@dataclass(eq=False, slots=True, kw_only=True)
class Split(Junction):
    """It has one path in. A split with a `guard` divides success from what handlers catch."""

    gateway: Gateway
    ranked: bool = False
    guard: Task | Nested | None = None
    closer: Merge | None = None


@dataclass(eq=False, slots=True)
class Path:
    source: Junction
    target: Junction
    test: Test = field(default_factory=Test)
    items: deque[Block] = field(default_factory=deque)
    depth: int = 0  # how deeply its blocks nest

    def block(self) -> Block:
        return self.items[0] if len(self.items) == 1 else Series(tuple(self.items))

    def append(self, block: Block, depth: int) -> None:
        self.items.extend(items_of(block))
        self.depth = max(self.depth, depth)

    def extend(self, other: "Path") -> None:
        """Takes over the blocks of the next path. Only the shorter list is copied."""
        if len(self.items) >= len(other.items):
            self.items.extend(other.items)
        else:
            other.items.extendleft(reversed(self.items))
            self.items = other.items
        self.depth = max(self.depth, other.depth)


class Net:
    """Tokens go from `entry` to `exit`. A path to `nowhere` stops the scope, or never ends."""

    def __init__(self) -> None:
        self.entry, self.exit, self.nowhere = Junction(), Junction(), Junction()
        self.junctions: dict[Junction, None] = {}  # a set, in a fixed order
        self.changed: dict[Junction, None] = {}

    def attach(self, path: Path, source: Junction, target: Junction) -> None:
        path.source, path.target = source, target
        if target in source.outgoing:
            source.outgoing[target].append(path)
        else:
            source.outgoing[target] = target.incoming[source] = [path]
        self.changed[source] = self.changed[target] = None

    def connect(self, source: Junction, target: Junction, test: Test | None = None) -> None:
        self.attach(Path(source, target, test or Test()), source, target)

    def detach(self, source: Junction, target: Junction) -> list[Path]:
        """Removes all the paths from one junction to another."""
        self.changed[source] = self.changed[target] = None
        del target.incoming[source]
        return source.outgoing.pop(target)

    def remove(self, junction: Junction) -> list[Path]:
        """Removes a junction with all its paths, and gives those that came in."""
        del self.junctions[junction]
        for target in list(junction.outgoing):
            self.detach(junction, target)
        return [
            path for source in list(junction.incoming) for path in self.detach(source, junction)
        ]


def only(paths: dict[Junction, list[Path]]) -> Path | None:
    """The path, if there is exactly one."""
    if len(paths) != 1:
        return None
    [bundle] = paths.values()
    return bundle[0] if len(bundle) == 1 else None
