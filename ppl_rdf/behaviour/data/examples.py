"""The values with which a run comes about, and the writes that it needs but nothing declares."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import combinations

from ppl_rdf.behaviour.data.branches import bearing_on
from ppl_rdf.behaviour.data.calls import Passing
from ppl_rdf.behaviour.data.procedure import ProcedureData
from ppl_rdf.behaviour.data.sites import presets, results, update_test
from ppl_rdf.behaviour.data.values import Example, Write
from ppl_rdf.behaviour.data.variables import (
    covers,
    renamed,
    renamed_term,
    steady_variables,
    tested_variables,
    touches,
)
from ppl_rdf.behaviour.game.moves import Gap, Move, Phase
from ppl_rdf.behaviour.satisfiability import Solver, leaves
from ppl_rdf.model.comparisons import NoValueError, evaluate
from ppl_rdf.model.conditions import (
    TRUE,
    And,
    Atom,
    Coercion,
    Condition,
    Not,
    Or,
    condition_variables,
)
from ppl_rdf.model.steps import Step, Task
from ppl_rdf.model.terms import NULL, Constant, Symbol, Term, Variable

_MOST_TESTS = 500  # a longer run has values for just so many of its tests
_MOST_AT_ONCE = 3  # beyond so many writes for one test, the fewest are not sought


class Trail:
    """The tests of one run, over a name for each value that a variable has in turn."""

    def __init__(self) -> None:
        self.tests: list[Condition] = []
        self.nullable: set[str] = set()
        self.doubts: list[str] = []
        self._firsts: dict[str, str] = {}  # for the name of each first value, its variable
        self._writes: dict[str, Write] = {}  # and for that of each later one, how it comes about
        self.terms: dict[str, Term] = {}  # for the name of a value that is made from others, how

    def value(self, variable: str, write: Write | None = None) -> str:
        """A name for a new value of a variable."""
        name = f"{len(self._firsts) + len(self._writes)}:{variable}"
        if write:
            self._writes[name] = write
        else:
            self._firsts[name] = variable
        return name

    def allows(self, test: Condition) -> bool:
        related = [test, *bearing_on([test], self.tests)]
        return Solver(related, self.nullable).satisfiable(related)

    def example(self) -> Example:
        values = dict(Solver(self.tests, self.nullable).solve(self.tests).values)
        for name, term in self.terms.items():
            with suppress(NoValueError):
                values[name] = evaluate(term, values, Coercion.NUMERIC)
        firsts = reversed([name for name in self._firsts if name in values])
        writes = (w._replace(value=values[n]) for n, w in self._writes.items() if n in values)
        named = dict(sorted({self._firsts[n]: values[n] for n in firsts}.items()))
        return Example(named, (*writes,), (*dict.fromkeys(self.doubts),))


class Frame:
    """One procedure's part in a run. `passed` names the values that its variables are given."""

    def __init__(
        self,
        trail: Trail,
        data: ProcedureData,
        passed: Callable[[str], str | None] = lambda _: None,
    ) -> None:
        self._trail, self.data, self._passed = trail, data, passed
        self._names: dict[str, str] = {}
        self._writers: dict[str, Step] = {}  # the first that may have, since a variable's last test
        self._declared: dict[str, Step] = {}
        self._callees: dict[str, tuple[Passing, Frame]] = {}  # of the calls that are under way
        self._returned: dict[str, Step] = {}  # the call from which a variable has its value
        tests = [test for tests in data.tests.values() for test in tests]
        sources = (name for each in data.assignments.seen for name in each.sources)
        self._variables = tested_variables([*tests, *data.opening]).union(sources)
        self._presets: dict[str, list[str]] = {}
        for site, name in presets(data.procedure):
            self._presets.setdefault(site.step, []).append(name)
        self._hidden: dict[str, Step] = {}  # the step that last gave a variable a withheld value
        self._since: dict[str, Step] = {}  # and the first after it that may have changed that
        self._remarks: dict[str, str] = {}
        nulls = (x for t in tests for x in leaves(t) if isinstance(x, Atom) and NULL in x.arguments)
        self._nullable = tested_variables(nulls)
        self._test(And(tuple(data.opening)))

    def callee(self, task: Task, data: ProcedureData) -> "Frame":
        """The frame of the procedure that a task calls now."""
        passing = Passing(self.data.procedure, task, data.procedure)

        def passed(variable: str) -> str | None:
            source = passing.source(variable)
            return self._name(source) if source and source not in self._writers else None

        frame = Frame(self._trail, data, passed)
        for variable in sorted(frame._variables):
            if isinstance(term := passing.term(variable), Constant | Symbol):
                frame._test(Atom("=", (Variable(variable), term)))
        self._callees[task.id] = passing, frame
        return frame

    def make(self, move: Move) -> None:
        """Takes in what a move writes, and then what it tests."""
        data, step = self.data, move.step
        if len(self._trail.tests) > _MOST_TESTS or (
            move.phase is Phase.BEGIN and isinstance(step, Task)
        ):
            return
        finishes = move.completes or move.gap is not None
        rows = [row for row in data.rows.get(step.id, ()) if finishes and not row.fails]
        ways = data.ways_back(step.id) if finishes else ()
        befores = [self._as_it_stands(way.before) for way in ways]
        self._note_withheld(step)
        for variable in self._variables:
            if touches(data.writes.declared(step), variable) and data.writes.changes(
                step, variable
            ):
                self._declared[variable] = step
        if rows:
            self._test(Or(tuple(And((row.condition, results(row))) for row in rows)))
        for variable in self._variables.difference(self._writers):
            decided = rows and touches(data.writes.declared(step), variable)
            if not decided and data.writes.changes(step, variable):
                self._writers[variable] = step
        if step.id in self._callees and (finishes or move.phase is Phase.FAIL):
            passing, callee = self._callees.pop(step.id)
            if finishes:
                self._take_back(step, passing, callee)
        elif ways:
            for variable in sorted(tested_variables(way.after for way in ways)):
                self._renew(variable, step, declared=True)
                self._settle(variable)
            afters = (self._named(way.after, ()) for way in ways)
            self._trail.tests.append(Or(tuple(map(And, zip(befores, afters, strict=True)))))
        self._test(And(tuple(self._tests(move))))
        if finishes:
            self._note_terms(step)

    def _note_withheld(self, step: Step) -> None:
        """Takes in which values a step settles unseen, and which such it may change or use."""
        writes = self.data.writes
        for variable in self._variables:
            if touches(self._presets.get(step.id, ()), variable):
                self._hidden[variable] = step
                self._since.pop(variable, None)
            elif touches(writes.declared(step), variable):
                self._remarks[variable] = self._remark(step, variable)
                self._hidden.pop(variable, None)
            elif variable in self._hidden and writes.changes(step, variable):
                self._since.setdefault(variable, step)

    def _remark(self, step: Step, variable: str) -> str:
        """What a formula's value may rest on, if an earlier step or test settled its source."""
        for each in self.data.assignments.seen:
            if each.step is step and touches([each.target], variable) and not each.is_result:
                for source in each.sources:
                    is_known = not each.term and source in self._names and self._is_tested(source)
                    writers = self._since if source in self._hidden else self._writers
                    if (is_known or source in self._hidden) and (writer := writers.get(source)):
                        return f"which may need {str(writer)!r} to change `{source}`"
        return ""

    def _note_terms(self, step: Step) -> None:
        """Has each copy show the value of its source, and not just one that is tested alike."""
        for each in self.data.assignments.terms:
            for variable in sorted(self._variables) if each.step is step and each.term else ():
                term = each.term
                if isinstance(term, Variable) and covers(each.target, variable):
                    term = Variable(term.name + variable[len(each.target) :])
                elif variable != each.target:
                    continue
                assert term is not None
                self._trail.terms[self._name(variable)] = renamed_term(term, self._name)

    def _as_it_stands(self, test: Condition) -> Condition:
        """A test of the present values, or none if one of them may have changed since its last."""
        changed = tested_variables([test]).intersection([*self._writers, *self._declared])
        return TRUE if any(map(self._is_tested, changed)) else self._named(test, ())

    def _take_back(self, call: Step, passing: Passing, callee: "Frame") -> None:
        """Gives each variable that a call returns the value that the callee ended with."""
        for variable in sorted(self._variables) if call.id in self.data.returns else ():
            source = passing.returned(variable)
            is_taken = self.data.procedure.binds_once or self.data.writes.changes(call, variable)
            if is_taken and source in callee._names and source not in callee._writers:
                self._bind(variable, callee._names[source])
                self._settle(variable)
                self._returned[variable] = callee._returned.get(source, call)

    def _settle(self, variable: str) -> None:
        self._writers.pop(variable, None)
        self._declared.pop(variable, None)

    def _tests(self, move: Move) -> Iterable[Condition]:
        split = self.data.splits.get(move.step.id)
        if split and move.gap is Gap.FAULT:
            yield from (split.stranding, *self.data.declared(split))
        elif split and split.ways and any(arc.source == move.step.id for arc in move.arcs):
            yield split.condition(move.arcs)
        if move.step.id in self.data.awaited and (move.arcs or move.gap):
            yield self.data.awaited[move.step.id]
        if move.phase is Phase.PASS and (test := update_test(move.step)):
            yield test
        if move.guard and (move.completes or move.gap):
            asked = self.data.outcomes.get(move.step.id, ())
            yield from (test if test in move.guard.outcomes else Not(test) for test in asked)

    def _test(self, test: Condition) -> None:
        if not any(map(steady_variables, leaves(test))):
            return
        test = And((test, *bearing_on([test], self.data.premises.assumed)))
        variables = sorted(tested_variables([test]))
        for variable in variables:
            if step := self._declared.pop(variable, None):
                self._renew(variable, step, declared=True)
                self._writers.pop(variable, None)
        seen = [variable for variable in variables if self._is_tested(variable)]
        for variable in self._fewest(test, seen):
            self._renew(variable, self._writers.get(variable), declared=False)
        self._trail.tests.append(self._named(test, ()))
        for variable in variables:
            self._writers.pop(variable, None)

    def _fewest(self, test: Condition, seen: Sequence[str]) -> Sequence[str]:
        """As few variables as can be that must have changed for a test to hold."""
        written = [variable for variable in seen if variable in self._writers]
        for size in range(min(len(written), _MOST_AT_ONCE) + 1 if seen else 0):
            for changed in combinations(written, size):
                if self._trail.allows(self._named(test, changed)):
                    return changed
        if not seen or self._trail.allows(self._named(test, written)):
            return written
        returned = [each for each in seen if each in self._returned]
        for variable in returned:
            call = str(self._returned[variable])
            self._trail.doubts.append(
                f"this run of {call!r} does not give back such a `{variable}`"
            )
        if returned:
            return written
        return [variable for variable in seen if not self.data.writes.keeps(variable)]

    def _named(self, test: Condition, changed: Sequence[str]) -> Condition:
        """A test of the present values. What may differ at each test gets names of its own."""
        match test:
            case And(parts) | Or(parts):
                return type(test)(tuple(self._named(part, changed) for part in parts))
            case Not(operand):
                return Not(self._named(operand, changed))
            case _ if steady_variables(test):
                return renamed(test, lambda v: self._free(v) if v in changed else self._name(v))
            case _:
                return Atom(f"{len(self._trail.tests)} {test!r}")

    def _free(self, variable: str) -> str:
        self._trail.nullable.update([variable] if variable in self._nullable else [])
        return variable

    def _is_tested(self, variable: str) -> bool:
        name = self._name(variable)
        return any(name in condition_variables(test) for test in self._trail.tests)

    def _name(self, variable: str) -> str:
        if variable not in self._names:
            given = None if variable in self._writers else self._passed(variable)
            self._bind(variable, given or self._trail.value(variable))
        return self._names[variable]

    def _renew(self, variable: str, step: Step | None, declared: bool) -> None:
        write = Write(step, variable, None, declared, self._remarks.pop(variable, ""))
        if (giver := self._hidden.pop(variable, None)) and variable in self._since:
            remark = f"unless {str(giver)!r} gives it that"
            write = Write(self._since.pop(variable), variable, None, False, remark)
        self._bind(variable, self._trail.value(variable, write))

    def _bind(self, variable: str, name: str) -> None:
        self._names[variable] = name
        self._returned.pop(variable, None)
        self._trail.nullable.update([name] if variable in self._nullable else [])
