"""The shapes of PDDL text: words, lists, keyword pairs and typed lists."""

import re
from collections.abc import Iterator, Sequence

from ppl_rdf.languages.sexpr import Form, Group, Token, read_forms
from ppl_rdf.model.diagnostics import InputError

_TOKENS = re.compile(
    r"""(?P<skip>(?:\s+|;[^\n]*)+)
      | (?P<open>\() | (?P<close>\))
      | (?P<variable>\?[^\s();?]+)
      | (?P<keyword>:[^\s();]+)
      | (?P<number>[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![^\s();]))
      | (?P<dash>-)
      | (?P<name>[^\s();?\0]+)""",
    re.VERBOSE,
)
_SHOWN_CHARACTERS = 40


def parse(text: str) -> list[Form]:
    return read_forms(text, _TOKENS)


def written(form: Form) -> str:
    """A form as its author spelled it, on one line and without comments."""
    return form.text if isinstance(form, Token) else f"({' '.join(map(written, form.items))})"


def expected(what: str, form: Form) -> InputError:
    found = written(form)
    if len(found) > _SHOWN_CHARACTERS:
        found = f"{found[:_SHOWN_CHARACTERS]}..."
    return InputError.at(f"expected {what}, found {found}", form.position)


def word(form: Form, what: str = "a name") -> Token:
    """The form, which must be a name. Some problems number their objects."""
    if isinstance(form, Token) and form.kind in ("name", "number"):
        return form
    raise expected(what, form)


def items(form: Form, what: str) -> list[Form]:
    """What is inside a form that must be a list."""
    if isinstance(form, Group):
        return form.items
    raise expected(what, form)


def head(form: Form) -> str:
    """The first word of a list, in lower case, or "" if it has none."""
    if isinstance(form, Group) and form.items and isinstance(form.items[0], Token):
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
        if not isinstance(key, Token) or key.kind != "keyword":
            raise expected("a keyword such as :parameters", key)
        if key.text.lower() in pairs:
            raise InputError.at(f"{key.text} is given twice", key.position)
        if index + 1 == len(forms):
            raise InputError.at(f"{key.text} has no value", key.position)
        pairs[key.text.lower()] = forms[index + 1]
    return pairs


def typed_list(forms: Sequence[Form]) -> Iterator[tuple[Form, Form | None]]:
    """Each member of `a b - t c`, with its type if it has one."""
    waiting: list[Form] = []
    rest = iter(forms)
    for form in rest:
        if isinstance(form, Token) and form.kind == "dash":
            declared = next(rest, None)
            if declared is None:
                raise InputError.at("a type must follow this '-'", form.position)
            yield from ((member, declared) for member in waiting)
            waiting = []
        else:
            waiting.append(form)
    yield from ((member, None) for member in waiting)
