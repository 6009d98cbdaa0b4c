"""The gate's report as suites of tests, from which JUnit and SHACL are written."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ppl_rdf.behaviour.rules.report import RuleVerdict
from ppl_rdf.gate.findings import GateFinding
from ppl_rdf.languages.rules.reports import Case, Suites, verdict_suites
from ppl_rdf.model.diagnostics import Diagnostic, Severity

if TYPE_CHECKING:
    from ppl_rdf.gate.report import GateReport

_UNSETTLED = ("unreadable", "undecided", "undecided-rule")


def suites(report: GateReport) -> Suites:
    """A case for each verdict, and for each other finding. One fails just if a finding does."""
    by_result: defaultdict[int, list[GateFinding]] = defaultdict(list)
    for finding in report.findings:
        for result in finding.results:
            by_result[id(result)].append(finding)
    made = {
        name: [_regraded(case, by_result[id(case.result)]) for case in cases]
        for name, cases in verdict_suites(report.rules, report.soundness).items()
    }
    for finding in report.findings:
        if all(isinstance(each, Diagnostic) for each in finding.results):
            made.setdefault("Files" if finding.results else "Lints", []).append(_case(finding))
    return made


def _verdict(findings: Sequence[GateFinding]) -> RuleVerdict:
    codes = {each.code for each in findings if each.fails}
    if codes.difference(_UNSETTLED):
        return RuleVerdict.BROKEN
    if codes:
        return RuleVerdict.UNKNOWN
    is_excused = any(each.severity is Severity.ERROR for each in findings)
    return RuleVerdict.SKIPPED if is_excused else RuleVerdict.HOLDS


def _regraded(case: Case, findings: Sequence[GateFinding]) -> Case:
    if case.verdict is RuleVerdict.SKIPPED:
        return case
    verdict = _verdict(findings)
    failing = [each.message for each in findings if each.fails]
    if verdict is RuleVerdict.SKIPPED:
        message = f"known: {case.message}"
    else:
        message = failing[0] if failing and not any(case.message in m for m in failing) else ""
    warned = any(each.severity is Severity.WARNING for each in findings)
    return case._replace(
        verdict=verdict, message=message or case.message, noted=case.noted or warned
    )


def _case(finding: GateFinding) -> Case:
    what = dict.fromkeys((finding.owner, *finding.elements)) if finding.owner else ()
    name = " ".join((f"{finding.file}: {finding.code}", *what))
    place = finding.file, finding.line, finding.iri
    return Case(name, _verdict([finding]), finding.message, str(finding), *place, noted=True)
