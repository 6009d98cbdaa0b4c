"""Checking, validating and converting a project: file by file where that pays, else as a whole."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.languages.files import is_large, is_pipe
from ppl_rdf.languages.project import Project, resolve_project
from ppl_rdf.library import Library
from ppl_rdf.loader import read_library
from ppl_rdf.loading.parse import ReadOptions
from ppl_rdf.model.diagnostics import Diagnostic, OptionError, PplError, Severity, warning
from ppl_rdf.model.io import Progress, no_progress

if TYPE_CHECKING:
    from ppl_rdf.behaviour.rules.report import RulesReport
    from ppl_rdf.behaviour.soundness.report import CheckReport
    from ppl_rdf.bulk.corpus import Corpus, JobKey
    from ppl_rdf.bulk.forked import ForkedLibrary
    from ppl_rdf.bulk.store import Store
    from ppl_rdf.gate.report import GateReport
    from ppl_rdf.graph.shacl.validation import ValidationReport


class ConvertOptions(NamedTuple):
    """How to convert. `align` names vocabularies, and is empty for all of them."""

    to: str | None = None
    pairs: bool = False
    align: Sequence[str] | None = None
    editor: bool = False
    strict: bool = False
    entail: bool = False


def reading_remarks(read: Library | Corpus | Store) -> list[Diagnostic]:
    """Which files were left out and why, and the readers' warnings and notes on the others."""
    mild = (each for each in read.diagnostics if each.severity is not Severity.ERROR)
    return [*read.skipped, *read.passed_over, *mild]


