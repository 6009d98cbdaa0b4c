"""The variables that an expression or a script names. Nothing is evaluated."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.bpmn.reader.privacy import COMMENT, STRING, embedded_expressions

if TYPE_CHECKING:
    from ast import Module

_NAME = r"[^\W\d]\w*"
_PATH = lazy_pattern(rf"{_NAME}(?:\.{_NAME})*")
_UNNAMING = lazy_pattern(f"{STRING}|{COMMENT}", re.DOTALL)
# A path, and what follows it if that makes it a function, a key or a loop's variable.
_MENTION = lazy_pattern(
    rf"(?<![\w.])(?:`([^`]+)`|({_NAME}(?:\.{_NAME})*+))(\s*\(|\s*:|\s+in\b)?", re.DOTALL
)
_JUEL_WORDS = frozenset(
    {"true", "false", "null", "and", "or", "not", "empty", "div", "mod", "instanceof"}
    | {"eq", "ne", "lt", "gt", "le", "ge", "execution", "task", "authenticatedUserId"}
)
_FEEL_WORDS = frozenset(
    {"true", "false", "null", "and", "or", "not", "if", "then", "else", "for", "in", "return"}
    | {"some", "every", "satisfies", "between", "function", "item", "partial"}
)
_FEEL_OPERATORS = "and|or|if|then|else|in|return|satisfies|between"
# The name of a function may have spaces in it: `string length(`, `date and time(`.
_FEEL_FUNCTION = lazy_pattern(
    rf"\binstance\s+of\s+\w+|\b(?:date and time|years and months duration"
    rf"|get or else|(?:(?!(?:{_FEEL_OPERATORS})\b)[a-z]+ ){{1,3}}(?!(?:{_FEEL_OPERATORS})\b)\w+)"
    r"(?=\s*\()"
)
_FEEL_BOUND = lazy_pattern(
    rf"(?:\b(?:for|some|every)\s|,)\s*({_NAME})\s+in\b|\bfunction\s*\(([^()]*)\)"
    rf"|[{{,]\s*({_NAME})\s*:"
)
_ACCESSOR = lazy_pattern(rf"\b([gs]et|has|remove)Variable\w*\(\s*[\"']({_NAME})[\"']")
_PYTHON_SCOPES = ("FunctionDef", "Lambda", "ListComp", "SetComp", "DictComp", "GeneratorExp")


class Access(NamedTuple):
    """The variables that some code reads, and those that it writes."""

    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


def root_of(path: str) -> str:
    """The variable that a path such as `order.total` starts from."""
    return path.strip().partition(".")[0].strip("`")


def copied_path(text: str) -> str:
    """The path that an expression such as `=order.total` or `${order}` only copies, else ""."""
    text = text.strip()
    is_juel = text.startswith(("${", "#{")) and text.endswith("}")
    inner = (text[2:-1] if is_juel else text[1:] if text.startswith("=") else "").strip()
    return inner if _PATH.fullmatch(inner) and inner not in ("true", "false", "null") else ""


@lru_cache(maxsize=1024)
def feel_reads(text: str) -> tuple[str, ...]:
    """The variables of a text that is FEEL if it starts with `=`, and otherwise a constant."""
    if not text.lstrip().startswith("="):
        return ()
    text = _without_strings(text)
    code = text.replace("..", " ")
    if "(" in code or "instance" in code:
        code = _FEEL_FUNCTION.sub("function ", code)
    binders = _FEEL_BOUND.findall(text) if "in" in text or "(" in text or ":" in text else ()
    bound = {name for found in binders for name in _PATH.findall(" ".join(found))}
    names = (
        quoted or root_of(path)
        for quoted, path, after in _MENTION.findall(code)
        if after.strip() not in ("(", ":")
    )
    return tuple(name for name in names if name not in _FEEL_WORDS and name not in bound)


@lru_cache(maxsize=1024)
def juel_access(text: str) -> Access:
    """The variables of each `${...}` in a text. What a method is called on counts as one."""
    parts = embedded_expressions(text)
    named = accessor_calls(" ".join(parts))
    reads = [
        root_of(path)
        for path, is_call in _juel_paths(parts)
        if ("." in path or not is_call) and root_of(path) not in _JUEL_WORDS
    ]
    return Access((*reads, *named.reads), named.writes)


def juel_delegates(text: str) -> list[str]:
    """The beans whose methods a text calls, each followed by the method: `mail`, `mail.send`."""
    return [
        name
        for path, is_call in _juel_paths(embedded_expressions(text))
        if is_call and "." in path and root_of(path) not in _JUEL_WORDS
        for name in (root_of(path), path)
    ]


def _juel_paths(parts: list[str]) -> Iterator[tuple[str, bool]]:
    for part in parts:
        for _, path, after in _MENTION.findall(_without_strings(part)):
            if path:
                yield path, after.endswith("(")


def _without_strings(code: str) -> str:
    """The code with an empty string for each string or comment."""
    return _UNNAMING.sub('""', code) if '"' in code or "'" in code or "/" in code else code


def accessor_calls(script: str) -> Access:
    """The variables that code names in calls such as `execution.setVariable("total", 1)`."""
    if "Variable" not in script:
        return Access()
    calls = _ACCESSOR.findall(script)
    return Access(
        tuple(name for verb, name in calls if verb in ("get", "has")),
        tuple(name for verb, name in calls if verb in ("set", "remove")),
    )


@lru_cache(maxsize=256)
def python_tree(code: str) -> "Module | None":
    """The syntax tree of Python code. None if it is faulty."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code.strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@lru_cache(maxsize=1024)
def python_access(code: str) -> Access:
    """The variables of Python code, but for functions and what is local. None if it is faulty."""
    import ast
    import builtins

    if (tree := python_tree(code)) is None:
        return Access()
    reads: list[str] = []
    writes: list[str] = []
    pending: list[tuple[Any, frozenset[str]]] = [(tree.body, frozenset())]
    while pending:
        siblings, around = pending.pop()
        for node in siblings:
            kind, local, fields = type(node), around, getattr(node, "_fields", ())
            if kind is ast.Name:
                if node.id not in local:
                    (reads if type(node.ctx) is ast.Load else writes).append(node.id)
                continue
            if not fields or kind is ast.Constant:
                continue
            if kind is ast.Call and type(node.func) is ast.Name:
                fields = ("args", "keywords")
            elif kind is ast.AugAssign and type(node.target) is ast.Name:
                reads += {node.target.id} - local
            elif kind in (ast.Subscript, ast.Attribute) and type(node.ctx) is ast.Store:
                whole = node
                while type(whole) in (ast.Subscript, ast.Attribute):
                    whole = whole.value
                writes += {whole.id} - local if type(whole) is ast.Name else ()
            elif kind.__name__ in _PYTHON_SCOPES:
                inner = list(ast.walk(node))
                names = (each for each in inner if type(each) is ast.Name)
                local |= {each.arg for each in inner if type(each) is ast.arg}
                local |= {each.id for each in names if type(each.ctx) is ast.Store}
            parts: list[Any] = []
            for field in fields:
                held = getattr(node, field)
                parts += held if type(held) is list else (held,)
            pending.append((parts, local))
    known = [name for name in reads if name in writes or not callable(getattr(builtins, name, 0))]
    return Access(tuple(known), tuple(writes))
