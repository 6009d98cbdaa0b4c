"""What a flow node says about control flow that the model does not hold."""

from collections.abc import Iterable, Iterator

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.bpmn.reader.contents import attributes_of
from ppl_rdf.languages.bpmn.reader.control import vendor_attribute
from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true
from ppl_rdf.languages.bpmn.vocabulary import OMITS, OMITTED_RULES
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.simplifications import Bias, Simplification, in_order
from ppl_rdf.model.sources import ProcessEngine
from ppl_rdf.model.steps import Annotation, Handler, Start, Step, TriggerKind

# By a step's kind, or by the key of one of its annotations.
_BY_WORD = {
    "complexGateway": Simplification("a complex gateway is taken as an inclusive one"),
    "eventGatewayType": Simplification(
        "a parallel event-based gateway is taken to wait for just one event"
    ),
    "parallelMultiple": Simplification(
        "an event that waits for all its triggers is taken to wait for one"
    ),
    "startQuantity": Simplification("an activity that needs several tokens is taken to need one"),
    "completionQuantity": Simplification(
        "an activity that gives several tokens is taken to give one"
    ),
}
UNATTACHED = Simplification("a boundary event that is attached to nothing is taken as a wait")
_ROUND_EVENTS = Simplification(
    "the events that a multi-instance step throws as its rounds end are left out", Bias.REMOVES
)
_ALL_ROUNDS = Simplification("an end that terminates all rounds is taken to terminate only its own")
_FORCED_FLOW = Simplification(
    "a skipExpression can take a flow whatever its condition says", Bias.REMOVES
)
_IGNORED_LOOP = Simplification("a loop marker is taken to repeat, though this engine ignores it")
_RIVAL = Simplification(
    "an earlier handler for the same code is taken to win, though this one may", Bias.REMOVES
)
_CODED = (TriggerKind.FAILURE, TriggerKind.ESCALATION)

_WITHOUT_LOOPS = (ProcessEngine.CAMUNDA_7, ProcessEngine.CAMUNDA_8, ProcessEngine.FLOWABLE)


def node_marks(node: Element, kind: str, annotations: Iterable[Annotation]) -> list[Simplification]:
    """The marks for a node's kind and its own attributes."""
    found = [_BY_WORD[key] for key, _ in annotations if key in _BY_WORD]
    if kind in _BY_WORD:
        found.append(_BY_WORD[kind])
    found += (OMITTED_RULES[word] for word in node.get(OMITS, "").split() if word in OMITTED_RULES)
    return found


def flow_marks(flows: Iterable[Element]) -> Iterator[Simplification]:
    """The marks of a Flowable gateway that tests these flows."""
    for flow in flows:
        if vendor_attribute(attributes_of(flow), "skipExpression") is not None:
            yield _FORCED_FLOW


def loop_marks(definitions: Definitions, tag: str, loop: Element) -> Iterator[Simplification]:
    """The marks for the loop characteristics of an activity."""
    if tag == "multiInstanceLoopCharacteristics" and loop.get("behavior", "All") != "All":
        named = loop.get("noneBehaviorEventRef") or loop.get("oneBehaviorEventRef")
        if named or definitions.children(loop, "complexBehaviorDefinition"):
            yield _ROUND_EVENTS
    elif tag == "standardLoopCharacteristics" and definitions.engine in _WITHOUT_LOOPS:
        process = next(loop.iterancestors("{*}process"), loop)
        if is_true(process.get("isExecutable")):
            yield _IGNORED_LOOP


def termination_marks(definition: Element) -> Iterator[Simplification]:
    """The marks for a terminate event definition."""
    if is_true(vendor_attribute(attributes_of(definition), "terminateMultiInstance")):
        yield _ALL_ROUNDS


def with_rivals_marked(chart: Chart, engine: ProcessEngine | None) -> Chart:
    """A chart with a mark on each handler that follows one for the same code on the same host.

    BPMN does not say which of them catches. Camunda 7 takes the first for an error.
    """
    marked: dict[str, Step] = {}
    for handlers in chart.handlers.values():
        first: dict[tuple[type, TriggerKind, str], Handler | Start] = {}
        for handler, trigger in ((each, t) for each in handlers for t in each.triggers):
            is_settled = engine is ProcessEngine.CAMUNDA_7 and trigger.kind is TriggerKind.FAILURE
            if trigger.kind in _CODED and not is_settled:
                code = type(handler), trigger.kind, trigger.name
                if first.setdefault(code, handler) is not handler:
                    marks = in_order([*handler.simplifications, _RIVAL])
                    marked[handler.id] = replace(handler, simplifications=marks)
    return Chart(tuple(marked.get(s.id, s) for s in chart.steps), chart.arcs) if marked else chart
