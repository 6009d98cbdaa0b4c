"""Adding what a graph plainly implies, so that a person need not type it.

A step that we wrote has a `ppl:index`. Nothing that carries meaning is added to such a step: if
its event type is gone, someone removed it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import pyoxigraph as ox

from ppl_rdf.graph.ontology import SKOS
from ppl_rdf.graph.reader.charts import STEP_KINDS
from ppl_rdf.graph.reader.descriptions import LABEL, LOCAL, TYPE, local_name, ppl_term, shown
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, RDFS
from ppl_rdf.graph.writer.formulas import CONDITION_CLASSES
from ppl_rdf.model.diagnostics import Diagnostic, warning
from ppl_rdf.model.iris import Namespace, escape

_ORDER = ("followedBy", "conditionalFollowedBy", "mayBeFollowedBy")
_LISTING = ("possibleTask", "mandatoryTask", "mayStartWith")
_EVENTS = ("Start", "End", "Wait", "Send", "Handler")
# The class of whatever has one of our properties, and of whatever is the value of one.
_DOMAINS = {
    **dict.fromkeys((*_LISTING, "cue", "parameter"), "Procedure"),
    **{"from": "Arc", "to": "Arc", "before": "Link", "after": "Link", "mode": "Gateway"},
    **{"operation": "Update", "literal": "Constant", "predicate": "Atom", "functor": "Compound"},
}
_RANGES = {
    **dict.fromkeys(("condition", "precondition", "operand", "effect", "goal"), "Condition"),
    **{"inProcedure": "Procedure", "cue": "Cue", "parameter": "Parameter"},
}
_SUPERCLASSES = {
    **dict.fromkeys((*STEP_KINDS, "Procedure"), ("Step",)),
    **dict.fromkeys(_EVENTS, ("Event", "Step")),
    **dict.fromkeys(CONDITION_CLASSES.values(), ("Condition",)),
    "Parameter": ("Variable",),
}


def with_implied_triples(triples: Triples) -> tuple[Triples, list[Diagnostic]]:
    """A copy of the triples with all that they imply, and warnings of what was mended."""
    graph = _Draft(triples)
    _imply_classes(graph)
    _imply_tasks(graph)
    _imply_superclasses(graph)
    _imply_procedures(graph)
    for node in graph.typed("Step"):
        if not graph.objects(node, LABEL) and not graph.values(node, "index"):
            graph.about[node][LABEL] = dict.fromkeys(graph.objects(node, f"{SKOS}prefLabel"))
    for node in graph.typed("Procedure") + graph.typed("Variable"):
        if not graph.objects(node, LABEL) and local_name(node):
            graph.add(node, LABEL, ox.Literal(local_name(node)))
    for node in graph.typed("Procedure"):
        _imply_cue(graph, node)
    for node in graph.typed("Task"):
        if not graph.values(node, "index"):
            _complete_task(graph, node)
    for node in graph.typed("End"):
        if not graph.values(node, "index") and not graph.values(node, "outcome"):
            graph.add(node, f"{PPL}outcome", ox.Literal("success"))
    return graph, list(_bridge_deleted_steps(graph))


class _Draft(Triples):
    """Triples that can be added to. `values`, `pairs` and `typed` take our local names."""

    def __init__(self, triples: Triples) -> None:
        self.about = triples.plus(()).about

    def add(self, subject: Node, predicate: str, node: Node) -> None:
        if isinstance(subject, ox.NamedNode | ox.BlankNode):
            self.about.setdefault(subject, {}).setdefault(predicate, {})[node] = None

    def new(self, kind: str, **values: Node) -> Node:
        node = ox.BlankNode()
        self.add(node, TYPE, ppl_term(kind))
        for name, value in values.items():
            self.add(node, PPL + name, value)
        return node

    def values(self, subject: Node, name: str) -> list[Node]:
        return self.objects(subject, PPL + name)

    def pairs(self, *names: str) -> list[tuple[Node, Node]]:
        wanted = [PPL + name for name in names]
        return [(s, o) for s, about in self.about.items() for p in wanted for o in about.get(p, ())]

    def typed(self, name: str) -> list[Node]:
        kind = ppl_term(name)
        return [node for node, about in self.about.items() if kind in about.get(TYPE, ())]

    def classes(self, node: Node) -> set[str]:
        iris = (str(getattr(kind, "value", "")) for kind in self.objects(node, TYPE))
        return {iri.removeprefix(PPL) for iri in iris if iri.startswith(PPL)}

    @cached_property
    def cues(self) -> dict[Node, list[Node]]:
        """The procedures for each event type. Ask only once all have their cues."""
        found = defaultdict(list)
        for procedure, cue in self.pairs("cue"):
            for kind in self.values(cue, "eventType"):
                found[kind].append(procedure)
        return found

    def through_types(self, node: Node, name: str) -> list[Node]:
        """What a node's classes stand for: the paper's `event-type-for` or `object-type-for`."""
        return [each for kind in self.objects(node, TYPE) for each in self.values(kind, name)]


def _imply_classes(graph: _Draft) -> None:
    for subject, about in list(graph.about.items()):
        for predicate, objects in list(about.items()):
            name = predicate.removeprefix(PPL)
            if name in _DOMAINS:
                graph.add(subject, TYPE, ppl_term(_DOMAINS[name]))
            for node in list(objects) if name in _RANGES else ():
                if isinstance(node, ox.Literal) and _RANGES[name] == "Condition":
                    del objects[node]
                    objects[graph.new("Condition", text=node)] = None
                graph.add(node, TYPE, ppl_term(_RANGES[name]))


def _imply_tasks(graph: _Draft) -> None:
    tasks = [task for _, task in graph.pairs(*_LISTING)]
    tasks += [node for pair in graph.pairs(*_ORDER) for node in pair]
    joined = [step for _, step in graph.pairs("from", "to")]
    for node in joined + [step for step, _ in graph.pairs("inProcedure")]:
        if graph.values(node, "eventType") or graph.through_types(node, "eventTypeFor"):
            tasks.append(node)
    for node in tasks:
        if graph.classes(node) <= {"Step"} and not graph.values(node, "index"):
            graph.add(node, TYPE, ppl_term("Task"))


def _imply_superclasses(graph: _Draft) -> None:
    for node in list(graph.about):
        if types := graph.through_types(node, "objectTypeFor"):
            graph.add(node, TYPE, ppl_term("Variable"))
            for kind in () if graph.values(node, "objectType") else types:
                graph.add(node, f"{PPL}objectType", kind)
        for name in sorted(graph.classes(node)):
            for above in _SUPERCLASSES.get(name, ()):
                graph.add(node, TYPE, ppl_term(above))


def _imply_procedures(graph: _Draft) -> None:
    """A step is in the procedure that lists it, else in that of a step to which it is joined."""
    unplaced = {node for node in graph.typed("Step") if not graph.values(node, "inProcedure")}
    unplaced -= set(graph.typed("Procedure"))
    for procedure, task in graph.pairs(*_LISTING):
        if task in unplaced:
            graph.add(task, f"{PPL}inProcedure", procedure)
    arcs = [(a, b) for arc, a in graph.pairs("from") for b in graph.values(arc, "to")]
    added = {node for node in graph.typed("Step") if not graph.values(node, "index")}
    _spread(graph, "inProcedure", arcs + graph.pairs(*_ORDER, "host", "inScope"), unplaced)
    _spread(graph, "inScope", arcs + graph.pairs("host"), added)  # an arc stays in its scope


def _spread(graph: _Draft, name: str, joined: list[tuple[Node, Node]], to: set[Node]) -> None:
    """Gives each node of `to` that lacks a property the value of a node to which it is joined."""
    neighbours = defaultdict(list)
    for one, other in joined:
        neighbours[one].append(other)
        neighbours[other].append(one)
    pending = [node for node, _ in graph.pairs(name)]
    while pending:
        for other in neighbours.get(node := pending.pop(), ()):
            if other in to and not graph.values(other, name):
                graph.add(other, PPL + name, graph.values(node, name)[0])
                pending.append(other)


def _imply_cue(graph: _Draft, procedure: Node) -> None:
    """As in the paper, a procedure is also the step that stands for its cue."""
    if graph.values(procedure, "cue") or graph.values(procedure, "index"):
        return
    types = graph.values(procedure, "eventType") or graph.through_types(procedure, "eventTypeFor")
    arguments = _arguments(graph, procedure)
    if not types and arguments:
        types = [ox.NamedNode(f"{LOCAL}{local_name(procedure) or 'procedure'}-event")]
    if types:
        graph.add(procedure, f"{PPL}cue", cue := graph.new("Cue"))
        graph.about[cue] |= {f"{PPL}eventType": dict.fromkeys(types), f"{PPL}argument": arguments}


def _complete_task(graph: _Draft, task: Node) -> None:
    about = graph.about[task]
    if not graph.values(task, "eventType"):
        about[f"{PPL}eventType"] = dict.fromkeys(graph.through_types(task, "eventTypeFor"))
    _imply_callees(graph, task)
    for kind in () if graph.objects(task, LABEL) else graph.values(task, "eventType")[:1]:
        about[LABEL] = dict.fromkeys(graph.objects(kind, LABEL) or [ox.Literal(local_name(kind))])
    procedure = graph.object(task, f"{PPL}inProcedure")
    by_type = graph.objects(procedure, f"{PPL}cue") or not graph.objects(procedure, f"{PPL}source")
    if by_type and not any(graph.values(task, n) for n in ("cueKind", "callee", "calledElement")):
        graph.add(task, f"{PPL}cueKind", ox.Literal("do"))
    if not graph.values(task, "argument"):
        about[f"{PPL}argument"] = _arguments(graph, task)
    for agent in about.pop(f"{PPL}agent", ()):
        graph.add(task, f"{PPL}performer", agent)


def _imply_callees(graph: _Draft, task: Node) -> None:
    """`ppl:calls` names the alternatives, unless it only repeats what the event type gives."""
    called, types = graph.values(task, "calls"), graph.values(task, "eventType")
    if not called or graph.values(task, "callee"):
        return
    cues = (cue for kind in types for cue in graph.cues.get(kind, ()))
    if set(called) == set(cues):
        return
    first, *others = sorted(called, key=local_name)
    graph.about[task] |= {f"{PPL}callee": {first: None}, f"{PPL}otherCallee": dict.fromkeys(others)}
    if not types:
        own = graph.values(first, "eventType") or [ox.NamedNode(LOCAL + escape(local_name(first)))]
        graph.add(task, f"{PPL}eventType", own[0])


def _arguments(graph: _Draft, step: Node) -> dict[Node, None]:
    """An argument for each plain property that is a role, or whose value is a variable."""
    filled = []
    for predicate, objects in graph.about[step].items():
        role = ox.NamedNode(predicate)
        is_ours = predicate.startswith(PPL)
        if predicate == TYPE or (is_ours and predicate != f"{PPL}agent"):
            continue
        declared = ppl_term("involves") in graph.objects(role, f"{RDFS}subPropertyOf")
        is_minted = is_ours or predicate.startswith(LOCAL) or f"/{Namespace.ROLE}/" in predicate
        for node in list(objects):
            is_term = graph.classes(node) & {"Variable", "Constant", "Symbol", "Compound"}
            if is_term or declared or (is_minted and not is_ours):
                filled.append((graph.text(role, LABEL) or local_name(role), node, bool(is_term)))
                if is_minted:
                    del objects[node]
    order = _declared_roles(graph, step)
    filled.sort(key=lambda each: (order.get(each[0], len(order)), _numbered(each[0])))
    arguments: dict[Node, None] = {}
    for index, (name, node, is_known) in enumerate(filled):
        if isinstance(node, ox.Literal):
            node = graph.new("Constant", literal=node)
        elif not is_known:
            node = graph.new("Symbol", text=ox.Literal(local_name(node)))
        place, role_name = ox.Literal(index), ox.Literal(name)
        arguments[graph.new("Argument", index=place, role=role_name, value=node)] = None
    return arguments


def _numbered(role: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), role)


def _declared_roles(graph: _Draft, step: Node) -> dict[str, int]:
    """The place of each role, as a declaration of the step's event type has it."""
    places = {}
    for kind in graph.values(step, "eventType"):
        for declaration in graph.subjects(f"{PPL}declares", kind):
            for formal in graph.values(declaration, "formal"):
                role = graph.text(formal, f"{PPL}role") or graph.text(formal, LABEL)
                index = graph.text(formal, f"{PPL}index")
                places[role] = int(index) if index.isdecimal() else 0
    return places


