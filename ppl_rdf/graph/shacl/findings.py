"""The results of a SHACL report, each traced to its step, file and line."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import pyoxigraph as ox

from ppl_rdf.graph.curies import local_name
from ppl_rdf.graph.syntaxes import quads
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import PPL, RDF, RDFS, SH
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import literal
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, Position, Severity
from ppl_rdf.model.iris import parts_prefix

_SEVERITIES = {f"{SH}Warning": Severity.WARNING, f"{SH}Info": Severity.NOTE}
# The properties that lead from a step, arc or declaration down to its parts.
_PARTS = ("argument", "value", "condition", "precondition", "effect", "operand", "trigger")
_OWNING = {PPL + name for name in (*_PARTS, "cue", "parameter", "formal", "annotation", "fact")}


@dataclass(frozen=True, order=True)
class ValidationResult:
    """One result of a SHACL validation.

    `about` says in words which step it is; `focus` and `shape` are IRIs.
    """

    file: str
    line: int
    about: str
    message: str
    severity: Severity
    focus: str
    shape: str
    value: str
    turtle: str = field(repr=False, compare=False)

    @property
    def diagnostic(self) -> Diagnostic:
        message = f"{self.about}: {self.message}"
        return Diagnostic(self.severity, message, Position(self.line), self.file)

    def __str__(self) -> str:
        return str(self.diagnostic)


def read_findings(report: str, facts: TurtleGraph, catalog: Catalog) -> Iterator[ValidationResult]:
    """The results of a report in Turtle, which an engine made from these facts."""
    results = Triples(ox.parse(report, ox.RdfFormat.TURTLE, lenient=True))
    focused = {n for about in results.about.values() for n in about.get(f"{SH}focusNode", ())}
    data = _surroundings(focused, facts)
    files = {path: source.place for path, source in catalog.by_path.items()}
    graphs = [s.file for s in catalog.sources if s.triples]
    for node in results.subjects(f"{RDF}type", ox.NamedNode(f"{SH}ValidationReport")):
        for result in results.objects(node, f"{SH}result"):
            focus = results.object(result, f"{SH}focusNode")
            owner = _owner(data, focus)
            step = data.object(owner, f"{PPL}from") or data.object(owner, f"{PPL}before") or owner
            procedure = data.object(step, f"{PPL}inProcedure") or step
            path = data.text(data.object(procedure, f"{PPL}source") or procedure, f"{PPL}path")
            line = data.text(owner, f"{PPL}line") or data.text(step, f"{PPL}line")
            shape = results.object(result, f"{SH}sourceShape")
            yield ValidationResult(
                file=files.get(path, path) or (graphs[0] if len(graphs) == 1 else ""),
                line=int(line) if line.isdecimal() else 0,
                about=_describe(data, owner, procedure) + _particulars(data, focus),
                message=_message(results, result),
                severity=_SEVERITIES.get(
                    results.text(result, f"{SH}resultSeverity"), Severity.ERROR
                ),
                focus=results.text(result, f"{SH}focusNode"),
                shape=shape.value if isinstance(shape, ox.NamedNode) else "",
                value=results.text(result, f"{SH}value"),
                turtle=_inline(results, result, "    "),
            )


def _surroundings(nodes: Collection[Node], facts: TurtleGraph) -> Triples:
    """The facts of the sources that some nodes are parts of, and all that are of no source.

    That is all of them if any node is not named after its source, or is not described there.
    """
    graphs = {section.prefix: section.graph for section in facts.sections if section.prefix}

    def graph_of(iri: str) -> str | None:
        inside = iri[: max(iri.rfind("#"), iri.rfind("/")) + 1]
        return graphs.get(parts_prefix(iri)) or graphs.get(inside)

    wanted = {graph_of(node.value) if isinstance(node, ox.NamedNode) else None for node in nodes}
    if None not in wanted:
        near = [each for each in facts.sections if each.graph in wanted or not each.prefix]
        data = Triples(quads(TurtleGraph(facts.base, near)))
        if all(data.objects(node, f"{RDF}type") for node in nodes):
            return data
    return Triples(quads(facts))


def unused_shape_warning(shape: str, file: str) -> ValidationResult:
    """The warning that a shape checked nothing, which no engine reports."""
    message = "has no focus node, so it checks nothing. Correct its target, or remove it."
    return _shape_warning(shape, file, message)


def idle_switch_warning(switch: ox.Quad, file: str) -> ValidationResult:
    """The warning that a shape has "1" where SHACL heeds only `true`."""
    shape = switch.subject.value if isinstance(switch.subject, ox.NamedNode) else ""
    message = f'has sh:{local_name(switch.predicate.value)} "1", which SHACL ignores. Write true.'
    return _shape_warning(shape, file, message)


def _shape_warning(shape: str, file: str, message: str) -> ValidationResult:
    about = f"shape {local_name(shape)}".strip()
    return ValidationResult(file, 0, about, message, Severity.WARNING, "", shape, "", turtle="")


def _owner(data: Triples, node: Node | None) -> Node | None:
    """The step, arc, procedure or declaration that a node is, or is a part of."""
    seen = set()
    while node is not None and node not in seen and not data.objects(node, f"{PPL}line"):
        seen.add(node)
        owners = [s for s, via in data.pointing_to.get(node, ()) if via in _OWNING]
        node = min(owners, key=str, default=node)
    return node


def _describe(data: Triples, node: Node | None, procedure: Node | None) -> str:
    def name(each: Node | None) -> str:
        label = data.text(each, f"{RDFS}label")
        return f'"{label}"' if label else re.split("[#/]", str(getattr(each, "value", "")))[-1]

    kinds = [str(getattr(kind, "value", "")) for kind in data.objects(node, f"{RDF}type")]
    ours = sorted(kind.removeprefix(PPL) for kind in kinds if kind.startswith(PPL))
    kind = next((k for k in ours if k not in ("Step", "Event")), "Step" if ours else "Node")
    words = re.sub("(?<=.)(?=[A-Z])", " ", kind).lower() + f" {name(node)}"
    if kind == "Arc":
        ends = [data.object(node, PPL + end) for end in ("from", "to")]
        words = "arc from {} to {}".format(*(name(end) or "nowhere" for end in ends))
    return words if procedure == node else f"{words} in {name(procedure)}"


def _particulars(data: Triples, focus: Node | None) -> str:
    """What a call was given and should have been, which a shape's fixed message cannot say."""

    def label(node: Node | None) -> str:
        return data.text(node, f"{RDFS}label")

    if expected := data.object(focus, f"{PPL}expects"):
        value = data.object(focus, f"{PPL}value")
        given = label(data.object(value, f"{PPL}objectType"))
        return f" ({label(value)} is of type {given}, not {label(expected)})"
    arity, declared = (data.text(focus, PPL + name) for name in ("arity", "declaredArity"))
    return f" ({arity} given, {declared} declared)" if declared and declared != arity else ""


