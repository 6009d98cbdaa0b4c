"""The variables of a condition: which of its parts depend on them alone, and renaming them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.satisfiability import claims, leaves
from ppl_rdf.model.conditions import (
    COMPARISONS,
    And,
    Atom,
    Condition,
    Exists,
    ForAll,
    Not,
    Or,
)
from ppl_rdf.model.terms import LIST, Compound, Term, Variable, Verbatim, term_variables

_Item = TypeVar("_Item")

_PURE = frozenset(
    {
        *COMPARISONS,
        *(LIST, "+", "-", "*", "/", "%", "**", "mod", ".", "[ ]", "in", "if", "and", "or", "not"),
        *("number", "date", "count", "length", "empty", "is defined", "list contains", "contains"),
        *("starts with", "ends with", "string length"),
    }
)
"""The functions whose value depends on their arguments alone."""


def covers(name: str, variable: str) -> bool:
    """Whether a variable is the named one or a part of it, as `order.total` is of `order`."""
    return variable == name or variable.startswith(f"{name}.")


def touches(names: Iterable[str], variable: str) -> bool:
    """Whether writing some variables can change another."""
    return any(covers(name, variable) or covers(variable, name) for name in names)


def steady_variables(leaf: Condition) -> tuple[str, ...]:
    """The variables that alone settle a condition with no connectives, if they do.

    A belief, a method call or a clock may differ at each test, so it has none.
    """
    return () if not isinstance(leaf, Atom) or leaf.is_belief else _operands(leaf)


def _operands(leaf: Atom) -> tuple[str, ...]:
    """The variables of an atom, if it is spelt with pure functions alone."""
    if leaf.predicate not in _PURE:
        return ()
    found: dict[str, None] = {}
    for term in leaf.arguments:
        if isinstance(term, Variable):
            found[term.name] = None
        elif is_pure(term):
            found.update(dict.fromkeys(term_variables(term)))
        else:
            return ()
    return tuple(found)


def is_pure(term: Term) -> bool:
    """Whether a term's value depends on its variables alone."""
    if isinstance(term, Compound):
        return term.functor in _PURE and all(map(is_pure, term.arguments))
    return not isinstance(term, Verbatim)


def tested_variables(conditions: Iterable[Condition]) -> frozenset[str]:
    """The variables of which some conditions can tell something that lasts."""
    found = (leaf for condition in conditions for leaf in leaves(condition))
    return frozenset(name for leaf in found for name in steady_variables(leaf))


def subjects(condition: Condition) -> Iterator[Hashable]:
    """What a condition speaks of. Two with no subject in common do not constrain each other."""
    for leaf in leaves(condition):
        # An assumption is not marked as a belief, and must still bear on one that is spelt alike.
        names = _operands(leaf) if isinstance(leaf, Atom) else ()
        yield from names or (each.subject for each in claims(leaf))


def connected(
    items: Iterable[_Item], keys: Callable[[_Item], Iterable[Hashable]]
) -> Sequence[list[_Item]]:
    """Some items in the smallest groups that share no key."""
    groups: dict[int, tuple[list[_Item], set[Hashable]]] = {}
    owners: dict[Hashable, int] = {}
    for number, item in enumerate(items):
        own = set(keys(item))
        met = sorted({owners[key] for key in own if key in owners}) or [number]
        members, held = groups.setdefault(met[0], ([], set()))
        for other in met[1:]:
            more_members, more_keys = groups.pop(other)
            members += more_members
            own |= more_keys
        members.append(item)
        held |= own
        owners.update(dict.fromkeys(own, met[0]))
    return [members for members, _ in groups.values()]


def renamed(condition: Condition, name: Callable[[str], str]) -> Condition:
    """A condition with a new name for each variable that no quantifier binds."""
    match condition:
        case Atom(_, arguments):
            terms = tuple(renamed_term(term, name) for term in arguments)
            return condition if terms == arguments else replace(condition, arguments=terms, text="")
        case And(parts) | Or(parts):
            return type(condition)(tuple(renamed(part, name) for part in parts))
        case Not(operand):
            return Not(renamed(operand, name))
        case Exists(bound, operand) | ForAll(bound, operand):
            local = {variable.name for variable in bound}
            inner = renamed(operand, lambda each: each if each in local else name(each))
            return replace(condition, operand=inner, text="")
        case _:
            return condition


def substituted(leaf: Atom, terms: Mapping[str, Term]) -> Atom:
    """A comparison with a term in the place of each variable."""
    arguments = tuple(renamed_term(term, terms.__getitem__) for term in leaf.arguments)
    return leaf if arguments == leaf.arguments else replace(leaf, arguments=arguments, text="")


def renamed_term(term: Term, name: Callable[[str], str | Term]) -> Term:
    """A term with a new name, or another term, for each variable."""
    match term:
        case Variable(old):
            new = name(old)
            return Variable(new) if isinstance(new, str) else new
        case Compound(functor, arguments):
            return Compound(functor, tuple(renamed_term(each, name) for each in arguments))
        case _:
            return term
