"""What changed between two versions of some models, in a modeller's words."""

from ppl_rdf.diff.changes import Change, compare

__all__ = ["Change", "compare"]
