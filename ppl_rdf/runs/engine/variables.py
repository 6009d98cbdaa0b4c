"""The variables of one instance of a procedure, or of several that share their data."""

from collections.abc import Callable, Iterable, Iterator

from ppl_rdf.model.terms import Term, term_variables
from ppl_rdf.runs.logic.solver import Values
from ppl_rdf.runs.trace import Binding


class Variables:
    """A step looks up only those that it mentions, so it costs the same however many there are."""

    def __init__(self) -> None:
        self._stacks: dict[str, list[Binding]] = {}  # a later binding hides an earlier one

    def __iter__(self) -> Iterator[Binding]:
        return (binding for stack in self._stacks.values() for binding in stack)

    def __contains__(self, name: object) -> bool:
        return name in self._stacks

    def add(self, bindings: Iterable[Binding]) -> None:
        for binding in bindings:
            self._stacks.setdefault(binding.variable, []).append(binding)

    def overwrite(self, bindings: Iterable[Binding]) -> None:
        for binding in bindings:
            self._stacks.pop(binding.variable, None)
            self._stacks[binding.variable] = [binding]

    def forget(self, is_over: Callable[[Binding], bool]) -> bool:
        """Removes some bindings, which uncovers any that they hid. Returns whether it found any."""
        over = list(filter(is_over, self))
        for binding in over:
            self._stacks[binding.variable].remove(binding)
            if not self._stacks[binding.variable]:
                del self._stacks[binding.variable]
        return bool(over)

    def latest(self, names: Iterable[str]) -> list[Binding]:
        """The binding of each of these variables that has one."""
        return [self._stacks[name][-1] for name in dict.fromkeys(names) if name in self._stacks]

    def values(self, names: Iterable[str] | None = None) -> Values:
        """The values of these variables, or of all."""
        latest = self.latest(self._stacks if names is None else names)
        return {binding.variable: binding.value for binding in latest}

    def values_in(self, terms: Iterable[Term]) -> Values:
        return self.values(name for term in terms for name in term_variables(term))
