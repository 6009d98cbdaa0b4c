"""Reading several versions of a library, most of whose files are alike."""

import os
from collections.abc import Iterator

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.files import File, find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.parse import Parsed, ReadOptions, parse_data, with_data
from ppl_rdf.model.diagnostics import InputError, in_file
from ppl_rdf.model.io import Progress
from ppl_rdf.model.sources import Source


class VersionReader:
    """Parses a file once for all the versions that have its bytes at its path."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._known: dict[tuple[object, ...], Parsed] = {}

    def parse(self, project: Project, reading: ReadOptions) -> Iterator[Parsed]:
        """What each file of a resolved project gives, as `parse_files` has it."""
        files = find_files(project.sources, project.root)
        for done, file in enumerate(files):
            self._progress("reading", done, len(files))
            try:
                yield self._parsed(file, file.read(), reading)._replace(folder=file.folder)
            except InputError as fault:
                yield Parsed(errors=in_file(fault.diagnostics, file.name))

    def _parsed(self, file: File, data: bytes, reading: ReadOptions) -> Parsed:
        key = file.path, os.path.basename(file.name), file.in_folder, data, reading
        if known := self._known.get(key):
            return known._replace(sources=[_moved(each, file.name) for each in known.sources])
        parsed = with_data(parse_data(file, data, reading), data)
        if not parsed.linked:  # a graph's sources may name other files
            self._known[key] = parsed
        return parsed


def _moved(source: Source, name: str) -> Source:
    remarks = (replace(d, file=name) if d.file == source.file else d for d in source.diagnostics)
    return replace(source, file=name, diagnostics=tuple(remarks))
