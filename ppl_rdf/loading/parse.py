"""From files to a catalog: each file is read alone, then linked against the others' outlines."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from ppl_rdf._util.frozen import replace
from ppl_rdf.languages.files import File
from ppl_rdf.languages.project import Project
from ppl_rdf.languages.registry import READABLE, Language, Relink, by_extension, by_name, by_root
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import (
    Diagnostic,
    InputError,
    OptionError,
    Position,
    Severity,
    in_file,
    warning,
)
from ppl_rdf.model.io import Input, Progress, no_progress
from ppl_rdf.model.iris import DEFAULT_BASE
from ppl_rdf.model.sources import Source

_NO_PROCEDURE = "this graph has no procedure with steps, in PPL, OWL-S, PKO, P-Plan or schema.org"


class ReadOptions(NamedTuple):
    """How to read files."""

    language: str | None = None
    extensions: bool = False
    keep_going: bool = False
    lang: str = ""
    synonyms: tuple[tuple[str, str, bool], ...] = ()
    diagrams: bool | None = None  # whether the job looks at them; None reads each on first use
    jobs: int = 1  # how many forks may share the reading of one file
    for_others: bool = False  # whether the job shows them to other people

    def within(self, project: Project) -> "ReadOptions":
        """These options, with what a project's settings and ontologies say about reading RDF."""
        if not project.lang and not project.ontology:
            return self
        from ppl_rdf.loading.ontologies import read_synonyms

        return self._replace(lang=project.label_language, synonyms=read_synonyms(project.ontology))


class Parsed(NamedTuple):
    """What one file gave. Sources that come from a graph are `linked` already."""

    sources: Sequence[Source] = ()
    errors: Sequence[Diagnostic] = ()
    linked: bool = False
    folder: str = ""  # the argument in which the file was found, if it was not named


class Loaded(NamedTuple):
    """The catalog that some files gave, and why any were left out."""

    catalog: Catalog
    skipped: tuple[Diagnostic, ...]  # why each file that was left out could not be read


def parse_file(file: File, reading: ReadOptions) -> Parsed:
    """Reads one file alone."""
    try:
        data = file.read()
        return with_data(parse_data(file, data, reading), data)._replace(folder=file.folder)
    except InputError as fault:
        return Parsed(errors=in_file(fault.diagnostics, file.name))


def with_data(parsed: Parsed, data: bytes) -> Parsed:
    """What a file gave, with its text if it is BPMN, which says more than its model."""
    if parsed.linked or [source.language for source in parsed.sources] != ["bpmn"]:
        return parsed
    return parsed._replace(sources=[replace(parsed.sources[0], data=data)])


def parse_data(file: File, data: bytes, reading: ReadOptions) -> Parsed:
    """What one file gives, from its bytes."""
    language = _language(file, data, reading.language)
    if language is None:
        return Parsed()
    how = reading.extensions, language.name, reading.lang, reading.synonyms
    sources = language.load().read(
        Input(file.path, data, *how, bool(reading.diagrams), reading.jobs)
    )
    linked = language.is_graph
    if linked and file.in_folder and not any(s.language or s.diagnostics for s in sources):
        return Parsed()  # an ontology or some shapes, kept beside the models
    if reading.for_others and not reading.extensions and any(s.outdated for s in sources):
        from ppl_rdf.languages.bpmn.old_exports import without_values

        sources = [without_values(s) if s.outdated else s for s in sources]
    unwanted: dict[str, Any] = {"diagram": None} if reading.diagrams is False else {}
    named = [
        replace(
            s, file=s.file or file.name, diagnostics=in_file(s.diagnostics, file.name), **unwanted
        )
        for s in sources
    ]
    return Parsed(named, (), linked)


def _language(file: File, data: bytes, chosen: str | None) -> Language | None:
    language = by_extension(file.name, READABLE)
    if chosen and (not file.in_folder or language == by_name(chosen, READABLE)):
        return by_name(chosen, READABLE)
    if language:
        return None if chosen else language
    from xml.parsers import expat

    try:
        language = by_root(data)
    except (expat.ExpatError, LookupError, ValueError) as fault:
        if file.name.lower().endswith(".xml"):
            position = Position(getattr(fault, "lineno", 1))
            raise InputError.at(f"this is not well-formed XML: {fault}", position) from None
    if language is None and not file.in_folder:
        names = ", ".join(READABLE)
        raise OptionError(
            f"cannot tell the language of this file; give `language` one of: {names}", "language"
        )
    return None if chosen and language != by_name(chosen, READABLE) else language


def parse_files(
    files: Sequence[File], reading: ReadOptions, progress: Progress = no_progress
) -> Iterator[Parsed]:
    """What each file gives, read alone and in order."""
    for done, file in enumerate(files):
        progress("reading", done, len(files))
        yield parse_file(file, reading)


