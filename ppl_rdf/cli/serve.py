"""Serve the models as pages and linked data, with a read-only SPARQL endpoint at /sparql."""

import argparse
import math
from functools import partial

from ppl_rdf._util.processes import Limits
from ppl_rdf.cli import options
from ppl_rdf.cli.publish import add_presentation, presentation
from ppl_rdf.languages.files import STANDARD_INPUT
from ppl_rdf.loader import library_of
from ppl_rdf.web import needs_extra
from ppl_rdf.web.server import serve, server_settings
from ppl_rdf.web.server.services import SERVICES


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_sources(parser)
    parser.set_defaults(for_others=True)
    options.add_align(parser)
    add_presentation(parser)
    parser.add_argument("--port", type=int, default=8000, metavar="N", help="0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--no-reload", action="store_true", help="ignore changes to the sources")
    for service in SERVICES:
        if service.option:
            parser.add_argument(f"--{service.name}", action="store_true", help=service.option)
    access = parser.add_argument_group("access")
    for option, metavar, purpose in (
        ("--allow-origin", "ORIGIN", "let pages of this web origin read the server; * for all"),
        ("--allow-host", "NAME", "answer to this host name too, as behind a proxy"),
    ):
        access.add_argument(option, action="append", default=[], metavar=metavar, help=purpose)
    add_limits(parser, "request").add_argument(
        "--workers",
        type=_positive,
        default=Limits().workers,
        metavar="N",
        help="how many requests run at once (default %(default)s)",
    )


def add_limits(parser: argparse.ArgumentParser, job: str) -> argparse._ArgumentGroup:
    """The group of options that limit each of a client's jobs, added to a parser."""
    limits, usual = parser.add_argument_group("limits"), Limits()
    for option, metavar, default, purpose in (
        ("--timeout", "SECONDS", usual.seconds, f"the deadline of a {job}"),
        ("--max-memory", "MB", usual.memory_mb, f"the memory that a {job} may use"),
        ("--max-result", "MB", usual.result_mb, "the largest result"),
    ):
        told = f"{purpose} (default {default})"
        limits.add_argument(option, type=_positive, default=default, metavar=metavar, help=told)
    return limits


def job_limits(arguments: argparse.Namespace) -> Limits:
    """The limits that the options of `add_limits` give."""
    return Limits(arguments.timeout, math.ceil(arguments.max_memory), arguments.max_result)


def run(arguments: argparse.Namespace) -> int:
    limits = job_limits(arguments)._replace(workers=math.ceil(arguments.workers))
    settings = server_settings(
        arguments.port,
        arguments.host,
        presentation(arguments),
        limits,
        arguments.allow_origin,
        arguments.allow_host,
        [each.name for each in SERVICES if each.option and getattr(arguments, each.name)],
    )
    if arguments.no_reload or STANDARD_INPUT in arguments.sources:
        serve(partial(options.load, arguments), settings)
    else:
        with needs_extra("Serving"):
            from ppl_rdf.web.server.reloading import Reloader

        project, finish = partial(options.project, arguments), partial(options.finish, arguments)
        serve(Reloader(project, options.reading(arguments), library_of, finish), settings)
    return 0


def _positive(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) < 1e9:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return float(text)
