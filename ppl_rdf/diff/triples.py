"""What changed in the triples that a graph holds beside its models."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyoxigraph as ox

from ppl_rdf._util.digraph import reachable
from ppl_rdf.diff.change import Change
from ppl_rdf.graph.curies import compact
from ppl_rdf.graph.vocabulary import OWL, RDF
from ppl_rdf.model.catalog import Catalog


def triple_changes(old: Catalog, new: Catalog) -> Iterator[Change]:
    """The triples removed and added. Those that blank nodes join are compared as a whole."""
    before, after = _statements(old), _statements(new)
    for kind, ours, theirs in (("removed", before, after), ("added", after, before)):
        for key in sorted(ours.keys() - theirs.keys()):
            words, file = ours[key]
            yield Change(kind, f"{kind} {words}", file=file)


def _statements(catalog: Catalog) -> dict[tuple[str, ...], tuple[str, str]]:
    """The words and the file of each group of triples, by its canonical form."""
    found = {}
    for source in (each for each in catalog.sources if each.triples):
        quads = ox.parse(source.triples, ox.RdfFormat.N_TRIPLES)
        for group in _groups([quad for quad in quads if not _declares_a_standard_term(quad)]):
            if any(map(_blanks, group)):
                dataset = ox.Dataset(group)
                dataset.canonicalize(ox.CanonicalizationAlgorithm.RDFC_1_0)
                group = sorted(dataset, key=str)
            said = " . ".join(" ".join(map(_term, quad.triple)) for quad in group)
            noun = "triple" if len(group) == 1 else "triples"
            found[tuple(map(str, group))] = f"{noun} {said}", source.file
    return found


def _declares_a_standard_term(quad: ox.Quad) -> bool:
    """Whether it only says what kind of term one of the W3C's is, as an editor adds on saving."""
    subject, kind = str(quad.subject), str(quad.object)
    is_typing = quad.predicate.value == f"{RDF}type" and kind.startswith(f"<{OWL}")
    return is_typing and subject.startswith("<http://www.w3.org/")


def _groups(quads: Sequence[ox.Quad]) -> Iterator[list[ox.Quad]]:
    """The quads, with those that share a blank node together."""
    holders: defaultdict[ox.BlankNode, list[ox.Quad]] = defaultdict(list)
    for quad in quads:
        for node in _blanks(quad):
            holders[node].append(quad)
    seen: set[ox.Quad] = set()
    for quad in quads:
        if quad not in seen:
            group = reachable([quad], lambda q: [n for b in _blanks(q) for n in holders.pop(b, ())])
            seen.update(group)
            yield list(group)


def _blanks(statement: ox.Quad | ox.Triple) -> list[ox.BlankNode]:
    ends = (statement.subject, statement.object)
    quoted = [node for end in ends if isinstance(end, ox.Triple) for node in _blanks(end)]
    return [end for end in ends if isinstance(end, ox.BlankNode)] + quoted


def _term(node: object) -> str:
    if isinstance(node, ox.NamedNode) and (short := compact(node.value)) != node.value:
        return short
    return str(node).replace("_:c14n", "_:b", isinstance(node, ox.BlankNode))
