"""Terms, conditions, effects and parameters, with every name in lower case."""

import math
from collections.abc import Sequence
from functools import lru_cache

from ppl_rdf.languages.hddl.syntax import head, items, typed_list, word
from ppl_rdf.languages.sexpr import Form, Group, Lexeme, expected, form_text
from ppl_rdf.model.conditions import (
    And,
    Atom,
    Condition,
    Exists,
    ForAll,
    Not,
    OpaqueCondition,
    Or,
    When,
    is_belief,
)
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position, warning
from ppl_rdf.model.names import Name
from ppl_rdf.model.terms import Compound, Constant, Direction, Parameter, Symbol, Term, Variable

NUMERIC_EFFECTS = frozenset({"assign", "increase", "decrease", "scale-up", "scale-down"})
COMPARISONS = frozenset({"=", "<", "<=", ">", ">="})

_MAX_DIGITS = 400
_OPERAND_COUNTS = {"not": 1, "imply": 2, "when": 2, "forall": 2, "exists": 2} | dict.fromkeys(
    NUMERIC_EFFECTS | COMPARISONS, 2
)


class HddlFormulaReader:
    """Reads the formulas of one file, and remembers the types and spellings that it meets."""

    def __init__(self, space: str) -> None:
        self.space = space
        self.diagnostics: list[Diagnostic] = []
        self.supertypes: dict[Name, dict[Name, None]] = {}
        self.type_positions: dict[Name, Position] = {}
        self._names: dict[tuple[str, str], Name] = {}
        # A domain says the same things again and again, so each text is read only once.
        self._types: dict[str, Name | None] = {}
        self._parameters: dict[tuple[str, str, Direction | None], Parameter] = {}
        self._atoms: dict[str, Atom] = {}

    def name(self, category: str, spelling: str) -> Name:
        """A name with the first spelling met in its category: a type may also be a predicate."""
        key = spelling.lower()
        if (category, key) not in self._names:
            self._names[category, key] = Name(key, self.space, spelling)
        return self._names[category, key]

    def object_type(self, form: Form | None) -> Name | None:
        """The type that a form names. `object` says nothing of a thing, so it is no type.

        `(either a b)` is a type of its own, above `a` and `b`.
        """
        if form is None:
            return None
        if (text := form_text(form)) not in self._types:
            self._types[text] = self._read_type(form)
        return self._types[text]

    def _read_type(self, form: Form) -> Name | None:
        if isinstance(form, Group) and head(form) == "either" and form.items[1:]:
            members = [self.object_type(member) for member in form.items[1:]]
            if None in members:
                return None
            union = self.name("type", form_text(form))
            for member in filter(None, members):
                self.supertypes.setdefault(member, {})[union] = None
            self.supertypes.setdefault(union, {})
            self.type_positions.setdefault(union, form.position)
            return union
        name = self.name("type", word(form, "a type").text)
        if name.key == "object":
            return None
        self.type_positions.setdefault(name, form.position)
        return name

    def parameters(
        self, forms: Sequence[Form], direction: Direction | None = None
    ) -> tuple[Parameter, ...]:
        found = []
        for variables, declared in typed_list(forms):
            object_type = self.object_type(declared)
            for variable in variables:
                if not isinstance(variable, Lexeme) or variable.kind != "variable":
                    raise expected("a variable such as ?x", variable)
                key = (variable.text, object_type.key if object_type else "", direction)
                if key not in self._parameters:
                    self._parameters[key] = Parameter(key[0][1:].lower(), object_type, direction)
                found.append(self._parameters[key])
        return tuple(found)

    def condition(self, form: Form) -> Condition:
        """A condition or an effect. One that is neither PDDL 2.1 nor HDDL is kept as text."""
        if (text := form_text(form)) in self._atoms:
            return self._atoms[text]
        inside = items(form, "a condition or effect in brackets")
        operator, rest = head(form), inside[1:]
        count = _OPERAND_COUNTS.get(operator, len(rest))
        if len(rest) != count:
            noun = "operands" if count > 1 else "operand"
            message = f"{operator} takes {count} {noun}, not {len(rest)}"
            raise InputError.at(message, form.position)
        match operator:
            case _ if not inside or operator == "and":
                return And(tuple(map(self.condition, rest)), text=text)
            case "or":
                return Or(tuple(map(self.condition, rest)), text=text)
            case "not":
                return Not(self.condition(rest[0]), text=text)
            case "imply":
                denial = Not(self.condition(rest[0]), text=f"(not {form_text(rest[0])})")
                return Or((denial, self.condition(rest[1])), text=text)
            case "when":
                return When(self.condition(rest[0]), self.condition(rest[1]), text=text)
            case "forall" | "exists":
                variables = self.parameters(items(rest[0], "a list of variables"))
                quantifier = ForAll if operator == "forall" else Exists
                return quantifier(variables, self.condition(rest[1]), text=text)
            case "sortof":
                rest = [item for item in rest if form_text(item) != "-"]
        word(inside[0], "a predicate")
        if operator not in _OPERAND_COUNTS and any(isinstance(item, Group) for item in rest):
            self.keep_as_text(f"({operator} ...) around a formula", form)
            return OpaqueCondition(text)
        terms = tuple(map(term, rest))
        believed = is_belief(operator, terms, "hddl")
        atom = self._atoms[text] = Atom(operator, terms, is_belief=believed, text=text)
        return atom

    def keep_as_text(self, what: str, form: Form) -> None:
        message = f"{what} is not understood, and is kept only as text"
        self.diagnostics.append(warning(message, form.position))


def term(form: Form) -> Term:
    """The term that a form stands for."""
    if isinstance(form, Group):
        if not head(form):
            raise expected("a function and its arguments", form)
        return Compound(head(form), tuple(map(term, form.items[1:])))
    if (simple := _simple_term(form.kind, form.text)) is None:
        raise expected("a name, a variable or a number", form)
    return simple


@lru_cache(maxsize=4096)
def _simple_term(kind: str, text: str) -> Term | None:
    match kind:
        case "name":
            return Symbol(text.lower())
        case "variable":
            return Variable(text[1:].lower())
        case "number" if len(text) <= _MAX_DIGITS and math.isfinite(value := float(text)):
            return Constant(int(text) if text.lstrip("+-").isdigit() else value)
    return None
