"""Comparing the models of two libraries. Positions, ids and layout are not compared."""

import re
from collections import Counter
from collections.abc import Iterator

from ppl_rdf.diff.attributes import (
    Attribute,
    Meanings,
    declaration_attributes,
    differences,
    procedure_attributes,
    source_attributes,
    step_attributes,
)
from ppl_rdf.diff.change import Change
from ppl_rdf.diff.correspondence import Correspondence, pair_procedures, pair_steps
from ppl_rdf.diff.decisions import decision_changes
from ppl_rdf.diff.order import (
    OrderChange,
    Version,
    arc_changes,
    flow_order_changes,
    gateway_changes,
    neighbours,
    nesting_changes,
    order_changes,
    place_changes,
)
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.conditions import condition_text
from ppl_rdf.model.mentions import step_conditions
from ppl_rdf.model.sources import MessageEnd, Procedure, Source
from ppl_rdf.model.steps import End, Gateway, Outcome, Start, Step, Task, Update
from ppl_rdf.model.terms import term_text

# What each step and procedure of an old source, by that source's path, is in the new version.
_Endpoints = dict[tuple[str, MessageEnd], MessageEnd]


def model_changes(old: Catalog, new: Catalog, *, values: bool) -> list[Change]:
    """All that changed. What only one language can say is compared only within it."""
    meanings = Meanings(values)
    procedures = pair_procedures(old.procedures.values(), new.procedures.values())
    changes = [
        Change(kind, f'{kind} procedure "{each.name}"', "", catalog.file(each), each.position.line)
        for kind, catalog, some in (
            ("removed", old, procedures.removed),
            ("added", new, procedures.added),
        )
        for each in some
    ]
    rank = {ref: n for n, ref in enumerate(new.procedures)}
    same: _Endpoints = {}
    for before, after in sorted(procedures.pairs, key=lambda pair: rank[pair[1].ref]):
        if before == after and _spellings(old, before) == _spellings(new, after):
            steps = {step: step for step in before.chart.by_id}
        else:
            comparison = _Comparison(old, before, new, after, meanings)
            changes += comparison.changes()
            steps = dict(comparison.old.same)
        if old.by_path[before.source].messages:
            for step, partner in (("", ""), *steps.items()):
                same[before.source, MessageEnd(before.id, step)] = MessageEnd(after.id, partner)
    partners = {before.ref: after for before, after in procedures.pairs}
    for alternatives in old.cued.values():
        kept = [partners[each.ref] for each in alternatives if each.ref in partners]
        if (now := sorted(kept, key=lambda each: rank[each.ref])) != kept:
            text = f"alternatives are now tried in the order {', '.join(p.name for p in now)}"
            changes.append(Change("order", text, "", new.file(now[0]), now[0].position.line))
    changes += (Change(*each) for each in decision_changes(old, new))
    sources = Correspondence(
        (s for s in old.sources if s.language), (s for s in new.sources if s.language)
    )
    sources.by(lambda source: source.path)
    sources.take((old.by_path[a.source], new.by_path[b.source]) for a, b in procedures.pairs)
    sources.by(lambda source: source.language)
    for first, second in sources.pairs:
        if first.language == second.language:
            changes += _source_changes(first, second, same, meanings)
    for kind, some in (("removed", sources.removed), ("added", sources.added)):
        empty = (source for source in some if not source.procedures and not source.decisions)
        changes += [Change(kind, f"{kind} file", file=source.place) for source in empty]
    return changes


def _spellings(catalog: Catalog, procedure: Procedure) -> list[str]:
    """What is compared of a procedure though its equality ignores it: how its names are spelt."""
    actions = (each.event_type for each in (procedure.cue, *procedure.chart.tasks) if each)
    names = (procedure.pool, *actions, *(each.object_type for each in procedure.parameters))
    return [catalog.by_path[procedure.source].language, *map(str, names)]


