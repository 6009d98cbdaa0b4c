"""Answers that tell what a model says: how a thing is done, by whom, with what, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from ppl_rdf.behaviour.calls import Calls
from ppl_rdf.behaviour.relations.involvement import involvements
from ppl_rdf.dialog.answers import Answer, Evidence, Spot, Verdict, listing
from ppl_rdf.dialog.atlas import Atlas, call_of, job_name
from ppl_rdf.dialog.describing import declared_role
from ppl_rdf.dialog.grammar import ACTING, LIGHT
from ppl_rdf.dialog.outline import Line, outline, sentence
from ppl_rdf.dialog.paths import guard, is_open, provided, worded
from ppl_rdf.dialog.prose import prose
from ppl_rdf.dialog.prospects import prospect
from ppl_rdf.dialog.topics import Topic
from ppl_rdf.dialog.words import terms, words
from ppl_rdf.model.names import collapse
from ppl_rdf.model.steps import Scope, Start, Task
from ppl_rdf.model.terms import Argument, Direction, Variable, term_text

_MOST_CITED = 30


def how(atlas: Atlas, topic: Topic) -> Answer:
    if not topic.procedures:
        return _one_step(atlas, topic)
    steps, evidence = [], []
    for whole in topic.procedures:
        test, lines = provided(whole.procedure.precondition), outline(whole.procedure)
        evidence.append(Evidence(f"{whole.label}{test}:{'' if lines else ' do nothing'}", whole))
        evidence += _cited(whole, lines, 0)
        steps += _tasks_in(whole, lines)
    ways = len(topic.procedures)
    text = f"{topic} can be done in {ways} ways." if ways > 1 else f"{topic} is done like this."
    return Answer(text, None, steps or topic.procedures, evidence)


def _cited(spot: Spot, lines: Sequence[Line], depth: int) -> Iterator[Evidence]:
    for line in lines:
        known = line.step in spot.procedure.chart.by_id
        text = str(line._replace(depth=line.depth - depth))
        yield Evidence(text, spot.beside(line.step) if known else None)


def _tasks_in(spot: Spot, lines: Sequence[Line]) -> list[Spot]:
    by_id = spot.procedure.chart.by_id
    return [spot.beside(line.step) for line in lines if isinstance(by_id.get(line.step), Task)]


def _one_step(atlas: Atlas, topic: Topic) -> Answer:
    spot = topic.steps[0]
    if isinstance(spot.step, Scope):
        lines = outline(spot.procedure)
        start = next((n for n, line in enumerate(lines) if line.step == spot.id), len(lines))
        if inner := list(takewhile(lambda k: k.depth > lines[start].depth, lines[start + 1 :])):
            evidence = list(_cited(spot, inner, inner[0].depth))
            text = f"{spot}, in {spot.whole}, is done like this."
            return Answer(text, None, _tasks_in(spot, inner), evidence)
    declared = spot.declaration
    comment = collapse(prose(spot.step.comment or (declared.comment if declared else "")))
    text = f"{topic} is a single step of {listing(each.whole for each in topic.steps)}"
    agents = listing(spot.procedure.agents(spot.step))
    text += f", done by {agents}." if agents else "."
    evidence = [Evidence(sentence(each.step), each) for each in topic.steps]
    return Answer(f"{text} {comment}".strip(), None, topic.steps, evidence)


def involved(atlas: Atlas, topic: Topic) -> Answer:
    """All the tasks, through calls."""
    if not topic.procedures:
        return _one_step(atlas, topic)
    call = call_of(topic.procedures)
    found = involvements(Calls(atlas.catalog), [call])[call]
    spots: dict[object, Spot] = {}
    for ref in atlas.below(topic.procedures):
        for task in atlas.catalog.procedures[ref].chart.tasks:
            spots.setdefault(task.event_type, atlas.spot(ref, task.id))
    always = [spots[name] for name in spots if name in found.must]
    sometimes = [spots[name] for name in spots if name in found.may and name not in found.must]
    parts = [f"involves {listing(always)} in every successful run"] if always else []
    parts += [f"may involve {listing(sometimes)}"] if sometimes else []
    evidence = [Evidence(f"{each.label}, always", each) for each in always]
    evidence += [Evidence(f"{each.label}, sometimes", each) for each in sometimes]
    evidence += [] if found.exact else [Evidence("Some of this is only approximate.")]
    text = f"{job_name(topic.procedures)} {', and '.join(parts) or 'involves no task'}."
    return Answer(text, None, [*always, *sometimes], evidence)


def _arguments(spot: Spot) -> Sequence[Argument]:
    source = spot.step if spot.id else spot.procedure.cue
    return source.arguments if source else ()


def _agents(spot: Spot) -> list[str]:
    procedure = spot.procedure
    steps = [spot.step] if spot.id else procedure.chart.tasks
    named = [str(agent) for step in steps for agent in procedure.agents(step)]
    acting = (each for each in _arguments(spot) if each.role in ACTING)
    return named or [_named(spot, each, with_role=False) for each in acting]


def who(_: Atlas, topic: Topic) -> Answer:
    known = [(spot, agents) for spot in topic.spots if (agents := _agents(spot))]
    if not known:
        evidence = [Evidence(spot.label, spot) for spot in topic.spots]
        text = f"The model does not say who does {topic}."
        return Answer(text, Verdict.UNKNOWN, topic.spots, evidence)
    evidence = [Evidence(f"{listing(agents)}, in {spot.whole}", spot) for spot, agents in known]
    everyone = listing(agent for _, agents in known for agent in agents)
    return Answer(f"{topic} is done by {everyone}.", None, topic.spots, evidence)


def duties(atlas: Atlas, phrase: str) -> Answer | None:
    """The tasks of the agents that a phrase names. None if it names none."""
    said = [word for word in words(phrase) if word.term not in LIGHT]
    senses = [{sense.term for sense in atlas.index.vocabulary.senses(word)} for word in said]
    fits = {}
    for agent in atlas.duties if said else ():
        own = terms(str(agent))
        # Nobody is called "approved", though that is a word of "Approver" to the stemmer.
        verbs = {word for word in said if word.text.endswith("ed")} - {*words(str(agent))}
        if all(own & each for each in senses) and not verbs:
            fits[agent] = (sum(word.term in own for word in said), -len(own))
    agents = [agent for agent, fit in fits.items() if fit == max(fits.values())]
    steps = list(dict.fromkeys(spot for agent in agents for spot in atlas.duties[agent]))
    if not steps:
        return None
    evidence = [Evidence(f"{spot.label}, in {spot.whole}", spot) for spot in steps[:_MOST_CITED]]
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
    verdict = Verdict.NO if set(theirs.steps).isdisjoint(topic.spots) else Verdict.YES
    return replace(known, sentence=f"{verdict.title()}: {known.sentence}", verdict=verdict)


def _named(spot: Spot, argument: Argument, with_role: bool = True) -> str:
    """As in `$address (destination, email_address)`; data in a diagram by its name."""
    value = argument.value
    if not isinstance(value, Variable):
        return term_text(value)
    parameter = next((p for p in spot.procedure.parameters if p.name == value.name), None)
    if parameter and parameter.kind:
        return f"“{value.name}”"
    kind = str(parameter.object_type) if parameter and parameter.object_type else ""
    role = declared_role(argument) if with_role else ""
    notes = dict.fromkeys(note for note in (role, kind) if note and note != value.name)
    return f"${value.name} ({', '.join(notes)})" if notes else f"${value.name}"


def needs(_: Atlas, topic: Topic) -> Answer:
    spot = topic.spots[0]
    inputs = [_named(spot, a) for a in _arguments(spot) if a.direction is not Direction.OUT]
    parts = [f"takes {listing(inputs)}"] if inputs else []
    evidence = [Evidence(sentence(spot.step) if spot.id else spot.label, spot)]
    if is_open(declared := spot.declared_precondition):
        parts.append(f"needs {worded(declared)} to hold")
    tests = [(whole, whole.procedure.precondition) for whole in topic.procedures]
    for whole, test in tests:
        if is_open(test):
            parts.append(f"needs {worded(test)} to hold{f' for {whole}' * (len(tests) > 1)}")
            evidence.append(Evidence(f"the precondition of {whole.label}", whole))
    if not parts:
        text = f"The model gives {topic} no input and no precondition."
        return Answer(text, Verdict.UNKNOWN, topic.spots, evidence)
    return Answer(f"{topic} {', and '.join(parts)}.", None, topic.spots, evidence)


def gives(_: Atlas, topic: Topic) -> Answer:
    spot = topic.spots[0]
    outputs = [_named(spot, a) for a in _arguments(spot) if a.direction is Direction.OUT]
    parts = [f"gives {listing(outputs)}"] if outputs else []
    declared = spot.declaration
    if declared and is_open(declared.effect):
        parts.append(f"has the effect {worded(declared.effect)}")
    evidence = [Evidence(sentence(spot.step) if spot.id else spot.label, spot)]
    if not parts:
        text = f"The model gives {topic} no output and no effect."
        return Answer(text, Verdict.UNKNOWN, topic.spots, evidence)
    return Answer(f"{topic} {', and '.join(parts)}.", None, topic.spots, evidence)


def when(atlas: Atlas, topic: Topic) -> Answer:
    """The conditions in its own procedure, with those on the calls to that as evidence."""
    sentences, evidence = [], []
    for spot in topic.spots:
        sentences.append(f"{spot} {_occasion(atlas, spot)}.")
        evidence.append(Evidence(spot.label, spot))
        for caller in atlas.callers(spot.whole) if spot.id else ():
            evidence.append(Evidence(f"under {caller}, which {_occasion(atlas, caller)}", caller))
    for whole in topic.procedures:
        evidence += (Evidence(f"{whole} begins with {each}", each) for each in _starts(whole))
    text = " ".join(dict.fromkeys(sentences))
    return Answer(text, None, topic.spots, list(dict.fromkeys(evidence))[:_MOST_CITED])


def _starts(whole: Spot) -> Sequence[Spot]:
    """The start events that say what sets a procedure off."""
    entries = whole.procedure.chart.entries()
    return [whole.beside(s.id) for s in entries if isinstance(s, Start) and (s.label or s.triggers)]


def _occasion(atlas: Atlas, spot: Spot) -> str:
    test = guard(spot) if spot.id else spot.procedure.precondition
    if not spot.id and not is_open(test) and (starts := _starts(spot)):
        return f"begins with {listing(starts, 'or')}"
    if not spot.id:
        return f"applies if {worded(test)}" if is_open(test) else "has no precondition"
    found = prospect(atlas, [spot.whole], [spot])
    if found.complete and not found.may:
        return f"is reached in no run of {spot.whole}"
    if test is not None:
        return f"is reached in {spot.whole} if {worded(test)}"
    chart = spot.procedure.chart
    earlier = [spot.beside(a.source) for a in chart.incoming[spot.id] if chart[a.source].label]
    after = f", after {listing(earlier, 'or')}" if earlier else ""
    return f"depends on no test in {spot.whole}{after}"
