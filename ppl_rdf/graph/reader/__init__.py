"""From facts back to the model. The stated layer is read, and the rest is derived again."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

import pyoxigraph as ox

from ppl_rdf._util.spelling import did_you_mean, nearest
from ppl_rdf.graph.entailment.disjointness import clashes
from ppl_rdf.graph.ontology import term_names
from ppl_rdf.graph.reader.descriptions import LOCAL, TYPE, shown
from ppl_rdf.graph.reader.edits import DerivedFacts, derived_nodes, mistyped_tasks
from ppl_rdf.graph.reader.foreign import (
    Statement,
    all_statements,
    n_triples,
    unread_statements,
    with_minted_iris,
)
from ppl_rdf.graph.reader.formulas import Notation
from ppl_rdf.graph.reader.implied import with_implied_triples
from ppl_rdf.graph.reader.sources import SourceReader
from ppl_rdf.graph.reader.stale import stale_statements
from ppl_rdf.graph.reader.synonyms import Synonym, in_our_terms, synonyms
from ppl_rdf.graph.shacl.validation import validate
from ppl_rdf.graph.triples import Triples
from ppl_rdf.graph.vocabulary import FORMAT_VERSION, PPL
from ppl_rdf.graph.writer.export import TurtleGraph
from ppl_rdf.graph.writer.turtle import Section
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, InputError, Severity, error, warning
from ppl_rdf.model.io import Input
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.model.sources import Source

__all__ = ["Notation", "read_graph"]


def read_graph(triples: Triples, file: Input, notation: Notation) -> Sequence[Source]:
    """The sources that a graph describes. Procedures that name no source get the file's path.

    Triples in other vocabularies go with the first source. A graph that breaks the core shapes
    gives one source with all its triples and an error for each violation. Raises `InputError`
    for a later format, and for an edit that would be lost.
    """
    check_version(triples)
    path = file.path
    triples = in_our_terms(triples, [*synonyms(triples), *map(Synonym._make, file.synonyms)])
    with suppress(InputError):
        if reader := intact_reader(triples, file, notation):
            unread = unread_statements(reader)
            if not any(map(is_ours, unread)):
                return with_unread(reader, unread, path, [])
    return _read_edited(triples, path, notation, file.lang)


def intact_reader(triples: Triples, file: Input, notation: Notation) -> SourceReader | None:
    """The reader of an export that bears its digests and has no new step, else None.

    Such a one need not be completed or validated.
    """
    reader = SourceReader(triples, file.path, notation, file.lang)
    has_additions = any(each.has_additions for each in reader.procedures)
    return None if has_additions or DerivedFacts(reader).unverified else reader


def _read_edited(triples: Triples, path: str, notation: Notation, lang: str) -> Sequence[Source]:
    _check_terms(triples)
    _check_classes(triples)
    triples, diagnostics = with_implied_triples(triples)
    # Derived nodes are not judged, since deleting a step leaves its links dangling.
    statements = all_statements(triples)
    remade = {node for nodes in derived_nodes(triples).values() for node in nodes}
    if violations := _violations((each for each in statements if each[0] not in remade), path):
        if not _violations(statements, path):
            raise InputError(error("a stated fact refers to a derived node"), *violations)
        text = n_triples(statements, path)
        return [Source(path=path, language="", triples=text, diagnostics=violations)]
    reader = SourceReader(triples, path, notation, lang)
    derived = DerivedFacts(reader)
    unread = unread_statements(reader)
    diagnostics += derived.diagnostics(path)
    if errors := [each for each in diagnostics if each.severity is Severity.ERROR]:
        raise InputError(*errors)
    # Passed on, these would contradict the export, or be about nothing.
    dropped = {s for s in unread if _is_local(s) or (is_ours(s) and reader.describes(s[0]))}
    diagnostics += _unused(unread, dropped)
    kept = [each for each in unread if each not in dropped]
    return with_unread(reader, kept, path, diagnostics)


def with_unread(
    reader: SourceReader, unread: list[Statement], path: str, diagnostics: list[Diagnostic]
) -> list[Source]:
    """A reader's sources, the first with the statements that were not read and all remarks."""
    if stale := stale_statements(reader, unread):
        message = f"left out {len(stale)} aligned triples of edited procedures; align them again"
        diagnostics = [*diagnostics, Diagnostic(Severity.NOTE, message)]
        unread = [each for each in unread if each not in stale]
    notes = (*diagnostics, *mistyped_tasks(reader), *_other_namespaces(unread))
    first, *others = reader.sources or [Source(path=path, language="")]
    text = n_triples(with_minted_iris(reader, unread), first.path)
    return [replace(first, triples=text, diagnostics=notes), *others]


