"""HDDL and PDDL, domains and problems alike."""

from ppl_rdf.languages.hddl.linking import linker, offers, wanting
from ppl_rdf.languages.hddl.reading import read

__all__ = ["linker", "offers", "read", "wanting"]
