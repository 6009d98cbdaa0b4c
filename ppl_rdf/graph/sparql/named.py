"""The named queries in `queries/`, and binding their variables to things that users name.

A query's first comment is its question. Each line `VALUES ?x { UNDEF }` is a variable that can
be set, so the file runs unchanged on any store. What a user types is only ever an RDF term: it
is looked up as a literal, and the IRIs found are bound.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import pyoxigraph as ox

from ppl_rdf.graph.sparql.labels import with_one_label
from ppl_rdf.graph.sparql.results import Result, Row, Table
from ppl_rdf.graph.vocabulary import PPL, resource_text
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.names import fold

Runner = Callable[[str], Result]

_SETTABLE = re.compile(r"^ *VALUES \?(\w+) \{ UNDEF \}\n", re.MULTILINE)
_KINDS = {"other": "task", "type": "object-type"}  # variables not named after what they stand for
_NAMED_BY = {  # the classes whose labels are the names of each kind of thing
    "procedure": ["Procedure"],
    "task": ["EventType", "Scope"],
    "action": ["EventType"],
    "object-type": ["ObjectType"],
    "agent": ["Agent"],
    "thing": ["BoundName"],
}


@dataclass(frozen=True)
class NamedQuery:
    """A shipped query, with the question that it answers and the variables that can be set."""

    name: str
    question: str
    variables: tuple[str, ...]
    text: str

    @property
    def is_yes_or_no(self) -> bool:
        """Such a query needs all its variables; in any other, each only narrows the answer."""
        return "\nASK" in self.text


@cache
def named_queries() -> Mapping[str, NamedQuery]:
    """All the shipped queries, by name."""
    queries = {}
    for path in sorted(Path(__file__).with_name("queries").glob("*.rq")):
        text = path.read_text(encoding="utf-8")
        question = text.partition("\n")[0].removeprefix("# ")
        variables = tuple(dict.fromkeys(_SETTABLE.findall(text)))
        queries[path.stem] = NamedQuery(path.stem, question, variables, text)
    return queries


def find_query(name: str) -> NamedQuery:
    """The shipped query of this name. Raises `UnknownNameError`."""
    queries = named_queries()
    if (key := name.lower().replace("_", "-")) not in queries:
        raise UnknownNameError("query", name, queries)
    return queries[key]


class NameResolver:
    """Finds the IRIs of what users name, by asking the store that will run the query."""

    def __init__(self, run: Runner, lang: str = "") -> None:
        """`lang` is the language in which tables show a thing that has several labels."""
        self._run, self.lang = run, lang
        self._spelt: dict[str, dict[str, list[str]]] = {}

    def iris(self, kind: str, name: str) -> list[str]:
        """The IRIs of the things of one kind (a file of `queries/names/`) that have a name.

        Case and spacing count only where they tell procedures apart. One name may fit many tasks,
        but only one procedure.
        """
        query = _naming(kind)
        name = name.encode(errors="replace").decode()  # an argument need not be valid UTF-8

        def spelt(*spellings: str) -> list[Row]:
            path = ox.Literal(name.rpartition("/")[0])
            names = (ox.Literal(each, language=tag) for each in spellings for tag in self._tags)
            return self._rows(_bound(query, {"name": names, "path": [path]}))

        rows = spelt(name) if kind in ("procedure", "thing") else []
        if kind in _NAMED_BY:
            rows = rows or spelt(name, *self._spellings(kind).get(fold(name), ()))
        if not rows:  # only now is it worth listing every name
            listing = self._rows(_bound(query, {}))
            rows = [row for row in listing if fold(str(row["name"])) == fold(name)]
            if not rows and kind == "kind" and re.fullmatch(r"[\w.-]*:[\w.-]+", name):
                return self.iris(kind, name.partition(":")[2])  # a store knows no prefixes
            if not rows:
                if kind == "task":
                    self._refuse_other_step(name)
                known = (str(row["name"]) for row in listing if row["rank"])
                raise UnknownNameError(kind.replace("-", " "), name, known)
        if kind == "procedure":
            ranks = [(row["rank"] or 0, row["name"] != name) for row in rows]
            rows = [row for row, rank in zip(rows, ranks, strict=True) if rank == min(ranks)]
        iris = sorted({str(row["thing"]) for row in rows})
        if kind == "procedure" and len(iris) > 1:
            raise AmbiguousNameError(kind, name, iris)
        return iris

    def names(self, variable: str) -> list[str]:
        """The names that a variable of the named queries can be given."""
        known = {each for query in named_queries().values() for each in query.variables}
        if variable not in known:
            raise UnknownNameError("variable", variable, known)
        listing = self._rows(_bound(_naming(_KINDS.get(variable, variable)), {}))
        return [str(row["name"]) for row in listing if row["rank"]]

    @cached_property
    def _tags(self) -> set[str | None]:
        return {None, *(str(row["tag"] or "") or None for row in self._rows(_naming("languages")))}

    def _refuse_other_step(self, name: str) -> None:
        for row in self._rows(_bound(_naming("other-step"), {"name": [ox.Literal(name)]})):
            what = f"a ppl:{str(row['class']).removeprefix(PPL)}"
            raise InputError.at(f"{name!r} is {what}, and this query takes a task: see `tasks`")

    def _spellings(self, kind: str) -> Mapping[str, list[str]]:
        """For each folded name that a kind of thing can have, the ways in which it is spelt."""
        if kind not in self._spelt:
            classes = [ox.NamedNode(PPL + each) for each in _NAMED_BY[kind]]
            found: dict[str, list[str]] = {}
            for row in self._rows(_bound(_naming("spellings"), {"class": classes})):
                found.setdefault(fold(str(row["name"])), []).append(str(row["name"]))
            self._spelt[kind] = found
        return self._spelt[kind]

    def _rows(self, query: str) -> list[Row]:
        table = self._run(query)
        return list(table) if isinstance(table, Table) else []


@cache
def _naming(name: str) -> str:
    return resource_text("graph.sparql", f"queries/names/{name}.rq")


def _bound(query: str, values: Mapping[str, Iterable[ox.NamedNode | ox.Literal]]) -> str:
    """A query with these variables bound to terms, and its other settable ones left free."""
    terms = {variable: " ".join(map(str, each)) for variable, each in values.items()}
    return _SETTABLE.sub(
        lambda line: line[0].replace("UNDEF", terms[line[1]]) if line[1] in terms else "", query
    )


def bind(query: NamedQuery, values: Mapping[str, str], namer: NameResolver) -> str:
    """The text of a query with the variables in `values` bound, and the others left free."""
    if unknown := [variable for variable in values if variable not in query.variables]:
        raise UnknownNameError(f"variable of {query.name}", unknown[0], query.variables)
    missing = [variable for variable in query.variables if variable not in values]
    if query.is_yes_or_no and missing:
        raise InputError.at(f"the query {query.name} needs a value for {' and '.join(missing)}")
    found = {v: namer.iris(_KINDS.get(v, v), name) for v, name in values.items()}
    return _bound(query.text, {v: map(ox.NamedNode, iris) for v, iris in found.items()})


def run_named(name: str, values: Mapping[str, str], run: Runner, namer: NameResolver) -> Result:
    """Runs a named query. As text, its table shows `?xLabel` in place of the IRI `?x`."""
    result = run(bind(find_query(name), values, namer))
    if isinstance(result, Table):
        if not result.rows and "procedure" in values:
            for task in (values[each] for each in ("task", "other") if each in values):
                _require_task(values["procedure"], task, run, namer)
        labelled = (v for v in result.variables if f"{v}Label" in result.variables)
        return with_one_label(replace(result, hidden=frozenset(labelled)), namer.lang)
    return result


def _require_task(procedure: str, task: str, run: Runner, namer: NameResolver) -> None:
    """No rows would pass for "nothing follows it", where the task is in some other procedure."""
    held = run(bind(find_query("tasks"), {"procedure": procedure}, namer))
    if isinstance(held, Table) and set(namer.iris("task", task)).isdisjoint(held.column("task")):
        labels = (str(label) for label in held.column("taskLabel") if label)
        raise UnknownNameError(f"task in {procedure}", task, labels)
