"""The block structure of a chart: what charts are built from, and what writers recover.

A block holds the steps that stand for it. To build, give them without ids or scopes.
"""

from collections.abc import Iterable, Sequence

from ppl_rdf._util.frozen import value
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.steps import End, Gateway, Handler, Outcome, Scope, Step, Task


@value()
class Series:
    """Blocks one after another. With none it succeeds at once."""

    items: tuple["Block", ...] = ()


@value()
class Branch:
    """One way through a choice. In a deferred choice its body begins with a wait."""

    condition: Condition | None
    body: "Block"
    otherwise: bool = False


@value()
class Choice:
    """Branches under an exclusive, inclusive or deferred gateway, tested in order if `ranked`."""

    gateway: Gateway
    branches: tuple[Branch, ...]
    ranked: bool = True


@value()
class Parallel:
    """Branches that run side by side, and are all waited for."""

    gateway: Gateway
    branches: tuple["Block", ...]


@value()
class Loop:
    """A block that repeats.

    Runs `before`; then, for as long as `condition` holds, `body` and `before` again.

    A while loop has only `body`, and a repeat-until loop only `before`.
    """

    gateway: Gateway
    condition: Condition | None
    body: "Block" = Series()
    before: "Block" = Series()


@value()
class Nested:
    """A scope with what is inside it."""

    scope: Scope
    body: "Block"


@value()
class Catch:
    """A handler of a `Try`, and the block that it leads to."""

    handler: Handler
    body: "Block"


@value()
class Try:
    """A block with handlers.

    Runs `guard` and, if it succeeds, `then`. The catches cover only the guard.
    """

    guard: Task | Nested
    then: "Block"
    catches: tuple[Catch, ...]


Block = Step | Series | Choice | Parallel | Loop | Nested | Try


@value()
class Unstructured:
    """Why a chart has no block structure, and the steps at fault."""

    reason: str
    steps: tuple[Step, ...]

    def __str__(self) -> str:
        return f"{self.reason}: {', '.join(repr(str(step)) for step in self.steps)}"


def items_of(block: Block) -> tuple[Block, ...]:
    """The blocks of a series, or else the block alone."""
    return block.items if isinstance(block, Series) else (block,)


def series(blocks: Iterable[Block]) -> Block:
    """The blocks one after another, with no series inside a series or around a single block."""
    items = tuple(item for block in blocks for item in items_of(block))
    return items[0] if len(items) == 1 else Series(items)


def early_end(block: Block) -> End | None:
    """A step in a block, outside its scopes, that stops it and succeeds."""
    for item in items_of(block):
        if isinstance(item, End) and item.outcome is Outcome.TERMINATE:
            return item
        for part in _parts(item):
            if end := early_end(part):
                return end
    return None


def _parts(block: Block) -> Sequence[Block]:
    match block:
        case Choice(_, branches):
            return [branch.body for branch in branches]
        case Parallel(_, bodies):
            return bodies
        case Loop(_, _, body, before):
            return (before, body)
        case Try(_, then, catches):
            return (then, *(catch.body for catch in catches))
    return ()
