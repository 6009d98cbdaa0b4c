"""Whether some rows of a table can match while others do not, with values that show it.

Boxes answer alone where each input is a variable of its own and each cell is simple. Elsewhere
they only rule things out, and the solver of conditions has the last word.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.behaviour.satisfiability import Caveat, Solver
from ppl_rdf.behaviour.verdicts import BudgetError
from ppl_rdf.decisions.alternatives import MAX_ALTERNATIVES, Premise, Unfolding
from ppl_rdf.decisions.coverage import Coverage
from ppl_rdf.decisions.regions import Regions
from ppl_rdf.decisions.requirements import Requirements, result_names, shared_outputs
from ppl_rdf.decisions.syntax import OpaqueError
from ppl_rdf.decisions.values import Value
from ppl_rdf.model.conditions import And, Condition, Not, condition_variables
from ppl_rdf.model.decisions import DataItem, Decision, DecisionKind, DecisionTable, Expression

_STEPS_PER_STATE = 20  # of the search among boxes, for each state of the budget
_STATES_PER_QUESTION = 10  # to the solver


class Example(NamedTuple):
    """Values of the inputs, and what they need that the table may never be given."""

    values: Mapping[str, Value]
    caveats: frozenset[Caveat] = frozenset()


class _Formulas(NamedTuple):
    given: Condition
    declared: Condition
    rows: list[Condition]
    solver: Solver
    with_null: Solver


class TableQuestions:
    """Answers for one table, within a budget. Each may raise `BudgetError`."""

    def __init__(
        self, decision: Decision, table: DecisionTable, requirements: Requirements, budget: int
    ) -> None:
        self._decision, self._table, self._requirements = decision, table, requirements
        self._items = [self._declared(column.item, column.expression) for column in table.inputs]
        self.regions = regions = Regions(table, requirements.syntax, self._items)
        self._coverage = Coverage(regions, budget * _STEPS_PER_STATE)
        self._questions = budget // _STATES_PER_QUESTION
        required = requirements.of(decision, DecisionKind.DECISION)
        results = {n for each in required for n in (*result_names(each), *shared_outputs(each))}
        names = regions.variables()
        self._independent = (
            names is not None
            and not decision.imports
            and not any(name in results or name.partition(".")[0] in results for name in names)
        )
        self.everything = [axis.allowed for axis in regions.axes]
        self.expected = [a.allowed & ~(0 if a.tests_null else a.null) for a in regions.axes]
        """The values that the table is taken to be given: null only where a cell names it."""

    def _declared(self, item: DataItem, expression: Expression | None) -> DataItem:
        given = self._requirements.declared(self._decision, expression.text if expression else "")
        return DataItem(type=item.type or given.type, allowed=item.allowed or given.allowed)

    def box(self, rows: int, within: Sequence[int]) -> list[int]:
        """The part of a box that all these rows meet."""
        box = list(within)
        for row in members(rows):
            box = [mask & own for mask, own in zip(box, self.regions.boxes[row], strict=True)]
        return box

    def example(self, matching: int, failing: int, *, any_null: bool = False) -> Example | None:
        """Values for which some rows match and others do not; None if there are surely none."""
        regions = self.regions
        box = self.box(matching, self.everything if any_null else self.expected)
        if (found := self._coverage.uncovered(box, failing & ~regions.unsure)) is None:
            return None
        if not self._independent or (matching | failing & regions.meeting(box)) & regions.unsure:
            return self._solved(matching, failing & regions.meeting(box), found, any_null=any_null)
        example = self._sample(found)
        if example.caveats and not any_null:
            odd = (axis.null | axis.unlisted | axis.fractions for axis in regions.axes)
            plain = [(mask & ~each) or mask for mask, each in zip(box, odd, strict=True)]
            example = self._sample(self._coverage.uncovered(plain, failing) or found)
        return example

    def _sample(self, box: Sequence[int]) -> Example:
        values, caveats = dict[str, Value](), set[Caveat]()
        for axis, mask in zip(self.regions.axes, box, strict=True):
            odd = {
                Caveat.NULL: axis.null,
                Caveat.UNLISTED_STRING: axis.unlisted,
                Caveat.FRACTION: axis.fractions,
            }
            place = next(members(mask & ~sum(odd.values()) or mask))
            values |= {axis.name: axis.samples[place]} if axis.is_tested else {}
            caveats.update(caveat for caveat, classes in odd.items() if classes >> place & 1)
        return Example(values, frozenset(caveats))

    def _solved(
        self, matching: int, failing: int, box: Sequence[int], *, any_null: bool
    ) -> Example | None:
        unsure = Example(self._sample(box).values, frozenset({Caveat.OPAQUE}))
        if self._formulas is None:
            return unsure
        examples = []
        for given, declared, rows, solver, with_null in self._formulas:
            self._questions -= 1
            if self._questions < 0:
                raise BudgetError
            asked = [
                *(rows[n] for n in members(matching)),
                *(Not(rows[n]) for n in members(failing)),
            ]
            asked += [given] if any_null else [given, declared]
            solution = (with_null if any_null else solver).solve(asked)
            if solution.satisfiable:
                examples.append(Example(solution.values, solution.caveats))
                if not solution.caveats or any_null:
                    return examples[-1]
            elif solution.satisfiable is None:
                examples.append(unsure)
        return min(examples, key=lambda each: Caveat.OPAQUE in each.caveats, default=None)

    @cached_property
    def _formulas(self) -> list[_Formulas] | None:
        """The rows as conditions, under each premise. None if there are too many, or no telling."""
        unfolding, table = Unfolding(self._requirements), self._table
        try:
            premises = [each for each in unfolding.premises(self._decision) if not each.failure]
        except OpaqueError:
            return None
        if len(premises) * len(table.rows) > MAX_ALTERNATIVES:
            return None
        return [self._under(premise, unfolding) for premise in premises]

    def _under(self, premise: Premise, unfolding: Unfolding) -> _Formulas:
        rows = unfolding.row_conditions(self._table, premise)
        columns = [*zip(self._table.inputs, self._items, strict=True)]
        allowed = [unfolding.passes(c, Expression(item.allowed), premise) for c, item in columns]
        given, declared = And(premise.conditions), And(tuple(allowed))
        names = {name for each in (given, *rows) for name in condition_variables(each)}
        tests = [given, declared, *rows]
        return _Formulas(given, declared, rows, Solver(tests), Solver(tests, nullable=names))
