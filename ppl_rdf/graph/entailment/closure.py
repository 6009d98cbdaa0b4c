"""The triples that follow for some classes and properties, and that no graph states."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import pyoxigraph as ox

from ppl_rdf.graph.entailment.graphs import Graph, our_ontology
from ppl_rdf.graph.entailment.rules import (
    SUBCLASS,
    SUBPROPERTY,
    TYPE,
    Facts,
    Goal,
    Rule,
    class_rules,
    domain_rules,
    property_rules,
)
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.vocabulary import PPL, RDFS

# The terms for which the writer states all that our ontology entails. A test holds it to that.
WRITTEN = frozenset(
    ox.NamedNode(PPL + name)
    for names in (
        "Step Event Variable Condition BoundName DecisionElement",
        "calls possibleTask mayBeFollowedBy waitKind part approximation",
        "mayPrecede excludes concurrent",
    )
    for name in names.split()
)
# The models' graph is full of these, so naming one is no question about an ontology.
_EVERYDAY = frozenset(ox.NamedNode(RDFS + name) for name in ("label", "comment"))
_ABOVE_MINTED = (ox.NamedNode(f"{PPL}Step"), ox.NamedNode(f"{PPL}Variable"))

Program = Mapping[Goal, Sequence[Rule]]


class Reasoner:
    """Derives facts from the models' graph and the ontologies. Any of them may hold axioms."""

    def __init__(self, models: Graph, theirs: Graph, *, domains: bool = True) -> None:
        """`theirs` has the user's ontologies. `domains` says to use their domains and ranges."""
        self.theirs = theirs
        self._all = _Union(models, theirs, our_ontology())
        self._domains = domains
        self._rules: dict[Goal, list[Rule]] = {}
        self._programs: dict[Goal, Program] = {}
        self._ontologies: dict[Goal, list[Graph]] = {}

    def program(self, goal: Goal) -> Program:
        """The rules of a goal, and of all that it rests on, less those that can add nothing."""
        if goal not in self._programs:
            program: dict[Goal, Sequence[Rule]] = {}
            pending = [goal]
            while pending:
                if (each := pending.pop()) not in program:
                    program[each] = self._rules_of(each)
                    pending += (premise for rule in program[each] for premise in rule.premises)
            if not WRITTEN.isdisjoint(node for node, _ in program) and self.is_ours(program):
                program |= {each: () for each in program if each.node in WRITTEN}
            self._programs[goal] = program if program[goal] else {goal: ()}
        return self._programs[goal]

    def ontologies(self, goals: Iterable[Goal], described: Iterable[Node]) -> Iterator[Graph]:
        """The ontologies that describe one of these things, or have facts that a goal rests on."""
        using = {graph for goal in goals for graph in self._ontologies_of(goal)}
        for graph in (our_ontology(), self.theirs):
            if graph in using or any(graph.has(thing, None, None) for thing in described):
                yield graph

    def derive(
        self, goals: Iterable[Goal], subjects: Collection[Node | None] = (None,)
    ) -> dict[Goal, list[ox.Quad]]:
        """For each goal, the triples that follow and are not stated.

        With `subjects`, only the facts about those are used.
        """
        wanted = [goal for goal in goals if self.program(goal)[goal]]
        program: dict[Goal, Sequence[Rule]] = {}
        for goal in wanted:
            program |= {each: r for each, r in self.program(goal).items() if not program.get(each)}
        stated = {goal: self._stated(goal, subjects) for goal in program}
        facts = _fixpoint(program, stated)
        return {goal: list(_quads(goal, facts[goal] - stated[goal])) for goal in wanted}

    def _ontologies_of(self, goal: Goal) -> list[Graph]:
        if goal not in self._ontologies:
            used = [each for each in self.program(goal) if each.node not in _EVERYDAY]
            of_terms = [each for each in used if str(each.node).startswith("<http://www.w3.org/")]
            self._ontologies[goal] = [
                graph
                for graph, asked in ((our_ontology(), of_terms), (self.theirs, used))
                if any(_has_facts(graph, each) for each in asked)
            ]
        return self._ontologies[goal]

    def _rules_of(self, goal: Goal) -> list[Rule]:
        if goal not in self._rules:
            rules = _rules(goal, self._all)
            if goal.is_class and goal.node in _ABOVE_MINTED:
                minted = self._minted
                rules = [r for r in rules if not r.premises or r.premises[0].node not in minted]
            self._rules[goal] = rules
            if goal.is_class and self._domains:
                self._rules[goal] += domain_rules(goal.node, self._all)
        return self._rules[goal]

    @cached_property
    def _minted(self) -> set[Node]:
        """The step and parameter types of which the user says nothing. They add no member."""
        kinds = (ox.NamedNode(PPL + name) for name in ("StepType", "ParameterType"))
        minted = {each for kind in kinds for each in self._all.subjects(TYPE, kind)}
        theirs = self.theirs
        return {m for m in minted if not (theirs.has(m, None, None) or theirs.has(None, None, m))}

    def is_ours(self, program: Program) -> bool:
        """Whether the user has added neither a rule to a program nor a fact."""
        return all(
            len(self._rules_of(goal)) == len(_rules(goal, our_ontology()))
            and not _has_facts(self.theirs, goal)
            for goal in program
        )

    def _stated(self, goal: Goal, subjects: Collection[Node | None]) -> Facts:
        match, node = self._all.match, goal.node
        if goal.is_class:
            return {(quad.subject,) for each in subjects for quad in match(each, TYPE, node)}
        if not isinstance(node, ox.NamedNode):
            return set()
        return {
            (quad.subject, quad.object) for each in subjects for quad in match(each, node, None)
        }


