"""Instructions to a paused run: the future step that they mean, and the argument they change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.dialog.answer import Answer, AnswerVerdict, Evidence, StepRef, either, listing
from ppl_rdf.dialog.answers.conditions import guard, provided, worded
from ppl_rdf.dialog.answers.may_must import prospect
from ppl_rdf.dialog.answers.run_state import RunState
from ppl_rdf.dialog.parse.lexicon import LIGHT, ROLES
from ppl_rdf.dialog.parse.quantities import QUANTITY, quantity
from ppl_rdf.dialog.resolve.topics import Topic
from ppl_rdf.model.conditions import And, Atom, Condition, Or
from ppl_rdf.model.steps import Task
from ppl_rdf.model.terms import Argument, Constant, Direction, Symbol, Term, Variable, term_text
from ppl_rdf.runs.trace import Instruction
from ppl_rdf.text.outline import sentence
from ppl_rdf.text.words import Word, stem, terms, tokens, words

_PREPOSITION = lazy_pattern(rf" ({'|'.join(ROLES)}) ", re.I)
_INSTEAD = lazy_pattern(
    r",? (?:and |but )?(?:not|instead of|rather than) (?:(?:to|from|by) )?", re.I
)
_SETTING = lazy_pattern(r"(?:set|change|switch|make) (?P<subject>.+?) to (?P<value>.+)", re.I)
_USING = lazy_pattern(r"use (?P<value>.+?) (?:as|for|when|to) (?P<subject>.+)", re.I)
_ASIDE = lazy_pattern(r" (?:that |which )?(?:you|we|i) (?:have |will )?\w+$", re.I)
_VALUED = lazy_pattern(r" (?:to|from|by) (?:my |our |[A-Z\d])")
_OWN = lazy_pattern(r"(?:my|our|his|her|their) ", re.I)

Values = Mapping[str, Term]


class Order(NamedTuple):
    """One way to take an instruction: "<subject> <preposition> <value>, not <replaced>"."""

    subject: str
    preposition: str = ""
    value: str = ""
    replaced: str = ""


def orders(text: str) -> Iterator[Order]:
    """The ways to take a sentence, those with the longest subject first."""
    text, *replaced = _INSTEAD.split(re.sub(r",? instead$", "", text), maxsplit=1)
    old = "".join(replaced)
    if not old and not _VALUED.search(text):
        yield Order(_ASIDE.sub("", text))
    for form in (_SETTING, _USING):
        if found := form.fullmatch(text):
            yield Order(found["subject"], "", found["value"], old)
    for cut in reversed(list(_PREPOSITION.finditer(text))):
        yield Order(_ASIDE.sub("", text[: cut.start()]), cut[1].lower(), text[cut.end() :], old)
    if name := re.fullmatch(r"(\w+) ((?:[A-Z]\S*\s?)+?)(?: for (.+))?", text):  # "Ask Joe for it"
        yield Order(f"{name[1]} {name[3] or ''}", "from", name[2].strip(), old)


class _Change(NamedTuple):
    spot: StepRef
    argument: Argument
    expected: Term | None  # what it would be, as far as the run can tell now
    under: StepRef | None  # the call that the words named, if the step is inside it


def instruct(run: RunState, named: Sequence[Topic], order: Order) -> Answer:
    """Where the words fit several topics, the argument may tell which is meant."""
    spots = {spot for topic in named for spot in topic.spots}
    coming = [spot for spot in run.future if spot in spots]
    if not coming:
        topic = named[0]
        state = "has already begun" if run.occurrences(topic.spots) else "can no longer occur"
        evidence = [Evidence(spot.label, spot) for spot in topic.spots]
        text = f"{topic} {state} in this run, so nothing about it can be changed."
        return Answer(text, AnswerVerdict.UNKNOWN, topic.spots, evidence)
    if not order.value:
        groups = ([spot for spot in coming if spot in topic.spots] for topic in named)
        return either(_pointing(run, group) for group in groups if group)
    scored = [(_fitness(run, change, order), change) for change in _changes(run, coming)]
    best = max((score for score, _ in scored), default=0)
    if not best:
        roles = listing((change.argument.role for _, change in scored), "or")
        hint = f" Name its role: {roles}." if roles else " It takes none."
        text = (
            f"That is {_future(run, coming[0])}, but I cannot tell which argument is meant.{hint}"
        )
        return Answer(text, AnswerVerdict.UNKNOWN, coming, [Evidence(s.label, s) for s in coming])
    return either(_changing(run, change, order) for score, change in scored if score == best)


def _pointing(run: RunState, coming: Sequence[StepRef]) -> Answer:
    evidence = [Evidence(sentence(s.step) if s.id else s.label, s) for s in coming]
    understood = f"Go on to {coming[0]}."
    return Answer(f"That is {_future(run, coming[0])}.", None, coming, evidence, understood, coming)


def _future(run: RunState, spot: StepRef) -> str:
    roots = [run.spot(each) for each in run.trace.occurrences if each.parent is None]
    certain = any(prospect(run.atlas, [root], [spot]).must for root in dict.fromkeys(roots))
    return f"the {'' if certain else 'possible '}future step {spot}"


def _changing(run: RunState, change: _Change, order: Order) -> Answer:
    spot, role = change.spot, change.argument.role
    value, remark = _value(run, order.value, change.expected)
    under = f", under {change.under}" if change.under else ""
    instead = f", not {term_text(change.expected)}" if change.expected else ""
    text = f"That is {_future(run, spot)}{under}: its {role} becomes {term_text(value)}{instead}."
    route = filter(None, (change.under, spot))
    evidence = [Evidence(sentence(each.step) + provided(guard(each)), each) for each in route]
    return Answer(
        text,
        steps=[spot, *([change.under] if change.under else [])],
        evidence=[*evidence, *([Evidence(remark)] if remark else [])],
        understood=f"Set the {role} of {spot} to {term_text(value)}.",
        subject=[spot],
        instruction=Instruction(spot.ref, spot.id, role, value),
    )


def _value(run: RunState, text: str, expected: Term | None) -> tuple[Term, str]:
    """A number, what a belief gives for "my home address", or else the words themselves."""
    if (number := QUANTITY.fullmatch(text)) and not (number["sign"] or number["bound"]):
        return Constant(quantity(number).number), ""
    if not _OWN.match(text):
        plain = re.sub(r"^the ", "", text, flags=re.I)
        return Symbol(plain) if isinstance(expected, Symbol) else Constant(plain), ""
    said = terms(text)
    given = {each.value for active in run.trace.activations for each in active.variables}
    fitting = []
    for fact in run.trace.beliefs:
        *known, value = fact.arguments or (None,)
        own = terms(fact.predicate, *map(term_text, known))
        if value and value != expected and given & {*known} and len(said & own) > len(said) / 2:
            fitting.append((value, f"from the belief {worded(fact)}"))
    if len(fitting) == 1:
        return fitting[0]
    return Constant(text), f"No belief says what “{text}” is, so the value is those words."


def _changes(run: RunState, coming: Sequence[StepRef]) -> Iterator[_Change]:
    """The inputs of the steps that were named, and of the tasks inside those."""
    expected = _expectations(run)
    for named in coming:
        inner = run.atlas.below(run.atlas.callees(named) if named.id else [named])
        tasks = (task for ref in inner for task in run.atlas.tasks(run.atlas.spot(ref)))
        for spot in dict.fromkeys((named, *tasks)):
            for argument in spot.step.arguments if spot.id else ():
                if argument.direction is not Direction.OUT:
                    value = _evaluated(argument.value, expected.get(spot.whole, {}))
                    under = named if spot != named and named.id else None
                    yield _Change(spot, argument, value, under)


def _fitness(run: RunState, change: _Change, order: Order) -> float:
    """How plainly an order speaks of an argument. 0 if nothing points to it."""
    spot, argument = change.spot, change.argument
    name = argument.value.name if isinstance(argument.value, Variable) else ""
    kinds = (str(p.object_type or "") for p in spot.procedure.parameters if p.name == name)
    own = terms(argument.role, name, *kinds)
    label = terms(spot.label, str(change.under or ""))

    def mentions(said: Sequence[Word]) -> bool:
        senses = (
            run.atlas.index.vocabulary.senses(word) for word in said if word.term not in LIGHT
        )
        return any(sense.term in own for each in senses for sense in each[:1])

    is_old = change.expected and tokens(term_text(change.expected)) == tokens(order.replaced)
    by_role = stem(argument.role.lower()) in map(stem, ROLES.get(order.preposition, ()))
    named = not order.preposition and mentions(
        [w for w in words(order.subject) if w.term not in label] or words(order.subject)
    )
    fitness = 8 * bool(is_old) + 4 * named + 2 * by_role + mentions(words(order.value))
    # Among equals: the step that was named, then one that present beliefs would give a value.
    return fitness and fitness + (0 if change.under else 0.5) + (0.25 if change.expected else 0)


def _evaluated(term: Term, values: Values) -> Term | None:
    if isinstance(term, Variable):
        return values.get(term.name)
    return term if isinstance(term, Constant | Symbol) else None


def _expectations(run: RunState) -> Mapping[StepRef, Values]:
    """The values of the variables of running and future procedures, on present beliefs."""
    found: dict[StepRef, Values] = {}
    for active in run.trace.activations:
        whole = run.spot(run.trace.occurrences[active.occurrence])
        found[whole] = {each.variable: each.value for each in active.variables}
    for spot in run.future:
        if spot.id and isinstance(spot.step, Task) and spot.whole in found:
            actuals = [_evaluated(each.value, found[spot.whole]) for each in spot.step.arguments]
            for callee in run.atlas.callees(spot):
                cue = callee.procedure.cue
                pairs = zip(cue.arguments if cue else (), actuals, strict=False)
                passed = {f.value.name: a for f, a in pairs if a and isinstance(f.value, Variable)}
                found.setdefault(callee, _believed(run, callee, passed))
    return found


def _believed(run: RunState, whole: StepRef, given: Values) -> Values:
    """The values, with those that exactly one belief gives for a test of the procedure."""
    procedure, values = whole.procedure, dict(given)
    tests: list[Condition | None] = [
        procedure.precondition,
        *(a.condition for a in procedure.chart.arcs),
    ]
    for test in tests:
        for atom in test.operands if isinstance(test, And | Or) else (test,):
            if isinstance(atom, Atom):
                known = [_evaluated(term, values) for term in atom.arguments]
                facts = [fact for fact in run.trace.beliefs if _agrees(fact, atom.predicate, known)]
                for fact in facts if len(facts) == 1 and any(known) else ():
                    pairs = zip(atom.arguments, fact.arguments, strict=True)
                    values |= {
                        term.name: value for term, value in pairs if isinstance(term, Variable)
                    }
    return values


def _agrees(fact: Atom, predicate: str, known: Sequence[Term | None]) -> bool:
    if fact.predicate != predicate or len(fact.arguments) != len(known):
        return False
    return all(mine in (None, theirs) for mine, theirs in zip(known, fact.arguments, strict=True))
