"""DMN 1.1 to 1.5: decisions, what they require, their tables and literal expressions."""

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.dmn.reader import read

__all__ = ["IMPLEMENTATION", "read"]

IMPLEMENTATION = Implementation(read)