def assemble(parsed: Iterable[Parsed], base: str | None, reading: ReadOptions) -> Loaded:
    """Links what was read. Unless `keep_going`, raises one error for all the unreadable files."""
    errors: list[Diagnostic] = []
    sources: dict[str, Source] = {}
    linked: set[str] = set()
    for each in sorted(_without_deleted([*parsed]), key=lambda each: each.linked):
        errors += each.errors
        for source in each.sources:
            if (first := sources.get(source.path)) is None:
                sources[source.path] = source
                linked.update([source.path] if each.linked else [])
            elif each.linked and source.path not in linked:
                note = warning(f"passed over this export of {first.file}", file=source.file)
                sources[source.path] = replace(first, diagnostics=(*first.diagnostics, note))
            elif first != source:
                holder = first.file or "the library"
                clash = f"{holder} holds another version of {source.path}; load only one"
                if each.linked:
                    clash += ", or export them again with one `root`"
                errors += OptionError(clash, "root", file=source.file).diagnostics
    if errors and not reading.keep_going:
        raise InputError(*errors)
    ordered = [sources[path] for path in sorted(sources)]
    link = linker(ordered)
    again = {Relink.ALWAYS}
    if len({source.file for source in ordered}) > 1:
        again.add(Relink.AMONG_FILES)
    relinked = {name for name, language in READABLE.items() if language.relink in again}
    ordered = [s if s.path in linked and s.language not in relinked else link(s) for s in ordered]
    ordered = [*map(decision_linker(ordered), ordered)]
    if ordered and not any(s.language or s.diagnostics for s in ordered):
        ordered = [replace(s, diagnostics=(warning(_NO_PROCEDURE, file=s.file),)) for s in ordered]
    fixed = next((source.base for source in ordered if source.base), DEFAULT_BASE)
    base = check_base(base) if base else None
    return Loaded(Catalog(_with_base_notes(ordered, base), base or fixed), tuple(errors))


def _without_deleted(parsed: list[Parsed]) -> list[Parsed]:
    """Keeps an export that was found among models from bringing back those that are gone."""

    def is_exported(source: Source) -> bool:
        is_other = os.path.basename(source.path) != os.path.basename(source.file)
        return bool(source.language and source.base) and is_other

    def is_original(each: Parsed) -> bool:
        is_model = any(source.language in READABLE for source in each.sources)
        return is_model and not any(map(is_exported, each.sources))

    if not any(each.linked and each.folder for each in parsed):
        return parsed
    originals = {each.folder: n for n, each in enumerate(parsed) if is_original(each)}
    present = {source.path for each in filter(is_original, parsed) for source in each.sources}
    for n, each in enumerate(parsed):
        gone = {s.path: s for s in each.sources if is_exported(s) and s.path not in present}
        if gone and each.folder and each.folder in originals:
            parsed[n] = each._replace(sources=[s for s in each.sources if s.path not in gone])
            said = "passed over the export of {}, which is gone; name this file to read it"
            notes = (
                Diagnostic(Severity.NOTE, said.format(s.path), file=s.file, code="passed-over")
                for s in gone.values()
            )
            bearer = parsed[originals[each.folder]]  # a library's remarks are its sources'
            first, *others = bearer.sources
            first = replace(first, diagnostics=(*first.diagnostics, *notes))
            parsed[originals[each.folder]] = bearer._replace(sources=[first, *others])
    return parsed


def _with_base_notes(sources: list[Source], base: str | None) -> tuple[Source, ...]:
    """Says once for each graph that it does not take the base that was asked for."""
    noted = set()
    for n, source in enumerate(sources):
        if base and source.base not in ("", base) and source.file not in noted:
            noted.add(source.file)
            message = f"a graph keeps its IRIs, so these stay under {source.base}"
            note = Diagnostic(Severity.NOTE, message, file=source.file)
            sources[n] = replace(source, diagnostics=(*source.diagnostics, note))
    return tuple(sources)


def linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """Links any one source against all, or against their outlines."""
    linkers: dict[str, Callable[[Source], Source]] = {}

    def link(source: Source) -> Source:
        language = READABLE.get(source.language)
        if language is None:
            return source
        if language.module not in linkers:
            make_linker = language.load().linker
            linkers[language.module] = make_linker(outlines) if make_linker else lambda same: same
        source = linkers[language.module](source)
        if all(each.file for each in source.diagnostics):
            return source
        return replace(source, diagnostics=in_file(source.diagnostics, source.file))

    return link


def decision_keys(source: Source) -> tuple[set[str], set[str]]:
    """The keys by which decisions and their callers find a source, and those that it looks for.

    A decision looks for its callers, whose engine tells its dialect, and so for its namesakes.
    """
    own, asked = {d.id for d in source.decisions}, {call.name for call in source.decision_calls}
    offers = {f"decision {name}" for name in own} | {f"caller {name}" for name in asked}
    return offers, {f"decision {name}" for name in own | asked} | {f"caller {name}" for name in own}


def decision_linker(outlines: Sequence[Source]) -> Callable[[Source], Source]:
    """Links any one source to decisions. An export holds no alternatives, so it needs this too."""

    @cache
    def made() -> Callable[[Source], Source]:
        from ppl_rdf.decisions.linking import DecisionLinker

        return DecisionLinker(outlines).link

    return lambda source: made()(source) if source.decisions or source.decision_calls else source


def check_base(base: str) -> str:
    """The base IRI, ending in `/` unless it ends in `#` or `:`."""
    import pyoxigraph

    try:
        pyoxigraph.NamedNode(base)
    except ValueError as fault:
        message = f"the base {base!r} is not an absolute IRI, such as {DEFAULT_BASE}: {fault}"
        raise InputError.at(message) from None
    return base if re.search(r"[/#:]\Z", base) else f"{base}/"
