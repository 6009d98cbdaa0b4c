"""The answers to KIF patterns and SPARQL queries, one by one, as KQML expressions."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence

import pyoxigraph as ox

from ppl_rdf.agents.kqml.messages import Expression, listed, slotted
from ppl_rdf.agents.kqml.names import KifNames
from ppl_rdf.agents.kqml.patterns import CONNECTIVES, KifPattern, is_variable
from ppl_rdf.graph.entailment.closure import is_unwritten
from ppl_rdf.graph.entailment.rules import Goal
from ppl_rdf.graph.sparql.dataset import Dataset
from ppl_rdf.graph.sparql.reach import PAIRS
from ppl_rdf.graph.triples import Node
from ppl_rdf.languages.kif.vocabulary import TERM
from ppl_rdf.languages.kif.writer import quoted, spelt
from ppl_rdf.languages.sexpr import Group


def matches(
    dataset: Dataset, names: KifNames, content: Expression, aspect: Expression | None
) -> Iterator[str]:
    """The aspect, by default the pattern itself, filled in for each match."""
    pattern = KifPattern(content, names)
    if aspect:
        _check(aspect, pattern.variables)
    fill = _filler(aspect or content)
    solutions = dataset.run(pattern.query)
    assert isinstance(solutions, ox.QuerySolutions)
    for solution in solutions:
        nodes = {word: solution[name] for word, name in pattern.variables.items()}
        values = {word: names.word(node) for word, node in nodes.items() if node is not None}
        yield fill(values | {w: f"(and {values[w]})" for w in pattern.conditions if w in values})


def about(dataset: Dataset, names: KifNames, content: Expression) -> Iterator[str]:
    """Every sentence that has a term, or that matches a pattern."""
    term = content.items[0] if len(content.items) == 1 else content
    if term.items and term.head != TERM:
        yield from matches(dataset, names, content, None)
    elif is_variable(term):
        raise term.fault("ask-about needs a name or a pattern")
    else:
        for subject, predicate, value, _ in _facts_about(dataset.store, names.nodes(term)):
            yield listed((names.relation(predicate), names.word(subject), names.word(value)))


def _facts_about(store: ox.Store, nodes: Sequence[Node]) -> Iterator[ox.Quad]:
    """Each statement that has one of these nodes as its subject or its object."""
    graph = ox.DefaultGraph()
    for node in nodes:
        if not isinstance(node, ox.Literal):
            yield from store.quads_for_pattern(node, None, None, graph)
        pointing = store.quads_for_pattern(None, None, node, graph)
        yield from (quad for quad in pointing if quad.subject not in nodes)


def is_look_up(content: Expression, names: KifNames) -> bool:
    """Whether this is a name or one plain fact, whose answers are read straight from the store."""
    items = content.opened().items
    if len(items) != 3 or not items[0].word:
        return len(items) < 2
    if items[0].word in CONNECTIVES:
        return False
    predicates = map(ox.NamedNode, names.predicates(items[0]))
    return not any(each in PAIRS or is_unwritten(Goal(each, False)) for each in predicates)


def rows(dataset: Dataset, query: str, aspect: Expression | None) -> Iterator[str]:
    """For SELECT each solution, for ASK `true` or `false`, and for the others each triple."""
    results = dataset.run(query)
    if isinstance(results, ox.QueryBoolean):
        yield str(bool(results)).lower()
    elif isinstance(results, ox.QueryTriples):
        yield from (listed(map(_plainly, triple)) for triple in results)
    else:
        columns = [variable.value for variable in results.variables]
        if aspect:
            _check(aspect, [f"?{column.lower()}" for column in columns])
        fill = _filler(aspect) if aspect else None
        for solution in results:
            row = {c: _plainly(n) for c, n in zip(columns, solution, strict=True) if n is not None}
            yield fill({f"?{c.lower()}": row[c] for c in row}) if fill else slotted(row)


def _plainly(node: Node) -> str:
    return quoted(node.value) if isinstance(node, ox.NamedNode) else spelt(node)


def _check(aspect: Expression, variables: Container[str]) -> None:
    if is_variable(aspect) and aspect.word not in variables:
        raise aspect.fault(f"the content gives no value to {aspect.written}, of the aspect")
    for item in aspect.items:
        _check(item, variables)


def _filler(template: Expression) -> Callable[[Mapping[str, str]], str]:
    """What puts values in place of variables. A variable with no value stays."""
    if isinstance(template.form, Group):
        parts = [_filler(item) for item in template.items]
        return lambda values: listed([part(values) for part in parts])
    word, written = template.word, template.written
    return lambda values: values.get(word, written)
