"""Writing single steps as task expressions."""

import re
from collections.abc import Sequence

from ppl_rdf._util.frozen import value
from ppl_rdf.languages.spark.syntax import symbol
from ppl_rdf.languages.spark.writer.expressions import SparkFormulaWriter, StandIn, string
from ppl_rdf.languages.spark.writer.names import Actions
from ppl_rdf.languages.spark.writer.pretty_printer import Layout, box, text_layout, with_comments
from ppl_rdf.model.blocks import Unstructured
from ppl_rdf.model.diagnostics import NOWHERE, Diagnostic, InputError, warning
from ppl_rdf.model.names import Name, collapse, fold
from ppl_rdf.model.sources import Cue, formal_at
from ppl_rdf.model.steps import (
    CueKind,
    End,
    OpaqueStep,
    Operation,
    Outcome,
    Send,
    Step,
    Task,
    TriggerKind,
    Update,
    Wait,
)
from ppl_rdf.model.terms import Argument, Direction, Variable

_NOTES = ("properties", "label", "comment")


def refusal(reason: str, *steps: Step) -> InputError:
    """The error for steps that SPARK-L cannot say."""
    position = steps[0].position if steps else NOWHERE
    return InputError.at(str(Unstructured(reason, steps)), position)


def task_expression(tag: str, *parts: Layout, stacked: bool = False) -> Layout:
    """The layout of `[tag: parts...]`."""
    return box(f"[{tag}:", *parts, closing="]", stacked=stacked)


