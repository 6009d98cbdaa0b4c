"""A file's own text, which is kept with its extensions so that it can be written as it came."""

import re

from lxml import etree

from ppl_rdf.languages.xml import Element

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_DECLARATION = re.compile(r"\A\ufeff?(<\?xml\s[^>]*\?>\s*)?")


def original_text(root: Element, data: bytes) -> str:
    """The text as it would be in UTF-8, with `\\n` for each line end."""
    tree = root.getroottree()
    try:
        text = data.decode("utf-16" if b"\0" in data else tree.docinfo.encoding or "utf-8")
    except (LookupError, UnicodeError):
        text = ""
    if not text.lstrip("\ufeff \t\r\n").startswith("<") or "\0" in text:
        text = etree.tostring(tree, encoding="unicode")  # an encoding that only libxml2 knows
    return DECLARATION + _DECLARATION.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
