"""PDDL's conditions and arithmetic in the notation of C, with quantifiers written out."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from ppl_rdf.languages.hddl.formulas import COMPARISONS
from ppl_rdf.model.conditions import And, Atom, Condition, Exists, ForAll, Not, Or
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Declaration
from ppl_rdf.model.terms import Compound, Constant, Parameter, Term, Variable, term_text
from ppl_rdf.planning.export.guarded.numbering import Numbering
from ppl_rdf.planning.export.guarded.ranges import LARGEST, limits
from ppl_rdf.planning.instances import ARITHMETIC, NEGATED, Instance, fluents

MAX_WRITTEN_OUT = 200_000

# For each variable, the identifier of a parameter or of an object.
Binding = Mapping[str, str]


def joined(operator: str, parts: Iterable[str]) -> str:
    """A conjunction or disjunction, without the parts that cannot matter."""
    neutral, deciding = ("true", "false") if operator == "&&" else ("false", "true")
    kept = [part for part in dict.fromkeys(parts) if part != neutral]
    if deciding in kept:
        return deciding
    text = f" {operator} ".join(kept) or neutral
    return f"({text})" if operator == "||" and len(kept) > 1 else text


def whole(value: float) -> str:
    """A number as a C integer. Raises `InputError` if it is none of 32 bits."""
    if value != int(value) or abs(value) > LARGEST:
        raise InputError.at(f"the model checkers have only 32-bit whole numbers, and not {value}")
    return str(int(value))


class ExpressionWriter:
    """Writes conditions and arithmetic in the notation of C.

    Names everything, keeping the source's spelling where the language allows.

    `element` writes an array's element. A function that lacks some first values has a second
    array that says which are known.
    """

    def __init__(
        self,
        instance: Instance,
        reserved: Collection[str],
        element: Callable[[str, Sequence[str]], str],
    ) -> None:
        self.instance = instance
        self.numbering = Numbering(instance)
        self.limits = limits(instance)
        self.element = element
        self._taken = set(reserved)
        self._identifiers: dict[tuple[str, str], str] = {}
        self._written_out = 0
        for what, declared in (
            ("predicate", instance.predicates),
            ("function", instance.functions),
            ("object", instance.objects),
        ):
            for key, declaration in declared.items():
                self.name(what, key, str(declaration.name))
        given = Counter(fluent.symbol for fluent in instance.values)
        self.partial = {k for k, f in instance.functions.items() if given[k] < self._places(f)}

    def _places(self, function: Declaration) -> int:
        return prod(map(len, self.numbering.fillers(function)))

    def name(self, what: str, key: str, spelling: str = "") -> str:
        """The identifier of a thing, which nothing else has."""
        if (what, key) not in self._identifiers:
            name = re.sub(r"[^A-Za-z0-9_]", "_", spelling or key)
            name = name if name[0].isalpha() else f"{what[0]}{name}"
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._identifiers[what, key] = name
        return self._identifiers[what, key]

    def objects(self, terms: Sequence[Term], binding: Binding) -> list[str]:
        return [
            binding[term.name]
            if isinstance(term, Variable)
            else self.name("object", term_text(term))
            for term in terms
        ]

    def cell(self, what: str, key: str, terms: Sequence[Term], binding: Binding) -> str:
        """An element of the array of a "predicate", a "function" or what is "known" of one."""
        return self.element(self.array(what, key), self.objects(terms, binding))

    def array(self, what: str, key: str) -> str:
        return self.name(what, key, f"{key}_known" if what == "known" else key)

    def condition(self, condition: Condition, binding: Binding, wanted: bool = True) -> str:
        """That a condition has the `wanted` truth value."""
        match condition:
            case Atom():
                return self._literal(condition, binding, wanted)
            case Not(operand):
                return self.condition(operand, binding, not wanted)
            case And(parts) | Or(parts):
                tests = [self.condition(part, binding, wanted) for part in parts]
            case Exists(variables, operand) | ForAll(variables, operand):
                bindings = self.extensions(binding, variables)
                tests = [self.condition(operand, each, wanted) for each in bindings]
            case _:
                raise AssertionError(condition)  # refused when the instance was checked
        return joined("&&" if isinstance(condition, And | ForAll) == wanted else "||", tests)

    def _literal(self, atom: Atom, binding: Binding, wanted: bool) -> str:
        if atom.predicate not in COMPARISONS:
            return (
                f"{self.cell('predicate', atom.predicate, atom.arguments, binding)} == {wanted:d}"
            )
        symbol = atom.predicate if wanted else NEGATED[atom.predicate]
        operator = " == " if symbol == "=" else f" {symbol} "
        if atom.predicate == "=" and not self.instance.compares_numbers(atom):
            return operator.join(self.objects(atom.arguments, binding))
        sides = [self.instance.numeric(side) for side in atom.arguments]
        comparison = operator.join(self.number(side, binding) for side in sides)
        return joined("&&", [*(self.known(side, binding) for side in sides), comparison])

    def known(self, term: Term, binding: Binding) -> str:
        """That all the functions in an expression have values."""
        doubtful = (fluent for fluent in fluents(term) if fluent.functor in self.partial)
        cells = (self.cell("known", f.functor, f.arguments, binding) for f in doubtful)
        return joined("&&", (f"{cell} == 1" for cell in cells))

    def number(self, term: Term, binding: Binding) -> str:
        match term:
            case Constant(int(value) | float(value)):
                return whole(value) if value >= 0 else f"({whole(value)})"
            case Compound("/"):
                raise InputError.at("the model checkers have only whole numbers, so no division")
            case Compound("-", (part,)):
                return f"(0 - {self.number(part, binding)})"
            case Compound(operator, parts) if operator in ARITHMETIC:
                return f"({f' {operator} '.join(self.number(part, binding) for part in parts)})"
            case Compound(function, arguments):
                return self.cell("function", function, arguments, binding)
            case _:
                raise AssertionError(term)  # refused when the instance was checked

    def fillings(self, variables: Sequence[Parameter]) -> Iterator[tuple[str, ...]]:
        """Each way to fill some variables with objects."""
        candidates = [self.instance.candidates(variable) for variable in variables]
        self._written_out += prod(map(len, candidates))
        if self._written_out > MAX_WRITTEN_OUT:
            raise InputError.at(f"this needs more than {MAX_WRITTEN_OUT:,} cases written out")
        return product(*candidates)

    def extensions(self, binding: Binding, variables: Sequence[Parameter]) -> Iterator[Binding]:
        for objects in self.fillings(variables):
            pairs = zip(variables, objects, strict=True)
            yield {**binding, **{each.name: self.name("object", name) for each, name in pairs}}
