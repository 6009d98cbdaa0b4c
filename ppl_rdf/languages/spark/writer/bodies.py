"""Writing a chart's blocks as a task expression. What SPARK-L cannot say is refused."""

from collections.abc import Sequence

from ppl_rdf._util.frozen import replace
from ppl_rdf.flow.structure import recover
from ppl_rdf.languages.spark.reader.tasks import MEMBER
from ppl_rdf.languages.spark.writer.early_ends import without_early_ends
from ppl_rdf.languages.spark.writer.expressions import StandIn, string
from ppl_rdf.languages.spark.writer.pretty_printer import Layout, box, hanging, with_comments
from ppl_rdf.languages.spark.writer.statements import StepWriter, refusal, task_expression
from ppl_rdf.model.blocks import (
    Block,
    Branch,
    Catch,
    Choice,
    Loop,
    Nested,
    Parallel,
    Series,
    Try,
    Unstructured,
    early_end,
    items_of,
)
from ppl_rdf.model.charts import Chart
from ppl_rdf.model.conditions import TRUE, Answer, Atom, Condition, condition_text
from ppl_rdf.model.steps import (
    End,
    Gateway,
    Mode,
    Repeat,
    Repetition,
    Scope,
    Step,
    Task,
    Trigger,
    TriggerKind,
    Wait,
)

MAX_COPIES = 64
"""A loop that tests last is written with its body twice, so nested ones double and double."""


def write_body(chart: Chart, steps: StepWriter) -> Layout:
    """A chart as a task expression.

    Raises `InputError`, naming the steps, if SPARK-L cannot say what the chart does.
    """
    block = recover(chart)
    if isinstance(block, Unstructured):
        raise refusal(block.reason, *block.steps)
    return _BlockWriter(steps).body(block)


def _sequence(tasks: Sequence[Layout]) -> Layout:
    if len(tasks) == 1:
        return tasks[0]
    return task_expression("seq", *tasks, stacked=True) if tasks else "[]"


def _cases(tag: str, cases: Sequence[tuple[Layout, Layout]]) -> Layout:
    return task_expression(tag, *(hanging(*case) for case in cases), stacked=True)


def _is_guard(block: Block, kind: str) -> bool:
    return isinstance(block, Nested) and block.scope.kind == kind and not block.scope.repeat


def _catches_all(block: Try) -> bool:
    return [catch.handler.triggers for catch in block.catches] == [(Trigger(TriggerKind.FAILURE),)]


