"""The named queries in `queries/`, and binding their variables to things that users name.

A query's first comment is its question. Each line `VALUES ?x { UNDEF }` is a variable that can
be set, so the file runs unchanged on any store. What a user types never enters a query: it is
looked up, and the IRIs found are bound.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pyoxigraph as ox

from ppl_rdf.graph.results import Result, Row, Table
from ppl_rdf.graph.vocabulary import shipped
from ppl_rdf.model.diagnostics import AmbiguousNameError, InputError, UnknownNameError
from ppl_rdf.model.names import fold

Runner = Callable[[str], Result]

_SETTABLE = re.compile(r"^ *VALUES \?(\w+) \{ UNDEF \}\n", re.MULTILINE)
_KINDS = {"other": "task", "type": "object-type"}  # variables not named after what they stand for


@dataclass(frozen=True)
class NamedQuery:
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
    queries = {}
    for path in sorted(Path(__file__).with_name("queries").glob("*.rq")):
        text = path.read_text(encoding="utf-8")
        question = text.partition("\n")[0].removeprefix("# ")
        variables = tuple(dict.fromkeys(_SETTABLE.findall(text)))
        queries[path.stem] = NamedQuery(path.stem, question, variables, text)
    return queries


def find_query(name: str) -> NamedQuery:
    queries = named_queries()
    if (key := name.lower().replace("_", "-")) not in queries:
        raise UnknownNameError("query", name, queries)
    return queries[key]


class Namer:
    """Finds the IRIs of what users name, by asking the store that will run the query."""

    def __init__(self, run: Runner) -> None:
        self._run = run
        self._names: dict[str, dict[str, list[Row]]] = {}

    def iris(self, kind: str, name: str) -> list[str]:
        """The IRIs of the things of one kind (a file of `queries/names/`) that have a name.

        Case and spacing count only where they tell procedures apart. One name may fit many tasks,
        but only one procedure.
        """
        names = self._listing(kind)
        rows = names.get(fold(name), [])
        if not rows:
            known = (str(row["name"]) for each in names.values() for row in each if row["rank"])
            raise UnknownNameError(kind.replace("-", " "), name, known)
        if kind == "procedure":
            ranks = [(row["rank"] or 0, row["name"] != name) for row in rows]
            rows = [row for row, rank in zip(rows, ranks, strict=True) if rank == min(ranks)]
        iris = sorted({str(row["thing"]) for row in rows})
        if kind == "procedure" and len(iris) > 1:
            raise AmbiguousNameError(kind, name, iris)
        return iris

    def _listing(self, kind: str) -> dict[str, list[Row]]:
        if kind not in self._names:
            table = self._run(shipped("graph", f"queries/names/{kind}.rq"))
            names = self._names[kind] = {}
            for row in table if isinstance(table, Table) else ():
                names.setdefault(fold(str(row["name"])), []).append(row)
        return self._names[kind]


def bind(query: NamedQuery, values: Mapping[str, str], namer: Namer) -> str:
    """The text of a query with the variables in `values` bound, and the others left free."""
    for variable in values.keys() - set(query.variables):
        raise UnknownNameError(f"variable of {query.name}", variable, query.variables)
    missing = [variable for variable in query.variables if variable not in values]
    if query.is_yes_or_no and missing:
        raise InputError.at(f"the query {query.name} needs a value for {' and '.join(missing)}")
    found = {v: namer.iris(_KINDS.get(v, v), name) for v, name in values.items()}

    def clause(line: re.Match[str]) -> str:
        terms = " ".join(str(ox.NamedNode(iri)) for iri in found.get(line[1], ()))
        return line[0].replace("UNDEF", terms) if terms else ""

    return _SETTABLE.sub(clause, query.text)


def run_named(name: str, values: Mapping[str, str], run: Runner, namer: Namer) -> Result:
    """Runs a named query. As text, its table shows `?xLabel` in place of the IRI `?x`."""
    result = run(bind(find_query(name), values, namer))
    if isinstance(result, Table):
        labelled = (v for v in result.variables if f"{v}Label" in result.variables)
        return replace(result, hidden=frozenset(labelled))
    return result
