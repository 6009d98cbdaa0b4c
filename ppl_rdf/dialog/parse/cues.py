"""Reading a sentence by its cue words, in whatever order they stand.

"After replacing it, can we go back to repairing it" opens as a yes-or-no question, has the cues
`can` and `again`, and has two names with the link `after` between them. The section `cued` of the
table says what each such outline asks. A cue that a row does not list rules the row out, and any
word that is no cue, link or filler is part of a name, so a step must account for it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ppl_rdf.dialog.parse.forms import FORMS
from ppl_rdf.dialog.parse.lexicon import CUES, LIGHT, LINKS, OPENINGS, compiled, denies, has
from ppl_rdf.dialog.parse.reading import Reading
from ppl_rdf.dialog.questions import Kind
from ppl_rdf.text.words import terms

_PARTS = {"S": "subject", "O": "other", "C": "condition", "R": "role"}
_MOST_LINKS = 4


class Outline(NamedTuple):
    """A sentence as its opening, its cues, and one or two names with the link between them."""

    opening: str
    cues: frozenset[str]
    head: str
    link: str = ""
    tail: str = ""


def by_cues(text: str, is_named: Callable[[str], bool]) -> Iterator[Reading]:
    """The questions that a sentence may be. A cue that `is_named` in the models may be a name."""
    for outline in dict.fromkeys(_outlines(text, is_named)):
        for form in FORMS["cued"]:
            if parts := _parts(form.pattern, outline):
                yield Reading(
                    Kind[form.asks.upper()],
                    parts.get("subject", ""),
                    parts.get("other", ""),
                    parts.get("condition", ""),
                    role=parts.get("role", ""),
                    text=text,
                    is_guess=True,
                )


def _outlines(text: str, is_named: Callable[[str], bool]) -> Iterator[Outline]:
    opening, found = next(
        (name, found) for name, each in OPENINGS.items() if (found := compiled(each).match(text))
    )
    rest = text[found.end() :]
    if has(r"\b(?:{wh}|unless)\b", re.sub(r"\bwhen\b", "", rest, flags=re.I)):
        return
    cuts = [(link, cut) for link, each in LINKS.items() for cut in _words(each).finditer(rest)][
        :_MOST_LINKS
    ]
    for keep in (is_named, lambda _: False):
        opened = _without_cues(found[0], lambda _: False)[0] if opening == "whether" else set()
        for link, cut in cuts:
            early, head = _without_cues(rest[: cut.start()], keep)
            late, tail = _without_cues(rest[cut.end() :], keep)
            if tail and not denies(head):
                yield Outline(opening, frozenset(opened | early | late), head, link, tail)
        cues, name = _without_cues(rest, keep)
        if not denies(rest):
            yield Outline(opening, frozenset(opened | cues), name)


def _words(pattern: str) -> re.Pattern[str]:
    return compiled(rf"\b(?:{pattern})\b")


def _without_cues(text: str, keep: Callable[[str], bool]) -> tuple[set[str], str]:
    """The cues in some words, and the name that is left, or "" if nothing of a name is."""
    cues = set()
    for cue, pattern in CUES.items():
        for found in reversed(list(_words(pattern).finditer(text))):
            if not keep(found[0].split()[0]):
                cues.add(cue)
                text = f"{text[: found.start()]} {text[found.end() :]}"
    name = " ".join(text.replace(",", " ").split())
    return cues - {"filler"}, name if terms(name) - LIGHT or denies(name) else ""


def _parts(pattern: str, outline: Outline) -> Mapping[str, str]:
    """The names in an outline that fits a row such as `what none: last must?: for C`."""
    openings, cues, shape = (each.split() for each in pattern.split(":"))
    needed = {cue for cue in cues if not cue.endswith("?")}
    allowed = {cue.rstrip("?") for cue in cues}
    said = [each for each in (outline.head, outline.link, outline.tail) if each]
    places = ["_"] * bool(outline.head) + [outline.link, "_"] * bool(outline.link)
    is_shaped = places == ["_" if each in _PARTS else each for each in shape]
    if not (is_shaped and outline.opening in openings and needed <= outline.cues <= allowed):
        return {}
    parts = {_PARTS[part]: name for part, name in zip(shape, said, strict=True) if part in _PARTS}
    if "role" not in parts:
        return parts
    doer = compiled("{doer}").fullmatch(parts["role"])
    # "What is the fee if…" has no role, and what follows a condition would not miss one.
    is_role = doer and (doer["deed"] or "condition" not in parts)
    return {**parts, "role": doer["role"]} if doer and is_role else {}


def unprefixed(text: str, is_named: Callable[[str], bool]) -> str:
    """With "resubmit" as "submit again", where the models have only the plain verb."""

    def plain(found: re.Match[str]) -> str:
        return f"{found[1]} again" if is_named(found[1]) and not is_named(found[0]) else found[0]

    return compiled("{done_again}").sub(plain, text)
