"""What to remember of a run in order to tell whether it breaks a rule.

A task counts against a rule as soon as it begins, and in its favour only once it has finished.
So an approval that fails or times out is no approval, and a payment that fails is a payment.
"""

from typing import NamedTuple

from ppl_rdf.behaviour.rules.policy import Pattern, TaskRef
from ppl_rdf.model.conditions import Condition

# A task's marks say which of a rule's classes it is in.
SUBJECT, OTHER = 1, 2

Outcomes = frozenset[tuple[TaskRef, int, Condition]]
"""The tasks that get a mark only as they finish, and only if a condition is then true."""

# A memory is the marks that count against the rule so far.
CLEAN, BROKEN = 0, SUBJECT | OTHER


_ALWAYS_OWING, _OWING = (Pattern.MUST,), (Pattern.MUST, Pattern.FOLLOWED)


class Monitor(NamedTuple):
    """A finite automaton that reads a run's tasks, and tells when they break a pattern."""

    pattern: Pattern

    @property
    def memories(self) -> tuple[int, ...]:
        """Those with which a run can go on."""
        if self.pattern is Pattern.APART:
            return CLEAN, SUBJECT, OTHER
        return (CLEAN, SUBJECT) if self.pattern in (Pattern.ONCE, Pattern.FOLLOWED) else (CLEAN,)

    def begun(self, memory: int, marks: int) -> int:
        match self.pattern:
            case Pattern.APART:
                return memory | marks
            case Pattern.NEVER | Pattern.PRECEDED if marks & SUBJECT:
                return BROKEN
            case Pattern.ONCE if marks & SUBJECT:
                return BROKEN if memory else SUBJECT
            case Pattern.FOLLOWED if marks & SUBJECT:
                return SUBJECT
            case _:
                return memory

    def finished(self, memory: int, marks: int) -> int | None:
        """The next memory, or None if the run can no longer break the rule."""
        match self.pattern:
            case Pattern.MUST if marks & SUBJECT:
                return None
            case Pattern.PRECEDED if marks & OTHER:
                return None
            case Pattern.FOLLOWED if marks == OTHER:  # one of both classes must itself be followed
                return CLEAN
            case _:
                return memory

    def owes(self, memory: int) -> bool:
        """Whether a run that succeeds with this memory breaks the rule."""
        return self.pattern in (_OWING if memory > CLEAN else _ALWAYS_OWING)

    def may_advance(self, memory: int, marks: int) -> bool:
        """Whether a run that breaks the rule still does so if it does such a task at once."""
        if self.pattern is Pattern.FOLLOWED:
            return not marks or (marks == OTHER and memory == CLEAN)
        return self.finished(memory, marks) is not None
