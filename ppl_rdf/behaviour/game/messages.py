"""Which steps of a game exchange messages and signals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet

from ppl_rdf.behaviour.game.triggers import signals_awaited, thrown
from ppl_rdf.model.sources import MessageEnd, MessageFlow, Procedure, Source
from ppl_rdf.model.steps import Handler, Scope, Start, Step, Task, TriggerKind, Wait

MAX_LISTENERS = 8
"""A signal with more listeners than this is taken to reach each of them at any time."""


class Messaging:
    """The steps of one procedure that exchange messages, and the signals of its whole game."""

    def __init__(self, signals: AbstractSet[str]) -> None:
        self.sends: defaultdict[str, list[MessageEnd]] = defaultdict(list)
        self.receivers: set[str] = set()
        self.served: set[str] = set()  # receivers that also get messages from outside the game
        self.signals = signals  # those that the game delivers

    def hears(self, step: Step) -> bool:
        """Whether the step catches a signal that is thrown in the game."""
        return bool(self.signals) and not self.signals.isdisjoint(signals_awaited(step))


def collaborations(source: Source) -> Sequence[Sequence[Procedure]]:
    """A source's procedures, in groups that messages between their steps hold together."""
    groups = {procedure.id: [procedure] for procedure in source.procedures}
    for flow in source.messages:
        one, other = groups.get(flow.sender.procedure), groups.get(flow.receiver.procedure)
        if flow.sender.step and flow.receiver.step and one and other and one is not other:
            one += other
            groups.update((procedure.id, one) for procedure in other)
    ordered: dict[int, list[Procedure]] = {}
    for procedure in source.procedures:
        ordered.setdefault(id(groups[procedure.id]), []).append(procedure)
    return list(ordered.values())


def messaging_by_pool(
    procedures: Sequence[Procedure], messages: Iterable[MessageFlow]
) -> dict[str, Messaging]:
    """The messaging of each procedure of a game, by its id."""
    signals = _signals(procedures)
    messaging = {procedure.id: Messaging(signals) for procedure in procedures}
    steps = {procedure.id: procedure.chart.by_id for procedure in procedures}
    for flow in messages:
        sender, receiver = flow.sender, flow.receiver
        target = steps.get(receiver.procedure, {}).get(receiver.step)
        if not isinstance(target, (Task, Scope, Wait, Start, Handler)):
            continue
        if sender.step in steps.get(sender.procedure, ()):
            messaging[sender.procedure].sends[sender.step].append(receiver)
            messaging[receiver.procedure].receivers.add(receiver.step)
        else:
            messaging[receiver.procedure].served.add(receiver.step)
    return messaging


def _signals(procedures: Sequence[Procedure]) -> set[str]:
    """The signals that some step throws, but for those with too many listeners."""
    steps = [step for procedure in procedures for step in procedure.chart.steps]
    names = {t.name for step in steps for t in thrown(step) if t.kind is TriggerKind.SIGNAL}
    if not names:
        return names
    listeners = Counter(name for step in steps for name in signals_awaited(step))
    return {name for name in names if listeners[name] <= MAX_LISTENERS}
