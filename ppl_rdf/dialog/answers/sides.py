"""The two sides of a question, set in the nearest procedure that has both, or in their pools."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from ppl_rdf.behaviour import Finding, Relation, Runs, Selection
from ppl_rdf.dialog.answer import StepRef, UnanswerableError, listing
from ppl_rdf.dialog.answers.atlas import Atlas
from ppl_rdf.dialog.answers.events import undone_by
from ppl_rdf.dialog.answers.findings import known
from ppl_rdf.dialog.resolve.topics import Topic, steps_of


class Side(NamedTuple):
    topic: Topic
    spots: Sequence[StepRef]  # its steps in the procedure, and the calls there that lead to others

    def __str__(self) -> str:
        return self.topic.name

    @property
    def is_direct(self) -> bool:
        return set(self.spots) <= set(self.topic.steps)

    @property
    def selection(self) -> Selection:
        ways = self.topic.branches if self.is_direct else ()
        return Selection(self.spots[0].ref, tuple(spot.id for spot in self.spots), ways)


class Pair:
    """Two sides and their runs. It keeps the notes of all that it is asked."""

    def __init__(self, atlas: Atlas, runs: Runs, one: Side, other: Side) -> None:
        self.atlas, self.runs, self.one, self.other = atlas, runs, one, other
        self.whole = one.spots[0].whole
        self.notes: dict[str, None] = {}

    @property
    def place(self) -> str:
        return listing(side.spots[0].whole for side in (self.one, self.other))

    @property
    def is_plain(self) -> bool:
        """Whether both are the procedure's own steps."""
        is_shared = self.other.spots[0].whole == self.whole
        return is_shared and self.one.is_direct and self.other.is_direct

    def value(self, finding: Finding[bool]) -> bool:
        self.notes.update(dict.fromkeys(finding.notes))
        return known(finding)

    def holds(self, first: Side, relation: Relation, second: Side) -> bool:
        return self.value(self.runs.holds(first.selection, relation, second.selection))

    def in_order(self, early: Side, late: Side) -> bool:
        """Whether some run has one side and then the other."""
        return self.holds(early, Relation.MAY_PRECEDE, late)

    def side_by_side(self) -> bool:
        return self.holds(self.one, Relation.CONCURRENT, self.other)


def pair_of(atlas: Atlas, one: Topic, other: Topic) -> Pair:
    """A procedure that has both as its own steps goes before one that only calls them."""
    if undoing := [spot for spot in (*one.steps, *other.steps) if undone_by(spot)]:
        raise UnanswerableError(
            f"{undoing[0]} only undoes other work, and runs are searched without it."
        )
    ones, others = (atlas.stand_ins(steps_of(topic)) for topic in (one, other))
    shared = [(Side(one, ones[w]), Side(other, others[w])) for w in ones if w in others]
    shared.sort(key=lambda sides: any(set(s.spots).isdisjoint(s.topic.steps) for s in sides))
    for first, second in shared:
        branching = any(side.topic.branches and side.is_direct for side in (first, second))
        if branching or any(a != b for a, b in product(first.spots, second.spots)):
            return Pair(atlas, atlas.runs(first.spots[0]), first, second)
    pools = atlas.analysis.pools_with(one.steps[0].ref)
    homes = [{spot.ref for spot in topic.steps} for topic in (one, other)]
    if pools[1:] and all(len(refs) == 1 and refs <= {p.ref for p in pools} for refs in homes):
        return Pair(
            atlas, atlas.analysis.of(*pools), Side(one, one.steps), Side(other, other.steps)
        )
    raise UnanswerableError(f"No one procedure has both {one} and {other}.")
