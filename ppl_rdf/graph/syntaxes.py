"""The RDF syntaxes."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ppl_rdf.graph.vocabulary import PREFIXES, RDF, XSD
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.model.diagnostics import InputError

if TYPE_CHECKING:
    import pyoxigraph as ox
    import rdflib

_BATCH = 1 << 20
_TYPE = f"{RDF}type"
_IN_XML = bytes([*b"\t\n\r", *range(32, 256)])


def quads(facts: TurtleGraph, *, graphs: bool = False) -> Iterator[ox.Quad]:
    """The graph as quads, in the default graph or with `graphs` in that of their source."""
    import pyoxigraph as ox

    for batch in facts.batches(_BATCH):
        yield from ox.parse("".join(batch.chunks(graphs=graphs)), ox.RdfFormat.TRIG, lenient=True)


def serialize(facts: TurtleGraph, syntax: str, *, header: bool = True) -> Iterator[str]:
    """The facts in pieces of text: `turtle`, `trig`, `nt`, `nquads`, `rdfxml` or `jsonld`.

    Without a `header`, the first four can be appended to others that have the same base.
    """
    if syntax in ("turtle", "trig"):
        yield from facts.chunks(graphs=syntax == "trig", header=header)
    else:
        for batch in facts.batches(_BATCH) if syntax in ("nt", "nquads") else [facts]:
            yield _written(quads(batch, graphs=syntax == "nquads"), syntax)


def from_turtle(turtle: str, syntax: str) -> str:
    """Our own Turtle as `nt`, `nquads`, `rdfxml` or indented `jsonld`."""
    import pyoxigraph as ox

    return _written(ox.parse(turtle, ox.RdfFormat.TURTLE, lenient=True), syntax, indented=True)


def _written(statements: Iterable[ox.Quad], syntax: str, *, indented: bool = False) -> str:
    match syntax:
        case "nt" | "nquads":
            return lines(statements)
        case "rdfxml":
            return rdf_xml(statements)
        case _ if indented:
            return json.dumps(json_ld(statements), ensure_ascii=False, indent=1) + "\n"
        case _:  # a node to a line: `indent` would forgo the C encoder
            document = json_ld(statements)
            dump = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
            context, nodes = dump(document["@context"]), ",\n  ".join(map(dump, document["@graph"]))
            return f'{{\n "@context": {context},\n "@graph": [\n  {nodes}\n ]\n}}\n'


def lines(statements: Iterable[ox.Quad] | Iterable[ox.Triple]) -> str:
    """The statements as N-Quads, which for triples and the default graph is N-Triples."""
    import pyoxigraph as ox

    return (ox.serialize(statements, format=ox.RdfFormat.N_QUADS) or b"").decode()


def rdf_xml(
    statements: Iterable[ox.Quad] | Iterable[ox.Triple], prefixes: dict[str, str] = PREFIXES
) -> str:
    """The statements as RDF/XML. Raises `InputError` for what XML cannot hold."""
    import re

    import pyoxigraph as ox

    # pyoxigraph makes an element's name of any class, even one that does not end in an XML name.
    is_a, disguise = ox.NamedNode(f"{RDF}type"), ox.NamedNode(f"{RDF}type-")
    nameable = cache(lambda term: bool(re.search(r"[#/][A-Za-z_][\w.-]*>$", str(term), re.ASCII)))
    triples = (
        ox.Triple(each.subject, disguise, each.object)
        if each.predicate == is_a and not nameable(each.object)
        else each
        for each in statements
    )
    data = ox.serialize(triples, format=ox.RdfFormat.RDF_XML, prefixes=prefixes) or b""  # type: ignore[arg-type]
    text = data.decode().replace("<rdf:type- ", "<rdf:type ")
    if unnamed := re.search('<oxprefix: xmlns:oxprefix="(.*?)"', text):
        raise InputError.at(f"XML has no name for the property <{unnamed[1]}>; use Turtle")
    # Of the characters that XML lacks, all but two are single bytes, which are quick to look for.
    lacking = [*data.translate(None, _IN_XML)[:1].decode(), "\ufffe", "\uffff"]
    if places := [place for place in map(text.find, lacking) if place >= 0]:
        around = text[max(min(places) - 30, 0) : min(places) + 31]
        raise InputError.at(f"XML cannot hold the control character in {around!r}; use Turtle")
    return text.replace("\r", "&#13;") + "\n"  # a bare one would be read back as a line feed


def json_ld(statements: Iterable[ox.Quad] | Iterable[ox.Triple]) -> dict[str, Any]:
    """Compact JSON-LD, with its context inline so that reading it needs no network."""
    import pyoxigraph as ox

    from ppl_rdf.graph import curies

    @cache
    def compact(iri: str) -> str:
        return iri if "#//" in iri else curies.compact(iri)  # `ppl://x` would be read as an IRI

    @cache
    def identifier(term: object) -> str:
        return compact(term.value) if isinstance(term, ox.NamedNode) else str(term)

    @cache
    def json_value(term: object) -> object:
        if isinstance(term, ox.Literal):
            return _json_literal(term, compact(term.datatype.value))
        return {"@id": identifier(term)}

    nodes: dict[object, dict[str, object]] = {}
    each: Iterable[ox.Quad | ox.Triple] = statements
    for subject, run in groupby(each, attrgetter("subject")):
        about = nodes.setdefault(subject, {"@id": identifier(subject)})
        for statement in run:
            predicate, term = statement.predicate.value, statement.object
            value: object
            if predicate == _TYPE and not isinstance(term, ox.Literal):
                key, value = "@type", identifier(term)
            else:
                key, value = compact(predicate), json_value(term)
            if key not in about:
                about[key] = value
            elif isinstance(earlier := about[key], list):
                earlier.append(value)
            else:
                about[key] = [earlier, value]
    return {"@context": PREFIXES, "@graph": list(nodes.values())}


def _json_literal(term: ox.Literal, datatype: str) -> object:
    """A native JSON value only where it reads back as the very same literal."""
    text = term.value
    if term.language:
        return {"@value": text, "@language": term.language}
    match term.datatype.value.removeprefix(XSD):
        case "string":
            return text
        case "boolean" if text in ("true", "false"):
            return text == "true"
        case "integer" if text.isdecimal() and len(text) < 16 and str(int(text)) == text:
            return int(text)
        case _:
            return {"@value": text, "@type": datatype}


def to_rdflib(statements: Iterable[ox.Quad] | Iterable[ox.Triple]) -> rdflib.Graph:
    """The statements as an rdflib graph, with each literal as it is written."""
    import pyoxigraph as ox
    import rdflib

    terms: dict[object, rdflib.term.Node] = {}

    def convert(term: object) -> rdflib.term.Node:
        if term not in terms:
            match term:
                case ox.NamedNode():
                    terms[term] = rdflib.URIRef(term.value)
                case ox.BlankNode():
                    terms[term] = rdflib.BNode(term.value)
                case ox.Literal():
                    plain = term.language or term.datatype.value == f"{XSD}string"
                    datatype = None if plain else term.datatype.value
                    terms[term] = rdflib.Literal(term.value, term.language, datatype, False)
                case _:
                    raise InputError.at(f"rdflib cannot hold the RDF 1.2 triple term {term}")
        return terms[term]

    graph = rdflib.Graph()
    for prefix, iri in PREFIXES.items():
        graph.bind(prefix, iri)
    for statement in statements:
        graph.add(
            (convert(statement.subject), convert(statement.predicate), convert(statement.object))
        )
    return graph
