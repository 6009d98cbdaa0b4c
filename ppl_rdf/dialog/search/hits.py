"""Ranking the procedures that were found, and showing each as a profile asks."""

from bisect import insort
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import repeat
from operator import neg
from typing import NamedTuple

from ppl_rdf.dialog.matching import CONTEXT
from ppl_rdf.dialog.search.deadlines import Deadline
from ppl_rdf.dialog.search.facets import doers
from ppl_rdf.dialog.search.profiles import Detail, Profile
from ppl_rdf.dialog.search.results import Hit
from ppl_rdf.dialog.search.shelves import Shelves, Term
from ppl_rdf.dialog.words import terms
from ppl_rdf.languages.table import WRITABLE, Language
from ppl_rdf.languages.writing import single_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.excerpts import Excerpts
from ppl_rdf.model.sources import Procedure

_OWN = 0.6  # the share of a score that is for the procedure's own name and documentation
_ALWAYS_RANKED = 100  # however short the time is


class Rank(NamedTuple):
    """Least is best: by score, then the shorter name. One that is just the words has length 0."""

    minus_score: float
    name_length: int
    number: int


class Judge:
    """Scores procedures by the words of some terms, and tells which steps have them."""

    def __init__(self, shelves: Shelves, asked: Sequence[Term], reached: Sequence[Term]) -> None:
        self._shelves, self._asked = shelves, asked
        self._credits: list[Mapping[int, float]] = [t.credits for t in reached if t.credits]

    def best(self, numbers: Set[int], most: int, deadline: Deadline) -> tuple[list[Rank], bool]:
        """The best few, and whether there was time to make sure of that.

        A procedure's own words put a ceiling on its score, so most need no look at their steps.
        """
        if not self._credits:
            return [Rank(-1, 0, number) for number in sorted(numbers)[:most]], True
        shelves, order = self._shelves, list(numbers)
        own = self._sums([*map(shelves.own_entries.__getitem__, order)])
        sought = " ".join(t.criterion.value for t in self._asked if t.credits is not None)
        exact = dict.fromkeys(shelves.by_name.get(terms(sought), ()), 0)
        lengths = map(exact.get, order, map(shelves.name_lengths.__getitem__, order))
        hopefuls = sorted(zip(map(neg, own), lengths, order, strict=True))
        best: list[Rank] = []
        for looked, (minus_own, length, number) in enumerate(hopefuls):
            ceiling = self._score(-minus_own, len(self._credits))
            if len(best) == most and best[-1] < (-ceiling, length, number):
                break
            if looked >= _ALWAYS_RANKED and not deadline.left:
                return best, False
            score = self._score(-minus_own, max(self._sums(shelves.spans[number])))
            insort(best, Rank(-score, length, number))
            del best[most:]
        return best, True

    def _sums(self, entries: Sequence[int]) -> Iterator[float]:
        """For each entry, the credits of all the words together."""
        columns = [map(credits.get, entries, repeat(0)) for credits in self._credits]
        return map(sum, zip(*columns, strict=True))

    def _score(self, own: float, best: float) -> float:
        return (_OWN * own + (1 - _OWN) * best) / len(self._credits)

    def hit(self, rank: Rank) -> Hit:
        shelves, number = self._shelves, rank.number
        procedure, (own, *entries) = shelves.procedures[number], shelves.spans[number]
        credits = {n: [c.get(n, 0) for c in self._credits] for n in entries}
        # Every step has the name of its procedure as context, which tells nothing about it.
        telling = [n for n in entries if max(credits[n], default=0) > CONTEXT]
        is_own = all(own in each for each in self._credits)
        chosen = [n for n in telling if all(credits[n])] or ([] if is_own else telling)
        chosen.sort(key=lambda n: -sum(credits[n]))
        steps = [step for n in chosen if (step := shelves.index.step(n))]
        doing = [None, *steps] if is_own or not steps else steps
        return Hit(
            procedure,
            shelves.catalog.iri(procedure),
            shelves.catalog.by_path[procedure.source].language,
            round(abs(rank.minus_score), 3),
            steps,
            list(dict.fromkeys(str(agent) for each in doing for agent in doers(procedure, each))),
            [term.criterion for term in self._asked if number not in term.procedures],
        )


def detailed(hit: Hit, profile: Profile, excerpts: Excerpts) -> Hit:
    """A hit with the outline and the text that a profile asks for."""
    if profile.detail is not Detail.NAMES:
        hit = hit._replace(outline=list(_outline(hit.procedure, profile.detail)))
    if language := WRITABLE.get(profile.format):
        text, losses = _written(excerpts.of(hit.procedure), language)
        hit = hit._replace(text=text, losses=losses)
    return hit


def _outline(procedure: Procedure, detail: Detail) -> Iterator[str]:
    from ppl_rdf.dialog.outline import outline

    for line in outline(procedure):
        if detail is Detail.STEPS:
            yield str(line)
        elif not line.depth:
            yield f"{line} …" if line.text.endswith(":") else str(line)


def _written(catalog: Catalog, language: Language) -> tuple[str, Sequence[str]]:
    try:
        if language.is_rdf:
            from ppl_rdf.graph.export import export
            from ppl_rdf.graph.syntaxes import serialize

            return "".join(serialize(export(catalog), language.name)), ()
        output = language.load().write(catalog)
        text, remarks = single_text(output, language), tuple(output.diagnostics)
    except InputError as fault:
        text, remarks = "", fault.diagnostics
    return text, list(dict.fromkeys(f"in {language.name}: {each.message}" for each in remarks))
