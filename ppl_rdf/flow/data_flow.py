"""Which step gives a parameter its value, and which steps use that value."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ppl_rdf._util.bitsets import members
from ppl_rdf.flow.control_flow import ARRIVING, BEGINNING, LEAVING, FlowGraph, Node
from ppl_rdf.model.conditions import COMPARISONS, And, Atom, Condition, Or, condition_variables
from ppl_rdf.model.mentions import step_conditions, step_variables
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Gateway, Mode, Operation, Step, Task, Update
from ppl_rdf.model.terms import Direction, term_variables


class StepData(NamedTuple):
    """The parameters that a step sets and reads, and the steps whose values can reach it."""

    produces: tuple[str, ...]
    uses: tuple[str, ...]
    fed_by: Mapping[str, Sequence[str]]  # for each such step, the parameters that it supplies


class _Mentions(NamedTuple):
    everything: tuple[str, ...]
    written: set[str]  # by a declared output
    bindable: set[str]  # set here if nothing has set them yet
    read: set[str]  # by a declared input


def data_flow(procedure: Procedure, graph: FlowGraph) -> dict[str, StepData]:
    """The data of each step that mentions a parameter. `graph` is the chart's `flow_graph`.

    Where no direction is declared, the first step on a path to mention a variable binds it.
    """
    mentioning = [(s, names) for s in procedure.chart.steps if (names := _names(procedure, s))]
    given = _given(procedure)
    if all(given.issuperset(names) and not _may_overwrite(s) for s, names in mentioning):
        return {step.id: StepData((), names, {}) for step, names in mentioning}
    mentions = {step.id: _mentions(procedure, step, names) for step, names in mentioning}
    unbound = _unbound(procedure, graph, mentions, given)
    produced = {}
    for step, each in mentions.items():
        made = each.written | (each.bindable & unbound(step)) if each.bindable else each.written
        produced[step] = [name for name in each.everything if name in made]
    sources = _reaching(graph, produced)
    found = {}
    for step, each in mentions.items():
        uses = tuple(n for n in each.everything if n in each.read or n not in produced[step])
        feeders: dict[str, list[str]] = {}
        for name in uses:
            for source in sources(step, name):
                feeders.setdefault(source, []).append(name)
        found[step] = StepData(tuple(produced[step]), uses, feeders)
    return found


def _tests(procedure: Procedure, step: Step) -> list[Condition]:
    return [arc.condition for arc in procedure.chart.outgoing[step.id] if arc.condition]


def _names(procedure: Procedure, step: Step) -> tuple[str, ...]:
    names = list(step_variables(step))
    for arc in procedure.chart.outgoing[step.id]:
        if arc.condition:
            names += condition_variables(arc.condition)
    return tuple(dict.fromkeys(names)) if names else ()


def _given(procedure: Procedure) -> set[str]:
    """The variables that have a value from the start."""
    given = {p.name for p in procedure.parameters if p.direction is Direction.IN}
    for argument in procedure.cue.arguments if procedure.cue else ():
        if argument.direction is not Direction.OUT:
            given.update(term_variables(argument.value))
    if procedure.precondition is not None and len(given) < len(procedure.parameters):
        given.update(condition_variables(procedure.precondition))
    return given


def _may_overwrite(step: Step) -> bool:
    outputs = any(argument.direction is Direction.OUT for argument in step.arguments)
    return outputs or bool(step.fresh) or isinstance(step, Update)


def _mentions(procedure: Procedure, step: Step, names: tuple[str, ...]) -> _Mentions:
    tests = _tests(procedure, step)
    by_direction: defaultdict[Direction | None, set[str]] = defaultdict(set)
    for argument in step.arguments:
        by_direction[argument.direction].update(term_variables(argument.value))
    bindable = set(step.fresh)
    if isinstance(step, Task):
        bindable |= by_direction[None]
    elif isinstance(step, Update) and step.operation is Operation.SET and step.arguments:
        by_direction[Direction.OUT].update(_unless_read(step))
    if not isinstance(step, Update) or step.operation is Operation.CONTEXT:
        tests += step_conditions(step)
    bindable.update(name for test in tests for name in _matched(test))
    return _Mentions(
        names,
        by_direction[Direction.OUT],
        bindable,
        by_direction[Direction.IN],
    )


def _unless_read(update: Update) -> set[str]:
    pattern, *values = (set(term_variables(argument.value)) for argument in update.arguments)
    return pattern.difference(*values)


def _matched(condition: Condition) -> Iterator[str]:
    """The variables that a test binds by matching facts."""
    match condition:
        case Atom(predicate) if predicate not in COMPARISONS:
            yield from condition_variables(condition)
        case And(parts) | Or(parts):
            for part in parts:
                yield from _matched(part)


def _unbound(
    procedure: Procedure, graph: FlowGraph, mentions: dict[str, _Mentions], given: set[str]
) -> Callable[[str], set[str]]:
    """Tells which of a step's variables can still lack a value when it is reached."""
    if not any(each.bindable for each in mentions.values()):
        return lambda _: set()
    names = dict.fromkeys(name for each in mentions.values() for name in each.everything)
    bit = {name: 1 << n for n, name in enumerate(names)}
    cleared = {step: sum(bit[name] for name in each.everything) for step, each in mentions.items()}
    joins = {
        (ARRIVING, step.id)
        for step in procedure.chart.steps
        if isinstance(step, Gateway) and step.mode is Mode.PARALLEL
    }
    state = _propagate(
        graph,
        sum(bit[name] for name in names if name not in given),
        lambda step, bits: bits & ~cleared.get(step, 0),
        joins,
    )
    return lambda step: {
        name
        for name in mentions[step].everything
        if name in procedure.chart[step].fresh or _before(state, step) & bit[name]
    }


