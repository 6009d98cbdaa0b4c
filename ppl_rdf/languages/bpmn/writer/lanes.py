"""The tree of lanes that a process is written with."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import DeclarationKind, Procedure, Source


@dataclass(eq=False)
class Lane:
    """A lane, and the lanes inside it."""

    name: Name
    inner: list["Lane"] = field(default_factory=list)

    def walk(self) -> Iterator["Lane"]:
        """The lanes inside this one, at any depth, and then itself."""
        for lane in self.inner:
            yield from lane.walk()
        yield self

    @property
    def depth(self) -> int:
        return 1 + max((lane.depth for lane in self.inner), default=0)


def lane_tree(source: Source, procedure: Procedure, reached: Sequence[Name | None]) -> list[Lane]:
    """The lanes of a procedure's pool, empty ones too, in the order in which they are reached."""
    if procedure.kind == "participant":
        return []
    agents = [each for each in source.declarations if each.declares is DeclarationKind.AGENT]
    parts: defaultdict[Name | None, list[Name]] = defaultdict(list)
    for agent in sorted(agents, key=lambda agent: agent.name.key):
        for parent in agent.parents or ([None] if agent.kind == "lane" else []):
            parts[parent].append(agent.name)
    grown = {procedure.pool}

    def grow(name: Name, depth: int = 0) -> Lane:
        if depth > MAX_NESTING:
            message = f"lanes are nested more than {MAX_NESTING} deep"
            raise InputError.at(message, procedure.position, source.place)
        inner = [] if name in grown else parts[name]
        grown.add(name)
        return Lane(name, sorted([grow(part, depth + 1) for part in inner], key=rank))

    def rank(lane: Lane) -> int:
        places = (reached.index(each.name) for each in lane.walk() if each.name in reached)
        return min(places, default=len(reached))

    used = dict.fromkeys(step.lane for step in procedure.chart.steps if step.lane)
    roots = [grow(name) for name in parts[procedure.pool]]
    if procedure.pool is None:
        roots = [root for root in roots if _belongs(root, procedure, source)]
    present = {lane.name for root in roots for lane in root.walk()}
    return sorted([*roots, *(Lane(name) for name in used if name not in present)], key=rank)


def _belongs(root: Lane, procedure: Procedure, source: Source) -> bool:
    """A lane in no pool goes with the processes that use it, else with the first that can."""
    names = {lane.name for lane in root.walk()}
    poolless = [p for p in source.procedures if p.pool is None and p.kind != "participant"]
    users = [p for p in poolless if any(step.lane in names for step in p.chart.steps)]
    return any(user is procedure for user in users or poolless[:1])
