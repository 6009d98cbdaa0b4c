"""The agents and object types of procedures, and finding procedures by the names of those."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.names import Name, shared_by_label
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step
from ppl_rdf.model.terms import Argument, Constant, Symbol, Variable
from ppl_rdf.text.words import stem, synonyms, tokens

_AGENT = "agent"
_PLURAL = lazy_pattern(r"(?<=..)(ies|y|(?<=ss)es|(?<=[xh])es?|(?<!s)s)$")


def doers(procedure: Procedure, step: Step | None = None) -> Sequence[Name]:
    """Who does a step, or is responsible for a procedure. Empty if the source does not say."""
    if step is not None:
        return procedure.agents(step) or _in_role(procedure, step.arguments) or _owners(procedure)
    steps = (agent for task in procedure.chart.tasks for agent in doers(procedure, task))
    return _owners(procedure) or list(dict.fromkeys(steps))


def _owners(procedure: Procedure) -> Sequence[Name]:
    if procedure.pool:
        return [procedure.pool]
    return _in_role(procedure, procedure.cue.arguments if procedure.cue else ())


def _in_role(procedure: Procedure, arguments: Iterable[Argument]) -> Sequence[Name]:
    """What fills the role of agent. A variable is known by its type, or else by its name."""
    found = []
    for filler in (each.value for each in arguments if each.role.lower() == _AGENT):
        match filler:
            case Variable(name):
                kinds = (each.object_type for each in procedure.parameters if each.name == name)
                found.append(next(kinds, None) or shared_by_label(name))
            case Symbol(text) | Constant(str(text)):
                found.append(shared_by_label(text))
    return found


def agent_variables(procedure: Procedure) -> Iterator[str]:
    """The names of the variables that fill the role of agent."""
    for holder in filter(None, (procedure.cue, *procedure.chart.tasks)):
        for each in holder.arguments:
            if each.role.lower() == _AGENT and isinstance(each.value, Variable):
                yield each.value.name


class Facet:
    """Procedures, by number, under the names of one kind of thing that they have."""

    def __init__(self) -> None:
        self.members: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, number: int, names: Iterable[str]) -> None:
        """Files a procedure under some names."""
        for name in names:
            self.members[name].add(number)

    def named(self, text: str) -> list[str]:
        """The names that have each word of a text: `managers` finds `Sales Manager`.

        Stems are not used, since an accountant is not an account.
        """
        sought = singulars(text)
        return [name for name in self.members if sought <= singulars(name)] if sought else []

    def akin(self, text: str) -> list[str]:
        """The names that have each word of a text, or another form or a synonym of it."""
        options = [{term, *synonyms().get(term, ())} for term in _stems(text)]
        fitting = (name for name in self.members if all(o & _stems(name) for o in options))
        return list(fitting) if options else []


def classes_above(pairs: Iterable[tuple[str, str]]) -> Mapping[frozenset[str], Sequence[str]]:
    """The names above each class, nearest first, by the `singulars` of its own."""
    found: defaultdict[frozenset[str], dict[frozenset[str], str]] = defaultdict(dict)
    for name, above in pairs:
        found[singulars(name)].setdefault(singulars(above), above)
    return {name: list(above.values()) for name, above in found.items()}


@lru_cache(maxsize=65536)
def singulars(text: str) -> frozenset[str]:
    """The words of a name, cut so that a singular and its plural are one."""
    return frozenset(_PLURAL.sub("", word) for word in tokens(text))


@lru_cache(maxsize=65536)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, tokens(text)))
