"""Keeping the records of a library's sources up to date, at the cost of what an edit bears on.

A record is kept while neither its source changes nor any that this depends on. Its file then need
not even be parsed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ppl_rdf._util.gc import resumed_gc
from ppl_rdf._util.processes import forked_map
from ppl_rdf._util.stamps import stamp
from ppl_rdf.languages.files import File, passed_over
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import Parsed, ReadOptions, check_base
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, WorkerError
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.model.sources import Source
from ppl_rdf.web.model_files import FileEntry, ModelFiles
from ppl_rdf.web.site.records import Records, RecordWriter, SourceRecord, merged_facts
from ppl_rdf.web.ties import Keys, Ties

if TYPE_CHECKING:
    from ppl_rdf.graph.mapping.join import MappedSource
    from ppl_rdf.graph.mapping.mappings import UserOntologies
    from ppl_rdf.graph.mapping.subjects import SubjectUse
    from ppl_rdf.library import Library

_T = TypeVar("_T")
_R = TypeVar("_R")

_FEW = 60  # sources or pages; more are worth starting processes for


class KeptRecords(NamedTuple):
    """What one reading of some files leaves for the next, by their paths."""

    settings: bytes = b""
    sieve: bytes = b""  # a stamp of which subjects the entries hold
    files: Mapping[str, FileEntry] = {}
    unmapped: Mapping[str, bytes] = {}  # each source's stamp, but for what maps change
    records: Mapping[str, tuple[bytes, bytes]] = {}  # each source's stamp, and its packed record


class Files(NamedTuple):
    """The files of a project, each with a stamp of its content, and the ways to a library."""

    project: Project
    reading: ReadOptions
    knowledge: UserOntologies | None
    contents: Mapping[File, bytes]
    parse: Callable[[File], Parsed]
    whole: Callable[[list[Parsed]], Library]  # of all the files
    holding: Callable[[Catalog], Library]  # at least these sources, to which maps are applied


def record_library(library: Library, progress: Progress = no_progress) -> Records:
    """The records of a library in memory. Nothing tells what has changed, so all are made."""
    sources, project = library.catalog.sources, library.project
    records: list[SourceRecord] = [*map(unpack, _made(library, sources, progress))]
    own = {s.path: _stamp_of(s, record) for s, record in zip(sources, records, strict=True)}
    stamps = Ties({source.path: Keys().with_those_of(source) for source in sources}).stamps(own)
    facts = merged_facts(records, library.base, project)
    remarks = library.skipped, library.passed_over
    made = Records(records, stamps, lambda _: library, project, *remarks, facts)
    return made.with_facts(vars(library).get("facts", facts))  # it may be aligned, or have pairs


def record_files(
    files: Files, kept: KeptRecords, progress: Progress = no_progress
) -> tuple[Records, KeptRecords]:
    """The records of some files, and what to keep for the next time.

    Raises what loading them all would.
    """
    project, reading = files.project, files.reading
    settings = _stamp(project._replace(sources=()), reading._replace(keep_going=True))
    kept = kept if kept.settings == settings else KeptRecords()
    maps = _Maps(files.knowledge, base := check_base(project.base or DEFAULT_BASE))
    known = kept.files if kept.sieve == maps.sieve else {}
    models = ModelFiles(files.contents, known, files.parse, maps.subjects, progress)
    entries = models.entries.values()
    if any(each.is_graph for each in entries) or not any(each.keys for each in entries):
        return record_library(files.whole(models.all_parsed()), progress), KeptRecords()
    if (errors := [error for each in entries for error in each.errors]) and not reading.keep_going:
        raise InputError(*errors)

    stale: Collection[str] = ()
    while not models.has(stale):  # once linked, a source may turn out to bear on others
        models.linked(stale)
        stamps = unmapped = models.stamps({})
        stale = [path for path in stamps if kept.unmapped.get(path) != stamps[path]]
    if changes := maps.join([subject for each in entries for subject in each.subjects]):
        stamps = changes | models.stamps(changes)
    library = lru_cache(maxsize=1)(lambda linked: files.holding(maps.applied(linked)))

    def load(paths: Collection[str]) -> Library:
        return library(models.linked(paths))

    packed = {path: each for path, each in kept.records.items() if stamps.get(path) == each[0]}
    if stale := stamps.keys() - packed.keys():
        sources = [each for each in load(stale).catalog.sources if each.path in stale]
        for source, made in zip(sources, _made(load(stale), sources, progress), strict=True):
            packed[source.path] = stamps[source.path], made
    every = [unpack(packed[path][1]) for path in unmapped | stamps]
    facts, others = merged_facts(every, base, project), passed_over(project.sources)
    records = Records(every, stamps, load, project, errors, others, facts)
    return records, KeptRecords(settings, maps.sieve, models.entries, unmapped, packed)


def on_all_cores(
    function: Callable[[_T], _R], items: Sequence[_T], are_large: bool = False
) -> Iterator[_R]:
    """A `map`, which for many items or large ones runs in forks of this process."""
    try:
        with resumed_gc():
            if are_large or len(items) > _FEW:
                yield from forked_map(function, items, chunk=min(16, len(items) // 64 + 1))
            else:
                yield from map(function, items)
    except BrokenExecutor:
        raise WorkerError from None


def _made(library: Library, sources: Sequence[Source], progress: Progress) -> Iterator[bytes]:
    writer = RecordWriter(library)
    made = on_all_cores(lambda n: pack(writer.record(sources[n])), range(len(sources)))
    for done, record in enumerate(made):
        progress("describing", done, len(sources))
        yield record


def _stamp(*values: object) -> bytes:
    return stamp(ascii(values).encode())


def _stamp_of(source: Source, record: SourceRecord) -> bytes:
    """A stamp of all that pages show of a source."""
    texts = [source.diagram.text if source.diagram else "", *(s.text for s in record.sections)]
    told = _stamp(source.path, source.file, source.diagnostics, record.findings)
    return stamp(told, source.data, *(text.encode(errors="replace") for text in texts))


class _Maps:
    """A project's ontologies and maps, if any, joined to sources that need not be at hand."""

    def __init__(self, knowledge: UserOntologies | None, base: str) -> None:
        self._knowledge, self._base = knowledge, base
        self._joined: MappedSource | None = None
        self.sieve = b""
        if knowledge:
            from ppl_rdf.graph.mapping.subjects import SubjectFilter

            ours = (iri for iri in knowledge.taxonomy.mentioned() if iri.startswith(base))
            self._filter = SubjectFilter.of(knowledge.rows, ours)
            self.sieve = _stamp(*map(sorted, self._filter))

    def subjects(self, source: Source) -> Sequence[SubjectUse]:
        """The places in a source that the maps can bear on."""
        if not self._knowledge:
            return ()
        from ppl_rdf.graph.mapping.subjects import subject_uses

        return [*filter(self._filter.keeps, subject_uses(Catalog((source,), self._base)))]

    def join(self, subjects: Sequence[SubjectUse]) -> dict[str, bytes]:
        """By path, a stamp of what they change in each source, and of the source that they add."""
        if not self._knowledge:
            return {}
        from ppl_rdf.graph.mapping.join import mapped_source
        from ppl_rdf.graph.mapping.subjects import Subjects

        self._joined = mapped_source(Subjects(subjects), self._knowledge, Catalog((), self._base))
        added, edits = self._joined
        stamps = {path: _stamp(each) for path, each in edits.items()}
        return stamps | {added.path: _stamp(added.triples, added.diagnostics)}

    def applied(self, linked: Catalog) -> Catalog:
        if self._joined is None:
            return Catalog(linked.sources, self._base)
        from ppl_rdf.graph.mapping.edits import edited

        added, edits = self._joined
        sources = (edited(source, edits.get(source.path, {})) for source in linked.sources)
        return Catalog((*sources, added), self._base)
