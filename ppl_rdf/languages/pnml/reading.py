"""Reading Petri nets as flow charts with the same runs.

A transition is a task, or a parallel gateway if it is silent. A place is a deferred choice,
since its token stays until one of its transitions can fire; one that offers no choice is an arc.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from posixpath import basename, splitext

from ppl_rdf.languages.xml import Document, Element, local_name, parse_xml
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import FALSE
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Position, warning
from ppl_rdf.model.exchange import Input
from ppl_rdf.model.names import collapse, shared_by_label, unused
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import End, Gateway, Mode, Start, Step, Task, Trigger, TriggerKind, Wait

SILENT = "$invisible$"
MAX_MARKING = 100

_NEVER = Trigger(TriggerKind.CONDITION, condition=FALSE)
_COLOURED = ("hlinscription", "hlinitialMarking", "condition")


def read(file: Input) -> Sequence[Source]:
    """Each net of a file as a procedure."""
    document = parse_xml(file.data)
    root = document.root
    if local_name(root) != "pnml":
        message = f"the root element is <{local_name(root)}>, not <pnml>"
        raise InputError.at(message, document.position(root))
    diagnostics: list[Diagnostic] = []
    procedures: dict[str, Procedure] = {}
    for element in root.iter("{*}net"):
        source_id = element.get("id", "")
        procedure_id = unused(source_id or "net", procedures)
        net = _Net(document, element)
        procedures[procedure_id] = Procedure(
            source=file.path,
            id=procedure_id,
            name=_text(element, "name") or splitext(basename(file.path))[0],
            kind="net",
            source_id=source_id,
            chart=_Drawing(net, diagnostics).chart(),
            position=net.position,
        )
    if not procedures:
        diagnostics.append(warning("the file has no net", document.position(root)))
    found = tuple(procedures.values())
    return [Source(path=file.path, language="pnml", procedures=found, diagnostics=(*diagnostics,))]


@dataclass(slots=True)
class _Node:
    """A place or a transition, with the ids of its neighbours."""

    id: str
    name: str
    position: Position
    tokens: int = 0
    silent: bool = False
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)


class _Net:
    """A net as the file states it, with its pages flattened and its references followed."""

    def __init__(self, document: Document, element: Element) -> None:
        self.document = document
        self.position = document.position(element)
        self.places: dict[str, _Node] = {}
        self.transitions: dict[str, _Node] = {}
        self.references: dict[str, str] = {}
        for place in _parts(element, "place"):
            self._add(place, self.places)
        for transition in _parts(element, "transition"):
            self._add(transition, self.transitions)
        for reference in _parts(element, "referencePlace", "referenceTransition"):
            self.references[reference.get("id", "")] = reference.get("ref", "")
        for arc in _parts(element, "arc"):
            self._connect(arc)
        holders = [*_parts(element, "finalmarkings")] or element.itersiblings("{*}finalmarkings")
        markings = (self._marking(each) for holder in holders for each in holder.iter("{*}marking"))
        self.final_markings = [marking for marking in markings if marking]

    def _refusal(self, message: str, element: Element) -> InputError:
        return InputError.at(message, self.document.position(element))

    def _add(self, element: Element, nodes: dict[str, _Node]) -> None:
        node_id = element.get("id")
        if not node_id or node_id in self.places or node_id in self.transitions:
            fault = f"the id {node_id!r} is used twice" if node_id else "a node has no id"
            raise self._refusal(fault, element)
        node = nodes[node_id] = _Node(node_id, "", self.document.position(element))
        for child in element if len(element) else ():
            match self._annotation(child):
                case "name":
                    node.name = _text(element, "name")
                case "initialMarking":
                    node.tokens = self._count(child)
                case "toolspecific":
                    node.silent = node.silent or child.get("activity") == SILENT

    def _annotation(self, element: Element) -> str:
        name = local_name(element)
        if name in _COLOURED:
            raise self._refusal(f"<{name}> is for coloured nets, which are not read", element)
        return name

    def _count(self, element: Element) -> int:
        text = _content(element).removeprefix("Default,")  # as PIPE writes it
        if not (text.isdecimal() and len(text) < 10 and int(text) <= MAX_MARKING):
            raise self._refusal(f"{text!r} is not a number from 0 to {MAX_MARKING}", element)
        return int(text)

    def _follow(self, node_id: str) -> str:
        for _ in self.references:
            if node_id not in self.references:
                break
            node_id = self.references[node_id]
        return node_id

    def _connect(self, arc: Element) -> None:
        source, target = arc.get("source", ""), arc.get("target", "")
        if self.references:
            source, target = self._follow(source), self._follow(target)
        if source in self.places and target in self.transitions:
            tail, head = self.places[source], self.transitions[target]
        elif source in self.transitions and target in self.places:
            tail, head = self.transitions[source], self.places[target]
        else:
            message = (
                f"the arc from {source!r} to {target!r} does not join a place and a transition"
            )
            raise self._refusal(message, arc)
        weight = self._weight(arc) if len(arc) else 1
        if tail.id in self.places and (weight > 1 or source in head.inputs):
            raise self._refusal("an arc that takes several tokens has no flow chart", arc)
        tail.outputs += [head.id] * weight
        head.inputs += [tail.id] * weight

    def _weight(self, arc: Element) -> int:
        weight = 1
        for child in arc:
            name = self._annotation(child)
            if name == "inscription":
                weight = self._count(child)
            elif name in ("type", "arctype"):
                kind = child.get("value") or _content(child)
                if kind != "normal":
                    raise self._refusal(f"an arc of type {kind!r} has no flow chart", arc)
        return weight

    def _marking(self, marking: Element) -> list[str]:
        marked = []
        for place in marking.iter("{*}place"):
            place_id = self._follow(place.get("idref", ""))
            if place_id not in self.places:
                raise self._refusal(f"a final marking names {place_id!r}, which is no place", place)
            marked += [place_id] * self._count(place)
        return marked


def _parts(net: Element, *names: str) -> Iterator[Element]:
    """The children of a net and of its pages that have one of these names."""
    holders = [net]
    for holder in holders:
        holders += holder.iterchildren("{*}page")
        yield from holder.iterchildren(*(f"{{*}}{name}" for name in names))


def _text(element: Element, name: str) -> str:
    child = element.find(f"{{*}}{name}")
    return "" if child is None else _content(child)


def _content(label: Element) -> str:
    """The text of a label, which the standard has in <text> and older tools in <value>."""
    texts = (child.text for child in label if local_name(child) in ("text", "value"))
    return collapse(next(texts, label.text) or "")


class _Drawing:
    def __init__(self, net: _Net, diagnostics: list[Diagnostic]) -> None:
        self.net = net
        self.diagnostics = diagnostics
        self.taken = {*net.places, *net.transitions}
        self.steps: list[Step] = []
        self.arcs: list[Arc] = []
        self.entry: dict[str, str] = {}  # for each transition, the step that takes its tokens
        self.final = {place for marking in net.final_markings for place in marking}

    def chart(self) -> Chart:
        net = self.net
        start = self.add(Start(id=self.fresh("start"), position=net.position))
        for transition in net.transitions.values():
            self.transition(transition, start)
        marked = [place.id for place in net.places.values() if place.tokens]
        if not marked:
            marked = [p.id for p in net.places.values() if p.outputs and not p.inputs]
            where = f"{', '.join(map(repr, marked))} taken as marked" if marked else "nothing runs"
            self.warn(f"the net has no initial marking; {where}", net.position)
        finish = self.finish()
        for place in net.places.values():
            tokens = place.tokens or place.id in marked
            self.place(place, [*place.inputs, *[start] * tokens], finish)
        return Chart(tuple(self.steps), tuple(self.arcs))

    def fresh(self, name: str) -> str:
        self.taken.add(name := unused(name, self.taken))
        return name

    def add(self, step: Step) -> str:
        self.steps.append(step)
        return step.id

    def link(self, *chain: str) -> None:
        self.arcs += map(Arc, chain, chain[1:])

    def warn(self, message: str, position: Position) -> None:
        self.diagnostics.append(warning(message, position))

    def transition(self, node: _Node, start: str) -> None:
        name, at = node.id, node.position
        self.entry[name] = name
        if node.silent:
            parallel = Mode.PARALLEL
            self.add(
                Gateway(id=name, source_id=name, kind="transition", mode=parallel, position=at)
            )
        else:
            label = node.name or collapse(name)
            task = Task(
                id=name,
                source_id=name,
                label=label,
                kind="transition",
                event_type=shared_by_label(label),
                position=at,
            )
            self.add(task)
            if len(node.inputs) > 1:
                join = Gateway(id=self.fresh(f"{name}-join"), mode=Mode.PARALLEL, position=at)
                self.entry[name] = self.add(join)
                self.link(join.id, name)
        if not node.inputs:
            self.warn(f"the transition {name!r} has no input, so it can fire at any time", at)
            again = self.add(Gateway(id=self.fresh(f"{name}-again"), position=at))
            self.link(start, again, name, again, self.add(End(id=self.fresh("end"), position=at)))

    def finish(self) -> str:
        """The join that takes the one final marking, if that has several places."""
        markings = self.net.final_markings
        if len(markings) != 1 or len(self.final) < 2:
            return ""
        at = self.net.position
        join = self.add(Gateway(id=self.fresh("final"), mode=Mode.PARALLEL, position=at))
        self.link(join, self.add(End(id=self.fresh("end"), position=at)))
        return join

    def place(self, node: _Node, sources: Sequence[str], finish: str) -> None:
        targets = [self.entry[transition] for transition in node.outputs]
        if node.id in self.final or not targets:
            targets.append(finish if finish and node.id in self.final else self.rest(node))
        if len(sources) == len(targets) == 1 and node.id not in self.final:
            at = node.position
            self.arcs.append(
                Arc(sources[0], targets[0], id=node.id, label=node.name, kind="place", position=at)
            )
            return
        place = Gateway(
            id=node.id,
            source_id=node.id,
            label=node.name,
            kind="place",
            mode=Mode.DEFERRED,
            inexact="; ".join(self.doubts(node)),
            position=node.position,
        )
        self.add(place)
        self.arcs += [Arc(source, node.id) for source in sources]
        self.arcs += [Arc(node.id, target) for target in targets]

    def rest(self, node: _Node) -> str:
        """Where a token stays: at an end, unless the final marking says that it may not."""
        name = self.fresh(f"{node.id}-end")
        if self.final and node.id not in self.final:
            return self.add(Wait(id=name, triggers=(_NEVER,), position=node.position))
        return self.add(End(id=name, position=node.position))

    def doubts(self, node: _Node) -> Iterator[str]:
        markings = self.net.final_markings
        if node.id not in self.final:
            return
        if node.outputs:
            yield "a token may end on this final place while others run on"
        if len(markings) > 1 and any(len(marking) > 1 for marking in markings):
            yield "the final markings are taken as any mix of their places"
        if any(marking.count(node.id) > 1 for marking in markings):
            yield "a final marking of several tokens is taken as one"
