"""Scenario files: what to run, and all that the world says and does meanwhile, in TOML."""

import datetime
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ppl_rdf.languages.files import read_text
from ppl_rdf.model.diagnostics import InputError, Position, UnknownNameError, errors_in
from ppl_rdf.runs.logic.updates import AtomError
from ppl_rdf.runs.outside import Call, Result
from ppl_rdf.saving import StrPath

__all__ = ["ExternalInput", "Scenario", "read_scenario"]

PATIENCE = 3
"""How many rounds an actor idles before it asks about its request."""

_T = TypeVar("_T")
_KINDS = {str: "a string", bool: "true or false", int: "a whole number", dict: "a table"}


@dataclass(frozen=True)
class ExternalInput:
    """What the world tells a run at one moment. Events are messages, timers and signals."""

    facts: Sequence[str] = ()
    retracts: Sequence[str] = ()
    variables: Mapping[str, object] = field(default_factory=dict)
    events: Sequence[str] = ()

    def plus(self, other: "ExternalInput") -> "ExternalInput":
        return ExternalInput(
            [*self.facts, *other.facts],
            [*self.retracts, *other.retracts],
            {**self.variables, **other.variables},
            [*self.events, *other.events],
        )


@dataclass(frozen=True)
class Scenario:
    """What to run, and all that the world says and does meanwhile.

    `now` comes first, and each of `later` when the run can go no further without it.

    One result or choice stands for every time. A list has one for each time in turn.
    """

    goals: Sequence[str] = ()
    procedures: Sequence[str] = ()
    now: ExternalInput = field(default_factory=ExternalInput)
    later: Sequence[ExternalInput] = ()
    actions: Mapping[str, Result | Sequence[Result]] = field(default_factory=dict)
    choices: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    rounds: Mapping[str, int] = field(default_factory=dict)
    actors: Mapping[str, "Scenario"] = field(default_factory=dict)  # each adds to the rest
    patience: int = PATIENCE
    shared: Sequence[str] = ()  # the predicates whose facts all actors see

    def plus(self, other: "Scenario") -> "Scenario":
        """This one with another on top. If that says what to run, nothing else is run."""
        starting = other if other.goals or other.procedures else self
        return replace(
            self,
            goals=starting.goals,
            procedures=starting.procedures,
            now=self.now.plus(other.now),
            later=[*self.later, *other.later],
            actions={**self.actions, **other.actions},
            choices={**self.choices, **other.choices},
            rounds={**self.rounds, **other.rounds},
        )


def scripted(results: Result | Sequence[Result], call: Call) -> Result:
    """The result for a call. Once a list is used up, the action is pending."""
    if isinstance(results, Result):
        return results
    return results[call.turn] if call.turn < len(results) else Result(pending=True)


def read_scenario(file: StrPath) -> Scenario:
    """The scenario in a TOML file. Raises `InputError` with the line at fault."""
    name = os.fspath(file)
    with errors_in(name):
        text = read_text(name)
        try:
            return _whole(tomllib.loads(text))
        except tomllib.TOMLDecodeError as fault:
            cause, *place = re.split(r" \(at line (\d+), column (\d+)\)", str(fault))
            position = Position(*map(int, place[:2]))
            raise InputError.at(f"not valid TOML: {cause}", position) from None
        except (RecursionError, ValueError):
            raise InputError.at("a value is too long or nests too deep") from None
        except _MisfitError as fault:
            raise InputError.at(fault.message, _line_of(fault.key, text)) from None


@contextmanager
def names_from(file: str | None) -> Iterator[None]:
    """Places an unknown name or a faulty fact at its line, if it is in this scenario file."""
    try:
        yield
    except UnknownNameError as fault:
        raise _placed(str(fault), fault.name, file) from None
    except AtomError as fault:
        raise _placed(fault.diagnostics[0].message, fault.text, file) from None


