"""Bringing a store's folder up to date: file by file where that can be done, else as a whole.

A file named `each` or `whole` says what the folder was made from. It is removed before any change
and written after the last, so a folder that has it is complete.
"""

import pickle
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf._util.stamps import program_stamp, stamp
from ppl_rdf.bulk.build_cache import BuildCache, files_stamp
from ppl_rdf.bulk.corpus import Corpus
from ppl_rdf.bulk.tasks import NeedsWholeLibraryError
from ppl_rdf.graph.writer.export import TurtleGraph, shared_graph
from ppl_rdf.languages.files import find_files
from ppl_rdf.languages.project import Project
from ppl_rdf.loader import read_library
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic
from ppl_rdf.model.io import Progress
from ppl_rdf.model.iris import MAPPINGS, source_iri
from ppl_rdf.saving import save_file

_LOAD_BYTES = 1 << 24
_BULK_BYTES = 1 << 20  # below this a transaction is quicker than the bulk loader


class Origin(NamedTuple):
    """What a store is made from, and by which workers."""

    project: Project
    reading: ReadOptions
    jobs: int | None
    scheduler: str | None
    progress: Progress


class RefreshResult(NamedTuple):
    """A store that is up to date, and what reading its sources said."""

    store: ox.Store
    union: bool  # whether queries have to take the union of the named graphs as the default one
    base: str
    skipped: tuple[Diagnostic, ...]
    diagnostics: tuple[Diagnostic, ...]


def refresh(folder: Path, origin: Origin, pairs: bool) -> RefreshResult:
    try:
        return _refresh(folder, origin, pairs)
    except (sqlite3.DatabaseError, pickle.UnpicklingError, RuntimeError, FileNotFoundError):
        _empty(folder)  # it is damaged, and holds nothing that the sources do not
        return _refresh(folder, origin, pairs)


def _refresh(folder: Path, origin: Origin, pairs: bool) -> RefreshResult:
    project, reading = origin.project, origin.reading.within(origin.project)
    options = project.base, bool(project.knowledge), reading.language, reading.extensions
    settings = program_stamp() + repr((options, reading.lang, reading.synonyms)).encode()
    if (state := _state(folder, "whole")) and state.startswith(made := _inputs(origin, settings)):
        return RefreshResult(
            ox.Store.read_only(str(folder / "graph")), False, *unpack(state[len(made) :])
        )
    with suppress(NeedsWholeLibraryError):
        return _refresh_each(folder, origin, settings, pairs)
    return _make_whole(folder, origin, settings, pairs)


def _refresh_each(folder: Path, origin: Origin, settings: bytes, pairs: bool) -> RefreshResult:
    # Changes go on top of what is there, so neither half may be missing, nor made anew by opening.
    book = folder / "ledger.sqlite"
    is_kept = _state(folder, "each") == settings and book.stat().st_size
    store = ox.Store.read_only(str(folder / "graph")) if is_kept else None
    if store is None:
        _empty(folder)
    project, reading, jobs, scheduler, progress = origin
    with (
        closing(BuildCache(str(book))) as ledger,
        Corpus(project, reading, jobs, scheduler, ledger=ledger, progress=progress) as corpus,
    ):
        changes = corpus.changes("trig", pairs=pairs)
        first = next(changes, None)
        is_rejoined = project.knowledge and not ledger.untouched
        if first is None and store is not None and not is_rejoined:
            ledger.commit()
        else:
            (folder / "each").unlink(missing_ok=True)
            store = ox.Store(folder / "graph")
            changes = chain([first] if first else [], changes)
            _load(store, corpus.base, _replacing(store, corpus, changes))
            ledger.commit()
            save_file(folder / "each", [settings])
        return RefreshResult(store, True, corpus.base, corpus.skipped, corpus.diagnostics)


def _replacing(
    store: ox.Store, corpus: Corpus, changes: Iterable[tuple[str, bytes]]
) -> Iterator[bytes]:
    """The text of each graph that changed, once the old one is out of the store."""
    for path, text in changes:
        store.remove_graph(ox.NamedNode(source_iri(corpus.base, path)))
        yield text
    for graph in (shared_graph(corpus.base), source_iri(corpus.base, MAPPINGS)):
        store.remove_graph(ox.NamedNode(graph))
    yield from corpus.shared("trig")


def _make_whole(folder: Path, origin: Origin, settings: bytes, pairs: bool) -> RefreshResult:
    made = _inputs(origin, settings)  # before reading, so that an edit meanwhile is seen next time
    library = read_library(origin.project, origin.reading, progress=origin.progress)
    facts = (library.with_pairs() if pairs else library).facts
    _empty(folder)
    store = ox.Store(folder / "graph")
    for graphs in (False, True):
        store.bulk_load("".join(facts.chunks(graphs=graphs)), ox.RdfFormat.TRIG, lenient=True)
    store.flush()
    said = facts.base, library.skipped, library.diagnostics
    save_file(folder / "whole", [made, pack(said)])
    return RefreshResult(store, False, *said)


def _inputs(origin: Origin, settings: bytes) -> bytes:
    """A stamp of all that a whole store is made from."""
    project = origin.project
    files = [*find_files(project.sources, project.root), *project.knowledge]
    return stamp(settings, bytes(origin.reading.keep_going), files_stamp(files))


def _state(folder: Path, name: str) -> bytes:
    return (folder / name).read_bytes() if (folder / name).is_file() else b""


def _empty(folder: Path) -> None:
    for state in ("each", "whole"):
        (folder / state).unlink(missing_ok=True)
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()


def _load(store: ox.Store, base: str, pieces: Iterable[bytes]) -> None:
    header = TurtleGraph(base, ()).turtle().encode()
    pending = bytearray(header)

    def flush() -> None:
        load = store.bulk_load if len(pending) > _BULK_BYTES else store.load
        load(bytes(pending), ox.RdfFormat.TRIG, lenient=True)
        pending[:] = header

    for piece in pieces:
        pending.extend(piece)
        if len(pending) > _LOAD_BYTES:
            flush()
    flush()
    store.flush()