def _message(results: Triples, result: Node) -> str:
    component = results.text(result, f"{SH}sourceConstraintComponent").removeprefix(SH)
    path = results.object(result, f"{SH}resultPath")
    fallback = f"breaks a {component}" + (f" on {path}" if isinstance(path, ox.NamedNode) else "")
    return " ".join(results.text(result, f"{SH}resultMessage").split()) or fallback


def _inline(results: Triples, node: Node, indent: str, depth: int = 0) -> str:
    """A node in Turtle, with blank nodes nested so that the text has no generated labels."""
    if not isinstance(node, ox.BlankNode):
        return re.sub(f"^<{re.escape(SH)}(\\w+)>$", r"sh:\1", str(node))
    # Engines differ in how much of a blank shape they copy, and a shape may refer to itself.
    about = results.about.get(node, {}) if depth < 50 else {}
    lines = [
        f"{indent}    {_inline(results, ox.NamedNode(predicate), '').replace(f'<{RDF}type>', 'a')} "
        + ("[]" if _is_shape(predicate, o) else _inline(results, o, indent + "    ", depth + 1))
        for predicate, objects in about.items()
        for o in objects
    ]
    return "[\n" + " ;\n".join(sorted(lines)) + f"\n{indent}]" if lines else "[]"


def _is_shape(predicate: str, node: Node) -> bool:
    names = (f"{SH}sourceShape", f"{SH}sourceConstraint")
    return predicate in names and isinstance(node, ox.BlankNode)


def report_turtle(findings: Iterable[ValidationResult]) -> str:
    """The report graph that SHACL specifies."""
    results = [f" ;\n    sh:result {each.turtle}" for each in findings if each.turtle]
    conforms = f"[] a sh:ValidationReport ;\n    sh:conforms {literal(not results)}"
    return f"@prefix sh: <{SH}> .\n\n{conforms}{''.join(results)} .\n"
