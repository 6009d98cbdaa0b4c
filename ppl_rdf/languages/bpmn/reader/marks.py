"""What a flow node says about control flow that the model does not hold."""

from collections.abc import Iterator, Sequence

from ppl_rdf.languages.bpmn.reader.definitions import Definitions, is_true
from ppl_rdf.languages.bpmn.vocabulary import OMITS, OMITTED_RULES
from ppl_rdf.languages.xml import Element
from ppl_rdf.model.simplifications import Bias, Simplification, in_order
from ppl_rdf.model.sources import ProcessEngine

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

_WITHOUT_LOOPS = (ProcessEngine.CAMUNDA_7, ProcessEngine.CAMUNDA_8, ProcessEngine.FLOWABLE)
_TESTING = ("exclusiveGateway", "inclusiveGateway")
_SKIPPED_FLOWS = "../*[@sourceRef = $id][@*[local-name() = 'skipExpression']]"


def marks(
    definitions: Definitions, node: Element, words: Sequence[str]
) -> tuple[Simplification, ...]:
    """The marks of a flow node. The `words` are its kind, and then the keys of its annotations."""
    found = [_BY_WORD[word] for word in words if word in _BY_WORD]
    found += [OMITTED_RULES] if "rules" in node.get(OMITS, "").split() else []
    for child in node:
        if definitions.tags[child.tag] not in ("incoming", "outgoing"):
            found += _of_child(definitions, child)
    if definitions.engine is ProcessEngine.FLOWABLE and words[0] in _TESTING:
        skipped = node.xpath(_SKIPPED_FLOWS, id=node.get("id", ""))
        found += [_FORCED_FLOW] if skipped else []
    return in_order(found) if found else ()


def _of_child(definitions: Definitions, child: Element) -> Iterator[Simplification]:
    match definitions.tags[child.tag]:
        case "multiInstanceLoopCharacteristics" if child.get("behavior", "All") != "All":
            named = child.get("noneBehaviorEventRef") or child.get("oneBehaviorEventRef")
            if named or list(definitions.children(child, "complexBehaviorDefinition")):
                yield _ROUND_EVENTS
        case "standardLoopCharacteristics" if definitions.engine in _WITHOUT_LOOPS:
            process = next(child.iterancestors("{*}process"), child)
            if is_true(process.get("isExecutable")):
                yield _IGNORED_LOOP
        case "terminateEventDefinition":
            if any(
                str(k).endswith("}terminateMultiInstance") and is_true(str(v))
                for k, v in child.items()
            ):
                yield _ALL_ROUNDS
