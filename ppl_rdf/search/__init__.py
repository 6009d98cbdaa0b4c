"""Finding procedures: a search that keeps to a deadline, and improves a poor result by itself."""

from ppl_rdf.search.finder import Finder
from ppl_rdf.search.query import Criterion, Detail, Field, Profile, Search, read_profile
from ppl_rdf.search.results import Hit, Narrowing, SearchResult

__all__ = [
    "Criterion",
    "Detail",
    "Field",
    "Finder",
    "Hit",
    "Narrowing",
    "Profile",
    "Search",
    "SearchResult",
    "read_profile",
]
