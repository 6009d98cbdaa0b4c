"""A search for objects, methods and a first state with which a run of a planning domain can be.

It backtracks as Prolog does. A goal is a function that yields each way to meet it, as the goals
that are then left, and all that it changed is undone before it is asked for the next way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from ppl_rdf._util.digraph import postorder, reachable
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import And, Atom, Condition, Exists, ForAll, Not, Or, When
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import ProcedureRef, Task
from ppl_rdf.model.terms import Parameter, Symbol, Term, Variable

MAX_GOALS = 5_000
_FEW_RECURSIONS, _MOST_RECURSIONS = 3, 30

Ways: TypeAlias = Iterator[Sequence["Goal"]]
Goal: TypeAlias = Callable[[], Ways]
Frame: TypeAlias = Mapping[str, int]
"""The number of what each variable of one method or action stands for."""

_Agenda: TypeAlias = "tuple[Goal, _Agenda] | tuple[()]"
_Fact: TypeAlias = tuple[str, tuple[int, ...]]
_ABSENT = object()


class _Entry(NamedTuple):
    """An object, or a variable that may yet be any of some types."""

    types: frozenset[str]
    is_object: bool = False


class BindingSearch:
    """A problem gives the objects and the first state. Without one, any may be supposed.

    What is not modelled, such as a comparison of numbers, is never met. So what is found is real.
    """

    def __init__(self, catalog: Catalog, source: Source, *, is_open: bool) -> None:
        self._catalog, self._is_open = catalog, is_open
        sources = {s.path: s for s in (catalog.by_path.get(source.package, source), source)}
        declared = [each for s in sources.values() for each in s.declarations]
        self.is_modelled = all(each.declares is not DeclarationKind.OTHER for each in declared)
        subtypes: defaultdict[str, list[str]] = defaultdict(list)
        for each in declared:
            if each.declares is DeclarationKind.OBJECT_TYPE:
                for parent in ("", *(name.key for name in each.parents)):
                    subtypes[parent].append(each.name.key)
        self._below = cache(lambda key: frozenset(reachable([key], subtypes.__getitem__)))
        self._entries: dict[int, _Entry] = {}
        self._named: dict[str, int] = {}
        for each in declared:
            if each.declares is DeclarationKind.CONSTANT:
                types = frozenset(name.key for name in each.parents) or frozenset({""})
                number = self._named.setdefault(each.name.key, len(self._entries))
                self._entries[number] = _Entry(types, is_object=True)
        self.barred: frozenset[tuple[ProcedureRef, str]] = frozenset()
        """Tasks that no method may have, if the search is to choose it."""
        self._same: dict[int, int] = {}
        self._state: defaultdict[str, dict[tuple[int, ...], bool]] = defaultdict(dict)
        self._closed: dict[frozenset[str], None] = {}  # types whose objects have been gone through
        self._trail: list[tuple[dict[Any, Any], Any, Any]] = []
        self._shares = self._was_cut = False
        self._recursions = _FEW_RECURSIONS
        self._history: dict[int, tuple[_Fact, bool, bool]] = {}  # values tested, or else set
        self._begun: dict[int, tuple[int, Task]] = {}  # each with how many calls deep it is
        self._orders: dict[int, Sequence[Task]] = {}
        self._forgotten: dict[None, None] = {}
        self._declared = len(self._entries)
        for fact in () if is_open else source.facts:
            if (numbers := self._numbers(fact.arguments, {})) is not None:
                self._state[fact.predicate][numbers] = True

    def meets(self, goals: Sequence[Goal]) -> bool:
        """Whether a way was found to meet all the goals, in their order."""
        self._trail.clear()
        self._shares = self._was_cut = False
        self._recursions = _FEW_RECURSIONS
        if self._search([*goals, self._bind_all]):
            return True
        if self._is_open:
            self._shares = True  # two variables seldom need one object, and it buries other choices
        else:
            self._recursions = _MOST_RECURSIONS
        return (self._is_open or self._was_cut) and self._search([*goals, self._bind_all])

    def frame(self, parameters: Iterable[Parameter]) -> Frame:
        """New variables for these parameters."""
        return {each.name: self._new(_Entry(self._types(each.object_type))) for each in parameters}

    def enter(self, method: Procedure, frame: Frame, task: Task, around: Frame) -> Ways:
        """The goal that a task begins a method."""
        formals = [each.value for each in method.cue.arguments] if method.cue else []
        declared = self._catalog.signatures.get(task.event_type)
        typed = self.frame(declared.parameters).values() if declared else ()
        passed = (
            self._passes(task, around, each) for each in (self._numbers(formals, frame), [*typed])
        )
        if all(each.key == "effect" for each in method.annotations) and all(passed):
            test = partial(self.test, method.precondition, frame)
            yield [test, self._forget] if method.annotations else [test]

    def do(self, task: Task, around: Frame, within: tuple[Name, ...] = ()) -> Ways:
        """The goal that a task is done, by its action or by any of its methods."""
        action = self._catalog.signatures.get(task.event_type)
        begin = partial(self._begin, task, len(within))
        if action and action.primitive:
            frame = self.frame(action.parameters)
            if self._passes(task, around, tuple(frame.values())):
                changes: dict[tuple[_Fact, bool], None] = {}
                begin()
                yield [
                    partial(self.test, action.precondition, frame),
                    partial(self._collect, action.effect, frame, changes),
                    partial(self._apply, changes),
                ]
        elif not (action and action.compound):
            begin()
            yield []
        elif self._may_open(task, within):
            within = (*within, task.event_type)
            for method in self._methods(task, within):
                begin()
                frame = self.frame(method.parameters)
                steps = (partial(self.do, each, frame, within) for each in self._in_order(method))
                yield [partial(self.enter, method, frame, task, around), *steps]

    def test(self, condition: Condition | None, frame: Frame, wanted: bool = True) -> Ways:
        """The goal that a condition now has the wanted value."""
        match condition:
            case None:
                yield []
            case Not(operand):
                yield [partial(self.test, operand, frame, not wanted)]
            case And(parts) | Or(parts):
                ordered = sorted(parts, key=_lateness)
                tests = [partial(self.test, part, frame, wanted) for part in ordered]
                is_all = isinstance(condition, And) == wanted
                yield from [tests] if is_all else ([each] for each in tests)
            case ForAll(bound, inner) | Exists(bound, inner):
                if isinstance(condition, Exists) == wanted:
                    yield [partial(self.test, inner, {**frame, **self.frame(bound)}, wanted)]
                else:
                    yield self._for_all(bound, frame, partial(self.test, inner, wanted=wanted))
            case Atom("sortof", (term, Symbol(name))) if wanted:
                numbers = self._numbers([term], frame)
                if numbers and self._unify(numbers[0], self._new(_Entry(self._below(name)))):
                    yield []
            case Atom(predicate, terms) if (numbers := self._numbers(terms, frame)) is not None:
                yield from self._atom(predicate, numbers, wanted)

    def _may_open(self, task: Task, within: Sequence[Name]) -> bool:
        is_deep = within.count(task.event_type) >= self._recursions
        self._was_cut |= is_deep
        return not is_deep

    def _forget(self) -> Ways:
        """A method's effect is kept as text, so no atom is known after it."""
        self._set(self._forgotten, None, None)
        yield []

    def _begin(self, task: Task, depth: int) -> None:
        self._set(self._begun, len(self._begun), (depth, task))

    def _methods(self, task: Task, within: Sequence[Name]) -> Sequence[Procedure]:
        """The methods to try for a task, the likeliest first."""
        allowed = (
            method
            for method in self._catalog.callees(task)
            if self.barred.isdisjoint((method.ref, each.id) for each in method.chart.tasks)
        )
        return sorted(allowed, key=partial(_cost, within))

    def _in_order(self, method: Procedure) -> Sequence[Task]:
        """The tasks of a method, in one order that it allows."""
        if (found := self._orders.get(id(chart := method.chart))) is None:
            names = postorder(chart.by_id, lambda name: (a.source for a in chart.incoming[name]))
            found = [step for step in map(chart.__getitem__, names) if isinstance(step, Task)]
            self._orders[id(chart)] = found
        return found

    def _search(self, goals: Sequence[Goal]) -> bool:
        stack: list[tuple[Ways, _Agenda, int]] = [(iter([goals]), (), 0)]
        for _ in range(MAX_GOALS):
            if not stack:
                break
            ways, agenda, mark = stack[-1]
            self._undo(mark)
            if (way := next(ways, None)) is None:
                stack.pop()
                continue
            for goal in reversed(way):
                agenda = (goal, agenda)
            if not agenda:
                return True
            stack.append((agenda[0](), agenda[1], len(self._trail)))
        self._undo(0)
        return False

    def _set(self, table: dict[Any, Any], key: object, value: object) -> None:
        self._trail.append((table, key, table.get(key, _ABSENT)))
        table[key] = value

    def _undo(self, mark: int) -> None:
        while len(self._trail) > mark:
            table, key, old = self._trail.pop()
            if old is _ABSENT:
                del table[key]
            else:
                table[key] = old

    def _new(self, entry: _Entry) -> int:
        self._set(self._entries, number := len(self._entries), entry)
        return number

    def _types(self, name: Name | None) -> frozenset[str]:
        return self._below(name.key if name else "")

    def _numbers(self, terms: Sequence[Term], frame: Frame) -> tuple[int, ...] | None:
        """What some terms stand for, or None unless each is a declared variable or object."""
        numbers = []
        for term in terms:
            table = frame if isinstance(term, Variable) else self._named
            if self._is_open and isinstance(term, Symbol) and term.name not in table:
                entry = _Entry(self._below("").difference(*self._closed), is_object=True)
                self._set(self._named, term.name, self._new(entry))  # a problem is to declare it
            if not isinstance(term, Variable | Symbol) or term.name not in table:
                return None
            numbers.append(table[term.name])
        return tuple(numbers)

    def _find(self, number: int) -> int:
        while number in self._same:
            number = self._same[number]
        return number

    def _unify(self, one: int, other: int) -> bool:
        one, other = self._find(one), self._find(other)
        if self._entries[one].is_object and not self._entries[other].is_object:
            one, other = other, one
        merges = self._entries[one].is_object
        if one == other or (merges and not self._is_open):
            return one == other
        if merges and one in self._named.values():
            one, other = other, one
            if one in self._named.values():
                return False
        entry = self._entries[other]
        types = entry.types & self._entries[one].types
        self._set(self._same, one, other)
        self._set(self._entries, other, entry._replace(types=types))
        return bool(types) and (not merges or self._replays())

    def _replays(self) -> bool:
        """Whether all tests so far still pass, now that two supposed objects are one."""
        state: dict[_Fact, bool] = {}
        for (predicate, numbers), value, is_test in self._history.values():
            fact = predicate, tuple(map(self._find, numbers))
            if predicate == "=":
                if len(set(fact[1])) == 1:
                    return False
            elif not is_test:
                state[fact] = value
            elif state.setdefault(fact, value) != value:
                return False
        for (predicate, objects), value in state.items():
            self._set(self._state[predicate], objects, value)
        return True

    def _record(self, fact: _Fact, value: bool, *, is_test: bool) -> None:
        if self._is_open:
            self._set(self._history, len(self._history), (fact, value, is_test))

    def _passes(self, task: Task, around: Frame, formals: Sequence[int] | None) -> bool:
        given = self._numbers([each.value for each in task.arguments], around)
        if given is None or formals is None or len(given) != len(formals):
            return False
        return all(map(self._unify, given, formals))

    def _objects(self, types: frozenset[str]) -> list[int]:
        found = (n for n, each in self._entries.items() if each.is_object and each.types & types)
        return [each for each in found if each not in self._same]

    def _bind(self, number: int) -> Ways:
        """The goal that a variable stands for one object."""
        entry = self._entries[number := self._find(number)]
        if entry.is_object:
            yield []
            return
        if self._is_open and (types := entry.types.difference(*self._closed)):
            self._set(self._entries, number, _Entry(types, is_object=True))
            yield []
            if not self._shares:
                return
        for each in self._objects(entry.types):
            self._unify(number, each)
            yield []

    def _binding(self, numbers: Iterable[int]) -> list[Goal]:
        unbound = (each for each in numbers if not self._entries[self._find(each)].is_object)
        return [partial(self._bind, each) for each in unbound]

    def _bind_all(self) -> Ways:
        yield self._binding(each for each in self._entries if each not in self._same)

    def _atom(self, predicate: str, numbers: tuple[int, ...], wanted: bool) -> Ways:
        known = self._state[predicate]
        if predicate == "=" and wanted:
            if self._unify(*numbers):
                yield []
        elif self._forgotten and predicate != "=":
            return
        elif not (binding := self._binding(numbers)):
            objects = tuple(map(self._find, numbers))
            self._record((predicate, objects), wanted, is_test=True)
            if predicate == "=":
                if len(set(objects)) > 1:
                    yield []
            elif predicate not in ("<", "<=", ">", ">=", "sortof"):
                if self._is_open and objects not in known:
                    self._set(known, objects, wanted)
                if known.get(objects, False) == wanted:
                    yield []
        elif wanted and not self._is_open:
            mark = len(self._trail)
            for objects in [each for each, is_true in known.items() if is_true]:
                if len(objects) == len(numbers) and all(map(self._unify, numbers, objects)):
                    yield []
                self._undo(mark)
        else:
            yield [*binding, partial(self._atom, predicate, numbers, wanted)]

    def _for_all(
        self, bound: Sequence[Parameter], frame: Frame, goal: Callable[[Frame], Ways]
    ) -> list[Goal]:
        def each_case() -> Ways:
            ranges = [self._all_of(self._types(each.object_type)) for each in bound]
            names = [each.name for each in bound]
            cases = zip(range(MAX_GOALS), product(*ranges), strict=False)  # more cannot be met
            yield [partial(goal, {**frame, **dict(zip(names, c, strict=True))}) for _, c in cases]

        return [self._bind_all, each_case] if self._is_open else [each_case]

    def _all_of(self, types: frozenset[str]) -> list[int]:
        """The objects of some types. No other may be supposed to be of them from now on."""
        self._set(self._closed, types, None)
        objects = self._objects(types)
        for number in (each for each in objects if each >= self._declared):
            self._set(self._entries, number, _Entry(self._entries[number].types & types, True))
        return objects

    def _collect(
        self, effect: Condition | None, frame: Frame, changes: dict[tuple[_Fact, bool], None]
    ) -> Ways:
        """The goal that `changes` has what an effect adds and deletes."""
        match effect:
            case And(parts):
                yield [partial(self._collect, part, frame, changes) for part in parts]
            case ForAll(bound, inner):
                yield self._for_all(bound, frame, partial(self._collect, inner, changes=changes))
            case When(test, inner):
                yield [partial(self.test, test, frame, False)]
                yield [
                    partial(self.test, test, frame),
                    partial(self._collect, inner, frame, changes),
                ]
            case Atom(predicate, terms) | Not(Atom(predicate, terms)):
                if (numbers := self._numbers(terms, frame)) is None:
                    yield []  # it changes a number, which no test that is met can read
                else:
                    self._set(changes, ((predicate, numbers), isinstance(effect, Atom)), None)
                    yield self._binding(numbers)
            case None:
                yield []

    def _apply(self, changes: Iterable[tuple[_Fact, bool]]) -> Ways:
        for (predicate, numbers), value in sorted(changes, key=lambda each: each[1]):  # adds last
            self._set(self._state[predicate], tuple(map(self._find, numbers)), value)
            self._record((predicate, numbers), value, is_test=False)
        yield []


def _lateness(condition: Condition) -> int:
    """Puts first the tests that bind variables without guessing."""
    return (condition.predicate != "=") if isinstance(condition, Atom) else 2


def _cost(within: Sequence[Name], method: Procedure) -> tuple[int, int]:
    tasks = method.chart.tasks
    return sum(each.event_type in within for each in tasks), len(tasks)
