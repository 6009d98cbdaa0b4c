"""What a phrase of a question refers to: an action with all its uses, a step, or a procedure."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import Evidence, MisreadError, StepRef, UnanswerableError, listing
from ppl_rdf.dialog.answers.atlas import Atlas, job_name
from ppl_rdf.dialog.parse.lexicon import LIGHT, denies
from ppl_rdf.dialog.resolve import paraphrases
from ppl_rdf.dialog.resolve.role_mismatch import misfits
from ppl_rdf.model.charts import Arc
from ppl_rdf.model.names import fold
from ppl_rdf.model.steps import Gateway, ProcedureRef, Scope, Start, Task
from ppl_rdf.text.case_nouns import ARRIVING
from ppl_rdf.text.index import Match
from ppl_rdf.text.words import name_words, terms, tokens, unnumbered, words

CLOSE = 0.95
"""A reading that scores this share of the best is offered beside it."""

_NEAR = 0.2
_SECOND_CHOICE = 0.85
_PARAPHRASED = 0.85
_RETRIED = 10  # the best matches, in whose procedures a phrase is tried again
_RECEIVING = terms("receive")
_PLACING = terms("put place")
_WITHIN = lazy_pattern(
    r" (?:(?:used|called|included|involved|part|subtask) )?"
    # "To" gives a purpose, but not in "have to" or "to the shop".
    r"(?:(?<!have )(?<!has )to(?! (?:the|an?) )|during|while|when|in|within|for|of) ",
    re.I,
)
_HOLDING = lazy_pattern(
    r" (?:involves?|includes?|contains?|requires?|needs?|uses?|calls?) (?!to )", re.I
)


class Topic(NamedTuple):
    """What a phrase names: some steps, the procedures that do them, or a condition."""

    name: str
    steps: Sequence[StepRef]  # where it is done
    procedures: Sequence[StepRef]  # the ways of doing it
    score: float
    missed: Sequence[str] = ()  # the user's words that it does not account for
    is_condition: bool = False  # if so, its steps and procedures are those that need it to hold
    branches: Collection[frozenset[Arc]] = ()  # if its step is a choice, the ways out that it means
    headed: bool = True  # whether the words have the verb of its name

    def __str__(self) -> str:
        return self.name

    @property
    def spots(self) -> Sequence[StepRef]:
        """The steps and procedures that an answer about it is about."""
        return (
            [*self.steps, *self.procedures] if self.is_condition else self.steps or self.procedures
        )


class Interpretation(NamedTuple):
    """A topic, and the procedure that the question sets it in, if it does."""

    topic: Topic
    scope: Topic | None = None

    @property
    def score(self) -> float:
        """How well the topic and its scope fit, from 0 to 1."""
        return (self.topic.score + self.scope.score) / 2 if self.scope else self.topic.score


Within = Collection[ProcedureRef] | None
Lookup = Callable[[str, Within], Sequence[Topic]]
Preference = Callable[[Topic], float]


def prefer_tasks(topic: Topic) -> float:
    """A weight that puts tasks before events, which are often named after them."""
    active = topic.steps and isinstance(topic.steps[0].step, Task | Scope)
    return 1 if active else _SECOND_CHOICE


def prefer_procedures(topic: Topic) -> float:
    """A weight that puts procedures and scopes before tasks, and those before events."""
    if topic.procedures or isinstance(topic.steps[0].step, Scope):
        return 1
    return _SECOND_CHOICE * prefer_tasks(topic)


def topics(
    atlas: Atlas,
    phrase: str,
    within: Within = None,
    prefer: Preference = prefer_tasks,
    *,
    steps: bool = True,
) -> Sequence[Topic]:
    """The topic that fits best, and any that come close. None if nothing fits.

    Only if no topic accounts for every word is the phrase tried in plainer ones.
    """
    matches = atlas.index.match(phrase, within, steps=steps, optional=LIGHT)
    found = _best(atlas, matches, phrase, within, prefer)
    if not steps:
        return found
    if (arrival := paraphrases.as_arrival(phrase)) != phrase and not any(t.headed for t in found):
        # "We got a request" has more of "Receive request" than of "Check request".
        arriving = topics(atlas, arrival, within, prefer)
        found = [t for t in arriving if not t.missed and _RECEIVING & terms(t.name)] or found
    if any(not topic.missed for topic in found):
        return found
    near = dict.fromkeys(match.procedure.ref for match in matches[:_RETRIED])
    for plainer in _plainer(atlas, phrase, near, prefer):
        if plainer:
            return [_widened(atlas, topic, within) for topic in plainer]
    return found


def _plainer(
    atlas: Atlas, phrase: str, near: Collection[ProcedureRef], prefer: Preference
) -> Iterator[Sequence[Topic]]:
    """The topics of a phrase without its framing verbs, a noun for a form, or one for the case."""

    def whole(text: str, refs: Collection[ProcedureRef]) -> list[Topic]:
        matches = atlas.index.match(text, refs, optional=LIGHT) if has_content(text) else ()
        matches = [match for match in matches if not any(misfits(match, phrase))]
        found = _best(atlas, matches, text, refs, prefer)
        return [topic for topic in found if topic.steps and not topic.missed]

    unframed = paraphrases.of_step(phrase)
    for text in unframed:
        # To make an offer is to begin with one, and says nothing of "Offer expired".
        headed = (topic for topic in whole(text, near) if topic.headed)
        yield [t for t in headed if prefer_tasks(t) == 1 or _unsaid(atlas, t, text) <= ARRIVING]
    for text in (phrase, *unframed):
        if (rest := paraphrases.without_form(text)) != text:
            tasks = (topic for topic in whole(rest, near) if prefer_tasks(topic) == 1)
            yield [topic for topic in tasks if _unsaid(atlas, topic, rest) <= LIGHT]
    for text in (phrase, *unframed):
        for noun, rest, is_adjunct in paraphrases.without_nouns(text):
            said = words(noun)
            refs = [r for r in near if said and all(map(atlas.index.case_nouns(r).has, said))]
            found = whole(rest, refs) if refs else []
            yield [t for t in found if _lacks_only_case(atlas, t, rest, is_adjunct=is_adjunct)]


def _lacks_only_case(atlas: Atlas, topic: Topic, phrase: str, *, is_adjunct: bool) -> bool:
    """Whether a phrase has all of a name but its case: "Approve loan", and not "Approve rate"."""
    case, unsaid = atlas.index.case_nouns(topic.steps[0].ref), _unsaid(atlas, topic, phrase)
    own = [word.term for word in name_words(topic.steps[0].label)]
    said, nouns = len(own) - len(unsaid), case.own | case.generic
    # The verb will do where its object is the case, or is there beside "for the case".
    has_object = (is_adjunct and said > 1) or bool(unsaid & nouns & {*own[1:2]})
    is_whole = said > 0 and unsaid <= nouns | LIGHT | _PLACING
    return is_whole or (topic.headed and has_object)


def _unsaid(atlas: Atlas, topic: Topic, phrase: str) -> frozenset[str]:
    """The terms of a step's name that no word of a phrase stands for."""
    meant, own = _meant(atlas, phrase), name_words(topic.steps[0].label)
    return frozenset(word.term for word in own if meant.isdisjoint(atlas.index.parts(word.term)))


