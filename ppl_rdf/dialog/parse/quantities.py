"""Amounts in a question: "over $2,000", "a 900 euro laptop", "3.5k or more"."""

import re
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern

_SIGNS = {
    "!=": r"other than|!=|<>|≠",
    ">=": r"at least|no less than|not less than|>=|≥",
    "<=": r"at most|up to|no more than|not more than|<=|≤",
    ">": r"over|above|exceed\w*|(?:more|greater|higher|larger|bigger|longer|dearer) than|beyond|>",
    "<": r"under|below|(?:less|fewer|lower|smaller|cheaper|shorter) than|<",
}
_SIGN = "|".join(_SIGNS.values())
_MONEY = r"(?:dollars?|euros?|pounds|bucks|usd|eur|gbp)\b"
_AMOUNT = (
    rf"(?<![\w.-])(?:(?P<sign>{_SIGN}) ?)?(?P<symbol>[$€£¥] ?)?"
    r"(?P<number>-?(?:\d{1,3}(?:,\d{3})+|\d{1,18})(?:\.\d+)?)(?P<thousands>k)?(?![\d,.]?\d)"
    rf"(?: ?(?P<money>{_MONEY}|[$€£¥]))?"
    r"(?P<bound>\+| or (?:more|over|above|less|fewer|under))?"
)
QUANTITY = lazy_pattern(_AMOUNT, re.I)
MARKED_QUANTITY = lazy_pattern(
    rf"(?:(?:that |which )?(?:cost\w*|worth|priced(?: at)?) "
    rf"|(?={_SIGN}|[$€£¥]|[\d,.]+k? ?{_MONEY})){_AMOUNT}",
    re.I,
)
"""A number that is plainly an amount, and not part of a name such as "Level 2 support"."""

_GROUPED = lazy_pattern(r"""(?<![\w.,"“'‘])\d+(?:[.,'’]\d+|\s\d{3}(?!\d))+""")
_PLAIN = lazy_pattern(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?|[\d.]+")
_DOTTED = lazy_pattern(r"[1-9]\d{0,2}(?:\.\d{3})+")


Bounds = frozenset[tuple[str, float]]


class Quantity(NamedTuple):
    comparison: str
    number: float
    is_money: bool


def quantity(found: re.Match[str]) -> Quantity:
    """What a match of either pattern says."""
    said = found["sign"] or ""
    comparison = next((s for s, words in _SIGNS.items() if re.fullmatch(words, said, re.I)), "=")
    if found["bound"]:
        comparison = "<=" if found["bound"].lower().endswith(("less", "fewer", "under")) else ">="
    number = float(found["number"].replace(",", "")) * (1000 if found["thousands"] else 1)
    is_money = bool(found["symbol"] or found["money"])
    return Quantity(comparison, int(number) if number.is_integer() else number, is_money)


def bounds(text: str) -> Bounds:
    """The comparisons with numbers that a text makes."""
    found = map(quantity, QUANTITY.finditer(text))
    return frozenset((each.comparison, each.number) for each in found if each.comparison != "=")


def unclear_numbers(text: str) -> list[str]:
    """Those, outside quotes, whose separators mean different things in different countries."""
    numbers = _GROUPED.findall(text)
    return [each for each in numbers if _DOTTED.fullmatch(each) or not _PLAIN.fullmatch(each)]


def ambiguity(number: str) -> str:
    """What is unclear about one of `unclear_numbers`, and how to write it."""
    if _DOTTED.fullmatch(number) and number.count(".") == 1:
        thousands, decimals = number.replace(".", ""), f"{float(number):g}"
        decimals += "0" * (decimals == number)
        cause = f"its point may mark thousands or decimals. Write {thousands} or {decimals}."
    else:
        cause = "its separators are not those of English. Write it as in 1234.5 or 1,234.5."
    return f"The number “{number}” is ambiguous: {cause}"
