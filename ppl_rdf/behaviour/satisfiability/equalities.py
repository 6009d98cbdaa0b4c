"""Equations between variables alone, which union-find decides with no samples."""

from collections.abc import Iterable

from ppl_rdf.model.conditions import Atom, Condition, Not
from ppl_rdf.model.terms import Term, Variable


def is_equation(test: Condition) -> bool:
    """Whether a test says that two variables are the same object, with nothing coerced."""
    if not isinstance(test, Atom) or test.predicate != "=" or test.coercion:
        return False
    return len(test.arguments) == 2 and all(isinstance(t, Variable) for t in test.arguments)


def consistent(literals: Iterable[Condition]) -> bool:
    """Whether some equations, each as it stands or negated, can all hold."""
    classes: dict[Term, frozenset[Term]] = {}
    apart = []
    for literal in literals:
        atom = literal.operand if isinstance(literal, Not) else literal
        assert isinstance(atom, Atom)
        if atom is literal:
            merged = frozenset[Term]().union(*(classes.get(t, {t}) for t in atom.arguments))
            classes.update(dict.fromkeys(merged, merged))
        else:
            apart.append(atom.arguments)
    return all(left not in classes.get(right, {right}) for left, right in apart)