class _Comparison:
    """Two versions of one procedure."""

    def __init__(
        self, old: Catalog, before: Procedure, new: Catalog, after: Procedure, meanings: Meanings
    ) -> None:
        self.before, self.after, self.meanings = before, after, meanings
        self.old_file, self.new_file = old.file(before), new.file(after)
        self.native = old.by_path[before.source].language == new.by_path[after.source].language
        self.steps = pair_steps(before.chart, after.chart)
        self.old = Version(before.chart, {a.id: b.id for a, b in self.steps.pairs}, meanings)
        self.new = Version(after.chart, {b.id: b.id for _, b in self.steps.pairs}, meanings, True)
        self.by_key = {self.old.key(s.id): s for s in before.chart.steps} | dict(after.chart.by_id)

    def changes(self) -> list[Change]:
        before, after = self.before, self.after
        remarks = []
        if before.name != after.name:
            remarks.append(OrderChange("renamed", f'renamed from "{before.name}"', ""))
        attributes = [
            procedure_attributes(p, self.meanings, native=self.native) for p in (before, after)
        ]
        remarks += [
            OrderChange(name.split()[0], text, "") for name, text in differences(*attributes)
        ]
        comings = [*self._unpaired("removed", self.old), *self._unpaired("added", self.new)]
        versions = self.old, self.new, self.name
        order = [*order_changes(*versions), *place_changes(*versions)]
        order += gateway_changes(*versions, alone=not order and not comings)
        if self.native:
            order += nesting_changes(*versions)
        if self.native and not order and not comings:  # else these would say it again, less plainly
            order = list(arc_changes(*versions))
            order += self._unpaired("removed", self.old, plumbing=True)
            order += self._unpaired("added", self.new, plumbing=True)
        if self.native and after.orders_flows:
            order += flow_order_changes(*versions)
        for first, second in self.steps.pairs:
            remarks += self._step_changes(first, second)
        return sorted(map(self._placed, [*remarks, *comings, *order]), key=lambda c: c.line)

    def name(self, key: str) -> str:
        step = self.by_key[key]
        if isinstance(step, Task) and step.label:
            return f'"{step.label}"'
        kind = re.sub("(?<=.)(?=[A-Z])", " ", type(step).__name__).lower()
        said = [
            *(term_text(a.value) for a in step.arguments),
            *map(condition_text, step_conditions(step)),
        ]
        if isinstance(step, Update):
            return " ".join([f"{step.operation}:", *said])
        return " ".join([kind, f'"{step.label}"'] if step.label else [kind, *(said or [step.id])])

    def _unpaired(
        self, kind: str, version: Version, *, plumbing: bool = False
    ) -> Iterator[OrderChange]:
        unpaired = self.steps.added if version is self.new else self.steps.removed
        steps = [step for step in unpaired if _is_plumbing(step) is plumbing]
        other = self.old if version is self.new else self.new
        places = neighbours(version, other, self.name) if steps else {}
        for step in steps:
            key = version.key(step.id)
            noun = "task " if isinstance(step, Task) and step.label else ""
            yield OrderChange(kind, f"{kind} {noun}{self.name(key)}{places.get(key, '')}", key)

    def _step_changes(self, first: Step, second: Step) -> Iterator[OrderChange]:
        if not self.native and _is_plumbing(second):
            return
        name = self.name(second.id)
        if first.label != second.label and (self.native or isinstance(first, Task)):
            yield OrderChange("renamed", f'renamed "{first.label}" to "{second.label}"', second.id)
        for attribute, text in differences(
            step_attributes(first, self.before, self.meanings, native=self.native),
            step_attributes(second, self.after, self.meanings, native=self.native),
        ):
            yield OrderChange(attribute, f"{name}: {text}", second.id)

    def _placed(self, remark: OrderChange) -> Change:
        line = self.by_key.get(remark.step, self.after).position.line
        file = self.old_file if remark.kind == "removed" else self.new_file
        ids = (self.by_key[remark.step].id,) if remark.step in self.by_key else ()
        return Change(remark.kind, remark.text, self.after.name, file, line, ids)


def _is_plumbing(step: Step) -> bool:
    """Whether a step only shapes the flow, so that links tell what it does."""
    if isinstance(step, Start | End):
        return not step.triggers and getattr(step, "outcome", Outcome.SUCCESS) is Outcome.SUCCESS
    return isinstance(step, Gateway)


def _source_changes(
    old: Source, new: Source, same: _Endpoints, meanings: Meanings
) -> Iterator[Change]:
    for name, text in differences(
        source_attributes(old, meanings), source_attributes(new, meanings)
    ):
        yield Change(name, text, file=new.place)
    declared = Correspondence(old.declarations, new.declarations)
    declared.by(lambda each: (each.declares, each.name.key), unique=False)
    for kind, file, some in (
        ("removed", old.place, declared.removed),
        ("added", new.place, declared.added),
    ):
        for each in some:
            text = f"{kind} {each.kind or each.declares} {each.name}"
            yield Change(kind, text, "", file, each.position.line)
    for pair in declared.pairs:
        for name, text in differences(*(declaration_attributes(each, meanings) for each in pair)):
            subject = f"{pair[1].kind or pair[1].declares} {pair[1].name}"
            yield Change(name, f"{subject}: {text}", "", new.place, pair[1].position.line)
    before, after = _listed(old, same, meanings), _listed(new, {}, meanings)
    for kind, file, some_of in (
        ("removed", old.place, before - after),
        ("added", new.place, after - before),
    ):
        yield from (Change(kind, f"{kind} {item.words}", file=file) for item in some_of)
    if before == after and old.facts != new.facts and old.problem is None:
        yield Change("order", "facts are now found in another order", file=new.place)


def _listed(source: Source, same: _Endpoints, meanings: Meanings) -> Counter[Attribute]:
    """The facts and messages of a source, whose steps may since have got other ids."""
    procedures = {procedure.id: procedure for procedure in source.procedures}

    def end(endpoint: MessageEnd) -> tuple[MessageEnd, str]:
        procedure = procedures[endpoint.procedure]
        step = procedure.chart[endpoint.step] if endpoint.step else None
        words = f'"{step}" of "{procedure.name}"' if step else f'"{procedure.name}"'
        return same.get((source.path, endpoint), endpoint), words

    facts = (meanings.attribute(fact) for fact in source.facts)
    found = Counter(Attribute(fact.meaning, f"fact {fact.words}") for fact in facts)
    for message in source.messages:
        (sender, origin), (receiver, goal) = end(message.sender), end(message.receiver)
        label = f' "{message.label}"' if message.label else ""
        found[Attribute((label, sender, receiver), f"message{label} from {origin} to {goal}")] += 1
    return found
