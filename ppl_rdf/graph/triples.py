"""Triples indexed by subject and by object, with their literals exactly as written."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from sys import intern

import pyoxigraph as ox

Node = ox.NamedNode | ox.BlankNode | ox.Literal | ox.Triple


class Triples:
    """An index of triples by subject and by object.

    Not a `Store`, which would rewrite literals and lose their order. Predicates are IRIs.
    """

    def __init__(self, statements: Iterable[ox.Quad | ox.Triple]) -> None:
        self.about: dict[Node, dict[str, dict[Node, None]]] = {}
        for subject, run in groupby(statements, attrgetter("subject")):
            about = self.about.setdefault(subject, {})
            for statement in run:
                if (predicate := statement.predicate.value) in about:
                    about[predicate][statement.object] = None
                else:
                    about[intern(predicate)] = {statement.object: None}

    def plus(self, statements: Iterable[tuple[Node, str, Node]]) -> "Triples":
        """A copy with these too, but for any whose subject is a literal."""
        more = Triples(())
        more.about = {s: {p: dict(o) for p, o in about.items()} for s, about in self.about.items()}
        for subject, predicate, node in statements:
            if isinstance(subject, ox.NamedNode | ox.BlankNode):
                more.about.setdefault(subject, {}).setdefault(predicate, {})[node] = None
        return more

    def objects(self, subject: Node | None, predicate: str) -> list[Node]:
        about = self.about.get(subject) if subject is not None else None
        return list(about.get(predicate, ())) if about else []

    def object(self, subject: Node | None, predicate: str) -> Node | None:
        return next(iter(self.objects(subject, predicate)), None)

    def text(self, subject: Node | None, predicate: str) -> str:
        """The lexical form or IRI of an object, or "" if there is none."""
        return str(getattr(self.object(subject, predicate), "value", ""))

    @cached_property
    def pointing_to(self) -> dict[Node, list[tuple[Node, str]]]:
        """For each node that is not a literal, the subjects and predicates that have it."""
        found: defaultdict[Node, list[tuple[Node, str]]] = defaultdict(list)
        for subject, about in self.about.items():
            for predicate, objects in about.items():
                for node in objects:
                    if not isinstance(node, ox.Literal):
                        found[node].append((subject, predicate))
        return dict(found)

    def subjects(self, predicate: str, node: Node) -> Sequence[Node]:
        return [subject for subject, via in self.pointing_to.get(node, ()) if via == predicate]
