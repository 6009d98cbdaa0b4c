"""Answers about who does what."""

from collections.abc import Sequence
from dataclasses import replace

from ppl_rdf.dialog.answer import (
    MOST_CITED,
    Answer,
    AnswerVerdict,
    Evidence,
    StepRef,
    UnanswerableError,
    listing,
)
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.data import argument_name, arguments_of
from ppl_rdf.dialog.parse.lexicon import ACTING, LIGHT
from ppl_rdf.dialog.resolve.topics import Topic
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import Scope, Task
from ppl_rdf.text.words import Word, terms, words

_BODIES = terms("team department group staff people lane pool role side")


def agents_of(spot: StepRef) -> list[str]:
    procedure = spot.procedure
    is_whole = not spot.id or isinstance(spot.step, Scope)
    tasks = [each for each in spot.inside if isinstance(each.step, Task)] if is_whole else []
    steps = tasks or [spot] * bool(spot.id)
    named = [str(agent) for each in steps for agent in procedure.agents(each.step)]
    acting = (each for each in arguments_of(spot) if each.role in ACTING)
    return named or [argument_name(spot, each, with_role=False) for each in acting]


def are_alike(topics: Sequence[Topic]) -> bool:
    """Whether the same agents do them all."""
    doers = {frozenset(agents_of(spot)) for topic in topics for spot in topic.spots}
    return len(doers) == 1 and all(doers)


def who(_: Atlas, topic: Topic) -> Answer:
    known = [(spot, agents) for spot in topic.spots if (agents := agents_of(spot))]
    if not known:
        evidence = [Evidence(spot.label, spot) for spot in topic.spots]
        text = f"The model does not say who does {topic}."
        return Answer(text, AnswerVerdict.UNKNOWN, topic.spots, evidence)
    evidence = [Evidence(f"{listing(agents)}, in {spot.whole}", spot) for spot, agents in known]
    everyone = listing(agent for _, agents in known for agent in agents)
    return Answer(f"{topic} is done by {everyone}.", None, topic.spots, evidence)


def agents_named(atlas: Atlas, phrase: str) -> Sequence[Name]:
    """Those that fit best. "The IT team" may be called just "IT"."""
    if spelled := [a for a in atlas.duties if str(a).isupper() and str(a) in phrase.split()]:
        return spelled if terms(phrase) <= terms(*map(str, spelled)) | LIGHT | _BODIES else []
    said = [word for word in atlas.index.vocabulary.read(phrase) if word.term not in LIGHT]
    return _fitting(atlas, said) or _fitting(atlas, [w for w in said if w.term not in _BODIES])


def _fitting(atlas: Atlas, said: Sequence[Word]) -> Sequence[Name]:
    senses = [{sense.term for sense in atlas.index.vocabulary.senses(word)} for word in said]
    fits = {}
    for agent in atlas.duties if said else ():
        own = terms(str(agent))
        # Nobody is called "approved", though that is a word of "Approver" to the stemmer.
        verbs = {word for word in said if word.text.endswith("ed")} - {*words(str(agent))}
        if all(own & each for each in senses) and not verbs:
            fits[agent] = (sum(word.term in own for word in said), -len(own))
    return [agent for agent, fit in fits.items() if fit == max(fits.values())]


def duties(atlas: Atlas, phrase: str) -> Answer | None:
    """The tasks of the agents that a phrase names. None if it names none."""
    agents = agents_named(atlas, phrase)
    steps = list(dict.fromkeys(spot for agent in agents for spot in atlas.duties[agent]))
    if not steps:
        return None
    evidence = [Evidence(f"{spot.label}, in {spot.whole}", spot) for spot in steps[:MOST_CITED]]
    name = listing(agents, "or")
    return Answer(f"{name} does {listing(steps)}.", None, steps, evidence, f"What does {name} do?")


def is_agent(atlas: Atlas, phrase: str) -> bool:
    """Whether a phrase is just the name of an agent, spelled as the model spells it."""
    return any(words(phrase) == words(str(agent)) for agent in atlas.duties)


def done_by(atlas: Atlas, topic: Topic, agent: str) -> Answer | None:
    """Whether a phrase names who does a task. None if it is no agent, or the task has none."""
    tasks = [spot for spot in topic.steps if isinstance(spot.step, Task)]
    theirs, known = duties(atlas, agent), who(atlas, topic)
    if not theirs or not any(spot.procedure.agents(spot.step) for spot in tasks):
        return None
    verdict = AnswerVerdict.NO if set(theirs.steps).isdisjoint(topic.spots) else AnswerVerdict.YES
    return replace(known, sentence=f"{verdict.title()}: {known.sentence}", verdict=verdict)


def same_agent(atlas: Atlas, one: Topic, other: Topic) -> Answer:
    """Whether the model gives two steps to one role. It cannot say which person fills a role."""
    spots = [*one.spots, *other.spots]
    if assigned := [spot for spot in spots if spot.id and spot.step.assignee]:
        said = [Evidence(f"{spot} is assigned to {spot.step.assignee}", spot) for spot in assigned]
        variables = {(spot.ref, spot.step.assignee_variable) for spot in assigned}
        if len(assigned) < len(spots) or len(variables) > 1 or not min(variables)[1]:
            raise UnanswerableError("That is settled only when the process runs.", said)
        text = f"Yes: both go to {assigned[0].step.assignee}, unless a step between changes that."
        return Answer(text, AnswerVerdict.YES, spots, said)
    known = [who(atlas, topic) for topic in (one, other)]
    if unknown := [each for each in known if each.verdict is AnswerVerdict.UNKNOWN]:
        raise UnanswerableError(unknown[0].sentence)
    ones, others = ({a for spot in t.spots for a in agents_of(spot)} for t in (one, other))
    verdict = AnswerVerdict.NO if ones.isdisjoint(others) else AnswerVerdict.YES
    text = f"{verdict.title()}: {known[0].sentence} {known[1].sentence}"
    text += "" if verdict is AnswerVerdict.NO else " The model names roles, and not who fills them."
    evidence = [*known[0].evidence, *known[1].evidence]
    return Answer(text, verdict, [*one.spots, *other.spots], evidence)
