"""KIF: the facts of the graph in the paper's notation, with the same vocabulary as RDF."""

from ppl_rdf.languages.kif.reading import read
from ppl_rdf.languages.kif.writing import write

__all__ = ["read", "write"]
