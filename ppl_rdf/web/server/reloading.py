"""Loading the sources again: only changed files are parsed, and a broken one stays as it was."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.languages.files import File, find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.parse import Parsed, ReadOptions, parse_data
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Severity, in_file

if TYPE_CHECKING:
    from ppl_rdf.library import Library


class _Version(NamedTuple):
    """The last version of a file that could be read."""

    digest: bytes
    reading: ReadOptions
    parsed: bytes  # pickled, so that the front can hold it without building it


@dataclass
class Reloader:
    """Loads a library each time that it is called, and remembers what it read.

    Each loading has a process of its own, so this travels there and back. `finish` gets each
    library, and gives the one to serve.
    """

    find_project: Callable[[], Project]
    reading: ReadOptions
    build: Callable[[list[Parsed], Project, ReadOptions], Library]
    finish: Callable[[Library], Library]
    faults: list[Diagnostic] = field(default_factory=list)  # why the library is not current
    _project: Project | None = None
    _versions: dict[File, _Version] = field(default_factory=dict)

    def __call__(self) -> Library:
        is_first, self.faults = self._project is None, []
        project = self._settled(self.faults)
        reading = self.reading.within(project)
        files = find_files(project.sources, project.root)
        self._versions = {file: self._versions[file] for file in files if file in self._versions}
        parsed = [self._parsed(file, reading) for file in files]
        if not is_first:
            reading = reading._replace(keep_going=True)
        library = self.build(parsed, project, reading)
        self._project = project
        self.faults += library.skipped
        return self.finish(library)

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

    def _parsed(self, file: File, reading: ReadOptions) -> Parsed:
        last = self._versions.get(file)
        try:
            digest = blake2b(data := file.read()).digest()
            if last and (last.digest, last.reading) == (digest, reading):
                return _unpacked(last)
            parsed = parse_data(file, data, reading)._replace(folder=file.folder)
            if errors := list(_errors(parsed)):
                raise InputError(*errors)
        except InputError as fault:
            reasons = in_file(fault.diagnostics, file.name)
            if last is None:
                return Parsed(errors=reasons)
            self.faults += reasons
            return _unpacked(last)
        self._versions[file] = _Version(digest, reading, pickle.dumps(parsed))
        return parsed


def _unpacked(version: _Version) -> Parsed:
    parsed: Parsed = pickle.loads(version.parsed)
    return parsed


def _errors(parsed: Parsed) -> Iterator[Diagnostic]:
    """What makes a graph malformed. Such a file is parsed, but has no model to show."""
    remarks = (each for source in parsed.sources for each in source.diagnostics)
    return (each for each in remarks if each.severity is Severity.ERROR)
