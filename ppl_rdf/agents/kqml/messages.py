"""KQML's syntax: `(performative :key value ...)`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.languages.kif.reader import unquoted
from ppl_rdf.languages.kif.writer import quoted
from ppl_rdf.languages.sexpr import Form, Group, Lexeme, read_forms
from ppl_rdf.model.diagnostics import InputError

MAX_MESSAGE_BYTES = 1 << 17

_STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
# A quotation stands for the expression that is quoted, so its mark is passed over.
_TOKENS = re.compile(
    rf"""(?P<skip>[\s'`,]+)|(?P<open>\()|(?P<close>\))|(?P<string>{_STRING})"""
    r"""|(?P<word>[^\s()"'`,#]+)"""
)
_STRINGS = re.compile(rf'{_STRING}|"[\s\S]*|#(?P<length>[0-9]{{1,9}})"')


class Expression(NamedTuple):
    """A form, with the text that it is a part of."""

    form: Form
    source: str

    @property
    def written(self) -> str:
        return self.source[self.form.start : self.form.end]

    @property
    def items(self) -> list["Expression"]:
        """What a list holds. A word or a string holds nothing."""
        forms = self.form.items if isinstance(self.form, Group) else []
        return [Expression(form, self.source) for form in forms]

    @property
    def word(self) -> str:
        """This word in lower case, or "" if it is no word."""
        is_word = isinstance(self.form, Lexeme) and self.form.kind == "word"
        return self.written.lower() if is_word else ""

    @property
    def head(self) -> str:
        """The word with which this list begins, if it does."""
        is_filled = isinstance(self.form, Group) and self.form.items
        return self.items[0].word if is_filled else ""

    @property
    def text(self) -> str:
        """What a word or a string says, or what is between a list's brackets."""
        if isinstance(self.form, Group):
            return self.written[1:-1]
        return self.written if self.word else unquoted(self.written)

    def __str__(self) -> str:
        """The expression written anew, with single spaces and no quotation marks."""
        return listed(map(str, self.items)) if isinstance(self.form, Group) else self.written

    def opened(self) -> "Expression":
        """The list inside a string that holds one, as agents often send content; else itself."""
        is_wrapped = isinstance(self.form, Lexeme) and self.text.lstrip().startswith("(")
        return read_expression(self.text) if is_wrapped else self

    def fault(self, message: str) -> InputError:
        return InputError.at(message, self.form.position)


class KqmlMessage(NamedTuple):
    """A performative and its parameters."""

    performative: str  # in lower case, as are the keys, which have no colon
    slots: Mapping[str, Expression]

    def word(self, key: str) -> str:
        return self.slots[key].text.lower() if key in self.slots else ""


def decoded(data: bytes) -> str:
    """The text of a message. Raises `InputError` if it is too long or not UTF-8."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise InputError.at(f"a message may be at most {MAX_MESSAGE_BYTES >> 10} KiB")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError.at("the message is not valid UTF-8") from None


def read_expression(text: str) -> Expression:
    """The one expression in a text. Raises `InputError` for any other number."""
    text = _without_counted_strings(text)
    forms = read_forms(text, _TOKENS)
    if len(forms) != 1:
        raise InputError.at(f"expected one expression, and found {len(forms)}")
    return Expression(forms[0], text)


def _without_counted_strings(text: str) -> str:
    """Rewrites each `#3"abc` as `"abc"`, since no pattern can count."""
    pieces, copied, offset = [], 0, 0
    while string := _STRINGS.search(text, offset):
        offset = string.end() + int(string["length"] or 0)
        if offset > len(text):
            raise InputError.at(f"the string {string[0]} is longer than the rest of the message")
        if string["length"]:
            pieces += [text[copied : string.start()], quoted(text[string.end() : offset])]
            copied = offset
    return "".join([*pieces, text[copied:]])


def read_message(expression: Expression) -> KqmlMessage:
    """The message that an expression spells out."""
    if not expression.head or expression.head.startswith(":"):
        raise expression.fault("expected a message, such as (ask-one :content ...)")
    return KqmlMessage(expression.head, read_slots(expression.items[1:]))


def read_slots(items: Sequence[Expression]) -> dict[str, Expression]:
    """The values in `:key value ...`, by their keys without the colon."""
    slots: dict[str, Expression] = {}
    for place in range(0, len(items), 2):
        key = items[place]
        if not key.word.startswith(":"):
            raise key.fault(f"expected a key that begins with a colon, not {key.written[:40]}")
        if key.word[1:] in slots:
            raise key.fault(f"{key.word} is given twice")
        if place + 1 == len(items):
            raise key.fault(f"{key.word} has no value")
        slots[key.word[1:]] = items[place + 1]
    return slots


def listed(parts: Iterable[str]) -> str:
    """A list of parts that are already written."""
    return f"({' '.join(parts)})"


def slotted(slots: Mapping[str, str], *first: str) -> str:
    """A list of keys and values that are already written. An empty value is left out."""
    return listed((*first, *(f":{key} {value}" for key, value in slots.items() if value)))
