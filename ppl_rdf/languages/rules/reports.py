"""What `ppl check` finds, as JUnit XML and as a SHACL report graph."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ppl_rdf._util.xml_text import xml_text
from ppl_rdf.behaviour import verdicts
from ppl_rdf.behaviour.rules.report import RuleResult, RulesReport, RuleVerdict
from ppl_rdf.behaviour.soundness.report import CheckReport
from ppl_rdf.graph.vocabulary import PPL, RDFS, SH
from ppl_rdf.graph.writer.turtle import literal
from ppl_rdf.model.iris import escape

__all__ = ["junit", "shacl"]

_SOUNDNESS = "Soundness"
_AS_FOR_RULES = {
    verdicts.Verdict.SOUND: RuleVerdict.HOLDS,
    verdicts.Verdict.UNSOUND: RuleVerdict.BROKEN,
    verdicts.Verdict.UNKNOWN: RuleVerdict.UNKNOWN,
}
_JUNIT = {
    RuleVerdict.BROKEN: "failure",
    RuleVerdict.UNKNOWN: "error",
    RuleVerdict.SKIPPED: "skipped",
}
_SEVERITIES = {RuleVerdict.BROKEN: "sh:Violation", RuleVerdict.UNKNOWN: "sh:Warning"}


class Case(NamedTuple):
    """One check of one thing. With no `focus`, it is of the rule or file itself."""

    name: str
    verdict: RuleVerdict
    message: str
    details: str
    file: str
    line: int
    focus: str = ""
    noted: bool = False  # whether its details matter even if it passes
    result: object = None  # the part of a report that it is made of


Suites = dict[str, list[Case]]


def verdict_suites(rules: RulesReport | None, soundness: CheckReport | None) -> Suites:
    """A suite for soundness, one for decision tables, and one for each rule."""
    suites: Suites = {}
    for each in soundness.results if soundness else ():
        name, line = f"{each.procedure.source}: {each.procedure.name}", each.procedure.position.line
        message = next(iter([*(p.message for p in each.problems), *each.notes]), "")
        test = Case(
            name, _AS_FOR_RULES[each.verdict], message, str(each), each.file, line, each.iri
        )
        noted = bool(each.notes or each.premises or each.warnings)
        suites.setdefault(_SOUNDNESS, []).append(test._replace(noted=noted, result=each))
    for table in soundness.tables if soundness else ():
        name, verdict = f"{table.decision.source}: {table.name}", _AS_FOR_RULES[table.verdict]
        message = next(iter([*(p.message for p in table.problems), *table.notes]), "")
        test = Case(name, verdict, message, str(table), table.file, table.line, table.iri)
        suites.setdefault("Decision tables", []).append(test._replace(result=table))
    for result in rules.results if rules else ():
        suites.setdefault(result.rule.name, []).extend(_tests(result))
    return suites


def _tests(result: RuleResult) -> Iterator[Case]:
    rule = result.rule
    if result.idle or not result.findings:
        place = rule.file, rule.position.line
        yield Case(rule.text, result.verdict, result.idle, str(result), *place, result=result)
        return
    for each in result.findings:
        name = f"{each.procedures[0].source}: {each.label}"
        focus = each.step.iri if each.step else each.iri
        details = f"{rule.text}\n{each}"
        noted = bool(each.notes)
        yield Case(name, each.verdict, each.message, details, *each.place, focus, noted, each)


def junit(rules: RulesReport | None, soundness: CheckReport | None = None) -> str:
    """A suite for each rule, and a case for each start. An unknown verdict is an error."""
    return suites_as_junit(verdict_suites(rules, soundness))


def suites_as_junit(suites: Suites) -> str:
    """Any suites, as JUnit XML."""
    everything = [test for tests in suites.values() for test in tests]
    lines = ['<?xml version="1.0" encoding="UTF-8"?>']
    lines.append(f'<testsuites name="ppl check" {_counts(everything)}>')
    for name, tests in suites.items():
        suite = xml_text(name)
        lines.append(f'  <testsuite name="{suite}" {_counts(tests)}>')
        for test in tests:
            place = f'file="{xml_text(test.file)}" line="{test.line}"'
            case = f'    <testcase classname="{suite}" name="{xml_text(test.name)}" {place}'
            if tag := _JUNIT.get(test.verdict):
                inner = (
                    f'<{tag} message="{xml_text(test.message)}">{xml_text(test.details)}</{tag}>'
                )
                lines += [f"{case}>", f"      {inner}", "    </testcase>"]
            elif test.noted:
                said = f"      <system-out>{xml_text(test.details)}</system-out>"
                lines += [f"{case}>", said, "    </testcase>"]
            else:
                lines.append(f"{case}/>")
        lines.append("  </testsuite>")
    return "\n".join([*lines, "</testsuites>\n"])


def _counts(tests: list[Case]) -> str:
    count = Counter(test.verdict for test in tests)
    return (
        f'tests="{len(tests)}" failures="{count[RuleVerdict.BROKEN]}" '
        f'errors="{count[RuleVerdict.UNKNOWN]}" skipped="{count[RuleVerdict.SKIPPED]}"'
    )


def shacl(base: str, rules: RulesReport | None, soundness: CheckReport | None = None) -> str:
    """A validation report (SHACL, section 3.6), in Turtle. Each rule is a shape below `base`."""
    return suites_as_shacl(base, verdict_suites(rules, soundness))


def suites_as_shacl(base: str, suites: Suites) -> str:
    """Any suites as a validation report, with a result for each case that does not pass."""
    results, shapes = [], []
    for name, tests in suites.items():
        shape = f"{base}rule/{escape(name)}"
        shapes.append(f"<{shape}> a sh:NodeShape ; rdfs:label {literal(name)} .\n")
        for test in (test for test in tests if test.verdict in _SEVERITIES):
            facts = (
                "a sh:ValidationResult",
                f"sh:focusNode <{test.focus or shape}>",
                f"sh:resultSeverity {_SEVERITIES[test.verdict]}",
                f"sh:sourceShape <{shape}>",
                "sh:sourceConstraintComponent ppl:RunsConstraintComponent",
                f"sh:resultMessage {literal(test.message)}",
                f"rdfs:comment {literal(test.details)}",
            )
            results.append(" ;\n    sh:result [\n        " + " ;\n        ".join(facts) + "\n    ]")
    prefixes = f"@prefix ppl: <{PPL}> .\n@prefix rdfs: <{RDFS}> .\n@prefix sh: <{SH}> .\n"
    report = f"[] a sh:ValidationReport ;\n    sh:conforms {literal(not results)}"
    return f"{prefixes}\n{report}{''.join(results)} .\n\n{''.join(shapes)}"
