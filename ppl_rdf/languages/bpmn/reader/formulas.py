"""Which values an expression of a script or a mapping can give, told by its shape alone."""

import re
from functools import lru_cache
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.bpmn.reader.privacy import COMMENT, STRING
from ppl_rdf.model.bindings import COPY, FORMULA, SIZE

MAX_LENGTH = 2000
"""A longer expression is taken to give only some values."""

MAX_STATEMENTS = 200
"""So is each assignment of a script after so many."""

UNREAD = "[_]"
"""Stands for an expression that may read variables, and gives only some values."""

_NAME = r"[^\W\d]\w*"
_TOKEN = lazy_pattern(
    rf"(?P<string>{STRING})|(?P<number>\d[\w.]*)|(?P<path>{_NAME}(?:\.{_NAME})*+)(?P<call>\s*\()?"
    rf"|(?P<part>\.{_NAME}(?:\s*\(\s*\))?)|(?P<sign>[=!<>]=+|&&|\|\||\*\*|//|\S)",
    re.DOTALL,
)
_GETTER = lazy_pattern(rf"(?:\w+\.)?getVariable\w*\(\s*[\"']({_NAME})[\"']\s*\)")
_SETTER = lazy_pattern(rf"\bsetVariable\w*\(\s*[\"']({_NAME})[\"']\s*,")
_STATEMENT = lazy_pattern(
    rf"(?:^|[;{{)]|\belse\b)[ \t]*+((?:{_NAME}[ \t]++)?)({_NAME})"
    r"[ \t]*+(?:([-+*/]?)=(?!=)|(\+\+|--))",
    re.MULTILINE,
)
_BRANCHING = lazy_pattern(r"\b(?:if|for|while|switch|try|function|each)\b|\?")
_ARGUMENT = lazy_pattern(rf"{STRING}|[()\[\]{{}};\n]", re.DOTALL)
_LITERAL = r"(?:[Tt]rue|[Ff]alse|null|None|-?\d[\w.]*+)"
_JUNCTION = r"(?:\band\b|\bor\b|&&|\|\|)"
# A literal that is a whole operand of `and` or `or` rules out some values: `y or 1` is never 0.
_SETTLING = lazy_pattern(
    rf"{_JUNCTION}\s*+{_LITERAL}\s*+(?:\Z|\)|{_JUNCTION})|(?:\A|\()\s*+{_LITERAL}\s*+{_JUNCTION}"
)
_COMMENTS = lazy_pattern(f"({STRING})|{COMMENT}", re.DOTALL)

