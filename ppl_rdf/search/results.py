"""What a search found, as values, as text and as JSON."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ppl_rdf._util.frozen import value
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Step
from ppl_rdf.search.query import Criterion

_STEPS_SHOWN = 3


class Hit(NamedTuple):
    """A procedure that a search found, with why it was found.

    `steps` have the words, and `agents` do those steps. `widened` are the criteria that it meets
    only loosely. `text` is the procedure in the profile's format, and `losses` what that lacks.
    """

    procedure: Procedure
    iri: str
    language: str
    score: float  # from 0 to 1, by where the words are
    steps: Sequence[Step]  # those that have the words
    agents: Sequence[str]  # who does what was found
    widened: Sequence[Criterion]  # what it does not meet as it was asked for
    outline: Sequence[str] = ()  # at the profile's level of detail
    text: str = ""  # the procedure in the profile's format
    losses: Sequence[str] = ()  # what that format could not carry

    @property
    def name(self) -> str:
        """The procedure's name."""
        return self.procedure.name

    def lines(self) -> Iterator[str]:
        """The hit as `ppl find` prints it."""
        yield f"{self.name}  ({self.procedure.source})"
        if steps := list(dict.fromkeys(map(str, self.steps))):
            more = f", and {len(steps) - _STEPS_SHOWN} more" if len(steps) > _STEPS_SHOWN else ""
            yield f"  steps: {', '.join(steps[:_STEPS_SHOWN])}{more}"
        if self.widened:
            yield f"  not as asked: {', '.join(map(str, self.widened))}"
        yield from (f"  {line}" for line in (*self.outline, *self.losses))

    def to_json(self) -> dict[str, object]:
        """The hit as a JSON object."""
        return {
            "iri": self.iri,
            "label": self.name,
            "source": self.procedure.source,
            "language": self.language,
            "score": self.score,
            "steps": [str(step) for step in self.steps],
            "agents": list(self.agents),
            "widened": [str(criterion) for criterion in self.widened],
            "outline": list(self.outline),
            "text": self.text,
            "losses": list(self.losses),
        }


class Narrowing(NamedTuple):
    """A criterion to add, and how many of the hits would be left."""

    criterion: Criterion
    left: int

    def __str__(self) -> str:
        return f"{self.criterion} ({self.left:,})"


@value()
class SearchResult:
    """Hits, best first. If `partial` gives a reason, there may be more, and better ones.

    `total` counts all that were found, and `enough` says whether that reaches `min_hits`.
    `changes` tell how the search was widened or cut, and `narrowings` what could be added to it.
    """

    hits: Sequence[Hit] = ()
    total: int = 0  # how many were found, kept or not
    changes: Sequence[str] = ()  # whatever was done otherwise than asked
    narrowings: Sequence[Narrowing] = ()
    partial: str = ""
    enough: bool = True  # whether there are at least `min_hits`

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __getitem__(self, index: int) -> Hit:
        return self.hits[index]

    @property
    def remarks(self) -> list[str]:
        """All that a reader of the hits must know, in sentences."""
        remarks = [f"Partial result: {self.partial}."] if self.partial else []
        remarks += self.changes
        if self.narrowings:
            remarks.append(f"To narrow it, add {' or '.join(map(str, self.narrowings))}.")
        return remarks

    def __repr__(self) -> str:
        count = "1 procedure" if len(self) == 1 else f"{len(self):,} procedures"
        if self.partial:
            count += " so far"
        lines = [line for hit in self.hits for line in hit.lines()]
        if lines:
            lines.append("")
        return "\n".join(map(_printable, (*lines, *self.remarks, count)))

    def to_json(self) -> dict[str, object]:
        """The result as a JSON object."""
        return {
            "partial": bool(self.partial),
            "reason": self.partial or None,
            "total": self.total,
            "changes": list(self.changes),
            "narrowings": [
                {"field": criterion.field, "value": criterion.value, "left": left}
                for criterion, left in self.narrowings
            ],
            "hits": [hit.to_json() for hit in self.hits],
        }


def _printable(line: str) -> str:
    """A label must not be able to steer a terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)
