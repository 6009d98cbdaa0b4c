"""Names that procedures share: event types, object types, predicates and agents."""

from collections.abc import Container
from dataclasses import field
from unicodedata import normalize

from ppl_rdf._util.frozen import value


@value()
class Name:
    """The name of an event type, object type, predicate or agent.

    Two names denote one thing when their key, space and IRI are equal.

    `space` is where the name is shared: a SPARK package, an HDDL domain's path, or "" for
    everywhere. `label` is the source's spelling. `iri` is set only where a graph gave the thing
    an IRI other than the one that we would mint.
    """

    key: str
    space: str = ""
    label: str = field(default="", compare=False)
    iri: str = ""

    def __hash__(self) -> int:
        return hash(self.key) ^ hash(self.space)  # names are looked up far more than other values

    def __str__(self) -> str:
        return self.label or self.key


def collapse(text: str) -> str:
    """The text with each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


def fold(text: str) -> str:
    """What is left of a name when letter case, spacing and how accents are encoded do not count."""
    folded = collapse(text).casefold()
    return folded if folded.isascii() else normalize("NFC", folded)


def shared_by_label(label: str) -> Name:
    """The name that all files share for this label, whatever its case and spacing."""
    return Name(fold(label), label=collapse(label))


def unused(name: str, taken: Container[str]) -> str:
    """`name` if it is free, else the first free one of `name-2`, `name-3` and so on."""
    candidate, ordinal = name, 1
    while candidate in taken:
        ordinal += 1
        candidate = f"{name}-{ordinal}"
    return candidate
