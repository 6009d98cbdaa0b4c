"""What every occurrence of a procedure contains. An occurrence is a run that succeeds.

A task that fails or is interrupted has not occurred, so nothing is claimed of it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf.languages.psl.activities import Activities
from ppl_rdf.languages.psl.clif import (
    FALSE,
    TRUE,
    ClifNames,
    Form,
    all_of,
    any_of,
    applied,
    exists,
    forall,
)
from ppl_rdf.model.blocks import (
    Block,
    Choice,
    Loop,
    Nested,
    Parallel,
    Series,
    Try,
    early_end,
    items_of,
    series,
)
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import End, Outcome, Repetition, Scope, Task
from ppl_rdf.model.terms import Term, Variable

WHOLE = "?occ"


class _Mark(NamedTuple):
    """A point that others are ordered by: a task's occurrence, or with no `root` a time."""

    variable: str
    root: str = ""
    leaf: str = ""


class _OccurrenceSpan(NamedTuple):
    """What something comes after, and before."""

    after: _Mark | None = None
    before: _Mark | None = None


class _Piece(NamedTuple):
    """A part of a procedure that a run can do without."""

    name: str
    block: Block


class Axioms:
    """The axioms of one procedure. Each comes with a comment."""

    def __init__(self, procedure: Procedure, activities: Activities) -> None:
        self.procedure, self.activities = procedure, activities
        self._names = ClifNames("?")
        self._names.of(WHOLE, WHOLE[1:])
        steady, self._settled = activities.values(procedure.ref)
        self._steady = {name: self._names.of(Variable(name), name) for name in steady}
        self._activity = self._whole = activities.procedure(procedure, [*self._steady.values()])
        self._pieces: list[_Piece] = []
        self._counts: Counter[str] = Counter()
        self._shared: dict[str, None] = {}  # the settled variables in the axiom at hand

    def subactivities(self) -> Iterator[tuple[str, Form]]:
        """PSL puts the part first."""
        sentences = []
        for task in self.procedure.chart.tasks:
            unknown, activity = self._task(task)
            sentences.append(self._closed(exists(unknown, ("subactivity", activity, self._whole))))
        sentence = all_of([("activity", self._whole), *sentences])
        yield f"The activities in {self.procedure.name}.", forall(self._steady.values(), sentence)

    def of_blocks(self, body: Block) -> Iterator[tuple[str, Form]]:
        """What the procedure's occurrences contain, and those of each of its optional pieces."""
        name = self.procedure.name
        if (sentence := self._contains(body)) != TRUE:
            yield f"What each occurrence of {name} contains.", self._implies(sentence)
        for ordinal, (kind, block) in enumerate(self._pieces, 1):  # this grows as we go
            symbol = self.activities.names.of(
                (self.procedure.ref, ordinal), f"{name}-{kind}{ordinal}"
            )
            self._activity = applied(symbol, self._steady.values())
            if (sentence := self._contains(block)) not in (TRUE, FALSE):
                part = forall(self._steady.values(), ("subactivity", self._activity, self._whole))
                yield f"{symbol} is an optional {kind} of {name}.", part
                yield f"What each occurrence of {symbol} contains.", self._implies(sentence)

    def of_order(
        self, tasks: Sequence[Task], pairs: Iterable[tuple[Task, Task]]
    ) -> Iterator[tuple[str, Form]]:
        """For a chart with no blocks: tasks that always occur, and pairs that keep their order."""
        variables: list[str] = []
        sentences: list[Form] = []
        marks = {task.id: self._occurs(task, variables, sentences) for task in tasks}
        sentences += (self._ordered(marks[first.id], marks[then.id]) for first, then in pairs)
        if tasks:
            comment = f"What each occurrence of {self.procedure.name} contains."
            yield comment, self._implies(self._closed(exists(variables, all_of(sentences))))

    def _implies(self, sentence: Form) -> Form:
        occurs = ("occurrence_of", WHOLE, self._activity)
        claim = ("not", occurs) if sentence == FALSE else ("if", occurs, sentence)
        return forall([WHOLE, *self._steady.values()], claim)

    def _contains(self, block: Block) -> Form:
        return self._closed(self._within(block, _OccurrenceSpan()))

    def _closed(self, sentence: Form) -> Form:
        """Binds the settled variables of a finished sentence, and starts the next one afresh."""
        shared, self._shared = self._shared, {}
        self._counts.clear()
        return exists(shared, sentence)

    def _within(self, block: Block, span: _OccurrenceSpan) -> Form:
        """That a block has succeeded within a span."""
        items = self._certain(block)
        if any(isinstance(item, End) for item in items):
            return FALSE
        variables: list[str] = []
        sentences: list[Form] = []
        marks = [span.after]
        waiting: Block | None = None  # a block whose end the next mark will be
        for item in [*items, None]:
            mark = span.before
            if isinstance(item, Task):
                mark = self._occurs(item, variables, sentences)
            elif item is not None and waiting is not None:
                mark = _Mark(self._fresh("t"))
                variables.append(mark.variable)
            elif item is not None:
                waiting = item
                continue
            if waiting is not None:
                sentences.append(self._compound(waiting, _OccurrenceSpan(marks[-1], mark)))
            waiting = None if isinstance(item, Task) else item
            marks.append(mark)
        if len(marks) > 2:  # the ends of the span are ordered by whoever gave it
            sentences += (self._ordered(a, b) for a, b in pairwise(marks) if a and b)
        return exists(variables, all_of(sentences))

    def _certain(self, block: Block) -> list[Block]:
        """The tasks, compound blocks and failures that a run through a block must come to."""
        certain: list[Block] = []
        items = items_of(block)
        for place, item in enumerate(items):
            match item:
                case Task() | Nested() if _may_be_skipped(item):
                    self._optional("round", item.body if isinstance(item, Nested) else Series())
                case Nested(_, body) if early_end(body):
                    certain.append(item)
                case Nested(_, body):
                    certain += self._certain(body)
                case Loop(_, _, body, before):
                    certain += self._certain(before)
                    self._optional("round", body)
                case Task() | Choice() | Parallel() | Try() | End(outcome=Outcome.FAILURE):
                    certain.append(item)
            if early_end(item):
                self._optional("part", series(items[place + 1 :]))
                break
        return certain

    def _compound(self, block: Block, span: _OccurrenceSpan) -> Form:
        match block:
            case Choice(_, branches):
                return self._either([branch.body for branch in branches], span)
            case Try(guard, then, catches):
                return self._either([series([guard, then]), *(c.body for c in catches)], span)
            case Parallel(_, bodies) if early_end(block):
                for body in bodies:
                    self._optional("branch", body)
                return TRUE
            case Parallel(_, bodies):
                return all_of([self._within(body, span) for body in bodies])
            case Nested(_, body):
                return self._within(body, span)
            case _:
                return TRUE

    def _either(self, bodies: Sequence[Block], span: _OccurrenceSpan) -> Form:
        found = len(self._pieces)
        sentence = any_of([self._within(body, span) for body in bodies])
        if sentence == TRUE:  # some branch has no task, so the others have to speak for themselves
            del self._pieces[found:]
            for body in bodies:
                self._optional("branch", body)
        return sentence

    def _optional(self, kind: str, block: Block) -> None:
        if items_of(block):
            self._pieces.append(_Piece(kind, block))

    def _occurs(self, task: Task, variables: list[str], sentences: list[Form]) -> _Mark:
        """Adds the variables and the sentences which say that a task occurs."""
        unknown, activity = self._task(task)
        occurrence = self._fresh("occ")
        mark = _Mark(occurrence, self._fresh("root"), self._fresh("leaf"))
        variables += [*mark, *unknown]
        sentences += [
            ("occurrence_of", occurrence, activity),
            ("subactivity_occurrence", occurrence, WHOLE),
            ("root_occ", mark.root, occurrence),
            ("leaf_occ", mark.leaf, occurrence),
        ]
        return mark

    def _ordered(self, first: _Mark, then: _Mark) -> Form:
        """`min_precedes` holds only between atomic occurrences, and a task need not be atomic."""
        if first.root and then.root:
            return ("min_precedes", first.leaf, then.root, self._activity)
        end = ("endof", first.variable) if first.root else first.variable
        return ("beforeEq", end, ("beginof", then.variable) if then.root else then.variable)

    def _task(self, task: Task) -> tuple[list[str], Form]:
        """A task's activity, and the variables in it for values that the procedure does not fix."""
        unknown: list[str] = []

        def value(term: Term | None) -> Form:
            if isinstance(term, Variable) and term.name in self._steady:
                return self._steady[term.name]
            if isinstance(term, Variable) and term.name in self._settled:
                self._shared[name := self._names.of(term, term.name)] = None
                return name
            if (constant := self.activities.constant(term)) is not None:
                return constant
            unknown.append(self._fresh(term.name if isinstance(term, Variable) else "value"))
            return unknown[-1]

        activity = self.activities.task(task, value)
        return unknown, activity

    def _fresh(self, stem: str) -> str:
        self._counts[stem] += 1
        return self._names.of((stem, self._counts[stem]), f"{stem}{self._counts[stem]}")


def _may_be_skipped(block: Task | Nested) -> bool:
    step: Task | Scope = block.scope if isinstance(block, Nested) else block
    return step.repeat is not None and step.repeat.repetition is not Repetition.DO_WHILE
