"""The nouns for the case itself: "my application" or "the request", in a procedure for loans."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Start
from ppl_rdf.text.words import Word, name_words, synonyms, terms, words

GENERIC = terms("request application case submission ticket matter enquiry inquiry")
"""What people call a case of any kind."""

ARRIVING = terms(
    """receive, arrive, come in, incoming, get, new, place, submit, send, hand in, file, lodge,
    make, raise, open, put, start, need, land"""
)
"""The terms that say only that a case begins."""

PEOPLE = terms(
    """boss manager supervisor clerk officer agent client customer buyer shopper candidate employee
    worker staff colleague supplier vendor seller user person member patient student guest"""
)
"""Who takes part in a case, and so is not the case."""

_HOLDER = lazy_pattern(r"(?<![\w.])([a-z]+)\.[a-z]")  # the order of `order.price > 250`
_ASKERS = ("applicant", "requester", "requestor", "submitter")  # which stem as their cases do


class CaseNouns(NamedTuple):
    """The terms that stand for one procedure's case."""

    own: frozenset[str]  # those that the procedure uses for it
    generic: frozenset[str]  # those of `GENERIC` that it does not use for something else

    def has(self, word: Word) -> bool:
        """Whether a user's word may stand for the case."""
        alike = (word.term, *synonyms().get(word.term, ()))
        return not is_person(word) and (word.term in self.generic or not self.own.isdisjoint(alike))


def is_person(word: Word) -> bool:
    """Whether a word names someone who takes part in a case."""
    return word.term in PEOPLE or word.text.startswith(_ASKERS)


def case_nouns(procedure: Procedure) -> CaseNouns:
    """The nouns that every start event has, or that the tasks or the tests work on most."""
    labels = (task.label for task in procedure.chart.tasks)
    tasks = [[w for w in name_words(label)[1:] if not is_person(w)] for label in labels]
    objects = Counter(word.term for task in tasks for word in task)
    own = objects.keys() & terms(procedure.name)
    if named := [set(_nouns(start.label)) for start in starts(procedure) if start.label]:
        own |= set.intersection(*named)
    own |= _commonest(objects, len(tasks))
    tests = (condition_text(arc.condition) for arc in procedure.chart.arcs if arc.condition)
    if len(holders := terms(*(name for test in tests for name in _HOLDER.findall(test)))) == 1:
        own |= holders
    agents = {agent for task in procedure.chart.tasks for agent in procedure.agents(task)}
    own -= {word.term for agent in agents - {procedure.pool} for word in words(str(agent))[-1:]}
    # Beside "Assess loan" and "File loan application", the application is the loan.
    own |= {b.term for task in tasks for a, b in pairwise(task) if a.term in own} & GENERIC
    return CaseNouns(frozenset(own), GENERIC - (objects.keys() - own))


def starts(procedure: Procedure) -> list[Start]:
    """The start events of a procedure itself, without those of its scopes."""
    return [step for step in procedure.chart.steps if isinstance(step, Start) and not step.scope]


def _nouns(label: str) -> Iterator[str]:
    for word in words(label):
        if not (word.term in ARRIVING or word.text.endswith("ed") or is_person(word)):
            yield word.term


def _commonest(objects: Counter[str], tasks: int) -> set[str]:
    """The one object, if there is one, that a third of the tasks have, and more than any other."""
    counts = [*objects.most_common(2), ("", 0), ("", 0)]
    (term, most), (_, second) = counts[:2]
    return {term} if most > max(second, 1) and 3 * most >= tasks else set()