def _widened(atlas: Atlas, topic: Topic, within: Within) -> Topic:
    """A topic that was found in a few procedures, with its uses in all, and trusted less."""
    spot = topic.steps[0]
    match = Match(spot.procedure, spot.step, _PARAPHRASED * topic.score, headed=topic.headed)
    return _topic(atlas, match, "", within)


def _best(
    atlas: Atlas, matches: Sequence[Match], phrase: str, within: Within, prefer: Preference
) -> Sequence[Topic]:
    found: dict[Hashable, Topic] = {}
    denying = denies(phrase) or "free" in tokens(phrase)
    for match in matches:
        # "Order not shipped" has the words of "is the order shipped", and says the opposite.
        opposed = match.step and denies(match.step.label) and not denying
        is_apt = not (opposed or isinstance(match.step, Gateway))
        if match.fits and is_apt and not _lacks_outcome(atlas, match, phrase):
            key = _key(match, phrase)
            if key not in found:
                missed = (*match.missed, *misfits(match, phrase))
                found[key] = _topic(atlas, match._replace(missed=missed), phrase, within)
    spelled = [t for t in found.values() if _is_spelled(t.spots[0].label, phrase) and not t.missed]
    if len(spelled) == 1:
        return spelled
    said = set(tokens(phrase))
    # A name that is there to the letter, empty words and numbers too, goes before its likes.
    weighed = [
        (t.score * prefer(t) * (1 if said >= set(tokens(_plain_name(t))) else 0.94), t)
        for t in found.values()
    ]
    weighed.sort(key=lambda pair: -pair[0])
    close = [
        topic
        for weight, topic in weighed
        if weight >= CLOSE * weighed[0][0] or _is_only_longer(topic, weighed[0][1], phrase)
    ]
    if len(close) == 1 and not (close[0].missed or terms(_plain_name(close[0])) <= terms(phrase)):
        for match in filter(_is_shortened, matches):
            # With no verb of its own, it is offered apart from the other.
            rival = _topic(atlas, match._replace(missed=(), headed=False), phrase, within)
            if rival.steps != close[0].steps and are_akin([close[0], rival]):
                close.append(rival)
    return _lifted(atlas, close, phrase, within)


