"""XML with line numbers, for every language that is written in it.

Parsing opens no file and no connection. libxml2 bounds what entities may expand to, and how
deep elements may nest.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from operator import itemgetter
from typing import NamedTuple

from lxml import etree

from ppl_rdf.model.diagnostics import InputError, Position

Element = etree._Element

children_of: Callable[[Element], list[Element]] = itemgetter(slice(None))
"""An element's children. lxml makes a list of them in half the time that it takes to iterate."""

_LAST_COUNTED_LINE = 65_535  # libxml2 keeps an element's line in 16 bits
_HARMLESS = frozenset({"WAR_NS_URI", "WAR_NS_URI_RELATIVE"})  # real tools put spaces in namespaces
_EXPLANATIONS = (
    ("amplification|entity reference loop|entity nesting", "entities expand to too much text"),
    ("excessive depth", "elements are nested more than 256 deep"),
    ("too long|too big|huge text|buffer size limit", "a name, value or text is too long to read"),
    ("^entity '.*' not defined", "{}; external entities are never loaded"),
    (
        "invalid bytes|not proper utf-8",
        "invalid bytes: the file is not in the encoding that it declares (UTF-8 if it names none);"
        " save it as UTF-8, or correct its XML declaration",
    ),
)


class XmlDocument(NamedTuple):
    """A tree with no comments or processing instructions. Tags are `{namespace}name`."""

    root: Element
    lines: Mapping[Element, int] | None = None  # only where libxml2 has lost count

    def position(self, element: Element) -> Position:
        """A line of the element's start tag."""
        line: int = self.lines[element] if self.lines else element.sourceline  # type: ignore[assignment]
        return Position(line or 0)


def parse_xml(data: bytes, *, whole: bool = False, blanks: bool = True) -> XmlDocument:
    """Parses a file in the encoding that it declares. Raises InputError at its first fault.

    A `whole` tree keeps its comments, processing instructions and CDATA, to be written again.
    Without `blanks` the indentation between elements is dropped, which makes the tree smaller.
    """
    parser = etree.XMLParser(
        recover=True,  # only to get past `_HARMLESS`: any other error is raised below
        resolve_entities="internal",  # type: ignore[arg-type]
        no_network=True,
        collect_ids=True,  # False is faster, but has libxml2 load the DTD that a file names
        remove_blank_text=not blanks,
        remove_comments=not whole,
        remove_pis=not whole,
        strip_cdata=not whole,
    )
    if b"\n" not in data and b"\0" not in data:  # libxml2 counts no line that ends in CR alone
        data = data.replace(b"\r", b"\n")
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(data, parser)
    for fault in log.filter_from_errors() if (log := parser.error_log) else ():
        if fault.type_name not in _HARMLESS:
            raise InputError.at(_explain(fault.message), Position(fault.line, fault.column))
    if root is None:
        raise InputError.at("the file holds no XML element", Position(1))
    is_long = len(data) > _LAST_COUNTED_LINE and data.count(b"\n") >= _LAST_COUNTED_LINE - 1
    return XmlDocument(root, _count_lines(data, root) if is_long else None)


def local_name(element: Element) -> str:
    """An element's tag without its namespace."""
    return element.tag.rpartition("}")[2]


def _explain(message: str) -> str:
    message = " ".join(message.split())
    for pattern, explanation in _EXPLANATIONS:
        if re.search(pattern, message, re.IGNORECASE):
            return explanation.format(message)
    return f"not well-formed XML: {message}"


def _count_lines(data: bytes, root: Element) -> dict[Element, int] | None:
    """Each element's line by expat, or None where expat does not know the encoding."""
    from xml.parsers import expat

    lines: list[int] = []
    counter = expat.ParserCreate()
    counter.StartElementHandler = lambda *_: lines.append(counter.CurrentLineNumber)
    try:
        counter.Parse(data, True)
        return dict(zip(root.iter(), lines, strict=True))
    except (expat.ExpatError, ValueError, LookupError):
        return None
