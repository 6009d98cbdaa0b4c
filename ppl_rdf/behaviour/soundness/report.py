"""The verdicts on procedures and their problems, as values, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import field
from itertools import groupby
from typing import TYPE_CHECKING

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.data.values import Example
from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.report_format import Json, indent, summary_line
from ppl_rdf.behaviour.soundness.kinds import ProblemKind
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.behaviour.witnesses import Mention, Run, described
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef

if TYPE_CHECKING:
    from ppl_rdf.behaviour.soundness.table_report import TableResult

_WORDING = {
    ProblemKind.DEADLOCK: "deadlock: nothing more can happen, with a token waiting at {}",
    ProblemKind.LIVELOCK: "a loop with no way out, through {}",
    ProblemKind.LACK_OF_SYNCHRONISATION: "lack of synchronisation: two tokens can arrive at {}",
    ProblemKind.NO_WAY_OUT: "no way out: no flow from {} is true, and it has no default",
    ProblemKind.ENDLESS_RECURSION: "recursion that can never end, through {}",
    ProblemKind.ENDLESS_CALL: "a call that can never end: {}",
    ProblemKind.UNANSWERED_WAIT: "an unanswered wait: no message comes for {}",
    ProblemKind.MUTUAL_WAIT: "actors wait for each other, at {}",
    ProblemKind.UNTAKEN_MESSAGE: "a message that nobody takes is left for {}",
    ProblemKind.UNCAUGHT_CODE: "no handler catches what {} throws",
    ProblemKind.DEAD_STEP: "dead step: no run has {}",
    ProblemKind.END_REACHED_TWICE: (
        "two tokens can reach the end {}; BPMN allows it, but is it meant?"
    ),
}
_LOCAL = "deadlock: a token waits for ever at {}, while others go round a loop"
_MOST_NAMED = 6


@value(eq=False)
class Problem:
    """Something wrong at `steps`, with a run that leads to it. A dead step's run is empty."""

    kind: ProblemKind
    steps: tuple[Mention, ...]
    witness: Run
    joint: bool = False  # whether several actors take part, so that each step names its own
    causes: tuple[str, ...] = ()  # of a deadlock: what each stuck join waits for, and why in vain
    doubts: tuple[str, ...] = ()  # the simplifications because of which it is not proved
    example: Example = field(default_factory=Example)
    goes_on: bool = False  # of a deadlock: other tokens circle for ever meanwhile

    @property
    def message(self) -> str:
        is_local = self.goes_on and self.kind is ProblemKind.DEADLOCK
        wording = _LOCAL if is_local else _WORDING[self.kind]
        said = wording.format(_listing(self.steps, self.joint))
        return f"not proved: {said}" if self.doubts else said

    @property
    def headline(self) -> str:
        return f"{self.steps[0].place}: {self.message}"

    def __str__(self) -> str:
        if self.kind in (ProblemKind.DEAD_STEP, ProblemKind.UNCAUGHT_CODE):
            return "\n  ".join([self.headline, *self.causes])
        title = "a shortest run to it:" if self.witness.shortest else "a run to it:"
        named = [_with_actor(each) for each in self.witness.steps if self.joint]
        run = indent(named or [self.witness], 2)
        lines = (*self.causes, *self.example.lines(), title)
        return "\n".join([self.headline, *(f"  {line}" for line in lines), run])

    def to_json(self) -> Json:
        return {
            "kind": self.kind.value,
            "message": self.message,
            "steps": [self._step_json(each) for each in self.steps],
            "witness": self.witness.labels,
            "run": [self._step_json(each) for each in self.witness.steps],
            "shortest": self.witness.shortest,
            "causes": list(self.causes),
            "proved": not self.doubts,
            **self.example.to_json(),
        }

    def _step_json(self, step: Mention) -> Json:
        return step.to_json() | ({"actor": _actor(step)} if self.joint else {})


@value()
class ConditionWarning:
    """Something odd about the conditions at a step, which does not make a procedure unsound."""

    kind: str
    step: Mention
    message: str
    example: Example

    def __str__(self) -> str:
        return f"{self.step.place}: warning: {self.message}"

    def to_json(self) -> Json:
        said = {"kind": str(self.kind), "message": self.message, "steps": [self.step.to_json()]}
        return said | {"values": self.example.to_json()["values"]}


def _actor(step: Mention) -> str:
    return str(step.procedure.pool or step.procedure.name)


def _with_actor(step: Mention) -> str:
    return f"{step.place}: {_actor(step)}: {step.step} {step.remark}".rstrip()


