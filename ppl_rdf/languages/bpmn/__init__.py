"""BPMN 2.0, as any vendor writes it."""

from ppl_rdf.languages.bpmn.linking import linker
from ppl_rdf.languages.bpmn.reader import read

__all__ = ["linker", "read"]
