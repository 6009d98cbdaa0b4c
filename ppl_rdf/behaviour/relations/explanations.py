"""Answers about one task or one pair, each with the run that shows it."""

from collections.abc import Sequence

from ppl_rdf.behaviour.relations.tasks import Occurs, Relation, Relations, TaskName
from ppl_rdf.behaviour.report_format import Json, indent
from ppl_rdf.behaviour.witnesses import Run
from ppl_rdf.model.steps import Task

_PHRASES = {
    Relation.MAY_PRECEDE: "may precede",
    Relation.ALWAYS_PRECEDES: "always precedes",
    Relation.REQUIRES: "requires",
    Relation.EXCLUDES: "excludes",
    Relation.CONCURRENT: "runs concurrently with",
}
WORDS = {True: "yes", False: "no", None: "unknown"}


class Explanation:
    """The answers about one task or one pair, each with its example or counter-example."""

    def __init__(self, relations: Relations, first: TaskName, second: TaskName | None = None):
        one = relations.task(first)
        self.notes = relations.notes
        self.answers: Sequence[tuple[str, str, Run | None]]
        if second is not None:
            other = relations.task(second)
            answers = [
                _answer(relations, f"'{one}' {phrase} '{other}'", one, relation, other)
                for relation, phrase in _PHRASES.items()
            ]
            question = f"'{one}' and '{other}' are unordered in every run with both"
            self.answers = [*answers, (question, WORDS[relations.unordered(one, other)], None)]
            return
        occurs = relations.occurs(one)
        example, without = relations.run_with(one), relations.run_without(one)
        unknown = occurs is Occurs.UNKNOWN
        can = True if example else None if unknown else occurs is not Occurs.NEVER
        must = False if without else None if unknown else occurs is Occurs.ALWAYS
        vacuous = " (no run succeeds)" if relations.succeeds is False else ""
        self.answers = [
            (f"'{one}' can occur", WORDS[can], example),
            (f"'{one}' occurs in every successful run{vacuous}", WORDS[must], without),
            _answer(relations, f"'{one}' repeats", one, Relation.MAY_PRECEDE, one),
        ]

    def __str__(self) -> str:
        lines = [
            f"{question}: {answer}" + (f", as in this run:\n{indent([run])}" if run else "")
            for question, answer, run in self.answers
        ]
        return "\n".join([*lines, *(f"note: {note}" for note in self.notes)])

    def to_json(self) -> Json:
        answers = [
            {"question": question, "answer": answer, "run": run.labels if run else None}
            for question, answer, run in self.answers
        ]
        return {"answers": answers, "notes": list(self.notes)}


def _answer(
    relations: Relations, question: str, first: Task, relation: Relation, second: Task
) -> tuple[str, str, Run | None]:
    holds = relations.holds(first, relation, second)
    distinct = first is not second or relation is Relation.MAY_PRECEDE
    run = relations.evidence(first, relation, second) if distinct else None
    if holds is None and run:
        holds = relation in (Relation.MAY_PRECEDE, Relation.CONCURRENT)
    return question, WORDS[holds], run
