"""Questions about many steps at once, or about what kind of step one is."""

from collections.abc import Iterator, Sequence

from ppl_rdf.dialog.answer import Answer, MisreadError, StepRef, UnanswerableError, listing
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import prompts, surroundings
from ppl_rdf.dialog.answers.performers import agents_named
from ppl_rdf.dialog.answers.surveys import Region, survey
from ppl_rdf.dialog.handlers.inquiry import QuestionContext
from ppl_rdf.dialog.questions import Survey, Trait, Wanted
from ppl_rdf.dialog.resolve.topics import (
    Topic,
    nothing_fits,
    prefer_procedures,
    prefer_tasks,
    procedures_named,
    shares_a_word,
    united,
)
from ppl_rdf.model.steps import Gateway, Scope, Task
from ppl_rdf.text.words import terms, words

_MOST_PROCEDURES = 200
# Of one step, these are asked of what is around it.
_NEARBY = (Trait.TIMERS, Trait.CYCLES, Trait.ERRORS, Trait.UNDOING)
_OF_RUNS = (Trait.STUCK, Trait.ENDLESS, Trait.SOUND, Trait.SUCCESS)
_OF_MAIL = (Trait.SENT, Trait.RECEIVED, Trait.MESSAGES)
_UNSAID_OF_A_STEP = (*_NEARBY, *_OF_MAIL, Trait.DECISIONS)


def answers(inquiry: QuestionContext, asked: Survey, place: str) -> Iterator[Answer]:
    atlas = inquiry.atlas
    if not place:
        yield survey(atlas, asked, _everything(atlas))
        return
    if asked.of_a_sort:
        yield survey(atlas, asked, _sort(atlas, place))
        return
    if asked.trait is Trait.DECISIONS and (choices := _choices(atlas, place)):
        yield survey(atlas, asked, Region(str(choices[0].whole), choices, (), choices))
        return
    found = _topics(inquiry, asked, place)
    theirs = _work_of(atlas, place)
    is_step = any(shares_a_word(topic, place) for topic in found) and asked.trait not in _OF_MAIL
    if theirs and not is_step:
        yield survey(atlas, asked, theirs)
        return
    if not found:
        raise nothing_fits(atlas, place)
    if asked.trait is Trait.TIMERS and (named := procedures_named(atlas, place)):
        found = named  # "how long do we wait for the document?" in "Document request"
    for topic in united(found):
        answer = survey(atlas, asked, _region(atlas, asked, topic))
        if asked.trait in _UNSAID_OF_A_STEP and topic.steps and not answer.steps:
            # Read in another way, "is there a timer on it?" would ask only whether it occurs.
            is_final = asked.wanted is Wanted.ANY and asked.trait in (Trait.TIMERS, Trait.ERRORS)
            refusal = UnanswerableError if is_final else MisreadError
            raise refusal(f"The model says nothing of “{asked.cue}” for {topic}.")
        yield answer


def _topics(inquiry: QuestionContext, asked: Survey, place: str) -> Sequence[Topic]:
    look_up = inquiry.lookup(prefer_tasks if asked.of_one_step else prefer_procedures)
    found = [inquiry.placed(each) for each in inquiry.readings(place, look_up)]
    is_narrow = asked.of_one_step and asked.trait not in _OF_RUNS
    named = look_up(f"{asked.cue} {place}", None)
    is_manner = named and asked.trait in (Trait.HUMAN, Trait.AUTOMATIC)
    if is_manner or any(terms(asked.cue) & terms(topic.name) for topic in (*found, *named)):
        raise MisreadError(f"“{asked.cue}” is part of a name.")  # as in "the manual check"
    return [topic for topic in found if is_narrow or topic.procedures or _is_scope(topic)]


def _is_scope(topic: Topic) -> bool:
    return isinstance(topic.steps[0].step, Scope)


def _steps_below(atlas: Atlas, wholes: Sequence[StepRef]) -> list[StepRef]:
    return [spot for ref in atlas.below(wholes) for spot in atlas.spot(ref).inside]


def _everything(atlas: Atlas) -> Region:
    if len(atlas.catalog.procedures) > _MOST_PROCEDURES:
        raise UnanswerableError("The library is large. Name the procedure that you mean.")
    wholes = [*map(atlas.spot, atlas.catalog.procedures)]
    name = str(wholes[0]) if len(wholes) == 1 else "the model"
    name = name if len(atlas.catalog.sources) == 1 else "the library"
    return Region(name, _steps_below(atlas, wholes), atlas.tops(wholes))


def _sort(atlas: Atlas, word: str) -> Region:
    """The tasks that have a word in their names."""
    everything, vocabulary = _everything(atlas), atlas.index.vocabulary
    meant = {sense.term for each in words(word) for sense in vocabulary.senses(each)}
    tasks = [s for s in everything.spots if isinstance(s.step, Task) and meant & terms(s.label)]
    if not tasks:
        raise nothing_fits(atlas, word)
    return everything._replace(name=f"{everything.name}, among the “{word}”", spots=tasks)


def _region(atlas: Atlas, asked: Survey, topic: Topic) -> Region:
    spots = [*_steps_below(atlas, topic.procedures), *(s for t in topic.steps for s in t.inside)]
    if asked.trait in _NEARBY:
        spots += (each for spot in topic.steps for each in (spot, *surroundings(spot)))
        if asked.of_lead_up:
            spots += (each for spot in topic.steps for each in prompts(spot))
    elif asked.trait is Trait.DECISIONS and not spots:
        spots += (
            s.sibling(arc.target) for s in topic.steps for arc in s.procedure.chart.exits(s.step)
        )
    elif topic.steps and (
        not spots or (asked.trait is Trait.COMPOUND and asked.wanted is Wanted.ANY)
    ):
        spots = list(topic.steps)
    jobs = [topic.procedures] if topic.procedures else [[topic.steps[0].whole]]
    return Region(topic.name, list(dict.fromkeys(spots)), jobs, topic.spots)


def _work_of(atlas: Atlas, phrase: str) -> Region | None:
    """The tasks and events of the agents that a phrase names."""
    agents = agents_named(atlas, phrase)
    wholes = list(dict.fromkeys(spot.whole for agent in agents for spot in atlas.duties[agent]))
    spots = [
        spot
        for whole in wholes
        for spot in whole.inside
        if not set(agents).isdisjoint((*whole.procedure.agents(spot.step), whole.procedure.pool))
    ]
    return Region(listing(agents, "or"), spots, atlas.tops(wholes)) if spots else None


def _choices(atlas: Atlas, phrase: str) -> Sequence[StepRef]:
    """The gateway that a phrase names, if it fits no step better."""
    best = atlas.index.match(phrase)[:1]
    fitting = (m for m in best if isinstance(m.step, Gateway) and not m.missed)
    return [atlas.spot(m.procedure, m.step.id) for m in fitting if m.step]
