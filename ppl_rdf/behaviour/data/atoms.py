"""Whether the preconditions and effects along a run of a planning domain can all hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from ppl_rdf.behaviour.game.moves import Move
from ppl_rdf.behaviour.rules.counterexample import CallStep
from ppl_rdf.behaviour.satisfiability import satisfiable
from ppl_rdf.behaviour.unfolding import OriginKind, Unfolded
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import COMPARISONS, And, Atom, Condition, ForAll, Not, Or, When
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Task
from ppl_rdf.model.terms import Term, Variable

_MOST_STEPS = 500

Objects = Callable[[Term], Term]
"""The object that each term of one method or action stands for, in the whole run."""


def unmet_preconditions(catalog: Catalog, parts: Sequence[Move | CallStep]) -> list[str]:
    """Why no state may allow a run, if its atoms contradict each other.

    An atom keeps its value until an effect names its predicate. A task that the run does not go
    into may have any action's effect.
    """
    if not (parts and is_planned(catalog, parts[0].procedure)):
        return []
    history = _History(catalog)
    for steps, _ in enumerate(history.run(parts)):
        if steps > _MOST_STEPS:
            return ["the run is too long for its preconditions to be checked"]
    return [] if satisfiable(history.tests) else ["the preconditions on this run cannot all hold"]


def allows_unfolded(catalog: Catalog, unfolded: Unfolded, moves: Iterable[Move]) -> bool:
    """The same question of a run of an unfolded procedure: whether its atoms can all hold."""
    history, origins = _History(catalog), unfolded.origins
    frames = {"": history.enter(catalog.procedures[unfolded.procedure.ref], ())}
    for move in moves:
        if not (move.occurs and (origin := origins.get(move.step.id))):
            continue
        call = origin if origin.part is OriginKind.STEP else origins[origin.owner]
        if not isinstance(call.step, Task):
            continue
        around = frames[call.owner]
        if origin.part is OriginKind.CALLEE:
            given = [around(each.value) for each in call.step.arguments]
            frames[move.step.id] = history.enter(origin.procedure, given)
        elif isinstance(move.step, Task):
            history.do(call.step, around)
    return satisfiable(history.tests)


def is_planned(catalog: Catalog, procedure: Procedure) -> bool:
    """Whether a procedure is of a planning domain, whose tasks are declared."""
    declared = (catalog.signatures.get(task.event_type) for task in procedure.chart.tasks)
    return any(each and (each.primitive or each.compound) for each in declared)


class _History:
    """What a run needs to be true, with a new name for a predicate after each effect on it."""

    def __init__(self, catalog: Catalog) -> None:
        self._signatures = catalog.signatures
        self._versions: Counter[str] = Counter()
        self._numbers = count()
        self.tests: list[Condition] = []

    @cached_property
    def _fluents(self) -> set[str]:
        actions = (each for each in self._signatures.values() if each.primitive)
        return {atom.predicate for each in actions for atom, _ in _changes(each.effect)}

    def run(self, parts: Sequence[Move | CallStep]) -> Iterator[None]:
        """Takes in the steps of a run, one at a time."""
        stack = [(iter(parts), self.enter(parts[0].procedure, ()), set[str]())]
        while stack:
            remaining, objects, opened = stack[-1]
            part = next(remaining, None)
            if part is None:
                stack.pop()
            elif isinstance(part, CallStep):
                if inner := part.counterexample.parts:
                    opened.add(part.task.id)
                    given = [objects(each.value) for each in part.task.arguments]
                    stack.append((iter(inner), self.enter(inner[0].procedure, given), set()))
            elif isinstance(part.step, Task) and part.occurs and part.step.id not in opened:
                self.do(part.step, objects)
            yield

    def enter(self, procedure: Procedure, given: Sequence[Term]) -> Objects:
        cue = procedure.cue
        formals = [each.value for each in cue.arguments] if cue else []
        objects = self._objects(dict(zip(formals, given, strict=False)))
        declared = self._signatures.get(cue.event_type) if cue else None
        if procedure.precondition is not None and declared and declared.compound:
            self.tests.append(self._now(procedure.precondition, objects))
        return objects

    def do(self, task: Task, around: Objects) -> None:
        action = self._signatures.get(task.event_type)
        if not (action and action.primitive):
            self._versions.update(self._fluents)
            return
        pairs = zip(action.parameters, task.arguments, strict=False)
        objects = self._objects({Variable(formal.name): around(a.value) for formal, a in pairs})
        if action.precondition is not None:
            self.tests.append(self._now(action.precondition, objects))
        changes = list(_changes(action.effect))
        self._versions.update({atom.predicate for atom, _ in changes})
        maybe_added = {atom.predicate for atom, value in changes if value is not False}
        for atom, value in changes:
            if value or atom.predicate not in maybe_added:  # adding goes after deleting
                self.tests.append(self._now(atom if value else Not(atom), objects))

    def _objects(self, bound: Mapping[Term, Term]) -> Objects:
        number = next(self._numbers)

        def named(term: Term) -> Term:
            return (
                bound.get(term, Variable(f"{number}:{term.name}"))
                if isinstance(term, Variable)
                else term
            )

        return named

    def _now(self, test: Condition, objects: Objects) -> Condition:
        match test:
            case And(parts) | Or(parts):
                return type(test)(tuple(self._now(part, objects) for part in parts))
            case Not(operand):
                return Not(self._now(operand, objects))
            case Atom(predicate, terms) if predicate not in COMPARISONS:
                return Atom(f"{predicate} {self._versions[predicate]}", tuple(map(objects, terms)))
            case _:
                return Atom(f"open {next(self._numbers)}")


def _changes(effect: Condition | None) -> Iterator[tuple[Atom, bool | None]]:
    """Each atom of an effect, with the value that it gets, or None if that depends."""
    match effect:
        case And(parts):
            for part in parts:
                yield from _changes(part)
        case Atom():
            yield effect, True
        case Not(Atom() as atom):
            yield atom, False
        case ForAll(_, inner) | When(_, inner):
            yield from ((atom, None) for atom, _ in _changes(inner))
