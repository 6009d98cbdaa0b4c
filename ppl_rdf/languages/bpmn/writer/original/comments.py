"""Changing a comment, which the original may hold as several documentations and annotations."""

from collections.abc import Iterator

from lxml import etree

from ppl_rdf.languages.bpmn.reader.definitions import text_of
from ppl_rdf.languages.bpmn.vocabulary import referred_id
from ppl_rdf.languages.bpmn.writer.order import insert
from ppl_rdf.languages.bpmn.writer.original.counterparts import Original
from ppl_rdf.languages.xml import Element, local_name


def set_comment(original: Original, part: Element, old: str, new: str) -> list[Element]:
    """Gives an element a new comment. Returns what held the paragraphs that are gone.

    A holder whose text is still there stays, and the first of the others takes what is new.
    """
    rest, stale = _padded(new), []
    for holder in _holders(original, part):
        if (paragraph := _padded(text_of(holder))) in rest:
            rest = rest.replace(paragraph, "\n\n", 1)
        elif paragraph in _padded(old):
            stale.append(holder)
    if rest.strip() and stale:
        stale.pop(0).text = rest.strip()
    elif rest.strip():
        documentation = etree.SubElement(part, f"{original.prefix}documentation")
        insert(part, documentation).text = rest.strip()
    return [next(each.iterancestors()) if local_name(each) == "text" else each for each in stale]


def _padded(text: str) -> str:
    return f"\n\n{text}\n\n"


def _holders(original: Original, part: Element) -> Iterator[Element]:
    yield from part.iterchildren(f"{original.prefix}documentation")
    ties = [
        {referred_id(each.get(end, "")) for end in ("sourceRef", "targetRef")}
        for each in original.all("association")
    ]
    is_top = local_name(part) in ("process", "collaboration")
    for note in original.all("textAnnotation", within=part if is_top else None):
        if is_top or {note.get("id"), part.get("id")} in ties:
            yield from note.iterchildren(f"{original.prefix}text")