def _listing(steps: Sequence[Mention], joint: bool) -> str:
    names = [
        described(each.procedure.chart, each.step) + (f" ({_actor(each)})" if joint else "")
        for each in steps[:_MOST_NAMED]
    ]
    more = len(steps) - len(names)
    return ", ".join(names) + (f" and {more} more" if more else "")


def _advice(untimed: Sequence[Mention]) -> str:
    return f"no time limit on waiting at {_listing(untimed, joint=False)}"


@value()
class CheckResult:
    """One procedure's verdict. Pools that are checked `together` share it, and its problems."""

    procedure: Procedure = field(repr=False)
    file: str
    iri: str
    verdict: Verdict
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]  # each says where a budget ran out, or a rule approximates
    together: tuple[ProcedureRef, ...] = ()
    untimed: tuple[Mention, ...] = ()  # its waits with no time limit: advice, and no problem
    premises: tuple[str, ...] = ()  # what is taken for granted of calls that lead to no model
    warnings: tuple[ConditionWarning, ...] = ()
    digest: str = field(default="", repr=False)  # of its control flow, if asked for and not sound

    @property
    def exact(self) -> bool:
        return not self.notes

    def __str__(self) -> str:
        details = indent(_details(self, {}))
        return f"{self.file}: {self.procedure.name}: {self.verdict}\n{details}".rstrip()

    def to_json(self) -> Json:
        return {
            "source": self.procedure.source,
            "iri": self.iri,
            "label": self.procedure.name,
            "verdict": self.verdict.value,
            "exact": self.exact,
            "notes": [*self.notes, *self.premises],
            "problems": [problem.to_json() for problem in self.problems],
            "warnings": [warning.to_json() for warning in self.warnings],
            "advice": [
                {"kind": "no-time-limit", "message": _advice([each]), "steps": [each.to_json()]}
                for each in self.untimed
            ],
        }


@value()
class CheckReport:
    """The result of checking each of some procedures and decision tables."""

    results: tuple[CheckResult, ...]
    tables: tuple[TableResult, ...] = ()

    @property
    def sound(self) -> bool:
        """Whether every procedure and table is known to be sound."""
        verdicts = [result.verdict for result in self.results] + [t.verdict for t in self.tables]
        return all(verdict is Verdict.SOUND for verdict in verdicts)

    def details(self) -> list[str]:
        """The text of the results that have something to say.

        A file's advice takes one line, and is kept back until nothing in the file is unsound.
        """
        lines = []
        told: dict[Problem, str] = {}
        for _, group in groupby(self.results, lambda result: result.procedure.source):
            results = list(group)
            for result in results:
                if result.problems or result.notes or result.premises or result.warnings:
                    lines.append(f"{result.file}: {result.procedure.name}: {result.verdict}")
                    lines += [indent([line]) for line in _details(result, told)]
            untimed = [step for result in results for step in result.untimed]
            if untimed and all(result.verdict is not Verdict.UNSOUND for result in results):
                lines.append(f"{untimed[0].place}: advice: {_advice(untimed)}")
        return lines + [str(t) for t in self.tables if t.problems or t.warnings or t.notes]

    def __str__(self) -> str:
        lines = self.details()
        if self.results or not self.tables:
            lines.append(tally([result.verdict for result in self.results]))
        if self.tables:
            lines.append(summary_line("decision table", [t.verdict for t in self.tables], Verdict))
        return "\n".join(lines)

    def to_json(self) -> Json:
        tables: Json = {"tables": [t.to_json() for t in self.tables]} if self.tables else {}
        return {"results": [result.to_json() for result in self.results]} | tables


def tally(verdicts: Sequence[str]) -> str:
    """How many procedures there are, and how many have each verdict."""
    return summary_line("procedure", verdicts, Verdict)


def _details(result: CheckResult, told: dict[Problem, str]) -> Iterator[str]:
    shared = [problem for problem in result.problems if problem in told]
    if shared:
        kinds = ", ".join(dict.fromkeys(problem.kind for problem in shared))
        yield f"{kinds}, as for {told[shared[0]]}"
    last: Counter[Move] = Counter()
    for problem in (each for each in result.problems if each not in shared):
        moves = Counter(problem.witness.moves)  # their order makes no difference to the outcome
        same = problem.joint and moves and moves == last
        yield f"{problem.headline}, by the same run" if same else str(problem)
        told[problem], last = result.procedure.name, moves
    yield from map(str, result.warnings)
    yield from (f"note: {note}" for note in (*result.notes, *result.premises))
