"""The nodes of the call graph that is solved: a procedure as it is called, and a call."""

from collections.abc import Mapping
from typing import NamedTuple

from ppl_rdf.behaviour.game.moves import Endings, Entry
from ppl_rdf.model.conditions import And, Condition, Not, Or, truth
from ppl_rdf.model.steps import ProcedureRef


class Context(NamedTuple):
    """A procedure, with what is assumed about its own variables, and how it is called."""

    ref: ProcedureRef
    assumed: frozenset[Condition] = frozenset()
    entry: Entry = Entry()
    given: frozenset[Condition] = frozenset()  # what its caller has found true of what it passes
    outcomes: frozenset[tuple[ProcedureRef, str, Condition]] = frozenset()  # that a rule asks about
    unsure: frozenset[str] = frozenset()  # the variables that its caller settles and cannot tell


class Call:
    """The procedures of which a task runs one. With none that applies, it fails.

    A call is a key of many tables, and slow to hash, so it does that once.
    """

    __slots__ = ("_hash", "needless", "options")

    def __init__(self, options: tuple[Context, ...], needless: bool) -> None:
        self.options = options
        self.needless = needless  # whether the task can also succeed at once, as `achieve:` can
        self._hash = hash(options)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Call)
            and self.needless == other.needless
            and self.options == other.options
        )


Case = tuple[tuple[Condition, ...], Call]
"""What is true of the values that a task passes, and the call that it then makes."""

Unsettled = Mapping[Context | Call, Endings]
"""The endings so far of procedures and calls that lead to each other."""


def given_truth(test: Condition, given: frozenset[Condition]) -> bool | None:
    """A condition's value, where some of its comparisons are `given` as they stand or negated."""
    match test:
        case _ if not given:
            return truth(test)
        case And(parts) | Or(parts):
            values, deciding = {given_truth(part, given) for part in parts}, isinstance(test, Or)
            return deciding if deciding in values else None if None in values else not deciding
        case Not(operand):
            return None if (value := given_truth(operand, given)) is None else not value
        case _:
            return True if test in given else False if Not(test) in given else truth(test)
