"""Putting the gate's report together: grading what was found, and applying a baseline."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.gate import collect
from ppl_rdf.gate.codes import RULE_CODES
from ppl_rdf.gate.findings import GateFinding, path_from
from ppl_rdf.gate.lints import OF_DIAGRAMS, duplicate_ids, lint
from ppl_rdf.gate.report import GateReport, in_order
from ppl_rdf.gate.severities import Severities
from ppl_rdf.languages.project import Project
from ppl_rdf.loading.arguments import Paths, path_names
from ppl_rdf.model.diagnostics import Diagnostic, OptionError, Severity

if TYPE_CHECKING:
    from ppl_rdf.behaviour.rules.report import RulesReport
    from ppl_rdf.behaviour.soundness.report import CheckReport
    from ppl_rdf.gate.baseline import Baseline, Entry
    from ppl_rdf.library import Library
    from ppl_rdf.saving import StrPath


class GateOptions(TypedDict, total=False):
    """The options of `Library.gate`. `rules` and `baseline` are by default the project's."""

    rules: Paths | None
    baseline: StrPath | None
    update_baseline: bool
    budget: int


class Found(NamedTuple):
    """What a check found. `remarks` are the readers', and `files` are all that were read."""

    soundness: CheckReport
    rules: RulesReport | None
    lints: Sequence[GateFinding]
    remarks: Sequence[Diagnostic]
    files: Sequence[str]
    base: str


class Gate:
    """A project's severities and baseline. They are read first, so a slip in them costs no wait."""

    def __init__(
        self,
        project: Project,
        procedures: Sequence[str] = (),
        baseline: str | None = None,
        update: bool = False,
    ) -> None:
        self.severities = Severities(project)
        self._project, self._procedures, self._update = project, procedures, update
        self._baseline: Baseline | None = None
        file = project.baseline if baseline is None else baseline
        if update and not file:
            message = "`update_baseline` needs a file; name it with `baseline`, or in ppl.toml"
            raise OptionError(message, "update_baseline", "baseline")
        if update and procedures:
            raise OptionError("`update_baseline` needs every procedure checked", "update_baseline")
        if file:
            from ppl_rdf.gate.baseline import Baseline, read_baseline

            is_new = update and not (os.path.exists(file) and os.path.getsize(file))
            self._baseline = Baseline(file) if is_new else read_baseline(file)

    @property
    def needs_diagrams(self) -> bool:
        """Whether a lint that is on looks at where things are drawn."""
        return not OF_DIAGRAMS.isdisjoint(self.severities.enabled)

    @property
    def needs_digests(self) -> bool:
        """Whether there is a baseline, which knows some findings by the digest of their model."""
        return self._baseline is not None

    def check(self, library: Library, rules: Sequence[str] | None, budget: int) -> GateReport:
        """The report on a library, under files of `rules`: by default the project's."""
        catalog, named = library.catalog, self._procedures
        rules = self._project.rules if rules is None else rules
        verdicts = library.check_rules(rules, *named, budget=budget) if rules else None
        soundness = library.check(*named, budget=budget, digests=self.needs_digests)
        enabled = self.severities.enabled
        lints = [each for source in catalog.sources for each in lint(catalog, source, enabled)]
        return self.judge(library, soundness, verdicts, lints)

    def judge(
        self,
        library: Library,
        soundness: CheckReport,
        verdicts: RulesReport | None,
        lints: Sequence[GateFinding],
    ) -> GateReport:
        """The report on a library, given the verdicts on it and the lints of all its sources."""
        catalog = library.catalog
        if self._procedures:
            everyone = ((p, catalog.file(p), catalog.iri(p)) for p in catalog.procedures.values())
            wanted = {result.iri for result in soundness.results}
            lints = [each for each in (*lints, *duplicate_ids(everyone)) if each.iri in wanted]
        remarks = (*library.skipped, *library.passed_over, *library.diagnostics)
        files = [source.place for source in catalog.sources]
        return self.report(Found(soundness, verdicts, lints, remarks, files, library.base))

    def report(self, found: Found) -> GateReport:
        """The report on what was found. Writes the baseline, if that is to be updated."""
        report = GateReport(
            findings=in_order(self.severities.graded(self._findings(found))),
            soundness=found.soundness,
            rules=found.rules,
            base=found.base,
            is_tuned=bool(self._baseline or self._project.severity),
        )
        return self._against(self._baseline, report, found) if self._baseline else report

    def _findings(self, found: Found) -> Iterable[GateFinding]:
        results = found.soundness.results
        yield from collect.of_reading(found.remarks, self._project.external)
        yield from collect.of_procedures(results)
        for table in found.soundness.tables:
            yield from collect.of_table(table)
        for rule in found.rules.results if found.rules else ():
            yield from collect.of_rule(rule)
        yield from found.lints
        if not self._procedures:
            yield from duplicate_ids((each.procedure, each.file, each.iri) for each in results)

    def _against(self, baseline: Baseline, report: GateReport, found: Found) -> GateReport:
        from ppl_rdf.gate.baseline import write_baseline

        findings, unused = baseline.applied(report.findings)
        unchecked = self._unchecked(baseline, unused, found)
        mended = [entry for entry in unused if entry not in unchecked]
        if self._update:
            held = [each for each in findings if each.severity is not Severity.NOTE]
            entries = [*baseline.entries_for(held), *(e for e in unused if e in unchecked)]
            write_baseline(baseline._replace(entries=entries))
            findings = [replace(f, known=f.severity is not Severity.NOTE) for f in report.findings]
            mended = []
        return replace(report, findings=findings, baseline=baseline.file, mended=mended)

    def _unchecked(self, baseline: Baseline, unused: Sequence[Entry], found: Found) -> set[Entry]:
        """The entries that this check could not have found, as it left out their file or rule."""
        if self._procedures or not unused:
            return set(unused)
        rules = [each.rule for each in found.rules.results] if found.rules else []
        files = (*found.files, *(rule.file for rule in rules))
        checked = {path_from(os.path.dirname(baseline.file), file) for file in files}
        return {
            entry
            for entry in unused
            if (entry.file not in checked or (entry.code in RULE_CODES and not rules))
            and not baseline.is_gone(entry)
        }


def gate(library: Library, procedures: Sequence[str], options: GateOptions) -> GateReport:
    """The report on a library, or on some of its procedures."""
    if unknown := sorted(options.keys() - GateOptions.__annotations__.keys()):
        raise TypeError(f"gate() got an unexpected keyword argument {unknown[0]!r}")
    rules, baseline = options.get("rules"), options.get("baseline")
    file = None if baseline is None else os.fspath(baseline)
    made = Gate(library.project, procedures, file, options.get("update_baseline", False))
    files = None if rules is None else path_names(rules)
    return made.check(library, files, options.get("budget", BUDGET))


def refusal(errors: Iterable[Diagnostic]) -> GateReport:
    """The report of a check that unreadable files kept from beginning."""
    return GateReport(findings=[*Severities(Project()).graded(collect.of_reading(errors))])
