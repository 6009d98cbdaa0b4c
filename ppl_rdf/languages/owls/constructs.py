"""The control constructs of one composite process, as blocks."""

from collections.abc import Iterable, Mapping, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.flow.from_blocks import build_chart
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.writer.blocks import OTHERWISE
from ppl_rdf.languages.owls.names import ProcessVariables, action_name
from ppl_rdf.languages.owls.terms import PROCESS_CLASSES, iri_of
from ppl_rdf.model.blocks import Block, Branch, Choice, Loop, Nested, Parallel, Series, series
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import TRUE, Atom, Chosen, Condition
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.simplifications import Bias, Simplification
from ppl_rdf.model.steps import (
    CueKind,
    End,
    Gateway,
    Mode,
    OpaqueStep,
    Operation,
    Repeat,
    Repetition,
    Scope,
    Task,
    Update,
)
from ppl_rdf.model.terms import Argument, Direction, term_variables

# A construct that has no class is known by its properties.
_TELLTALES: Mapping[str, str] = {
    "Perform": "process",
    "If-Then-Else": "ifCondition",
    "Repeat-While": "whileProcess",
    "Repeat-Until": "untilProcess",
    "For-Each": "iterateBody",
    "Produce": "producedBinding",
    "Set": "setBinding",
}
KINDS = frozenset({*_TELLTALES, "Sequence", "Split", "Split-Join", "Any-Order", "Choice"})
_DEEPEST = 2 * MAX_NESTING  # a try that we wrote takes a few levels
_REUSE = 10  # how often constructs may be used on average, since sharing them can be exponential
_OVERLAP = "the components of an Any-Order are read as parallel, though they may not overlap"


