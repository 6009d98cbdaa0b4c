"""An Oxigraph store on disk that follows its sources, so that questions do not repeat the work."""

import shutil
import sqlite3
from contextlib import ExitStack, closing
from functools import cached_property, partial
from pathlib import Path

import pyoxigraph as ox

from ppl_rdf.bulk.build_cache import disk_faults
from ppl_rdf.bulk.refresh import Origin, RefreshResult, refresh
from ppl_rdf.graph.sparql.dataset import refuse_service, run_query
from ppl_rdf.graph.sparql.named import NameResolver, run_named
from ppl_rdf.graph.sparql.outline import Outline, outline
from ppl_rdf.graph.sparql.overlay import Overlay
from ppl_rdf.graph.sparql.reach import PAIRS
from ppl_rdf.graph.sparql.results import Result, collect
from ppl_rdf.graph.writer.pairs import pairs_of
from ppl_rdf.languages.files import STORE_LOCK, is_large, is_pipe, passed_over
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.library import Library
from ppl_rdf.loader import read_library
from ppl_rdf.loading.ontologies import read_knowledge
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic, InputError, SaveError
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.saving import StrPath, writing_to


class Store(ExitStack):
    """Use it in a `with` block, during which other processes wait for the folder.

    The first query compares every file's content with what the store was made from.
    """

    def __init__(
        self,
        folder: StrPath,
        project: Project,
        reading: ReadOptions = ReadOptions(),
        jobs: int | None = None,
        scheduler: str | None = None,
        *,
        progress: Progress = no_progress,
    ) -> None:
        super().__init__()
        self.skipped: tuple[Diagnostic, ...] = ()
        self.diagnostics: tuple[Diagnostic, ...] = ()
        self._folder = Path(folder)
        self._origin = Origin(resolve_project(project), reading, jobs, scheduler, progress)
        self._fresh: dict[bool, tuple[RefreshResult, Overlay]] = {}
        if any(map(is_pipe, self._origin.project.inputs)):
            raise InputError.at("a store follows files, and cannot follow standard input or a pipe")
        self.passed_over = passed_over(self._origin.project.sources)
        with writing_to(folder), disk_faults(str(folder)):
            self._folder.mkdir(parents=True, exist_ok=True)
            if any(self._folder.iterdir()) and not (self._folder / STORE_LOCK).exists():
                raise SaveError("this is not a store; name a new folder", str(folder))
            lock = sqlite3.connect(self._folder / STORE_LOCK, 24 * 3600, isolation_level=None)
            self.enter_context(closing(lock)).execute("BEGIN EXCLUSIVE")
        self.callback(self._fresh.clear)

    def query(self, sparql: str, *, allow_service: bool = False) -> Result:
        if not allow_service:
            refuse_service(sparql)
        with writing_to(self._folder), disk_faults(str(self._folder)):
            asked = outline(sparql, self._origin.project.base or DEFAULT_BASE)
            fresh, overlay = self._opened(self._wants_all_pairs(asked))
            store = overlay.show(asked)
        self.skipped, self.diagnostics = fresh.skipped, fresh.diagnostics
        return collect(run_query(store, sparql, fresh.base, union=fresh.union))

    def _wants_all_pairs(self, asked: Outline) -> bool:
        """Whether to ask the folder that keeps every pair, or to derive a few from the sources."""
        if asked.properties & PAIRS and (self._folder / "pairs").exists():
            return True
        needs = self._opened(pairs=False)[1].needs(asked)
        is_few = needs.procedures is not None
        return bool(needs.pairs) and (not is_few or is_large(self._origin.project.sources))

    def _opened(self, pairs: bool) -> tuple[RefreshResult, Overlay]:
        if pairs not in self._fresh:
            folder = self._folder / ("pairs" if pairs else "plain")
            fresh = refresh(folder, self._origin, pairs)
            overlay = Overlay(
                fresh.store,
                fresh.base,
                read_knowledge(self._origin.project.ontology, ()).texts,
                lambda *which: pairs_of(self._library.analysis, *which),
                union=fresh.union,
                writable=partial(self._scratch_copy, fresh.store, folder / "scratch"),
            )
            overlay.has_graphs = True
            self._fresh[pairs] = fresh, overlay
        return self._fresh[pairs]

    def _scratch_copy(self, store: ox.Store, folder: Path) -> ox.Store:
        """A copy, made of hard links, so that nothing derived for one query is kept."""
        shutil.rmtree(folder, ignore_errors=True)
        store.backup(folder)
        self.callback(shutil.rmtree, folder, ignore_errors=True)
        self.callback(self._fresh.clear)
        return ox.Store(folder)

    @cached_property
    def _library(self) -> Library:
        return read_library(self._origin.project, self._origin.reading)

    def named_query(self, name: str, /, **values: str) -> Result:
        return run_named(name, values, self.query, self._namer)

    @cached_property
    def _namer(self) -> NameResolver:
        return NameResolver(self.query, self._origin.project.label_language)
