"""OWL-S: versions 1.1 and 1.2 are read, and 1.1 is written."""

from collections.abc import Sequence

from ppl_rdf.graph.triples import Triples
from ppl_rdf.languages.owls.linking import linker
from ppl_rdf.languages.owls.reading import read_services
from ppl_rdf.languages.owls.terms import holds_services
from ppl_rdf.languages.owls.writing import queries, write
from ppl_rdf.languages.rdf import parse
from ppl_rdf.model.exchange import Input
from ppl_rdf.model.sources import Source

__all__ = ["holds_services", "linker", "queries", "read", "read_services", "write"]


def read(file: Input) -> Sequence[Source]:
    return read_services(Triples(parse(file)), file)
