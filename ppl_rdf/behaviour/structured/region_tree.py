"""Taking a chart apart into regions, by the same rules as the token game's moves."""

from collections.abc import Sequence
from functools import cached_property

from ppl_rdf.behaviour.game.moves import PRIMITIVE, Endings, Entry, Environment, escalation_code
from ppl_rdf.behaviour.game.repeats import firings, repeat_simplifications, rounds
from ppl_rdf.behaviour.game.splits import update_succeeds, ways_out
from ppl_rdf.behaviour.game.step_kinds import SYNCHRONISING, is_deferred, synchronises
from ppl_rdf.behaviour.game.triggers import (
    call_simplifications,
    catches_failures,
    comes_freely,
    thrown,
)
from ppl_rdf.behaviour.structured.joins import escapes_join
from ppl_rdf.behaviour.structured.regions import Fork, Node, NotStructuredError, Region
from ppl_rdf.flow.handlers import UNCAUGHT, Catchers, catchers, failure_of
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Handler,
    Mode,
    OpaqueStep,
    Outcome,
    Scope,
    Start,
    Step,
    Task,
    TriggerKind,
    Update,
    Wait,
)

_OWN_RUN = Entry()
_HEARD_INSIDE = (TriggerKind.SIGNAL, TriggerKind.ESCALATION)


