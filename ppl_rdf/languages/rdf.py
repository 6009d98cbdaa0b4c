"""RDF as a source of models. `graph` writes it."""

from collections.abc import Sequence

from ppl_rdf.graph.triples import Triples
from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.owls import holds_services, read_services
from ppl_rdf.languages.rdf_parser import parse, read_triples
from ppl_rdf.model.io import Input
from ppl_rdf.model.sources import Source


def read(file: Input) -> Sequence[Source]:
    """The sources that a graph describes, in our terms or else as OWL-S services."""
    triples = Triples(parse(file))
    if holds_services(triples):
        return read_services(triples, file)
    return read_triples(triples, file)


IMPLEMENTATION = Implementation(read)
