"""What a worker does with a batch of files. It is handed all that it needs, and keeps nothing."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple
from zlib import crc32

from ppl_rdf._util.digraph import reachable
from ppl_rdf._util.frozen import replace
from ppl_rdf._util.stamps import stamp
from ppl_rdf.behaviour.game.moves import Interface
from ppl_rdf.bulk.build_cache import SPENT, Entry, Stage, listed
from ppl_rdf.languages.files import File
from ppl_rdf.languages.registry import READABLE
from ppl_rdf.loading.keys import CALL, SIGNATURES, call_keys, link_keys, procedure_keys
from ppl_rdf.loading.packing import pack, pack_each, unpack
from ppl_rdf.loading.parse import (
    ReadOptions,
    assemble,
    decision_linker,
    linker,
    parse_data,
    parse_file,
)
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, PplError
from ppl_rdf.model.sources import DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import ProcedureRef

_Keys = Mapping[str, tuple[set[str], set[str]]]  # what the file at each path offers and wants


class NeedsWholeLibraryError(PplError):
    """A source bears on files that do not want it, so none can be done alone.

    A graph may hold any of the others, and a problem's types may make those of its domain fit.
    """


class Batch(NamedTuple):
    """Some files, the heads of those that they want, and the endings of those that they call.

    A callee whose endings are not known, or do not tell its callers enough, comes whole instead.
    """

    entries: Sequence[Entry]
    heads: Sequence[bytes]
    endings: Sequence[bytes]
    edits: Mapping[str, bytes]  # what a map changes in any of them, by path
    awaited: Collection[str] | None = None  # the keys by which other batches call it; None is any

    def sources(self) -> tuple[list[Source], list[Source]]:
        """Its own sources, and those with the others' outlines, each in the order of paths."""
        own = sorted((self._unpacked(entry.body) for entry in self.entries), key=lambda s: s.path)
        return own, sorted([*own, *map(self._unpacked, self.heads)], key=lambda source: source.path)

    def _unpacked(self, packed: bytes) -> Source:
        source: Source = unpack(packed)
        if edits := self.edits.get(source.path):
            from ppl_rdf.graph.mapping.edits import edited

            return edited(source, unpack(edits))
        return source


class JobResult(NamedTuple):
    """What a job made of one source. The `output` is passed on, and the `result` kept."""

    interface: Callable[[Procedure], Interface]  # asked only if another file may call this one
    output: bytes = b""
    result: object = None
    shared: Sequence[tuple[str, str]] = ()


Job = Callable[[Catalog, Sequence[Source], Mapping[ProcedureRef, Interface]], Iterator[JobResult]]


class Reading(NamedTuple):
    """How to read a batch, and how far to take its files while they are at hand.

    Packing a source costs half as much as parsing it. So one that finds all that it names in its
    batch is linked there, on the `guess` that no other file bears on it. If its callees are too,
    it gets the `job`, and is `SPENT`. The pipeline takes back what was done on a wrong guess.
    """

    options: ReadOptions
    guess: bool = False
    job: Job | None = None
    base: str = ""
    bulk: int = 1  # how many times as much as a check the job holds for a file


class Given(NamedTuple):
    """A file to parse, with its stamp and data, unless the worker is to read it itself."""

    file: File
    stamp: bytes = b"?"
    data: bytes | None = None

    @classmethod
    def read(cls, file: File, *, lasting: bool = False) -> "Given":
        """A stamp that is not `lasting` only has to tell of an edit during one job."""
        data = file.read()
        made = stamp(data, bytes(file.in_folder)) if lasting else crc32(data).to_bytes(4)
        return cls(file, made, data)


def parse(how: Reading, files: Sequence[Given]) -> list[tuple[Stage, Entry]]:
    """The entries of some files. One that holds no model has no head."""
    entries, sources, stamps = [], list[Source](), {}
    for file, content, data in files:
        try:
            if data is None:
                _, content, data = Given.read(file)
            stamps[file.path] = content
            parsed = parse_data(file, data or b"", how.options)
        except InputError as fault:
            entries.append((Stage.PARSED, Entry(file.path, content, notes=pack(fault.diagnostics))))
            continue
        if parsed.linked:
            raise NeedsWholeLibraryError(file.name)
        sources += parsed.sources
        entries += [] if parsed.sources else [(Stage.PARSED, Entry(file.path, content))]
    return [*entries, *_advanced(how, sources, stamps)]


def rehearse(how: Reading, files: Iterable[File]) -> None:
    """Takes a few files through every stage, only so that all which that needs gets loaded."""
    for file in files:  # each alone: after a large graph, forks could not validate
        with suppress(PplError):
            catalog = assemble([parse_file(file, how.options)], how.base, how.options).catalog
            for made in how.job(catalog, catalog.sources, {}) if how.job else ():
                pack(made.result)


def _advanced(
    how: Reading, sources: Sequence[Source], stamps: Mapping[str, bytes]
) -> Iterator[tuple[Stage, Entry]]:
    """The entries of parsed sources, at each stage that they reach among themselves."""
    keys_of = link_keys(sources)
    keys = {source.path: keys_of(source) for source in sources}
    linked = _linked_early(sources, keys, how.guess)
    calls = {path: _Calls.of(source) for path, source in linked.items()}
    made = _done_early(how, sources, linked, calls) if how.job else {}
    for source in sources:
        path, (offers, wants) = source.path, keys[source.path]
        made_from = stamp(stamps[path])  # as the pipeline would stamp it
        if path in made:
            head, body = SPENT, b""
            yield Stage.LINKED, _linked(linked[path], calls[path], made_from, SPENT, b"")
            done = _done(path, made_from, made[path], ())
            yield Stage.DONE, done._replace(notes=made[path].output)
        elif path in linked:
            (head, *packed), body = pack_each(source.outline(), *_parts(linked[path])), b""
            yield Stage.LINKED, _linked(linked[path], calls[path], made_from, *packed)
        else:
            head, body = pack_each(source.outline(), source)
        offered = [(key, "[]") for key in offers]
        yield Stage.PARSED, Entry(path, stamps[path], head, b"", body, offered, listed(wants))