class RegionTree:
    """The regions of a chart, all inside `top`. Raises `NotStructuredError` if it has no such form.

    Arcs that are never taken are followed too, but not linked, since joins still count them.
    """

    def __init__(self, chart: Chart, environment: Environment) -> None:
        self.chart = chart
        self.environment = environment
        self.top = Region()
        self.failures: list[tuple[Node, str | None]] = []  # where the run can fail, and with what
        self.exact = True  # whether it is known exactly how each call can end
        self.shares_ends = False  # whether tokens of two branches can come to the same end
        self.arrivals: list[tuple[Step, Node]] = []  # where a token comes to each step
        self._scopes = {"": self.top}
        self._nodes: dict[str, Node] = {}
        self._catches = catches_failures(chart)
        self._firsts: dict[Fork, Sequence[Step]] = {}
        if environment.entry != _OWN_RUN or chart.attached("") or self._is_simplified():
            raise NotStructuredError
        self._open("", self.top.start)
        for step, node in self.arrivals:
            self._trace(step, node)
        self.escapes_join = [
            fork for fork in self._firsts if escapes_join(chart, fork, self._firsts[fork])
        ]
        """The forks with a token that can be on its way to a failure beside what follows them."""

    def _is_simplified(self) -> bool:
        chart = self.chart
        for step in chart.steps:
            if isinstance(step, Task) and not (step.repeat or step.callee):
                continue
            if repeat_simplifications(chart, step) or (
                isinstance(step, Task) and any(call_simplifications(chart, step, self.environment))
            ):
                return True
        return False

    def _trace(self, step: Step, node: Node) -> None:
        if isinstance(step, (Task, Scope)):
            self._activity(step, node)
            return
        passes = True
        match step:
            case Gateway():
                pass
            case End():
                self._end(step, node)
                passes = False
            case Start() | Handler() if self.chart.incoming[step.id]:
                raise NotStructuredError
            case Update():
                holds = update_succeeds(step, self.environment.decide)
                if holds is not True:
                    self._fail(step, node, "")
                passes = holds is not False
            case Wait() if not self._comes(step):
                raise NotStructuredError
            case OpaqueStep():
                raise NotStructuredError
        self._leave(step, node, node.region, passes)

    @cached_property
    def _thrown(self) -> set[TriggerKind]:
        return {trigger.kind for step in self.chart.steps for trigger in thrown(step)}

    def _comes(self, step: Wait | Handler | Start) -> bool:
        """Whether a step that catches can fire at any time. If not, it takes a failure."""
        comes = not step.triggers
        for trigger in step.triggers:
            if trigger.kind in _HEARD_INSIDE and trigger.kind in self._thrown:
                raise NotStructuredError
            comes = comes or comes_freely(self.chart, step, trigger, self.environment)
        return comes

    def _end(self, step: End, node: Node) -> None:
        if step.outcome is Outcome.FAILURE:
            failure = failure_of(step)
            self._fail(step, node, failure.name, failure.kind)
        elif step.outcome is Outcome.TERMINATE:
            node.region.throw(node, self._scopes["" if step.terminates_all else step.scope].end)
        else:
            self._finish(node, node.region)

    def _activity(self, step: Task | Scope, node: Node) -> None:
        endings = self.environment.endings(step) if isinstance(step, Task) else PRIMITIVE
        if step.annotations and step.skip_condition:
            raise NotStructuredError
        lasts = step.repeat or step.id in self.chart.handlers or not endings.ends
        if isinstance(step, Task) and not lasts:
            if endings != PRIMITIVE or self._catches:
                self._work(step, node, endings)
            self._leave(step, node, node.region, endings.succeeds)
        else:
            self._lasting(step, node, endings)

    def _lasting(self, step: Task | Scope, node: Node, endings: Endings) -> None:
        if isinstance(step, Scope) and step.triggered:
            raise NotStructuredError  # an arc leads to it
        handlers = self.chart.attached(step.id)
        beside = [h for h in handlers if not h.interrupting and self._comes(h)]
        begun = self._spawn(node, beside)
        inside = self._guard(begun, [h for h in handlers if h.id not in self._nodes])
        work, done, finishes = inside.start, inside.end, endings.succeeds
        if repeats := rounds(self.chart, step, self.environment):
            if isinstance(step, Scope) and repeats.cut_short:
                raise NotStructuredError
            inside.many, finishes = repeats.overlap, repeats.least is not None
            work, done = Node(inside), Node(inside)
            inside.end.then(done)
            if repeats.most in (0, 1):
                inside.start.onward += [work] * repeats.most + [done] * (repeats.least == 0)
            else:
                inside.start.then(done if repeats.least == 0 else work)
                done.then(work)
        if isinstance(step, Scope):
            self._scopes[step.id] = inside
            self._open(step.id, work)
        else:
            if step.repeat:  # it is each round that counts as an occurrence
                node.step, work.step, inside.end.finished = None, step, step
            self._work(step, work, endings)
            if endings.succeeds or not endings.ends:
                work.then(inside.end if endings.succeeds else Node(inside))
        self._leave(step, done, begun.region, finishes)

    def _spawn(self, node: Node, handlers: Sequence[Handler | Start]) -> Node:
        """Where a token goes on beside handlers that do not interrupt, each an optional branch."""
        if not handlers:
            return node
        ways = [(0,), *((0, number + 1) for number in range(len(handlers)))]
        fork = Fork(node, node.region, len(ways), ways)
        self._firsts[fork] = ()  # no join fits: it would not wait for the host itself
        for handler, branch in zip(handlers, fork.branches[1:], strict=True):
            branch.many = firings(handler) != 1
            branch.start.then(self._fire(handler, branch))
        return fork.branches[0].start

    def _guard(self, node: Node, handlers: Sequence[Handler | Start]) -> Region:
        """The region that a token enters next, and that these handlers cancel."""
        inside = Region(node.region)
        for handler in handlers:
            firing = self._fire(handler, node.region)
            inside.interruptions += [firing] if self._comes(handler) else []
        node.then(inside.start).onward += inside.interruptions
        return inside

    def _fire(self, handler: Handler | Start, region: Region) -> Node:
        """Where the token of a handler appears. That of a start opens its triggered scope."""
        if isinstance(handler, Handler):
            return self._enter(handler, region)
        chart, scope = self.chart, self.chart[handler.scope]
        plain = not (chart.outgoing[scope.id] or getattr(scope, "repeat", None))
        if not plain or scope.id in chart.handlers or len(chart.entries(scope.id)) > 1:
            raise NotStructuredError
        node = Node(region, scope)
        inside = self._scopes[scope.id] = self._guard(node, ())
        self._open(scope.id, inside.start)
        self._finish(inside.end, region)
        self._nodes[handler.id] = node
        return node

    def _work(self, task: Task, node: Node, endings: Endings) -> None:
        """Adds the ways in which a task can fail."""
        self.exact = self.exact and endings.exact
        for handler in self._catchers(task, None).handlers if self._catches else ():
            node.region.throw(node, self._nodes[handler.id])
        for name in endings.failures:
            if escalation_code(name) is not None:
                raise NotStructuredError
            if self._catchers(task, name).escapes:
                self.failures.append((node, name))

    def _catchers(
        self, step: Step, name: str | None, kind: TriggerKind = TriggerKind.FAILURE
    ) -> Catchers:
        return catchers(self.chart, step, kind, name) if self.chart.handlers else UNCAUGHT

    def _fail(
        self, step: Step, node: Node, name: str, kind: TriggerKind = TriggerKind.FAILURE
    ) -> None:
        found = self._catchers(step, name, kind)
        for handler in found.handlers:
            node.region.throw(node, self._nodes[handler.id])
        if found.escapes:
            self.failures.append((node, name))

    def _open(self, scope: str, node: Node) -> None:
        region = node.region
        entries = self.chart.entries(scope)
        ad_hoc = bool(scope) and self.chart[scope].ad_hoc
        if starts := [h for h in self.chart.handlers.get(scope, ()) if isinstance(h, Start)]:
            if not entries:
                raise NotStructuredError
            beside = [each for each in starts if not each.interrupting and self._comes(each)]
            guarded = self._guard(node, [each for each in starts if each not in beside])
            guarded.end.then(region.end)
            node = self._spawn(guarded.start, beside)
            region = node.region
        if not entries:
            node.then(region.end)
        elif len(entries) == 1 or ad_hoc or self.chart.starts_at(entries[0]):
            node.onward += [self._enter(step, region) for step in entries]
        else:
            self._branch(Fork(node, region, len(entries), [range(len(entries))]), entries)

    def _leave(self, step: Step, node: Node, region: Region, passes: bool) -> None:
        chart = self.chart
        arcs = chart.outgoing[step.id]
        ways, is_choice = self._ways(step) if passes else ((), False)
        if not ways:
            guarded = isinstance(step, Scope) and step.id in chart.handlers
            if passes and (guarded or is_deferred(step)):
                raise NotStructuredError
            if passes:
                self._fail(step, node, "")
            node = Node(region)  # which nothing leads to
        elif isinstance(step, Task) and not step.repeat:
            node = node.then(Node(region)) if chart.handlers else node
            node.finished = step
        if not arcs:
            if not isinstance(step, End):
                self._finish(node, region)
        elif len(arcs) == 1:
            node.onward.append(self._enter(chart.by_id[arcs[0].target], region))
        else:
            self._split(step, node, region, ways, is_choice)

    def _ways(self, step: Step) -> tuple[Sequence[Sequence[Arc]], bool]:
        """The smallest sets of arcs that a step can take, and whether its tests allow just one."""
        ways, smallest, gap = self.environment.narrowed(step) or (None, None, None)
        if gap:
            raise NotStructuredError
        if ways is None:
            return ways_out(self.chart, step, self.environment.decide, smallest=True), False
        if smallest is None and any(len(way) > 1 for way in ways):
            raise NotStructuredError
        return (ways, True) if smallest is None else (smallest, False)

    def _split(
        self, step: Step, node: Node, region: Region, ways: Sequence[Sequence[Arc]], is_choice: bool
    ) -> None:
        arcs, mode = self.chart.outgoing[step.id], self.chart.split(step)
        numbers = {id(arc): number for number, arc in enumerate(arcs)}
        taken = [[numbers[id(arc)] for arc in way] for way in ways]
        targets = [self.chart.by_id[arc.target] for arc in arcs]
        defaults = [n for n, arc in enumerate(arcs) if arc.otherwise and mode is Mode.INCLUSIVE]
        either_or = len(arcs) == 2 and len(defaults) == 1 and all(len(way) == 1 for way in ways)
        if mode in SYNCHRONISING and not is_choice and (isinstance(step, Gateway) or not either_or):
            self._branch(Fork(node, region, len(arcs), taken, defaults), targets)
        else:
            entered = [self._enter(target, region) for target in targets]
            node.onward += [entered[number] for (number,) in taken]

    def _branch(self, fork: Fork, firsts: Sequence[Step]) -> None:
        self._firsts[fork] = firsts
        for step, branch in zip(firsts, fork.branches, strict=True):
            branch.start.then(self._enter(step, branch))

    def _finish(self, node: Node, region: Region) -> None:
        """Lets a token end. Its scope then waits for all other branches, as a join would."""
        node.then(region.end)
        while region.fork and not region.fork.loose:
            region.fork.loose = True
            node, region = region.fork.over, region.fork.outer
            node.then(region.end)

    def _enter(self, step: Step, region: Region) -> Node:
        """Where a token lands that comes to a step."""
        if synchronises(self.chart, step):
            return self._arrive(step, region)
        node = self._nodes.get(step.id)
        if node is None or node.region is not region:
            if node and (self.chart.outgoing[step.id] or not isinstance(step, End)):
                raise NotStructuredError
            if node and isinstance(step, End) and step.outcome is Outcome.SUCCESS:
                self.shares_ends = True
            node = self._nodes[step.id] = Node(region, step)
            self.arrivals.append((step, node))
        return node

    def _arrive(self, join: Step, branch: Region) -> Node:
        fork = branch.fork
        if fork is None or (fork.join is not None and fork.join is not join):
            raise NotStructuredError
        if fork.join is None:
            fork.join = join
            if join.id in self._nodes:
                raise NotStructuredError
            node = self._nodes[join.id] = fork.over.then(Node(fork.outer, join))
            self.arrivals.append((join, node))
        fork.arrivals.append(branch)
        return branch.end
