"""Numbering objects, so that predicates and functions can be arrays."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from ppl_rdf.model.conditions import TRUE, Atom, Condition, Exists, ForAll, operands
from ppl_rdf.model.sources import Declaration, DeclarationKind
from ppl_rdf.model.terms import Compound, Parameter, Term, Variable, term_text
from ppl_rdf.planning.instances import Instance


class Numbering:
    """The number of each object, which indexes the arrays.

    Objects that can fill one place, or be compared, form a family, numbered from 0.

    In a family the objects of a type are next to one another, if each type has one parent.
    """

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._family = {name: [name] for name in instance.objects}
        self._places: dict[tuple[DeclarationKind, str, int], dict[str, None]] = {}
        for declaration in (*instance.predicates.values(), *instance.functions.values()):
            for place, parameter in enumerate(declaration.parameters):
                self._fill(declaration, place, list(instance.candidates(parameter)))
        for action in instance.actions:
            scope = self._bind({}, action.parameters)
            self._visit(action.precondition or TRUE, scope)
            self._visit(action.effect or TRUE, scope)
        for formula in (instance.goal, Atom("<", (instance.metric,)), *instance.source.facts):
            self._visit(formula, {})
        types = sorted(instance.members.values(), key=len, reverse=True)
        declared = {name: place for place, name in enumerate(instance.objects)}
        self.families = list({id(each): each for each in self._family.values()}.values())
        for family in self.families:
            family.sort(key=lambda name: ([name not in each for each in types], declared[name]))
        self.numbers = {name: n for family in self.families for n, name in enumerate(family)}

    def fillers(self, declaration: Declaration) -> list[Collection[str]]:
        """For each place of a predicate or function, the objects that may be found there."""
        places = range(len(declaration.parameters))
        return [self._places[declaration.declares, declaration.name.key, n] for n in places]

    def sizes(self, declaration: Declaration) -> list[int]:
        """The length of each dimension of a predicate's or function's array."""
        return [
            max((self.numbers[name] + 1 for name in objects), default=1)
            for objects in self.fillers(declaration)
        ]

    def runs(self, parameter: Parameter) -> list[tuple[int, int]]:
        """The first and last number of each unbroken run of objects that can fill a parameter."""
        numbers = {self.numbers[name] for name in self._instance.candidates(parameter)}
        firsts = sorted(number for number in numbers if number - 1 not in numbers)
        lasts = sorted(number for number in numbers if number + 1 not in numbers)
        return list(zip(firsts, lasts, strict=True))

    def _bind(
        self, scope: Mapping[str, list[str]], variables: Sequence[Parameter]
    ) -> dict[str, list[str]]:
        """The scope with more variables, each with the objects that can fill it."""
        fillers = {each.name: list(self._instance.candidates(each)) for each in variables}
        for objects in fillers.values():
            self._unite(objects)
        return {**scope, **fillers}

    def _visit(self, formula: Condition, scope: Mapping[str, list[str]]) -> None:
        match formula:
            case Atom("=", sides) if not self._instance.compares_numbers(formula):
                self._unite([name for side in sides for name in _objects(side, scope)])
            case Atom(predicate, arguments):
                self._use(self._instance.predicates.get(predicate), arguments, scope)
            case Exists(variables) | ForAll(variables):
                scope = self._bind(scope, variables)
        for operand in operands(formula):
            self._visit(operand, scope)

    def _use(
        self, declaration: Declaration | None, terms: Sequence[Term], scope: Mapping[str, list[str]]
    ) -> None:
        for place, term in enumerate(terms):
            if isinstance(term, Compound):
                self._use(self._instance.functions.get(term.functor), term.arguments, scope)
            elif declaration:
                self._fill(declaration, place, _objects(term, scope))

    def _fill(self, declaration: Declaration, place: int, objects: Sequence[str]) -> None:
        found = self._places.setdefault((declaration.declares, declaration.name.key, place), {})
        self._unite([*islice(found, 1), *objects])
        found.update(dict.fromkeys(objects))

    def _unite(self, objects: Sequence[str]) -> None:
        for name in objects[1:]:
            smaller, larger = sorted((self._family[name], self._family[objects[0]]), key=len)
            if smaller is not larger:
                larger += smaller
                self._family.update(dict.fromkeys(smaller, larger))


def _objects(term: Term, scope: Mapping[str, list[str]]) -> list[str]:
    return scope[term.name] if isinstance(term, Variable) else [term_text(term)]