@value()
class StepWriter:
    """Writes the steps of one procedure."""

    actions: Actions
    spell: SparkFormulaWriter
    diagnostics: list[Diagnostic]

    def warn(self, message: str, step: Step) -> None:
        self.diagnostics.append(warning(message, step.position))

    def described(self, task: Layout, step: Step) -> Layout:
        """A task with the label and comment of its step, for which SPARK-L has only comments."""
        for mark in () if self.actions.native else step.simplifications:
            self.warn(f"{str(step)!r} is only approximated: {mark.reason}", step)
        if step.ad_hoc:
            self.warn(f"{str(step)!r} is only approximated: its ad-hoc steps run once each", step)
        if step.wait_kind:
            declared = f'properties: ["ppl:{step.wait_kind}"]'
            task = box("[", declared, box("seq:", task), closing="]")
        return with_comments(task, "" if isinstance(step, Task) else step.label, step.comment)

    def write(self, step: Step) -> list[Layout]:
        """The task expressions for a step. One that does nothing has none."""
        tasks: list[Layout] = []
        match step:
            case Task():
                tasks = [self.task(step)]
            case Update():
                tasks = [self.update(step)]
            case Send() if step.kind in _NOTES and self.actions.native:
                tasks = [task_expression(key, *text_layout(text)) for key, text in step.annotations]
            case Send() | End():
                tasks = self.throws(step)
            case OpaqueStep(text=text) if self.actions.native:
                tasks = [box("[", *text_layout(text), closing="]")]
            case OpaqueStep():
                raise refusal("what this step does is not known", step)
        return [self.described(tasks[0], step), *tasks[1:]] if tasks else []

    def task(self, task: Task) -> Layout:
        catalog, cues = self.actions.naming.catalog, self.actions.naming.cues
        if task.callee in cues:
            cue = cues[task.callee]
            arguments = self.passed(task, cue)
            call = self.call(
                self.actions.name(cue.event_type, arguments), cue.event_type, arguments
            )
            return with_comments(task_expression("do", call), task.label)
        tag = "achieve" if task.goal is CueKind.ACHIEVE else "do"
        action, label = self.actions.name(task.event_type, task.arguments), ""
        if self.actions.denotes(task.label, task.event_type):
            action = task.label
        elif self.is_relabelled(task, action):
            declaration = catalog.signatures.get(task.event_type)
            keys = [note.key for note in declaration.annotations] if declaration else []
            implemented = catalog.callees(task) or "imp" in keys
            if implemented or not task.kind or symbol(task.label) != task.label:
                label = task.label
            else:
                self.warn(f"the task labelled {task.label} now does that, and not {action}", task)
                action = task.label
        call = self.call(action, task.event_type, task.arguments)
        if label:
            return box("[", box(f"{tag}:", call), f"label: {string(label)}", closing="]")
        return task_expression(tag, call)

    def is_relabelled(self, task: Task, action: str) -> bool:
        """A task's id keeps the action that it was read with, so it tells what was edited."""
        if not self.actions.native:
            return fold(task.label) not in ("", fold(action))
        retyped = task.kind and re.fullmatch(rf"{re.escape(task.label)}-\d+", task.id)
        return not retyped and task.label not in ("", collapse(action), task.event_type.key)

    def passed(self, task: Task, cue: Cue) -> Sequence[Argument]:
        """The arguments of a call by reference, in the order of the callee's parameters."""
        by_role = {argument.role: argument for argument in task.arguments}
        roles = [formal.role for formal in cue.arguments]
        if len(task.arguments) == len(roles) and not by_role.keys() & set(roles):
            return task.arguments
        if any(argument.role not in roles for argument in task.arguments):
            self.warn(f"{str(task)!r} passes data that what it calls has no parameter for", task)
        return [by_role.get(role) or Argument(Variable(role), role) for role in roles]

    def call(self, action: str, event_type: Name, arguments: Sequence[Argument]) -> Layout:
        """Only a cue or a declaration gives modes, but we keep those that a SPARK-L file had."""
        terms = [
            self.spell.term(argument.value, self.own_mode(event_type, index, argument))
            for index, argument in enumerate(arguments)
        ]
        return box(f"({symbol(action)}", *terms, closing=")")

    def own_mode(self, event_type: Name, index: int, argument: Argument) -> Direction | None:
        if not (argument.direction and self.actions.native):
            return None
        formal = formal_at(self.actions.naming.catalog.signatures.get(event_type), index)
        return None if formal and formal.direction is argument.direction else argument.direction

    def update(self, update: Update) -> Layout:
        operation, condition = update.operation, update.condition
        terms = [self.spell.term(argument.value) for argument in update.arguments]
        if operation is Operation.SET:
            if len(terms) != 2:
                raise refusal("'set:' needs a pattern and a value", update)
            return task_expression(operation, *terms)
        if condition is None:
            raise refusal(f"'{operation}:' needs a condition", update)
        fresh = [self.spell.variables(update.fresh)] if operation is Operation.RETRACT_ALL else []
        message = terms if operation is Operation.CONTEXT else []
        return task_expression(operation, *fresh, self.spell.condition(condition), *message)

    def event(self, predicate: StandIn, kind: TriggerKind, name: str) -> Layout:
        return self.spell.stand_in(predicate, string(kind), string(name))

    def awaited(self, wait: Wait) -> Layout | None:
        """The test that a wait waits for, if it waits at all."""
        tests = [
            self.spell.condition(trigger.condition)
            if trigger.condition
            else self.event(StandIn.OCCURRED, trigger.kind, trigger.name or str(wait))
            for trigger in wait.triggers
            if trigger.kind is not TriggerKind.LINK
        ]
        return box("(or", *tests, closing=")") if tests[1:] else next(iter(tests), None)

    def after_wait(self, wait: Wait) -> list[Layout]:
        """Uses up an event, so that the next wait for it does wait."""
        return [
            task_expression("retract", self.event(StandIn.OCCURRED, t.kind, t.name or str(wait)))
            for t in wait.triggers
            if t.kind is not TriggerKind.LINK and not t.condition
        ]

    def throws(self, step: Send | End) -> list[Layout]:
        tasks, reasons = [], [self.spell.term(argument.value) for argument in step.arguments[:1]]
        fails = isinstance(step, End) and step.outcome is Outcome.FAILURE
        for trigger in step.triggers:
            if trigger.kind is TriggerKind.FAILURE and fails:
                reasons[:0] = [string(trigger.name)] if trigger.name else []
            elif trigger.kind is not TriggerKind.LINK:
                sent = self.event(StandIn.SENT, trigger.kind, trigger.name or str(step))
                tasks.append(task_expression("conclude", sent))
        if not fails:
            return tasks
        if self.actions.native and not reasons and step.kind in ("fail", "or", "try"):
            return [*tasks, task_expression(step.kind)]
        return [
            *tasks,
            task_expression("fail", reasons[0] if reasons else string(f"failed at {step}")),
        ]
