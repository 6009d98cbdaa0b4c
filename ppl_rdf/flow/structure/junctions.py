"""The splits and merges of one scope, joined by paths that hold the blocks found so far."""

from collections import deque
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from ppl_rdf.model.blocks import Block, Nested, Series, Unstructured, items_of
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.steps import Gateway, Handler, Mode, Step, Task


class NoStructureError(Exception):
    """A part of a chart that fits into no block, with the reason and its steps."""

    def __init__(self, reason: str, steps: Iterable[Step]) -> None:
        self.unstructured = Unstructured(reason, tuple({step.id: step for step in steps}.values()))


def too_deep(step: Step | None) -> NoStructureError:
    """The error for blocks that nest beyond the limit."""
    return NoStructureError(
        f"blocks nest more than {MAX_NESTING} deep here", [step] if step else []
    )


class PathCondition(NamedTuple):
    """When a split takes a path. `order` is its place among the paths of that split."""

    order: int = 0
    condition: Condition | None = None
    otherwise: bool = False
    handler: Handler | None = None


UNCONDITIONAL = PathCondition()
_ORDER = attrgetter("test.order")


class Junction:
    """A place where paths meet. `step` is the one to name if it fits into no block."""

    def __init__(self, mode: Mode | None = None, step: Step | None = None) -> None:
        self.mode, self.step = mode, step
        self.incoming: dict[Junction, list[Path]] = {}
        self.outgoing: dict[Junction, list[Path]] = {}

    def paths_in(self) -> list["Path"]:
        return [path for paths in self.incoming.values() for path in paths]

    def paths_out(self) -> list["Path"]:
        paths = [path for paths in self.outgoing.values() for path in paths]
        return sorted(paths, key=_ORDER)


class Merge(Junction):
    """A junction with one path out. While `awaited`, it is kept to close a one-branch split."""

    awaited = False


class Split(Junction):
    """A junction with one path in. With a `guard`, it divides success from what handlers catch."""

    def __init__(
        self,
        gateway: Gateway,
        step: Step | None,
        *,
        ranked: bool = False,
        guard: Task | Nested | None = None,
        closer: Merge | None = None,
    ) -> None:
        super().__init__(gateway.mode, step)
        self.gateway, self.ranked, self.guard, self.closer = gateway, ranked, guard, closer


class Path:
    """An edge between two junctions, with the blocks found along it so far."""

    depth = 0  # how deeply its blocks nest
    can_stop = False  # a token can turn off it, for nowhere
    terminates = False  # a successful end on it stands as a terminating one

    def __init__(
        self, source: Junction, target: Junction, test: PathCondition = UNCONDITIONAL
    ) -> None:
        self.source, self.target, self.test = source, target, test
        self.items: deque[Block] = deque()

    def block(self) -> Block:
        return self.items[0] if len(self.items) == 1 else Series(tuple(self.items))

    def append(self, block: Block, junction: Junction, parts: Sequence["Path"]) -> None:
        """Adds the block that a junction and some paths have been folded into."""
        self.items.extend(items_of(block))
        for part in parts:
            self._inherit(part, deeper=1)
        if self.depth > MAX_NESTING:
            raise too_deep(junction.step)

    def extend(self, other: "Path") -> None:
        """Takes over the blocks of the next path. Only the shorter list is copied."""
        if len(self.items) >= len(other.items):
            self.items.extend(other.items)
        else:
            other.items.extendleft(reversed(self.items))
            self.items = other.items
        self._inherit(other, deeper=0)

    def _inherit(self, other: "Path", deeper: int) -> None:
        self.depth = max(self.depth, other.depth + deeper)
        self.can_stop |= other.can_stop
        self.terminates |= other.terminates


class JunctionGraph:
    """The junctions and paths of one scope.

    Tokens go from `entry` to `exit`. A path to `nowhere` stops the scope, or never ends.
    """

    def __init__(self) -> None:
        self.entry, self.exit, self.nowhere = Junction(), Junction(), Junction()
        self.junctions: dict[Junction, None] = {}  # a set, in a fixed order
        self.changed: dict[Junction, None] = {}

    def attach(self, path: Path, source: Junction, target: Junction) -> None:
        path.source, path.target = source, target
        path.can_stop |= target is self.nowhere
        if target in source.outgoing:
            source.outgoing[target].append(path)
        else:
            source.outgoing[target] = target.incoming[source] = [path]
        self.changed[source] = self.changed[target] = None

    def connect(
        self, source: Junction, target: Junction, test: PathCondition = UNCONDITIONAL
    ) -> None:
        self.attach(Path(source, target, test), source, target)

    def detach(self, source: Junction, target: Junction) -> list[Path]:
        """Removes all the paths from one junction to another."""
        self.changed[source] = self.changed[target] = None
        del target.incoming[source]
        return source.outgoing.pop(target)

    def take_body(self) -> Path:
        """Removes the one path that is left when all is folded, which frees the rest at once."""
        [target] = self.entry.outgoing
        [body] = self.detach(self.entry, target)
        return body

    def remove(self, junction: Junction) -> list[Path]:
        """Removes a junction with all its paths, and gives those that came in."""
        del self.junctions[junction]
        for target in list(junction.outgoing):
            self.detach(junction, target)
        return [
            path for source in list(junction.incoming) for path in self.detach(source, junction)
        ]


def single_path(paths: dict[Junction, list[Path]]) -> Path | None:
    """The path, if there is exactly one."""
    if len(paths) != 1:
        return None
    [bundle] = paths.values()
    return bundle[0] if len(bundle) == 1 else None
