"""What the processes and parameters of a file are called, and where each value comes from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pyoxigraph as ox

from ppl_rdf._util.frozen import replace
from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import OWL, RDF, RDFS, XSD
from ppl_rdf.languages.owls.expressions import ExpressionReader, conjoined
from ppl_rdf.languages.owls.terms import PROCESS_CLASSES, ServiceGraph, iri_of, short_name
from ppl_rdf.model.conditions import Condition, condition_text
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.model.names import Name, collapse, unused
from ppl_rdf.model.steps import Annotation
from ppl_rdf.model.terms import Argument, Direction, Parameter, Term, Variable, Verbatim

_SIGNATURE = {"hasInput": Direction.IN, "hasOutput": Direction.OUT}
_LOCALS = ("hasLocal", "hasExistential", "hasVar", "hasParameter")
_VARIABLES = frozenset(
    {"Input", "Output", "Local", "Loc", "Link", "ResultVar", "Existential", "Parameter"}
    | {"swrl:Variable"}
)


class ProcessIndex:
    """What reading any process needs to know about the whole file."""

    def __init__(self, graph: ServiceGraph, path: str) -> None:
        self.graph, self.path = graph, path
        self.spellings: set[Annotation] = set()  # see `ExpressionReader`
        self._places = {node: place for place, node in enumerate(graph.triples.about)}
        self.consumed: defaultdict[Node | None, dict[Node, None]] = defaultdict(dict)
        processes = []
        for node in graph.triples.about:
            about = graph.about(node)
            for perform in about.get("fromProcess", ()):
                self.consumed[perform] |= dict.fromkeys(about.get("theVar", ()))
            if "composedOf" in about or graph.classes(node) & PROCESS_CLASSES:
                processes.append(node)
        self.processes = self.in_order(processes)
        nameless = (node for node in self.processes if not iri_of(node))
        self.ordinals = {node: ordinal for ordinal, node in enumerate(nameless, 1)}

    def in_order(self, nodes: Iterable[Node]) -> list[Node]:
        """By IRI, and nameless nodes by their place in the file."""
        return sorted(nodes, key=lambda node: (iri_of(node), self._places.get(node, 0)))


def action_name(index: ProcessIndex, process: Node) -> Name:
    """A process is the same event type in every file that names it by its IRI."""
    if iri := iri_of(process):
        return Name(local_name(iri), iri=iri)
    return Name(f"process-{index.ordinals.get(process, 0)}", index.path)


class ProcessVariables:
    """The variables of one process: its own, and one for each output of a Perform that is used."""

    def __init__(self, index: ProcessIndex, process: Node) -> None:
        self.index, self.graph = index, index.graph
        base = iri_of(process) or DEFAULT_BASE
        self.expressions = ExpressionReader(self.graph, base, self._mentioned, index.spellings)
        self.parameters: dict[str, Parameter] = {}
        self._names: dict[tuple[Node | None, Node], str] = {}
        self.signature = tuple(
            self._declare(None, node, direction)
            for has, direction in _SIGNATURE.items()
            for node in index.in_order(self.graph.all(process, has))
        )
        for has in _LOCALS:
            for node in index.in_order(self.graph.all(process, has)):
                self.own(node)

    def own(self, node: Node) -> Variable:
        return self._variable(None, node)

    def target(self, binding: Node) -> str:
        """The name of the parameter that a binding fills."""
        return _name(self.graph, self.graph.required(binding, "toParam"))

    def value(self, binding: Node) -> Term:
        graph = self.graph
        if source := graph.one(binding, "valueSource"):
            return self.value_of(source)
        if data := graph.one(binding, "valueData") or graph.one(binding, "valueObject"):
            return self.expressions.term(data)
        ways = ("valueFunction", "valueForm", "valueSpecifier", "valueType")
        texts = (collapse(graph.text(binding, way)) for way in ways)
        return Verbatim(next(filter(None, texts), "unspecified"))

    def value_of(self, source: Node) -> Term:
        perform = self.graph.one(source, "fromProcess")
        inside = short_name(iri_of(perform)) != "TheParentPerform"
        return self._variable(perform if inside else None, self.graph.required(source, "theVar"))

    def outputs(self, perform: Node | None) -> Sequence[Argument]:
        """The outputs of a Perform that something uses."""
        used = self.index.in_order(self.index.consumed.get(perform, ()))
        return [
            Argument(self._variable(perform, node), _name(self.graph, node), Direction.OUT)
            for node in used
        ]

    def all_of(self, node: Node, name: str) -> Condition | None:
        """The conjunction of the conditions that are a node's values for a property."""
        found = map(self.expressions.condition, self.graph.all(node, name))
        return conjoined(sorted(found, key=condition_text))

    def _mentioned(self, node: Node) -> Term | None:
        known = (None, node) in self._names or self.graph.classes(node) & _VARIABLES
        return self.own(node) if known else None

    def _variable(self, perform: Node | None, node: Node) -> Variable:
        if (perform, node) not in self._names:
            self._declare(perform, node, None)
        return Variable(self._names[perform, node])

    def _declare(self, perform: Node | None, node: Node, direction: Direction | None) -> Parameter:
        name = _name(self.graph, node)
        if perform is not None:
            performer = iri_of(perform) or self.graph.text(perform, "process")
            name = f"{local_name(performer)}_{name}"
        name = self._names.setdefault((perform, node), unused(name, self.parameters))
        object_type = _object_type(self.graph.text(node, "parameterType").strip())
        parameter = self.parameters.setdefault(name, Parameter(name, object_type, direction))
        return replace(parameter, direction=direction)


def _name(graph: ServiceGraph, node: Node) -> str:
    """A parameter that we wrote is called what it was in its source."""
    written = graph.text(node, "rdfs:label") if "ppl:standsFor" in graph.about(node) else ""
    return written or local_name(iri_of(node)) or "value"


def _object_type(iri: str) -> Name | None:
    """A datatype, or a name that is no IRI, cannot be a class: it gets one of ours."""
    if iri in ("", f"{OWL}Thing"):
        return None
    usable = _is_iri(iri) and not iri.startswith((XSD, RDF, RDFS, OWL))
    return Name(local_name(iri), iri=iri if usable else "")


def _is_iri(text: str) -> bool:
    try:
        ox.NamedNode(text)
    except ValueError:
        return False
    return True