class _Union(Graph):
    def __init__(self, *graphs: Graph) -> None:
        self._graphs = [graph for graph in graphs if graph.stores]

    def match(
        self, subject: Node | None, predicate: ox.NamedNode | None, value: Node | None
    ) -> Iterator[ox.Quad]:
        for graph in self._graphs:
            yield from graph.match(subject, predicate, value)


def goals_of(classes: Iterable[Node], properties: Iterable[Node]) -> list[Goal]:
    return [*(Goal(each, True) for each in classes), *(Goal(each, False) for each in properties)]


def is_unwritten(goal: Goal) -> bool:
    """Whether our ontology entails facts about one of our terms that a plain export lacks."""
    if goal.node == ox.NamedNode(f"{PPL}involves"):
        return True  # its subproperties are the roles, which are in the models' graph
    is_ours = str(goal.node).startswith(f"<{PPL}")
    return is_ours and goal.node not in WRITTEN and bool(_rules(goal, our_ontology()))


def _rules(goal: Goal, axioms: Graph) -> list[Rule]:
    return list((class_rules if goal.is_class else property_rules)(goal.node, axioms))


def _has_facts(graph: Graph, goal: Goal) -> bool:
    if goal.is_class:
        return graph.has(None, TYPE, goal.node)
    return isinstance(goal.node, ox.NamedNode) and graph.has(None, goal.node, None)


def _fixpoint(program: Program, stated: Mapping[Goal, Facts]) -> Mapping[Goal, Facts]:
    """The least facts that hold the stated ones and are closed under the rules."""
    facts = {goal: set(each) for goal, each in stated.items()}
    rules = [(goal, rule) for goal in reversed(list(program)) for rule in program[goal]]
    readers = defaultdict(set)
    for index, (_, rule) in enumerate(rules):
        for premise in rule.premises:
            readers[premise].add(index)
    pending, waiting = deque(range(len(rules))), set(range(len(rules)))
    while pending:
        waiting.remove(index := pending.popleft())
        goal, rule = rules[index]
        known = len(facts[goal])
        facts[goal] |= rule.conclude(*(facts[premise] for premise in rule.premises))
        if len(facts[goal]) > known:
            again = readers[goal] - waiting - ({index} if rule.is_idempotent else set())
            pending += again
            waiting |= again
    return facts


def _quads(goal: Goal, facts: Facts) -> Iterator[ox.Quad]:
    """Those of the facts that RDF can hold. A hierarchy is closed only between named terms."""
    node, is_class = goal
    is_hierarchy = not is_class and node in (SUBCLASS, SUBPROPERTY)
    for fact in facts:
        subject = fact[0]
        if is_hierarchy and not all(isinstance(each, ox.NamedNode) for each in fact):
            continue
        if isinstance(subject, ox.NamedNode | ox.BlankNode) and isinstance(node, ox.NamedNode):
            yield ox.Quad(subject, TYPE, node) if is_class else ox.Quad(subject, node, fact[1])
