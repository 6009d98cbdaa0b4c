"""`load`, which reads sources of every kind into a `Library`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ppl_rdf.languages.files import find_files, passed_over
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.library import Library
from ppl_rdf.loading.arguments import Paths, path_names, split_sources
from ppl_rdf.loading.parse import Parsed, ReadOptions, assemble, parse_files
from ppl_rdf.model.diagnostics import InputError, error
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.sources import Source

if TYPE_CHECKING:
    import rdflib

    from ppl_rdf.graph.mapping.mappings import UserOntologies
    from ppl_rdf.saving import StrPath


def load(
    *sources: StrPath | Source | rdflib.Graph | Iterable[StrPath | Source],
    base: str | None = None,
    root: StrPath | None = None,
    ontology: Paths = (),
    map: Paths = (),
    language: str | None = None,
    extensions: bool = False,
    keep_going: bool = False,
    progress: Progress = no_progress,
    fixed: str | Iterable[str] = (),
    lang: str | None = None,
) -> Library:
    """Reads files, folders, built sources and rdflib graphs, in any mix of languages.

    IRIs are made of `base` and each file's path below `root`. A `map` ties names to the classes
    of an `ontology`. A `ppl.toml` in or above the sources supplies what is not given. `language`
    overrides what a file's name says. If any file is unreadable, raises an `InputError` that names
    all such files; with `keep_going` they are left out, and listed in `Library.skipped`.
    The `fixed` variables are taken to keep their values throughout a run. Of labels in several
    languages, those in `lang` are shown.
    """
    reading = ReadOptions(language, extensions, keep_going, diagrams=True)
    ontology = path_names(ontology)
    names, parsed = split_sources(sources, Project(ontology=ontology, lang=lang))
    project = Project(
        names, os.fspath(root) if root else None, base, ontology, path_names(map)
    )._replace(fixed=[fixed] if isinstance(fixed, str) else list(fixed), lang=lang)
    if names or not parsed:
        project = resolve_project(project)
    return read_library(project, reading, parsed, progress)


def read_library(
    project: Project,
    reading: ReadOptions,
    given: Iterable[Parsed] = (),
    progress: Progress = no_progress,
) -> Library:
    """The library of a resolved project, and of any sources that were `given` in memory."""
    reading = reading.within(project)
    parsed = [*given, *parse_files(find_files(project.sources, project.root), reading, progress)]
    return library_of(parsed, project, reading, progress)


def library_of(
    parsed: list[Parsed],
    project: Project,
    reading: ReadOptions,
    progress: Progress = no_progress,
    knowledge: UserOntologies | None = None,
) -> Library:
    """The library of what a project's files gave."""
    if not any(each.sources or each.errors for each in parsed):
        nothing = error("there is no process model here", file=" ".join(project.sources))
        raise InputError(nothing, *passed_over(project.sources))
    return Library(assemble(parsed, project.base, reading), project, progress, knowledge)