class ConstructReader:
    """Reads constructs. `remarks` collects what is only approximated."""

    def __init__(self, variables: ProcessVariables) -> None:
        self.variables = variables
        self.graph = variables.graph
        self.expressions = variables.expressions
        self.remarks: list[str] = []
        self._depth = 0
        self._allowance = _REUSE * len(self.graph.triples.about)

    def block(self, node: Node) -> Block:
        self.visit(node)
        self._depth += 1
        block = self.read(node, self.kind(node))
        self._depth -= 1
        return block

    def visit(self, node: Node) -> None:
        self.graph.all(node, "rdf:type")  # so that it counts as reached
        self._allowance -= 1
        if self._depth > _DEEPEST or self._allowance < 0:
            limits = f"is nested over {_DEEPEST} deep, or is used over and over"
            raise InputError.at(f"{self.graph.title(node)} contains itself, {limits}")

    def kind(self, node: Node) -> str:
        classes = self.graph.classes(node)
        if classes & PROCESS_CLASSES:
            return "Process"
        kinds = classes & KINDS or {
            kind for kind, telltale in _TELLTALES.items() if telltale in self.graph.about(node)
        }
        if len(kinds) > 1:
            listing = " and ".join(sorted(kinds))
            raise InputError.at(f"{self.graph.title(node)} is both {listing}; keep just one")
        return min(kinds, default="")

    def read(self, node: Node, kind: str) -> Block:
        graph = self.graph
        match kind:
            case "Perform":
                return self.perform(node, graph.required(node, "process"))
            case "Process":  # as OWL-S 1.0 had it
                return self.perform(None, node)
            case "Sequence":
                return self._sequence(self.components(node))
            case "Split-Join" | "Any-Order" | "Split":
                return self._parallel(node, kind)
            case "Choice":
                branches = tuple(map(self.branch, self.components(node)))
                return Choice(self.gateway(node), branches, ranked=False) if branches else Series()
            case "If-Then-Else":
                return self._conditional(node)
            case "Repeat-While":
                body = self.block(graph.required(node, "whileProcess"))
                return self.loop(node, body, Series())
            case "Repeat-Until":
                return self.loop(node, Series(), self.block(graph.required(node, "untilProcess")))
            case "For-Each":
                return self._for_each(node)
            case "Produce" | "Set":
                return series(self.updates(graph.all(node, _TELLTALES[kind]), kind))
            case _:
                title = graph.title(node)
                self.remarks.append(f"{title} is no construct that we know, so it is kept as text")
                return OpaqueStep(text=title, source_id=_source_id(node))

    def components(self, node: Node) -> list[Node]:
        return list(self.graph.members(self.graph.one(node, "components")))

    def gateway(self, node: Node, mode: Mode = Mode.EXCLUSIVE) -> Gateway:
        return Gateway(mode=mode, kind=self.kind(node), source_id=_source_id(node))

    def branch(self, node: Node) -> Branch:
        """A component of a Choice, as a branch."""
        return Branch(None, self.block(node))

    def tested(self, node: Node) -> Branch:
        """The test and the `then` of an If-Then-Else."""
        test = self.expressions.condition(self.graph.required(node, "ifCondition"))
        body = self.block(self.graph.required(node, "then"))
        return Branch(_stated(test), body, otherwise=test == OTHERWISE)

    def continues(self, node: Node) -> bool:
        """Whether an `else` is one more branch of the same choice."""
        return self.kind(node) == "If-Then-Else"

    def default(self, node: Node | None) -> list[Branch]:
        """The branch for the last `else` of a chain."""
        return [Branch(None, self.block(node) if node else Series(), otherwise=True)]

    def loop(self, node: Node, body: Block, before: Block) -> Block:
        until = self.kind(node) == "Repeat-Until"
        condition = self.graph.required(node, "untilCondition" if until else "whileCondition")
        test = self.expressions.condition(condition, negated=until)
        return Loop(self.gateway(node), _stated(test), body, before)

    def perform(self, node: Node | None, process: Node) -> Task:
        """Its arguments are known by their roles. Linking puts them in their places."""
        action, variables = action_name(self.variables.index, process), self.variables
        inputs = [
            Argument(variables.value(binding), variables.target(binding), Direction.IN)
            for binding in self.graph.all(node, "hasDataFrom")
        ]
        return Task(
            label=str(action),
            kind="Perform",
            source_id=_source_id(node),
            comment=self.graph.text(node, "rdfs:comment").strip(),
            event_type=action,
            goal=CueKind.DO,
            arguments=(*sorted(inputs, key=lambda each: each.role), *variables.outputs(node)),
        )

    def updates(self, bindings: Iterable[Node], kind: str) -> list[Update]:
        """An assignment for each binding of one of the process's own variables."""
        updates = []
        for binding in sorted(bindings, key=self.variables.target):
            target = self.variables.own(self.graph.required(binding, "toParam"))
            arguments = (Argument(target), Argument(self.variables.value(binding)))
            updates.append(Update(operation=Operation.SET, kind=kind, arguments=arguments))
        return updates

    def results(self, process: Node) -> Block:
        """The outputs that a process's results bind, once its constructs are done."""
        blocks: list[Block] = []
        for result in self.variables.index.in_order(self.graph.all(process, "hasResult")):
            updates = series(self.updates(self.graph.all(result, "withOutput"), "Result"))
            test = self.variables.all_of(result, "inCondition")
            if test in (None, TRUE) or updates == Series():
                blocks.append(updates)
            else:
                branches = (Branch(test, updates), Branch(None, Series(), otherwise=True))
                blocks.append(Choice(Gateway(kind="Result"), branches))
        return series(blocks)

    def _sequence(self, members: Sequence[Node]) -> Block:
        """`A; while c: (B; A)`, with the very same A, is a loop that is tested in its middle."""
        if len(members) == 2 and self.kind(members[1]) == "Repeat-While":
            each_round = self.graph.required(members[1], "whileProcess")
            inner = self.components(each_round) if self.kind(each_round) == "Sequence" else []
            if inner[-1:] == [members[0]]:
                body = series([self.block(member) for member in inner[:-1]])
                return self.loop(members[1], body, self.block(members[0]))
        return series(list(map(self.block, members)))

    def _parallel(self, node: Node, kind: str) -> Block:
        gateway = self.gateway(node, Mode.PARALLEL)
        bodies = tuple(map(self.block, self.components(node)))
        if kind == "Any-Order":
            self.remarks.append(_OVERLAP)
            gateway = replace(gateway, simplifications=(Simplification(_OVERLAP, Bias.ADDS),))
        elif kind == "Split":
            bodies = (Series(), *(series([body, End(kind="Split")]) for body in bodies))
        return Parallel(gateway, bodies)

    def _conditional(self, node: Node) -> Block:
        branches = [self.tested(node)]
        rest = self.graph.one(node, "else")
        while rest is not None and self.continues(rest):
            self.visit(rest)
            branches.append(self.tested(rest))
            rest = self.graph.one(rest, "else")
        return Choice(self.gateway(node), (*branches, *self.default(rest)))

    def _for_each(self, node: Node) -> Block:
        item = self.variables.own(self.graph.required(node, "theLoopVar"))
        items = self.variables.value_of(self.graph.required(node, "theList"))
        repeat = Repeat(Repetition.EACH, Atom("Member", (item, items)))
        fresh = tuple(term_variables(item))
        scope = Scope(kind="For-Each", source_id=_source_id(node), repeat=repeat, fresh=fresh)
        return Nested(scope, self.block(self.graph.required(node, "iterateBody")))


def chart_of(body: Block) -> Chart:
    """The chart of a block, in which nothing waits for the components of a Split."""
    chart = build_chart(body)
    loose = {step.id for step in chart.steps if isinstance(step, End) and step.kind == "Split"}
    return Chart(chart.steps, tuple(arc for arc in chart.arcs if arc.source not in loose))


def _stated(test: Condition) -> Condition | None:
    return None if isinstance(test, Chosen) else test


def _source_id(node: Node | None) -> str:
    return local_name(iri_of(node))