_LITERALS = frozenset({"true", "false", "null", "True", "False", "None"})
_COMPARING = frozenset(
    {"=", "==", "===", "!=", "!==", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge"}
    | {"in", "is", "empty", "between", "instanceof"}
)
_CONNECTIVES = frozenset({"and", "or", "not", "&&", "||", "!"})
_ARITHMETIC = frozenset({"+", "-", "*", "/", "div", "(", ")", ",", "new", "string", "list"})
_NARROWING = frozenset({"if", "for", "some", "every", "mod", "lambda", "function", "else"})
_SIZES = frozenset({"len", "count", "length", "size", "abs"})
_CONVERSIONS = frozenset(
    {"int", "float", "str", "bool", "list", "dict", "set", "tuple", "date", "time", "duration"}
    | {"number", "string", "min", "max", "sum", "round", "sorted", "range", "Integer", "String"}
)


class Formula(NamedTuple):
    """How a value is made from some variables. With no `kind`, only some values can come of it."""

    kind: str = ""
    sources: tuple[str, ...] = ()
    is_constant: bool = False


class Statement(NamedTuple):
    """An assignment in a script. One that is not `certain` may be passed by, or come again."""

    target: str
    text: str
    certain: bool = True
    local: bool = False
    guard: str = ""  # the one test that decides whether it runs, if there is such


class Script(NamedTuple):
    """The assignments of a script in order, and whether they are all that it can do."""

    statements: tuple[Statement, ...] = ()
    is_whole: bool = False


@lru_cache(maxsize=1024)
def formula(text: str) -> Formula:
    """The shape of an expression in FEEL, JUEL, Python or a language like Java.

    A formula in which each variable occurs once can give any number or truth value. So can a
    function, as in a condition, unless it is given a number, which may be a bound.
    """
    if len(text) >= MAX_LENGTH:
        return Formula()
    found = _shape(_GETTER.sub(r"\1", text))
    return Formula() if found.kind and _SETTLING.search(text) else found


def _shape(text: str) -> Formula:
    sources: list[str] = []
    calls: list[str] = []
    words: list[str] = []
    opened: list[bool] = []  # for each bracket that is open, whether it is a call's or an index
    has_text = narrows = False
    last = ""
    for token in _TOKEN.finditer(text):
        word = token["path"] or token[0]
        narrows |= word == "*" and last == "0"
        if token["call"] and word not in _CONNECTIVES and word not in _COMPARING:
            owner, _, name = word.rpartition(".")
            calls.append(name)
            sources += [owner] if owner else []
            opened.append(True)
        elif token["path"] and not _is_keyword(word):
            sources.append(word)
        elif token["string"] or token["number"] or word in _LITERALS:
            is_bound = bool(token["number"]) and any(opened) and last != "["
            narrows |= is_bound or (word == "0" and last == "*")
            has_text |= not (token["number"] or any(opened))
        elif token["part"]:
            calls.append(word.strip(".() "))
        elif word in ("(", "[") or token["call"]:
            is_index = last[-1:].isalnum() or last in ("]", ")")
            narrows |= word == "[" and not (is_index or any(opened))
            opened.append(word == "[")
            words.append(word if token["call"] else "(")
        elif word in (")", "]"):
            del opened[-1:]
        elif not any(opened):
            words.append(word)
        last = word
    if len(sources) == 1 and sources[0] == text.strip():
        owner, _, name = sources[0].rpartition(".")
        return Formula(SIZE, (owner,)) if name == "length" else Formula(COPY, (*sources,))
    if not sources and _CONVERSIONS.union(_SIZES).issuperset(calls):
        return Formula(is_constant=True)
    compares = not _COMPARING.isdisjoint(words)
    is_plain = all(w in _COMPARING or w in _CONNECTIVES or w in _ARITHMETIC for w in words)
    if not is_plain or (narrows and not compares) or len(set(sources)) < len(sources):
        return Formula()
    if compares:
        return Formula(FORMULA, (*sources,))
    if not _SIZES.isdisjoint(calls):
        return Formula(SIZE, (*sources,)) if set(words) <= {"string", "("} else Formula()
    return Formula() if has_text or "random" in calls else Formula(FORMULA, (*sources,))


def _is_keyword(word: str) -> bool:
    groups = (_LITERALS, _COMPARING, _CONNECTIVES, _NARROWING)
    return any(word in each for each in groups) or word in ("div", "new")


@lru_cache(maxsize=1024)
def java_script(code: str) -> Script:
    """The assignments of Java, Groovy, JavaScript or JUEL: `x = 1`, or `setVariable("x", 1)`."""
    code = without_comments(code)
    certain = not _BRANCHING.search(code)
    found: dict[int, Statement] = {}

    def value(start: int, stops: str) -> str:
        return _argument(code, start, stops) if len(found) < MAX_STATEMENTS else UNREAD

    for each in _SETTER.finditer(code):
        found[each.end()] = Statement(each[1], value(each.end(), ")"), certain)
    for each in _STATEMENT.finditer(code):
        declared, name, operator, counts = each.groups("")
        text = "1" if counts else value(each.end(), ")};\n")
        text = f"{name} {operator or '+'} ({text})" if operator or counts else text
        found[each.end()] = Statement(name, text, certain, declared.strip() not in ("", "else"))
    return Script(tuple(found[place] for place in sorted(found)))


def without_comments(code: str) -> str:
    """FEEL, or a language like Java, without its comments."""
    return _COMMENTS.sub(lambda found: found[1] or "", code) if "/" in code else code


def _argument(code: str, start: int, stops: str) -> str:
    depth = 0
    for each in _ARGUMENT.finditer(code, start, start + MAX_LENGTH):
        if not depth and each[0] in stops:
            return code[start : each.start()].strip()
        depth += (each[0] in "([{") - (each[0] in ")]}")
    return code[start : start + MAX_LENGTH]
