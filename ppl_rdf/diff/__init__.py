"""What changed between two versions of some models, in a modeller's words."""

from ppl_rdf.diff.change import Change
from ppl_rdf.diff.comparison import compare
from ppl_rdf.diff.review import Review

__all__ = ["Change", "Review", "compare"]
