"""How each procedure can end, given how those that it calls can: a least fixpoint.

Calls are never inlined. A caller sees only the `Endings` of its callees. Every conversion
comes here, so assumptions and searches are imported only when they are needed.
"""

from collections import OrderedDict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf._util.digraph import components, reachable
from ppl_rdf.behaviour.game.moves import FAILING, PRIMITIVE, Decide, Endings, Environment
from ppl_rdf.behaviour.structured.traversal import StructuralAnalysis, walk
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Condition, truth
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import CueKind, ProcedureRef, Task

if TYPE_CHECKING:
    from ppl_rdf.behaviour.game import Game
    from ppl_rdf.behaviour.statespace import StateSpace

_NEVER = Endings(succeeds=False)
_AFTER_UNSAFE = 200  # once two tokens have met, a search goes on for this fraction of its budget


class Context(NamedTuple):
    """A procedure, with what is assumed about its own variables."""

    ref: ProcedureRef
    assumed: frozenset[Condition] = frozenset()


class Call(NamedTuple):
    """The procedures of which a task runs one. With none that applies, it fails."""

    options: tuple[Context, ...]
    needless: bool  # whether the task can also succeed at once, as `achieve:` can


class CallSummaries:
    """Works out endings on demand, and remembers them.

    `known` gives the endings of procedures whose charts are not to be looked at, so that a
    catalog may hold only the outlines of other sources.
    """

    def __init__(
        self,
        catalog: Catalog,
        budget: int = BUDGET,
        known: Mapping[ProcedureRef, Endings] | None = None,
    ) -> None:
        self.catalog = catalog
        self.budget = budget
        self._cycles: dict[Context | Call, Context | Call] = {}  # each to one member of its own
        self._endings: dict[Context | Call, Endings] = {
            Context(ref): endings for ref, endings in (known or {}).items()
        }
        self._calls: dict[Context, dict[str, Call]] = {}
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
        return Call(tuple(filter(self.applies, options)), needless)

    def of(self, context: Context) -> Mapping[str, Call]:
        """The calls that a procedure makes, by the id of the task."""
        if context not in self._calls:
            procedure = self.catalog.procedures[context.ref]
            self._calls[context] = {
                task.id: call
                for task in procedure.chart.tasks
                if (task.goal or task.callee) and (call := self._call(context, task))
            }
        return self._calls[context]

    def recurs(self, context: Context, call: Call) -> bool:
        """Whether a solved procedure's call can lead back to it."""
        return call in self._cycles and self._cycles[call] == self._cycles.get(context)

    def endings(self, node: Context | Call) -> Endings:
        if node not in self._endings:
            for group in self.groups([node], skipped=self._endings):
                self._solve(group)
        return self._endings[node]

    def environment(self, *contexts: Context) -> Environment:
        """The environment for a game of these procedures, which share their assumptions."""
        endings = {
            id(self.catalog.procedures[context.ref].chart.by_id[task]): self.endings(call)
            for context in contexts
            for task, call in self.of(context).items()
        }
        return Environment(_decider(contexts[0]), lambda task: endings.get(id(task), PRIMITIVE))

    def game(self, *pools: Context) -> "Game":
        """The game of some pools of one source. The messages of a lone one always arrive."""
        from ppl_rdf.behaviour.game import Game

        procedures = [self.catalog.procedures[pool.ref] for pool in pools]
        messages = self.catalog.by_path[pools[0].ref.source].messages if pools[1:] else ()
        return Game(procedures, messages, self.environment(*pools))

    def joint_games(self, refs: Collection[ProcedureRef]) -> Iterator["Game"]:
        """A game for each group of pools that exchange messages, if one of these is among them."""
        sources = map(self.catalog.by_path.__getitem__, dict.fromkeys(ref.source for ref in refs))
        for source in (source for source in sources if source.messages):
            from ppl_rdf.behaviour.game import collaborations

            for pools in collaborations(source):
                if len(pools) > 1 and any(pool.ref in refs for pool in pools):
                    yield self.game(*(Context(pool.ref) for pool in pools))

    def walk(self, context: Context) -> StructuralAnalysis | None:
        """The walk of one procedure, if that shows it to be sound."""
        found = walk(self.catalog.procedures[context.ref].chart, self.environment(context))
        return found if found and found.sound else None

    def search(self, game: "Game", verdict_only: bool = False) -> "StateSpace":
        """A search that shows what can happen in a game, and how its runs end."""
        from ppl_rdf.behaviour.statespace import PersistentSets, Preserve, StateSpace

        states_after_unsafe = 0 if verdict_only else self.budget // _AFTER_UNSAFE + len(game.moves)
        return StateSpace(
            game,
            PersistentSets(game, Preserve.OCCURRENCE),
            self.budget,
            states_after_unsafe=states_after_unsafe,
            stop_at_deadlock=verdict_only,
        )

    def examine(
        self, contexts: Iterable[Context], verdicts_only: bool = False
    ) -> Iterator[tuple[Context, "StateSpace | StructuralAnalysis"]]:
        """Each procedure with its search, or with just its walk if that shows it to be sound.

        Unless only verdicts are wanted, an end that two branches share takes a search, to show how.
        """
        for context, found in self._explored(contexts):
            if isinstance(found, StructuralAnalysis) and (
                not found.sound or (found.tree.shares_ends and not verdicts_only)
            ):
                found = self.search(self.game(context))
            yield context, found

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

    def _explored(
        self, contexts: Iterable[Context]
    ) -> Iterator[tuple[Context, "StateSpace | StructuralAnalysis"]]:
        """What working out each one's endings has shown, so that no chart is gone through twice."""
        wanted = dict.fromkeys(contexts)
        solved = [context for context in wanted if context in self._endings]
        for group in self.groups(wanted, skipped=self._endings):
            yield from (each for each in self._solve(group).items() if each[0] in wanted)
        yield from ((context, self._explore(context)) for context in solved)

    def _explore(self, context: Context) -> "StateSpace | StructuralAnalysis":
        chart = self.catalog.procedures[context.ref].chart
        return walk(chart, self.environment(context)) or self.search(self.game(context))

    def _solve(
        self, group: Sequence[Context | Call]
    ) -> Mapping[Context, "StateSpace | StructuralAnalysis"]:
        self._endings.update(dict.fromkeys(group, _NEVER))
        self._cycles.update(dict.fromkeys(group if len(group) > 1 else (), group[0]))
        latest: dict[Context, StateSpace | StructuralAnalysis] = {}
        self.settle(group, partial(self._improve, latest))
        return latest

    def _improve(
        self, latest: dict[Context, "StateSpace | StructuralAnalysis"], node: Context | Call
    ) -> bool:
        old = self._endings[node]
        if isinstance(node, Call):
            new = reduce(Endings.either, self._ways_to_end(node), old)
        else:
            latest[node] = self._explore(node)
            new = old.either(latest[node].endings)
        self._endings[node] = new
        return new != old

    def groups(
        self, roots: Iterable[Context | Call], skipped: Container[Context | Call] = ()
    ) -> Sequence[Sequence[Context | Call]]:
        """What the roots lead to, in sets that call each other, callees first."""

        def among(nodes: Iterable[Context | Call]) -> Iterator[Context | Call]:
            return (node for node in nodes if node not in skipped)

        return list(components(among(roots), lambda node: among(self.callees(node))))

    def callees(self, node: Context | Call) -> Iterable[Context | Call]:
        """The calls that a procedure makes, or the procedures that a call chooses from."""
        return node.options if isinstance(node, Call) else dict.fromkeys(self.of(node).values())

    def _ways_to_end(self, call: Call) -> list[Endings]:
        found = [self._endings[option] for option in call.options] or [FAILING]
        return [*found, PRIMITIVE] if call.needless else found

    def _call(self, context: Context, task: Task) -> Call | None:
        key = (task.callee or (task.goal, task.event_type), context.assumed and (context, task.id))
        if key not in self._shared:
            options = list(self._alternatives(context, task))
            declared = self.catalog.signatures.get(task.event_type)
            calls = options or (declared and declared.compound)
            needless = task.goal is CueKind.ACHIEVE
            self._shared[key] = self.choice(options, needless) if calls else None
        return self._shared[key]

    def _alternatives(self, context: Context, task: Task) -> Iterator[Context]:
        callees = self.catalog.callees(task)
        if not context.assumed:
            return (Context(callee.ref) for callee in callees)
        from ppl_rdf.behaviour.assumptions import follow

        caller = self.catalog.procedures[context.ref]
        return (Context(each.ref, follow(context.assumed, caller, task, each)) for each in callees)

    def applies(self, context: Context) -> bool:
        """Whether a procedure's precondition might hold."""
        test = self.catalog.procedures[context.ref].precondition
        return test is None or _decider(context)(test) is not False

    def _candidates(self, context: Context) -> Iterator[Context]:
        """All that a procedure might call, whether or not its precondition holds."""
        for task in self.catalog.procedures[context.ref].chart.tasks:
            yield from self._alternatives(context, task)


def _decider(context: Context) -> Decide:
    if not context.assumed:
        return truth
    from ppl_rdf.behaviour.satisfiability import decide

    return cache(partial(decide, tuple(context.assumed)))
