"""What some changes do to behaviour. Each effect is proved, or says that it is unknown."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ppl_rdf._util.frozen import replace
from ppl_rdf.behaviour.verdicts import Verdict
from ppl_rdf.diff.change import Change, listing
from ppl_rdf.diff.correspondence import Correspondence, pair_procedures, pair_steps
from ppl_rdf.languages.files import read_text
from ppl_rdf.model.bindings import BindingKind
from ppl_rdf.model.diagnostics import InputError, errors_in
from ppl_rdf.model.names import Name
from ppl_rdf.model.steps import ProcedureRef, Step, Task

if TYPE_CHECKING:
    from ppl_rdf.behaviour.analysis import Analysis
    from ppl_rdf.behaviour.summary import Summary
    from ppl_rdf.graph.mapping.mappings import UserOntologies
    from ppl_rdf.languages.project import Project
    from ppl_rdf.model.catalog import Catalog
    from ppl_rdf.model.sources import Procedure

_UNRESOLVED = "cannot be checked"
_WORKERS = (BindingKind.TOPIC, BindingKind.CLASS, BindingKind.FORM)


class Side(Protocol):
    """One version of a library."""

    project: Project

    @property
    def catalog(self) -> Catalog: ...

    @property
    def analysis(self) -> Analysis: ...

    @property
    def knowledge(self) -> UserOntologies: ...


def effects(old: Side, new: Side, budget: int) -> Iterator[Change]:
    """The verdicts, rules and tasks that fare differently, and those of which that is unknown."""
    pairing = pair_procedures(old.catalog.procedures.values(), new.catalog.procedures.values())
    decisions = list(old.catalog.decisions.values()) != list(new.catalog.decisions.values())
    moved = {before.ref: after.ref for before, after in pairing.pairs}
    edited = [
        (before, after)
        for before, after in pairing.pairs
        if _control(old.catalog, before, moved) != _control(new.catalog, after, {})
        or (decisions and any(task.decision for task in after.chart.tasks))
    ]
    if edited or pairing.added or pairing.removed:
        analyses = old.analysis.within(budget), new.analysis.within(budget)
        yield from _procedure_effects(*analyses, pairing, edited)
    if decisions:
        yield from _table_effects(old.catalog, new.catalog, budget)
    yield from rule_effects(old, new, budget)


def _control(
    catalog: Catalog, procedure: Procedure, moved: Mapping[ProcedureRef, ProcedureRef]
) -> tuple[object, ...]:
    """All that the runs of a procedure depend on, apart from its callees, which may have moved."""
    source = catalog.by_path[procedure.source]
    pools = source.procedures if source.messages else (procedure,)
    heads = [
        (p.cue, p.precondition, p.parameters, p.bindings, p.engine, p.executable) for p in pools
    ]
    if not procedure.orders_flows:
        return heads, [pool.chart for pool in pools], source.declarations, source.messages
    charts = [([_nameless(catalog, s, moved) for s in p.chart.steps], p.chart.arcs) for p in pools]
    return heads, charts, source.declarations if catalog.signatures else (), source.messages


def _nameless(catalog: Catalog, step: Step, moved: Mapping[ProcedureRef, ProcedureRef]) -> Step:
    """A BPMN step without its label, its notes, and the people and code that do its work."""
    bindings = tuple(each for each in step.bindings if each.kind not in _WORKERS)
    if isinstance(step, Task):
        if not (step.goal or step.event_type in catalog.signatures):  # else it says what is done
            step = replace(step, event_type=Name(""))
        if step.callee:
            callee, *others = (moved.get(ref, ref) for ref in step.candidates)
            step = replace(step, callee=callee, other_callees=tuple(others))
    return replace(step, label="", comment="", lane=None, performers=(), bindings=bindings)


def _procedure_effects(
    old: Analysis,
    new: Analysis,
    pairing: Correspondence[Procedure],
    edited: Sequence[tuple[Procedure, Procedure]],
) -> Iterator[Change]:
    gone = old.call_graph.above(p.ref for p in (*pairing.removed, *(a for a, _ in edited)))
    come = new.call_graph.above(p.ref for p in (*pairing.added, *(b for _, b in edited)))
    before, after = set(gone), set(come)
    pairs = [(a, b) for a, b in pairing.pairs if a.ref in before or b.ref in after]
    was = old.summaries(a for a, _ in pairs)
    now = new.summaries([*(b for _, b in pairs), *pairing.added])
    for first, second in sorted(pairs, key=lambda pair: (pair[1].source, pair[1].position)):
        remarks = [
            *_verdict_effects(new, second, was[first.ref].verdict, now[second.ref].verdict),
            *_task_effects(first, second, was[first.ref], now[second.ref]),
        ]
        yield from (_placed(new.catalog, second, *each) for each in remarks)
    for added in pairing.added:
        for remark in _verdict_effects(new, added, None, now[added.ref].verdict):
            yield _placed(new.catalog, added, *remark)


class _Remark(NamedTuple):
    kind: str
    text: str
    steps: Sequence[str] = ()


def _placed(
    catalog: Catalog, procedure: Procedure, kind: str, text: str, steps: Sequence[str]
) -> Change:
    line = (procedure.chart[steps[0]] if steps else procedure).position.line
    return Change(kind, text, procedure.name, catalog.file(procedure), line, tuple(steps))


def _verdict_effects(
    analysis: Analysis, procedure: Procedure, was: Verdict | None, now: Verdict
) -> Iterator[_Remark]:
    if now is (was or Verdict.SOUND):
        return
    text, steps = f"was {was}, and is now {now}" if was else f"is new, and {now}", []
    if now is not Verdict.SOUND:
        (result,) = analysis.check([procedure]).results
        reasons = [each.message for each in result.problems[:1] if now is Verdict.UNSOUND]
        text = ": ".join([text, *(reasons or result.notes[:1])])
        at_fault = result.problems[0].steps if reasons else ()
        steps = [each.step.id for each in at_fault if each.procedure is procedure]
    yield _Remark("verdict", text, steps)


def _task_effects(old: Procedure, new: Procedure, was: Summary, now: Summary) -> Iterator[_Remark]:
    found: dict[str, list[Task]] = {}
    for before, after in pair_steps(old.chart, new.chart).pairs:
        if isinstance(before, Task) and isinstance(after, Task):
            first, second = _standing(before, was), _standing(after, now)
            if first and second and first != second:
                found.setdefault(f"was {first}, and is now {second}", []).append(after)
    for words, tasks in found.items():
        if len(tasks) > 1:
            words = words.replace("was ", "were ").replace(" is ", " are ")
        names = listing([f'"{task}"' for task in tasks])
        yield _Remark("task", f"{names} {words}", [task.id for task in tasks])
    if not (was.exact and now.exact) or Verdict.UNKNOWN is was.verdict is now.verdict:
        yield _Remark("unknown", "other effects are unknown, since not every run was covered")


def _standing(task: Task, summary: Summary) -> str:
    """Whether a task is in no run, in every successful one, or in between. "" if unknown."""
    if task.id in summary.dead:
        return "dead"
    if not summary.endings.succeeds:  # then no task is optional or mandatory
        return ""
    if task.id in summary.mandatory:
        return "mandatory"
    return "optional" if summary.exact else ""


def _table_effects(old: Catalog, new: Catalog, budget: int) -> Iterator[Change]:
    from ppl_rdf.decisions.check import check_tables

    tables = Correspondence(check_tables(old, budget), check_tables(new, budget))
    tables.by(lambda table: table.decision).by(lambda table: table.decision.id)
    versions = [(a.verdict, b) for a, b in tables.pairs] + [(None, b) for b in tables.added]
    for was, table in versions:
        if (now := table.verdict) is not (was or Verdict.SOUND):
            text = f"was {was}, and is now {now}" if was else f"is new, and {now}"
            text = ": ".join([text, *(each.message for each in table.problems[:1])])
            yield Change("verdict", text, table.name, table.file, table.line)


class _Ruling(NamedTuple):
    text: str
    verdict: str
    reason: str
    file: str
    line: int


def rule_texts(side: Side) -> dict[str, str]:
    """The text of each of a version's rule files."""
    return {file: read_text(file) for file in side.project.rules}


