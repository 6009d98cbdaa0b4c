"""Axioms in the Process Specification Language, written in Common Logic's CLIF."""

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.psl.writer import write

__all__ = ["IMPLEMENTATION", "write"]


IMPLEMENTATION = Implementation(write=write)
