"""Telling the language of a condition, and reading it in that."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache

from ppl_rdf._util.frozen import replace
from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.conditions import Atom, Condition, OpaqueCondition, condition_variables, operands
from ppl_rdf.model.terms import Compound, Constant, Variable


class Dialect(StrEnum):
    """A language of conditions. The value is what a BPMN `language` attribute says for it."""

    UNSAID = ""
    FEEL = "https://www.omg.org/spec/DMN/20191111/FEEL/"
    JUEL = "juel"
    PYTHON = "python"
    JAVA = "http://www.java.com/java"
    MVEL = "http://www.mvel.org/2.0"
    XPATH = "http://www.w3.org/1999/XPath"
    OTHER = "text/plain"  # such as Groovy: only the plain notation is read


_NAMES = {
    **{"feel": Dialect.FEEL, "juel": Dialect.JUEL, "python": Dialect.PYTHON},
    **{"jython": Dialect.PYTHON, "mvel": Dialect.MVEL, "xpath": Dialect.XPATH},
    **{"javascript": Dialect.OTHER, "java": Dialect.JAVA},
}
_QUOTED = lazy_pattern(r""""[^"]*"|'[^']*'|`[^`]*`""")
_XPATH_SIGN = lazy_pattern(r"\$[^\W\d]|getDataObject")


def named_dialect(language: str) -> Dialect:
    """The dialect that a `language` attribute names."""
    if not (name := language.strip().lower()):
        return Dialect.UNSAID
    return next((each for part, each in _NAMES.items() if part in name), Dialect.OTHER)


def marked_dialect(text: str) -> Dialect:
    """The dialect whose mark opens a text, as `${`, `=` and `return` do."""
    if text[:2] in ("${", "#{"):
        return Dialect.JUEL
    if text[:1] == "=":
        return Dialect.FEEL
    return Dialect.MVEL if re.match(r"return\b(?!\s*[=<>.]|\s*!=|$)", text) else Dialect.UNSAID


def is_bare_words(text: str) -> bool:
    """Whether a text has no operator, as `ja` and `in stock` have none."""
    return re.fullmatch(r"[^\W\d][\w\s]*", text) is not None and not marked_dialect(text)


@lru_cache(maxsize=1024)
def parse_expression(text: str, dialect: Dialect = Dialect.UNSAID) -> Condition:
    """The condition that a text states, or an opaque one. Nothing is evaluated.

    A mark that opens the text outranks the dialect, which tools often set whatever is typed.
    A variable that stands alone, `approved`, is the atom `approved = true`.
    """
    text = text.strip()
    for candidate, is_guess in _candidates(text, dialect):
        with suppress(ValueError):
            condition = _parser(candidate)(text)
            if not is_guess or (any(condition_variables(condition)) and _is_plausible(condition)):
                return replace(condition, text=text)
    return OpaqueCondition(text, text=text)


def _candidates(text: str, dialect: Dialect) -> Iterator[tuple[Dialect, bool]]:
    """The dialects to try in turn, each with whether it is a guess."""
    if marked := marked_dialect(text):
        yield (dialect if (marked, dialect) == (Dialect.MVEL, Dialect.JAVA) else marked), False
        return
    code = _QUOTED.sub('""', text)
    if dialect not in (Dialect.UNSAID, Dialect.XPATH, Dialect.OTHER):
        yield dialect, False
        if dialect is Dialect.JAVA:
            return
    elif dialect is Dialect.XPATH or _XPATH_SIGN.search(code):
        yield Dialect.XPATH, True
        if re.search(r"[^\W\d]-\w", code):  # one name here, and a subtraction in any other
            return
        if dialect is Dialect.XPATH and re.search(r'[<>]=?\s*"|"\s*[<>]', code):
            return  # its versions order strings differently
    if not re.search(r"\bNone\b", code):
        yield Dialect.OTHER, False
    if (dialect in (Dialect.UNSAID, Dialect.XPATH) and not is_bare_words(text)) or "None" in code:
        yield from ((each, True) for each in (Dialect.PYTHON, Dialect.FEEL))


def _parser(dialect: Dialect) -> Callable[[str], Condition]:
    """The parser of a dialect. Most files have only one, so each is imported when it is met."""
    match dialect:
        case Dialect.FEEL:
            from ppl_rdf.languages.expressions import feel

            return lambda text: feel.condition(feel.parse(text.removeprefix("=")))
        case Dialect.JUEL:
            from ppl_rdf.languages.expressions import juel

            return lambda text: juel.condition(juel.parse(text))
        case Dialect.PYTHON:
            from ppl_rdf.languages.expressions import python

            return lambda text: python.condition(python.parse(text))
        case Dialect.JAVA | Dialect.MVEL:
            from ppl_rdf.languages.expressions import java

            return java.parse_java if dialect is Dialect.JAVA else java.parse_mvel
        case Dialect.XPATH:
            from ppl_rdf.languages.expressions import xpath

            return xpath.parse
        case _:
            from ppl_rdf.languages.expressions import plain

            return plain.parse


def _is_plausible(condition: Condition) -> bool:
    """Whether a guess tests only what people test. Python would take `yes/no` for a quotient."""
    match condition:
        case Atom("=", (Variable(name), Constant(bool()))):
            return " " not in name
        case Atom("=", (Compound(functor), Constant(bool()))):
            return functor[:1].isalpha()
        case Atom("=", (_, Constant(bool()))):
            return False
    return all(map(_is_plausible, operands(condition)))


def dialect_of(condition: Condition) -> Dialect | None:
    """A dialect in which a condition's text says just what the condition does, if there is one."""
    text = condition.text
    return next((d for d in Dialect if text and parse_expression(text, d) == condition), None)


def expression_text(condition: Condition) -> str:
    """A condition in infix: as its source has it if that says the same, else in plain notation."""
    from ppl_rdf.languages.expressions import plain

    return plain.text_of(condition) if dialect_of(condition) is None else condition.text