class _BlockWriter:
    def __init__(self, steps: StepWriter) -> None:
        self.steps, self.spell = steps, steps.spell
        self.copies = 1

    def body(self, block: Block) -> Layout:
        """The whole of a procedure or a scope."""
        return self.task(self.settled(block))

    def settled(self, block: Block) -> Block:
        end = early_end(block)
        if end and (moved := without_early_ends(block)) != block:
            message = f"what {str(end)!r} skips is written in each branch that does not end there"
            self.steps.warn(f"SPARK-L cannot end early, so {message}", end)
            return moved
        return block

    def task(self, block: Block) -> Layout:
        return _sequence(self.series(items_of(block)))

    def series(self, items: Sequence[Block]) -> list[Layout]:
        tasks: list[Layout] = []
        index = 0
        while index < len(items):
            item, index = items[index], index + 1
            if isinstance(item, Wait) and (test := self.steps.awaited(item)):
                body = self.steps.after_wait(item)
                if not body and index < len(items) and not isinstance(items[index], Wait):
                    index += 1
                    body = self.block(items[index - 1])
                tasks.append(self.steps.described(_cases("wait", [(test, _sequence(body))]), item))
            else:
                tasks += self.block(item)
        return tasks

    def block(self, block: Block) -> list[Layout]:
        match block:
            case Series(items):
                return self.series(items)
            case Choice(Gateway(mode=Mode.DEFERRED)):
                return [self.deferred(block)]
            case Choice(Gateway(mode=Mode.INCLUSIVE), (_, _, *_)):
                return self.inclusive(block)
            case Choice():
                return [self.steps.described(self.exclusive(block), block.gateway)]
            case Parallel(gateway, branches):
                tasks = [self.task(branch) for branch in branches]
                forked = task_expression("parallel", *tasks, stacked=True)
                return [self.steps.described(forked, gateway)]
            case Loop():
                return self.loop(block)
            case Try():
                return [self.attempt(block)]
            case Task(repeat=Repeat() as repeat):
                return self.repeated(block, repeat, replace(block, repeat=None))
            case Nested(Scope(repeat=Repeat() as repeat) as scope, body):
                return self.repeated(scope, repeat, Nested(replace(scope, repeat=None), body))
            case Nested(scope, body):
                return [self.steps.described(self.scope(scope, body), scope)]
            case _:
                return self.steps.write(block)

    def scope(self, scope: Scope, body: Block) -> Layout:
        if scope.kind == "contiguous":
            return task_expression(
                scope.kind, *self.series(items_of(self.settled(body))), stacked=True
            )
        if scope.kind in ("try", "tryexcept"):
            return _cases(scope.kind, [(self.body(body), "[]")])
        return self.body(body)

    def test(self, condition: Condition | None, step: Step, branch: str) -> Layout:
        if condition is None:
            return self.spell.stand_in(StandIn.CHOSEN, string(str(step)), string(branch))
        return self.spell.condition(condition)

    def branch_test(self, choice: Choice, branch: Branch, number: int) -> Layout:
        first = next(iter(items_of(branch.body)), None)
        named = isinstance(first, Step) and first.label
        return self.test(
            branch.condition, choice.gateway, f"{number}: {named}" if named else str(number)
        )

    def exclusive(self, choice: Choice) -> Layout:
        branches = list(choice.branches)
        if choice.gateway.kind == "or" and not any(branch.condition for branch in branches):
            return task_expression("or", *(self.task(b.body) for b in branches), stacked=True)
        if not choice.ranked:
            branches.sort(key=lambda branch: (branch.otherwise, branch.condition is None))
        final = branches[-1]
        # Labels such as "yes" and "no" are meant to cover all cases, and tests might not.
        exhaustive = (
            final.otherwise or final.condition is None or isinstance(final.condition, Answer)
        )
        cases = [
            (self.branch_test(choice, branch, number), self.task(branch.body))
            for number, branch in enumerate(branches[:-1] if exhaustive else branches, 1)
        ]
        if exhaustive and not (isinstance(final.body, End) and final.body.kind == "select"):
            remark = condition_text(final.condition) if final.condition else ""
            cases.append((with_comments("(True)", remark), self.task(final.body)))
        return _cases("select", cases)

    def inclusive(self, choice: Choice) -> list[Layout]:
        """All tests are made first, since a branch could change what another one tests."""
        tests, taken, tasks = [], [], []
        default: list[tuple[Layout, Layout]] = []
        for number, branch in enumerate(choice.branches, 1):
            body = self.task(branch.body)
            if branch.otherwise:
                default = [("(True)", body)]
            elif branch.condition == TRUE and not choice.gateway.id:
                taken.append("(True)")
                tasks.append(body)
            else:
                flag = self.spell.new_variable("take")
                test = self.branch_test(choice, branch, number)
                tests.append(
                    _cases("select", [(test, f"[set: {flag} 1]"), ("(True)", f"[set: {flag} 0]")])
                )
                taken.append(f"(= {flag} 1)")
                tasks.append(_cases("select", [(taken[-1], body), ("(True)", "[]")]))
        together = task_expression("parallel", *tasks, stacked=True)
        return [*tests, _cases("select", [(box("(or", *taken, closing=")"), together), *default])]

    def deferred(self, choice: Choice) -> Layout:
        cases = []
        for branch in choice.branches:
            first, *rest = items = items_of(branch.body)
            if isinstance(first, Wait) and (test := self.steps.awaited(first)):
                tasks = self.steps.after_wait(first) + self.series(rest)
            else:
                step = first.guard if isinstance(first, Try) else first
                if not isinstance(step, Task):
                    raise refusal("a branch does not begin with what it waits for", choice.gateway)
                test = self.steps.event(StandIn.OCCURRED, TriggerKind.MESSAGE, str(step))
                tasks = [task_expression("retract", test), *self.series(items)]
            if branch.condition:
                test = box("(and", self.spell.condition(branch.condition), test, closing=")")
            cases.append((test, _sequence(tasks)))
        return self.steps.described(_cases("wait", cases), choice.gateway)

    def loop(self, loop: Loop) -> list[Layout]:
        gateway = loop.gateway
        before = self.copy(loop.before, gateway)
        body = _sequence(self.series(items_of(loop.body)) + self.copy(loop.before, gateway))
        repeated = self.round("while", gateway, self.test(loop.condition, gateway, "again"), body)
        return [*before, self.steps.described(repeated, gateway)]

    def copy(self, block: Block, loop: Step) -> list[Layout]:
        """What comes before a loop's test. A variable is set only once, so copies share none."""
        if block == Series():
            return []
        self.copies *= 2
        if self.copies > MAX_COPIES:
            raise refusal("too many loops that test last are nested here", loop)
        message = f"the steps before the test of {str(loop)!r} are written twice"
        self.steps.warn(f"SPARK-L's loops test first, so {message}", loop)
        tasks = self.series(items_of(block))
        self.copies //= 2
        return tasks

    def round(self, tag: str, step: Step, test: Layout, body: Layout, extra: str = "") -> Layout:
        variables = " ".join(filter(None, [*map(self.spell.variable, step.fresh), extra]))
        return hanging(box(f"[{tag}: [{variables}]", test), body, closing="]")

    def repeated(self, step: Task | Scope, repeat: Repeat, once: Block) -> list[Layout]:
        repetition, condition = repeat.repetition, repeat.condition
        gateway = Gateway(id=str(step), fresh=step.fresh, position=step.position)
        if repetition is Repetition.WHILE:
            return self.loop(Loop(gateway, condition, body=once))
        if repetition is Repetition.DO_WHILE:
            return self.loop(Loop(gateway, condition, before=once))
        body = self.task(once)
        tag = "forall" if repetition is Repetition.EACH else "forallp"
        is_forin = step.kind == "forin" and repetition is Repetition.EACH
        match condition:
            case Atom(name, (pattern, items)) if name == MEMBER and is_forin:
                collected = [self.spell.term(argument.value) for argument in step.arguments]
                head = box("[forin:", self.spell.term(pattern), self.spell.term(items))
                return [hanging(head, body, *collected, closing="]")]
        if condition and (self.steps.actions.native or step.fresh):
            return [self.round(tag, step, self.spell.condition(condition), body)]
        variable = self.spell.new_variable("round")
        test = self.spell.stand_in(StandIn.ROUND, string(str(step)), variable)
        remark = condition_text(condition) if condition else ""
        return [with_comments(self.round(tag, step, test, body, variable), remark)]

    def guard(self, guard: Task | Nested) -> Layout:
        if isinstance(guard, Nested) and (_is_guard(guard, "try") or _is_guard(guard, "tryexcept")):
            return self.body(guard.body)
        return self.task(guard)

    def attempt(self, block: Try) -> Layout:
        if not _catches_all(block):
            first = (self.guard(block.guard), self.task(block.then))
            catches = sorted(
                block.catches, key=lambda c: not any(t.name for t in c.handler.triggers)
            )
            return _cases("tryexcept", [first, *(case for c in catches for case in self.caught(c))])
        cases = []
        rest: Block = block
        while isinstance(rest, Try) and _catches_all(rest):
            cases.append((self.guard(rest.guard), self.task(rest.then)))
            rest = rest.catches[0].body
        match items_of(rest):
            case (Nested() as guard, *then) if _is_guard(guard, "try"):
                cases.append((self.guard(guard), _sequence(self.series(then))))
            case _:
                cases.append(("[]", self.task(rest)))
        return _cases("try", cases)

    def caught(self, catch: Catch) -> list[tuple[Layout, Layout]]:
        triggers = catch.handler.triggers
        if not triggers or any(trigger.kind is not TriggerKind.FAILURE for trigger in triggers):
            raise refusal("only a failure can interrupt a task in SPARK-L", catch.handler)
        body = self.task(catch.body)
        return [(self.pattern(trigger), body) for trigger in triggers]

    def pattern(self, trigger: Trigger) -> Layout:
        if trigger.pattern is not None:
            return self.spell.term(trigger.pattern)
        return string(trigger.name) if trigger.name else self.spell.new_variable("_failure")
