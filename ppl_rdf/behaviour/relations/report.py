"""Relations for a whole library, as text to read and as JSON."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.relations.explanations import WORDS, Explanation
from ppl_rdf.behaviour.relations.involvement import Involvement, involvements
from ppl_rdf.behaviour.relations.tasks import Relation, Relations
from ppl_rdf.behaviour.report_format import Json, indent
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.steps import Task

_WIDEST = 40  # tasks in a matrix that still fits a wide terminal
_LEGEND = (
    "The row's task:  < always precedes   > always follows   ~ precedes or follows",
    "                 | runs concurrently   # excludes   * requires the column's task",
    "'always' and 'requires' speak of successful runs; the rest speak of all runs.",
)


class RelationsReport:
    """`report["Purchase_Laptop"]` is one procedure's `Relations`."""

    def __init__(self, calls: CallSummaries, contexts: Iterable[Context]) -> None:
        self._calls = calls
        self._relations = {context.ref: Relations(calls, context) for context in contexts}

    def __iter__(self) -> Iterator[Relations]:
        return iter(self._relations.values())

    def __len__(self) -> int:
        return len(self._relations)

    def __getitem__(self, name: str) -> Relations:
        ref = self._calls.catalog.find(name).ref
        if ref not in self._relations:
            raise UnknownNameError("procedure here", name, (each.procedure.name for each in self))
        return self._relations[ref]

    def involvement(self, relations: Relations) -> Involvement:
        """The actions that a procedure may and must involve, through its calls."""
        return self._involvements[relations.context]

    def explain(self, first: str, second: str | None = None) -> Explanation:
        """The answers about a task or a pair, with runs, in the one procedure that has them."""
        names = [first] if second is None else [first, second]
        fitting = [each for each in self if all(each.named(name) for name in names)]
        if len(fitting) > 1:
            candidates = ("/".join(each.procedure.ref) for each in fitting)
            raise AmbiguousNameError("procedure", " and ".join(names), candidates)
        if fitting:
            return Explanation(fitting[0], first, second)
        for name in names:
            if not any(each.named(name) for each in self):
                raise UnknownNameError("task", name, (str(t) for each in self for t in each.tasks))
        raise InputError.at(f"no one procedure has both {first!r} and {second!r}")

    @cached_property
    def _involvements(self) -> Mapping[Context | Call, Involvement]:
        return involvements(self._calls, (each.context for each in self))

    def __str__(self) -> str:
        blocks = ["\n".join(self._lines(each)) for each in self]
        drawn = any(1 < len(each.tasks) <= _WIDEST for each in self)
        return "\n\n".join([*blocks, "\n".join(_LEGEND)] if drawn else blocks)

    def _lines(self, relations: Relations) -> Iterator[str]:
        procedure = relations.procedure
        yield f"{self._calls.catalog.file(procedure)}: {procedure.name}"
        yield indent(_matrix(relations) if relations.tasks else ["no tasks"])
        if relations.succeeds is False:
            yield "  no run succeeds, so no task occurs always or requires another"
        if self._calls.of(relations.context):
            yield "  through calls:"
            yield indent([self.involvement(relations)], 2)
        yield from (f"  note: {note}" for note in relations.notes)

    def to_json(self) -> Json:
        return {"procedures": [self._json(each) for each in self]}

    def _json(self, relations: Relations) -> Json:
        catalog, procedure = self._calls.catalog, relations.procedure
        iris = {task.id: catalog.iri(procedure, task) for task in relations.tasks}
        tasks = [
            {
                "iri": iris[task.id],
                "label": str(task),
                "occurs": relations.occurs(task).value,
                "repeats": relations.repeats(task),
                **{r.value: [iris[t.id] for t in relations.related(task, r)] for r in Relation},
            }
            for task in relations.tasks
        ]
        return {
            "iri": catalog.iri(procedure),
            "label": procedure.name,
            "exact": relations.exact,
            "succeeds": relations.succeeds,
            "notes": list(relations.notes),
            "tasks": tasks,
            "throughCalls": self.involvement(relations).to_json(),
        }


def _matrix(relations: Relations) -> Iterator[str]:
    tasks = relations.tasks
    columns = tasks if 1 < len(tasks) <= _WIDEST else ()
    digits, width = len(str(len(tasks))), max(len("task"), *(len(str(task)) for task in tasks))
    numbers = "".join(f"{number:<3}" for number in range(1, len(columns) + 1))
    yield f"{'':{digits}} {'task':{width}}  occurs     repeats  {numbers}".rstrip()
    for number, task in enumerate(tasks, 1):
        cells = "".join(f"{_cell(relations, task, other):3}" for other in columns)
        answers = f"{relations.occurs(task):9}  {WORDS[relations.repeats(task)]:7}"
        yield f"{number:{digits}} {task!s:{width}}  {answers}  {cells}".rstrip()
    if len(tasks) > _WIDEST:
        yield f"(no matrix for over {_WIDEST} tasks: ask for a pair, or for JSON)"


def _cell(relations: Relations, row: Task, column: Task) -> str:
    if row is column:
        return "."
    forward = relations.holds(row, Relation.MAY_PRECEDE, column)
    backward = relations.holds(column, Relation.MAY_PRECEDE, row)
    if relations.holds(row, Relation.CONCURRENT, column):
        sign = "|"
    elif forward is None or backward is None:
        sign = "?"
    elif forward or backward:
        sign = "~" if forward and backward else "<" if forward else ">"
    else:
        sign = {True: "#", False: ".", None: "?"}[relations.holds(row, Relation.EXCLUDES, column)]
    return sign + ("*" if relations.holds(row, Relation.REQUIRES, column) else "")
