"""Who does a task, and whether two tasks have the same agent: yes, no, or we cannot tell."""

from collections.abc import Callable
from typing import NamedTuple

from ppl_rdf.behaviour.rules.policy import Agency, TaskRef


class Agent(NamedTuple):
    """Who does a task: any one of `names`. With none, nobody knows.

    Names are IRIs, one for all that are the same agent. An `unnamed` agent is whatever a variable
    holds, so it could be anyone.
    """

    names: frozenset[str] = frozenset()
    within: frozenset[str] = frozenset()  # the lanes and pools that it is part of
    roles: frozenset[frozenset[str]] = frozenset()  # the classes of each name that is only mapped
    unnamed: bool = False
    label: str = ""
    mutable: bool = False  # whether it is a variable that any task may give another value


AgentOf = Callable[[TaskRef], Agent]


def same(one: Agent, other: Agent) -> bool | None:
    """Whether two agents are one. Different names are different agents, unless one may be part
    of the other, they share a candidate, or a map puts both in just the same classes."""
    if not (one.names and other.names):
        return None
    if one.names == other.names:
        return True
    tied = one.names & (other.names | other.within) or other.names & one.within
    return None if tied or one.unnamed or other.unnamed or one.roles & other.roles else False


def satisfies(agency: Agency, one: Agent, other: Agent) -> bool | None:
    """Whether two agents are the same or differ, as a rule demands. None if unknown."""
    found = same(one, other)
    if found is None or (found and agency is Agency.SAME and (one.mutable or len(one.names) > 1)):
        return None  # equal candidates or variables let one agent do both, but do not ensure it
    return found is (agency is Agency.SAME)
