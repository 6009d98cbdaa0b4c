"""Whether the gate is passed, and why not."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import field
from typing import TYPE_CHECKING

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.report_format import Json, counted
from ppl_rdf.behaviour.soundness.report import CheckReport
from ppl_rdf.gate.findings import GateFinding
from ppl_rdf.model.diagnostics import Diagnostic, Severity
from ppl_rdf.model.iris import DEFAULT_BASE

if TYPE_CHECKING:
    from ppl_rdf.behaviour.rules.report import RulesReport
    from ppl_rdf.gate.baseline import Entry


@value(kw_only=True, eq=False)
class GateReport:
    """All that `ppl check` finds, by file and line, and the reports that it comes from."""

    findings: Sequence[GateFinding]
    soundness: CheckReport = field(default=CheckReport(()), repr=False)
    rules: RulesReport | None = field(default=None, repr=False)
    base: str = DEFAULT_BASE
    baseline: str = ""  # its file, if there is one
    mended: Sequence[Entry] = ()  # the baseline's entries that are no longer found
    is_tuned: bool = False  # whether a baseline or severities decide what fails

    @property
    def passed(self) -> bool:
        """Whether no finding is an error, but for those that the baseline has."""
        return not any(each.fails for each in self.findings)

    @property
    def remarks(self) -> list[Diagnostic]:
        """What the readers said, but for what is off or known. Only a tuned text repeats it."""
        said = (result for each in self.findings if not each.known for result in each.results)
        return [each for each in said if isinstance(each, Diagnostic)]

    def __str__(self) -> str:
        """The verdicts. Where a baseline or severities decide, the new findings instead."""
        new = [each for each in self.findings if not each.known]
        if self.is_tuned:
            shown = [
                each
                for each in new
                if each.severity is not Severity.NOTE or each.code == "passed-over"
            ]
            return "\n".join([*map(str, shown), self._summary(shown)])
        lints = "\n".join(str(each) for each in new if not each.results)
        unread = {each.file for each in new if each.code == "unreadable"}
        left_out = f"{counted(len(unread), 'file')} left out as unreadable" if unread else ""
        return "\n\n".join(map(str, filter(None, (lints, self.soundness, self.rules, left_out))))

    def _summary(self, shown: Collection[GateFinding]) -> str:
        levels = [each.severity for each in shown]
        counts = [counted(levels.count(each), each) for each in (Severity.ERROR, Severity.WARNING)]
        if self.baseline:
            counts.append(f"{sum(each.known for each in self.findings)} known")
        if self.mended:
            counts.append(f"{len(self.mended)} mended (update {os.path.basename(self.baseline)})")
        return f"{'passed' if self.passed else 'failed'}: {', '.join(counts)}"

    def to_json(self) -> Json:
        verdicts = self.soundness.to_json() | (self.rules.to_json() if self.rules else {})
        return verdicts | {"passed": self.passed, "findings": [f.to_json() for f in self.findings]}

    def to_sarif(self) -> Json:
        """A SARIF 2.1.0 log, for code scanning. Its paths are as the current folder sees them."""
        from ppl_rdf.gate.sarif import sarif

        return sarif(self)

    def to_junit(self) -> str:
        """JUnit XML, in which a case fails if one of its findings does."""
        from ppl_rdf.gate.suites import suites
        from ppl_rdf.languages.rules.reports import suites_as_junit

        return suites_as_junit(suites(self))

    def to_shacl(self) -> str:
        """A SHACL report graph in Turtle, which conforms if the gate is passed."""
        from ppl_rdf.gate.suites import suites
        from ppl_rdf.languages.rules.reports import suites_as_shacl

        return suites_as_shacl(self.base, suites(self))


def in_order(findings: Iterable[GateFinding]) -> list[GateFinding]:
    """Findings by file and line."""
    return sorted(findings, key=lambda each: (each.file, each.line, each.code, each.elements))
