"""The facts that say what a step or a procedure is bound to."""

from collections.abc import Iterable

from ppl_rdf.graph.writer.turtle import TurtleWriter, object_list, step_stem
from ppl_rdf.model.bindings import Binding, BindingKind, Usage
from ppl_rdf.model.iris import Namespace
from ppl_rdf.model.mentions import step_bindings
from ppl_rdf.model.steps import Step

_BINDING = Namespace.BINDING
BOUND_CLASSES = {
    BindingKind.TOPIC: "Topic",
    BindingKind.CLASS: "Delegate",
    BindingKind.FORM: "Form",
    BindingKind.DECISION: "DecisionKey",
    BindingKind.MESSAGE: "Message",
    BindingKind.SIGNAL: "Signal",
    BindingKind.ERROR: "Error",
    BindingKind.VARIABLE: "ProcessVariable",
    BindingKind.INPUT: "Input",
}


def state_bindings(out: TurtleWriter, node: str, bindings: Iterable[Binding]) -> None:
    """Ties a step or a procedure to the shared things that it uses."""
    by_usage: dict[Usage, list[str]] = {}
    for binding in bindings:
        by_usage.setdefault(binding.usage, []).append(out.shared(_BINDING, binding.shared))
    about = out.about[node]
    for usage, things in by_usage.items():
        about.append(f"ppl:{usage} {object_list(things)}")


def state_step_bindings(out: TurtleWriter, step: Step, node: str) -> None:
    """States what a step is bound to, and how variables pass through it."""
    if bindings := step_bindings(step):
        state_bindings(out, node, bindings)
    if step.has_listener or step.writes_listed:
        out.state(node, hasListener=step.has_listener, writesListed=step.writes_listed)
    for index, (target, source, kind) in enumerate(step.assignments):
        out.link(node, "ppl:assignment", part := f"{step_stem(step)}:assignment{index}")
        out.link(part, "a", "ppl:VariableMapping")
        out.state(part, targetPath=target, sourcePath=source, computedAs=kind)
    if step.mappings is None:
        return
    out.link(node, "ppl:passesAll", str(step.mappings.passes_all).lower())
    out.state(node, returnsAll=step.mappings.returns_all)
    for side, mappings in (("input", step.mappings.inputs), ("output", step.mappings.outputs)):
        for index, mapping in enumerate(mappings):
            out.link(node, f"ppl:{side}Mapping", part := f"{step_stem(step)}:{side}{index}")
            out.link(part, "a", "ppl:VariableMapping")
            out.state(part, targetPath=mapping.target, sourcePath=mapping.source)
