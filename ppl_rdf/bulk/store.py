"""An Oxigraph store on disk that follows its sources, so that questions do not repeat the work."""

import os
import pickle
import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import pyoxigraph as ox

import ppl_rdf
from ppl_rdf.bulk.corpus import Corpus
from ppl_rdf.bulk.ledger import Ledger, pack, unpack
from ppl_rdf.bulk.pipeline import stamp
from ppl_rdf.bulk.tasks import NeedsWholeLibraryError
from ppl_rdf.graph.export import Facts, shared_graph
from ppl_rdf.graph.named import Namer, run_named
from ppl_rdf.graph.pairs import mentions_pairs
from ppl_rdf.graph.results import Result, collect
from ppl_rdf.graph.sparql import refuse_service, run_query
from ppl_rdf.languages.files import STANDARD_INPUT, STORE_LOCK, File, find_files
from ppl_rdf.languages.loading import Reading
from ppl_rdf.languages.project import Project, settle
from ppl_rdf.library import read_library
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Severity
from ppl_rdf.model.exchange import Progress, unwatched
from ppl_rdf.model.identity import DEFAULT_BASE, source_iri
from ppl_rdf.saving import StrPath, save_file

_LOAD_BYTES = 1 << 24
_BULK_BYTES = 1 << 20  # below this a transaction is quicker than the bulk loader


class Store(ExitStack):
    """Use it in a `with` block, during which other processes wait for the folder.

    The first query compares every file's content with what the store was made from.
    """

    def __init__(
        self,
        folder: StrPath,
        project: Project,
        reading: Reading = Reading(),  # noqa: B008  (it is immutable)
        jobs: int | None = None,
        scheduler: str | None = None,
        *,
        progress: Progress = unwatched,
    ) -> None:
        super().__init__()
        self.skipped: tuple[Diagnostic, ...] = ()
        self.diagnostics: tuple[Diagnostic, ...] = ()
        self._folder, self._project, self._reading = Path(folder), settle(project), reading
        self._workers, self._progress = (jobs, scheduler), progress
        self._base = project.base or DEFAULT_BASE
        self._fresh: dict[bool, tuple[ox.Store, bool]] = {}
        if STANDARD_INPUT in project.sources:
            raise InputError.at("a store follows files, and cannot follow standard input")
        self._folder.mkdir(parents=True, exist_ok=True)
        if any(self._folder.iterdir()) and not (self._folder / STORE_LOCK).exists():
            raise InputError.at("this is not a store; name a new folder", file=str(folder))
        lock = sqlite3.connect(self._folder / STORE_LOCK, timeout=24 * 3600, isolation_level=None)
        self.enter_context(closing(lock)).execute("BEGIN EXCLUSIVE")
        self.callback(self._fresh.clear)

    def query(self, sparql: str, *, allow_service: bool = False) -> Result:
        if not allow_service:
            refuse_service(sparql)
        pairs = mentions_pairs(sparql)
        if pairs not in self._fresh:
            self._fresh[pairs] = self._refresh(
                self._folder / ("pairs" if pairs else "plain"), pairs
            )
        store, union = self._fresh[pairs]
        return collect(run_query(store, sparql, self._base, union=union))

    def named_query(self, name: str, /, **values: str) -> Result:
        return run_named(name, values, self.query, self._namer)

    @cached_property
    def _namer(self) -> Namer:
        return Namer(self.query)

    def _refresh(self, folder: Path, pairs: bool) -> tuple[ox.Store, bool]:
        """The store, up to date, and whether its default graph is the union of the named ones."""
        project, reading = self._project, self._reading
        settings = repr((ppl_rdf.__version__, project.base, reading.language, reading.extensions))
        try:
            return self._refresh_either(folder, settings.encode(), pairs)
        except (sqlite3.DatabaseError, pickle.UnpicklingError, RuntimeError, FileNotFoundError):
            _empty(folder)  # it is damaged, and holds nothing that the sources do not
            return self._refresh_either(folder, settings.encode(), pairs)

    def _refresh_either(self, folder: Path, settings: bytes, pairs: bool) -> tuple[ox.Store, bool]:
        if not (self._project.map or self._project.ontology or _state(folder, "whole")):
            with suppress(NeedsWholeLibraryError):
                return self._refresh_each(folder, settings, pairs), True
        return self._refresh_whole(folder, settings, pairs), False

    def _refresh_each(self, folder: Path, settings: bytes, pairs: bool) -> ox.Store:
        if _state(folder, "each") != settings:
            _empty(folder)
        with (
            closing(Ledger(str(folder / "ledger.sqlite"))) as ledger,
            Corpus(
                self._project, self._reading, *self._workers, ledger=ledger, progress=self._progress
            ) as corpus,
        ):
            self.skipped, self.diagnostics, self._base = (
                corpus.skipped,
                corpus.diagnostics,
                corpus.base,
            )
            changes = corpus.changes("trig", pairs=pairs)
            first = next(changes, None)
            if first is None and _state(folder, "each"):
                ledger.commit()
                return ox.Store.read_only(str(folder / "graph"))
            (folder / "each").unlink(missing_ok=True)  # until it is back, the store is not whole
            store = ox.Store(folder / "graph")

            def replacements() -> Iterable[bytes]:
                for path, text in chain([first] if first else [], changes):
                    store.remove_graph(ox.NamedNode(source_iri(corpus.base, path)))
                    yield text
                store.remove_graph(ox.NamedNode(shared_graph(corpus.base)))
                yield from corpus.shared("trig")

            _load(store, corpus.base, replacements())
            ledger.commit()
            save_file(folder / "each", [settings])
            return store

    def _refresh_whole(self, folder: Path, settings: bytes, pairs: bool) -> ox.Store:
        """With a map or a graph among the sources, any change means making it all again."""
        project = self._project
        files = [*find_files(project.sources, project.root)]
        files += [File(name, name) for name in (*project.ontology, *project.map)]
        contents = (stamp(repr(file).encode(), _content(file)) for file in files)
        current = stamp(settings, bytes(self._reading.keep_going), *contents)
        if (state := _state(folder, "whole")).startswith(current):
            self.skipped, self.diagnostics, self._base = unpack(state[len(current) :])
            return ox.Store.read_only(str(folder / "graph"))
        library = read_library(project, self._reading, progress=self._progress)
        facts = (library.with_pairs() if pairs else library).facts
        remarks = tuple(each for each in library.diagnostics if each.severity is not Severity.ERROR)
        self.skipped, self.diagnostics, self._base = said = library.skipped, remarks, facts.base
        _empty(folder)
        store = ox.Store(folder / "graph")
        for graphs in (False, True):
            store.bulk_load("".join(facts.chunks(graphs=graphs)), ox.RdfFormat.TRIG, lenient=True)
        store.flush()
        save_file(folder / "whole", [current, pack(said)])
        return store


def _content(file: File) -> bytes:
    try:
        return file.read()
    except InputError as fault:
        return str(fault).encode()


def _state(folder: Path, name: str) -> bytes:
    """What a store of one kind was made from. It is written last, so only a whole one has it."""
    return (folder / name).read_bytes() if (folder / name).is_file() else b""


def _empty(folder: Path) -> None:
    for state in ("each", "whole"):
        (folder / state).unlink(missing_ok=True)
    if os.path.exists(folder):
        shutil.rmtree(folder)
    folder.mkdir()


def _load(store: ox.Store, base: str, pieces: Iterable[bytes]) -> None:
    header = Facts(base, ()).turtle().encode()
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
