"""What uses a name: directly, and through the calls and messages that lead there."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from ppl_rdf._util.frozen import replace, value
from ppl_rdf.model.bindings import BindingKind, Usage
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import Atom, condition_variables, operands
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.mentions import step_bindings, step_conditions, step_variables
from ppl_rdf.model.names import fold
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import ProcedureRef, Step, Task
from ppl_rdf.model.terms import Compound, Verbatim
from ppl_rdf.search.assignments import named_agents

KINDS = ("call", *(kind.value for kind in BindingKind), "agent")
_TRAVELLING = (BindingKind.MESSAGE, BindingKind.SIGNAL)


@value()
class Hop:
    """A call, message or signal that leads to a procedure."""

    kind: str
    name: str
    procedure: str

    def __str__(self) -> str:
        if self.kind == "call":
            return f"calls {self.procedure}"
        return f"sends the {self.kind} {self.name} to {self.procedure}"


@value()
class Use:
    """A step that uses a thing, or that leads `through` other procedures to one that does.

    `step` is None for a listener on a whole procedure. `how` are verbs: "reads", "writes".
    """

    kind: str
    name: str
    procedure: Procedure
    step: Step | None
    file: str
    how: tuple[str, ...]
    through: tuple[Hop, ...] = ()
    within: str = ""  # the input in whose value the name was found

    @property
    def line(self) -> int:
        return (self.step or self.procedure).position.line

    def __str__(self) -> str:
        thing = {"call": "", "agent": "the agent "}.get(self.kind, f"the {self.kind} ")
        deed = f"{' and '.join(self.how)} {thing}{self.name}"
        deed = f"has {self.name} in the input {self.within}" if self.within else deed
        deeds = [*map(str, self.through), deed]
        subject = f"{self.procedure.name}: “{self.step}”" if self.step else self.procedure.name
        return f"{subject} {', which '.join(deeds)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "name": self.name,
            "procedure": self.procedure.name,
            "step": str(self.step) if self.step else None,
            "file": self.file,
            "line": self.line,
            "through": [
                {"kind": hop.kind, "name": hop.name, "procedure": hop.procedure}
                for hop in self.through
            ],
            "how": list(self.how),
        }


@value()
class UsesReport:
    """The uses of a name, the direct ones first. If there are none, `near` has names like it."""

    name: str
    uses: Sequence[Use]
    near: Sequence[str] = ()

    def __iter__(self) -> Iterator[Use]:
        return iter(self.uses)

    def __len__(self) -> int:
        return len(self.uses)

    def __str__(self) -> str:
        if not self.uses:
            hint = f" Did you mean {' or '.join(map(repr, self.near))}?" if self.near else ""
            return f"Nothing uses {self.name!r}.{hint}"
        direct = {use.procedure.ref for use in self if not use.through}
        others = {use.procedure.ref for use in self} - direct
        total = f"{len(direct)} {'procedure uses' if len(direct) == 1 else 'procedures use'} it"
        if others:
            total += f" directly, and {len(others)} more through calls and messages"
        return "\n".join([*(f"{use.file}:{use.line}: {use}" for use in self), f"{total}."])

    def to_json(self) -> dict[str, Any]:
        return {"uses": [use.to_json() for use in self]}


class UseIndex:
    """The names that the steps of a catalog use. A library's answers `Library.uses`."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def uses(self, name: str, kind: str | None = None, *, values: bool = True) -> UsesReport:
        """What uses a name, spelt as the engine has it, or has it in an input's value.

        With `values` false, nothing is looked at that an export would not hold.
        """
        if kind is not None and kind not in KINDS:
            raise InputError.at(f"{kind!r} is no kind of use; there are {', '.join(KINDS)}")
        if not (name := name.strip()):
            raise InputError.at("the name is empty")
        bare = name[2:-1].strip() if name.startswith(("${", "#{")) and name[-1] == "}" else name
        found = [use for key in {name, bare} for use in self._exact.get(key, ())]
        found += self._folded.get(fold(name), ())
        if values:
            found += self._in_values(name)
        direct = _merged([use for use in found if kind in (None, use.kind)])
        if not direct:
            from difflib import get_close_matches

            spelt = {fold(key): key for key in self._exact}
            near = [spelt[each] for each in get_close_matches(fold(name), spelt)]
            return UsesReport(name, (), [each for each in near if each != name])
        return UsesReport(name, [*direct, *self._indirect(direct)])

    def _use(self, kind: str, name: str, procedure: Procedure, step: Step | None, how: str) -> Use:
        return Use(kind, name, procedure, step, self._catalog.file(procedure), (how,))

    def _steps(self) -> Iterator[tuple[Procedure, Step]]:
        for procedure in self._catalog.procedures.values():
            yield from ((procedure, step) for step in procedure.chart.steps)

    @cached_property
    def _exact(self) -> Mapping[str, Sequence[Use]]:
        """The uses of what engines name, for whom letter case counts."""
        index = defaultdict(list)
        for procedure in self._catalog.procedures.values():
            for kind, name, usage in procedure.bindings:
                index[name].append(self._use(kind.value, name, procedure, None, usage.value))
        for procedure, step in self._steps():
            for kind, name, usage in step_bindings(step):
                index[name].append(self._use(kind.value, name, procedure, step, usage.value))
            for name, how in variable_uses(procedure, step):
                index[name].append(self._use("variable", name, procedure, step, how))
            for name in _quoted(step)[1]:
                index[name].append(self._use("variable", name, procedure, step, "reads"))
            if isinstance(step, Task) and not step.goal and (called := step.called_element):
                index[called].append(self._use("call", called, procedure, step, "calls"))
        return index

    @cached_property
    def _folded(self) -> Mapping[str, Sequence[Use]]:
        """The uses of what people name: agents, and procedures and actions by their labels."""
        index = defaultdict(list)
        for procedure, step in self._steps():
            for name in _quoted(step)[0]:
                use = self._use("call", name, procedure, step, "quotes")
                index[fold(name.rpartition(".")[2])].append(use)
            if not isinstance(step, Task):
                continue
            for agent in named_agents(self._catalog, procedure, step):
                use = self._use("agent", str(agent), procedure, step, "is done by")
                index[fold(agent.key)].append(use)
            callees = self._catalog.callees(step)
            names = {fold(name) for each in callees for name in (each.name, each.source_id)}
            called = (not step.goal and step.called_element) or str(step.event_type)
            for name in names | ({fold(called)} if step.goal else set()):
                index[name].append(self._use("call", called, procedure, step, "calls"))
        return index

    def _in_values(self, name: str) -> Iterator[Use]:
        for procedure, step in self._steps():
            for held in step.withheld:
                if held.kind == "input" and _holds(held.text, name) and name not in step.reads:
                    yield replace(
                        self._use("input", name, procedure, step, "has"), within=held.name
                    )
                elif held.kind == "unparsed" and _may_use(step, held.text, name):
                    yield self._use("variable", name, procedure, step, "may use")
                elif held.kind != "input" and held.kind in KINDS and held.name == name:
                    yield self._use(held.kind, name, procedure, step, held.text or "reads")

    @cached_property
    def _entries(self) -> "_Entries":
        return _Entries(self._catalog, self._steps())

    def _indirect(self, direct: Sequence[Use]) -> Iterator[Use]:
        """Each step that leads to a use in another procedure, with a shortest way there."""
        for kind in dict.fromkeys(use.kind for use in direct):
            nearest: dict[ProcedureRef, Use] = {}
            for use in direct:
                if use.kind == kind:
                    nearest.setdefault(use.procedure.ref, use)
            listed = {_place(use) for use in direct if use.kind == kind}
            pending = deque(nearest.values())
            heard: _Senders = {}
            while pending:
                reached = pending.popleft()
                for procedure, step, hop in self._entries.of(reached.procedure, heard):
                    file, way = self._catalog.file(procedure), (hop, *reached.through)
                    use = replace(reached, procedure=procedure, step=step, file=file, through=way)
                    if procedure is reached.procedure or _place(use) in listed:
                        continue
                    listed.add(_place(use))
                    yield use
                    if nearest.setdefault(procedure.ref, use) is use:
                        pending.append(use)


