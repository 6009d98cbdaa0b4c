"""Relaxing a search that has too few hits, and narrowing one that has too many."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import reduce
from itertools import chain
from operator import and_
from typing import NamedTuple

from ppl_rdf.search.index import BROADER, SYNONYMS, SearchIndex, SearchTerm
from ppl_rdf.search.query import Criterion, Field
from ppl_rdf.search.results import Narrowing

_SAMPLE = 100  # names from which words are taken
_TRIED = 3  # values of each field
_LARGEST_SHARE = 0.7  # a criterion that keeps more of the hits is not worth adding


class Relaxation(NamedTuple):
    """One wider search, with what it finds and what was changed for it."""

    changes: Sequence[str]
    procedures: Set[int]  # all that the search now finds
    terms: Sequence[SearchTerm]  # as far as they now reach, dropped ones included


def meeting_all(terms: Sequence[SearchTerm]) -> Set[int]:
    """The procedures that meet every term."""
    smallest, *others = sorted((term.procedures for term in terms), key=len)
    return reduce(and_, others, smallest)


def in_quotes(texts: Sequence[str], most: int = 6) -> str:
    """Some names in quotation marks, as a list in a sentence."""
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(f"“{text}”" for text in texts[:most]) + more


def relaxations(index: SearchIndex, terms: Sequence[SearchTerm]) -> Iterator[Relaxation]:
    """Synonyms, then broader types one level at a time, then one term fewer at a time."""
    reaches = range(SYNONYMS, BROADER + max(index.heights(t.criterion for t in terms), 1))
    # While a term stands that nothing can ever meet, loosening the others is in vain.
    hopeful = [t for t in terms if t.procedures or index.term(t.criterion, reaches[-1]).procedures]
    if 0 < len(hopeful) < len(terms):
        staying = {term.criterion for term in hopeful}
        changes = [f"Dropped the {t.criterion}." for t in terms if t.criterion not in staying]
        terms = hopeful
        yield Relaxation(changes, meeting_all(terms), terms)
    for reach in reaches:
        wider = [index.term(term.criterion, reach) for term in terms]
        kind = "synonyms" if reach == SYNONYMS else "broader types"
        changes = [
            f"Added {kind} for the {new.criterion}: {in_quotes(added)}."
            for old, new in zip(terms, wider, strict=True)
            if (added := [each for each in new.also if each not in old.also])
        ]
        if changes:
            terms = wider
            yield Relaxation(changes, meeting_all(terms), terms)
    kept = sorted(terms, key=_strength)
    while hopeful and len(kept) > 1:
        dropped = kept.pop(_weakest(kept))
        yield Relaxation([f"Dropped the {dropped.criterion}."], meeting_all(kept), terms)
    anywhere = set[int]().union(*(term.procedures for term in terms))
    if kept and anywhere != kept[0].procedures:
        yield Relaxation(["Took procedures that meet any one of the terms."], anywhere, terms)


def _strength(term: SearchTerm) -> tuple[bool, int]:
    """The commonest term says least. The very words that the user asked for go last."""
    return term.criterion.field in (Field.KEYWORD, Field.TASK), -len(term.procedures)


def _weakest(terms: Sequence[SearchTerm]) -> int:
    """The place of the first term that keeps some procedure out, since others cost nothing."""
    found = len(meeting_all(terms))
    places = range(len(terms))
    return next((n for n in places if len(meeting_all([*terms[:n], *terms[n + 1 :]])) > found), 0)


def narrowings(index: SearchIndex, found: Set[int]) -> Iterator[Narrowing]:
    """For each field, its commonest value among the hits that still rules out a good part."""
    most = _LARGEST_SHARE * len(found)
    for field, counts in _counts(index, found):
        likely = [value for value, count in counts.items() if value and 0 < count <= most]
        for value in sorted(likely, key=counts.__getitem__, reverse=True)[:_TRIED]:
            criterion = Criterion(field, value)
            if 0 < (left := len(index.term(criterion).procedures & found)) <= most:
                yield Narrowing(criterion, left)
                break


def _counts(index: SearchIndex, found: Set[int]) -> Iterator[tuple[Field, dict[str, int]]]:
    stride = len(found) // _SAMPLE + 1
    used = Counter(chain.from_iterable(index.name_words[n] for n in sorted(found)[::stride]))
    yield Field.TOPIC, {word: count * stride for word, count in used.items()}
    for field, facet in index.facets.items():
        yield field, {name: len(members & found) for name, members in facet.members.items()}
