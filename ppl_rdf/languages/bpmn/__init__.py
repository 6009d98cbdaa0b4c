"""BPMN 2.0: read as any vendor writes it, and written with a diagram."""

from ppl_rdf.languages.bpmn.linker import linker, offers, wanting
from ppl_rdf.languages.bpmn.reader import read
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Output

__all__ = ["linker", "offers", "read", "wanting", "write"]


def write(catalog: Catalog) -> Output:
    """Each source as a BPMN file. Reading does not pay for importing the writer and the layout."""
    from ppl_rdf.languages.bpmn import writer

    return writer.write(catalog)
