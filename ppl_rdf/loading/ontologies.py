"""Reading the ontologies and maps that a user brings beside the models. Nothing is fetched."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from ppl_rdf.graph.mapping.mappings import Import, UserOntologies
from ppl_rdf.graph.mapping.sssom import MappingRow, curie_map, read_map
from ppl_rdf.graph.ontology import parse_fresh_bnodes
from ppl_rdf.graph.owl.imports import header, is_built_in
from ppl_rdf.graph.reader.synonyms import Synonym, synonyms
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import PPL, PREFIXES
from ppl_rdf.languages.files import File, read_text
from ppl_rdf.languages.knowledge_files import (
    catalogs,
    metadata_file,
    ontology_files,
    ontology_inputs,
    read_catalog,
)
from ppl_rdf.languages.rdf_parser import read_as_turtle

# How Turtle, RDF/XML, OWL/XML and JSON-LD declare a prefix, unless that line is a comment.
_PREFIX = re.compile(
    rb"""(?im)^[ \t]*#.*|(?:prefix\s+(?:name=")?|xmlns:|[{,]\s*")([a-z][\w.-]*)"""
    rb"""(?::\s*<|=["']|"\s+IRI="|"\s*:\s*"(?=[^"]*[#/_]"))(\w+:[^\s<>"']+)"""
)


def read_knowledge(ontologies: Sequence[str], maps: Sequence[str]) -> UserOntologies:
    """The ontologies with their imports, and the maps, which may use the ontologies' prefixes."""
    texts, unloaded = _with_imports(named := ontology_files(ontologies))
    # A named file goes last, so that no import changes what its prefixes mean.
    files = sorted(texts, key=named.__contains__)
    contents = (File(name, name).read().replace(b"\0", b"") for name in files)
    declared = (pair for content in contents for pair in _PREFIX.findall(content))
    own = {prefix.decode(): iri.decode(errors="replace") for prefix, iri in declared if prefix}
    prefixes = PREFIXES | own
    rows = [row for name in maps for row in _rows(name, prefixes)]
    return UserOntologies(list(texts.values()), prefixes, rows, unloaded)


def read_synonyms(ontologies: Sequence[str]) -> tuple[Synonym, ...]:
    """The terms that ontologies define by ours. They are parsed only if one names ours at all."""
    files = (name for name in ontology_inputs(ontologies) if os.path.isfile(name))
    if not any(PPL.encode() in File(name, name).read().replace(b"\0", b"") for name in files):
        return ()
    texts, _ = _with_imports([name for name in ontology_files(ontologies) if os.path.isfile(name)])
    return tuple(synonyms(Triples(parse_fresh_bnodes("".join(texts.values())))))


def _rows(table: str, prefixes: Mapping[str, str]) -> list[MappingRow]:
    if beside := metadata_file(table):
        prefixes = {**prefixes, **curie_map(read_text(beside), beside)}
    return read_map(read_text(table), table, prefixes)


def _with_imports(files: Sequence[str]) -> tuple[dict[str, str], list[Import]]:
    """The Turtle of each file and of all that catalogs find for its imports; and those not found.

    An import is met by any ontology that has its IRI, or its version IRI.
    """
    texts: dict[str, str] = {}
    known: set[str] = set()
    pending: list[Import] = []
    entries = cache(read_catalog)

    def add(file: str) -> None:
        texts[file] = read_as_turtle(file)
        names, imports = header(texts[file])
        known.update(names)
        pending.extend(Import(iri, file) for iri in imports if not is_built_in(iri))

    def listed(wanted: Import) -> Iterator[str]:
        for catalog in catalogs([wanted.file, *texts]):
            yield from filter(None, [entries(catalog).get(wanted.iri)])

    for file in files:
        add(file)
    for wanted in pending:
        if wanted.iri.rstrip("#/") not in known and (found := next(listed(wanted), None)):
            known.add(wanted.iri.rstrip("#/"))
            if not any(os.path.samefile(found, each) for each in texts if os.path.exists(each)):
                add(found)
    missing = {each.iri: each for each in reversed(pending) if each.iri.rstrip("#/") not in known}
    return texts, sorted(missing.values())
