"""`Analysis`: the one way to ask what may and must happen.

Every conversion comes here, so each kind of question is imported when it is first asked.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from ppl_rdf.behaviour.call_summaries import CallSummaries, Context
from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.model.sources import Procedure

if TYPE_CHECKING:
    from ppl_rdf.behaviour.game.moves import Endings
    from ppl_rdf.behaviour.runs import Runs
    from ppl_rdf.model.catalog import Catalog
    from ppl_rdf.model.conditions import Condition
    from ppl_rdf.model.steps import ProcedureRef

_KEPT = 4  # how many `Runs` are remembered: each may hold state spaces as large as the budget


class Analysis:
    """The behaviour of a catalog's procedures, worked out on demand and remembered.

    Each search may visit `budget` states, beyond one for each move. `known` gives the endings of
    procedures whose charts are not to be looked at, so that a catalog may hold only their outlines.
    """

    def __init__(
        self,
        catalog: Catalog,
        budget: int = BUDGET,
        known: Mapping[ProcedureRef, Endings] | None = None,
    ) -> None:
        self.catalog = catalog
        self.budget = budget
        self._calls = CallSummaries(catalog, budget, known)
        self._runs = lru_cache(_KEPT)(partial(_runs, self._calls))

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
