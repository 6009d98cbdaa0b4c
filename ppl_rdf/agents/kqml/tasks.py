"""The Task Description Language: a search as keys and values, and its hits in the same form."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.agents.kqml.messages import Expression, listed, read_expression, read_slots, slotted
from ppl_rdf.agents.kqml.sql import Query, read_query
from ppl_rdf.languages.kif.writer import quoted
from ppl_rdf.search.query import SETTINGS, Field, Profile, Search, criterion, field_named
from ppl_rdf.search.results import Hit


class Task(NamedTuple):
    search: Search
    columns: Sequence[str]


def is_task(content: Expression) -> bool:
    """Whether content that names no language is in this one."""
    return content.head.startswith(":") or content.head == "select"


def read_task(content: Expression, profile: Profile) -> Task:
    """`profile` holds the defaults. The query is the value of `:query`, or comes last."""
    slots, sql = _parts(content)
    query = read_query(sql) if sql else Query()
    if preferences := slots.pop("profile", None):
        if not (listing := preferences.opened().items) and preferences.text.strip():
            raise preferences.fault("a profile is a list, such as (:format bpmn :detail outline)")
        profile = with_settings(profile, read_slots(listing))
    criteria = list(query.criteria)
    for key, value in slots.items():
        if field := field_named(key):
            criteria += (criterion(field, each.text) for each in value.items or [value])
        elif key not in SETTINGS:
            known = ", ".join(f":{each}" for each in ("query", "profile", *SETTINGS, *Field))
            raise value.fault(f":{key} is none of {known}")
    profile = with_settings(profile, {key: slots[key] for key in SETTINGS if key in slots})
    if query.limit:
        limited = profile.but("max-hits", query.limit)
        profile = limited if limited.most < profile.most else profile
    return Task(Search(criteria, profile), query.columns)


def with_settings(profile: Profile, slots: Mapping[str, Expression]) -> Profile:
    for key, value in slots.items():
        profile = profile.but(key, value.text)
    return profile


def _parts(content: Expression) -> tuple[dict[str, Expression], str]:
    content = content.opened()
    if content.text.lstrip()[:6].lower() == "select":
        return {}, content.text
    if not content.items:
        content = read_expression(f"({content.text})")
    items, sql = content.items, ""
    for place in range(0, len(items), 2):
        if items[place].word == "select":
            items, sql = (
                items[:place],
                content.source[items[place].form.start : content.form.end - 1],
            )
            break
    if len(items) % 2 and not items[-1].word and not sql:
        sql = items.pop().text
    slots = read_slots(items)
    if query := slots.pop("query", None):
        if sql:
            raise query.fault("a task has one query")
        sql = query.text
    return slots, sql


def hit_text(hit: Hit, columns: Iterable[str]) -> str:
    """The columns that were selected, then what the profile adds, and any marks of widening."""
    values = {
        "name": quoted(hit.name),
        "iri": quoted(hit.iri),
        "source": quoted(hit.procedure.source),
        "language": quoted(hit.language),
        "score": f"{hit.score:g}",
        "steps": _strings(hit.steps) or "()",
        "agents": _strings(hit.agents) or "()",
    }
    further = {
        "widened": _strings(hit.widened),
        "outline": _strings(hit.outline),
        "text": hit.text and quoted(hit.text),
        "losses": _strings(hit.losses),
    }
    return slotted({column: values[column] for column in columns} | further)


def _strings(things: Sequence[object]) -> str:
    return listed(quoted(str(each)) for each in things) if things else ""