_Entry = tuple[Procedure, Step, Hop]
_Senders = dict[tuple[str, str], list[tuple[int, Procedure, Step, str, str]]]


class _Entries:
    """The steps that call each procedure, or send it something."""

    def __init__(self, catalog: Catalog, steps: Iterable[tuple[Procedure, Step]]) -> None:
        self._calls: defaultdict[ProcedureRef, list[_Entry]] = defaultdict(list)
        self._flows: defaultdict[ProcedureRef, list[_Entry]] = defaultdict(list)
        self._awaited: defaultdict[ProcedureRef, set[tuple[str, str]]] = defaultdict(set)
        self._senders: _Senders = {}
        order = count()
        for procedure, step in steps:
            for callee in catalog.callees(step) if isinstance(step, Task) else ():
                hop = Hop("call", callee.source_id or callee.name, callee.name)
                self._calls[callee.ref].append((procedure, step, hop))
            for kind, name, usage in step_bindings(step):
                if kind in _TRAVELLING and usage is Usage.RECEIVES:
                    self._awaited[procedure.ref].add((kind.value, name))
                elif kind in _TRAVELLING:
                    sender = next(order), procedure, step, kind.value, name
                    self._senders.setdefault((kind.value, name), []).append(sender)
        for source in catalog.sources:
            for flow in source.messages:
                origin, receiver = (
                    catalog.procedures[ProcedureRef(source.path, end.procedure)]
                    for end in (flow.sender, flow.receiver)
                )
                if flow.sender.step:
                    hop = Hop("message", flow.label or flow.id, receiver.name)
                    self._flows[receiver.ref].append((origin, origin.chart[flow.sender.step], hop))

    def of(self, receiver: Procedure, heard: _Senders) -> Iterator[_Entry]:
        """Those of one procedure. Of a name in `heard`, only the senders that are left there.

        A search so meets each sender once, however many procedures await what it sends.
        """
        yield from self._calls.get(receiver.ref, ())
        senders = []
        for key in self._awaited.get(receiver.ref, ()):
            left = heard.get(key, self._senders.get(key, []))
            heard[key] = [each for each in left if each[1] is receiver]  # for another to hear
            senders += left
        for _, procedure, step, kind, name in sorted(senders):
            yield procedure, step, Hop(kind, name, receiver.name)
        yield from self._flows.get(receiver.ref, ())


