"""Task networks: the subtasks of a method or problem, and their ordering."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ppl_rdf.languages.hddl.formulas import HddlFormulaReader, term
from ppl_rdf.languages.hddl.partial_orders import order_chart
from ppl_rdf.languages.hddl.syntax import conjuncts, items, word
from ppl_rdf.languages.sexpr import Form, Group, Lexeme, expected
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import InputError, Position
from ppl_rdf.model.steps import CueKind, Task
from ppl_rdf.model.terms import Argument

_SUBTASKS = (":subtasks", ":tasks", ":ordered-subtasks", ":ordered-tasks")
_ORDERINGS = (":ordering", ":order")


def take_network(
    fields: dict[str, Form], vocabulary: HddlFormulaReader, position: Position
) -> Chart:
    """The chart of the network in these fields, which lose the keywords that it uses."""
    tasks: list[Task] = []
    pairs: list[tuple[int, int]] = []
    for keyword in filter(fields.__contains__, _SUBTASKS):
        first = len(tasks)
        tasks += [_subtask(form, vocabulary) for form in conjuncts(fields.pop(keyword), "subtasks")]
        if keyword.startswith(":ordered"):
            pairs += pairwise(range(first, len(tasks)))
    for keyword in filter(fields.__contains__, _ORDERINGS):
        pairs += _ordering(fields.pop(keyword), tasks)
    return order_chart(tasks, pairs, position)


def call(form: Form) -> tuple[str, tuple[Argument, ...]]:
    """The name as written, and the arguments, in `(task argument ...)`."""
    if not isinstance(form, Group) or not form.items:
        raise expected("a task such as (deliver ?parcel)", form)
    name = word(form.items[0], "the name of a task").text
    return name, tuple([Argument(term(argument)) for argument in form.items[1:]])


def _subtask(form: Form, vocabulary: HddlFormulaReader) -> Task:
    source_id, body = "", form
    if isinstance(form, Group) and len(form.items) == 2 and isinstance(form.items[1], Group):
        source_id, body = word(form.items[0], "the id of a subtask").text, form.items[1]
    name, arguments = call(body)
    return Task(
        label=name,
        kind="subtask",
        source_id=source_id,
        event_type=vocabulary.name("task", name),
        goal=CueKind.DO,
        arguments=arguments,
        position=form.position,
    )


def _ordering(form: Form, tasks: Sequence[Task]) -> Iterator[tuple[int, int]]:
    places: dict[str, list[int]] = {}
    for index, task in enumerate(tasks):
        places.setdefault(task.source_id.lower(), []).append(index)

    def place(label: Form) -> int:
        text = word(label, "the id of a subtask").text
        found = places.get(text.lower(), ())
        if len(found) != 1:
            owners = "several subtasks have" if found else "no subtask has"
            raise InputError.at(f"{owners} the id {text}", label.position)
        return found[0]

    for constraint in conjuncts(form, "an ordering"):
        match items(constraint, "an ordering"):
            case [Lexeme(text="<"), first, second] | [first, Lexeme(text="<"), second]:
                yield place(first), place(second)
            case _:
                raise expected("an ordering such as (< first second)", constraint)
