"""How each procedure can end, given how those that it calls can: a least fixpoint.

Calls are never inlined. A caller sees only the `Endings` of its callees. Every conversion
comes here, so assumptions and searches are imported only when they are needed.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial, reduce
from itertools import combinations
from typing import TYPE_CHECKING

from ppl_rdf._util.digraph import components, reachable
from ppl_rdf.behaviour.contexts import Call, Case, Context, Unsettled, given_truth
from ppl_rdf.behaviour.engines import Engine, Need, Outlook
from ppl_rdf.behaviour.escalations import Escalations, catches_escalations
from ppl_rdf.behaviour.game.moves import (
    FAILING,
    PRIMITIVE,
    UNKNOWN_CODES,
    Decide,
    Endings,
    Entry,
    Environment,
    Interface,
    Phase,
)
from ppl_rdf.behaviour.game.step_kinds import event_starts
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.model.bindings import Usage
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Answer, Condition, truth
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, ProcedureRef, Task, Update

if TYPE_CHECKING:
    from ppl_rdf.behaviour.data.context import ContextData
    from ppl_rdf.behaviour.data.procedure import ProcedureData
    from ppl_rdf.behaviour.engines.search import SearchEngine
    from ppl_rdf.behaviour.game import Game

_MOST_CODES = 6  # an interface tells so many escalations of a procedure apart
_NEVER = Endings(succeeds=False)
_NONE: Unsettled = {}


class CallSummaries:
    """The endings of procedures and calls, worked out on demand, and the games that rest on them.

    Only settled endings are remembered, so threads can share it, and an interruption does no harm.
    `Analysis` builds it, and says what `known` and `fixed` are.
    """

    def __init__(
        self,
        catalog: Catalog,
        budget: int = BUDGET,
        known: Mapping[ProcedureRef, Interface] | None = None,
        fixed: frozenset[str] = frozenset(),
    ) -> None:
        self.catalog = catalog
        self.known = known or {}
        self.fixed = fixed
        self.budget = budget
        self._cycles: dict[Context | Call, Context | Call] = {}  # each to one member of its own
        self._endings: dict[Context | Call, Endings] = {
            Context(ref, entry=entry): endings
            for ref, each in self.known.items()
            for entry, endings in ((Entry(), each.endings), *each.entered)
        }
        self._escalations = Escalations(
            catalog, {ref: frozenset(each.escalations) for ref, each in self.known.items()}
        )
        self._calls: dict[Context, dict[str, Call]] = {}
        self.unreached: dict[Context, frozenset[str]] = {}  # as `pools` works it out
        # Equal values are made one, since to compare their conditions is slow.
        self._contexts: dict[Context, Context] = {}
        self._choices: dict[Call, Call] = {}
        self._callees: dict[Context, Sequence[Call]] = {}
        self._outlooks: dict[tuple[Context, ...], Outlook] = {}
        self._shared: dict[object, Call | None] = {}

    def contexts(
        self, procedures: Iterable[Procedure], assumptions: Iterable[Condition] = ()
    ) -> Sequence[Context]:
        """The procedures under some assumptions.

        Raises `InputError` for one with a term that bears on nothing in them or in what they call.
        """
        from ppl_rdf.behaviour.assumptions import (
            assume,
            idle_assumption,
            is_relevant,
            pieces,
            tested,
        )

        refs = [procedure.ref for procedure in procedures]
        assumed = assume(assumptions)
        for piece in pieces(assumed):
            considered = reachable((Context(r, frozenset({piece})) for r in refs), self._candidates)
            tests = {each: list(tested(self.catalog.procedures[each.ref])) for each in considered}
            if not any(
                is_relevant(said, own) for each, own in tests.items() for said in each.assumed
            ):
                raise idle_assumption(piece, [test for own in tests.values() for test in own])
        return [Context(ref, assumed) for ref in refs]

    def choice(self, options: Iterable[Context], needless: bool = False) -> Call:
        """A call of any one of these procedures whose precondition might hold."""
        shared = (self._contexts.setdefault(each, each) for each in options)
        call = Call(tuple(filter(self.applies, shared)), needless)
        return self._choices.setdefault(call, call)

    def of(self, context: Context) -> Mapping[str, Call]:
        """The calls that a procedure makes, by the id of the task."""
        if (found := self._calls.get(context)) is None:
            procedure = self.catalog.procedures[context.ref]
            found = self._calls[context] = {
                task.id: call
                for task in procedure.chart.tasks
                if (task.goal or task.callee) and (call := self._call(context, task))
            }
        return found

    def fixing(self, fixed: frozenset[str]) -> CallSummaries:
        """The summaries of the same procedures, where just these variables keep their values."""
        return CallSummaries(self.catalog, self.budget, self.known, fixed)

    def without_data(self) -> CallSummaries:
        """The summaries of the same procedures, if no test or call took notice of any value."""
        found = self.fixing(frozenset())
        found.has_data = False
        return found

    def data(self, context: Context) -> ProcedureData | None:
        """What a procedure's conditions allow, if it or a callee tests anything."""
        return self._data.of(context) if self._data else None

    def cases(self, context: Context) -> Mapping[str, Sequence[Case]]:
        """The calls that turn on values of which the caller may know, by the id of the task."""
        return self._data.cases(context) if self._data else {}

    def possible_calls(self, context: Context) -> Mapping[str, Sequence[Call]]:
        """For each task that calls, its calls for just those values that a run can bring it."""
        found = {task: [call] for task, call in self.of(context).items()}
        if not (cases := self.cases(context)):
            return found
        space = self.search(self.game(context), Need.OCCURRENCE).space
        if space.complete:
            arrivals = {
                (move.step.id, state, move.takes[0])
                for state, moves in zip(space.states, space.moves, strict=True)
                for move in moves
                if move.step.id in cases and move.phase is not Phase.BEGIN
            }
            for task, own in cases.items():
                at = [(state, place) for step, state, place in arrivals if step == task]
                knowing = space.game.knowing
                met = [
                    c for values, c in own if any(knowing(*each, values) is not None for each in at)
                ]
                found[task] = met or found[task]
        return found

    @cached_property
    def has_data(self) -> bool:
        """Whether any procedure tests a variable or asks for a decision."""
        return bool(self.fixed) or any(map(_has_tests, self.catalog.procedures.values()))

    @cached_property
    def _data(self) -> ContextData | None:
        return self._new_data() if self.has_data else None

    def _new_data(self) -> ContextData:
        from ppl_rdf.behaviour.data.context import ContextData

        return ContextData(self)

    def recurs(self, context: Context, call: Call) -> bool:
        """Whether a solved procedure's call can lead back to it."""
        return call in self._cycles and self._cycles[call] == self._cycles.get(context)

    def endings(self, node: Context | Call) -> Endings:
        """How a procedure or a call can end."""
        if node not in self._endings:
            for group in self.groups([node], skipped=self._endings):
                self._solve(group)
        return self._endings[node]

    def interface(self, ref: ProcedureRef) -> Interface:
        """What a caller needs of a procedure, whichever of its escalations that caller stops at."""
        escaping = self._escalations.out_of(ref)
        if len(escaping) > _MOST_CODES:
            escaping = UNKNOWN_CODES
        codes = sorted(code for code in escaping if code is not None)
        stops = (each for size in range(len(codes) + 1) for each in combinations(codes, size))
        called = (self._entered(Context(ref), frozenset(each)) for each in stops)
        entered = [(each.entry, self.endings(each)) for each in called if each.entry != Entry()]
        data = self._data
        if data is None and _sets_values(self.catalog.procedures[ref]):  # a caller may test them
            data = self._new_data()
        needs_chart = bool(data and data.turns_on_values(ref))
        return Interface(
            self.endings(Context(ref)), entered, sorted(escaping, key=repr), needs_chart
        )

    def environment(self, *contexts: Context, unsettled: Unsettled = _NONE) -> Environment:
        """What a game of these procedures takes as given. They share their assumptions."""
        first = contexts[0]
        environment = Environment(self.decider(first.assumed), entry=first.entry)
        endings: dict[int, Endings] = {}
        passing: dict[int, frozenset[str | None]] = {}
        for context in contexts:
            if not (calls := self.of(context)):
                continue
            chart = self.catalog.procedures[context.ref].chart
            catches = chart.handlers and catches_escalations(chart)
            for name, call in calls.items():
                task = chart.by_id[name]
                endings[id(task)] = unsettled.get(call) or self.endings(call)
                if catches and call.options and isinstance(task, Task):
                    stopped = (each.entry.stopped_by for each in call.options)
                    passing[id(task)] = self._escalations.of(task).difference(*stopped)
        if endings:
            environment = environment._replace(
                endings=lambda task: endings.get(id(task), PRIMITIVE),
                escalations=lambda task: passing.get(id(task), UNKNOWN_CODES),
            )
        return self._data.inform(environment, contexts, unsettled) if self._data else environment

    def game(self, *pools: Context, unsettled: Unsettled = _NONE) -> Game:
        """The game of some pools of one source. The messages of a lone one always arrive."""
        return self._game(pools, self.environment(*pools, unsettled=unsettled), unsettled)

    def _game(
        self, pools: Sequence[Context], environment: Environment, unsettled: Unsettled
    ) -> Game:
        procedures = [self.catalog.procedures[pool.ref] for pool in pools]
        messages = self.catalog.by_path[pools[0].ref.source].messages if pools[1:] else ()
        if self._data and self._data.is_tracked(pools):
            return self._data.game(pools, messages, environment, unsettled)
        from ppl_rdf.behaviour.game import Game

        return Game(procedures, messages, environment)

    def joint_games(self, refs: Collection[ProcedureRef]) -> Iterator[Game]:
        """A game for each group of pools that exchange messages, if one of these is among them."""
        sources = map(self.catalog.by_path.__getitem__, dict.fromkeys(ref.source for ref in refs))
        for source in (source for source in sources if source.messages):
            from ppl_rdf.behaviour.game.messages import collaborations

            for pools in collaborations(source):
                if len(pools) > 1 and any(pool.ref in refs for pool in pools):
                    yield self.game(*(Context(pool.ref) for pool in pools))

    def joint_searches(self, refs: Collection[ProcedureRef]) -> Iterator[SearchEngine]:
        """A search for faults in each of the `joint_games`. Its `outlook` is remembered."""
        for game in self.joint_games(refs):
            engine = self.search(game)
            self._outlooks[tuple(Context(pool.ref) for pool in game.procedures)] = engine.outlook
            yield engine

    def outlook(self, pools: tuple[Context, ...]) -> Outlook:
        """Whether some pools are known to have a successful run."""
        if pools not in self._outlooks:
            alone = len(pools) == 1 and self.endings(pools[0])
            is_shown = alone and alone.succeeds and alone.exact
            found = (True, ()) if is_shown else self.search(self.game(*pools)).outlook
            self._outlooks[pools] = found
        return self._outlooks[pools]

    def engine(
        self,
        context: Context,
        need: Need,
        tried: Engine | None = None,
        unsettled: Unsettled = _NONE,
        search: Callable[[], Engine] | None = None,
        with_faults: bool = False,
    ) -> Engine:
        """The cheapest engine that meets a need. Only here is the structured shortcut chosen.

        A caller that keeps a `search` of the procedure gets that, if it comes to searching. A
        search `with_faults` goes far enough for those too.
        """
        from ppl_rdf.behaviour.engines.structural import structural_engine

        if tried and tried.meets(need):
            return tried
        procedure = self.catalog.procedures[context.ref]
        environment = self.environment(context, unsettled=unsettled)
        shortcut = None if tried else structural_engine(procedure, environment, self.budget)
        data = self._data
        if shortcut and shortcut.meets(need) and not (data and data.restricts(context, unsettled)):
            return shortcut
        if search:
            return search()
        game = self._game((context,), environment, unsettled)
        need = Need.FAULTS if with_faults else need
        if shortcut and shortcut.meets(Need.FAULTS) and game.runs_out and not game.marks:
            from ppl_rdf.behaviour.engines.sampled import SampledEngine

            if all(environment.endings(task).ends for task in procedure.chart.tasks):
                return SampledEngine(game, self.budget, need, shortcut)
        return self.search(game, need)

    def engines(self, contexts: Iterable[Context], need: Need) -> Iterator[tuple[Context, Engine]]:
        """An engine for each procedure, callees first. Those that gave its endings are reused."""
        wanted = dict.fromkeys(contexts)
        for group in self.groups(wanted, skipped=self._endings):
            for context, tried in self._solve(group, wanted if need is Need.FAULTS else ()).items():
                if context in wanted:
                    del wanted[context]
                    yield context, self.engine(context, need, tried)
        yield from ((context, self.engine(context, need)) for context in wanted)

    def search(self, game: Game, need: Need = Need.FAULTS) -> SearchEngine:
        """The engine that searches a game, as any game of several pools needs."""
        from ppl_rdf.behaviour.engines.search import SearchEngine

        if game.marks:
            from ppl_rdf.behaviour.doubts import Doubts
            from ppl_rdf.behaviour.engines.marked import MarkedEngine

            if (doubts := Doubts(game)).marks:
                return MarkedEngine(doubts, self.budget, need)
        return SearchEngine(game, self.budget, need)

    def settle(
        self, group: Sequence[Context | Call], improve: Callable[[Context | Call], bool]
    ) -> None:
        """Improves each of a group, and again whenever that changes one of its callees."""
        if len(group) == 1:
            improve(group[0])
            return
        callers: dict[Context | Call, list[Context | Call]] = {node: [] for node in group}
        for node in group:
            for callee in self.callees(node):
                callers.get(callee, []).append(node)
        # Calls go first: most have a way out of the recursion, which spares their callers a round.
        calls = (node for node in group if isinstance(node, Call))
        pending = OrderedDict.fromkeys([*calls, *reversed(group)])
        while pending:
            node, _ = pending.popitem(last=False)
            if improve(node):
                pending.update(dict.fromkeys(callers[node]))

    def _solve(
        self, group: Sequence[Context | Call], checked: Container[Context] = ()
    ) -> Mapping[Context, Engine]:
        """Settles the endings of a group whose callees are settled. Gives the engines that did."""
        unsettled = dict.fromkeys(group, _NEVER)
        latest: dict[Context, Engine] = {}

        def improve(node: Context | Call) -> bool:
            old = unsettled[node]
            if isinstance(node, Call):
                new = reduce(Endings.either, self._ways_to_end(node, unsettled), old)
            else:
                latest[node] = self.engine(
                    node, Need.ENDINGS, unsettled=unsettled, with_faults=node in checked
                )
                new = old.either(latest[node].endings)
                if node.unsure and len(group) == 1 and not new.failures:  # no value can matter
                    sure = node._replace(unsure=frozenset())
                    new = old.either(self.engine(sure, Need.ENDINGS).endings)
                steps = latest[node].procedures[0].chart.steps
                if any(step.terminates_all for step in steps if step.annotations):
                    new = new._replace(exact=False, may_hang=True)  # it ends its callers too
            unsettled[node] = new
            return new != old

        self.settle(group, improve)
        if len(group) > 1:
            self._cycles.update({node: group[0] for node in group if node not in self._cycles})
        self._endings.update(unsettled)
        return latest

    def groups(
        self, roots: Iterable[Context | Call], skipped: Container[Context | Call] = ()
    ) -> Sequence[Sequence[Context | Call]]:
        """What the roots lead to, in sets that call each other, callees first."""

        def among(nodes: Iterable[Context | Call]) -> Iterator[Context | Call]:
            return (node for node in nodes if node not in skipped)

        return list(components(among(roots), lambda node: among(self.callees(node))))

    def callees(self, node: Context | Call) -> Iterable[Context | Call]:
        """The calls that a procedure makes, or the procedures that a call chooses from."""
        if isinstance(node, Call):
            return node.options
        if (found := self._callees.get(node)) is None:
            calls = self.of(node)
            cases = self.cases(node).values() if calls else ()
            made = dict.fromkeys([*calls.values(), *(call for each in cases for _, call in each)])
            found = self._callees[node] = list(made)
        return found

    def _ways_to_end(self, call: Call, unsettled: Unsettled) -> list[Endings]:
        found = [unsettled.get(each) or self._endings[each] for each in call.options] or [FAILING]
        return [*found, PRIMITIVE] if call.needless else found

    def _call(self, context: Context, task: Task) -> Call | None:
        chart = self.catalog.procedures[context.ref].chart
        stops = self._escalations.stopping(chart, task, context.entry.stopped_by)
        called = task.candidates or (task.goal, task.event_type)
        key = (called, stops, context.outcomes, context.assumed and (context, task.id))
        if key not in self._shared:
            options = [self._entered(each, stops) for each in self._alternatives(context, task)]
            declared = self.catalog.signatures.get(task.event_type)
            calls = options or (declared and declared.compound)
            needless = task.goal is CueKind.ACHIEVE
            self._shared[key] = self.choice(options, needless) if calls else None
        return self._shared[key]

    def _entered(self, callee: Context, stops: frozenset[str]) -> Context:
        """A callee, with what sets a call of it apart from a run of its own."""
        if known := self.known.get(callee.ref):
            plain = any(entry.plain_start for entry, _ in known.entered)
        else:
            plain = bool(event_starts(self.catalog.procedures[callee.ref].chart))
        own = stops and stops.intersection(self._escalations.out_of(callee.ref))
        return callee._replace(entry=Entry(plain, own))

    def _alternatives(self, context: Context, task: Task) -> Iterator[Context]:
        callees = self.catalog.callees(task)
        if not context.assumed:
            return (Context(callee.ref, outcomes=context.outcomes) for callee in callees)
        from ppl_rdf.behaviour.assumptions import follow

        caller = self.catalog.procedures[context.ref]
        return (
            Context(
                each.ref, follow(context.assumed, caller, task, each), outcomes=context.outcomes
            )
            for each in callees
        )

    @staticmethod
    def decider(assumed: frozenset[Condition]) -> Decide:
        """What settles a condition under some assumptions."""
        if not assumed:
            return truth
        from ppl_rdf.behaviour.satisfiability import decide

        return cache(partial(decide, tuple(assumed)))

    def applies(self, context: Context) -> bool:
        """Whether a procedure's precondition might hold."""
        test = self.catalog.procedures[context.ref].precondition
        if test is not None and context.assumed:
            return self.decider(context.assumed | context.given)(test) is not False
        return test is None or given_truth(test, context.given) is not False

    def _candidates(self, context: Context) -> Iterator[Context]:
        """All that a procedure might call, whether or not its precondition holds."""
        for task in self.catalog.procedures[context.ref].chart.tasks:
            yield from self._alternatives(context, task)


def _sets_values(procedure: Procedure) -> bool:
    steps = procedure.chart.steps
    bound = (each for owner in (procedure, *steps) for each in owner.bindings)
    return any(s.assignments for s in steps) or any(each.usage is Usage.PRESETS for each in bound)


def _has_tests(procedure: Procedure) -> bool:
    chart = procedure.chart
    if any(arc.condition and not isinstance(arc.condition, Answer) for arc in chart.arcs):
        return True
    return procedure.precondition is not None or any(
        isinstance(step, Update) or (isinstance(step, Task) and step.decision)
        for step in chart.steps
    )
