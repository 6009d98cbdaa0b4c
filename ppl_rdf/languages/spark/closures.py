"""Closures and backquoted terms, which are kept as text: what they name, and who runs one."""

from collections.abc import Sequence, Set
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf.languages.sexpr import Form, Group
from ppl_rdf.languages.spark.syntax import is_group, is_token, name_of, parse
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.steps import Operation, Task, Update
from ppl_rdf.model.terms import Compound, Term, Variable, Verbatim, term_text, term_variables

_APPLIERS = ("applyact", "applyActToBZ")  # the built-in actions that run their first argument
_CLOSURE = "{task}"


class Mentions(NamedTuple):
    """The actions that a term's text may run, and the variables of its procedure that it reads."""

    actions: set[str]
    variables: set[str]


def mentions(term: Verbatim) -> Mentions:
    """What a closure or a backquoted term names. Other text names nothing."""
    found = Mentions(set(), set())
    if term.text.startswith(("{", "`", "(", "[")):
        with suppress(InputError):
            _gather(parse(term.text), 0, False, found)
    return found


def _gather(forms: Sequence[Form], depth: int, is_quoted: bool, found: Mentions) -> None:
    """A variable has one more `$` for each closure between it and its procedure."""
    for tag, call in pairwise(forms):
        if is_token(tag, "tag") and tag.text in ("do:", "achieve:") and is_group(call, "("):
            found.actions.update(_name(call))
    for form in forms:
        if isinstance(form, Group):
            found.actions.update(_name(form) if form.bracket == "`" else ())
            quotes = form.bracket == "`" or (is_quoted and form.bracket != ",")
            _gather(form.items, depth + (form.bracket == "{"), quotes, found)
        elif form.kind == "variable" and not is_quoted:
            name = form.text.lstrip("$")
            if len(form.text) - len(name) == depth + 1:
                found.variables.add(name)


def _name(group: Group) -> list[str]:
    return [name_of(form) for form in group.items[:1] if is_token(form, "name", "barred")]


def closure_variables(chart: Chart) -> set[str]:
    """The variables that a procedure sets to a closure with tasks, or to what holds one."""
    found: set[str] = set()
    for step in chart.steps:
        if isinstance(step, Update) and step.operation is Operation.SET:
            terms = [argument.value for argument in step.arguments]
            if any(_holds_tasks(term, found) for term in terms):
                found.update(name for term in terms for name in term_variables(term))
    return found


def applied(task: Task, closures: Set[str]) -> str:
    """What a primitive task may run that is given to it as a value, or "".

    `closures` are the variables that hold one.
    """
    values = [argument.value for argument in task.arguments]
    if task.event_type.key.rpartition(".")[2] in _APPLIERS:
        given = values[:1]
    else:
        given = [value for value in values if _holds_tasks(value, closures)]
    return next((_CLOSURE if _holds_tasks(v, set()) else term_text(v) for v in given), "")


def _holds_tasks(term: Term, closures: Set[str]) -> bool:
    match term:
        case Variable(name):
            return name in closures
        case Verbatim(text):
            return "{" in text and bool(mentions(term).actions)
        case Compound(_, arguments):
            return any(_holds_tasks(each, closures) for each in arguments)
        case _:
            return False