def _placed(message: str, word: str, file: str | None) -> InputError:
    position = _line_of(word, read_text(file)) if file and word.strip() else Position()
    return InputError.at(message, position, file if file and position.line else "")


def _line_of(word: str, text: str) -> Position:
    """The first line that has a word outside a comment, since TOML's parser keeps no places."""
    spellings = "|".join(map(re.escape, (word, word.replace('"', '\\"'))))
    found = re.search(rf"^[^#\n]*(?<!\w)(?:{spellings})(?!\w)", text, re.MULTILINE)
    return Position(text.count("\n", 0, found.start()) + 1 if found else 0)


class _MisfitError(Exception):
    def __init__(self, key: str, message: str) -> None:
        self.key, self.message = key, message


def _one(key: str, value: object, kind: type[_T]) -> _T:
    if type(value) is not kind:
        raise _MisfitError(key, f"{key!r} takes {_KINDS[kind]}")
    return value


def _some(table: Mapping[str, Any], key: str, kind: type[_T]) -> list[_T]:
    """A list, which may be written as its only item."""
    value = table.get(key, [])
    return [_one(key, each, kind) for each in (value if isinstance(value, list) else [value])]


def _only(table: Mapping[str, Any], *keys: str) -> None:
    for key in table:
        if key not in keys:
            fault = UnknownNameError("key here", key, keys)
            hint = "" if fault.suggestions else f"; the keys are {', '.join(keys)}"
            raise _MisfitError(key, f"{fault}{hint}")


def _table(table: Mapping[str, Any], key: str) -> dict[str, Any]:
    return _one(key, table.get(key, {}), dict)


def dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Values by their dotted names, as conditions spell them: `order.amount`."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            dated = isinstance(value, datetime.date | datetime.time)
            yield prefix + key.removeprefix("$"), value.isoformat() if dated else value


def _news(table: Mapping[str, Any], *others: str) -> ExternalInput:
    _only(table, "facts", "retracts", "variables", "events", *others)
    strings = partial(_some, table, kind=str)
    variables = dict(dotted(_table(table, "variables")))
    return ExternalInput(strings("facts"), strings("retracts"), variables, strings("events"))


def _result(table: Mapping[str, Any]) -> Result:
    _only(table, "gives", "facts", "retracts", "fails", "pending")
    if table.get("pending") is True and len(table) > 1:
        raise _MisfitError("pending", "an action that is 'pending' has no other result yet")
    return Result(
        dict(dotted(_table(table, "gives"))),
        _some(table, "facts", str),
        _some(table, "retracts", str),
        _one("fails", table["fails"], str) if "fails" in table else None,
        _one("pending", table.get("pending", False), bool),
    )


def _whole(table: Mapping[str, Any]) -> Scenario:
    actors = _table(table, "actors")
    patience = _one("patience", table.get("patience", PATIENCE), int)
    if patience < 0:
        raise _MisfitError("patience", "'patience' is a number of rounds, from 0")
    return replace(
        _scenario(table, "actors", "patience", "shared"),
        actors={name: _scenario(_table(actors, name)) for name in actors},
        patience=patience,
        shared=_some(table, "shared", str),
    )


def _scenario(table: Mapping[str, Any], *others: str) -> Scenario:
    now = _news(table, "do", "procedure", "later", "actions", "choices", "rounds", *others)
    actions, choices = _table(table, "actions"), _table(table, "choices")
    return Scenario(
        _some(table, "do", str),
        _some(table, "procedure", str),
        now,
        [_news(each) for each in _some(table, "later", dict)],
        {
            name: _result(v) if isinstance(v, dict) else [*map(_result, _some(actions, name, dict))]
            for name, v in actions.items()
        },
        {
            name: v if isinstance(v, str) else _some(choices, name, str)
            for name, v in choices.items()
        },
        {name: _one(name, count, int) for name, count in _table(table, "rounds").items()},
    )
