"""The names and descriptions of procedures and steps, in whichever vocabulary has them."""

import html
import re

import pyoxigraph as ox

from ppl_rdf.graph.ontology import SKOS
from ppl_rdf.graph.reader.descriptions import COMMENT, LABEL
from ppl_rdf.graph.triples import Node, Triples
from ppl_rdf.graph.vocabulary import DCTERMS
from ppl_rdf.graph.wordings import preference, wording
from ppl_rdf.languages.vocabularies.how_tos import terms
from ppl_rdf.languages.vocabularies.outlines import Outline, literals
from ppl_rdf.model.names import collapse

_DC = "http://purl.org/dc/elements/1.1/"
_NAMES = (LABEL, f"{DCTERMS}title", f"{_DC}title", *terms("name", "headline"), f"{SKOS}prefLabel")
_TEXTS = (COMMENT, *terms("text", "description"), f"{DCTERMS}description", f"{_DC}description")
_LONGEST_NAME = 80  # of one that is cut from a text


class Wordings:
    """Words things in one language. `others` gathers the statements that keep the rest."""

    def __init__(self, triples: Triples, outline: Outline, lang: str) -> None:
        self._triples, self._outline, self._lang = triples, outline, lang
        self.others: list[tuple[Node, str, Node]] = []
        self.taken: set[tuple[Node, str, Node]] = set()  # which the model now holds

    def _texts(self, node: Node) -> list[ox.Literal]:
        return literals(self._triples, node, _TEXTS) or self._outline.texts.get(node, [])

    def _names(self, node: Node) -> list[ox.Literal]:
        """A step that has no name is called by the first sentence of its text."""
        if names := literals(self._triples, node, _NAMES):
            return names
        return [ox.Literal(_opening(t.value), language=t.language) for t in self._texts(node)]

    def key(self, node: Node) -> str:
        """A thing's name, whichever language is shown. Empty if it has none."""
        return collapse(getattr(min(self._names(node), key=preference, default=None), "value", ""))

    def label_and_comment(self, node: Node, written: Node) -> tuple[str, str]:
        """What is shown of a thing, which is `written` under that IRI."""
        label = self._best(node, written, LABEL, self._names(node))
        return label, self._best(node, written, COMMENT, self._texts(node))

    def _best(self, node: Node, written: Node, predicate: str, texts: list[ox.Literal]) -> str:
        if not texts:
            return ""
        best = min(texts, key=lambda text: preference(text, self._lang))
        self.taken.add((node, predicate, best))
        self.others += ((written, predicate, text) for text in texts if text != best)
        return wording(best)


def _opening(text: str) -> str:
    line = html.unescape(re.sub(r"</?[a-zA-Z][^<>]*>", " ", text[:2000])).strip().split("\n")[0]
    sentence = re.split(r"(?<=[a-z)]{2})[.!?]\s+(?=[A-Z])", collapse(line))[0].removesuffix(".")
    if len(sentence) > _LONGEST_NAME:
        return f"{sentence[:_LONGEST_NAME].rsplit(' ', 1)[0].rstrip(',;:')}…"
    return sentence or "step"
