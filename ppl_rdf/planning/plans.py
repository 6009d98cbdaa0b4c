"""What planning found, as a plan file, as JSON and as a procedure."""

import posixpath
from dataclasses import replace
from enum import StrEnum

from ppl_rdf.languages.signatures import apply_declarations
from ppl_rdf.model.diagnostics import NOWHERE, InputError
from ppl_rdf.model.sources import DeclarationKind, Procedure, Source
from ppl_rdf.model.steps import CueKind, Task
from ppl_rdf.model.terms import Argument, Symbol
from ppl_rdf.planning.ground_task import GroundTask
from ppl_rdf.planning.instances import Instance
from ppl_rdf.planning.search import MAX_BITS, PlanSearchResult


class PlanVerdict(StrEnum):
    """Whether a plan was found, none exists, or the search could not tell."""

    SOLVED = "solved"
    IMPOSSIBLE = "impossible"
    UNKNOWN = "unknown"


class Plan:
    """The answer to a planning problem. Unless it is solved it has no steps and no cost.

    `cost` is the value of the metric. `states` and `transitions` count the search's work.
    """

    def __init__(
        self, instance: Instance, task: GroundTask, found: PlanSearchResult, bound: float | None
    ) -> None:
        self._instance, self._task, self._bound = instance, task, bound
        self._actions = [task.actions[number] for number in found.actions or ()]
        self.steps = [str(action.name) for action in self._actions]
        self.verdict = PlanVerdict.IMPOSSIBLE if found.complete else PlanVerdict.UNKNOWN
        self.cost: int | float | None = None
        if found.cost is not None:
            self.verdict = PlanVerdict.SOLVED
            value = -found.cost if instance.maximises else found.cost
            is_whole = value.denominator == 1 or not -(2**53) < value < 2**53  # as floats are there
            self.cost = round(value) if is_whole else float(value)
        self.optimal = found.complete and self.verdict is PlanVerdict.SOLVED
        self.states, self.transitions = found.states, found.transitions
        self._overflowed = found.overflowed

    def __repr__(self) -> str:
        return f"<Plan for {self._instance.name}: {self.summary}>"

    def __str__(self) -> str:
        """The plan file that planners write and validators read."""
        return "".join(f"{line}\n" for line in (*self.steps, f"; {self.summary}"))

    @property
    def summary(self) -> str:
        spent = f"the budget ran out after {self.states:,} states"
        spent = f"numbers grew past {MAX_BITS:,} bits" if self._overflowed else spent
        match self.verdict:
            case PlanVerdict.SOLVED:
                quality = "optimal" if self.optimal else f"not proved optimal: {spent}"
                return f"cost = {self.cost} ({quality})"
            case PlanVerdict.IMPOSSIBLE:
                within = "" if self._bound is None else f" within the bound of {self._bound:.15g}"
                return f"no plan exists{within}"
            case PlanVerdict.UNKNOWN:
                return f"no plan was found, but one may exist: {spent}"

    def to_json(self) -> str:
        import json

        fields = ("verdict", "cost", "optimal", "steps", "states", "transitions")
        return json.dumps({field: getattr(self, field) for field in fields}, indent=2)

    def to_source(self) -> Source:
        """The plan as a procedure with only the orderings that it needs, for `ppl_rdf.load`.

        With it come the declarations of the domain's types and of the actions that it uses.
        """
        from ppl_rdf.languages.hddl.partial_orders import order_chart
        from ppl_rdf.planning.partial_order import needed_orderings

        if self.verdict is not PlanVerdict.SOLVED:
            raise InputError.at(self.summary)
        domain, name = self._instance.domain, self._instance.name
        used = {action.name.symbol for action in self._actions}
        actions = {d.name.key: d for d in domain.declarations if d.primitive}
        steps = [
            Task(
                label=str(actions[symbol].name),
                kind="action",
                event_type=actions[symbol].name,
                goal=CueKind.DO,
                arguments=tuple(Argument(Symbol(each)) for each in objects),
            )
            for (symbol, objects), _, _ in self._actions
        ]
        path = posixpath.splitext(self._instance.source.path)[0] + ".plan"
        chart = order_chart(steps, needed_orderings(self._task, self._actions))
        procedure = Procedure(
            source=path, id=name, name=name, kind="plan", chart=chart, comment=self.summary
        )
        types = [d for d in domain.declarations if d.declares is DeclarationKind.OBJECT_TYPE]
        declarations = (*types, *(actions[key] for key in actions if key in used))
        return Source(
            path=path,
            language="plan",
            package=domain.package,
            procedures=(apply_declarations(procedure, lambda name: actions[name.key]),),
            declarations=tuple(replace(each, position=NOWHERE) for each in declarations),
        )
