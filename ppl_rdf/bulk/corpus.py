"""A library that stays on disk, and is worked on file by file."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from ppl_rdf._util.processes import usable_cores
from ppl_rdf.behaviour.soundness.report import CheckReport
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.bulk.build_cache import BuildCache, Stage, disk_faults
from ppl_rdf.bulk.jobs import check_and_lint, convert, validate
from ppl_rdf.bulk.pipeline import Pipeline
from ppl_rdf.bulk.tasks import Job, NeedsWholeLibraryError, Reading
from ppl_rdf.bulk.workers import Workers
from ppl_rdf.gate.findings import GateFinding
from ppl_rdf.graph.shacl.validation import ValidationReport
from ppl_rdf.graph.syntaxes import serialize
from ppl_rdf.graph.vocabulary import RDFS
from ppl_rdf.graph.writer.export import TurtleGraph, shared_section
from ppl_rdf.languages.files import File, find_files, is_large, passed_over
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.languages.registry import READABLE, WRITABLE, by_extension, by_name
from ppl_rdf.loading.packing import pack, unpack
from ppl_rdf.loading.parse import ReadOptions, check_base
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, error
from ppl_rdf.model.io import Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE, Namespace
from ppl_rdf.model.sources import Source

JobKey = tuple[Any, ...]
"""The name of a job, and its arguments."""

_IN_LINES = 10  # too much to keep on disk until every file has been read
_JOBS: dict[str, Any] = {"convert": convert, "validate": validate, "check": check_and_lint}


def _job(key: JobKey) -> Job:
    return partial(_JOBS[key[0]], *key[1:])


def _bulk(key: JobKey) -> int:
    """About how many times as much as a check a job holds for a file."""
    is_in_lines = key[0] == "convert" and by_name(key[1], WRITABLE).shards
    return _IN_LINES if is_in_lines else 1 if key[0] == "check" else 2


class Corpus(ExitStack):
    """A library that stays on disk, and is worked on file by file.

    Use it in a `with` block, for one job at a time. Loading errors are as for `ppl_rdf.load`.
    Raises `NeedsWholeLibraryError` where a source, such as a graph, bears on all the others.
    If the job is `expected`, by its name and arguments, a file is done while it is first at hand.
    """

    def __init__(
        self,
        project: Project,
        reading: ReadOptions = ReadOptions(),
        jobs: int | None = None,
        scheduler: str | None = None,
        *,
        ledger: BuildCache | None = None,
        progress: Progress = no_progress,
        expected: JobKey | None = None,
    ) -> None:
        super().__init__()
        project = resolve_project(project)
        self.base = check_base(project.base or DEFAULT_BASE)
        files = find_files(project.sources, project.root)
        _refuse_graphs(files, reading)
        self.passed_over = passed_over(project.sources)
        jobs = jobs or (usable_cores() if is_large(project.sources) else 1)
        with ExitStack() as stack:
            if ledger is None:
                stack.enter_context(disk_faults("a temporary file in TMPDIR"))
                ledger = stack.enter_context(closing(BuildCache()))
            self._pipeline = Pipeline(
                ledger, stack.enter_context(Workers(jobs, scheduler)), progress
            )
            job = _job(expected) if expected else None
            how, self._job = Reading(reading.within(project), not ledger.lasting), None
            if expected and how.guess and not project.knowledge and _bulk(expected) < _IN_LINES:
                how, self._job = how._replace(job=job, bulk=_bulk(expected)), expected
            self._pipeline.parse(files, how._replace(base=self.base), job)
            self.skipped = self._pipeline.notes(Stage.PARSED, files)
            if self.skipped and not reading.keep_going:
                raise InputError(*self.skipped)
            models = set(ledger.paths(Stage.PARSED, "head"))
            self.inputs = [*(f.name for f in files if f.path in models), *project.companions]
            if not self.skipped and not models:
                nothing = error("there is no process model here", file=" ".join(project.sources))
                raise InputError(nothing, *self.passed_over)
            self._pipeline.link()
            self.diagnostics = self._pipeline.notes(Stage.LINKED, files)
            self._mappings = self._join(project) if project.knowledge else None
            self.diagnostics += self._mappings.diagnostics if self._mappings else ()
            self.push(stack.pop_all())

    def _join(self, project: Project) -> Source:
        from ppl_rdf.bulk.mapping import join_corpus

        mappings, edits = join_corpus(self._pipeline, project, self.base)
        self._pipeline.edits = {path: pack(each) for path, each in edits.items()}
        return mappings

    def convert(self, syntax: str, *, pairs: bool = False) -> Iterator[bytes]:
        """The validated graph in `turtle`, `trig`, `nt` or `nquads`, callees before callers."""
        language = by_name(syntax, WRITABLE)
        if not language.streams:
            raise InputError.at(f"{language.name} is written in one piece; use ppl_rdf.load")
        syntax = language.name
        yield "".join(serialize(TurtleGraph(self.base, ()), syntax)).encode()
        yield from (output for _, output in self.changes(syntax, pairs=pairs))
        yield from self.shared(syntax)

    def changes(self, syntax: str, *, pairs: bool = False) -> Iterator[tuple[str, bytes]]:
        """The path and facts, with no header, of each source that the ledger had out of date."""
        return self._work(("convert", syntax, pairs))

    def shared(self, syntax: str) -> Iterator[bytes]:
        """The facts about shared names, and what a map adds, once `changes` has run."""
        for facts in self._shared():
            yield "".join(serialize(facts, syntax, header=False)).encode()
        if self._mappings:
            from ppl_rdf.graph.mapping.join import deduplicate

            own = replace(
                self._mappings, triples=deduplicate(self._mappings.triples, self._shared())
            )
            (made,) = convert(syntax, False, Catalog((own,), self.base), [own], {})
            yield made.output

    def _shared(self) -> Iterator[TurtleGraph]:
        statements = self._pipeline.ledger.shared()
        while text := "".join(islice(statements, 10_000)):
            yield TurtleGraph(self.base, [shared_section(self.base, text)])

    def validate(self, engine: str | None = None) -> ValidationReport:
        """The violations and warnings of the core and lint shapes."""
        lines = self._mappings.triples.splitlines(keepends=True) if self._mappings else []
        below = f" <{RDFS}subClassOf> <{self.base}{Namespace.OBJECT_TYPE}/"
        job = "validate", engine, "".join(line for line in lines if below in line)
        return ValidationReport([finding for found in self._results(job) for finding in found])

    def check(self, budget: int = BUDGET) -> CheckReport:
        """The verdict on each procedure. A result's `procedure` comes without its chart."""
        return self.check_and_lint(budget, ())[0]

    def check_and_lint(
        self, budget: int, codes: Collection[str], digests: bool = False
    ) -> tuple[CheckReport, list[GateFinding]]:
        """The verdicts, and what the lints with these codes find, in one pass over the files."""
        parts = self._results(("check", budget, codes, digests))
        results = tuple(result for part, _ in parts for result in part.results)
        tables = tuple(table for part, _ in parts for table in part.tables)
        return CheckReport(results, tables), [each for _, found in parts for each in found]

    def _work(self, job: JobKey) -> Iterator[tuple[str, bytes]]:
        if job != self._job and not self._pipeline.ledger.lasting:
            self._pipeline.start_over()
        self._job = None  # an output that is passed on is not kept
        return self._pipeline.work(_job(job), self.base, _bulk(job))

    def _results(self, job: JobKey) -> Sequence[Any]:
        for _ in self._work(job):
            pass
        return [unpack(body) for _, body in self._pipeline.ledger.each(Stage.DONE, "body")]


def _refuse_graphs(files: Sequence[File], reading: ReadOptions) -> None:
    """Spares reading twice what is surely a graph of models, and no ontology that lies beside."""
    for file in files:
        language = by_extension(file.name, READABLE)
        if language and language.is_graph and not reading.language:
            with suppress(OSError), open(file.name, "rb") as stream:  # reading reports any fault
                if not file.in_folder or b"formatVersion" in stream.read(1 << 16):
                    raise NeedsWholeLibraryError(file.name)
