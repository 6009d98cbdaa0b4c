"""Labels and comments in several languages: which one is shown, and keeping its tag."""

import re

import pyoxigraph as ox

from ppl_rdf.graph.triples import Node
from ppl_rdf.model.diagnostics import OptionError


class Tagged(str):
    """A text that knows its language, so that it is written back as it was read."""

    language = ""


def wording(literal: ox.Literal, text: str | None = None) -> str:
    """The text of a literal, or other `text` in the same language."""
    text = literal.value if text is None else text
    if not literal.language:
        return text
    tagged = Tagged(text)
    tagged.language = literal.language
    return tagged


def preference(node: Node, lang: str = "") -> tuple[int, str]:
    """A key that sorts the labels of one thing, best first.

    First come `lang` itself, its variants and what it is a variant of; then no language, English,
    and the rest.
    """
    if not isinstance(node, ox.Literal):
        return (9, str(node))
    tag = node.language or ""
    primary = tag.partition("-")[0]
    is_near = bool(lang) and primary == lang.partition("-")[0]
    tests = (is_near and tag == lang, is_near and tag == primary, is_near, not tag, primary == "en")
    return ((*tests, True).index(True), str(node))


def language_tag(text: str) -> str:
    """A language tag in the form that literals have it. Raises `OptionError` if it is none."""
    if not re.fullmatch(r"[a-z]{2,8}(-[a-z0-9]{1,8})*", tag := text.lower().replace("_", "-")):
        raise OptionError(f"`lang` takes a language tag such as de or pt-BR, not {text!r}", "lang")
    return tag
