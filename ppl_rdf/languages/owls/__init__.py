"""OWL-S: versions 1.1 and 1.2 are read, and 1.1 is written.

Every RDF file is asked whether it `holds_services`, so the rest is imported only on use.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cache

from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import resource_text
from ppl_rdf.languages.owls.linker import linker
from ppl_rdf.languages.owls.terms import holds_services
from ppl_rdf.languages.rdf import parse
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Input, Output
from ppl_rdf.model.sources import Source

__all__ = ["holds_services", "linker", "queries", "read", "read_services", "write"]


def read(file: Input) -> Sequence[Source]:
    return read_services(Triples(parse(file)), file)


def read_services(triples: Triples, file: Input) -> Sequence[Source]:
    """The sources of a graph that holds OWL-S: any that it states in our terms, and its own."""
    from ppl_rdf.languages.owls import reader

    return reader.read_services(triples, file)


@cache
def queries() -> Mapping[str, str]:
    """The text of each CONSTRUCT query, by its file's name. They can be run in any order."""
    names = sorted(os.listdir(os.path.join(os.path.dirname(__file__), "queries")))
    return {name: resource_text("languages.owls", f"queries/{name}") for name in names}


def write(catalog: Catalog) -> Output:
    """One RDF/XML file with a service for each procedure."""
    from ppl_rdf.languages.owls import writer

    return writer.write(catalog, queries().values())
