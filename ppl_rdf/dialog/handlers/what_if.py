"""Questions of what follows if something is so."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import Answer, MisreadError, StepRef, UnanswerableError, together
from ppl_rdf.dialog.answers import performers
from ppl_rdf.dialog.answers.first_last import last_given
from ppl_rdf.dialog.answers.what_if import what_if
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.questions import AboutStep, WhatIf
from ppl_rdf.dialog.resolve.assumptions import Supposition
from ppl_rdf.dialog.resolve.topics import procedures_named
from ppl_rdf.model.steps import Handler
from ppl_rdf.text.timers import timers
from ppl_rdf.text.words import terms

_MOST_SUPPOSED = 6
_SETTING = lazy_pattern(r" (?:in|during|when|while) ", re.I)


def answers(inquiry: QuestionContext, question: WhatIf) -> Iterator[Answer]:
    found = _suppositions(inquiry, question.condition)
    if not found:
        raise untested(question.condition)
    theirs = performers.duties(inquiry.atlas, question.role)
    given = []
    for supposed in found[:_MOST_SUPPOSED]:
        answer = what_if(inquiry.atlas, supposed)
        if question.sort and not any(terms(question.sort) <= terms(s.label) for s in answer.steps):
            raise MisreadError(f"No “{question.sort}” follows directly if {supposed}.")
        if theirs and set(theirs.steps).isdisjoint(answer.steps):
            remark = f"The model does not give that to {question.role}."
            answer = replace(answer, sentence=f"{answer.sentence} {remark}")
        asked = f"What follows in {supposed.spots[0].whole} if {supposed}?"
        given.append(replace(answer, understood=asked, subject=_hosts(supposed)))
    if len({each.sentence for each in given}) > 1 and _are_one(found):
        placed = (f"At {each.spots[0].place}: " for each in found)
        pairs = zip(placed, given, strict=False)
        given = [together([replace(each, sentence=at + each.sentence) for at, each in pairs])]
    return iter(given)


def last(inquiry: QuestionContext, question: AboutStep) -> Iterator[Answer]:
    """What comes last in the runs of which something is so."""
    if question.step or question.role:
        raise UnanswerableError(
            "What comes last can be narrowed by a condition or a name, not both."
        )
    if not (found := _suppositions(inquiry, question.condition)):
        raise untested(question.condition)
    for supposed in found[:_MOST_SUPPOSED]:
        asked = f"What comes last in {supposed.spots[0].whole} if {supposed}?"
        yield replace(last_given(inquiry.atlas, supposed), understood=asked)


def _hosts(supposed: Supposition) -> list[StepRef]:
    """The steps that are supposed to fail or to be late, which a later "it" means."""
    spots = (spot for spot in supposed.spots if spot.id)
    return [spot.sibling(spot.step.host) for spot in spots if isinstance(spot.step, Handler)]


def _are_one(found: Sequence[Supposition]) -> bool:
    """Whether they are the same answer to several choices, or the timers on one step."""
    steps = [each.spots[0].step for each in found if each.spots[0].id and not each.assumed]
    hosts = {step.host for step in steps if isinstance(step, Handler) and timers(step)}
    is_timed = len(steps) == len(found) and len(hosts) == 1 and all(map(timers, steps))
    is_local = len({each.spots[0].ref for each in found}) == 1 and len(found) <= _MOST_SUPPOSED
    return is_local and (is_timed or len(set(map(str, found))) == 1)


def _suppositions(inquiry: QuestionContext, clause: str) -> Sequence[Supposition]:
    """In the run's procedures, else anywhere, else as "it is overdue in the refund process"."""
    atlas, suppose = inquiry.atlas, inquiry.supposer().suppose
    if found := (suppose(clause, inquiry.run.within) if inquiry.run else ()) or suppose(clause):
        return found
    for cut in _SETTING.finditer(clause):
        for scope in procedures_named(atlas, clause[cut.end() :]):
            if found := suppose(clause[: cut.start()], atlas.below(scope.procedures)):
                return found
    return ()


def untested(clause: str) -> MisreadError:
    return MisreadError(f"No test or event in the models fits “{clause.strip()}”.")
