"""What a worker does with a batch of files. It is handed all that it needs, and keeps nothing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.frozen import replace
from ppl_rdf._util.stamps import stamp
from ppl_rdf.behaviour.game.moves import Interface
from ppl_rdf.bulk.build_cache import Entry, Stage
from ppl_rdf.graph.mapping.edits import edited
from ppl_rdf.languages.files import File
from ppl_rdf.languages.registry import READABLE
from ppl_rdf.loading.keys import call_keys, link_keys
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import ReadOptions, decision_linker, linker, parse_data
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, PplError
from ppl_rdf.model.sources import DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import ProcedureRef


class NeedsWholeLibraryError(PplError):
    """A source bears on files that do not want it, so none can be done alone.

    A graph may hold any of the others, and a problem's types may make those of its domain fit.
    """


class Batch(NamedTuple):
    """Some files, the heads of those that they want, and the endings of those that they call.

    A callee whose `Interface` says that it `needs_chart` comes whole instead.
    """

    entries: Sequence[Entry]
    heads: Sequence[bytes]
    endings: Sequence[bytes]
    edits: Mapping[str, bytes]  # what a map changes in any of them, by path
    is_awaited: bool = True  # whether another batch may ever need the endings of its files

    def sources(self) -> tuple[list[Source], list[Source]]:
        """Its own sources, and those with the others' outlines, each in the order of paths."""
        own = sorted((self._unpacked(entry.body) for entry in self.entries), key=lambda s: s.path)
        return own, sorted([*own, *map(self._unpacked, self.heads)], key=lambda source: source.path)

    def _unpacked(self, packed: bytes) -> Source:
        source: Source = unpack(packed)
        edits = self.edits.get(source.path)
        return edited(source, unpack(edits)) if edits else source


class JobResult(NamedTuple):
    """What a job made of one source. The `output` is passed on, and the `result` kept."""

    interface: Callable[[Procedure], Interface]  # asked only if another file may call this one
    output: bytes = b""
    result: object = None
    shared: Sequence[tuple[str, str]] = ()


Job = Callable[[Catalog, Sequence[Source], Mapping[ProcedureRef, Interface]], Iterator[JobResult]]


def parse(
    reading: ReadOptions, files: Sequence[tuple[File, bytes, bytes]]
) -> list[tuple[Stage, Entry]]:
    """Reads each file, given with its stamp and data. One that holds no model has no head.

    One that wants no other is linked at once, which spares packing and unpacking it in between.
    """
    entries = []
    for file, content, data in files:
        try:
            parsed = parse_data(file, data, reading)
        except InputError as fault:
            entries.append((Stage.PARSED, Entry(file.path, content, notes=pack(fault.diagnostics))))
            continue
        if parsed.linked:
            raise NeedsWholeLibraryError(file.name)
        if parsed.sources:
            entries += _parsed(parsed.sources[0], content)
        else:
            entries.append((Stage.PARSED, Entry(file.path, content)))
    return entries


def _parsed(source: Source, content: bytes) -> Iterator[tuple[Stage, Entry]]:
    offers, wants = link_keys([source])(source)
    head, body = pack(source.outline()), pack(source) if wants else b""
    yield Stage.PARSED, Entry(source.path, content, head, b"", body, offers, wants)
    if not wants:
        linked = decision_linker([source])(linker([source])(source))
        yield Stage.LINKED, _linked(linked, stamp(content))  # as `Pipeline` stamps it


def link(batch: Batch) -> list[Entry]:
    """Links each source. One that turns out to want more comes back with only its `wants`."""
    own, everything = batch.sources()
    linked, decided = linker(everything), decision_linker(everything)
    languages = {READABLE[source.language].load() for source in own}
    imports = {language: language.imports(everything) for language in languages}
    given = {entry.path: entry for entry in batch.entries}
    entries = []
    for source in own:
        entry, wants = given[source.path], imports[READABLE[source.language].load()]
        if more := wants(source).difference(entry.wants):
            entries.append(Entry(source.path, b"", wants=more))
            continue
        entries.append(_linked(decided(linked(source)), entry.stamp))
    return entries


def _linked(source: Source, made_from: bytes) -> Entry:
    if _adds_types(source):
        raise NeedsWholeLibraryError(source.file)
    notes = pack(source.diagnostics) if source.diagnostics else b""
    head, body = pack(source.outline()), pack(replace(source, diagnostics=()))
    return Entry(source.path, made_from, head, notes, body, *call_keys(source))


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
        endings = {p.ref: made.interface(p) for p in source.procedures if batch.is_awaited}
        body = b"" if made.result is None else pack(made.result)
        entry = Entry(path, made_from, pack(endings), b"", body, shared=made.shared)
        done.append((entry, made.output))
    return done
