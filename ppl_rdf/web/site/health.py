"""What `ppl check` finds in a library, told with no path of the publisher's disk."""

from __future__ import annotations

import os.path
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour import ProblemKind, Verdict
from ppl_rdf.behaviour.soundness.report import CheckReport
from ppl_rdf.gate import CODES, GateFinding
from ppl_rdf.gate.judge import Found, Gate
from ppl_rdf.gate.lints import duplicate_ids
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import InputError, Severity
from ppl_rdf.model.sources import Source
from ppl_rdf.model.steps import ProcedureRef
from ppl_rdf.web.site.records import Records

_TOLD_AS_PROBLEMS = {*ProblemKind, "undecided", "assumed", "no-time-limit"}
_GRAVEST_FIRST = (Severity.ERROR, Severity.WARNING, Severity.NOTE)


class Group(NamedTuple):
    """The findings of one code and severity."""

    code: str
    summary: str
    severity: Severity
    findings: Sequence[GateFinding]


class Health:
    """The gate's report. If rules or a baseline cannot be used, `unused` says why."""

    def __init__(self, catalog: Catalog, records: Records) -> None:
        sources, project = catalog.sources, records.project
        self._catalog = catalog
        self._paths = {source.place: source.path for source in sources}
        folders = {*_folders(sources), *map(os.path.dirname, project.companions)}
        folders |= {os.path.dirname(each.file) for each in records.skipped}
        self.folders = sorted(filter(None, folders), key=lambda folder: (-len(folder), folder))
        either = "|".join(map(re.escape, self.folders)) or "(?!)"
        self._folder = re.compile(rf"(?<![\w./\\-])(?:{either})[/\\]")
        self.unused: list[str] = []
        found = _found(catalog, records)
        try:
            gate = Gate(project)
            rules = records.load(catalog.by_path).check_rules() if project.rules else None
            report = gate.report(found._replace(rules=rules))
        except InputError as fault:
            self.unused = [self.public(str(each)) for each in fault.diagnostics]
            report = Gate(project, baseline="").report(found)
        self.passed = report.passed and not self.unused
        self.fixed = project.fixed
        counts = Counter(p.verdict for each in records.sources for p in each.procedures.values())
        self.verdicts = {verdict: counts[verdict] for verdict in Verdict}
        self.tables = {
            ref: decision
            for each in records.sources
            for ref, decision in each.decisions.items()
            if decision.verdict
        }
        self.unassigned = sum(each.unassigned for each in records.sources)
        self.rules = report.rules.results if report.rules else ()
        self.findings = [self._published(each) for each in report.findings]
        self._by_iri: defaultdict[str, list[GateFinding]] = defaultdict(list)
        for finding in self.findings:
            self._by_iri[finding.iri].append(finding)

    def of(self, iri: str) -> Sequence[GateFinding]:
        """The findings on a procedure or decision."""
        return self._by_iri.get(iri, ())

    def beside_problems(self, iri: str) -> list[GateFinding]:
        """The findings on a procedure that its problems, notes and advice do not already tell."""
        return [each for each in self.of(iri) if each.code not in _TOLD_AS_PROBLEMS]

    def public(self, text: str) -> str:
        """A message with its files named as the site names them."""
        return self._folder.sub("", text)

    def count(self, severity: str) -> int:
        return sum(each.severity == severity for each in self.findings)

    def groups(self) -> list[Group]:
        """The findings by their kind, the gravest first."""
        found: defaultdict[tuple[Severity, str], list[GateFinding]] = defaultdict(list)
        for each in sorted(self.findings, key=lambda each: _GRAVEST_FIRST.index(each.severity)):
            found[each.severity, each.code].append(each)
        return [Group(code, CODES[code].summary, s, each) for (s, code), each in found.items()]

    def _published(self, finding: GateFinding) -> GateFinding:
        file = self._paths.get(finding.file) or os.path.basename(finding.file)
        details = tuple(map(self.public, finding.details))
        owner = self._catalog.procedures.get(ProcedureRef(file, finding.owner))
        iri = finding.iri or (self._catalog.iri(owner) if owner else "")
        message = self.public(finding.message)
        return replace(finding, file=file, iri=iri, message=message, details=details)


def _found(catalog: Catalog, records: Records) -> Found:
    """All that a check finds but for rules: in each source, and among them."""
    findings = [finding for each in records.sources for finding in each.findings]
    procedures = catalog.procedures.values()
    findings += duplicate_ids((each, catalog.file(each), catalog.iri(each)) for each in procedures)
    remarks = (*records.skipped, *records.passed_over, *records.diagnostics)
    files = [source.place for source in catalog.sources]
    return Found(CheckReport(()), None, findings, remarks, files, records.base)


def _folders(sources: Sequence[Source]) -> Iterator[str]:
    """For each source, the part of its file's name that its path leaves out."""
    for source in sources:
        if source.file.replace("\\", "/").endswith(source.path):
            yield source.file[: -len(source.path)][:-1]
        else:
            yield os.path.dirname(source.file)
