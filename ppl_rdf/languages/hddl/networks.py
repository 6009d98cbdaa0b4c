"""Task networks: the subtasks of a method or problem, and their ordering."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from ppl_rdf.languages.hddl.formulas import Vocabulary, term
from ppl_rdf.languages.hddl.orders import order_chart
from ppl_rdf.languages.hddl.syntax import conjuncts, expected, items, word
from ppl_rdf.languages.sexpr import Form, Group, Token
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import InputError, Position
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import CueKind, Task
from ppl_rdf.model.terms import Argument

_SUBTASKS = (":subtasks", ":tasks", ":ordered-subtasks", ":ordered-tasks")
_ORDERINGS = (":ordering", ":order")


def take_network(fields: dict[str, Form], vocabulary: Vocabulary, position: Position) -> Chart:
    """The chart of the network in these fields, which lose the keywords that it uses."""
    tasks: list[Task] = []
    pairs: list[tuple[int, int]] = []
    for keyword in filter(fields.__contains__, _SUBTASKS):
        first = len(tasks)
        tasks += [_subtask(form, vocabulary) for form in conjuncts(fields.pop(keyword), "subtasks")]
        if keyword.startswith(":ordered"):
            pairs += pairwise(range(first, len(tasks)))
    places = _places(tasks)
    for keyword in filter(fields.__contains__, _ORDERINGS):
        pairs += _ordering(fields.pop(keyword), places)
    return order_chart(tasks, pairs, position)


def call(form: Form, vocabulary: Vocabulary) -> tuple[Name, tuple[Argument, ...]]:
    """The event type and arguments in `(task argument ...)`."""
    match form:
        case Group(items=[name, *arguments]):
            event_type = vocabulary.name("task", word(name, "the name of a task").text)
            return event_type, tuple(Argument(term(argument)) for argument in arguments)
    raise expected("a task such as (deliver ?parcel)", form)


def _subtask(form: Form, vocabulary: Vocabulary) -> Task:
    source_id, body = "", form
    match form:
        case Group(items=[label, Group() as inner]):
            source_id, body = word(label, "the id of a subtask").text, inner
    event_type, arguments = call(body, vocabulary)
    return Task(
        label=word(items(body, "a task")[0]).text,
        kind="subtask",
        source_id=source_id,
        event_type=event_type,
        goal=CueKind.DO,
        arguments=arguments,
        position=form.position,
    )


def _places(tasks: Sequence[Task]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for index, task in enumerate(tasks):
        places.setdefault(task.source_id.lower(), []).append(index)
    return places


def _ordering(form: Form, places: Mapping[str, Sequence[int]]) -> Iterator[tuple[int, int]]:
    def place(label: Form) -> int:
        text = word(label, "the id of a subtask").text
        found = places.get(text.lower(), ())
        if len(found) != 1:
            owners = "several subtasks have" if found else "no subtask has"
            raise InputError.at(f"{owners} the id {text}", label.position)
        return found[0]

    for constraint in conjuncts(form, "an ordering"):
        match items(constraint, "an ordering"):
            case [Token(text="<"), first, second] | [first, Token(text="<"), second]:
                yield place(first), place(second)
            case _:
                raise expected("an ordering such as (< first second)", constraint)
