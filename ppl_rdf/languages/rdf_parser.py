"""Parsing RDF in any of its six syntaxes. It opens no other file and no connection."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence

import pyoxigraph as ox

from ppl_rdf._util.digraph import components
from ppl_rdf.graph.reader import read_graph
from ppl_rdf.graph.reader.foreign import all_statements, n_triples
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import RDF
from ppl_rdf.languages.contexts import with_known_contexts
from ppl_rdf.languages.files import File
from ppl_rdf.languages.notations import NOTATION
from ppl_rdf.languages.registry import (
    JSON_LD,
    N_QUADS,
    N_TRIPLES,
    RDF_XML,
    READABLE,
    TRIG,
    TURTLE,
    by_extension,
)
from ppl_rdf.model.diagnostics import InputError, Position, errors_in
from ppl_rdf.model.io import MAX_NESTING, Input
from ppl_rdf.model.iris import DEFAULT_BASE, source_iri
from ppl_rdf.model.sources import Source

FORMATS = {
    TURTLE.name: ox.RdfFormat.TURTLE,
    N_TRIPLES.name: ox.RdfFormat.N_TRIPLES,
    RDF_XML.name: ox.RdfFormat.RDF_XML,
    JSON_LD.name: ox.RdfFormat.JSON_LD,
    TRIG.name: ox.RdfFormat.TRIG,
    N_QUADS.name: ox.RdfFormat.N_QUADS,
}
_SAVE_AS = "which is not RDF; save it as Turtle or RDF/XML"
_XML = re.compile(rb"\xff\xfe|\xfe\xff|\s*<(?:[?!]|[\w.:-]+(?:\s+[\w.:-]+\s*=|\s*/?>\s*<))")
_OTHER_OWL = re.compile(r"^(?:(Prefix|Ontology)\(|(?:Prefix|Ontology):)", re.MULTILINE)
_PLAIN_XML = re.compile(rb"""<\?xml version="1.0"(?: encoding="UTF-8")?\?>\s*<rdf:RDF\s""")


def read_triples(triples: Triples, file: Input) -> Sequence[Source]:
    """The sources that triples in our terms describe."""
    return read_graph(triples, file, NOTATION)


def read_as_turtle(name: str) -> str:
    """A file in any RDF syntax, such as someone's shapes or ontology, as Turtle."""
    language = by_extension(name, READABLE)
    with errors_in(name):
        path = name.replace("\\", "/").rpartition("/")[2]
        file = Input(path, File(name, path).read(), language=language.name if language else "")
        return n_triples(all_statements(Triples(parse(file))), name)


def parse(file: Input) -> Iterator[ox.Quad]:
    """The statements of a file. Raises `InputError` at its first fault.

    Editors save every syntax as `.owl`, so XML is told from Turtle by how the file begins.
    """
    data = file.data.removeprefix(codecs.BOM_UTF8)
    syntax = file.language if file.language in FORMATS else RDF_XML.name
    if syntax == RDF_XML.name and _XML.match(data):
        data, syntax = _from_xml(data)
    else:
        text = file.text()
        if syntax == RDF_XML.name:
            syntax = JSON_LD.name if re.match(r'\s*(?:\[\s*)?\{\s*"', text) else TURTLE.name
        if syntax == JSON_LD.name:
            _check_nesting(text, r"([{\[])|[}\]]")
            _check_contexts(text := with_known_contexts(text))
        elif text.count("<<") > MAX_NESTING:
            _check_nesting(text, "(<<)|>>")
        data = text.encode()
    try:
        yield from ox.parse(data, FORMATS[syntax], base_iri=source_iri(DEFAULT_BASE, file.path))
    except SyntaxError as fault:
        raise _explain(fault, syntax, file) from None
    except (MemoryError, ValueError) as fault:
        if "buffer maximal size" in str(fault):
            raise InputError.at("a name or text is over the limit of 16 MiB") from None
        raise InputError.at(f"cannot read this as {FORMATS[syntax].name}: {fault}") from None


def _explain(fault: SyntaxError, syntax: str, file: Input) -> InputError:
    if syntax == TURTLE.name and (other := _OTHER_OWL.search(file.text())):
        name = "functional" if other[1] else "Manchester"
        return InputError.at(f"this is OWL in {name} syntax, {_SAVE_AS}")
    if "remote context" in str(fault.msg):
        return InputError.at(
            "a JSON-LD context is not in this file, and nothing is fetched; "
            "put the context itself in place of its address"
        )
    cause = re.sub(r"^Parser error [^:]*: ", "", " ".join(str(fault.msg).split()))
    position = Position(fault.lineno or 0, fault.offset or 0)
    return InputError.at(f"not valid {FORMATS[syntax].name}: {cause}", position)


def _from_xml(data: bytes) -> tuple[bytes, str]:
    """The document in UTF-8 with its entities expanded, within libxml2's limits, and its syntax.

    The RDF parser knows no other encoding and no single-quoted entity, and bounds neither
    expansion nor depth.
    """
    from lxml import etree

    from ppl_rdf.languages.xml import local_name, parse_xml

    root = parse_xml(data).root
    if root.tag == "{http://www.w3.org/2002/07/owl#}Ontology":
        from ppl_rdf.languages.owl_xml import owl_xml_triples

        return owl_xml_triples(root).encode(), N_TRIPLES.name
    if not root.tag.startswith("{") or RDF not in root.nsmap.values():
        raise InputError.at(f"this is XML with the root <{local_name(root)}>, and not RDF/XML")
    is_plain = _PLAIN_XML.match(data) and b"<!" not in data and b"\r" not in data
    return data if is_plain else etree.tostring(root, encoding="utf-8"), RDF_XML.name


def _check_nesting(text: str, brackets: str) -> None:
    """Refuses what would overflow the parser. `brackets` has a group for the opening ones."""
    depth = 0
    for opening in re.findall(brackets, re.sub(r'"[^"\\]*(?:\\.[^"\\]*)*"?', "", text)):
        depth += 1 if opening else -1
        if depth > MAX_NESTING:
            raise InputError.at(f"brackets nest more than {MAX_NESTING} deep")


def _check_contexts(text: str) -> None:
    """Refuses a long chain of JSON-LD terms, each defined by the next: the parser recurses."""
    for key in re.finditer(r'"@context"\s*:\s*(?=[{\[])', text):
        try:
            value = json.JSONDecoder().raw_decode(text, key.end())[0]
        except ValueError:
            return  # the parser says where
        for context in value if isinstance(value, list) else [value]:
            if isinstance(context, dict) and _longest_chain(context) > MAX_NESTING:
                raise InputError.at(f"a context's terms are defined more than {MAX_NESTING} deep")


def _longest_chain(context: dict[str, object]) -> int:
    def needs(term: str) -> list[str]:
        meaning = context[term]
        words = [term, *(meaning.values() if isinstance(meaning, dict) else [meaning])]
        names = (n for word in words if isinstance(word, str) for n in (word, word.split(":")[0]))
        return [name for name in names if name in context]

    lengths: dict[str, int] = {}
    for cycle in components(context, needs):
        below = max(lengths.get(name, 0) for term in cycle for name in needs(term))
        lengths |= dict.fromkeys(cycle, len(cycle) + below)
    return max(lengths.values(), default=0)
