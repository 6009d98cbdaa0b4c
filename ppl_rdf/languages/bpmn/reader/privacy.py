"""Texts without the values in them, which can be credentials: what is left is names and prose."""

import re

from lxml import etree

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.xml import Element

ELIDED = "…"
# A string that is never closed runs to the end, so that a slip of the pen uncovers nothing.
STRING = r""""(?:[^"\\]|\\.)*+(?:"|\\?\Z)|'(?:[^'\\]|\\.)*+(?:'|\\?\Z)"""
COMMENT = r"/\*.*?(?:\*/|\Z)|//[^\n]*"

_LITERAL = lazy_pattern(rf"{STRING}|{COMMENT}|(?<![\w.])\d[\w.]*", re.DOTALL)
_EMBEDDED = lazy_pattern(rf"[$#]\{{((?:{STRING}|\{{[^{{}}\"']*\}}|[^}}])*+)\}}?", re.DOTALL)
_CONSTANT = lazy_pattern(r"""=\s*"([^"\\]*)"|[$#]\{\s*(?:"([^"\\]*)"|'([^'\\]*)')\s*\}""")
_USER = lazy_pattern(r"(?<=://)[^/]*@")
_QUERY = lazy_pattern(r"\?[^?=]*=.*", re.DOTALL)
_AFTER_PATH = lazy_pattern(r"[?;]|#(?!\{)")

_BLOCKS = frozenset(
    {"p", "div", "br", "hr", "li", "ul", "ol", "dl", "dt", "dd", "tr", "table", "pre"}
    | {"blockquote", "section", "h1", "h2", "h3", "h4", "h5", "h6"}
)
_UNSEEN = frozenset(
    {"script", "style", "head", "title", "template", "noscript", "iframe", "object", "xml"}
)
_INLINE = "a|b|i|u|s|em|strong|span|font|code|sub|sup|td|th|body|html"
# Prose has angle brackets too ("Dear <name>", "a<b"), so only what HTML alone writes counts.
_MARKUP = lazy_pattern(
    rf"<!--|</(?:{'|'.join(sorted(_BLOCKS | _UNSEEN))}|{_INLINE})\s*>|<(?:br|hr|p|li)\s*/?>"
    r"|<(?:script|style)>|<[a-z][\w:-]*\s[^<>=]{0,200}=\s*(?:[\"']|[^\s<>]{1,2000}\s*>)",
    re.IGNORECASE,
)
_HIDING = lazy_pattern(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|(?:opacity|font-size)\s*:\s*0(?:\.0+)?[a-z%]*\s*(?:;|!|\Z)",
    re.IGNORECASE,
)


def embedded_expressions(text: str) -> list[str]:
    """What stands in each `${...}` or `#{...}` of a text."""
    return _EMBEDDED.findall(text) if "{" in text else []


def public_name(text: str) -> str:
    """A name, address or expression, without literals or an address's user and query."""
    text = text.strip()
    if "=" not in text and "{" not in text and "://" not in text:
        return text
    if constant := _CONSTANT.fullmatch(text):
        text = "".join(constant.groups(""))
    if text.startswith("="):
        return _without_literals(text)
    text = _USER.sub("", without_literals(text))
    if "://" in text:
        return _AFTER_PATH.split(text, maxsplit=1)[0]
    return _QUERY.sub("", text) if "?" in _EMBEDDED.sub("", text) else text


def without_literals(text: str) -> str:
    """A text with the strings and numbers of each `${...}` in it elided."""
    return _EMBEDDED.sub(lambda part: _without_literals(part[0]), text) if "{" in text else text


def without_arguments(text: str) -> str:
    """A time or a count, with its literals elided if it calls code to work it out."""
    return without_literals(text) if "(" in text else text


def _without_literals(expression: str) -> str:
    return _LITERAL.sub(lambda found: "" if found[0][0] == "/" else f'"{ELIDED}"', expression)


def visible_text(text: str) -> str:
    """What a reader sees of documentation: of HTML, no markup, comment or hidden part."""
    if "<" not in text or not _MARKUP.search(text):
        return text
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, encoding="utf-8")
    root = etree.fromstring(f"<html><body>{text}".encode(), parser)
    hidden = {
        name
        for sheet in root.iter("style")
        for selectors, _, rule in (part.rpartition("{") for part in (sheet.text or "").split("}"))
        if _HIDING.search(rule)
        for name in re.findall(r"[.#][\w-]+", selectors)
    }
    for element in list(root.iter(etree.Element)):
        if _is_hidden(element, hidden):
            del element[:]
            element.text = None
        elif element.tag in _BLOCKS:
            element.text, element.tail = f"\n{element.text or ''}", f"\n{element.tail or ''}"
        elif element.tag in ("td", "th"):
            element.tail = f" {element.tail or ''}"
    lines = etree.tostring(root, method="text", encoding="unicode").splitlines()
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def _is_hidden(element: Element, selectors: set[str]) -> bool:
    names = [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]
    return (
        element.tag in _UNSEEN
        or element.get("hidden") is not None
        or bool(_HIDING.search(element.get("style", "")))
        or not selectors.isdisjoint(names)
    )