def _bridge_deleted_steps(graph: _Draft) -> Iterator[Diagnostic]:
    """Joins the two half arcs that an editor leaves where one step of a procedure was deleted."""
    halves: defaultdict[Node | None, list[Node]] = defaultdict(list)
    for arc in graph.typed("Arc"):
        if len(ends := graph.values(arc, "from") + graph.values(arc, "to")) == 1:
            halves[graph.object(ends[0], f"{PPL}inProcedure")].append(arc)
    places = defaultdict(set)
    for step, owner in graph.pairs("inProcedure") if halves else ():
        if (index := graph.text(step, f"{PPL}index")).isdecimal():
            places[owner].add(int(index))
    for procedure, arcs in halves.items():
        taken = places[procedure] if procedure else set()
        entering = [arc for arc in arcs if graph.values(arc, "from")]
        leaving = [arc for arc in arcs if graph.values(arc, "to")]
        if max(taken, default=-1) != len(taken) or not entering or len(leaving) != 1:
            continue
        if not graph.values(leaving[0], "condition"):
            (after,) = graph.values(leaving[0], "to")
            del graph.about[leaving[0]]
            for arc in entering:
                graph.add(arc, f"{PPL}to", after)
            yield warning(
                f"the step before {shown(after)} is gone; its arcs now lead straight there"
            )
