"""What may and must happen in procedures. `Analysis` is the one way to ask.

    analysis = library.analysis              # one for a library: it remembers how calls can end
    analysis.check()                         # reports: also relations, summaries, check_rules
    runs = analysis.of(procedure)            # or of several pools, or under assumptions

What a run is:

    game/            the token game: places, moves, and when a move is enabled
    escalations      which escalations come out of a call, and which of them cancel it
    call_summaries   how each of the `contexts` can end, and so what a game takes as given
    assumptions      assumptions, followed into calls; `satisfiability` settles conditions by them
    unfolding        one chart with its calls inside it, for replay

What is asked of runs, each with its report:

    runs             `Runs`: the questions about one procedure, or some pools
    order/           what `Runs` says of any step or branch: pairs, and what comes next
    soundness/       `ppl check`: deadlocks and their kin, in a procedure or between pools
    relations/       `ppl relations`: which tasks occur, in what order, and through which calls
    rules/           `ppl check --rules`: a policy over classes of tasks
    summary          what every conversion writes of a procedure
    digests          what tells whether control flow has changed since a baseline
    petri_net        a place/transition net with the same runs

How it is worked out, which no other package may import:

    engines/         one protocol over the next two; `CallSummaries.engine` chooses
    structured/      the linear-time shortcut for charts whose forks are properly nested
    statespace/      the search of any game, with partial-order reduction, within a budget

`call_graph` and `waits` need no runs. `results`, `verdicts`, `witnesses`, `replay_states` and
`report_format` are what answers are made of.
"""

from typing import TYPE_CHECKING

from ppl_rdf._util.exports import lazy_exports

if TYPE_CHECKING:
    from ppl_rdf.behaviour.analysis import Analysis
    from ppl_rdf.behaviour.call_graph import CallGraph, CallSite
    from ppl_rdf.behaviour.game.moves import Endings
    from ppl_rdf.behaviour.order.neighbours import Neighbours
    from ppl_rdf.behaviour.order.prospects import Prospect
    from ppl_rdf.behaviour.order.selection import Selection
    from ppl_rdf.behaviour.relations.involvement import Involvement
    from ppl_rdf.behaviour.relations.report import RelationsReport
    from ppl_rdf.behaviour.relations.tasks import Occurs, Relation, Relations
    from ppl_rdf.behaviour.results import Finding
    from ppl_rdf.behaviour.rules.report import RuleResult, RulesReport, RuleVerdict
    from ppl_rdf.behaviour.runs import Runs
    from ppl_rdf.behaviour.soundness.kinds import ProblemKind
    from ppl_rdf.behaviour.soundness.report import CheckReport, CheckResult, Problem
    from ppl_rdf.behaviour.summary import Summary
    from ppl_rdf.behaviour.verdicts import Verdict
    from ppl_rdf.behaviour.witnesses import Run
else:
    __getattr__, __dir__ = lazy_exports(__name__)

__all__ = [
    "Analysis",
    "CallGraph",
    "CallSite",
    "CheckReport",
    "CheckResult",
    "Endings",
    "Finding",
    "Involvement",
    "Neighbours",
    "Occurs",
    "Problem",
    "ProblemKind",
    "Prospect",
    "Relation",
    "Relations",
    "RelationsReport",
    "RuleResult",
    "RuleVerdict",
    "RulesReport",
    "Run",
    "Runs",
    "Selection",
    "Summary",
    "Verdict",
]
