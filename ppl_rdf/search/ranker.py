"""Ranking the procedures that were found, and showing each as a profile asks."""

from bisect import insort
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import reduce
from itertools import compress, repeat
from operator import sub
from typing import NamedTuple

from ppl_rdf.languages.excerpts import Excerpts
from ppl_rdf.languages.registry import WRITABLE, Language
from ppl_rdf.loading.output import single_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Procedure
from ppl_rdf.search.deadlines import Deadline
from ppl_rdf.search.index import SearchIndex, SearchTerm
from ppl_rdf.search.query import Detail, Profile
from ppl_rdf.search.results import Hit
from ppl_rdf.text.index import CONTEXT
from ppl_rdf.text.words import terms

_OWN = 0.6  # the share of a score that is for the procedure's own name and documentation
_ALWAYS_RANKED = 100  # however short the time is


class Rank(NamedTuple):
    """A hit's sort key, least first: its score, then its name's length (0 if just the words)."""

    minus_score: float
    name_length: int
    number: int


class Ranker:
    """The scores of procedures for some terms, and the steps that have those."""

    def __init__(
        self, index: SearchIndex, asked: Sequence[SearchTerm], reached: Sequence[SearchTerm]
    ) -> None:
        self._index, self._asked = index, asked
        self._worded = [term for term in reached if term.credits]
        self._credits = [term.credits for term in reached if term.credits]
        sought = " ".join(term.criterion.value for term in asked if term.credits is not None)
        self._exact = set(index.by_name.get(terms(sought), ()))
        self._tables: dict[int, Sequence[tuple[float, ...]]] = {}

    def best(self, numbers: Set[int], most: int, deadline: Deadline) -> tuple[list[Rank], bool]:
        """The best few, and whether there was time to make sure of that.

        A procedure's own words put a ceiling on its score, so most need no look at their steps.
        """
        if not self._credits:
            return [Rank(-1, 0, number) for number in sorted(numbers)[:most]], True
        best: list[Rank] = []
        for looked, (own, length, number) in enumerate(self._hopefuls(numbers)):
            ceiling = self._score(own, len(self._credits))
            if len(best) == most and best[-1] < (-ceiling, length, number):
                break
            if looked >= _ALWAYS_RANKED and not deadline.left:
                return best, False
            score = self._score(own, max(map(sum, self._rows(number))))
            insort(best, Rank(-score, length, number))
            del best[most:]
        return best, True

    def _hopefuls(self, numbers: Set[int]) -> Iterator[tuple[float, int, int]]:
        """Each with the credit of its own words and the length of its name, likeliest first."""
        groups = {0.0: numbers}
        for term in self._worded:
            groups = _regrouped(groups, term.owning)
        lengths = self._index.name_lengths
        for own in sorted(groups, reverse=True):
            yield from ((own, 0, number) for number in sorted(groups[own] & self._exact))
            for number in sorted(sorted(groups[own]), key=lengths.__getitem__):
                if number not in self._exact:
                    yield own, lengths[number], number

    def _rows(self, number: int) -> Sequence[tuple[float, ...]]:
        """For each entry of a procedure, the credit of each word."""
        if number not in self._tables:
            span = self._index.documents[number].span
            columns = [map(each.get, span, repeat(0)) for each in self._credits]
            self._tables[number] = list(zip(*columns, strict=True))
        return self._tables[number]

    def _score(self, own: float, best: float) -> float:
        return (_OWN * own + (1 - _OWN) * best) / len(self._credits)

    def hit(self, rank: Rank) -> Hit:
        """The hit for a procedure that was ranked."""
        minus_score, _, number = rank
        procedure, iri, language, span, agents = self._index.documents[number]
        own, *rows = self._rows(number) if self._credits else [()]
        # Every step has the name of its procedure as context, which tells nothing about it.
        having = compress(enumerate(rows, 1), map(any, rows))
        telling = sorted([(-sum(row), n, all(row)) for n, row in having if max(row) > CONTEXT])
        chosen = [n for _, n, has_all in telling if has_all]
        if not chosen and not all(own):
            chosen = [n for _, n, _ in telling]
        doing = [0, *chosen] if all(own) or not chosen else chosen
        return Hit(
            procedure,
            iri,
            language,
            round(abs(minus_score), 3),
            [step for n in chosen if (step := self._index.text.step(span[n]))],
            list({agent: None for n in doing for agent in agents[n]}),
            [term.criterion for term in self._asked if number not in term.procedures],
        )


def _regrouped(
    groups: Mapping[float, Set[int]], owning: Sequence[tuple[float, Set[int]]]
) -> dict[float, Set[int]]:
    """Procedures by the sum of their credits, once those for one more word are added."""
    found: dict[float, Set[int]] = {}
    for total, group in groups.items():
        parts = [(total + credit, group & owners) for credit, owners in owning]
        parts.append((total, reduce(sub, (part for _, part in parts if part), group)))
        for credit, part in parts:
            if part:
                found[credit] = found[credit] | part if credit in found else part
    return found


def detailed(hit: Hit, profile: Profile, excerpts: Excerpts) -> Hit:
    """A hit with the outline and the text that a profile asks for."""
    if profile.detail is not Detail.NAMES:
        hit = hit._replace(outline=list(_outline(hit.procedure, profile.detail)))
    if language := WRITABLE.get(profile.format):
        text, losses = _written(excerpts.of(hit.procedure), language)
        hit = hit._replace(text=text, losses=losses)
    return hit


def _outline(procedure: Procedure, detail: Detail) -> Iterator[str]:
    from ppl_rdf.text.outline import outline

    for line in outline(procedure):
        if detail is Detail.STEPS:
            yield str(line)
        elif not line.depth:
            yield f"{line} …" if line.text.endswith(":") else str(line)


def _written(catalog: Catalog, language: Language) -> tuple[str, Sequence[str]]:
    try:
        if language.is_rdf:
            from ppl_rdf.graph.syntaxes import serialize
            from ppl_rdf.graph.writer.export import export

            return "".join(serialize(export(catalog), language.name)), ()
        output = language.load().write(catalog)
        text, remarks = single_text(output, language), tuple(output.diagnostics)
    except InputError as fault:
        text, remarks = "", fault.diagnostics
    return text, list(dict.fromkeys(f"in {language.name}: {each.message}" for each in remarks))
