"""Values, and the parameters and arguments that carry them."""

from collections.abc import Iterator
from enum import StrEnum

from ppl_rdf._util.frozen import value
from ppl_rdf.model.names import Name


@value()
class Variable:
    """A use of a parameter. The name has no `$` or `?`."""

    name: str


@value()
class Symbol:
    """A constant that is a name, such as an HDDL object."""

    name: str


@value(eq=False)
class Constant:
    """A string, a number or a truth value. Unlike in Python, true is not 1."""

    value: str | int | float | bool
    literal: str = ""  # as N-Triples, if it was an RDF literal that the value does not give back

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Constant) or self.value != other.value:
            return False
        return isinstance(self.value, bool) == isinstance(other.value, bool)

    def __hash__(self) -> int:
        return hash(self.value)


@value()
class Compound:
    """A function applied to terms, or a list of them where `functor` is `LIST`."""

    functor: str
    arguments: tuple["Term", ...] = ()


@value()
class Verbatim:
    """A term that is kept only as text, such as a closure. It is never evaluated."""

    text: str


Term = Variable | Symbol | Constant | Compound | Verbatim

LIST = "[]"
NULL = Symbol("null")


class Direction(StrEnum):
    """Whether a parameter is an input or an output."""

    IN = "in"
    OUT = "out"


class DataKind(StrEnum):
    """The data that a diagram shows beside its steps. The values are the stored `ppl:kind`."""

    OBJECT = "dataObject"
    STORE = "dataStore"


@value()
class Parameter:
    """A variable of a procedure or a quantifier, or a formal parameter of a declaration."""

    name: str
    object_type: Name | None = None
    direction: Direction | None = None
    role: str = ""  # the role that a declaration gives to arguments in this place
    rest: bool = False  # takes all further arguments
    kind: str = ""  # the source's word for it, such as "dataStore"
    iri: str = ""
    choices: tuple[str, ...] = ()  # the values that a form offers for it, if a condition tests it

    @property
    def data_kind(self) -> DataKind | None:
        """How a diagram shows the variable, if it does."""
        return next((each for each in DataKind if each == self.kind), None)


@value()
class Argument:
    """A term that fills a role of a step. Linking settles the roles that a reader leaves empty."""

    value: Term
    role: str = ""
    direction: Direction | None = None


def term_variables(term: Term) -> Iterator[str]:
    """The names of the variables in a term, left to right, with repeats."""
    match term:
        case Variable(name):
            yield name
        case Compound(_, arguments):
            for argument in arguments:
                yield from term_variables(argument)


_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def term_text(term: Term) -> str:
    """A term in the notation of the paper's examples: `$x`, `"text"`, `[1 2]`, `(+ $x 1)`."""
    match term:
        case Variable(name):
            return f"${name}"
        case Symbol(text) | Verbatim(text):
            return text
        case Constant(str(text)):
            return f'"{text.translate(_ESCAPES)}"'
        case Constant(other):
            return repr(other).lower()
        case Compound(functor, arguments):
            parts = [term_text(argument) for argument in arguments]
            return f"[{' '.join(parts)}]" if functor == LIST else f"({' '.join([functor, *parts])})"
