"""Who does what: pools, lanes, performers and the vendors' assignments."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, label_of, text_of
from ppl_rdf.languages.bpmn.reader.lanes import LaneMembers
from ppl_rdf.languages.bpmn.reader.privacy import public_name
from ppl_rdf.languages.bpmn.vocabulary import look_up, referred_id
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.names import Name, shared_by_label
from ppl_rdf.model.sources import Declaration, DeclarationKind
from ppl_rdf.model.steps import ANYONE, Annotation

ASSIGNMENTS = ("assignee", "candidateUsers", "candidateGroups")
PERFORMERS = frozenset({"performer", "humanPerformer", "potentialOwner", "resourceRole"})

_EXPRESSION = re.compile(r"[$#]\{[^}]*\}?")
_VARIABLE = re.compile(r"[$#]\{\s*([^\W\d][\w.]*)\s*\}|=\s*([^\W\d][\w.]*)")
_WRAPPED = re.compile(r"\b(?:user|group)\s*\(([^()]*)\)")
_CALL = re.compile(r"\w\((?:[^()]|\([^()]*\))*\)?")


class Agents:
    """The pools and lanes of a file. One with no name is nobody."""

    def __init__(self, definitions: Definitions, members: LaneMembers) -> None:
        self.definitions, self.members = definitions, members
        self.found: dict[Name, Declaration] = {}

    def declare(self, element: Element, parent: Name | None = None) -> Name | None:
        """The agent that a pool or lane names, else the one that it is part of."""
        if not (label := label_of(element)):
            return parent
        name = shared_by_label(label)
        known = self.found.get(name) or Declaration(
            declares=DeclarationKind.AGENT,
            name=name,
            kind=self.definitions.tags[element.tag],
            comment="\n\n".join(self.definitions.texts(element, "documentation")),
            position=self.definitions.position(element),
        )
        if parent and parent != name and parent not in known.parents:
            known = replace(known, parents=tuple(sorted((*known.parents, parent), key=_key)))
        self.found[name] = known
        return name

    def lanes(self, process: Element, pool: Name | None) -> dict[str, Name]:
        """The innermost named lane of each step that has one, by the step's id in the file."""
        named: dict[Element, Name | None] = {}
        lanes: dict[str, Name] = {}
        for lane in self.definitions.within(process, "lane"):
            around = next((named[outer] for outer in lane.iterancestors() if outer in named), None)
            name = self.declare(lane, around or pool) if label_of(lane) else around
            named[lane] = name
            if name:
                for reference in self.definitions.texts(lane, "flowNodeRef"):
                    lanes[reference] = lanes[referred_id(reference)] = name
        for step, lane in self.members.by_position(process).items():
            if name := named[lane]:
                lanes[step] = name
        return lanes

    def declarations(self) -> tuple[Declaration, ...]:
        return tuple(self.found[name] for name in sorted(self.found, key=_key))


def performers(definitions: Definitions, role: Element) -> Iterator[Name]:
    """Whom a performer or potential owner names: a resource, a list of names, or itself."""
    references = definitions.texts(role, "resourceRef")
    assignments = list(definitions.children(role, "resourceAssignmentExpression"))
    for reference in references:
        resource = look_up(definitions.by_id, reference)
        if resource is None:
            definitions.warn(f"no resource has the id {reference!r}; left out", role)
        elif label := label_of(resource):
            yield shared_by_label(label)
    for assignment in assignments:
        for expression in assignment:
            yield from assignee_names(text_of(expression))
    if not references and not assignments and (label := label_of(role)):
        yield shared_by_label(label)


def assignee(definitions: Definitions, activity: Element) -> Iterator[Annotation]:
    """The expression that says who does an activity, if one does.

    Whoever is assigned wins over the candidates. Only a plain variable is kept as written, since
    the arguments of a call may be secrets.
    """
    texts: defaultdict[str, list[str]] = defaultdict(list)
    holders = [activity]
    for extensions in activity.iterchildren("{*}extensionElements"):
        holders += extensions.iterchildren("{*}assignmentDefinition")
    for holder in holders:
        for key, text in holder.items():
            if (name := str(key).rpartition("}")[2]) in ASSIGNMENTS and text.strip():
                texts[name].append(str(text).strip())
    for role in [child for child in activity if definitions.tags[child.tag] in PERFORMERS]:
        name = "candidateUsers" if definitions.tags[role.tag] == "potentialOwner" else "assignee"
        for assignment in definitions.children(role, "resourceAssignmentExpression"):
            texts[name] += filter(None, map(text_of, assignment))
    decisive = texts["assignee"] or texts["candidateUsers"] + texts["candidateGroups"]
    if any(map(_is_computed, decisive)):
        variable = _VARIABLE.fullmatch(decisive[0]) if len(set(decisive)) == 1 else None
        yield Annotation("assignee", f"${{{variable[1] or variable[2]}}}" if variable else ANYONE)


def _is_computed(text: str) -> bool:
    if text.startswith("="):
        return True
    return bool(_EXPRESSION.search(text) or _CALL.search(_WRAPPED.sub(r"\1", text)))


def assignee_names(text: str) -> Iterator[Name]:
    """The names in a list such as `user(kim), sales`. An expression or a call names nobody."""
    if text.lstrip().startswith("="):
        return
    text = public_name(text) if "://" in text else text
    listed = _CALL.sub("\0", _WRAPPED.sub(r"\1", _EXPRESSION.sub("\0", text)))
    for name in listed.split(","):
        if name.strip() and "\0" not in name:
            yield shared_by_label(name)


def _key(name: Name) -> str:
    return name.key
