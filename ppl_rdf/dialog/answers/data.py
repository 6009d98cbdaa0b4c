"""Answers about data: what a step needs and gives, and which steps use, make or remove a thing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf.dialog.answer import MOST_CITED, Answer, AnswerVerdict, Evidence, StepRef, listing
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.conditions import is_open, worded
from ppl_rdf.dialog.parse.lexicon import LIGHT
from ppl_rdf.dialog.questions import Kind
from ppl_rdf.dialog.resolve.topics import Topic
from ppl_rdf.model.conditions import COMPARISONS, Atom, Condition, Not, When, operands
from ppl_rdf.model.sources import DeclarationKind
from ppl_rdf.model.steps import Operation, Update
from ppl_rdf.model.terms import Argument, Direction, Variable, term_text
from ppl_rdf.text.descriptions import declared_role
from ppl_rdf.text.outline import sentence
from ppl_rdf.text.synonyms import TermVocabulary
from ppl_rdf.text.words import terms, words

_DONE = {Kind.USERS: "needed", Kind.MAKERS: "given", Kind.REMOVERS: "removed"}
_UPDATING = {
    Operation.CONTEXT: Kind.USERS,
    Operation.CONCLUDE: Kind.MAKERS,
    Operation.RETRACT: Kind.REMOVERS,
    Operation.RETRACT_ALL: Kind.REMOVERS,
}
_OF_DATA = terms("data object store predicate fact true variable")


def arguments_of(spot: StepRef) -> Sequence[Argument]:
    source = spot.step if spot.id else spot.procedure.cue
    return source.arguments if source else ()


def argument_name(spot: StepRef, argument: Argument, with_role: bool = True) -> str:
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
    inputs = [
        argument_name(spot, a) for a in arguments_of(spot) if a.direction is not Direction.OUT
    ]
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
        return Answer(text, AnswerVerdict.UNKNOWN, topic.spots, evidence)
    return Answer(f"{topic} {', and '.join(parts)}.", None, topic.spots, evidence)


def gives(_: Atlas, topic: Topic) -> Answer:
    spot = topic.spots[0]
    outputs = [argument_name(spot, a) for a in arguments_of(spot) if a.direction is Direction.OUT]
    parts = [f"gives {listing(outputs)}"] if outputs else []
    declared = spot.declaration
    if declared and is_open(declared.effect):
        parts.append(f"has the effect {worded(declared.effect)}")
    evidence = [Evidence(sentence(spot.step) if spot.id else spot.label, spot)]
    if not parts:
        text = f"The model gives {topic} no output and no effect."
        return Answer(text, AnswerVerdict.UNKNOWN, topic.spots, evidence)
    return Answer(f"{topic} {', and '.join(parts)}.", None, topic.spots, evidence)


class Use(NamedTuple):
    """What a step or procedure does with a variable, a data object or a predicate."""

    kind: Kind
    spot: StepRef
    text: str


class DataIndex:
    """The uses of all data in a library, by name."""

    def __init__(self, atlas: Atlas) -> None:
        self.uses: defaultdict[str, list[Use]] = defaultdict(list)
        for whole in map(atlas.spot, atlas.catalog.procedures):
            for spot in (whole, *whole.inside):
                for name, use in _uses(spot):
                    self.uses[name].append(use)
        declared = (each for source in atlas.catalog.sources for each in source.declarations)
        types = (
            str(each.name) for each in declared if each.declares is DeclarationKind.OBJECT_TYPE
        )
        self._idle = LIGHT | _OF_DATA | terms(*types)  # as in "makes a location occupied"
        self._vocabulary = TermVocabulary(word for name in self.uses for word in words(name))

    def named(self, phrase: str, *, in_full: bool) -> Sequence[str]:
        """The names that have all the words of a phrase, and the fewest others."""
        said = [
            (
                word.term in self._idle,
                word.term,
                {s.term for s in self._vocabulary.senses(word)},
            )
            for word in self._vocabulary.read(phrase)
        ]
        misfit = {}
        for name in self.uses:
            own = terms(name)
            hit = own.intersection(term for *_, like in said for term in like)
            if hit and all(own & like or idle for idle, _, like in said):
                misfit[name] = len(own - hit), -sum(term in own for _, term, _ in said)
        least = min(misfit.values(), default=(0, 0))
        return [name for name in misfit if misfit[name] == least and not (in_full and least[0])]

    def users(self, kind: Kind, names: Sequence[str]) -> Answer:
        found = [use for name in names for use in self.uses[name] if use.kind is kind]
        thing = _thing(names)
        asked = f"Where is {thing} {_DONE[kind]}?"
        if not found:
            text = f"The model shows no step by which {thing} is {_DONE[kind]}."
            return Answer(text, AnswerVerdict.UNKNOWN, understood=asked)
        steps = [use.spot for use in found]
        evidence = list(dict.fromkeys(map(_cited, found)))[:MOST_CITED]
        return Answer(
            f"{thing} is {_DONE[kind]} by {listing(steps)}.", None, steps, evidence, asked
        )

    def is_user(self, kind: Kind, names: Sequence[str], topic: Topic) -> Answer:
        everyone = self.users(kind, names)
        if everyone.verdict is AnswerVerdict.UNKNOWN:
            return everyone
        is_one = not set(everyone.steps).isdisjoint((*topic.steps, *topic.procedures))
        verdict = AnswerVerdict.YES if is_one else AnswerVerdict.NO
        asked = f"Is {_thing(names)} {_DONE[kind]} by {topic}?"
        text = f"{verdict.title()}: {everyone.sentence}"
        return Answer(text, verdict, everyone.steps, everyone.evidence, asked, topic.spots)


def _thing(names: Sequence[str]) -> str:
    return listing((f"“{name}”" for name in names), "or")


def _cited(use: Use) -> Evidence:
    spot = use.spot
    agents = listing(spot.procedure.agents(spot.step)) if spot.id else ""
    return Evidence(f"{spot.label}{f', by {agents}' if agents else ''}: {use.text}", spot)


def _uses(spot: StepRef) -> Iterator[tuple[str, Use]]:
    for argument in spot.step.arguments if spot.id else ():
        if isinstance(argument.value, Variable) and argument.direction:
            kind = Kind.MAKERS if argument.direction is Direction.OUT else Kind.USERS
            yield argument.value.name, Use(kind, spot, argument_name(spot, argument))
    if not spot.id:
        yield from _literals(spot, spot.procedure.precondition, Kind.USERS)
    elif isinstance(spot.step, Update) and spot.step.operation in _UPDATING:
        yield from _literals(spot, spot.step.condition, _UPDATING[spot.step.operation])
    elif declared := spot.declaration:
        yield from _literals(spot, declared.precondition, Kind.USERS)
        yield from _literals(spot, declared.effect, Kind.MAKERS)


def _literals(spot: StepRef, condition: Condition | None, kind: Kind) -> Iterator[tuple[str, Use]]:
    """The predicates of a test or an effect. An effect removes those that it denies."""
    pending = [condition] if condition else []
    for each in pending:
        match each:
            case Atom(name) | Not(Atom(name)) if name not in COMPARISONS:
                removing = isinstance(each, Not) and kind is Kind.MAKERS
                yield name, Use(Kind.REMOVERS if removing else kind, spot, worded(each))
            case When(_, effect):
                pending.append(effect)
            case _:
                pending += operands(each)