def _place(use: Use) -> tuple[ProcedureRef, str]:
    return use.procedure.ref, use.step.id if use.step else ""


def variable_uses(procedure: Procedure, step: Step) -> Iterator[tuple[str, str]]:
    """The variables in a step's arguments and conditions, and in those of its arcs."""
    reads, writes = step.reads, step.writes
    if isinstance(step, Task) and step.decision:
        reads |= {path.partition(".")[0] for path in step.decision.reads}
        writes |= {path.partition(".")[0] for path in step.decision.writes}
    yield from ((name, "writes") for name in writes)
    yield from ((name, "reads") for name in reads)
    tests = (arc.condition for arc in procedure.chart.outgoing[step.id] if arc.condition)
    tested = {name for test in tests for name in condition_variables(test)}
    for path in tested | (set(step_variables(step)) - writes):
        yield path, "reads"
        if path not in reads:
            yield path.partition(".")[0], "reads"


def _quoted(step: Step) -> tuple[list[str], list[str]]:
    """The actions and the variables inside a step's closures and backquoted terms."""
    terms = [argument.value for argument in step.arguments]
    conditions = step_conditions(step)
    for condition in conditions:
        conditions += operands(condition)
        terms += condition.arguments if isinstance(condition, Atom) else ()
    for term in terms:
        terms += term.arguments if isinstance(term, Compound) else ()
    if not (texts := [term for term in terms if isinstance(term, Verbatim)]):
        return [], []
    from ppl_rdf.languages.spark import mentions

    actions, variables = zip(*map(mentions, texts), strict=True)
    return sorted(set().union(*actions)), sorted(set().union(*variables))


def _may_use(step: Step, script: str, name: str) -> bool:
    """Whether a name is a word of a script, and not already known to be a variable of its step."""
    known = step.reads | step.writes | {h.name for h in step.withheld if h.kind == "variable"}
    return name in script and name not in known and name in re.findall(r"\w+", script)


def _holds(text: str, wanted: str) -> bool:
    """Whether a value has a text in it, and not only as a part of a longer word."""
    return wanted in text and bool(re.search(rf"(?<![\w-]){re.escape(wanted)}(?![\w-])", text))


def _merged(uses: Sequence[Use]) -> list[Use]:
    """One use for each step and kind, in the order of the files."""
    merged: dict[object, Use] = {}
    for use in uses:
        known = merged.setdefault(key := (_place(use), use.kind), use)
        merged[key] = replace(known, how=tuple(sorted({*known.how, *use.how})))
    return sorted(merged.values(), key=lambda use: (use.procedure.source, use.line, use.kind))
