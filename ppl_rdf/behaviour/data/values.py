"""Example values, as reports give them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ppl_rdf.behaviour.report_format import Json
from ppl_rdf.model.steps import Step
from ppl_rdf.model.terms import Symbol


class Write(NamedTuple):
    """A variable gets a new value: from a step, or with none from one that runs meanwhile."""

    step: Step | None
    variable: str
    value: Any
    declared: bool  # whether the source says that the step writes the variable
    remark: str = ""  # on a withheld value that it may come from

    def __str__(self) -> str:
        who = repr(str(self.step)) if self.step else "a concurrent step"
        value = ", ".join(filter(None, (value_text(self.value), self.remark)))
        if self.declared:
            return f"{who} sets `{self.variable}` to {value}"
        advice = f'if nothing can, declare it: fixed = ["{self.variable}"]'
        return f"only if {who} changes `{self.variable}`, to {value}; {advice}"


class Example(NamedTuple):
    """The value that each variable has at its first test in a run, and those that it gets later."""

    values: Mapping[str, Any] = {}
    writes: tuple[Write, ...] = ()
    doubts: tuple[str, ...] = ()  # why no values may give this very run

    @property
    def undeclared(self) -> frozenset[str]:
        """The variables that must change where the source does not say that they do."""
        return frozenset(write.variable for write in self.writes if not write.declared)

    def lines(self) -> Iterator[str]:
        if self.values:
            yield f"with {values_text(self.values)}"
        yield from dict.fromkeys(map(str, self.writes))

    def to_json(self) -> Json:
        writes = [
            {
                "step": str(write.step) if write.step else None,
                "variable": write.variable,
                "value": _plain(write.value),
                "declared": write.declared,
            }
            for write in self.writes
        ]
        return {"values": {k: _plain(value) for k, value in self.values.items()}, "writes": writes}


def values_text(values: Mapping[str, Any]) -> str:
    """Some variables with their values: `amount = 1000, region = "north"`."""
    return ", ".join(f"{name} = {value_text(value)}" for name, value in values.items())


def value_text(value: Any) -> str:
    """A value as FEEL and JSON spell it."""
    import json
    from decimal import Decimal

    if isinstance(value, Symbol | Decimal):
        return str(_plain(value))
    return json.dumps(_plain(value), ensure_ascii=False)


def _plain(value: Any) -> Any:
    from decimal import Decimal

    match value:
        case Symbol(name):
            return name
        case Decimal():
            return str(value)
        case list():
            return list(map(_plain, value))
        case _:
            return value
