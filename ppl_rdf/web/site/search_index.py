"""What the search of a site can find: an entry for each page, with its lines of text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ppl_rdf.graph.vocabulary import PPL
from ppl_rdf.model.decisions import Decision, DecisionTable
from ppl_rdf.model.iris import Namespace, escape
from ppl_rdf.model.names import collapse
from ppl_rdf.model.sources import Procedure, Source
from ppl_rdf.model.steps import Task, written
from ppl_rdf.text.html_text import prose
from ppl_rdf.web.site.contents import ONTOLOGY, SharedName
from ppl_rdf.web.site.glossary import ONTOLOGIES, glossary
from ppl_rdf.web.site.renderer import caption, language_name
from ppl_rdf.web.site.uses import bindings

if TYPE_CHECKING:
    from ppl_rdf.web.site.pages import Site

_UNSEARCHED = (Namespace.STEP_TYPE, Namespace.PARAMETER_TYPE)  # each repeats another's name

Line = tuple[str, str]  # some text, and the fragment that shows it


class Entry(NamedTuple):
    """A row of `entries.js`. Only a procedure has a verdict, and only a server needs its IRI."""

    title: str
    href: str
    kind: str
    place: str
    lines: Sequence[Line]
    verdict: str = ""
    iri: str = ""


def entries(site: Site) -> Iterator[Entry]:
    """An entry for each procedure, decision, source, name, concept, rule and term."""
    contents, references = site.contents, site.references
    for page in (*contents.procedures, *contents.decisions, *contents.sources, *contents.names):
        title, href = page.title, page.href
        match topic := page.topic:
            case Procedure():
                language = language_name(site.catalog.by_path[topic.source].language)
                record, iri = site.procedures[topic.ref], page.iri if site.served else ""
                yield Entry(title, href, language, topic.source, record.lines, record.verdict, iri)
            case Decision():
                yield Entry(title, href, "decision", topic.source, site.decisions[topic.ref].lines)
            case Source(language=language) if language:
                yield Entry(title, href, "source", "", _once([(prose(topic.comment), "")]))
            case SharedName(Namespace.BINDING):
                yield Entry(title, href, contents.place(page), "", [])
            case SharedName(space) if space not in _UNSEARCHED:
                said = ((prose(d.comment), "") for _, d in references.declared.get(page.iri, ()))
                kind = (space or "term").replace("-", " ")
                yield Entry(title, href, kind, contents.place(page), _once(said))
    for each in references.classification.kinds.values():
        synonyms = _once((name, "") for name in each.synonyms)
        yield Entry(each.label, contents.href(each.iri), "classification", each.notation, synonyms)
    for number, result in enumerate(site.health.rules, 1):
        href = f"{contents.specials['health'].href}#rule:{number}"
        yield Entry(result.rule.name, href, "rule", "", [(result.rule.text, "")])
    for term in (term for _, terms in glossary(ONTOLOGIES[ONTOLOGY]) for term in terms):
        href = contents.href(PPL + term.name)
        yield Entry(term.name, href, "ontology", "", [(term.definition, "")])


def procedure_lines(procedure: Procedure, comment: str) -> list[Line]:
    return _once([(comment, ""), *_procedure_lines(procedure)])


def decision_lines(decision: Decision) -> list[Line]:
    return _once(_decision_lines(decision))


def _procedure_lines(procedure: Procedure) -> Iterator[Line]:
    if procedure.cue:
        yield str(procedure.cue.event_type), ""
    yield str(procedure.pool or ""), ""
    for step in filter(written, procedure.chart.steps):
        is_task = isinstance(step, Task)
        texts = [caption(step) if is_task else step.label, prose(step.comment)]
        texts += map(str, procedure.agents(step) if is_task else ())
        texts += (each.name for each in bindings(procedure, step))
        texts += (arc.label for arc in procedure.chart.outgoing[step.id])
        yield from ((text, escape(step.id)) for text in texts)


def _decision_lines(decision: Decision) -> Iterator[Line]:
    yield prose(decision.comment), ""
    if isinstance(table := decision.logic, DecisionTable):
        yield from ((each.label or each.item.name, "") for each in (*table.inputs, *table.outputs))
        for number, row in enumerate(table.rows, 1):
            texts = (row.comment, *(cell.text for cell in (*row.tests, *row.outputs)))
            yield from ((text, f"row:{number}") for text in texts)


def _once(lines: Iterable[Line]) -> list[Line]:
    """Each text that is not empty, at its first place."""
    first: dict[str, str] = {}
    for text, fragment in lines:
        first.setdefault(collapse(text), fragment)
    return [line for line in first.items() if line[0]]
