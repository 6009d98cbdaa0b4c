"""Keeping text as text in XML."""

from html import escape

from ppl_rdf._util.patterns import lazy_pattern

_NOT_XML = lazy_pattern("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_PLAIN = lazy_pattern("[ !#-%(-;=?-~]*")  # printable ASCII that needs no escape


def xml_characters(text: str) -> str:
    """The text with U+FFFD for each character that XML cannot hold."""
    return text if text.isprintable() else _NOT_XML.sub("\ufffd", text)


def xml_text(text: str) -> str:
    """Text for an element or a quoted attribute."""
    return text if _PLAIN.fullmatch(text) else escape(xml_characters(text))
