"""Building a flow chart from blocks."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from ppl_rdf._util.frozen import replace
from ppl_rdf.model.blocks import Block, Choice, Loop, Nested, Parallel, Series, Try
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import Condition
from ppl_rdf.model.diagnostics import NOWHERE, Position
from ppl_rdf.model.names import unused
from ppl_rdf.model.steps import End, Gateway, Mode, Start, Step, Task

_S = TypeVar("_S", bound=Step)


def build_chart(body: Block, position: Position = NOWHERE) -> Chart:
    """The chart of a block, between a start and an end that stand at `position`.

    A step with no id is named by its source id, else by its action or kind and an ordinal:
    `enter-1`, `select-2`. What closes a block is named after what opens it: `select-2-end`.
    """
    builder = _ChartBuilder()
    builder.enclose(body, "", position)
    return Chart(tuple(builder.steps.values()), tuple(builder.arcs))


class _Tail(NamedTuple):
    """An arc that still lacks its target."""

    source: str
    condition: Condition | None = None
    rank: int | None = None
    otherwise: bool = False


class _ChartBuilder:
    def __init__(self) -> None:
        self.steps: dict[str, Step] = {}
        self.arcs: list[Arc] = []
        self.ordinals: Counter[str] = Counter()

    def enclose(self, body: Block, scope: str, position: Position) -> None:
        prefix = f"{scope}-" if scope else ""
        start = self.add(Start(id=f"{prefix}start", position=position), scope)
        tail = self.build(body, scope, _Tail(start.id))
        self.add(End(id=f"{prefix}end", position=position), scope, tail)

    def build(self, block: Block, scope: str, tail: _Tail) -> _Tail:
        match block:
            case Series(items):
                for item in items:
                    tail = self.build(item, scope, tail)
                return tail
            case Choice(gateway, branches, ranked):
                split = self.add(gateway, scope, tail)
                tails = [
                    self.build(
                        branch.body,
                        scope,
                        _Tail(split.id, branch.condition, n if ranked else None, branch.otherwise),
                    )
                    for n, branch in enumerate(branches)
                ]
                inclusive = split.mode is Mode.INCLUSIVE
                return self.close(split, Mode.INCLUSIVE if inclusive else Mode.EXCLUSIVE, tails)
            case Parallel(gateway, bodies):
                split = self.add(gateway, scope, tail)
                tails = [
                    self.build(body, scope, _Tail(split.id, rank=n))
                    for n, body in enumerate(bodies or (Series(),))
                ]
                return self.close(split, Mode.PARALLEL, tails)
            case Loop():
                return self.loop(block, scope, tail)
            case Nested(step, body):
                step = self.add(step, scope, tail)
                self.enclose(body, step.id, step.position)
                return _Tail(step.id)
            case Try(guard, then, catches):
                host = self.steps[self.build(guard, scope, tail).source]
                tails = [self.build(then, scope, _Tail(host.id))]
                for catch in catches:
                    handler = self.add(replace(catch.handler, host=host.id), scope)
                    tails.append(self.build(catch.body, scope, _Tail(handler.id)))
                return self.close(host, Mode.EXCLUSIVE, tails, "merge") if catches else tails[0]
            case _:
                return _Tail(self.add(block, scope, tail).id)

    def loop(self, loop: Loop, scope: str, tail: _Tail) -> _Tail:
        test = replace(loop.gateway, id=self.name(loop.gateway))
        if loop.before == Series():
            head = test = self.add(test, scope, tail)
        else:
            head = self.add(Gateway(id=f"{test.id}-start", position=test.position), scope, tail)
            test = self.add(test, scope, self.build(loop.before, scope, _Tail(head.id)))
        self.connect(self.build(loop.body, scope, _Tail(test.id, loop.condition, 0)), head)
        return _Tail(test.id, rank=1, otherwise=loop.condition is not None)

    def close(
        self, opening: Step, mode: Mode, tails: Iterable[_Tail], suffix: str = "end"
    ) -> _Tail:
        join = Gateway(id=f"{opening.id}-{suffix}", mode=mode, position=opening.position)
        return _Tail(self.add(join, opening.scope, *tails).id)

    def name(self, step: Step) -> str:
        if step.id or step.source_id:
            return step.id or step.source_id
        stem = step.event_type.key if isinstance(step, Task) else step.kind
        stem = stem or type(step).__name__.lower()
        self.ordinals[stem] += 1
        return f"{stem}-{self.ordinals[stem]}"

    def add(self, step: _S, scope: str, *tails: _Tail) -> _S:
        step = replace(step, id=unused(self.name(step), self.steps), scope=scope)
        self.steps[step.id] = step
        for tail in tails:
            self.connect(tail, step)
        return step

    def connect(self, tail: _Tail, target: Step) -> None:
        self.arcs.append(Arc(tail.source, target.id, *tail[1:]))
