"""Messages, signals and escalations: between the procedures of a run, and from outside."""

from ppl_rdf.behaviour.game.moves import Phase
from ppl_rdf.behaviour.game.triggers import listens, thrown
from ppl_rdf.flow.handlers import catchers
from ppl_rdf.model.steps import ProcedureRef, Step, TaskType, TriggerKind, Wait
from ppl_rdf.runs.engine.frames import Frame
from ppl_rdf.runs.engine.state import Execution
from ppl_rdf.runs.step_names import event_names, key
from ppl_rdf.runs.trace import Message


def has_sender(run: Execution, frame: Frame, step: Step) -> bool:
    """Whether a step of some pool in this run, or of a partner, sends to this one."""
    senders = (flow.sender for flow in frame.program.flows_into[step.id] if flow.sender.step)
    pools = [ProcedureRef(frame.procedure.source, each.procedure) for each in senders]
    return any(pool in run.intended or pool in run.partners for pool in pools)


def find(run: Execution, frame: Frame, step: Step) -> Message | None:
    """The oldest message in the inbox that fits a step."""
    if not run.inbox:
        return None
    flows = frame.program.flows_into[step.id]
    names = {*event_names(step), *(key(flow.label) for flow in flows)}
    for message in run.inbox:
        if message.step:
            if (message.procedure, message.step) == (frame.procedure.ref, step.id):
                return message
        elif key(message.name) in names:
            return message
    return None


def take(run: Execution, message: Message | None) -> None:
    """Removes a message, if there is one, from the inbox."""
    if message:
        run.inbox.remove(message)


def post(run: Execution, message: Message) -> None:
    """Puts a message in the inbox, and wakes the steps that wait."""
    run.inbox.append(message)
    run.wake_blocked()


def send(run: Execution, frame: Frame, step: Step, number: int) -> None:
    """Sends and throws all that a step does, but for what the game delivers within the frame."""
    names = [t.name for t in thrown(step) if t.kind is TriggerKind.MESSAGE]
    names += step.message_names
    flows = frame.program.flows_out_of[step.id]
    for flow in flows:
        pool = ProcedureRef(frame.procedure.source, flow.receiver.procedure)
        name = flow.label or next(filter(None, names), str(step))
        run.sent.append(Message(name, TriggerKind.MESSAGE, number, pool, flow.receiver.step))
        if pool in run.intended and flow.receiver.step:
            post(run, run.sent[-1])
    if not flows and (step.task_type is TaskType.SEND or (names and thrown(step))):
        run.sent.append(Message(next(filter(None, names), str(step)), sender=number))
    for trigger in thrown(step):
        if trigger.kind is TriggerKind.SIGNAL:
            run.sent.append(Message(trigger.name, trigger.kind, number))
            broadcast(run, run.sent[-1], frame)
        elif trigger.kind is TriggerKind.ESCALATION:
            _escalate(run, frame, step, Message(trigger.name, trigger.kind, number))


def broadcast(run: Execution, signal: Message, thrower: Frame | None = None) -> bool:
    """Hands a signal to each step that listens just now. Returns whether any does."""
    copies = []
    for frame in run.frames.values():
        for first, *_ in frame.agenda.offers() if frame is not thrower else ():
            listening = isinstance(first.step, Wait) or first.phase is Phase.TRIGGER
            if listening and listens(first.step, signal.name):
                copies.append(signal._replace(procedure=frame.procedure.ref, step=first.step.id))
    for copy in copies:
        post(run, copy)
    return bool(copies)


def _escalate(run: Execution, frame: Frame, step: Step, message: Message) -> None:
    if not catchers(frame.chart, step, message.kind, message.name).escapes:
        return
    while called_from := run.caller(frame):
        frame, task = called_from
        if handlers := catchers(
            frame.chart, run.step_of(task), message.kind, message.name
        ).handlers:
            if any(p in frame.agenda for p in frame.program.layout.stages(handlers[0].id)):
                post(run, message._replace(procedure=frame.procedure.ref, step=handlers[0].id))
                run.wake(frame.number, first=True)
            return
