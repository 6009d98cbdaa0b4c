"""The Task Description Language: a search as keys and values, and its hits in the same form.

Its queries are a simplified SQL: `SELECT ... FROM ... WHERE ...`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf.agents.kqml.messages import Expression, listed, read_expression, read_slots, slotted
from ppl_rdf.languages.kif.writer import quoted
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.search.query import SETTINGS, Criterion, Field, Profile, Search, criterion, field_named
from ppl_rdf.search.results import Hit

COLUMNS = ("name", "iri", "source", "language", "score", "steps", "agents")
_TOKENS = re.compile(r"""'(?:[^']|'')*+'|"[^"]*"|<=|>=|<>|!=|[^\s'"(),;=<>!]+|\S""")
_COMPARISONS = {"=": "=", "!=": "!=", "<>": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


class SqlQuery(NamedTuple):
    """The columns, criteria and limit of a `SELECT`."""

    columns: Sequence[str] = COLUMNS
    criteria: Sequence[Criterion] = ()
    limit: str = ""


def read_query(text: str) -> SqlQuery:
    """The query in a text of simplified SQL. Raises `InputError`."""
    tokens = _Tokens(text.strip().removesuffix(";"))
    tokens.expect("select")
    columns = COLUMNS if tokens.take("*") else [_column(name) for name in tokens.values()]
    tokens.expect("from")
    if (table := tokens.value()).lower() not in ("procedures", "library"):
        raise InputError.at(f"the only table is procedures, not {table!r}")
    criteria = list(_condition(tokens)) if tokens.take("where") else []
    while criteria and tokens.take("and"):
        further = list(_condition(tokens))
        if further[0].field is Field.LANGUAGE and any(c.field is Field.LANGUAGE for c in criteria):
            raise InputError.at("a procedure has one language; for any of several, use language IN")
        criteria += further
    limit = tokens.value() if tokens.take("limit") else ""
    if tokens.rest:
        raise tokens.fault("AND, LIMIT or the end" if criteria else "WHERE, LIMIT or the end")
    return SqlQuery(columns, criteria, limit)


class _Tokens:
    def __init__(self, text: str) -> None:
        self.rest: list[str] = _TOKENS.findall(text)[::-1]

    def take(self, *words: str) -> str:
        """The next token in lower case, if it is one of these."""
        return self.rest.pop().lower() if self.rest and self.rest[-1].lower() in words else ""

    def expect(self, word: str) -> None:
        if not self.take(word):
            raise self.fault(word.upper())

    def value(self) -> str:
        token = self.rest[-1] if self.rest else ""
        if not token or token in _COMPARISONS or token in tuple("(),;!'\""):
            raise self.fault("a name or a value")
        self.rest.pop()
        return token[1:-1].replace(token[0] * 2, token[0]) if token[0] in "'\"" else token

    def values(self) -> list[str]:
        found = [self.value()]
        while self.take(","):
            found.append(self.value())
        return found

    def fault(self, wanted: str) -> InputError:
        found = repr(self.rest[-1][:40]) if self.rest else "its end"
        return InputError.at(f"the query should have {wanted} at {found}")


def _column(name: str) -> str:
    column = {"label": "name", "agent": "agents"}.get(name.lower(), name.lower())
    if column not in COLUMNS:
        raise InputError.at(f"{name!r} is none of the columns {', '.join(COLUMNS)}")
    return column


def _contained(pattern: str) -> str:
    if not re.fullmatch("%[^%]+%", pattern):
        raise InputError.at(f"LIKE takes only the form '%text%', not {pattern!r}")
    return pattern[1:-1]


def _condition(tokens: _Tokens) -> Iterator[Criterion]:
    """A name that is no field is the key of an annotation."""
    name = tokens.value()
    field = Field.TASK if name.lower() in ("name", "label") else field_named(name)
    if field is Field.LANGUAGE and tokens.take("in"):
        tokens.expect("(")
        yield from (criterion(field, value) for value in tokens.values())
        tokens.expect(")")
    elif field:
        if not (sign := tokens.take("=", "like")):
            raise tokens.fault(f"= or LIKE after {name}")
        yield criterion(field, tokens.value() if sign == "=" else _contained(tokens.value()))
    elif tokens.take("between"):
        yield Criterion(Field.ANNOTATION, tokens.value(), name, ">=")
        tokens.expect("and")
        yield Criterion(Field.ANNOTATION, tokens.value(), name, "<=")
    elif tokens.take("like"):
        yield Criterion(Field.ANNOTATION, _contained(tokens.value()), name, "~")
    elif sign := tokens.take(*_COMPARISONS):
        yield Criterion(Field.ANNOTATION, tokens.value(), name, _COMPARISONS[sign])
    else:
        raise tokens.fault(f"a comparison after {name}")


class TaskRequest(NamedTuple):
    """A search, and the columns to give for each hit."""

    search: Search
    columns: Sequence[str]


def is_task(content: Expression) -> bool:
    """Whether content that names no language is in this one."""
    return content.head.startswith(":") or content.head == "select"


def read_task(content: Expression, profile: Profile) -> TaskRequest:
    """The request that some content makes.

    `profile` holds the defaults. The query is the value of `:query`, or comes last.
    """
    slots, sql = _parts(content)
    query = read_query(sql) if sql else SqlQuery()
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
    return TaskRequest(Search(criteria, profile), query.columns)


def with_settings(profile: Profile, slots: Mapping[str, Expression]) -> Profile:
    """The profile with these keys set."""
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
