"""The actions by which actors coordinate. Each takes an actor's name and a service.

A service is a list of an action's name and its arguments: `["load" $box]`.
"""

from collections.abc import Mapping
from typing import Final, Literal

from ppl_rdf.behaviour.waits import action_kind, has_property
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom, condition_text
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Step, Task, WaitKind
from ppl_rdf.model.terms import LIST, Compound, Constant, Term, term_text

REQUEST: Final = "request"

Operator = WaitKind | Literal["request"]
Operators = Mapping[Name, Operator]


def operators(catalog: Catalog) -> Operators:
    """The actions of two parameters that are declared to be a request or a wait."""
    found: dict[Name, Operator] = {}
    for name, declaration in catalog.signatures.items():
        if len(declaration.parameters) != 2:
            continue
        if has_property(declaration, REQUEST):
            found[name] = REQUEST
        elif kind := action_kind(declaration):
            found[name] = kind
    return found


def operator_of(known: Operators, step: Step) -> Operator | None:
    """The request or wait that a step stands for, if any."""
    return known.get(step.event_type) if isinstance(step, Task) else None


def goal_of(service: Term) -> Atom | None:
    """What a service asks its provider to do, if it has the form of one."""
    match service:
        case Compound(functor, (Constant(str(action)), *arguments)) if functor == LIST:
            return Atom(action, tuple(arguments))
    return None


def service_text(service: Term) -> str:
    """A service as people read it."""
    goal = goal_of(service)
    return condition_text(goal) if goal else term_text(service)
