"""The findings in the reports on soundness, tables and rules, and in what the readers said."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ppl_rdf._util.frozen import replace
from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.gate.codes import CODES
from ppl_rdf.gate.findings import GateFinding
from ppl_rdf.model.diagnostics import Diagnostic, Severity

if TYPE_CHECKING:
    from ppl_rdf.behaviour.rules.report import RuleResult
    from ppl_rdf.behaviour.soundness.report import CheckResult, Problem
    from ppl_rdf.behaviour.soundness.table_report import TableResult

_BY_EXAMPLE = ("table-gap", "table-overlap", "undecided")
_LINE = lazy_pattern(r"(?<=line )\d+|(?<=\S:)\d+\b")


def of_reading(
    remarks: Iterable[Diagnostic], external: Sequence[str] = ()
) -> Iterator[GateFinding]:
    """A finding for each remark on a file. A callee that fits `external` is meant to be missing."""
    for each in remarks:
        owner, *elements = each.subject or ("", _LINE.sub("N", each.message))
        code = each.code or ("assumed" if each.severity is Severity.NOTE else "reading")
        if each.severity is Severity.ERROR:
            code, elements = "unreadable", []
        elif code == "missing-callee" and external:
            from ppl_rdf.languages.rules.resolver import external_test

            code = "assumed" if external_test(external)(elements[-1]) else code
        yield GateFinding(
            code=code,
            message=each.message,
            file=each.file,
            line=each.position.line,
            owner=owner,
            elements=tuple(elements),
            results=(each,),
        )


def of_procedures(results: Sequence[CheckResult]) -> Iterator[GateFinding]:
    """The findings on procedures. A problem that several pools share is one finding."""
    holders: defaultdict[Problem, list[CheckResult]] = defaultdict(list)
    for result in results:
        for problem in result.problems:
            holders[problem].append(result)
        yield from _of_procedure(result)
    for problem, held in holders.items():
        yield _of_problem(problem, held)


def _is_fault(problem: Problem) -> bool:
    return CODES[problem.kind].severity is Severity.ERROR


def _of_problem(problem: Problem, held: Sequence[CheckResult]) -> GateFinding:
    ids = sorted({each.step.id for each in problem.steps})
    owners = {each.procedure.id for each in problem.steps}
    owner = min(held, key=lambda each: (each.procedure.id not in owners, each.procedure.id))
    is_open = bool(problem.doubts) and _is_fault(problem)
    return GateFinding(
        code="undecided" if is_open else problem.kind.value,
        message=problem.message,
        file=owner.file,
        line=(problem.steps[0].step if problem.steps else owner.procedure).position.line,
        owner=owner.procedure.id,
        elements=(problem.kind.value, *ids) if is_open else tuple(ids),
        iri=owner.iri,
        details=(*problem.causes, *problem.example.lines(), *problem.doubts),
        digest=owner.digest,
        partial=_is_fault(problem) and not all(each.exact for each in held),
        run=problem.witness.steps,
        results=tuple(held),
    )


def _of_procedure(result: CheckResult) -> Iterator[GateFinding]:
    procedure = result.procedure

    def finding(code: str, message: str, line: int, *elements: str) -> GateFinding:
        return GateFinding(
            code=code,
            message=message,
            file=result.file,
            line=line,
            owner=procedure.id,
            elements=elements,
            iri=result.iri,
            results=(result,),
        )

    top, notes = procedure.position.line, result.notes
    if result.verdict is not Verdict.SOUND and not any(map(_is_fault, result.problems)):
        why = "; ".join(notes) or "no run comes to a proper end"
        said = finding("undecided", f"{procedure.name!r} is not proved sound: {why}", top)
        yield replace(said, digest=result.digest, partial=True)
        notes = ()
    for note in (*notes, *result.premises):
        yield finding("assumed", note, top, _LINE.sub("N", note))
    for warning in result.warnings:
        step = warning.step.step
        yield finding(str(warning.kind), warning.message, step.position.line, step.id)
    for step in (each.step for each in result.untimed):
        message = f"no time limit on waiting at {str(step)!r}"
        yield finding("no-time-limit", message, step.position.line, step.id)


def of_table(table: TableResult) -> Iterator[GateFinding]:
    """The findings on a table. Each is told apart by its inputs, as rows are moved about."""

    def finding(code: str, message: str, line: int, *elements: str) -> GateFinding:
        return GateFinding(
            code=code,
            message=f"{table.name}: {message}",
            file=table.file,
            line=line,
            owner=table.decision.id,
            elements=elements,
            iri=table.iri,
            digest="" if code == "assumed" else table.digest,
            # One example stands for all gaps, or for all that a row overlaps.
            partial=code in _BY_EXAMPLE or (code == "table-dead-row" and bool(table.notes)),
            results=(table,),
        )

    import json

    for each in (*table.problems, *table.warnings):
        code = f"table-{each.kind}" if each in table.problems else "table-warning"
        inputs = json.dumps(each.example, sort_keys=True, ensure_ascii=False)
        yield finding(code, each.message, each.line, inputs)
    if table.verdict is not Verdict.SOUND and not table.problems:
        yield finding("undecided", "; ".join(table.notes) or "not proved sound", table.line)
    else:
        yield from (finding("assumed", note, table.line) for note in table.notes)


def of_rule(result: RuleResult) -> Iterator[GateFinding]:
    """A finding for each start from which a rule does not hold."""
    from ppl_rdf._util.digest import digest
    from ppl_rdf.behaviour.rules.report import RuleVerdict

    rule = result.rule
    codes = {RuleVerdict.BROKEN: "broken-rule", RuleVerdict.UNKNOWN: "undecided-rule"}
    if result.idle:
        hidden = [each.digest for each in result.findings if each.verdict in codes]
        yield GateFinding(
            code="undecided-rule",
            message=f"{rule.name}: {result.idle}",
            file=rule.file,
            line=rule.position.line,
            elements=(rule.name,),
            digest=digest(hidden) if hidden else "",
            partial=bool(hidden),
            results=(result,),
        )
    for each in () if result.idle else result.findings:
        if each.verdict in codes:
            file, line = each.place
            headline = f"{rule.name}: {each.verdict} in {each.label}: {each.message}"
            yield GateFinding(
                code=codes[each.verdict],
                message=headline.removesuffix(": "),
                file=file,
                line=line,
                owner=min(procedure.id for procedure in each.procedures),
                elements=(rule.name, each.step.step.id) if each.step else (rule.name,),
                iri=each.iri,
                details=(*each.example.lines(), *each.notes),
                digest=each.digest,
                partial=True,
                run=[line.step for line in each.witness],
                results=(each,),
            )
