"""`Analysis`: the one way to ask what may and must happen.

Every conversion comes here, so each kind of question is imported when it is first asked.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache, partial, reduce
from typing import TYPE_CHECKING

from ppl_rdf.behaviour.call_summaries import CallSummaries
from ppl_rdf.behaviour.contexts import Call, Context
from ppl_rdf.behaviour.game.moves import Endings, Environment, Interface, Move
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.model.sources import Procedure

if TYPE_CHECKING:
    from ppl_rdf._util.team import Team
    from ppl_rdf.behaviour.call_graph import CallGraph
    from ppl_rdf.behaviour.game import Game
    from ppl_rdf.behaviour.order.prospects import Goal, Prospect
    from ppl_rdf.behaviour.order.selection import Selection
    from ppl_rdf.behaviour.petri_net import PetriNet
    from ppl_rdf.behaviour.relations.involvement import Involvement
    from ppl_rdf.behaviour.relations.report import RelationsReport
    from ppl_rdf.behaviour.rules.agents import AgentOf
    from ppl_rdf.behaviour.rules.policy import Rule
    from ppl_rdf.behaviour.rules.report import RulesReport
    from ppl_rdf.behaviour.rules.starts import EntryPoints
    from ppl_rdf.behaviour.runs import Runs
    from ppl_rdf.behaviour.soundness.report import CheckReport
    from ppl_rdf.behaviour.statespace.replay import ReplaySearch
    from ppl_rdf.behaviour.summary import Summary
    from ppl_rdf.behaviour.unfolding import Unfolded
    from ppl_rdf.model.catalog import Catalog
    from ppl_rdf.model.conditions import Condition
    from ppl_rdf.model.steps import ProcedureRef

_KEPT = 4  # how many `Runs` are remembered: each may hold state spaces as large as the budget


class Analysis:
    """The behaviour of a catalog's procedures, worked out on demand and remembered.

    Each search may visit `budget` states, beyond one for each move. `known` gives the interfaces of
    procedures whose charts are not to be looked at, so that a catalog may hold only their outlines.
    The `fixed` variables keep their values throughout a run.
    """

    def __init__(
        self,
        catalog: Catalog,
        budget: int = BUDGET,
        known: Mapping[ProcedureRef, Interface] | None = None,
        fixed: Iterable[str] = (),
    ) -> None:
        self.catalog = catalog
        self.budget = budget
        self._known = known
        self._team: Team | None = None
        self._calls = CallSummaries(catalog, budget, known, frozenset(fixed))
        self._runs = lru_cache(_KEPT)(partial(_runs, self._calls))

    @property
    def fixed(self) -> frozenset[str]:
        """The variables that keep their values throughout a run."""
        return self._calls.fixed

    def within(self, budget: int) -> Analysis:
        """The same analysis with another budget: this one, if that is its own."""
        if budget == self.budget:
            return self
        return Analysis(self.catalog, budget, self._known, self._calls.fixed)

    def join(self, team: Team) -> None:
        """Has this analysis follow rules from only its own starts, as each of a team does."""
        self._team = team
        self._entries.share(team)

    # One procedure, or the pools that it exchanges messages with

    def of(
        self,
        procedure: Procedure | ProcedureRef,
        *pools: Procedure | ProcedureRef,
        assume: Iterable[Condition] = (),
    ) -> Runs:
        """The runs of a procedure, alone or together with other pools of its source.

        Raises `InputError` if the conditions to `assume` cannot all hold.
        """
        assumed = _assumed(assume)
        return self._runs(tuple(Context(_ref(each), assumed) for each in (procedure, *pools)))

    def pools_with(self, procedure: Procedure | ProcedureRef) -> Sequence[Procedure]:
        """The pools that a procedure is checked together with, itself among them."""
        ref = _ref(procedure)
        from ppl_rdf.behaviour.game.messages import collaborations

        groups = collaborations(self.catalog.by_path[ref.source])
        return next(pools for pools in groups if any(pool.ref == ref for pool in pools))

    def petri_net(self, procedure: Procedure | ProcedureRef) -> PetriNet | None:
        """A place/transition net with a procedure's runs, but for data. None past the budget."""
        from ppl_rdf.behaviour.game import Game
        from ppl_rdf.behaviour.petri_net import net_of

        environment = self._calls.environment(Context(_ref(procedure)))
        chart_alone = environment._replace(narrowed=Environment().narrowed)
        return net_of(Game(self.of(procedure).procedures, (), chart_alone), self.budget)

    def unfolded(self, procedure: Procedure, recursion: int) -> Unfolded:
        """A procedure with its calls inside it, to so many levels of recursion, for replay."""
        from ppl_rdf.behaviour.unfolding import unfold

        return unfold(self.catalog, procedure, recursion)

    def replay_game(self, unfolded: Unfolded, environment: Environment) -> Game:
        """The game of an unfolded procedure, with just the runs that its conditions allow."""
        if not self._calls.has_data:
            from ppl_rdf.behaviour.game import Game

            return Game([unfolded.procedure], (), environment)
        from ppl_rdf.behaviour.data.replay import replay_game

        return replay_game(unfolded, environment, self._calls)

    def atoms_allow(self, unfolded: Unfolded) -> Callable[[Iterable[Move]], bool] | None:
        """A test of whether a run's preconditions can all hold, if it is of a planning domain."""
        root = self.catalog.procedures[unfolded.procedure.ref]
        if not any(task.event_type in self.catalog.signatures for task in root.chart.tasks):
            return None
        from ppl_rdf.behaviour.data.atoms import allows_unfolded, is_planned

        allows = partial(allows_unfolded, self.catalog, unfolded)
        return allows if is_planned(self.catalog, root) else None

    @staticmethod
    def replay_search(
        game: Game, recorded: Mapping[str, Sequence[Move]], silent: Sequence[Move], budget: int
    ) -> ReplaySearch:
        """What follows a log's events through an unfolded game, given the moves of each."""
        from ppl_rdf.behaviour.statespace.replay import ReplaySearch

        return ReplaySearch(game, recorded, silent, budget)

    # Reports: on some procedures, or by default on all

    def check(
        self, procedures: Iterable[Procedure] | None = None, *, digests: bool = False
    ) -> CheckReport:
        """The verdict on each procedure, with its problems. A baseline needs their `digests`."""
        from ppl_rdf.behaviour.soundness.check import check

        return check(self._calls, self._chosen(procedures), digests)

    def summaries(
        self, procedures: Iterable[Procedure] | None = None
    ) -> Mapping[ProcedureRef, Summary]:
        """The verdict, mandatory tasks and dead steps of each procedure, with no witnesses."""
        from ppl_rdf.behaviour.summary import summarise

        return summarise(self._calls, self._chosen(procedures))

    def relations(
        self, procedures: Iterable[Procedure] | None = None, assume: Iterable[Condition] = ()
    ) -> RelationsReport:
        """The relations between the tasks of each procedure.

        Raises `InputError` for assumptions that contradict each other or bear on no condition.
        """
        from ppl_rdf.behaviour.relations.report import RelationsReport

        return RelationsReport(self._calls, self._calls.contexts(self._chosen(procedures), assume))

    def check_rules(
        self, rules: Iterable[Rule], agent: AgentOf, only: Sequence[ProcedureRef] = ()
    ) -> RulesReport:
        """The verdict on each resolved rule, from all its starts or from `only` those given."""
        from ppl_rdf._util.team import ALONE
        from ppl_rdf.behaviour.rules.check import check_rules

        return check_rules(self._calls, self._entries, rules, agent, only, self._team or ALONE)

    # Calls

    @cached_property
    def call_graph(self) -> CallGraph:
        """Which tasks may run which procedures."""
        from ppl_rdf.behaviour.call_graph import CallGraph

        return CallGraph(self.catalog)

    def entry_points(self, among: Iterable[ProcedureRef]) -> Sequence[ProcedureRef]:
        """Those of some procedures that can start without being called by the others."""
        return self._entries.among(among)

    @cached_property
    def _entries(self) -> EntryPoints:
        from ppl_rdf.behaviour.rules.starts import EntryPoints

        return EntryPoints(self._calls)

    def endings(self, *alternatives: Procedure | ProcedureRef) -> Endings:
        """How a run of any one of some procedures can end, whatever their preconditions."""
        return reduce(Endings.either, (self._calls.endings(Context(_ref(p))) for p in alternatives))

    def interface(self, procedure: Procedure | ProcedureRef) -> Interface:
        """What an analysis of a procedure's callers has to know, if it lacks the chart."""
        return self._calls.interface(_ref(procedure))

    def prospect(
        self,
        alternatives: Iterable[ProcedureRef],
        goals: Iterable[Goal],
        assume: Iterable[Condition] = (),
        given: Selection | None = None,
    ) -> Prospect:
        """Whether a run of any one of some procedures may and must come to a goal, through calls.

        With `given`, which is of the only procedure, just the runs that have it count.
        """
        from ppl_rdf.behaviour.order.prospects import prospect

        wanted = set(goals)
        leading = set(self.call_graph.above(ref for ref, _ in wanted))
        return prospect(self._calls, alternatives, wanted, leading, assume, given)

    def involvement(self, *alternatives: Procedure | ProcedureRef) -> Involvement:
        """The actions that a run of any one of some procedures may and must involve."""
        return self._involvement(Call(tuple(Context(_ref(p)) for p in alternatives), False))

    def action_involvement(self, action: str, assume: Iterable[Condition] = ()) -> Involvement:
        """What some applicable way of doing an action involves, and what every way does.

        Where several packages or domains have such an action, name it as `space/action`.
        """
        from ppl_rdf.behaviour.relations.involvement import ways_of_doing

        ways = self._calls.contexts(ways_of_doing(self.catalog, action), assume)
        return self._involvement(self._calls.choice(ways))

    def _involvement(self, call: Call) -> Involvement:
        from ppl_rdf.behaviour.relations.involvement import involvements

        return involvements(self._calls, [call])[call]

    def _chosen(self, procedures: Iterable[Procedure] | None) -> Iterable[Procedure]:
        return self.catalog.procedures.values() if procedures is None else procedures


def _runs(calls: CallSummaries, contexts: tuple[Context, ...]) -> Runs:
    from ppl_rdf.behaviour.runs import Runs

    return Runs(calls, contexts)


def _ref(procedure: Procedure | ProcedureRef) -> ProcedureRef:
    return procedure.ref if isinstance(procedure, Procedure) else procedure


def _assumed(conditions: Iterable[Condition]) -> frozenset[Condition]:
    if not (given := tuple(conditions)):
        return frozenset()
    from ppl_rdf.behaviour.assumptions import assume

    return assume(given)