class Dispatcher(ExitStack):
    """Does a job on a `Corpus` or on a `Library`, and gives the same report either way.

    If the sources are large or workers are asked for, it takes a corpus, or a library whose work
    forks share where the job or a source looks across files. Use it in a `with` block. `report`
    gets each remark as it arises.
    """

    def __init__(
        self,
        project: Project,
        reading: ReadOptions = ReadOptions(),
        jobs: int | None = None,
        scheduler: str | None = None,
        *,
        progress: Progress = no_progress,
        report: Callable[[Iterable[object]], None] = lambda _: None,
    ) -> None:
        super().__init__()
        self.project = resolve_project(project)
        self.base = ""
        self.skipped: tuple[Diagnostic, ...] = ()
        self.diagnostics: tuple[Diagnostic, ...] = ()
        """These three are those of the library, once a job has read it."""
        self._reading, self._jobs, self._scheduler = reading, jobs, scheduler
        self._progress, self._report = progress, report
        self._forked: ForkedLibrary | None = None  # the last job's library, if it is one

    def check(
        self, *procedures: str, rules: Sequence[str] | None = None, budget: int = BUDGET
    ) -> tuple[CheckReport, RulesReport | None]:
        """The verdicts on procedures, and on any files of `rules`: by default the project's."""
        rules = self.project.rules if rules is None else rules
        whole = rules or procedures or self.project.fixed
        models = self._open(("check", budget, (), False), whole=bool(whole))
        if not isinstance(models, Library):
            return models.check(budget), None
        if self._forked is not None:
            return self._forked.verdicts(procedures, rules, budget)[:2]
        verdicts = models.check_rules(rules, *procedures, budget=budget) if rules else None
        return models.check(*procedures, budget=budget), verdicts

    def gate(
        self,
        *procedures: str,
        rules: Sequence[str] | None = None,
        baseline: str | None = None,
        update_baseline: bool = False,
        budget: int = BUDGET,
    ) -> GateReport:
        """All findings, as `Library.gate` has them. The readers' remarks are among them."""
        from ppl_rdf.gate.judge import Found, Gate

        gate = Gate(self.project, procedures, baseline, update_baseline)
        rules = self.project.rules if rules is None else rules
        whole = bool(rules or procedures or self.project.fixed)
        reading = self._reading._replace(diagrams=gate.needs_diagrams)
        asked = budget, gate.severities.enabled, gate.needs_digests
        models = self._read(reading, ("check", *asked), whole=whole)
        try:
            if (forked := self._forked) is not None:
                return gate.judge(forked, *forked.verdicts(procedures, rules, *asked))
            if isinstance(models, Library):
                return gate.check(models, rules, budget)
            soundness, lints = models.check_and_lint(*asked)
            remarks = reading_remarks(models)
            return gate.report(Found(soundness, None, lints, remarks, models.inputs, models.base))
        except PplError:
            self._report(reading_remarks(models))  # they may say why a rule names nothing
            raise

    def validate(
        self, shapes: Sequence[str] | None = None, engine: str | None = None
    ) -> ValidationReport:
        """The findings of the core shapes, and of files of `shapes`: by default the project's."""
        shapes = self.project.shapes if shapes is None else shapes
        models = self._open(("validate", engine, ""), whole=bool(shapes))
        if self._forked is not None:
            return self._forked.validate(shapes, engine, lints=True)
        if isinstance(models, Library):
            return models.validate(shapes, engine, lints=True)
        return models.validate(engine)

    def convert(
        self, target: str | None = None, options: ConvertOptions = ConvertOptions()
    ) -> Iterable[str | bytes] | None:
        """The output in pieces, or no pieces once it is saved at a `target`.

        None says that validation failed, and nothing is written.
        """
        from ppl_rdf.loading.output import output_language, save_rdf

        to, pairs, align, editor, strict, entail = options
        if editor and not target:
            raise OptionError("`editor` writes a folder; name it with `target`", "editor", "target")
        language = output_language(to, None if editor else target)
        if not language.is_rdf and (pairs or editor or align is not None):
            message = f"`pairs`, `align` and `editor` are for RDF, not {language.name}"
            raise OptionError(message, "pairs", "align", "editor")
        if entail and (editor or not language.is_rdf):
            raise OptionError("`entail` is for RDF that goes to a store with no reasoner", "entail")
        is_whole = strict or editor or entail or align is not None
        job = "convert", language.name, pairs
        models = self._open(
            job, whole=is_whole or not language.streams, diagrams=language.is_rdf or None
        )
        if not isinstance(models, Library):
            pieces = models.convert(language.name, pairs=pairs)
            if not target:
                return pieces
            save_rdf(pieces, language, target, models.inputs)
            return ()
        if (language.is_rdf or strict) and not self._is_valid(models, strict):
            return None
        return self._write(models, target, options._replace(to=language.name))

    def _is_valid(self, library: Library, strict: bool) -> bool:
        report = library.validate(None if strict else ())
        warned = strict and (report.warnings or library.diagnostics)
        self._report((*report.violations, *(report.warnings if warned else ())))
        return report.conforms and not warned

    def _write(
        self, library: Library, target: str | None, options: ConvertOptions
    ) -> Iterable[str]:
        if options.pairs:
            library = library.with_pairs()
        if options.align is not None:
            library = library.aligned(*options.align)
        if options.entail:
            library = library.with_entailments()
        if not target:
            pieces, losses = library.convert(options.to or "turtle")
            self._report(losses)
            return pieces
        if options.editor:
            library.save_for_editor(target)
        else:
            self._report(library.save(target, options.to))
        return ()

    def _open(self, job: JobKey, *, whole: bool, diagrams: bool | None = None) -> Library | Corpus:
        models = self._read(self._reading._replace(diagrams=diagrams), job, whole=whole)
        self._report(reading_remarks(models))
        return models

    def _read(self, reading: ReadOptions, job: JobKey, *, whole: bool) -> Library | Corpus:
        models: Library | Corpus | None = None
        self._forked = None
        if self._jobs or self._scheduler or is_large(self.project.sources):
            if not whole and not any(map(is_pipe, self.project.sources)):
                models = self._corpus(reading, job)
            if models is None:
                models = self._fork(reading)
        if models is None:
            models = read_library(self.project, reading, progress=self._progress)
        self.base, self.skipped, self.diagnostics = models.base, models.skipped, models.diagnostics
        return models

    def _corpus(self, reading: ReadOptions, job: JobKey) -> Corpus | None:
        from ppl_rdf.bulk.corpus import Corpus
        from ppl_rdf.bulk.tasks import NeedsWholeLibraryError

        with suppress(NeedsWholeLibraryError):
            workers = self._jobs, self._scheduler
            corpus = Corpus(self.project, reading, *workers, progress=self._progress, expected=job)
            return self.enter_context(corpus)
        return None

    def _fork(self, reading: ReadOptions) -> ForkedLibrary | None:
        from ppl_rdf._util.processes import CAN_FORK, usable_cores

        if self._scheduler:
            self._report([warning("this looks across files, so it is done on this machine alone")])
        if (jobs := self._jobs or usable_cores()) > 1 and CAN_FORK:
            from ppl_rdf.bulk.reading import read_forked

            self._forked = read_forked(self.project, reading, jobs, self._progress)
        return self._forked
