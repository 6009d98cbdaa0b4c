"""Cutting the text of a large export where its sources begin, so that every core can read some."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import pyoxigraph as ox

from ppl_rdf.graph.reader.parts import EntangledError, read_parts
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import PPL, RDF
from ppl_rdf.languages.notations import NOTATION
from ppl_rdf.languages.owls import holds_services
from ppl_rdf.languages.rdf_parser import FORMATS
from ppl_rdf.languages.registry import N_QUADS, N_TRIPLES, TRIG, TURTLE
from ppl_rdf.languages.vocabularies import MARKS
from ppl_rdf.model.io import MAX_NESTING, Input
from ppl_rdf.model.iris import DEFAULT_BASE, source_iri
from ppl_rdf.model.sources import Source

_HEADER = re.compile(rb"(?:@(?:base|prefix \w+:) <[^>\n]*> \.\n)*")
# What the first statement about a source holds, and what the line or section that has it follows.
_IN_SECTIONS = b"> a ppl:Source ;\n", b"\n@prefix : <"
_IN_LINES = f"> <{RDF}type> <{PPL}Source> ".encode(), b"\n"
_SIGNS = {
    **dict.fromkeys((TURTLE.name, TRIG.name), _IN_SECTIONS),
    **dict.fromkeys((N_TRIPLES.name, N_QUADS.name), _IN_LINES),
}
_PARTS = 4  # for each process


def read_export(file: Input) -> Sequence[Source] | None:
    """The sources of a graph that is laid out as we write it, or None if it must be read whole."""
    cuts, data = _cuts(file), file.data
    if len(cuts) < 2 or _is_foreign(data[cuts[-1] :]):
        return None
    if b"\r" in data or data.count(b"<<") > MAX_NESTING:  # these need the care of `rdf_parser`
        return None
    parts = [partial(_triples, file, *each) for each in pairwise([*cuts, len(data)])]
    try:
        sources = read_parts(parts, file, NOTATION)
    except EntangledError:
        return None
    further = sources[0].triples.encode()
    is_service = holds_services(Triples(ox.parse(further, ox.RdfFormat.N_TRIPLES, lenient=True)))
    return None if is_service or _is_foreign(further) else sources


def _is_foreign(data: bytes) -> bool:
    return any(mark in data for mark in MARKS)


def _header(data: bytes) -> bytes:
    found = _HEADER.match(data)
    return found[0] if found else b""


def _cuts(file: Input) -> list[int]:
    """Where parts of about one size begin. The last has one source, and all that follows it."""
    data = file.data
    sign, before = _SIGNS.get(file.language, (b"", b""))
    if (last := data.rfind(sign) if sign else -1) < 0:
        return []
    count, first = _PARTS * file.jobs, len(_header(data))
    signs = [*(data.find(sign, last * n // count) for n in range(1, count)), last]
    return sorted({first, *(max(first, data.rfind(before, 0, at) + 1) for at in signs)})


def _triples(file: Input, start: int, stop: int) -> Triples:
    """The triples of a part. If it parses alone, it ends where a statement does."""
    header, base = _header(file.data), source_iri(DEFAULT_BASE, file.path)
    parsers = [
        ox.parse(text, FORMATS[file.language], base_iri=base)
        for text in (header, header + file.data[start:stop])
    ]
    try:
        _, triples = map(Triples, parsers)
    except (SyntaxError, MemoryError, ValueError):
        raise EntangledError from None
    given, left = ((each.base_iri, each.prefixes | {"": ""}) for each in parsers)
    if given != left and stop < len(file.data):  # the next part would be read otherwise
        raise EntangledError
    return triples
