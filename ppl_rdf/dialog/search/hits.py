"""Ranking the procedures that were found, and showing each as a profile asks."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat

from ppl_rdf.dialog.matching import CONTEXT
from ppl_rdf.dialog.search.facets import doers
from ppl_rdf.dialog.search.profiles import Detail, Profile
from ppl_rdf.dialog.search.results import Hit
from ppl_rdf.dialog.search.shelves import Shelves, Term
from ppl_rdf.dialog.words import words
from ppl_rdf.languages.table import WRITABLE, Language
from ppl_rdf.languages.writing import single_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.excerpts import Excerpts
from ppl_rdf.model.sources import Procedure

_OWN = 0.6  # the share of a score that is for the procedure's own name and documentation


class Judge:
    """Scores procedures by the words of some terms, and tells which steps have them."""

    def __init__(self, shelves: Shelves, asked: Sequence[Term], reached: Sequence[Term]) -> None:
        self._shelves, self._asked = shelves, asked
        self._credits: list[Mapping[int, float]] = [t.credits for t in reached if t.credits]

    def rank(self, number: int) -> tuple[float, int, int]:
        """Least is best: by score, then the shorter name, which the words cover more of."""
        if not self._credits:
            return -1, 0, number
        span = self._shelves.spans[number]
        sums = [*map(sum, zip(*[map(c.get, span, repeat(0)) for c in self._credits], strict=True))]
        score = (_OWN * sums[0] + (1 - _OWN) * max(sums)) / len(self._credits)
        return -round(score, 3), len(words(self._shelves.procedures[number].name)), number

    def hit(self, number: int, score: float) -> Hit:
        shelves = self._shelves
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
            score,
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
