"""The shapes of PDDL text: words, lists, keyword pairs and typed lists."""

import re
from collections.abc import Iterator, Sequence

from ppl_rdf.languages.sexpr import Form, Group, Lexeme, expected, read_forms
from ppl_rdf.model.diagnostics import InputError

_TOKENS = re.compile(
    r"""(?: (?P<open>\() | (?P<close>\))
      | (?P<variable>\?[^\s();?]+)
      | (?P<keyword>:[^\s();]+)
      | (?P<number>[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![^\s();]))
      | (?P<dash>-)
      | (?P<name>[^\s();?\0]+)
      | (?P<skip>\s|;.*)
    )\s*""",
    re.VERBOSE,
)


def parse(text: str) -> list[Form]:
    """The top-level forms of a PDDL text."""
    return read_forms(text, _TOKENS)


def word(form: Form, what: str = "a name") -> Lexeme:
    """The form, which must be a name. Some problems number their objects."""
    if isinstance(form, Lexeme) and form.kind in ("name", "number"):
        return form
    raise expected(what, form)


def items(form: Form, what: str) -> list[Form]:
    """What is inside a form that must be a list."""
    if isinstance(form, Group):
        return form.items
    raise expected(what, form)


def head(form: Form) -> str:
    """The first word of a list, in lower case, or "" if it has none."""
    if isinstance(form, Group) and form.items and isinstance(form.items[0], Lexeme):
        return form.items[0].text.lower()
    return ""


def conjuncts(form: Form, what: str) -> list[Form]:
    """The members of `()`, `(and a b)` or a lone `a`."""
    inside = items(form, what)
    if head(form) == "and":
        return [member for item in inside[1:] for member in conjuncts(item, what)]
    return [form] if inside else []


def keyword_pairs(forms: Sequence[Form]) -> dict[str, Form]:
    """The value of each keyword in `:key value :key value`."""
    pairs: dict[str, Form] = {}
    for index in range(0, len(forms), 2):
        key = forms[index]
        if not isinstance(key, Lexeme) or key.kind != "keyword":
            raise expected("a keyword such as :parameters", key)
        if (keyword := key.text.lower()) in pairs:
            raise InputError.at(f"{key.text} is given twice", key.position)
        if index + 1 == len(forms):
            raise InputError.at(f"{key.text} has no value", key.position)
        pairs[keyword] = forms[index + 1]
    return pairs


def typed_list(forms: Sequence[Form]) -> Iterator[tuple[list[Form], Form | None]]:
    """Each run of members in `a b - t c`, with its type if it has one."""
    members: list[Form] = []
    rest = iter(forms)
    for form in rest:
        if not isinstance(form, Lexeme) or form.kind != "dash":
            members.append(form)
        elif (declared := next(rest, None)) is None:
            raise InputError.at("a type must follow this '-'", form.position)
        elif members:
            yield members, declared
            members = []
    if members:
        yield members, None
