"""What a graph says about procedures in another vocabulary, in terms that all of them share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.model.terms import Direction


class Link(NamedTuple):
    """A step that comes next: always, or as one of several, perhaps under a condition in words."""

    target: Node
    is_choice: bool = False
    condition: str = ""


class Rounds(NamedTuple):
    """How often a step is done."""

    least: int = 1
    most: int = 1


@dataclass
class Outline:
    """Procedures, and the steps in them. A step that has `parts` is a section."""

    kinds: dict[Node, str] = field(default_factory=dict)  # of each procedure: its class's name
    parts: dict[Node, list[Node]] = field(default_factory=lambda: defaultdict(list))
    first: dict[Node, list[Node]] = field(default_factory=lambda: defaultdict(list))
    links: dict[Node, list[Link]] = field(default_factory=lambda: defaultdict(list))
    numbers: dict[Node, tuple[int, ...]] = field(default_factory=dict)
    listed: set[Node] = field(default_factory=set)  # those whose parts are in order as they stand
    callees: dict[Node, Node] = field(default_factory=dict)
    rounds: dict[Node, Rounds] = field(default_factory=dict)
    variables: dict[Node, list[tuple[Node, Direction]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    texts: dict[Node, list[ox.Literal]] = field(default_factory=dict)  # made of a step's parts
    with_fallbacks: set[Node] = field(default_factory=set)  # procedures
    warnings: list[str] = field(default_factory=list)


def pairs(triples: Triples, *predicates: str) -> Iterator[tuple[Node, Node]]:
    """The subjects and objects of some properties, reversed for one that begins with `^`."""
    wanted = {each.lstrip("^"): each.startswith("^") for each in predicates}
    for subject, about in triples.about.items():
        for predicate in about if not wanted.keys().isdisjoint(about) else ():
            for node in about[predicate] if predicate in wanted else ():
                if not isinstance(node, ox.Literal | ox.Triple):
                    yield (node, subject) if wanted[predicate] else (subject, node)


def literals(triples: Triples, node: Node, predicates: Iterable[str]) -> list[ox.Literal]:
    """The texts of the first of some properties that has any."""
    for predicate in predicates:
        values = triples.objects(node, predicate)
        if found := [n for n in values if isinstance(n, ox.Literal) and n.value.strip()]:
            return found
    return []


def number(text: str) -> tuple[int, ...]:
    """A step's number, such as 2 or 2.10, in a form that sorts. Empty if it is none."""
    parts = text.strip().rstrip(".").split(".")
    return tuple(map(int, parts)) if all(p.isdecimal() and len(p) < 20 for p in parts) else ()
