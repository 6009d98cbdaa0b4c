"""A search: its criteria, and the profile that says how to run and show it."""

import math
import os
import re
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypedDict

from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.project import read_settings
from ppl_rdf.languages.registry import LANGUAGES, WRITABLE
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.saving import StrPath

SETTINGS = ("format", "detail", "min-hits", "max-hits", "max-delay")
FORMATS = ("text", "json", *WRITABLE)
USUAL_HITS = 20

_ALIASES = {alias: each.name for each in LANGUAGES for alias in each.aliases}
_ALIASES["every-step"] = "steps"
_DURATION = lazy_pattern(r"([0-9]*\.?[0-9]+(?:e-?[0-9]{1,2})?) *(ms|s|)")

_OPERATOR = "<=|>=|!=|[=<>~]"
_TEST = lazy_pattern(rf"([^=<>~!]+)(?:({_OPERATOR})(.+))?", re.DOTALL)
_TYPED = lazy_pattern(rf'(?:\b([^\W\d][\w.-]{{0,99}})(:|{_OPERATOR}))?("[^"]+"|[^\s"]+)')


class Detail(StrEnum):
    """How much of each hit is shown."""

    NAMES = "names"
    OUTLINE = "outline"  # the steps at the top level
    STEPS = "steps"  # every step


class Profile(NamedTuple):
    """The settings of a search: how many hits, how soon, and in what form."""

    format: str = "text"
    detail: Detail = Detail.NAMES
    min_hits: int = 0
    max_hits: int | None = None
    max_delay: float = math.inf

    @property
    def most(self) -> int:
        """How many hits to keep."""
        return max(USUAL_HITS, self.min_hits) if self.max_hits is None else self.max_hits

    def but(self, setting: str, value: object) -> "Profile":
        """This profile with one of `SETTINGS` changed. The value may be given as text."""
        text = str(value).strip().lower()
        match setting:
            case "format":
                return self._replace(format=_one_of(setting, text, FORMATS))
            case "detail":
                return self._replace(detail=Detail(_one_of(setting, text, tuple(Detail))))
            case "min-hits":
                return self._replace(min_hits=_count(setting, text, 0))
            case "max-hits":
                most = sys.maxsize if text == "all" else _count(setting, text, 1)
                return self._replace(max_hits=most)
            case "max-delay":
                return self._replace(max_delay=_seconds(text))
        raise InputError.at(f"{setting!r} is none of the settings {', '.join(SETTINGS)}")


def read_profile(file: StrPath) -> Profile:
    """The profile in a TOML file, whose keys are the `SETTINGS`."""
    profile, name = Profile(), os.fspath(file)
    for setting, value, position in read_settings(name, SETTINGS):
        try:
            profile = profile.but(setting, value)
        except InputError as fault:
            raise InputError.at(fault.diagnostics[0].message, position, name) from None
    return profile


def usual_name(text: str) -> str:
    """The name of a format or a level of detail as we spell it."""
    name = "-".join(text.lower().split())
    return _ALIASES.get(name, name)


def _one_of(setting: str, text: str, known: tuple[str, ...]) -> str:
    if usual_name(text) not in known:
        raise InputError.at(f"{setting} must be one of {', '.join(known)}, not {text!r}")
    return usual_name(text)


