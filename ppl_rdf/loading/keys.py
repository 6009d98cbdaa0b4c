"""How sources bear on each other: each offers some keys, and depends on those that it wants."""

from collections.abc import Callable, Sequence
from functools import cache

from ppl_rdf.languages.registry import READABLE
from ppl_rdf.loading.parse import decision_keys
from ppl_rdf.model.sources import DeclarationKind, Procedure, Source

CALL = "call "  # begins each key whose source has to be done before those that want it
SIGNATURES = "signatures "  # begins the key of the actions and predicates of a package


def link_keys(outlines: Sequence[Source]) -> Callable[[Source], tuple[set[str], set[str]]]:
    """What gives the keys by which a source that is yet to be linked is found, and those it seeks.

    An import can lead on, so it may seek more once the outlines that it asked for are given.
    """

    @cache
    def imports(language: str) -> Callable[[Source], set[str]]:
        return READABLE[language].load().imports(outlines)

    def keys(source: Source) -> tuple[set[str], set[str]]:
        offers, wants = decision_keys(source)
        exports = READABLE[source.language].load().exports
        return offers.union(exports(source)), wants | imports(source.language)(source)

    return keys


def call_keys(source: Source) -> tuple[set[str], set[str]]:
    """The keys by which a linked source is found, and by which it finds callees and signatures."""
    offers, wants = {f"{CALL}{source.path}"}, set()
    for declaration in source.declarations:
        if declaration.declares in (DeclarationKind.ACTION, DeclarationKind.PREDICATE):
            offers.add(SIGNATURES + declaration.name.space)
    for procedure in source.procedures:
        offered, wanted = procedure_keys(procedure)
        offers.add(offered)
        wants |= wanted
    return offers, wants


def procedure_keys(procedure: Procedure) -> tuple[str, set[str]]:
    """The key by which a linked procedure is called, and those of its callees and signatures."""
    offered, wants = f"{CALL}{procedure.source}", set()
    if cue := procedure.cue:
        offered = f"{CALL}{cue.kind} {cue.event_type.space} {cue.event_type.key}"
        wants.add(SIGNATURES + cue.event_type.space)
    for task in procedure.chart.tasks:
        if task.callee:
            wants.update(f"{CALL}{callee.source}" for callee in task.candidates)
        elif task.goal:
            space, name = task.event_type.space, task.event_type.key
            wants.update((f"{CALL}{task.goal} {space} {name}", SIGNATURES + space))
    return offered, wants
