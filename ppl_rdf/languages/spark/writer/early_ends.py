"""Doing without early ends, which SPARK-L lacks: it can fail early, but not succeed early."""

from collections.abc import Sequence
from dataclasses import dataclass

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.spark.writer.statements import refusal
from ppl_rdf.model.blocks import Block, Choice, Try, early_end, items_of, series
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.steps import End, Mode

MAX_MOVES = 256
"""Each early end can double the text that follows it, so there is a limit."""


def without_early_ends(block: Block) -> Block:
    """The same behaviour, by moving what follows a choice into each branch that goes on.

    Raises `InputError` for an end in a loop or beside other branches.
    """
    return _Mover().settle(items_of(block), 0)


@dataclass
class _Mover:
    moves: int = 0

    def settle(self, items: Sequence[Block], depth: int) -> Block:
        for index, item in enumerate(items):
            if isinstance(item, End):
                return series(items[: index + 1])
            if end := early_end(item):
                self.moves += 1
                if self.moves > MAX_MOVES or depth > MAX_NESTING:
                    raise refusal("too many branches end early, which SPARK-L cannot do", end)
                return series([*items[:index], self.move(item, items[index + 1 :], end, depth)])
        return series(items)

    def move(self, block: Block, rest: Sequence[Block], end: End, depth: int) -> Block:
        def continued(body: Block) -> Block:
            return self.settle((*items_of(body), *rest), depth + 1)

        match block:
            case Choice(gateway, branches) if gateway.mode is not Mode.INCLUSIVE:
                moved = tuple(replace(branch, body=continued(branch.body)) for branch in branches)
                return replace(block, branches=moved)
            case Try(guard, then, catches):
                caught = tuple(replace(catch, body=continued(catch.body)) for catch in catches)
                return Try(guard, continued(then), caught)
        raise refusal("SPARK-L cannot end a loop or parallel branches early and succeed", end)