def _linked_early(sources: Sequence[Source], keys: _Keys, guess: bool) -> dict[str, Source]:
    """Those that want no other linked, and on a guess those that miss none, by their paths."""
    link, decide, found = linker(sources), decision_linker(sources), {}
    lacks = cache(lambda language: READABLE[language].load().lacks(sources))
    for source in sources:
        wants = keys[source.path][1]
        if not wants or (guess and not lacks(source.language)(source)):
            linked = decide(link(source))
            if not wants or len(linked.diagnostics) == len(source.diagnostics):
                found[source.path] = linked
    return found


class _Calls(NamedTuple):
    """The keys that a linked source wants, and for each that it offers, those wanted in turn."""

    wants: set[str]
    onward: Mapping[str, set[str]]

    @classmethod
    def of(cls, source: Source) -> "_Calls":
        offers, wants = call_keys(source)
        onward = {key: set[str]() for key in offers} | {f"{CALL}{source.path}": wants}
        for key, wanted in (procedure_keys(each) for each in source.procedures if each.cue):
            onward[key] |= wanted
        return cls(wants, onward)


def _done_early(
    how: Reading,
    sources: Sequence[Source],
    linked: Mapping[str, Source],
    calls: Mapping[str, _Calls],
) -> dict[str, JobResult]:
    """What the job makes of the files whose calls reach only linked ones, if most are so.

    Else files here call others far away, and so are likely to be wanted from there in turn.
    """
    unlinked = [source for source in sources if source.path not in linked]
    seekers = defaultdict(list)
    for each in calls.values() if unlinked else ():
        for key, wanted in each.onward.items():
            for other in wanted:
                seekers[other].append(key)
    missing = (key for s in unlinked for key in (CALL + s.path, SIGNATURES + s.package))
    waiting = reachable(missing, seekers.__getitem__)
    own = [linked[path] for path, each in calls.items() if waiting.isdisjoint(each.wants)]
    with suppress(InputError):  # it comes again, after any file that cannot be read is reported
        if how.job and len(own) * 3 > len(sources) * 2:
            made = how.job(Catalog(tuple(linked.values()), how.base), own, {})
            return {source.path: each for source, each in zip(own, made, strict=True)}
    return {}


def link(batch: Batch) -> list[Entry]:
    """Links each source. One that turns out to want more comes back with only its `wants`."""
    own, everything = batch.sources()
    linked, decided = linker(everything), decision_linker(everything)
    keys_of = link_keys(everything)
    given = {entry.path: entry for entry in batch.entries}
    entries = []
    for source in own:
        entry, wants = given[source.path], keys_of(source)[1]
        if wants.issubset(known := json.loads(entry.wants)):
            made = decided(linked(source))
            entries.append(_linked(made, _Calls.of(made), entry.stamp, *pack_each(*_parts(made))))
        else:
            entries.append(Entry(source.path, b"", wants=listed(wants.union(known))))
    return entries


def _parts(source: Source) -> tuple[Source, Source]:
    """The head and the body of a linked source."""
    return source.outline(), replace(source, diagnostics=())


def _linked(source: Source, calls: _Calls, made_from: bytes, head: bytes, body: bytes) -> Entry:
    if _adds_types(source):
        raise NeedsWholeLibraryError(source.file)
    notes = pack(source.diagnostics) if source.diagnostics else b""
    offered = [(key, listed(wanted)) for key, wanted in calls.onward.items()]
    return Entry(source.path, made_from, head, notes, body, offered, listed(calls.wants))


def _adds_types(source: Source) -> bool:
    """Whether it adds to the hierarchy of object types that another file declares."""
    types = (each for each in source.declarations if each.declares is DeclarationKind.OBJECT_TYPE)
    return any(each.parents and each.name.space != source.path for each in types)


def work(job: Job, base: str, batch: Batch) -> list[tuple[Entry, bytes]]:
    """Does a job on each source, and gives its entry and its output."""
    own, everything = batch.sources()
    known = {ref: each for data in batch.endings for ref, each in unpack(data).items()}
    outcomes = job(Catalog(tuple(everything), base), own, known)
    by_path = {source.path: (source, made) for source, made in zip(own, outcomes, strict=True)}
    done = []
    for path, made_from, *_ in batch.entries:  # in their order, however they were cut into batches
        source, made = by_path[path]
        is_called = batch.awaited is None or f"{CALL}{path}" in batch.awaited
        called = [p for p in source.procedures if is_called or _is_awaited(p, batch)]
        done.append((_done(path, made_from, made, called), made.output))
    return done


def _is_awaited(procedure: Procedure, batch: Batch) -> bool:
    return bool(batch.awaited and procedure.cue and procedure_keys(procedure)[0] in batch.awaited)


def _done(path: str, made_from: bytes, made: JobResult, called: Sequence[Procedure]) -> Entry:
    """A file's entry, with the endings of the procedures that may be `called`, if those will do."""
    endings: dict[ProcedureRef, Interface] = {}
    for procedure in called:
        endings[procedure.ref] = made.interface(procedure)
        if endings[procedure.ref].needs_chart:
            endings.clear()
            break
    head, body = (pack(each) if each else b"" for each in (endings, made.result))
    shared = json.dumps(dict(made.shared), ensure_ascii=False) if made.shared else ""
    return Entry(path, made_from, head, b"", body, shared=shared)
