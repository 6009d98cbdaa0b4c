"""How a caller's variables reach a callee, and what the callee tests of them as it gets them."""

from collections.abc import Iterator, Mapping
from itertools import product

from ppl_rdf.behaviour.data.variables import covers, renamed, touches
from ppl_rdf.model.conditions import Condition, condition_variables
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task
from ppl_rdf.model.terms import Direction, Variable


class Passing:
    """The variables that one call copies to its callee."""

    def __init__(self, caller: Procedure, task: Task, callee: Procedure) -> None:
        self._sources: Mapping[str, str]  # for each of the callee's, the caller's; "" if computed
        if callee.cue is not None:
            self._by_name = False
            self._sources = {
                formal.value.name: actual.value.name
                for actual, formal in zip(task.arguments, callee.cue.arguments, strict=False)
                if isinstance(actual.value, Variable) and isinstance(formal.value, Variable)
            }
        elif task.mappings is None:
            self._by_name, self._sources = not caller.executable, {}
        else:
            self._by_name = task.mappings.passes_all
            self._sources = {each.target: each.source for each in task.mappings.inputs}
        formals = callee.cue.arguments if callee.cue else ()
        self._results = {each.value for each in formals if each.direction is Direction.OUT}

    def targets(self, variable: str) -> Iterator[str]:
        """The callee's variables that have the value of one of the caller's."""
        for target, source in self._sources.items():
            if source and covers(source, variable):
                yield target + variable[len(source) :]
        if self._by_name and not touches(self._sources, variable):
            yield variable

    def source(self, variable: str) -> str | None:
        """The caller's variable from which one of the callee's has its first value, if any."""
        for target, source in self._sources.items():
            if source and covers(target, variable) and Variable(target) not in self._results:
                return source + variable[len(target) :]
        return variable if self._by_name and not touches(self._sources, variable) else None

    def outward(self, condition: Condition) -> Condition | None:
        """A condition of the callee in the caller's terms, if all its variables come from there."""
        sources = {name: self.source(name) for name in condition_variables(condition)}
        known = {name: source for name, source in sources.items() if source}
        return renamed(condition, known.__getitem__) if len(known) == len(sources) else None

    def inward(self, condition: Condition, own: frozenset[str]) -> Iterator[Condition]:
        """A condition in the callee's terms. Variables that are not the caller's `own` stay."""
        names = list(dict.fromkeys(condition_variables(condition)))
        choices = (
            dict.fromkeys([*self.targets(name), *([] if touches(own, name) else [name])])
            for name in names
        )
        for chosen in product(*choices):
            yield renamed(condition, dict(zip(names, chosen, strict=True)).__getitem__)
