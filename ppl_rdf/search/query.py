"""What is searched for, from Python's arguments or from a line that someone typed."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, TypedDict

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.saving import StrPath
from ppl_rdf.search.profiles import SETTINGS, Profile, read_profile

_OPERATOR = "<=|>=|!=|[=<>~]"
_TEST = re.compile(rf"([^=<>~!]+)(?:({_OPERATOR})(.+))?", re.DOTALL)
_TYPED = re.compile(rf'(?:\b([^\W\d][\w.-]{{0,99}})(:|{_OPERATOR}))?("[^"]+"|[^\s"]+)')


class Field(StrEnum):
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
    criteria: Sequence[Criterion]
    profile: Profile = Profile()


class Options(TypedDict, total=False):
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


def search_for(topic: str, options: Options) -> Search:
    if unknown := sorted(options.keys() - Options.__optional_keys__):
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
    """For an annotation the text is a key, with or without a comparison: `created>=2024-03`."""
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
