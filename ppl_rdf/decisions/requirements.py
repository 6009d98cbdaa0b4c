"""The decision requirements graph of one source."""

from collections.abc import Iterable, Iterator

from ppl_rdf._util.digraph import components
from ppl_rdf.decisions.syntax import OpaqueError, Syntax
from ppl_rdf.model.decisions import DataItem, Decision, DecisionKind, DecisionTable


class Requirements:
    """The decisions of a source by id, and the `syntax` of their expressions."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        self.by_id = {each.id: each for each in decisions}
        self.syntax = Syntax(self.by_id.values())

    def of(self, decision: Decision, kind: DecisionKind) -> list[Decision]:
        """What a decision directly requires, of one kind."""
        return [each for name in decision.requires if (each := self.by_id[name]).kind is kind]

    def functions(self, decision: Decision) -> dict[str, Decision]:
        """The business knowledge and the services that a decision can call, by name."""
        kinds = (DecisionKind.KNOWLEDGE, DecisionKind.SERVICE)
        return {each.variable.name: each for kind in kinds for each in self.of(decision, kind)}

    def before(self, decision: Decision) -> Iterator[Decision]:
        """The decisions that one rests on, each after its own. Raises `OpaqueError` for a cycle."""

        def required(name: str) -> list[str]:
            return [each.id for each in self.of(self.by_id[name], DecisionKind.DECISION)]

        for first, *others in components([decision.id], required):
            if others or first in required(first):
                raise OpaqueError(f"{self.by_id[first].name!r} requires itself")
            if first != decision.id:
                yield self.by_id[first]

    def declared(self, decision: Decision, path: str) -> DataItem:
        """What the inputs and parameters of a decision declare of a variable, or a part of one."""
        inputs = (each.variable for each in self.of(decision, DecisionKind.INPUT))
        item = DataItem(parts=(*decision.parameters, *inputs))
        for name in path.split("."):
            item = next((part for part in item.parts if part.name == name), DataItem())
        return item


def result_names(decision: Decision) -> tuple[str, ...]:
    """The names by which others know a decision's result. Camunda 8 has it by its id."""
    return tuple(dict.fromkeys(filter(None, (decision.variable.name, decision.id))))


def shared_outputs(decision: Decision) -> dict[str, int]:
    """The place of each output that the decisions which require this one see by its name."""
    if not (decision.shares_outputs and isinstance(decision.logic, DecisionTable)):
        return {}
    return {c.item.name: place for place, c in enumerate(decision.logic.outputs) if c.item.name}
