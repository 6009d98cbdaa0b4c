"""Write process models as one validated RDF graph, or in another language."""

import argparse
import sys

from ppl_rdf.cli import options, output
from ppl_rdf.languages.registry import WRITABLE, Language
from ppl_rdf.library import Library
from ppl_rdf.loading.output import output_language, save_rdf
from ppl_rdf.model.diagnostics import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.add_argument("-o", "--output", metavar="FILE", help="its extension implies the format")
    parser.add_argument("--to", metavar="FORMAT", help=f"one of: {', '.join(WRITABLE)}")
    parser.add_argument("--pairs", action="store_true", help="add relations between all tasks")
    parser.add_argument(
        "--align",
        nargs="?",
        const="",
        metavar="NAMES",
        help="add the triples of owl-s, p-plan, pko, prov-o, schema-org (default: all)",
    )
    parser.add_argument("--editor", action="store_true", help="write a folder for Protégé")
    parser.add_argument("--strict", action="store_true", help="write nothing if there is a warning")
    options.add_workers(parser)


def run(arguments: argparse.Namespace) -> int:
    target = None if arguments.output == "-" else arguments.output
    if arguments.editor and not target:
        raise InputError.at("--editor writes a folder; name it with -o")
    language = output_language(arguments.to, None if arguments.editor else target)
    if not language.is_rdf and (arguments.pairs or arguments.editor or arguments.align is not None):
        raise InputError.at(f"--pairs, --align and --editor are for RDF, not {language.name}")
    needs_whole = arguments.strict or arguments.editor or arguments.align is not None
    if language.streams and not needs_whole and (corpus := options.corpus(arguments)):
        with corpus:
            pieces = corpus.convert(language.name, pairs=arguments.pairs)
            if target:
                save_rdf(pieces, language, target, corpus.inputs)
            else:
                output.emit(pieces)
        return 1 if corpus.skipped else 0
    library = options.load(arguments)
    if (language.is_rdf or arguments.strict) and not _passes(library, strict=arguments.strict):
        return 1
    _write(library, language, target, arguments)
    return 1 if library.skipped else 0


def _passes(library: Library, *, strict: bool) -> bool:
    report = library.validate(None if strict else ())
    warned = strict and (report.warnings or library.diagnostics)
    output.report((*report.violations, *(report.warnings if warned else ())))
    return report.conforms and not warned


def _write(
    library: Library, language: Language, target: str | None, arguments: argparse.Namespace
) -> None:
    if arguments.pairs:
        library = library.with_pairs()
    if arguments.align is not None:
        library = library.aligned(*filter(None, arguments.align.split(",")))
    if arguments.editor and target:
        library.save_for_editor(target)
    elif target:
        output.report(library.save(target, language.name))
    else:
        pieces, losses = library.convert(language.name)
        output.report(losses)
        sys.stdout.writelines(pieces)
