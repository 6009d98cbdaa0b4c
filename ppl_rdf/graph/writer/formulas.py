"""Terms, arguments and conditions as facts."""

from collections.abc import Mapping, Sequence
from itertools import count

from ppl_rdf.graph.writer.turtle import TurtleWriter, literal
from ppl_rdf.model.conditions import (
    And,
    Answer,
    Atom,
    Chosen,
    Condition,
    Exists,
    ForAll,
    Not,
    OpaqueCondition,
    Or,
    When,
    condition_text,
    operands,
)
from ppl_rdf.model.iris import Namespace, escape
from ppl_rdf.model.steps import Annotation
from ppl_rdf.model.terms import (
    Argument,
    Compound,
    Constant,
    Parameter,
    Symbol,
    Term,
    Variable,
    Verbatim,
    term_text,
)

_OBJECT_TYPE, _PARAMETER_TYPE = Namespace.OBJECT_TYPE, Namespace.PARAMETER_TYPE
CONDITION_CLASSES: Mapping[type, str] = {
    Atom: "Atom",
    And: "Conjunction",
    Or: "Disjunction",
    Not: "Negation",
    Exists: "Existential",
    ForAll: "Universal",
    When: "ConditionalEffect",
    Answer: "Answer",
    OpaqueCondition: "OpaqueCondition",
    Chosen: "Chosen",
}
_CLASSES = {cls: ("ppl:Condition", f"ppl:{name}") for cls, name in CONDITION_CLASSES.items()}