def _count(setting: str, text: str, least: int) -> int:
    if not re.fullmatch("[0-9]{1,15}", text) or int(text) < least:
        raise InputError.at(f"{setting} must be a whole number from {least}, not {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    if len(text) > 30 or not (duration := _DURATION.fullmatch(text)):
        raise InputError.at(f"max-delay must be seconds, such as 2, 0.5 or 50ms, not {text!r}")
    return float(duration[1]) / (1000 if duration[2] == "ms" else 1)


class Field(StrEnum):
    """The part of a procedure that a criterion is about."""

    TOPIC = "topic"
    KEYWORD = "keyword"
    TASK = "task"
    AGENT = "agent"
    OBJECT_TYPE = "object-type"
    LANGUAGE = "language"
    ANNOTATION = "annotation"


_FIELDS = {field.value: field for field in Field} | {"type": Field.OBJECT_TYPE}


class Criterion(NamedTuple):
    """One thing that a hit must have. Only that of an annotation has a `key` and an `operator`."""

    field: Field
    value: str
    key: str = ""
    operator: str = ""

    def __str__(self) -> str:
        if self.field is Field.ANNOTATION:
            return f"{self.field} “{self.key}{self.operator}{self.value}”"
        return f"{self.field} “{self.value}”"


class Search(NamedTuple):
    """Some criteria, and the profile to search for them with."""

    criteria: Sequence[Criterion]
    profile: Profile = Profile()


class SearchOptions(TypedDict, total=False):
    """The options of `ppl find`, as keyword arguments. None is the same as leaving one out."""

    keyword: str | Iterable[str]
    task: str | Iterable[str]
    agent: str | Iterable[str]
    object_type: str | Iterable[str]
    language: str | Iterable[str]
    annotation: str | Iterable[str]
    min_hits: int | None
    max_hits: int | str | None
    max_delay: float | str | None
    format: str | None
    detail: str | None
    profile: Profile | StrPath | None


def search_for(topic: str, options: SearchOptions) -> Search:
    """The search that a topic and the options of `ppl find` ask for."""
    if unknown := sorted(options.keys() - SearchOptions.__optional_keys__):
        raise TypeError(f"find() got an unexpected keyword argument {unknown[0]!r}")
    profile = options.get("profile") or Profile()
    if not isinstance(profile, Profile):
        profile = read_profile(profile)
    criteria = [Criterion(Field.TOPIC, topic)] if topic.strip() else []
    for option, given in options.items():
        if given is None or option == "profile":
            continue
        if (name := option.replace("_", "-")) in SETTINGS:
            profile = profile.but(name, given)
        else:
            values = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
            criteria += (criterion(Field(name), str(value)) for value in values)
    return Search(criteria, profile)


def search_in_form(fields: Iterable[tuple[str, str]]) -> Search:
    """The search in a web form. Its `q` is a search box, and the rest are options by name."""
    criteria, profile = list[Criterion](), Profile()
    for name, value in fields:
        if name == "q":
            criteria += typed_criteria(value)
        elif field := field_named(name):
            criteria.append(criterion(field, value))
        else:
            profile = profile.but(name.replace("_", "-"), value)
    return Search(criteria, profile)


def field_named(name: str) -> Field | None:
    """The field that has this name, in any case, singular or plural."""
    return _FIELDS.get(name.lower().replace("_", "-").removesuffix("s"))


def criterion(field: Field, text: str) -> Criterion:
    """The criterion that a text states. That of an annotation may compare: `created>=2024-03`."""
    if field is not Field.ANNOTATION:
        return Criterion(field, text.strip())
    if not (test := _TEST.fullmatch(text.strip())):
        raise InputError.at(f"{text!r} is no test of an annotation, such as created>=2024-03")
    key, operator, value = test.groups("")
    return Criterion(field, value.strip(), key.strip(), operator)


def typed_criteria(line: str) -> list[Criterion]:
    """The criteria in a search box: `invoice "bank transfer" agent:clerk created>=2024`."""
    criteria, topic = [], []
    for part in _TYPED.finditer(line):
        name, operator, written = part.groups("")
        value, field = written.strip('"'), field_named(name)
        if field and operator in (":", "="):
            criteria.append(criterion(field, value))
        elif name and operator != ":":
            criteria.append(Criterion(Field.ANNOTATION, value, name, operator))
        elif not name and value != written:
            criteria.append(Criterion(Field.KEYWORD, value))
        else:
            topic.append(part[0])
    return [Criterion(Field.TOPIC, " ".join(topic)), *criteria] if topic else criteria
