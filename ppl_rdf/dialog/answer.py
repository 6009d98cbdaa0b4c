"""An answer: a sentence, the steps that it is about, and its evidence with source lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from ppl_rdf.behaviour.report_format import Json, indent
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.sources import Cue, Declaration, Procedure
from ppl_rdf.model.steps import ProcedureRef, Step, Task
from ppl_rdf.model.terms import term_text
from ppl_rdf.runs.trace import Instruction
from ppl_rdf.text.outline import sentence

MOST_CITED = 40
_MOST_READINGS = 3
_MOST_COMPARED = 12
_MOST_LISTED = 8


class AnswerVerdict(StrEnum):
    YES = "yes"
    NO = "no"
    SOMETIMES = "sometimes"
    UNKNOWN = "unknown"  # the models do not say, or the question was not understood


@dataclass(frozen=True, order=True)
class StepRef:
    """A step or, where `id` is "", a whole procedure."""

    catalog: Catalog = field(compare=False, repr=False)
    ref: ProcedureRef
    id: str = ""

    def __str__(self) -> str:
        return f"“{self.label}”"

    @property
    def procedure(self) -> Procedure:
        return self.catalog.procedures[self.ref]

    @property
    def step(self) -> Step:
        return self.procedure.chart[self.id]

    @property
    def whole(self) -> "StepRef":
        return self.sibling("")

    def sibling(self, step: str) -> "StepRef":
        """Another step of the same procedure."""
        return StepRef(self.catalog, self.ref, step)

    @property
    def inside(self) -> Sequence["StepRef"]:
        """The steps of a procedure or a scope, at any depth."""
        chart = self.procedure.chart
        return [self.sibling(step.id) for step in chart.steps if self.id in chart.enclosing(step)]

    @property
    def label(self) -> str:
        return (self.step.label or sentence(self.step)) if self.id else self.procedure.name

    @property
    def declaration(self) -> Declaration | None:
        """That of a task's action, or of the action that a procedure is for."""
        source = self.step if self.id else self.procedure.cue
        if isinstance(source, Task | Cue):
            return self.catalog.signatures.get(source.event_type)
        return None

    @property
    def declared_precondition(self) -> Condition | None:
        return self.declaration.precondition if self.declaration else None

    @property
    def line(self) -> int:
        return (self.step if self.id else self.procedure).position.line

    @property
    def place(self) -> str:
        file = self.catalog.file(self.procedure)
        return f"{file}:{self.line}" if self.line else file

    def to_json(self) -> Json:
        iri = self.catalog.iri(self.procedure, self.step if self.id else None)
        place = {"file": self.catalog.file(self.procedure), "line": self.line}
        return {"iri": iri, "label": self.label, **place}


def choice_name(spot: StepRef) -> str:
    return f"the choice {spot}" if spot.step.label else "the choice"


class Evidence(NamedTuple):
    text: str
    spot: StepRef | None = None

    def __str__(self) -> str:
        return f"{self.text}  [{self.spot.place}]" if self.spot else self.text

    def to_json(self) -> Json:
        return {"text": self.text.strip(), **(self.spot.to_json() if self.spot else {})}


@dataclass(frozen=True, repr=False)
class Answer:
    """`verdict` is None unless the question wants a yes or a no, or cannot be answered."""

    sentence: str
    verdict: AnswerVerdict | None = None
    steps: Sequence[StepRef] = ()  # what the answer is about, best first
    evidence: Sequence[Evidence] = ()
    understood: str = ""  # the question, as it was read
    subject: Sequence[StepRef] = ()  # what its words were taken to name
    readings: Sequence["Answer"] = ()  # where it can be read in several ways, the answer to each
    instruction: Instruction | None = None  # the change that it asks of a paused run
    offers: Sequence[str] = ()  # if it is declined, questions near to it that do get an answer

    def __repr__(self) -> str:
        return f"<Answer: {self.sentence}>"

    def __str__(self) -> str:
        return f"{self.text}\nUnderstood as: {self.understood}" if self.understood else self.text

    @property
    def text(self) -> str:
        """The sentence, with the evidence below it."""
        readings = (
            f"{number}. {each.understood}\n{indent([each.text])}"
            for number, each in enumerate(self.readings, 1)
        )
        offers = indent([f"{number}. {each}" for number, each in enumerate(self.offers, 1)])
        body = indent([*readings, *self.evidence])
        return "\n".join(filter(None, (self.sentence, body, offers and f"You can ask:\n{offers}")))

    def to_json(self) -> Json:
        told = self.instruction
        return {
            "answer": self.verdict,
            "text": self.text,
            "steps": [spot.to_json() for spot in dict.fromkeys(self.steps)],
            "understood": self.understood,
            "evidence": [each.to_json() for each in self.evidence],
            "readings": [each.to_json() for each in self.readings],
            "offers": list(self.offers),
            "instruction": told and {"role": told.role, "value": term_text(told.value)},
        }


