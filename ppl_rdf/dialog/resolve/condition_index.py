"""Everything that a library tests or waits for, with the words in which people would say it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.behaviour.game.splits import arc_tests
from ppl_rdf.dialog.answer import StepRef
from ppl_rdf.dialog.parse.lexicon import NEGATION, denies
from ppl_rdf.dialog.parse.quantities import Bounds, bounds
from ppl_rdf.model.conditions import (
    COMPARISONS,
    And,
    Answer,
    Atom,
    Condition,
    OpaqueCondition,
    condition_variables,
    operands,
)
from ppl_rdf.model.mentions import step_conditions
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import End, Handler, Operation, Start, Step, TriggerKind, Update, Wait
from ppl_rdf.model.terms import LIST, Compound, Constant, Symbol, Term, Variable, term_variables
from ppl_rdf.text.timers import period
from ppl_rdf.text.words import Word, terms, tokens, word_set, words

_YES, _NO = word_set("yes y true ja oui"), word_set("no n false nein non")
_DENYING_CODE = lazy_pattern(r"!|<>|\bfalse\b|\bnull\b|[eE]mpty\b|\bne\b")
_JOINING_CODE = lazy_pattern(r"&&|\|\||\b(?:and|or)\b(?=\s*(?:!|not\b))")
OUT_OF = r"(?<!come )(?<!comes )(?<!came )(?<!get )(?<!gets )\b(?:r[ua]ns? )?out of\b"
"""A denial with no "not" in it: "out of stock"."""

UNMET = ("response", "answer", "reply", "time")
"""What a timer says the lack of: "there is no response", "it is not done in time"."""

_CALLED = {
    TriggerKind.FAILURE: ("failure", "failed"),
    TriggerKind.TIMER: ("late", "timeout", "expires", "too long", "deadline", *UNMET),
    TriggerKind.CANCEL: ("cancelled",),
    TriggerKind.ESCALATION: ("escalated",),
}


class IndexedCondition(NamedTuple):
    """A test or, with no `condition`, an event. Its `core` words say that it holds or happens."""

    spot: StepRef
    condition: Condition | None
    core: frozenset[Word]
    extra: frozenset[Word] = frozenset()  # its variables, their types, its documentation
    near: frozenset[Word] = frozenset()  # the names of its procedure and of the step before
    negative: bool = False  # its core words say the opposite: the answer "no" to "Approved?"
    required: bool = False  # the step or procedure cannot go on unless it holds
    amount: Term | None = None  # what it compares with a number
    generic: bool = False  # its core would fit any event of its kind, so the host must be named
    bounds: Bounds = frozenset()  # the comparisons in a label, which its words do not show
    variables: frozenset[str] = frozenset()  # the terms for what a predicate is said of
    predicate: str = ""  # the term for what a question asks: "complete" in "Data complete?"
    deciders: frozenset[Word] = frozenset()  # the names of those who make a choice


def _words(*texts: str) -> frozenset[Word]:
    return frozenset(word for text in texts for word in words(text))


def indexed_conditions(whole: StepRef) -> Iterator[IndexedCondition]:
    """The tests and events of one procedure, in the order of its steps."""
    procedure = whole.procedure
    chart = procedure.chart
    if procedure.precondition is not None:
        yield from _tested(whole, [procedure.precondition], _words(procedure.name), needed=True)
    for step in chart.steps:
        chosen = [test for arc in chart.exits(step) for test in arc_tests(chart, step, arc)]
        spot = whole.sibling(step.id)
        asserting = isinstance(step, Update) and step.operation is not Operation.CONTEXT
        own = [] if asserting else step_conditions(step)
        own += filter(None, [spot.declared_precondition])
        if chosen or own or isinstance(step, Handler | Wait | Start):
            earlier = [chart[arc.source] for arc in chart.incoming[step.id]]
            near = _words(procedure.name, *(each.label for each in earlier))
            needed = getattr(step, "repeat", None) is None and not isinstance(step, Handler)
            if chosen:
                agents = (agent for each in earlier for agent in procedure.agents(each))
                deciders = _words(*map(str, agents))
                tests = _tested(spot, chosen, near | _words(step.label), needed=False)
                yield from (each._replace(deciders=deciders) for each in tests)
            yield from _tested(spot, own, near, needed=needed)
            yield from _events(spot, near)


def _tested(
    spot: StepRef, tests: Iterable[Condition], near: frozenset[Word], *, needed: bool
) -> Iterator[IndexedCondition]:
    pending = [(test, needed) for test in dict.fromkeys(tests)][::-1]
    while pending:
        condition, required = pending.pop()
        match condition:
            case Answer():
                yield from (each._replace(near=near) for each in _answers(spot, condition))
            case Atom():
                yield _atom(spot, condition)._replace(near=near, required=required)
            case OpaqueCondition(text):
                parts = _JOINING_CODE.split(text)
                signs = {_is_negative(part, len(_DENYING_CODE.findall(part))) for part in parts}
                if len(signs) == 1:  # words cannot pick a side of what both asserts and denies
                    yield _labelled(spot, condition, text)._replace(near=near, negative=signs.pop())
            case _:
                still = required and isinstance(condition, And)
                pending += [(part, still) for part in reversed(operands(condition))]


def _is_negative(name: str, denials: int = 0) -> bool:
    """Two denials cancel out, as in `notReady == false`."""
    return (len(re.findall(f"{NEGATION}|{OUT_OF}", " ".join(tokens(name)))) + denials) % 2 == 1


def _denies(label: str) -> bool:
    return denies(label) or _is_negative(label)


def _answers(spot: StepRef, test: Answer) -> Iterator[IndexedCondition]:
    """ "Green (no risk)" gives one answer in two ways."""
    for label in filter(tokens, dict.fromkeys([test.answer, *re.split(r"[()]", test.answer)])):
        answer = " ".join(tokens(label))
        if answer in _YES | _NO:
            asked = _labelled(spot, test, test.question)
            yield asked._replace(negative=_is_negative(test.question, answer in _NO))
        elif "(" not in label or not denies(label):
            extra = _words(test.question, "" if denies(label) else test.answer)
            yield _labelled(spot, test, label)._replace(extra=extra)


def _labelled(spot: StepRef, test: Condition, label: str) -> IndexedCondition:
    said = words(label)
    # A participle, wherever it stands, else the last word: "Approved by client?", "Data valid?".
    predicate = next((w.term for w in said if w.text.endswith("ed")), "")
    return IndexedCondition(
        spot,
        test,
        frozenset(said),
        negative=_denies(label),
        bounds=bounds(label),
        predicate=predicate or (said[-1].term if said else ""),
    )


def _atom(spot: StepRef, atom: Atom) -> IndexedCondition:
    names = list(condition_variables(atom))
    types = (
        str(p.object_type) for p in spot.procedure.parameters if p.name in names and p.object_type
    )
    extra = _words(*names, *types)
    constants = [text for term in atom.arguments if (text := _text(term))]
    if atom.predicate not in COMPARISONS or len(atom.arguments) != 2:
        package = spot.catalog.by_path[spot.ref.source].package
        declared = spot.catalog.signatures.get(Name(atom.predicate, package))
        extra |= _words(declared.comment if declared else "")
        core = _words(atom.predicate, *constants)
        negative, variables = _denies(atom.predicate), terms(*names)
        return IndexedCondition(spot, atom, core, extra, negative=negative, variables=variables)
    subject, value = sorted(atom.arguments, key=lambda term: not any(term_variables(term)))
    unequal = atom.predicate == "!="

    def flag(*, holds: bool) -> IndexedCondition:
        negative = _is_negative(" ".join(names), unequal + (not holds))
        return IndexedCondition(spot, atom, _words(*names), extra, negative=negative)

    match value:
        case Constant(bool(holds)):
            return flag(holds=holds)
        case Constant(int() | float()):
            core = _words(*names, subject.functor if isinstance(subject, Compound) else "")
            return IndexedCondition(spot, atom, core, extra, amount=subject)
        case Compound(functor, ()) if functor == LIST:
            return flag(holds=False)
        case _ if (text := _text(value).lower()) in _YES | _NO:
            return flag(holds=text in _YES)
        case Variable() if atom.predicate in ("=", "!="):
            return IndexedCondition(spot, atom, _words("equal", "same"), extra, negative=unequal)
    ordered = atom.predicate not in ("=", "!=")
    negative = _is_negative(" ".join(constants), unequal)
    core = _words() if ordered else _words(*constants)
    return IndexedCondition(spot, atom, core, extra, negative=negative)


def _text(term: Term) -> str:
    match term:
        case Symbol(text) | Constant(str(text)):
            return text
    return ""


def _events(spot: StepRef, near: frozenset[Word]) -> Iterator[IndexedCondition]:
    step, chart = spot.step, spot.procedure.chart
    if not isinstance(step, Handler | Wait | Start) or not (step.triggers or step.label):
        return
    kinds = [trigger.kind for trigger in step.triggers]
    if TriggerKind.COMPENSATION in kinds or TriggerKind.LINK in kinds:
        return
    host = step.host if isinstance(step, Handler) else ""
    inside: list[Step] = (
        [s for s in chart.steps if host in (s.id, *chart.enclosing(s))] if host else []
    )
    hosts = _words(*(each.label for each in inside))
    names = (period(trigger.name) or trigger.name for trigger in step.triggers)
    for name in filter(None, (step.label, *names)):
        yield IndexedCondition(spot, None, _words(name), hosts, near, _denies(name))
    for arc in () if step.label else chart.exits(step):
        # An unnamed handler is often named by the end that it leads to.
        if isinstance(step, Handler) and isinstance(end := chart[arc.target], End) and end.label:
            yield IndexedCondition(spot, None, _words(end.label), hosts, near, _denies(end.label))
    after = [words(chart[arc.target].label) for arc in chart.exits(step)]
    for name in (name for kind in kinds for name in _CALLED.get(kind, ())):
        # What leads to "Report failed payment" is a failure of the payment.
        told = (
            word for label in after if terms(name) & {w.term for w in label} for word in label[1:]
        )
        extra = (hosts or near).union(told)
        yield IndexedCondition(spot, None, _words(name), extra, near, generic=True)
