"""What each procedure's page is made from, so that publishing again can keep the unchanged ones.

A page can tell of any source that calls, decisions or messages tie to its own, however far away.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import TYPE_CHECKING

from ppl_rdf._util.digraph import components
from ppl_rdf._util.stamps import program_stamp, stamp
from ppl_rdf.behaviour import CallGraph
from ppl_rdf.model.bindings import BindingKind
from ppl_rdf.model.names import Name
from ppl_rdf.model.sources import DeclarationKind, Procedure, Source
from ppl_rdf.web.site.contents import PEOPLE, Special
from ppl_rdf.web.site.pages import Site

if TYPE_CHECKING:
    from ppl_rdf.library import Library

_TYING = (BindingKind.DECISION, BindingKind.MESSAGE, BindingKind.SIGNAL)


def page_stamps(site: Site, library: Library) -> dict[str, str]:
    """For the folder of each procedure's page, a stamp that differs if any of its files can."""
    facts: defaultdict[str, list[str]] = defaultdict(list)
    for page in (*site.contents.sources, *site.contents.procedures):
        path = page.topic.source if isinstance(page.topic, Procedure) else page.title
        facts[path] += (section.text for section in page.sections)
    declaring: defaultdict[Name, list[str]] = defaultdict(list)
    for source in site.catalog.sources:
        for each in source.declarations:
            if each.declares is DeclarationKind.ACTION:
                declaring[each.name].append(source.path)
    ties: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for source in site.catalog.sources:
        facts[source.path] += (source.original, *(each.message for each in source.diagnostics))
        for other in (source.path, *_tied_to(source, library.analysis.call_graph, declaring)):
            ties[source.path].append(other)
            ties[other].append(source.path)
    for procedure in site.catalog.procedures.values():  # rules and lints can look at any file
        facts[procedure.source] += map(repr, site.health.of(site.catalog.iri(procedure)))
    common, stamps = _common_stamp(site, library), dict[str, str]()
    for group in components(list(ties), ties.__getitem__):
        paths = sorted(each for each in group if isinstance(each, str))
        texts = (text.encode(errors="replace") for path in paths for text in facts[path])
        stamps |= dict.fromkeys(paths, stamp(common, *texts).hex())
    pages = site.contents.procedures
    return {p.folder: stamps[p.topic.source] for p in pages if isinstance(p.topic, Procedure)}


def _tied_to(
    source: Source, calls: CallGraph, declaring: Mapping[Name, list[str]]
) -> Iterator[Hashable]:
    """The paths of the sources that one depends on, and the names by which it meets others."""
    yield from ((BindingKind.DECISION, decision.id) for decision in source.decisions)
    for procedure in source.procedures:
        yield from (ref.source for ref in calls.callees(procedure.ref))
        yield from declaring.get(procedure.cue.event_type, ()) if procedure.cue else ()
        yield from (ref.source for ref in calls.alternatives(procedure.ref))
        for task in procedure.chart.tasks:
            yield from declaring.get(task.event_type, ())
            if task.decision and task.decision.ref:
                yield task.decision.ref.source
        for step in procedure.chart.steps:
            yield from ((each.kind, each.name) for each in step.bindings if each.kind in _TYING)


def _common_stamp(site: Site, library: Library) -> bytes:
    """The stamp of what bears on every page: settings, maps and odd addresses."""
    project, contents = library.project, site.contents
    settings = (site.presentation, contents.base, project.external, project.fixed, project.lang)
    odd = [
        (page.iri, folder)
        for folder, page in contents.by_folder.items()
        if isinstance(page.topic, Special) or folder.startswith(("named/", f"{PEOPLE}/"))
    ]
    loose = (source.triples for source in site.catalog.sources)
    texts = (repr(settings), repr(odd), *filter(None, loose))
    return stamp(program_stamp(), *(text.encode(errors="replace") for text in texts))
