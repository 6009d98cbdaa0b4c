"""Terms, arguments and conditions from their facts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import pyoxigraph as ox

from ppl_rdf.graph.constants import constant_of
from ppl_rdf.graph.reader.descriptions import Descriptions, NameReader, NodeDescription, iri_of
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.writer.formulas import CONDITION_CLASSES
from ppl_rdf.model.conditions import (
    And,
    Answer,
    Atom,
    Coercion,
    Condition,
    Exists,
    ForAll,
    Not,
    OpaqueCondition,
    Or,
    When,
    condition_text,
    condition_variables,
    is_belief,
    operands,
)
from ppl_rdf.model.io import MAX_NESTING
from ppl_rdf.model.iris import Namespace
from ppl_rdf.model.steps import Annotation
from ppl_rdf.model.terms import (
    Argument,
    Compound,
    Constant,
    Direction,
    Parameter,
    Symbol,
    Term,
    Variable,
    Verbatim,
    term_text,
)

_KINDS = frozenset(CONDITION_CLASSES.values())


class Notation(NamedTuple):
    """How conditions are worded. The default knows no language, so it parses and checks nothing.

    `contradicts` tells whether a text, in a source's language, surely says other than a tree.
    `current` gives a stored tree as its text is read today.
    """

    parse: Callable[[str], Condition] = lambda text: OpaqueCondition(text, text=text)
    contradicts: Callable[[str, Condition, str], bool] = lambda text, tree, language: False
    current: Callable[[str, Condition, str], Condition] = lambda text, tree, language: tree


class SourceContext(NamedTuple):
    """What the parts of one source are read with."""

    graph: Descriptions
    names: NameReader
    notation: Notation
    language: str


class FormulaReader:
    """Reads the formulas of one procedure or declaration, whose IRIs begin with `prefix`.

    `undeclared` gathers the variables that someone used and did not list as parameters.
    """

    def __init__(self, context: SourceContext, prefix: str) -> None:
        self.graph, self.names, self._notation, self._language = context
        self.undeclared: dict[str, Parameter] = {}
        self._prefix = prefix
        self._terms: dict[Node, Term] = {}
        self._conditions: dict[Node, Condition] = {}
        self._depth = 0

    def parameter(self, about: NodeDescription) -> Parameter:
        name, iri = about.label, iri_of(about.node)
        if not name:
            raise about.fault("needs an rdfs:label")
        self._terms[about.node] = Variable(name)
        is_first = self.graph.owners.setdefault(about.node, self) is self
        return Parameter(
            name,
            self.names.optional(Namespace.OBJECT_TYPE, about.optional("objectType")),
            about.choice("direction", Direction),
            about.text("role"),
            about.flag("takesRest"),
            about.text("kind"),
            "" if self._is_minted(iri) or not is_first else iri,
            tuple(sorted(str(getattr(each, "value", each)) for each in about.all("offeredValue"))),
        )

    def parameters(self, about: NodeDescription, name: str) -> tuple[Parameter, ...]:
        return tuple(map(self.parameter, self.graph.in_order(about.all(name))))

    def _is_minted(self, iri: str) -> bool:
        return iri.startswith(self._prefix) and ":" in iri[len(self._prefix) :]

    def term(self, node: Node) -> Term:
        if (term := self._terms.get(node)) is None:
            term = self._terms[node] = self._term(self.graph[node])
        elif isinstance(term, Compound):
            self._share(node, bool(term.arguments))
        return term

    def _share(self, node: Node, has_parts: bool) -> None:
        """A tree is written out in full, so sharing at every level would make it exponential."""
        if has_parts and self._depth:
            raise self.graph[node].fault("has parts, and is a part of two formulas; copy it")

    def _term(self, about: NodeDescription) -> Term:
        classes = about.classes
        if "Constant" in classes:
            return _constant(about)
        if "Symbol" in classes:
            return Symbol(about.text("text") or about.label)
        if "Verbatim" in classes:
            return Verbatim(about.text("text"))
        if "Compound" in classes:
            with self._inside(about):
                term = Compound(about.text("functor"), self._values(about))
            if (text := about.text("text")) and text != term_text(term):
                raise _disagreement(about, text, term_text(term))
            return term
        parameter = self.parameter(about)
        if not self._is_minted(iri_of(about.node)):
            self.undeclared[parameter.name] = parameter
        return Variable(parameter.name)

    def arguments(self, about: NodeDescription) -> tuple[Argument, ...]:
        if not (nodes := about.all("argument")):
            return ()
        return tuple(map(self._argument, self.graph.in_order(nodes)))

    def _argument(self, about: NodeDescription) -> Argument:
        if about.index is None:
            raise about.fault("needs a ppl:index")
        about.all("expects")
        value = self.term(about.one("value"))
        return Argument(value, about.text("role"), about.choice("direction", Direction))

    def _values(self, about: NodeDescription) -> tuple[Term, ...]:
        return tuple(argument.value for argument in self.arguments(about))

    def attached(self, about: NodeDescription, name: str) -> Condition | None:
        node = about.optional(name)
        return None if node is None else self.condition(node)

    def condition(self, node: Node) -> Condition:
        if (known := self._conditions.get(node)) is not None:
            self._share(node, bool(operands(known)))
            return known
        about = self.graph[node]
        text = about.text("text")
        kinds = _KINDS.intersection(about.classes)
        if len(kinds) > 1:
            raise about.fault(f"cannot be both a ppl:{' and a ppl:'.join(sorted(kinds))}")
        if kinds:
            with self._inside(about):
                condition = self._tree(about, min(kinds), text)
            if text and self._notation.contradicts(text, condition, self._language):
                raise _disagreement(about, text, condition_text(replace(condition, text="")))
            if not self._depth:
                condition = self._notation.current(text, condition, self._language)
        elif text := text or about.label:
            condition = self._notation.parse(text)
            for name in condition_variables(condition):
                self.undeclared.setdefault(name, Parameter(name))
        else:
            raise about.fault("is a condition, and needs a ppl:text")
        self._conditions[node] = condition
        return condition

    def _tree(self, about: NodeDescription, kind: str, text: str) -> Condition:
        bound = self.parameters(about, "binds") if kind in ("Existential", "Universal") else ()
        parts = tuple(
            self.condition(each.node) for each in self.graph.in_order(about.all("operand"))
        )
        match kind, parts:
            case "Atom", () if predicate := about.text("predicate"):
                coercion = about.choice("coercion", Coercion) or Coercion.NONE
                terms = self._values(about)
                believed = is_belief(predicate, terms, self._language)
                return Atom(predicate, terms, coercion=coercion, is_belief=believed, text=text)
            case "Conjunction", _:
                return And(parts, text=text)
            case "Disjunction", _:
                return Or(parts, text=text)
            case "Negation", (operand,):
                return Not(operand, text=text)
            case "Existential", (operand,):
                return Exists(bound, operand, text=text)
            case "Universal", (operand,):
                return ForAll(bound, operand, text=text)
            case "ConditionalEffect", (test, effect):
                return When(test, effect, text=text)
            case "Answer", ():
                return Answer(about.text("question"), about.text("answer"), text=text)
            case "OpaqueCondition" | "Chosen", ():
                return OpaqueCondition(about.text("expression") or text, text=text)
        raise about.fault(f"does not have the parts that a ppl:{kind} takes")

    @contextmanager
    def _inside(self, about: NodeDescription) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise about.fault(f"holds itself, or is nested more than {MAX_NESTING} deep")
        yield
        self._depth -= 1


def _disagreement(about: NodeDescription, text: str, tree: str) -> Exception:
    return about.fault(
        f"has the ppl:text {text!r}, but its parts say {tree!r}. To keep the parts, remove the "
        "text; to keep the text, put it on a new ppl:Condition that has nothing else"
    )


def _constant(about: NodeDescription) -> Constant:
    node = about.one("literal")
    if not isinstance(node, ox.Literal):
        raise about.fault("needs a literal as its ppl:literal")
    try:
        return constant_of(node)
    except ValueError:
        raise about.fault(f"has the ill-formed ppl:literal {node}") from None


def read_annotations(graph: Descriptions, about: NodeDescription) -> tuple[Annotation, ...]:
    """The annotations of a node, in order."""
    if not (nodes := about.all("annotation")):
        return ()
    return tuple(Annotation(note.text("key"), note.text("text")) for note in graph.in_order(nodes))
