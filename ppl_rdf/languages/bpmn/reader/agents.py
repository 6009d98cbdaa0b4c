"""Who does what: pools, lanes, performers and the vendors' assignments."""

from collections.abc import Iterator, Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf._util.patterns import lazy_pattern
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, label_of, text_of
from ppl_rdf.languages.bpmn.reader.lanes import LaneMembers
from ppl_rdf.languages.bpmn.reader.privacy import public_name
from ppl_rdf.languages.bpmn.vocabulary import look_up, referred_id
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.names import Name, shared_by_label
from ppl_rdf.model.sources import Declaration, DeclarationKind
from ppl_rdf.model.steps import ANYONE, Annotation

Assignment = tuple[str, str]
"""One of the vocabulary's `ASSIGNMENTS`, and the text that says whom."""
PERFORMERS = frozenset({"performer", "humanPerformer", "potentialOwner", "resourceRole"})

_EXPRESSION = lazy_pattern(r"[$#]\{[^}]*\}?")
_VARIABLE = lazy_pattern(r"[$#]\{\s*([^\W\d][\w.]*)\s*\}|=\s*([^\W\d][\w.]*)")
_WRAPPED = lazy_pattern(r"\b(?:user|group)\s*\(([^()]*)\)")
_CALL = lazy_pattern(r"\w\((?:[^()]|\([^()]*\))*\)?")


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
        members = {
            lane: self.definitions.texts(lane, "flowNodeRef")
            for lane in self.definitions.within(process).get("lane", ())
        }
        if not members:
            return {}
        named: dict[Element, Name | None] = {}
        lanes: dict[str, Name] = {}
        for lane, references in members.items():
            around = next((named[outer] for outer in lane.iterancestors() if outer in named), None)
            name = self.declare(lane, around or pool) if label_of(lane) else around
            named[lane] = name
            if name:
                for reference in references:
                    lanes[reference] = lanes[referred_id(reference)] = name
        for step, lane in self.members.by_position(process, members).items():
            if name := named[lane]:
                lanes[step] = name
        return lanes

    def declarations(self) -> tuple[Declaration, ...]:
        return tuple(self.found[name] for name in sorted(self.found, key=_key))


def performers(definitions: Definitions, role: Element) -> Iterator[Name]:
    """The resources that a performer or potential owner names, else itself if it assigns nobody."""
    references = definitions.texts(role, "resourceRef")
    for reference in references:
        resource = look_up(definitions.by_id, reference)
        if resource is None:
            definitions.warn(f"no resource has the id {reference!r}; left out", role)
        elif label := label_of(resource):
            yield shared_by_label(label)
    is_named = not references and (label := label_of(role))
    if is_named and not definitions.children(role, "resourceAssignmentExpression"):
        yield shared_by_label(label)


def role_assignments(definitions: Definitions, role: Element) -> Iterator[Assignment]:
    """The lists of names, or the expressions, that a performer or potential owner holds."""
    name = "candidateUsers" if definitions.tags[role.tag] == "potentialOwner" else "assignee"
    for assignment in definitions.children(role, "resourceAssignmentExpression"):
        for expression in assignment:
            yield name, text_of(expression)


def assignee(assignments: Sequence[Assignment]) -> Iterator[Annotation]:
    """The expression that says who does an activity, if one does.

    Whoever is assigned wins over the candidates. Only a plain variable is kept as written, since
    the arguments of a call may be secrets.
    """
    decisive = [text for role, text in assignments if role == "assignee"]
    decisive = decisive or [text for _, text in assignments]
    if any(map(_is_computed, decisive)):
        variable = _VARIABLE.fullmatch(decisive[0]) if len(set(decisive)) == 1 else None
        yield Annotation("assignee", f"${{{variable[1] or variable[2]}}}" if variable else ANYONE)


def _is_computed(text: str) -> bool:
    if text.startswith("="):
        return True
    return "\0" in _without_code(text)


def _without_code(text: str) -> str:
    """A list of names with a NUL for each expression or call, and `kim` for `user(kim)`."""
    if "{" in text:
        text = _EXPRESSION.sub("\0", text)
    return _CALL.sub("\0", _WRAPPED.sub(r"\1", text)) if "(" in text else text


def assignee_names(text: str) -> Iterator[Name]:
    """The names in a list such as `user(kim), sales`. An expression or a call names nobody."""
    if text.lstrip().startswith("="):
        return
    text = public_name(text) if "://" in text else text
    for name in _without_code(text).split(","):
        if name.strip() and "\0" not in name:
            yield shared_by_label(name)


def _key(name: Name) -> str:
    return name.key
