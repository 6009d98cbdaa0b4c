"""An Oxigraph store on disk that follows its sources, so that questions do not repeat the work."""

import sqlite3
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from ppl_rdf.bulk.build_cache import disk_faults
from ppl_rdf.bulk.refresh import Origin, RefreshResult, refresh
from ppl_rdf.graph.sparql.dataset import refuse_service, run_query
from ppl_rdf.graph.sparql.named import NameResolver, run_named
from ppl_rdf.graph.sparql.results import Result, collect
from ppl_rdf.graph.writer.pairs import mentions_pairs
from ppl_rdf.languages.files import STORE_LOCK, is_pipe
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic, InputError, SaveError
from ppl_rdf.model.io import Progress, no_progress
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
        self._fresh: dict[bool, RefreshResult] = {}
        if any(map(is_pipe, self._origin.project.inputs)):
            raise InputError.at("a store follows files, and cannot follow standard input or a pipe")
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
        pairs = mentions_pairs(sparql)
        if pairs not in self._fresh:
            with writing_to(self._folder), disk_faults(str(self._folder)):
                folder = self._folder / ("pairs" if pairs else "plain")
                self._fresh[pairs] = refresh(folder, self._origin, pairs)
        store, union, base, self.skipped, self.diagnostics = self._fresh[pairs]
        return collect(run_query(store, sparql, base, union=union))

    def named_query(self, name: str, /, **values: str) -> Result:
        return run_named(name, values, self.query, self._namer)

    @cached_property
    def _namer(self) -> NameResolver:
        return NameResolver(self.query)
