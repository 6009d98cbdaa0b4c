"""The verdicts on rules, as values, as text and as JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import field
from enum import StrEnum

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.data.values import Example
from ppl_rdf.behaviour.report_format import Json, counted, indent, place, summary_line
from ppl_rdf.behaviour.rules.counterexample import WitnessLine
from ppl_rdf.behaviour.rules.policy import Rule
from ppl_rdf.behaviour.witnesses import Mention
from ppl_rdf.model.diagnostics import UnknownNameError
from ppl_rdf.model.sources import Procedure


class RuleVerdict(StrEnum):
    """From best to worst. A rule is `skipped` only if just some procedures were asked for."""

    SKIPPED = "skipped"
    HOLDS = "holds"
    UNKNOWN = "unknown"
    BROKEN = "broken"


def worst(verdicts: Iterable[RuleVerdict]) -> RuleVerdict:
    """The gravest of some verdicts."""
    return max(verdicts, key=list(RuleVerdict).index, default=RuleVerdict.SKIPPED)


@value()
class RuleFinding:
    """A rule's verdict on the runs of one procedure, or of pools that exchange messages.

    `step` is the task at fault, if one is. An unknown verdict has a witness if some run would
    break the rule, but for what the models leave open.
    """

    procedures: Sequence[Procedure] = field(repr=False)
    file: str
    iri: str
    verdict: RuleVerdict
    message: str = ""
    step: Mention | None = None
    witness: Sequence[WitnessLine] = ()
    notes: Sequence[str] = ()  # where a budget ran out, or the token rules approximate
    example: Example = field(default_factory=Example)  # the values of the witness
    digest: str = field(default="", repr=False)  # unless it holds: of all that could break it

    @property
    def label(self) -> str:
        return " and ".join(procedure.name for procedure in self.procedures)

    @property
    def place(self) -> tuple[str, int]:
        if self.step:
            return self.step.file, self.step.step.position.line
        return self.file, self.procedures[0].position.line

    @property
    def labels(self) -> list[str]:
        return [str(line.step.step) for line in self.witness]

    def __str__(self) -> str:
        headline = f"{place(*self.place)}: {self.verdict} in {self.label}: {self.message}"
        lines = [headline.removesuffix(": ")]
        lines += [f"  {line}" for line in self.example.lines()]
        if self.witness:
            lines.append(
                "  a run that " + ("does so:" if self.verdict is RuleVerdict.BROKEN else "may:")
            )
            lines += [indent([line.step], 2 + line.depth) for line in self.witness]
        return "\n".join([*lines, *(f"  note: {note}" for note in self.notes)])

    def to_json(self) -> Json:
        return {
            "source": self.procedures[0].source,
            "iri": self.iri,
            "label": self.label,
            "verdict": self.verdict.value,
            "message": self.message,
            "step": self.step.to_json() if self.step else None,
            "witness": self.labels,
            "run": [line.step.to_json() | {"depth": line.depth} for line in self.witness],
            "notes": list(self.notes),
            **self.example.to_json(),
        }


@value()
class RuleResult:
    """A finding for each start that a rule bears on. `idle` says why they prove nothing, if so."""

    rule: Rule
    findings: Sequence[RuleFinding]
    idle: str = ""
    unmapped: Sequence[str] = ()  # of a rule over classes, the tasks in its reach that are in none

    @property
    def verdict(self) -> RuleVerdict:
        return RuleVerdict.UNKNOWN if self.idle else worst(each.verdict for each in self.findings)

    @property
    def matched(self) -> dict[str, int]:
        """How many tasks of the library are in each of the rule's classes."""
        classes = filter(None, (self.rule.subject, self.rule.other))
        return {each.text: len(each.possible) for each in classes}

    def __str__(self) -> str:
        rule = self.rule
        title = rule.text if rule.name == rule.text else f"{rule.name}: {rule.text}"
        counts = ", ".join(f"{text}: {counted(n, 'task')}" for text, n in self.matched.items())
        followed = counted(sum(len(each.procedures) for each in self.findings), "procedure")
        unmapped = f"; unmapped: {counted(len(self.unmapped), 'task')}" if self.unmapped else ""
        said = [
            each for each in self.findings if each.verdict is not RuleVerdict.HOLDS or each.notes
        ]
        details = [f"followed from {followed}; {counts}{unmapped}", self.idle, *said]
        return f"{self.verdict}: {title}\n{indent(details)}"

    def to_json(self) -> Json:
        rule = self.rule
        return {
            **{"name": rule.name, "rule": rule.text, "file": rule.file, "line": rule.position.line},
            "verdict": self.verdict.value,
            "message": self.idle,
            "matched": self.matched,
            "unmapped": len(self.unmapped),
            "findings": [each.to_json() for each in self.findings],
        }


@value()
class RulesReport:
    """The verdict on each of some rules."""

    results: Sequence[RuleResult]

    @property
    def holds(self) -> bool:
        """Whether every rule is known to hold."""
        return worst(each.verdict for each in self.results) in (
            RuleVerdict.HOLDS,
            RuleVerdict.SKIPPED,
        )

    def __getitem__(self, name: str) -> RuleResult:
        named = {each.rule.name: each for each in self.results}
        if name not in named:
            raise UnknownNameError("rule", name, named)
        return named[name]

    def __str__(self) -> str:
        verdicts = [each.verdict for each in self.results]
        total = summary_line("rule", verdicts, RuleVerdict)
        plural = total if verdicts.count(RuleVerdict.HOLDS) == 1 else total.replace("holds", "hold")
        return "\n".join([*map(str, self.results), plural])

    def to_json(self) -> Json:
        return {"rules": [each.to_json() for each in self.results]}
