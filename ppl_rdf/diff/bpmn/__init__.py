"""Two versions of a BPMN file, compared element by element: a file says more than its model."""

from ppl_rdf.diff.bpmn.edits import file_changes

__all__ = ["file_changes"]
