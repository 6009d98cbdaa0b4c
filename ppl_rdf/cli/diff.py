"""Say what changed between two versions, and what that does. Exits 1 if anything changed."""

import argparse
import os
from collections.abc import Sequence

from ppl_rdf.behaviour.verdicts import BUDGET
from ppl_rdf.cli import options, output
from ppl_rdf.diff.review import Review
from ppl_rdf.languages.files import File
from ppl_rdf.languages.project import Project
from ppl_rdf.library import Library
from ppl_rdf.loader import library_of
from ppl_rdf.loading.parse import assemble, parse_data, with_data
from ppl_rdf.loading.versions import VersionReader
from ppl_rdf.model.diagnostics import InputError, errors_in


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "ppl diff [options] OLD NEW"
    parser.add_argument("versions", nargs="*", metavar="OLD NEW", help="files or folders")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text")
    parser.add_argument(
        "--json", dest="format", action="store_const", const="json", help="--format json"
    )
    parser.add_argument(
        "-o", "--output", metavar="PICTURE", help="draw both versions, in a .svg or .png file"
    )
    parser.add_argument(
        "--rules",
        action="append",
        default=[],
        metavar="FILE",
        help="rules to check on both (default: as in each one's ppl.toml)",
    )
    parser.add_argument(
        "--budget", type=options.count, default=BUDGET, metavar="STATES", help="as for ppl check"
    )
    options.add_fixed(parser)
    parser.add_argument(
        "--git",
        action="store_true",
        help="be git's diff driver: take its arguments, read no ppl.toml, and exit 0",
    )
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.git:
        _drive(arguments, arguments.versions)
        return 0
    if len(arguments.versions) != 2:
        raise InputError.at("give two files or folders: OLD and NEW")
    reader = VersionReader(output.progress())
    old, new = (_load(arguments, reader, each) for each in arguments.versions)
    review = old.review(new, values=arguments.extensions, budget=arguments.budget)
    if target := arguments.output:
        from ppl_rdf.saving import refuse_overwrite, save_file

        refuse_overwrite([target], [*old.inputs, *new.inputs])
        save_file(target, [review.draw(os.path.splitext(target)[1][1:].lower())])
    _show(review, arguments.format)
    return 1 if review.differs or old.skipped or new.skipped else 0


def _load(arguments: argparse.Namespace, reader: VersionReader, source: str) -> Library:
    project = options.project(arguments, [source])
    project = project._replace(rules=arguments.rules or project.rules)
    reading = options.reading(arguments).within(project)
    library = library_of(list(reader.parse(project, reading)), project, reading)
    return options.finish(arguments, library)


def _show(review: Review, to: str) -> None:
    if to == "json":
        import json

        print(json.dumps(review.to_json(), ensure_ascii=False))
    elif to == "markdown":
        print(review.to_markdown(), end="")
    elif review.differs:
        print(review)


def _drive(arguments: argparse.Namespace, given: Sequence[str]) -> None:
    """Compares one file for git, which gives up on all the others if its driver fails.

    See GIT_EXTERNAL_DIFF in git(1): a path, then a file, hash and mode for each version, and for
    a renamed file its new path and a message. An unmerged file has only its path.
    """
    if len(given) not in (1, 7, 8, 9):
        raise InputError.at("--git takes the arguments that git gives a diff driver")
    if arguments.output:
        raise InputError.at("git compares file by file, so --git cannot draw one picture")
    if len(given) == 1:
        print(f"{given[0]}: unmerged")
        return
    path, new_path = given[0], given[7] if len(given) > 7 else given[0]
    if path != new_path and arguments.format == "text":
        print(f"{new_path}: renamed from {path}")
    try:
        old, new = _version(arguments, given[1], path), _version(arguments, given[4], new_path)
        review = old.review(new, values=arguments.extensions, budget=arguments.budget)
    except InputError as fault:
        print(f"{new_path}: not compared; `git diff --no-ext-diff` shows its text")
        output.report(fault.diagnostics)
        return
    _show(review, arguments.format)
    if not review.differs and arguments.format == "text":
        print(f"{new_path}: no change but layout")


def _version(arguments: argparse.Namespace, copy: str, path: str) -> Library:
    """The library of git's copy of a file, under the file's own path."""
    reading, parsed = options.reading(arguments), []
    if copy not in ("/dev/null", os.devnull):
        with errors_in(path):
            data = File(copy, path).read()
            parsed.append(with_data(parse_data(File(path, path), data, reading), data))
    project = Project(rules=arguments.rules, fixed=arguments.fixed)
    return Library(assemble(parsed, None, reading), project)
