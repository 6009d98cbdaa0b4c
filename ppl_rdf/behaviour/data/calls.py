"""How a caller's values reach a callee, and how the callee's come back."""

from collections.abc import Iterator, Mapping
from itertools import product

from ppl_rdf.behaviour.data.variables import covers, is_pure, renamed, substituted, touches
from ppl_rdf.model.conditions import Atom, Condition, condition_variables
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task
from ppl_rdf.model.terms import Direction, Term, Variable


class Passing:
    """The variables that one call copies to its callee."""

    def __init__(self, caller: Procedure, task: Task, callee: Procedure) -> None:
        self._sources: Mapping[str, str]  # for each of the callee's, the caller's; "" if computed
        self._terms: dict[str, Term] = {}  # the constants and sums that it is given
        self._outputs: dict[str, str] = {}  # for each of the caller's, the callee's
        self._returns_all = False
        if callee.cue is not None:
            self._by_name = False
            for actual, formal in zip(task.arguments, callee.cue.arguments, strict=False):
                if not isinstance(formal.value, Variable):
                    continue
                if isinstance(actual.value, Variable):
                    if formal.direction is Direction.OUT:
                        self._outputs[actual.value.name] = formal.value.name
                elif formal.direction is not Direction.OUT and is_pure(actual.value):
                    self._terms[formal.value.name] = actual.value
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
            if not task.has_listener:
                self._outputs = {each.target: each.source for each in task.mappings.outputs}
                self._returns_all = task.mappings.returns_all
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

    def is_computed(self, variable: str) -> bool:
        """Whether one of the callee's variables gets a value of which the model has no text."""
        return touches((target for target, source in self._sources.items() if not source), variable)

    def term(self, variable: str) -> Term | None:
        """The first value of one of the callee's variables in the caller's terms, if it has any."""
        source = self.source(variable)
        return Variable(source) if source else self._terms.get(variable)

    @property
    def returns(self) -> bool:
        """Whether any variable comes back."""
        return self._returns_all or any(self._outputs.values())

    def returned(self, variable: str) -> str | None:
        """The callee's variable whose last value one of the caller's gets, if any."""
        for target, source in self._outputs.items():
            if source and covers(target, variable):
                return source + variable[len(target) :]
        return variable if self._returns_all and not touches(self._outputs, variable) else None

    def outward(self, leaf: Condition) -> Condition | None:
        """A comparison of the callee in the caller's terms, if all its values come from there."""
        terms = {name: self.term(name) for name in condition_variables(leaf)}
        known = {name: term for name, term in terms.items() if term is not None}
        return substituted(leaf, known) if isinstance(leaf, Atom) and known == terms else None

    def inward(self, condition: Condition, own: frozenset[str]) -> Iterator[Condition]:
        """A condition in the callee's terms. Variables that are not the caller's `own` stay."""
        names = list(dict.fromkeys(condition_variables(condition)))
        choices = (
            dict.fromkeys([*self.targets(name), *([] if touches(own, name) else [name])])
            for name in names
        )
        for chosen in product(*choices):
            yield renamed(condition, dict(zip(names, chosen, strict=True)).__getitem__)
