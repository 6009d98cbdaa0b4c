"""BPMN 2.0: read as any vendor writes it, and written with a diagram."""

from ppl_rdf.languages.bpmn.linker import exports, imports, linker
from ppl_rdf.languages.bpmn.reader import read
from ppl_rdf.languages.contract import Implementation
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.io import Output

__all__ = ["IMPLEMENTATION", "read", "write"]


def write(catalog: Catalog) -> Output:
    """Each source as a BPMN file. Reading does not pay for importing the writer and the layout."""
    from ppl_rdf.languages.bpmn import writer

    return writer.write(catalog)


IMPLEMENTATION = Implementation(read, write, linker, exports, imports)