def _reaching(graph: FlowGraph, produced: dict[str, list[str]]) -> Callable[[str, str], list[str]]:
    """Tells which steps' values of a variable can reach a step."""
    made: defaultdict[str, int] = defaultdict(int)
    of_name: defaultdict[str, int] = defaultdict(int)
    pairs = [(step, name) for step, names in produced.items() for name in names]
    for n, (step, name) in enumerate(pairs):
        made[step] |= 1 << n
        of_name[name] |= 1 << n

    def transfer(step: str, bits: int) -> int:
        for name in produced.get(step, ()):
            bits &= ~of_name[name]
        return bits | made[step]

    state = _propagate(graph, 0, transfer, set()) if pairs else {}

    def sources(step: str, name: str) -> list[str]:
        return [pairs[n][0] for n in members(_before(state, step) & of_name[name])]

    return sources


def _before(state: dict[Node, int], step: str) -> int:
    # A handler is left without arriving, and a failure arrives without leaving.
    return state.get((LEAVING, step), state.get((ARRIVING, step), 0))


def _propagate(
    graph: FlowGraph, initial: int, transfer: Callable[[str, int], int], joins: set[Node]
) -> dict[Node, int]:
    """The bits that reach each node on some path, or at one of `joins` on every path."""
    state = {BEGINNING: initial}
    offered: defaultdict[Node, dict[Node, int]] = defaultdict(dict)
    expected: defaultdict[Node, set[Node]] = defaultdict(set)
    for node, onward in graph.items() if joins else ():
        for target, _, _ in onward:
            if target in joins:
                expected[target].add(node)
    queue = deque([BEGINNING])
    while queue:
        node = queue.popleft()
        bits = transfer(node[1], state[node]) if node[0] == LEAVING else state[node]
        for target, _, _ in graph.get(node, ()):
            merged = bits
            if target in joins:
                offered[target][node] = bits
                if len(offered[target]) < len(expected[target]):
                    continue
                for other in offered[target].values():
                    merged &= other
            merged |= state.get(target, 0)
            if state.get(target) != merged:
                state[target] = merged
                queue.append(target)
    return state
