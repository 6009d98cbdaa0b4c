"""Loading again: only what an edit bears on is redone, and a broken file stays as it was."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.languages.files import File, find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.ontologies import read_knowledge
from ppl_rdf.loading.parse import Parsed, ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Severity
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.web.model_files import parsed_content, read_content
from ppl_rdf.web.recorder import Files, KeptRecords, record_files
from ppl_rdf.web.site.records import Records

if TYPE_CHECKING:
    from ppl_rdf.graph.mapping.mappings import UserOntologies
    from ppl_rdf.library import Library

_Build = Callable[
    [list[Parsed], Project, ReadOptions, Progress, "UserOntologies | None"], "Library"
]


class _Version(NamedTuple):
    """A file as it was parsed."""

    content: bytes  # a stamp
    reading: ReadOptions
    parsed: Parsed


class _Loading(NamedTuple):
    """What one loading leaves for the next."""

    library: Library
    reading: ReadOptions
    versions: dict[File, _Version]
    kept: KeptRecords


@dataclass
class Reloader:
    """Loads a library, with the records of its sources, each time that it is called.

    `finish` gets each library, and gives the one to serve. That takes over the store of the one
    before, which must not be used again in this process.
    """

    find_project: Callable[[], Project]
    reading: ReadOptions
    build: _Build
    finish: Callable[[Library], Library]
    faults: list[Diagnostic] = field(default_factory=list)  # why the library is not current
    _project: Project | None = None
    _last: _Loading | None = None

    def __call__(self) -> tuple[Library, Records]:
        project = self._settled(faults := list[Diagnostic]())
        try:
            knowledge = read_knowledge(project.ontology, project.map)
            return self._load(project, self.reading.within(project), knowledge, [*faults])
        except InputError as fault:  # an ontology or a map, unless the same is raised again
            if self._last is None:
                raise
            library, reading = self._last.library, self._last.reading
            project = project._replace(ontology=library.project.ontology, map=library.project.map)
            return self._load(project, reading, library.knowledge, [*faults, *fault.diagnostics])

    def forgetful(self) -> Reloader:
        """A copy that is small enough to send to another process."""
        return replace(self, _last=None)

    def watched(self) -> tuple[Sequence[str], list[Diagnostic]]:
        """The files and folders that count as the settings now stand, and any faults in those."""
        project = self._settled(faults := list[Diagnostic]())
        further = [*project.shapes, *project.rules, *filter(None, [project.baseline])]
        return [*project.inputs, *further], faults

    def _settled(self, faults: list[Diagnostic]) -> Project:
        """The project or, with the reasons added to `faults`, the last that could be read."""
        try:
            return self.find_project()
        except InputError as fault:
            if self._project is None:
                raise
            faults += fault.diagnostics
            return self._project

    def _load(
        self,
        project: Project,
        reading: ReadOptions,
        knowledge: UserOntologies,
        faults: list[Diagnostic],
    ) -> tuple[Library, Records]:
        last, found = self._last, find_files(project.sources, project.root)
        versions = {file: self._version(file, reading, faults) for file in found}
        lenient = reading._replace(keep_going=reading.keep_going or self._project is not None)
        parsed = [each.parsed for each in versions.values()]
        library = self.build(parsed, project, lenient, no_progress, knowledge)
        files = Files(
            project,
            lenient,
            knowledge if project.knowledge else None,
            {file: each.content for file, each in versions.items()},
            lambda file: versions[file].parsed,
            whole=lambda _: library,
            holding=lambda _: library,
        )
        records, kept = record_files(files, last.kept if last else KeptRecords())
        library.facts = records.facts
        served = self.finish(library)
        if last:
            served.dataset.take_over(last.library.dataset)
        self._project, self._last = project, _Loading(served, reading, versions, kept)
        self.faults = [*faults, *library.skipped]
        return served, records.with_facts(served.facts)._replace(load=lambda _: served)

    def _version(self, file: File, reading: ReadOptions, faults: list[Diagnostic]) -> _Version:
        """A file as it is or, with the reasons added to `faults`, as it last could be read."""
        last = self._last.versions.get(file) if self._last else None
        content, data = read_content(file)
        if last and (last.content, last.reading) == (content, reading):
            return last
        parsed = parsed_content(file, data, reading)
        if errors := [*parsed.errors, *_errors(parsed)]:
            if last and not last.parsed.errors:
                faults += errors
                return last
            parsed = Parsed(errors=errors)
        return _Version(content, reading, parsed)


def _errors(parsed: Parsed) -> Iterator[Diagnostic]:
    """What makes a graph malformed. Such a file is parsed, but has no model to show."""
    remarks = (each for source in parsed.sources for each in source.diagnostics)
    return (each for each in remarks if each.severity is Severity.ERROR)
