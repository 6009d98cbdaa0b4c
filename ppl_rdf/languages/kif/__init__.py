"""KIF: the facts of the graph in the paper's notation, with the same vocabulary as RDF."""

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.kif.reader import read
from ppl_rdf.languages.kif.writer import write

__all__ = ["IMPLEMENTATION", "read", "write"]


IMPLEMENTATION = Implementation(read, write)