def _lacks_outcome(atlas: Atlas, match: Match, phrase: str) -> bool:
    """Whether a phrase lacks both the verb and the end of "Notify customer offer expired"."""
    last = name_words(match.step.label)[-1:] if match.step and not match.headed else ()
    return any(w.text.endswith("ed") and w.term not in _meant(atlas, phrase) for w in last)


def _plain_name(topic: Topic) -> str:
    return unnumbered(topic.name.removeprefix("“"))


def _is_shortened(match: Match) -> bool:
    """If a "Claim form" starts it, "check the claim" may be "Check form" or "Check claim date"."""
    if not (match.step and match.step.label and match.headed and len(match.missed) == 1):
        return False
    full = [word.term for word in (*words(match.missed[0]), *words(match.step.label)[-1:])]
    starts = (words(step.label) for step in match.procedure.chart.steps if isinstance(step, Start))
    return any(full == [a.term, b.term] for label in starts for a, b in pairwise(label))


def _is_only_longer(topic: Topic, best: Topic, phrase: str) -> bool:
    """ "Publish" fits "Publish on other platforms" no worse than "Publish on homepage"."""
    said = terms(phrase) - LIGHT
    return are_akin([best, topic]) and all(
        said < terms(each.name) - LIGHT for each in (best, topic)
    )


def procedures_named(atlas: Atlas, phrase: str, within: Within = None) -> Sequence[Topic]:
    """The jobs that account for every word of a phrase."""
    found = topics(atlas, phrase, within, prefer_procedures, steps=False)
    return [topic for topic in found if not topic.missed]


def _is_spelled(name: str, phrase: str) -> bool:
    """Whether a phrase has an identifier such as `drive-on`, as it is written."""
    return len(tokens(name)) > 1 and fold(name) in fold(phrase).split()


def _names_method(match: Match, phrase: str) -> bool:
    """Whether a phrase spells out one procedure for an action, rather than the action."""
    name, cue = match.procedure.name, match.procedure.cue
    if match.step or cue is None or tokens(name) == tokens(str(cue.event_type)):
        return False
    return _is_spelled(name, phrase)


def _key(match: Match, phrase: str) -> Hashable:
    procedure, step = match.procedure, match.step
    if isinstance(step, Task) and (step.callee or step.goal):
        return step.callee or step.event_type
    if step:
        return procedure.source, isinstance(step, Task), fold(str(step))
    if procedure.cue and not _names_method(match, phrase):
        return procedure.cue.event_type
    return procedure.ref


def _topic(atlas: Atlas, match: Match, phrase: str, within: Within) -> Topic:
    procedure, step = match.procedure, match.step
    spot = atlas.spot(procedure, step.id if step else "")
    steps: Sequence[StepRef]
    if _names_method(match, phrase):
        return Topic(str(spot), (), [spot], 1, match.missed)
    if step is None:
        steps, procedures = atlas.callers(spot), atlas.alternatives(spot)
    elif procedures := atlas.callees(spot):
        steps = atlas.callers(procedures[0])
    elif isinstance(step, Task) and step.goal:
        steps = atlas.uses(step.event_type)
    else:
        namesakes = (
            atlas.spot(other, each.id)
            for other in atlas.catalog.by_path[procedure.source].procedures
            for each in other.chart.steps
            if fold(str(each)) == fold(str(step))
            and isinstance(each, Task) == isinstance(step, Task)
        )
        steps = list(dict.fromkeys((spot, *namesakes)))
    steps = [each for each in steps if within is None or each.ref in within]
    name = str(spot if step else steps[0] if steps else job_name(procedures))
    return Topic(name, steps, procedures, match.score, match.missed, headed=match.headed)


def _lifted(atlas: Atlas, close: list[Topic], phrase: str, within: Within) -> Sequence[Topic]:
    """Words that fit several steps of one called procedure, and partly its name, mean the call."""
    homes = {spot.ref for topic in close for spot in topic.spots}
    if len(close) > 1 and len(homes) == 1 and all(topic.steps for topic in close):
        for match in atlas.index.match(phrase, homes, steps=False, optional=LIGHT):
            call = _topic(atlas, match, phrase, within)
            if call.steps:
                return [call._replace(score=close[0].score, missed=close[0].missed)]
    return close


