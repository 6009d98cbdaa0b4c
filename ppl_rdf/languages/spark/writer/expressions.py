"""Writing the terms and conditions of any language in SPARK-L."""

import re
from collections.abc import Callable, Iterable
from enum import Enum

from ppl_rdf.languages.spark.reader.expressions import MODES, parse_condition, parse_term
from ppl_rdf.languages.spark.syntax import SYMBOL_CHARACTERS, symbol
from ppl_rdf.languages.spark.writer.pretty_printer import Layout, box, one_line, text_layout
from ppl_rdf.model.conditions import (
    And,
    Answer,
    Atom,
    Chosen,
    Condition,
    Exists,
    ForAll,
    Not,
    OpaqueCondition,
    Or,
    When,
    condition_text,
)
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.names import Name
from ppl_rdf.model.terms import (
    LIST,
    Compound,
    Constant,
    Direction,
    Parameter,
    Symbol,
    Term,
    Variable,
    Verbatim,
    term_text,
)

_NOT_IN_VARIABLES = re.compile(f"[^{SYMBOL_CHARACTERS}$]")
_SIGNS = {direction: sign for sign, direction in MODES.items()}


class StandIn(Enum):
    """Predicates for what SPARK-L has no words for. Whoever runs the procedure supplies them."""

    ANSWER = "(Answer $question $answer)", "The question has this answer"
    CHOSEN = "(Chosen $choice $branch)", "This branch is to be taken"
    HOLDS = "(Holds $text)", "A condition in another language is true"
    ROUND = "(Round $step $round)", "The step is to be done for this round"
    HAS_TYPE = "(HasType $object $type)", "The object is of this type"
    OCCURRED = "(Occurred $kind $name)", "An event has come, and has not been dealt with"
    SENT = "(Sent $kind $name)", "An event has been sent"


def string(text: str) -> str:
    """Text as a SPARK-L string."""
    return term_text(Constant(text))


class SparkFormulaWriter:
    """Spells the formulas of one definition, and adds the stand-ins that it needs to `used`."""

    def __init__(self, parameters: Iterable[Parameter], used: set[StandIn]) -> None:
        legal = (p.name for p in parameters if p.name and not _NOT_IN_VARIABLES.search(p.name))
        self._spellings = {name: name for name in legal}
        self._taken = set(self._spellings)
        self._used = used

    def variable(self, name: str, direction: Direction | None = None) -> str:
        if name not in self._spellings:
            self._spellings[name] = self.new_variable(_NOT_IN_VARIABLES.sub("_", name) or "_")[1:]
        return f"{_SIGNS[direction] if direction else ''}${self._spellings[name]}"

    def new_variable(self, stem: str) -> str:
        """A variable that the definition does not have yet."""
        name, ordinal = stem, 1
        while name in self._taken:
            ordinal += 1
            name = f"{stem}{ordinal}"
        self._taken.add(name)
        return f"${name}"

    def variables(self, names: Iterable[str]) -> str:
        return f"[{' '.join(map(self.variable, names))}]"

    def stand_in(self, predicate: StandIn, *arguments: Layout) -> Layout:
        self._used.add(predicate)
        return box(predicate.value[0].split()[0], *arguments, closing=")")

    def term(self, term: Term, direction: Direction | None = None) -> Layout:
        match term:
            case Variable(name):
                return self.variable(name, direction)
            case Constant(bool()):
                spelt: Layout = f"`{term_text(term)}"
            case Constant(str(text)):
                spelt = string(text)
            case Constant():
                return term_text(term)  # a mode would read as its sign
            case Symbol(name):
                spelt = symbol(name)
            case Verbatim(text):
                spelt = text_layout(text)[0] if _reads_as(parse_term, text, term) else string(text)
            case Compound(functor, arguments):
                opening, closing = "[]" if functor == LIST else (f"({symbol(functor)}", ")")
                spelt = box(opening, *map(self.term, arguments), closing=closing)
        return box(_SIGNS[direction], spelt) if direction else spelt

    def condition(self, condition: Condition) -> Layout:
        """The condition in its source's own words, as long as they still say the same."""
        text = condition.text
        if isinstance(condition, OpaqueCondition) and _reads_as(parse_condition, text, condition):
            return text_layout(text)[0]
        spelt = self._tree(condition)
        if text != one_line(spelt) and _reads_as(parse_condition, text, condition):
            return text_layout(text)[0]
        return spelt

    def _tree(self, condition: Condition) -> Layout:
        match condition:
            case Atom(predicate, arguments):
                return box(f"({symbol(predicate)}", *map(self.term, arguments), closing=")")
            case And(()) | Or(()):
                return "(True)" if isinstance(condition, And) else "(False)"
            case And(parts) | Or(parts):
                word = "(and" if isinstance(condition, And) else "(or"
                return box(word, *map(self.condition, parts), closing=")")
            case Not(operand):
                return box("(not", self.condition(operand), closing=")")
            case Exists(bound, operand):
                names = self.variables(variable.name for variable in bound)
                types = [
                    self.has_type(self.variable(variable.name), variable.object_type)
                    for variable in bound
                    if variable.object_type
                ]
                test = self.condition(operand)
                test = box("(and", *types, test, closing=")") if types else test
                return box("(exists", names, test, closing=")")
            case ForAll(bound, operand):
                failing = operand.operand if isinstance(operand, Not) else Not(operand)
                return self._tree(Not(Exists(bound, failing)))
            case When(test, effect):
                return self._tree(Or((Not(test), effect)))
            case Answer(question, answer):
                return self.stand_in(StandIn.ANSWER, string(question), string(answer))
            case OpaqueCondition() | Chosen():
                return self.stand_in(StandIn.HOLDS, string(condition_text(condition)))

    def has_type(self, thing: str, object_type: Name) -> Layout:
        return self.stand_in(StandIn.HAS_TYPE, thing, string(object_type.key))


def _reads_as(parse: Callable[[str], object], text: str, value: object) -> bool:
    try:
        return bool(text) and parse(text) == value
    except InputError:
        return False
