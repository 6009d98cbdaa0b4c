"""Which section each step of a procedure is in, and the order within each section."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ppl_rdf._util.digraph import cycles, postorder
from ppl_rdf.graph.reader.descriptions import shown
from ppl_rdf.graph.triples import Node
from ppl_rdf.languages.vocabularies.outlines import Link, Outline
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.terms import Direction

Order = dict[Node, dict[Node, Link]]
"""For each step of one section, the links to others of that section."""


class Sections:
    """The steps of one procedure as a tree. `members` has those of it and of each section."""

    def __init__(self, outline: Outline, procedure: Node, listed: set[Node]) -> None:
        """`listed` are all the steps that any procedure or section lists."""
        self._outline, self._procedure = outline, procedure
        self.parents: dict[Node, Node] = {}
        wholes = postorder([procedure], self._parts)
        for cycle in cycles(wholes, self._parts):
            raise InputError.at(f"{shown(cycle[0])} is a step of itself")
        for whole in wholes:  # inner sections first, since an outer one may list their steps too
            for step in self._parts(whole):
                self.parents.setdefault(step, whole)
        for step in (steps := list(self.parents)):
            for link in outline.links.get(step, ()):
                if link.target not in self.parents and link.target not in listed:
                    self.parents[link.target] = self.parents[step]
                    steps.append(link.target)
        if procedure in self.parents:
            raise InputError.at(f"{shown(procedure)} follows one of its own steps")
        self.members: defaultdict[Node, list[Node]] = defaultdict(list)
        for step, whole in self.parents.items():
            self.members[whole].append(step)
        self._links = self._lifted()

    def _parts(self, whole: Node) -> list[Node]:
        """Another procedure is called, so its steps are not ours."""
        is_called = whole != self._procedure and whole in self._outline.kinds
        return [] if is_called else self._outline.parts.get(whole, [])

    def _path(self, step: Node) -> list[Node]:
        path = [step]
        while (whole := self.parents[path[-1]]) != self._procedure:
            path.append(whole)
            if len(path) > MAX_NESTING:
                raise InputError.at(f"sections nest more than {MAX_NESTING} deep")
        return path[::-1]

    def _lifted(self) -> Order:
        """A link out of a section or into one is a link of that section."""
        links: Order = {step: {} for step in self.parents}
        for step in self.parents:
            path = self._path(step)
            for link in self._outline.links.get(step, ()):
                if link.target == step:
                    links[step][step] = link
                elif link.target in self.parents:
                    apart = zip(path, self._path(link.target), strict=False)
                    for before, after in [(a, b) for a, b in apart if a != b][:1]:
                        links[before][after] = link._replace(target=after)
        return links

    def is_as_in_the_file(self, whole: Node) -> bool:
        """Whether nothing but the order of their triples orders a section's steps."""
        steps = self.members[whole]
        is_ordered = self._is_linked(steps) or self._is_numbered(steps)
        return whole in self._outline.listed and len(steps) > 1 and not is_ordered

    def _is_linked(self, steps: list[Node]) -> bool:
        return any(self._links[step] for step in steps)

    def _is_numbered(self, steps: list[Node]) -> bool:
        return all(step in self._outline.numbers for step in steps)

    def order(self, whole: Node) -> tuple[list[Node], Order]:
        """A section's first steps, and its order: by links, else by numbers, else as listed."""
        steps, outline = self.members[whole], self._outline
        order = {step: dict(self._links[step]) for step in steps}
        if not self._is_linked(steps) and (self._is_numbered(steps) or whole in outline.listed):
            numbered = self._is_numbered(steps)
            row = sorted(steps, key=outline.numbers.__getitem__) if numbered else steps
            for before, after in pairwise(row):
                order[before][after] = Link(after)
        elif not any(link.is_choice for links in order.values() for link in links.values()):
            order = _with_data_flow(order, outline)
        reached = {step for links in order.values() for step in links}
        roots = [step for step in steps if step not in reached]
        first = [step for step in dict.fromkeys(outline.first.get(whole, ())) if step in order]
        for step in first:
            order[step] |= {root: Link(root) for root in roots if root not in first}
        if not (first or roots):
            raise InputError.at(f"{shown(whole)} has no first step, since all follow others")
        return first or roots, _direct(order)


def _with_data_flow(order: Order, outline: Outline) -> Order:
    """A step comes after those whose output it takes, unless that is against the stated order."""
    makers = defaultdict(list)
    for step, variable in _variables(order, outline, Direction.OUT):
        makers[variable].append(step)
    wider = {step: dict(links) for step, links in order.items()}
    for step, variable in _variables(order, outline, Direction.IN):
        for maker in makers[variable] if len(makers[variable]) == 1 else ():
            if maker != step:
                wider[maker].setdefault(step, Link(step))
    return order if any(cycles(wider, wider.__getitem__)) else wider


def _variables(order: Order, outline: Outline, direction: Direction) -> Iterator[tuple[Node, Node]]:
    for step in order:
        yield from ((step, v) for v, way in outline.variables.get(step, ()) if way is direction)


def _direct(order: Order) -> Order:
    """The order less the links that others imply. Past a choice or in a loop, none is implied."""
    is_plain = not any(link.is_choice for links in order.values() for link in links.values())
    if not is_plain or all(len(links) < 2 for links in order.values()):
        return order
    if any(cycles(order, order.__getitem__)):
        return order
    bits, later = {step: 1 << n for n, step in enumerate(order)}, dict[Node, int]()
    direct: Order = {}
    for step in postorder(order, order.__getitem__):
        beyond = 0
        for after in order[step]:
            beyond |= later[after]
        direct[step] = {s: link for s, link in order[step].items() if not bits[s] & beyond}
        later[step] = beyond | sum(bits[after] for after in order[step])
    return direct
