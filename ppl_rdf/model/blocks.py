"""The block structure of a chart: what charts are built from, and what writers recover.

A block holds the steps that stand for it. To build, give them without ids or scopes.
"""

from dataclasses import dataclass

from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.steps import Gateway, Handler, Scope, Step, Task


@dataclass(frozen=True, slots=True)
class Series:
    """Blocks one after another. With none it succeeds at once."""

    items: tuple["Block", ...] = ()


@dataclass(frozen=True, slots=True)
class Branch:
    """One way through a choice. In a deferred choice its body begins with a wait."""

    condition: Condition | None
    body: "Block"
    otherwise: bool = False


@dataclass(frozen=True, slots=True)
class Choice:
    """Branches under an exclusive, inclusive or deferred gateway, tested in order if `ranked`."""

    gateway: Gateway
    branches: tuple[Branch, ...]
    ranked: bool = True


@dataclass(frozen=True, slots=True)
class Parallel:
    """Branches that run side by side, and are all waited for."""

    gateway: Gateway
    branches: tuple["Block", ...]


@dataclass(frozen=True, slots=True)
class Loop:
    """Runs `before`; then, for as long as `condition` holds, `body` and `before` again.

    A while loop has only `body`, and a repeat-until loop only `before`.
    """

    gateway: Gateway
    condition: Condition | None
    body: "Block" = Series()
    before: "Block" = Series()


@dataclass(frozen=True, slots=True)
class Nested:
    """A scope with what is inside it."""

    scope: Scope
    body: "Block"


@dataclass(frozen=True, slots=True)
class Catch:
    handler: Handler
    body: "Block"


@dataclass(frozen=True, slots=True)
class Try:
    """Runs `guard` and, if it succeeds, `then`. The catches cover only the guard."""

    guard: Task | Nested
    then: "Block"
    catches: tuple[Catch, ...]


Block = Step | Series | Choice | Parallel | Loop | Nested | Try
