"""What would narrow a search that has too many hits."""

from collections import Counter
from collections.abc import Iterator, Set
from itertools import chain

from ppl_rdf.search.index import SearchIndex
from ppl_rdf.search.query import Criterion, Field
from ppl_rdf.search.results import Narrowing

_SAMPLE = 100  # names from which words are taken
_TRIED = 3  # values of each field
_LARGEST_SHARE = 0.7  # a criterion that keeps more of the hits is not worth adding


def narrowings(shelves: SearchIndex, found: Set[int]) -> Iterator[Narrowing]:
    """For each field, its commonest value among the hits that still rules out a good part."""
    most = _LARGEST_SHARE * len(found)
    for field, counts in _counts(shelves, found):
        likely = [value for value, count in counts.items() if value and 0 < count <= most]
        for value in sorted(likely, key=counts.__getitem__, reverse=True)[:_TRIED]:
            criterion = Criterion(field, value)
            if 0 < (left := len(shelves.term(criterion).procedures & found)) <= most:
                yield Narrowing(criterion, left)
                break


def _counts(shelves: SearchIndex, found: Set[int]) -> Iterator[tuple[Field, dict[str, int]]]:
    stride = len(found) // _SAMPLE + 1
    used = Counter(chain.from_iterable(shelves.name_words[n] for n in sorted(found)[::stride]))
    yield Field.TOPIC, {word: count * stride for word, count in used.items()}
    for field, facet in shelves.facets.items():
        yield field, {name: len(members & found) for name, members in facet.members.items()}
