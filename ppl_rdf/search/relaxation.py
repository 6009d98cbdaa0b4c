"""The steps by which a search with too few hits is widened, mildest first."""

from collections.abc import Iterator, Sequence, Set
from functools import reduce
from operator import and_
from typing import NamedTuple

from ppl_rdf.search.index import BROADER, SYNONYMS, SearchIndex, Term
from ppl_rdf.search.query import Field


class Widening(NamedTuple):
    changes: Sequence[str]
    procedures: Set[int]  # all that the search now finds
    terms: Sequence[Term]  # as far as they now reach, dropped ones included


def meeting_all(terms: Sequence[Term]) -> Set[int]:
    smallest, *others = sorted((term.procedures for term in terms), key=len)
    return reduce(and_, others, smallest)


def in_quotes(texts: Sequence[str], most: int = 6) -> str:
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(f"“{text}”" for text in texts[:most]) + more


def widenings(shelves: SearchIndex, terms: Sequence[Term]) -> Iterator[Widening]:
    """Synonyms, then broader types one level at a time, then one term fewer at a time."""
    reaches = range(SYNONYMS, BROADER + max(shelves.heights(t.criterion for t in terms), 1))
    # While a term stands that nothing can ever meet, loosening the others is in vain.
    hopeful = [
        t for t in terms if t.procedures or shelves.term(t.criterion, reaches[-1]).procedures
    ]
    if 0 < len(hopeful) < len(terms):
        staying = {term.criterion for term in hopeful}
        changes = [f"Dropped the {t.criterion}." for t in terms if t.criterion not in staying]
        terms = hopeful
        yield Widening(changes, meeting_all(terms), terms)
    for reach in reaches:
        wider = [shelves.term(term.criterion, reach) for term in terms]
        kind = "synonyms" if reach == SYNONYMS else "broader types"
        changes = [
            f"Added {kind} for the {new.criterion}: {in_quotes(added)}."
            for old, new in zip(terms, wider, strict=True)
            if (added := [each for each in new.also if each not in old.also])
        ]
        if changes:
            terms = wider
            yield Widening(changes, meeting_all(terms), terms)
    kept = sorted(terms, key=_strength)
    while hopeful and len(kept) > 1:
        dropped = kept.pop(_weakest(kept))
        yield Widening([f"Dropped the {dropped.criterion}."], meeting_all(kept), terms)
    anywhere = set[int]().union(*(term.procedures for term in terms))
    if kept and anywhere != kept[0].procedures:
        yield Widening(["Took procedures that meet any one of the terms."], anywhere, terms)


def _strength(term: Term) -> tuple[bool, int]:
    """The commonest term says least. The very words that the user asked for go last."""
    return term.criterion.field in (Field.KEYWORD, Field.TASK), -len(term.procedures)


def _weakest(terms: Sequence[Term]) -> int:
    """The place of the first term that keeps some procedure out, since others cost nothing."""
    found = len(meeting_all(terms))
    places = range(len(terms))
    return next((n for n in places if len(meeting_all([*terms[:n], *terms[n + 1 :]])) > found), 0)
