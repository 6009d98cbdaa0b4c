"""BPMN 2.0: read as any vendor writes it, and written with a diagram."""

from ppl_rdf.languages.bpmn.linking import linker, offers, wanting
from ppl_rdf.languages.bpmn.reading import read
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.exchange import Output

__all__ = ["linker", "offers", "read", "wanting", "write"]


def write(catalog: Catalog) -> Output:
    """Each source as a BPMN file. Reading does not pay for importing the writer and the layout."""
    from ppl_rdf.languages.bpmn import writing

    return writing.write(catalog)
