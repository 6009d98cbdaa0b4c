"""A file's own text, which is kept with its extensions so that it can be written as it came."""

from lxml import etree

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.bpmn.reader.definitions import Definitions
from ppl_rdf.model.diagrams import MAX_STORED_BYTES

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_DECLARATION = lazy_pattern(r"\A\ufeff?(<\?xml\s[^>]*\?>\s*)?")


def original_text(definitions: Definitions) -> str:
    """The text as it would be in UTF-8, with `\\n` for each line end, if values were asked for."""
    if not definitions.file.extensions:
        return ""
    data, tree = definitions.file.data, definitions.root.getroottree()
    try:
        text = data.decode("utf-16" if b"\0" in data else tree.docinfo.encoding or "utf-8")
    except (LookupError, UnicodeError):
        text = ""
    if not text.lstrip("\ufeff \t\r\n").startswith("<") or "\0" in text:
        text = etree.tostring(tree, encoding="unicode")  # an encoding that only libxml2 knows
    text = DECLARATION + _DECLARATION.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    if len(text.encode()) <= MAX_STORED_BYTES:
        return text
    message = f"a file of over {MAX_STORED_BYTES:,} bytes is not kept whole"
    definitions.warn(f"{message}; as BPMN it would be made anew from its model", definitions.root)
    return ""