class UnanswerableError(Exception):
    """Carries the answer that says why there is no other."""

    def __init__(self, why: str, evidence: Iterable[Evidence] = ()) -> None:
        super().__init__(why)
        self.answer = Answer(why, AnswerVerdict.UNKNOWN, evidence=tuple(evidence))


class MisreadError(UnanswerableError):
    """The words fit nothing as they were read. Another reading of the sentence may do better."""


def either(readings: Iterable[Answer]) -> Answer:
    """One answer where the readings agree on a verdict, else one that offers the first few."""
    answers = list(islice(_distinct(readings), _MOST_READINGS + 1))
    if len(answers) == 1:
        return answers[0]
    more, answers = len(answers) > _MOST_READINGS, answers[:_MOST_READINGS]
    verdicts = {each.verdict for each in answers}
    agreed = verdicts.pop() if len(verdicts) == 1 and not more else AnswerVerdict.UNKNOWN
    if agreed not in (None, AnswerVerdict.UNKNOWN):
        return together(answers)
    count = "many" if more else len(answers)
    advice = " Here are the first; name the step or the procedure to be sure." if more else ""
    steps = [spot for each in answers for spot in each.steps]
    return Answer(f"That can be read in {count} ways.{advice}", agreed, steps, readings=answers)


def _distinct(readings: Iterable[Answer]) -> Iterator[Answer]:
    """Readings that say the same of the same steps are one."""
    seen = set()
    for count, each in enumerate(readings):
        if (gist := (each.sentence, *each.steps)) not in seen or count >= _MOST_COMPARED:
            seen.add(gist)
            yield each


def together(answers: Sequence[Answer]) -> Answer:
    """Several answers as one, unless their verdicts differ."""
    verdicts = {each.verdict for each in answers}
    if len(verdicts) > 1:
        return either(answers)
    return Answer(
        " ".join(dict.fromkeys(each.sentence for each in answers)),
        verdicts.pop(),
        [spot for each in answers for spot in each.steps],
        list(dict.fromkeys(line for each in answers for line in each.evidence)),
        " ".join(dict.fromkeys(each.understood for each in answers)),
        [spot for each in answers for spot in each.subject],
    )


def inverted(answer: Answer) -> Answer:
    """The same facts, as the answer to the opposite question."""
    if answer.verdict not in (AnswerVerdict.YES, AnswerVerdict.NO):
        return answer
    verdict = AnswerVerdict.NO if answer.verdict is AnswerVerdict.YES else AnswerVerdict.YES
    facts = answer.sentence.partition(": ")[2]
    return replace(answer, verdict=verdict, sentence=f"{verdict.title()}: {facts}")


def without_verdict(answer: Answer) -> Answer:
    """The facts of an answer, without the yes or no that it begins with."""
    if answer.verdict not in (AnswerVerdict.YES, AnswerVerdict.NO):
        return answer
    facts = answer.sentence.partition(": ")[2]
    return replace(answer, verdict=None, sentence=facts[:1].upper() + facts[1:])


def listing(things: Iterable[object], word: str = "and") -> str:
    """As in `a, b and c`, without repeats, and cut short if there are many."""
    texts = list(dict.fromkeys(map(str, things)))
    if len(texts) > _MOST_LISTED:
        texts[_MOST_LISTED - 1 :] = [f"{len(texts) - _MOST_LISTED + 1} more"]
    return f"{', '.join(texts[:-1])} {word} {texts[-1]}" if len(texts) > 1 else "".join(texts)
