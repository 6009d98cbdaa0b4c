"""The procedures of an outline, with their charts."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pyoxigraph as ox

from ppl_rdf.flow.from_order import Onward, OrderBuilder
from ppl_rdf.graph.reader.descriptions import iri_of, local_name, shown
from ppl_rdf.graph.triples import Node
from ppl_rdf.languages.vocabularies.order import Sections
from ppl_rdf.languages.vocabularies.outlines import Link, Outline, Rounds
from ppl_rdf.languages.vocabularies.wording import Wordings
from ppl_rdf.model.charts import Arc, Chart
from ppl_rdf.model.conditions import OpaqueCondition
from ppl_rdf.model.diagnostics import InputError
from ppl_rdf.model.iris import PENDING_BASE, escape, parts_prefix, procedure_iri
from ppl_rdf.model.names import Name, fold, unused
from ppl_rdf.model.simplifications import Bias, Simplification, in_order
from ppl_rdf.model.sources import Procedure
from ppl_rdf.model.steps import Gateway, ProcedureRef, Repeat, Repetition, Scope, Step, Task
from ppl_rdf.model.terms import Argument, Parameter, Variable

MAX_STEPS = 100_000  # in one file, where a step counts for each procedure that has it

_COUNTED = Simplification("its number of repetitions is not counted", Bias.ADDS)
_FALLBACK = Simplification("the fallback steps for its failure are left out", Bias.REMOVES)


class ProcedureReader:
    """Makes the procedures of one source. `written` has the IRIs that each node now goes by."""

    def __init__(self, outline: Outline, words: Wordings, path: str) -> None:
        self.outline, self.words = outline, words
        self.written: dict[Node, list[Node]] = {}
        self.unordered: list[Node] = []  # those whose steps only the file's order orders
        self.sections: dict[Node, Sections] = {}
        listed, count = {step for steps in outline.parts.values() for step in steps}, 0
        for node in outline.kinds:
            self.sections[node] = Sections(outline, node, listed)
            if (count := count + len(self.sections[node].parents)) > MAX_STEPS:
                raise InputError.at(f"these procedures have over {MAX_STEPS} steps together")
        self.uses = Counter(step for each in self.sections.values() for step in each.parents)
        taken: set[str] = set()
        self.refs = {
            node: ProcedureRef(path, _id(local_name(node) or words.key(node), "procedure", taken))
            for node in outline.kinds
        }

    def procedure(self, node: Node) -> Procedure:
        ref, iri = self.refs[node], iri_of(node)
        written = ox.NamedNode(iri or procedure_iri(PENDING_BASE, ref))
        self.written.setdefault(node, []).insert(0, written)
        label, comment = self.words.label_and_comment(node, written)
        charts = _Charts(self, self.sections[node], parts_prefix(written.value))
        charts.add(node, "")
        steps = charts.steps
        if node in self.outline.with_fallbacks:
            steps = [
                replace(s, simplifications=in_order([*s.simplifications, _FALLBACK]))
                if isinstance(s, Task)
                else s
                for s in steps
            ]
        return Procedure(
            source=ref.source,
            id=ref.id,
            name=label or ref.id,
            kind=self.outline.kinds[node],
            parameters=tuple(map(Parameter, charts.variables.values())),
            chart=Chart(tuple(steps), tuple(charts.arcs)),
            comment=comment,
            iri=iri,
        )


def _id(name: str, kind: str, taken: set[str]) -> str:
    name = name if name and name not in taken else unused(f"{kind}-{len(taken) + 1}", taken)
    taken.add(name)
    return name


class _Charts:
    """The steps and arcs of one procedure, section by section."""

    def __init__(self, reader: ProcedureReader, sections: Sections, prefix: str) -> None:
        self._reader, self._sections, self._prefix = reader, sections, prefix
        self.steps: list[Step] = []
        self.arcs: list[Arc] = []
        self.variables: dict[Node, str] = {}
        self._names: set[str] = set()
        self._taken: set[str] = set()
        self._ids = {step: _id(local_name(step), "step", self._taken) for step in sections.parents}

    def add(self, whole: Node, scope: str) -> None:
        ids, members = self._ids, self._sections.members[whole]
        if self._sections.is_as_in_the_file(whole):
            self._reader.unordered.append(whole)
        first, order = self._sections.order(whole)
        builder = OrderBuilder(map(self._step, members), self._taken, scope and f"{scope}-")
        builder.split(builder.start, Onward([ids[step] for step in first], {}))
        for step in members:
            builder.split(ids[step], self._onward(step, list(order[step].values())))
        chart = builder.joined()
        steps, arcs = list(chart.steps), list(chart.arcs)
        rounds = self._reader.outline.rounds
        optional = [ids[s] for s in members if rounds.get(s, Rounds()) == Rounds(0, 1)]
        before = {step: builder.add(Gateway(id=f"{step}-optional")) for step in optional}
        after = {step: builder.add(Gateway(id=f"{step}-passed")) for step in optional}
        arcs = [
            replace(a, source=after.get(a.source, a.source), target=before.get(a.target, a.target))
            for a in arcs
        ]
        for each in optional:
            steps += (builder.steps[before[each]], builder.steps[after[each]])
            arcs += (
                Arc(before[each], each),
                Arc(each, after[each]),
                Arc(before[each], after[each]),
            )
        self.steps += (replace(step, scope=scope) for step in steps)
        self.arcs += arcs
        for step in members:
            if self._sections.members.get(step):
                self.add(step, ids[step])

    def _onward(self, step: Node, links: list[Link]) -> Onward:
        if len(links) == 2 and sum(link.is_choice for link in links) == 1:
            self._reader.outline.warnings.append(
                f"{shown(step)} has one next step and one alternative; that is read as a choice"
            )
            links = [link._replace(is_choice=True) for link in links]
        return Onward(
            [self._ids[link.target] for link in links if not link.is_choice],
            {
                self._ids[target]: OpaqueCondition(words, text=words) if words else None
                for target, is_choice, words in links
                if is_choice
            },
        )

    def _step(self, node: Node) -> Step:
        reader, step_id = self._reader, self._ids[node]
        # A step is in one procedure, so what several list keeps its IRI in none.
        iri = iri_of(node) if reader.uses[node] == 1 and node not in reader.refs else ""
        written = ox.NamedNode(iri or self._prefix + escape(step_id))
        reader.written.setdefault(node, []).append(written)
        label, comment = reader.words.label_and_comment(node, written)
        rounds = reader.outline.rounds.get(node, Rounds())
        common: dict[str, Any] = {
            "id": step_id,
            "iri": "" if iri == self._prefix + escape(step_id) else iri,
            "label": label or step_id,
            "comment": "" if comment.removesuffix(".") == label else comment,
        }
        if rounds.most > 1:
            repetition = Repetition.DO_WHILE if rounds.least else Repetition.WHILE
            common |= {"repeat": Repeat(repetition), "simplifications": (_COUNTED,)}
        if self._sections.members.get(node):
            return Scope(**common)
        name = reader.words.key(node)
        return Task(
            event_type=Name(fold(name or step_id), label=label or step_id),
            callee=reader.refs.get(reader.outline.callees.get(node, node)),
            arguments=tuple(
                Argument(Variable(self._variable(variable)), f"{direction}put", direction)
                for variable, direction in reader.outline.variables.get(node, ())
            ),
            **common,
        )

    def _variable(self, node: Node) -> str:
        if node not in self.variables:
            name = self._reader.words.key(node) or local_name(node)
            self.variables[node] = _id(name, "variable", self._names)
        return self.variables[node]
