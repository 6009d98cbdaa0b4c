"""One label for each thing in a table, so that a fact is one row."""

from dataclasses import replace

from ppl_rdf.graph.sparql.results import Table
from ppl_rdf.graph.triples import Node
from ppl_rdf.graph.wordings import preference


def with_one_label(table: Table, lang: str) -> Table:
    """The rows in which each `?xLabel` is the best that the table has for its `?x`."""
    rows, names = table.rows, list(table.variables)
    for name in table.hidden:
        thing, label = names.index(name), names.index(f"{name}Label")
        labelled = {(row.terms[thing], row.terms[label]) for row in rows}
        if len(labelled) == len({node for node, _ in labelled}):
            continue
        best: dict[Node | None, Node] = {}
        for node, text in labelled:
            if node is not None and text is not None:
                best[node] = min(best.get(node, text), text, key=lambda t: preference(t, lang))
        rows = [r for r in rows if best.get(r.terms[thing], r.terms[label]) == r.terms[label]]
    return replace(table, rows=rows)
