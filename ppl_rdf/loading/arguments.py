"""What `load` is given: paths, built sources and rdflib graphs, alone or in lists."""

import os
from collections.abc import Iterable, Sequence

from ppl_rdf.languages.files import File
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.parse import Parsed, ReadOptions, parse_data
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.sources import Source

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def path_names(paths: Paths) -> list[str]:
    """One path or several, as a list of strings."""
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in several]


def split_sources(sources: Sequence[object], project: Project) -> tuple[list[str], list[Parsed]]:
    """The paths among the sources, and what is in memory already."""
    names: list[str] = []
    parsed: list[Parsed] = []
    pending = list(reversed(sources))
    while pending:
        match source := pending.pop():
            case str() | os.PathLike():
                names.append(os.fspath(source))
            case Source():
                parsed.append(Parsed([source]))
            case _ if hasattr(source, "serialize"):
                syntax = "nquads" if getattr(source, "context_aware", False) else "nt"
                file = File("<graph>", f"graph-{len(parsed) + 1}")
                data = source.serialize(format=syntax, encoding="utf-8")
                parsed.append(parse_data(file, data, ReadOptions(syntax).within(project)))
            case Iterable() if not isinstance(source, bytes):
                pending += reversed(list(source))
            case _:
                kind = type(source).__name__
                raise TypeError(f"load takes paths, rdflib graphs and sources, not a {kind}")
    if sources and not (names or parsed):  # such as a pattern that matched nothing
        raise InputError.at("the list of sources is empty")
    return names, parsed
