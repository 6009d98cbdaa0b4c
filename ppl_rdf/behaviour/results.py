"""`Finding`: the result of asking what may or must happen."""

from collections.abc import Callable
from dataclasses import field
from functools import cached_property
from typing import Generic, TypeVar

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.witnesses import Run

_Value_co = TypeVar("_Value_co", covariant=True)


@value()
class Finding(Generic[_Value_co]):
    """A value or unknown, with a run that shows it and what limits it."""

    value: _Value_co | None  # None is unknown
    example: Callable[[], Run | None] | None = field(default=None, repr=False, compare=False)
    notes: tuple[str, ...] = ()  # each says where a budget ran out, or a step is simplified

    @cached_property
    def witness(self) -> Run | None:
        """An example of "some run", or a counterexample to "every run", searched for on demand."""
        return self.example() if self.example else None

    @property
    def known(self) -> bool:
        return self.value is not None

    @property
    def exact(self) -> bool:
        """Whether it is known, and no budget or approximation bears on it."""
        return self.known and not self.notes

    def __bool__(self) -> bool:
        """Refuses, since `if finding:` would take unknown for an answer."""
        raise TypeError("a finding may be unknown: test its value")
