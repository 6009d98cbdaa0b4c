"""RDF as a source of models. `graph` writes it."""

from collections.abc import Sequence

from ppl_rdf.graph.triples import Triples
from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.owls import holds_services, read_services
from ppl_rdf.languages.rdf_parser import parse
from ppl_rdf.languages.vocabularies import read_procedures
from ppl_rdf.languages.vocabularies.how_tos import with_step_nodes
from ppl_rdf.model.io import Input
from ppl_rdf.model.sources import Source


def read(file: Input) -> Sequence[Source]:
    """The sources that a graph describes: as OWL-S, or in our terms, PKO, P-Plan and schema.org."""
    if file.jobs > 1:
        from ppl_rdf.languages.rdf_parts import read_export

        if sources := read_export(file):
            return sources
    statements = parse(file)
    triples = Triples(with_step_nodes(statements) if b"schema.org" in file.data else statements)
    if holds_services(triples):
        return read_services(triples, file)
    return read_procedures(triples, file)


IMPLEMENTATION = Implementation(read)
