"""Answering a question: reading it, finding what it names, and passing that to who knows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

from ppl_rdf.dialog import instructing, ordering, recalling, telling
from ppl_rdf.dialog.answers import (
    Answer,
    Evidence,
    MisreadError,
    UnanswerableError,
    Verdict,
    either,
    without_verdict,
)
from ppl_rdf.dialog.atlas import Atlas, job_name
from ppl_rdf.dialog.cues import by_cues, respelled
from ppl_rdf.dialog.foreseeing import what_if
from ppl_rdf.dialog.grammar import OBLIGED, UNDER_A_CONDITION, Kind, Question, denies, parse
from ppl_rdf.dialog.occurring import fails, goals_of, goes_so, jobs_for, occurs
from ppl_rdf.dialog.quantities import MARKED_QUANTITY, ambiguity, unclear_numbers
from ppl_rdf.dialog.rewording import NEGATION, SUPPOSING
from ppl_rdf.dialog.standing import Standing
from ppl_rdf.dialog.supposing import REQUIREMENT, Supposer, Supposition
from ppl_rdf.dialog.topics import (
    Finder,
    Preference,
    Reading,
    Topic,
    Within,
    has_content,
    nothing_fits,
    prefer_procedures,
    prefer_tasks,
    readings,
    topics,
)
from ppl_rdf.dialog.words import synonyms, tokens, words
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import End
from ppl_rdf.runs.trace import Trace

MAX_LENGTH = 500
"""The most characters in a question."""

_ABOUT_ONE: dict[Kind, tuple[Callable[[Atlas, Topic], Answer], str]] = {
    Kind.HOW: (telling.how, "How is {} done?"),
    Kind.INVOLVED: (telling.involved, "What is involved in {}?"),
    Kind.FIRST: (ordering.first, "What comes first in {}?"),
    Kind.LAST: (ordering.last, "What comes last in {}?"),
    Kind.FAILS: (fails, "Can {} fail?"),
    Kind.AFTER: (ordering.after, "What comes directly after {}?"),
    Kind.BEFORE: (ordering.before, "What comes directly before {}?"),
    Kind.BESIDE: (ordering.beside, "What can run side by side with {}?"),
    Kind.REPEATS: (ordering.repeats, "Can {} occur more than once?"),
    Kind.WHO: (telling.who, "Who does {}?"),
    Kind.NEEDS: (telling.needs, "What does {} need?"),
    Kind.GIVES: (telling.gives, "What does {} give?"),
    Kind.WHEN: (telling.when, "Under what conditions does {} occur?"),
}
_OF_PROCEDURES = (Kind.HOW, Kind.INVOLVED, Kind.FIRST, Kind.LAST, Kind.FAILS)
_ABOUT_TWO: dict[Kind, tuple[Callable[[Atlas, Topic, Topic], Answer], str]] = {
    Kind.PRECEDES: (ordering.precedes, "Does {} come before {}?"),
    Kind.CAN_PRECEDE: (partial(ordering.precedes, possibly=True), "Can {} come before {}?"),
    Kind.MUST_PRECEDE: (ordering.must_precede, "Must {} be done before {}?"),
    Kind.BOTH: (ordering.both, "Can one run have both {} and {}?"),
    Kind.WITHOUT: (ordering.without, "Can {} occur without {}?"),
    Kind.EARLIER: (ordering.earlier, "Which comes first, {} or {}?"),
    Kind.CONCURRENT: (ordering.concurrent, "Can {} run side by side with {}?"),
}
_OCCURRING = {
    Kind.MIGHT: "Might {} occur in {}",
    Kind.MUST: "Is {} required in {}",
    Kind.ALWAYS: "Does {} always occur in {}",
    Kind.OPTIONAL: "Can {} be left out of {}",
}
_ABOUT_A_RUN: dict[Kind, tuple[Callable[[Standing, Topic, str], Answer], str]] = {
    Kind.DID: (recalling.did, "Did {} occur in this run?"),
    Kind.WHY: (recalling.why, "Why did {} occur as it did?"),
    Kind.WHY_NOT: (recalling.why_not, "Why has {} not occurred?"),
}
_CLAUSE = re.compile(rf" (?P<word>{SUPPOSING}|for|with|on) ", re.I)
_SUPPOSED = re.compile(rf",? {SUPPOSING} .+", re.I)
_WANTING = re.compile(r" (?:needs?|requires?|gets?) ", re.I)
_DETAIL = re.compile(r" (?:to|from|by|with|for|at|as|when|while|during|in) ", re.I)
_NEEDING = re.compile(r"\b(?:need|requir|necessar|depend|rely|us(?:e|ing)\b|have to)", re.I)
_UNDERGOING = re.compile(r"(?:\w+ly |always |ever )?(?:be|being|gets?|\w+ed)\b", re.I)
_HELP = (
    "That is not a kind of question that I can answer. Ask how something is done, what comes"
    " after or before it, whether it might or must occur, what happens if…, who does it or what"
    " it needs; and of a run, whether, why or why not."
)


class Adviser:
    """Answers questions about one library. What it looks things up in is built on first use."""

    def __init__(self, catalog: Catalog) -> None:
        self.atlas = Atlas(catalog)
        self.index = self.atlas.index

    @cached_property
    def _supposer(self) -> Supposer:
        return Supposer(self.atlas)

    def ask(self, text: str, run: Trace | None = None) -> Answer:
        """What cannot be understood or is not in the models gets the verdict `UNKNOWN`."""
        return self.answer(read(text, run), run)

    def answer(self, question: Question, run: Trace | None = None) -> Answer:
        said = "; ".join((question.subject, question.other, question.condition, question.text))
        for number in unclear_numbers(said):
            if not self._is_in_a_label(number):
                return Answer(ambiguity(number), Verdict.UNKNOWN)
        standing = Standing(self.atlas, run) if run else None
        try:
            return self._first_answer(question, standing)
        except MisreadError as refusal:
            return self._unconditional(question, standing) or refusal.answer

    def _is_in_a_label(self, text: str) -> bool:
        charts = (procedure.chart for procedure in self.atlas.catalog.procedures.values())
        labels = (
            part.label for chart in charts for parts in (chart.steps, chart.arcs) for part in parts
        )
        return any(text in unclear_numbers(label) for label in labels)

    def _unconditional(self, question: Question, run: Standing | None) -> Answer | None:
        """The refusal of a question that has an "if", and is of a kind that takes none."""
        clause = _SUPPOSED.search(question.text)
        if not clause or question.kind in (*UNDER_A_CONDITION, Kind.INSTRUCTION, Kind.UNKNOWN):
            return None
        text = (
            f"This kind of question cannot take a condition such as “{clause[0].lstrip(', ')}”."
            " Only “might”, “must”, “always”, “optional” and “what if” can."
        )
        bare = parse(question.text[: clause.start()])
        if bare.kind is not question.kind:
            return Answer(text, Verdict.UNKNOWN)
        try:
            found = self._first_answer(bare, run)
        except MisreadError as refusal:
            return refusal.answer
        rest = [Evidence(f"without the condition: {e.sentence}") for e in found.readings or [found]]
        return Answer(text, Verdict.UNKNOWN, evidence=rest)

    def _first_answer(self, question: Question, run: Standing | None) -> Answer:
        """By the first reading that makes sense. Raises `MisreadError` if none does."""
        refusals = []
        for reading in self._attempts(question):
            muddled = reading.negated and reading.kind not in (Kind.WHY_NOT, Kind.WHAT_IF)
            try:
                found = self._answers(reading, run)
                # To "is it not required?", a yes or a no could be taken both ways.
                return either(map(without_verdict, found) if muddled else found)
            except MisreadError as refusal:
                refusals.append(refusal)
            except UnanswerableError as refusal:
                return refusal.answer
        raise refusals[0]

    def _attempts(self, question: Question) -> Iterator[Question]:
        """The ways to read a sentence: by its form, then without typing errors, then by cues."""
        if question.kind is Kind.INSTRUCTION:  # the form that fits anything
            yield from by_cues(question.text)
        yield question
        if (text := respelled(question.text, self._is_known)) != question.text:
            yield parse(text)
        yield from by_cues(text)

    def _is_known(self, token: str) -> bool:
        return all(
            word.term in synonyms() or self.index.mentions(word.term) for word in words(token)
        )

    def _answers(self, question: Question, run: Standing | None) -> Iterator[Answer]:
        """One for each reading, best first. There is at least one."""
        kind, subject = question.kind, question.subject
        if run and kind in _ABOUT_A_RUN:
            return self._recalled(question, run)
        if run and kind is Kind.PROGRESS:
            return iter([replace(recalling.progress(run), understood="How does the run stand?")])
        if run and kind is Kind.INSTRUCTION:
            return self._instructed(subject, run)
        if kind is Kind.DUTIES and (found := telling.duties(self.atlas, subject)):
            return iter([found])
        if kind is Kind.WHAT_IF:
            return self._foreseen(question.condition, run)
        if kind in _ABOUT_TWO:
            return self._compared(question, run)
        if kind in _OCCURRING:
            return self._occurring(question, run)
        if kind in (Kind.DID, Kind.PROGRESS):
            raise UnanswerableError("That is a question about a run, and none was given.")
        if kind in (Kind.UNKNOWN, Kind.BEYOND):
            raise (MisreadError if kind is Kind.UNKNOWN else UnanswerableError)(_HELP)
        general = {Kind.WHY: Kind.WHEN, Kind.WHY_NOT: Kind.WHEN}.get(kind, kind)
        return self._told(general if general in _ABOUT_ONE else Kind.HOW, subject, run)

    def _readings(self, phrase: str, run: Standing | None, find: Finder) -> Sequence[Reading]:
        """The procedures of a run are looked in first."""
        near = readings(self.atlas, phrase, find, run.within) if run else ()
        return near or readings(self.atlas, phrase, find)

    def _finder(self, prefer: Preference) -> Finder:
        """An answer must account for every word of the question."""
        return lambda phrase, within: [
            topic for topic in topics(self.atlas, phrase, within, prefer) if not topic.missed
        ]

    def _exactly(self, phrase: str, within: Within) -> Sequence[Topic]:
        return self._finder(prefer_tasks)(phrase, within)

    def _told(self, kind: Kind, phrase: str, run: Standing | None) -> Iterator[Answer]:
        tell, template = _ABOUT_ONE[kind]
        prefer = run.prefer_future if run else prefer_tasks
        find = self._finder(prefer_procedures if kind in _OF_PROCEDURES else prefer)
        found = self._readings(phrase, run, find)
        if kind in _OF_PROCEDURES and not has_content(phrase):
            found = [each for each in found if each.topic.procedures] or self._only_job()
        if denies(phrase) and kind not in (Kind.WHEN, Kind.REPEATS):
            # What follows when a bill is not paid is not what follows paying it.
            found = [each for each in found if denies(each.topic.name)]
        named = any(each.topic.procedures or _shares_a_word(each.topic, phrase) for each in found)
        if kind is Kind.HOW and not named and (theirs := telling.duties(self.atlas, phrase)):
            yield theirs  # "the tasks of the clerk" are not those whose notes speak of a clerk
            return
        if not found:
            raise nothing_fits(self.atlas, phrase)
        if (
            kind in (Kind.HOW, Kind.AFTER)
            and _is_end(found[0].topic)
            and self._supposer.suppose(phrase)
        ):
            # "After the invoice is rejected" is about that answer, not the end named for it.
            yield from self._foreseen(phrase, run)
            return
        for topic, scope in found:
            if scope and not set(self.atlas.below(scope.procedures)) & {s.ref for s in topic.spots}:
                raise UnanswerableError(f"{topic} is no part of {scope}.")
            recalled = recalling.who_did(run, topic) if run and kind is Kind.WHO else None
            yield _understood(recalled or tell(self.atlas, topic), template, topic)

    def _only_job(self) -> Sequence[Reading]:
        """What "the process" can mean: any job that nothing calls."""
        busy = (each for each in self.atlas.catalog.procedures.values() if each.chart.tasks)
        jobs = self.atlas.tops(map(self.atlas.spot, islice(busy, 100)))
        return [Reading(Topic(job_name(job), (), job, 1)) for job in jobs]

    def _compared(self, question: Question, run: Standing | None) -> Iterator[Answer]:
        compare, template = _ABOUT_TWO[question.kind]
        sides = [
            self._side(question, question.subject, run),
            self._side(question, question.other, run),
        ]
        pairs = [(one, other) for one in sides[0] for other in sides[1] if one != other]
        together = [pair for pair in pairs if self._meet(*pair)] or pairs[:1]
        if not together:
            raise UnanswerableError(f"Both halves of that seem to name {sides[0][0]}.")
        for one, other in together:
            yield _understood(compare(self.atlas, one, other), template, one, other)

    def _side(self, question: Question, phrase: str, run: Standing | None) -> Sequence[Topic]:
        found = [each.topic for each in self._readings(phrase, run, self._exactly)]
        if question.kind is Kind.CONCURRENT and (len(found) != 1 or prefer_tasks(found[0]) < 1):
            # In "the van and the lorry are loaded", both sides have the last word.
            shared = self._exactly(f"{phrase} {question.other.rpartition(' ')[2]}", None)
            found = list(shared) if len(shared) == 1 else found
        if not found:
            raise nothing_fits(self.atlas, phrase)
        return found

    def _meet(self, one: Topic, other: Topic) -> bool:
        ones, others = (self.atlas.above(s.whole for s in each.spots) for each in (one, other))
        return not set(ones).isdisjoint(others)

    def _foreseen(self, clause: str, run: Standing | None) -> Iterator[Answer]:
        found = self._supposer.suppose(clause, run.within) if run else ()
        found = found or self._supposer.suppose(clause) or self._supposed_in(clause)
        if not found:
            raise _untested(clause)
        for supposed in found:
            understood = f"What follows in {supposed.spots[0].whole} if {supposed}?"
            yield replace(what_if(self.atlas, supposed), understood=understood)

    def _supposed_in(self, clause: str) -> Sequence[Supposition]:
        """For "it is overdue, in the refund process"."""
        for cut in re.finditer(r" (?:in|during|when|while) ", clause, re.I):
            inner, outer = clause[: cut.start()], clause[cut.end() :]
            for scope in topics(self.atlas, outer, None, prefer_procedures, steps=False):
                found = self._supposer.suppose(inner, self.atlas.below(scope.procedures))
                if found and not scope.missed:
                    return found
        return ()

    def _occurring(self, question: Question, run: Standing | None) -> Iterator[Answer]:
        def find(phrase: str, within: Within) -> Sequence[Topic]:
            steps = [each for each in self._exactly(phrase, within) if _may_occur(each, phrase)]
            wanted = _NEEDING.search(question.subject) and not (
                steps and steps[0].score >= REQUIREMENT
            )
            return (wanted and self._supposer.requirements(phrase, within)) or steps

        # That the agent is the right one does not settle whether it must, or always does.
        plain = question.kind is Kind.MUST and not re.search(OBLIGED, question.text, re.I)
        done = self._done_by(question.subject)
        if done and (plain or done.verdict is Verdict.NO):
            return iter([done])
        refusal = None
        best: Sequence[tuple[Reading, Supposition | None]] = ()
        for phrase, clause in _clauses(question):
            found = self._readings(phrase, run, find)
            cases = [(each, supposed) for each in found for supposed in self._given(each, clause)]
            if cases and (not best or cases[0][0].score > best[0][0].score):
                best, asked = cases, phrase
            refusal = _untested(clause) if found and clause else refusal
        if best:
            return self._occurrences(question, asked, best, run)
        ways = () if question.condition else self._supposer.suppose(question.subject)
        if choices := [a for way in ways if (a := goes_so(self.atlas, question.kind, way, None))]:
            return iter(choices)
        raise refusal or nothing_fits(self.atlas, question.subject)

    def _done_by(self, phrase: str) -> Answer | None:
        """The answer to "does the clerk archive it?", if the phrase has a doer and a task."""
        rest, by, doer = phrase.rpartition(" by ")
        said = phrase.split()
        cuts = [(" ".join(said[:n]), " ".join(said[n:])) for n in range(1, min(len(said), 5))]
        for agent, action in [(doer, rest)] if by else reversed(cuts):
            if not telling.duties(self.atlas, agent) or (not by and _UNDERGOING.match(action)):
                continue
            found = self._exactly(action, None)
            # In "does the customer form need signing?", the customer is part of the task's name.
            if len(found) == 1 and (by or not _shares_a_word(found[0], agent)):
                done = telling.done_by(self.atlas, found[0], agent)
                return done and _understood(done, f"Is {{}} done by {_literal(agent)}?", found[0])
        return None

    def _given(self, reading: Reading, clause: str) -> Sequence[Supposition | None]:
        if not clause:
            return [None]
        jobs = jobs_for(self.atlas, reading, None)
        found = self._supposer.suppose(clause, self.atlas.below(w for job in jobs for w in job))
        return [each for each in found if not each.absent]

    def _occurrences(
        self,
        question: Question,
        phrase: str,
        cases: Iterable[tuple[Reading, Supposition | None]],
        run: Standing | None,
    ) -> Iterator[Answer]:
        kind = question.kind
        choices: dict[str, Answer] = {}
        for reading, supposed in cases:
            for job in jobs_for(self.atlas, reading, supposed):
                asked = _OCCURRING[kind].format("{}", _literal(job_name(job)))
                asked += f", if {_literal(str(supposed))}?" if supposed else "?"
                found = occurs(self.atlas, kind, reading.topic, job, supposed)
                if run and not reading.topic.is_condition:
                    now = recalling.outlook(run, reading.topic)
                    found = replace(found, evidence=[*found.evidence, now])
                yield _understood(found, asked, reading.topic)
                # "Approve loan" may always occur, though "Approved?" can be answered no.
                for way in self._supposer.suppose(phrase, self.atlas.below(job))[:1]:
                    choice = goes_so(self.atlas, kind, way, supposed)
                    if choice and (question.negated or choice.verdict is not found.verdict):
                        choices[choice.understood] = choice
        yield from choices.values()

    def _recalled(self, question: Question, run: Standing) -> Iterator[Answer]:
        recall, template = _ABOUT_A_RUN[question.kind]
        prefer = {Kind.WHY_NOT: run.prefer_future, Kind.WHY: run.prefer_past}
        find = self._finder(prefer.get(question.kind, prefer_tasks))
        subject = question.subject
        cuts = [(subject[: m.start()], subject[m.start() + 1 :]) for m in _DETAIL.finditer(subject)]
        best: Sequence[Topic] = ()
        for phrase, rest in ((subject, ""), *reversed(cuts)):
            found = [r.topic for r in readings(self.atlas, phrase, find, run.within)]
            if found:
                # "To my office" is a value, even where the step has an $office.
                valued = (
                    rest.startswith(("to ", "from ")) and best and found[0].score > best[0].score
                )
                if valued or not best:
                    best, detail = found, rest
        answers = [_understood(recall(run, topic, detail), template, topic) for topic in best]
        if question.kind is Kind.DID and not question.negated:
            for supposed in self._supposer.suppose(subject, run.within)[:1]:
                found_so = recalling.was_so(run, supposed)
                if found_so and not answers:
                    return iter([found_so])
                # "Approve loan" is done even in a run where "Loan approved?" is answered no.
                differs = found_so and found_so.verdict is not answers[0].verdict
                if found_so and differs and supposed.in_full:
                    return iter([found_so, *answers])
        if not answers:
            raise nothing_fits(self.atlas, subject, run.within)
        return iter(answers)

    def _instructed(self, text: str, run: Standing) -> Iterator[Answer]:
        if re.match(rf"(?:\w+ )?{NEGATION}|(?:skip|stop|omit) ", text, re.I):
            raise UnanswerableError("An instruction can change an argument, but not drop a step.")
        for order in instructing.orders(text):
            found = topics(self.atlas, order.subject, run.within, run.prefer_future)
            if found and not found[0].missed:
                return iter([instructing.instruct(run, found, order)])
        raise nothing_fits(self.atlas, text, run.within)


def read(text: str, run: Trace | None, previous: Question | None = None) -> Question:
    if not text.strip():
        raise InputError.at("the question is empty")
    if len(text) > MAX_LENGTH:
        raise InputError.at(f"a question can have at most {MAX_LENGTH} characters")
    return parse(text, previous, paused=bool(run and run.activations))


def _clauses(question: Question) -> Iterator[tuple[str, str]]:
    """The ways to cut a question into what it asks about and what it supposes."""
    subject = question.subject
    if question.condition:
        yield subject, question.condition
        return
    yield subject, ""
    for cut in _CLAUSE.finditer(subject):
        denial = "not " if cut["word"].lower() == "unless" else ""
        yield subject[: cut.start()], denial + subject[cut.end() :]
    for cut in _WANTING.finditer(subject):  # "Do large orders need a check?"
        yield subject[cut.end() :], subject[: cut.start()]
    if amount := MARKED_QUANTITY.search(subject):
        yield MARKED_QUANTITY.sub("", subject, count=1), amount[0]


def _shares_a_word(topic: Topic, phrase: str) -> bool:
    return not {word.term for word in words(topic.name)}.isdisjoint(w.term for w in words(phrase))


def _is_end(topic: Topic) -> bool:
    return bool(topic.steps) and all(isinstance(spot.step, End) for spot in topic.steps)


def _may_occur(topic: Topic, phrase: str) -> bool:
    """Whether it is a step at all, and the question is not whether it comes first."""
    return bool(topic.steps or topic.procedures[0].procedure.cue) and (
        "first" not in tokens(phrase) or "first" in tokens(topic.name)
    )


def _untested(clause: str) -> MisreadError:
    return MisreadError(f"No test or event in the models fits “{clause.strip()}”.")


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _understood(answer: Answer, template: str, *about: Topic) -> Answer:
    return replace(answer, understood=template.format(*about), subject=goals_of(about[0]))
