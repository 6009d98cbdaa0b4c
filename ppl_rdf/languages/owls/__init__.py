"""OWL-S: versions 1.1 and 1.2 are read, and 1.1 is written.

Every RDF file is asked whether it `holds_services`, so the rest is imported only on use.
"""

from collections.abc import Mapping, Sequence

from ppl_rdf.graph.triples import Triples
from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.owls.linker import linker
from ppl_rdf.languages.owls.terms import holds_services
from ppl_rdf.languages.rdf_parser import parse
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Input, Output
from ppl_rdf.model.sources import Source

__all__ = ["IMPLEMENTATION", "holds_services", "queries", "read", "read_services", "write"]


def read(file: Input) -> Sequence[Source]:
    """The sources of an OWL-S file, in any syntax of RDF."""
    return read_services(Triples(parse(file)), file)


def read_services(triples: Triples, file: Input) -> Sequence[Source]:
    """The sources of a graph that holds OWL-S: any that it states in our terms, and its own."""
    from ppl_rdf.languages.owls import reader

    return reader.read_services(triples, file)


def write(catalog: Catalog) -> Output:
    """One RDF/XML file with a service for each procedure."""
    from ppl_rdf.languages.owls import writer

    return writer.write(catalog)


def queries() -> Mapping[str, str]:
    """The text of each CONSTRUCT query that maps our graph to OWL-S, by its file's name."""
    from ppl_rdf.languages.owls import writer

    return writer.queries()


IMPLEMENTATION = Implementation(read, write, linker)
