"""Primitive actions, which are done outside a run: what they are given, and how they turn out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ppl_rdf.model.conditions import Atom
from ppl_rdf.model.steps import Step

__all__ = ["Action", "Call", "Result"]


class Call(NamedTuple):
    """What a primitive action is asked to do. `arguments` are by role and by declared name."""

    step: Step
    arguments: Mapping[str, Any]  # those with values, by role and by declared name
    variables: Mapping[str, Any]  # of the procedure that calls it
    turn: int  # how often a step of its name has begun before, in this run
    occurrence: int = 0  # its number in the trace


@dataclass(frozen=True)
class Result:
    """How a primitive action turned out. Facts are atoms, or text such as `(Paid 7)`.

    Its facts and BPMN data hold even if it `fails`, whose reason is also the error's name. One
    that is `pending` is asked again whenever something changes.
    """

    gives: Mapping[str, object] = field(default_factory=dict)
    facts: Sequence[Atom | str] = ()
    retracts: Sequence[Atom | str] = ()
    fails: str | None = None  # the reason, which is also the name of the error
    pending: bool = False  # not over yet; it is asked again whenever something changes


Action = Callable[[Call], Result | Mapping[str, object] | None]
"""A mapping is short for `Result(gives=...)`, and None for `Result()`."""