class FormulaWriter:
    """Writes the formulas of one procedure or declaration, whose variables they share.

    Each method is given the local name for the node that it writes; parts are named after it.
    """

    def __init__(self, out: TurtleWriter, proc: str = ":") -> None:
        self.out = out
        self.variables: dict[str, str] = {}
        self._owner = proc
        # By identity, since derived conditions share deep trees. Holding each keeps its id its own.
        self._written: dict[int, tuple[Condition, str]] = {}
        self._stated: dict[tuple[str, type], str] = {}
        self._ordinals = count(1)

    def parameter(self, node: str, parameter: Parameter, index: int, classes: str) -> str:
        out = self.out
        node = out.reference(parameter.iri) if parameter.iri else node
        if parameter.object_type:
            classes += f", {out.shared(_PARAMETER_TYPE, parameter.object_type)}"
        about = out.about[node]
        about += (f"a {classes}", f"rdfs:label {literal(parameter.name)}", f"ppl:index {index}")
        if parameter.object_type:
            about.append(f"ppl:objectType {out.shared(_OBJECT_TYPE, parameter.object_type)}")
        if parameter.direction:
            about.append(f'ppl:direction "{parameter.direction}"')
        if parameter.role or parameter.rest or parameter.kind:
            out.state(node, role=parameter.role, takesRest=parameter.rest, kind=parameter.kind)
        if parameter.choices:
            out.link(node, "ppl:offeredValue", *map(literal, parameter.choices))
        self.variables[parameter.name] = node
        return node

    def variable(self, name: str) -> str:
        if name not in self.variables:
            node = self.variables[name] = f"{self._owner}free:{escape(name)}"
            self.out.link(node, "a", "ppl:Variable")
            self.out.describe(node, name)
        return self.variables[name]

    def term(self, node: str, term: Term) -> str:
        out = self.out
        match term:
            case Variable(name):
                return self.variable(name)
            case Constant(value, given):
                out.about[node] += ["a ppl:Constant", f"ppl:literal {given or literal(value)}"]
            case Symbol(text) | Verbatim(text):
                out.about[node] += [f"a ppl:{type(term).__name__}", f"ppl:text {literal(text)}"]
            case Compound(functor, arguments):
                out.about[node] += ["a ppl:Compound", f"ppl:functor {literal(functor)}"]
                out.state(node, text=term_text(term))
                self._places(node, arguments)
        return node

    def arguments(self, subject: str, stem: str, arguments: Sequence[Argument]) -> list[str]:
        """States the arguments of a subject, and returns the nodes of their values."""
        about, nodes, values = self.out.about, [], []
        for index, argument in enumerate(arguments):
            nodes.append(node := f"{stem}:arg{index}")
            values.append(self._place(node, index, argument.value))
            if argument.role:
                about[node][0] += f" ; ppl:role {literal(argument.role)}"
            if argument.direction:
                about[node][0] += f' ; ppl:direction "{argument.direction}"'
        self.out.link(subject, "ppl:argument", *nodes)
        return values

    def _places(self, subject: str, terms: Sequence[Term]) -> None:
        nodes = []
        for index, term in enumerate(terms):
            nodes.append(node := f"{subject}:arg{index}")
            self._place(node, index, term)
        self.out.link(subject, "ppl:argument", *nodes)

    def _place(self, node: str, index: int, term: Term) -> str:
        """States one argument, and returns the node of its value."""
        about = self.out.about[node]  # before its value's, in the text
        known = self.variables.get(term.name) if type(term) is Variable else None
        value = known or self.term(f"{node}:value", term)
        about.append(f"a ppl:Argument ; ppl:index {index} ; ppl:value {value}")
        return value

    def attach(self, subject: str, predicate: str, node: str, condition: Condition | None) -> None:
        """States that a subject has a condition, if it has one."""
        if condition is not None:
            self.out.link(subject, predicate, node)
            self.condition(node, condition)
            # Whether equal conditions are one object is up to a reader, and must not show.
            first = self._stated.setdefault((condition_text(condition), type(condition)), node)
            self._written[id(condition)] = (condition, first)

    def condition(self, node: str, condition: Condition, index: int | None = None) -> None:
        out = self.out
        about = out.about[node]
        about.append(f"a ppl:Condition, ppl:{CONDITION_CLASSES[type(condition)]}")
        about.append(f"ppl:text {literal(condition_text(condition))}")
        if index is not None:
            about.append(f"ppl:index {index}")
        outer = self.variables
        match condition:
            case Atom():
                about.append(f"ppl:predicate {literal(condition.predicate)}")
                if condition.coercion:
                    about.append(f'ppl:coercion "{condition.coercion}"')
                self._places(node, condition.arguments)
                return
            case Answer(question, answer):
                out.state(node, question=question, answer=answer)
            case OpaqueCondition(source) if source != condition_text(condition):
                out.state(node, expression=source)
            case Exists(variables) | ForAll(variables):
                self.variables = dict(outer)
                bound = [
                    self.parameter(f"{node}:var{n}", variable, n, "ppl:Variable")
                    for n, variable in enumerate(variables)
                ]
                out.link(node, "ppl:binds", *bound)
        parts = operands(condition)
        nodes = [f"{node}:{n}" for n in range(len(parts))]
        out.link(node, "ppl:operand", *nodes)
        for n, part in enumerate(parts):
            self.condition(nodes[n], part, n)
        self.variables = outer

    def derived_condition(self, condition: Condition, stem: str = ":") -> str:
        """The node of a condition made of stated ones. Shared parts are written once."""
        pending: list[tuple[Condition, str]] = []
        root = self._derived_node(condition, stem, pending)
        while pending:
            part, node = pending.pop()
            self.out.derive_each(node, "a", _CLASSES[type(part)])
            self.out.derive(node, f"ppl:text {literal(condition_text(part))}")
            if parts := operands(part):
                nodes = {self._derived_node(each, stem, pending): None for each in parts}
                self.out.derive_each(node, "ppl:operand", list(nodes))
        return root

    def _derived_node(self, part: Condition, stem: str, new: list[tuple[Condition, str]]) -> str:
        written = self._written.get(id(part))
        if written is None:
            written = self._written[id(part)] = (part, f"{stem}when:{next(self._ordinals)}")
            new.append(written)
        return written[1]


def state_annotations(
    out: TurtleWriter, subject: str, stem: str, notes: Sequence[Annotation]
) -> None:
    """States the annotations of a subject, on nodes whose names begin with `stem`."""
    if not notes:
        return
    nodes = [f"{stem}:note{index}" for index in range(len(notes))]
    out.link(subject, "ppl:annotation", *nodes)
    for index, (node, note) in enumerate(zip(nodes, notes, strict=True)):
        out.link(node, "a", "ppl:Annotation")
        out.state(node, index=index, key=note.key, text=note.text)
