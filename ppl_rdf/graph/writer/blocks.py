"""The block tree of a procedure, in the derived layer.

Parts are chained, and each is tied to its block, so that no query needs a property path.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ppl_rdf.flow.structure import Unstructured, recover
from ppl_rdf.graph.writer.stated import ProcedureWriter
from ppl_rdf.graph.writer.turtle import literal
from ppl_rdf.model.blocks import Block, Branch, Choice, Loop, Nested, Parallel, Series, Try
from ppl_rdf.model.conditions import TRUE, Chosen, Condition
from ppl_rdf.model.steps import End, Gateway, Mode, Repetition, Scope, Send, Step, Task

# The tests of the branches and loops that have none of their own.
CHOSEN = Chosen("(chosen)")
OTHERWISE = Chosen("(otherwise)")


def derive_blocks(proc: ProcedureWriter) -> None:
    """Gives a procedure its `ppl:body`, or with `ppl:unstructured` the reason that it has none."""
    body = recover(proc.procedure.chart)
    if isinstance(body, Unstructured):
        proc.out.derive(proc.node, "ppl:unstructured", literal(str(body)))
    else:
        tree = BlockTreeWriter(
            proc.out.derive, lambda step: proc.nodes[step.id], proc.formulas.derived_condition
        )
        proc.out.derive(proc.node, "ppl:body", tree.node(body))


class _Part(NamedTuple):
    content: Block
    test: Condition | None = None
    handler: Step | None = None


class BlockTreeWriter:
    """Writes blocks as Turtle through `fact`, given the nodes of steps and conditions."""

    def __init__(
        self,
        fact: Callable[..., None],
        step: Callable[[Step], str],
        condition: Callable[[Condition], str],
    ) -> None:
        self._fact, self._step, self._condition = fact, step, condition
        self._count = 0

    def node(self, block: Block) -> str:
        match block:
            case Task():
                return self._repeated(block)
            case Series(items):
                return self._series(items)
            case Choice(gateway, branches):
                node = self._open("Choice", gateway)
                choosing, bodies = _choosing(block), tuple(branch.body for branch in branches)
                self._fact(node, "ppl:choosing", f'"{choosing}"')
                return self._chain(node, [*map(_Part, bodies, _tests(branches, choosing))])
            case Parallel(gateway, bodies):
                return self._chain(self._open("Parallel", gateway), [*map(_Part, bodies)])
            case Loop(gateway, condition, body, before):
                node = self._open("Loop", gateway)
                self._fact(node, "ppl:test", self._condition(condition or CHOSEN))
                if before != Series():
                    self._fact(node, "ppl:opening", self.node(before))
                if body != Series() or before == Series():
                    self._fact(node, "ppl:body", self.node(body))
                return node
            case Nested(scope, body):
                self._fact(self._step(scope), "ppl:body", self.node(body))
                return self._repeated(scope)
            case Try(guard, then, catches):
                node = self._open("Try")
                self._fact(node, "ppl:guard", self.node(guard))
                handled = (_Part(catch.body, handler=catch.handler) for catch in catches)
                return self._chain(node, [_Part(then), *handled])
            case _:
                return self._step(block)

    def _open(self, kind: str, head: Gateway | Task | Scope | None = None) -> str:
        self._count += 1
        node = f":block:{self._count}"
        self._fact(node, "a", f"ppl:{kind}")
        if head and head.id:
            self._fact(node, "ppl:head", self._step(head))
        return node

    def _series(self, items: Sequence[Block]) -> str:
        # An end that throws and then leaves early is recovered as two blocks, but is one step.
        parts = [_Part(item) for item in items[:1]]
        for before, item in pairwise(items):
            is_half = isinstance(before, Send) and isinstance(item, End)
            if not (is_half and self.node(before) == self.node(item)):
                parts.append(_Part(item))
        if len(parts) == 1:
            return self.node(parts[0].content)
        return self._chain(self._open("Series"), parts)

    def _repeated(self, step: Task | Scope) -> str:
        if step.repeat is None:
            return self._step(step)
        node = self._open("Loop", step)
        self._fact(node, "ppl:test", self._condition(step.repeat.condition or CHOSEN))
        at_least_once = step.repeat.repetition is Repetition.DO_WHILE
        self._fact(node, "ppl:opening" if at_least_once else "ppl:body", self._step(step))
        return node

    def _chain(self, node: str, parts: Sequence[_Part]) -> str:
        names = [f"{node}:{index}" for index in range(len(parts))]
        self._fact(node, "ppl:part", *names)
        previous, link = node, "ppl:firstPart"
        for name, (content, test, handler) in zip(names, parts, strict=True):
            self._fact(previous, link, name)
            if test is not None:
                self._fact(name, "ppl:test", self._condition(test))
            if handler is not None:
                self._fact(name, "ppl:handler", self._step(handler))
            self._fact(name, "ppl:content", self.node(content))
            previous, link = name, "ppl:nextPart"
        return node


def _choosing(choice: Choice) -> str:
    if choice.gateway.mode is not Mode.EXCLUSIVE:
        return choice.gateway.mode
    tested = choice.branches[:-1] or choice.branches
    by_tests = tested and all(b.condition is not None and not b.otherwise for b in tested)
    return "tested" if by_tests else "free"


def _tests(branches: Sequence[Branch], choosing: str) -> list[Condition | None]:
    """The last branch of a tested choice has none if it is the default."""
    unstated = CHOSEN if choosing == "inclusive" else None
    tests = [OTHERWISE if each.otherwise else each.condition or unstated for each in branches]
    if choosing == "tested" and len(tests) > 1 and tests[-1] in (OTHERWISE, TRUE):
        tests[-1] = None
    return tests
