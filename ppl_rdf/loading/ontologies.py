"""Reading the ontologies and maps that a user brings beside the models."""

import re
from collections.abc import Sequence

from ppl_rdf.graph.mapping.mappings import UserOntologies
from ppl_rdf.graph.mapping.sssom import read_map
from ppl_rdf.graph.vocabulary import PREFIXES
from ppl_rdf.languages.files import File, read_text
from ppl_rdf.languages.rdf_parser import read_as_turtle

# How Turtle and RDF/XML declare a prefix, unless that line is a comment.
_PREFIX = re.compile(
    rb"""(?im)^[ \t]*#.*|(?:prefix\s+|xmlns:)([a-z][\w.-]*)(?::\s*<|=["'])(\w+:[^\s<>"']+)"""
)


def read_knowledge(ontologies: Sequence[str], maps: Sequence[str]) -> UserOntologies:
    """A map may use the prefixes that the ontologies declare."""
    texts = [read_as_turtle(name) for name in ontologies]
    declared = (pair for name in ontologies for pair in _PREFIX.findall(File(name, name).read()))
    own = {prefix.decode(): iri.decode(errors="replace") for prefix, iri in declared if prefix}
    prefixes = PREFIXES | own
    rows = [row for name in maps for row in read_map(read_text(name), name, prefixes)]
    return UserOntologies(texts, prefixes, rows)
