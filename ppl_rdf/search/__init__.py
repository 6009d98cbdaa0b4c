"""Finding procedures: a search that keeps to a deadline, and improves a poor result by itself."""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.search.assignments import Assignment, Assignments
    from ppl_rdf.search.finder import Finder
    from ppl_rdf.search.query import Criterion, Detail, Field, Profile, Search, read_profile
    from ppl_rdf.search.results import Hit, Narrowing, SearchResult
    from ppl_rdf.search.uses import Hop, Use, UsesReport
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = [
    "Assignment",
    "Assignments",
    "Criterion",
    "Detail",
    "Field",
    "Finder",
    "Hit",
    "Hop",
    "Narrowing",
    "Profile",
    "Search",
    "SearchResult",
    "Use",
    "UsesReport",
    "read_profile",
]