def rule_effects(old: Side, new: Side, budget: int) -> Iterator[Change]:
    """The rules that came, went or were reworded, and those whose verdict changed."""
    before, after = (_rulings(side, budget) if side.project.rules else {} for side in (old, new))
    for name in {**before, **after}:
        was, now = before.get(name), after.get(name)
        if now is None:
            gone = before[name]
            yield Change("rule", f'rule "{name}" was removed', "", gone.file, gone.line)
            continue
        state = _STATES[now.verdict][1] + (f": {now.reason}" if now.reason else "")
        if was is None or was.text != now.text:
            text = f"{'was reworded' if was else 'is new'}, and {state}"
        elif was.verdict != now.verdict:
            text = f"{_STATES[was.verdict][0]}, and now {state}".replace("now is", "is now", 1)
        elif now.verdict == "unknown":
            yield Change("unknown", f'rule "{name}" is unknown in both', "", now.file, now.line)
            continue
        else:
            continue
        yield Change("rule", f'rule "{name}" {text}', "", now.file, now.line)


_STATES = {
    "holds": ("held", "holds"),
    "broken": ("was broken", "is broken"),
    "unknown": ("was unknown", "is unknown"),
    "skipped": ("was skipped", "is skipped"),
    _UNRESOLVED: ("could not be checked", _UNRESOLVED),
}


def _rulings(side: Side, budget: int) -> dict[str, _Ruling]:
    """The verdict on each rule by its name. One that names nothing here spoils no other."""
    from ppl_rdf.languages.rules.parser import read_rules
    from ppl_rdf.languages.rules.resolver import Resolver

    analysis, known = side.analysis.within(budget), side.knowledge
    resolver = Resolver(analysis, known.taxonomy, known.prefixes, side.project.external)
    found, rules = {}, []
    for file, text in rule_texts(side).items():
        with errors_in(file):
            statements = read_rules(text)
        for each in statements:
            found[each.name] = _Ruling(each.text, _UNRESOLVED, "", file, each.position.line)
            try:
                rules.append(resolver.rule(each, file))
            except InputError as fault:
                found[each.name] = found[each.name]._replace(reason=fault.diagnostics[0].message)
    for result in analysis.check_rules(rules, resolver.agents.agent).results:
        reasons = (e.message for e in result.findings if e.verdict is result.verdict)
        reason = "" if result.verdict == "holds" else result.idle or next(reasons, "")
        name = result.rule.name
        found[name] = found[name]._replace(verdict=result.verdict.value, reason=reason)
    return found
