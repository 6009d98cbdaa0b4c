"""`Change`: one line of a comparison."""

from ppl_rdf._util.frozen import value
from ppl_rdf.behaviour.report_format import place


@value()
class Change:
    """One difference, placed in the new version unless it is a removal.

    `kind` is added, removed, renamed, order, condition, or the name of what else changed.
    `elements` are the ids, in either version, of the steps, flows and other parts that it covers.
    """

    kind: str
    text: str
    procedure: str = ""
    file: str = ""
    line: int = 0
    elements: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ": ".join(filter(None, (place(self.file, self.line), self.procedure, self.text)))


def listing(words: list[str], most: int = 6) -> str:
    """Some phrases as one: `a, b and c`, or `a, b and 7 more`."""
    *first, last = [*words[:most], f"{len(words) - most} more"] if len(words) > most + 1 else words
    return f"{', '.join(first)} and {last}" if first else last
