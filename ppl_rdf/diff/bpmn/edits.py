"""The edits between two versions of a file. What follows from an edit is told in its line."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from lxml import etree

from ppl_rdf._util.digraph import reachable
from ppl_rdf.diff.bpmn.elements import (
    CONNECTIONS,
    FLOW,
    Document,
    Pairing,
    Part,
    boundary_events,
    mention,
)
from ppl_rdf.diff.bpmn.settings import Setting, SettingReader
from ppl_rdf.diff.bpmn.wording import Remark, Wording
from ppl_rdf.diff.change import Change, listing
from ppl_rdf.languages.bpmn.reader.definitions import is_true
from ppl_rdf.model.sources import Source

_MOST_LINES = 2  # for one element; more remarks share a line
_UNDRAWN = frozenset({"dataObject", "category", "itemDefinition", "dataStore"})
_DATA_LINES = ("dataInputAssociation", "dataOutputAssociation")


@dataclass
class _Line:
    """A change about one part, which can come to cover others."""

    kind: str
    text: str
    part: Part
    covers: list[Part]


def file_changes(old: Source, new: Source, *, values: bool) -> list[Change]:
    """Every change but layout between the texts of two BPMN sources."""
    return _Edits(Document(old), Document(new), values).changes()


class _Edits:
    def __init__(self, old: Document, new: Document, values: bool) -> None:
        self.old, self.new = old, new
        self.pairing = pairing = Pairing(old, new)
        self.partner, self.now, self.is_lone = pairing.partner, pairing.now, pairing.is_lone
        readers = SettingReader(old, pairing), SettingReader(new, pairing)
        self.is_new = set(new.parts).__contains__
        self.settings = cache(lambda part: readers[self.is_new(part)].of(part))
        walks = (etree.iterwalk(each.root.xml, events=("start-ns",)) for each in (old, new))
        self.wording = Wording({uri: p for walk in walks for _, (p, uri) in walk}, values)
        self.events = boundary_events(old)
        self.lines: list[_Line] = []
        self.told: dict[Part, _Line] = {}  # the line that covers each added or removed part
        self.renumbered: dict[Part | None, _Line] = {}  # the line on each part's new id
        self.rerouted: set[Part] = set()  # the flows whose ends an added or removed step tells

    def changes(self) -> list[Change]:
        lone = [part for part in (*self.old.parts, *self.new.parts) if self.is_lone(part)]
        for part in sorted(lone, key=_turn):
            if part not in self.told:
                self._unpaired(part)
        pairs = [(self.partner[part], part) for part in self.new.parts if part in self.partner]
        for was, now in sorted(pairs, key=lambda pair: pair[1].tag in CONNECTIONS):
            self._paired(was, now)
        self._moves(pairs)
        self._cover_references(now for _, now in pairs)
        return sorted(map(self._change, self.lines), key=lambda change: change.line)

    def _change(self, line: _Line) -> Change:
        part = line.part
        both = (each for one in line.covers for each in (one, self.partner.get(one, one)))
        ids = tuple(dict.fromkeys(each.id for each in both if each.id))
        file = self.new.file if self.is_new(part) else self.old.file
        whole = part.tag == "process" and line.kind in ("added", "removed")
        return Change(line.kind, line.text, "" if whole else part.procedure, file, part.line, ids)

    def _say(self, kind: str, text: str, part: Part) -> _Line:
        self.lines.append(line := _Line(kind, text, part, [part]))
        return line

    def _cover(self, line: _Line, parts: Iterable[Part]) -> None:
        for part in parts:
            line.covers.append(part)
            if self.is_lone(part):
                self.told.setdefault(part, line)

    # Parts that one version lacks

    def _unpaired(self, part: Part) -> None:
        kind = "added" if self.is_new(part) else "removed"
        if part.tag == "collaboration" and part.parts and not self._summary(part):
            return  # it comes and goes with the pools
        line = self.told[part] = self._say(kind, f"{kind} {part.title}", part)
        phrases = [*self._place(part)]
        inside = [] if part.tag == "collaboration" else self._inside(part)
        events = [each for each in self.events.get(part, ()) if self.is_lone(each)]
        self._cover(line, [*inside, *events])
        if part.tag == "participant" and part.owner and self.is_lone(part.owner):
            line.covers.append(part.owner)
        if part.tag in CONNECTIONS:
            line.text += self._flow_details(part, named=False)
        else:
            phrases += self._connections(part, line)
            if kind == "added" and (summary := self._summary(part)):
                phrases.append(f"with {summary}")
        if steps := [mention(each) for each in inside if each.family == "step"]:
            phrases.append(f"holding {listing(steps)}")
        if events:
            phrases.append(f"with {listing([each.title for each in events])}")
        for each in (*inside, *events):
            self._cover(line, self._follow(each))
        undrawn = (each for each in self.settings(part).references() if each.tag in _UNDRAWN)
        self._cover(line, [e for e in undrawn if self.is_lone(e) and not self._summary(e)])
        line.text = ", ".join([line.text, *phrases])

    def _inside(self, part: Part) -> list[Part]:
        """What came or went with a container. The process of a pool counts as inside it."""
        process = self.settings(part).get("processRef")
        held = [process, *process.contents()] if isinstance(process, Part) else part.contents()
        return [each for each in held if self.is_lone(each)]

    def _follow(self, part: Part) -> list[Part]:
        """The connections that came inside a container with a part, or went because it did."""
        lines = (*part.incoming, *part.outgoing)
        if self.is_new(part):
            return []
        lost = [each for each in lines if self.is_lone(each)]
        return [*lost, *(e for each in lost for e in each.incoming + each.outgoing)]

    def _summary(self, part: Part) -> str:
        setting = self.settings(part)
        told = ("attachedToRef", "processRef", "dataObjectRef", "default")
        attributes = tuple(each for each in setting.attributes if each[0] not in told)
        children = tuple(
            c for c in setting.children if c[:2] != ("", "text") or part.name[-1:] == "…"
        )
        return self.wording.summary(setting._replace(attributes=attributes, children=children))

    def _place(self, part: Part) -> Iterator[str]:
        if part.host:
            yield f"on {mention(part.host)}"
        if part.owner and part.owner.family == "step" and part.tag not in CONNECTIONS:
            yield f"inside {mention(part.owner)}"
        if part.lane and self.is_new(part):
            yield f"in lane {mention(part.lane)}"

    def _connections(self, part: Part, line: _Line) -> Iterator[str]:
        """Where a step stands. A flow between two added steps is told by its target."""
        into = [flow for flow in part.incoming if flow.tag == FLOW]
        onward = [flow for flow in part.outgoing if flow.tag == FLOW]
        self._cover(line, [*into, *onward, *self._follow(part)])
        self.rerouted.update(into, onward)
        onward = [f for f in onward if not self.is_lone(f.target) or not self.is_new(part)]
        before = [mention(flow.source) + self._flow_details(flow) for flow in into]
        after = [mention(flow.target) + self._flow_details(flow) for flow in onward]
        replaced = [*self._replaced(part, onward)]
        self._cover(line, replaced)
        self.rerouted.update(replaced)
        if len(into) == len(onward) == len(replaced) == 1 and not self.is_lone(into[0].source):
            yield f"between {before[0]} and {after[0]}"
            return
        if before:
            yield f"after {' or '.join(before)}"
        if after:
            yield f"leading to {' and '.join(after)}"
        if replaced:
            verb = "in place of the" if self.is_new(part) else "leaving a"
            yield f"{verb} {listing([flow.title for flow in replaced])}"
        if part.tag == "textAnnotation":
            ties = [each for each in (*part.incoming, *part.outgoing) if self.is_lone(each)]
            self._cover(line, ties)
            ends = [mention(tie.target if tie.source is part else tie.source) for tie in ties]
            yield from [f"on {listing(ends)}"] if ends else ()

    def _replaced(self, part: Part, onward: list[Part]) -> Iterator[Part]:
        """The other version's direct flows, where this one goes through a step that that lacks."""

        def sources(step: Part) -> list[Part]:
            flows = step.incoming if self.is_lone(step) else ()
            return [flow.source for flow in flows if flow.tag == FLOW and flow.source]

        targets = {self.partner[f.target] for f in onward if f.target and f.target in self.partner}
        for start in reachable([part], sources) if targets else ():
            for flow in self.partner[start].outgoing if start in self.partner else ():
                if flow.tag != FLOW or flow.target not in targets or flow in self.rerouted:
                    continue
                if twin := self.partner.get(flow):
                    if self.is_lone(twin.source) or self.is_lone(twin.target):
                        yield flow
                elif any(self._is_like(flow, each) for each in start.outgoing):
                    yield flow

    def _is_like(self, flow: Part, other: Part) -> bool:
        """Whether a flow to an added or removed step says the same as one that it stands for."""
        same = flow.name == other.name and self.settings(flow) == self.settings(other)
        return same and self.is_lone(other.target)

    def _flow_details(self, flow: Part, *, named: bool = True) -> str:
        test, rest = self.wording.condition(self.settings(flow))
        words = [f'on "{flow.name}"' if flow.name and named else "", test and f"if {test}"]
        if flow.source and flow.id and flow.source.xml.get("default") == flow.id:
            words.append("by default")
        elif (
            self.is_new(flow) and flow.source and flow in (ranked := self._ranked(flow.source))[:-1]
        ):
            words.append(f"(tested {ranked.index(flow) + 1} of {len(ranked)})")
        if self.is_new(flow) and self.is_lone(flow) and (summary := self.wording.summary(rest)):
            words.append(f"(with {summary})")
        return "".join(f" {each}" for each in words if each)

    # Parts that both have

    def _paired(self, was: Part, now: Part) -> None:
        moved = [*self._ends(was, now)]
        remarks = [*self._identity(was, now), *moved]
        before, after = self._comparable(was, was), self._comparable(now, was)
        if before != after:
            remarks += self.wording.differences(before, after)
        remarks += self._flow_order(was, now)
        end = self.renumbered.get(now.source) or self.renumbered.get(now.target)
        if end and was.id != now.id:
            self.renumbered[now] = end  # tools name a flow after its ends
            end.covers.append(now)
            remarks = [each for each in remarks if each.kind != "id"]
        subject = mention(now) if now.family == "step" else was.title if moved else now.title
        if len(remarks) > _MOST_LINES:
            remarks = [Remark(remarks[0].kind, "; ".join(each.text for each in remarks))]
        for kind, text in remarks:
            is_whole = now.tag == "process" or now.owner is None or text.startswith("renamed ")
            line = self._say(kind, text if is_whole else f"{subject}: {text}", now)
            if was.id != now.id and (kind == "id" or len(remarks) == 1):
                self.renumbered.setdefault(now, line)

    def _cover_references(self, parts: Iterable[Part]) -> None:
        """Has the line on a new id cover the parts that refer to it."""
        for part in parts if self.renumbered else ():
            for other in (part.source, part.target, *self.settings(part).references()):
                if other in self.renumbered:
                    self.renumbered[other].covers.append(part)

    def _identity(self, was: Part, now: Part) -> Iterator[Remark]:
        if was.name != now.name and now.tag != "textAnnotation":
            noun = "" if now.family == "step" else f"{now.noun} "
            if was.name and now.name:
                yield Remark("renamed", f'renamed {noun}"{was.name}" to "{now.name}"')
            else:
                verb = "added" if now.name else "removed"
                yield Remark("renamed", f'name {verb}: "{was.name or now.name}"')
        elif was.xml.get("name", "") != now.xml.get("name", "") and now.owner:
            spaced = was.xml.get("name", "").split() == now.xml.get("name", "").split()
            yield Remark("renamed", "name changed in its spacing" if spaced else "name changed")
        if was.tag != now.tag:
            yield Remark("kind", f"kind changed from {was.noun} to {now.noun}")
        if was.id != now.id:
            yield Remark("id", f"id changed from {was.id or 'nothing'} to {now.id or 'nothing'}")

    def _ends(self, was: Part, now: Part) -> Iterator[Remark]:
        moved = [
            f"{words} {mention(after)}"
            for words, before, after in (
                ("comes from", was.source, now.source),
                ("leads to", was.target, now.target),
            )
            if self.now(before) is not after
        ]
        if moved and not (was in self.rerouted and now in self.rerouted):
            yield Remark("order", f"now {', and '.join(moved)}")

    def _comparable(self, part: Part, was: Part) -> Setting:
        """A part's settings, less those that came or went with a part that has its own line."""
        setting = self.settings(part)
        if not self.told:
            return setting
        defaults = [self.settings(each).get("default") for each in (was, self.partner[was])]
        flows = [each for each in defaults if isinstance(each, Part)]
        if flows and all(flow in self.told and self.is_lone(flow) for flow in flows):
            self.told[flows[0]].covers.append(part)
            kept = tuple(each for each in setting.attributes if each[0] != "default")
            setting = setting._replace(attributes=kept)
        children = []
        for child in setting.children:
            ends = child.references() if part is was and child.tag in _DATA_LINES else ()
            gone = [end for end in ends if self.is_lone(end) and end in self.told]
            if gone and not any(each.get("id") == child.get("id") for each in self._other(part)):
                self.told[gone[0]].covers.append(part)
            else:
                children.append(child)
        return setting._replace(children=tuple(children))

    def _other(self, part: Part) -> tuple[Setting, ...]:
        return self.settings(self.partner[part]).children

    def _ranked(self, step: Part) -> list[Part]:
        """The flows of an exclusive gateway as an engine tests them, if their order can matter."""
        if step.tag != "exclusiveGateway":
            return []
        default = step.xml.get("default")
        flows = [flow for flow in step.outgoing if flow.tag == FLOW and flow.id != default]
        process = next(step.xml.iterancestors("{*}process"), None)
        runs = process is not None and is_true(process.get("isExecutable"))
        tests = any(self.wording.condition(self.settings(flow))[0] for flow in flows)
        return flows if runs or tests else []

    def _flow_order(self, was: Part, now: Part) -> Iterator[Remark]:
        if list(map(self.now, was.outgoing)) == now.outgoing:
            return
        before = [self.now(flow) for flow in self._ranked(was)]
        after = self._ranked(now)
        if [f for f in before if f in after] != [f for f in after if f in before]:
            order = ", ".join(f'"{f.name}"' if f.name else f"to {mention(f.target)}" for f in after)
            yield Remark("order", f"its flows are now tested in the order {order}")

    def _moves(self, pairs: list[tuple[Part, Part]]) -> None:
        """One line for all the parts that went from one lane or container to another."""
        groups: defaultdict[tuple[Part | None, Part | None], list[Part]] = defaultdict(list)
        for was, now in pairs:
            if self.now(was.owner) is not now.owner:
                groups[was.owner, now.owner].append(now)
            if self.now(was.lane) is not now.lane:
                groups[was.lane, now.lane].append(now)
        for (origin, goal), parts in groups.items():
            named = [part for part in parts if part.tag not in CONNECTIONS] or parts
            named = [part for part in named if part.host not in named] or named
            things = listing([mention(part) for part in named])
            if origin and goal:
                text = f"moved {things} from {origin.title} to {goal.title}"
            else:
                lane = (origin or goal or named[0]).title
                text = f"moved {things} {'out of' if origin else 'into'} {lane}"
            self._say("moved", text, named[0]).covers += parts


def _turn(part: Part) -> tuple[int, ...]:
    """Orders parts so that each comes before those that its line may cover."""
    depth = sum(1 for _ in part.xml.iterancestors())
    last = (part.tag in CONNECTIONS, part.tag in _UNDRAWN, part.tag != "participant")
    return (*last, depth, part.host is not None)
