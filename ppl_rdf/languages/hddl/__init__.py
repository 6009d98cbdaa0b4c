"""HDDL and PDDL, domains and problems alike."""

from ppl_rdf.languages.hddl.linker import linker, offers, wanting
from ppl_rdf.languages.hddl.reader import read

__all__ = ["linker", "offers", "read", "wanting"]
