"""Reading terms, conditions and lists of parameters."""

import math
from collections.abc import Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.sexpr import Form, Lexeme, expected, form_text
from ppl_rdf.languages.spark.syntax import (
    is_group,
    is_token,
    name_of,
    parse_one,
    split_clauses,
    unquote,
)
from ppl_rdf.model.conditions import (
    And,
    Atom,
    Condition,
    Exists,
    Not,
    OpaqueCondition,
    Or,
    is_belief,
    operands,
)
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.terms import (
    LIST,
    Argument,
    Compound,
    Constant,
    Direction,
    Parameter,
    Symbol,
    Term,
    Variable,
    Verbatim,
)

MODES = {"+": Direction.IN, "-": Direction.OUT}
_LONGEST_NUMBER = 600  # below the least limit that Python can put on `int`


def parse_term(text: str) -> Term:
    """The term that SPARK-L text stands for: `$x`, `"text"`, `[1 2]`. Raises `InputError`."""
    return read_term(parse_one(text))


def parse_condition(text: str) -> Condition:
    """The condition that SPARK-L text stands for: `(> $price 2000)`. Raises `InputError`."""
    return read_condition(parse_one(text))


def read_term(form: Form) -> Term:
    """The term that a form stands for.

    Closures, quoted terms and terms with tags are kept as text.
    """
    if isinstance(form, Lexeme):
        return _read_token(form)
    if form.bracket not in "([" or _has_tags(form.items):
        return Verbatim(form_text(form))
    if form.bracket == "[":
        return Compound(LIST, tuple(map(read_term, form.items)))
    functor, terms = read_call(form, "a term such as (+ $x 1)")
    return Compound(functor, tuple(map(read_term, terms)))


def _read_token(token: Lexeme) -> Term:
    match token.kind:
        case "variable":
            return Variable(_variable_name(token))
        case "string":
            return Constant(unquote(token))
        case "number" if len(token.text) > _LONGEST_NUMBER:
            return Verbatim(token.text)
        case "number" if token.text.lstrip("+-").isdigit():
            return Constant(int(token.text))
        case "number":
            value = float(token.text)
            return Constant(value) if math.isfinite(value) else Verbatim(token.text)
        case _:
            return Symbol(name_of(token, "a term"))


def _has_tags(forms: Sequence[Form]) -> bool:
    return any(isinstance(form, Lexeme) and form.kind == "tag" for form in forms)


def _variable_name(form: Form) -> str:
    if not is_token(form, "variable") or form.text == "$":
        raise expected("a variable such as $x", form)
    return form.text[1:]


def read_call(form: Form, what: str) -> tuple[str, list[Form]]:
    """The name and the other forms of `(name ...)`."""
    if not (is_group(form, "(") and form.items and is_token(form.items[0], "name", "barred")):
        raise expected(what, form)
    return name_of(form.items[0]), form.items[1:]


def read_condition(form: Form) -> Condition:
    """The condition that a form stands for.

    `(once P)` holds when P does, so it is a conjunction of P alone; its text tells the rest.
    """
    name, terms = read_call(form, "a condition such as (Ready $x)")
    text = form_text(form)
    if _has_tags(terms):
        return OpaqueCondition(text, text=text)
    match name, terms:
        case ("True", []) | ("and", _) | ("once", [_]):
            return And(tuple(map(read_condition, terms)), text=text)
        case ("False", []) | ("or", _):
            return Or(tuple(map(read_condition, terms)), text=text)
        case "not", [operand]:
            return Not(read_condition(operand), text=text)
        case "exists", [variables, operand]:
            bound = tuple(map(Parameter, read_variables(variables)))
            return Exists(bound, read_condition(operand), text=text)
        case "not" | "once", _:
            raise expected(f"one condition in ({name} ...)", form)
        case "exists", _:
            raise expected("(exists [$x ...] condition)", form)
        case _:
            arguments = tuple(map(read_term, terms))
            return Atom(name, arguments, is_belief=is_belief(name, arguments, "spark"), text=text)


def is_once(condition: Condition) -> bool:
    """Whether a condition is `(once P)`, which has only the first solution of P."""
    is_single = isinstance(condition, And) and len(operands(condition)) == 1
    return is_single and condition.text[1:].lstrip().startswith("once")


def read_variables(form: Form) -> tuple[str, ...]:
    """The names in `[$x $y]`, or of a lone variable."""
    return tuple(map(_variable_name, form.items if is_group(form, "[") else [form]))


def read_argument(form: Form) -> Argument:
    """A term with its mode, if it has one: `+$x`."""
    if is_group(form, *MODES):
        return Argument(read_term(form.items[0]), direction=MODES[form.bracket])
    return Argument(read_term(form))


def split_rest(forms: Sequence[Form]) -> tuple[list[Form], bool]:
    """Formal parameters without the tag `rest:`, and whether the last one had it."""
    formals, clauses = split_clauses(forms)
    for clause in clauses:
        if clause.tag != "rest" or len(clause.terms) != 1 or clause is not clauses[-1]:
            message = "the only tag among parameters is a last 'rest: $others'"
            raise InputError.at(message, clause.position)
        formals += clause.terms
    return formals, bool(clauses)


def read_parameters(forms: Sequence[Form]) -> list[Parameter]:
    """The parameters of a declaration: `$x +$in -$out rest: $others`."""
    formals, rest = split_rest(forms)
    parameters = [
        Parameter(_variable_name(form.items[0]), direction=MODES[form.bracket])
        if is_group(form, *MODES)
        else Parameter(_variable_name(form))
        for form in formals
    ]
    if rest:
        parameters[-1] = replace(parameters[-1], rest=True)
    return parameters
