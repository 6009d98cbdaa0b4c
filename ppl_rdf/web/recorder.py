"""Keeping the records of a library's sources up to date, at the cost of what an edit bears on.

A source depends on those that offer a key that it wants, and on all that they depend on. Its
record is kept while none of them changes, and then its file need not even be parsed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ppl_rdf._util.digraph import components, reachable
from ppl_rdf._util.gc import resumed_gc
from ppl_rdf._util.processes import forked_map
from ppl_rdf._util.stamps import stamp
from ppl_rdf.languages.files import File, passed_over
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.keys import CALL, call_keys, link_keys
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import Parsed, ReadOptions, check_base, decision_keys, parse_data
from ppl_rdf.model.diagnostics import Diagnostic, InputError, WorkerError, in_file
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.model.sources import Source
from ppl_rdf.web.site.records import Records, RecordWriter, SourceRecord, merged_facts
from ppl_rdf.web.site.uses import spelling_keys

if TYPE_CHECKING:
    from ppl_rdf.library import Library

_T = TypeVar("_T")
_R = TypeVar("_R")
_Node = str | tuple[str]

_FEW = 60  # sources or pages; more are worth starting processes for
_NONE = frozenset[str]()


class FileEntry(NamedTuple):
    """What is known of a file without parsing it. One that holds no model offers nothing."""

    content: bytes  # a stamp
    errors: Sequence[Diagnostic] = ()
    is_graph: bool = False
    offers: Collection[str] = _NONE
    wants: Collection[str] = _NONE


class KeptRecords(NamedTuple):
    """What one reading of some files leaves for the next, by their paths."""

    settings: bytes = b""
    files: Mapping[str, FileEntry] = {}
    records: Mapping[str, tuple[bytes, bytes]] = {}  # each source's stamp, and its packed record


class Files(NamedTuple):
    """The files of a project, each with a stamp of its content, and the way to a library."""

    project: Project
    reading: ReadOptions
    contents: Mapping[File, bytes]
    parse: Callable[[File], Parsed]
    build: Callable[[list[Parsed]], Library]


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
        return parse_data(file, data, reading)._replace(folder=file.folder)
    except InputError as fault:
        return Parsed(errors=in_file(fault.diagnostics, file.name))


def record_library(library: Library, progress: Progress = no_progress) -> Records:
    """The records of a library in memory. Nothing tells what has changed, so all are made."""
    sources = library.catalog.sources
    records: list[SourceRecord] = [*map(unpack, _made(library, sources, progress))]
    entries = {}
    for source, record in zip(sources, records, strict=True):
        texts = [section.text for section in record.sections]
        texts += (source.diagram.text if source.diagram else "", source.place, source.file)
        told = repr((source.diagnostics, record.findings))
        content = stamp(*(text.encode(errors="replace") for text in (*texts, told)))
        entries[source.path] = _with_keys(FileEntry(content), source)
    made = Records(
        records,
        _Ties(entries).stamps({}),
        lambda _: library,
        library.project,
        library.skipped,
        library.passed_over,
        merged_facts(records, library.base, library.project),
    )
    return made.with_facts(vars(library).get("facts", made.facts))


def record_files(
    files: Files, kept: KeptRecords, progress: Progress = no_progress
) -> tuple[Records, KeptRecords]:
    """The records of some files, and what to keep for the next time.

    Raises what loading them all would.
    """
    project, reading = files.project, files.reading
    settings = stamp(
        ascii((project._replace(sources=()), reading._replace(keep_going=True))).encode()
    )
    kept = kept if kept.settings == settings else KeptRecords()
    models = _Models(files, kept.files, progress)
    errors = [each for entry in models.entries.values() for each in entry.errors]
    if not models.paths or any(entry.is_graph for entry in models.entries.values()):
        return record_library(models.whole(), progress), KeptRecords()  # a graph may hold any file
    if errors and not reading.keep_going:
        raise InputError(*errors)
    mapped = _mapped(models.load(models.paths)) if project.knowledge else {}
    while True:  # once loaded, a source may turn out to bear on others
        stamps = models.ties.stamps(mapped)
        stale = {path for path in stamps if kept.records.get(path, (b"",))[0] != stamps[path]}
        if models.has(stale):
            break
        models.load(stale)
    packed = {path: kept.records[path] for path in stamps if path not in stale}
    if stale:
        sources = [each for each in models.load(stale).catalog.sources if each.path in stale]
        for source, made in zip(sources, _made(models.load(()), sources, progress), strict=True):
            packed[source.path] = stamps[source.path], made
    every = [unpack(packed[path][1]) for path in stamps]
    facts = merged_facts(every, check_base(project.base or DEFAULT_BASE), project)
    others = passed_over(project.sources)
    records = Records(every, stamps, models.load, project, errors, others, facts)
    return records, KeptRecords(settings, models.entries, packed)


def on_all_cores(function: Callable[[_T], _R], items: Sequence[_T]) -> Iterator[_R]:
    """A `map`, which for many items runs in forks of this process."""
    try:
        with resumed_gc():
            yield from (forked_map if len(items) > _FEW else map)(function, items)
    except BrokenExecutor:
        raise WorkerError from None


def _made(library: Library, sources: Sequence[Source], progress: Progress) -> Iterator[bytes]:
    writer = RecordWriter(library)
    made = on_all_cores(lambda n: pack(writer.record(sources[n])), range(len(sources)))
    for done, record in enumerate(made):
        progress("describing", done, len(sources))
        yield record


def _mapped(library: Library) -> dict[str, bytes]:
    """For each source, a stamp of all that maps can change in it. Their own is all of that."""

    def changeable(source: Source) -> Iterator[object]:
        yield source.triples, source.diagnostics
        for procedure in source.procedures:
            yield procedure.iri, [each.object_type for each in procedure.parameters]
            yield [task.event_type for task in procedure.chart.tasks]

    return {s.path: stamp(ascii([*changeable(s)]).encode()) for s in library.catalog.sources}


def _with_keys(entry: FileEntry, linked: Source) -> FileEntry:
    """An entry with the keys of its linked source too: for all that pages tell of other sources."""
    offers, wants = set(entry.offers), set(entry.wants)
    for offered, wanted in (call_keys(linked), decision_keys(linked), spelling_keys(linked)):
        offers |= offered
        wants |= wanted
    for procedure in linked.procedures:
        if cue := procedure.cue:  # the other ways to do the same
            wants.add(f"{CALL}{cue.kind} {cue.event_type.space} {cue.event_type.key}")
        actions = (task.event_type for task in procedure.chart.tasks)
        wants.update(f"signature {name.space} {name.key}" for name in actions)
    return entry._replace(offers=tuple(offers), wants=tuple(wants))


class _Ties:
    """Which sources depend on which. A key is a node too, so that the size stays linear."""

    def __init__(self, entries: Mapping[str, FileEntry]) -> None:
        self._entries = {path: entry for path, entry in entries.items() if entry.offers}
        self._offering: defaultdict[str, list[_Node]] = defaultdict(list)
        for path, entry in self._entries.items():
            for key in entry.offers:
                self._offering[key].append(path)

    def _next(self, node: _Node) -> Sequence[_Node]:
        """From a path to the keys that it wants, each in a tuple, and from those to paths."""
        if isinstance(node, tuple):
            return self._offering[node[0]]
        return [(key,) for key in self._entries[node].wants if key in self._offering]

    def below(self, paths: Iterable[str]) -> set[str]:
        """Those of some paths that are of sources, and all that they depend on."""
        starts: list[_Node] = [path for path in paths if path in self._entries]
        return {each for each in reachable(starts, self._next) if isinstance(each, str)}

    def stamps(self, further: Mapping[str, bytes]) -> dict[str, bytes]:
        """For each source, a stamp of its content and `further` one, and of all it depends on."""
        made: dict[_Node, bytes] = {}
        for group in components(list[_Node](self._entries), self._next):
            paths = sorted(each for each in group if isinstance(each, str))
            own = (self._entries[path].content + further.get(path, b"") for path in paths)
            below = {made.get(each, b"") for node in group for each in self._next(node)}
            made |= dict.fromkeys(group, stamp(*own, *sorted(below)))
        found = {path: stamp(made[path], ascii(path).encode()) for path in self._entries}
        return found | {path: each for path, each in further.items() if path not in found}


class _Models:
    """The sources of some files, each parsed only if it has changed or something needs it."""

    def __init__(self, files: Files, known: Mapping[str, FileEntry], progress: Progress) -> None:
        self._files, self._progress = files, progress
        self._by_path = {file.path: file for file in files.contents}
        self._parsed: dict[str, Parsed] = {}
        self._library: Library | None = None
        self.entries: dict[str, FileEntry] = {}
        self.ties = _Ties({})
        changed = []
        for file, content in files.contents.items():
            entry = self.entries[file.path] = known.get(file.path, FileEntry(b""))
            if entry.content != content:
                changed.append(file.path)
        self._parse(changed)

    @property
    def paths(self) -> list[str]:
        """Those of the files that hold a model."""
        return [path for path, entry in self.entries.items() if entry.offers]

    def whole(self) -> Library:
        self._parse(self.entries.keys() - self._parsed.keys())
        return self._build()

    def has(self, paths: Iterable[str]) -> bool:
        """Whether these sources are loaded, and all that have been parsed."""
        is_built = self._library is not None or not any(map(_is_model, self._parsed.values()))
        return is_built and all(p in self._parsed or p not in self.entries for p in paths)

    def load(self, paths: Iterable[str]) -> Library:
        """A library with these sources, all that were loaded before, and all they depend on."""
        wanted = list(paths)
        if self._library is not None and self.has(wanted):
            return self._library
        while True:
            if missing := self.ties.below([*wanted, *self._parsed]) - self._parsed.keys():
                self._parse(missing)
            elif self._library is None:
                self._library = self._build()
                for source in self._library.catalog.sources:
                    if source.path in self._parsed:
                        self.entries[source.path] = _with_keys(self.entries[source.path], source)
                self.ties = _Ties(self.entries)
            else:
                return self._library

    def _build(self) -> Library:
        return self._files.build([self._parsed[p] for p in self.entries if p in self._parsed])

    @resumed_gc()
    def _parse(self, paths: Collection[str]) -> None:
        for done, path in enumerate(sorted(paths)):
            self._progress("reading", done, len(paths))
            self._parsed[path] = self._files.parse(self._by_path[path])
        models = [each.sources[0] for each in self._parsed.values() if _is_model(each)]
        keys = link_keys([source.outline() for source in models])
        for path, parsed in self._parsed.items():
            content = self._files.contents[self._by_path[path]]
            entry = FileEntry(content, parsed.errors, parsed.linked)
            if _is_model(parsed):
                offers, wants = keys(parsed.sources[0])
                entry = entry._replace(offers={*offers, f"{CALL}{path}"}, wants=wants)
            self.entries[path] = entry
        self._library, self.ties = None, _Ties(self.entries)


def _is_model(parsed: Parsed) -> bool:
    return bool(parsed.sources) and not parsed.linked
