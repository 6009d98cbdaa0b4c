"""The tokens and brackets of SPARK-L, and how names and strings are spelt."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeGuard

from ppl_rdf.languages.sexpr import Form, Group, Lexeme, expected, form_text, read_forms
from ppl_rdf.model.diagnostics import InputError, Position

# SPARK itself takes ASCII letters only. We read any, and write the others between bars.
SYMBOL_CHARACTERS = r"\w*/%&@!?<>="
_NAME = rf"(?!\d)[{SYMBOL_CHARACTERS}^.][{SYMBOL_CHARACTERS}.+-]*+"
_TOKENS = re.compile(
    rf"""(?:(?P<open>[(\[{{])
    |(?P<close>[)\]}}])
    |(?P<variable>\$[{SYMBOL_CHARACTERS}$]*)
    |(?P<name>{_NAME}(?!:)|[+-](?![^\s)\]}}\#]))
    |(?P<tag>{_NAME}:)
    |(?P<string>"(?:[^"\\]++|\\(?s:.))*+")
    |(?P<barred>\|(?:[^|\\]++|\\(?s:.))*+\|)
    |(?P<number>[+-]?[0-9]++(?:\.[0-9]++)?+(?:[eE][+-]?[0-9]++)?+(?![{SYMBOL_CHARACTERS}.+-]))
    |(?P<prefix>(?:[`,]|[+-](?![0-9]))(?!\s*+{_NAME}:))
    |(?P<skip>\s|\#.*))\s*""",
    re.VERBOSE,
)
_PLAIN_NAME = re.compile(rf"{_NAME}|[+-]", re.ASCII)
_ESCAPE = re.compile(r'\\([\\"|nrt\n])')
_UNESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}
_BAR_ESCAPES = str.maketrans({"\\": "\\\\", "|": "\\|", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


class Clause(NamedTuple):
    """A tag, without its colon, and the terms that follow it."""

    tag: str
    terms: list[Form]
    position: Position


def parse(text: str) -> list[Form]:
    """The top-level forms of a SPARK-L text."""
    return read_forms(text, _TOKENS)


def parse_one(text: str) -> Form:
    """The one form of a text. Raises `InputError` if there are more, or none."""
    forms = parse(text)
    if len(forms) != 1:
        raise InputError.at(f"expected one expression, not {len(forms)}, in {text!r}")
    return forms[0]


def is_token(form: Form, *kinds: str) -> TypeGuard[Lexeme]:
    """Whether a form is a lexeme of one of these kinds."""
    return isinstance(form, Lexeme) and form.kind in kinds


def is_group(form: Form, *brackets: str) -> TypeGuard[Group]:
    """Whether a form is a group in one of these brackets."""
    return isinstance(form, Group) and form.bracket in brackets


def split_clauses(forms: Sequence[Form]) -> tuple[list[Form], list[Clause]]:
    """The terms before the first tag, and each tag with the terms up to the next."""
    leading: list[Form] = []
    clauses: list[Clause] = []
    terms = leading
    for form in forms:
        if isinstance(form, Lexeme) and form.kind == "tag":
            terms = []
            clauses.append(Clause(form.text[:-1], terms, form.position))
        else:
            terms.append(form)
    return leading, clauses


def text_of(forms: Sequence[Form]) -> str:
    """Some forms as text, with spaces between them."""
    return " ".join(map(form_text, forms))


def unquote(token: Lexeme) -> str:
    """What a string or a symbol in bars stands for. An unknown escape keeps its backslash."""
    return _ESCAPE.sub(lambda match: _UNESCAPED.get(match[1], match[1]), token.text[1:-1])


def name_of(form: Form, what: str = "a name") -> str:
    """The name that a form spells. Raises `InputError` if it is no name."""
    if not is_token(form, "name", "barred"):
        raise expected(what, form)
    name = form.text if form.kind == "name" else unquote(form)
    if not name:
        raise expected(what, form)
    return name


def symbol(name: str) -> str:
    """A name as SPARK-L spells it: between bars, unless it is plain."""
    return name if _PLAIN_NAME.fullmatch(name) else f"|{name.translate(_BAR_ESCAPES)}|"
