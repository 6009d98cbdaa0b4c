"""Checking decision tables for gaps, overlaps that their hit policy forbids, and dead rows."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from ppl_rdf._util.bitsets import members
from ppl_rdf._util.digest import digest
from ppl_rdf._util.digraph import reachable
from ppl_rdf.behaviour.satisfiability import Caveat
from ppl_rdf.behaviour.soundness.table_report import TableProblem, TableProblemKind, TableResult
from ppl_rdf.behaviour.verdicts import BudgetError, Verdict
from ppl_rdf.decisions.alternatives import UNKNOWN, Unfolding
from ppl_rdf.decisions.expressions import check_level
from ppl_rdf.decisions.hits import Outputs, effective_policy, rank
from ppl_rdf.decisions.questions import Example, TableQuestions
from ppl_rdf.decisions.requirements import Requirements
from ppl_rdf.decisions.syntax import OpaqueError, in_python
from ppl_rdf.decisions.values import to_json, value_text
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.decisions import Decision, DecisionTable, Dialect, HitPolicy
from ppl_rdf.model.sources import Source

MOST_TOLD = 20  # problems of one kind, for one table
_BY_OUTPUT = (HitPolicy.ANY, HitPolicy.PRIORITY)

_STANDARD_READING = (
    "this is by the DMN standard; SpiffWorkflow takes the first row, "
    "so check a table of its own together with a process that asks for it"
)

_CAVEATS = {
    Caveat.OPAQUE: "if what is opaque allows it",
    Caveat.NULL: "if an input can be null",
    Caveat.UNLISTED_STRING: "if a string can be one that no row lists",
    Caveat.FRACTION: "if a number can be a fraction",
}


def check_tables(
    catalog: Catalog, budget: int, sources: Iterable[Source] | None = None
) -> tuple[TableResult, ...]:
    """The verdict on each table of these sources, or of all."""
    results = []
    for source in catalog.sources if sources is None else sources:
        requirements = Requirements(source.decisions)
        for decision in source.decisions:
            if isinstance(table := decision.logic, DecisionTable):
                check = _TableCheck(decision, table, requirements, budget)
                results.append(check.result(source.place, catalog.decision_iri(decision.ref)))
    return tuple(results)


class _TableCheck:
    def __init__(
        self, decision: Decision, table: DecisionTable, requirements: Requirements, budget: int
    ) -> None:
        self.decision, self.table, self.requirements = decision, table, requirements
        self.policy = effective_policy(table)
        self.questions = TableQuestions(decision, table, requirements, budget)
        self.regions = self.questions.regions
        self.problems: list[TableProblem] = []
        self.warnings: list[TableProblem] = []
        self.notes = list(self.opaque_parts())
        self.is_decided = True

    def result(self, file: str, iri: str) -> TableResult:
        searches = {"overlaps": self.overlaps, "gaps": self.gap, "dead rows": self.dead_rows}
        for sought, search in searches.items():
            try:
                search()
            except BudgetError:
                self.is_decided = False
                self.notes.append(f"the budget ran out in the search for {sought}")
        passed = Verdict.SOUND if self.is_decided else Verdict.UNKNOWN
        decision = self.decision
        return TableResult(
            *(decision.ref, decision.name, file, decision.position.line, iri),
            verdict=Verdict.UNSOUND if self.problems else passed,
            problems=tuple(sorted(self.problems, key=lambda each: each.rows[-1:])),
            warnings=tuple(self.warnings),
            notes=tuple(self.notes),
            digest=digest(self.contents()) if self.problems or not self.is_decided else "",
        )

    def contents(self) -> Iterator[object]:
        """All that bears on the verdict: this table's tests, and the logic that it requires."""
        by_id = self.requirements.by_id
        for name in reachable([self.decision.id], lambda each: by_id[each].requires):
            each = by_id[name]
            if not isinstance(table := each.logic, DecisionTable):
                yield name, each.variable, each.parameters, each.logic
                continue
            policy = effective_policy(table)
            columns = [(c.item, c.expression) for c in (*table.inputs, *table.outputs)]
            yield name, table.hit_policy.value, policy.value, columns
            has_outputs = each is not self.decision or table.hit_policy in _BY_OUTPUT
            for number, row in enumerate(table.rows):
                place = number if policy is HitPolicy.FIRST else None
                yield name, place, row.tests, row.outputs if has_outputs else ()

    def opaque_parts(self) -> Iterator[str]:
        syntax, rows = self.requirements.syntax, self.table.rows
        cells = {c: n for n in members(self.regions.unsure) for c in rows[n].tests}
        parts = [
            (syntax.value, "an input", c.expression) for c in self.table.inputs if c.expression
        ]
        known = self.requirements.functions(self.decision)
        reasons = []
        for parse, where, each in [
            *parts,
            *((syntax.test, f"row {n + 1}", c) for c, n in cells.items()),
        ]:
            try:
                check_level(parse(each), known)
            except OpaqueError as fault:
                reasons.append(f"{where}: {fault}")
        yield from reasons[:MOST_TOLD]

    def finding(
        self, kind: TableProblemKind, text: str, rows: tuple[int, ...], example: Example | None
    ) -> TableProblem:
        """`text` has a place for the example. `rows` count from 0, and the last gives the line."""
        values = example.values if example else {}
        shown = ", ".join(f"{name} = {value_text(value)}" for name, value in values.items())
        line = (self.table.rows[rows[-1]] if rows else self.decision).position.line
        message = text.format(shown or "any input")
        as_json = {name: to_json(value) for name, value in values.items()}
        return TableProblem(kind, message, line, tuple(row + 1 for row in rows), as_json)

    def is_full(self, found: list[TableProblem], noun: str) -> bool:
        if is_full := len(found) >= MOST_TOLD:
            self.notes.append(f"only the first {MOST_TOLD} {noun} are told")
        return is_full

    def gap(self) -> None:
        """A list may be empty, and a default fills every gap."""
        if not self.policy.single or any(column.expression for column in self.table.outputs):
            return
        if example := self.questions.example(0, self.regions.rows):
            provisos = "".join(f", {text}" for c, text in _CAVEATS.items() if c in example.caveats)
            text = f"gap: no row matches {{}}{provisos}"
            found = self.finding(TableProblemKind.GAP, text, (), example)
            (self.warnings if provisos else self.problems).append(found)

    @cached_property
    def outputs(self) -> list[Outputs]:
        unfolding = Unfolding(self.requirements)
        return [unfolding.outputs(self.table, row.outputs) for row in self.table.rows]

    def overlaps(self) -> None:
        """Each row, with the first above it that it must not match with."""
        policy, rows = self.table.hit_policy, self.table.rows
        if policy not in (HitPolicy.UNIQUE, HitPolicy.ANY):
            return
        is_lenient = self.policy is not policy
        found: list[TableProblem] = []
        doubts: list[TableProblem] = []
        agreeing = self.agreeing() if policy is HitPolicy.ANY else [0] * len(rows)
        try:
            for row in range(len(rows)):
                box = self.questions.box(1 << row, self.questions.expected)
                for other in members(self.regions.meeting(box) & ((1 << row) - 1) & ~agreeing[row]):
                    if example := self.questions.example(1 << row | 1 << other, 0):
                        is_sure = Caveat.OPAQUE not in example.caveats and (
                            policy is HitPolicy.UNIQUE
                            or UNKNOWN not in (*self.outputs[row], *self.outputs[other])
                        )
                        overlap = self.overlap(other, row, example, is_sure=is_sure)
                        (found if is_sure else doubts).append(overlap)
                        if is_sure or len(doubts) > MOST_TOLD:
                            break
                if self.is_full(found, "overlaps"):
                    break
        finally:
            (self.warnings if is_lenient else self.problems).extend(found)
            self.warnings += doubts[:MOST_TOLD]
            if found and not is_lenient and self.could_be_python():
                self.notes.append(_STANDARD_READING)
            if doubts and not is_lenient:
                self.is_decided = False
                self.notes.append("whether some rows overlap depends on what is opaque")

    def could_be_python(self) -> bool:
        """Whether SpiffWorkflow could read each cell too, so that the engine is left open."""
        if any(cell.dialect != Dialect.FEEL for row in self.table.rows for cell in row.tests):
            return False
        cells = {cell for row in in_python(self.table).rows for cell in row.tests}
        try:
            return all(self.requirements.syntax.test(cell) for cell in cells)
        except OpaqueError:
            return False

    def agreeing(self) -> list[int]:
        """For each row, those that surely give the same outputs."""
        keys = [
            row.outputs if UNKNOWN in values else tuple((type(v), value_text(v)) for v in values)
            for row, values in zip(self.table.rows, self.outputs, strict=True)
        ]
        groups: dict[object, int] = {}
        for number, key in enumerate(keys):
            groups[key] = groups.get(key, 0) | 1 << number
        return [groups[key] for key in keys]

    def overlap(self, first: int, second: int, example: Example, *, is_sure: bool) -> TableProblem:
        policy = self.table.hit_policy
        text = (
            f"overlap: rows {first + 1} and {second + 1} {'' if is_sure else 'may '}both match {{}}"
        )
        text += " with different outputs" if policy is HitPolicy.ANY else ""
        text += f", which the hit policy {policy} forbids"
        text += "" if self.policy is policy else "; SpiffWorkflow takes the first"
        return self.finding(TableProblemKind.OVERLAP, text, (first, second), example)

    def dead_rows(self) -> None:
        """A row that wins only for null is alive: that is what a last, catch-all row is for."""
        found: list[TableProblem] = []
        for row, above in enumerate(self.superiors()):
            if self.questions.example(1 << row, above, any_null=True):
                continue
            text, example = "no values match it", None
            if self.questions.example(1 << row, 0, any_null=True):
                example = self.questions.example(1 << row, 0)
                box = self.questions.box(1 << row, self.questions.everything)
                instance = ", as for {}" if example and example.values else ""
                text = f"{_listing(self.regions.meeting(box) & above)} it{instance}"
            text = f"dead row: row {row + 1} never wins: {text}"
            found.append(self.finding(TableProblemKind.DEAD_ROW, text, (row,), example))
            self.problems.append(found[-1])
            if self.is_full(found, "dead rows"):
                break

    def superiors(self) -> list[int]:
        """For each row, those that win over it."""
        count = len(self.table.rows)
        if self.policy is HitPolicy.FIRST:
            return [(1 << row) - 1 for row in range(count)]
        superiors = [0] * count
        if self.policy is HitPolicy.PRIORITY:
            by_rank: dict[tuple[int, ...], int] = {}
            for row, outputs in enumerate(self.outputs):
                with suppress(OpaqueError):
                    if UNKNOWN not in outputs:
                        own = rank(self.table, outputs, self.requirements.syntax)
                        by_rank[own] = by_rank.get(own, 0) | 1 << row
            above = 0
            for _, rows in sorted(by_rank.items()):
                for row in members(rows):
                    superiors[row] = above
                above |= rows
        return superiors


def _listing(rows: int) -> str:
    numbers = [str(row + 1) for row in members(rows)]
    if len(numbers) == 1:
        return f"row {numbers[0]} always goes before"
    more = f" and {len(numbers) - 5} more" if len(numbers) > 5 else ""
    return f"one of rows {', '.join(numbers[:5])}{more} always goes before"
