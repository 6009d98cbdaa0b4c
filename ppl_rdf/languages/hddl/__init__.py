"""HDDL and PDDL, domains and problems alike."""

from ppl_rdf.languages.contract import Implementation
from ppl_rdf.languages.hddl.linker import exports, imports, linker
from ppl_rdf.languages.hddl.reader import read

__all__ = ["IMPLEMENTATION", "read"]


IMPLEMENTATION = Implementation(read, linker=linker, exports=exports, imports=imports)
