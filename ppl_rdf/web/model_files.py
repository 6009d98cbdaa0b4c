"""The files of a project, each parsed only if it has changed or something needs its model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.gc import resumed_gc
from ppl_rdf._util.stamps import stamp
from ppl_rdf.languages.files import File
from ppl_rdf.loading.keys import link_keys
from ppl_rdf.loading.parse import Parsed, ReadOptions, assemble, parse_data, with_data
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, InputError, in_file
from ppl_rdf.model.io import Progress
from ppl_rdf.model.sources import Source
from ppl_rdf.web.ties import Keys, Ties

if TYPE_CHECKING:
    from ppl_rdf.graph.mapping.subjects import SubjectUse


class FileEntry(NamedTuple):
    """What is known of a file without parsing it. Only one that holds a model has `keys`."""

    content: bytes  # a stamp
    errors: Sequence[Diagnostic] = ()
    is_graph: bool = False
    keys: Keys | None = None
    subjects: Sequence[SubjectUse] = ()  # those that the maps can bear on


def read_content(file: File) -> tuple[bytes, bytes | InputError]:
    """A stamp of a file's names and data, and that data or why there is none."""
    try:
        data = file.read()
    except InputError as fault:
        return stamp(ascii((file, str(fault))).encode()), fault
    return stamp(ascii(file).encode(), data), data


def parsed_content(file: File, data: bytes | InputError, reading: ReadOptions) -> Parsed:
    """What a file gives, from what `read_content` found."""
    try:
        if isinstance(data, InputError):
            raise data
        return with_data(parse_data(file, data, reading), data)._replace(folder=file.folder)
    except InputError as fault:
        return Parsed(errors=in_file(fault.diagnostics, file.name))


class ModelFiles:
    """Files with the stamps of their `contents`. Those that are not as `known` are parsed now."""

    def __init__(
        self,
        contents: Mapping[File, bytes],
        known: Mapping[str, FileEntry],
        parse: Callable[[File], Parsed],
        subjects: Callable[[Source], Sequence[SubjectUse]],
        progress: Progress,
    ) -> None:
        self._files = {file.path: (file, content) for file, content in contents.items()}
        self._parse_file, self._subjects, self._progress = parse, subjects, progress
        self._parsed: dict[str, Parsed] = {}
        self._linked: Catalog | None = None
        self.entries = {path: known.get(path, FileEntry(b"")) for path in self._files}
        self._parse([f.path for f, now in contents.items() if self.entries[f.path].content != now])

    def stamps(self, further: Mapping[str, bytes]) -> dict[str, bytes]:
        """For each source, a stamp of its content and any `further`, and of all it depends on."""
        own = {path: each.content + further.get(path, b"") for path, each in self.entries.items()}
        return self._ties.stamps(own)

    def all_parsed(self) -> list[Parsed]:
        self._parse(self.entries.keys() - self._parsed.keys())
        return [self._parsed[path] for path in self.entries]

    def has(self, paths: Iterable[str]) -> bool:
        """Whether these files are parsed, and the entries of all that are parsed are complete."""
        is_linked = self._linked is not None
        return is_linked and all(p in self._parsed or p not in self.entries for p in paths)

    def linked(self, paths: Collection[str]) -> Catalog:
        """These sources, all that were parsed before, and all that they depend on."""
        if self._linked is not None and self.has(paths):
            return self._linked
        while True:  # what a source wants is known in full only once it is linked
            if missing := self._ties.below([*paths, *self._parsed]) - self._parsed.keys():
                self._parse(missing)
            elif self._linked is None:
                self._link()
            else:
                return self._linked

    @resumed_gc()
    def _parse(self, paths: Collection[str]) -> None:
        for done, path in enumerate(sorted(paths)):
            self._progress("reading", done, len(paths))
            self._parsed[path] = self._parse_file(self._files[path][0])
        models = self._models()
        keys = link_keys([source.outline() for source in models.values()])
        for path, parsed in self._parsed.items():
            found = Keys(*keys(models[path])) if path in models else None
            self.entries[path] = FileEntry(
                self._files[path][1], parsed.errors, parsed.linked, found
            )
        self._linked = None
        self._tie()

    def _link(self) -> None:
        parsed = (Parsed([source]) for source in self._models().values())
        self._linked = assemble(parsed, None, ReadOptions()).catalog
        for source in self._linked.sources:
            entry = self.entries[source.path]
            keys = (entry.keys or Keys()).with_those_of(source)
            self.entries[source.path] = entry._replace(keys=keys, subjects=self._subjects(source))
        self._tie()

    def _models(self) -> dict[str, Source]:
        parsed = self._parsed.items()
        return {path: each.sources[0] for path, each in parsed if each.sources and not each.linked}

    def _tie(self) -> None:
        self._ties = Ties({path: each.keys for path, each in self.entries.items() if each.keys})