def _other_namespaces(unread: list[Statement]) -> Iterator[Diagnostic]:
    """With a mistyped prefix a graph has no procedure at all, and so conforms."""
    for iri in sorted({predicate for _, predicate, _ in unread}):
        if iri.endswith("possibleTask") and not iri.startswith(PPL):
            yield warning(f"<{iri}> is not ppl:possibleTask; the prefix ppl: stands for <{PPL}>")


def check_version(triples: Triples) -> None:
    """Raises `InputError` for a graph in a later format."""
    predicate = f"{PPL}formatVersion"
    for about in triples.about.values():
        for version in about.get(predicate, ()):
            text = str(getattr(version, "value", ""))
            if text not in map(str, range(FORMAT_VERSION + 1)):
                raise InputError.at(
                    f"this graph has the ppl:formatVersion {text}, and this ppl-rdf reads up to "
                    f"{FORMAT_VERSION}; upgrade ppl-rdf"
                )


def _check_terms(triples: Triples) -> None:
    """A misspelt `ppl:followedBy` would otherwise give another chart."""
    used = {predicate for about in triples.about.values() for predicate in about}
    kinds = {kind for about in triples.about.values() for kind in about.get(TYPE, ())}
    used |= {kind.value for kind in kinds if isinstance(kind, ox.NamedNode)}
    known = set(term_names())
    errors = []
    for name in sorted({iri[len(PPL) :] for iri in used if iri.startswith(PPL)} - known):
        hint = did_you_mean(f"ppl:{near}" for near in nearest(name, known, most=1))
        errors.append(error(f"the ontology has no term ppl:{name}{hint}"))
    if errors:
        raise InputError(*errors)


def _check_classes(triples: Triples) -> None:
    errors = [
        error(f"{shown(node)} is both a {shown(first)} and a {shown(second)}; nothing can be both")
        for node, first, second in clashes(triples)
    ]
    if errors:
        raise InputError(*errors)


def _violations(statements: Iterable[Statement], path: str) -> tuple[Diagnostic, ...]:
    facts = TurtleGraph(
        DEFAULT_BASE, [Section(DEFAULT_BASE, path, "", n_triples(statements, path))]
    )
    # A finding's line is in the source that was exported, which is not the file at fault.
    return tuple(error(f"{f.about}: {f.message}") for f in validate(facts, Catalog()).violations)


def _is_local(statement: Statement) -> bool:
    return any(str(part).lstrip("<").startswith(LOCAL) for part in statement)


def is_ours(statement: Statement) -> bool:
    """Whether a statement is about a chart, and not about someone's types or other things."""
    _, predicate, node = statement
    if predicate == TYPE and str(node).startswith(f"<{PPL}") and not str(node).endswith("Type>"):
        return True
    is_of_charts = predicate.startswith(PPL) and not predicate.endswith(("TypeFor", "#partOf"))
    return is_of_charts or _is_local(statement)


def _unused(unread: list[Statement], dropped: set[Statement]) -> Iterator[Diagnostic]:
    """One warning for each node with facts in our terms that no procedure takes."""
    for _, statements in groupby(filter(is_ours, unread), key=itemgetter(0)):
        (subject, predicate, node), *others = group = list(statements)
        verb = "a" if predicate == TYPE else shown(ox.NamedNode(predicate))
        more = f" (with {len(others)} more)" if others else ""
        fate = "passed on as it is" if dropped.isdisjoint(group) else "left out"
        fact = f"`{shown(subject)} {verb} {shown(node)}`{more}"
        yield warning(f"{fact} is no part of a chart; it is {fate}")
