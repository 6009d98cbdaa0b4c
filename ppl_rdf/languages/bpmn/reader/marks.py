"""What a flow node says about control flow that the model does not hold."""

from collections.abc import Iterable

from ppl_rdf.model.simplifications import Bias, Simplification, in_order

# By a step's kind, or by the key of one of its annotations.
_BY_WORD = {
    "complexGateway": Simplification("a complex gateway is taken as an inclusive one"),
    "adHocSubProcess": Simplification(
        "the steps of an ad-hoc sub-process are taken to run once each"
    ),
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
    "loopCardinality": Simplification(
        "a fixed number of instances is taken as any number", Bias.ADDS
    ),
    "loopMaximum": Simplification("a loop's maximum is not counted", Bias.ADDS),
}
UNATTACHED = Simplification("a boundary event that is attached to nothing is taken as a wait")


def marks(words: Iterable[str]) -> tuple[Simplification, ...]:
    """The marks of a step with this kind and these keys of annotations."""
    return in_order(_BY_WORD[word] for word in words if word in _BY_WORD)
