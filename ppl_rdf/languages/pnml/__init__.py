"""PNML (ISO/IEC 15909-2): place/transition nets, as ProM and pm4py exchange them."""

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.pnml.reader import read
from ppl_rdf.languages.pnml.writer import write

__all__ = ["IMPLEMENTATION", "read", "write"]


IMPLEMENTATION = Implementation(read, write)
