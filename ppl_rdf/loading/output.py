"""Writing a catalog in any format, to text or to disk."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from ppl_rdf.languages.project import Project
from ppl_rdf.languages.registry import (
    READABLE,
    TURTLE,
    WRITABLE,
    Language,
    by_extension,
    by_name,
    by_root,
)
from ppl_rdf.model.catalog import Catalog
from ppl_rdf.model.diagnostics import Diagnostic, InputError, OptionError, SaveError, error
from ppl_rdf.model.io import Output
from ppl_rdf.saving import StrPath, is_folder, refuse_overwrite, save_file, save_folder, save_shards

if TYPE_CHECKING:
    from ppl_rdf.graph.writer.export import TurtleGraph


def convert_catalog(
    catalog: Catalog, graph: Callable[[], TurtleGraph], to: str
) -> tuple[Iterable[str], tuple[Diagnostic, ...]]:
    """One text in pieces, and what its format could not carry. Only RDF calls for the `graph`."""
    language = output_language(to, None)
    if language.is_rdf:
        from ppl_rdf.graph.syntaxes import serialize

        return serialize(graph(), language.name), ()
    output = language.load().write(catalog)
    return [single_text(output, language)], output.diagnostics


def save_catalog(
    catalog: Catalog,
    convert: Callable[[str], tuple[Iterable[str], tuple[Diagnostic, ...]]],
    project: Project,
    target: StrPath,
    to: str | None,
) -> tuple[Diagnostic, ...]:
    """Writes a file or folder, and returns what its format could not carry.

    `convert` gives what `convert_catalog` does, for the name of an RDF syntax.
    """
    language = output_language(to, target)
    if language.is_rdf:
        refuse_leftovers(catalog, project.sources, target)
        pieces, losses = convert(language.name)
        save_rdf(pieces, language, target, [*originals(catalog), *project.companions])
        return losses
    output = language.load().write(catalog)
    sources = (each.file for each in catalog.sources)
    save_output(output, language, target, [*sources, *project.companions])
    return tuple(output.diagnostics)


def save_triples(triples: str, target: StrPath, inputs: Iterable[str]) -> None:
    """Writes some N-Triples in the RDF syntax that the target's extension implies."""
    from ppl_rdf.graph.syntaxes import from_turtle

    language = by_extension(os.fspath(target), WRITABLE) or TURTLE
    if not language.is_rdf:
        raise InputError.at("this is written as RDF; name a .ttl file", file=os.fspath(target))
    is_written = language.name in ("turtle", "trig")
    save_rdf(
        [triples if is_written else from_turtle(triples, language.name)], language, target, inputs
    )


def output_language(name: str | None, target: StrPath | None) -> Language:
    """The format that is named, else the one that the target's extension implies, else Turtle."""
    if name:
        return by_name(name, WRITABLE)
    file = os.fspath(target or "")
    language = by_extension(file, WRITABLE)
    if language is None and os.path.splitext(file)[1]:
        message = f"cannot tell the format from this name; give `to` one of: {', '.join(WRITABLE)}"
        raise OptionError(message, "to", file=file)
    return language or TURTLE


def single_text(output: Output, language: Language) -> str:
    """The text of an output that is one file."""
    if not output.files:
        raise InputError(
            *output.diagnostics, error(f"nothing here can be written as {language.name}")
        )
    if len(output.files) > 1:
        count = len(output.files)
        raise InputError.at(f"this is {count} files in {language.name}; write them to a folder")
    return next(iter(output.files.values()))


def originals(catalog: Catalog) -> Iterator[str]:
    """The files that were read in a language other than our RDF, whatever their names say."""
    for source in catalog.sources:
        language = READABLE.get(source.language)
        if language and not language.is_rdf and source.place == source.file:
            yield source.file


def refuse_leftovers(catalog: Catalog, named: Iterable[str], target: StrPath) -> None:
    """Refuses to let an earlier export, found among the sources, pass its own on to the next.

    They may be of files that were removed since, or be the only copy. Only the user knows.
    """
    real = os.path.realpath(target)
    if not os.path.exists(real) or real in map(os.path.realpath, named):
        return
    models = [
        each for each in catalog.sources if each.procedures or each.declarations or each.decisions
    ]
    places = {file: os.path.realpath(file) for file in {each.file for each in models}}
    left = [s for s in models if real in (places[s.file], os.path.dirname(places[s.file]))]
    if 0 < len(left) < len(models):
        raise InputError.at(
            f"this is read as one of the sources, and only it holds {left[0].path}; "
            "delete it to leave that out, or name it as a source to keep that",
            file=os.fspath(target),
        )


def save_rdf(
    pieces: Iterable[str | bytes], language: Language, target: StrPath, inputs: Iterable[str]
) -> None:
    """Writes one file, or shards if the target is a folder."""
    if not is_folder(target):
        _spare_model(os.fspath(target))
        refuse_overwrite([target], inputs)
        save_file(target, pieces)
    elif language.shards:
        save_shards(target, language.extensions[0], pieces)
    else:
        names = " or ".join(name for name, each in WRITABLE.items() if each.shards)
        message = f"this is a folder; name a file, or give `to` {names} for shards"
        raise OptionError(message, "to", file=os.fspath(target))


def _spare_model(file: str) -> None:
    """Refuses to put RDF in place of a model in another language, even if it is no input."""
    if not os.path.isfile(file):
        return
    held = by_extension(file, READABLE)
    if held is None:
        from xml.parsers.expat import ExpatError

        with suppress(OSError, ExpatError, LookupError, ValueError), open(file, "rb") as stream:
            held = by_root(stream.read(1 << 16))
    if held and not held.is_rdf:
        raise SaveError(f"this is a model in {held.name}; write somewhere else", file)


def save_output(output: Output, language: Language, target: StrPath, inputs: Iterable[str]) -> None:
    """Writes a folder if the target is or looks like one, or if one file cannot hold it all."""
    name = os.fspath(target)
    named_as_file = name.lower().endswith(language.extensions) or os.path.isfile(name)
    as_folder = output.files and (is_folder(name) or (len(output.files) > 1 and not named_as_file))
    if as_folder:
        save_folder(target, output.files, inputs)
    else:
        refuse_overwrite([target], inputs)
        save_file(target, [single_text(output, language)])
