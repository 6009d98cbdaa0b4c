"""The block tree of a procedure, in the derived layer.

Parts are chained, and each is tied to its block, so that no query needs a property path.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ppl_rdf.flow.structure import Unstructured, recover
from ppl_rdf.graph.writer.stated import ProcedureWriter
from ppl_rdf.graph.writer.turtle import TurtleWriter, literal
from ppl_rdf.model.blocks import Block, Branch, Choice, Loop, Nested, Parallel, Series, Try
from ppl_rdf.model.conditions import TRUE, Chosen, Condition
from ppl_rdf.model.steps import End, Gateway, Mode, Repetition, Scope, Send, Step, Task

# The tests of the branches and loops that have none of their own.
CHOSEN = Chosen("(chosen)")
OTHERWISE = Chosen("(otherwise)")
_EMPTY = Series()


def derive_blocks(proc: ProcedureWriter) -> None:
    """Gives a procedure its `ppl:body`, or with `ppl:unstructured` the reason that it has none."""
    body = recover(proc.procedure.chart)
    if isinstance(body, Unstructured):
        proc.out.derive(proc.node, f"ppl:unstructured {literal(str(body))}")
    else:
        tree = BlockTreeWriter(
            proc.out, lambda step: proc.nodes[step.id], proc.formulas.derived_condition
        )
        proc.out.derive(proc.node, f"ppl:body {tree.node(body)}")


class BlockTreeWriter:
    """Writes blocks as derived facts, given the nodes of steps and conditions."""

    def __init__(
        self,
        out: TurtleWriter,
        step: Callable[[Step], str],
        condition: Callable[[Condition], str],
    ) -> None:
        self._out, self._step, self._condition = out, step, condition
        self._count = 0

    def node(self, block: Block) -> str:
        """Writes a block, and returns its node."""
        derive = self._out.derive
        match block:
            case Task():
                return self._repeated(block) if block.repeat else self._step(block)
            case Series():
                return self._series(block.items)
            case Choice():
                node, choosing = self._open("Choice", block.gateway), _choosing(block)
                derive(node, f'ppl:choosing "{choosing}"')
                bodies = [branch.body for branch in block.branches]
                return self._chain(node, bodies, tests=_tests(block.branches, choosing))
            case Parallel():
                return self._chain(self._open("Parallel", block.gateway), block.branches)
            case Loop(gateway, condition, body, before):
                node = self._open("Loop", gateway)
                derive(node, f"ppl:test {self._condition(condition or CHOSEN)}")
                if before != _EMPTY:
                    derive(node, f"ppl:opening {self.node(before)}")
                if body != _EMPTY or before == _EMPTY:
                    derive(node, f"ppl:body {self.node(body)}")
                return node
            case Nested(scope, body):
                derive(self._step(scope), f"ppl:body {self.node(body)}")
                return self._repeated(scope)
            case Try(guard, then, catches):
                node = self._open("Try")
                derive(node, f"ppl:guard {self.node(guard)}")
                bodies = [then, *[catch.body for catch in catches]]
                return self._chain(node, bodies, handlers=[None, *[c.handler for c in catches]])
            case _:
                return self._step(block)

    def _open(self, kind: str, head: Gateway | Task | Scope | None = None) -> str:
        self._count += 1
        node = f":block:{self._count}"
        if head and head.id:
            self._out.derive(node, f"a ppl:{kind}", f"ppl:head {self._step(head)}")
        else:
            self._out.derive(node, f"a ppl:{kind}")
        return node

    def _series(self, items: Sequence[Block]) -> str:
        # An end that throws and then leaves early is recovered as two blocks, but is one step.
        parts = list(items[:1])
        for before, item in pairwise(items):
            is_half = isinstance(item, End) and isinstance(before, Send)
            if not (is_half and self.node(before) == self.node(item)):
                parts.append(item)
        if len(parts) == 1:
            return self.node(parts[0])
        return self._chain(self._open("Series"), parts)

    def _repeated(self, step: Task | Scope) -> str:
        if step.repeat is None:
            return self._step(step)
        node = self._open("Loop", step)
        test = self._condition(step.repeat.condition or CHOSEN)
        at_least_once = step.repeat.repetition is Repetition.DO_WHILE
        content = f"{'ppl:opening' if at_least_once else 'ppl:body'} {self._step(step)}"
        self._out.derive(node, f"ppl:test {test}", content)
        return node

    def _chain(
        self,
        node: str,
        contents: Sequence[Block],
        tests: Sequence[Condition | None] = (),
        handlers: Sequence[Step | None] = (),
    ) -> str:
        """Gives a block a part for each of its contents, with any test or handler of that."""
        if not contents:
            return node
        derive, last = self._out.derive, len(contents) - 1
        parts = [f"{node}:{index}" for index in range(last + 1)]
        self._out.derive_each(node, "ppl:part", parts)
        derive(node, f"ppl:firstPart {parts[0]}")
        for index, part in enumerate(parts):
            if tests and (test := tests[index]):
                derive(part, f"ppl:test {self._condition(test)}")
            if handlers and (handler := handlers[index]):
                derive(part, f"ppl:handler {self._step(handler)}")
            content = f"ppl:content {self.node(contents[index])}"
            if index < last:
                derive(part, content, f"ppl:nextPart {parts[index + 1]}")
            else:
                derive(part, content)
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