def readings(
    atlas: Atlas, phrase: str, find: Lookup, within: Within = None
) -> Sequence[Interpretation]:
    """The best ways to take a phrase, whole or as "this, during that". None if nothing fits."""
    best: Sequence[Interpretation] = [Interpretation(topic) for topic in find(phrase, within)]
    if best and best[0].score == 1:
        return best
    for inner, outer in _splits(phrase):
        scopes = procedures_named(atlas, outer, within)
        inside = [
            Interpretation(topic, scope)
            for scope in scopes
            for topic in find(inner, atlas.below(scope.procedures))
            if topic.procedures != scope.procedures
        ]
        # That a procedure lacks a step is worth saying only if both are plainly named.
        is_plain = len(scopes) == 1 and is_named(atlas, scopes[0], outer)
        found = inside or [
            Interpretation(topic, scopes[0])
            for topic in (find(inner, within) if is_plain else ())
            if topic.procedures != scopes[0].procedures and topic.headed
        ]
        surer = len(found) <= len(best) and found and found[0].score > best[0].score
        if found and (surer or not best):
            best = found
    return best


def _splits(phrase: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a phrase into a step and a procedure that both have a word of their own."""
    cuts = [(phrase[: m.start()], phrase[m.end() :]) for m in _WITHIN.finditer(phrase)]
    cuts += [(phrase[m.end() :], phrase[: m.start()]) for m in _HOLDING.finditer(phrase)]
    return ((one, other) for one, other in cuts if has_content(one) and has_content(other))


def is_named(atlas: Atlas, scope: Topic, phrase: str) -> bool:
    """Whether the words are in a job's own name, and not only in what is said about it."""
    meant = _meant(atlas, phrase)
    return any(meant.intersection(atlas.index.parts(term)) for term in terms(scope.name))


def _meant(atlas: Atlas, phrase: str) -> set[str]:
    vocabulary = atlas.index.vocabulary
    return {sense.term for word in vocabulary.read(phrase) for sense in vocabulary.senses(word)}


def are_akin(found: Sequence[Topic]) -> bool:
    """Whether they are one deed in several forms, as "Book hotel" and "Book flight" are."""
    spots = [spot for topic in found for spot in topic.steps]
    kin = {(spot.ref, *(word.term for word in name_words(spot.label)[:1])) for spot in spots}
    are_tasks = all(t.steps and prefer_tasks(t) == 1 and not t.procedures for t in found)
    return len(found) > 1 and are_tasks and len(kin) == 1


def united(found: Sequence[Topic]) -> Sequence[Topic]:
    """The topics, with tasks as one where a phrase has their verb and not what parts them."""
    tasks = [topic for topic in found if prefer_tasks(topic) == 1]
    if not (are_akin(tasks) and all(topic.headed for topic in tasks)):
        return found
    steps = [spot for topic in tasks for spot in topic.steps]
    return [tasks[0]._replace(name=listing(tasks, "or"), steps=steps)]


def shares_a_word(topic: Topic, phrase: str) -> bool:
    """Whether a phrase has a word of a topic's name."""
    return not terms(topic.name).isdisjoint(terms(phrase))


def steps_of(topic: Topic) -> Sequence[StepRef]:
    """A topic's steps. Raises `UnanswerableError` if it is only a procedure."""
    if not topic.steps:
        raise UnanswerableError(f"{topic} is a whole procedure, and no other has it as a step.")
    return topic.steps


def has_content(phrase: str) -> bool:
    """Whether a phrase has a word besides those that frame a question."""
    return not terms(phrase) <= LIGHT


def nothing_fits(atlas: Atlas, phrase: str, within: Within = None) -> MisreadError:
    """The refusal of a phrase that fits nothing, with what comes nearest to it."""
    if not has_content(phrase):
        return MisreadError("Name the step or the procedure that you mean.")
    matches = atlas.index.match(phrase, within, optional=LIGHT)
    spots = (
        atlas.spot(m.procedure, m.step.id if m.step else "") for m in matches if m.score > _NEAR
    )
    nearest = list({spot.label: spot for spot in spots}.values())[:3]
    place = "the models" if within is None else "this run's procedures"
    sought = " ".join(word.text for word in words(phrase) if word.term not in LIGHT)
    hint = " The nearest are:" if nearest else ""
    evidence = (Evidence(spot.label, spot) for spot in nearest)
    return MisreadError(f"Nothing in {place} fits “{sought}”.{hint}", evidence)
